//! Copies an off-screen picture to the middle of a framebuffer, in its own pixel format.

use crate::platform::display::check_size;
use crate::platform::display::device::file::kernel_failed_to;
use crate::platform::display::device::framebuffer::{
    Bitfield, FixScreenInfo, Framebuffer, VarScreenInfo,
};
use crate::platform::display::pixel_format::{ByteOrder, PixelFormat};
use crate::{Error, Result};
use glam::UVec2;
use std::{io, os::fd::AsRawFd, ptr, slice};

const FB_TYPE_PACKED_PIXELS: u32 = 0;

/// Where the visible pixels lie in the framebuffer's memory, and in what form.
#[derive(Clone, Copy)]
pub(super) struct FramebufferLayout {
    pub size: UVec2,
    pub pixel_format: PixelFormat,
    pub stride: usize,
    /// The bytes of a mapping before the first visible pixel, and up to the end of the last.
    start: usize,
    end: usize,
}

impl FramebufferLayout {
    pub fn of(variable: &VarScreenInfo, fixed: &FixScreenInfo) -> Result<Self> {
        let (bits, size) = (variable.bits_per_pixel, UVec2::from(variable.size));
        let pixel_format =
            pixel_format_of(variable).filter(|_| fixed.kind == FB_TYPE_PACKED_PIXELS);
        let pixel_format = pixel_format.ok_or_else(|| {
            Error::display(
                format!("the framebuffer's {bits}-bit pixels are not RGB of 16, 24 or 32 bits"),
                "change its depth, as with `fbset -depth 32`",
            )
        })?;
        let bytes = |pixels: u32| u64::from(pixels) * pixel_format.pixel_bytes as u64;
        // Some old drivers leave the stride out.
        let stride =
            if fixed.stride == 0 { bytes(variable.virtual_size[0]) } else { fixed.stride.into() };
        let start = stride.saturating_mul(variable.offset[1].into()) + bytes(variable.offset[0]);
        let last_row = stride.saturating_mul(size.y.saturating_sub(1).into());
        let end = start.saturating_add(last_row).saturating_add(bytes(size.x));
        if size.min_element() == 0 || stride < bytes(size.x) || end > fixed.memory_bytes.into() {
            return Err(Error::display(
                format!("the framebuffer has no memory for a screen of {}x{}", size.x, size.y),
                "give it a mode with `fbset`",
            ));
        }
        // A mapping starts at a page, though the memory may not.
        // SAFETY: it takes no pointer.
        let skip =
            fixed.memory_start as usize % unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let (start, end) = (skip + start as usize, skip + end as usize);
        Ok(Self { size, pixel_format, stride: stride as usize, start, end })
    }
}

fn pixel_format_of(variable: &VarScreenInfo) -> Option<PixelFormat> {
    let bits = variable.bits_per_pixel;
    if ![16, 24, 32].contains(&bits) || variable.grayscale != 0 {
        return None;
    }
    let mask = |Bitfield { offset, length, .. }| {
        (length > 0 && offset.saturating_add(length) <= bits)
            .then(|| (u32::MAX >> (32 - length)) << offset)
    };
    let [red, green, blue] = variable.rgb.map(mask);
    Some(PixelFormat {
        masks: [red?, green?, blue?],
        opaque: mask(variable.alpha).unwrap_or(0),
        pixel_bytes: bits as usize / 8,
        order: ByteOrder::NATIVE,
    })
}

/// The framebuffer's memory, mapped, with a place in it for the picture.
pub(super) struct MappedFramebuffer {
    memory: *mut u8,
    layout: FramebufferLayout,
    picture: UVec2,
}

impl MappedFramebuffer {
    /// Maps the framebuffer in the mode that it has now, and blacks out what the picture leaves.
    pub fn clear(device: &dyn Framebuffer, picture: UVec2) -> Result<Self> {
        let (variable, fixed) = device.info().map_err(kernel_failed_to("describe the screen"))?;
        let layout = FramebufferLayout::of(&variable, &fixed)?;
        check_size(picture, layout.size, "a picture on this screen")?;
        let (access, file) = (libc::PROT_READ | libc::PROT_WRITE, device.file().as_raw_fd());
        // SAFETY: a new mapping aliases nothing.
        let memory =
            unsafe { libc::mmap(ptr::null_mut(), layout.end, access, libc::MAP_SHARED, file, 0) };
        if memory == libc::MAP_FAILED {
            return Err(kernel_failed_to("map the framebuffer")(io::Error::last_os_error()));
        }
        let mut mapping = Self { memory: memory.cast(), layout, picture };
        let black = vec![[0; 4]; layout.size.x as usize];
        for row in mapping.visible().chunks_mut(layout.stride) {
            layout.pixel_format.pack(&black, black.len(), row, layout.stride);
        }
        Ok(mapping)
    }

    pub fn draw(&mut self, rgba: &[[u8; 4]]) {
        let FramebufferLayout { size, pixel_format, stride, .. } = self.layout;
        let (margin, width) = ((size - self.picture) / 2, self.picture.x as usize);
        let corner = margin.y as usize * stride + margin.x as usize * pixel_format.pixel_bytes;
        pixel_format.pack(rgba, width, &mut self.visible()[corner..], stride);
    }

    fn visible(&mut self) -> &mut [u8] {
        let FramebufferLayout { start, end, .. } = self.layout;
        // SAFETY: that much is mapped, and it is only ever written.
        unsafe { slice::from_raw_parts_mut(self.memory.add(start), end - start) }
    }
}

impl Drop for MappedFramebuffer {
    fn drop(&mut self) {
        // SAFETY: it is the whole mapping, and no slice of it is left.
        unsafe { libc::munmap(self.memory.cast(), self.layout.end) };
    }
}
