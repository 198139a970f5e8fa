//! Viewports, targets and mirrors.

use super::*;
use std::process::Command;

#[test]
#[ignore = "needs Mesa"]
fn each_viewport_keeps_to_itself() {
    on_each_backend(|stage| {
        stage.add_wall(&textured(&quarters(64, 64))).set_scale(Vec3::new(1.0, 0.5, 1.0));
        let picture = stage.picture_of(|frame, scene, camera| {
            for (x, y, color) in [(0, 32, Color::gray(0.4)), (32, 0, Color::gray(0.8))] {
                let view = View::screen().with_viewport(Viewport::new(x, y, 32, 32));
                frame.draw_to(&view.with_clear(Clear::Color(color)), scene, camera).unwrap();
            }
        });
        for (at, color) in [
            ((8, 52), RED),
            ((8, 62), [0.4; 3]),
            ((56, 12), WHITE),
            ((56, 2), [0.8; 3]),
            ((8, 8), BLACK),
        ] {
            assert_pixel(&picture, at, color);
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_viewport_far_larger_than_the_screen_shows_its_part_undistorted() {
    on_each_backend(|stage| {
        stage.add_wall(&textured(&quarters(2, 2).with_filter(Filter::Nearest)));
        let view = View::screen().with_viewport(Viewport::new(32 - 15_000, 32 - 100, 30_000, 200));
        let picture =
            stage.picture_of(|frame, scene, camera| frame.draw_to(&view, scene, camera).unwrap());
        assert_quarters(&picture, [RED, GREEN, BLUE, WHITE]);
    });
}

/// A scene that shows a target on a wall, from where the stage's camera is.
fn monitor(stage: &Stage, target: &Texture) -> Scene {
    let mut scene = stage.scene.clone();
    scene.add_mesh(&wall(), &textured(target));
    scene
}

#[test]
#[ignore = "needs Mesa"]
fn target_holds_its_picture_the_right_way_up_at_any_size() {
    for side in [32, 50, 300] {
        on_each_backend(|stage| {
            let target = Texture::target(side, side).unwrap();
            let mut monitor = monitor(stage, &target);
            stage.add_wall(&textured(&quarters(64, 64)));
            stage.picture_of(|frame, scene, camera| {
                frame.draw_to(&View::texture(&target), scene, camera).unwrap()
            });
            let later =
                stage.picture_of(|frame, _, camera| frame.draw(&mut monitor, camera).unwrap());
            assert_quarters(&later, [RED, GREEN, BLUE, WHITE]);
        });
    }
}

#[test]
#[ignore = "needs Mesa"]
fn target_is_drawn_in_layers_and_parts() {
    on_each_backend(|stage| {
        let whole = Texture::target(32, 32).unwrap();
        let (mut monitor, mut empty, whole) =
            (monitor(stage, &whole), stage.scene.clone(), View::texture(&whole));
        stage.add_wall(&Material::unlit(Color::GREEN)).set_position(Vec3::new(1.0, 1.0, 0.0));
        stage.picture_of(|frame, _, camera| {
            frame
                .draw_to(&whole.clone().with_clear(Clear::Color(Color::RED)), &mut empty, camera)
                .unwrap();
            let corner = whole.clone().with_viewport(Viewport::new(0, 0, 16, 16));
            frame
                .draw_to(&corner.with_clear(Clear::Color(Color::BLUE)), &mut empty, camera)
                .unwrap();
        });
        let picture = stage.picture_of(|frame, scene, camera| {
            frame.draw_to(&whole.clone().with_clear(Clear::Depth), scene, camera).unwrap();
            frame.draw(&mut monitor, camera).unwrap();
        });
        assert_quarters(&picture, [RED, GREEN, BLUE, RED]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn target_drawn_late_leaves_the_screen_as_it_was() {
    on_each_backend(|stage| {
        stage.add_wall(&textured(&quarters(100, 60)));
        let alone = stage.picture();
        let with_target = stage.picture_of(|frame, scene, camera| {
            frame.draw(scene, camera).unwrap();
            frame.canvas(&View::texture(&Texture::target(32, 32).unwrap())).unwrap();
        });
        assert_eq!(with_target, alone);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn target_of_a_mirror_shows_what_is_before_it_and_not_what_is_behind() {
    on_each_backend(|stage| {
        // A right angle: at a distance d the view is 2d wide.
        stage.scene.node_mut(stage.camera).set_camera(Camera::perspective(
            90f32.to_radians(),
            0.1,
            50.0,
        ));
        let target = Texture::target(64, 32).unwrap();
        let glass = Material::unlit(Color::WHITE)
            .with_layer(LayerSlot::First, Layer::new(&target).with_uv_source(UvSource::Screen));
        stage.add_wall(&glass).set_scale(Vec3::splat(4.0));
        // Behind the camera and facing the mirror, so its image is 12 away.
        let mut poster = stage.add_wall(&textured(&quarters(64, 64)));
        poster
            .set_position(Vec3::Z * 7.0)
            .set_scale(Vec3::splat(12.0))
            .yaw(180f32.to_radians(), Space::Local);
        stage
            .add_wall(&Material::unlit(Color::gray(0.5)).with_sides(Sides::Both))
            .set_position(Vec3::NEG_Z)
            .set_scale(Vec3::splat(20.0));
        let picture = stage.picture_of(|frame, scene, camera| {
            frame
                .draw_to(
                    &View::texture(&target).with_mirror(Plane::new(Vec3::ZERO, Vec3::Z)),
                    scene,
                    camera,
                )
                .unwrap();
            frame.draw(scene, camera).unwrap();
        });
        assert_quarters(&picture, [GREEN, RED, WHITE, BLUE]);
        assert_pixel(&picture, (2, 2), [0.5; 3]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn all_of_that_holds_without_framebuffer_objects_or_mirrored_repeat() {
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.env(
        "MESA_EXTENSION_OVERRIDE",
        "-GL_OES_framebuffer_object -GL_OES_texture_mirrored_repeat",
    );
    let output = again.args(["--ignored", "views::target_", "mirrors_or_clamps"]).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("5 passed"), "{printed}");
}

#[test]
#[ignore = "needs Mesa"]
fn two_apps_on_one_thread_each_draw_their_own_picture() {
    on_each_backend(|outer| {
        outer.add_wall(&Material::unlit(Color::RED));
        outer.assert_middle(RED);
        on_each_backend(|inner| inner.assert_shows(&wall(), &Material::unlit(Color::GREEN), GREEN));
        outer.assert_middle(RED);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_canvas_keeps_its_context_while_another_app_draws() {
    on_each_backend(|outer| {
        let picture = outer.picture_of(|frame, _, _| {
            let mut canvas = frame.canvas(&View::screen()).unwrap();
            on_each_backend(|inner| inner.assert_middle(BLACK));
            canvas.draw(&wall(), &Material::unlit(Color::BLUE), &MatrixStacks::new()).unwrap();
        });
        assert_pixel(&picture, MIDDLE, BLUE);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn picture_and_viewport_turn_together_on_a_portrait_panel() {
    use image::imageops::{rotate90, rotate180, rotate270};
    on_each_backend(|stage| {
        stage.add_wall(&textured(&quarters(2, 2).with_filter(Filter::Nearest)));
        let mut picture = |width, height, rotation| {
            let config =
                Config::new("").with_display(DisplayKind::Headless).with_size(width, height);
            stage.app = App::open(config.with_backend(stage.app.backend()).with_rotation(rotation))
                .unwrap();
            stage.picture_of(|frame, scene, camera| {
                let inset = Viewport::new(10, frame.size().y as i32 - 130, 200, 100);
                let inset =
                    View::screen().with_viewport(inset).with_clear(Clear::Color(Color::gray(0.4)));
                frame
                    .draw(scene, camera)
                    .and_then(|()| frame.draw_to(&inset, scene, camera))
                    .unwrap();
            })
        };
        let (tall, wide) = (picture(320, 480, Rotation::None), picture(480, 320, Rotation::None));
        assert_pixel(&wide, (12, 192), [0.4; 3]);
        assert_pixel(&wide, (100, 260), RED);
        assert!(picture(320, 480, Rotation::Quarter) == rotate90(&wide));
        assert!(picture(320, 480, Rotation::Half) == rotate180(&tall));
        assert!(picture(320, 480, Rotation::ThreeQuarters) == rotate270(&wide));
    });
}

#[test]
#[ignore = "needs Mesa"]
fn stacks_with_no_projection_show_counter_clockwise_faces_as_classic_gl_does() {
    on_each_backend(|stage| {
        let mut stacks = MatrixStacks::new();
        for narrowing in [1.0, 0.6] {
            stacks.projection.scale(Vec3::new(narrowing, 1.0, 1.0));
            let picture = stage.picture_of(|frame, _, _| {
                let mut canvas = frame.canvas(&View::screen()).unwrap();
                canvas.draw(&wall(), &Material::unlit(Color::RED), &stacks).unwrap();
            });
            assert_pixel(&picture, MIDDLE, RED);
        }
    });
}
