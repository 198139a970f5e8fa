use super::*;
use crate::ErrorKind;

impl Yard {
    /// A 10 kg bar from the origin to X = 2, joined to the world.
    fn jointed(joint: &Joint) -> (Self, NodeId, JointId) {
        let mut yard = Self::default();
        let bar = yard
            .add(Vec3::X, &Body::dynamic(Skin::cuboid(Vec3::new(2.0, 0.2, 0.2))).with_mass(10.0));
        let joint = yard.physics.add_joint(bar, None, joint).unwrap();
        (yard, bar, joint)
    }

    fn position(&self, joint: JointId) -> f32 {
        self.physics.joint_position(joint).unwrap()
    }
}

#[test]
fn a_hinge_swings_about_its_axis_as_far_as_its_limit() {
    let (mut yard, bar, hinge) =
        Yard::jointed(&Joint::hinge(Vec3::ZERO, Vec3::Z).with_limits(-0.5, 0.2));
    yard.physics.body_mut(bar).unwrap().apply_impulse(Vec3::Z * 20.0);
    yard.run(2.0);
    assert_near(yard.position(hinge), -0.5, 0.01);
    assert!(yard.at(bar).abs_diff_eq(Quat::from_rotation_z(-0.5) * Vec3::X, 0.02));
}

#[test]
fn a_motor_holds_a_speed_or_a_position_unless_it_is_too_weak() {
    let (mut yard, bar, hinge) =
        Yard::jointed(&Joint::hinge(Vec3::ZERO, Vec3::Z).with_motor(Motor::speed(1.0)));
    yard.run(1.0);
    assert_near(yard.position(hinge), 1.0, 0.03);
    for (torque, holds) in [(150.0, true), (50.0, false)] {
        yard.physics.set_motor(hinge, Motor::position(0.3).with_max_force(torque)).unwrap();
        yard.run(6.0);
        assert_eq!((yard.position(hinge) - 0.3).abs() < 0.02, holds, "{}", yard.position(hinge));
    }
    yard.physics.set_motor(hinge, Motor::position(0.0)).unwrap();
    yard.run(5.0);
    yard.physics.set_motor(hinge, None).unwrap();
    yard.run(0.5);
    assert!(yard.at(bar).y < -0.5, "it sleeps where the motor left it");
}

#[test]
fn a_slow_motor_goes_on_and_a_weak_one_stops_where_it_is_sent() {
    for joint in [Joint::hinge(Vec3::ZERO, Vec3::Y), Joint::slider(Vec3::X)] {
        let (mut yard, _, id) = Yard::jointed(&joint.with_motor(Motor::speed(0.02)));
        yard.run(5.0);
        assert_near(yard.position(id), 0.1, 0.005);
        yard.physics.set_motor(id, Motor::position(2.0).with_max_force(50.0)).unwrap();
        let path = [(); 180].map(|()| (yard.advance(FRAME), yard.position(id)).1);
        assert_near(path.into_iter().fold(0.0, f32::max), 2.0, 0.02);
        assert_near(path[179], 2.0, 0.01);
    }
}

#[test]
fn a_slider_moves_along_its_axis_alone() {
    let axis = Vec3::new(3.0, 4.0, 0.0);
    let (mut yard, bar, slider) = Yard::jointed(&Joint::slider(axis).with_limits(-1.0, 5.0));
    yard.run(2.0);
    assert_near(yard.position(slider), -1.0, 0.01);
    yard.physics.set_motor(slider, Motor::position(2.5)).unwrap();
    yard.run(2.0);
    assert!(yard.at(bar).abs_diff_eq(Vec3::X + axis / 2.0, 0.02), "{}", yard.at(bar));
    assert!(yard.scene.node(bar).up().abs_diff_eq(Vec3::Y, 0.01));
}

