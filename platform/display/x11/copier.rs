//! Copies an off-screen picture to a window, for a colour depth that the desktop lacks.

use super::{XResult, server_failed, window::Server};
use crate::platform::display::egl::Context;
use crate::{Error, Result};
use glam::UVec2;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::Event;
use x11rb::protocol::present::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{self, ConnectionExt as _};

/// How the server wants pixels.
struct Layout {
    depth: u8,
    masks: [u32; 3],
    pixel_bytes: usize,
    row_alignment: usize,
    order: xproto::ImageOrder,
}

impl Layout {
    fn of_root(server: &Server) -> Option<Self> {
        let setup = server.connection.setup();
        let (depth, visual) = server.visual(server.screen().root_visual)?;
        let format = setup.pixmap_formats.iter().find(|format| format.depth == depth)?;
        (format.bits_per_pixel >= 8).then_some(Self {
            depth,
            masks: [visual.red_mask, visual.green_mask, visual.blue_mask],
            pixel_bytes: usize::from(format.bits_per_pixel / 8),
            row_alignment: usize::from(format.scanline_pad / 8),
            order: setup.image_byte_order,
        })
    }

    fn pack_row(&self, rgba: &[[u8; 4]], packed: &mut [u8]) {
        // Repeating a byte widens it exactly; the mask keeps as many top bits as the channel has.
        let place =
            |value: u8, mask: u32| (u32::from_ne_bytes([value; 4]) >> mask.leading_zeros()) & mask;
        let [red, green, blue] = self.masks;
        for (&[r, g, b, _], out) in rgba.iter().zip(packed.chunks_exact_mut(self.pixel_bytes)) {
            let pixel = place(r, red) | place(g, green) | place(b, blue);
            out.copy_from_slice(&pixel.to_le_bytes()[..self.pixel_bytes]);
            if self.order == xproto::ImageOrder::MSB_FIRST {
                out.reverse();
            }
        }
    }
}

pub(super) struct Copier {
    /// A connection of its own, so that waiting for vsync swallows no input.
    server: Server,
    window: xproto::Window,
    pen: xproto::Gcontext,
    layout: Layout,
    rgba: Vec<[u8; 4]>,
    packed: Vec<u8>,
}

impl Copier {
    /// The window must have the root's visual.
    pub fn open(window: xproto::Window) -> Result<Self> {
        let server = Server::connect()?;
        let layout = Layout::of_root(&server).ok_or_else(|| {
            Error::display("the X screen is not true colour", "start X with a depth of 16 or 24")
        })?;
        let pen = server.connection.generate_id().map_err(server_failed)?;
        let copier = Self { server, window, pen, layout, rgba: Vec::new(), packed: Vec::new() };
        copier.prepare().map_err(server_failed)?;
        Ok(copier)
    }

    pub fn copy(&mut self, context: &mut Context, size: UVec2) -> Result<()> {
        context.read_pixels(size, &mut self.rgba)?;
        let width = size.x as usize;
        let stride = (width * self.layout.pixel_bytes).next_multiple_of(self.layout.row_alignment);
        self.packed.resize(stride * size.y as usize, 0);
        for (rgba, packed) in self.rgba.rchunks(width).zip(self.packed.chunks_mut(stride)) {
            self.layout.pack_row(rgba, packed);
        }
        self.wait_for_vsync().and_then(|()| self.send(size.x as u16, stride)).map_err(server_failed)
    }

    fn has_vsync(&self) -> XResult<bool> {
        Ok(self.server.connection.extension_information(present::X11_EXTENSION_NAME)?.is_some())
    }

    fn prepare(&self) -> XResult<()> {
        let x = &self.server.connection;
        x.create_gc(self.pen, self.window, &xproto::CreateGCAux::new())?;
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
        let Self { window, pen, layout: Layout { depth, .. }, .. } = *self;
        let (x, format) = (&self.server.connection, xproto::ImageFormat::Z_PIXMAP);
        let rows_at_once = ((x.maximum_request_bytes() - HEADER_BYTES) / stride).max(1);
        for (band, bytes) in self.packed.chunks(rows_at_once * stride).enumerate() {
            let (top, rows) = ((band * rows_at_once) as i16, (bytes.len() / stride) as u16);
            x.put_image(format, window, pen, width, rows, 0, top, 0, depth, bytes)?;
        }
        // The round trip keeps frames from queueing up in the server.
        x.get_input_focus()?.reply()?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use xproto::ImageOrder;

    fn packed_orange(masks: [u32; 3], pixel_bytes: usize, order: ImageOrder) -> Vec<u8> {
        let mut bytes = vec![0; pixel_bytes];
        let layout = Layout { depth: 0, masks, pixel_bytes, row_alignment: 4, order };
        layout.pack_row(&[[0xFF, 0x80, 0, 0xFF]], &mut bytes);
        bytes
    }

    #[test]
    fn pixels_follow_the_servers_masks_and_byte_order() {
        let (little, big) = (ImageOrder::LSB_FIRST, ImageOrder::MSB_FIRST);
        assert_eq!(packed_orange([0xFF_0000, 0xFF00, 0xFF], 4, little), [0, 0x80, 0xFF, 0]);
        assert_eq!(packed_orange([0xF800, 0x07E0, 0x1F], 2, big), [0xFC, 0]);
        let ten_bit = packed_orange([0x3FF << 20, 0x3FF << 10, 0x3FF], 4, big);
        assert_eq!(ten_bit, (0x3FF_u32 << 20 | 0x202 << 10).to_be_bytes());
    }
}
