use super::*;
use crate::{Color, Keep, Mesh, Quat, Space, Vec2};

#[test]
fn a_dropped_ball_rests_at_the_height_of_a_lopsided_terrain() {
    // Four level shelves, each of its own height, which any flip or swap of the axes would mix up.
    let level = |x: u32, y: u32| match (x < 9, y < 4) {
        (true, true) => 0.9,
        (true, false) => 0.5,
        (false, true) => 0.25,
        (false, false) => 0.1,
    };
    let map = Heightmap::from_fn(24, 11, level).unwrap();
    let terrain = Terrain::new(&map, Vec3::new(46.0, 10.0, 80.0)).unwrap();
    let mut yard = Yard::default();
    let land = yard.scene.add_terrain(&terrain).set_position(Vec3::new(3.0, -2.0, 1.0)).id();
    yard.physics.add(&yard.scene, land, &Body::fixed(Skin::terrain(&terrain))).unwrap();
    let balls = [(-15.0, -30.0, 7.0), (-15.0, 20.0, 3.0), (15.0, -30.0, 0.5), (15.0, 20.0, -1.0)]
        .map(|(x, z, ground)| (yard.add(Vec3::new(x, 30.0, z), &ball()), ground));
    yard.run(5.0);
    for (ball, ground) in balls {
        assert_near(yard.scene.ground(land, yard.at(ball)).unwrap().y, ground, 1e-3);
        assert_near(yard.at(ball).y - 0.5, ground, 0.01);
        assert_eq!(yard.physics.velocity(ball), Some(Vec3::ZERO));
    }
}

#[test]
fn a_ball_that_cannot_roll_rests_on_the_slope_where_it_lands() {
    let (terrain, mut yard) = (lopsided_terrain(), Yard::default());
    yard.add(Vec3::ZERO, &Body::fixed(Skin::terrain(&terrain)));
    let marble = Body::dynamic(Skin::sphere(0.1)).with_locked_rotation();
    let marble = yard.add(Vec3::new(11.0, 20.0, -23.0), &marble);
    yard.run(6.0);
    let at = yard.at(marble);
    let lean = terrain.normal_at(at.x, at.z).unwrap().y;
    assert_near(at.y - 0.1 / lean, terrain.height_at(at.x, at.z).unwrap(), 0.01);
}

#[test]
fn a_terrains_skin_is_its_surface_in_every_triangle_however_it_is_placed() {
    let (terrain, mut yard) = (lopsided_terrain(), Yard::default());
    let mut land = yard.scene.add_terrain(&terrain);
    let land = land.set_scale(Vec3::new(2.0, 3.0, 1.5)).yaw(0.7, Space::World).id();
    yard.physics.add(&yard.scene, land, &Body::fixed(Skin::terrain(&terrain))).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let above = Vec3::new(random.f32() - 0.5, 1.0, random.f32() - 0.5) * 100.0;
        let hit = yard.physics.cast(Ray::new(above, Vec3::NEG_Y), 200.0, None).unwrap();
        assert_near(hit.point().y, yard.scene.ground(land, above).unwrap().y, 2e-3);
    }
}

#[test]
fn every_kind_of_skin_rests_on_every_kind_of_floor() {
    let (size, cube) = (Vec3::new(20.0, 2.0, 20.0), Mesh::cube(1.0));
    let flat = Terrain::new(&Heightmap::from_fn(5, 4, |_, _| 0.0).unwrap(), size).unwrap();
    let sheet = Skin::mesh(&Mesh::plane(Vec2::splat(20.0), 4));
    let floors = [
        Skin::cuboid(size).with_position(Vec3::NEG_Y),
        sheet.clone().with_rotation(Quat::from_rotation_x(std::f32::consts::PI)),
        sheet,
        Skin::terrain(&flat),
    ];
    let lying = Skin::capsule(0.5, 3.0).with_rotation(Quat::from_rotation_z(90f32.to_radians()));
    let hull = Skin::hull(cube.geometry().positions());
    for floor in floors {
        for skin in [Skin::cuboid(Vec3::ONE), Skin::sphere(0.5), lying.clone(), hull.clone()] {
            let mut yard = Yard::default();
            yard.add(Vec3::ZERO, &Body::fixed(floor.clone()));
            let body = yard.add(Vec3::new(0.3, 2.0, 0.2), &Body::dynamic(skin));
            yard.run(2.0);
            assert_near(yard.at(body).y, 0.5, 0.015);
        }
    }
}

