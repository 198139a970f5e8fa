//! Layers, casts, overlaps and contacts.

use super::*;

const GHOSTS: Layers = Layers::one(3);

#[test]
fn two_bodies_meet_only_if_each_is_in_the_others_mask() {
    let others = !GHOSTS;
    for (shelf_mask, own_mask, rests) in [
        (Layers::ALL, Layers::ALL, true),
        (others, Layers::ALL, false),
        (Layers::ALL, GHOSTS, false),
    ] {
        let mut yard = Yard::default();
        yard.add(
            Vec3::NEG_Y,
            &Body::fixed(Skin::cuboid(Vec3::new(9.0, 2.0, 9.0))).with_mask(shelf_mask),
        );
        let ball = yard.add(Vec3::Y, &ball().with_layers(GHOSTS).with_mask(own_mask));
        let ghost = Character::new(0.3, 1.8).with_layers(GHOSTS).with_mask(own_mask);
        let ghost = yard.character(Vec3::X * 2.0, &ghost);
        assert_eq!(yard.run(3.0).is_empty(), !rests);
        assert_eq!([ball, ghost].map(|node| yard.at(node).y > -0.1), [rests; 2]);
        [ball, ghost]
            .into_iter()
            .for_each(|node| yard.physics.set_layers(node, GHOSTS, Layers::NONE));
        yard.run(1.0);
        assert_eq!([ball, ghost].map(|node| yard.at(node).y < -3.0), [true; 2]);
    }
}

#[test]
fn a_trigger_reports_only_the_layers_of_its_mask() {
    let mut yard = Yard::default();
    let trigger = yard.add(Vec3::ZERO, &Body::trigger(Skin::sphere(3.0)).with_mask(GHOSTS));
    yard.add(Vec3::X, &ball());
    let body = yard.add(Vec3::NEG_X, &ball().with_layers(GHOSTS));
    assert_eq!(yard.run(0.1), [Event::Entered { trigger, body }]);
}

#[test]
fn each_query_finds_what_its_filter_asks_for() {
    let mut yard = Yard::default();
    let trigger = yard.add(Vec3::X * 2.0, &Body::trigger(Skin::sphere(0.5)));
    let wall = yard.block(Vec3::X * 4.0, Vec3::ONE);
    let pair = Body::fixed(Skin::sphere(0.5)).with_skin(Skin::cuboid(Vec3::splat(0.5)));
    let ghost = yard.add(Vec3::X * 6.0, &pair.with_layers(GHOSTS));
    let (ray, all) = (Ray::new(Vec3::ZERO, Vec3::X), QueryFilter::new());
    for (filter, found) in [
        (all, &[wall, ghost][..]),
        (all.with_triggers(), &[trigger, wall, ghost]),
        (all.with_triggers().with_mask(GHOSTS), &[ghost]),
        (all.without(wall), &[ghost]),
        (all.with_mask(Layers::NONE), &[]),
    ] {
        let swept = yard.physics.cast_shape(&Skin::sphere(0.2), ray, 9.0, filter).unwrap();
        for hit in [yard.physics.cast(ray, 9.0, filter), swept] {
            assert_eq!(hit.map(|hit| hit.node()), found.first().copied());
        }
        let mut overlapped =
            Vec::from_iter(yard.physics.overlaps(&Skin::sphere(7.0), Vec3::ZERO, filter).unwrap());
        overlapped.sort();
        assert_eq!(overlapped, found);
    }
}

#[test]
fn a_shape_cast_meets_what_a_ray_misses_and_says_where() {
    let mut yard = Yard::default();
    let wall = yard.block(Vec3::new(5.0, -0.8, 0.0), Vec3::ONE);
    let ray = Ray::new(Vec3::ZERO, Vec3::X);
    assert!(yard.physics.cast(ray, 9.0, None).is_none());
    let hit = yard.physics.cast_shape(&Skin::sphere(0.5), ray, 9.0, None).unwrap().unwrap();
    assert_eq!(hit.node(), wall);
    assert_near(hit.distance(), 4.1, 0.005);
    assert!(hit.point().abs_diff_eq(Vec3::new(4.5, -0.3, 0.0), 0.01), "{hit:?}");
    assert!(hit.normal().abs_diff_eq(Vec3::new(-0.8, 0.6, 0.0), 0.01), "{hit:?}");
    assert!(yard.physics.cast_shape(&Skin::sphere(0.5), ray, 4.0, None).unwrap().is_none());
    for bad in [Skin::mesh(&Mesh::cube(1.0)), Skin::sphere(f32::NAN)] {
        assert!(yard.physics.cast_shape(&bad, ray, 9.0, None).is_err());
        assert!(yard.physics.overlaps(&bad, Vec3::ZERO, None).is_err());
    }
}

#[test]
fn removed_bodies_are_found_by_no_query_and_each_parts_once() {
    let (mut yard, floor) = Yard::floored();
    let balls =
        Vec::from_iter((0..50).map(|n| yard.add(Vec3::new(n as f32 * 2.0, 0.5, 0.0), &ball())));
    yard.run(0.2);
    balls[1..].iter().for_each(|&ball| yard.physics.remove(ball));
    assert_near(yard.height_at(4.0, 0.0).unwrap(), 0.0, 1e-4);
    assert_eq!(Vec::from_iter(yard.physics.contacts(floor).map(|it| it.node())), balls[..1]);
    assert_eq!(yard.physics.overlaps(&Skin::sphere(500.0), Vec3::ZERO, floor).unwrap().count(), 1);
    assert_eq!((yard.run(0.2).len(), yard.physics.world.bodies.len()), (49, 2));
}

#[test]
fn a_shape_that_stands_on_the_floor_is_cast_along_it() {
    let mut yard = Yard::floored().0;
    yard.block(Vec3::X * 5.0, Vec3::new(2.0, 9.0, 9.0));
    for shape in
        [Skin::cylinder(0.5, 2.0), Skin::capsule(0.5, 2.0), Skin::cuboid(Vec3::new(1.0, 2.0, 1.0))]
    {
        let hit = yard.physics.cast_shape(&shape, Ray::new(Vec3::Y, Vec3::X), 9.0, None).unwrap();
        assert_near(hit.unwrap().distance(), 3.5, 0.005);
    }
}

#[test]
fn contacts_have_their_points_and_the_other_bodys_normal() {
    let (mut yard, floor) = Yard::floored();
    let wall = yard.block(Vec3::X * 2.0, Vec3::new(2.0, 9.0, 2.0));
    let (ball, hero) = (yard.add(Vec3::new(-3.0, 1.0, 2.0), &ball()), yard.hero(Vec3::ZERO));
    yard.gait(hero).walk(Vec3::X);
    yard.run(2.0);
    let [contact] = Vec::from_iter(yard.physics.contacts(ball))[..] else { panic!() };
    assert!(contact.node() == floor && contact.normal().abs_diff_eq(Vec3::Y, 1e-3));
    assert!(contact.point().abs_diff_eq(Vec3::new(-3.0, 0.0, 2.0), 0.01));
    let [ground, side] = Vec::from_iter(yard.physics.contacts(hero))[..] else { panic!() };
    assert_eq!([ground.node(), side.node()], [floor, wall]);
    assert!(side.normal().abs_diff_eq(Vec3::NEG_X, 1e-3) && (side.point().x - 1.0).abs() < 0.01);
    // A pressure plate asks from its own side.
    let on_floor =
        Vec::from_iter(yard.physics.contacts(floor).map(|it| (it.node(), it.normal().y < -0.99)));
    assert_eq!(on_floor, [(hero, true), (ball, true)]);
}
