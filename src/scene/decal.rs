//! Decals: a picture projected on to the triangles round a point.

use super::{Hit, Keep, NodeMut, Scene, Slot};
use crate::{Bounds, Error, Geometry, Material, Mesh, Result, Topology, math};
use glam::{Affine3, Mat3, Vec2, Vec3};
use smallvec::SmallVec;

/// A face that is turned further from the decal than this cosine would smear it.
const LEAST_FACING: f32 = 0.2;
/// A decal is turned, so many times at most, until it faces its whole surface within this cosine.
const MOST_TURNS: usize = 3;
const SQUARELY: f32 = 0.99;
/// Another node's face shares the decal if it is this near its plane, in metres.
const FLUSH: f32 = 0.005;

/// A position and a normal, in the decal's space.
type Corner = (Vec3, Vec3);

/// Gathers the parts of triangles that lie in a box.
struct Clipper {
    half: Vec3,
    corners: Vec<Corner>,
}

impl Clipper {
    fn add(&mut self, triangle: [Corner; 3]) {
        let mut polygon = SmallVec::<[Corner; 9]>::from_slice(&triangle);
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let room = |corner: Corner| self.half[axis] - corner.0[axis] * sign;
            let whole = std::mem::take(&mut polygon);
            for (&from, &to) in whole.iter().zip(whole.iter().cycle().skip(1)) {
                if room(from) >= 0.0 {
                    polygon.push(from);
                }
                if (room(from) >= 0.0) != (room(to) >= 0.0) {
                    let share = room(from) / (room(from) - room(to));
                    polygon.push((from.0.lerp(to.0, share), from.1.lerp(to.1, share)));
                }
            }
        }
        for last in 2..polygon.len() {
            self.corners.extend([polygon[0], polygon[last - 1], polygon[last]]);
        }
    }
}

impl Scene {
    /// Lays a picture on the surface that a ray met, such as a bullet hole or a poster. It wraps round
    /// what the hit's node shows, ends at that surface's edges, and moves with the node.
    ///
    /// `size` is in metres. The picture's top is towards +Y, or on a floor towards -Z, and is then
    /// turned anticlockwise by `angle`. Its alpha is heeded, and later decals cover earlier ones.
    ///
    /// ```
    /// # use palmlight::*;
    /// # let mut scene = Scene::new();
    /// scene.add_mesh(&Mesh::sphere(1.0, 16), &Material::lit(Color::WHITE));
    /// if let Some(hit) = scene.pick(Ray::new(Vec3::Z * 5.0, Vec3::NEG_Z)) {
    ///     scene.add_decal(&hit, Vec2::splat(0.3), 0.0, &Material::lit(Color::RED))?;
    /// }
    /// # Ok::<(), Error>(())
    /// ```
    pub fn add_decal(
        &mut self,
        hit: &Hit,
        size: Vec2,
        angle: f32,
        material: &Material,
    ) -> Result<NodeMut<'_>> {
        if !(size.min_element() > 0.0 && math::is_in_range(size.extend(angle).as_ref())) {
            let cause = format!("a decal cannot have the size {size} and the angle {angle}");
            return Err(Error::argument(cause, "give a size above zero, and finite figures"));
        }
        let top = self.graph.slot(hit.node()).ok_or_else(|| {
            Error::argument(
                "the decal's node is not in this scene",
                "lay it before you remove the node",
            )
        })?;
        let half = size.extend(size.max_element()) / 2.0;
        let facing = |normal: Vec3| {
            let up = if normal.y.abs() > 0.9 { Vec3::NEG_Z * normal.y } else { Vec3::Y };
            let right = up.cross(normal).normalize_or(Vec3::X);
            let axes =
                Mat3::from_cols(right, normal.cross(right), normal) * Mat3::from_rotation_z(angle);
            Affine3::from_mat3_translation(axes, hit.point())
        };
        let mut to_world = facing(hit.normal());
        let (mut corners, mut under) = self.surface_within(top, &to_world, half);
        // On rough ground, the face that was hit says little of the rest.
        for _ in 0..MOST_TURNS {
            let areas = corners.as_chunks().0.iter().map(|[a, b, c]| (b.0 - a.0).cross(c.0 - a.0));
            let mean = areas.sum::<Vec3>().normalize_or(Vec3::Z);
            if mean.z > SQUARELY {
                break;
            }
            to_world = facing(to_world.transform_vector3(mean));
            (corners, under) = self.surface_within(top, &to_world, half);
        }
        if corners.is_empty() {
            // A body may show nothing of its own.
            let quad = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
            corners.extend(
                [0, 1, 2, 0, 2, 3].map(|at| (half * Vec2::from(quad[at]).extend(0.0), Vec3::Z)),
            );
        }
        let (positions, normals): (Vec<_>, Vec<_>) = corners.into_iter().unzip();
        let uvs = Vec::from_iter(positions.iter().map(|at| Vec2::new(at.x, -at.y) / size + 0.5));
        let mesh = Mesh::new(
            Geometry::new(Topology::Triangles, positions).with_normals(normals).with_uvs(uvs),
        )?;

