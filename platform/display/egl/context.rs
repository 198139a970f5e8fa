//! A GL context and its surface. A context that the driver loses is replaced on the spot.

use super::api::Failure;
use super::{Config, Driver, Platform, SurfaceKind, failed_to, library};
use crate::platform::display::{Backend, Presented, SurfaceFormat, check_size};
use crate::{Error, Result};
use glam::UVec2;
use khronos_egl as egl;
use std::ffi::{CStr, c_char, c_void};
use std::{mem, ptr};

type GetString = unsafe extern "system" fn(u32) -> *const c_char;
type ReadPixels = unsafe extern "system" fn(i32, i32, i32, i32, u32, u32, *mut c_void);

/// What a context draws to.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Window(egl::NativeWindowType),
    Pbuffer(UVec2),
}

pub(crate) struct Context {
    driver: Driver,
    config: Config,
    gles: libloading::Library,
    surface: egl::Surface,
    /// `None` between the loss of one context and the making of the next.
    handle: Option<egl::Context>,
    /// What the next `present` or `make_current` reports.
    outcome: Presented,
    frames: u64,
    /// Kept, since looking up a name allocates.
    read_pixels: Option<ReadPixels>,
}

impl Context {
    /// Opens a context and makes it current.
    ///
    /// # Safety
    /// A window must be of the driver's platform, and must outlive the context.
    pub unsafe fn open(driver: Driver, config: Config, target: Target) -> Result<Self> {
        let gles = library::gles(config.backend)?;
        let surface = match target {
            Target::Pbuffer(size) => create_pbuffer(&driver, &config, size)?,
            Target::Window(window) => {
                // SAFETY: the caller vouches for the window.
                unsafe { driver.egl.create_window_surface(driver.display, config.handle, window) }
                    .map_err(failed_to("draw to the window"))?
            }
        };
        let outcome = Presented::Shown;
        let mut context = Self {
            driver,
            config,
            gles,
            surface,
            handle: None,
            outcome,
            frames: 0,
            read_pixels: None,
        };
        context.renew()?;
        context.check_version()?;
        Ok(context)
    }

    /// Opens a context on a pbuffer, with no window system.
    pub fn off_screen(backend: Backend, color: SurfaceFormat, size: UVec2) -> Result<Self> {
        Platform::with_first_off_screen(|platform| {
            let driver = Driver::open(platform)?;
            driver.with_first_config(
                backend,
                color,
                SurfaceKind::Pbuffer,
                |_| true,
                |config| {
                    // SAFETY: there is no window.
                    unsafe { Self::open(driver.clone(), config, Target::Pbuffer(size)) }
                },
            )
        })
    }

    pub fn backend(&self) -> Backend {
        self.config.backend
    }

    /// EGL 1.4 need not know core functions, and may answer for any name, so it is asked last.
    pub fn gl_function(&self, name: &str) -> *const c_void {
        // SAFETY: the symbol is only taken as an address.
        match unsafe { self.gles.get::<*const c_void>(name.as_bytes()) } {
            Ok(symbol) => *symbol,
            Err(_) => self.driver.egl.get_proc_address(name).map_or(ptr::null(), |f| f as _),
        }
    }

    pub fn make_current(&mut self) -> Result<Presented> {
        self.bind_unless_current()?;
        Ok(mem::replace(&mut self.outcome, Presented::Shown))
    }

    pub fn present(&mut self) -> Result<Presented> {
        self.swap()?;
        self.frames += 1;
        Ok(mem::replace(&mut self.outcome, Presented::Shown))
    }

    /// Exchanges the pbuffer for one of another size. The context keeps its objects.
    pub fn resize_pbuffer(&mut self, size: UVec2) -> Result<()> {
        let resized = create_pbuffer(&self.driver, &self.config, size)?;
        let old = mem::replace(&mut self.surface, resized);
        let bound = self.bind_or_replace();
        self.driver.egl.destroy_surface(self.driver.display, old);
        bound
    }

    /// Mesa's software driver looks at the window's size only after a swap. Before the first
    /// frame there has been none, and an extra one spoils no picture.
    pub fn follow_window(&mut self) -> Result<()> {
        if self.frames == 0 { self.swap() } else { Ok(()) }
    }

    /// Mesa's software driver leaves a small frame in its send buffer until it next asks the
    /// window system something.
    pub fn flush_window(&self) {
        self.driver.egl.ask_width(self.driver.display, self.surface);
    }

