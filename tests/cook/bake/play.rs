//! Baked levels as each back end draws them.

use super::*;
use crate::support::{BACKENDS, assert_pixel, built, mean_difference, run_headless};
use image::RgbImage;

const MIDDLE: (u32, u32) = (32, 32);

struct Viewer(App);

fn viewers() -> impl Iterator<Item = Viewer> {
    BACKENDS.iter().map(|&backend| {
        println!("on {backend}");
        let config = Config::new("").with_display(DisplayKind::Headless).with_size(64, 64);
        Viewer(App::open(config.with_backend(backend)).unwrap())
    })
}

impl Viewer {
    fn draw(&mut self, scene: &mut Scene, (eye, at): (Vec3, Vec3), lens: f32) -> (RgbImage, Stats) {
        let camera = scene
            .add_camera(Camera::perspective(lens, 0.05, 100.0))
            .set_position(eye)
            .look_at(at)
            .id();
        let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
        let mut frame = self.0.next_frame().unwrap().unwrap();
        frame.draw(scene, camera).unwrap();
        frame.save_screenshot(&file).unwrap();
        scene.remove(camera);
        (
            image::open(&file).unwrap().into_rgb8(),
            self.0.next_frame().unwrap().unwrap().last_stats(),
        )
    }

    /// Of a point that is seen from just above.
    fn color_at(&mut self, scene: &mut Scene, point: Vec3) -> Vec3 {
        let picture = self.draw(scene, (point + Vec3::new(0.0, 0.3, 0.01), point), 0.05).0;
        picture[MIDDLE].0.map(f32::from).into()
    }

    #[track_caller]
    fn assert_floor(&mut self, scene: &mut Scene, expected: [f32; 3]) {
        assert_pixel(
            &self.draw(scene, (Vec3::new(0.0, 1.0, 0.01), Vec3::ZERO), 0.05).0,
            MIDDLE,
            expected,
        );
    }
}

fn pixel(color: Color) -> Texture {
    Texture::from_fn(1, 1, |_, _| color).unwrap()
}

