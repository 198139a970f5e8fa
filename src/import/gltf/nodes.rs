//! Checks glTF's node hierarchy, and copies the scene that is shown into a model.

use super::accessor::Accessor;
use super::document::Document;
use super::lights::Lights;
use super::meshes::{Meshes, Piece};
use super::{item, known};
use crate::import::model::{Bent, ModelNode, Pose, Skin};
use crate::import::{Draft, damaged, draft::check_node_count};
use crate::{Camera, Result};
use glam::{Affine3, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index};

/// Returns where each of the file's nodes is in the model, if it is shown.
pub(super) fn read(document: &Document, draft: &mut Draft) -> Result<Vec<Option<usize>>> {
    check_node_count(document.nodes.len())?;
    let hierarchy = Hierarchy::new(document, draft)?;
    let (mut meshes, lights) = (Meshes::new(document), Lights::new(document));
    let mut cameras = vec![None; document.cameras.len()];
    let mut places = vec![None; document.nodes.len()];
    for number in subtrees(document, shown_roots(document, &hierarchy, draft)?) {
        let source = &document.nodes[number];
        let pieces = source.mesh.map(|mesh| meshes.pieces(mesh, draft)).transpose()?;
        let pieces = pieces.as_deref().unwrap_or_default();
        // A lone part needs no node of its own.
        let own = if let [piece] = pieces { Some(piece.part.clone()) } else { None };
        let morph_weights = morph_weights(document, source, pieces, draft)?;
        let place = draft.add(ModelNode {
            name: source.name.as_deref().map(Box::from),
            parent: hierarchy.parents[number].and_then(|parent| places[parent]),
            pose: hierarchy.poses[number].clone(),
            part: own,
            camera: source.camera.map(|index| camera(document, index)).transpose()?,
            light: lights.of(source)?,
            morph_weights,
        })?;
        places[number] = Some(place);
        if let Some(camera) = source.camera {
            cameras[camera.value()].get_or_insert(place);
        }
        for piece in pieces {
            let part = Some(piece.part.clone());
            let node = match pieces.len() {
                1 => place,
                _ => draft.add(ModelNode { parent: Some(place), part, ..ModelNode::default() })?,
            };
            bend(document, piece, source.skin, [node, place], draft)?;
        }
    }
    let is_lost = |(node, place): (&json::Node, &Option<_>)| place.is_none() && node.mesh.is_some();
    if document.scenes.len() == 1 && document.nodes.iter().zip(&places).any(is_lost) {
        draft.warn("meshes whose nodes are in no scene are left out");
    }
    if document.nodes.iter().all(|node| node.mesh.is_none()) && !document.meshes.is_empty() {
        draft.warn("the file's meshes are left out, because no node shows them");
    }
    draft.set_cameras(cameras);
    let skins = document.skins.iter().map(|skin| hierarchy.skin(document, skin, &places, draft));
    let skins = skins.collect::<Result<_>>()?;
    draft.set_skins(skins);
    Ok(places)
}

/// The node's own, or else its mesh's, or else zeros.
fn morph_weights(
    document: &Document,
    node: &json::Node,
    pieces: &[Piece],
    draft: &mut Draft,
) -> Result<Box<[f32]>> {
    let counts = pieces.iter().filter_map(|piece| Some(piece.deformation.as_ref()?.morphs.len()));
    let count = counts.max().unwrap_or_default();
    draft.budget.reserve_for::<f32>(count)?;
    let of_mesh = || document.meshes[node.mesh?.value()].weights.as_deref();
    let given = node.weights.as_deref().or_else(of_mesh).unwrap_or_default();
    Ok((0..count).map(|target| given.get(target).copied().unwrap_or_default()).collect())
}

fn bend(
    document: &Document,
    piece: &Piece,
    skin: Option<Index<json::Skin>>,
    [node, weighted]: [usize; 2],
    draft: &mut Draft,
) -> Result<()> {
    let joints = skin.map(|skin| item(&document.skins, skin, "skin")).transpose()?;
    let joints = joints.map(|skin| skin.joints.len());
    match (joints, piece.last_joint) {
        (Some(joints), Some(last)) if last >= joints => {
            return Err(damaged(format!("joint {last} is out of range: the skin has {joints}")));
        }
        (Some(_), None) => draft.warn("a skin is ignored, because its mesh has no joints"),
        _ => {}
    }
    let skin = skin.filter(|_| piece.last_joint.is_some()).map(|skin| skin.value());
    let Some(deformation) = piece.deformation.clone() else { return Ok(()) };
    if skin.is_some() || !deformation.morphs.is_empty() {
        // In a scene, it will have vertices and a matrix for each joint to itself.
        draft.budget.reserve(piece.part.mesh.geometry().bytes() as u64)?;
        draft.budget.reserve_for::<Affine3>(joints.unwrap_or_default())?;
        draft.budget.reserve_for::<f32>(deformation.morphs.len())?;
        let moves =
            deformation.morphs.iter().map(Vec::len).sum::<usize>() + deformation.influences.len();
        draft.budget.spend(moves as u64 * 8, "skins and morph targets")?;
        draft.bend(Bent { node, weighted, skin, deformation });
    }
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

    fn skin(
        &self,
        document: &Document,
        skin: &json::Skin,
        places: &[Option<usize>],
        draft: &mut Draft,
    ) -> Result<Skin> {
        let matrices =
            skin.inverse_bind_matrices.map(|index| Accessor::open(document, draft, index, 16..=16));
        let matrices = matrices.transpose()?;
        if matrices.as_ref().is_some_and(|matrices| matrices.count() < skin.joints.len()) {
            return Err(damaged("a skin has fewer inverse bind matrices than joints"));
        }
        draft.keep::<(Option<usize>, Affine3)>(skin.joints.len())?;
        let joint = |(number, &joint)| {
            let place = *item(places, joint, "node")?;
            let from_mesh = matrices
                .as_ref()
                .map_or(Mat4::IDENTITY, |m| Mat4::from_cols_array(&m.floats(number)));
            if !from_mesh.is_finite() {
                return Err(damaged("an inverse bind matrix is NaN or infinite"));
            }
            // A joint outside the scene that is shown stays where the file has it.
            let from_mesh =
                if place.is_some() { from_mesh } else { self.worlds[joint.value()] * from_mesh };
            Ok((place, Affine3::from_mat4(from_mesh)))
        };
        skin.joints.iter().enumerate().map(joint).collect()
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
    Pose::Matrix(pose.matrix())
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
