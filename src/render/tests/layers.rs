//! What each pass of a frame draws.

use super::*;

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
        crate::render::prepare::SceneCaches::default().prepare(&mut rig.scene, 0);
        assert_eq!(rig.draw().triangles, 12);
    });
}
