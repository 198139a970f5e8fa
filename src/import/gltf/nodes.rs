//! Checks glTF's node hierarchy, and copies the scene that is shown into a model.

use super::accessor::Accessor;
use super::document::Document;
use super::meshes::Meshes;
use super::{item, known};
use crate::import::model::{ModelNode, Pose};
use crate::import::{Draft, damaged};
use crate::{Camera, Result};
use glam::{Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index};

pub(super) fn read(document: &Document, draft: &mut Draft) -> Result<()> {
    let hierarchy = Hierarchy::new(document, draft)?;
    let mut meshes = Meshes::new(document);
    let mut cameras = vec![None; document.cameras.len()];
    let mut places = vec![None; document.nodes.len()];
    for number in subtrees(document, shown_roots(document, &hierarchy, draft)?) {
        let source = &document.nodes[number];
        let parts = source.mesh.map(|mesh| meshes.parts(mesh, draft)).transpose()?;
        let parts = parts.as_deref().unwrap_or_default();
        let skin = source.skin.filter(|_| !parts.is_empty());
        let bind = skin.map(|skin| hierarchy.bind(document, number, skin, draft)).transpose()?;
        // A lone part needs no node of its own, unless a skin moves it away from this one.
        let (own, beneath) = match (parts, &bind) {
            ([part], None) => (Some(part.clone()), &[][..]),
            _ => (None, parts),
        };
        let place = draft.add(ModelNode {
            name: source.name.as_deref().map(Box::from),
            parent: hierarchy.parents[number].and_then(|parent| places[parent]),
            pose: hierarchy.poses[number].clone(),
            part: own,
            camera: source.camera.map(|index| camera(document, index)).transpose()?,
        })?;
        places[number] = Some(place);
        if let Some(camera) = source.camera {
            cameras[camera.value()].get_or_insert(place);
        }
        for part in beneath {
            let (pose, part) = (bind.clone().unwrap_or_default(), Some(part.clone()));
            draft.add(ModelNode { parent: Some(place), pose, part, ..ModelNode::default() })?;
        }
    }
    draft.set_cameras(cameras);
    Ok(())
}

/// The file's nodes, shown or not, known to form trees.
struct Hierarchy {
    parents: Vec<Option<usize>>,
    poses: Vec<Pose>,
    worlds: Vec<Mat4>,
}

impl Hierarchy {
    fn new(document: &Document, draft: &mut Draft) -> Result<Self> {
        let nodes = &document.nodes;
        let mut parents = vec![None; nodes.len()];
        for (number, node) in nodes.iter().enumerate() {
            for &child in children(node) {
                item(nodes, child, "node")?;
                if parents[child.value()].replace(number).is_some() {
                    let child = child.value();
                    return Err(damaged(format!("node {child} has two parents or is in a cycle")));
                }
            }
        }
        let poses: Vec<Pose> = nodes.iter().map(|node| pose(node, draft)).collect();
        let mut worlds: Vec<Option<Mat4>> = vec![None; nodes.len()];
        for number in subtrees(document, tops(&parents)) {
            let above = parents[number].and_then(|parent| worlds[parent]);
            let world = above.unwrap_or(Mat4::IDENTITY) * poses[number].unskinned_matrix();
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

    /// A skinned mesh follows its joints and not its node. In the bind pose all the joints agree
    /// on where it is, so the first one speaks for them.
    fn bind(
        &self,
        document: &Document,
        node: usize,
        skin: Index<json::Skin>,
        draft: &mut Draft,
    ) -> Result<Pose> {
        draft.warn("skins are shown in their bind pose");
        let skin = item(&document.skins, skin, "skin")?;
        let joint = *skin.joints.first().ok_or_else(|| damaged("a skin has no joints"))?;
        let mut world = *item(&self.worlds, joint, "node")?;
        if let Some(matrices) = skin.inverse_bind_matrices {
            let matrices = Accessor::open(document, matrices, 16..=16)?;
            if matrices.count() < skin.joints.len() {
                return Err(damaged("a skin has fewer inverse bind matrices than joints"));
            }
            world *= Mat4::from_cols_array(&matrices.floats(0));
        }
        let local = self.worlds[node].inverse() * world;
        Ok(if local.is_finite() { Pose::Bind(local) } else { Pose::Identity })
    }
}

fn children(node: &json::Node) -> &[Index<json::Node>] {
    node.children.as_deref().unwrap_or_default()
}

fn tops(parents: &[Option<usize>]) -> Vec<usize> {
    (0..parents.len()).filter(|&number| parents[number].is_none()).collect()
}

/// Parents before their children, in the file's order.
fn subtrees(document: &Document, mut pending: Vec<usize>) -> impl Iterator<Item = usize> {
    pending.reverse();
    std::iter::from_fn(move || {
        let number = pending.pop()?;
        pending.extend(children(&document.nodes[number]).iter().rev().map(Index::value));
        Some(number)
    })
}

/// The top nodes of the default scene, or else of the first, or else of the whole file.
fn shown_roots(
    document: &Document,
    hierarchy: &Hierarchy,
    draft: &mut Draft,
) -> Result<Vec<usize>> {
    let default = document.scene.map(|index| item(&document.scenes, index, "scene")).transpose()?;
    if document.scenes.len() > 1 {
        draft.warn("the file has several scenes, and only the default one is loaded");
    }
    let mut roots = Vec::new();
    if let Some(scene) = default.or(document.scenes.first()) {
        let mut listed = vec![false; document.nodes.len()];
        for &node in &scene.nodes {
            let has_parent = item(&hierarchy.parents, node, "node")?.is_some();
            if has_parent || std::mem::replace(&mut listed[node.value()], true) {
                draft.warn("a scene's entry for a child node or a repeated node is ignored");
            } else {
                roots.push(node.value());
            }
        }
    } else {
        roots = tops(&hierarchy.parents);
    }
    if roots.is_empty() {
        draft.warn("the scene is empty");
    }
    Ok(roots)
}

fn pose(node: &json::Node, draft: &mut Draft) -> Pose {
    if let Some(matrix) = &node.matrix {
        return Pose::Matrix(Mat4::from_cols_array(matrix));
    }
    let position = node.translation.map_or(Vec3::ZERO, Vec3::from);
    let rotation = node.rotation.map_or(Vec4::W, |rotation| rotation.0.into());
    let scale = node.scale.map_or(Vec3::ONE, Vec3::from);
    let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-4;
    let pose = Pose::Parts { position, rotation: Quat::from_vec4(rotation), scale };
    if is_unit {
        return pose;
    }
    // Other viewers build the matrix from it as it stands, which also scales the node.
    if (rotation.length_squared() - 1.0).abs() > 1e-2 {
        draft.warn("a rotation that is not of unit length distorts its node");
    }
    Pose::Matrix(pose.unskinned_matrix())
}

/// The file's aspect ratio is left out, so that the picture fills any viewport unstretched.
fn camera(document: &Document, index: Index<json::Camera>) -> Result<Camera> {
    let source = item(&document.cameras, index, "camera")?;
    let camera = match known(&source.type_, "camera type")? {
        json::camera::Type::Perspective => source.perspective.as_ref().map(|lens| {
            Camera::perspective(lens.yfov, lens.znear, lens.zfar.unwrap_or(f32::INFINITY))
        }),
        json::camera::Type::Orthographic => (source.orthographic.as_ref())
            .map(|lens| Camera::orthographic(lens.ymag * 2.0, lens.znear, lens.zfar)),
    };
    camera.ok_or_else(|| damaged(format!("camera {} has no lens of its type", index.value())))
}
