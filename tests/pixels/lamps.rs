//! More lamps than GL has places for.

use super::*;
use crate::support::worst_region;
use std::f32::consts::FRAC_PI_2;

const REACH: f32 = 0.9;

fn wide() -> Config {
    Config::new("").with_size(400, 240)
}

/// What all the lamps would give a white surface.
fn exact(lamps: &[Vec3], point: Vec3, normal: Vec3) -> f32 {
    let from = |lamp: &Vec3| {
        (lamp - point).normalize().dot(normal).max(0.0)
            / (1.0 + lamp.distance_squared(point) / (REACH * REACH))
    };
    lamps.iter().map(from).sum::<f32>().min(1.0) * 255.0
}

fn add_lamps(scene: &mut Scene, places: &[Vec3]) -> Vec<NodeId> {
    places.iter().map(|&at| scene.add_light(Light::point(REACH)).set_position(at).id()).collect()
}

/// Copies of a mesh, as nodes or as one mesh.
fn add_pieces(scene: &mut Scene, mesh: &Mesh, places: &[Mat4], as_one: bool) {
    let (white, mut whole) = (Material::lit(Color::WHITE), Geometry::new(Topology::Triangles, []));
    for place in places {
        let (piece, first) = (mesh.geometry(), whole.positions().len() as u32);
        whole
            .positions_mut()
            .extend(piece.positions().iter().map(|&at| place.transform_point3(at)));
        whole.normals_mut().extend(piece.normals().iter().map(|&at| place.transform_vector3(at)));
        whole.indices_mut().extend(piece.indices().unwrap().iter().map(|index| index + first));
        if !as_one {
            let (_, rotation, position) = place.to_scale_rotation_translation();
            scene.add_mesh(mesh, &white).set_rotation(rotation).set_position(position);
        }
    }
    if as_one {
        scene.add_mesh(&Mesh::new(whole).unwrap(), &white);
    }
}

fn grid(side: u32, height: f32) -> Vec<Vec3> {
    let along = |n: u32| (n as f32 - (side - 1) as f32 / 2.0) * 4.0;
    (0..side * side).map(|n| Vec3::new(along(n % side), height, along(n / side))).collect()
}

#[test]
#[ignore = "needs Mesa"]
fn each_tile_is_lit_by_its_own_lamp_as_pieces_in_batches_as_one_mesh_and_as_terrain() {
    let (lamps, tile) = (grid(4, 0.7), Mesh::plane(Vec2::splat(4.0), 8));
    let tiles = Vec::from_iter(grid(4, 0.0).into_iter().map(Mat4::from_translation));
    for (form, frames) in [("pieces", 1), ("pieces", 40), ("mesh", 1), ("terrain", 1)] {
        for mut stage in stages(wide()) {
            if form == "terrain" {
                let flat = palmlight::outdoors::Heightmap::from_fn(129, 129, |_, _| 0.0).unwrap();
                let terrain =
                    palmlight::outdoors::Terrain::new(&flat, Vec3::new(64.0, 1.0, 64.0)).unwrap();
                stage.scene.add_terrain(&terrain);
            } else {
                add_pieces(&mut stage.scene, &tile, &tiles, form == "mesh");
            }
            stage.look_from(Vec3::new(0.0, 17.0, 8.0), Vec3::ZERO);
            stage.scene.set_ambient(Color::WHITE);
            let own_colors = stage.picture();
            stage.scene.set_ambient(Color::BLACK);
            add_lamps(&mut stage.scene, &lamps);
            stage.play(frames);
            let picture = stage.picture();
            for point in grid(4, 0.0) {
                let [found, own] = [&picture, &own_colors]
                    .map(|it| f32::from(stage.pixel_at(it, point).unwrap()[1]));
                let share = found / own * 255.0 / exact(&lamps, point, Vec3::Y);
                assert!(
                    (0.85..1.15).contains(&share),
                    "{form} has {share} of its light at {point}"
                );
            }
        }
    }
}

fn add_hall(scene: &mut Scene, as_one: bool) -> Vec<Vec3> {
    let bay = |n: u32| Vec3::NEG_Z * 4.0 * n as f32;
    let panel = |n: u32| {
        Mat4::from_translation(bay(n / 4))
            * Mat4::from_rotation_z((n % 4) as f32 * FRAC_PI_2)
            * Mat4::from_translation(Vec3::NEG_Y * 2.0)
    };
    add_pieces(
        scene,
        &Mesh::plane(Vec2::splat(4.0), 8),
        &Vec::from_iter((0..128).map(panel)),
        as_one,
    );
    let lamps = Vec::from_iter((0..64).map(|n| bay(n / 2) + Vec3::X * [1.4, -1.4][n as usize % 2]));
    add_lamps(scene, &lamps);
    lamps
}

