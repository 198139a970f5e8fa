//! The chunks that have been built. Once the pool is full, idle meshes are filled again.

use super::field::{Field, Square};
use super::focus::Focus;
use super::order::Order;
use super::skyline::Tiles;
use crate::{Geometry, Mesh, Topology};
use std::cmp::Reverse;

/// The vertices that there is room for. Each takes 72 bytes here and up to 40 on the GPU.
const ROOM: usize = 110_000;
/// So many cameras can take turns without filling each other's chunks again.
const IDLE_PICTURES: u64 = 16;

#[derive(Debug, Default)]
pub(super) struct Pool {
    chunks: Vec<Chunk>,
    picture: u64,
    /// The last pictures of the two frames before this one, once there have been any.
    frame_ends: [Option<u64>; 2],
}

#[derive(Debug)]
struct Chunk {
    order: Order,
    mesh: Mesh,
    /// In vertices. It is a power of two, so that chunks fit each other's memory.
    room: usize,
    last_picture: u64,
}

impl Pool {
    pub fn begin_picture(&mut self) {
        self.picture += 1;
    }

    pub fn end_frame(&mut self) {
        self.frame_ends = [self.frame_ends[1].or(Some(0)), Some(self.picture)];
    }

    /// Always the oldest that suits, so that a still camera keeps its chunks.
    pub fn find(&mut self, square: Square, suits: impl Fn(&Order) -> bool) -> Option<Mesh> {
        let chunk =
            self.chunks.iter_mut().find(|it| it.order.square == square && suits(&it.order))?;
        chunk.last_picture = self.picture;
        Some(chunk.mesh.clone())
    }

    /// The one that was built most nearly for this focus.
    pub fn stand_in(
        &mut self,
        field: &Field,
        square: Square,
        focus: &Focus,
        sharp: Tiles,
    ) -> Option<Mesh> {
        let own = self.chunks.iter_mut().rev().filter(|Chunk { order, .. }| {
            order.square == square && !order.is_rough && order.can_stand_in(field, focus)
        });
        let chunk = own.min_by_key(|Chunk { order, .. }| {
            let is_other_kind = (order.sharp == Tiles::ALL) != (sharp == Tiles::ALL);
            let drift = order.focus.drift(focus).to_bits();
            (!order.nearly_serves(focus), is_other_kind, Reverse(order.last_pin), drift)
        })?;
        chunk.last_picture = self.picture;
        Some(chunk.mesh.clone())
    }

    /// The pool passes its bound only while this frame and the last need more.
    pub fn insert(&mut self, order: Order, built: &Geometry) -> Option<Mesh> {
        let room = built.positions().len().next_power_of_two().max(64);
        let mut mesh = self.make_room(room).or_else(|| empty_mesh(room))?;
        let copy = |geometry: &mut Geometry| {
            geometry.clear();
            geometry.positions_mut().extend(built.positions());
            geometry.normals_mut().extend(built.normals());
            geometry.colors_mut().extend(built.colors());
            geometry.uvs_mut().extend(built.uvs());
            geometry.indices_mut().extend(built.indices().unwrap_or_default());
        };
        mesh.edit(copy).ok()?;
        self.chunks.push(Chunk { order, mesh: mesh.clone(), room, last_picture: self.picture });
        Some(mesh)
    }

    /// Gives a mesh with this room, if one had to go.
    fn make_room(&mut self, room: usize) -> Option<Mesh> {
        while self.chunks.iter().map(|chunk| chunk.room).sum::<usize>() + room > ROOM {
            let idle = |chunk: &Chunk| self.picture - chunk.last_picture;
            let last_unneeded = self.frame_ends[0].unwrap_or(self.picture - 1);
            let (at, _) = (self.chunks.iter().enumerate())
                .filter(|(_, chunk)| chunk.last_picture <= last_unneeded)
                .max_by_key(|(_, c)| (c.room == room && idle(c) > IDLE_PICTURES, idle(c)))?;
            let chunk = self.chunks.remove(at);
            if chunk.room == room {
                return Some(chunk.mesh);
            }
        }
        None
    }
}

fn empty_mesh(room: usize) -> Option<Mesh> {
    let geometry = Geometry::new(Topology::Triangles, Vec::with_capacity(room))
        .with_normals(Vec::with_capacity(room))
        .with_colors(Vec::with_capacity(room))
        .with_uvs(Vec::with_capacity(room))
        .with_indices(Vec::with_capacity(room * 6));
    Mesh::new(geometry).ok()
}
