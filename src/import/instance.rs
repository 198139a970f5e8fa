//! Copies a model into a scene.

use super::model::{LocalTransform, Model};
use crate::scene::SkinJoint;
use crate::{Keep, NodeId, NodeMut, Scene};
use std::sync::Arc;

const NO_CYCLE: &str = "a new node makes no cycle";

impl Scene {
    /// Adds a node that holds a copy of the model's nodes, with their names. Every copy shares
    /// the model's meshes, materials and textures, but for a deformed mesh: that gets its own
    /// vertices once it leaves its stored shape.
    pub fn add_model(&mut self, model: &Model) -> NodeMut<'_> {
        let (contents, root) = (model.contents(), self.add_node().id());
        let top = model.fit().map_or(root, |fit| {
            let mut node = self.add_node();
            node.set_matrix(fit).set_parent(root, Keep::Local).expect(NO_CYCLE).id()
        });
        let mut ids: Vec<NodeId> = Vec::with_capacity(contents.nodes.len());
        for source in &contents.nodes {
            let mut node = self.add_node();
            let parent = source.parent.map_or(top, |parent| ids[parent]);
            node.set_parent(parent, Keep::Local).expect(NO_CYCLE);
            match source.pose {
                LocalTransform::Identity => &mut node,
                LocalTransform::Parts { position, rotation, scale } => {
                    node.set_position(position).set_rotation(rotation).set_scale(scale)
                }
                LocalTransform::Matrix(matrix) => node.set_matrix(matrix),
            };
            if let Some(name) = &source.name {
                node.set_name(name);
            }
            if let Some(part) = &source.part {
                node.set_mesh(&part.mesh, &part.material);
            }
            if let Some(camera) = source.camera {
                node.set_camera(camera);
            }
            if let Some(light) = source.light {
                node.set_light(light);
            }
            if !source.morph_weights.is_empty() {
                node.give_morph_weights(&source.morph_weights);
            }
            if source.is_hidden {
                node.set_visible(false);
            }
            node.set_extras(&source.extras);
            ids.push(node.id());
        }

        let joint = |&(model_index, from_mesh): &(Option<usize>, _)| SkinJoint {
            node: model_index.map_or(top, |p| ids[p]),
            from_mesh,
        };
        let skins: Vec<Arc<[SkinJoint]>> =
            contents.skins.iter().map(|skin| skin.iter().map(joint).collect()).collect();
        for deformed in &contents.deformed {
            let joints = deformed.skin.map_or_else(Arc::default, |skin| skins[skin].clone());
            self.deform(
                ids[deformed.node],
                deformed.deformation.clone(),
                joints,
                ids[deformed.weighted],
            );
        }
        contents.light_probes.iter().for_each(|probes| self.add_light_probes(top, probes));
        self.add_player(root, &contents.repertoire, &ids);
        if !contents.deformed.is_empty() {
            // So that its bounds are right from the start.
            self.update_transforms();
        }
        let mut root = self.node_mut(root);
        root.set_extras(&contents.extras);
        root.set_model_cameras(
            contents.cameras.iter().map(|&model_index| Some(ids[model_index?])).collect(),
        );
        root
    }
}
