//! Snow and rain: one still cloud of specks, tiled through all of space and slid along.

use crate::effects::billboards;
use crate::graphics::built_in;
use crate::graphics::{BillboardMode, Sprite, SpriteBatch, Sway, Thinning, Tiling};
use crate::scene::{DrawItem, TimeStep, Viewer};
use crate::{AlphaMode, Color, Material, Mesh, Topology};
use fastrand::Rng;
use glam::{Affine3, DVec3, Vec2, Vec3};

/// The side of the cube around the camera that is filled.
const SIDE: f32 = 14.0;
/// Few flakes come nearer than this, so it decides whether points are wide enough.
const NEAREST: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Rain,
    Snow,
}

#[derive(Clone, Debug)]
pub(super) struct Precipitation {
    form: Form,
    pub count: usize,
    material: Material,
    velocity: Vec3,
    /// How far it has fallen and blown, in sides of the cube, and wrapped.
    drift: DVec3,
    flutter: f64,
}

/// What is drawn for a precipitation.
pub(super) struct Specks {
    /// How many the meshes have.
    count: usize,
    /// As points, and as quads. Each is made when it is first wanted.
    meshes: [Option<Mesh>; 2],
    material: Material,
}

impl Specks {
    pub fn of(source: &Precipitation) -> Self {
        Self { count: source.count, meshes: [None, None], material: source.material.clone() }
    }
}

impl Precipitation {
    pub fn new(form: Form, count: usize) -> Self {
        let material = Material::unlit(Color::WHITE).with_texture(built_in::soft_dot());
        let material = material.with_alpha_mode(AlphaMode::Blend);
        Self { form, count, material, velocity: Vec3::NEG_Y, drift: DVec3::ZERO, flutter: 0.0 }
    }

    pub fn advance(&mut self, step: &TimeStep) {
        let (fall, carried) = if self.form == Form::Snow { (1.1, 0.6) } else { (9.0, 0.5) };
        self.velocity = step.to_node * step.wind.velocity() * carried - Vec3::Y * fall;
        self.drift = (self.drift + (self.velocity / SIDE).as_dvec3() * step.seconds).fract_gl();
        self.flutter = (self.flutter + step.seconds * 0.3).fract();
    }

    pub fn variants(&self, items: &mut Vec<DrawItem>) {
        let (is_snow, thinning, tiling) =
            (self.form == Form::Snow, Some(Thinning::default()), Some(Tiling::default()));
        let sprite_batch = SpriteBatch {
            sway: is_snow.then(Sway::default),
            thinning,
            tiling,
            ..SpriteBatch::new(1, BillboardMode::FacingCamera)
        };
        let forms = [Topology::Triangles].into_iter().chain(is_snow.then_some(Topology::Points));
        items.extend(
            forms.map(|form| billboards::variant(form, None, &self.material, sprite_batch)),
        );
    }

    /// `strength` runs from 0 to 1.
    pub fn collect(
        &self,
        drawn: &mut Specks,
        viewer: &Viewer,
        strength: f32,
        light: Color,
        items: &mut Vec<DrawItem>,
    ) {
        let (count, is_snow) = ((self.count as f32 * strength) as usize, self.form == Form::Snow);
        if count == 0 {
            return;
        }
        let size = if is_snow { Vec2::splat(0.06) } else { Vec2::new(0.016, 0.6) };
        let width = size.x * viewer.to_world.matrix3.y_axis.length();
        let as_points = is_snow && viewer.lens.fits_a_point(width, NEAREST);
        if drawn.count != self.count {
            *drawn = Specks::of(self);
        }
        let mesh = drawn.meshes[usize::from(!as_points)].get_or_insert_with(|| {
            let random = &mut Rng::with_seed(7);
            let specks = (0..self.count).map(|_| {
                let root = Vec3::new(random.f32(), random.f32(), random.f32());
                Sprite::new(root, size * (0.5 + 0.5 * random.f32()), Color::WHITE.with_alpha(0.0))
            });
            billboards::mesh_of(
                if as_points { Topology::Points } else { Topology::Triangles },
                specks,
            )
        });
        // Most of the cube is ahead, where it can be seen. Specks shrink away before they wrap.
        let center = viewer.eye
            + viewer.way_out.map_or(viewer.forward * SIDE * 0.35, |way| {
                let way = viewer.to_world.inverse().transform_vector3(way);
                way + way.normalize_or_zero() * SIDE / 2.0
            });
        let shift = (self.drift - (center / SIDE).as_dvec3()).fract_gl().as_vec3();
        let (lean, waves) = (Vec3::new(0.12, 0.0, 0.09), Vec3::new(37.0, 53.0, 71.0));
        let sprite_batch = SpriteBatch {
            is_turned: false,
            count,
            particle_width: None,
            mode: if is_snow {
                BillboardMode::FacingCamera
            } else {
                BillboardMode::Along(-self.velocity.normalize_or(Vec3::NEG_Y))
            },
            sway: is_snow.then_some(Sway {
                lean,
                gustiness: 1.0,
                waves,
                phase: self.flutter as f32,
            }),
            thinning: Some(Thinning { center: Vec3::ZERO, start: SIDE * 0.2, end: SIDE * 0.5 }),
            tiling: Some(Tiling { shift, side: SIDE }),
        };
        drawn.material.set_color(light.with_alpha(if is_snow { 0.95 } else { 0.45 }));
        let model = viewer.to_world * Affine3::from_translation(center);
        items.push(DrawItem {
            model,
            ..billboards::item(viewer, mesh, &drawn.material, sprite_batch)
        });
    }
}
