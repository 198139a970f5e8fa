//! Displays: somewhere to draw, with a current GL context.
//!
//! Imports go one way. Each of these uses only those before it: `device`, `machine`, `console`,
//! `upright`, `kms`, `fbdev`, `sdl`, `survey`. `egl` and `pixel_format` use none of them.

mod console;
mod device;
mod egl;
#[cfg(test)]
mod fakes;
mod fbdev;
mod headless;
mod kms;
mod machine;
mod none;
mod pixel_format;
#[cfg(feature = "sdl")]
mod sdl;
mod survey;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod upright;
#[cfg(feature = "x11")]
mod x11;

use super::input::Event;
use crate::{Error, ErrorKind, Result};
pub(super) use console::Mute;
pub(crate) use egl::EglReport;
use glam::UVec2;
use machine::{Linux, Machine};
use std::ffi::c_void;
use std::path::Path;
use std::{env, fmt};
pub(crate) use survey::{DisplayReport, Survey};

/// The Pandora's screen.
pub(crate) const DEFAULT_SIZE: UVec2 = UVec2::new(800, 480);

/// The displays that `auto` tries, in order.
fn screens() -> impl Iterator<Item = DisplayKind> {
    use DisplayKind::{Fbdev, Kms, Sdl, X11};
    let (first, second) =
        (prefers_sdl().then_some(Sdl), (has_compositor() && !prefers_sdl()).then_some(Sdl));
    first.into_iter().chain([X11]).chain(second).chain([Kms, Fbdev])
}

/// A PortMaster launcher asks for it, since a firmware's own SDL has that firmware's fixes.
fn prefers_sdl() -> bool {
    env::var_os("PALMLIGHT_PREFER_SDL").is_some_and(|it| it == "1" || it == "true")
}

fn has_compositor() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|it| !it.is_empty());
    let usual_socket =
        env::var_os("XDG_RUNTIME_DIR").map(|folder| Path::new(&folder).join("wayland-0"));
    is_set("WAYLAND_DISPLAY")
        || is_set("WAYLAND_SOCKET")
        || usual_socket.is_some_and(|it| it.exists())
}

/// A version of OpenGL ES, and the back end that draws through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// OpenGL ES 1.1: matrix modes and fixed-function state.
    Gles1,
    /// OpenGL ES 2.0: uniforms and generated shaders.
    Gles2,
}

/// As `--backend` and the cargo feature name it.
impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gles1 => "gles1",
            Self::Gles2 => "gles2",
        })
    }
}

/// Where the picture goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DisplayKind {
    /// A window on the desktop.
    X11,
    /// The whole screen, through the kernel's mode setting and GBM.
    Kms,
    /// The whole screen, through a framebuffer device.
    Fbdev,
    /// Memory alone, with a fixed seed and time step, so that a run can be repeated.
    Headless,
    /// A window or the whole screen, through the system's SDL2. It is the way on to Wayland.
    Sdl,
    /// As headless, but with no GL: the game runs, and nothing is drawn.
    None,
}

impl DisplayKind {
    pub(crate) const ALL: &[Self] =
        &[Self::Kms, Self::Fbdev, Self::X11, Self::Sdl, Self::Headless, Self::None];

    /// Whether its runs repeat: a fixed seed and time step, and no real controls.
    pub(crate) fn is_headless(self) -> bool {
        matches!(self, Self::Headless | Self::None)
    }
}

/// As `--display` names it.
impl fmt::Display for DisplayKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::X11 => "x11",
            Self::Kms => "kms",
            Self::Fbdev => "fbdev",
            Self::Headless => "headless",
            Self::Sdl => "sdl",
            Self::None => "none",
        })
    }
}

/// The depth of the screen's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorBits {
    /// RGB565.
    Sixteen,
    /// Eight bits a channel.
    ThirtyTwo,
}

/// How far the picture is turned clockwise, to stand upright on a panel that is mounted askew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rotation {
    /// Not at all.
    None,
    /// By 90 degrees.
    Quarter,
    /// By 180 degrees.
    Half,
    /// By 270 degrees.
    ThreeQuarters,
}

