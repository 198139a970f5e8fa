//! Matrix stacks, for drawing without a scene. They live on the CPU, so they have no depth limit.

use crate::{Error, Result, math};
use glam::{Mat4, Quat, Vec3};

/// A matrix that can be saved and restored. Each change applies in the space that the changes
/// before it made, as in classic OpenGL.
///
/// ```
/// use palmlight::{MatrixStack, Vec3};
///
/// let mut stack = MatrixStack::new();
/// stack.translate(Vec3::X).push().scale(Vec3::splat(3.0));
/// assert_eq!(stack.top().transform_point3(Vec3::Y), Vec3::new(1.0, 3.0, 0.0));
/// assert_eq!(stack.pop()?.top().transform_point3(Vec3::Y), Vec3::new(1.0, 1.0, 0.0));
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MatrixStack {
    top: Mat4,
    saved: Vec<Mat4>,
}

impl MatrixStack {
    /// A stack with the identity on top and nothing saved.
    pub fn new() -> Self {
        Self::default()
    }

    /// The current matrix.
    pub fn top(&self) -> Mat4 {
        self.top
    }

    /// How many pushes have not been popped.
    pub fn depth(&self) -> usize {
        self.saved.len()
    }

    /// Saves the current matrix.
    pub fn push(&mut self) -> &mut Self {
        self.saved.push(self.top);
        self
    }

    /// Goes back to the matrix that was saved last. Fails if there is none.
    pub fn pop(&mut self) -> Result<&mut Self> {
        self.top = self.saved.pop().ok_or_else(|| {
            Error::argument(
                "a matrix stack was popped with nothing pushed",
                "pop once for each push",
            )
        })?;
        Ok(self)
    }

    /// Replaces the current matrix.
    pub fn load(&mut self, matrix: Mat4) -> &mut Self {
        self.top = matrix;
        self
    }

    /// Multiplies the current matrix by another, on the right.
    pub fn multiply(&mut self, matrix: Mat4) -> &mut Self {
        self.load(self.top * matrix)
    }

    /// Moves along the current axes.
    pub fn translate(&mut self, delta: Vec3) -> &mut Self {
        self.multiply(Mat4::from_translation(delta))
    }

    /// Turns about the current axes.
    pub fn rotate(&mut self, rotation: Quat) -> &mut Self {
        self.multiply(Mat4::from_quat(super::transform::unit(rotation)))
    }

    /// Stretches the current axes.
    pub fn scale(&mut self, scale: Vec3) -> &mut Self {
        self.multiply(Mat4::from_scale(scale))
    }

    /// Multiplies by a view matrix, as `gluLookAt` does. It stays finite when the view runs along
    /// `up`, and looks along -Z when the target is the eye itself.
    pub fn look_at(&mut self, eye: Vec3, target: Vec3, up: Vec3) -> &mut Self {
        let rotation = math::facing(target - eye, up, Vec3::X).unwrap_or(Quat::IDENTITY);
        self.rotate(rotation.conjugate()).translate(-eye)
    }
}

/// The four stacks that [`Canvas::draw`](crate::Canvas::draw) reads.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MatrixStacks {
    /// From the mesh to the world.
    pub model: MatrixStack,
    /// From the world to the camera.
    pub view: MatrixStack,
    /// From the camera to clip space; see [`Camera::projection`](crate::Camera::projection).
    pub projection: MatrixStack,
    /// Applied to `(u, v, 0, 1)` before each layer's own transform.
    pub texture: MatrixStack,
}

impl MatrixStacks {
    /// Four stacks with the identity on top.
    pub fn new() -> Self {
        Self::default()
    }
}
