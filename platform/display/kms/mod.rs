//! The KMS display: EGL draws to GBM's buffers, and the kernel flips between them on vsync.

mod flipper;
mod gbm;
mod output;
mod swapchain;
#[cfg(test)]
mod tests;

use super::console::{Console, FreeConsole, Scanout};
use super::device::card::{Card, CrtcState};
use super::device::{file::DeviceNode, vt::SwitchReply};
use super::egl::library::with_any_egl;
use super::machine::Machine;
use super::upright;
use super::{Backend, ColorBits, Display, DisplayKind, Presented, Request, Rotation};
use crate::Result;
use crate::platform::input::Event;
use drm::control::Mode;
use flipper::PageFlipper;
use glam::UVec2;
pub(super) use output::{Output, no_screen};
use std::{ffi::c_void, io};
use swapchain::Swapchain;

/// A usable screen, with nothing on it changed yet.
pub(super) struct KmsCandidate {
    output: Output,
    mode: Mode,
    console: FreeConsole,
    rotation: Rotation,
}

impl KmsCandidate {
    pub fn on(machine: &dyn Machine, request: &Request) -> Result<Self> {
        let output = Output::find(machine)?;
        let rotation = upright::of_panel(machine, output.connector.rotation()).0;
        Ok(Self {
            mode: output.mode(request.size)?,
            console: FreeConsole::find(machine)?,
            output,
            rotation,
        })
    }

    pub fn open(self, request: &Request) -> Result<Kms> {
        let Self { output, mode, console, rotation } = self;
        let (color, size) = (request.format(ColorBits::ThirtyTwo), output::size_of(&mode));
        let flipping = |swapchain| PageFlipper::new(&output, mode, swapchain);
        let flipper = request.with_first_driver(|backend| {
            let device = gbm::Device::open(output.card.clone())?;
            match Swapchain::direct(&device, backend, color, size).and_then(flipping) {
                Err(error) if color.bits == ColorBits::Sixteen => {
                    log::info!("{}; drawing off screen and copying", error.reason());
                    Swapchain::copied(&device, backend, color, size).and_then(flipping)
                }
                direct => direct,
            }
        })?;
        let crtc_state = output.card.crtc_state(output.crtc);
        Ok(Kms { console: console.take(SavedCrtc { output, crtc_state }), flipper, size, rotation })
    }
}

/// An output, and the CRTC state to restore on exit.
struct SavedCrtc {
    output: Output,
    crtc_state: Option<CrtcState>,
}

// SAFETY: it calls only `drop_master` and `set_crtc`, which `Card` promises are async-signal-safe.
unsafe impl Scanout for SavedCrtc {
    fn release(&self) -> SwitchReply {
        match self.output.card.drop_master() {
            // Older kernels let only root drop DRM master, and a desktop would fail without it.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => SwitchReply::Refuse,
            _ => SwitchReply::Allow,
        }
    }

    fn restore(&self) {
        // On another VT both fail, and there is nothing to restore.
        let Output { card, crtc, driven, .. } = &self.output;
        let _ = card.set_crtc(*crtc, self.crtc_state, driven);
        let _ = card.drop_master();
    }
}

pub(super) struct Kms {
    // Declared first: removing a framebuffer that is still shown would turn the screen off.
    console: Console,
    flipper: PageFlipper,
    size: UVec2,
    rotation: Rotation,
}

impl Drop for Kms {
    fn drop(&mut self) {
        self.flipper.finish_flip();
    }
}

impl Display for Kms {
    fn kind(&self) -> DisplayKind {
        DisplayKind::Kms
    }

    fn backend(&self) -> Backend {
        self.flipper.swapchain.context.backend()
    }

    fn size(&self) -> UVec2 {
        self.size
    }

    fn gl_function(&self, name: &str) -> *const c_void {
        self.flipper.swapchain.context.gl_function(name)
    }

    fn make_current(&mut self) -> Result<Presented> {
        self.flipper.swapchain.context.make_current()
    }

    fn present(&mut self) -> Result<Presented> {
        self.flipper.present(&mut self.console)
    }

    fn poll(&mut self, sink: &mut dyn FnMut(Event)) -> Result<()> {
        self.console.poll(sink);
        Ok(())
    }

    fn panel_rotation(&self) -> Rotation {
        self.rotation
    }

    fn switch_console(&mut self, number: u8) {
        self.console.switch_to(number);
    }
}

/// Adds what is known of a card to `details`, and says whether it has a screen to draw on.
pub(super) fn examine(
    machine: &dyn Machine,
    node: &DeviceNode<dyn Card>,
    details: &mut Vec<String>,
) -> Result<bool> {
    let card = node.device.clone()?;
    details.push(format!("driver {}", card.driver()));
    for connector in card.connectors() {
        let mut line = format!("{}: {:?}", connector.name, connector.state);
        if !connector.modes.is_empty() {
            line += &format!("; modes {}", output::list_sizes(&connector.modes));
        }
        if let Some(orientation) = connector.orientation {
            line += &format!("; panel orientation {orientation}");
        }
        details.push(line);
    }
    let Some(output) = Output::on(node)? else {
        details.push("no screen is connected".into());
        return Ok(false);
    };
    let (mode, name) = (output.mode(None)?, &output.connector.name);
    let (width, height) = mode.size();
    details.push(format!("would show {width}x{height} at {} Hz on {name}", mode.vrefresh()));
    FreeConsole::find(machine)?;
    details.push(upright::of_panel(machine, output.connector.rotation()).to_string());
    with_any_egl(|| {
        let device = gbm::Device::open(card.clone())?;
        swapchain::driver_on(&device).map(|_| true)
    })
}
