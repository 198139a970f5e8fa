//! Between the world and the pixels of a viewport.

use crate::{Ray, Viewport};
use glam::{DMat4, DVec3, Mat4, Vec2, Vec3};

/// Maps points of the world to pixels and back. [`Scene::projector`](crate::Scene::projector)
/// gives a camera's.
///
/// ```
/// use palmlight::{Camera, Scene, Vec2, Vec3, Viewport};
///
/// let mut scene = Scene::new();
/// let camera = scene.add_camera(Camera::perspective(1.0, 0.1, 100.0)).id();
/// let projector = scene.projector(camera, Viewport::new(0, 0, 800, 480))?;
/// let middle = Vec2::new(400.0, 240.0);
/// assert_eq!(projector.project(Vec3::NEG_Z).unwrap().truncate(), middle);
/// assert_eq!(projector.ray(middle).direction(), Vec3::NEG_Z);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projector {
    view: Mat4,
    projection: Mat4,
    viewport: Viewport,
}

impl Projector {
    /// A projector from matrices of your own, such as the tops of the matrix stacks.
    pub fn new(view: Mat4, projection: Mat4, viewport: Viewport) -> Self {
        Self { view, projection, viewport }
    }

    /// The matrix from the world to the camera's space.
    pub fn view(&self) -> Mat4 {
        self.view
    }

    /// The matrix from the camera's space to clip space.
    pub fn projection(&self) -> Mat4 {
        self.projection
    }

    /// The pixel where a point appears, with its depth from 0 at the near plane to 1 at the far
    /// one. `None` if the point is behind a camera with perspective.
    pub fn project(&self, point: Vec3) -> Option<Vec3> {
        let clip = self.clip_from_world() * point.as_dvec3().extend(1.0);
        let (origin, size) = self.window();
        (clip.w > 0.0).then(|| (origin + (clip.truncate() / clip.w + 1.0) / 2.0 * size).as_vec3())
    }

    /// The point that appears at a pixel and a depth: the inverse of [`Projector::project`].
    pub fn unproject(&self, pixel_and_depth: Vec3) -> Vec3 {
        self.unproject_exactly(pixel_and_depth).as_vec3()
    }

    /// The ray from the near plane through a pixel, for [`Scene::pick`](crate::Scene::pick).
    pub fn ray(&self, pixel: Vec2) -> Ray {
        // Depth 1 would not do: the far plane may be infinitely far.
        let [near, farther] = [0.0, 0.5].map(|depth| self.unproject_exactly(pixel.extend(depth)));
        Ray::new(near.as_vec3(), (farther - near).as_vec3())
    }

    fn unproject_exactly(&self, pixel_and_depth: Vec3) -> DVec3 {
        let (origin, size) = self.window();
        let device = (pixel_and_depth.as_dvec3() - origin) / size * 2.0 - 1.0;
        self.clip_from_world().inverse().project_point3(device)
    }

    // In f32, inverting a projection with a wide depth range loses whole metres.
    fn clip_from_world(&self) -> DMat4 {
        self.projection.as_dmat4() * self.view.as_dmat4()
    }

    fn window(&self) -> (DVec3, DVec3) {
        (self.viewport.origin().as_dvec2().extend(0.0), self.viewport.size().as_dvec2().extend(1.0))
    }
}
