//! A strict OpenGL ES 1.1 and 2.0 for unit tests, loaded through [`function`]. It keeps state and
//! snapshots each draw, but makes no pixels. It holds callers to the specifications' minimums,
//! which desktop drivers do not, and rejects what they leave undefined.

/// Refuses the call, with this GL error and sentence, unless the condition holds.
macro_rules! require {
    ($condition:expr, $code:ident, $($sentence:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(violation!($code, $($sentence)+));
        }
    };
}

macro_rules! violation {
    ($code:ident, $($sentence:tt)+) => {
        $crate::render::mock::context::Violation {
            code: $crate::render::mock::context::errors::$code,
            sentence: format!($($sentence)+),
        }
    };
}

mod allocations;
mod arrays;
mod context;
mod draws;
mod entry;
mod fixed_function;
mod framebuffers;
mod glsl;
mod programs;
mod raster;
mod snapshot;
mod tests;
mod textures;

/// The mock speaks both APIs whichever back ends are built, so it takes the bindings for itself.
macro_rules! ungated_binding {
    ($name:ident, $file:literal) => {
        #[allow(clippy::all, clippy::undocumented_unsafe_blocks, unsafe_op_in_unsafe_fn, unused)]
        mod $name {
            include!(concat!(env!("OUT_DIR"), "/", $file));
        }
    };
}
ungated_binding!(es1, "gles1.rs");
ungated_binding!(es2, "gles2.rs");

use super::backend::gl::bindings::shared as gl;
use crate::Backend;
use context::{Context, Log};
use glam::UVec2;
use std::{cell::Cell, cell::RefCell, marker::PhantomData, mem::take, thread};

pub(crate) use allocations::{count_allocations, held_bytes};
pub(crate) use entry::function;
pub(crate) use snapshot::{Clear, Draw, LiveObjects, Target};

thread_local! {
    static CURRENT: RefCell<Option<Context>> = const { RefCell::new(None) };
}

/// How much the pretended driver offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Driver {
    /// 2048-pixel textures, ETC1, and `GL_OES_framebuffer_object` on ES 1.1.
    Typical,
    /// 64-pixel textures and no extension.
    Bare,
}

/// This thread's context. Its screen starts as 800x480, in RGB565 with 16 bits of depth.
/// Dropping it fails the test if there are violations that were never looked at.
pub(crate) struct MockGl {
    violations_seen: Cell<usize>,
    not_send: PhantomData<*const ()>,
}

impl MockGl {
    pub(crate) fn new(api: Backend, driver: Driver) -> Self {
        assert!(CURRENT.with_borrow(Option::is_none), "this thread already has a MockGl");
        CURRENT.set(Some(Context::new(api, driver, UVec2::new(800, 480), Log::default())));
        Self { violations_seen: Cell::new(0), not_send: PhantomData }
    }

    fn with<T>(&self, action: impl FnOnce(&mut Context) -> T) -> T {
        with_current(action).expect("the context lives as long as its guard")
    }

    /// Resizes the screen. As with a real window, the viewport stays as it was.
    pub(crate) fn set_screen_size(&self, size: UVec2) {
        self.with(|context| context.screen = size);
    }

    /// Changes a limit of the driver, as `glGetIntegerv` names it.
    pub(crate) fn set_integer(&self, parameter: u32, value: u32) {
        self.with(|context| context.integers.insert(parameter, value));
    }

    /// Sets error flags, which `glGetError` gives last first.
    pub(crate) fn raise(&self, codes: &[u32]) {
        self.with(|context| context.more_errors.extend(codes));
    }

    /// Replaces the context with a fresh one. What was recorded so far is kept.
    pub(crate) fn lose_context(&self) {
        self.with(|old| *old = Context::new(old.api, old.driver, old.screen, take(&mut old.log)));
    }

    /// Every refused call so far, as `glName: sentence`.
    pub(crate) fn violations(&self) -> Vec<String> {
        let violations = self.with(|context| context.log.violations.clone());
        self.violations_seen.set(violations.len());
        violations
    }

    /// The calls that gave some state the value that an earlier call had given it.
    pub(crate) fn take_redundant_calls(&self) -> Vec<String> {
        self.with(|context| take(&mut context.log.redundant_calls))
    }

    /// Names such as `glDrawElements`, in order and without any `OES` suffix.
    pub(crate) fn take_calls(&self) -> Vec<&'static str> {
        self.with(|context| take(&mut context.log.calls))
    }

    pub(crate) fn take_draws(&self) -> Vec<Draw> {
        self.with(|context| take(&mut context.log.draws))
    }

    pub(crate) fn take_clears(&self) -> Vec<Clear> {
        self.with(|context| take(&mut context.log.clears))
    }

    /// Frees all that was recorded but the violations, and says how many draws that held.
    pub(crate) fn forget_calls(&self) -> usize {
        drop((self.take_calls(), self.take_redundant_calls(), self.take_clears()));
        self.take_draws().len()
    }

    pub(crate) fn live_objects(&self) -> LiveObjects {
        self.with(|context| context.live_objects())
    }
}

impl Drop for MockGl {
    fn drop(&mut self) {
        if let Some(context) = CURRENT.take() {
            let unseen = &context.log.violations[self.violations_seen.get()..];
            assert!(unseen.is_empty() || thread::panicking(), "GL was misused: {unseen:#?}");
        }
    }
}

fn with_current<T>(action: impl FnOnce(&mut Context) -> T) -> Option<T> {
    allocations::uncounted(|| CURRENT.with_borrow_mut(|context| context.as_mut().map(action)))
}
