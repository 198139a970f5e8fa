//! Moving and turning in each space, and setting a pose in the world.

use super::*;

fn turned_left() -> Quat {
    Quat::from_rotation_y(FRAC_PI_2)
}

#[test]
fn each_space_gives_a_translation_its_axes() {
    for (space, expected) in [
        (Space::Local, v(10.0, 2.0, 0.0)),
        (Space::Parent, v(10.0, 0.0, -2.0)),
        (Space::World, v(11.0, 0.0, 0.0)),
    ] {
        let (mut scene, _, child) = family(turned_left(), Vec3::splat(2.0));
        let mut node = scene.node_mut(child);
        node.set_scale(Vec3::splat(7.0)).roll(FRAC_PI_2, Space::Local).translate(Vec3::X, space);
        assert_near(node.as_node().world_position(), expected);
    }
}

#[test]
fn world_translation_is_a_displacement_not_a_destination() {
    for scale in scales() {
        let (mut scene, _, child) = family(askew(), scale);
        scene.node_mut(child).translate(Vec3::Y, Space::World).translate(Vec3::Y, Space::World);
        assert_near(scene.node(child).world_position(), v(10.0, 2.0, 0.0));
    }
}

#[test]
fn positive_angles_raise_the_nose_turn_left_and_bank_left() {
    let mut scene = Scene::new();
    assert_near(scene.add_node().pitch(FRAC_PI_2, Space::Local).as_node().forward(), Vec3::Y);
    assert_near(scene.add_node().yaw(FRAC_PI_2, Space::Local).as_node().forward(), Vec3::NEG_X);
    assert_near(scene.add_node().roll(FRAC_PI_2, Space::Local).as_node().up(), Vec3::NEG_X);
}

#[test]
fn each_space_gives_a_turn_its_axis_and_the_node_stays_on_the_spot() {
    for (space, axis) in
        [(Space::Local, Vec3::Y), (Space::Parent, Vec3::NEG_Z), (Space::World, Vec3::X)]
    {
        let (mut scene, _, child) = family(turned_left(), Vec3::ONE);
        let mut node = scene.node_mut(child);
        let before =
            node.set_position(Vec3::Y).roll(FRAC_PI_2, Space::Local).as_node().world_rotation();
        let node = node.pitch(0.6, space).as_node();
        assert_same_rotation(node.world_rotation(), Quat::from_axis_angle(axis, 0.6) * before);
        assert_near(node.world_position(), v(10.0, 1.0, 0.0));
    }
}

#[test]
fn a_world_turn_goes_the_same_way_under_a_mirrored_parent() {
    for scale in [v(-1.0, 1.0, 1.0), v(2.0, -2.0, -2.0), Vec3::NEG_ONE] {
        let (mut scene, _, child) = family(askew(), scale);
        let mut node = scene.node_mut(child);
        let before = node.set_rotation(askew()).as_node().forward();
        let after = node.yaw(0.8, Space::World).as_node().forward();
        assert_near(after, Quat::from_rotation_y(0.8) * before);
    }
}

#[test]
fn world_setters_read_back_under_any_parent() {
    let rotation = Quat::from_rotation_x(2.5);
    for scale in scales() {
        let (mut scene, _, child) = family(askew(), scale);
        scene.node_mut(child).set_world_position(v(1.0, 2.0, 3.0)).set_world_rotation(rotation);
        assert_near(scene.node(child).world_position(), v(1.0, 2.0, 3.0));
        assert_same_rotation(scene.node(child).world_rotation(), rotation);
        assert_eq!(scene.node(child).world_scale(), scale);

        let matrix = Mat4::from_scale_rotation_translation(v(1.0, 2.0, 3.0), rotation, Vec3::Z);
        scene.node_mut(child).set_world_matrix(matrix);
        assert_same_matrix(scene.node(child).world_matrix(), matrix);
    }
}

#[test]
fn points_convert_between_local_and_world_space() {
    let (scene, _, child) = family(turned_left(), v(2.0, 3.0, -4.0));
    assert_near(scene.node(child).local_to_world(Vec3::ONE), v(6.0, 3.0, -2.0));
    assert_near(scene.node(child).world_to_local(v(6.0, 3.0, -2.0)).unwrap(), Vec3::ONE);
}

#[test]
fn under_a_flattened_ancestor_there_is_no_way_back_from_the_world() {
    // Once turned, the determinant is rounding error and not zero.
    for rotation in [Quat::IDENTITY, askew()] {
        let (mut scene, _, child) = family(rotation, v(1.0, 0.0, 1.0));
        scene.node_mut(child).set_rotation(rotation);
        let grandchild = add_child(&mut scene, child);
        let mut node = scene.node_mut(grandchild);
        assert_eq!(node.as_node().world_to_local(Vec3::ONE), None);
        node.set_world_position(Vec3::ONE).translate(Vec3::ONE, Space::World).look_at(Vec3::ONE);
        node.set_world_matrix(Mat4::from_translation(Vec3::ONE));
        assert_eq!(node.as_node().matrix(), Mat4::IDENTITY);
        assert_refused(scene.add_node().set_parent(child, Keep::World), "scaled to zero");
    }
}

#[test]
fn a_very_small_or_thin_parent_is_not_flat() {
    for scale in [Vec3::splat(1e-6), v(1000.0, 1e-4, 1000.0)] {
        let (scene, _, child) = family(Quat::IDENTITY, scale);
        let local = scene.node(child).world_to_local(v(10.0, scale.y, 0.0));
        assert_near(local.unwrap(), Vec3::Y);
    }
}

#[test]
fn a_rotation_stays_unit_through_many_turns_and_bad_input() {
    let mut scene = Scene::new();
    let mut node = scene.add_node();
    (0..100_000).for_each(|_| _ = node.rotate(askew(), Space::Local));
    assert!((node.as_node().rotation().length() - 1.0).abs() < 1e-5);
    assert_same_rotation(node.set_rotation(askew() * 3.0).as_node().rotation(), askew());
    assert_eq!(node.set_rotation(askew() * 0.0).as_node().rotation(), Quat::IDENTITY);
}
