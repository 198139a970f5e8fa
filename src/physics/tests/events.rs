use super::*;

#[test]
fn a_landing_is_one_touch_with_its_speed_however_many_skins_land() {
    let (mut yard, floor) = Yard::floored();
    let foot = |x| Skin::sphere(0.5).with_position(Vec3::X * x);
    let body = yard.add(Vec3::Y * 2.5, &Body::dynamic(foot(-1.0)).with_skin(foot(1.0)));
    let events = yard.run(2.0);
    let [Event::Touched { bodies, speed, point, normal }] = events[..] else {
        panic!("{events:?}")
    };
    assert_eq!(bodies, [floor, body]);
    assert!(
        normal.abs_diff_eq(Vec3::Y, 1e-4) && (point.abs() - Vec3::X).length() < 0.05,
        "{point}"
    );
    assert_near(speed, (2.0 * 9.81 * 2f32).sqrt(), 0.3);

    yard.physics.body_mut(body).unwrap().set_velocity(Vec3::Y * 9.0);
    assert_eq!(yard.run(0.5), [Event::Parted { bodies }]);
}

#[test]
fn a_trigger_reports_what_passes_and_does_not_stop_it() {
    let mut yard = Yard::default();
    let trigger = yard.add(Vec3::ZERO, &Body::trigger(Skin::cuboid(Vec3::new(4.0, 1.0, 4.0))));
    let body = yard.add(Vec3::Y * 3.0, &ball());
    assert_eq!(yard.run(2.0), [Event::Entered { trigger, body }, Event::Left { trigger, body }]);
    assert_near(yard.physics.velocity(body).unwrap().y, -9.81 * 2.0, 0.01);

    let body = yard.add(Vec3::X * 9.0, &Body::kinematic(Skin::sphere(0.5)));
    yard.scene.node_mut(body).set_position(Vec3::ZERO);
    assert_eq!(yard.run(0.1), [Event::Entered { trigger, body }]);
}

#[test]
fn a_thin_trigger_sees_a_body_that_crosses_it_within_one_step() {
    let mut yard = Yard::default();
    let trigger = yard.add(Vec3::ZERO, &Body::trigger(Skin::cuboid(Vec3::new(9.0, 0.1, 9.0))));
    let body = yard.add(Vec3::Y * 4.5, &Body::dynamic(Skin::sphere(0.1)));
    yard.physics.body_mut(body).unwrap().set_velocity(Vec3::NEG_Y * 60.0);
    assert_eq!(yard.run(0.5), [Event::Entered { trigger, body }, Event::Left { trigger, body }]);
}

#[test]
fn removing_a_node_ends_its_contacts_and_drops_what_lay_on_it() {
    let (mut yard, floor) = Yard::floored();
    let body = yard.add(Vec3::Y * 0.5, &ball());
    yard.run(4.0);
    yard.scene.remove(floor);
    assert_eq!(yard.run(1.0), [Event::Parted { bodies: [floor, body] }]);
    assert!(yard.at(body).y < -3.0 && yard.physics.velocity(floor).is_none());
}
