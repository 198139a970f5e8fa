//! Billboards, wind, particles, weather and daylight.

use super::*;
use crate::support::mean_difference;
use palmlight::outdoors::*;

fn billboard(facing: Facing, at: Vec3, size: Vec2, tint: Color) -> Billboards {
    let mut billboards = Billboards::new(facing);
    billboards.push(at, size, tint);
    billboards
}

/// Opaque on its left, half so on its right.
fn leaf() -> Material {
    let texture =
        Texture::from_fn(2, 2, |x, _| Color::WHITE.with_alpha(1.0 - x as f32 / 2.0)).unwrap();
    textured(&texture.with_filter(Filter::Nearest)).with_alpha_mode(AlphaMode::TwoPass)
}

fn changed(a: &RgbImage, b: &RgbImage) -> usize {
    a.pixels()
        .zip(b.pixels())
        .filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 8))
        .count()
}

#[test]
#[ignore = "needs Mesa"]
fn a_near_blade_hides_a_far_one_in_either_order() {
    for order in
        [[(1.0, Color::RED), (0.0, Color::GREEN)], [(0.0, Color::GREEN), (1.0, Color::RED)]]
    {
        on_each_backend(|stage| {
            let mut blades = Billboards::new(Facing::Upright);
            for (z, color) in order {
                blades.push(Vec3::new(0.0, -1.0, z), Vec2::splat(2.0), color);
            }
            stage.scene.add_billboards(&blades, &leaf()).unwrap();
            assert_pixel(&stage.picture(), (16, 32), RED);
        });
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_fringe_blends_and_writes_no_depth() {
    on_each_backend(|stage| {
        let mut later = stage.scene.clone();
        later.add_mesh(&wall(), &Material::unlit(Color::GREEN)).set_position(Vec3::NEG_Z);
        stage.scene.set_background(Color::BLUE);
        stage
            .scene
            .add_billboards(
                &billboard(Facing::Camera, Vec3::ZERO, Vec2::splat(2.0), Color::RED),
                &leaf(),
            )
            .unwrap();
        let blended = [0.5, 0.0, 0.5];
        assert_quarters(&stage.picture(), [RED, blended, RED, blended]);
        let behind = stage.picture_of(|frame, scene, camera| {
            frame.draw(scene, camera).unwrap();
            frame.draw_to(&View::screen().with_clear(Clear::Nothing), &mut later, camera).unwrap();
        });
        assert_quarters(&behind, [RED, GREEN, RED, GREEN]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn billboards_turn_to_the_camera_and_follow_their_node() {
    on_each_backend(|stage| {
        let picture = textured(&quarters(64, 64));
        // From 60 degrees above, what stays upright looks half as tall.
        stage
            .scene
            .node_mut(stage.camera)
            .set_position(Vec3::new(-2.0, 3.464, 0.0))
            .look_at(Vec3::ZERO);
        for (facing, root, height) in [(Facing::Camera, 0.0, 1.0), (Facing::Upright, -2.0, 2.0)] {
            let one = billboard(facing, Vec3::X, Vec2::new(1.0, height), Color::WHITE);
            let mut node = stage.scene.add_billboards(&one, &picture).unwrap();
            let node = node.set_scale(Vec3::splat(2.0)).yaw(90f32.to_radians(), Space::Local);
            let node = node.set_position(Vec3::new(0.0, root, 2.0)).id();
            assert_quarters(&stage.picture(), [RED, GREEN, BLUE, WHITE]);
            stage.scene.remove(node);
        }
    });
}

/// The middle of what is lit in a row, counted from the bottom.
fn middle_of_row(picture: &RgbImage, y: u32) -> f32 {
    let lit: Vec<u32> =
        (0..SIDE).filter(|&x| picture.get_pixel(x, SIDE - 1 - y)[0] > 127).collect();
    lit.iter().sum::<u32>() as f32 / lit.len() as f32 + 0.5
}

#[test]
#[ignore = "needs Mesa"]
fn reversing_the_wind_reverses_the_lean_and_the_root_stays_put() {
    on_each_backend(|stage| {
        let blade = billboard(Facing::Upright, Vec3::NEG_Y, Vec2::new(0.25, 2.0), Color::WHITE)
            .with_flexibility(0.5);
        stage
            .scene
            .add_billboards(&blade, &Material::unlit(Color::WHITE))
            .unwrap()
            .yaw(2.0, Space::Local);
        for sign in [1.0, -1.0] {
            // This speed bends it half as far as it can go: a quarter of its height.
            stage.scene.set_wind(Wind::new(Vec3::X * sign, 8.0).with_gustiness(0.0));
            let picture = stage.picture();
            assert_eq!(
                (middle_of_row(&picture, 0), middle_of_row(&picture, 63)),
                (32.0, 32.0 + sign * 16.0)
            );
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_blade_sways_smoothly_and_alike_on_both_back_ends_after_24_hours() {
    let all = std::cell::RefCell::new(Vec::new());
    on_each_backend(|stage| {
        let blade = billboard(Facing::Upright, Vec3::NEG_Y, Vec2::new(0.25, 2.0), Color::WHITE)
            .with_flexibility(0.4);
        stage.scene.add_billboards(&blade, &Material::unlit(Color::WHITE)).unwrap();
        stage.scene.set_wind(Wind::new(Vec3::X, 8.0).with_gustiness(1.0));
        let tips: Vec<f32> = (0..100)
            .map(|frame| {
                stage.scene.animate_to(86_400.0 + f64::from(frame) / 60.0);
                middle_of_row(&stage.picture(), 63)
            })
            .collect();
        assert!(tips.windows(2).all(|pair| (pair[0] - pair[1]).abs() <= 1.0), "{tips:?}");
        assert!(
            tips.iter().any(|&tip| tip < 33.0) && tips.iter().any(|&tip| tip > 56.0),
            "{tips:?}"
        );
        all.borrow_mut().push(tips);
    });
    let all = all.into_inner();
    assert!(all[0].iter().zip(&all[all.len() - 1]).all(|(a, b)| (a - b).abs() <= 1.0));
}

#[test]
#[ignore = "needs Mesa"]
fn reversing_the_wind_reverses_the_drift_of_the_snow_even_after_24_hours() {
    on_each_backend(|stage| {
        stage.scene.add_sky(
            Sky::new(Palette::EARTH)
                .with_weather(Weather::Snow)
                .with_hour(0.0)
                .with_precipitation(0, 3000),
        );
        stage.scene.animate_to(86_400.0);
        for sign in [1, -1] {
            stage.scene.set_wind(Wind::new(Vec3::X * sign as f32, 5.0).with_gustiness(0.0));
            let before = stage.picture();
            stage.scene.animate(0.1);
            let after = stage.picture();
            let is_flake = |picture: &RgbImage, x: i32, y: i32| {
                picture.get_pixel_checked(x as u32, y as u32).is_some_and(|pixel| pixel[0] > 45)
            };
            let flakes: Vec<_> = (0..64 * 64)
                .map(|at| (at % 64, at / 64))
                .filter(|&(x, y)| is_flake(&before, x, y))
                .collect();
            let matches = |&(dx, dy): &(i32, i32)| {
                flakes.iter().filter(|&&(x, y)| is_flake(&after, x + dx, y + dy)).count()
            };
            let (across, down) = (-15..=15)
                .flat_map(|dx| (-8..=8).map(move |dy| (dx, dy)))
                .max_by_key(matches)
                .unwrap();
            // At 32 pixels a metre, it is carried 0.3 metres and falls 0.11.
            assert!((across - sign * 10).abs() <= 1 && (3..=4).contains(&down), "{across}, {down}");
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_particle_has_its_size_colour_and_picture_as_a_point_or_as_a_quad() {
    // The second is past the widest point that is used.
    for width in [1.5, 3.0] {
        on_each_backend(|stage| {
            let emitter = Emitter::new(0.0, 2.0)
                .with_velocity(Vec3::ZERO, 0.0)
                .with_texture(&quarters(64, 64));
            let mut emitter = emitter.with_sizes(width, width).with_colors(&[
                Color::WHITE,
                Color::WHITE,
                Color::BLACK,
            ]);
            emitter.burst(1);
            stage.scene.add_emitter(emitter);
            stage.scene.animate(0.0);
            stage.scene.animate(1.5);
            let picture = stage.picture();
            assert_quarters(
                &picture,
                [RED, GREEN, BLUE, WHITE].map(|color| color.map(|channel| channel / 2.0)),
            );
            assert_pixel(&picture, (57, 16), if width < 2.0 { BLACK } else { [0.5; 3] });
            let quads = stage.app.next_frame().unwrap().unwrap().last_stats().triangles / 2;
            assert_eq!(quads, u64::from(width > 2.0));
        });
    }
}

/// A landscape, with its sky and its grass.
fn landscape(stage: &mut Stage, sky: Sky) -> (NodeId, NodeId) {
    let config = Config::new("").with_display(DisplayKind::Headless).with_size(400, 240);
    stage.app = App::open(config.with_backend(stage.app.backend())).unwrap();
    let hills =
        Terrain::new(&Heightmap::noise(65, 65, 1).unwrap(), Vec3::new(200.0, 12.0, 200.0)).unwrap();
    let ground = stage.scene.add_terrain(&hills).id();
    let eye = stage.scene.ground(ground, Vec3::ZERO).unwrap() + Vec3::Y * 1.7;
    stage
        .scene
        .node_mut(stage.camera)
        .set_camera(Camera::perspective(0.9, 0.5, 500.0))
        .set_position(eye);
    (
        stage.scene.add_sky(sky).id(),
        stage.scene.add_vegetation(&Vegetation::grass(), ground).unwrap().id(),
    )
}

#[test]
#[ignore = "needs Mesa"]
fn midnight_is_under_60_percent_as_bright_as_noon() {
    on_each_backend(|stage| {
        let (sky, _) = landscape(stage, Sky::new(Palette::EARTH));
        let [midnight, noon] = [0.0, 12.0].map(|hour| {
            stage.scene.sky_mut(sky).unwrap().set_hour(hour);
            mean_difference(&stage.picture(), &RgbImage::new(400, 240))
        });
        println!("midnight is {:.0}% of noon", 100.0 * midnight / noon);
        assert!(midnight < 0.6 * noon && midnight > 0.1 * noon);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn grass_snow_and_rain_each_change_as_many_pixels_on_one_back_end_as_on_the_other() {
    let counts = std::cell::RefCell::new(Vec::new());
    on_each_backend(|stage| {
        let (mut sky, grass) = landscape(stage, Sky::new(Palette::EARTH));
        let with_grass = stage.picture();
        stage.scene.node_mut(grass).set_visible(false);
        let of_grass = changed(&with_grass, &stage.picture());
        let [of_snow, of_rain] = [Weather::Snow, Weather::Rain].map(|weather| {
            let [with, without] = [5000, 0].map(|count| {
                stage.scene.remove(sky);
                sky = stage
                    .scene
                    .add_sky(
                        Sky::new(Palette::EARTH)
                            .with_weather(weather)
                            .with_precipitation(count, count),
                    )
                    .id();
                stage.picture()
            });
            changed(&with, &without)
        });
        println!("grass {of_grass}, snow {of_snow}, rain {of_rain}");
        counts.borrow_mut().push([of_grass, of_snow, of_rain]);
    });
    let counts = counts.into_inner();
    for (a, b) in counts[0].into_iter().zip(counts[counts.len() - 1]) {
        assert!(a.min(b) > 500 && a.abs_diff(b) * 5 <= a.min(b), "{counts:?}");
    }
}

#[test]
#[ignore = "needs Mesa"]
fn grass_is_the_same_on_a_floor_in_centimetres_and_on_one_that_is_stood_up() {
    on_each_backend(|stage| {
        let quarter = std::f32::consts::FRAC_PI_2;
        let forms = [
            (1.0, 0.0, true),
            (0.01, 0.0, true),
            (0.01, 0.0, false),
            (1.0, quarter, true),
            (0.01, quarter, true),
        ];
        let pictures = forms.map(|(scale, turn, is_scaled_first)| {
            let mut floor = Mesh::plane(Vec2::splat(100.0), 1);
            floor
                .edit(|it| {
                    it.positions_mut().iter_mut().for_each(|at| *at = at.rotate_x(turn) / scale)
                })
                .unwrap();
            let mut node = stage.scene.add_mesh(&floor, &Material::unlit(Color::BLACK));
            let node = node
                .pitch(-turn, Space::Local)
                .set_scale(Vec3::splat(if is_scaled_first { scale } else { 1.0 }))
                .id();
            stage.scene.add_vegetation(&Vegetation::grass().with_distance(12.0), node).unwrap();
            stage.scene.node_mut(node).set_scale(Vec3::splat(scale));
            stage.scene.set_ambient(Color::WHITE);
            stage.look_from(Vec3::new(0.0, 1.2, 3.0), Vec3::ZERO);
            let picture = stage.picture();
            stage.scene.remove(node);
            picture
        });
        assert!(pictures[0].pixels().filter(|pixel| pixel[1] > 40).count() > 1500);
        for (picture, form) in pictures.iter().zip(forms) {
            let difference = crate::support::mean_difference(picture, &pictures[0]);
            assert!(difference < 1.0, "{form:?}: {difference}");
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn snow_keeps_out_of_a_room_and_shows_through_its_open_side() {
    for mut stage in stages(Config::new("").with_size(200, 120)) {
        let black = Material::unlit(Color::BLACK).with_sides(Sides::Both).with_fog(false);
        stage.scene.add_mesh(&Mesh::cube(200.0), &black);
        stage.scene.add_sky(Sky::new(Palette::EARTH).with_weather(Weather::Snow));
        stage.scene.animate(30.0);
        stage.look_from(Vec3::ZERO, Vec3::NEG_Z);
        let flakes =
            |stage: &mut Stage| stage.picture().pixels().filter(|pixel| pixel[2] > 10).count();
        let wall = stage
            .scene
            .add_mesh(&Mesh::quad(Vec2::splat(30.0)), &black)
            .set_position(Vec3::NEG_Z * 5.0)
            .id();
        assert!(flakes(&mut stage) > 50);
        stage
            .scene
            .add_mesh(&Mesh::plane(Vec2::splat(10.0), 1), &black)
            .set_position(Vec3::Y * 2.0);
        assert_eq!(flakes(&mut stage), 0);
        stage.scene.remove(wall);
        assert!(flakes(&mut stage) > 50);
    }
}
