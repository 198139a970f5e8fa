//! What is seen in the sky. The meshes never change: the hour only turns and tints them.

use super::palette::{Palette, Tones};
use crate::outdoors::pictures;
use crate::scene::{DrawItem, ItemKind, Viewer};
use crate::{
    Affine2, AlphaMode, Color, Geometry, LayerSlot, Material, Mesh, Sides, Texture, Topology, math,
};
use fastrand::Rng;
use glam::{Affine3, Quat, Vec2, Vec3};

/// The sky at one moment.
pub(super) struct Heavens {
    pub tones: Tones,
    /// Turns the stars, and takes +X to the sun.
    pub turn: Quat,
    /// From 0 to 1.
    pub overcast: f32,
    pub cloud_drift: Vec2,
}

#[derive(Clone, Debug)]
pub(super) struct Backdrop {
    dome: Mesh,
    ceiling: Mesh,
    stars: Mesh,
    quad: Mesh,
    zenith: Material,
    clouds: Material,
    starlight: Material,
    glow: Material,
    sun: Material,
    moon: Material,
}

/// The upper half of a sphere, with an alpha for each height.
fn dome(alpha: fn(f32) -> f32) -> Mesh {
    const AROUND: u32 = 16;
    const RINGS: u32 = 10;
    let mut geometry = Geometry::new(Topology::Triangles, []);
    for (ring, step) in (0..=RINGS).flat_map(|ring| (0..AROUND).map(move |step| (ring, step))) {
        // The colour changes fastest near the horizon.
        let height = (ring as f32 / RINGS as f32).powi(2);
        let around = Vec2::from_angle(step as f32 * std::f32::consts::TAU / AROUND as f32)
            * (1.0 - height * height).sqrt();
        geometry.positions_mut().push(Vec3::new(around.x, height, around.y));
        geometry.colors_mut().push(Color::WHITE.with_alpha(alpha(height)));
        // As on a ceiling, but one that curves down to the horizon.
        geometry.uvs_mut().push(around / (height + 0.18) * 0.3);
        if ring > 0 {
            let [a, b] = [step, (step + 1) % AROUND].map(|step| ring * AROUND + step);
            geometry.indices_mut().extend([a - AROUND, b - AROUND, b, a - AROUND, b, a]);
        }
    }
    Mesh::new(geometry).expect("the rings join up")
}

fn stars() -> Mesh {
    let (random, mut geometry) = (&mut Rng::with_seed(3), Geometry::new(Topology::Points, []));
    for _ in 0..1100 {
        let (height, angle) = (pictures::signed(random), random.f32() * std::f32::consts::TAU);
        geometry
            .positions_mut()
            .push((Vec2::from_angle(angle) * (1.0 - height * height).sqrt()).extend(height));
        let tint = Color::hex(0xc0d4ff).lerp(Color::hex(0xffecd0), random.f32());
        geometry.colors_mut().push(tint * (0.2 + 0.8 * random.f32().powi(3)));
    }
    Mesh::new(geometry).expect("each point is whole")
}

impl Backdrop {
    pub fn new() -> Self {
        let plain =
            |mode| Material::unlit(Color::WHITE).with_alpha_mode(mode).with_sides(Sides::Both);
        let shining = |picture: Texture| plain(AlphaMode::Additive).with_texture(&picture);
        Self {
            dome: dome(|height| 1.0 - (1.0 - height).powi(4)),
            ceiling: dome(|height| ((height - 0.02) * 5.0).clamp(0.0, 1.0)),
            stars: stars(),
            quad: Mesh::quad(Vec2::ONE),
            zenith: plain(AlphaMode::Blend),
            clouds: plain(AlphaMode::Blend).with_texture(&pictures::clouds()),
            starlight: plain(AlphaMode::Additive).with_point_size(2.0),
            glow: shining(pictures::glow()),
            sun: shining(pictures::sun()),
            moon: shining(pictures::moon()),
        }
    }

    pub fn variants(&self, items: &mut Vec<DrawItem>) {
        let parts = [
            (&self.dome, &self.zenith),
            (&self.stars, &self.starlight),
            (&self.quad, &self.glow),
            (&self.quad, &self.sun),
            (&self.quad, &self.moon),
            (&self.ceiling, &self.clouds),
        ];
        items.extend(
            parts.map(|(mesh, material)| DrawItem::variant(mesh, material, ItemKind::Backdrop)),
        );
        items.extend(parts.map(|(mesh, material)| {
            // Each is coloured as it is drawn, which on ES 1.1 takes other state than white does.
            let mut tinted = material.clone();
            tinted.set_color(Color::gray(0.5));
            DrawItem::variant(mesh, &tinted, ItemKind::Backdrop)
        }));
    }

    pub fn collect(
        &mut self,
        viewer: &Viewer,
        palette: &Palette,
        heavens: &Heavens,
        items: &mut Vec<DrawItem>,
    ) {
        let Heavens { tones, turn, overcast, cloud_drift } = *heavens;
        let around_eye = viewer.to_world * Affine3::from_translation(viewer.eye);
        let mut show = |mesh: &Mesh, material: &mut Material, color: Color, model: Affine3| {
            let is_dark = material.alpha_mode() == AlphaMode::Additive
                && color.r.max(color.g).max(color.b) < 0.004;
            if !is_dark && color.a > 0.0 {
                material.set_color(color);
                let (mesh, material) = (mesh.clone(), material.clone());
                items.push(DrawItem {
                    mesh,
                    material,
                    model: around_eye * model,
                    kind: ItemKind::Backdrop,
                });
            }
        };
        let disc = |towards: Vec3, width: f32, height: f32| {
            let rotation = math::facing(towards, Vec3::Y, Vec3::X).unwrap_or_default();
            Affine3::from_scale_rotation_translation(
                Vec3::new(width, height, 1.0),
                rotation,
                towards,
            )
        };
        let (sun, clear) = (turn * Vec3::X, 1.0 - overcast);
        let risen = |body: Vec3| ((body.y + 0.04) * 16.0).clamp(0.0, 1.0) * clear;

        show(&self.dome, &mut self.zenith, tones.zenith.with_alpha(1.0), Affine3::IDENTITY);
        let darkness = ((-0.05 - sun.y) * 5.0).clamp(0.0, 1.0);
        show(
            &self.stars,
            &mut self.starlight,
            Color::gray(darkness * clear),
            Affine3::from_quat(turn),
        );
        // A low sun lights the horizon far to each side.
        let width = 3.2 - 1.6 * sun.y.clamp(0.0, 1.0);
        show(&self.quad, &mut self.glow, tones.glow, disc(sun, width, 1.5));
        let (sun_size, moon_size) = (palette.sun_size * 2.0, palette.moon_size * 2.0);
        show(
            &self.quad,
            &mut self.sun,
            Color::hex(0xfff4dc) * risen(sun),
            disc(sun, sun_size, sun_size),
        );
        show(
            &self.quad,
            &mut self.moon,
            Color::hex(0xe4eaf4) * risen(-sun),
            disc(-sun, moon_size, moon_size),
        );
        self.clouds
            .set_texture_transform(LayerSlot::First, Affine2::from_translation(-cloud_drift));
        let cover = palette.cloudiness + (1.0 - palette.cloudiness) * overcast;
        show(&self.ceiling, &mut self.clouds, tones.cloud.with_alpha(cover), Affine3::IDENTITY);
    }
}
