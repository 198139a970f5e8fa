//! Measures a model: its bounds, its area, and whether any of it can be seen.

use super::model::{Contents, Model, ModelNode};
use crate::{AlphaMode, Bounds, Scene, Topology};
use glam::{DMat4, Mat4};

/// Of the triangles as the nodes alone place them.
#[derive(Clone, Default)]
pub(super) struct Extent {
    pub bounds: Option<Bounds>,
    pub area: f64,
}

impl Contents {
    /// Each node, with its matrix to the model's root and whether it or an ancestor is hidden.
    fn placed(&self, top: DMat4) -> impl Iterator<Item = (&ModelNode, DMat4, bool)> {
        let mut earlier: Vec<(DMat4, bool)> = Vec::with_capacity(self.nodes.len());
        self.nodes.iter().map(move |node| {
            let (above, is_hidden) = node.parent.map_or((top, false), |parent| earlier[parent]);
            let own = (above * node.pose.matrix().as_dmat4(), is_hidden || node.is_hidden);
            earlier.push(own);
            (node, own.0, own.1)
        })
    }

    pub fn extent(&self, fit: Mat4) -> Extent {
        let mut extent = Extent::default();
        for (node, world, _) in self.placed(fit.as_dmat4()) {
            for corners in node.part.iter().flat_map(|part| part.mesh.geometry().triangles()) {
                let [a, b, c] = corners.map(|corner| world.transform_point3(corner.as_dvec3()));
                extent.area += (b - a).cross(c - a).length() / 2.0;
                let around = Bounds::new(a.min(b).min(c).as_vec3(), a.max(b).max(c).as_vec3());
                extent.bounds = Some(extent.bounds.map_or(around, |rest| rest.union(around)));
            }
        }
        extent
    }

    /// Why none of its meshes can be seen. `None` if one can, or if it has none.
    pub fn why_blank(&self) -> Option<&'static str> {
        let mut why = None;
        for (node, world, is_hidden) in self.placed(DMat4::IDENTITY) {
            let Some(part) = &node.part else { continue };
            let size = part.mesh.bounds().map(|bounds| bounds.size()).unwrap_or_default();
            let has_size = part.mesh.geometry().topology() == Topology::Points
                || world.transform_vector3(size.as_dvec3()).length() > 0.0;
            let is_clear = match part.material.alpha_mode() {
                AlphaMode::Opaque => false,
                AlphaMode::Cutout(cutoff) => part.material.color().a < cutoff,
                _ => part.material.color().a <= 0.0,
            };
            // A skin, a morph target or an animation may yet give it a size.
            let is_still = self.deformed.is_empty() && self.repertoire.animations.is_empty();
            why = why.or(Some(match () {
                () if is_hidden => "its meshes are hidden",
                () if is_clear => "its materials are wholly transparent",
                () if !has_size && is_still => "its meshes have no size, or are scaled to zero",
                () => return None,
            }));
        }
        why
    }
}

impl Model {
    /// Around the triangles that it shows when it has just been added.
    pub(super) fn bounds_in_a_scene(&self) -> Option<Bounds> {
        let mut scene = Scene::new();
        let root = scene.add_model(self).id();
        let hidden = scene.nodes().filter(|node| !node.is_visible()).map(|node| node.id());
        Vec::from_iter(hidden).into_iter().for_each(|node| scene.remove(node));
        Bounds::around(scene.node(root).triangles_in_tree().flatten())
    }
}
