//! Turns an emitter's particles into points, quads or meshes.

use super::Emitter;
use crate::effects::billboards;
use crate::graphics::{BillboardMode, SpriteBatch};
use crate::kernels::Unit;
use crate::scene::{DrawCache, DrawItem, ItemKind, Renderable, Viewer};
use crate::{Bounds, Color, Geometry, LayerSlot, Mesh, Space, Topology};
use glam::{Affine3, Mat3, UVec2, Vec2, Vec3};
use std::f32::consts::{SQRT_2, TAU};
use std::iter;

/// A mesh, and the step and the bounds that it shows.
type Filled = (Mesh, Option<(u64, Bounds)>);

impl Renderable for Emitter {
    fn collect(&self, viewer: &Viewer, cache: &mut DrawCache, items: &mut Vec<DrawItem>) {
        let Some(bounds) = self.bounds else { return };
        let model = if self.space == Space::World { Affine3::IDENTITY } else { viewer.to_world };
        let widest = self.sizes[0].max(self.sizes[1]);
        let width = widest * model.matrix3.y_axis.length();
        let in_world = bounds.transformed(&model);
        let in_node = crate::scene::inverse(&viewer.to_world)
            .map(|to_node| in_world.grown(width).transformed(&to_node));
        if !in_node.is_some_and(|bounds| viewer.frustum.sees(&bounds)) {
            return;
        }
        let nearest = in_world.distance(viewer.to_world.transform_point3(viewer.eye));
        let as_points = self.can_be_points(viewer) && viewer.lens.fits_a_point(width, nearest);

        // As points, and as quads or meshes. Each is filled when it is first wanted after a step.
        let meshes: &mut [Filled; 2] = cache.get_or(|| {
            [Topology::Points, Topology::Triangles]
                .map(|it| (billboards::mesh_of(it, iter::empty()), None))
        });
        let ((mesh, filled), now) = (&mut meshes[usize::from(!as_points)], (self.steps, bounds));
        if filled.replace(now) != Some(now) {
            match &self.mesh {
                Some(shape) => self.write_meshes(shape, mesh),
                None => self.write_sprites(bounds, mesh),
            }
        }
        let sprites = SpriteBatch::new(self.particles.len(), BillboardMode::FacingCamera);
        let kind = match self.mesh {
            Some(_) => ItemKind::Mesh,
            None => ItemKind::SpriteBatch(SpriteBatch {
                particle_width: Some(widest * SQRT_2),
                is_turned: self.spin.is_some() && !self.is_round,
                ..sprites
            }),
        };
        items.push(DrawItem { mesh: mesh.clone(), material: self.material.clone(), model, kind });
    }

    fn variants(&self, items: &mut Vec<DrawItem>) {
        if let Some(shape) = &self.mesh {
            let colors = vec![Color::WHITE; shape.geometry().positions().len()];
            let like = shape.geometry().clone().with_colors(colors);
            return items.extend(DrawItem::streamed_variant(like, &self.material));
        }
        let sprite_batch = SpriteBatch::new(1, BillboardMode::FacingCamera);
        let forms = [Topology::Points, Topology::Triangles];
        items.extend(
            forms.map(|form| billboards::variant(form, None, &self.material, sprite_batch)),
        );
    }
}

/// The unit vector so many turns round, to within 0.2%, in a fraction of a sine's time.
fn direction(turns: f32) -> Vec2 {
    let sine = |turns: f32| {
        let part = turns - (turns + 0.5).floor();
        let rough = part * (8.0 - 16.0 * part.abs());
        rough * (0.775 + 0.225 * rough.abs())
    };
    Vec2::new(sine(turns + 0.25), sine(turns))
}

/// One of a seed's four bytes, from -1 to 1.
fn signed(seed: u32, byte: usize) -> f32 {
    f32::from(seed.to_le_bytes()[byte]) / 127.5 - 1.0
}

