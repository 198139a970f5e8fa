//! The connection to the X server, and a window on it: title, closing and fullscreen.

use super::{XResult, server_failed};
use crate::platform::display::WindowMode;
use crate::{Error, Result};
use glam::UVec2;
use std::{io, os::fd::AsRawFd, rc::Rc};
use x11rb::connection::Connection;
use x11rb::errors::ConnectionError;
use x11rb::properties::{WmHints, WmSizeHints};
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{self, AtomEnum, ConnectionExt as _, EventMask, PropMode};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

x11rb::atom_manager! {
    pub(super) Atoms: AtomsCookie {
        UTF8_STRING,
        WM_DELETE_WINDOW,
        WM_PROTOCOLS,
        _NET_SUPPORTED,
        _NET_WM_NAME,
        _NET_WM_STATE,
        _NET_WM_STATE_FULLSCREEN,
    }
}

pub(super) struct Server {
    pub connection: RustConnection,
    pub atoms: Atoms,
    screen: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WindowManager {
    Absent,
    WithoutFullscreen,
    WithFullscreen,
}

impl Server {
    pub fn connect() -> Result<Self> {
        let (connection, screen) = RustConnection::connect(None).map_err(|error| {
            Error::display(
                format!("no X server could be reached: {error}"),
                "run this on a desktop, with DISPLAY naming its X server",
            )
        })?;
        let atoms =
            Atoms::new(&connection).map_err(server_failed)?.reply().map_err(server_failed)?;
        Ok(Self { connection, atoms, screen })
    }

    pub fn screen(&self) -> &xproto::Screen {
        &self.connection.setup().roots[self.screen]
    }

    /// The depth and layout of a true-colour visual.
    pub fn visual(&self, id: xproto::Visualid) -> Option<(u8, &xproto::Visualtype)> {
        self.screen().allowed_depths.iter().find_map(|depth| {
            let visual = depth.visuals.iter().find(|visual| visual.visual_id == id)?;
            (visual.class == xproto::VisualClass::TRUE_COLOR).then_some((depth.depth, visual))
        })
    }

    /// Fails if the server has hung up. It neither waits nor allocates, as a request would.
    pub fn check_connected(&self) -> Result<()> {
        let fd = self.connection.stream().as_raw_fd();
        let mut socket = libc::pollfd { fd, events: libc::POLLRDHUP, revents: 0 };
        // SAFETY: the pointer is to one `pollfd`.
        if unsafe { libc::poll(&mut socket, 1, 0) } > 0 {
            return Err(server_failed(ConnectionError::IoError(io::ErrorKind::BrokenPipe.into())));
        }
        Ok(())
    }

    fn window_manager(&self) -> XResult<WindowManager> {
        let (x, root) = (&self.connection, self.screen().root);
        let selected = x.get_window_attributes(root)?.reply()?.all_event_masks;
        if !selected.contains(EventMask::SUBSTRUCTURE_REDIRECT) {
            return Ok(WindowManager::Absent);
        }
        let list =
            x.get_property(false, root, self.atoms._NET_SUPPORTED, AtomEnum::ATOM, 0, 4096)?;
        let list = list.reply()?;
        let mut supported = list.value32().into_iter().flatten();
        Ok(if supported.any(|atom| atom == self.atoms._NET_WM_STATE_FULLSCREEN) {
            WindowManager::WithFullscreen
        } else {
            WindowManager::WithoutFullscreen
        })
    }

