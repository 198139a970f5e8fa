//! Copies an off-screen picture to a window, for a colour depth that the desktop lacks.

use super::{XResult, server_failed, window::Server};
use crate::platform::display::egl::Context;
use crate::platform::display::pixel_format::{ByteOrder, PixelFormat};
use crate::{Error, Result};
use glam::UVec2;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::Event;
use x11rb::protocol::present::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{self, ConnectionExt as _};

/// How the server wants pixels.
struct ImageLayout {
    depth: u8,
    pixel_format: PixelFormat,
    row_alignment: usize,
}

impl ImageLayout {
    fn of_root(server: &Server) -> Option<Self> {
        let setup = server.connection.setup();
        let (depth, visual) = server.visual(server.screen().root_visual)?;
        let format = setup.pixmap_formats.iter().find(|format| format.depth == depth)?;
        (format.bits_per_pixel >= 8).then_some(Self {
            depth,
            pixel_format: PixelFormat {
                masks: [visual.red_mask, visual.green_mask, visual.blue_mask],
                opaque: 0,
                pixel_bytes: usize::from(format.bits_per_pixel / 8),
                order: match setup.image_byte_order {
                    xproto::ImageOrder::MSB_FIRST => ByteOrder::Big,
                    _ => ByteOrder::Little,
                },
            },
            row_alignment: usize::from(format.scanline_pad / 8),
        })
    }
}

pub(super) struct Copier {
    /// A connection of its own, so that waiting for vsync swallows no input.
    server: Server,
    window: xproto::Window,
    gc: xproto::Gcontext,
    layout: ImageLayout,
    rgba: Vec<[u8; 4]>,
    packed: Vec<u8>,
}

impl Copier {
    /// The window must have the root's visual.
    pub fn open(window: xproto::Window) -> Result<Self> {
        let server = Server::connect()?;
        let layout = ImageLayout::of_root(&server).ok_or_else(|| {
            Error::display("the X screen is not true colour", "start X with a depth of 16 or 24")
        })?;
        let gc = server.connection.generate_id().map_err(server_failed)?;
        let copier = Self { server, window, gc, layout, rgba: Vec::new(), packed: Vec::new() };
        copier.prepare().map_err(server_failed)?;
        Ok(copier)
    }

    pub fn copy(&mut self, context: &mut Context, size: UVec2) -> Result<()> {
        context.read_pixels(size, &mut self.rgba)?;
        let width = size.x as usize;
        let ImageLayout { pixel_format, row_alignment, .. } = self.layout;
        let stride = (width * pixel_format.pixel_bytes).next_multiple_of(row_alignment);
        self.packed.resize(stride * size.y as usize, 0);
        pixel_format.pack(&self.rgba, width, &mut self.packed, stride);
        self.wait_for_vsync().and_then(|()| self.send(size.x as u16, stride)).map_err(server_failed)
    }

    fn has_vsync(&self) -> XResult<bool> {
        Ok(self.server.connection.extension_information(present::X11_EXTENSION_NAME)?.is_some())
    }

    fn prepare(&self) -> XResult<()> {
        let x = &self.server.connection;
        x.create_gc(self.gc, self.window, &xproto::CreateGCAux::new())?;
        if self.has_vsync()? {
            let event = present::EventMask::COMPLETE_NOTIFY;
            x.present_select_input(x.generate_id()?, self.window, event)?;
            // No vsync comes to a window that is destroyed during the wait.
            let structure = xproto::EventMask::STRUCTURE_NOTIFY;
            let values = xproto::ChangeWindowAttributesAux::new().event_mask(structure);
            x.change_window_attributes(self.window, &values)?;
        }
        Ok(())
    }

    fn wait_for_vsync(&self) -> XResult<()> {
        let x = &self.server.connection;
        if self.has_vsync()? {
            // A target in the past with a divisor of one means the next refresh.
            x.present_notify_msc(self.window, 0, 0, 1, 0)?;
            x.flush()?;
            while !matches!(
                x.wait_for_event()?,
                Event::PresentCompleteNotify(_) | Event::DestroyNotify(_) | Event::Error(_)
            ) {}
        }
        Ok(())
    }

    fn send(&self, width: u16, stride: usize) -> XResult<()> {
        const HEADER_BYTES: usize = 28;
        let Self { window, gc, layout: ImageLayout { depth, .. }, .. } = *self;
        let (x, format) = (&self.server.connection, xproto::ImageFormat::Z_PIXMAP);
        let rows_at_once = ((x.maximum_request_bytes() - HEADER_BYTES) / stride).max(1);
        for (band, bytes) in self.packed.chunks(rows_at_once * stride).enumerate() {
            let (top, rows) = ((band * rows_at_once) as i16, (bytes.len() / stride) as u16);
            x.put_image(format, window, gc, width, rows, 0, top, 0, depth, bytes)?;
        }
        // The round trip keeps frames from queueing up in the server.
        x.get_input_focus()?.reply()?;
        Ok(())
    }
}
