//! What having a whole body does.

use super::*;

#[test]
fn it_enters_and_leaves_a_trigger_once_at_any_height_and_speed() {
    for (bottom, height) in [(0.0, 0.02), (0.0, 0.1), (0.0, 0.3), (1.6, 0.1)] {
        for speed in [1.0, 4.0, 25.0] {
            let (mut yard, body) = Yard::with_hero();
            let slab = Body::trigger(Skin::cuboid(Vec3::new(0.5, height, 0.5)));
            let trigger = yard.add(Vec3::new(2.0, bottom + height / 2.0, 0.0), &slab);
            yard.gait(body).walk(Vec3::X * speed);
            let expected = [Event::Entered { trigger, body }, Event::Left { trigger, body }];
            assert_eq!(yard.run(4.0), expected, "{height} m high, at {speed} m/s");
        }
    }
}

#[test]
fn landing_on_a_plate_is_one_touch_with_its_speed_point_and_normal() {
    let mut yard = Yard::floored().0;
    let plate = yard.block(Vec3::Y * 0.025, Vec3::new(1.0, 0.05, 1.0));
    let hero = yard.hero(Vec3::Y * 2.05);
    let [Event::Touched { bodies, speed, point, normal }] = yard.run(3.0)[..] else { panic!() };
    assert_eq!(bodies, [plate, hero]);
    assert_near(speed, (2.0 * 9.81 * 2.0f32).sqrt(), 0.2);
    assert!(point.abs_diff_eq(Vec3::Y * 0.05, 0.01) && normal.abs_diff_eq(Vec3::Y, 1e-4));
    assert_eq!(yard.gait(hero).ground().unwrap().node(), plate);
    yard.gait(hero).walk(Vec3::X * 2.0);
    assert!(yard.run(1.0).contains(&Event::Parted { bodies }));
}

#[test]
fn it_kicks_a_football() {
    for speed in [1.5, 4.0, 8.0] {
        let (mut yard, hero) = Yard::with_hero();
        let ball = Body::dynamic(Skin::sphere(0.11)).with_mass(0.4);
        let ball = yard.add(Vec3::new(2.0, 0.11, 0.0), &ball);
        yard.run(2.0);
        yard.gait(hero).walk(Vec3::X * speed);
        let trace = yard.trace(hero, 120);
        assert!(highest(&trace) < 0.02, "it stepped on the ball at {speed} m/s");
        assert!(yard.at(ball).x > yard.at(hero).x && yard.at(ball).y > 0.09, "{}", yard.at(ball));
    }
}

#[test]
fn it_tips_a_see_saw_as_a_crate_of_its_mass_does() {
    let tilt = |add: fn(&mut Yard, Vec3) -> NodeId| {
        let mut yard = Yard::floored().0;
        yard.block(Vec3::Y * 0.275, Vec3::new(0.1, 0.55, 1.0));
        let plank = Body::dynamic(Skin::cuboid(Vec3::new(4.0, 0.1, 1.0))).with_mass(10.0);
        let plank = yard.add(Vec3::Y * 0.6, &plank.with_friction(2.0));
        let load = add(&mut yard, Vec3::new(1.6, 0.65, 0.0));
        yard.run(4.0);
        assert!(yard.at(load).x > 1.2 && yard.at(load).y > 0.1, "{}", yard.at(load));
        yard.scene.node(plank).up().angle_between(Vec3::Y).to_degrees()
    };
    let by_crate = tilt(|yard, at| {
        let body = Body::dynamic(Skin::cuboid(Vec3::new(0.6, 0.1, 0.6))).with_mass(70.0);
        yard.add(at + Vec3::Y * 0.05, &body.with_friction(2.0))
    });
    assert_near(by_crate, 16.0, 1.0);
    assert_near(tilt(Yard::hero), by_crate, 0.5);
}

#[test]
fn it_stands_on_a_narrow_beam_that_is_beneath_any_part_of_it() {
    let beam = Vec3::new(0.15, 2.0, 10.0);
    for skin in [Skin::cuboid(beam), Skin::mesh(&Mesh::cuboid(beam))] {
        for aside in [0.0, 0.13, -0.25, 0.34] {
            let mut yard = Yard::floored().0;
            yard.add(Vec3::Y, &Body::fixed(skin.clone()));
            let hero = yard.hero(Vec3::new(aside, 2.3, 0.0));
            yard.run(3.0);
            assert!(
                yard.at(hero).abs_diff_eq(Vec3::new(aside, 2.0, 0.0), 0.01),
                "{}",
                yard.at(hero)
            );
            assert_near(yard.leap(hero), 1.0, 0.03);
        }
    }
}

#[test]
fn it_can_jump_from_a_gully_whose_sides_are_too_steep_to_stand_on() {
    for degrees in [50.0f32, 65.0, 80.0] {
        let mut yard = Yard::default();
        for turn in [degrees, -degrees].map(|it| Quat::from_rotation_z(it.to_radians())) {
            let side = Skin::cuboid(Vec3::new(20.0, 2.0, 20.0)).with_rotation(turn);
            yard.add(turn * Vec3::NEG_Y, &Body::fixed(side));
        }
        let hero = yard.hero(Vec3::new(0.2, 4.0, 0.0));
        yard.run(3.0);
        assert!(yard.gait(hero).is_grounded(), "at {degrees} degrees");
        assert_near(yard.leap(hero), 1.0, 0.03);
    }
}

