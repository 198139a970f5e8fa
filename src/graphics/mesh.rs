//! Meshes: checked geometry that nodes share.

use super::{Geometry, Identity, Opacity};
use crate::kernels::SpritesMut;
use crate::ledger::Charge;
use crate::{Bounds, Result};
use glam::{Vec2, Vec3};
use std::sync::{Arc, OnceLock};

/// A shape to draw, of any size. Cloning one is cheap, and the clones share their GPU memory.
///
/// ```
/// use palmlight::{Geometry, Mesh, Topology, Vec3};
///
/// let mut mesh = Mesh::new(Geometry::new(Topology::Triangles, [Vec3::ZERO, Vec3::X, Vec3::Y]))?;
/// mesh.edit(|geometry| geometry.positions_mut()[2].y = 5.0)?;
/// assert_eq!(mesh.bounds().unwrap().size(), Vec3::new(1.0, 5.0, 0.0));
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh(Arc<MeshData>);

#[derive(Clone, Debug)]
struct MeshData {
    geometry: Geometry,
    /// `None` when there is nothing to draw.
    bounds: Option<Bounds>,
    identity: Identity,
    revision: Revision,
    charge: Charge,
    /// Each is worked out when it is first asked for.
    opacity: OnceLock<Opacity>,
    uv_range: OnceLock<[f32; 2]>,
}

/// Counts a mesh's changes, so that only what changed is uploaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revision {
    pub vertices: u64,
    pub indices: u64,
}

impl Mesh {
    /// Fails if an attribute has the wrong length, an index is out of range, a position is not
    /// finite, or the corners do not make whole primitives.
    pub fn new(geometry: Geometry) -> Result<Self> {
        geometry.check()?;
        Ok(Self::from_checked(geometry))
    }

    pub(super) fn from_checked(geometry: Geometry) -> Self {
        let bounds = bounds_of(&geometry);
        Self(Arc::new(MeshData {
            charge: Charge::new(geometry.bytes()),
            geometry,
            bounds,
            identity: Identity::default(),
            revision: Revision::default(),
            opacity: OnceLock::new(),
            uv_range: OnceLock::new(),
        }))
    }

    /// The vertices and indices.
    pub fn geometry(&self) -> &Geometry {
        &self.0.geometry
    }

    /// The box around the vertices, or `None` if there is nothing to draw.
    pub fn bounds(&self) -> Option<Bounds> {
        self.0.bounds
    }

    /// Changes the mesh, every frame if need be. Its clones keep the old shape, so a mesh that has
    /// clones is copied first; after that, an edit allocates only if it makes the mesh larger.
    ///
    /// Fails as [`Mesh::new`] does. The mesh then draws nothing until an edit mends it.
    pub fn edit(&mut self, change: impl FnOnce(&mut Geometry)) -> Result<()> {
        let shared = Arc::make_mut(&mut self.0);
        (shared.bounds, shared.opacity, shared.uv_range) = Default::default();
        shared.revision.vertices += 1;
        shared.revision.indices += 1;
        change(&mut shared.geometry);
        shared.charge.set(shared.geometry.bytes());
        shared.geometry.check()?;
        shared.bounds = bounds_of(&shared.geometry);
        Ok(())
    }

    /// An edit that moves the positions and normals of a sound mesh, and no more.
    pub(crate) fn reshape(&mut self, change: impl FnOnce(&mut [Vec3], &mut [Vec3])) {
        let shared = Arc::make_mut(&mut self.0);
        let (positions, normals) = shared.geometry.shape_mut();
        change(positions, normals);
        let is_finite = positions.iter().sum::<Vec3>().is_finite();
        shared.bounds = bounds_of(&shared.geometry).filter(|_| is_finite);
        shared.revision.vertices += 1;
    }

