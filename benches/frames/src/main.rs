//! Situations that make for a game's worst frames, for `tools/arm-frames` to count.
//!
//! `palmlight-frames SIZE turn|warp|lamps|crowd|crowd_behind [CROWD.gltf]`, with run options in the environment.
//! `SIZE` multiplies the terrain's area, the crates or the characters.

use palmlight::outdoors::{Heightmap, Terrain, Vegetation};
use palmlight::*;
use std::f32::consts::PI;

/// The frames that come first, in which nothing happens.
const SETTLING: u64 = 30;

/// Does what a frame does, given its index.
type Play = Box<dyn FnMut(&mut Scene, u64)>;

/// Every 60 frames the camera turns half round, or leaps 150 m.
fn outdoors(scene: &mut Scene, camera: NodeId, size: f32, warps: bool) -> Result<Play> {
    let cells = (512.0 * size.sqrt()) as u32;
    let (heights, side) = (Heightmap::noise(cells + 1, cells + 1, 1)?, 2.0 * cells as f32);
    let terrain = Terrain::new(&heights, Vec3::new(side, 60.0, side))?;
    let ground = scene.add_terrain(&terrain).id();
    scene.add_vegetation(&Vegetation::grass(), ground)?;
    scene.add_vegetation(&Vegetation::trees(), ground)?;
    Ok(Box::new(move |scene, index| {
        let count = ((index + 60 - SETTLING) / 60) as f32;
        let (x, angle) = if warps { (count * 150.0 - 300.0, 0.0) } else { (0.0, count * PI) };
        let eye = Vec3::new(x, terrain.height_at(x, 0.0).unwrap_or_default() + 2.0, 0.0);
        scene.node_mut(camera).set_position(eye).set_rotation(Quat::from_rotation_y(angle));
    }))
}

/// A floor with crates on it gets a lamp every 15 frames.
fn lamps(scene: &mut Scene, size: f32) -> Play {
    let (cube, paint) = (Mesh::cube(1.0), Material::lit(Color::gray(0.8)));
    scene
        .add_mesh(&cube, &Material::lit(Color::WHITE))
        .set_position(Vec3::NEG_Y)
        .set_scale(Vec3::new(40.0 * size.sqrt(), 1.0, 40.0 * size.sqrt()));
    let row = (10.0 * size.sqrt()).round() as u32;
    for number in 0..row * row {
        let place = Vec3::new((number % row) as f32, 0.0, (number / row) as f32);
        let middle = Vec3::new(1.0, 0.0, 1.0) * (row - 1) as f32 / 2.0;
        scene.add_mesh(&cube, &paint).set_position((place - middle) * 3.0);
    }
    scene.add_light(Light::point(3.0)).set_visible(false);
    Box::new(|scene, index| {
        if index >= SETTLING && index % 15 == 0 {
            let place = Quat::from_rotation_y(index as f32) * Vec3::new(9.0, 2.0, 0.0);
            scene.add_light(Light::point(3.0)).set_position(place);
        }
    })
}

fn crowd(scene: &mut Scene, file: &str, size: f32, z: f32) -> Result<Play> {
    let model = Model::load(file)?;
    for number in 0..(12.0 * size) as u32 {
        let place = Vec3::new((number % 12) as f32 - 5.5, 0.0, z - (number / 12) as f32);
        let own = scene.add_model(&model).set_position(place).id();
        scene.animator_mut(own)?.play("sway")?.seek(number as f32 / 13.0);
    }
    Ok(Box::new(|_, _| {}))
}

fn main() -> Result<()> {
    let size = std::env::args().nth(1).and_then(|it| it.parse().ok()).unwrap_or(1.0);
    let arguments = Vec::from_iter(std::env::args().skip(2));
    let (mut app, mut scene) = (App::open("frames")?, Scene::new());
    scene.add_default_lights();
    let mut camera = scene.add_camera(Camera::perspective(1.0, 0.3, 1000.0));
    let camera = camera.set_position(Vec3::new(0.0, 4.0, 20.0)).look_at(Vec3::ZERO).id();
    let mut play = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["turn"] => outdoors(&mut scene, camera, size, false)?,
        ["warp"] => outdoors(&mut scene, camera, size, true)?,
        ["lamps"] => lamps(&mut scene, size),
        ["crowd", file] => crowd(&mut scene, file, size, 0.0)?,
        ["crowd_behind", file] => crowd(&mut scene, file, size, 5000.0)?,
        _ => panic!("start this through benches/compare/run"),
    };
    app.preload(&mut scene)?;
    while let Some(mut frame) = app.next_frame()? {
        play(&mut scene, frame.index());
        scene.animate(frame.dt());
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}