    /// Reads the bound framebuffer as RGBA, bottom row first.
    pub fn read_pixels(&mut self, size: UVec2, pixels: &mut Vec<[u8; 4]>) -> Result<()> {
        const RGBA: u32 = 0x1908;
        const UNSIGNED_BYTE: u32 = 0x1401;
        self.bind_unless_current()?;
        pixels.resize(size.element_product() as usize, [0; 4]);
        let read = match self.read_pixels {
            Some(read) => read,
            None => {
                let function = self.required_function("glReadPixels")?;
                // SAFETY: that is the function's signature.
                let read = unsafe { mem::transmute::<*const c_void, ReadPixels>(function) };
                *self.read_pixels.insert(read)
            }
        };
        let (width, height) = size.as_ivec2().into();
        // SAFETY: the context is current, and rows of RGBA have no padding at the default alignment.
        unsafe { read(0, 0, width, height, RGBA, UNSIGNED_BYTE, pixels.as_mut_ptr().cast()) };
        Ok(())
    }

    fn required_function(&self, name: &str) -> Result<*const c_void> {
        let address = self.gl_function(name);
        if address.is_null() { Err(self.wrong_version("no GL at all")) } else { Ok(address) }
    }

    fn check_version(&self) -> Result<()> {
        const VERSION: u32 = 0x1F02;
        let function = self.required_function("glGetString")?;
        // SAFETY: that is the function's signature, and it returns a C string or null.
        let version = unsafe {
            let text = mem::transmute::<*const c_void, GetString>(function)(VERSION);
            if text.is_null() { c"no version" } else { CStr::from_ptr(text) }.to_string_lossy()
        };
        let prefix = match self.backend() {
            Backend::Gles1 => "OpenGL ES-CM 1.1",
            // Later versions run ES 2.0 programs unchanged.
            Backend::Gles2 => "OpenGL ES ",
        };
        if version.starts_with(prefix) { Ok(()) } else { Err(self.wrong_version(&version)) }
    }

    fn wrong_version(&self, found: &str) -> Error {
        Error::display(
            format!("asked for {}, the driver gave {found}", library::api_name(self.backend())),
            "try another `--backend`, and check that EGL and GLES come from the same driver",
        )
    }

    fn swap(&mut self) -> Result<()> {
        self.bind_unless_current()?;
        let swapped = self.driver.egl.swap_buffers(self.driver.display, self.surface);
        self.replace_if_lost(swapped, "show the frame")
    }

    fn is_current(&self) -> bool {
        self.handle.is_some_and(|handle| self.driver.egl.is_current(handle))
    }

    fn bind(&self) -> Result<(), Failure> {
        let handle = self.handle.ok_or(Failure::CONTEXT_LOST)?;
        self.driver.egl.make_current(self.driver.display, Some((self.surface, handle)))
    }

    fn bind_unless_current(&mut self) -> Result<()> {
        if self.is_current() { Ok(()) } else { self.bind_or_replace() }
    }

    fn bind_or_replace(&mut self) -> Result<()> {
        self.replace_if_lost(self.bind(), "make the context current")
    }

    fn replace_if_lost(&mut self, result: Result<(), Failure>, act: &'static str) -> Result<()> {
        if result != Err(Failure::CONTEXT_LOST) {
            return result.map_err(failed_to(act));
        }
        log::warn!("the GL context was lost; making a new one");
        self.outcome = Presented::ContextReplaced;
        self.renew()
    }

    /// The surface stays, since some drivers dislike a second one on the same window.
    fn renew(&mut self) -> Result<()> {
        self.destroy_context();
        let Driver { egl, display } = self.driver;
        let (version, act) = match self.backend() {
            Backend::Gles1 => (1, "create an OpenGL ES 1.1 context"),
            Backend::Gles2 => (2, "create an OpenGL ES 2.0 context"),
        };
        let attributes = [egl::CONTEXT_CLIENT_VERSION, version, egl::NONE];
        egl.bind_api(egl::OPENGL_ES_API).map_err(failed_to(act))?;
        let handle = egl.create_context(display, self.config.handle, &attributes);
        self.handle = Some(handle.map_err(failed_to(act))?);
        self.bind().map_err(failed_to(act))?;
        // A driver that cannot wait for vsync still draws.
        egl.swap_interval(display, 1);
        Ok(())
    }

    /// Leaves any other context on this thread current.
    fn destroy_context(&mut self) {
        if self.is_current() {
            let _ = self.driver.egl.make_current(self.driver.display, None);
        }
        if let Some(handle) = self.handle.take() {
            self.driver.egl.destroy_context(self.driver.display, handle);
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.destroy_context();
        self.driver.egl.destroy_surface(self.driver.display, self.surface);
    }
}

fn create_pbuffer(driver: &Driver, config: &Config, size: UVec2) -> Result<egl::Surface> {
    check_size(size, config.largest_pbuffer, "an off-screen picture")?;
    let attributes = [egl::WIDTH, size.x as egl::Int, egl::HEIGHT, size.y as egl::Int, egl::NONE];
    let surface = driver.egl.create_pbuffer_surface(driver.display, config.handle, &attributes);
    surface.map_err(failed_to("create an off-screen surface"))
}
