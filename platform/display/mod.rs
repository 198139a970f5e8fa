//! Displays: somewhere to draw, with a current GL context.

use super::input::Event;
use crate::Result;
use glam::UVec2;
use std::ffi::c_void;

/// A version of OpenGL ES, and the back end that draws through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// OpenGL ES 1.1: matrix modes and fixed-function state.
    Gles1,
    /// OpenGL ES 2.0: uniforms and generated shaders.
    Gles2,
}

/// Where the picture goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DisplayKind {
    /// A window on the desktop.
    X11,
    /// Memory alone, with a fixed seed and time step, so that a run can be repeated.
    Headless,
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
    pub color_bits: Option<ColorBits>,
    pub window_mode: WindowMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presented {
    Shown,
    /// The context was lost with all its objects. A fresh one is current.
    ContextReplaced,
}

pub(crate) trait Display {
    fn kind(&self) -> DisplayKind;
    fn backend(&self) -> Backend;
    /// The drawable's size. It changes only in `poll`.
    fn size(&self) -> UVec2;
    /// The address of a GL function of this back end, or null.
    fn gl_function(&self, name: &str) -> *const c_void;
    /// Makes this display's context the thread's, should another `App` have taken its place.
    fn make_current(&mut self) -> Result<()>;
    fn present(&mut self) -> Result<Presented>;
    /// Hands over the events since the last call, without blocking.
    fn poll(&mut self, _sink: &mut dyn FnMut(Event)) -> Result<()> {
        Ok(())
    }
    fn set_mouse_mode(&mut self, _mode: MouseMode) {}
    fn set_window_mode(&mut self, _mode: WindowMode) {}
}

/// Opens the display that was asked for or, given `None`, the first that works.
pub(crate) fn open(_kind: Option<DisplayKind>, _request: &Request) -> Result<Box<dyn Display>> {
    Err(crate::Error::display("no display is built in", "build one in"))
}
