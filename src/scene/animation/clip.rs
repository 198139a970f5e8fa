//! Animations as data: keys, and the flat list of numbers, a pose, that they are sampled into.

use super::slerp::Slerp;
use crate::kernels::Unit;
use crate::ledger::Charge;
use glam::Quat;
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
    /// `cursors` has one for each track, and belongs to whoever plays.
    pub(super) fn sample(
        &self,
        animation: usize,
        time: f32,
        cursors: &mut [Cursor],
        pose: &mut [f32],
    ) {
        pose.copy_from_slice(&self.rest);
        for channel in &self.animations[animation].channels {
            let (track, cursor) = (&self.tracks[channel.track], &mut cursors[channel.track]);
            if !(cursor.animation == animation && cursor.times.contains(&time)) {
                *cursor = channel.cursor(animation, time, track.property);
            }
            channel.sample(time, cursor, &mut pose[track.numbers.clone()]);
        }
    }
}

/// The two keys that a channel was last between. Most frames find it between them still.
#[derive(Clone, Debug, Default)]
pub(super) struct Cursor {
    animation: usize,
    times: Range<f32>,
    next_key: usize,
    /// For a rotation that is interpolated linearly.
    slerp: Option<Slerp>,
}

impl Channel {
    fn cursor(&self, animation: usize, time: f32, property: Property) -> Cursor {
        let next_key = self.times.partition_point(|&key_time| key_time <= time);
        let last_key = next_key.checked_sub(1);
        let start = last_key.map_or(f32::NEG_INFINITY, |key| self.times[key]);
        let end = self.times.get(next_key).copied().unwrap_or(f32::INFINITY);
        let turns = property == Property::Rotation && self.interpolation == Interpolation::Linear;
        let ends = last_key.filter(|_| turns).and_then(|key| self.values.get(key * 4..key * 4 + 8));
        let slerp = ends.map(|ends| Slerp::new(rotation(ends), rotation(&ends[4..])));
        Cursor { animation, times: start..end, next_key, slerp }
    }

    fn sample(&self, time: f32, cursor: &Cursor, out: &mut [f32]) {
        let (next, span) = (cursor.next_key, cursor.times.end - cursor.times.start);
        let share = || (time - cursor.times.start) / span;
        if let Some(slerp) = &cursor.slerp {
            return slerp.at(share()).write_to_slice(out);
        }
        let width = out.len();
        let value = |at: usize| &self.values[at * width..][..width];
        let is_cubic = self.interpolation == Interpolation::Cubic;
        let key = |key: usize| value(if is_cubic { key * 3 + 1 } else { key });
        out.copy_from_slice(key(next.saturating_sub(1)));
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return;
        }
        let t = share();
        if !is_cubic {
            return lerp(out, key(next), t);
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
            Slerp::new(rotation(value), rotation(other)).at(amount).write_to_slice(value);
        } else {
            lerp(value, other, amount);
        }
    }
}

fn lerp(value: &mut [f32], other: &[f32], amount: f32) {
    value.iter_mut().zip(other).for_each(|(value, other)| *value += (other - *value) * amount);
}

/// Cubic and quantised keys are not of unit length.
#[inline]
pub(super) fn rotation(numbers: &[f32]) -> Quat {
    numbers.first_chunk().map_or(Quat::IDENTITY, |numbers| Unit::best().normalize(numbers))
}
