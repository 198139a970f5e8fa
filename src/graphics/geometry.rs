//! The vertices and indices that a mesh is made from.

use super::Color;
use crate::kernels::{Shape, SpritesMut};
use crate::{Error, Result};
use glam::{Vec2, Vec3};

/// What a mesh's vertices, or its indices, are joined into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Each three make a triangle, whose front is where they run counter-clockwise.
    Triangles,
    /// Each two make a line, one pixel wide.
    Lines,
    /// Each is a square dot.
    Points,
}

impl Topology {
    pub(crate) fn indices_each(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// The data of a [`Mesh`](crate::Mesh). Each attribute is empty or has one value per position.
///
/// Triangles without normals are lit with smooth ones, averaged over the faces that share a
/// vertex. Lines and points without normals are not lit.
///
/// ```
/// # use palmlight::*;
/// let triangle = Geometry::new(Topology::Triangles, [Vec3::ZERO, Vec3::X, Vec3::Y]);
/// let mesh = Mesh::new(triangle.with_colors([Color::RED, Color::GREEN, Color::BLUE]))?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    topology: Topology,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    colors: Vec<Color>,
    uvs: Vec<Vec2>,
    second_uvs: Vec<Vec2>,
    indices: Option<Vec<u32>>,
}

macro_rules! attribute {
    ($what:literal, $field:ident: $type:ty, $with:ident, $field_mut:ident) => {
        #[doc = concat!("Sets ", $what, ".")]
        #[must_use]
        pub fn $with(mut self, values: impl Into<Vec<$type>>) -> Self {
            self.$field = values.into();
            self
        }

        #[doc = concat!("Reads ", $what, ".")]
        pub fn $field(&self) -> &[$type] {
            &self.$field
        }

        #[doc = concat!("Changes ", $what, ".")]
        pub fn $field_mut(&mut self) -> &mut Vec<$type> {
            &mut self.$field
        }
    };
}

impl Geometry {
    /// Vertices that are joined in order, until indices are given.
    pub fn new(topology: Topology, positions: impl Into<Vec<Vec3>>) -> Self {
        Self {
            topology,
            positions: positions.into(),
            normals: Vec::new(),
            colors: Vec::new(),
            uvs: Vec::new(),
            second_uvs: Vec::new(),
            indices: None,
        }
    }

    attribute!("the normals, which need not be of unit length", normals: Vec3, with_normals, normals_mut);
    attribute!("the colours, which multiply the material's", colors: Color, with_colors, colors_mut);
    attribute!("the texture coordinates, from the top left", uvs: Vec2, with_uvs, uvs_mut);
    attribute!("the second set of texture coordinates", second_uvs: Vec2, with_second_uvs, second_uvs_mut);

    /// Joins the vertices in this order.
    #[must_use]
    pub fn with_indices(mut self, indices: impl Into<Vec<u32>>) -> Self {
        self.indices = Some(indices.into());
        self
    }

    /// Gives each triangle vertices of its own and one normal, for a faceted look.
    /// Lines, points and geometry that [`Mesh::new`](crate::Mesh::new) would refuse stay as they are.
    #[must_use]
    pub fn with_flat_normals(self) -> Self {
        fn unshared<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
            indices.iter().filter_map(|&index| values.get(index as usize).copied()).collect()
        }
        if self.topology != Topology::Triangles || self.check().is_err() {
            return self;
        }
        let mut flat = match &self.indices {
            None => self,
            Some(indices) => Self::new(self.topology, unshared(&self.positions, indices))
                .with_colors(unshared(&self.colors, indices))
                .with_uvs(unshared(&self.uvs, indices))
                .with_second_uvs(unshared(&self.second_uvs, indices)),
        };
        let mut normals = Vec::new();
        flat.derive_normals(&mut normals);
        flat.normals = normals;
        flat
    }

    /// What the vertices are joined into.
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// Reads the positions.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Changes the positions.
    pub fn positions_mut(&mut self) -> &mut Vec<Vec3> {
        &mut self.positions
    }

    /// Reads the indices, if there are any.
    pub fn indices(&self) -> Option<&[u32]> {
        self.indices.as_deref()
    }

    /// Changes the indices. From now on the geometry has some, if only an empty list.
    pub fn indices_mut(&mut self) -> &mut Vec<u32> {
        self.indices.get_or_insert_default()
    }

    /// Removes every vertex and index and keeps their memory, to be filled again.
    pub fn clear(&mut self) {
        self.positions.clear();
        self.normals.clear();
        self.colors.clear();
        self.uvs.clear();
        self.second_uvs.clear();
        self.indices.iter_mut().for_each(Vec::clear);
    }