        // Its own matrix could not undo a parent that is stretched aslant, so it takes the parent's space.
        let to_parent =
            super::inverse(&self.graph.world(top)).unwrap_or(Affine3::IDENTITY) * to_world;
        let material = material.clone().into_decal(self.mesh_at(top).map(|it| &it.material));
        let mesh = in_space(mesh, &to_parent)?;
        for (slot, bounds) in under {
            self.components.get_mut(slot).into_iter().for_each(|it| it.take_decal(bounds, &mesh));
        }
        let mut node = self.add_mesh(&mesh, &material);
        node.set_parent(hit.node(), Keep::Local)?;
        Ok(node)
    }

    /// The corners of what faces a decal inside its box, and where it lies in each component's space.
    fn surface_within(
        &self,
        top: Slot,
        decal: &Affine3,
        half: Vec3,
    ) -> (Vec<Corner>, Vec<(Slot, Bounds)>) {
        let mut under = Vec::new();
        let (mut clipper, room) = (Clipper { half, corners: Vec::new() }, Bounds::new(-half, half));
        for (slot, world) in
            self.graph.subtree_worlds(Slot::ROOT, |slot| !self.graph.is_hidden(slot))
        {
            let to_decal = decal.inverse() * world;
            let Some(to_node) = super::inverse(&to_decal) else { continue };
            let (near, mirror) =
                (room.transformed(&to_node), to_decal.matrix3.determinant().signum());
            let is_own = || {
                std::iter::successors(self.get(self.graph.id(slot)), |node| node.parent())
                    .any(|node| node.id() == self.graph.id(top))
            };
            let first = clipper.corners.len();
            let mut offer = |triangle: [Corner; 3], is_two_sided: bool, least_facing: f32| {
                let mut triangle = triangle.map(|(at, normal)| {
                    (
                        to_decal.transform_point3(at),
                        (to_node.matrix3.transpose() * normal).normalize_or_zero(),
                    )
                });
                let [a, b, c] = triangle.map(|corner| corner.0);
                let face = (b - a).cross(c - a).normalize_or_zero();
                let is_flush = a.abs().max(b.abs()).max(c.abs()).z < FLUSH;
                let facing = if is_two_sided { face.z.abs() } else { face.z * mirror };
                if facing > least_facing && (is_flush || is_own()) {
                    if face.z < 0.0 {
                        triangle.swap(1, 2);
                    }
                    let (face, side) = (face * face.z.signum(), (face.z * mirror).signum());
                    clipper
                        .add(triangle.map(|(at, normal)| (at, (normal * side).normalize_or(face))));
                }
            };
            if let Some(instance) = self.mesh_at(slot).filter(|it| !it.material.surface().is_decal)
                && let Some(mesh) = self.posed_mesh(slot)
            {
                let (geometry, sides) = (mesh.geometry(), instance.material.sides());
                let is_near = |bounds: Option<Bounds>| bounds.is_some_and(|it| it.overlaps(&near));
                for triangle in
                    (0..geometry.triangle_count()).take_while(|_| is_near(mesh.bounds()))
                {
                    let corners = [0, 1, 2].map(|at| geometry.vertex_at(triangle * 3 + at));
                    let normal =
                        |at: usize| geometry.normals().get(at).copied().unwrap_or_default();
                    if is_near(Bounds::around(corners.map(|at| geometry.positions()[at]))) {
                        offer(
                            corners.map(|at| (geometry.positions()[at], normal(at))),
                            sides != crate::Sides::Front,
                            LEAST_FACING,
                        );
                    }
                }
            } else if let Some(surface) = self.component_at(slot).and_then(|it| it.as_pickable()) {
                // Ground has no edges to end at, and a hole would show more than a smear.
                surface.triangles_in(&near, &mut |triangle| offer(triangle, false, 0.0));
                let own = clipper.corners[first..].iter().map(|it| to_node.transform_point3(it.0));
                under.extend(Bounds::around(own).map(|bounds| (slot, bounds)));
            }
        }
        (clipper.corners, under)
    }
}

fn in_space(mut mesh: Mesh, matrix: &Affine3) -> Result<Mesh> {
    let for_normals = matrix.matrix3.inverse().transpose();
    mesh.edit(|geometry| {
        geometry.positions_mut().iter_mut().for_each(|at| *at = matrix.transform_point3(*at));
        geometry
            .normals_mut()
            .iter_mut()
            .for_each(|normal| *normal = (for_normals * *normal).normalize_or_zero());
        if for_normals.determinant() < 0.0 {
            let count = geometry.positions().len() as u32;
            geometry.indices_mut().extend((0..count).rev());
        }
    })?;
    Ok(mesh)
}
