//! Vegetation, particles and the sky, through both back ends on the mock GL.

use super::*;
use crate::render::mock::{Draw, Driver, count_allocations};
use crate::render::tests::{Rig, gradient, on_every_gl};
use crate::*;
use glam::Vec3Swizzles;

const POINTS: u32 = 0;

/// One metre tall, with an opaque picture, in one pass, and all drawn.
fn posts() -> Vegetation {
    let plants = Vegetation::new(&[Texture::from_fn(2, 2, |_, _| Color::GREEN).unwrap()]);
    plants
        .with_heights(1.0..=1.0)
        .with_alpha_mode(AlphaMode::Cutout(0.5))
        .with_distance(f32::INFINITY)
}

/// 40 metres a side, and rising from 0 to 10 along X in its second half.
fn ramp() -> Terrain {
    let heights = Heightmap::from_fn(21, 11, |x, y| {
        x.saturating_sub(10) as f32 / 10.0 + (y % 2) as f32 * 0.01
    });
    Terrain::new(&heights.unwrap(), Vec3::new(40.0, 10.0, 40.0)).unwrap()
}

fn look_from_above(rig: &mut Rig) {
    let mut camera = rig.scene.node_mut(rig.camera);
    camera
        .set_camera(Camera::orthographic(300.0, 0.0, 400.0))
        .set_position(Vec3::Y * 200.0)
        .look_at(Vec3::ZERO);
}

fn plant_draws(rig: &mut Rig) -> Vec<Draw> {
    let is_cut_out = |draw: &Draw| {
        draw.uniforms.contains_key("u_billboards")
            || draw.fixed_function.as_ref().is_some_and(|f| f.alpha_test.is_some())
    };
    rig.draws().into_iter().filter(is_cut_out).collect()
}

/// Where each plant that is drawn stands in the world.
fn roots(rig: &mut Rig) -> Vec<Vec3> {
    let projector = rig.scene.projector(rig.camera, Viewport::new(0, 0, 800, 480)).unwrap();
    let to_world = (projector.projection() * projector.view()).inverse();
    let of_draw = |draw: Draw| {
        // ES 1.1 is given corners, and a twentieth of the picture lies under the root.
        let root = |c: &[Vec3]| c[0].midpoint(c[1]).lerp(c[2].midpoint(c[5]), 0.05);
        draw.positions
            .chunks(6)
            .map(|c| (to_world * draw.clip_from_object).project_point3(root(c)))
            .collect::<Vec<_>>()
    };
    plant_draws(rig).into_iter().flat_map(of_draw).collect()
}

#[test]
fn roots_stay_on_the_ground_in_wind_when_its_parent_is_moved_turned_and_scaled() {
    on_every_gl(|rig| {
        look_from_above(rig);
        let parent = rig.scene.add_node().id();
        let ground = rig.scene.add_terrain(&ramp()).set_parent(parent, Keep::Local).unwrap().id();
        rig.scene.add_vegetation(&posts(), ground).unwrap();
        rig.scene.set_wind(Wind::new(Vec3::X, 20.0));
        let before = roots(rig).len();
        let mut moved = rig.scene.node_mut(parent);
        moved
            .set_position(Vec3::new(30.0, -8.0, 5.0))
            .yaw(1.0, Space::Local)
            .roll(0.3, Space::Local);
        moved.set_scale(Vec3::new(2.0, 0.5, 1.5));
        rig.scene.animate(0.4);
        let after = roots(rig);
        // It is three times as large, and a little less from above.
        let growth = after.len() as f32 / before as f32;
        assert!(before > 1500 && (2.6..3.1).contains(&growth), "{before} grew by {growth}");
        for root in after {
            let local = rig.scene.node(ground).world_to_local(root).unwrap();
            let height = ramp_height(&rig.scene, ground, local);
            assert!((height - local.y).abs() < 2e-3, "{local} is not at {height}");
        }
    });
}