#[test]
#[ignore = "needs Mesa"]
fn in_a_hall_of_64_lamps_each_lights_its_wall_wherever_the_camera_is() {
    for as_one in [false, true] {
        for mut stage in stages(wide()) {
            let lamps = add_hall(&mut stage.scene, as_one);
            stage.play(40);
            // Walls have no backs, so from outside it the whole far one is in view.
            for side in [1.0, -1.0] {
                stage.look_from(Vec3::X * side * -20.0, Vec3::ZERO);
                let mut camera = stage.scene.node_mut(stage.camera);
                camera.set_camera(Camera::orthographic(24.0, 1.0, 50.0));
                let mut seen = 0;
                for z in [-18.05, -58.05, -98.05, -138.05] {
                    stage.scene.node_mut(stage.camera).set_position(Vec3::new(
                        side * -20.0,
                        0.05,
                        z,
                    ));
                    let picture = stage.picture();
                    for lamp in lamps.iter().filter(|lamp| lamp.x * side > 0.0) {
                        let wall = lamp.with_x(side * 2.0);
                        let Some([found, ..]) = stage.pixel_at(&picture, wall) else { continue };
                        let right = exact(&lamps, wall, Vec3::X * -side);
                        assert!(
                            (f32::from(found) - right).abs() < 20.0,
                            "{found} for {right} at {wall}"
                        );
                        seen += 1;
                    }
                }
                assert!(seen >= 32);
            }
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_walk_down_the_hall_changes_no_light_and_fits_the_pandora() {
    let config = pandora(400, 240);
    for as_one in [false, true] {
        for mut stage in stages(config.clone()) {
            add_hall(&mut stage.scene, as_one);
            // Without perspective, a step forward moves no pixel. The near plane sweeps down the hall.
            let (mut last, mut worst) = (None::<RgbImage>, 0.0f64);
            stage.look_from(Vec3::new(-6.0, 0.0, 6.0), Vec3::new(2.0, 0.0, -30.0));
            stage.scene.node_mut(stage.camera).set_camera(Camera::orthographic(5.0, 0.1, 200.0));
            for _ in 0..60 {
                stage.scene.node_mut(stage.camera).translate(Vec3::NEG_Z * 0.02, Space::Local);
                let picture = stage.picture();
                worst = worst.max(last.map_or(0.0, |last| worst_region(&last, &picture, 1)));
                last = Some(picture);
            }
            stage.look_from(Vec3::Z * 1.5, Vec3::NEG_Z * 9.0);
            let Stats { draw_calls, triangles, .. } = stage.play(2);
            println!("steps of {worst}, {draw_calls} draws, {triangles} triangles");
            assert!(worst <= 4.0 && draw_calls <= 100 && triangles <= 60_000);
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_low_lamp_puts_no_other_out_and_one_on_a_vertex_leaves_no_hole() {
    for mut stage in stages(wide()) {
        add_pieces(&mut stage.scene, &Mesh::plane(Vec2::splat(16.0), 32), &[Mat4::IDENTITY], true);
        add_lamps(&mut stage.scene, &grid(4, 1.0));
        stage.look_from(Vec3::new(0.0, 17.0, 1.0), Vec3::ZERO);
        let before = stage.picture();
        add_lamps(&mut stage.scene, &[Vec3::ZERO, Vec3::new(4.0, 0.2, 4.0)]);
        let loss =
            before.iter().zip(stage.picture().iter()).map(|(a, b)| a.saturating_sub(*b)).max();
        assert!(loss <= Some(6), "{loss:?}");
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_lamp_that_is_carried_among_many_never_pops() {
    let tiles = Vec::from_iter(grid(4, 0.0).into_iter().map(Mat4::from_translation));
    for as_one in [false, true] {
        for mut stage in stages(Config::new("").with_size(96, 96)) {
            add_pieces(&mut stage.scene, &Mesh::plane(Vec2::splat(4.0), 8), &tiles, as_one);
            add_lamps(&mut stage.scene, &grid(4, 0.7));
            let torch = add_lamps(&mut stage.scene, &[Vec3::new(-3.0, 2.0, -2.5)])[0];
            stage.look_from(Vec3::new(0.0, 17.0, 1.0), Vec3::ZERO);
            let mut last = stage.picture();
            for step in 0..300 {
                stage.scene.node_mut(torch).translate(Vec3::new(0.016, 0.0, 0.012), Space::World);
                let picture = stage.picture();
                let change = worst_region(&last, &picture, 1);
                assert!(change <= 4.0, "{change} at step {step}");
                last = picture;
            }
        }
    }
}
