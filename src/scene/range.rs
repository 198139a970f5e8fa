//! Visibility ranges, and the levels of detail that are made of them.

use super::{NodeId, NodeMut, Scene, Slot};
use glam::Vec3;
use std::ops::{Bound, RangeBounds};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct VisibilityRange {
    owner: NodeId,
    /// A level's distance is to its parent's origin, so that all the levels agree on it.
    is_level: bool,
    /// The first is inside, and the second is not, so that ranges that meet never both show.
    squares: [f32; 2],
}

impl VisibilityRange {
    fn new(owner: NodeId, is_level: bool, near: f32, far: f32) -> Option<Self> {
        let squares = [near.max(0.0), far.clamp(0.0, f32::INFINITY)].map(|it| it * it);
        (squares[0] > 0.0 || squares[1] < f32::INFINITY).then_some(Self {
            owner,
            is_level,
            squares,
        })
    }
}

impl NodeMut<'_> {
    /// Draws the node and all beneath it only while the camera is
    /// so many metres from its origin. Their shadows follow. `..` takes the range away.
    ///
    /// ```
    /// # use palmlight::*;
    /// let mut scene = Scene::new();
    /// scene.add_mesh(&Mesh::cube(0.2), &Material::lit(Color::WHITE)).set_visibility_range(..30.0);
    /// ```
    pub fn set_visibility_range(&mut self, metres: impl RangeBounds<f32>) -> &mut Self {
        let end = |bound: Bound<&f32>, open| match bound {
            Bound::Included(&at) | Bound::Excluded(&at) => at,
            Bound::Unbounded => open,
        };
        let (near, far) = (end(metres.start_bound(), 0.0), end(metres.end_bound(), f32::INFINITY));
        self.scene.set_range(self.slot, VisibilityRange::new(self.id(), false, near, far));
        self
    }

    /// Makes the children that the node has now its levels of detail, the finest first. Each is drawn until the
    /// camera is so many metres from this node's origin. The next after the last distance is drawn from there on,
    /// and any others are left as they are.
    ///
    /// ```
    /// # use palmlight::*;
    /// let mut scene = Scene::new();
    /// let ball = scene.add_node().id();
    /// for segments in [48, 16, 6] {
    ///     let level = Mesh::sphere(1.0, segments);
    ///     scene.add_mesh(&level, &Material::lit(Color::RED)).set_parent(ball, Keep::Local)?;
    /// }
    /// scene.node_mut(ball).set_levels_of_detail(&[10.0, 40.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn set_levels_of_detail(&mut self, until: &[f32]) -> &mut Self {
        let (id, mut near) = (self.id(), 0f32);
        let levels = Vec::from_iter(self.scene.node(id).children().map(|child| child.slot));
        for (level, &far) in levels.into_iter().zip(until.iter().chain(&[f32::INFINITY])) {
            let far = near.max(far);
            self.scene.set_range(
                level,
                VisibilityRange::new(self.scene.graph.id(level), true, near, far),
            );
            near = far;
        }
        self
    }
}

impl Scene {
    fn set_range(&mut self, slot: Slot, range: Option<VisibilityRange>) {
        self.ranges.set(&self.graph, slot, range, |slot| _ = self.meshes.touch(slot));
    }

    pub(crate) fn has_visibility_range(&self, slot: Slot) -> bool {
        self.ranges.get(slot).is_some()
    }

    /// Follows an update of the transforms.
    pub(crate) fn is_in_range(&self, mut slot: Slot, eye: Vec3) -> bool {
        while let Some(VisibilityRange { owner, is_level, squares: [near, far] }) =
            self.ranges.get(slot)
            && let Some(owner) = self.graph.slot(owner)
        {
            slot = self.graph.parent(owner);
            let origin = self.graph.updated_world(if is_level { slot } else { owner }).translation;
            let square = origin.distance_squared(eye);
            if square < near || square >= far {
                return false;
            }
        }
        true
    }
}
