//! Turns glTF primitives into meshes. Those that read the same accessors share one.

use super::accessor::Accessor;
use super::document::Document;
use super::materials::{Materials, from_linear};
use super::{item, known};
use crate::import::{Draft, damaged, model::Part};
use crate::{Geometry, Mesh, Result, Topology};
use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::{self, Index, validation::Checked};
use rustc_hash::FxHashMap;
use std::rc::Rc;

type Source = Index<json::Accessor>;

pub(super) struct Meshes<'a> {
    document: &'a Document,
    materials: Materials<'a>,
    parts: FxHashMap<Index<json::Mesh>, Rc<[Part]>>,
    /// By their sources and their mode.
    meshes: FxHashMap<(Sources, u32), Option<Mesh>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sources {
    positions: Source,
    normals: Option<Source>,
    colors: Option<Source>,
    uvs: [Option<Source>; 2],
    indices: Option<Source>,
}

impl<'a> Meshes<'a> {
    pub fn new(document: &'a Document) -> Self {
        let (parts, meshes) = Default::default();
        Self { document, materials: Materials::new(document), parts, meshes }
    }

    /// A part for each of the mesh's primitives that draws something.
    pub fn parts(&mut self, index: Index<json::Mesh>, draft: &mut Draft) -> Result<Rc<[Part]>> {
        if let Some(parts) = self.parts.get(&index) {
            return Ok(parts.clone());
        }
        let mut parts = Vec::new();
        for primitive in &item(&self.document.meshes, index, "mesh")?.primitives {
            let part = self.part(primitive, draft);
            parts.extend(part.map_err(|error| error.about(format!("mesh {}", index.value())))?);
        }
        Ok(self.parts.entry(index).or_insert(parts.into()).clone())
    }

    fn part(&mut self, primitive: &Primitive, draft: &mut Draft) -> Result<Option<Part>> {
        let attribute = |name| primitive.attributes.get(&Checked::Valid(name)).copied();
        let Some(positions) = attribute(Semantic::Positions) else {
            draft.warn("a primitive without positions is left out");
            return Ok(None);
        };
        if primitive.targets.as_ref().is_some_and(|targets| !targets.is_empty()) {
            draft.warn("morph targets are ignored");
        }
        let look = self.materials.look(primitive.material, draft)?;
        let uvs = look.uv_sets.map(|set| attribute(Semantic::TexCoords(set?)));
        if uvs[0].is_none() && look.is_textured() {
            draft.warn("a texture is left out, because its primitive has no coordinates for it");
        }
        let sources = Sources {
            positions,
            normals: attribute(Semantic::Normals),
            colors: attribute(Semantic::Colors(0)),
            uvs,
            indices: primitive.indices,
        };
        let mode = known(&primitive.mode, "primitive mode")?;
        let key = (sources, mode.as_gl_enum());
        if !self.meshes.contains_key(&key) {
            self.meshes.insert(key, read_mesh(self.document, sources, mode, draft)?);
        }
        Ok(self.meshes[&key].clone().map(|mesh| Part { mesh, material: look.material }))
    }
}

