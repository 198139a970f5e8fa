//! Surfaces that lie on one another.

use super::*;

fn count(picture: &RgbImage, is_wanted: impl Fn([u8; 3]) -> bool) -> usize {
    picture.pixels().filter(|pixel| is_wanted(pixel.0)).count()
}

fn is_red([red, green, _]: [u8; 3]) -> bool {
    red > 100 && green < 60
}

#[test]
#[ignore = "needs Mesa"]
fn a_coat_on_a_wall_is_whole_before_and_after_the_wall_is_batched() {
    for mode in [AlphaMode::Blend, AlphaMode::Cutout(0.5), AlphaMode::Opaque] {
        on_each_backend(|stage| {
            let (mesh, coat) =
                (wall(), Material::unlit(Color::RED.with_alpha(0.9)).with_alpha_mode(mode));
            for material in [Material::unlit(Color::GREEN), coat] {
                for n in 0..if material.color() == Color::GREEN { 6 } else { 1 } {
                    let mut node = stage.scene.add_mesh(&mesh, &material);
                    node.set_position(Vec3::new(0.13 + n as f32 * 31.0, 0.07, -0.3))
                        .yaw(0.7, Space::Local);
                }
            }
            stage.look_from(Vec3::new(0.4, 0.6, 3.0), Vec3::ZERO);
            for picture in [stage.picture(), {
                stage.play(40);
                stage.picture()
            }] {
                assert!(count(&picture, is_red) > 900, "{mode:?}");
                assert!(count(&picture, |[_, green, _]| green > 100) <= 2, "{mode:?}");
            }
        });
    }
}

#[test]
#[ignore = "needs Mesa"]
fn the_greater_depth_bias_wins_whichever_is_drawn_first() {
    on_each_backend(|stage| {
        let poster = Material::unlit(Color::RED).with_depth_bias(1.0);
        stage.scene.add_mesh(&Mesh::plane(Vec2::splat(7.0), 3), &poster).yaw(0.3, Space::Local);
        stage.look_from(Vec3::new(1.0, 3.0, 9.0), Vec3::ZERO);
        let alone = count(&stage.picture(), is_red);
        stage.scene.add_mesh(&Mesh::plane(Vec2::splat(90.0), 1), &Material::unlit(Color::GREEN));
        assert!(alone > 300 && count(&stage.picture(), is_red) == alone);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_decal_is_upright_and_of_its_own_size_on_any_surface_and_follows_it() {
    let hills = palmlight::outdoors::Heightmap::from_fn(9, 9, |_, _| 0.0).unwrap();
    let hills = palmlight::outdoors::Terrain::new(&hills, Vec3::splat(8.0)).unwrap();
    for surface in ["ball", "mirrored box in centimetres", "terrain"] {
        on_each_backend(|stage| {
            let (scene, gray) = (&mut stage.scene, Material::unlit(Color::gray(0.5)));
            let node = match surface {
                "ball" => scene.add_mesh(&Mesh::sphere(1.5, 24), &gray).id(),
                "terrain" => scene.add_terrain(&hills).pitch(1.2, Space::Local).id(),
                _ => scene
                    .add_mesh(&Mesh::cube(300.0), &gray)
                    .set_scale(Vec3::new(-0.01, 0.02, 0.01))
                    .id(),
            };
            let hit = scene.pick(Ray::new(Vec3::new(0.001, 0.001, 5.0), Vec3::NEG_Z)).unwrap();
            let picture = textured(&quarters(8, 8).with_filter(Filter::Nearest));
            scene.add_decal(&hit, Vec2::splat(1.4), 0.0, &picture).unwrap();
            let picture = stage.picture();
            assert_quarters(&picture, [RED, GREEN, BLUE, WHITE]);
            assert!(is_red(picture[(12, 20)].0) && !is_red(picture[(7, 20)].0), "{surface}");
            stage.scene.node_mut(node).translate(Vec3::X * 0.5, Space::World);
            assert_pixel(&stage.picture(), (40, 40), RED);
        });
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_decal_crosses_a_seam_ends_at_an_edge_and_covers_those_before_it() {
    on_each_backend(|stage| {
        for x in [-0.5, 0.5] {
            stage
                .scene
                .add_mesh(&Mesh::cube(1.0), &Material::unlit(Color::GREEN))
                .set_position(Vec3::X * x);
        }
        for (x, color) in [(-0.3, Color::BLUE), (0.1, Color::RED)] {
            let hit = stage.scene.pick(Ray::new(Vec3::new(x, 0.4, 5.0), Vec3::NEG_Z)).unwrap();
            stage.scene.add_decal(&hit, Vec2::splat(0.8), 0.0, &Material::unlit(color)).unwrap();
        }
        let picture = stage.picture();
        for (at, color) in [
            ((14, 40), BLUE),
            ((26, 40), RED),
            ((44, 40), RED),
            ((44, 52), BLACK),
            ((52, 40), GREEN),
        ] {
            assert_pixel(&picture, at, color);
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_decal_on_far_terrain_is_as_whole_as_on_terrain_with_every_triangle() {
    use palmlight::outdoors::{Heightmap, Terrain};
    let mut random = fastrand::Rng::with_seed(2);
    let bumps = Heightmap::from_fn(129, 129, |_, _| random.f32()).unwrap();
    let bumps = Terrain::new(&bumps, Vec3::new(128.0, 0.6, 128.0)).unwrap();
    for eye in [Vec3::new(3.0, 60.0, 9.0), Vec3::new(40.0, 35.0, 30.0)] {
        on_each_backend(|stage| {
            stage.look_from(eye, Vec3::ZERO);
            let [exact, usual] =
                [bumps.clone().with_tolerance(0.0), bumps.clone()].map(|terrain| {
                    let node = stage.scene.add_terrain(&terrain).id();
                    // The chunks are older than the decal.
                    stage.play(2);
                    let hit = stage
                        .scene
                        .cast_terrain(node, Ray::new(Vec3::Y * 9.0, Vec3::NEG_Y))
                        .unwrap();
                    stage
                        .scene
                        .add_decal(&hit, Vec2::splat(20.0), 0.0, &Material::unlit(Color::RED))
                        .unwrap();
                    stage.play(30);
                    let shown = count(&stage.picture(), is_red);
                    stage.scene.remove(node);
                    shown
                });
            assert!(exact > 150 && usual.abs_diff(exact) <= 1, "{usual} of {exact}");
        });
    }
}
