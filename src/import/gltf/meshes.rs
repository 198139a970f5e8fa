//! Turns glTF primitives into meshes. Those that read the same accessors share one.

use super::accessor::Accessor;
use super::deformations::DeformationAccessors;
use super::document::Document;
use super::materials::{Mapped, Materials, from_linear};
use super::primitive::{AccessorIndex, Primitive};
use super::{item, known};
use crate::import::{Draft, damaged, model::Part, switched_off};
use crate::scene::Deformation;
use crate::{Geometry, Mesh, Result, Topology, UvSource};
use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::{self, Index};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

pub(super) struct Meshes<'a> {
    document: &'a Document,
    materials: Materials<'a>,
    variant: Option<usize>,
    primitives: FxHashMap<Index<json::Mesh>, Rc<[LoadedPrimitive]>>,
    /// By their accessors and their mode.
    meshes: FxHashMap<(PrimitiveAccessors, u32), Option<Arc<Deformation>>>,
}

/// A primitive that draws something.
pub(super) struct LoadedPrimitive {
    pub part: Part,
    /// Its place in its mesh.
    #[cfg_attr(not(feature = "cook"), allow(dead_code))]
    pub number: usize,
    /// `None` if it has neither morph targets nor joints.
    pub deformation: Option<Arc<Deformation>>,
    /// The highest joint that moves one of its vertices.
    pub last_joint: Option<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct PrimitiveAccessors {
    positions: AccessorIndex,
    normals: Option<AccessorIndex>,
    colors: Option<AccessorIndex>,
    uvs: [Option<AccessorIndex>; 2],
    indices: Option<AccessorIndex>,
    deformation: DeformationAccessors,
}

impl<'a> Meshes<'a> {
    pub fn new(document: &'a Document, variant: Option<usize>) -> Self {
        let (primitives, meshes) = Default::default();
        Self { document, materials: Materials::new(document), variant, primitives, meshes }
    }

    pub fn primitives(
        &mut self,
        index: Index<json::Mesh>,
        draft: &mut Draft,
    ) -> Result<Rc<[LoadedPrimitive]>> {
        if let Some(primitives) = self.primitives.get(&index) {
            return Ok(primitives.clone());
        }
        let mut primitives = Vec::new();
        for numbered in item(&self.document.meshes, index, "mesh")?.primitives.iter().enumerate() {
            let loaded = self.load_primitive(numbered, draft);
            draft.progress.step();
            primitives
                .extend(loaded.map_err(|error| error.about(format!("mesh {}", index.value())))?);
        }
        Ok(self.primitives.entry(index).or_insert(primitives.into()).clone())
    }

