//! The KMS display: EGL draws to GBM's buffers, and the kernel flips between them on vsync.

mod card;
mod choice;
mod flipper;
mod gbm;
mod source;
#[cfg(test)]
mod tests;

use super::console::{Answer, Console, FreeConsole, Screen};
use super::machine::{Machine, Node};
use super::{Backend, ColorBits, Display, DisplayKind, Presented, Request, Rotation};
use crate::Result;
use crate::platform::input::Event;
#[cfg(test)]
pub(super) use card::Connector;
pub(super) use card::{Card, CardFile, Picture};
pub(super) use choice::{Output, no_screen};
use drm::control::Mode;
use flipper::Flipper;
use glam::UVec2;
use source::Source;
use std::{ffi::c_void, io};

/// A screen that is there to be taken.
pub(super) struct Found {
    output: Output,
    mode: Mode,
    console: FreeConsole,
}

impl Found {
    pub fn on(machine: &dyn Machine, request: &Request) -> Result<Self> {
        let output = Output::find(machine)?;
        Ok(Self { mode: output.mode(request.size)?, console: FreeConsole::find(machine)?, output })
    }

    pub fn open(self, request: &Request) -> Result<Kms> {
        let Self { output, mode, console } = self;
        let device = gbm::Device::open(output.card.clone())?;
        let (color, size) =
            (request.color_bits.unwrap_or(ColorBits::ThirtyTwo), choice::size_of(&mode));
        let flipping = |source| Flipper::new(&output, mode, source);
        let flipper = request.with_first_backend(|backend| {
            match Source::drawn(&device, backend, color, size).and_then(flipping) {
                Err(error) if color == ColorBits::Sixteen => {
                    log::info!("{}; drawing off screen and copying", error.reason());
                    Source::copied(&device, backend, color, size).and_then(flipping)
                }
                drawn => drawn,
            }
        })?;
        let (rotation, picture) = (output.connector.rotation(), output.card.picture(output.crtc));
        Ok(Kms { console: console.take(Borrowed { output, picture }), flipper, size, rotation })
    }
}

/// An output, and what it showed before.
struct Borrowed {
    output: Output,
    picture: Option<Picture>,
}

impl Screen for Borrowed {
    fn let_go(&self) -> Answer {
        match self.output.card.drop_master() {
            // An older kernel allows it to root alone. A desktop would die of finding the card held.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Answer::Refuse,
            _ => Answer::Allow,
        }
    }

    fn put_back(&self) {
        // On another console both are refused, and there is nothing to put back.
        let Output { card, crtc, driven, .. } = &self.output;
        let _ = card.set_crtc(*crtc, self.picture, driven);
        let _ = card.drop_master();
    }
}

pub(super) struct Kms {
    // Declared first: removing a framebuffer that is still shown would turn the screen off.
    console: Console,
    flipper: Flipper,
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
        self.flipper.source.context.backend()
    }

    fn size(&self) -> UVec2 {
        self.size
    }

    fn gl_function(&self, name: &str) -> *const c_void {
        self.flipper.source.context.gl_function(name)
    }

    fn make_current(&mut self) -> Result<Presented> {
        self.flipper.source.context.make_current()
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
    node: &Node<dyn Card>,
    details: &mut Vec<String>,
) -> Result<bool> {
    let card = node.device.clone()?;
    details.push(format!("driver {}", card.driver()));
    for connector in card.connectors() {
        let mut line = format!("{}: {:?}", connector.name, connector.state);
        if !connector.modes.is_empty() {
            line += &format!("; modes {}", choice::list_sizes(&connector.modes));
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
    let device = gbm::Device::open(card)?;
    drop(source::driver_on(&device)?);
    Ok(true)
}