fn ramp_height(scene: &Scene, ground: NodeId, at: Vec3) -> f32 {
    scene
        .terrain(ground)
        .unwrap()
        .height_at(at.x.clamp(-20.0, 20.0), at.z.clamp(-20.0, 20.0))
        .unwrap()
}

#[test]
fn density_slope_altitude_mask_and_seed_decide_where_plants_stand() {
    let top_half = Heightmap::from_fn(2, 2, |_, y| f32::from(y == 0)).unwrap();
    type IsAllowed = fn(Vec3) -> bool;
    let cases: [(Vegetation, f32, IsAllowed); 5] = [
        (posts().with_density(2.0), 3200.0, |_| true),
        (posts().with_max_slope(0.2), 800.0, |at| at.x < 0.01),
        (posts().with_altitudes(5.0..=20.0), 400.0, |at| at.x > 9.7),
        (posts().with_mask(&top_half), 800.0, |at| at.z < 0.01),
        (posts().with_mask_fn(|at| if at.x > 0.0 { 0.5 } else { 0.0 }), 400.0, |at| at.x > -0.01),
    ];
    on_every_gl(|rig| {
        look_from_above(rig);
        let ground = rig.scene.add_terrain(&ramp()).id();
        let mut grown = |plants: &Vegetation| {
            let node = rig.scene.add_vegetation(plants, ground).unwrap().id();
            let roots = roots(rig);
            rig.scene.remove(node);
            roots
        };
        for (plants, count, is_allowed) in &cases {
            let roots = grown(plants);
            assert!(
                (roots.len() as f32 / count - 1.0).abs() < 0.12,
                "{} is not {count}",
                roots.len()
            );
            assert!(roots.into_iter().all(is_allowed));
        }
        assert_eq!(grown(&posts()), grown(&posts()));
        assert_ne!(grown(&posts()), grown(&posts().with_seed(1)));
    });
}

#[test]
fn two_vegetations_with_one_seed_share_no_spot() {
    on_every_gl(|rig| {
        look_from_above(rig);
        let ground = rig.scene.add_terrain(&ramp()).id();
        for _ in 0..2 {
            rig.scene.add_vegetation(&posts().with_density(0.03), ground).unwrap();
        }
        let roots = roots(rig);
        let is_alone = |a: &Vec3| roots.iter().filter(|b| a.distance(**b) < 0.01).count() == 1;
        assert!(roots.len() > 60 && roots.iter().all(is_alone));
    });
}

#[test]
fn plants_stand_on_the_upper_faces_of_any_mesh() {
    on_every_gl(|rig| {
        look_from_above(rig);
        let model = rig.scene.add_node().id();
        let mut block = rig.scene.add_mesh(&Mesh::cube(10.0), &Material::lit(Color::RED));
        block
            .set_parent(model, Keep::Local)
            .unwrap()
            .set_position(Vec3::X * 20.0)
            .set_scale(Vec3::new(-2.0, 1.0, 1.0));
        rig.scene.add_vegetation(&posts().with_density(5.0), model).unwrap();
        let roots = roots(rig);
        assert!((900..1100).contains(&roots.len()), "{}", roots.len());
        let top = Bounds::around(roots).unwrap();
        assert!(top.center().abs_diff_eq(Vec3::new(20.0, 5.0, 0.0), 0.2) && top.size().y < 0.01);
    });
}

#[test]
fn plants_shrink_away_with_distance_and_never_pop() {
    on_every_gl(|rig| {
        let floor =
            rig.scene.add_mesh(&Mesh::plane(Vec2::splat(4.0), 1), &Material::lit(Color::RED)).id();
        rig.scene.add_vegetation(&posts().with_density(10.0).with_distance(40.0), floor).unwrap();
        let (mut last_count, mut last_heights) = (usize::MAX, Vec::new());
        for step in 0..=170 {
            rig.scene.node_mut(rig.camera).set_position(Vec3::new(
                0.0,
                0.5,
                9.0 + step as f32 * 0.2,
            ));
            let corners: Vec<Vec3> =
                plant_draws(rig).into_iter().flat_map(|draw| draw.positions).collect();
            assert!(corners.len() / 6 <= last_count && (step > 0 || corners.len() / 6 > 140));
            last_count = corners.len() / 6;
            if rig.backend == Backend::Gles1 {
                let mut heights: Vec<f32> = corners.chunks(6).map(|c| c[2].y - c[1].y).collect();
                heights.resize(heights.len().max(last_heights.len()), 0.0);
                assert!(
                    heights
                        .iter()
                        .zip(&last_heights)
                        .all(|(now, last): (_, &f32)| (last - now).abs() < 0.15)
                );
                last_heights = heights;
            }
        }
        assert_eq!(last_count, 0);
    });
}

