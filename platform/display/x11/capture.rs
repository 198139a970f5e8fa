//! Relative mouse mode: grabs the pointer, hides it, and warps it to the middle after each move.

use super::events::Translator;
use super::{XResult, window::Window};
use crate::platform::display::MouseMode;
use x11rb::protocol::xproto::{ConnectionExt as _, CreateGCAux, CursorWrapper, EventMask};
use x11rb::protocol::xproto::{GcontextWrapper, GrabMode, GrabStatus, PixmapWrapper, Rectangle};
use x11rb::{CURRENT_TIME, NONE};

/// A grab fails while another program has one, so this is called at every poll.
pub(super) fn enforce(mode: MouseMode, window: &Window, events: &mut Translator) -> XResult<()> {
    let x = &window.server.connection;
    match (events.mouse_mode(), mode) {
        (MouseMode::Free, MouseMode::Captured) if grab(window)? => events.set_mouse_mode(mode),
        (MouseMode::Captured, MouseMode::Free) => {
            x.ungrab_pointer(CURRENT_TIME)?;
            events.set_mouse_mode(mode);
        }
        _ => {}
    }
    if let Some(middle) = events.warp_needed() {
        let warp = x.warp_pointer(NONE, window.id, 0, 0, 0, 0, middle.x as i16, middle.y as i16)?;
        events.expect_warp(warp.sequence_number(), middle);
    }
    Ok(())
}

/// The pointer is not confined, since a small window's edge would cut a quick move short.
fn grab(window: &Window) -> XResult<bool> {
    let x = &window.server.connection;
    // A new pixmap's contents are undefined, and a context draws zeros by default.
    let blank = PixmapWrapper::create_pixmap(x, 1, window.id, 1, 1)?;
    let mask = blank.pixmap();
    let gc = GcontextWrapper::create_gc(x, mask, &CreateGCAux::new())?;
    x.poly_fill_rectangle(mask, gc.gcontext(), &[Rectangle { x: 0, y: 0, width: 1, height: 1 }])?;
    let hidden = CursorWrapper::create_cursor(x, mask, mask, 0, 0, 0, 0, 0, 0, 0, 0)?;

    let events = EventMask::BUTTON_PRESS | EventMask::BUTTON_RELEASE | EventMask::POINTER_MOTION;
    let (mode, cursor) = (GrabMode::ASYNC, hidden.cursor());
    let grab = x.grab_pointer(false, window.id, events, mode, mode, NONE, cursor, CURRENT_TIME)?;
    Ok(grab.reply()?.status == GrabStatus::SUCCESS)
}
