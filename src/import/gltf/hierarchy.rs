//! Checks that glTF's nodes form trees, and finds those that a scene shows.

use super::accessor::Accessor;
use super::document::{Document, SceneJson};
use super::{item, nodes::NodeJson};
use crate::Result;
use crate::import::model::{LocalTransform, SkinJoints};
use crate::import::{Draft, damaged};
use glam::{Affine3, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index};

/// A node's relation to the scene that is loaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Absent,
    /// It is not in the scene, but its transform affects a descendant that is.
    Ancestor,
    Shown,
}

/// The file's nodes, shown or not, known to form trees.
pub(super) struct Hierarchy {
    pub parents: Vec<Option<usize>>,
    pub poses: Vec<LocalTransform>,
    pub worlds: Vec<Mat4>,
}

impl Hierarchy {
    pub fn new(document: &Document, draft: &mut Draft) -> Result<Self> {
        let nodes = &document.nodes;
        draft
            .budget
            .reserve_for::<(LocalTransform, [Option<Mat4>; 2], [Option<usize>; 4])>(nodes.len())?;
        let mut parents = vec![None; nodes.len()];
        for (number, node) in nodes.iter().enumerate() {
            for &child in node.children() {
                item(nodes, child, "node")?;
                if parents[child.value()].replace(number).is_some() {
                    let child = child.value();
                    return Err(damaged(format!("node {child} has two parents or is in a cycle")));
                }
            }
        }
        let poses: Vec<LocalTransform> = nodes.iter().map(|node| pose(node, draft)).collect();
        let mut worlds: Vec<Option<Mat4>> = vec![None; nodes.len()];
        for number in subtrees(document, root_nodes(&parents)) {
            let above = parents[number].and_then(|parent| worlds[parent]);
            let world = above.unwrap_or(Mat4::IDENTITY) * poses[number].matrix();
            if !world.is_finite() {
                return Err(damaged(format!("the transform of node {number} is NaN or infinite")));
            }
            worlds[number] = Some(world);
        }
        if let Some(number) = worlds.iter().position(Option::is_none) {
            return Err(damaged(format!("node {number} is in or beneath a cycle of nodes")));
        }
        Ok(Self { parents, poses, worlds: worlds.into_iter().flatten().collect() })
    }

    /// The nodes of a scene, or else of the whole file. Parents come before their children.
    pub fn of_scene(
        &self,
        document: &Document,
        scene: Option<&SceneJson>,
        draft: &mut Draft,
    ) -> Result<Vec<(usize, Role)>> {
        let mut roles = vec![Role::Absent; self.parents.len()];
        let mut roots = Vec::new();
        let listed = match scene {
            Some(scene) => scene.nodes.clone(),
            None => {
                root_nodes(&self.parents).into_iter().map(|top| Index::new(top as u32)).collect()
            }
        };
        for node in listed {
            if item(&self.parents, node, "node")?.is_some() {
                draft.warn("the scene lists a child node, which is shown where its parent puts it");
            }
            let mut at = node.value();
            while roles[at] == Role::Absent {
                roles[at] = Role::Ancestor;
                match self.parents[at] {
                    Some(parent) => at = parent,
                    None => roots.push(at),
                }
            }
            roles[node.value()] = Role::Shown;
        }
        let inherit = |number: usize| {
            if self.parents[number].is_some_and(|parent| roles[parent] == Role::Shown) {
                roles[number] = Role::Shown;
            }
            (number, roles[number])
        };
        Ok(subtrees(document, roots).map(inherit).filter(|n| n.1 != Role::Absent).collect())
    }

    pub fn skin(
        &self,
        document: &Document,
        skin: &json::Skin,
        model_indices: &[Option<usize>],
        draft: &mut Draft,
    ) -> Result<SkinJoints> {
        let matrices =
            skin.inverse_bind_matrices.map(|index| Accessor::open(document, draft, index, 16..=16));
        let matrices = matrices.transpose()?;
        if matrices.as_ref().is_some_and(|matrices| matrices.count() < skin.joints.len()) {
            return Err(damaged("a skin has fewer inverse bind matrices than joints"));
        }
        draft.reserve_animation::<(Option<usize>, Affine3)>(skin.joints.len())?;
        let joint = |(number, &joint)| {
            let model_index = *item(model_indices, joint, "node")?;
            let from_mesh = matrices
                .as_ref()
                .map_or(Mat4::IDENTITY, |m| Mat4::from_cols_array(&m.floats(number)));
            if !from_mesh.is_finite() {
                return Err(damaged("an inverse bind matrix is NaN or infinite"));
            }
            // A joint outside the scene that is shown stays where the file has it.
            let from_mesh = if model_index.is_some() {
                from_mesh
            } else {
                self.worlds[joint.value()] * from_mesh
            };
            Ok((model_index, Affine3::from_mat4(from_mesh)))
        };
        skin.joints.iter().enumerate().map(joint).collect()
    }
}

fn root_nodes(parents: &[Option<usize>]) -> Vec<usize> {
    (0..parents.len()).filter(|&number| parents[number].is_none()).collect()
}

/// Parents before their children, in the file's order.
fn subtrees(document: &Document, mut pending: Vec<usize>) -> impl Iterator<Item = usize> {
    pending.reverse();
    std::iter::from_fn(move || {
        let number = pending.pop()?;
        pending.extend(document.nodes[number].children().iter().rev().map(Index::value));
        Some(number)
    })
}

fn pose(node: &NodeJson, draft: &mut Draft) -> LocalTransform {
    if let Some(matrix) = &node.matrix {
        return LocalTransform::Matrix(Mat4::from_cols_array(matrix));
    }
    let position = node.translation.map_or(Vec3::ZERO, Vec3::from);
    let rotation = node.rotation.map_or(Vec4::W, Vec4::from);
    let scale = node.scale.map_or(Vec3::ONE, Vec3::from);
    let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-4;
    let pose = LocalTransform::Parts { position, rotation: Quat::from_vec4(rotation), scale };
    if is_unit {
        return pose;
    }
    // Other viewers build the matrix from it as it stands, which also scales the node.
    if (rotation.length_squared() - 1.0).abs() > 1e-2 {
        draft.warn("a rotation that is not of unit length distorts its node");
    }
    LocalTransform::Matrix(pose.matrix())
}