/// A meadow of about 8,000 plants in range, around a camera at head height.
fn add_meadow(rig: &mut Rig) {
    let floor =
        rig.scene.add_mesh(&Mesh::plane(Vec2::splat(4000.0), 1), &Material::lit(Color::RED)).id();
    rig.scene.add_vegetation(&posts().with_density(3.0).with_distance(30.0), floor).unwrap();
    rig.scene.node_mut(rig.camera).set_position(Vec3::Y * 2.0);
}

/// What a camera that waits for its picture would draw.
fn whole_picture(rig: &mut Rig) -> Stats {
    rig.scene = rig.scene.clone();
    rig.draw()
}

#[test]
fn turning_round_finds_every_plant_grown_and_uploaded() {
    on_every_gl(|rig| {
        add_meadow(rig);
        let held = rig.draw().gpu_bytes;
        rig.scene.node_mut(rig.camera).yaw(std::f32::consts::PI, Space::World);
        let turned = rig.draw();
        assert!(
            rig.backend == Backend::Gles1 || (turned.uploaded_bytes, turned.gpu_bytes) == (0, held)
        );
        assert_eq!(turned.triangles, whole_picture(rig).triangles);
    });
}

#[test]
fn after_a_warp_plants_come_a_few_at_a_time_and_the_nearest_first() {
    on_every_gl(|rig| {
        add_meadow(rig);
        rig.draw();
        let eye = Vec3::new(500.0, 2.0, 300.0);
        rig.scene.node_mut(rig.camera).set_position(eye);
        let frames = Vec::from_iter((0..60).map(|_| roots(rig)));
        let all = frames[59].len();
        assert!(frames.windows(2).all(|pair| pair[1].len() - pair[0].len() < all / 2));
        let first = frames.iter().find(|roots| !roots.is_empty()).unwrap();
        assert!(first.iter().all(|root| root.distance(eye) < 20.0));
        assert_eq!(rig.draw().triangles, whole_picture(rig).triangles);
    });
}

#[test]
fn a_camera_that_is_cut_to_gets_its_whole_picture_at_once() {
    on_every_gl(|rig| {
        add_meadow(rig);
        rig.draw();
        let lens = Camera::perspective(1.0, 0.1, 100.0);
        rig.camera = rig.scene.add_camera(lens).set_position(Vec3::new(500.0, 2.0, 300.0)).id();
        assert_eq!(rig.draw().triangles, whole_picture(rig).triangles);
    });
}

#[test]
fn a_long_walk_reuses_cells_and_finds_the_same_plants_on_return() {
    on_every_gl(|rig| {
        let floor = rig
            .scene
            .add_mesh(&Mesh::plane(Vec2::splat(4000.0), 1), &Material::lit(Color::RED))
            .id();
        rig.scene.add_vegetation(&posts().with_density(0.1).with_distance(30.0), floor).unwrap();
        let first = roots(rig);
        let mut held = Vec::new();
        for _ in 0..300 {
            rig.scene.node_mut(rig.camera).translate(Vec3::NEG_Z * 3.0, Space::World);
            held.push(rig.draw().gpu_bytes);
        }
        assert!(held[299] < held[60] * 5 / 4, "{} then {}", held[60], held[299]);
        rig.scene.node_mut(rig.camera).set_position(Vec3::Z * 5.0);
        (0..30).for_each(|_| _ = rig.draw());
        let sum = |roots: Vec<Vec3>| (roots.len(), roots.iter().sum::<Vec3>().round());
        assert!(!first.is_empty() && sum(roots(rig)) == sum(first));
    });
}

