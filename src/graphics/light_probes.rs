//! An irradiance volume: a grid of light probes, baked with a level, that lights what moves through it.
//!
//! Each probe is an ambient cube, with a small cube map of inverse depths. A point takes next to nothing from
//! a probe that cannot see it, so no light comes through a wall.

use crate::ledger::Charge;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use std::array;

/// The samples along a side of a depth map's face. Inverse depth is linear across a plane, so few will do.
pub(crate) const DEPTH_SIDE: usize = 5;
/// A depth is stored as this many spacings over itself.
const DEPTH_RANGE: f32 = 16.0;
/// In spacings: how far outside the grid its light has given way to the scene's own.
const FADE: f32 = 3.0;

/// For +X, -X, +Y, -Y, +Z and -Z.
pub(crate) type DepthMap = [[u8; DEPTH_SIDE * DEPTH_SIDE]; 6];

/// Its colours are halved, as a lightmap's are.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Probe {
    /// The light on a surface that faces each way, without the sun's.
    pub faces: [[u8; 3]; 6],
    /// What the sun adds to a surface that faces it. The fourth byte is spare.
    pub sun: [u8; 4],
    pub depth_map: u16,
}

/// The brightest sun of a bake, which still casts shadows in play.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BakedSun {
    /// The way that its light travels.
    pub direction: Vec3,
    pub color: Vec3,
    /// The share of its colour that a sunlit surface usually loses in shadow.
    pub loss: Vec3,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    counts: [u32; 3],
    depth_maps: u32,
    spacing: f32,
    sun: BakedSun,
}

#[derive(Debug)]
pub(crate) struct LightProbes {
    /// The least distance between two of them.
    pub spacing: f32,
    /// Where the grid's planes lie along each axis, in rising order.
    pub axes: [Vec<f32>; 3],
    /// X changes fastest.
    pub probes: Vec<Probe>,
    pub depth_maps: Vec<DepthMap>,
    pub sun: Option<BakedSun>,
    pub charge: Charge,
}

/// The light at a point, as GL can give it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ProbeLight {
    pub ambient: Vec3,
    /// The colour of one directional light, and the way to it.
    pub key: Vec3,
    pub towards: Vec3,
    /// The colour that the baked sun has there.
    pub sun: Vec3,
}

impl ProbeLight {
    /// At least the most by which the two differ on any surface.
    pub fn distance(&self, other: &Self) -> f32 {
        let turn = self.towards.distance(other.towards) * self.key.min(other.key).max_element();
        let gaps = (self.ambient - other.ambient).abs()
            + (self.key - other.key).abs()
            + (self.sun - other.sun).abs();
        gaps.max_element() + turn
    }

    /// The least-squares fit to an ambient cube.
    fn fit(faces: [Vec3; 6], sun: Vec3) -> Self {
        let gradient = Vec3::from_array(array::from_fn(|axis| {
            (faces[axis * 2] - faces[axis * 2 + 1]).element_sum()
        }));
        let towards = gradient.normalize_or(Vec3::Y);
        let cosines: [f32; 6] = array::from_fn(|face| face_normal(face).dot(towards).max(0.0));
        let (mean, mean_cosine) =
            (faces.iter().sum::<Vec3>() / 6.0, cosines.iter().sum::<f32>() / 6.0);
        let covariance: Vec3 =
            faces.iter().zip(cosines).map(|(face, cosine)| face * (cosine - mean_cosine)).sum();
        // Where light is even its direction is noise, so the key fades out.
        let certainty = 1f32.min(gradient.length() * 10.0);
        let key = covariance * certainty / (1.0 - 6.0 * mean_cosine * mean_cosine);
        let key = key.max(Vec3::ZERO).min(mean / mean_cosine);
        Self { ambient: mean - key * mean_cosine, key, towards, sun }
    }
}

