//! The X11 display. x11rb makes the window and reads its events; EGL draws to it over a
//! connection of its own, so no C library of X is needed here.

mod capture;
mod copier;
mod events;
#[cfg(test)]
mod tests;
mod window;

use super::egl::{Config, Context, Driver, Platform, SurfaceKind, Target};
use super::{Backend, ColorBits, Display, DisplayKind, MouseMode, Presented};
use super::{Request, WindowMode, check_size};
use crate::platform::input::Event;
use crate::{Error, Result};
use copier::Copier;
use events::{Focus, Translator};
use glam::UVec2;
use std::{ffi::c_void, ptr, rc::Rc};
use window::{Server, Window};
use x11rb::connection::Connection;
use x11rb::errors::ReplyOrIdError;

/// Wide enough for an 8K screen. X allows windows that no driver has the memory for.
const LARGEST_WINDOW: UVec2 = UVec2::splat(8192);

type XResult<T> = Result<T, ReplyOrIdError>;

fn server_failed(error: impl Into<ReplyOrIdError>) -> Error {
    let cause = match error.into() {
        ReplyOrIdError::ConnectionError(why) => {
            format!("lost the connection to the X server: {why}")
        }
        other => format!("the X server refused a request: {other}"),
    };
    Error::display(cause, "check that the desktop is still running, and start the program again")
}

/// What is known of the X server, if there is one.
pub(super) fn examine() -> Result<Vec<String>> {
    let server = Server::connect()?;
    let (vendor, screen) = (&server.connection.setup().vendor, server.screen());
    let (width, height) = (screen.width_in_pixels, screen.height_in_pixels);
    Ok(vec![
        format!("server by {}", String::from_utf8_lossy(vendor)),
        format!("{width}x{height}, depth {}", screen.root_depth),
    ])
}

pub(super) struct X11 {
    // Declared first, so that it is dropped before its window.
    context: Context,
    /// Present where the context draws off screen.
    copier: Option<Copier>,
    window: Window,
    events: Translator,
    /// What the game asked for. A capture holds only while the window has the focus.
    mouse_mode: MouseMode,
}

impl X11 {
    pub fn open(request: &Request) -> Result<Self> {
        let size = request.size.unwrap_or(request.window_size);
        check_size(size, LARGEST_WINDOW, "a window")?;
        let server = Rc::new(Server::connect()?);
        let natural = match server.screen().root_depth {
            ..=16 => ColorBits::Sixteen,
            _ => ColorBits::ThirtyTwo,
        };
        let color = request.format(natural);
        let create_window =
            |visual| Window::create(&server, visual, size, request).map_err(server_failed);

        let direct = |backend| {
            let driver = Driver::open(Platform::x11()?)?;
            // Deeper visuals have an alpha channel, which a compositor would obey.
            let is_opaque = |config: &Config| {
                server.visual(config.native_visual).is_some_and(|(depth, _)| depth <= 24)
            };
            driver.with_first_config(backend, color, SurfaceKind::Window, is_opaque, |config| {
                let window = create_window(config.native_visual)?;
                let target = Target::Window(ptr::without_provenance_mut(window.id as usize));
                // SAFETY: EGL's X11 platform takes a window's id, and the context is dropped first.
                Self::show(unsafe { Context::open(driver.clone(), config, target) }?, None, window)
            })
        };
        let copied = |backend| {
            let window = create_window(server.screen().root_visual)?;
            let context = Context::off_screen(backend, color, window.first_size)?;
            Self::show(context, Some(Copier::open(window.id)?), window)
        };
        // Most desktops have no 16-bit visual, and so EGL has no 16-bit window there.
        request.with_first_driver(|backend| {
            direct(backend).or_else(|error| {
                log::info!("{}; drawing off screen and copying to the window", error.reason());
                copied(backend)
            })
        })
    }

    fn show(context: Context, copier: Option<Copier>, window: Window) -> Result<Self> {
        let events = Translator::new(window.first_size, window.server.atoms.WM_DELETE_WINDOW);
        let display = Self { context, copier, window, events, mouse_mode: MouseMode::Free };
        display.window.show().map_err(server_failed)?;
        Ok(display)
    }

    fn read_events(&mut self, sink: &mut dyn FnMut(Event)) -> XResult<()> {
        let connection = &self.window.server.connection;
        while let Some((event, sequence)) = connection.poll_for_event_with_sequence()? {
            self.events.translate(&event, sequence, sink);
        }
        let mode = match self.events.focus() {
            Focus::Held => self.mouse_mode,
            Focus::Elsewhere => MouseMode::Free,
        };
        capture::enforce(mode, &self.window, &mut self.events)?;
        Ok(connection.flush()?)
    }
}

impl Display for X11 {
    fn kind(&self) -> DisplayKind {
        DisplayKind::X11
    }

    fn is_a_window(&self) -> bool {
        true
    }

    fn backend(&self) -> Backend {
        self.context.backend()
    }

    fn size(&self) -> UVec2 {
        self.events.size()
    }

    fn gl_function(&self, name: &str) -> *const c_void {
        self.context.gl_function(name)
    }

    fn make_current(&mut self) -> Result<Presented> {
        self.context.make_current()
    }

    fn present(&mut self) -> Result<Presented> {
        // With no server, Mesa spins in the swap for half a minute, and Xlib ends the process.
        self.window.server.check_connected()?;
        if let Some(copier) = &mut self.copier {
            copier.copy(&mut self.context, self.events.size())?;
        }
        self.context.present().inspect(|_| self.context.flush_window())
    }

    fn poll(&mut self, sink: &mut dyn FnMut(Event)) -> Result<()> {
        let old_size = self.size();
        self.read_events(sink).map_err(server_failed)?;
        match self.copier {
            _ if self.size() == old_size => Ok(()),
            Some(_) => self.context.resize_pbuffer(self.size()),
            None => self.context.follow_window(),
        }
    }

    fn set_mouse_mode(&mut self, mode: MouseMode) {
        self.mouse_mode = mode;
    }

    fn set_window_mode(&mut self, mode: WindowMode) {
        // If the connection is lost, the next `poll` says so.
        if let Err(error) = self.window.set_mode(mode) {
            log::warn!("the window's mode could not be changed: {error}");
        }
    }
}
