//! A centripetal Catmull-Rom spline, with arc-length parameterisation.

use crate::{Error, Result, math};
use glam::Vec3;
use std::fmt;
use std::sync::Arc;

/// The curve between two points is measured in this many steps. A `param` counts steps from the
/// start, and runs on into other laps of a closed path.
const STEPS: usize = 16;
/// Points that are nearer than this many metres are the same.
const MIN_GAP: f32 = 1e-4;

/// A smooth curve through points. A position on it is a distance from its start, in metres, which
/// wraps round a closed path and stops at the ends of an open one. Clones share the curve.
///
/// ```
/// use palmlight::Vec3;
/// use palmlight::motion::Path;
///
/// let track = Path::closed(&[Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|v| v * 50.0))?;
/// let along = track.nearest(Vec3::Z * 55.0);
/// assert!((along - track.length() / 4.0).abs() < 0.01);
/// assert!(track.direction(along).distance(Vec3::NEG_X) < 0.01);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone)]
pub struct Path {
    cubics: Arc<[Cubic]>,
    /// The arc-length table: a sample at the start of each step, and one at the end.
    samples: Arc<[ArcSample]>,
    ends: Ends,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ends {
    Open,
    Joined,
}

struct ArcSample {
    distance: f64,
    point: Vec3,
}

/// The coefficients of 1, t, t² and t³.
struct Cubic([Vec3; 4]);

impl Cubic {
    /// From `b` to `c`.
    fn between([a, b, c, d]: [Vec3; 4]) -> Self {
        let (before, chord, after) = (b - a, c - b, d - c);
        let span = chord.length().sqrt();
        let tangent = |side: Vec3| {
            let other = side.length().sqrt();
            (side * (span / other) + chord * (other / span)) * (span / (span + other))
        };
        let (start, end) = (tangent(before), tangent(after));
        Self([b, start, chord * 3.0 - start * 2.0 - end, start + end - chord * 2.0])
    }

    fn point(&self, t: f32) -> Vec3 {
        let [a, b, c, d] = self.0;
        a + (b + (c + d * t) * t) * t
    }

    fn velocity(&self, t: f32) -> Vec3 {
        let [_, b, c, d] = self.0;
        b + (c * 2.0 + d * (3.0 * t)) * t
    }

    /// By Gauss-Legendre quadrature with three points.
    fn length(&self, from: f32, to: f32) -> f32 {
        let (middle, half) = ((from + to) / 2.0, (to - from) / 2.0);
        let speed = |offset: f32| self.velocity(middle + half * offset).length();
        ((speed(-0.774_596_7) + speed(0.774_596_7)) * 5.0 + speed(0.0) * 8.0) / 9.0 * half
    }
}

impl Path {
    /// A path from the first point to the last.
    ///
    /// Fails with fewer than two points, or if one is not finite or repeats the one before.
    pub fn open(points: &[Vec3]) -> Result<Self> {
        check(points, 2)?;
        let (first, last) = (points[0], points[points.len() - 1]);
        let before = first + (first - points[1]);
        let after = last + (last - points[points.len() - 2]);
        Ok(Self::through(&[&[before], points, &[after]].concat(), Ends::Open))
    }

    /// A loop through the points. The last may repeat the first, and need not.
    ///
    /// Fails with fewer than three points, or if one is not finite or repeats the one before.
    pub fn closed(mut points: &[Vec3]) -> Result<Self> {
        check(points, 3)?;
        while let [first, .., last] = points
            && first.distance(*last) < MIN_GAP
        {
            points = &points[..points.len() - 1];
        }
        check(points, 3)?;
        let last = &points[points.len() - 1..];
        Ok(Self::through(&[last, points, &points[..2]].concat(), Ends::Joined))
    }

