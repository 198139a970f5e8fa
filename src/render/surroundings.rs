//! The skybox: behind the scene, and in the sphere map that reflective surfaces mirror.

use super::Renderer;
use super::backend::SPHERE_MAP;
use super::draw_list::{Draw, DrawList, Lights, PassConstants, Queue, SortKey};
use super::pass::Pass;
use crate::graphics::{PARABOLOID_DISC, Surface};
use crate::math::Frustum;
use crate::{AlphaMode, Color, Geometry, Layer, Mesh, Result, Skybox, Texture, Topology, UvSource};
use glam::{Affine3, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};
use std::f32::consts::{FRAC_PI_2, TAU};
use std::mem;

const SPHERE_MAP_SIDE: u32 = 128;

pub(super) fn add_skybox<'a>(skybox: &'a Skybox, pass: &PassConstants, list: &mut DrawList<'a>) {
    let camera = Affine3::from_mat4(pass.view).inverse();
    let (eye, radius) = if pass.projection.row(3) == Vec4::W {
        // Without perspective there would be one direction to look in, so the sky is made to fill the view.
        let unprojected = pass.projection.inverse();
        let middle = camera.transform_point3(unprojected.w_axis.truncate().with_z(0.0));
        (middle, 1.5 * (unprojected.x_axis + unprojected.y_axis).truncate().truncate().length())
    } else {
        // Far from the origin, a float could not tell a small sphere's corners apart.
        (camera.translation, camera.translation.length().max(1.0))
    };
    let model = Affine3::from_mat3_translation(skybox.rotation() * radius, eye);
    let frustum = Frustum::new(&pass.for_background().view_projection);
    for (mesh, material) in skybox.parts() {
        if mesh.bounds().is_some_and(|bounds| frustum.sees(&bounds.transformed(&model))) {
            list.push(
                SortKey::new(Queue::Background, 0),
                Draw::new(mesh, material.surface(), model.into()),
            );
        }
    }
}

pub(super) struct SphereMap {
    target: Texture,
    /// A mirrored ball, seen flat. Each vertex's normal is the way that a ray leaves it there.
    disc: Mesh,
}

impl SphereMap {
    fn new() -> Result<Self> {
        const RINGS: u32 = 12;
        const AROUND: u32 = 24;
        let mut geometry = Geometry::new(Topology::Triangles, []);
        // A last ring repeats the rim, out past the corners.
        for (ring, step) in
            (0..=RINGS + 1).flat_map(|ring| (0..AROUND).map(move |step| (ring, step)))
        {
            let [tilt, around] = [
                ring.min(RINGS) as f32 / RINGS as f32 * FRAC_PI_2,
                step as f32 / AROUND as f32 * TAU,
            ]
            .map(Vec2::from_angle);
            let normal = (around * tilt.y).extend(tilt.x);
            let reach = if ring > RINGS { 1.6 } else { 2.0 * SPHERE_MAP.x_axis.x };
            geometry.positions_mut().push(normal.with_z(0.0) * reach);
            geometry.normals_mut().push(normal * 2.0 * normal.z - Vec3::Z);
            if ring > 0 {
                let [a, b] = [step, (step + 1) % AROUND].map(|step| ring * AROUND + step);
                geometry.indices_mut().extend([a - AROUND, a, b, a - AROUND, b, b - AROUND]);
            }
        }
        Ok(Self {
            target: Texture::target(SPHERE_MAP_SIDE, SPHERE_MAP_SIDE)?,
            disc: Mesh::new(geometry)?,
        })
    }
}

impl Renderer {
    /// Draws the skybox as a mirrored ball shows it to a camera with this view matrix.
    pub(super) fn draw_sphere_map(
        &mut self,
        skybox: &Skybox,
        view: &Mat4,
    ) -> Result<Option<Texture>> {
        self.with_sphere_list(skybox, view, &|renderer, map, list| {
            let (target, destination) =
                renderer.destinations.enter_map(&mut renderer.gpu, map, UVec2::ZERO)?;
            let constants = Pass::plain(destination.fit).constants();
            let drawn = constants.map_or(Ok(()), |it| renderer.gpu.execute(&it, list, None));
            drawn.and(renderer.leave(&target, &destination))
        })
    }

    pub(super) fn preload_sphere_map(&mut self, skybox: &Skybox) -> Result<Option<Texture>> {
        self.with_sphere_list(skybox, &Mat4::IDENTITY, &|renderer, map, list| {
            renderer.destinations.stored_size(&mut renderer.gpu, map)?;
            Pass::unseen()
                .constants()
                .map_or(Ok(()), |it| renderer.gpu.preload(&it, list, u64::MAX).map(drop))
        })
    }

    fn with_sphere_list(
        &mut self,
        skybox: &Skybox,
        view: &Mat4,
        submit: &dyn Fn(&mut Self, &Texture, &DrawList) -> Result<()>,
    ) -> Result<Option<Texture>> {
        let Some([upper, lower]) = skybox.paraboloids() else { return Ok(None) };
        let sphere = self.sphere_map.take().map_or_else(SphereMap::new, Ok)?;
        let to_sky =
            Mat4::from_mat3(skybox.rotation().transpose() * Mat3::from_mat4(*view).inverse());
        let half = |picture: &Texture, alpha_mode, side: f32| {
            let (scale, divisor) = (PARABOLOID_DISC / 2.0, Vec4::new(0.0, side, 0.0, 1.0));
            let [u, v] = [Vec4::X, Vec4::Z].map(|axis| axis * scale + divisor / 2.0);
            let matrix = Mat4::from_cols(u, v, Vec4::ZERO, divisor).transpose()
                * to_sky
                * SPHERE_MAP.inverse();
            let layers = [Some(Layer::new(picture).with_uv_source(UvSource::SphereMap)), None];
            (Surface { layers, alpha_mode, ..Surface::unlit(Color::WHITE) }, matrix)
        };
        let halves = [half(upper, AlphaMode::Opaque, 1.0), half(lower, AlphaMode::Blend, -1.0)];
        let mut list = mem::take(&mut self.list);
        list.light_sets.push(Lights::default());
        for (surface, matrix) in &halves {
            let draw = Draw {
                texture_matrix: Some(matrix),
                ..Draw::new(&sphere.disc, surface, Mat4::IDENTITY)
            };
            list.push(SortKey::new(Queue::Opaque, 0), draw);
        }
        let submitted = submit(self, &sphere.target, &list);
        self.list = list.recycled();
        submitted.map(|()| Some(self.sphere_map.insert(sphere).target.clone()))
    }
}
