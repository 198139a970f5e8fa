//! An initialised `EGLDisplay`. EGL returns the same one to every caller and has no reference
//! count, so one is kept here: the last user terminates it.

use super::api::Egl;
use super::{failed_to, library};
use crate::Result;
use crate::platform::display::first_working;
use khronos_egl as egl;
use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{mem, ptr};

type GetPlatformDisplay =
    unsafe extern "system" fn(egl::Enum, *mut c_void, *const egl::Int) -> egl::EGLDisplay;
type QueryDevices =
    unsafe extern "system" fn(egl::Int, *mut *mut c_void, *mut egl::Int) -> egl::Boolean;

/// The address of each `EGLDisplay`, once for each of its users.
fn users() -> MutexGuard<'static, Vec<usize>> {
    static USERS: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    USERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A way to get an `EGLDisplay`.
#[derive(Clone, Copy)]
pub(crate) struct Platform {
    /// For `eglGetPlatformDisplayEXT`. `None` asks `eglGetDisplay`, which guesses.
    code: Option<egl::Enum>,
    native: *mut c_void,
}

impl Platform {
    const DEFAULT: Self = Self { code: None, native: egl::DEFAULT_DISPLAY };

    /// The X server that `DISPLAY` names, over a connection of EGL's own.
    pub fn x11() -> Result<Self> {
        const X11: egl::Enum = 0x31D5;
        let named = has_client_extension(library::egl()?, "EGL_EXT_platform_x11");
        Ok(Self { code: named.then_some(X11), ..Self::DEFAULT })
    }

    /// The ways to a GBM device, best first: some drivers know only one of them.
    pub fn gbm(native: *mut c_void) -> Result<impl Iterator<Item = Self>> {
        const GBM: egl::Enum = 0x31D7;
        let named = has_client_extension(library::egl()?, "EGL_EXT_platform_base");
        let codes = named.then_some(Some(GBM)).into_iter().chain([None]);
        Ok(codes.map(move |code| Self { code, native }))
    }

    /// The default display, unless this EGL was built for GBM or a window system.
    pub fn framebuffer() -> Option<Self> {
        let egl = library::egl().ok()?;
        let others = ["_platform_gbm", "_platform_wayland", "_platform_x11"];
        let extensions = egl.text(None, egl::EXTENSIONS);
        (!others.iter().any(|other| extensions.contains(other))).then_some(Self::DEFAULT)
    }

    /// The first success of `attempt` on a platform that needs no window system.
    pub fn with_first_off_screen<T>(attempt: impl FnMut(Self) -> Result<T>) -> Result<T> {
        const SURFACELESS: egl::Enum = 0x31DD;
        const DEVICE: egl::Enum = 0x313F;
        let egl = library::egl()?;
        let surfaceless = has_client_extension(egl, "EGL_MESA_platform_surfaceless")
            .then_some(Self { code: Some(SURFACELESS), ..Self::DEFAULT });
        let devices = std::iter::once(egl)
            .flat_map(devices)
            .map(|native| Self { code: Some(DEVICE), native });
        first_working(surfaceless.into_iter().chain(devices).chain([Self::DEFAULT]), attempt)
            .expect("the default display is always tried")
    }

    fn display(self, egl: &Egl) -> Option<egl::Display> {
        let Some(code) = self.code else {
            // SAFETY: the constructors pair each platform with its kind of native display.
            let display = unsafe { (egl.GetDisplay)(self.native) };
            // SAFETY: EGL gave it.
            return (!display.is_null()).then(|| unsafe { egl::Display::from_ptr(display) });
        };
        let function = egl.get_proc_address("eglGetPlatformDisplayEXT")?;
        // SAFETY: as above; the platform's extension implies this function, with this signature.
        unsafe {
            let get = mem::transmute::<extern "system" fn(), GetPlatformDisplay>(function);
            let display = get(code, self.native, ptr::null());
            (display != egl::NO_DISPLAY).then(|| egl::Display::from_ptr(display))
        }
    }
}

fn has_client_extension(egl: &Egl, name: &str) -> bool {
    egl.text(None, egl::EXTENSIONS).split(' ').any(|entry| entry == name)
}

fn devices(egl: &Egl) -> Vec<*mut c_void> {
    const MOST: egl::Int = 16;
    let offered = has_client_extension(egl, "EGL_EXT_platform_device");
    let Some(function) = egl.get_proc_address("eglQueryDevicesEXT").filter(|_| offered) else {
        return Vec::new();
    };
    let (mut devices, mut count) = (vec![ptr::null_mut(); MOST as usize], 0);
    // SAFETY: the signature is that of EGL_EXT_device_enumeration, and there is room for MOST.
    unsafe {
        let query = mem::transmute::<extern "system" fn(), QueryDevices>(function);
        query(MOST, devices.as_mut_ptr(), &mut count);
    }
    devices.truncate(count as usize);
    devices
}

pub(crate) struct Driver {
    pub(super) egl: &'static Egl,
    pub(super) display: egl::Display,
}

impl Driver {
    pub fn open(platform: Platform) -> Result<Self> {
        let egl = library::egl()?;
        let mut users = users();
        let display =
            platform.display(egl).ok_or_else(|| failed_to("find a driver")(egl.failure()))?;
        // On a display that is in use, this does nothing.
        egl.initialize(display).map_err(failed_to("start its driver"))?;
        library::keep_mesa_driver();
        users.push(display.as_ptr().addr());
        Ok(Self { egl, display })
    }

    pub fn vendor(&self) -> String {
        self.egl.text(Some(self.display), egl::VENDOR)
    }
}

impl Clone for Driver {
    fn clone(&self) -> Self {
        users().push(self.display.as_ptr().addr());
        Self { egl: self.egl, display: self.display }
    }
}

/// What EGL says of itself.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct EglReport {
    pub library: String,
    pub vendor: String,
    pub version: String,
    /// The client's and the display's.
    pub extensions: Vec<String>,
}

impl EglReport {
    pub fn gather() -> Result<Self> {
        let (egl, file) = library::named_egl()?;
        let driver = Platform::with_first_off_screen(Driver::open)?;
        let lists = [None, Some(driver.display)].map(|display| egl.text(display, egl::EXTENSIONS));
        Ok(Self {
            library: file.clone(),
            vendor: driver.vendor(),
            version: egl.text(Some(driver.display), egl::VERSION),
            extensions: lists.join(" ").split_whitespace().map(Into::into).collect(),
        })
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let (mut users, address) = (users(), self.display.as_ptr().addr());
        if let Some(at) = users.iter().position(|&used| used == address) {
            users.swap_remove(at);
        }
        if !users.contains(&address) {
            self.egl.terminate(self.display);
        }
    }
}
