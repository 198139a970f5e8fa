//! The examples, run as a user runs them.

use super::*;
use crate::support::{Run, built, mean_difference, run_headless, stand_in};
use std::collections::HashSet;
use std::process::Command;

fn example(name: &str) -> Command {
    built(&format!("examples/{name}"))
}

fn first_frames(name: &str) -> impl Iterator<Item = RgbImage> {
    BACKENDS.iter().map(move |&backend| run_headless(&mut example(name), backend).picture)
}

fn rgb(color: Color) -> [f32; 3] {
    [color.r, color.g, color.b]
}

#[test]
#[ignore = "needs Mesa"]
fn each_example_looks_alike_on_both_back_ends() {
    for file in std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(source) = std::fs::read_to_string(&file) else { continue };
        let name = file.file_stem().unwrap().to_str().unwrap();
        let [es1, es2] = [Backend::Gles1, Backend::Gles2].map(|backend| {
            run_headless(
                example(name).env("PALMLIGHT_FRAMES", "4").env("PALMLIGHT_TIME", "0.7"),
                backend,
            )
        });
        let difference = mean_difference(&es1.picture, &es2.picture);
        println!("{name}: {difference:.3}/255");
        for run in [&es1, &es2] {
            assert!(run.picture.pixels().collect::<HashSet<_>>().len() > 3, "{name} is blank");
        }
        // ES 1.1 leaves shaders out, and draws more for its shadows.
        assert!(difference <= 2.0 || source.contains("Shader::"), "{name} differs by {difference}");
        if !source.contains("Shader::") && !source.contains("set_casts_shadow") {
            assert_eq!(es1.stats["triangles"], es2.stats["triangles"]);
        }
    }
}

#[test]
fn the_first_example_is_under_25_lines() {
    assert!(include_str!("../../examples/cube.rs").lines().count() < 25);
}

#[test]
#[ignore = "needs Mesa"]
fn the_top_of_the_first_cube_is_lit_as_the_sun_slants() {
    let light = 0.25 + 3.0 / 14f32.sqrt();
    first_frames("cube")
        .for_each(|picture| assert_pixel(&picture, (400, 325), [1.0, 0.5 * light, 0.1 * light]));
}

#[test]
#[ignore = "needs Mesa"]
fn the_quad_spans_two_thirds_of_the_screen_with_its_colours_at_the_corners() {
    for picture in first_frames("quad") {
        for (at, color) in
            [((240, 80), RED), ((559, 80), GREEN), ((559, 399), BLUE), ((240, 399), WHITE)]
        {
            assert_pixel(&picture, at, color);
        }
        assert_pixel(&picture, (238, 240), rgb(Scene::new().background()));
    }
}

#[test]
#[ignore = "needs Mesa"]
fn each_arrow_steps_along_its_own_space() {
    for picture in first_frames("spaces") {
        let up = |angle: f32| Vec2::from_angle(angle).perp();
        for (channel, (x, tilt)) in [(-2.5, 0.6), (0.0, -0.5), (3.0, 0.0)].into_iter().enumerate() {
            let at = (Vec2::new(x, -1.5) + up(-0.5) * 0.5 + up(tilt) * 1.5) * 80.0
                + Vec2::new(400.0, 240.0);
            let mut pixel = picture.get_pixel(at.x as u32, 479 - at.y as u32).0;
            let strongest = std::mem::take(&mut pixel[channel]);
            assert!(
                strongest > 120 && pixel.iter().all(|&other| other < strongest - 50),
                "at {at}"
            );
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn the_belt_scrolls_one_stripe_a_second() {
    for &backend in BACKENDS {
        let at =
            |time| run_headless(example("scroll").env("PALMLIGHT_TIME", time), backend).picture;
        assert_eq!(at("0.25"), at("86400.25"));
        // The screen's middle is at x = 0.3 on the belt, where u is 2.2 before scrolling.
        assert_pixel(&at("0"), (400, 240), rgb(Color::hex(0xffc820)));
        assert_pixel(&at("0.5"), (400, 240), rgb(Color::hex(0x383838)));
    }
}

#[test]
#[ignore = "needs Mesa"]
fn the_monitor_keeps_the_ball_in_its_middle() {
    let mut view = MatrixStack::new();
    view.look_at(Vec3::new(0.0, 3.0, 6.5), Vec3::Y * 0.7, Vec3::Y);
    let projection =
        Camera::perspective(0.7, 0.1, 50.0).projection(Vec2::new(800.0, 480.0)).unwrap();
    let middle = Projector::new(view.top(), projection, Viewport::new(0, 0, 800, 480))
        .project(Vec3::new(0.0, 1.6, -3.0));
    let middle = middle.unwrap().truncate().as_uvec2();
    for (&backend, time) in BACKENDS.iter().flat_map(|backend| [(backend, "0"), (backend, "4")]) {
        let picture = run_headless(example("monitor").env("PALMLIGHT_TIME", time), backend).picture;
        let [red, green, _] = picture.get_pixel(middle.x, 479 - middle.y).0;
        assert!(red > 100 && red / 2 > green, "{red} {green} at {time} s");
        // At first the tracker looks away from the monitor, so there is sky above the ball.
        if time == "0" {
            assert_pixel(&picture, (middle.x, middle.y + 55), rgb(Color::hex(0x80b0e0)));
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn hiding_framebuffer_objects_from_mesa_really_takes_the_other_path() {
    let with = run_headless(&mut example("monitor"), Backend::Gles1);
    let without = run_headless(
        example("monitor").env("MESA_EXTENSION_OVERRIDE", "-GL_OES_framebuffer_object"),
        Backend::Gles1,
    );
    let bytes = |run: &Run| run.stats["gpu_bytes"].as_u64().unwrap();
    assert_eq!(bytes(&with) - bytes(&without), 256 * 128 * 2, "the target's depth buffer");
    assert!(mean_difference(&with.picture, &without.picture) < 0.1);
}

#[test]
#[ignore = "needs Mesa and a C compiler"]
fn the_picture_after_a_lost_context_is_the_same_as_without_the_loss() {
    let folder = tempfile::tempdir().unwrap();
    let library = stand_in("egl_losing_context", folder.path());
    for &backend in BACKENDS {
        let [kept, lost] = ["99", "2"].map(|swap| {
            let mut monitor = example("monitor");
            monitor.env("PALMLIGHT_EGL_LIBRARY", &library).env("LOSE_CONTEXT_AT", swap);
            run_headless(monitor.env("PALMLIGHT_FRAMES", "3"), backend)
        });
        assert_eq!(lost.picture, kept.picture);
        assert!(kept.stats["uploaded_bytes"] == 0 && lost.stats["uploaded_bytes"] != 0);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn sixteen_bit_colour_has_at_most_32_reds_and_the_same_picture() {
    for (&backend, fine) in BACKENDS.iter().zip(first_frames("quad")) {
        let coarse =
            run_headless(example("quad").env("PALMLIGHT_COLOR_BITS", "16"), backend).picture;
        assert!(coarse.pixels().map(|pixel| pixel[0]).collect::<HashSet<_>>().len() <= 32);
        assert!(mean_difference(&coarse, &fine) < 4.0);
    }
}
