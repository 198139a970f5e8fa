//! Puts frames on a CRTC. The game draws the next frame while the last waits for vsync.

use super::card::{Card, Picture};
use super::{choice::Output, gbm::Buffer, source::Source};
use crate::Result;
use crate::platform::display::console::{Console, Stay};
use crate::platform::display::{Presented, machine::kernel_failed_to};
use drm::buffer::{Buffer as _, Handle};
use drm::control::{Mode, connector, crtc, framebuffer};
use std::{ffi::c_void, mem, ptr::NonNull, sync::Arc};

pub(super) struct Flipper {
    card: Arc<dyn Card>,
    crtc: crtc::Handle,
    connector: connector::Handle,
    mode: Mode,
    /// The stay in which the mode was set.
    mode_set_in: Option<Stay>,
    /// One for each buffer, however many the driver cycles through.
    framebuffers: Vec<((NonNull<c_void>, Handle), framebuffer::Handle)>,
    shown: Option<Buffer>,
    awaiting_vsync: Option<Buffer>,
    // Declared last, so that it is dropped after its buffers.
    pub source: Source,
}

impl Flipper {
    /// Fails, with nothing on the screen changed, if the card cannot show the source's frames.
    pub fn new(output: &Output, mode: Mode, source: Source) -> Result<Self> {
        let mut flipper = Self {
            card: output.card.clone(),
            crtc: output.crtc,
            connector: output.connector.handle,
            mode,
            mode_set_in: None,
            framebuffers: Vec::with_capacity(8),
            shown: None,
            awaiting_vsync: None,
            source,
        };
        if let Some(trial) = flipper.next_buffer()? {
            flipper.framebuffer_of(&trial)?;
            flipper.source.recycle(Some(trial));
        }
        Ok(flipper)
    }

    pub fn present(&mut self, console: &mut Console) -> Result<Presented> {
        let Some(buffer) = self.next_buffer()? else { return Ok(Presented::ContextReplaced) };
        let framebuffer = self.framebuffer_of(&buffer)?;
        let unshown = match console.begin_drawing() {
            Some((_drawing, stay)) => self.show(buffer, framebuffer, stay)?,
            None => Some(buffer),
        };
        if unshown.is_some() {
            self.source.recycle(unshown);
            console.idle();
        }
        if !self.source.can_draw() {
            self.finish_flip();
        }
        Ok(Presented::Shown)
    }

    /// `None` if the frame was lost with its context.
    fn next_buffer(&mut self) -> Result<Option<Buffer>> {
        if self.source.context.present()? == Presented::ContextReplaced {
            return Ok(None);
        }
        self.finish_flip();
        // SAFETY: there was a swap, and the source is the last field to be dropped.
        unsafe { self.source.take() }.map(Some)
    }

    /// Gives the buffer back if the last console's owner has yet to let go of the card.
    fn show(
        &mut self,
        buffer: Buffer,
        framebuffer: framebuffer::Handle,
        stay: Stay,
    ) -> Result<Option<Buffer>> {
        // A flip is refused once a screen has been blanked or replugged; setting the mode mends it.
        if self.mode_set_in == Some(stay) && self.card.flip(self.crtc, framebuffer).is_ok() {
            self.awaiting_vsync = Some(buffer);
            return Ok(None);
        }
        if self.card.take_master().is_err() {
            return Ok(Some(buffer));
        }
        let picture = Picture { framebuffer, origin: (0, 0), mode: self.mode };
        self.card
            .set_crtc(self.crtc, Some(picture), &[self.connector])
            .map_err(kernel_failed_to("set the screen's mode"))?;
        self.mode_set_in = Some(stay);
        self.source.recycle(self.shown.replace(buffer));
        Ok(None)
    }

    pub fn finish_flip(&mut self) {
        let Some(buffer) = self.awaiting_vsync.take() else { return };
        if let Err(error) = self.card.wait_for_flip() {
            log::warn!("a page flip did not finish: {error}");
            self.mode_set_in = None;
        }
        self.source.recycle(self.shown.replace(buffer));
    }

    fn framebuffer_of(&mut self, buffer: &Buffer) -> Result<framebuffer::Handle> {
        let key = (buffer.object, buffer.handle());
        if let Some(&(_, known)) = self.framebuffers.iter().find(|(other, _)| *other == key) {
            return Ok(known);
        }
        let added = self.card.add_framebuffer(buffer);
        let added = added.map_err(kernel_failed_to("accept a frame in this format"))?;
        self.framebuffers.push((key, added));
        Ok(added)
    }
}

impl Drop for Flipper {
    fn drop(&mut self) {
        for (_, framebuffer) in mem::take(&mut self.framebuffers) {
            self.card.remove_framebuffer(framebuffer);
        }
    }
}