#[test]
fn several_skins_and_the_nodes_scale_make_one_body() {
    let (mut yard, _) = Yard::floored();
    let leg = |x, z| Skin::sphere(0.25).with_position(Vec3::new(x, -1.0, z));
    let stool = Body::dynamic(leg(0.0, 1.0)).with_skin(leg(1.0, -1.0)).with_skin(leg(-1.0, -1.0));
    let node = yard.scene.add_node().set_position(Vec3::Y * 3.0).set_scale(Vec3::splat(2.0)).id();
    yard.physics.add(&yard.scene, node, &stool.with_mass(12.0)).unwrap();
    assert_near(yard.physics.body_mut(node).unwrap().mass(), 12.0, 1e-4);
    yard.run(2.0);
    assert_near(yard.at(node).y, 2.5, 0.01);
    assert_eq!(yard.scene.node(node).scale(), Vec3::splat(2.0));
}

#[test]
fn bounce_and_friction_do_what_they_say() {
    let (mut yard, _) = Yard::floored();
    let rubber = yard.add(Vec3::Y * 4.5, &ball().with_bounce(0.5));
    let [ice, wood] = [(0.0, 5.0), (0.5, 10.0)].map(|(friction, z)| {
        let block = Body::dynamic(Skin::cuboid(Vec3::ONE)).with_friction(friction);
        let block = yard.add(Vec3::new(0.0, 0.5, z), &block);
        yard.physics.body_mut(block).unwrap().set_velocity(Vec3::X * 4.0);
        block
    });
    yard.run(1.0);
    let highest = (0..60).fold(0f32, |highest, _| {
        yard.advance(FRAME);
        highest.max(yard.at(rubber).y - 0.5)
    });
    assert_near(highest, 4.0 * 0.5 * 0.5, 0.1);
    assert_near(yard.at(ice).x, 8.0, 0.1);
    assert_near(yard.at(wood).x, 4.0 * 4.0 / (2.0 * 0.5 * 9.81), 0.1);
}

#[test]
fn a_body_that_is_driven_past_its_limits_reports_the_motion_that_it_will_have() {
    for body in [ball(), Body::dynamic(Skin::cuboid(Vec3::ONE))] {
        let mut yard = Yard::default();
        yard.physics.set_gravity(Vec3::ZERO);
        let body = yard.add(Vec3::ZERO, &body.with_damping(0.0, 0.0));
        yard.physics
            .body_mut(body)
            .unwrap()
            .set_velocity(Vec3::X * 900.0)
            .set_spin(Vec3::Y * 200.0);
        let motion = |yard: &Yard| {
            [yard.physics.velocity(body).unwrap().x, yard.physics.spin(body).unwrap().y]
        };
        let (reported, start) = (motion(&yard), yard.at(body).x);
        yard.run(0.5);
        let stepped = yard.physics.body(body).unwrap();
        assert_near(reported[0], stepped.linvel().x, 0.1);
        assert_near(reported[1], stepped.angvel().y, 0.1);
        assert!(yard.at(body).x - start < 450.0 * 0.5);
    }
}