    fn load_primitive(
        &mut self,
        (number, primitive): (usize, &Primitive),
        draft: &mut Draft,
    ) -> Result<Option<LoadedPrimitive>> {
        let attribute = |name| primitive.attributes.get(name);
        primitive.warn_of_what_is_ignored(draft);
        let Some(positions) = attribute(Semantic::Positions) else {
            draft.warn("a primitive without positions is left out");
            return Ok(None);
        };
        // Without the decoder, its accessors would read as zeros.
        if primitive.is_compressed()
            && item(&self.document.accessors, positions, "accessor")?.buffer_view.is_none()
        {
            return Err(switched_off("draco"));
        }
        let Mapped { material, uv_sets } =
            self.materials.get(primitive.material(self.variant), draft)?;
        let uvs = uv_sets.map(|set| attribute(Semantic::TexCoords(set)));
        let layers = material.surface().all_layers();
        if layers.into_iter().any(|l| uvs[usize::from(l.uv_source == UvSource::Second)].is_none()) {
            draft.warn("a primitive lacks the coordinates that one of its textures needs");
        }
        // A mesh cannot have the second set alone.
        let uvs = if uvs[0].is_none() { [uvs[1], None] } else { uvs };
        let accessors = PrimitiveAccessors {
            positions,
            normals: attribute(Semantic::Normals),
            colors: attribute(Semantic::Colors(0)),
            uvs,
            indices: primitive.indices,
            deformation: DeformationAccessors::of(primitive),
        };
        let mode = known(&primitive.mode, "primitive mode")?;
        let key = (accessors, mode.as_gl_enum());
        if !self.meshes.contains_key(&key) {
            self.meshes
                .insert(key.clone(), read_mesh(self.document, &key.0, mode, draft)?.map(Arc::new));
        }
        let Some(shape) = &self.meshes[&key] else { return Ok(None) };
        draft.budget.spend(shape.influences.len() as u64 * 2, "skins")?;
        let joints = shape.influences.iter().filter(|influence| influence.weight > 0.0);
        let last_joint = joints.map(|influence| usize::from(influence.joint)).max();
        let deformation = (last_joint.is_some() || !shape.morphs.is_empty()).then(|| shape.clone());
        Ok(Some(LoadedPrimitive {
            part: Part { mesh: shape.base.clone(), material },
            number,
            deformation,
            last_joint,
        }))
    }
}

fn read_mesh(
    document: &Document,
    accessors: &PrimitiveAccessors,
    mode: Mode,
    draft: &mut Draft,
) -> Result<Option<Deformation>> {
    let positions = Accessor::open(document, draft, accessors.positions, 3..=3)?;
    let vertices = positions.count();
    let (topology, indices) =
        corners(document, (accessors.indices, mode), vertices, draft, &|count| {
            min_bytes(accessors, mode, count)
        })?;
    if indices.is_empty() {
        draft.warn("a primitive with nothing to draw is left out");
        return Ok(None);
    }

    let is_flat = accessors.normals.is_none() && topology == Topology::Triangles;
    let (remap, indices) = match indices {
        indices if is_flat => {
            (VertexRemap { source_count: vertices, selected: Some(indices) }, None)
        }
        indices if accessors.indices.is_none() && indices.len() == vertices && is_list(mode) => {
            (VertexRemap { source_count: vertices, selected: None }, None)
        }
        mut indices => (VertexRemap::used_by(&mut indices, vertices, draft)?, Some(indices)),
    };
    let normals = remap.open(document, draft, accessors.normals, 3..=3)?;
    let colors = remap.open(document, draft, accessors.colors, 3..=4)?.map(Accessor::normalized);
    let uvs = remap.open(document, draft, accessors.uvs[0], 2..=2)?;
    let second_uvs = remap.open(document, draft, accessors.uvs[1], 2..=2)?;
    let vec3 = |accessor: &Accessor<'_>, element| Vec3::from(accessor.floats(element));
    let vec2 = |accessor: &Accessor<'_>, element| Vec2::from(accessor.floats(element));
    let color = |accessor: &Accessor<'_>, element| {
        let color = Vec4::from(accessor.floats(element));
        from_linear(if accessor.width() == 4 { color } else { color.with_w(1.0) })
    };
    let points = remap.read(Some(positions), draft, vec3)?;
    if !points.iter().all(|point| point.is_finite()) {
        let accessor = accessors.positions.value();
        return Err(damaged(format!("a position in accessor {accessor} is NaN or infinite")));
    }
    let mut geometry = Geometry::new(topology, points)
        .with_normals(remap.read(normals, draft, vec3)?)
        .with_colors(remap.read(colors, draft, color)?)
        .with_uvs(remap.read(uvs, draft, vec2)?)
        .with_second_uvs(remap.read(second_uvs, draft, vec2)?);
    if let Some(indices) = indices {
        geometry = geometry.with_indices(indices);
    }
    // A morph changes flat normals, so the renderer is left to derive them from each shape.
    if is_flat && !accessors.deformation.has_morphs() {
        draft.budget.reserve_for::<Vec3>(geometry.positions().len())?;
        geometry = geometry.with_flat_normals();
    }
    Ok(Some(Deformation::new(
        Mesh::new(geometry)?,
        accessors.deformation.morphs(document, &remap, draft)?,
        accessors.deformation.influences(document, &remap, draft)?,
    )))
}

/// The element at each corner of a primitive's triangles, lines or points. It fails early unless the
/// bytes that so many are `needed` for are free.
pub(super) fn corners(
    document: &Document,
    (indices, mode): (Option<AccessorIndex>, Mode),
    vertices: usize,
    draft: &mut Draft,
    needed: &dyn Fn(usize) -> u64,
) -> Result<(Topology, Vec<u32>)> {
    let indices = indices.map(|index| Accessor::open(document, draft, index, 1..=1)).transpose()?;
    let count = indices.as_ref().map_or(vertices, Accessor::count);
    draft.budget.check(needed(count))?;
    draft.budget.reserve_for::<u32>(count)?;
    let order = match indices {
        Some(indices) => indices.indices(vertices)?,
        None => (0..vertices as u32).collect(),
    };
    as_list(mode, order, draft)
}