#[test]
fn twenty_thousand_swaying_billboards_and_five_thousand_flakes_upload_nothing_on_es2() {
    on_every_gl(|rig| {
        let floor =
            rig.scene.add_mesh(&Mesh::plane(Vec2::splat(20.0), 1), &Material::lit(Color::RED)).id();
        rig.scene
            .add_vegetation(&posts().with_density(51.0).with_alpha_mode(AlphaMode::TwoPass), floor)
            .unwrap();
        rig.scene
            .add_sky(Sky::new(Palette::EARTH).with_weather(Weather::Snow).with_day_length(60.0));
        rig.scene.set_wind(Wind::new(Vec3::X, 5.0));
        rig.scene.node_mut(rig.camera).set_position(Vec3::new(0.0, 9.0, 25.0)).look_at(Vec3::ZERO);
        let snow = rig.draws().pop().unwrap();
        let is_quads = rig.backend == Backend::Gles1 || rig.driver == Driver::Bare;
        assert_eq!(
            (snow.mode != POINTS, snow.positions.len()),
            (is_quads, if is_quads { 30_000 } else { 5000 })
        );
        let mut stats = Stats::default();
        let allocations = count_allocations(|| {
            rig.scene.animate(0.1);
            rig.scene.node_mut(rig.camera).translate(Vec3::X, Space::Local);
            stats = rig.draw();
        });
        assert!(stats.triangles > 2 * 2 * 20_000 && allocations == 0, "{stats:?}, {allocations}");
        // ES 1.1 is sent the positions alone, once for both passes.
        let most = if rig.backend == Backend::Gles1 { 26_000 * 4 * 12 } else { 0 };
        assert!(stats.uploaded_bytes <= most, "{stats:?}");
        assert_eq!(rig.gl.take_redundant_calls(), [""; 0]);
    });
}

#[test]
fn particles_are_born_at_their_rate_and_fly_alike_at_any_frame_rate() {
    on_every_gl(|rig| {
        let mut flown = |frames: u8, drag| {
            let thrown =
                Emitter::new(10.0, 0.96).with_velocity(Vec3::X, 0.0).with_gravity(Vec3::Y * -2.0);
            let node = rig.scene.add_emitter(thrown.with_drag(drag).with_sizes(0.0, 0.0)).id();
            (0..frames).for_each(|_| rig.scene.animate(3.05 / f32::from(frames)));
            assert_eq!(rig.scene.emitter_mut(node).unwrap().particle_count(), 10);
            let oldest =
                rig.draws().remove(0).positions.into_iter().max_by(|a, b| a.x.total_cmp(&b.x));
            rig.scene.remove(node);
            oldest.unwrap()
        };
        // The oldest is 0.95 seconds old.
        let slowed = 1.0 - (-0.95f32).exp();
        for frames in [1, 7, 200] {
            assert!(flown(frames, 0.0).xy().abs_diff_eq(Vec2::new(0.95, -0.95 * 0.95), 1e-3));
            assert!(
                flown(frames, 1.0)
                    .xy()
                    .abs_diff_eq(Vec2::new(slowed, -2.0 * (0.95 - slowed)), 1e-3)
            );
        }
    });
}

#[test]
fn a_trail_is_even_however_far_its_node_moves_in_a_frame() {
    on_every_gl(|rig| {
        let still = Emitter::new(4.0, 9.0).with_velocity(Vec3::ZERO, 0.0).with_sizes(0.0, 0.0);
        let node = rig.scene.add_emitter(still.with_space(Space::World)).id();
        rig.scene.animate(0.125);
        rig.scene.node_mut(node).set_position(Vec3::X);
        rig.scene.animate(1.0);
        let mut places: Vec<_> = rig.draws().remove(0).positions.iter().map(|at| at.x).collect();
        places.dedup();
        assert_eq!(places, [0.875, 0.625, 0.375, 0.125]);
    });
}

