//! The go-kart: its model, its shadow, its lamp and what it throws up.

use super::course::Station;
use super::mesh_builder::{MeshBuilder, at};
use palmlight::outdoors::Emitter;
use palmlight::physics::{Physics, Skin, Vehicle};
use palmlight::{
    Aim, AlphaMode, Color, Keep, Light, Mat4, Material, Mesh, NodeId, Quat, Ray, Result, Scene,
    Space, Texture, Vec2, Vec3, Wrap,
};
use std::f32::consts::FRAC_PI_2;

const WHEEL: f32 = 0.24;
/// The chassis's origin is level with the hubs.
const HUBS: [(f32, f32); 4] = [(-0.62, -0.68), (0.62, -0.68), (-0.66, 0.66), (0.66, 0.66)];
pub const EYE: Vec3 = Vec3::new(0.0, 0.78, 0.34);

const PAINT: Color = Color::hex(0xe8302a);
const TRIM: Color = Color::hex(0xf4f4f0);
const DARK: Color = Color::hex(0x26262a);
const STEEL: Color = Color::hex(0x9aa0a8);
const SUIT: Color = Color::hex(0x2058c0);

pub struct Kart {
    pub node: NodeId,
    pub driver: NodeId,
    pub lamp: NodeId,
    wheels: [NodeId; 4],
    shadow: NodeId,
    dust: NodeId,
    flame: NodeId,
}

impl Kart {
    pub fn new(scene: &mut Scene) -> Result<Self> {
        let glossy = Material::lit(Color::WHITE).with_specular(Color::gray(0.35), 24.0);
        let node = scene.add_mesh(&chassis()?, &glossy).set_casts_shadow(true).id();
        let (wheel, matt) = (wheel()?, Material::lit(Color::WHITE));
        let wheels = HUBS.map(|_| scene.add_mesh(&wheel, &matt).id());
        let driver = scene.add_mesh(&driver()?, &glossy).id();
        let beam = Light::spot(Vec3::new(0.0, -0.25, -1.0), 1.1, 70.0);
        let mut lamp = scene.add_light(beam.with_color(Color::rgb(1.0, 0.93, 0.75) * 3.0));
        let lamp = lamp.set_position(Vec3::new(0.0, 3.0, 1.0)).id();

        let haze = [0.35, 0.0].map(|alpha| Color::gray(0.75).with_alpha(alpha));
        let dust = Emitter::new(0.0, 0.7).with_velocity(Vec3::Y, 1.0).with_sizes(0.4, 1.4);
        let mut dust = scene.add_emitter(dust.with_colors(&haze).with_space(Space::World));
        let dust = dust.set_position(Vec3::new(0.0, -0.1, 0.7)).id();
        let heat =
            [Color::hex(0xfff4b0), Color::hex(0xff8c1c), Color::hex(0xe02800).with_alpha(0.0)];
        let flame =
            Emitter::new(0.0, 0.13).with_velocity(Vec3::Z * 5.0, 0.7).with_sizes(0.34, 0.12);
        let mut flame = scene.add_emitter(flame.with_colors(&heat));
        let flame = flame.set_position(Vec3::new(0.0, 0.22, 1.15)).id();

        for part in wheels.into_iter().chain([driver, lamp, dust, flame]) {
            scene.node_mut(part).set_parent(node, Keep::Local)?;
        }
        let shadow = scene.add_mesh(&Mesh::plane(Vec2::new(2.1, 2.9), 1), &shadow()?).id();
        // It casts a shadow and takes none, which spares ES 1.1 further draws of each part.
        scene.node_mut(node).map_materials(|it| it.with_shadows(false));
        Ok(Self { node, driver, lamp, wheels, shadow, dust, flame })
    }

    /// Stands it on the road, at rest.
    pub fn place(&self, scene: &mut Scene, physics: &mut Physics, station: Station) -> Result<()> {
        scene
            .node_mut(self.node)
            .set_position(station.at(0.0, WHEEL))
            .set_rotation(station.rotation());
        for (wheel, (x, z)) in self.wheels.into_iter().zip(HUBS) {
            scene.node_mut(wheel).set_position(Vec3::new(x, 0.0, z)).set_rotation(Quat::IDENTITY);
        }
        // Round skins glance off a wall, where a box's corner would catch.
        let lengthwise = Quat::from_rotation_x(FRAC_PI_2);
        let [left, right] = [-0.42, 0.42].map(|x| {
            Skin::capsule(0.34, 2.2).with_rotation(lengthwise).with_position(Vec3::new(x, 0.3, 0.0))
        });
        let vehicle = Vehicle::new(left, WHEEL).with_skin(right).with_suspension(0.08);
        physics.add_vehicle(scene, self.node, self.wheels, &vehicle)
    }

