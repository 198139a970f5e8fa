//! A terrain's skyline, seams and costs at 800x480. `--nocapture` shows the figures.

use crate::support::BACKENDS;
use crate::{Stage, on_each_backend};
use image::RgbImage;
use palmlight::outdoors::{Heightmap, Terrain, TerrainColors};
use palmlight::*;

#[allow(dead_code, reason = "it counts more than is asked here")]
#[path = "../../src/render/mock/allocations.rs"]
mod allocations;

const SKY: [u8; 3] = [255, 0, 255];
const FOV: f32 = std::f32::consts::FRAC_PI_3;

/// Crags at every scale, on top of hills.
fn rough(hills: &Heightmap) -> Heightmap {
    let mut crags = fastnoise_lite::FastNoiseLite::with_seed(9);
    crags.set_frequency(Some(1.0 / 200.0));
    crags.set_fractal_type(Some(fastnoise_lite::FractalType::FBm));
    crags.set_fractal_octaves(Some(7));
    let level = |x, y| {
        let hill = f32::from(hills.sample(x, y).unwrap()) / 65535.0;
        0.15 + hill * 0.7 + crags.get_noise_2d(x as f32, y as f32) * 0.25
    };
    Heightmap::from_fn(hills.size().x, hills.size().y, level).unwrap()
}

impl Stage {
    fn outdoors(backend: Backend) -> Self {
        let config = Config::new("").with_display(DisplayKind::Headless).with_backend(backend);
        let app = App::open(config.with_size(800, 480)).unwrap();
        let mut scene = Scene::new();
        scene.set_background(Color::rgb(1.0, 0.0, 1.0));
        scene.add_light(Light::sun(Vec3::new(-1.0, -1.0, -0.4)));
        let camera = scene.add_camera(Camera::perspective(FOV, 0.3, 3000.0)).id();
        Self { app, scene, camera }
    }

    fn look(&mut self, eye: Vec3, rotation: Quat) -> (RgbImage, Stats) {
        self.scene.node_mut(self.camera).set_position(eye).set_rotation(rotation);
        let picture = self.picture();
        (picture, self.app.next_frame().unwrap().unwrap().last_stats())
    }
}

fn above(terrain: &Terrain, x: f32, z: f32, metres: f32) -> Vec3 {
    Vec3::new(x, terrain.height_at(x, z).unwrap() + metres, z)
}

/// The rows of a column that show ground, from the top.
fn ground_rows(picture: &RgbImage, x: u32) -> impl Iterator<Item = usize> {
    let column = picture.as_raw().as_chunks::<3>().0[x as usize..].iter().step_by(800);
    column.enumerate().filter(|(_, pixel)| **pixel != SKY).map(|(row, _)| row)
}

fn assert_no_gap(picture: &RgbImage, view: &str) {
    assert!(
        picture.as_raw().as_chunks().0.iter().rev().any(|pixel| *pixel != SKY),
        "{view} is empty"
    );
    for column in 0..800 {
        let rows: Vec<_> = ground_rows(picture, column).collect();
        let gap = rows.windows(2).find(|pair| pair[1] != pair[0] + 1);
        assert_eq!(gap, None, "{view}, column {column}");
    }
}

/// The first row of ground at full detail, for a level camera over 1025x1025 samples a metre apart.
/// The highest point in a column lies on an edge, so this visits every edge that the column crosses.
fn true_skyline(heights: &[f32], eye: Vec3, yaw: f32, column: u32) -> f32 {
    let lens = 240.0 / (FOV / 2.0).tan();
    let way = Quat::from_rotation_y(yaw) * Vec3::new((column as f32 - 399.5) / lens, 0.0, -1.0);
    let (x, z, mut steepest) = (eye.x + 512.0, eye.z + 512.0, f32::MIN);
    for (a, b, gap) in [(1.0, 0.0, 1.0), (0.0, 1.0, 1.0), (1.0, 1.0, 2.0), (1.0, -1.0, 2.0)] {
        let (start, speed): (f32, f32) = ((a * x + b * z) / gap, (a * way.x + b * way.z) / gap);
        let mut line = if speed > 0.0 { start.floor() } else { start.ceil() };
        loop {
            line += speed.signum();
            let depth = (line - start) / speed;
            let (x, z) = (x + way.x * depth, z + way.z * depth);
            if !(x > -0.01 && x < 1024.01 && z > -0.01 && z < 1024.01) {
                break;
            }
            let along = if b == 0.0 { z } else { x };
            let first = (along as i32).min(1023) as f32;
            let height = |along: f32| {
                let across = if b == 0.0 { line } else { (line * gap - a * along) / b };
                let (x, z) = if b == 0.0 { (across, along) } else { (along, across) };
                heights[(z as usize).min(1024) * 1025 + (x as usize).min(1024)]
            };
            let ground = height(first) + (height(first + 1.0) - height(first)) * (along - first);
            steepest = steepest.max((ground - eye.y) / depth);
        }
    }
    (239.5 - steepest * lens).ceil().clamp(0.0, 480.0)
}