    /// The first and last points only shape the ends.
    fn through(points: &[Vec3], ends: Ends) -> Self {
        let cubics: Arc<[_]> = points.array_windows().copied().map(Cubic::between).collect();
        let mut samples = vec![ArcSample { distance: 0.0, point: points[1] }];
        let mut distance = 0.0;
        for cubic in cubics.iter() {
            for step in 0..STEPS {
                let [from, to] = [step, step + 1].map(|step| step as f32 / STEPS as f32);
                distance += f64::from(cubic.length(from, to));
                samples.push(ArcSample { distance, point: cubic.point(to) });
            }
        }
        Self { cubics, samples: samples.into(), ends }
    }

    /// Its length in metres, which for a closed path is one lap.
    pub fn length(&self) -> f32 {
        self.full_length() as f32
    }

    /// Whether it is a loop.
    pub fn is_closed(&self) -> bool {
        self.ends == Ends::Joined
    }

    /// The point at a distance along it. NaN counts as 0.
    pub fn point(&self, distance: f32) -> Vec3 {
        self.point_at(self.param_of(self.within(distance.into())))
    }

    /// The unit vector along it at a distance.
    pub fn direction(&self, distance: f32) -> Vec3 {
        let (cubic, t) = self.cubic_at(self.param_of(self.within(distance.into())));
        // Where it doubles back on itself, the curve stands still for an instant.
        let chord = || (cubic.point(1.0) - cubic.point(0.0)).normalize_or(Vec3::NEG_Z);
        cubic.velocity(t).try_normalize().unwrap_or_else(chord)
    }

    /// The distance along it at which it is nearest to a point. This searches the whole path.
    pub fn nearest(&self, point: Vec3) -> f32 {
        // Past the seam of a loop, so that the seam is no edge to the search.
        let overlap = if self.is_closed() { 2.0 } else { 0.0 };
        self.search(point, -overlap, self.steps() as f64 + overlap).unwrap_or(0.0)
    }

    /// As [`Path::nearest`], but within `reach` metres either side of the distance `around`. Given
    /// its last answer, it follows a racer cheaply, and never jumps to another stretch of track.
    pub fn nearest_within(&self, point: Vec3, around: f32, reach: f32) -> f32 {
        let (around, length) = (self.within(around.into()), self.full_length());
        let reach = if reach > 0.0 { f64::from(reach) } else { 0.0 };
        let reach = reach.min(length);
        let [from, to] = [around - reach, around + reach].map(|distance| {
            let laps = if self.is_closed() { (distance / length).floor() } else { 0.0 };
            laps * self.steps() as f64
                + self.param_of((distance - laps * length).clamp(0.0, length))
        });
        self.search(point, from, to).unwrap_or(around as f32)
    }

    /// The distance of the nearest point between two parameters, if the point is anywhere at all.
    fn search(&self, point: Vec3, from: f64, to: f64) -> Option<f32> {
        let on_chord = |step: isize| {
            let index = step.rem_euclid(self.steps() as isize) as usize;
            let start = self.samples[index].point;
            let (chord, offset) = (self.samples[index + 1].point - start, point - start);
            let share = offset.dot(chord) / (chord.length_squared() + f32::MIN_POSITIVE);
            let param = (step as f64 + f64::from(share.clamp(0.0, 1.0))).clamp(from, to);
            (param, offset.distance_squared(chord * (param - step as f64) as f32))
        };
        let steps = if from < to { from.floor() as isize..to.ceil() as isize } else { 0..0 };
        let chords = steps.map(on_chord).filter(|(_, gap)| gap.is_finite());
        let (rough, _) = chords.min_by(|a, b| a.1.total_cmp(&b.1))?;

        // The chords cut corners, so bisect for where the curve itself stops coming nearer.
        let [mut low, mut high] = [rough - 1.0, rough + 1.0].map(|param| param.clamp(from, to));
        for _ in 0..18 {
            let middle = (low + high) / 2.0;
            let (cubic, t) = self.cubic_at(middle);
            let is_nearing = (point - cubic.point(t)).dot(cubic.velocity(t)) > 0.0;
            *if is_nearing { &mut low } else { &mut high } = middle;
        }
        let fine = if low == from { low } else { high };
        // In a hairpin, the bisection can settle on the farther side.
        let gap = |param| self.point_at(param).distance(point);
        Some(self.distance_at(if gap(fine) <= gap(rough) * 1.001 { fine } else { rough }))
    }