fn read_mesh(
    document: &Document,
    sources: Sources,
    mode: Mode,
    draft: &mut Draft,
) -> Result<Option<Mesh>> {
    let positions = Accessor::open(document, sources.positions, 3..=3)?;
    let vertices = positions.count();
    let attribute = |source: Option<Source>, widths| -> Result<Option<Accessor<'_>>> {
        let Some(source) = source else { return Ok(None) };
        let accessor = Accessor::open(document, source, widths)?;
        if accessor.count() < vertices {
            let (source, count) = (source.value(), accessor.count());
            let cause = format!("accessor {source} has {count} elements for {vertices} vertices");
            return Err(damaged(cause));
        }
        Ok(Some(accessor))
    };
    let normals = attribute(sources.normals, 3..=3)?;
    let colors = attribute(sources.colors, 3..=4)?.map(Accessor::normalized);
    let uvs = attribute(sources.uvs[0], 2..=2)?;
    let second_uvs = attribute(sources.uvs[1], 2..=2)?;

    let indices =
        sources.indices.map(|index| Accessor::open(document, index, 1..=1)).transpose()?;
    draft.reserve_for::<u32>(indices.as_ref().map_or(vertices, Accessor::count))?;
    let order = match indices {
        Some(indices) => indices.indices(vertices)?,
        None => (0..vertices as u32).collect(),
    };
    let (topology, corners) = as_list(mode, order, draft)?;
    if corners.is_empty() {
        draft.warn("a primitive with nothing to draw is left out");
        return Ok(None);
    }

    let is_flat = normals.is_none() && topology == Topology::Triangles;
    let (picked, indices) = match corners {
        corners if is_flat => (Picked::These(corners), None),
        corners if sources.indices.is_none() && corners.len() == vertices && is_list(mode) => {
            (Picked::First(vertices), None)
        }
        mut corners => (Picked::used_by(&mut corners, vertices), Some(corners)),
    };
    let vec3 = |accessor: &Accessor<'_>, place| Vec3::from(accessor.floats(place));
    let vec2 = |accessor: &Accessor<'_>, place| Vec2::from(accessor.floats(place));
    let color = |accessor: &Accessor<'_>, place| {
        let color = Vec4::from(accessor.floats(place));
        from_linear(if accessor.width() == 4 { color } else { color.with_w(1.0) })
    };
    let points = picked.read(Some(positions), draft, vec3)?;
    if !points.iter().all(|point| point.is_finite()) {
        let accessor = sources.positions.value();
        return Err(damaged(format!("a position in accessor {accessor} is NaN or infinite")));
    }
    let mut geometry = Geometry::new(topology, points)
        .with_normals(picked.read(normals, draft, vec3)?)
        .with_colors(picked.read(colors, draft, color)?)
        .with_uvs(picked.read(uvs, draft, vec2)?)
        .with_second_uvs(picked.read(second_uvs, draft, vec2)?);
    if let Some(indices) = indices {
        geometry = geometry.with_indices(indices);
    }
    if is_flat {
        draft.reserve_for::<Vec3>(geometry.positions().len())?;
        geometry = geometry.with_flat_normals();
    }
    Mesh::new(geometry).map(Some)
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
    let length = primitives * topology.corners();
    if is_list(mode) {
        if length < count {
            draft.warn("corners that make no whole triangle or line are left out");
        }
        order.truncate(length);
        return Ok((topology, order));
    }
    draft.reserve_for::<u32>(length)?;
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
enum Picked {
    First(usize),
    These(Vec<u32>),
}

impl Picked {
    /// Many primitives may index into one large accessor, and none should copy it all.
    /// Renumbers the corners to match.
    fn used_by(corners: &mut [u32], vertices: usize) -> Self {
        let (low, high) = corners.iter().fold((u32::MAX, 0), |(l, h), &c| (l.min(c), h.max(c)));
        if corners.len() >= vertices && low == 0 && high as usize + 1 == vertices {
            return Self::First(vertices);
        }
        let mut used = corners.to_vec();
        used.sort_unstable();
        used.dedup();
        for corner in corners {
            *corner = used.partition_point(|vertex| vertex < corner) as u32;
        }
        Self::These(used)
    }

    fn read<T>(
        &self,
        accessor: Option<Accessor<'_>>,
        draft: &mut Draft,
        value: impl Fn(&Accessor<'_>, usize) -> T,
    ) -> Result<Vec<T>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        Ok(match self {
            Self::First(count) => {
                draft.reserve_for::<T>(*count)?;
                (0..*count).map(|place| value(&accessor, place)).collect()
            }
            Self::These(places) => {
                draft.reserve_for::<T>(places.len())?;
                places.iter().map(|&place| value(&accessor, place as usize)).collect()
            }
        })
    }
}
