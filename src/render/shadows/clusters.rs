//! Finds the triangles of a mesh that reach into a box, without looking at all of them.

use crate::graphics::{Revision, Watcher};
use crate::{Bounds, Mesh};
use glam::Vec3;
use rustc_hash::FxHashMap;

/// Triangles that follow each other in a mesh mostly lie together.
const TRIANGLES_EACH: usize = 32;

/// For each large mesh, a box around each run of its triangles.
#[derive(Default)]
pub(super) struct Clusters(FxHashMap<usize, (Watcher, Option<Revision>, Vec<Bounds>)>);

impl Clusters {
    pub fn free_dropped(&mut self) {
        self.0.retain(|_, (mesh, ..)| !mesh.is_dropped());
    }

    /// `room` is in the mesh's space.
    pub fn triangles_in(&mut self, mesh: &Mesh, room: &Bounds, found: &mut dyn FnMut([Vec3; 3])) {
        let (geometry, count) = (mesh.geometry(), mesh.geometry().triangle_count());
        let run = |cluster: usize| {
            let triangles = cluster * TRIANGLES_EACH..count.min((cluster + 1) * TRIANGLES_EACH);
            triangles.map(|triangle| {
                [0, 1, 2].map(|at| geometry.positions()[geometry.vertex_at(triangle * 3 + at)])
            })
        };
        let mut offer = |cluster| {
            let reaches = |&[a, b, c]: &[Vec3; 3]| {
                Bounds::new(a.min(b).min(c), a.max(b).max(c)).overlaps(room)
            };
            run(cluster).filter(reaches).for_each(&mut *found);
        };
        if count <= TRIANGLES_EACH {
            return offer(0);
        }
        let entry = self.0.entry(mesh.identity().key());
        let (_, revision, boxes) =
            entry.or_insert_with(|| (mesh.identity().watch(), None, Vec::new()));
        if revision.replace(mesh.revision()) != Some(mesh.revision()) {
            boxes.clear();
            boxes.extend(
                (0..count.div_ceil(TRIANGLES_EACH))
                    .filter_map(|cluster| Bounds::around(run(cluster).flatten())),
            );
        }
        boxes
            .iter()
            .enumerate()
            .filter(|(_, it)| it.overlaps(room))
            .for_each(|(cluster, _)| offer(cluster));
    }
}