#[test]
fn a_steady_emitter_allocates_nothing_and_a_wild_one_stays_bounded() {
    on_every_gl(|rig| {
        let node = rig.scene.add_emitter(Emitter::new(100.0, 1.0)).id();
        let mut frame = |_| {
            rig.scene.animate(0.25);
            assert_eq!(rig.draw().draw_calls, 1);
        };
        (0..8).for_each(&mut frame);
        assert_eq!(count_allocations(|| (0..8).for_each(&mut frame)), 0);
        rig.scene.emitter_mut(node).unwrap().set_rate(f32::INFINITY);
        rig.scene.animate_to(1e9);
        assert_eq!(rig.scene.emitter_mut(node).unwrap().particle_count(), 16_384);
        rig.scene
            .add_emitter(Emitter::new(f32::NAN, f32::NAN).with_velocity(Vec3::NAN, f32::NAN))
            .id();
        rig.scene.set_wind(Wind::new(Vec3::NAN, f32::NAN));
        rig.scene.animate(0.1);
        assert_eq!(rig.draw().draw_calls, 1);
    });
}

#[test]
fn only_living_particles_are_drawn_as_their_number_rises_and_falls() {
    on_every_gl(|rig| {
        let still = Emitter::new(0.0, 1.0).with_velocity(Vec3::ZERO, 0.0).with_sizes(0.0, 0.0);
        let node = rig.scene.add_emitter(still).id();
        for count in [3, 16, 17, 500, 490, 1] {
            rig.scene.emitter_mut(node).unwrap().burst(count);
            rig.scene.animate(1.0);
            let corners = rig.draws().remove(0).positions.len();
            let is_quads = rig.draw().triangles > 0;
            assert_eq!(corners, if is_quads { count * 6 } else { count });
        }
        rig.scene.animate(1.0);
        assert_eq!(rig.draw().draw_calls, 0);
    });
}

#[test]
fn an_emitter_keeps_no_particle_that_is_not_finite() {
    let mut scene = Scene::new();
    let sound = Emitter::new(10.0, 5.0);
    for wild in [sound.clone().with_velocity(Vec3::NAN, 0.0), sound.clone().with_gravity(Vec3::NAN)]
    {
        let node = scene.add_emitter(wild).id();
        scene.animate(1.0);
        assert_eq!(scene.emitter_mut(node).unwrap().particle_count(), 0);
    }
    let node = scene.add_emitter(sound).id();
    scene.animate(1.0);
    let emitter = scene.emitter_mut(node).unwrap();
    assert_eq!(emitter.particle_count(), 10);
    *emitter = emitter.clone().with_gravity(Vec3::NAN);
    scene.animate(1.0);
    assert_eq!(scene.emitter_mut(node).unwrap().particle_count(), 0);
}

#[test]
fn weather_blends_and_the_fog_and_the_light_follow() {
    let mut scene = Scene::new();
    let sky = scene.add_sky(Sky::new(Palette::EARTH).with_hour(12.0)).id();
    let mut after = |weather, seconds| {
        scene.sky_mut(sky).unwrap().set_weather(weather, 10.0);
        scene.animate(seconds);
        scene.update_transforms();
        assert_eq!(scene.fog().unwrap().color(), scene.background());
        let crate::graphics::Falloff::Exponential { density } = scene.fog().unwrap().falloff else {
            panic!()
        };
        Vec2::new(density, scene.node(sky).light().unwrap().color().g)
    };
    let (clear, half, rain) =
        (after(Weather::Clear, 0.0), after(Weather::Rain, 5.0), after(Weather::Rain, 50.0));
    assert!(
        rain.x > clear.x * 4.0
            && rain.y < clear.y / 2.0
            && half.abs_diff_eq(clear.midpoint(rain), 1e-5)
    );
    assert_eq!(after(Weather::Clear, 10.0), clear);
}

