//! Copies the scene that is shown into a model.

use super::document::{Document, ExtrasJson};
use super::hierarchy::{Hierarchy, Role};
use super::instancing::InstancingJson;
use super::lights::Lights;
use super::meshes::{LoadedPrimitive, Meshes};
use super::{item, known};
use crate::import::model::{DeformedNode, ModelNode};
use crate::import::{Draft, damaged, draft::check_node_count};
use crate::{Camera, Result};
use gltf::json::extensions::scene::khr_lights_punctual::{self as punctual, KhrLightsPunctual};
use gltf::json::{self, Index};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct NodeJson {
    pub name: Option<Box<str>>,
    children: Option<Box<[Index<json::Node>]>>,
    pub matrix: Option<Box<[f32; 16]>>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub mesh: Option<Index<json::Mesh>>,
    pub skin: Option<Index<json::Skin>>,
    camera: Option<Index<json::Camera>>,
    weights: Option<Box<[f32]>>,
    pub extras: ExtrasJson,
    extensions: Option<Box<Extensions>>,
}

#[derive(Deserialize)]
struct Extensions {
    #[serde(rename = "KHR_lights_punctual")]
    light: Option<KhrLightsPunctual>,
    #[serde(rename = "KHR_node_visibility")]
    visibility: Option<Visibility>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    instancing: Option<InstancingJson>,
}

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

impl NodeJson {
    pub fn children(&self) -> &[Index<json::Node>] {
        self.children.as_deref().unwrap_or_default()
    }

    pub fn light(&self) -> Option<Index<punctual::Light>> {
        self.extension(|all| &all.light).map(|it| it.light)
    }

    pub fn is_hidden(&self) -> bool {
        self.extension(|all| &all.visibility).is_some_and(|it| it.visible == Some(false))
    }

    pub fn instancing(&self) -> Option<&InstancingJson> {
        self.extension(|all| &all.instancing)
    }

    fn extension<T>(&self, pick: impl FnOnce(&Extensions) -> &Option<T>) -> Option<&T> {
        pick(self.extensions.as_ref()?).as_ref()
    }
}

/// Returns where each of the file's nodes is in the model, if it is shown.
pub(super) fn read(document: &Document, draft: &mut Draft) -> Result<Vec<Option<usize>>> {
    check_node_count(document.nodes.len())?;
    let hierarchy = Hierarchy::new(document, draft)?;
    let scene = document.default_scene()?;
    if document.scenes.len() > 1 {
        draft.warn("the file has several scenes, and only the default one is loaded");
    }
    if let Some(scene) = scene {
        let extras = scene.extras.read(&mut draft.budget)?;
        draft.set_extras(extras);
    }
    let variants = document.variants().filter_map(|name| draft.name(Some(name)).transpose());
    let variants = variants.collect::<Result<_>>()?;
    let mut meshes = Meshes::new(document, draft.set_variants(variants)?);
    let lights = Lights::new(document);

    let mut cameras = vec![None; document.cameras.len()];
    let mut model_indices = vec![None; document.nodes.len()];
    let mut meshes_shown = 0;
    let members = hierarchy.of_scene(document, scene, draft)?;
    for &(number, role) in &members {
        let source = &document.nodes[number];
        let mut node = ModelNode {
            name: source.name.clone(),
            parent: hierarchy.parents[number].and_then(|parent| model_indices[parent]),
            pose: hierarchy.poses[number].clone(),
            extras: source.extras.read(&mut draft.budget)?,
            ..ModelNode::default()
        };
        if role == Role::Ancestor {
            model_indices[number] = Some(draft.add(node)?);
            continue;
        }
        node.is_hidden = source.is_hidden();
        node.camera = source.camera.map(|index| camera(document, index)).transpose()?;
        let is_baked = document.baked().is_some_and(|it| it.has_light_of(number));
        node.light = source.light().filter(|_| !is_baked).map(|it| lights.get(it)).transpose()?;
        let primitives = source.mesh.map(|mesh| meshes.primitives(mesh, draft)).transpose()?;
        let model_index =
            add(document, source, node, primitives.as_deref().unwrap_or_default(), draft)?;
        model_indices[number] = Some(model_index);
        meshes_shown += usize::from(source.mesh.is_some());
        if let Some(camera) = source.camera {
            cameras[camera.value()].get_or_insert(model_index);
        }
    }
    warn_of_what_is_unseen(document, members.len(), meshes_shown, draft);
    draft.set_cameras(cameras);
    let skins =
        document.skins.iter().map(|skin| hierarchy.skin(document, skin, &model_indices, draft));
    let skins = skins.collect::<Result<_>>()?;
    draft.set_skins(skins);
    Ok(model_indices)
}

