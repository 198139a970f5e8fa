//! Cameras: their lenses, and where they look.

use super::{Layers, NodeId, Projector, Scene};
use crate::{Error, Result, Viewport, math};
use glam::camera::rh::proj::opengl as gl;
use glam::{Affine3, Mat4, Vec2, Vec3, Vec4};
use std::f32::consts::PI;

/// How a camera node sees. The node's scale plays no part.
///
/// A lens that cannot work, such as one with a near plane of zero, gives an error when it is used.
///
/// ```
/// use palmlight::{Camera, Scene, Target, Vec3};
///
/// let mut scene = Scene::new();
/// let player = scene.add_node().id();
/// let lens = Camera::perspective(60f32.to_radians(), 0.1, 100.0);
/// scene.add_camera(lens.with_target(Target::Node(player))).set_position(Vec3::new(0.0, 5.0, 9.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    lens: Lens,
    target: Target,
    mask: Layers,
}

/// What a camera looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// Whatever lies along its node's -Z.
    Ahead,
    /// A point of the world.
    Point(Vec3),
    /// Another node, wherever that goes. Once it is removed, the camera looks ahead.
    Node(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Lens {
    Perspective { fov: f32, near: f32, far: f32 },
    Frustum { min: Vec2, max: Vec2, near: f32, far: f32 },
    Orthographic { height: f32, near: f32, far: f32 },
    Box { min: Vec2, max: Vec2, near: f32, far: f32 },
    Pixels,
    Custom(Mat4),
}

impl Camera {
    fn new(lens: Lens) -> Self {
        Self { lens, target: Target::Ahead, mask: Layers::ALL }
    }

    /// Whether it has perspective, and the numbers that it was made from, if it is of a kind that model files have.
    #[cfg(feature = "cook")]
    pub(crate) fn as_in_a_file(self) -> Option<(bool, [f32; 3])> {
        match self.lens {
            Lens::Perspective { fov, near, far } => Some((true, [fov, near, far])),
            Lens::Orthographic { height, near, far } => Some((false, [height, near, far])),
            _ => None,
        }
    }

    /// A lens with a vertical field of view in radians. Its width follows the viewport's.
    /// `far` may be infinite.
    pub fn perspective(fov: f32, near: f32, far: f32) -> Self {
        Self::new(Lens::Perspective { fov, near, far })
    }

    /// A perspective lens that shows this rectangle of its near plane, as `glFrustum` does.
    pub fn frustum(min: Vec2, max: Vec2, near: f32, far: f32) -> Self {
        Self::new(Lens::Frustum { min, max, near, far })
    }

    /// A lens without perspective that shows `height` metres. Its width follows the viewport's.
    pub fn orthographic(height: f32, near: f32, far: f32) -> Self {
        Self::new(Lens::Orthographic { height, near, far })
    }

    /// A lens without perspective that shows this rectangle, as `glOrtho` does.
    pub fn orthographic_box(min: Vec2, max: Vec2, near: f32, far: f32) -> Self {
        Self::new(Lens::Box { min, max, near, far })
    }

    /// A 2D lens: one unit is a pixel, and the camera's position is the viewport's bottom left.
    /// It sees 1000 units to either side in depth, and a greater Z is in front.
    pub fn two_d() -> Self {
        Self::new(Lens::Pixels)
    }

    /// A projection matrix of your own, with GL's clip depth of -1 to 1.
    pub fn custom(projection: Mat4) -> Self {
        Self::new(Lens::Custom(projection))
    }

    /// Sets what it looks at. Tracking turns the view and not the node, whose +Y stays up.
    #[must_use]
    pub fn with_target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// What it looks at.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Sets the [layers](crate::NodeMut::set_layers) that it draws, which start as all. Lights and fog
    /// apply whatever their layers.
    #[must_use]
    pub fn with_mask(self, mask: Layers) -> Self {
        Self { mask, ..self }
    }

    /// The layers that it draws.
    pub fn mask(&self) -> Layers {
        self.mask
    }

    /// The projection matrix for a viewport of this size.
    pub fn projection(&self, size: Vec2) -> Result<Mat4> {
        if !size.cmpgt(Vec2::ZERO).all() {
            let cause = format!("the viewport is {}x{} pixels", size.x, size.y);
            return Err(Error::argument(cause, "give it a width and a height above zero"));
        }
        let aspect = size.x / size.y;
        let matrix = match self.lens {
            Lens::Perspective { fov, near, far } => {
                check_fov(fov)?;
                check_perspective_depth(near, far)?;
                let mut matrix = gl::perspective(fov, aspect, near, far);
                if far == f32::INFINITY {
                    // Just short of the limit, or rounding would clip what is very far away.
                    matrix.z_axis = Vec4::new(0.0, 0.0, 1e-6 - 1.0, -1.0);
                    matrix.w_axis.z = -2.0 * near;
                }
                matrix
            }
            Lens::Frustum { min, max, near, far } => {
                check_perspective_depth(near, far)?;
                gl::frustum(min.x, max.x, min.y, max.y, near, far)
            }
            Lens::Orthographic { height, near, far } => {
                let half = Vec2::new(aspect, 1.0) * height / 2.0;
                gl::orthographic(-half.x, half.x, -half.y, half.y, near, far)
            }
            Lens::Box { min, max, near, far } => {
                gl::orthographic(min.x, max.x, min.y, max.y, near, far)
            }
            Lens::Pixels => gl::orthographic(0.0, size.x, 0.0, size.y, -1000.0, 1000.0),
            Lens::Custom(matrix) => matrix,
        };
        if !matrix.is_finite() || !matrix.as_dmat4().determinant().is_normal() {
            let cause = format!("the camera sees no volume: {:?}", self.lens);
            return Err(Error::argument(cause, "give it a finite width, height and depth"));
        }
        Ok(matrix)
    }
}

fn check_fov(fov: f32) -> Result<()> {
    if fov > 0.0 && fov < PI {
        return Ok(());
    }
    let cause = format!("the camera's field of view is {fov} radians");
    Err(Error::argument(cause, "keep it between 0 and pi, as in `60f32.to_radians()`"))
}

fn check_perspective_depth(near: f32, far: f32) -> Result<()> {
    if near.is_nan() || near <= 0.0 {
        let cause = format!("the camera's near plane is {near}, where perspective has no depth");
        return Err(Error::argument(cause, "put the near plane above zero, such as at 0.1"));
    }
    if far.is_nan() || far <= near {
        let cause = format!("the camera's far plane is {far}, and its near plane is {near}");
        return Err(Error::argument(cause, "put the far plane past the near one"));
    }
    Ok(())
}

impl Scene {
    /// How a camera node maps the world to a viewport, such as
    /// [`Frame::viewport`](crate::Frame::viewport).
    pub fn projector(&self, camera: NodeId, viewport: Viewport) -> Result<Projector> {
        let lens = self.get(camera).map(|node| (node, node.camera()));
        let (node, lens) = match lens {
            Some((node, Some(lens))) => (node, lens),
            other => {
                let state = if other.is_some() { "is not a camera" } else { "was removed" };
                let cause = format!("the node given as the camera {state}");
                return Err(Error::argument(cause, "pass an id from `Scene::add_camera`"));
            }
        };
        let projection = lens.projection(viewport.size().as_vec2())?;
        let world = node.world();
        let (eye, axes) = (world.translation, world.matrix3);
        let target = match lens.target {
            Target::Ahead => None,
            Target::Point(point) => Some(point),
            Target::Node(id) => self.get(id).map(|target| target.world_position()),
        };
        let facing =
            |direction| math::facing(direction, axes.y_axis, axes.x_axis.normalize_or_zero());
        let rotation =
            target.and_then(|point| facing(point - eye)).or_else(|| facing(-axes.z_axis));
        let Some(rotation) = rotation.filter(|_| eye.is_finite()) else {
            let cause = "the camera's transform is NaN, infinite or scaled to zero";
            return Err(Error::argument(cause, "check what was given to it and to its parents"));
        };
        let view = Affine3::from_quat(rotation.conjugate()) * Affine3::from_translation(-eye);
        Ok(Projector::new(view.into(), projection, viewport))
    }
}