/// A lower bound on a primitive's memory, so that one that cannot fit fails before it allocates.
fn min_bytes(accessors: &PrimitiveAccessors, mode: Mode, index_count: usize) -> u64 {
    let is_flat = accessors.normals.is_none()
        && matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
    let is_each_a_vertex = is_flat || accessors.indices.is_none();
    let has_normals = accessors.normals.is_some() || is_flat && !accessors.deformation.has_morphs();
    let vertex = size_of::<Vec3>() * (1 + usize::from(has_normals))
        + size_of::<Vec2>() * accessors.uvs.iter().flatten().count();
    index_count as u64 * (size_of::<u32>() + if is_each_a_vertex { vertex } else { 0 }) as u64
}

fn is_list(mode: Mode) -> bool {
    matches!(mode, Mode::Points | Mode::Lines | Mode::Triangles)
}

/// Unrolls strips, fans and loops into separate triangles or lines.
fn as_list(mode: Mode, mut order: Vec<u32>, draft: &mut Draft) -> Result<(Topology, Vec<u32>)> {
    let count = order.len();
    let (topology, primitives) = match mode {
        Mode::Points => (Topology::Points, count),
        Mode::Lines => (Topology::Lines, count / 2),
        Mode::LineStrip => (Topology::Lines, count.saturating_sub(1)),
        Mode::LineLoop => (Topology::Lines, if count > 1 { count } else { 0 }),
        Mode::Triangles => (Topology::Triangles, count / 3),
        Mode::TriangleStrip | Mode::TriangleFan => (Topology::Triangles, count.saturating_sub(2)),
    };
    let length = primitives * topology.indices_each();
    if is_list(mode) {
        if length < count {
            draft.warn("corners that make no whole triangle or line are left out");
        }
        order.truncate(length);
        return Ok((topology, order));
    }
    draft.budget.reserve_for::<u32>(length)?;
    let mut list = Vec::with_capacity(length);
    for n in 0..primitives {
        match mode {
            Mode::TriangleStrip => list.extend([n, n + 1 + n % 2, n + 2 - n % 2].map(|n| order[n])),
            Mode::TriangleFan => list.extend([n + 1, n + 2, 0].map(|n| order[n])),
            _ => list.extend([order[n], order[(n + 1) % count]]),
        }
    }
    Ok((topology, list))
}

/// Which of the accessors' elements become the mesh's vertices.
pub(super) struct VertexRemap {
    source_count: usize,
    /// `None` for all of them.
    selected: Option<Vec<u32>>,
}

impl VertexRemap {
    /// Many primitives may index into one large accessor, and none should copy it all.
    /// Remaps the indices to match.
    fn used_by(indices: &mut [u32], vertices: usize, draft: &mut Draft) -> Result<Self> {
        let (low, high) = indices.iter().fold((u32::MAX, 0), |(l, h), &c| (l.min(c), h.max(c)));
        if indices.len() >= vertices && low == 0 && high as usize + 1 == vertices {
            return Ok(Self { source_count: vertices, selected: None });
        }
        draft.budget.reserve_for::<u32>(indices.len())?;
        let mut used = indices.to_vec();
        used.sort_unstable();
        used.dedup();
        for index in indices {
            *index = used.partition_point(|vertex| vertex < index) as u32;
        }
        Ok(Self { source_count: vertices, selected: Some(used) })
    }

    pub fn len(&self) -> usize {
        self.selected.as_ref().map_or(self.source_count, Vec::len)
    }

    pub fn elements(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(|n| self.selected.as_ref().map_or(n, |selected| selected[n] as usize))
    }

    /// Opens an accessor that has to have an element for each position.
    pub fn open<'a>(
        &self,
        document: &'a Document,
        draft: &mut Draft,
        source: Option<AccessorIndex>,
        widths: RangeInclusive<usize>,
    ) -> Result<Option<Accessor<'a>>> {
        let Some(source) = source else { return Ok(None) };
        let accessor = Accessor::open(document, draft, source, widths)?;
        if accessor.count() < self.source_count {
            let (source, count, vertices) = (source.value(), accessor.count(), self.source_count);
            return Err(damaged(format!(
                "accessor {source} has {count} elements for {vertices} vertices"
            )));
        }
        Ok(Some(accessor))
    }

    fn read<T>(
        &self,
        accessor: Option<Accessor<'_>>,
        draft: &mut Draft,
        value: impl Fn(&Accessor<'_>, usize) -> T,
    ) -> Result<Vec<T>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        draft.budget.reserve_for::<T>(self.len())?;
        Ok(self.elements().map(|element| value(&accessor, element)).collect())
    }
}
