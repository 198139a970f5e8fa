//! The fbdev display: a vendor's EGL draws to the framebuffer itself, or any EGL draws off
//! screen and the picture is copied.

mod copier;
mod present_path;
#[cfg(test)]
mod tests;

use super::console::{Activation, Console, FreeConsole, Scanout};
use super::device::file::{DeviceNode, kernel_failed_to};
use super::device::framebuffer::{Framebuffer, VarScreenInfo};
use super::egl::Context;
use super::machine::Machine;
use super::upright::{self, Upright};
use super::{
    Backend, ColorBits, Display, DisplayKind, Presented, Request, Rotation, SurfaceFormat,
};
use super::{check_size, first_working, kms};
use crate::platform::input::Event;
use crate::{Error, Result};
use copier::{FramebufferLayout, MappedFramebuffer};
use glam::UVec2;
use present_path::{MaliWindow, PresentPath};
use std::{ffi::c_void, sync::Arc};

/// A usable screen, with nothing on it changed yet.
pub(super) struct FbdevCandidate {
    screen: SavedMode,
    layout: FramebufferLayout,
    size: UVec2,
    upright: Upright,
    needs_vsync: bool,
    console: FreeConsole,
}

/// A framebuffer, and the mode to restore on exit.
#[derive(Clone)]
struct SavedMode {
    device: Arc<dyn Framebuffer>,
    mode: VarScreenInfo,
}

// SAFETY: it calls only `info` and `activate`, which `Framebuffer` promises are async-signal-safe.
unsafe impl Scanout for SavedMode {
    /// Vendors' drivers pan to flip, and change the depth.
    fn restore(&self) {
        if self.device.info().is_ok_and(|(mode, _)| mode != self.mode) {
            self.device.activate(self.mode);
        }
    }
}

pub(super) fn no_framebuffer() -> Error {
    Error::display("there is no /dev/fb0", "check that the kernel's framebuffer driver is loaded")
}

impl FbdevCandidate {
    pub fn on(machine: &dyn Machine, request: &Request) -> Result<Self> {
        let found = first_working(machine.framebuffers(), |node| Self::at(machine, &node));
        let found = found.unwrap_or_else(|| Err(no_framebuffer()))?;
        let size = request.size.unwrap_or(found.size);
        check_size(size, found.size, "a picture on this screen")?;
        Ok(Self { size, ..found })
    }

    fn at(machine: &dyn Machine, node: &DeviceNode<dyn Framebuffer>) -> Result<Self> {
        let device = node.device.clone()?;
        let (mode, fixed) = device.info().map_err(kernel_failed_to("describe the screen"))?;
        let layout = FramebufferLayout::of(&mode, &fixed)
            .map_err(|error| error.about(node.path.display()))?;
        // The framebuffer may be DRM's fbdev emulation, on a card that a desktop is master of.
        for card in machine.cards().iter().filter(|card| card.device.is_ok()) {
            kms::Output::on(card)?;
        }
        let upright = upright::of_framebuffer(machine, layout.size);
        // On the OMAP, PowerVR's presenter does not wait. Elsewhere its swap does, and two waits would halve the rate.
        let needs_vsync = fixed.id.starts_with(b"omapfb");
        let (screen, console) = (SavedMode { device, mode }, FreeConsole::find(machine)?);
        Ok(Self { screen, layout, size: layout.size, upright, needs_vsync, console })
    }

    pub fn open(self, request: &Request) -> Result<Fbdev> {
        let Self { screen, layout, size, upright: Upright(rotation, ..), needs_vsync, console } =
            self;
        let color = request.format(match layout.pixel_format.pixel_bytes {
            2 => ColorBits::Sixteen,
            _ => ColorBits::ThirtyTwo,
        });
        // Before EGL, since making a window may change the mode.
        let console = console.take(screen.clone());
        let mut window = Box::new(MaliWindow::new(size));
        let (context, present_path) = request.with_first_driver(|backend| {
            // A vendor's window cannot be centred.
            if size == layout.size
                && let (present_path, Some(driver)) = PresentPath::detect()
            {
                let bits = if color.bits == ColorBits::Sixteen {
                    ColorBits::ThirtyTwo
                } else {
                    ColorBits::Sixteen
                };
                let colors = [color]
                    .into_iter()
                    .chain(request.color_bits.is_none().then_some(SurfaceFormat { bits, ..color }));
                // SAFETY: both are from `detect`, and the context is dropped before the window.
                let open = |color| unsafe {
                    present_path.open_window(&driver, &raw mut *window, backend, color)
                };
                if let Some(Ok(context)) = first_working(colors, open) {
                    return Ok((context, present_path));
                }
            }
            Ok((Context::off_screen(backend, color, size)?, PresentPath::Copied))
        })?;
        log::info!("{present_path}");
        let (mapping, rgba) = (None, Vec::new());
        let mut display = Fbdev {
            context,
            _window: window,
            mapping,
            console,
            screen,
            present_path,
            rgba,
            size,
            rotation,
            needs_vsync,
        };
        if present_path == PresentPath::Copied {
            // So that a framebuffer which cannot be mapped fails here.
            display.copy()?;
        }
        Ok(display)
    }
}