    fn steps(&self) -> usize {
        self.samples.len() - 1
    }

    fn full_length(&self) -> f64 {
        self.samples[self.steps()].distance
    }

    /// The same position, from 0 to the length.
    pub(super) fn within(&self, distance: f64) -> f64 {
        let distance = match self.ends {
            Ends::Open => distance.clamp(0.0, self.full_length()),
            Ends::Joined => distance.rem_euclid(self.full_length()),
        };
        if distance.is_nan() { 0.0 } else { distance }
    }

    /// The step that a parameter is in, and the fraction along it.
    fn step_at(&self, param: f64) -> (usize, f32) {
        let param = if self.is_closed() { param.rem_euclid(self.steps() as f64) } else { param };
        let step = (param as usize).min(self.steps() - 1);
        (step, (param - step as f64) as f32)
    }

    /// A step's cubic, and its `t` at a share of that step.
    fn cubic_of(&self, step: usize, share: f32) -> (&Cubic, f32) {
        (&self.cubics[step / STEPS], ((step % STEPS) as f32 + share) / STEPS as f32)
    }

    fn cubic_at(&self, param: f64) -> (&Cubic, f32) {
        let (step, share) = self.step_at(param);
        self.cubic_of(step, share)
    }

    fn point_at(&self, param: f64) -> Vec3 {
        let (cubic, t) = self.cubic_at(param);
        cubic.point(t)
    }

    fn length_into(&self, step: usize, share: f32) -> f32 {
        let (cubic, start) = self.cubic_of(step, 0.0);
        cubic.length(start, start + share / STEPS as f32)
    }

    fn distance_at(&self, param: f64) -> f32 {
        let (step, share) = self.step_at(param);
        self.within(self.samples[step].distance + f64::from(self.length_into(step, share))) as f32
    }

    /// Takes a distance from 0 to the length.
    fn param_of(&self, distance: f64) -> f64 {
        let step =
            self.samples[1..self.steps()].partition_point(|sample| sample.distance <= distance);
        let [start, end] = [step, step + 1].map(|index| self.samples[index].distance);
        let wanted = (distance - start) as f32;
        let mut share = (wanted / ((end - start) as f32 + f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        // The speed changes within a step too. Newton's method takes a round or two for that, and
        // more in a hairpin.
        for _ in 0..8 {
            let (cubic, t) = self.cubic_of(step, share);
            let speed = cubic.velocity(t).length() / STEPS as f32 + f32::MIN_POSITIVE;
            let change = (wanted - self.length_into(step, share)) / speed;
            share = (share + change).clamp(0.0, 1.0);
            if change.abs() < 1e-3 {
                break;
            }
        }
        step as f64 + f64::from(share)
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Path").field("length", &self.length()).field("ends", &self.ends).finish()
    }
}

fn check(points: &[Vec3], least: usize) -> Result<()> {
    if points.len() < least {
        let cause = format!("this path needs {least} different points, and has {}", points.len());
        return Err(Error::argument(cause, "give it more points"));
    }
    if let Some(at) = points.iter().position(|point| !math::is_in_range(&point.to_array())) {
        let cause = format!("point {at} of the path is {}", points[at]);
        return Err(Error::argument(cause, "give finite coordinates below 1e15"));
    }
    match points.windows(2).position(|pair| pair[0].distance(pair[1]) < MIN_GAP) {
        Some(at) => {
            let cause = format!("point {} of the path repeats point {at}", at + 1);
            Err(Error::argument(cause, "leave one out, or move them over 0.1 mm apart"))
        }
        None => Ok(()),
    }
}
