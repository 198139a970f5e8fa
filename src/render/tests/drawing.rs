//! What is drawn, in which order and with which matrices.

use super::*;
use crate::render::backend::gl::bindings::shared as gl;

#[test]
fn a_draw_gets_projection_times_view_times_model() {
    on_every_gl(|rig| {
        let model =
            rig.add_cube(&plain()).set_position(Vec3::X).yaw(0.7, Space::Local).as_node().matrix();
        let projection =
            glam::camera::rh::proj::opengl::perspective(1.0, 800.0 / 480.0, 0.1, 100.0);
        let expected = projection * Mat4::from_translation(Vec3::Z * -5.0) * model;
        let [draw] = &rig.draws()[..] else { panic!("one cube is one draw") };
        assert!(draw.clip_from_object.abs_diff_eq(expected, 1e-5));
        assert_eq!((draw.positions.len(), draw.viewport), (36, [0, 0, 800, 480]));
    });
}

#[test]
fn what_is_hidden_outside_the_frustum_or_not_a_number_is_not_drawn() {
    on_every_gl(|rig| {
        let parent = rig.scene.add_node().set_visible(false).id();
        rig.add_cube(&plain()).set_parent(parent, Keep::Local).unwrap();
        for position in [
            Vec3::Z * 7.0,
            Vec3::X * 9.0,
            Vec3::Y * -9.0,
            Vec3::Z * -99.0,
            Vec3::NAN,
            Vec3::INFINITY,
        ] {
            rig.add_cube(&plain()).set_position(position);
        }
        assert_eq!(rig.draw().draw_calls, 0);
        // Its centre is outside, and its scale brings its edge in.
        rig.add_cube(&plain()).set_position(Vec3::X * 9.0).set_scale(Vec3::new(-10.0, 1.0, 1.0));
        rig.scene.node_mut(parent).set_visible(true);
        assert_eq!(rig.draw().draw_calls, 2);
    });
}

#[test]
fn opaque_comes_first_then_cut_out_then_blended_from_far_to_near() {
    on_every_gl(|rig| {
        use AlphaMode::*;
        for (mode, z) in
            [(Blend, 0.0), (Cutout(0.5), 1.0), (Additive, -2.0), (Opaque, 2.0), (Blend, -4.0)]
        {
            let material = Material::unlit(Color::WHITE.with_alpha(0.6)).with_alpha_mode(mode);
            rig.add_cube(&material).set_position(Vec3::Z * z);
        }
        let order: Vec<_> =
            rig.draws().iter().map(|d| (depth(d), d.depth_write, d.blend.map(|b| b.1))).collect();
        let (mix, add) = (Some(gl::ONE_MINUS_SRC_ALPHA), Some(gl::ONE));
        assert_eq!(
            order,
            [
                (3.0, true, None),
                (4.0, true, None),
                (9.0, false, mix),
                (7.0, false, add),
                (5.0, false, mix)
            ]
        );
    });
}

#[test]
fn blended_nodes_at_one_depth_keep_the_order_they_were_added_in() {
    on_every_gl(|rig| {
        let glass = plain().with_alpha_mode(AlphaMode::Blend);
        let ids = [0.0, 1.0, 2.0, 3.0].map(|x| rig.add_cube(&glass).set_position(Vec3::X * x).id());
        rig.scene.remove(ids[0]);
        let across: Vec<f32> =
            rig.draws().iter().map(|draw| draw.clip_from_object.w_axis.x).collect();
        assert!(across.len() == 3 && across.is_sorted(), "{across:?}");
    });
}

#[test]
fn each_mirroring_turns_the_winding_round() {
    on_every_gl(|rig| {
        let parent = rig.scene.add_node().id();
        let cube = rig.add_cube(&plain()).set_parent(parent, Keep::Local).unwrap().id();
        assert_eq!(rig.draws()[0].front_face, gl::CCW);
        rig.scene.node_mut(parent).set_scale(Vec3::new(-1.0, 1.0, 1.0));
        assert_eq!(rig.draws()[0].front_face, gl::CW);
        rig.scene.node_mut(cube).set_scale(Vec3::new(1.0, -1.0, 1.0));
        assert_eq!(rig.draws()[0].front_face, gl::CCW);
        let y_down = Camera::orthographic_box(Vec2::new(-2.0, 2.0), Vec2::new(2.0, -2.0), 0.0, 9.0);
        rig.scene.node_mut(rig.camera).set_camera(y_down);
        assert_eq!(rig.draws()[0].front_face, gl::CW);
    });
}

#[test]
fn stacks_deeper_than_any_drivers_draw_a_mesh_with_no_scene() {
    on_every_gl(|rig| {
        let mut stacks = MatrixStacks::new();
        for _ in 0..1024 {
            stacks.model.push().translate(Vec3::X / 1024.0);
            stacks.projection.push();
        }
        stacks.view.translate(Vec3::Y);
        stacks.projection.scale(Vec3::new(0.5, 0.5, -0.5));
        rig.renderer.begin_frame(upright(SCREEN));
        let mut canvas =
            Canvas::new(Some(&mut rig.renderer), &mut rig.gl, &View::screen()).unwrap();
        canvas.draw(&Mesh::cube(1.0), &Material::lit(Color::RED), &stacks).unwrap();
        drop(canvas);
        assert_eq!(rig.gl.take_draws()[0].clip_from_object.w_axis, Vec4::new(0.5, 0.5, 0.0, 1.0));
    });
}

