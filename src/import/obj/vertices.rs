//! OBJ indexes positions, UVs and normals separately. This welds them into indexed vertices.

use super::text::Statement;
use crate::import::{Draft, budget::Budget, damaged, legacy};
use crate::{Color, Geometry, Mesh, Result, Topology};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

/// The values that the file has listed so far.
#[derive(Default)]
pub(super) struct AttributeLists {
    pub positions: Vec<Vec3>,
    /// As long as `positions` up to the last one that has a colour.
    colors: Vec<Color>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// The faces around a position within a smoothing group, weighted by their area.
    smoothed: FxHashMap<(u32, u32), Vec3>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Corner {
    pub position: u32,
    uv: Option<u32>,
    pub normal: Normal,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Normal {
    /// A face's own; a line or a point has none.
    Flat,
    Listed(u32),
    Smoothed {
        group: u32,
    },
}

impl AttributeLists {
    pub fn add_position(&mut self, statement: Statement<'_>, draft: &mut Draft) -> Result<()> {
        let ([x, y, z, r, g, b], count) = statement.numbers(3)?;
        let position = Vec3::new(x, y, z);
        if !position.is_finite() {
            return Err(damaged("a position is NaN or infinite"));
        }
        if count == 6 {
            let more = self.positions.len() + 1 - self.colors.len();
            draft.budget.grow(&mut self.colors, more)?;
            self.colors.resize(self.positions.len(), Color::WHITE);
            self.colors.push(Color::rgb(r, g, b));
        }
        draft.budget.push(&mut self.positions, position)
    }

    pub fn add_uv(&mut self, statement: Statement<'_>, draft: &mut Draft) -> Result<()> {
        let ([u, v], _) = statement.numbers(1)?;
        draft.budget.push(&mut self.uvs, Vec2::new(u, 1.0 - v))
    }

    pub fn add_normal(&mut self, statement: Statement<'_>, draft: &mut Draft) -> Result<()> {
        draft.budget.push(&mut self.normals, statement.numbers(3)?.0.into())
    }

    /// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    pub fn corner(&self, word: &str) -> Result<Corner> {
        let mut fields = word.split('/');
        let mut next = |count, what| {
            let field = fields.next().filter(|field| !field.is_empty());
            field.map(|field| parse_index(field, count, what)).transpose()
        };
        let position = next(self.positions.len(), "position")?;
        let position = position.ok_or_else(|| damaged("a corner has no position"))?;
        let uv = next(self.uvs.len(), "texture coordinate")?;
        let normal = next(self.normals.len(), "normal")?;
        // Exporters write zeros or NaN where they could not work out a normal.
        let normal = normal.filter(|&at| self.normals[at as usize].try_normalize().is_some());
        Ok(Corner { position, uv, normal: normal.map_or(Normal::Flat, Normal::Listed) })
    }

    pub fn smooth(
        &mut self,
        corner: &mut Corner,
        group: u32,
        face: Vec3,
        draft: &mut Draft,
    ) -> Result<()> {
        corner.normal = Normal::Smoothed { group };
        draft.budget.grow_map(&mut self.smoothed)?;
        *self.smoothed.entry((corner.position, group)).or_default() += face;
        Ok(())
    }

    /// Some scanners write colours from 0 to 255.
    pub fn scale_colors(&mut self) {
        if self.colors.iter().any(|color| color.r.max(color.g).max(color.b) > 2.0) {
            // White stands for no colour.
            let given = self.colors.iter_mut().filter(|color| **color != Color::WHITE);
            given.for_each(|color| *color = *color * (1.0 / 255.0));
        }
    }
}

/// Counts from 1, or back from the end if negative.
fn parse_index(field: &str, count: usize, what: &str) -> Result<u32> {
    let number: i64 = field
        .parse()
        .map_err(|_| damaged(format!("`{:.40}` is not an index", legacy::shown(field))))?;
    let index = if number < 0 { number + count as i64 } else { number - 1 };
    u32::try_from(index).ok().filter(|&index| (index as usize) < count).ok_or_else(|| {
        damaged(format!("{what} index {number} is out of range: there are {count} so far"))
    })
}

/// The triangles, lines or points of one group that have one material.
#[derive(Default)]
pub(super) struct Batch {
    vertices: Vec<Corner>,
    /// The normals of the `Flat` vertices, in their order.
    flat_normals: Vec<Vec3>,
    known: FxHashMap<Corner, u32>,
    pub indices: Vec<u32>,
}

impl Batch {
    /// The index of a corner's vertex. `face` is the normal of its face, if it has one.
    pub fn vertex(&mut self, corner: Corner, face: Option<Vec3>, draft: &mut Draft) -> Result<u32> {
        let new = self.vertices.len() as u32;
        let index = match face.filter(|_| corner.normal == Normal::Flat) {
            Some(face) => {
                draft.budget.push(&mut self.flat_normals, face)?;
                new
            }
            None => {
                draft.budget.grow_map(&mut self.known)?;
                *self.known.entry(corner).or_insert(new)
            }
        };
        if index == new {
            draft.budget.push(&mut self.vertices, corner)?;
        }
        Ok(index)
    }

    pub fn into_mesh(
        self,
        topology: Topology,
        lists: &AttributeLists,
        draft: &mut Draft,
    ) -> Result<Mesh> {
        let (Self { vertices, flat_normals, known, mut indices }, budget) =
            (self, &mut draft.budget);
        budget.free_map(known);
        budget.release(((indices.capacity() - indices.len()) * size_of::<u32>()) as u64);
        indices.shrink_to_fit();
        let positions = attribute(&vertices, budget, |c| lists.positions[c.position as usize])?;
        let mut geometry = Geometry::new(topology, positions).with_indices(indices);
        if topology == Topology::Triangles {
            let mut flat = flat_normals.iter().copied();
            *geometry.normals_mut() = attribute(&vertices, budget, |corner| match corner.normal {
                Normal::Flat => flat.next().unwrap_or(Vec3::Y),
                Normal::Listed(index) => lists.normals[index as usize],
                Normal::Smoothed { group } => {
                    lists.smoothed[&(corner.position, group)].normalize_or(Vec3::Y)
                }
            })?;
        }
        budget.free(flat_normals);
        if vertices.iter().any(|corner| corner.uv.is_some()) {
            let uv = |corner: &Corner| corner.uv.map_or(Vec2::Y, |at| lists.uvs[at as usize]);
            *geometry.uvs_mut() = attribute(&vertices, budget, uv)?;
        }
        let color = |corner: &Corner| lists.colors.get(corner.position as usize).copied();
        if vertices.iter().any(|corner| color(corner).is_some()) {
            *geometry.colors_mut() =
                attribute(&vertices, budget, |corner| color(corner).unwrap_or(Color::WHITE))?;
        }
        budget.free(vertices);
        Mesh::new(geometry)
    }
}

fn attribute<T>(
    vertices: &[Corner],
    budget: &mut Budget,
    value: impl FnMut(&Corner) -> T,
) -> Result<Vec<T>> {
    budget.reserve_for::<T>(vertices.len())?;
    Ok(vertices.iter().map(value).collect())
}
