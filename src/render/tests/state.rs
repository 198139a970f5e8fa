//! What a frame costs in GL calls and in allocations.

use super::*;
use crate::render::mock::count_allocations;

fn every_kind_of_view() -> [View; 4] {
    let corner = View::screen().with_viewport(Viewport::new(10, 10, 200, 100));
    let mirror = View::texture(&Texture::target(100, 50).unwrap())
        .with_mirror(Plane::new(Vec3::NEG_Z, Vec3::Z));
    [
        View::screen(),
        mirror.clone(),
        corner.with_clear(Clear::Depth),
        mirror.with_clear(Clear::Depth),
    ]
}

#[test]
fn no_state_change_is_repeated() {
    on_every_gl(|rig| {
        rig.add_everything();
        let views = every_kind_of_view();
        for fog in [
            Some(Fog::exponential(Color::RED, 0.1)),
            None,
            Some(Fog::exponential_squared(Color::RED, 0.1)),
        ] {
            assert!(rig.draw_to(&views).draw_calls >= 4 * 80);
            rig.scene.set_fog(fog);
            rig.scene.node_mut(rig.camera).roll(0.1, Space::Local);
        }
        assert_eq!(rig.gl.take_redundant_calls(), [""; 0]);
    });
}

#[test]
fn without_batching_another_copy_of_a_mesh_costs_its_matrix_and_its_draw() {
    on_every_gl(|rig| {
        rig.scene.set_batch_budget(0);
        let materials = [2, 4].map(|side| plain().with_texture(&gradient(side, side)));
        let cube = Mesh::cube(1.0);
        for n in 0..100 {
            rig.scene.add_mesh(&cube, &materials[n % 2]).set_position(Vec3::NEG_Z * n as f32 / 2.0);
        }
        rig.draw();
        rig.gl.take_calls();
        rig.draw();
        let matrix = if rig.backend == Backend::Gles1 { "glLoadMatrixf" } else { "glUniform4fv" };
        let mut calls = rig.gl.take_calls();
        assert_eq!(calls.iter().filter(|&&call| call == matrix).count(), 100);
        calls.retain(|&call| call != matrix && call != "glDrawElements");
        assert_eq!(calls, ["glClear", "glBindTexture", "glBindTexture"]);
    });
}

#[test]
fn a_steady_frame_allocates_nothing() {
    on_every_gl(|rig| {
        rig.add_everything();
        let waving =
            rig.scene.add_mesh(&Mesh::sphere(1.0, 64), &plain().with_texture(&gradient(4, 4))).id();
        let (views, mut stacks) = (every_kind_of_view(), MatrixStacks::new());
        let (cube, paint) = (Mesh::cube(1.0), Material::lit(Color::RED));
        let mut frame = |number: f32| {
            let mut node = rig.scene.node_mut(waving);
            node.yaw(0.1, Space::World)
                .translate(Vec3::X * 0.01, Space::World)
                .look_at(Vec3::NEG_Z);
            node.mesh_mut()
                .unwrap()
                .edit(|geometry| geometry.positions_mut()[0].y = number)
                .unwrap();
            node.material_mut()
                .unwrap()
                .set_texture_transform(LayerSlot::First, Affine2::from_angle(number));
            assert!(rig.draw_to(&views).uploaded_bytes > 0);
            stacks.model.push().translate(Vec3::X * number);
            Canvas::new(Some(&mut rig.renderer), &mut rig.gl, &views[1])
                .unwrap()
                .draw(&cube, &paint, &stacks)
                .unwrap();
            stacks.model.pop().unwrap();
        };
        assert!(count_allocations(|| [0.0, 0.1].into_iter().for_each(&mut frame)) > 0);
        assert_eq!(count_allocations(|| [0.2, 0.3, 0.4].into_iter().for_each(&mut frame)), 0);
    });
}

#[test]
fn a_canvas_with_more_lights_than_can_shine_allocates_nothing() {
    on_every_gl(|rig| {
        let lamps = [(Light::point(3.0), Vec3::Z); 20];
        let (cube, paint, stacks) =
            (Mesh::cube(1.0), Material::lit(Color::RED), MatrixStacks::new());
        let mut frame = || {
            let mut canvas =
                Canvas::new(Some(&mut rig.renderer), &mut rig.gl, &View::screen()).unwrap();
            canvas.set_lights(Color::BLACK, &lamps).draw(&cube, &paint, &stacks).unwrap();
        };
        frame();
        assert_eq!(count_allocations(frame), 0);
    });
}