#[test]
fn a_force_gives_the_same_speed_at_any_frame_rate() {
    for rate in [20, 60, 144, 240] {
        let mut yard = Yard::default();
        yard.physics.set_gravity(Vec3::ZERO);
        let body = yard.add(Vec3::ZERO, &ball().with_mass(2.0).with_damping(0.0, 0.0));
        for _ in 0..rate {
            let mut pushed = yard.physics.body_mut(body).unwrap();
            pushed.apply_force(Vec3::X * 6.0).apply_torque(Vec3::Y * 0.2);
            yard.advance(1.0 / rate as f32);
        }
        yard.run(0.1);
        assert_near(yard.physics.velocity(body).unwrap().x, 3.0, 1e-3);
        assert_near(yard.physics.spin(body).unwrap().y, 1.0, 1e-3);
    }
}

#[test]
fn a_node_moves_evenly_between_steps() {
    let mut yard = Yard::default();
    yard.physics.set_gravity(Vec3::ZERO);
    let body = yard.add(Vec3::ZERO, &ball().with_mass(2.0));
    yard.physics.body_mut(body).unwrap().apply_impulse(Vec3::X * 2.0);
    yard.run(0.1);
    for _ in 0..100 {
        let before = yard.at(body).x;
        // Turning the node, as a character's game does, must not hold the body back.
        yard.scene.node_mut(body).yaw(0.01, Space::World);
        yard.advance(1.0 / 144.0);
        assert_near((yard.at(body).x - before) * 144.0, 1.0, 0.01);
    }
    assert_near(yard.scene.node(body).rotation().to_scaled_axis().y, 1.0, 1e-3);
}

#[test]
fn a_long_frame_is_cut_to_six_steps_and_a_senseless_one_to_none() {
    let mut yard = Yard::default();
    [f32::NAN, -1.0, 0.0].into_iter().for_each(|dt| yard.advance(dt));
    assert_eq!(yard.physics.time(), 0.0);
    [1.0, f32::INFINITY, FRAME].into_iter().for_each(|dt| yard.advance(dt));
    assert_eq!(yard.physics.time(), 13.0 / 60.0);
}

#[test]
fn a_kinematic_lift_carries_what_stands_on_it_at_any_frame_rate() {
    for rate in [30, 45, 50, 60, 144] {
        let mut yard = Yard::default();
        let lift = yard.add(Vec3::ZERO, &Body::kinematic(Skin::cuboid(Vec3::new(4.0, 1.0, 4.0))));
        let load = yard.add(Vec3::Y, &Body::dynamic(Skin::cuboid(Vec3::ONE)));
        for _ in 0..rate * 6 {
            yard.scene
                .node_mut(lift)
                .translate(Vec3::new(1.0, 1.0, 0.0) / rate as f32, Space::World);
            yard.advance(1.0 / rate as f32);
        }
        assert!(
            yard.at(load).distance(Vec3::new(6.0, 7.0, 0.0)) < 0.1,
            "{rate}: {}",
            yard.at(load)
        );
    }
}

#[test]
fn a_marble_rolls_fast_and_a_huge_force_lifts_a_huge_mass() {
    let (mut yard, _) = Yard::floored();
    let marble =
        yard.add(Vec3::Y * 0.03, &Body::dynamic(Skin::sphere(0.03)).with_damping(0.0, 0.0));
    yard.physics.body_mut(marble).unwrap().set_velocity(Vec3::X * 7.0);
    let barge = yard.add(Vec3::new(0.0, 9.0, 50.0), &ball().with_mass(2e6));
    for _ in 0..120 {
        yard.physics.body_mut(barge).unwrap().apply_force(Vec3::Y * 2e6 * 10.81);
        yard.advance(FRAME);
    }
    // Five sevenths is ideal. Rapier's usual limit on spin would leave 1.4.
    assert!((4.5..=5.0).contains(&yard.physics.velocity(marble).unwrap().x));
    assert_near(yard.physics.velocity(barge).unwrap().y, 2.0, 0.01);
}