#[test]
#[ignore = "needs Mesa"]
fn a_large_terrain_keeps_its_skyline_within_budgets_of_triangles_draws_and_memory() {
    let hills = Heightmap::noise(1025, 1025, 1).unwrap();
    let crags = rough(&hills);
    for (name, map, rise) in
        [("hills", &hills, 60.0), ("hills", &hills, 150.0), ("crags", &crags, 120.0)]
    {
        let samples = || (0..1025 * 1025).map(|at| map.sample(at % 1025, at / 1025).unwrap());
        let heights: Vec<f32> =
            samples().map(|sample| f32::from(sample) / 65535.0 * rise).collect();
        let mut stage = Stage::outdoors(BACKENDS[BACKENDS.len() - 1]);
        let before = allocations::held_bytes();
        let copy = Heightmap::from_samples(1025, 1025, samples().collect()).unwrap();
        let terrain = Terrain::new(&copy, Vec3::new(1024.0, rise, 1024.0)).unwrap();
        stage.scene.add_terrain(&terrain);
        let (mut triangles, mut draws, mut off, mut bytes) = (0, 0, 0f32, 0);
        for stop in 0..24 {
            // From a corner, which sees the most, in to the middle.
            let (angle, radius) = (0.785 + stop as f32 * 2.4, 1.0 - stop as f32 / 23.0);
            let [x, z] =
                [angle.sin(), angle.cos()].map(|v| (v * 720.0 * radius).clamp(-505.0, 505.0));
            let eye = above(&terrain, x, z, 2.0);
            let (picture, stats) = stage.look(eye, Quat::from_rotation_y(angle));
            for column in (stop % 3..800).step_by(3) {
                let drawn = ground_rows(&picture, column).next().unwrap_or(480) as f32;
                off = off.max((drawn - true_skyline(&heights, eye, angle, column)).abs());
            }
            assert_no_gap(&picture, &format!("{name}, stop {stop}"));
            drop(picture);
            (triangles, draws) = (triangles.max(stats.triangles), draws.max(stats.draw_calls));
            bytes = bytes.max((allocations::held_bytes() - before) as u64 + stats.gpu_bytes);
        }
        println!("{name}, {rise} m: {triangles} triangles, {draws} draws, {off} px, {bytes} bytes");
        assert!(triangles <= 25_000 && draws <= 40 && off <= 3.0 && bytes <= 20_000_000);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn no_background_shows_through_a_seam_during_a_flight() {
    for (width, height, metres) in [(513, 513, 1.0), (300, 421, 1.5), (97, 65, 8.0)] {
        let size = Vec3::new(width as f32 * metres, 70.0, height as f32 * metres);
        let terrain =
            Terrain::new(&rough(&Heightmap::noise(width, height, 2).unwrap()), size).unwrap();
        for &backend in BACKENDS {
            let mut stage = Stage::outdoors(backend);
            stage.scene.add_terrain(&terrain);
            for stop in 0..16 {
                let (at, yaw) = (size * (0.45 - stop as f32 * 0.055), 0.8 + (stop as f32).sin());
                let eye = above(&terrain, at.x, at.z, [2.0, 15.0, 60.0][stop % 3]);
                // In an upright column the ground is one unbroken run, as it is from straight above.
                let pitch = if stop % 4 == 3 { -std::f32::consts::FRAC_PI_2 } else { 0.0 };
                let rotation = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch);
                let (picture, _) = stage.look(eye, rotation);
                assert_no_gap(&picture, &format!("{width}x{height}, {backend}, stop {stop}"));
                if stop % 8 == 0 {
                    // What lies behind the camera follows a slice at a time.
                    stage.play(if stop > 0 { 80 } else { 1 });
                    assert_eq!(stage.look(eye, rotation).1.uploaded_bytes, 0);
                }
            }
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn from_outside_a_terrain_is_a_solid_block_with_a_level_base() {
    for (width, height) in [(257, 257), (150, 211)] {
        let size = Vec3::new(256.0, 60.0, 256.0);
        let terrain = Terrain::new(&Heightmap::noise(width, height, 3).unwrap(), size).unwrap();
        let base = terrain.bounds().min().y;
        for &backend in BACKENDS {
            let mut stage = Stage::outdoors(backend);
            stage.scene.add_terrain(&terrain);
            for (side, distance) in (0..4).flat_map(|side| [(side, 20.0), (side, 110.0)]) {
                let rotation = Quat::from_rotation_y(side as f32 * std::f32::consts::FRAC_PI_2);
                let eye = rotation * Vec3::new(0.0, base + 4.0, 128.0 + distance);
                let (picture, _) = stage.look(eye, rotation);
                let view = format!("{width}x{height}, {backend}, side {side} from {distance} m");
                assert_no_gap(&picture, &view);
                let foot = 240.0 + 4.0 / distance * 240.0 / (FOV / 2.0).tan();
                for column in 0..800 {
                    let lowest = ground_rows(&picture, column).last().unwrap_or(0) as f32;
                    assert!((lowest - foot).abs() < 5.0, "{view}, column {column}: {lowest}");
                }
            }
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_camera_that_swings_round_a_terrain_keeps_its_detail() {
    let map = rough(&Heightmap::noise(203, 147, 4).unwrap());
    let terrain = Terrain::new(&map, Vec3::new(100.0, 20.0, 70.0)).unwrap();
    for &backend in BACKENDS {
        let mut stage = Stage::outdoors(backend);
        stage.scene.add_terrain(&terrain);
        let triangles = Vec::from_iter((0..80).map(|frame| {
            let rotation = Quat::from_rotation_y(frame as f32 * 0.08);
            stage
                .scene
                .node_mut(stage.camera)
                .set_position(rotation * Vec3::new(0.0, 30.0, 105.0))
                .set_rotation(rotation);
            let mut frame = stage.app.next_frame().unwrap().unwrap();
            frame.draw(&mut stage.scene, stage.camera).unwrap();
            frame.last_stats().triangles
        }));
        assert!(triangles[1..].iter().all(|&it| it > triangles[1] / 3), "{backend}: {triangles:?}");
    }
}

#[test]
#[ignore = "needs Mesa"]
fn the_ground_is_lit_and_takes_its_colour_and_detail() {
    on_each_backend(|stage| {
        let level = Terrain::new(&Heightmap::from_fn(9, 9, |_, _| 0.0).unwrap(), Vec3::splat(4.0));
        let colors = TerrainColors::by_height([(0.0, Color::rgb(0.8, 0.4, 0.0))]);
        let detail = Texture::from_fn(2, 2, |_, _| Color::gray(0.75)).unwrap();
        let terrain = level.unwrap().with_colors(colors).with_detail(&detail, 1.0);
        stage.scene.add_terrain(&terrain).pitch(std::f32::consts::FRAC_PI_2, Space::Local);
        stage.scene.add_light(Light::sun(Vec3::new(3f32.sqrt(), 0.0, -1.0)));
        stage.assert_middle([0.6, 0.3, 0.0]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_camera_that_turns_flies_or_warps_sees_no_gap_and_soon_sees_all_the_detail() {
    let hills = Heightmap::noise(513, 513, 6).unwrap();
    let terrain = Terrain::new(&rough(&hills), Vec3::new(1024.0, 90.0, 1024.0)).unwrap();
    for &backend in BACKENDS {
        let mut stage = Stage::outdoors(backend);
        stage.scene.add_terrain(&terrain);
        let go = |stage: &mut Stage, x, z, angle| {
            let turn = Quat::from_rotation_y(angle);
            stage
                .scene
                .node_mut(stage.camera)
                .set_position(above(&terrain, x, z, 12.0))
                .set_rotation(turn);
            assert_no_gap(&stage.picture(), &format!("{backend} at {x}, {z} and {angle} radians"));
        };
        (0..3).for_each(|turns| go(&mut stage, 0.0, 0.0, turns as f32 * 2.5));
        (0..12).for_each(|step| go(&mut stage, step as f32 * 9.0, step as f32 * -5.0, 5.0));
        (0..12).for_each(|frame| go(&mut stage, -150.0, 120.0, (frame / 4) as f32 * 2.0));
        let uploads = Vec::from_iter((0..60).map(|_| stage.play(1).uploaded_bytes));
        assert!(uploads.iter().all(|&bytes| bytes < 200_000) && uploads[59] == 0, "{uploads:?}");
        let settled = stage.picture();
        stage.scene = stage.scene.clone();
        assert!(settled == stage.picture(), "{backend}");
    }
}
