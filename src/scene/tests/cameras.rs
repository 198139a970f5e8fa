//! Lenses, tracking, and the way between the world and pixels.

use super::*;

/// At a depth of one metre it shows two metres of height.
fn lens() -> Camera {
    Camera::perspective(FRAC_PI_2, 1.0, 101.0)
}

fn projector_at_origin(camera: Camera, viewport: Viewport) -> Projector {
    let mut scene = Scene::new();
    let camera = scene.add_camera(camera).id();
    scene.projector(camera, viewport).unwrap()
}

fn pixel(scene: &Scene, camera: NodeId, point: Vec3) -> Vec3 {
    scene.projector(camera, viewport()).unwrap().project(point).unwrap().with_z(0.0)
}

fn middle() -> Vec3 {
    (SCREEN / 2.0).extend(0.0)
}

#[test]
fn each_lens_maps_points_to_pixels_and_back() {
    let (min, max) = (Vec2::new(1.0, -1.0), Vec2::new(3.0, 0.0));
    for (camera, point, expected) in [
        (lens(), v(1.0, -1.0, -1.0), v(600.0, 0.0, 0.0)),
        (lens(), v(202.0, 101.0, -101.0), v(800.0, 400.0, 1.0)),
        (Camera::frustum(min, max, 1.0, 3.0), v(3.0, 0.0, -3.0), v(0.0, 400.0, 1.0)),
        (Camera::orthographic(4.0, 0.0, 10.0), v(2.0, 1.0, -5.0), v(600.0, 300.0, 0.5)),
        (Camera::orthographic_box(min, max, -1.0, 1.0), v(2.0, -1.0, 1.0), v(400.0, 0.0, 0.0)),
        (Camera::two_d(), v(30.0, 20.0, 500.0), v(30.0, 20.0, 0.25)),
        (Camera::custom(Mat4::IDENTITY), v(0.5, 0.5, 0.5), v(600.0, 300.0, 0.75)),
    ] {
        let projector = projector_at_origin(camera, viewport());
        let projected = projector.project(point).unwrap();
        assert!(projected.abs_diff_eq(expected, 1e-3), "{camera:?}: {projected}");
        assert_near(projector.unproject(expected), point);
    }
}

#[test]
fn pixels_count_from_the_screens_corner_not_the_viewports() {
    let viewport = Viewport::new(100, -50, 200, 100);
    let projector = projector_at_origin(lens(), viewport);
    assert_near(projector.project(Vec3::NEG_Z).unwrap(), v(200.0, 0.0, 0.0));
    assert_near(projector.ray(Vec2::new(300.0, 0.0)).origin(), v(2.0, 0.0, -1.0));
    assert!(
        viewport.contains(Vec2::new(100.0, -50.0)) && !viewport.contains(Vec2::new(300.0, 0.0))
    );
}

#[test]
fn a_point_behind_or_beside_the_eye_has_no_pixel() {
    let projector = projector_at_origin(lens(), viewport());
    assert_eq!([Vec3::Z, Vec3::X, Vec3::NAN].map(|point| projector.project(point)), [None; 3]);
}

#[test]
fn rays_fan_out_in_perspective_and_run_parallel_without_it() {
    let top = Vec2::new(400.0, 400.0);
    for far in [101.0, 1e7, f32::INFINITY] {
        let ray =
            projector_at_origin(Camera::perspective(FRAC_PI_2, 0.01, far), viewport()).ray(top);
        assert_near(ray.origin() * 100.0, v(0.0, 1.0, -1.0));
        assert_near(ray.direction(), v(0.0, 1.0, -1.0).normalize());
    }
    let ray = projector_at_origin(Camera::orthographic(4.0, 1.0, 9.0), viewport()).ray(top);
    assert_near(ray.origin(), v(0.0, 2.0, -1.0));
    assert_near(ray.direction(), Vec3::NEG_Z);
}

#[test]
fn an_infinite_far_plane_clips_nothing() {
    let projector = projector_at_origin(Camera::perspective(1.0, 0.1, f32::INFINITY), viewport());
    assert!(projector.project(Vec3::NEG_Z * 1e30).unwrap().z < 1.0);
}

