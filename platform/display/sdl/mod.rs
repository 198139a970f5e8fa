//! The SDL display: the system's SDL2 makes the window and the context, with whatever fixes the
//! firmware has put into it. Under a window system it gives the keys and the mouse too.

mod events;
mod library;

use super::console::{Console, FreeConsole, Mute, Scanout};
use super::device::vt::SwitchReply;
use super::machine::Machine;
use super::{
    Backend, ColorBits, Display, DisplayKind, MouseMode, Presented, Request, Rotation, WindowMode,
};
use super::{check_size, egl, first_working, upright};
use crate::Result;
use crate::platform::input::Event;
use glam::{IVec2, UVec2};
use library::{Object, RawEvent, Sdl, Video, text};
use std::ffi::{CString, c_int, c_void};
use std::{mem, ptr};

const FULLSCREEN: u32 = 0x1;
const OPENGL: u32 = 0x2;
const RESIZABLE: u32 = 0x20;
const FILLS_THE_DESKTOP: u32 = 0x1001;
const ANYWHERE: c_int = 0x1FFF_0000;
const LARGEST_WINDOW: UVec2 = UVec2::splat(8192);

/// SDL with a screen, on which nothing is shown yet.
pub(super) struct SdlCandidate {
    video: Video,
    /// `None` under a window system.
    console: Option<FreeConsole>,
    mute: Option<Mute>,
}

/// SDL can neither lend the screen to another console nor take it back.
struct SdlsScreen;

// SAFETY: it does nothing.
unsafe impl Scanout for SdlsScreen {
    fn release(&self) -> SwitchReply {
        SwitchReply::Refuse
    }

    fn restore(&self) {}
}

impl SdlCandidate {
    pub fn on(machine: &dyn Machine, needs_wayland: bool) -> Result<Self> {
        // On a console SDL turns the keyboard off as it starts, and from 2.30 takes over switching. It undoes
        // neither if the process dies, so the console is taken stock of first.
        let console = (!needs_wayland).then(|| FreeConsole::find(machine));
        let mute = console.iter().flatten().find_map(FreeConsole::mute_keyboard);
        let video = Video::start(needs_wayland.then_some(c"wayland"))?;
        let is_a_window = ["x11", "wayland"].contains(&&*video.driver);
        let console = console.filter(|_| !is_a_window).transpose()?;
        Ok(Self { video, console, mute: mute.filter(|_| !is_a_window) })
    }

    pub fn is_a_window(&self) -> bool {
        self.console.is_none()
    }

    pub fn open(self, machine: &dyn Machine, request: &Request) -> Result<SdlDisplay> {
        // Bound in this order, they are dropped with the keyboard last.
        let Self { mute, console, video } = self;
        let size = request.size.unwrap_or(request.window_size);
        check_size(size, LARGEST_WINDOW, "a window")?;
        let flags = match (&console, request.window_mode) {
            (None, WindowMode::Windowed) => RESIZABLE * u32::from(request.is_resizable),
            (None, WindowMode::Fullscreen) => RESIZABLE | FILLS_THE_DESKTOP,
            (Some(_), _) if request.size.is_some() => FULLSCREEN,
            (Some(_), _) => FILLS_THE_DESKTOP,
        };
        // Without a window manager, nothing would enlarge the window.
        let size = if flags == RESIZABLE | FILLS_THE_DESKTOP {
            video.desktop_size().unwrap_or(size)
        } else {
            size
        };
        // Red, green, blue, alpha and depth. SDL takes each as a least.
        let formats = [[8, 8, 8, 0, 24], [8, 8, 8, 8, 16], [5, 6, 5, 0, 16]];
        let formats =
            &formats[if request.color_bits == Some(ColorBits::Sixteen) { 2 } else { 0 }..];
        let (window, backend) = request.with_first_backend(|backend| {
            let counts =
                (request.samples > 1).then_some(request.samples.into()).into_iter().chain([0]);
            let formats =
                counts.flat_map(|samples| formats.iter().map(move |format| (format, samples)));
            let window = first_working(formats, |format| {
                Window::open(video.sdl, request.title, (size, flags), backend, format)
            });
            Ok((window.expect("there is a format")?, backend))
        })?;
        egl::library::keep_mesa_driver();
        let size = window.pixels();
        // A firmware's own SDL turns the picture itself, and then gives a wide window.
        let is_sideways = console.is_some() && size.x < size.y;
        let rotation =
            if is_sideways { upright::of_framebuffer(machine, size).0 } else { Rotation::None };
        // SAFETY: they take no pointer.
        unsafe {
            (video.sdl.ShowCursor)(console.is_none().into());
            // Or an input method may take the keys, and a handheld may show a keyboard.
            (video.sdl.StopTextInput)();
        }
        let console = console.map(|console| console.take(SdlsScreen));
        Ok(SdlDisplay {
            window,
            _video: video,
            console,
            _mute: mute,
            backend,
            size,
            rotation,
            mouse_mode: MouseMode::Free,
        })
    }
}

