//! Many small sprites in one mesh that never changes, and the rule that places them each frame.
//!
//! A sprite is one point, or four vertices that share a position: its root. The second UV is a
//! corner's offset across and up, or a point's width. ES 2.0 applies the rule in its vertex shader;
//! [`BillboardExpander`] is the same rule for the CPU.

use super::{Color, Geometry, Mesh, Topology};
use crate::kernels::{Expansion, Sprites, Sway, Thinning, Tiling, Unit};
use glam::{Affine3, Vec2, Vec3, Vec4};

/// So that 16-bit indices reach every corner.
pub(crate) const MAX_SPRITES: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SpriteBatch {
    /// How many of the first sprites are drawn.
    pub count: usize,
    pub mode: BillboardMode,
    pub sway: Option<Sway>,
    pub thinning: Option<Thinning>,
    pub tiling: Option<Tiling>,
    /// For particles, which may share a draw with others: the width of the widest.
    pub particle_width: Option<f32>,
    /// Whether its quads may be turned in their own plane. They then neither sway nor thin out.
    pub is_turned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BillboardMode {
    FacingCamera,
    /// Its up is this vector, and it turns about that.
    Along(Vec3),
}

impl SpriteBatch {
    pub fn new(count: usize, mode: BillboardMode) -> Self {
        Self {
            count,
            mode,
            sway: None,
            thinning: None,
            tiling: None,
            particle_width: None,
            is_turned: false,
        }
    }
}

/// Expands a batch's sprites to face one camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BillboardExpander {
    pub sprite_batch: SpriteBatch,
    pub right: Vec3,
    pub up: Vec3,
    /// Gives the divisor of a point's width from its position.
    pub depth: Vec4,
    /// The pixels that a unit covers where that divisor is 1.
    pub pixels: f32,
}

impl BillboardExpander {
    /// `camera` is the camera's pose in the mesh's space.
    pub fn new(
        sprite_batch: SpriteBatch,
        camera: &Affine3,
        depth: Vec4,
        pixels_a_metre: f32,
    ) -> Self {
        let axes = camera.matrix3;
        let [across, above, back] =
            [axes.x_axis, axes.y_axis, axes.z_axis].map(Vec3::normalize_or_zero);
        let (right, up) = match sprite_batch.mode {
            BillboardMode::FacingCamera => (across, above),
            BillboardMode::Along(up) => {
                // Seen from straight above, the top of the picture still says which way is ahead.
                let towards = back - above * back.dot(up.normalize_or_zero());
                (up.cross(towards).normalize_or(across), up)
            }
        };
        Self { sprite_batch, right, up, depth, pixels: pixels_a_metre / axes.y_axis.length() }
    }

    /// Appends each vertex's position, and after a point's its width in pixels.
    pub fn expand(&self, geometry: &Geometry, out: &mut Vec<f32>) {
        let Self {
            sprite_batch: SpriteBatch { count, sway, thinning, tiling, is_turned, .. },
            right,
            up,
            depth,
            pixels,
        } = *self;
        let (shape, roots) = (geometry.sprite_shape(), geometry.positions());
        let sprites = Sprites {
            shape,
            roots: &roots[..roots.len().min(count * shape.vertices())],
            corners: geometry.second_uvs(),
            colors: bytemuck::cast_slice(geometry.colors()),
        };
        if is_turned && shape == crate::kernels::Shape::Quad {
            let corners = sprites.roots.iter().zip(sprites.corners);
            return out.extend(
                corners.flat_map(|(root, at)| (root + right * at.x + up * at.y).to_array()),
            );
        }
        let expansion = Expansion { sway, thinning, tiling, right, up, depth, pixels };
        Unit::best().expand_billboards(&expansion, sprites, out);
    }
}

/// One sprite, to be added to a sprite batch's mesh.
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

impl Mesh {
    /// Gives a sprite batch's mesh room for `count` sprites, and not much more, since all of it is uploaded.
    pub(crate) fn reserve_sprites(&mut self, count: usize) {
        /// It grows by this many, so that its indices seldom change.
        const STEP: usize = 16;
        let room = self.geometry().positions().len() / self.geometry().sprite_shape().vertices();
        if !(count..=count + count / 8 + 2 * STEP).contains(&room) {
            let blank = Sprite::new(Vec3::ZERO, Vec2::ZERO, Color::WHITE);
            let filled = self.edit(|geometry| {
                geometry.clear();
                (0..count.next_multiple_of(STEP)).for_each(|_| blank.add_to(geometry));
            });
            debug_assert!(filled.is_ok());
        }
    }
}
