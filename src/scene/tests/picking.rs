//! Rays against meshes and planes, and boxes against what a camera sees.

use super::*;
use crate::math::Frustum;

fn down_z() -> Ray {
    Ray::new(Vec3::ZERO, Vec3::NEG_Z * 5.0)
}

#[test]
fn a_pick_finds_the_nearest_visible_mesh_at_its_world_distance() {
    let mut scene = Scene::new();
    let far = add_cube(&mut scene).set_position(Vec3::Z * -20.0).id();
    let group = scene.add_node().set_scale(v(1.0, -2.0, 4.0)).id();
    let mut near = add_cube(&mut scene);
    let near = near.set_parent(group, Keep::Local).unwrap().set_position(Vec3::Z * -2.0).id();
    add_cube(&mut scene).set_position(Vec3::Z * 2.0);

    let hit = scene.pick(down_z()).unwrap();
    assert_eq!((hit.node(), hit.distance(), hit.point()), (near, 4.0, Vec3::Z * -4.0));
    assert_eq!(hit.normal(), Vec3::Z);
    scene.node_mut(group).set_visible(false);
    assert_eq!(scene.pick(down_z()).unwrap().node(), far);
}

#[test]
fn a_pick_tests_triangles_from_either_side_and_not_boxes() {
    let mut scene = Scene::new();
    scene.add_mesh(&Mesh::sphere(1.0, 16), &Material::lit(Color::WHITE));
    assert_eq!(scene.pick(Ray::new(v(0.9, 0.9, 5.0), Vec3::NEG_Z)), None);
    assert!((scene.pick(down_z()).unwrap().distance() - 1.0).abs() < 0.03);
    assert_eq!(scene.pick(Ray::new(Vec3::ZERO, Vec3::ZERO)), None);
    assert_eq!(scene.pick(Ray::new(Vec3::NAN, Vec3::X)), None);
}

#[test]
fn a_sprite_with_no_thickness_is_picked() {
    let mut scene = Scene::new();
    let mut sprite = scene.add_mesh(&Mesh::quad(Vec2::ONE), &Material::unlit(Color::WHITE));
    let sprite = sprite.set_scale(v(32.0, 16.0, 0.0)).set_position(v(100.0, 50.0, 0.0)).id();
    let camera = scene.add_camera(Camera::two_d()).id();
    let projector = scene.projector(camera, viewport()).unwrap();
    let pick = |x, y| scene.pick(projector.ray(Vec2::new(x, y))).map(|hit| hit.node());
    assert_eq!((pick(115.0, 57.0), pick(117.0, 57.0)), (Some(sprite), None));
}

#[test]
fn the_ray_through_a_points_pixel_meets_that_point() {
    let mut scene = Scene::new();
    let cube = add_cube(&mut scene).set_rotation(askew()).set_scale(v(1.0, 2.0, 3.0)).id();
    let [point, eye] =
        [v(0.3, -0.6, 1.0), v(1.0, 1.0, 5.0)].map(|p| scene.node(cube).local_to_world(p));
    let camera = Camera::perspective(1.0, 0.1, 100.0).with_target(Target::Node(cube));
    let camera = scene.add_camera(camera).set_position(eye).id();
    let projector = scene.projector(camera, viewport()).unwrap();
    let ray = projector.ray(projector.project(point).unwrap().truncate());
    assert_near(scene.pick(ray).unwrap().point(), point);
}

#[test]
fn a_ray_meets_only_a_plane_that_lies_ahead() {
    let meet = |point, normal| down_z().distance_to(Plane::new(point, normal));
    assert_eq!(meet(Vec3::Z * -3.0, Vec3::Z * 9.0), Some(3.0));
    assert_eq!(
        [meet(Vec3::Z, Vec3::Z), meet(Vec3::Y, Vec3::Y), meet(Vec3::ZERO, Vec3::Y)],
        [None; 3]
    );
}

#[test]
fn a_plane_reflects_a_point_to_its_other_side() {
    let reflection = Plane::new(Vec3::X * 2.0, v(1.0, 1.0, 0.0)).reflection();
    assert_near(reflection.transform_point3(Vec3::Z), v(2.0, 2.0, 1.0));
}

#[test]
fn a_frustum_sees_a_box_until_it_is_wholly_past_one_side() {
    let frustum =
        Frustum::new(&Camera::orthographic(2.0, -1.0, 1.0).projection(Vec2::ONE).unwrap());
    let sees = |center: Vec3| frustum.sees(&Bounds::new(center - 1.0, center + 1.0));
    for side in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        assert!(sees(side * 1.9) && !sees(side * 2.1), "{side}");
    }
    assert!(!sees(Vec3::NAN));
}
