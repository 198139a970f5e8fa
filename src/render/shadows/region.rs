//! The part of the world that a shadow map covers.
//!
//! It moves only by whole texels and whole levels of depth, and changes size only when it has to, so that a
//! shadow's edge stays where it is while the camera moves.

use crate::Bounds;
use crate::math::{self, Extent};
use glam::{Affine3, Mat3, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

/// The depths that casters are kept within. The cleared map is at 1.
const DEPTHS: [f32; 2] = [0.02, 0.94];
/// A shadow's edge is never sharper than this many metres, or than a share of all the casters' width.
const FINEST_TEXEL: f32 = 0.02;
const FINEST_SHARE: f32 = 1.0 / 96.0;
/// The share of the shadows' distance at which they begin to fade.
const FADE_START: f32 = 0.7;

/// Across the sun's rays, and along them.
#[derive(Clone, Copy)]
pub(super) struct SunAxes {
    /// Right, up, and back towards the sun.
    pub rotation: Mat3,
    /// Depth grows along this, by 1 for each metre along a ray.
    pub depth: Vec3,
}

impl SunAxes {
    /// `travel` is a unit vector. Depth is measured by height: level ground then has one depth, and the
    /// casters span little of it. Under a low sun that fails, and it is measured along the rays.
    pub fn new(travel: Vec3) -> Self {
        let rotation = Mat3::from_quat(math::facing(travel, Vec3::Y, Vec3::X).unwrap_or_default());
        let by_height = ((-travel.y - 0.15) * 5.0).clamp(0.0, 1.0);
        Self { rotation, depth: travel.lerp(Vec3::Y / travel.y.min(-0.1), by_height) }
    }

    /// From the world to right, up and depth.
    pub fn matrix(&self) -> Affine3 {
        Affine3::from_mat3(
            Mat3::from_cols(self.rotation.x_axis, self.rotation.y_axis, self.depth).transpose(),
        )
    }
}

/// A ball of the world that should have shadows.
#[derive(Clone, Copy)]
pub(super) struct Ball {
    pub center: Vec3,
    pub radius: f32,
}

impl Ball {
    /// Around most of what a camera sees within a distance. Without perspective there is no near and far, so
    /// it is around the casters' depths. Its size does not depend on which way the camera looks.
    pub fn in_view(
        view: &Mat4,
        projection: &Mat4,
        distance: f32,
        casters: impl FnOnce() -> Option<[f32; 2]>,
    ) -> Self {
        let half = Vec2::new(projection.x_axis.x, projection.y_axis.y).abs().recip();
        let (center, radius) = if projection.row(3) == Vec4::W {
            let [near, far] = casters().unwrap_or([0.0; 2]);
            let middle = -projection.w_axis.truncate().xy()
                / Vec2::new(projection.x_axis.x, projection.y_axis.y);
            (middle.extend((near + far) / -2.0), half.extend((far - near) / 2.0).length())
        } else {
            let width = half.max_element().min(2.0) * FADE_START;
            (
                Vec3::NEG_Z * distance / 2.0,
                distance * Vec2::new(FADE_START - 0.5, width).length().max(0.55),
            )
        };
        Self { center: Affine3::from_mat4(*view).inverse().transform_point3(center), radius }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Region {
    /// In the world.
    center: Vec3,
    /// In metres, across the rays.
    side: f32,
    /// The least depth, and how much more the map holds.
    top: f32,
    span: f32,
    /// Whether it holds all the casters, and so need not follow the camera.
    pub is_fitted: bool,
}

/// Keeps a size while that is enough, and not far too much.
fn resize(size: &mut f32, needed: f32, slack: f32) {
    if !(needed..=needed * slack * slack * slack).contains(size) {
        *size = needed * slack;
    }
}

impl Region {
    /// `all` is around the casters, if that is known. `texels` are those of the map that are drawn into.
    pub fn place(&mut self, axes: &SunAxes, all: Option<Bounds>, view: Ball, texels: Vec2) {
        let across = all
            .map(|all| 2.0 * Extent::of(&all).transformed(&axes.matrix()).half.xy().max_element());
        // It stays fitted for longer than it takes to become so, or it could flicker between the two.
        let room = view.radius * if self.is_fitted { 2.5 } else { 2.0 };
        let fitted = all.zip(across).filter(|&(_, across)| across <= room);
        let was_fitted = std::mem::replace(&mut self.is_fitted, fitted.is_some());
        if was_fitted != self.is_fitted {
            self.side = 0.0;
        }
        let wanted = match fitted {
            Some((all, across)) => {
                let softest = FINEST_TEXEL.min(across * FINEST_SHARE) * texels.max_element();
                resize(&mut self.side, (across * 1.04).max(softest).max(1e-6), 1.15);
                all.center()
            }
            None => {
                resize(&mut self.side, view.radius * 2.0, 1.06);
                view.center
            }
        };
        let (texel, offset) =
            (self.side / texels, axes.rotation.transpose() * (wanted - self.center));
        self.center += axes.rotation * ((offset.xy() / texel).round() * texel).extend(offset.z);
        if !self.center.is_finite() {
            self.center = wanted;
        }
    }

    /// Its least and greatest place across the rays.
    pub fn rectangle(&self, axes: &SunAxes) -> [Vec2; 2] {
        let middle = (axes.rotation.transpose() * self.center).xy();
        [middle - self.side / 2.0, middle + self.side / 2.0]
    }

    pub fn hold_depths(&mut self, least: f32, greatest: f32) {
        let share = DEPTHS[1] - DEPTHS[0];
        resize(&mut self.span, ((greatest - least) / share).max(self.side / 16.0), 1.3);
        let [from, to] = DEPTHS.map(|depth| self.top + self.span * depth);
        if !(from <= least && greatest <= to) {
            let (level, wanted) =
                (self.span / 255.0, (least + greatest - self.span * (DEPTHS[0] + DEPTHS[1])) / 2.0);
            self.top += ((wanted - self.top) / level).round() * level;
        }
        if !self.top.is_finite() {
            self.top = least;
        }
    }

    /// The view and the projection that draw the map.
    pub fn matrices(&self, axes: &SunAxes) -> [Mat4; 2] {
        let inverse = axes.rotation.transpose();
        let view = Mat4::from_mat3(inverse) * Mat4::from_translation(-self.center);
        let depth =
            (inverse * axes.depth).extend(axes.depth.dot(self.center) - self.top) * 2.0 / self.span;
        let scale = 2.0 / self.side;
        [
            view,
            Mat4::from_cols(Vec4::X * scale, Vec4::Y * scale, depth - Vec4::W, Vec4::W).transpose(),
        ]
    }

    /// The depth that the width of the widest texel amounts to.
    pub fn texel_depth(&self, texels: Vec2) -> f32 {
        self.side / texels.min_element() / self.span
    }

    /// The distances from the camera between which shadows fade out.
    pub fn fade(&self, projection: &Mat4, distance: f32) -> Option<[f32; 2]> {
        (!self.is_fitted && projection.row(3) != Vec4::W)
            .then_some([distance * FADE_START, distance])
    }
}
