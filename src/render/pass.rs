//! What stays the same through one camera's picture.

use super::lights::Lights;
use crate::scene::Optics;
use crate::{Color, Fog, Light, Plane};
use glam::{Mat4, Vec3, Vec4};

/// Whether a transform turns counter-clockwise triangles clockwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Handedness {
    Kept,
    Mirrored,
}

impl Handedness {
    pub fn then(self, determinant: f32) -> Self {
        if (self == Self::Mirrored) == (determinant < 0.0) { Self::Kept } else { Self::Mirrored }
    }
}

/// The light and air of a pass.
#[derive(Clone, Copy, Debug)]
pub(super) struct Atmosphere {
    pub ambient: Color,
    pub fog: Option<Fog>,
}

/// How a picture lies on its target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    /// Turns clip space.
    pub placement: Mat4,
    /// The viewport's height in the target's own pixels.
    pub height: f32,
}

pub(super) struct Pass {
    pub view: Mat4,
    /// What GL is given: cut at any mirror, and turned to fit the target.
    pub projection: Mat4,
    /// From the camera's space to projective texture coordinates across the viewport.
    pub viewport_uv: Mat4,
    /// That of `projection` alone.
    pub handedness: Handedness,
    pub optics: Optics,
    pub lights: Lights,
    pub atmosphere: Atmosphere,
}

impl Pass {
    /// `None` if nothing can be seen.
    pub fn new(
        (view, projection): (Mat4, Mat4),
        Fit { placement, height }: Fit,
        mirror: Option<Plane>,
        lights: impl Iterator<Item = (Light, Vec3)>,
        atmosphere: Atmosphere,
    ) -> Option<Self> {
        let to_uv = Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0))
            * Mat4::from_scale(Vec3::new(0.5, -0.5, 0.0));
        let viewport_uv = to_uv * projection;
        let optics = Optics {
            points_are_upright: placement.x_axis.x > 0.0 && placement.y_axis.y > 0.0,
            ..Optics::new(&projection, height)
        };
        let handedness = handedness_of(&projection).then(placement.determinant());
        let (view, projection) = match mirror {
            None => (view, projection),
            Some(mirror) => {
                let view = view * Mat4::from(mirror.reflection());
                (view, cut_at(projection, view.inverse().transpose() * mirror.coefficients())?)
            }
        };
        let (projection, lights) = (placement * projection, Lights::choose(lights, &view));
        (view.is_finite() && projection.is_finite()).then_some(Self {
            view,
            projection,
            viewport_uv,
            handedness,
            optics,
            lights,
            atmosphere,
        })
    }

    /// Puts everything at the far plane, wherever that is, and lifts the fog.
    pub fn for_backdrop(&self) -> Self {
        let mut rows = self.projection.transpose();
        rows.z_axis = rows.w_axis * 0.999_995;
        let atmosphere = Atmosphere { fog: None, ..self.atmosphere };
        Self { projection: rows.transpose(), lights: Lights::default(), atmosphere, ..*self }
    }
}

/// An ordinary projection reverses depth, so its determinant is negative. One that does not, such
/// as the identity of a fresh stack, still leaves the picture the right way round.
fn handedness_of(projection: &Mat4) -> Handedness {
    let determinant = projection.determinant();
    let keeps_depth = projection.row(3) == Vec4::W && projection.z_axis.z > 0.0;
    let is_flat_on = projection.z_axis.x == 0.0 && projection.z_axis.y == 0.0;
    if keeps_depth && is_flat_on { Handedness::Kept } else { Handedness::Kept.then(-determinant) }
}

/// Tilts the near plane onto a plane of the camera's space, so that what lies behind a mirror is
/// not seen in it. ES 2.0 has no clip planes. `None` if the camera looks at the mirror's back.
fn cut_at(projection: Mat4, plane: Vec4) -> Option<Mat4> {
    let inverse = projection.inverse();
    let in_clip = inverse.transpose() * plane;
    let far_corner = inverse * Vec4::new(in_clip.x.signum(), in_clip.y.signum(), 1.0, 1.0);
    let reach = plane.dot(far_corner);
    (plane.w < 0.0 && reach > 0.0).then(|| {
        let mut rows = projection.transpose();
        rows.z_axis = plane * (2.0 / reach) - rows.w_axis;
        rows.transpose()
    })
}
