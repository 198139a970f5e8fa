//! EGL's calls. Some drivers fail one and set no error, which is an error here like any other.

use crate::platform::functions::functions;
use khronos_egl::{self as egl, Boolean, Config, Context, Display, Enum, Int, Surface};
use std::ffi::{CStr, CString, c_char, c_void};
use std::{fmt, ptr};

type Handle = *mut c_void;

functions!(pub(super) Egl, "egl" {
    BindAPI(Enum) -> Boolean;
    ChooseConfig(Handle, *const Int, *mut Handle, Int, &mut Int) -> Boolean;
    CreateContext(Handle, Handle, Handle, *const Int) -> Handle;
    CreatePbufferSurface(Handle, Handle, *const Int) -> Handle;
    CreateWindowSurface(Handle, Handle, Handle, *const Int) -> Handle;
    DestroyContext(Handle, Handle) -> Boolean;
    DestroySurface(Handle, Handle) -> Boolean;
    GetConfigAttrib(Handle, Handle, Int, &mut Int) -> Boolean;
    GetCurrentContext() -> Handle;
    GetDisplay(Handle) -> Handle;
    GetError() -> Int;
    GetProcAddress(*const c_char) -> Option<extern "system" fn()>;
    Initialize(Handle, &mut Int, &mut Int) -> Boolean;
    MakeCurrent(Handle, Handle, Handle, Handle) -> Boolean;
    QueryString(Handle, Int) -> *const c_char;
    QuerySurface(Handle, Handle, Int, &mut Int) -> Boolean;
    SwapBuffers(Handle, Handle) -> Boolean;
    SwapInterval(Handle, Int) -> Boolean;
    Terminate(Handle) -> Boolean;
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Failure(Int);

impl Failure {
    pub const CONTEXT_LOST: Self = Self(egl::CONTEXT_LOST);
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match egl::Error::try_from(self.0) {
            Ok(error) => write!(f, "{error:?}"),
            Err(_) => f.write_str("it gave no reason"),
        }
    }
}

type Outcome<T = ()> = Result<T, Failure>;

/// EGL checks each handle, so these are safe with any. Lists of attributes end in `NONE`.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each")]
impl Egl {
    pub fn failure(&self) -> Failure {
        Failure(unsafe { (self.GetError)() })
    }

    fn checked(&self, answer: Boolean) -> Outcome {
        if answer == egl::FALSE { Err(self.failure()) } else { Ok(()) }
    }

    fn made(&self, handle: Handle) -> Outcome<Handle> {
        self.checked((!handle.is_null()).into()).map(|()| handle)
    }

    pub fn bind_api(&self, api: Enum) -> Outcome {
        self.checked(unsafe { (self.BindAPI)(api) })
    }

    pub fn configs(&self, display: Display, filter: &[Int; 5]) -> Outcome<Vec<Config>> {
        let mut count = 0;
        self.checked(unsafe {
            (self.ChooseConfig)(display.as_ptr(), filter.as_ptr(), ptr::null_mut(), 0, &mut count)
        })?;
        let mut all = vec![ptr::null_mut(); count.max(1) as usize];
        self.checked(unsafe {
            (self.ChooseConfig)(
                display.as_ptr(),
                filter.as_ptr(),
                all.as_mut_ptr(),
                all.len() as Int,
                &mut count,
            )
        })?;
        Ok(all.into_iter().take(count as usize).map(|it| unsafe { Config::from_ptr(it) }).collect())
    }

    pub fn config_attribute(&self, display: Display, config: Config, name: Int) -> Int {
        let mut value = 0;
        unsafe { (self.GetConfigAttrib)(display.as_ptr(), config.as_ptr(), name, &mut value) };
        value
    }

    pub fn create_context(
        &self,
        display: Display,
        config: Config,
        attributes: &[Int; 3],
    ) -> Outcome<Context> {
        let handle = self.made(unsafe {
            (self.CreateContext)(
                display.as_ptr(),
                config.as_ptr(),
                ptr::null_mut(),
                attributes.as_ptr(),
            )
        })?;
        Ok(unsafe { Context::from_ptr(handle) })
    }

    pub fn create_pbuffer_surface(
        &self,
        display: Display,
        config: Config,
        attributes: &[Int; 5],
    ) -> Outcome<Surface> {
        let handle = self.made(unsafe {
            (self.CreatePbufferSurface)(display.as_ptr(), config.as_ptr(), attributes.as_ptr())
        })?;
        Ok(unsafe { Surface::from_ptr(handle) })
    }

    /// # Safety
    /// The window is of the display's platform.
    pub unsafe fn create_window_surface(
        &self,
        display: Display,
        config: Config,
        window: Handle,
    ) -> Outcome<Surface> {
        let handle = self.made(unsafe {
            (self.CreateWindowSurface)(display.as_ptr(), config.as_ptr(), window, ptr::null())
        })?;
        Ok(unsafe { Surface::from_ptr(handle) })
    }

    pub fn destroy_context(&self, display: Display, context: Context) {
        unsafe { (self.DestroyContext)(display.as_ptr(), context.as_ptr()) };
    }

    pub fn destroy_surface(&self, display: Display, surface: Surface) {
        unsafe { (self.DestroySurface)(display.as_ptr(), surface.as_ptr()) };
    }

    pub fn is_current(&self, context: Context) -> bool {
        unsafe { (self.GetCurrentContext)() == context.as_ptr() }
    }

    pub fn get_proc_address(&self, name: &str) -> Option<extern "system" fn()> {
        unsafe { (self.GetProcAddress)(CString::new(name).ok()?.as_ptr()) }
    }

    pub fn initialize(&self, display: Display) -> Outcome {
        self.checked(unsafe { (self.Initialize)(display.as_ptr(), &mut 0, &mut 0) })
    }

    pub fn make_current(&self, display: Display, both: Option<(Surface, Context)>) -> Outcome {
        let [surface, context] =
            both.map_or([ptr::null_mut(); 2], |it| [it.0.as_ptr(), it.1.as_ptr()]);
        self.checked(unsafe { (self.MakeCurrent)(display.as_ptr(), surface, surface, context) })
    }

    /// Empty on an error, which is how an EGL that predates client extensions answers for them.
    pub fn text(&self, display: Option<Display>, name: Int) -> String {
        let text =
            unsafe { (self.QueryString)(display.map_or(ptr::null_mut(), |it| it.as_ptr()), name) };
        let text = self.made(text.cast_mut().cast()).map(|it| unsafe { CStr::from_ptr(it.cast()) });
        text.unwrap_or_default().to_string_lossy().into()
    }

    pub fn ask_width(&self, display: Display, surface: Surface) {
        unsafe { (self.QuerySurface)(display.as_ptr(), surface.as_ptr(), egl::WIDTH, &mut 0) };
    }

    pub fn swap_buffers(&self, display: Display, surface: Surface) -> Outcome {
        self.checked(unsafe { (self.SwapBuffers)(display.as_ptr(), surface.as_ptr()) })
    }

    pub fn swap_interval(&self, display: Display, interval: Int) {
        unsafe { (self.SwapInterval)(display.as_ptr(), interval) };
    }

    pub fn terminate(&self, display: Display) {
        unsafe { (self.Terminate)(display.as_ptr()) };
    }
}