#[test]
fn a_camera_that_looks_down_plus_z_sees_plus_x_on_its_left() {
    let mut scene = Scene::new();
    let camera = scene.add_camera(lens()).look_at(Vec3::Z).id();
    assert_near(pixel(&scene, camera, v(1.0, 0.0, 1.0)), v(200.0, 200.0, 0.0));
}

#[test]
fn scale_neither_zooms_nor_mirrors_the_view() {
    let (mut scene, _, camera) = family(Quat::IDENTITY, v(-3.0, 2.0, 5.0));
    scene.node_mut(camera).set_camera(lens());
    assert_near(pixel(&scene, camera, v(11.0, 0.5, -1.0)), v(600.0, 300.0, 0.0));
}

#[test]
fn a_camera_tracks_a_node_until_that_is_removed() {
    let (mut scene, parent, target) = family(askew(), Vec3::ONE);
    let camera = scene.add_camera(lens().with_target(Target::Node(target))).id();
    for place in [v(3.0, 1.0, 4.0), v(-5.0, -9.0, 0.0)] {
        scene.node_mut(parent).set_position(place);
        assert_near(pixel(&scene, camera, place), middle());
        let above = pixel(&scene, camera, place + Vec3::Y) - middle();
        assert_near(above.normalize(), Vec3::Y);
    }
    assert_eq!(scene.node(camera).rotation(), Quat::IDENTITY);
    scene.remove(parent);
    scene.add_node().set_position(Vec3::X);
    assert_near(pixel(&scene, camera, Vec3::NEG_Z), middle());
}

#[test]
fn tracking_holds_straight_down_straight_up_and_at_the_eye() {
    let (mut scene, eye) = (Scene::new(), v(1.0, 2.0, 3.0));
    for (offset, ahead) in
        [(Vec3::NEG_Y, Vec3::NEG_Y), (Vec3::Y, Vec3::Y), (Vec3::ZERO, Vec3::NEG_Z)]
    {
        let node = scene.add_node().set_position(eye + offset).id();
        for target in [Target::Point(eye + offset), Target::Node(node)] {
            let camera = scene.add_camera(lens().with_target(target)).set_position(eye).id();
            assert_near(pixel(&scene, camera, eye + ahead + Vec3::X), v(600.0, 200.0, 0.0));
        }
    }
}

#[test]
fn a_lens_that_cannot_work_names_the_cause() {
    for (camera, cause) in [
        (Camera::perspective(1.0, 0.0, 10.0), "near plane is 0"),
        (Camera::perspective(1.0, f32::NAN, 10.0), "near plane is NaN"),
        (Camera::perspective(1.0, 2.0, 2.0), "far plane is 2"),
        (Camera::perspective(60.0, 0.1, 10.0), "field of view is 60"),
        (Camera::perspective(0.0, 0.1, 10.0), "field of view is 0"),
        (Camera::frustum(Vec2::ZERO, Vec2::ONE, -1.0, 10.0), "near plane is -1"),
        (Camera::frustum(Vec2::ONE, Vec2::ONE, 1.0, 10.0), "no volume"),
        (Camera::orthographic(0.0, 0.0, 1.0), "no volume"),
        (Camera::orthographic(1.0, 0.0, f32::INFINITY), "no volume"),
        (Camera::orthographic_box(Vec2::ZERO, Vec2::ONE, 1.0, 1.0), "no volume"),
        (Camera::custom(Mat4::ZERO), "no volume"),
        (Camera::custom(Mat4::NAN), "no volume"),
    ] {
        assert_refused(camera.projection(SCREEN), cause);
    }
    assert_refused(lens().projection(Vec2::new(800.0, 0.0)), "800x0");
}

#[test]
fn a_node_that_cannot_see_names_the_cause() {
    let mut scene = Scene::new();
    let plain = scene.add_node().id();
    let lost = scene.add_camera(lens()).set_position(Vec3::NAN).id();
    let flat = scene.add_camera(lens()).set_scale(Vec3::ZERO).id();
    for (id, cause) in [(plain, "not a camera"), (lost, "NaN"), (flat, "scaled to zero")] {
        assert_refused(scene.projector(id, viewport()), cause);
    }
    scene.remove(lost);
    assert_refused(scene.projector(lost, viewport()), "was removed");
}