fn warn_of_what_is_unseen(document: &Document, nodes: usize, meshes: usize, draft: &mut Draft) {
    let in_file = document.nodes.iter().filter(|node| node.mesh.is_some()).count();
    if !document.meshes.is_empty() && !draft.has_parts() {
        draft.warn_of_blank(match () {
            () if in_file == 0 => "no node shows the file's meshes",
            () if meshes > 0 => "its meshes have no triangles, lines or points, or no instances",
            () if document.scenes.len() > 1 => "its meshes are not in its default scene",
            () => "its scene lists none of the nodes that have meshes",
        });
    } else if nodes == 0 {
        draft.warn("the scene is empty");
    } else if document.scenes.len() == 1 && meshes < in_file {
        draft.warn("meshes whose nodes are in no scene are left out");
    }
}

/// Adds a node with its mesh, or with a child for each instance of it, and returns its index.
fn add(
    document: &Document,
    source: &NodeJson,
    mut node: ModelNode,
    primitives: &[LoadedPrimitive],
    draft: &mut Draft,
) -> Result<usize> {
    node.morph_weights = morph_weights(document, source, primitives, draft)?;
    let instancing = source.instancing().filter(|_| !primitives.is_empty());
    let instances = instancing.map(|it| it.open(document, draft)).transpose()?.flatten();
    let Some(instances) = instances else {
        return add_with_primitives(document, source, node, primitives, None, draft);
    };
    draft.check_room_for_nodes(instances.count.saturating_mul(primitives.len()))?;
    let parent = draft.add(node)?;
    for instance in 0..instances.count {
        let pose = instances.pose(instance)?;
        let node = ModelNode { parent: Some(parent), pose, ..ModelNode::default() };
        add_with_primitives(document, source, node, primitives, Some(parent), draft)?;
    }
    Ok(parent)
}

/// `weighted` is the node that has the morph weights, if it is another.
fn add_with_primitives(
    document: &Document,
    source: &NodeJson,
    mut node: ModelNode,
    primitives: &[LoadedPrimitive],
    weighted: Option<usize>,
    draft: &mut Draft,
) -> Result<usize> {
    // A lone part needs no node of its own.
    node.part = if let [primitive] = primitives { Some(primitive.part.clone()) } else { None };
    let model_index = draft.add(node)?;
    for primitive in primitives {
        let part = Some(primitive.part.clone());
        let node = match primitives.len() {
            1 => model_index,
            _ => {
                draft.add(ModelNode { parent: Some(model_index), part, ..ModelNode::default() })?
            }
        };
        deform(document, primitive, source.skin, [node, weighted.unwrap_or(model_index)], draft)?;
    }
    Ok(model_index)
}

/// The node's own, or else its mesh's, or else zeros.
fn morph_weights(
    document: &Document,
    node: &NodeJson,
    primitives: &[LoadedPrimitive],
    draft: &mut Draft,
) -> Result<Box<[f32]>> {
    let counts = primitives
        .iter()
        .filter_map(|primitive| Some(primitive.deformation.as_ref()?.morphs.len()));
    let count = counts.max().unwrap_or_default();
    draft.budget.reserve_for::<f32>(count)?;
    let of_mesh = || document.meshes[node.mesh?.value()].weights.as_deref();
    let given = node.weights.as_deref().or_else(of_mesh).unwrap_or_default();
    Ok((0..count).map(|target| given.get(target).copied().unwrap_or_default()).collect())
}

fn deform(
    document: &Document,
    primitive: &LoadedPrimitive,
    skin: Option<Index<json::Skin>>,
    [node, weighted]: [usize; 2],
    draft: &mut Draft,
) -> Result<()> {
    let joints = skin.map(|skin| item(&document.skins, skin, "skin")).transpose()?;
    let joints = joints.map(|skin| skin.joints.len());
    match (joints, primitive.last_joint) {
        (Some(joints), Some(last)) if last >= joints => {
            return Err(damaged(format!("joint {last} is out of range: the skin has {joints}")));
        }
        (Some(_), None) => draft.warn("a skin is ignored, because its mesh has no joints"),
        _ => {}
    }
    let skin = skin.filter(|_| primitive.last_joint.is_some()).map(|skin| skin.value());
    let Some(deformation) = primitive.deformation.clone() else { return Ok(()) };
    if skin.is_some() || !deformation.morphs.is_empty() {
        draft.deform(
            DeformedNode { node, weighted, skin, deformation },
            joints.unwrap_or_default(),
        )?;
    }
    Ok(())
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