/// Whether a window fills the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WindowMode {
    /// A window that the user can resize.
    Windowed,
    /// The whole screen.
    Fullscreen,
}

/// Whether the game has the mouse to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MouseMode {
    /// The pointer is visible and can leave the window.
    Free,
    /// The pointer is hidden and stays put, and motion has no bounds.
    Captured,
}

/// What a display is opened with. `None` leaves the choice to the display.
#[derive(Clone, Debug)]
pub(crate) struct Request<'a> {
    pub title: &'a str,
    /// In order of preference; the first that gives a context is used.
    pub backends: &'a [Backend],
    pub size: Option<UVec2>,
    /// The size otherwise, for a display that has none of its own.
    pub window_size: UVec2,
    pub color_bits: Option<ColorBits>,
    /// For each pixel. A driver that lacks so many gives the nearest that it has.
    pub samples: u8,
    pub window_mode: WindowMode,
    /// A tiling window manager leaves a window its size only if it cannot be resized.
    pub is_resizable: bool,
}

/// What is asked of the surface that is drawn to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SurfaceFormat {
    pub bits: ColorBits,
    pub samples: u8,
}

impl Request<'_> {
    /// `natural` is the display's own colour.
    fn format(&self, natural: ColorBits) -> SurfaceFormat {
        SurfaceFormat { bits: self.color_bits.unwrap_or(natural), samples: self.samples }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presented {
    Shown,
    /// The context was lost with all its objects. A fresh one is current.
    ContextReplaced,
}

pub(crate) trait Display {
    fn kind(&self) -> DisplayKind;
    /// Whether a window system has the keys and the mouse.
    fn is_a_window(&self) -> bool {
        false
    }
    fn backend(&self) -> Backend;
    /// The drawable's size. It changes only in `poll`.
    fn size(&self) -> UVec2;
    /// The address of a GL function of this back end, or null.
    fn gl_function(&self, name: &str) -> *const c_void;
    /// Makes this display's context the thread's, should another `App` have taken its place.
    /// A lost context is reported once, by this or by `present`.
    fn make_current(&mut self) -> Result<Presented>;
    fn present(&mut self) -> Result<Presented>;
    /// Hands over the events since the last call, without blocking.
    fn poll(&mut self, _sink: &mut dyn FnMut(Event)) -> Result<()> {
        Ok(())
    }
    /// The rotation that the panel says that it needs.
    fn panel_rotation(&self) -> Rotation {
        Rotation::None
    }
    /// Asks the kernel for another virtual console, counted from 1.
    fn switch_console(&mut self, _number: u8) {}
    fn set_mouse_mode(&mut self, _mode: MouseMode) {}
    fn set_window_mode(&mut self, _mode: WindowMode) {}
}

/// Opens the display that was asked for or, given `None`, the first that works.
///
/// `before_taking_screen` is called for a display that is no window, once the device has been found and
/// before anything on the screen changes. Its error ends the search.
pub(crate) fn open(
    kind: Option<DisplayKind>,
    request: &Request,
    before_taking_screen: &mut dyn FnMut(DisplayKind) -> Result<()>,
) -> Result<Box<dyn Display>> {
    open_on(&Linux, kind, request, before_taking_screen)
}

/// Reports on every display, and changes nothing on the screen.
pub(crate) fn survey() -> Survey {
    survey::of(&Linux)
}

/// Puts back the console of a game that was killed, and says what it did.
pub(crate) fn restore_console() -> Result<String> {
    console::restore(&Linux)
}

#[allow(dead_code, reason = "a build with every display has no use for it")]
fn left_out(kind: DisplayKind) -> Error {
    let cause = format!("this build has no {kind} display");
    Error::new(ErrorKind::Unsupported, cause, format!("rebuild with the Cargo feature `{kind}`"))
}

fn open_on(
    machine: &dyn Machine,
    kind: Option<DisplayKind>,
    request: &Request,
    before_taking_screen: &mut dyn FnMut(DisplayKind) -> Result<()>,
) -> Result<Box<dyn Display>> {
    fn boxed(display: impl Display + 'static) -> Box<dyn Display> {
        Box::new(display)
    }
    #[cfg(feature = "sdl")]
    let is_automatic = kind.is_none();
    // The outer error is the caller's own.
    let mut attempt = |kind| -> Result<Result<Box<dyn Display>>> {
        Ok(match kind {
            DisplayKind::Headless => headless::Headless::open(request).map(boxed),
            DisplayKind::None => none::NoDisplay::open(request).map(boxed),
            #[cfg(feature = "x11")]
            DisplayKind::X11 => x11::X11::open(request).map(boxed),
            #[cfg(not(feature = "x11"))]
            DisplayKind::X11 => Err(left_out(kind)),
            #[cfg(feature = "sdl")]
            DisplayKind::Sdl => {
                match sdl::SdlCandidate::on(machine, is_automatic && !prefers_sdl()) {
                    Ok(found) if found.is_a_window() => found.open(machine, request).map(boxed),
                    Ok(found) => before_taking_screen(kind)
                        .map(|()| found.open(machine, request).map(boxed))?,
                    Err(error) => Err(error),
                }
            }
            #[cfg(not(feature = "sdl"))]
            DisplayKind::Sdl => Err(left_out(kind)),
            DisplayKind::Kms => match kms::KmsCandidate::on(machine, request) {
                Ok(found) => before_taking_screen(kind).map(|()| found.open(request).map(boxed))?,
                Err(error) => Err(error),
            },
            DisplayKind::Fbdev => match fbdev::FbdevCandidate::on(machine, request) {
                Ok(found) => before_taking_screen(kind).map(|()| found.open(request).map(boxed))?,
                Err(error) => Err(error),
            },
        })
    };
    if let Some(kind) = kind {
        return attempt(kind)?;
    }
    let mut cause = String::from("no display could be opened");
    for kind in screens() {
        match attempt(kind)? {
            Ok(display) => return Ok(display),
            Err(error) => {
                log::info!("{kind}: {}", error.reason());
                cause += &format!("\n  {kind}: {} ({})", error.reason(), error.remedy());
            }
        }
    }
    Err(Error::display(
        cause,
        "mend one of these, or draw without a screen: `--display headless`, \
         or PALMLIGHT_DISPLAY=headless",
    ))
}

/// The first success of `attempt` among `choices`, or else the error of the most preferred one.
/// The others are logged. `None` if there was nothing to try.
fn first_working<C, T>(
    choices: impl IntoIterator<Item = C>,
    mut attempt: impl FnMut(C) -> Result<T>,
) -> Option<Result<T>> {
    let mut first_error = None;
    for choice in choices {
        match attempt(choice) {
            Ok(value) => return Some(Ok(value)),
            Err(error) => {
                log::info!("{}", error.reason());
                first_error.get_or_insert(error);
            }
        }
    }
    first_error.map(Err)
}

impl Request<'_> {
    /// With each back end, and then likewise with each other EGL.
    fn with_first_driver<T>(&self, mut attempt: impl FnMut(Backend) -> Result<T>) -> Result<T> {
        egl::library::with_any_egl(|| self.with_first_backend(&mut attempt))
    }

    fn with_first_backend<T>(&self, attempt: impl FnMut(Backend) -> Result<T>) -> Result<T> {
        first_working(self.backends.iter().copied(), attempt).unwrap_or_else(|| {
            Err(Error::new(
                ErrorKind::Unsupported,
                "this build has no back end",
                "rebuild with the Cargo feature `gles1` or `gles2`",
            ))
        })
    }
}

/// Refuses a size that is empty or past what `surface` can hold.
fn check_size(size: UVec2, largest: UVec2, surface: &str) -> Result<()> {
    let kind = if size.min_element() == 0 {
        ErrorKind::InvalidArgument
    } else if size.cmpgt(largest).any() {
        ErrorKind::TooLarge
    } else {
        return Ok(());
    };
    Err(Error::new(
        kind,
        format!("{surface} cannot be {}x{} pixels", size.x, size.y),
        format!("choose a `--size` from 1x1 to {}x{}", largest.x, largest.y),
    ))
}
