//! GBM, opened at run time: buffers that the GPU draws to and the display shows.

use crate::Result;
use crate::platform::display::device::card::Card;
use crate::platform::display::device::file::kernel_failed_to;
use crate::platform::display::egl::library::GBM;
use crate::platform::functions::functions;
use drm::buffer::{DrmFourcc, Handle};
use glam::UVec2;
use std::ffi::{c_int, c_void};
use std::{io, num::NonZeroU32, os::fd::AsRawFd, ptr::NonNull, rc::Rc, sync::Arc};

const USE_SCANOUT: u32 = 1 << 0;
const USE_RENDERING: u32 = 1 << 2;
const USE_WRITE: u32 = 1 << 3;

type Object = NonNull<c_void>;

/// 32-bit ARM returns this through memory, as it would not a plain `u64`.
#[repr(C)]
union BoHandle {
    pointer: *mut c_void,
    narrow: u32,
    wide: u64,
}

functions!(Functions, "gbm_" {
    create_device(c_int) -> Option<Object>;
    device_destroy(Object);
    surface_create(Object, u32, u32, u32, u32) -> Option<Object>;
    surface_destroy(Object);
    surface_lock_front_buffer(Object) -> Option<Object>;
    surface_release_buffer(Object, Object);
    surface_has_free_buffers(Object) -> c_int;
    bo_create(Object, u32, u32, u32, u32) -> Option<Object>;
    bo_destroy(Object);
    bo_write(Object, *const u8, usize) -> c_int;
    bo_get_handle(Object) -> BoHandle;
    bo_get_stride(Object) -> u32;
});

fn or_os_error(object: Option<Object>, act: &'static str) -> Result<Object> {
    object.ok_or_else(|| kernel_failed_to(act)(io::Error::last_os_error()))
}

pub(super) struct Device {
    gbm: Functions,
    pub object: Object,
    /// GBM only borrows its descriptor.
    _card: Arc<dyn Card>,
}

impl Device {
    pub fn open(card: Arc<dyn Card>) -> Result<Rc<Self>> {
        // SAFETY: the signatures are those of gbm.h.
        let gbm = unsafe { Functions::find(&GBM.load()?.library) }
            .map_err(|error| GBM.unusable(error))?;
        // SAFETY: the descriptor stays open for as long as the device.
        let object = unsafe { (gbm.create_device)(card.as_fd().as_raw_fd()) };
        Ok(Rc::new(Self { object: or_os_error(object, "give GBM a device")?, gbm, _card: card }))
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: its surfaces and buffers each held a reference, so they are gone.
        unsafe { (self.gbm.device_destroy)(self.object) }
    }
}

pub(super) struct Surface {
    device: Rc<Device>,
    pub object: Object,
    size: UVec2,
    format: DrmFourcc,
}

impl Surface {
    pub fn new(device: Rc<Device>, size: UVec2, format: DrmFourcc) -> Result<Rc<Self>> {
        let (create, usage) = (device.gbm.surface_create, USE_SCANOUT | USE_RENDERING);
        // SAFETY: the device is alive.
        let object = unsafe { create(device.object, size.x, size.y, format as u32, usage) };
        Ok(Rc::new(Self {
            object: or_os_error(object, "give GBM a surface")?,
            device,
            size,
            format,
        }))
    }

    /// # Safety
    /// EGL must have swapped since the last call, and its surface must outlive the buffer.
    pub unsafe fn lock_front(self: &Rc<Self>) -> Result<Buffer> {
        // SAFETY: the surface is alive, and the caller vouches for the swap.
        let object = unsafe { (self.device.gbm.surface_lock_front_buffer)(self.object) };
        let Self { size, format, .. } = **self;
        let (device, surface) = (self.device.clone(), Some(self.clone()));
        Ok(Buffer {
            object: or_os_error(object, "hand GBM the frame")?,
            device,
            surface,
            size,
            format,
        })
    }

    pub fn has_free_buffer(&self) -> bool {
        // SAFETY: the surface is alive.
        unsafe { (self.device.gbm.surface_has_free_buffers)(self.object) != 0 }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its buffers each held a reference, so they are released.
        unsafe { (self.device.gbm.surface_destroy)(self.object) }
    }
}

pub(super) struct Buffer {
    device: Rc<Device>,
    /// The surface that it is released to. `None` if it came from `gbm_bo_create`.
    surface: Option<Rc<Surface>>,
    pub object: Object,
    size: UVec2,
    format: DrmFourcc,
}

impl Buffer {
    /// A buffer of XRGB8888, which every display shows, for the CPU to fill.
    pub fn writable(device: Rc<Device>, size: UVec2) -> Result<Self> {
        let (format, usage) = (DrmFourcc::Xrgb8888, USE_SCANOUT | USE_WRITE);
        // SAFETY: the device is alive.
        let object =
            unsafe { (device.gbm.bo_create)(device.object, size.x, size.y, format as u32, usage) };
        Ok(Self {
            object: or_os_error(object, "give GBM a buffer")?,
            device,
            surface: None,
            size,
            format,
        })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        assert!(bytes.len() <= drm::buffer::Buffer::pitch(self) as usize * self.size.y as usize);
        // SAFETY: the buffer is alive, and has room.
        let status =
            unsafe { (self.device.gbm.bo_write)(self.object, bytes.as_ptr(), bytes.len()) };
        or_os_error((status == 0).then_some(self.object), "fill a GBM buffer").map(drop)
    }
}

impl drm::buffer::Buffer for Buffer {
    fn size(&self) -> (u32, u32) {
        self.size.into()
    }

    fn format(&self) -> DrmFourcc {
        self.format
    }

    fn pitch(&self) -> u32 {
        // SAFETY: the buffer is alive.
        unsafe { (self.device.gbm.bo_get_stride)(self.object) }
    }

    fn handle(&self) -> Handle {
        // SAFETY: the buffer is alive, and on DRM its handle is the 32-bit member.
        let handle = unsafe { (self.device.gbm.bo_get_handle)(self.object).narrow };
        // Zero is no handle. Nor is the largest, which the kernel then refuses.
        NonZeroU32::new(handle).unwrap_or(NonZeroU32::MAX).into()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let gbm = &self.device.gbm;
        // SAFETY: it goes back the way that it came, once.
        unsafe {
            match &self.surface {
                Some(surface) => (gbm.surface_release_buffer)(surface.object, self.object),
                None => (gbm.bo_destroy)(self.object),
            }
        }
    }
}