#[test]
fn moving_a_node_warps_its_body_but_moving_its_parent_does_not() {
    let (mut yard, floor) = Yard::floored();
    let (body, group) = (yard.add(Vec3::Y * 0.5, &ball()), yard.scene.add_node().id());
    yard.scene.node_mut(body).set_parent(group, Keep::World).unwrap();
    yard.run(3.0);
    yard.scene.node_mut(group).set_position(Vec3::Z * 9.0);
    yard.run(0.1);
    assert_near(yard.at(body).z, 0.0, 1e-4);
    yard.scene.node_mut(body).set_world_position(Vec3::new(7.0, 3.0, 0.0));
    yard.scene.node_mut(floor).set_position(Vec3::ZERO);
    yard.run(2.0);
    assert!(yard.at(body).distance(Vec3::new(7.0, 1.5, 0.0)) < 0.01);
}

#[test]
fn a_ray_finds_the_nearest_solid_body_even_before_the_first_step() {
    let (mut yard, floor) = Yard::floored();
    let body = yard.add(Vec3::Y * 3.0, &ball());
    yard.add(Vec3::Y * 6.0, &Body::trigger(Skin::sphere(1.0)));
    let down = Ray::new(Vec3::Y * 10.0, Vec3::NEG_Y);
    let hit = yard.physics.cast(down, 100.0, None).unwrap();
    assert_eq!((hit.node(), hit.distance(), hit.normal()), (body, 6.5, Vec3::Y));
    assert_eq!(yard.physics.cast(down, 100.0, body).unwrap().node(), floor);
    assert_eq!(yard.physics.cast(down, 6.0, None), None);
    yard.physics.remove(body);
    assert_eq!(yard.physics.cast(down, f32::INFINITY, None).unwrap().node(), floor);
}

#[test]
fn outlines_are_red_for_static_bodies_and_go_with_their_bodies() {
    let (mut yard, _) = Yard::floored();
    let hull = Skin::hull(Mesh::cube(1.0).geometry().positions());
    let body = yard.add(Vec3::Y * 9.0, &Body::dynamic(hull));
    yard.physics.set_skins_visible(true);
    yard.run(0.5);
    let outlines: Vec<_> = yard.scene.nodes().filter(|node| node.mesh().is_some()).collect();
    let seen = |at: usize| (outlines[at].material().unwrap().color(), outlines[at].position());
    assert_eq!([seen(0), seen(1)], [(Color::RED, Vec3::NEG_Y), (Color::GREEN, yard.at(body))]);
    assert_near(outlines[1].world_bounds().unwrap().size().x, 1.0, 0.03);
    yard.scene.remove(body);
    yard.advance(0.0);
    assert_eq!(yard.scene.node_count(), 2);
    yard.physics.set_skins_visible(false);
    yard.advance(0.0);
    assert_eq!(yard.scene.node_count(), 1);
}

#[test]
fn a_bad_body_is_refused_with_its_cause_and_the_old_one_stays() {
    let (mut yard, floor) = Yard::floored();
    let square = Mesh::quad(Vec2::ONE);
    let line = Mesh::new(crate::Geometry::new(crate::Topology::Lines, [Vec3::X, Vec3::Y])).unwrap();
    for (body, cause) in [
        (Body::fixed(Skin::sphere(0.0)), "cannot measure 0 metres"),
        (Body::fixed(Skin::sphere(1.0).with_position(Vec3::NAN)), "cannot lie at"),
        (Body::fixed(Skin::hull(square.geometry().positions())), "enclose nothing"),
        (Body::fixed(Skin::mesh(&line)), "no triangles"),
        (Body::dynamic(Skin::mesh(&square)), "cannot have a mesh"),
        (ball().with_mass(-1.0), "mass cannot be -1"),
        (ball().with_bounce(f32::NAN), "bounce cannot be NaN"),
    ] {
        let error = yard.physics.add(&yard.scene, floor, &body).unwrap_err();
        assert!(error.reason().contains(cause), "{error}");
    }
    assert!(yard.physics.velocity(floor).is_some());
}
