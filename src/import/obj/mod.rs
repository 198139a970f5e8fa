//! Reads Wavefront OBJ. Each object and group becomes a node, with a mesh for each material.

mod mtl;
mod polygon;
mod text;
mod vertices;

use super::model::{ModelNode, Part};
use super::{Draft, Input, damaged, draft::check_node_count};
use crate::{Geometry, LayerSlot, Result, Topology};
use glam::{DVec3, Vec3};
use mtl::Library;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use text::Statement;
use vertices::{AttributeLists, Batch, Corner, Normal};

/// How much of a load reading the statements is taken to be.
const READING_SHARE: f32 = 0.8;

pub(super) fn read(input: Input, draft: &mut Draft) -> Result<()> {
    let mut reader = Reader::default();
    text::read(input, draft, |statement, draft| {
        draft.progress.reach(statement.reached * READING_SHARE);
        reader.statement(statement, draft)
    })?;
    reader.finish(draft)
}

#[derive(Default)]
struct Reader {
    lists: AttributeLists,
    library: Library,
    object: Option<Rc<str>>,
    group: Option<Rc<str>>,
    material: Option<Rc<str>>,
    smoothing_group: Option<u32>,
    /// In the order of their first use.
    batches: Vec<(BatchKey, Batch)>,
    batch_indices: FxHashMap<BatchKey, usize>,
    /// The batch that was used last, until a statement names another.
    current: Option<(Topology, usize)>,
    face: Face,
}

/// What sets one batch apart from another.
#[derive(Clone, PartialEq, Eq, Hash)]
struct BatchKey {
    /// The object and the group.
    names: [Option<Rc<str>>; 2],
    material: Option<Rc<str>>,
    topology: Topology,
}

/// Scratch buffers for one statement, reused for the next.
#[derive(Default)]
struct Face {
    corners: Vec<Corner>,
    points: Vec<DVec3>,
    triangles: Vec<[usize; 3]>,
    vertices: Vec<u32>,
}

impl Reader {
    fn statement(&mut self, statement: Statement<'_>, draft: &mut Draft) -> Result<()> {
        let name = || Some(text::name(statement.rest)).filter(|n| !n.is_empty()).map(Rc::from);
        match statement.keyword {
            "v" => self.lists.add_position(statement, draft)?,
            "vt" => self.lists.add_uv(statement, draft)?,
            "vn" => self.lists.add_normal(statement, draft)?,
            "f" => self.element(Topology::Triangles, statement, draft)?,
            "l" => self.element(Topology::Lines, statement, draft)?,
            "p" => self.element(Topology::Points, statement, draft)?,
            "o" => (self.object, self.group, self.current) = (name(), None, None),
            "g" => (self.group, self.current) = (name(), None),
            "usemtl" => (self.material, self.current) = (name(), None),
            "mtllib" => self.library.load(text::name(statement.rest), draft)?,
            "s" => {
                self.smoothing_group = match statement.words().next() {
                    None | Some("off" | "0") => None,
                    Some(group) => Some(group.parse().unwrap_or(1)),
                }
            }
            _ => draft.warn(statement.ignored()),
        }
        Ok(())
    }

    fn batch(&mut self, topology: Topology, draft: &mut Draft) -> Result<usize> {
        if let Some((_, batch_index)) = self.current.filter(|current| current.0 == topology) {
            return Ok(batch_index);
        }
        let names = [self.object.clone(), self.group.clone()];
        let name_bytes: usize =
            names.iter().chain([&self.material]).flatten().map(|name| name.len()).sum();
        draft.budget.spend(name_bytes as u64, "names")?;
        let batch_key = BatchKey { names, material: self.material.clone(), topology };
        let batch_index =
            *self.batch_indices.entry(batch_key.clone()).or_insert(self.batches.len());
        if batch_index == self.batches.len() {
            check_node_count(batch_index + 1)?;
            draft.budget.reserve_growth::<(BatchKey, Batch, Geometry)>(1)?;
            draft.budget.reserve_for::<u8>(name_bytes)?;
            self.batches.push((batch_key, Batch::default()));
        }
        self.current = Some((topology, batch_index));
        Ok(batch_index)
    }

