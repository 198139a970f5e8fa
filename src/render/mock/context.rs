//! One context: its objects, its settings, and the log of what was done to it.
//! Every setting lives in one table, so one comparison finds every redundant call.

use super::arrays::{Array, Buffer};
use super::framebuffers::Renderbuffer;
use super::programs::ShaderObject;
use super::textures::Texture;
use super::{Clear, Draw, Driver, LiveObjects, gl};
use crate::Backend;
use glam::{Mat4, UVec2};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The error codes of both APIs.
pub(super) mod errors {
    pub use crate::render::mock::es1::{
        INVALID_ENUM, INVALID_OPERATION, INVALID_VALUE, STACK_OVERFLOW, STACK_UNDERFLOW,
    };
    pub use crate::render::mock::es2::INVALID_FRAMEBUFFER_OPERATION;
}

pub(super) struct Violation {
    pub code: u32,
    pub sentence: String,
}

pub(super) type Outcome<T = ()> = Result<T, Violation>;

/// A piece of state. Units and lights count from 0; other numbers are GL's names and enums.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    ActiveTexture,
    AlphaFunc,
    ArrayEnabled(Array),
    Attachment {
        framebuffer: u32,
        point: u32,
    },
    BlendFunc,
    Buffer {
        target: u32,
    },
    ClearColor,
    ClientActiveTexture,
    CullFace,
    /// The value that ES 1.1 uses while this array is off.
    Current(Array),
    ColorMask,
    DepthFunc,
    DepthMask,
    Enabled(u32),
    Fog(u32),
    Framebuffer,
    FrontFace,
    Light {
        light: u32,
        parameter: u32,
    },
    LightModel(u32),
    Material(u32),
    PolygonOffset,
    Matrix {
        mode: u32,
        unit: u32,
    },
    MatrixMode,
    PixelStore(u32),
    PointSize,
    Pointer(Array),
    Program,
    Renderbuffer,
    Scissor,
    TexEnv {
        unit: u32,
        parameter: u32,
    },
    TexParameter {
        texture: u32,
        parameter: u32,
    },
    Texture {
        unit: u32,
    },
    Texturing {
        unit: u32,
    },
    Uniform {
        program: u32,
        location: i32,
    },
    Viewport,
}

#[derive(Default)]
pub(super) struct Log {
    pub violations: Vec<String>,
    pub redundant_calls: Vec<String>,
    pub calls: Vec<&'static str>,
    pub draws: Vec<Draw>,
    pub clears: Vec<Clear>,
}

/// The live objects of one namespace.
pub(super) struct Names<T> {
    kind: &'static str,
    live: BTreeMap<u32, T>,
}

impl<T> Names<T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, live: BTreeMap::new() }
    }

    /// Takes the lowest free name, as drivers do, so that a stale cache entry meets a new object.
    pub fn add(&mut self, object: T) -> u32 {
        let gap = (1..).zip(self.live.keys()).find(|(wanted, name)| wanted != *name);
        let name = gap.map_or(self.live.len() as u32 + 1, |(free, _)| free);
        self.live.insert(name, object);
        name
    }

    pub fn get(&self, name: u32) -> Outcome<&T> {
        self.live.get(&name).ok_or_else(|| not_live(self.kind, name))
    }

    pub fn get_mut(&mut self, name: u32) -> Outcome<&mut T> {
        self.live.get_mut(&name).ok_or_else(|| not_live(self.kind, name))
    }

    pub fn remove(&mut self, name: u32) -> Outcome<T> {
        self.live.remove(&name).ok_or_else(|| not_live(self.kind, name))
    }

    /// Zero passes too: it stands for no object.
    pub fn check_bindable(&self, name: u32) -> Outcome {
        if name == 0 { Ok(()) } else { self.get(name).map(drop) }
    }
}

fn not_live(kind: &str, name: u32) -> Violation {
    match name {
        0 => violation!(INVALID_OPERATION, "no {kind} is bound"),
        _ => violation!(INVALID_OPERATION, "{kind} {name} is not live in this context"),
    }
}

pub(super) struct Context {
    pub api: Backend,
    pub driver: Driver,
    pub screen: UVec2,
    /// The viewport and the scissor box start at the size that the screen had at first.
    pub first_screen: UVec2,
    pub log: Log,
    pub error: u32,
    /// A driver may have several error flags. These are read after `error`.
    pub more_errors: Vec<u32>,
    /// What a test has put in place of the driver's own answers.
    pub integers: FxHashMap<u32, u32>,
    pub buffers: Names<Buffer>,
    pub textures: Names<Texture>,
    pub framebuffers: Names<()>,
    pub renderbuffers: Names<Renderbuffer>,
    pub shader_objects: Names<ShaderObject>,
    pub pushed_matrices: FxHashMap<Slot, Vec<Mat4>>,
    pub cleared_to: [f32; 4],
    /// Absent until first set. An `f64` holds any of GL's 32-bit types; NaN means undefined.
    pub settings: FxHashMap<Slot, Vec<f64>>,
}