    /// Stops the false release that X otherwise sends before each repeat of a held key.
    fn make_repeats_detectable(&self) -> XResult<()> {
        let (flag, none) = (xkb::PerClientFlag::DETECTABLE_AUTO_REPEAT, xkb::BoolCtrl::default());
        let keyboard = xkb::ID::USE_CORE_KBD.into();
        self.connection.xkb_use_extension(1, 0)?.reply()?;
        self.connection.xkb_per_client_flags(keyboard, flag, flag, none, none, none)?.reply()?;
        Ok(())
    }
}

pub(super) struct Window {
    pub server: Rc<Server>,
    pub id: xproto::Window,
    /// Later sizes arrive as events.
    pub first_size: UVec2,
    /// Where to go back to, from a fullscreen that no window manager arranged.
    windowed: Option<xproto::ConfigureWindowAux>,
}

impl Window {
    /// Makes a window that is not yet shown.
    pub fn create(
        server: &Rc<Server>,
        visual: xproto::Visualid,
        size: UVec2,
        &super::Request { title, window_mode: mode, is_resizable, .. }: &super::Request,
    ) -> XResult<Self> {
        let (x, atoms, root) = (&server.connection, &server.atoms, server.screen().root);
        let (id, colormap) = (x.generate_id()?, x.generate_id()?);
        x.create_colormap(xproto::ColormapAlloc::NONE, colormap, root, visual)?;
        let events = EventMask::KEY_PRESS
            | EventMask::KEY_RELEASE
            | EventMask::BUTTON_PRESS
            | EventMask::BUTTON_RELEASE
            | EventMask::POINTER_MOTION
            | EventMask::ENTER_WINDOW
            | EventMask::FOCUS_CHANGE
            | EventMask::STRUCTURE_NOTIFY;
        // A visual other than the root's needs its own colormap and border.
        let values = xproto::CreateWindowAux::new().colormap(colormap).border_pixel(0);
        let values = values.event_mask(events);
        let depth = server.visual(visual).map_or(x11rb::COPY_DEPTH_FROM_PARENT, |found| found.0);
        let (width, height, class) =
            (size.x as u16, size.y as u16, xproto::WindowClass::INPUT_OUTPUT);
        x.create_window(depth, id, root, 0, 0, width, height, 0, class, visual, &values)?
            .check()?;
        let mut window = Self { server: Rc::clone(server), id, first_size: size, windowed: None };

        for name in [AtomEnum::WM_NAME.into(), atoms._NET_WM_NAME] {
            x.change_property8(PropMode::REPLACE, id, name, atoms.UTF8_STRING, title.as_bytes())?;
        }
        window.set_atom(atoms.WM_PROTOCOLS, atoms.WM_DELETE_WINDOW)?;
        WmHints { input: Some(true), ..WmHints::new() }.set(x, id)?;
        if !is_resizable && mode == WindowMode::Windowed {
            let size = Some(size.as_ivec2().into());
            WmSizeHints { min_size: size, max_size: size, ..WmSizeHints::new() }
                .set_normal_hints(x, id)?;
        }
        server.make_repeats_detectable()?;
        match (mode, server.window_manager()?) {
            (WindowMode::Windowed, _) => {}
            // Until a window is shown, its manager reads the property and takes no messages.
            (_, WindowManager::WithFullscreen) => {
                window.set_atom(atoms._NET_WM_STATE, atoms._NET_WM_STATE_FULLSCREEN)?;
            }
            _ => window.set_mode_without_manager(mode)?,
        }
        let geometry = x.get_geometry(id)?.reply()?;
        window.first_size = UVec2::new(geometry.width.into(), geometry.height.into());
        Ok(window)
    }

    pub fn show(&self) -> XResult<()> {
        let x = &self.server.connection;
        x.map_window(self.id)?;
        if self.server.window_manager()? == WindowManager::Absent {
            x.set_input_focus(xproto::InputFocus::POINTER_ROOT, self.id, x11rb::CURRENT_TIME)?;
        }
        Ok(x.sync()?)
    }

    pub fn set_mode(&mut self, mode: WindowMode) -> XResult<()> {
        if self.server.window_manager()? != WindowManager::WithFullscreen {
            return self.set_mode_without_manager(mode);
        }
        const FROM_APPLICATION: u32 = 1;
        let Server { connection, atoms, .. } = &*self.server;
        let add = u32::from(mode == WindowMode::Fullscreen);
        let data = [add, atoms._NET_WM_STATE_FULLSCREEN, 0, FROM_APPLICATION, 0];
        let message = xproto::ClientMessageEvent::new(32, self.id, atoms._NET_WM_STATE, data);
        let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(connection.send_event(false, self.server.screen().root, to_manager, message)?.check()?)
    }

    fn set_mode_without_manager(&mut self, mode: WindowMode) -> XResult<()> {
        let x = &self.server.connection;
        let place_of = |window| -> XResult<_> {
            let at = x.get_geometry(window)?.reply()?;
            let place = xproto::ConfigureWindowAux::new().x(i32::from(at.x)).y(i32::from(at.y));
            Ok(place.width(u32::from(at.width)).height(u32::from(at.height)))
        };
        let place = match (mode, self.windowed) {
            (WindowMode::Fullscreen, None) => {
                self.windowed = Some(place_of(self.id)?);
                place_of(self.server.screen().root)?.stack_mode(xproto::StackMode::ABOVE)
            }
            (WindowMode::Windowed, Some(place)) => {
                self.windowed = None;
                place
            }
            _ => return Ok(()),
        };
        Ok(x.configure_window(self.id, &place)?.check()?)
    }

    fn set_atom(&self, property: xproto::Atom, value: xproto::Atom) -> XResult<()> {
        let x = &self.server.connection;
        x.change_property32(PropMode::REPLACE, self.id, property, AtomEnum::ATOM, &[value])?;
        Ok(())
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.server.connection.destroy_window(self.id).map(|request| request.check());
    }
}