pub(crate) fn face_normal(face: usize) -> Vec3 {
    Vec3::AXES[face / 2] * if face.is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// Takes values from the front of some bytes.
fn take<T: Pod>(bytes: &mut &[u8], count: usize) -> Option<Vec<T>> {
    let own = bytes.split_off(..count.checked_mul(size_of::<T>())?)?;
    Some(own.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
}

impl LightProbes {
    /// `None` if they are damaged.
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let (charge, bytes) = (Charge::new(bytes.len()), &mut bytes);
        let Header { counts, depth_maps, spacing, sun } = take(bytes, 1)?[0];
        let [x, y, z] = counts.map(|count| take::<f32>(bytes, count as usize));
        let axes = [x?, y?, z?];
        let count = axes.iter().try_fold(1usize, |count, axis| count.checked_mul(axis.len()))?;
        let (probes, depth_maps) =
            (take::<Probe>(bytes, count)?, take(bytes, depth_maps as usize)?);
        let is_rising = |axis: &Vec<f32>| axis.len() > 1 && axis.is_sorted_by(|a, b| a < b);
        let mut numbers = axes.iter().flatten().chain(bytemuck::cast_ref::<_, [f32; 9]>(&sun));
        let is_sound = axes.iter().all(is_rising)
            && numbers.all(|it| it.abs() < 1e12)
            && (1e-12..1e12).contains(&spacing)
            && probes.iter().all(|it| usize::from(it.depth_map) < depth_maps.len());
        let sun = (sun.direction != Vec3::ZERO).then_some(sun);
        is_sound.then_some(Self { spacing, axes, probes, depth_maps, sun, charge })
    }

    #[cfg(feature = "cook")]
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = Header {
            counts: self.axes.each_ref().map(|axis| axis.len() as u32),
            depth_maps: self.depth_maps.len() as u32,
            spacing: self.spacing,
            sun: self.sun.unwrap_or_default(),
        };
        let axes = self.axes.concat();
        let parts: [&[u8]; 4] = [
            bytemuck::bytes_of(&header),
            bytemuck::cast_slice(&axes),
            bytemuck::cast_slice(&self.probes),
            bytemuck::cast_slice(&self.depth_maps),
        ];
        parts.concat()
    }

    /// A probe's depth map, given how far along its face's axis each ray gets.
    #[cfg(feature = "cook")]
    pub fn depth_map(spacing: f32, depth: impl Fn(Vec3) -> f32) -> DepthMap {
        array::from_fn(|face| {
            array::from_fn(|at| {
                let across = |step: usize| step as f32 * 2.0 / (DEPTH_SIDE - 1) as f32 - 1.0;
                let mut ray = face_normal(face);
                ray[(face / 2 + 1) % 3] = across(at % DEPTH_SIDE);
                ray[(face / 2 + 2) % 3] = across(at / DEPTH_SIDE);
                (DEPTH_RANGE * spacing / depth(ray)).round() as u8
            })
        })
    }

    fn corners(&self) -> [Vec3; 2] {
        let axes = self.axes.each_ref();
        [axes.map(|it| it[0]), axes.map(|it| it[it.len() - 1])].map(Vec3::from)
    }

    /// 1 within the grid, and less outside it. A thing that is wider than the level is not in it.
    pub fn influence(&self, point: Vec3, width: f32) -> f32 {
        let [low, high] = self.corners();
        let outside = point.distance(point.max(low).min(high)) / (FADE * self.spacing);
        if width > low.distance(high) { 0.0 } else { 0f32.max(1.0 - outside) }
    }

    pub fn sample(&self, point: Vec3) -> ProbeLight {
        let [low, high] = self.corners();
        let point = point.max(low).min(high);
        let cell: [usize; 3] = array::from_fn(|axis| {
            let planes = &self.axes[axis];
            planes.partition_point(|&it| it <= point[axis]).clamp(1, planes.len() - 1) - 1
        });
        let plane = |axis: usize, step: usize| self.axes[axis][cell[axis] + step];
        let sizes = Vec3::from_array(array::from_fn(|axis| plane(axis, 1) - plane(axis, 0)));
        let corners: [(&Probe, f32); 8] = array::from_fn(|corner| {
            let steps = [corner & 1, corner >> 1 & 1, corner >> 2];
            let [x, y, z] = array::from_fn(|axis| cell[axis] + steps[axis]);
            let probe = &self.probes[(z * self.axes[1].len() + y) * self.axes[0].len() + x];
            let offset = point - Vec3::from_array(array::from_fn(|it| plane(it, steps[it])));
            let trilinear = (1.0 - offset.abs() / sizes).element_product();
            (probe, (trilinear * self.visibility(probe, offset)).max(1e-20))
        });
        // In integers, which a small CPU sums far sooner.
        let scale = 65536.0 / corners.iter().map(|it| it.1).sum::<f32>();
        let mut sums = [0u32; 21];
        for (probe, weight) in corners {
            let (bytes, weight) = (bytemuck::bytes_of(probe), (weight * scale) as u32);
            sums.iter_mut().zip(bytes).for_each(|(sum, &byte)| *sum += u32::from(byte) * weight);
        }
        let color = |at: usize| {
            Vec3::from_array(array::from_fn(|it| sums[at * 3 + it] as f32))
                * (2.0 / 255.0 / 65536.0)
        };
        ProbeLight::fit(array::from_fn(color), color(6))
    }

    /// 1 if the probe sees the point at this offset from it, and quickly less behind what it sees.
    fn visibility(&self, probe: &Probe, offset: Vec3) -> f32 {
        let axis = offset.abs().max_position();
        let along = offset[axis].abs().max(1e-20);
        let map = &self.depth_maps[usize::from(probe.depth_map)];
        let face = &map[axis * 2 + usize::from(offset[axis] < 0.0)];
        let last = (DEPTH_SIDE - 1) as f32;
        let across = Vec2::new(offset[(axis + 1) % 3], offset[(axis + 2) % 3]);
        let at = (across / along + 1.0) * (last / 2.0);
        let [x, y] = at.to_array().map(|it| (it as usize).min(DEPTH_SIDE - 2));
        let row = |y: usize| {
            let [left, right] = [x, x + 1].map(|x| f32::from(face[y * DEPTH_SIDE + x]));
            left + (right - left) * (at.x - x as f32)
        };
        let inverse = row(y) + (row(y + 1) - row(y)) * (at.y - y as f32);
        let (reach, range) = (along * inverse, DEPTH_RANGE * self.spacing);
        if reach <= range {
            return 1.0;
        }
        let behind = offset.length() * (1.0 - range / reach) / (0.1 * self.spacing.min(1.0));
        (1.0 + behind.min(1e3).powi(6)).recip()
    }
}
