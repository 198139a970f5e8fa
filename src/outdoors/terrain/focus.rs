//! What a camera needs of the terrain's detail, wherever it turns.

use super::field::Field;
use crate::Bounds;
use crate::scene::Viewer;
use glam::{Vec3, Vec3Swizzles};

/// Without perspective, all is detailed as if a lens of this many pixels a radian saw it so large.
const USUAL_LENS: f32 = 400.0;
/// How far scale and zoom may drift before a chunk is built again.
const DRIFT: f32 = 0.03;

#[derive(Clone, Copy, Debug)]
pub(super) struct Focus {
    pub eye: Eye,
    /// The world's metres in one of the terrain's, along each axis.
    pub scale: Vec3,
    /// The pixels that a metre covers a metre away.
    pub lens: f32,
    /// The longest side that lets every lamp fall on a vertex, in the world's metres.
    pub lamp_side: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Eye {
    /// In the terrain's space.
    At(Vec3),
    /// Equally far from everything.
    Away(f32),
}

impl Focus {
    pub fn of(viewer: &Viewer) -> Self {
        let axes = viewer.to_world.matrix3;
        let scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let pixels = viewer.lens.pixels_a_metre;
        let lamp_side = viewer.lens.least_reach.max(0.5);
        match viewer.lens.has_perspective {
            true => Self { eye: Eye::At(viewer.eye), scale, lens: pixels, lamp_side },
            false => {
                Self { eye: Eye::Away(USUAL_LENS / pixels), scale, lens: USUAL_LENS, lamp_side }
            }
        }
    }

    /// Whether the eye is beside the terrain, and not over it.
    pub fn is_outside(&self, field: &Field) -> bool {
        matches!(self.eye, Eye::At(eye) if field.place(eye.x, eye.z).is_none())
    }

    /// In the world's metres.
    pub fn distance(&self, min: Vec3, max: Vec3) -> f32 {
        match self.eye {
            Eye::At(eye) => {
                ((min - eye).max(eye - max).max(Vec3::ZERO) * self.scale).length_squared().sqrt()
            }
            Eye::Away(distance) => distance,
        }
    }

    pub fn distance_to(&self, bounds: &Bounds) -> f32 {
        self.distance(bounds.min(), bounds.max())
    }

    /// The longer side of a box's footprint, in the world's metres.
    pub fn width(&self, size: Vec3) -> f32 {
        (size * self.scale).xz().max_element()
    }

    /// How far the eye is from another's, in the world's metres.
    pub fn drift(&self, other: &Self) -> f32 {
        match (self.eye, other.eye) {
            (Eye::At(a), Eye::At(b)) => ((a - b) * self.scale).length_squared().sqrt(),
            (Eye::Away(a), Eye::Away(b)) => (a - b).abs(),
            _ => f32::INFINITY,
        }
    }

    /// Whether a chunk that was built for this focus, with `leeway` metres to move, suits another.
    pub fn serves(&self, other: &Self, leeway: f32) -> bool {
        let is_like = |a: f32, b: f32| (a - b).abs() <= a * DRIFT;
        let is_near = match (self.eye, other.eye) {
            (Eye::At(_), Eye::At(_)) => self.drift(other) <= leeway,
            (Eye::Away(a), Eye::Away(b)) => is_like(a, b),
            _ => false,
        };
        is_near
            // A lamp that flickers in size must not have it built again and again.
            && self.lamp_side <= other.lamp_side * 1.5
            && is_like(self.lens, other.lens)
            && (0..3).all(|axis| is_like(self.scale[axis], other.scale[axis]))
    }
}