    /// The corners of each triangle. Lines and points have none.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangle_indices().filter_map(|corners| {
            let [a, b, c] = corners.map(|index| self.positions.get(index).copied());
            Some([a?, b?, c?])
        })
    }

    /// How many triangles there are.
    pub fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.index_count() / 3 } else { 0 }
    }

    pub(super) fn shape_mut(&mut self) -> (&mut [Vec3], &mut [Vec3]) {
        (&mut self.positions, &mut self.normals)
    }

    /// Takes all of another's but its indices, in the memory that it has.
    pub(crate) fn copy_vertices_from(&mut self, source: &Self) {
        let Self { topology, positions, normals, colors, uvs, second_uvs, indices: _ } = source;
        self.topology = *topology;
        self.positions.clone_from(positions);
        self.normals.clone_from(normals);
        self.colors.clone_from(colors);
        self.uvs.clone_from(uvs);
        self.second_uvs.clone_from(second_uvs);
    }

    /// Of a sprite batch's mesh.
    pub(crate) fn sprite_shape(&self) -> Shape {
        if self.topology == Topology::Points { Shape::Point } else { Shape::Quad }
    }

    /// With the texture coordinates.
    pub(super) fn sprites_mut(&mut self) -> (SpritesMut<'_>, &mut [Vec2]) {
        let sprites = SpritesMut {
            shape: self.sprite_shape(),
            roots: &mut self.positions,
            corners: &mut self.second_uvs,
            colors: bytemuck::cast_slice_mut(&mut self.colors),
        };
        (sprites, &mut self.uvs)
    }

    /// The memory that its values take.
    pub(crate) fn bytes(&self) -> usize {
        (self.positions.len() + self.normals.len()) * size_of::<Vec3>()
            + (self.uvs.len() + self.second_uvs.len()) * size_of::<Vec2>()
            + size_of_val(self.colors())
            + size_of_val(self.indices().unwrap_or_default())
    }

    pub(crate) fn index_count(&self) -> usize {
        self.indices.as_ref().map_or(self.positions.len(), Vec::len)
    }

    /// The vertex at one corner of the primitives.
    pub(crate) fn vertex_at(&self, corner: usize) -> usize {
        self.indices.as_ref().map_or(corner, |indices| indices[corner] as usize)
    }

    fn triangle_indices(&self) -> impl Iterator<Item = [usize; 3]> {
        (0..self.triangle_count()).map(|n| [0, 1, 2].map(|corner| self.vertex_at(n * 3 + corner)))
    }

    pub(crate) fn normal_source(&self) -> Normals {
        match (self.normals.is_empty(), self.topology) {
            (false, _) => Normals::Given,
            (true, Topology::Triangles) => Normals::Derived,
            (true, _) => Normals::Absent,
        }
    }

    /// Averages the faces around each vertex, weighted by their area. Needs checked geometry.
    pub(crate) fn derive_normals(&self, normals: &mut Vec<Vec3>) {
        normals.clear();
        normals.resize(self.positions.len(), Vec3::ZERO);
        for corners in self.triangle_indices() {
            let [a, b, c] = corners.map(|index| self.positions[index]);
            let face = (b - a).cross(c - a);
            corners.into_iter().for_each(|index| normals[index] += face);
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    }

    pub(crate) fn check(&self) -> Result<()> {
        let vertices = self.positions.len();
        let attributes = [
            ("normals", self.normals.len()),
            ("colours", self.colors.len()),
            ("texture coordinates", self.uvs.len()),
            ("second texture coordinates", self.second_uvs.len()),
        ];
        if let Some((name, count)) = attributes.iter().find(|(_, n)| *n != 0 && *n != vertices) {
            let cause = format!("the mesh has {vertices} positions but {count} {name}");
            return Err(Error::argument(cause, "give one for each position, or none"));
        }
        if let Some(at) = self.positions.iter().position(|position| !position.is_finite()) {
            let cause = format!("position {at} of the mesh is NaN or infinite");
            return Err(Error::argument(cause, "give every vertex a finite position"));
        }
        let indices = self.indices().unwrap_or_default();
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
            let cause = format!("index {index} is out of range in a mesh of {vertices} vertices");
            return Err(Error::argument(cause, "number the vertices from 0"));
        }
        let (corners, each) = (self.index_count(), self.topology.indices_each());
        if corners % each != 0 {
            let cause = format!("{corners} corners do not make whole {:?}", self.topology);
            return Err(Error::argument(
                cause.to_ascii_lowercase(),
                format!("give a multiple of {each}"),
            ));
        }
        Ok(())
    }
}

/// Where the normals of lit geometry come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Normals {
    Given,
    Derived,
    Absent,
}
