//! Turning a node to face a point.

use super::*;

const AIMS: [Aim; 2] = [Aim::ShortestArc, Aim::Up(Vec3::Y, Space::World)];

#[test]
fn a_node_faces_its_target_whatever_it_and_its_parent_are_scaled_by() {
    let target = v(-3.0, 4.0, 5.0);
    for (above, own) in scales().into_iter().flat_map(|above| scales().map(|own| (above, own))) {
        for aim in AIMS {
            let (mut scene, _, child) = family(askew(), above);
            let mut node = scene.node_mut(child);
            let node = node.set_scale(own).aim_at(target, Space::World, aim).as_node();
            assert_near(node.forward(), (target - node.world_position()).normalize());
        }
    }
}

#[test]
fn look_at_keeps_a_node_upright_under_a_rolled_or_mirrored_parent() {
    for scale in [Vec3::ONE, v(1.0, -1.0, 1.0), Vec3::NEG_ONE] {
        let (mut scene, _, child) = family(askew(), scale);
        scene.node_mut(child).look_at(Vec3::ZERO);
        assert_near(scene.node(child).up(), Vec3::Y);
    }
}

#[test]
fn a_target_is_a_point_of_the_space_that_is_named() {
    for (space, forward) in
        [(Space::Local, Vec3::Y), (Space::Parent, Vec3::NEG_Z), (Space::World, Vec3::NEG_X)]
    {
        let (mut scene, _, child) = family(Quat::from_rotation_y(FRAC_PI_2), Vec3::ONE);
        let mut node = scene.node_mut(child);
        node.roll(FRAC_PI_2, Space::Local).aim_at(Vec3::X, space, Aim::ShortestArc);
        assert_near(node.as_node().forward(), forward);
    }
}

#[test]
fn the_shortest_arc_turns_by_the_angle_to_the_target_and_no_more() {
    let mut scene = Scene::new();
    for angle in [1e-4, 0.5, 3.0] {
        let expected = askew() * Quat::from_axis_angle(v(0.6, 0.8, 0.0), angle);
        let mut node = scene.add_node();
        node.set_rotation(askew()).aim_at(expected * Vec3::NEG_Z, Space::World, Aim::ShortestArc);
        assert!(node.as_node().rotation().abs_diff_eq(expected, 1e-5), "{angle}");
    }
}

#[test]
fn a_target_straight_behind_takes_a_half_turn_about_the_nodes_own_y() {
    let mut scene = Scene::new();
    let mut node = scene.add_node();
    node.set_rotation(askew()).aim_at(Vec3::Z, Space::Local, Aim::ShortestArc);
    assert_same_rotation(node.as_node().rotation(), askew() * Quat::from_rotation_y(PI));
}

#[test]
fn a_target_almost_straight_behind_is_not_missed() {
    let mut scene = Scene::new();
    for step in 1..200 {
        let target = askew() * v(step as f32 * 1e-6, 0.0, 1.0) * 3.0;
        let mut node = scene.add_node();
        node.set_rotation(askew()).aim_at(target, Space::World, Aim::ShortestArc);
        assert_near(node.as_node().forward(), target.normalize());
    }
}

#[test]
fn a_node_can_look_straight_down_and_up_and_keeps_its_heading() {
    let mut scene = Scene::new();
    for direction in [Vec3::NEG_Y, Vec3::Y] {
        let mut node = scene.add_node();
        let node = node.yaw(FRAC_PI_2, Space::Local).look_at(direction).as_node();
        assert_near(node.forward(), direction);
        assert_near(node.right(), Vec3::NEG_Z);
    }
}

#[test]
fn an_up_of_no_length_still_aims() {
    let mut scene = Scene::new();
    let mut node = scene.add_node();
    node.aim_at(Vec3::X, Space::World, Aim::Up(Vec3::ZERO, Space::World));
    assert_near(node.as_node().forward(), Vec3::X);
}

#[test]
fn a_target_at_the_node_itself_or_nowhere_changes_nothing() {
    for (scale, aim) in scales().into_iter().flat_map(|scale| AIMS.map(|aim| (scale, aim))) {
        let (mut scene, _, child) = family(askew(), scale);
        let mut node = scene.node_mut(child);
        let here = node.set_position(v(0.1, 7.3, -2.9)).as_node().world_position();
        node.aim_at(here, Space::World, aim).aim_at(Vec3::ZERO, Space::Local, aim);
        node.aim_at(Vec3::NAN, Space::World, aim);
        node.set_world_position(v(0.3, 0.7, 1.1)).aim_at(v(0.3, 0.7, 1.1), Space::World, aim);
        assert_eq!(node.as_node().rotation(), Quat::IDENTITY);
    }
}
