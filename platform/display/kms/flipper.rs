//! Page flipping on one CRTC. The game draws the next frame while the last waits for vsync.

use super::{gbm::Buffer, output::Output, swapchain::Swapchain};
use crate::Result;
use crate::platform::display::console::{Activation, Console};
use crate::platform::display::device::card::{Card, CrtcState};
use crate::platform::display::{Presented, device::file::kernel_failed_to};
use drm::buffer::{Buffer as _, Handle};
use drm::control::{Mode, connector, crtc, framebuffer};
use std::{ffi::c_void, mem, ptr::NonNull, sync::Arc};

pub(super) struct PageFlipper {
    card: Arc<dyn Card>,
    crtc: crtc::Handle,
    connector: connector::Handle,
    mode: Mode,
    /// The VT activation in which the mode was set.
    mode_set_in: Option<Activation>,
    /// One for each buffer, however many the driver cycles through.
    framebuffers: Vec<((NonNull<c_void>, Handle), framebuffer::Handle)>,
    shown: Option<Buffer>,
    awaiting_vsync: Option<Buffer>,
    // Declared last, so that it is dropped after its buffers.
    pub swapchain: Swapchain,
}

impl PageFlipper {
    /// Fails, with nothing on the screen changed, if the card cannot scan out these buffers.
    pub fn new(output: &Output, mode: Mode, swapchain: Swapchain) -> Result<Self> {
        let mut flipper = Self {
            card: output.card.clone(),
            crtc: output.crtc,
            connector: output.connector.handle,
            mode,
            mode_set_in: None,
            framebuffers: Vec::with_capacity(8),
            shown: None,
            awaiting_vsync: None,
            swapchain,
        };
        if let Some(trial) = flipper.next_buffer()? {
            flipper.framebuffer_of(&trial)?;
            flipper.swapchain.recycle(Some(trial));
        }
        Ok(flipper)
    }

    pub fn present(&mut self, console: &mut Console) -> Result<Presented> {
        let Some(buffer) = self.next_buffer()? else { return Ok(Presented::ContextReplaced) };
        let framebuffer = self.framebuffer_of(&buffer)?;
        let unshown = match console.begin_drawing() {
            Some((_drawing, activation)) => self.show(buffer, framebuffer, activation)?,
            None => Some(buffer),
        };
        if unshown.is_some() {
            self.swapchain.recycle(unshown);
            console.idle();
        }
        if !self.swapchain.can_draw() {
            self.finish_flip();
        }
        Ok(Presented::Shown)
    }

    /// `None` if the frame was lost with its context.
    fn next_buffer(&mut self) -> Result<Option<Buffer>> {
        if self.swapchain.context.present()? == Presented::ContextReplaced {
            return Ok(None);
        }
        self.finish_flip();
        // SAFETY: there was a swap, and the swapchain is the last field to be dropped.
        unsafe { self.swapchain.take() }.map(Some)
    }

    /// Returns the buffer if the previous VT's owner is still DRM master.
    fn show(
        &mut self,
        buffer: Buffer,
        framebuffer: framebuffer::Handle,
        activation: Activation,
    ) -> Result<Option<Buffer>> {
        // A flip is refused once a screen has been blanked or replugged; setting the mode mends it.
        if self.mode_set_in == Some(activation) && self.card.flip(self.crtc, framebuffer).is_ok() {
            self.awaiting_vsync = Some(buffer);
            return Ok(None);
        }
        if self.card.set_master().is_err() {
            return Ok(Some(buffer));
        }
        let crtc_state = CrtcState { framebuffer, origin: (0, 0), mode: self.mode };
        self.card
            .set_crtc(self.crtc, Some(crtc_state), &[self.connector])
            .map_err(kernel_failed_to("set the screen's mode"))?;
        self.mode_set_in = Some(activation);
        self.swapchain.recycle(self.shown.replace(buffer));
        Ok(None)
    }

    pub fn finish_flip(&mut self) {
        let Some(buffer) = self.awaiting_vsync.take() else { return };
        if let Err(error) = self.card.wait_for_flip() {
            log::warn!("a page flip did not finish: {error}");
            self.mode_set_in = None;
        }
        self.swapchain.recycle(self.shown.replace(buffer));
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

impl Drop for PageFlipper {
    fn drop(&mut self) {
        for (_, framebuffer) in mem::take(&mut self.framebuffers) {
            self.card.remove_framebuffer(framebuffer);
        }
    }
}
