//! Compares views, lenses and projected points with GLU's.

use crate::compare;
use palmlight::{Aim, Camera, Mat4, MatrixStack, Projector, Scene, Space, Vec2, Viewport};
use serde::Deserialize;
use std::path::Path;

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    look_at: Vec<LookAt>,
    perspective: Vec<Perspective>,
    ortho: Vec<Volume>,
    frustum: Vec<Volume>,
    project: Vec<Projected>,
    unproject: Vec<Projected>,
}

#[derive(Deserialize)]
struct LookAt {
    eye: [f32; 3],
    center: [f32; 3],
    up: [f32; 3],
    matrix: [f32; 16],
}

#[derive(Deserialize)]
struct Perspective {
    fovy_degrees: f32,
    aspect: f32,
    near: f32,
    far: f32,
    matrix: [f32; 16],
}

#[derive(Deserialize)]
struct Volume {
    left: f32,
    right: f32,
    bottom: f32,
    top: f32,
    near: f32,
    far: f32,
    matrix: [f32; 16],
}

#[derive(Deserialize)]
struct Projected {
    view: [f32; 16],
    projection: [f32; 16],
    viewport: (i32, i32, u32, u32),
    world: [f32; 3],
    window: [f32; 3],
}

/// Returns how many vectors it checked.
pub fn check(dir: &Path) -> usize {
    let file: File = crate::read(&dir.join("glu/vectors.json")).unwrap_or_default();
    each("look_at", &file.look_at, LookAt::check)
        + each("perspective", &file.perspective, Perspective::check)
        + each("ortho", &file.ortho, |case, what| case.check(Camera::orthographic_box, what))
        + each("frustum", &file.frustum, |case, what| case.check(Camera::frustum, what))
        + each("project", &file.project, |case, what| {
            let window = case.projector().project(case.world.into()).expect(what);
            compare::vector(window, case.window, what);
            // Beside hundreds of pixels, an error in depth would pass unseen.
            compare::numbers([window.z], [case.window[2]], what);
        })
        + each("unproject", &file.unproject, |case, what| {
            compare::vector(case.projector().unproject(case.window.into()), case.world, what);
        })
}

fn each<T>(kind: &str, cases: &[T], check: impl Fn(&T, &str)) -> usize {
    for (number, case) in cases.iter().enumerate() {
        check(case, &format!("{kind} {number}"));
    }
    cases.len()
}

impl LookAt {
    fn check(&self, what: &str) {
        let (eye, center, up) = (self.eye.into(), self.center.into(), self.up.into());
        let stacked = MatrixStack::new().look_at(eye, center, up).top();
        compare::numbers(stacked.to_cols_array(), self.matrix, &format!("{what} on a stack"));

        let mut scene = Scene::new();
        let mut camera = scene.add_camera(Camera::two_d());
        camera.set_position(eye).aim_at(center, Space::World, Aim::Up(up, Space::World));
        let camera = camera.id();
        let view = scene.projector(camera, Viewport::new(0, 0, 1, 1)).expect(what).view();
        compare::numbers(view.to_cols_array(), self.matrix, &format!("{what} on a camera"));
    }
}

impl Perspective {
    fn check(&self, what: &str) {
        let camera = Camera::perspective(self.fovy_degrees.to_radians(), self.near, self.far);
        let matrix = camera.projection(Vec2::new(self.aspect, 1.0)).expect(what);
        compare::numbers(matrix.to_cols_array(), self.matrix, what);
    }
}

impl Volume {
    fn check(&self, lens: fn(Vec2, Vec2, f32, f32) -> Camera, what: &str) {
        let (min, max) = (Vec2::new(self.left, self.bottom), Vec2::new(self.right, self.top));
        let matrix = lens(min, max, self.near, self.far).projection(Vec2::ONE).expect(what);
        compare::numbers(matrix.to_cols_array(), self.matrix, what);
    }
}

impl Projected {
    fn projector(&self) -> Projector {
        let [view, projection] = [&self.view, &self.projection].map(Mat4::from_cols_array);
        let (x, y, width, height) = self.viewport;
        Projector::new(view, projection, Viewport::new(x, y, width, height))
    }
}
