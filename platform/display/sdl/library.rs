//! The system's SDL2, opened at run time. It needs nothing newer than version 2.0.2.

use crate::platform::functions::{self, functions};
use crate::{Error, Result};
use libc::{c_char, c_int, c_void};
use std::ffi::CStr;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

pub(super) type Object = NonNull<c_void>;

/// An `SDL_Event`, as words.
#[derive(Default)]
#[repr(C, align(8))]
pub(super) struct RawEvent(pub [i32; 14]);

functions!(pub(super) Sdl, "SDL_" {
    GetError() -> *const c_char;
    GetVersion(&mut [u8; 3]);
    SetHint(*const c_char, *const c_char) -> c_int;
    VideoInit(*const c_char) -> c_int;
    VideoQuit();
    GetCurrentVideoDriver() -> *const c_char;
    GetNumVideoDrivers() -> c_int;
    GetVideoDriver(c_int) -> *const c_char;
    GetDisplayBounds(c_int, &mut [c_int; 4]) -> c_int;
    CreateWindow(*const c_char, c_int, c_int, c_int, c_int, u32) -> Option<Object>;
    DestroyWindow(Object);
    GetWindowSize(Object, &mut c_int, &mut c_int);
    SetWindowFullscreen(Object, u32) -> c_int;
    SetRelativeMouseMode(c_int) -> c_int;
    ShowCursor(c_int) -> c_int;
    StopTextInput();
    PollEvent(&mut RawEvent) -> c_int;
    GL_SetAttribute(c_int, c_int) -> c_int;
    GL_CreateContext(Object) -> Option<Object>;
    GL_DeleteContext(Object);
    GL_MakeCurrent(Object, Option<Object>) -> c_int;
    GL_GetProcAddress(*const c_char) -> *const c_void;
    GL_GetDrawableSize(Object, &mut c_int, &mut c_int);
    GL_SetSwapInterval(c_int) -> c_int;
    GL_SwapWindow(Object);
});

/// # Safety
/// It is null, or a C string.
pub(super) unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        String::new()
    } else {
        // SAFETY: the caller's promise is passed on.
        unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into()
    }
}

impl Sdl {
    pub fn get() -> Result<&'static Self> {
        static LOADED: OnceLock<Result<Sdl>> = OnceLock::new();
        let load = || {
            let library = functions::open("libSDL2-2.0.so.0".as_ref())
                .or_else(|error| functions::open("libSDL2.so".as_ref()).or(Err(error)))?;
            // SAFETY: the signatures are those of SDL's headers.
            unsafe { Self::find(&library) }
        };
        let remedy = "install it (on Debian, the package libsdl2-2.0-0)";
        let loaded = LOADED.get_or_init(|| {
            load().map_err(|error| {
                Error::display(format!("SDL2 could not be loaded: {error}"), remedy)
            })
        });
        loaded.as_ref().map_err(Error::clone)
    }

    pub fn failed_to(&self, act: &str) -> Error {
        // SAFETY: it gives a C string.
        let cause = format!("SDL failed to {act}: {}", unsafe { text((self.GetError)()) });
        Error::display(
            cause,
            "check that other SDL games run here, or try another `--display` or `--backend`",
        )
    }
}

/// SDL's video, of which a process has one.
pub(super) struct Video {
    pub sdl: &'static Sdl,
    pub driver: String,
}

static IS_IN_USE: AtomicBool = AtomicBool::new(false);

impl Video {
    pub fn desktop_size(&self) -> Option<glam::UVec2> {
        let mut bounds = [0; 4];
        // SAFETY: an `SDL_Rect` is four ints, and the video has started.
        let is_known = unsafe { (self.sdl.GetDisplayBounds)(0, &mut bounds) } == 0;
        is_known.then(|| glam::IVec2::new(bounds[2], bounds[3]).as_uvec2())
    }

    /// With no `driver`, SDL chooses.
    pub fn start(driver: Option<&CStr>) -> Result<Self> {
        let sdl = Sdl::get()?;
        if IS_IN_USE.swap(true, SeqCst) {
            return Err(Error::display("SDL is in use by another `App`", "drop that one first"));
        }
        let mut video = Self { sdl, driver: String::new() };
        let hints = [
            (c"SDL_NO_SIGNAL_HANDLERS", c"1"),
            // GLX may have no ES at all, and never has ES 1.1.
            (c"SDL_OPENGL_ES_DRIVER", c"1"),
            (c"SDL_VIDEO_X11_FORCE_EGL", c"1"),
            (c"SDL_VIDEO_MINIMIZE_ON_FOCUS_LOSS", c"0"),
            (c"SDL_MOUSE_FOCUS_CLICKTHROUGH", c"1"),
        ];
        // SAFETY: all are C strings, or a null that SDL allows.
        unsafe {
            hints.iter().for_each(|(name, value)| _ = (sdl.SetHint)(name.as_ptr(), value.as_ptr()));
            if (sdl.VideoInit)(driver.map_or(ptr::null(), CStr::as_ptr)) < 0 {
                return Err(sdl.failed_to("find a screen"));
            }
            video.driver = text((sdl.GetCurrentVideoDriver)());
        }
        // It falls back on these by itself, and a game would run unseen.
        if ["offscreen", "dummy", "evdev"].contains(&&*video.driver) {
            return Err(Error::display(
                "SDL found no screen",
                "start a desktop, or free the console's screen",
            ));
        }
        Ok(video)
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        // SAFETY: its window has gone, and it does nothing if the video never started.
        unsafe { (self.sdl.VideoQuit)() };
        IS_IN_USE.store(false, SeqCst);
    }
}