#[test]
fn a_ball_joint_keeps_its_point_and_its_cone() {
    let (mut yard, bar, joint) =
        Yard::jointed(&Joint::ball(Vec3::ZERO).with_swing_limit(Vec3::X, 0.6));
    yard.physics.body_mut(bar).unwrap().apply_impulse(Vec3::Z * 15.0);
    let angles = (0..180).map(|_| {
        yard.advance(FRAME);
        assert_near(yard.at(bar).length(), 1.0, 0.02);
        yard.at(bar).angle_between(Vec3::X)
    });
    assert_near(angles.fold(0.0, f32::max), 0.6, 0.05);
    yard.physics.set_motor(joint, Motor::position(1.0)).unwrap();
    yard.run(2.0);
    assert!(yard.at(bar).abs_diff_eq(Vec3::X, 0.05), "{}", yard.at(bar));
    assert_near(yard.position(joint), 1.0, 0.02);
}

#[test]
fn a_fixed_joint_holds_until_it_or_a_body_is_removed() {
    let (mut yard, bar, to_world) = Yard::jointed(&Joint::fixed());
    let load = yard.add(Vec3::X * 2.0, &ball().with_mass(1.0));
    let to_bar = yard.physics.add_joint(load, bar, &Joint::fixed()).unwrap();
    assert_eq!(yard.run(3.0), []);
    assert!(yard.at(load).abs_diff_eq(Vec3::X * 2.0, 0.02), "{}", yard.at(load));
    yard.physics.remove_joint(to_world);
    yard.run(1.0);
    assert!(yard.at(bar).y < -4.0 && (yard.at(load).distance(yard.at(bar)) - 1.0).abs() < 0.01);
    yard.scene.remove(bar);
    yard.run(0.1);
    [to_bar, to_world].into_iter().for_each(|gone| yard.physics.remove_joint(gone));
    assert!(yard.physics.set_motor(to_bar, Motor::speed(1.0)).is_ok());
}

#[test]
fn a_chain_of_light_links_bears_a_heavy_load() {
    let (mut yard, mut last) = (Yard::default(), None);
    for link in 0..10 {
        let body = Body::dynamic(Skin::sphere(0.1)).with_mass(if link == 9 { 40.0 } else { 1.0 });
        let top = Vec3::NEG_Y * link as f32 * 0.3;
        let link = yard.add(top - Vec3::Y * 0.15, &body);
        yard.physics.add_joint(link, last.replace(link), &Joint::ball(top)).unwrap();
    }
    yard.run(3.0);
    assert_near(yard.at(last.unwrap()).y, -2.85, 2.85 / 100.0);
}

#[test]
fn a_character_pushes_a_hinged_door_open() {
    let (mut yard, hero) = Yard::with_hero();
    let door = Body::dynamic(Skin::cuboid(Vec3::new(0.05, 2.0, 1.2))).with_mass(20.0);
    let door = yard.add(Vec3::new(2.0, 1.05, -0.2), &door);
    let hinge = Joint::hinge(Vec3::new(2.0, 0.0, -0.8), Vec3::Y).with_limits(-1.6, 1.6);
    let hinge = yard.physics.add_joint(door, None, &hinge).unwrap();
    yard.gait(hero).walk(Vec3::X * 2.0);
    yard.run(3.0);
    assert!(yard.position(hinge) > 1.0 && yard.at(hero).x > 5.0, "{}", yard.at(hero));
}

#[test]
fn a_joint_that_cannot_be_is_refused_with_its_cause() {
    let (mut yard, bar, _) = Yard::jointed(&Joint::fixed());
    let (post, bare) = (yard.block(Vec3::Y, Vec3::ONE), yard.scene.add_node().id());
    for (node, joint, cause) in [
        (post, Joint::fixed(), "dynamic"),
        (bare, Joint::fixed(), "no body"),
        (bar, Joint::slider(Vec3::ZERO), "axis"),
        (bar, Joint::ball(Vec3::NAN), "NaN"),
        (bar, Joint::hinge(Vec3::ZERO, Vec3::Y).with_limits(1.0, 0.5), "upper limit"),
        (bar, Joint::fixed().with_motor(Motor::speed(1.0)), "fixed joint"),
        (bar, Joint::slider(Vec3::X).with_motor(Motor::speed(f32::NAN)), "speed"),
    ] {
        let error = yard.physics.add_joint(node, None, &joint).unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidArgument && error.reason().contains(cause),
            "{error}"
        );
    }
}
