//! Skins lie where the picture does.

use super::*;

#[test]
fn skins_of_a_tree_of_nodes_lie_where_its_meshes_are_drawn() {
    // The skin, and how high it is between the two cubes.
    let kinds = [
        (Skin::cuboid_of as fn(crate::Node) -> Skin, Some(8.0)),
        (Skin::hull_of, Some(6.0)),
        (Skin::mesh_of, None),
    ];
    for (skin_of, between) in kinds {
        let Yard { mut scene, mut physics } = Yard::default();
        let (cube, paint) = (Mesh::cube(1.0), Material::unlit(Color::RED));
        let mut top = scene.add_mesh(&cube, &paint);
        let top = top.set_position(Vec3::new(10.0, 1.0, 0.0)).set_scale(Vec3::splat(2.0)).id();
        let arm =
            scene.add_node().set_position(Vec3::X * 3.0).set_parent(top, Keep::Local).unwrap().id();
        scene
            .add_mesh(&cube, &paint)
            .set_position(Vec3::Y * 3.0)
            .set_parent(arm, Keep::Local)
            .unwrap();
        physics.add(&scene, top, &Body::fixed(skin_of(scene.node(top)))).unwrap();
        let height = |x| {
            let hit = physics.cast(Ray::new(Vec3::new(x, 20.0, 0.1), Vec3::NEG_Y), 50.0, None);
            hit.map(|hit| (hit.point().y * 100.0).round() / 100.0)
        };
        assert_eq!([height(13.0), height(16.5), height(17.5)], [between, Some(8.0), None]);
    }
}

#[test]
fn the_skin_and_the_bounds_of_a_level_include_its_terrain() {
    let (mut yard, terrain) = (Yard::default(), lopsided_terrain());
    let level = yard.scene.add_mesh(&Mesh::cube(1.0), &Material::unlit(Color::RED)).id();
    let mut land = yard.scene.add_terrain(&terrain);
    land.set_position(Vec3::new(100.0, 2.0, 0.0)).set_parent(level, Keep::Local).unwrap();
    let bounds = yard.scene.node(level).world_bounds().unwrap();
    assert!(bounds.min().abs_diff_eq(Vec3::new(-0.5, -0.5, -70.0), 1e-3), "{bounds:?}");
    assert_near(bounds.max().x, 145.0, 1e-3);
    for skin_of in [Skin::cuboid_of, Skin::hull_of, Skin::mesh_of] {
        yard.physics
            .add(&yard.scene, level, &Body::fixed(skin_of(yard.scene.node(level))))
            .unwrap();
        assert!(
            yard.height_at(120.0, 30.0).unwrap() > terrain.height_at(20.0, 30.0).unwrap() + 1.99
        );
    }
    assert_near(
        yard.height_at(120.0, 30.0).unwrap(),
        terrain.height_at(20.0, 30.0).unwrap() + 2.0,
        1e-3,
    );
    assert_near(yard.height_at(0.0, 0.1).unwrap(), 0.5, 1e-3);
}

#[test]
fn a_skin_follows_the_scale_of_its_node_and_of_that_nodes_parent() {
    let cube = Mesh::cube(2.0);
    for body in [Body::fixed, Body::kinematic] {
        for skin in [
            Skin::cuboid(Vec3::splat(2.0)),
            Skin::mesh(&cube),
            Skin::hull(cube.geometry().positions()),
        ] {
            let mut yard = Yard::default();
            let (floor, parent) = (yard.add(Vec3::ZERO, &body(skin)), yard.scene.add_node().id());
            yard.scene.node_mut(floor).set_parent(parent, Keep::Local).unwrap();
            assert_eq!(yard.height_at(4.0, 0.1), None);
            yard.scene.node_mut(floor).set_scale(Vec3::new(5.0, 2.0, 5.0));
            let ball = yard.add(Vec3::new(4.0, 4.0, 0.0), &ball());
            yard.run(3.0);
            assert_near(yard.at(ball).y, 2.5, 0.02);
            yard.scene.node_mut(parent).set_scale(Vec3::splat(0.5));
            yard.run(2.0);
            assert_near(yard.height_at(2.0, 0.1).unwrap(), 1.0, 1e-3);
            assert!(yard.at(ball).y < 0.0, "it sleeps in the air");
        }
    }
}

#[test]
fn a_dynamic_body_that_grows_rests_higher_and_keeps_the_mass_that_it_was_given() {
    for skin in [Skin::sphere(0.5), Skin::cuboid(Vec3::ONE), Skin::cylinder(0.5, 1.0)] {
        let (mut yard, floor) = Yard::floored();
        let body = yard.add(Vec3::Y * 0.5, &Body::dynamic(skin).with_mass(3.0));
        yard.run(3.0);
        yard.scene.node_mut(body).set_scale(Vec3::splat(2.0));
        assert_eq!(yard.run(3.0), [], "its contact goes on");
        assert_near(yard.at(body).y, 1.0, 0.02);
        assert_near(yard.physics.body_mut(body).unwrap().mass(), 3.0, 1e-3);
        yard.scene.node_mut(floor).set_scale(Vec3::new(1.0, 1.25, 1.0));
        assert_eq!(yard.run(3.0), []);
        assert_near(yard.at(body).y, 1.25, 0.02);
        yard.physics.body_mut(body).unwrap().set_velocity(Vec3::Y * 9.0);
        assert_eq!(yard.run(0.5), [Event::Parted { bodies: [floor, body] }]);
    }
}