    fn element(
        &mut self,
        topology: Topology,
        statement: Statement<'_>,
        draft: &mut Draft,
    ) -> Result<()> {
        self.face.corners.clear();
        for word in statement.words() {
            draft.budget.push(&mut self.face.corners, self.lists.corner(word)?)?;
        }
        let (count, least) = (self.face.corners.len(), topology.indices_each());
        if count < least {
            let keyword = statement.keyword;
            return Err(damaged(format!("`{keyword}` is truncated: {count} of {least} corners")));
        }
        let normal =
            (topology == Topology::Triangles).then(|| self.triangulate_face(draft)).transpose()?;
        let batch_index = self.batch(topology, draft)?;
        let (batch, Face { corners, triangles, vertices, .. }) =
            (&mut self.batches[batch_index].1, &mut self.face);
        vertices.clear();
        draft.budget.grow(vertices, count)?;
        for &corner in corners.iter() {
            vertices.push(batch.vertex(corner, normal, draft)?);
        }
        draft.budget.grow(&mut batch.indices, (count - least + 1) * least)?;
        match topology {
            Topology::Triangles => {
                batch.indices.extend(triangles.as_flattened().iter().map(|&at| vertices[at]));
            }
            Topology::Lines => batch.indices.extend(vertices.windows(2).flatten()),
            Topology::Points => batch.indices.append(vertices),
        }
        Ok(())
    }

    /// Triangulates the face, smooths the corners that ask for it, and returns its normal.
    fn triangulate_face(&mut self, draft: &mut Draft) -> Result<Vec3> {
        let Face { corners, points, triangles, .. } = &mut self.face;
        points.clear();
        triangles.clear();
        draft.budget.grow(points, corners.len())?;
        draft.budget.grow(triangles, corners.len())?;
        points.extend(corners.iter().map(|c| self.lists.positions[c.position as usize].as_dvec3()));
        polygon::triangulate(points, triangles, draft)?;
        let normal = polygon::normal(points);
        if let Some(group) = self.smoothing_group {
            for corner in corners.iter_mut().filter(|corner| corner.normal == Normal::Flat) {
                self.lists.smooth(corner, group, normal.as_vec3(), draft)?;
            }
        }
        Ok(normal.normalize_or(DVec3::Y).as_vec3())
    }

    fn finish(mut self, draft: &mut Draft) -> Result<()> {
        if self.batches.is_empty() {
            return Err(damaged(
                "the file has no faces, lines or points: it is a bare point cloud, or truncated",
            ));
        }
        self.lists.scale_colors();
        let mut part_counts = FxHashMap::<_, usize>::default();
        for (batch_key, _) in &self.batches {
            *part_counts.entry(batch_key.names.clone()).or_default() += 1;
        }
        draft.progress.plan(self.batches.len());
        let mut nodes = FxHashMap::default();
        for (batch_key, batch) in self.batches {
            let mesh = batch.into_mesh(batch_key.topology, &self.lists, draft)?;
            let material = self.library.material(batch_key.material, draft)?;
            if material.layer(LayerSlot::First).is_some() && mesh.geometry().uvs().is_empty() {
                draft.warn("a texture is left out, because its faces have no `vt` coordinates");
            }
            draft.progress.step();
            let mut part = Some(Part { mesh, material });
            let mut parent = None;
            let last = batch_key.names.iter().rposition(Option::is_some);
            for (level, name) in batch_key.names.iter().enumerate() {
                let Some(name) = name else { continue };
                let key = (parent, name.clone());
                if !nodes.contains_key(&key) {
                    // A lone part needs no node of its own.
                    let part =
                        part.take_if(|_| last == Some(level) && part_counts[&batch_key.names] == 1);
                    let node = ModelNode {
                        name: Some((**name).into()),
                        parent,
                        part,
                        ..Default::default()
                    };
                    nodes.insert(key.clone(), draft.add(node)?);
                }
                parent = Some(nodes[&key]);
            }
            if part.is_some() {
                draft.add(ModelNode { parent, part, ..Default::default() })?;
            }
        }
        Ok(())
    }
}