#[test]
fn a_scroll_of_a_whole_day_reaches_gl_as_a_small_offset() {
    on_every_gl(|rig| {
        let scrolled = Affine2::from_translation(Vec2::new(86_400.25, 0.0));
        rig.add_cube(
            &plain()
                .with_layer(LayerSlot::First, Layer::new(&gradient(4, 4)).with_transform(scrolled)),
        );
        let draw = rig.draws().remove(0);
        let offset = draw.fixed_function.map(|fixed| fixed.texture_matrices[0].w_axis.x);
        assert_eq!(offset.unwrap_or_else(|| draw.uniforms["u_uv0"][0].w), 0.25);
    });
}

#[test]
fn values_that_gl_forbids_never_reach_it() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 0.0, 1e30] {
        on_every_gl(|rig| {
            let color = Color::rgba(bad, bad, bad, bad);
            let layer =
                Layer::new(&gradient(4, 4)).with_transform(Affine2::from_scale(Vec2::splat(bad)));
            let material = Material::lit(color)
                .with_specular(color, bad)
                .with_emissive(color)
                .with_ambient(color);
            // A cutoff above one draws nothing, so the other values need one that is not.
            rig.add_cube(&plain().with_alpha_mode(AlphaMode::Cutout(bad)));
            let material = material
                .with_alpha_mode(AlphaMode::Cutout(if bad > 1.0 { 1.0 } else { bad }))
                .with_layer(LayerSlot::First, layer);
            let dots = Mesh::new(Geometry::new(Topology::Points, [Vec3::ZERO])).unwrap();
            rig.scene.add_mesh(&dots, &material.clone().with_point_size(bad));
            rig.add_cube(&material);
            rig.add_cube(&material).set_scale(Vec3::splat(bad));
            for light in
                [Light::sun(Vec3::splat(bad)), Light::point(bad), Light::spot(Vec3::Y, bad, bad)]
            {
                rig.scene.add_light(light.with_color(color));
                rig.scene.add_light(light).set_position(Vec3::splat(bad));
            }
            rig.scene.set_ambient(color);
            rig.scene.set_background(color);
            rig.scene.set_fog(Fog::exponential(color, 0.1));
            assert!(rig.draw().draw_calls >= 2);
            rig.draw_to(&[
                View::screen().with_mirror(Plane::new(Vec3::splat(bad), Vec3::splat(bad)))
            ]);
            assert_eq!(rig.gl.violations(), [""; 0], "with {bad}");
        });
    }
}

#[test]
fn an_unusable_camera_viewport_target_or_fog_gives_its_cause_and_remedy() {
    on_every_gl(|rig| {
        let near_zero = rig.scene.add_camera(Camera::perspective(1.0, 0.0, 9.0)).id();
        let no_camera = rig.scene.add_node().id();
        rig.renderer.begin_frame(upright(SCREEN));
        let (screen, camera) = (View::screen, rig.camera);
        for (camera, view, fog, cause, remedy) in [
            (near_zero, screen(), None, "near plane is 0", "above zero"),
            (no_camera, screen(), None, "not a camera", "add_camera"),
            (camera, screen().with_viewport(Viewport::new(0, 0, 0, 9)), None, "0x9", "above zero"),
            (camera, View::texture(&gradient(4, 4)), None, "holds a picture", "Texture::target"),
            (
                camera,
                screen(),
                Some(Fog::linear(Color::WHITE, 5.0, 5.0)),
                "ends at 5",
                "past its start",
            ),
        ] {
            rig.scene.set_fog(fog);
            let error = rig.renderer.draw(&mut rig.scene, camera, &view).unwrap_err();
            assert!(error.reason().contains(cause) && error.remedy().contains(remedy), "{error}");
        }
    });
}

#[test]
fn a_cutoff_above_one_leaves_nothing_to_draw() {
    on_every_gl(|rig| {
        for cutoff in [1.0, 1.1] {
            rig.add_cube(&plain().with_alpha_mode(AlphaMode::Cutout(cutoff)));
        }
        assert_eq!(rig.draw().triangles, 12);
    });
}

#[test]
fn no_number_of_lamps_compiles_a_shader_after_a_preload_or_allocates_in_a_steady_frame() {
    on_every_gl(|rig| {
        rig.scene.add_light(Light::sun(Vec3::NEG_Y));
        let paint = Material::lit(Color::WHITE).with_specular(Color::WHITE, 9.0);
        let cube = Mesh::cube(0.2);
        let place = |n: u32| Vec3::new((n % 6) as f32 - 2.5, (n / 6) as f32 - 2.5, -2.0);
        let cubes = Vec::from_iter(
            (0..36).map(|n| rig.scene.add_mesh(&cube, &paint).set_position(place(n)).id()),
        );
        rig.scene.add_mesh(&Mesh::plane(Vec2::splat(8.0), 40), &paint).set_position(Vec3::NEG_Y);
        rig.preload();
        rig.gl.take_calls();
        let play = |rig: &mut Rig| {
            cubes
                .iter()
                .step_by(2)
                .for_each(|&it| _ = rig.scene.node_mut(it).yaw(0.1, Space::Local));
            rig.draw();
        };
        for n in 0..36 {
            let lamp =
                if n % 3 == 0 { Light::spot(Vec3::NEG_Z, 0.6, 1.0) } else { Light::point(0.5) };
            rig.scene.add_light(lamp).set_position(place(n) + Vec3::Z * 0.5);
            play(rig);
        }
        assert!(!rig.gl.take_calls().contains(&"glCompileShader"));
        (0..70).for_each(|_| play(rig));
        assert_eq!(mock::count_allocations(|| play(rig)), 0);
    });
}
