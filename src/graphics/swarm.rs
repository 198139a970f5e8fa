//! Many small sprites in one mesh that never changes, and the rule that places them each frame.
//!
//! A sprite is one point, or four vertices that share a position: its root. The second UV is a
//! corner's offset across and up, or a point's width. ES 2.0 applies the rule in its vertex shader;
//! [`Placer`] is the same rule for the CPU.

use super::{Color, Geometry, Topology};
use glam::{Affine3, Vec2, Vec3, Vec4};

/// So that 16-bit indices reach every corner.
pub(crate) const MAX_SPRITES: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Swarm {
    /// How many of the first sprites are drawn.
    pub count: usize,
    pub stance: Stance,
    pub sway: Option<Sway>,
    pub thinning: Option<Thinning>,
    pub tiling: Option<Tiling>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stance {
    FacingCamera,
    /// Its up is this vector, and it turns about that.
    Along(Vec3),
}

/// Moves a corner by `lean` for each unit of its height, or a tiled sprite as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sway {
    pub lean: Vec3,
    /// The share of the lean that comes and goes.
    pub gustiness: f32,
    /// Waves for each unit of distance.
    pub waves: Vec3,
    pub phase: f32,
}

/// Shrinks sprites away with distance. Their alpha is then a rank, and the highest go first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Thinning {
    pub center: Vec3,
    pub start: f32,
    pub end: f32,
}

/// Roots run from 0 to 1. They are shifted, wrapped, and spread over a cube around the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tiling {
    pub shift: Vec3,
    pub side: f32,
}

impl Thinning {
    /// A sprite takes an eighth of the ranks to shrink.
    const STEEPNESS: f32 = 8.0;

    /// The rank below which sprites show at this distance.
    pub fn share_at(&self, distance: f32) -> f32 {
        let nearness = ((self.end - distance) / (self.end - self.start)).clamp(0.0, 1.0);
        nearness * nearness * (1.0 + 1.0 / Self::STEEPNESS)
    }
}

impl Swarm {
    pub fn new(count: usize, stance: Stance) -> Self {
        Self { count, stance, sway: None, thinning: None, tiling: None }
    }
}

/// A swarm as one camera sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placer {
    pub swarm: Swarm,
    pub right: Vec3,
    pub up: Vec3,
    /// Gives the divisor of a point's width from its position.
    pub depth: Vec4,
    /// The pixels that a unit covers where that divisor is 1.
    pub pixels: f32,
}

impl Placer {
    /// `camera` is the camera's pose in the mesh's space.
    pub fn new(swarm: Swarm, camera: &Affine3, depth: Vec4, pixels_a_metre: f32) -> Self {
        let axes = camera.matrix3;
        let [across, above, back] =
            [axes.x_axis, axes.y_axis, axes.z_axis].map(Vec3::normalize_or_zero);
        let (right, up) = match swarm.stance {
            Stance::FacingCamera => (across, above),
            Stance::Along(up) => {
                // Seen from straight above, the top of the picture still says which way is ahead.
                let towards = back - above * back.dot(up.normalize_or_zero());
                (up.cross(towards).normalize_or(across), up)
            }
        };
        Self { swarm, right, up, depth, pixels: pixels_a_metre / axes.y_axis.length() }
    }

    /// A sprite's root, its scale, and the direction of its height.
    #[inline]
    fn place(&self, mut root: Vec3, alpha: f32) -> (Vec3, f32, Vec3) {
        let Swarm { sway, thinning, tiling, .. } = &self.swarm;
        let rank = if thinning.is_some() { alpha } else { 0.0 };
        let mut lean = sway.map_or(Vec3::ZERO, |sway| {
            let peak = (fraction(sway.phase - sway.waves.dot(root) + rank * 0.3) * 2.0 - 1.0).abs();
            sway.lean * (1.0 + sway.gustiness * (peak * peak * (6.0 - 4.0 * peak) - 1.0))
        });
        if let Some(tiling) = tiling {
            root = ((root + tiling.shift).map(fraction) - 0.5) * tiling.side
                + std::mem::take(&mut lean);
        }
        let scale = thinning.map_or(1.0, |thinning| {
            ((thinning.share_at(root.distance(thinning.center)) - rank) * Thinning::STEEPNESS)
                .clamp(0.0, 1.0)
        });
        (root, scale, self.up + lean)
    }

    /// Appends each vertex's position, and after a point's its width in pixels.
    pub fn place_all(&self, geometry: &Geometry, out: &mut Vec<f32>) {
        let each = if geometry.topology() == Topology::Points { 1 } else { 4 };
        let roots = geometry.positions().iter().zip(geometry.colors()).step_by(each);
        for ((&root, color), corners) in
            roots.zip(geometry.second_uvs().chunks(each)).take(self.swarm.count)
        {
            let (root, scale, up) = self.place(root, color.a);
            if let &[bottom_left, _, top_right, _] = corners {
                let (left, right) =
                    (self.right * (bottom_left.x * scale), self.right * (top_right.x * scale));
                let (bottom, top) =
                    (root + up * (bottom_left.y * scale), root + up * (top_right.y * scale));
                let corners = [bottom + left, bottom + right, top + right, top + left];
                out.extend_from_slice(corners.map(|corner| corner.to_array()).as_flattened());
            } else {
                let width =
                    corners[0].x * scale * self.pixels / self.depth.dot(root.extend(1.0)).max(1e-3);
                out.extend_from_slice(&root.extend(width.max(1e-3)).to_array());
            }
        }
    }
}

/// `floor` is a library call on these CPUs.
#[inline]
fn fraction(value: f32) -> f32 {
    let rest = value - value as i32 as f32;
    if rest < 0.0 { rest + 1.0 } else { rest }
}

/// One sprite, to be added to a swarm's mesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sprite {
    pub root: Vec3,
    pub size: Vec2,
    /// How far up it the root is, from 0 to 1.
    pub anchor: f32,
    pub color: Color,
    /// What it is lit by, if it is lit.
    pub normal: Option<Vec3>,
    /// Its part of the texture: top left and bottom right.
    pub uvs: [Vec2; 2],
}

impl Sprite {
    /// Centred, unlit, and showing the whole texture.
    pub fn new(root: Vec3, size: Vec2, color: Color) -> Self {
        Self { root, size, anchor: 0.5, color, normal: None, uvs: [Vec2::ZERO, Vec2::ONE] }
    }

    pub fn add_to(&self, geometry: &mut Geometry) {
        let (first, [low, high]) = (geometry.positions().len() as u32, self.uvs);
        let corners = if geometry.topology() == Topology::Points {
            geometry.second_uvs_mut().push(self.size);
            1
        } else {
            for corner in [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y] {
                geometry.second_uvs_mut().push((corner - Vec2::new(0.5, self.anchor)) * self.size);
                geometry.uvs_mut().push(low + (high - low) * Vec2::new(corner.x, 1.0 - corner.y));
            }
            geometry.indices_mut().extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
            4
        };
        for _ in 0..corners {
            geometry.positions_mut().push(self.root);
            geometry.colors_mut().push(self.color);
            geometry.normals_mut().extend(self.normal);
        }
    }
}
