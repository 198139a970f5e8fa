//! Particles, the sky, and what they cost beside plants, through both back ends on the mock GL.

use super::vegetation::tests::posts;
use super::*;
use crate::render::mock::{Driver, count_allocations};
use crate::render::tests::{gradient, on_every_gl};
use crate::*;
use glam::Vec3Swizzles;

const POINTS: u32 = 0;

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
