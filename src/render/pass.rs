//! A pass: one picture, into one view.

use super::draw_list::{Handedness, PassConstants};
use crate::scene::Optics;
use crate::{Color, Fog, Layers, Plane};
use glam::{Mat4, Vec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PassKind {
    /// What a camera sees.
    Camera,
    /// What it would see in a mirror that lies in this plane of the world.
    Mirror(Plane),
}

impl PassKind {
    /// From a camera's view matrix to the one that it draws with.
    pub fn view(self, camera: Mat4) -> Mat4 {
        match self {
            Self::Camera => camera,
            Self::Mirror(mirror) => camera * Mat4::from(mirror.reflection()),
        }
    }
}

/// How a picture lies on its target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    /// Turns clip space.
    pub placement: Mat4,
    /// The viewport's height in the target's own pixels.
    pub height: f32,
    /// The key of the target's image, unless it is the screen.
    pub target: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pass {
    pub kind: PassKind,
    /// The layers that it draws.
    pub mask: Layers,
    pub view: Mat4,
    pub projection: Mat4,
    pub fit: Fit,
    pub ambient: Color,
    pub fog: Option<Fog>,
    pub time: f64,
}

impl Pass {
    /// One that draws in clip space, with no light or fog.
    pub fn plain(fit: Fit) -> Self {
        let (view, projection) = (Mat4::IDENTITY, Mat4::IDENTITY);
        Self {
            kind: PassKind::Camera,
            mask: Layers::ALL,
            view,
            projection,
            fit,
            ambient: Color::BLACK,
            fog: None,
            time: 0.0,
        }
    }

    /// One that is never drawn, for preloading.
    pub fn unseen() -> Self {
        let projection = glam::camera::rh::proj::opengl::perspective(1.0, 1.0, 1.0, 2.0);
        Self {
            projection,
            ..Self::plain(Fit { placement: Mat4::IDENTITY, height: 1.0, target: None })
        }
    }

    pub fn optics(&self, largest_point: f32) -> Optics {
        let Fit { placement, height, .. } = self.fit;
        let points_are_upright = placement.x_axis.x > 0.0 && placement.y_axis.y > 0.0;
        Optics { points_are_upright, largest_point, ..Optics::new(&self.projection, height) }
    }

    /// `None` if nothing can be seen.
    pub fn constants(&self) -> Option<PassConstants> {
        let (view, projection) = match self.kind {
            PassKind::Camera => (self.view, self.projection),
            PassKind::Mirror(mirror) => {
                let view = self.kind.view(self.view);
                (
                    view,
                    oblique(self.projection, view.inverse().transpose() * mirror.coefficients())?,
                )
            }
        };
        let [x, y, w] = [0, 1, 3].map(|row| self.projection.row(row));
        let projection = self.fit.placement * projection;
        (view.is_finite() && projection.is_finite()).then(|| PassConstants {
            view,
            projection,
            view_projection: projection * view,
            viewport_uv: Mat4::from_cols((w + x) * 0.5, (w - y) * 0.5, Vec4::ZERO, w).transpose(),
            handedness: handedness_of(&self.projection).then(self.fit.placement.determinant()),
            pixels_a_metre: self.optics(0.0).pixels_a_metre,
            ambient: self.ambient,
            fog: self.fog,
            time: self.time,
            target: self.fit.target,
        })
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

/// Oblique near-plane clipping, to a plane of the camera's space: it hides what lies behind a mirror,
/// since ES 2.0 has no clip planes. `None` if the camera looks at the mirror's back.
fn oblique(projection: Mat4, plane: Vec4) -> Option<Mat4> {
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
