//! What each pass of a frame draws.

use super::*;
use crate::effects::{Billboards, Facing};

const HAND: Layers = Layers::one(1);

#[test]
fn a_pass_draws_the_layers_of_its_mask_however_they_are_batched() {
    on_every_gl(|rig| {
        let (cube, paint) = (Mesh::cube(1.0), plain());
        let hand = rig.scene.add_node().set_layers(HAND).id();
        for parent in [None, Some(hand), None].repeat(4) {
            rig.scene.add_mesh(&cube, &paint).set_parent(parent, Keep::Local).unwrap();
        }
        let mut spark = Billboards::new(Facing::Camera);
        spark.push(Vec3::ZERO, Vec2::ONE, Color::WHITE);
        rig.scene.add_billboards(&spark, &paint).unwrap().set_parent(hand, Keep::Local).unwrap();
        let lens = rig.scene.node(rig.camera).camera().unwrap();
        rig.scene.node_mut(rig.camera).set_camera(lens.with_mask(!HAND));
        let views =
            [View::screen(), View::screen().with_mask(HAND), View::screen().with_mask(Layers::ALL)];
        let triangles = |rig: &mut Rig| views.clone().map(|view| rig.draw_to(&[view]).triangles);
        for _ in 0..10 {
            assert_eq!(triangles(rig), [96, 50, 146]);
        }
        assert_eq!(rig.renderer.static_batches().count(), 2);
        let viewport = Viewport::whole(SCREEN);
        assert_eq!(rig.scene.explain(hand, rig.camera, viewport).unwrap(), [Unseen::OtherLayer]);
        rig.scene.node_mut(hand).set_layers(None);
        assert_eq!(triangles(rig), [146, 0, 146]);
    });
}

#[test]
fn a_change_between_two_passes_of_a_frame_shows_in_the_second() {
    on_every_gl(|rig| {
        let cubes = [(); 3].map(|()| rig.add_cube(&plain()).id());
        (0..20).for_each(|_| _ = rig.draw());
        rig.renderer.begin_frame(upright(SCREEN));
        let drawn = cubes.map(|cube| {
            rig.scene.node_mut(cube).set_visible(false);
            rig.renderer.draw(&mut rig.scene, rig.camera, &View::screen()).unwrap();
            rig.renderer.stats().triangles
        });
        assert_eq!(drawn, [24, 36, 36]);
    });
}

#[test]
fn a_renderer_that_takes_turns_with_another_misses_no_change() {
    on_every_gl(|rig| {
        let cubes = [(); 3].map(|()| rig.add_cube(&plain()).id());
        (0..20).for_each(|_| _ = rig.draw());
        rig.scene.remove(cubes[0]);
        rig.scene.node_mut(cubes[1]).set_position(Vec3::Z * 50.0);
        crate::render::prepare::SceneCaches::default().prepare(
            &mut rig.scene,
            0,
            &mut Default::default(),
        );
        assert_eq!(rig.draw().triangles, 12);
    });
}

#[test]
fn exactly_one_level_of_detail_is_drawn_at_any_distance_however_long_it_has_been_still() {
    on_every_gl(|rig| {
        let levels = [Mesh::sphere(1.0, 8), Mesh::cube(1.0), Mesh::quad(Vec2::ONE)];
        let mut trees = Vec::new();
        for _ in 0..2 {
            let tree = rig.scene.add_node().id();
            for (mesh, z) in levels.iter().zip([0.0, 0.7, -0.7]) {
                let level = rig.scene.add_node().set_parent(tree, Keep::Local).unwrap().id();
                rig.scene
                    .add_mesh(mesh, &plain())
                    .set_position(Vec3::Z * z)
                    .set_parent(level, Keep::Local)
                    .unwrap();
            }
            trees.push(rig.scene.node_mut(tree).set_levels_of_detail(&[10.0, 40.0]).id());
        }
        for (distance, level) in
            [(5.0, 0), (9.99, 0), (10.0, 1), (39.9, 1), (40.0, 2), (90.0, 2), (3.0, 0)]
        {
            rig.scene.node_mut(rig.camera).set_position(Vec3::Z * distance);
            let expected = 2 * levels[level].geometry().triangle_count() as u64;
            (0..20).for_each(|_| assert_eq!(rig.draw().triangles, expected, "at {distance} m"));
        }
        rig.scene.node_mut(trees[0]).set_visibility_range(..2.0);
        assert_eq!(rig.draw().triangles, levels[0].geometry().triangle_count() as u64);
    });
}

#[test]
fn a_visibility_range_takes_a_node_out_of_its_batch_is_explained_and_can_be_lifted() {
    on_every_gl(|rig| {
        let cubes = [(); 3].map(|()| rig.add_cube(&plain()).id());
        (0..20).for_each(|_| _ = rig.draw());
        rig.scene.node_mut(cubes[0]).set_visibility_range(..4.0);
        rig.scene.node_mut(cubes[1]).set_visibility_range(6.0..);
        assert_eq!(rig.draw().triangles, 12);
        let reasons = rig.scene.explain(cubes[0], rig.camera, Viewport::whole(SCREEN)).unwrap();
        assert!(reasons.contains(&Unseen::OutOfRange));
        rig.scene.node_mut(cubes[0]).set_visibility_range(..);
        rig.scene.node_mut(cubes[1]).set_visibility_range(4.0..6.0);
        assert_eq!(rig.draw().triangles, 36);
    });
}
