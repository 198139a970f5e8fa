//! Viewports and textures as places to draw.

use super::*;
use crate::render::backend::gl::bindings::shared as gl;
use crate::render::mock::Target;

#[test]
fn viewports_are_scissored_and_the_rest_of_the_screen_is_cleared_once() {
    on_every_gl(|rig| {
        rig.add_cube(&plain());
        let halves = [0, 400].map(|x| View::screen().with_viewport(Viewport::new(x, 0, 400, 480)));
        rig.draw_to(&halves);
        let cleared: Vec<_> = rig.gl.take_clears().iter().map(|clear| clear.scissor).collect();
        assert_eq!(cleared, [None, Some([0, 0, 400, 480]), Some([400, 0, 400, 480])]);
        let draw = rig.gl.take_draws().remove(1);
        assert_eq!(draw.viewport, [400, 0, 400, 480]);
        let aspect = draw.clip_from_object.y_axis.y / draw.clip_from_object.x_axis.x;
        assert!((aspect - 400.0 / 480.0).abs() < 1e-5);
    });
}

#[test]
fn a_frame_that_draws_nothing_is_still_cleared() {
    on_every_gl(|rig| {
        rig.draw_to(&[]);
        assert_eq!(rig.gl.take_clears()[0].color, Some([0.0, 0.0, 0.0, 1.0]));
    });
}

#[test]
fn a_monitor_shows_a_target_and_is_left_out_of_its_own_picture() {
    on_every_gl(|rig| {
        let target = Texture::target(64, 32).unwrap();
        rig.add_cube(&plain());
        rig.add_cube(&plain().with_texture(&target));
        rig.draw_to(&[View::texture(&target), View::screen()]);
        let [inside, _, monitor] = &rig.gl.take_draws()[..] else { panic!("expected three draws") };
        let is_copied = rig.gl.take_calls().contains(&"glCopyTexSubImage2D");
        assert_eq!(is_copied, (rig.backend, rig.driver) == (Backend::Gles1, Driver::Bare));
        let expected =
            if is_copied { Target::Screen } else { Target::Texture(monitor.textures[0].name) };
        assert_eq!((inside.target, inside.viewport), (expected, [0, 0, 64, 32]));
    });
}

#[test]
fn a_target_larger_than_the_screen_or_the_driver_is_drawn_smaller_and_then_freed() {
    on_every_gl(|rig| {
        rig.add_cube(&plain());
        let before = rig.draw().gpu_bytes;
        let view = View::texture(&Texture::target(5000, 30).unwrap());
        let overhanging = view.clone().with_viewport(Viewport::new(-2000, -30, 9000, 90));
        for screen in [SCREEN, UVec2::new(40, 20)] {
            rig.gl.set_screen_size(screen);
            rig.renderer.begin_frame(upright(screen));
            for view in [&view, &overhanging] {
                rig.renderer.draw(&mut rig.scene, rig.camera, view).unwrap();
            }
            assert_eq!(rig.renderer.end_frame().unwrap().draw_calls, 2);
        }
        drop((view, overhanging));
        assert_eq!(rig.draw_to(&[]).gpu_bytes, before);
        assert_eq!(rig.gl.live_objects().bytes as u64, before);
    });
}

#[test]
fn a_target_fits_the_largest_depth_buffer_and_viewport() {
    for limit in [gl::MAX_RENDERBUFFER_SIZE, gl::MAX_VIEWPORT_DIMS] {
        on_every_gl(|rig| {
            rig.set_limit(limit, 1024);
            rig.add_cube(&plain());
            rig.draw_to(&[View::texture(&Texture::target(2048, 32).unwrap())]);
            let width = if rig.driver == Driver::Bare { 64 } else { 1024 };
            assert_eq!(rig.gl.take_draws()[0].viewport, [0, 0, width, 32]);
        });
    }
}

#[test]
fn a_mirror_seen_from_behind_shows_nothing() {
    on_every_gl(|rig| {
        rig.add_cube(&plain());
        let mut draws = |normal| {
            rig.draw_to(&[View::screen().with_mirror(Plane::new(Vec3::NEG_Z, normal))]).draw_calls
        };
        assert_eq!((draws(Vec3::Z), draws(Vec3::NEG_Z)), (1, 0));
    });
}