impl Context {
    pub fn new(api: Backend, driver: Driver, screen: UVec2, log: Log) -> Self {
        Self {
            api,
            driver,
            screen,
            first_screen: screen,
            log,
            error: gl::NO_ERROR,
            more_errors: Vec::new(),
            integers: FxHashMap::default(),
            buffers: Names::new("buffer"),
            textures: Names::new("texture"),
            framebuffers: Names::new("framebuffer"),
            renderbuffers: Names::new("renderbuffer"),
            shader_objects: Names::new("shader or program"),
            pushed_matrices: FxHashMap::default(),
            cleared_to: [0.0; 4],
            settings: FxHashMap::default(),
        }
    }

    pub fn is_es1(&self) -> bool {
        self.api == Backend::Gles1
    }

    pub fn has_framebuffers(&self) -> bool {
        !self.is_es1() || self.driver == Driver::Typical
    }

    pub fn max_texture_size(&self) -> u32 {
        if self.driver == Driver::Typical { 2048 } else { 64 }
    }

    pub fn integer_or(&self, parameter: u32, usual: u32) -> u32 {
        self.integers.get(&parameter).copied().unwrap_or(usual)
    }

    pub fn texture_units(&self) -> u32 {
        if self.is_es1() { 2 } else { 8 }
    }

    /// Stores a value without judging the call, and tells whether it is new.
    pub fn store<T: Copy + Into<f64>>(&mut self, slot: Slot, value: &[T]) -> bool {
        let value: Vec<f64> = value.iter().map(|&number| number.into()).collect();
        self.settings.insert(slot, value.clone()) != Some(value)
    }

    pub fn set<T: Copy + Into<f64>>(&mut self, slot: Slot, value: &[T]) -> Outcome {
        self.set_all([(slot, value)])
    }

    /// The call is redundant only if it changes none of the slots.
    pub fn set_all<'a, T: Copy + Into<f64> + 'a>(
        &mut self,
        settings: impl IntoIterator<Item = (Slot, &'a [T])>,
    ) -> Outcome {
        let (mut changed, mut last) = (false, None);
        for (slot, value) in settings {
            let finite = value.iter().all(|&number| number.into().is_finite());
            require!(finite, INVALID_VALUE, "the value for {slot:?} is not finite");
            changed |= self.store(slot, value);
            last = Some(slot);
        }
        if let Some(slot) = last.filter(|_| !changed) {
            self.note_redundant(&format!("{slot:x?} is already {:?}", self.settings[&slot]));
        }
        Ok(())
    }

    pub fn note_redundant(&mut self, why: &str) {
        let call = self.log.calls.last().copied().unwrap_or_default();
        self.log.redundant_calls.push(format!("{call}: {why}"));
    }

    pub fn word_or(&self, slot: Slot, default: u32) -> u32 {
        self.settings.get(&slot).map_or(default, |value| value[0] as u32)
    }

    /// For bindings and unit numbers, which start at zero.
    pub fn word(&self, slot: Slot) -> u32 {
        self.word_or(slot, 0)
    }

    pub fn is_on(&self, slot: Slot) -> bool {
        self.word(slot) != 0
    }

    pub fn floats_or<const N: usize>(&self, slot: Slot, default: [f32; N]) -> [f32; N] {
        self.settings.get(&slot).map_or(default, |value| std::array::from_fn(|i| value[i] as f32))
    }

    /// Resets the chosen slots, which are also given their first number: for a binding, the name.
    pub fn forget(&mut self, chosen: impl Fn(Slot, u32) -> bool) {
        self.settings.retain(|&slot, value| !chosen(slot, value[0] as u32));
    }

    /// Checks an enum against the values of both APIs, of ES 1.1 alone and of ES 2.0 alone.
    pub fn one_of_api(&self, what: &str, value: u32, [both, es1, es2]: [&[u32]; 3]) -> Outcome {
        let (own, api) = if self.is_es1() { (es1, "ES 1.1") } else { (es2, "ES 2.0") };
        let known = both.contains(&value) || own.contains(&value);
        require!(known, INVALID_ENUM, "{api} has no {what} {value:#06x}");
        Ok(())
    }

    pub fn one_of(&self, what: &str, value: u32, allowed: &[u32]) -> Outcome {
        self.one_of_api(what, value, [allowed, &[], &[]])
    }

    pub fn live_objects(&self) -> LiveObjects {
        let objects = self.shader_objects.live.values();
        let shaders = objects.filter(|object| matches!(object, ShaderObject::Shader(_))).count();
        let buffers = self.buffers.live.values().map(|buffer| buffer.size);
        let textures = self.textures.live.values().map(Texture::size_in_bytes);
        let renderbuffers = self.renderbuffers.live.values().map(Renderbuffer::size_in_bytes);
        LiveObjects {
            buffers: self.buffers.live.len(),
            textures: self.textures.live.len(),
            framebuffers: self.framebuffers.live.len(),
            renderbuffers: self.renderbuffers.live.len(),
            shaders,
            programs: self.shader_objects.live.len() - shaders,
            bytes: buffers.chain(textures).chain(renderbuffers).sum(),
        }
    }
}

/// A count, size or offset, which GL passes signed.
pub(super) fn unsigned(what: &str, value: impl TryInto<usize>) -> Outcome<usize> {
    value.try_into().map_err(|_| violation!(INVALID_VALUE, "the {what} is negative"))
}

pub(super) fn extent(width: i32, height: i32) -> Outcome<UVec2> {
    Ok(UVec2::new(unsigned("width", width)? as u32, unsigned("height", height)? as u32))
}