    pub fn show_effects(&self, scene: &mut Scene, physics: &Physics, is_dusty: bool, boosts: bool) {
        for (emitter, rate) in
            [(self.dust, 40.0 * f32::from(is_dusty)), (self.flame, 150.0 * f32::from(boosts))]
        {
            if let Some(emitter) = scene.emitter_mut(emitter) {
                emitter.set_rate(rate);
            }
        }
        let kart = scene.node(self.node);
        let (down, ahead) =
            (Ray::new(kart.position() + Vec3::Y * 0.3, Vec3::NEG_Y), kart.forward());
        let ground = physics.cast(down, 12.0, self.node);
        let mut shadow = scene.node_mut(self.shadow);
        shadow.set_visible(ground.is_some());
        if let Some(ground) = ground {
            shadow.set_position(ground.point() + ground.normal() * 0.06);
            let along = ground.point() + ahead.reject_from_normalized(ground.normal()) * 100.0;
            shadow.aim_at(along, Space::World, Aim::Up(ground.normal(), Space::World));
        }
    }
}

fn end(y: f32, z: f32, width: f32, height: f32) -> (Vec3, Vec2) {
    (Vec3::new(0.0, y, z), Vec2::new(width, height))
}

fn chassis() -> Result<Mesh> {
    let (mut kart, size, tilt) = (MeshBuilder::new(), Vec3::new, Mat4::from_rotation_x);
    kart.block(size(0.8, 0.06, 1.8), at(0.0, -0.07, 0.0), DARK);
    kart.taper(end(-0.03, -1.14, 0.9, 0.08), end(0.01, -0.94, 1.36, 0.18), PAINT);
    kart.taper(end(0.05, -1.0, 0.3, 0.12), end(0.17, -0.38, 0.44, 0.42), PAINT);
    kart.taper(end(0.11, -1.0, 0.1, 0.02), end(0.38, -0.38, 0.16, 0.02), TRIM);
    kart.block(size(0.5, 0.5, 0.08), at(0.0, 0.2, 0.56) * tilt(0.25), DARK);
    kart.block(size(0.5, 0.28, 0.3), at(0.0, 0.12, 0.82), STEEL);
    kart.block(size(1.3, 0.08, 0.08), at(0.0, -0.02, 1.02), DARK);
    kart.block(size(1.2, 0.04, 0.3), at(0.0, 0.56, 1.0) * tilt(-0.2), PAINT);
    kart.add(&Mesh::torus(0.15, 0.02, 10), at(0.0, 0.44, -0.22) * tilt(1.0), DARK);
    for side in [-1.0, 1.0] {
        kart.block(size(0.26, 0.2, 0.72), at(side * 0.52, 0.02, 0.0), PAINT);
        kart.block(size(0.1, 0.02, 0.72), at(side * 0.52, 0.125, 0.0), TRIM);
        kart.block(size(0.03, 0.2, 0.36), at(side * 0.6, 0.56, 1.0), TRIM);
        kart.block(size(0.04, 0.4, 0.08), at(side * 0.2, 0.38, 0.96), DARK);
        kart.add(
            &Mesh::cylinder(0.055, 0.3, 6),
            at(side * 0.11, 0.2, 1.02) * tilt(FRAC_PI_2),
            DARK,
        );
    }
    for (x, z) in [HUBS[1], HUBS[3]] {
        kart.block(size(x * 2.0, 0.05, 0.05), at(0.0, 0.0, z), STEEL);
    }
    kart.finish()
}

fn driver() -> Result<Mesh> {
    let (mut driver, size, tilt) = (MeshBuilder::new(), Vec3::new, Mat4::from_rotation_x);
    driver.add(&Mesh::capsule(0.21, 0.62, 8), at(0.0, 0.3, 0.34) * tilt(0.2), SUIT);
    driver.add(&Mesh::sphere(0.19, 12), at(0.0, 0.73, 0.36), Color::hex(0xffd21e));
    driver.block(size(0.26, 0.11, 0.14), at(0.0, 0.74, 0.235), DARK);
    for side in [-1.0, 1.0] {
        let arm = at(side * 0.19, 0.44, 0.07) * Mat4::from_rotation_y(side * 0.15);
        driver.block(size(0.1, 0.1, 0.56), arm, SUIT);
        driver.block(size(0.14, 0.14, 0.7), at(side * 0.12, 0.1, -0.1) * tilt(0.15), SUIT);
    }
    driver.finish()
}

fn wheel() -> Result<Mesh> {
    let (mut wheel, across) = (MeshBuilder::new(), Mat4::from_rotation_z(FRAC_PI_2));
    wheel.add(&Mesh::cylinder(WHEEL, 0.24, 12), across, DARK);
    wheel.add(&Mesh::cylinder(0.13, 0.25, 6), across, TRIM);
    // A mark on the tyre shows it turning.
    wheel.block(Vec3::new(0.246, 0.05, 0.09), at(0.0, 0.18, 0.0), Color::hex(0xffd21e));
    wheel.finish()
}

fn shadow() -> Result<Material> {
    let blot = Texture::from_fn(32, 32, |x, y| {
        let out =
            ((Vec2::new(x as f32, y as f32) - 15.5) / 15.5).map(|share| share * share).length();
        Color::BLACK.with_alpha((1.1 - out * 1.3).clamp(0.0, 0.5))
    })?;
    let material = Material::unlit(Color::WHITE).with_alpha_mode(AlphaMode::Blend);
    Ok(material.with_texture(&blot.with_wrap(Wrap::Clamp, Wrap::Clamp)))
}