impl Emitter {
    /// A point's picture cannot be turned, or be a part of its texture.
    fn can_be_points(&self, viewer: &Viewer) -> bool {
        let picture = self.material.layer(LayerSlot::First).map(|layer| layer.texture().size());
        let is_whole =
            picture.is_some_and(|size| size.x.is_power_of_two() && size.y.is_power_of_two());
        let is_plain = self.spin.is_none() && self.flipbook.is_none();
        self.mesh.is_none()
            && (self.is_round || is_plain && is_whole && viewer.lens.points_are_upright)
    }

    /// How far a particle has turned, in turns.
    fn turns(&self, seed: u32, age: f32) -> f32 {
        signed(seed, 0) / 2.0 + signed(seed, 1) * self.spin.unwrap_or(0.0) / TAU * age
    }

    fn write_sprites(&self, bounds: Bounds, mesh: &mut Mesh) {
        let Self { particles, sizes, colors, life, .. } = self;
        mesh.reserve_sprites(particles.len());
        mesh.rewrite_sprites(bounds, |out, _| {
            Unit::best().write_sprites(particles, (colors, *sizes, *life), out)
        });
        if self.is_round {
            return;
        }
        mesh.rewrite_sprites(bounds, |out, uvs| {
            let quads = out.corners.as_chunks_mut::<4>().0.iter_mut();
            for ((particle, &seed), corners) in particles.iter().zip(&self.seeds).zip(quads) {
                let first = direction(self.turns(seed, particle.age)).rotate(corners[0]);
                *corners = [first, first.perp(), -first, -first.perp()];
            }
            let Some(frames) = self.flipbook else { return };
            let (count, size) = (frames.element_product(), frames.as_vec2().recip());
            // Filtering would bring in the next frame.
            let picture =
                self.material.layer(LayerSlot::First).map_or(UVec2::ONE, |it| it.texture().size());
            let inset = 0.5 / picture.as_vec2();
            let frames_a_second = count as f32 / life;
            for (particle, uvs) in particles.iter().zip(uvs.as_chunks_mut::<4>().0) {
                let frame = ((particle.age * frames_a_second) as u32).min(count - 1);
                let low = UVec2::new(frame % frames.x, frame / frames.x).as_vec2() * size;
                let (low, high) = (low + inset, low + size - inset);
                *uvs = [low.with_y(high.y), high, low.with_x(high.x), low];
            }
        });
    }

    fn write_meshes(&self, shape: &Mesh, mesh: &mut Mesh) {
        let (source, Some(own)) = (shape.geometry(), shape.bounds()) else { return };
        let to_unit = own.size().max_element().max(1e-9).recip();
        let written = mesh.edit(|out| {
            if out.topology() != source.topology() {
                *out = Geometry::new(source.topology(), []);
            }
            out.clear();
            for (at, particle) in self.particles.iter().enumerate() {
                let (first, share) = (out.positions().len() as u32, particle.age / self.life);
                let turn = self.seeds.get(at).map_or(Mat3::IDENTITY, |&seed| {
                    let axis = Vec3::new(signed(seed, 2), signed(seed, 3), signed(seed, 0));
                    Mat3::from_axis_angle(
                        axis.normalize_or(Vec3::X),
                        self.turns(seed, particle.age) * TAU,
                    )
                });
                let axes =
                    turn * (to_unit * (self.sizes[0] + (self.sizes[1] - self.sizes[0]) * share));
                let origin = particle.position - axes * own.center();
                out.positions_mut().extend(source.positions().iter().map(|&it| origin + axes * it));
                out.normals_mut().extend(source.normals().iter().map(|&it| turn * it));
                let tint: Color = bytemuck::cast(self.colors.at(share));
                let colors = source.colors().iter().map(|&it| it * tint).chain(iter::repeat(tint));
                out.colors_mut().extend(colors.take(source.positions().len()));
                out.uvs_mut().extend(source.uvs());
                out.second_uvs_mut().extend(source.second_uvs());
                let indices =
                    (0..source.index_count()).map(|corner| first + source.vertex_at(corner) as u32);
                out.indices_mut().extend(indices);
            }
        });
        if let Err(error) = written {
            log::warn!("particles are left out: {}", error.reason());
        }
    }
}