    /// An edit that rewrites the sprites of a sprite batch's mesh, and their UVs. Those drawn lie within `bounds`.
    pub(crate) fn rewrite_sprites(
        &mut self,
        bounds: Bounds,
        change: impl FnOnce(SpritesMut, &mut [Vec2]),
    ) {
        let shared = Arc::make_mut(&mut self.0);
        let (sprites, uvs) = shared.geometry.sprites_mut();
        change(sprites, uvs);
        shared.bounds = Some(bounds);
        shared.revision.vertices += 1;
    }

    /// That of its vertex colours.
    pub(crate) fn opacity(&self) -> Opacity {
        let colors = self.geometry().colors().iter();
        *self.0.opacity.get_or_init(|| Opacity::of(colors.map(|it| it.a >= Opacity::SOLID_ALPHA)))
    }

    /// The least and the greatest of its first UVs' numbers, and of 0 and 1.
    pub(crate) fn uv_range(&self) -> [f32; 2] {
        let widen = |[low, high]: [f32; 2], uv: &Vec2| {
            [low.min(uv.min_element()), high.max(uv.max_element())]
        };
        *self.0.uv_range.get_or_init(|| self.geometry().uvs().iter().fold([0.0, 1.0], widen))
    }

    /// Whether its first UVs all lie from 0 to 1.
    pub(crate) fn has_unit_uvs(&self) -> bool {
        self.uv_range().iter().all(|number| (number - 0.5).abs() <= 0.5001)
    }

    /// Whether one is a clone of the other, and neither has been edited since.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.0.identity
    }

    pub(crate) fn charge(&self) -> &Charge {
        &self.0.charge
    }

    pub(crate) fn revision(&self) -> Revision {
        self.0.revision
    }
}

fn bounds_of(geometry: &Geometry) -> Option<Bounds> {
    Bounds::around(geometry.positions().iter().copied()).filter(|_| geometry.index_count() > 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Color, Topology};

    fn triangle() -> Geometry {
        Geometry::new(Topology::Triangles, [Vec3::ZERO, Vec3::X, Vec3::Y])
    }

    #[test]
    fn bad_geometry_is_refused_with_its_cause() {
        let nan = Geometry::new(Topology::Points, [Vec3::ZERO, Vec3::NAN]);
        for (geometry, cause) in [
            (triangle().with_colors([Color::RED]), "3 positions but 1 colours"),
            (triangle().with_indices([0, 1, 3]), "index 3 is out of range"),
            (triangle().with_indices([0, 1]), "2 corners do not make whole triangles"),
            (nan, "position 1 of the mesh is NaN"),
        ] {
            let error = Mesh::new(geometry.with_flat_normals()).unwrap_err();
            assert!(error.reason().contains(cause), "{error}");
        }
    }

    #[test]
    fn an_edit_leaves_clones_alone_and_then_happens_in_place() {
        let original = Mesh::new(triangle()).unwrap();
        let mut edited = original.clone();
        edited.edit(|geometry| geometry.positions_mut()[1].x = 2.0).unwrap();
        assert_eq!(original.geometry(), &triangle());
        let key = edited.identity().key();
        assert_ne!(key, original.identity().key());
        edited.edit(|geometry| geometry.positions_mut()[1].x = 3.0).unwrap();
        assert_eq!((edited.identity().key(), edited.bounds().unwrap().max().x), (key, 3.0));
    }

    #[test]
    fn a_failed_edit_draws_nothing_until_it_is_mended() {
        let mut mesh = Mesh::new(triangle()).unwrap();
        assert!(mesh.edit(|geometry| geometry.indices_mut().extend([0, 1, 7])).is_err());
        assert_eq!(mesh.bounds(), None);
        mesh.edit(|geometry| geometry.indices_mut()[2] = 2).unwrap();
        assert!(mesh.bounds().is_some());
    }

    #[test]
    fn flat_normals_are_square_to_each_face() {
        let corner = Geometry::new(Topology::Triangles, [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);
        let flat = corner.with_indices([0, 1, 2, 0, 2, 3]).with_flat_normals();
        assert_eq!(flat.normals(), [[Vec3::Z; 3], [Vec3::X; 3]].concat());
    }
}