#[test]
fn a_hidden_or_removed_sky_gives_back_the_scenes_own_colours_and_fog() {
    let mut scene = Scene::new();
    scene.set_background(Color::RED);
    let air = |scene: &mut Scene| {
        scene.update_transforms();
        (scene.background(), scene.ambient(), scene.fog())
    };
    let (own, sky) = (air(&mut scene), scene.add_sky(Sky::new(Palette::EARTH)).id());
    for is_visible in [true, false, true] {
        scene.node_mut(sky).set_visible(is_visible);
        assert_eq!(air(&mut scene) == own, !is_visible);
    }
    scene.remove(sky);
    assert_eq!(air(&mut scene), own);
}

#[test]
fn the_light_never_jumps_through_a_whole_day() {
    for palette in [Palette::EARTH, Palette::MARS] {
        let mut scene = Scene::new();
        let sky = scene.add_sky(Sky::new(palette).with_hour(0.0).with_day_length(1440.0)).id();
        let minutes = (0..=1440).map(|_| {
            scene.animate(1.0);
            scene.update_transforms();
            let light = scene.node(sky).light().unwrap();
            let crate::graphics::LightKind::Sun { direction } = light.kind else { panic!() };
            direction.normalize() * light.color().r + scene.background().b
        });
        assert!(
            minutes.collect::<Vec<_>>().windows(2).all(|pair| pair[0].distance(pair[1]) < 0.04)
        );
    }
}

#[test]
fn vegetation_that_cannot_work_is_refused_with_its_cause() {
    let mut scene = Scene::new();
    let (empty, ground) = (scene.add_node().id(), scene.add_terrain(&ramp()).id());
    for (plants, node, cause) in [
        (posts(), empty, "no ground"),
        (Vegetation::new(&[]), ground, "0 pictures"),
        (posts().with_density(f32::NAN), ground, "density NaN"),
        (posts().with_distance(0.0), ground, "distance 0"),
        (posts().with_density(1000.0), ground, "past the limit"),
    ] {
        let error = scene.add_vegetation(&plants, node).unwrap_err();
        assert!(error.reason().contains(cause), "{error}");
    }
    assert_eq!(scene.node_count(), 2);
}

#[test]
fn after_a_preload_no_shader_is_compiled_and_no_texture_uploaded() {
    on_every_gl(|rig| {
        let hills =
            Terrain::new(&Heightmap::noise(9, 9, 1).unwrap(), Vec3::new(20.0, 1.0, 20.0)).unwrap();
        let ground = rig.scene.add_terrain(&hills).set_position(Vec3::NEG_Y * 2.0).id();
        rig.scene.add_vegetation(&Vegetation::grass().with_density(0.1), ground).unwrap();
        let sky = rig.scene.add_sky(Sky::new(Palette::EARTH).with_precipitation(9, 9)).id();
        let smoke = rig.scene.add_emitter(Emitter::new(0.0, 9.0)).id();
        let lamp = rig.scene.add_light(Light::point(3.0)).set_visible(false).id();
        let paint = Material::lit(Color::RED).with_texture(&gradient(4, 4));
        let cube = rig.add_cube(&paint).set_visible(false).as_node().mesh().unwrap().clone();
        rig.preload();
        rig.gl.take_calls();

        (0..5).for_each(|_| _ = rig.scene.add_mesh(&cube, &paint));
        rig.scene.emitter_mut(smoke).unwrap().burst(5);
        for (hour, weather) in [
            (12.0, Weather::Clear),
            (0.0, Weather::Clear),
            (6.0, Weather::Rain),
            (9.0, Weather::Snow),
        ] {
            rig.scene.node_mut(lamp).set_visible(hour < 7.0);
            let sky = rig.scene.sky_mut(sky).unwrap();
            sky.set_hour(hour);
            sky.set_weather(weather, 0.0);
            rig.scene.animate(0.1);
            assert!((0..3).all(|_| rig.draw().draw_calls > 4));
        }
        let calls = rig.gl.take_calls();
        assert!(!calls.contains(&"glCompileShader") && !calls.contains(&"glTexImage2D"));
    });
}