struct Window {
    sdl: &'static Sdl,
    handle: Object,
    context: Option<Object>,
    /// `eglGetCurrentContext`, and what it gives while this context is current.
    egl: Option<(unsafe extern "C" fn() -> usize, usize)>,
}

impl Window {
    fn open(
        sdl: &'static Sdl,
        title: &str,
        (size, flags): (UVec2, u32),
        backend: Backend,
        (format, samples): (&[c_int; 5], c_int),
    ) -> Result<Self> {
        const PROFILE_ES: c_int = 4;
        let version = if backend == Backend::Gles1 { [1, 1] } else { [2, 0] };
        // The numbers of `SDL_GLattr`: those of the format, the two of the version, the profile's, and the
        // two of multisampling.
        let attributes = [0, 1, 2, 3, 6, 17, 18, 21, 13, 14].into_iter().zip(
            format.iter().copied().chain(version).chain([PROFILE_ES, samples.min(1), samples]),
        );
        let title = CString::new(title.replace('\0', "")).unwrap_or_default();
        // SAFETY: the video has started, the title is a C string, and EGL's function has this signature.
        unsafe {
            attributes.for_each(|(name, value)| _ = (sdl.GL_SetAttribute)(name, value));
            let handle = (sdl.CreateWindow)(
                title.as_ptr(),
                ANYWHERE,
                ANYWHERE,
                size.x as c_int,
                size.y as c_int,
                flags | OPENGL,
            );
            let mut window = Self {
                sdl,
                handle: handle.ok_or_else(|| sdl.failed_to("open a window"))?,
                context: None,
                egl: None,
            };
            window.context = Some(
                (sdl.GL_CreateContext)(window.handle)
                    .ok_or_else(|| sdl.failed_to("make a context"))?,
            );
            (sdl.GL_SetSwapInterval)(1);
            let current = (sdl.GL_GetProcAddress)(c"eglGetCurrentContext".as_ptr());
            window.egl =
                mem::transmute::<*const c_void, Option<unsafe extern "C" fn() -> usize>>(current)
                    .map(|it| (it, it()));
            Ok(window)
        }
    }

    fn measure(&self, ask: unsafe extern "C" fn(Object, &mut c_int, &mut c_int)) -> UVec2 {
        let mut size = IVec2::ONE;
        // SAFETY: it is one of SDL's functions that give a window's size.
        unsafe { ask(self.handle, &mut size.x, &mut size.y) };
        size.max(IVec2::ONE).as_uvec2()
    }

    fn pixels(&self) -> UVec2 {
        self.measure(self.sdl.GL_GetDrawableSize)
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: both are live, and are not used again.
        unsafe {
            self.context.inspect(|&context| (self.sdl.GL_DeleteContext)(context));
            (self.sdl.DestroyWindow)(self.handle);
        }
    }
}

