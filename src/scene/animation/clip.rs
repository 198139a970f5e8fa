//! Animations as data: keys, and the flat list of numbers, a pose, that they are sampled into.

use crate::ledger::Charge;
use glam::{Quat, Vec4};
use std::ops::Range;
use std::sync::Arc;

/// One of a [`Model`](crate::Model)'s animations.
#[derive(Debug)]
pub struct Animation {
    name: String,
    duration: f32,
    pub(crate) channels: Vec<Channel>,
}

/// A model's animations, and all that any of them moves.
#[derive(Debug, Default)]
pub(crate) struct Repertoire {
    pub animations: Vec<Animation>,
    pub tracks: Vec<Track>,
    /// The pose that the file stores.
    pub rest: Vec<f32>,
    /// For its keys, and its model's skins and morph targets.
    pub charge: Charge,
}

/// One property of one node.
#[derive(Clone, Debug)]
pub(crate) struct Track {
    /// Its place among the model's nodes.
    pub node: usize,
    pub property: Property,
    /// Where its numbers are in a pose.
    pub numbers: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Property {
    Position,
    Rotation,
    Scale,
    MorphWeights,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: its tangent in, itself, and its tangent out.
    Cubic,
}

#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub track: usize,
    pub interpolation: Interpolation,
    /// At least one, and never falling.
    pub times: Arc<[f32]>,
    pub values: Arc<[f32]>,
}

impl Animation {
    pub(crate) fn new(name: String, channels: Vec<Channel>) -> Self {
        let ends = channels.iter().filter_map(|channel| channel.times.last().copied());
        Self { name, duration: ends.fold(0.0, f32::max), channels }
    }

    /// One of the same length, whichever channels are left of it.
    #[cfg(feature = "gltf")]
    pub(crate) fn with(&self, name: &str, channels: Vec<Channel>) -> Self {
        Self { name: name.into(), duration: self.duration, channels }
    }

    /// Its name, which is unique in the model. One that the file leaves unnamed has its number.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }
}

impl Repertoire {
    pub(super) fn sample(&self, animation: usize, time: f32, pose: &mut [f32]) {
        pose.copy_from_slice(&self.rest);
        for channel in &self.animations[animation].channels {
            let track = &self.tracks[channel.track];
            channel.sample(time, track.property, &mut pose[track.numbers.clone()]);
        }
    }
}

impl Channel {
    fn sample(&self, time: f32, property: Property, out: &mut [f32]) {
        let width = out.len();
        let value = |at: usize| &self.values[at * width..][..width];
        let is_cubic = self.interpolation == Interpolation::Cubic;
        let key = |key: usize| value(if is_cubic { key * 3 + 1 } else { key });
        let next = self.times.partition_point(|&key_time| key_time <= time);
        out.copy_from_slice(key(next.saturating_sub(1)));
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return;
        }
        let span = self.times[next] - self.times[next - 1];
        let t = (time - self.times[next - 1]) / span;
        if !is_cubic {
            return property.blend(out, key(next), t);
        }
        let (leaving, arriving, end) = (value(next * 3 - 1), value(next * 3), key(next));
        let (u, eased) = (1.0 - t, t * t * (3.0 - 2.0 * t));
        for (at, start) in out.iter_mut().enumerate() {
            *start +=
                (end[at] - *start) * eased + span * t * u * (u * leaving[at] - t * arriving[at]);
        }
    }
}

impl Property {
    /// Moves `value` towards `other`. A rotation goes the short way, at a steady rate.
    pub(super) fn blend(self, value: &mut [f32], other: &[f32], amount: f32) {
        if self == Self::Rotation {
            rotation(value).slerp(rotation(other), amount).write_to_slice(value);
        } else {
            value
                .iter_mut()
                .zip(other)
                .for_each(|(value, other)| *value += (other - *value) * amount);
        }
    }
}

/// Cubic and quantised keys are not of unit length.
pub(super) fn rotation(numbers: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(numbers).normalize_or(Vec4::W))
}