#[test]
fn it_leaves_a_pothole_that_is_shallower_than_its_jump() {
    for spacing in [0.4, 0.6, 0.75] {
        let map = Heightmap::from_fn(31, 31, |x, z| f32::from((x, z) != (15, 15))).unwrap();
        let terrain = Terrain::new(&map, Vec3::new(30.0 * spacing, 0.8, 30.0 * spacing)).unwrap();
        let mut yard = Yard::default();
        yard.add(Vec3::ZERO, &Body::fixed(Skin::terrain(&terrain)));
        let hero = yard.hero(Vec3::Y);
        yard.run(3.0);
        assert!(yard.at(hero).y < 0.7 && yard.gait(hero).is_grounded(), "{}", yard.at(hero));
        yard.gait(hero).jump(1.0).walk(Vec3::X * 2.0);
        yard.run(1.5);
        assert_near(yard.at(hero).y, 0.8, 0.01);
    }
}

#[test]
fn a_velocity_or_an_impulse_throws_it_from_the_ground() {
    let throws: [fn(BodyMut); 2] = [
        |mut body| _ = body.set_velocity(Vec3::Y * 10.0),
        |mut body| _ = body.apply_impulse(Vec3::Y * 700.0),
    ];
    for throw in throws {
        let (mut yard, hero) = Yard::with_hero();
        throw(yard.physics.body_mut(hero).unwrap());
        assert_near(highest(&yard.trace(hero, 150)), 100.0 / (2.0 * 9.81), 0.05);
    }
    let (mut yard, hero) = Yard::with_hero();
    yard.physics.body_mut(hero).unwrap().apply_impulse(Vec3::X * 700.0);
    yard.run(1.0);
    assert_near(yard.at(hero).x, 100.0 / (2.0 * 40.0), 0.15);
}

#[test]
fn two_characters_block_each_other_and_one_can_stand_on_the_other() {
    let (mut yard, hero) = Yard::with_hero();
    let other = yard.hero(Vec3::X * 3.0);
    yard.gait(hero).walk(Vec3::X * 5.0);
    yard.gait(other).walk(Vec3::NEG_X * 5.0);
    assert_eq!(touches(&yard.run(2.0), hero), 1);
    assert_near(yard.at(other).x - yard.at(hero).x, 0.6, 0.03);
    yard.gait(hero).walk(Vec3::ZERO);
    yard.physics.remove(other);
    let rider = yard.hero(yard.at(hero) + Vec3::Y * 3.0);
    yard.run(2.0);
    assert_eq!(yard.gait(rider).ground().unwrap().node(), hero);
    assert_near(yard.at(hero).y, 0.0, 0.01);
}

#[test]
fn a_light_crate_does_not_throw_back_one_who_lands_on_it() {
    for (mass, aside) in [(0.2, 0.15), (0.5, 0.15), (2.0, 0.15), (5.0, 0.0), (5.0, 0.25)] {
        let mut yard = Yard::floored().0;
        let carton =
            yard.add(Vec3::Y * 0.3, &Body::dynamic(Skin::cuboid(Vec3::splat(0.6))).with_mass(mass));
        let hero = yard.hero(Vec3::new(aside, 1.5, aside / 1.5));
        yard.run(0.5);
        assert_near(highest(&yard.trace(hero, 120)), 0.6, 0.03);
        assert!(yard.at(carton).distance(Vec3::Y * 0.3) < 0.1, "{mass} kg: {}", yard.at(carton));
    }
}

#[test]
fn it_goes_over_a_log_or_a_steep_ridge_without_a_jolt() {
    let log = Skin::cylinder(0.3, 5.0).with_rotation(Quat::from_rotation_x(90f32.to_radians()));
    let ridge = |degrees: f32| {
        let (top, across) = (Vec3::Y * degrees.to_radians().tan() * 2.0, Vec3::Z * 20.0);
        let sides = [[Vec3::NEG_X * 2.0, top], [top, Vec3::X * 2.0]];
        let faces = sides
            .map(|[a, b]| [a - across, a + across, b + across, a - across, b + across, b - across]);
        Skin::mesh(
            &Mesh::new(crate::Geometry::new(crate::Topology::Triangles, faces.concat())).unwrap(),
        )
    };
    for skin in [log, ridge(40.0), ridge(44.0)] {
        let (mut yard, hero) = Yard::with_hero();
        yard.add(Vec3::X * 3.0, &Body::fixed(skin));
        yard.gait(hero).walk(Vec3::X);
        for pair in yard.trace(hero, 400).windows(2) {
            let (at, step) = (pair[0].0, pair[1].0 - pair[0].0);
            assert!(step.x < 0.07 && (at.x < 3.05 || step.y < 0.005), "{step} from {at}");
        }
        assert!(yard.at(hero).x > 6.0);
    }
}