#[test]
#[ignore = "needs Mesa"]
fn a_lightmap_doubles_the_colour_and_lamps_add_to_it() {
    let (color, texel, baked) =
        (Vec3::new(0.9, 0.5, 0.3), Vec3::new(0.5, 0.8, 1.0), Vec3::new(0.7, 0.1, 0.0));
    let rgb = |it: Vec3| Color::rgb(it.x, it.y, it.z);
    for mut viewer in viewers() {
        for (is_textured, has_colors, is_lit) in
            (0..8).map(|it| (it & 1 > 0, it & 2 > 0, it & 4 > 0))
        {
            println!("textured {is_textured}, vertex colours {has_colors}, lit {is_lit}");
            let (mut scene, mut plane) = (Scene::new(), Mesh::plane(Vec2::ONE, 2));
            let mut material = if is_lit { Material::lit } else { Material::unlit }(rgb(color))
                .with_lightmap(&pixel(rgb(baked)));
            let mut albedo = color;
            if is_textured {
                (material, albedo) = (material.with_texture(&pixel(rgb(texel))), albedo * texel);
            }
            if has_colors {
                plane.edit(|it| *it.colors_mut() = vec![Color::gray(0.6); 9]).unwrap();
                albedo *= 0.6;
            }
            scene.add_mesh(&plane, &material);
            viewer.assert_floor(&mut scene, (albedo * baked * 2.0).min(Vec3::ONE).into());
            scene
                .add_light(Light::point(100.0).with_color(Color::gray(0.5)))
                .set_position(Vec3::Y * 100.0);
            viewer.assert_floor(
                &mut scene,
                (albedo * (baked * 2.0 + 0.25 * f32::from(is_lit))).min(Vec3::ONE).into(),
            );
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn another_tools_lightmap_is_read_from_srgb_or_hdr_with_its_intensity() {
    let mut scene = Scene::new();
    add_floor(&mut scene, 1.0, &white().with_texture(&pixel(Color::rgba(0.5, 0.3, 0.1, 0.0))));
    let with = |texture: Option<Value>| {
        edited(&scene.to_glb().unwrap(), |json| {
            json["materials"][0] =
                serde_json::json!({"extensions": {"MOZ_lightmap": {"index": 0, "intensity": 2}}});
            if let Some(image) = texture {
                json["images"][0] = image;
                json["textures"][0] =
                    serde_json::json!({"extensions": {"MOZ_texture_rgbe": {"source": 0}}});
            }
        })
    };
    let hdr = "data:image/vnd.radiance,%23?RADIANCE%0AFORMAT=32-bit_rle_rgbe%0A%0A-Y 1 +X 1%0A%80%40%20%7F";
    for mut viewer in viewers() {
        viewer.assert_floor(
            &mut scene_of(&with(None)),
            [0.5, 0.3, 0.1].map(|it| srgb(linear(it) * 2.0)),
        );
        viewer.assert_floor(
            &mut scene_of(&with(Some(serde_json::json!({"uri": hdr})))),
            [0.5, 0.25, 0.125].map(srgb),
        );
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_character_shades_a_baked_floor_as_the_level_does_and_never_twice() {
    let mut level = Scene::new();
    add_floor(&mut level, 6.0, &white());
    add_block(&mut level, &Material::lit(Color::BLACK), [-3.0, 1.0, -3.0], [-1.5, 1.02, 3.0]);
    level.add_light(Light::sun(Vec3::NEG_Y));
    let baked = quick(64)
        .with_samples(8)
        .with_bounces(0)
        .with_sky(Color::gray(0.4))
        .with_white(1000.0)
        .scene(&level)
        .unwrap();
    for mut viewer in viewers() {
        let mut scene = scene_of(baked.bytes());
        let (open, roofed) = (Vec3::X * 1.5, Vec3::X * -2.3);
        let before = [open, roofed].map(|at| viewer.color_at(&mut scene, at).x);
        for at in [open, roofed] {
            scene
                .add_mesh(&Mesh::cube(0.6), &white())
                .set_position(at + Vec3::Y * 2.0)
                .set_casts_shadow(true);
        }
        let after = [open, roofed].map(|at| viewer.color_at(&mut scene, at).x);
        assert!(
            before[0] > 220.0
                && (after[0] - 102.0).abs() < 8.0
                && (after[1] - before[1]).abs() <= 1.0,
            "{before:?} to {after:?}"
        );
    }
}

#[test]
#[ignore = "needs Mesa"]
fn probes_pass_smoothly_from_a_red_room_to_a_blue_one_and_not_through_the_wall() {
    let [open, shut] = [true, false].map(|has_door| {
        let mut scene = two_rooms(has_door);
        for (x, color) in [(-1.6, Color::RED), (1.6, Color::BLUE)] {
            scene
                .add_light(Light::point(1.0).with_color(color))
                .set_position(Vec3::new(x, 2.1, -0.7));
        }
        quick(32).with_samples(8).scene(&scene).unwrap()
    });
    for mut viewer in viewers() {
        let mut walk = |baked: &Baked, path: &mut dyn Iterator<Item = f32>| {
            let mut scene = scene_of(baked.bytes());
            // The probes go with their level.
            let root = scene.nodes().next().unwrap().id();
            let level = scene
                .node_mut(root)
                .set_position(Vec3::X * 20.0)
                .yaw(1.0, Space::Local)
                .as_node()
                .world_matrix();
            let hero = scene.add_mesh(&Mesh::cube(0.2), &white()).id();
            Vec::from_iter(path.map(|x| {
                let at = level.transform_point3(Vec3::new(x, 0.9, 0.0));
                scene.node_mut(hero).set_position(at);
                viewer.color_at(&mut scene, at + Vec3::Y * 0.1)
            }))
        };
        let colors = walk(&open, &mut (-30..=30).map(|it| it as f32 * 0.05));
        let worst =
            colors.windows(2).map(|it| (it[1] - it[0]).abs().max_element()).fold(0.0, f32::max);
        println!("from {} to {}, by at most {worst} in 5 cm", colors[0], colors[60]);
        assert!(
            colors[0].x > 2.0 * colors[0].z && colors[60].z > 2.0 * colors[60].x && worst < 16.0
        );
        let [red, blue] = walk(&shut, &mut [-0.3, 0.3].into_iter())[..] else { panic!() };
        assert!(
            red.x > 100.0 && red.z <= 1.0 && blue.z > 100.0 && blue.x <= 1.0,
            "{red} and {blue}"
        );
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_baked_level_takes_no_more_draws_than_the_same_level_unlit() {
    let (mut level, ball) = (Scene::new(), Mesh::sphere(0.4, 12));
    add_floor(&mut level, 12.0, &white());
    for n in 0..60 {
        level.add_mesh(&ball, &Material::lit(Color::RED)).set_position(Vec3::new(
            (n % 8) as f32 - 4.0,
            0.4,
            (n / 8) as f32 - 4.0,
        ));
    }
    let baked = quick(64).with_samples(8).with_bounces(0).scene(&level).unwrap();
    for mut viewer in viewers() {
        let view = (Vec3::new(0.0, 12.0, 9.0), Vec3::ZERO);
        let mut draws = |scene: &mut Scene| {
            Vec::from_iter((0..12).map(|_| viewer.draw(scene, view, 1.0).1.draw_calls))
        };
        let (plain, lit) = (draws(&mut level.clone()), draws(&mut scene_of(baked.bytes())));
        assert!(lit.iter().max() <= plain.iter().min(), "{lit:?} against {plain:?}");
    }
}

/// `tests/data/baked-1/room.py` builds the room in Blender, and renders it.
#[test]
#[ignore = "needs Mesa"]
fn a_room_with_coloured_walls_looks_as_in_cycles_when_baked_stored_and_cooked() {
    let folder = tempfile::tempdir().unwrap();
    let (fresh, cooked) = (folder.path().join("fresh.glb"), folder.path().join("cooked.glb"));
    let baked = quick(128).with_white(2146.0).model("tests/data/baked-1/source.glb").unwrap();
    std::fs::write(&fresh, baked.bytes()).unwrap();
    std::fs::write(&cooked, Cooker::new().model(&fresh).unwrap().bytes()).unwrap();
    let cycles = image::open("tests/data/baked-1/cycles.png").unwrap().into_rgb8();
    let stored = ["room.glb", "cooked.glb"]
        .map(|name| std::path::Path::new("tests/data/baked-1").join(name));
    for &backend in BACKENDS {
        let pictures = [&fresh, &cooked, &stored[0], &stored[1]].map(|path| {
            let mut view = built("palmlight");
            run_headless(
                view.arg("view").arg(path).args(["--camera", "0", "--size", "96x96"]),
                backend,
            )
            .picture
        });
        let differences = pictures.each_ref().map(|it| mean_difference(it, &cycles));
        println!("{differences:.2?}");
        assert!(differences.iter().all(|&it| it < 8.0));
        assert!(
            mean_difference(&pictures[0], &pictures[1]) < 0.1
                && mean_difference(&pictures[2], &pictures[3]) < 0.1
        );
    }
}

#[test]
#[ignore = "needs Mesa"]
fn the_outpost_fits_the_pandora() {
    for &backend in BACKENDS {
        let mut outpost = built("examples/outpost");
        let run = run_headless(
            outpost.env("PALMLIGHT_PROFILE", "pandora").env("PALMLIGHT_FRAMES", "3"),
            backend,
        );
        assert_eq!(run.stats["over_budget"], serde_json::json!([]));
    }
}