pub(super) struct SdlDisplay {
    // In the order in which they have to go.
    window: Window,
    _video: Video,
    console: Option<Console>,
    _mute: Option<Mute>,
    backend: Backend,
    size: UVec2,
    rotation: Rotation,
    mouse_mode: MouseMode,
}

impl Display for SdlDisplay {
    fn kind(&self) -> DisplayKind {
        DisplayKind::Sdl
    }

    fn is_a_window(&self) -> bool {
        self.console.is_none()
    }

    fn backend(&self) -> Backend {
        self.backend
    }

    fn size(&self) -> UVec2 {
        self.size
    }

    fn gl_function(&self, name: &str) -> *const c_void {
        // SAFETY: the name is a C string.
        CString::new(name).map_or(ptr::null(), |name| unsafe {
            (self.window.sdl.GL_GetProcAddress)(name.as_ptr())
        })
    }

    fn make_current(&mut self) -> Result<Presented> {
        let Window { sdl, handle, context, egl } = self.window;
        // SAFETY: the window and the context are live.
        unsafe {
            // SDL does not notice another `App`'s context, and would see nothing to do.
            if egl.is_some_and(|(current, own)| current() != own) {
                (sdl.GL_MakeCurrent)(handle, None);
            }
            if (sdl.GL_MakeCurrent)(handle, context) < 0 {
                return Err(sdl.failed_to("make the context current"));
            }
        }
        Ok(Presented::Shown)
    }

    fn present(&mut self) -> Result<Presented> {
        // SAFETY: the window is live, and its context is current.
        self.make_current()
            .inspect(|_| unsafe { (self.window.sdl.GL_SwapWindow)(self.window.handle) })
    }

    fn poll(&mut self, sink: &mut dyn FnMut(Event)) -> Result<()> {
        let (sdl, mut event) = (self.window.sdl, RawEvent::default());
        let height = self.window.measure(sdl.GetWindowSize).y as f32;
        // SAFETY: the event has the size of SDL's.
        while unsafe { (sdl.PollEvent)(&mut event) } == 1 {
            if self.is_a_window() {
                events::translate(
                    &event,
                    (height, self.size.y as f32 / height),
                    self.mouse_mode,
                    sink,
                );
            }
        }
        self.size = self.window.pixels();
        Ok(())
    }

    fn panel_rotation(&self) -> Rotation {
        self.rotation
    }

    fn set_mouse_mode(&mut self, mode: MouseMode) {
        self.mouse_mode = mode;
        // SAFETY: it takes no pointer.
        unsafe {
            (self.window.sdl.SetRelativeMouseMode)(
                (self.is_a_window() && mode == MouseMode::Captured).into(),
            )
        };
    }

    fn set_window_mode(&mut self, mode: WindowMode) {
        let flags = if mode == WindowMode::Fullscreen { FILLS_THE_DESKTOP } else { 0 };
        if self.is_a_window()
            // SAFETY: the window is live.
            && unsafe { (self.window.sdl.SetWindowFullscreen)(self.window.handle, flags) } < 0
        {
            log::warn!("{}", self.window.sdl.failed_to("change the window's mode").reason());
        }
    }
}

/// The driver that it would use, if `auto` would try it, and what is known of it.
pub(super) fn examine() -> Result<(String, Vec<String>)> {
    let (sdl, mut version) = (Sdl::get()?, [0; 3]);
    // SAFETY: the version has three bytes, and each name is a C string.
    let drivers = unsafe {
        (sdl.GetVersion)(&mut version);
        Vec::from_iter(
            (0..(sdl.GetNumVideoDrivers)()).map(|number| text((sdl.GetVideoDriver)(number))),
        )
    };
    let details = vec![format!(
        "version {}.{}.{}, with {}",
        version[0],
        version[1],
        version[2],
        drivers.join(", ")
    )];
    let driver = if super::prefers_sdl() || super::has_compositor() {
        Video::start((!super::prefers_sdl()).then_some(c"wayland"))?.driver.clone()
    } else {
        "(not tried)".into()
    };
    Ok((driver, details))
}