pub(super) struct Fbdev {
    // Declared first, so that the driver is done before its window and the console go.
    context: Context,
    _window: Box<MaliWindow>,
    /// Remade after each VT switch, as another console may have panned the screen and drawn on it.
    mapping: Option<(Activation, MappedFramebuffer)>,
    console: Console,
    screen: SavedMode,
    present_path: PresentPath,
    rgba: Vec<[u8; 4]>,
    size: UVec2,
    rotation: Rotation,
    needs_vsync: bool,
}

impl Fbdev {
    /// Puts `rgba` on the screen. `None` if another console is there.
    fn copy(&mut self) -> Result<Option<()>> {
        let Some((_drawing, activation)) = self.console.begin_drawing() else { return Ok(None) };
        let SavedMode { device, mode } = &self.screen;
        let mapping = match &mut self.mapping {
            Some((made_in, mapping)) if *made_in == activation => mapping,
            stale => {
                *stale = None;
                device.activate(*mode);
                &mut stale.insert((activation, MappedFramebuffer::clear(&**device, self.size)?)).1
            }
        };
        device.wait_for_vsync();
        mapping.draw(&self.rgba);
        Ok(Some(()))
    }

    /// `None` if another console is on the screen.
    fn show(&mut self) -> Result<Option<Presented>> {
        if self.present_path == PresentPath::Copied {
            self.context.read_pixels(self.size, &mut self.rgba)?;
            return self.copy()?.map(|()| self.context.present()).transpose();
        }
        let Some(_drawing) = self.console.begin_drawing() else { return Ok(None) };
        if self.present_path == PresentPath::PowerVr && self.needs_vsync {
            self.screen.device.wait_for_vsync();
        }
        self.context.present().map(Some)
    }
}

impl Display for Fbdev {
    fn kind(&self) -> DisplayKind {
        DisplayKind::Fbdev
    }

    fn backend(&self) -> Backend {
        self.context.backend()
    }

    fn size(&self) -> UVec2 {
        self.size
    }

    fn gl_function(&self, name: &str) -> *const c_void {
        self.context.gl_function(name)
    }

    fn make_current(&mut self) -> Result<Presented> {
        self.context.make_current()
    }

    fn present(&mut self) -> Result<Presented> {
        Ok(self.show()?.unwrap_or_else(|| {
            self.console.idle();
            Presented::Shown
        }))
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

/// Adds what is known of a framebuffer to `details`, and fails if it cannot be drawn on.
pub(super) fn examine(
    machine: &dyn Machine,
    node: &DeviceNode<dyn Framebuffer>,
    details: &mut Vec<String>,
) -> Result<bool> {
    if let Ok((mode, fixed)) = node.device.clone()?.info() {
        let VarScreenInfo { size: [width, height], bits_per_pixel, rgb, .. } = mode;
        let [red, green, blue] = rgb.map(|field| format!("{}@{}", field.length, field.offset));
        let driver = String::from_utf8_lossy(&fixed.id);
        details.push(format!("driver {}", driver.trim_end_matches('\0')));
        details.push(format!("{width}x{height}, {} bytes a row", fixed.stride));
        details.push(format!("{bits_per_pixel} bits: red {red}, green {green}, blue {blue}"));
    }
    let found = FbdevCandidate::at(machine, node)?;
    details.push(found.upright.to_string());
    details.push(PresentPath::detect().0.to_string());
    Ok(true)
}
