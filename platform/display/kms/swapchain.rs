//! The scanout buffers: a GBM surface or, for 16-bit colour on a display without it, CPU copies.

use super::gbm::{Buffer, Device, Surface};
use crate::Result;
use crate::platform::display::egl::{Config, Context, Driver, Platform, SurfaceKind, Target};
use crate::platform::display::pixel_format::{ByteOrder, PixelFormat};
use crate::platform::display::{Backend, ColorBits, SurfaceFormat, first_working};
use drm::buffer::{Buffer as _, DrmFourcc};
use glam::UVec2;
use std::rc::Rc;

const XRGB8888: PixelFormat = PixelFormat {
    masks: [0xFF_0000, 0xFF00, 0xFF],
    opaque: 0,
    pixel_bytes: 4,
    order: ByteOrder::Little,
};

pub(super) struct Swapchain {
    // Declared first, so that it is dropped before its window.
    pub context: Context,
    buffers: Buffers,
}

enum Buffers {
    Direct(Rc<Surface>),
    Copied(Copier),
}

struct Copier {
    device: Rc<Device>,
    size: UVec2,
    spare: Vec<Buffer>,
    rgba: Vec<[u8; 4]>,
    packed: Vec<u8>,
}

/// The device must outlive the result.
pub(super) fn driver_on(device: &Device) -> Result<Driver> {
    first_working(Platform::gbm(device.object.as_ptr())?, Driver::open)
        .expect("eglGetDisplay is always tried")
}

impl Swapchain {
    pub fn direct(
        device: &Rc<Device>,
        api: Backend,
        color: SurfaceFormat,
        size: UVec2,
    ) -> Result<Self> {
        let formats: &[_] = match color.bits {
            ColorBits::Sixteen => &[DrmFourcc::Rgb565],
            ColorBits::ThirtyTwo => &[DrmFourcc::Xrgb8888, DrmFourcc::Argb8888],
        };
        let driver = driver_on(device)?;
        // Some drivers give their configs no format, or the wrong one.
        let choices = [true, false]
            .into_iter()
            .flat_map(|is_exact| formats.iter().map(move |&it| (it, is_exact)));
        let opened = first_working(choices, |(format, is_exact)| {
            let suits = |config: &Config| match DrmFourcc::try_from(config.native_visual) {
                Ok(own) => formats.contains(&own) && (own == format) == is_exact,
                Err(_) => !is_exact,
            };
            driver.with_first_config(api, color, SurfaceKind::Window, suits, |config| {
                let surface = Surface::new(device.clone(), size, format)?;
                // SAFETY: EGL's GBM platform takes a surface, and the context is dropped first.
                let context = unsafe {
                    Context::open(driver.clone(), config, Target::Window(surface.object.as_ptr()))
                }?;
                Ok(Self { context, buffers: Buffers::Direct(surface) })
            })
        });
        opened.expect("each colour has a format")
    }

    pub fn copied(
        device: &Rc<Device>,
        api: Backend,
        color: SurfaceFormat,
        size: UVec2,
    ) -> Result<Self> {
        let (spare, rgba, packed) = (Vec::with_capacity(2), Vec::new(), Vec::new());
        let copier = Copier { device: device.clone(), size, spare, rgba, packed };
        Ok(Self {
            context: Context::off_screen(api, color, size)?,
            buffers: Buffers::Copied(copier),
        })
    }

    /// The frame that the context has just presented.
    ///
    /// # Safety
    /// Call it once after each swap, and drop the buffer before the swapchain.
    pub unsafe fn take(&mut self) -> Result<Buffer> {
        match &mut self.buffers {
            // SAFETY: the caller's promises are passed on.
            Buffers::Direct(surface) => unsafe { surface.lock_front() },
            Buffers::Copied(Copier { device, size, spare, rgba, packed }) => {
                let new = || Buffer::writable(device.clone(), *size);
                let mut buffer = spare.pop().map_or_else(new, Ok)?;
                let stride = buffer.pitch() as usize;
                self.context.read_pixels(*size, rgba)?;
                packed.resize(stride * size.y as usize, 0);
                XRGB8888.pack(rgba, size.x as usize, packed, stride);
                buffer.write(packed).map(|()| buffer)
            }
        }
    }

    /// Takes back a buffer that is off the screen.
    pub fn recycle(&mut self, buffer: Option<Buffer>) {
        if let Buffers::Copied(copier) = &mut self.buffers {
            copier.spare.extend(buffer);
        }
    }

    pub fn can_draw(&self) -> bool {
        match &self.buffers {
            Buffers::Direct(surface) => surface.has_free_buffer(),
            Buffers::Copied(_) => true,
        }
    }
}
