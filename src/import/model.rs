//! Models: what a file holds, ready to be added to scenes.

use crate::{Bounds, Camera, Keep, Material, Mesh, NodeId, NodeMut, Scene};
use glam::{DMat4, Mat4, Quat, Vec3};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// The nodes, meshes, materials and cameras of a file. It needs no GL context, so any thread can
/// load one, and cloning one is cheap.
///
/// ```no_run
/// use palmlight::{Model, Scene, Vec3};
///
/// let tree = Model::load("assets/tree.glb")?;
/// let mut scene = Scene::new();
/// for step in 0..10 {
///     scene.add_model(&tree).set_position(Vec3::X * 3.0 * step as f32);
/// }
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone)]
pub struct Model(Arc<Contents>);

#[derive(Default)]
pub(super) struct Contents {
    /// Parents come before their children. All else names a node by its place here.
    pub nodes: Vec<ModelNode>,
    /// For each of the file's cameras, the first node that carries it.
    pub cameras: Vec<Option<usize>>,
    pub warnings: Vec<String>,
    pub triangle_count: usize,
    /// Worked out on demand, since it visits every triangle and a game seldom asks.
    extent: OnceLock<Extent>,
}

#[derive(Default)]
pub(super) struct ModelNode {
    pub name: Option<Box<str>>,
    pub parent: Option<usize>,
    pub pose: Pose,
    pub part: Option<Part>,
    pub camera: Option<Camera>,
}

#[derive(Clone)]
pub(super) struct Part {
    pub mesh: Mesh,
    pub material: Material,
}

/// A transform within the parent.
#[derive(Clone, Default)]
pub(super) enum Pose {
    #[default]
    Identity,
    Parts {
        position: Vec3,
        rotation: Quat,
        scale: Vec3,
    },
    Matrix(Mat4),
    /// Takes a skinned mesh from its node to its skeleton. The model's measures leave it out.
    Bind(Mat4),
}

#[derive(Default)]
struct Extent {
    bounds: Option<Bounds>,
    area: f64,
}

impl Pose {
    pub fn unskinned_matrix(&self) -> Mat4 {
        match *self {
            Self::Identity | Self::Bind(_) => Mat4::IDENTITY,
            Self::Parts { position, rotation, scale } => {
                Mat4::from_scale_rotation_translation(scale, rotation, position)
            }
            Self::Matrix(matrix) => matrix,
        }
    }

    fn apply(&self, node: &mut NodeMut<'_>) {
        match *self {
            Self::Identity => node,
            Self::Parts { position, rotation, scale } => {
                node.set_position(position).set_rotation(rotation).set_scale(scale)
            }
            Self::Matrix(matrix) | Self::Bind(matrix) => node.set_matrix(matrix),
        };
    }
}

impl Model {
    pub(super) fn new(contents: Contents) -> Self {
        Self(Arc::new(contents))
    }

    /// What the file holds that is left out or was mended, one sentence each.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// How many triangles it draws. A mesh counts once for each node that shows it.
    pub fn triangle_count(&self) -> usize {
        self.0.triangle_count
    }

    /// The box around its triangles as its nodes place them, or `None` if it has none.
    /// Skins play no part; [`Node::world_bounds`](crate::Node::world_bounds) is around all
    /// that is drawn, lines and points too.
    pub fn bounds(&self) -> Option<Bounds> {
        self.extent().bounds
    }

    /// The area of its triangles as its nodes place them.
    pub fn area(&self) -> f32 {
        self.extent().area as f32
    }

    /// How many cameras the file has. [`Node::model_camera`](crate::Node::model_camera) finds one.
    pub fn camera_count(&self) -> usize {
        self.0.cameras.len()
    }

    fn extent(&self) -> &Extent {
        self.0.extent.get_or_init(|| {
            let mut extent = Extent::default();
            let mut worlds: Vec<DMat4> = Vec::with_capacity(self.0.nodes.len());
            for node in &self.0.nodes {
                let above = node.parent.map_or(DMat4::IDENTITY, |parent| worlds[parent]);
                let world = above * node.pose.unskinned_matrix().as_dmat4();
                worlds.push(world);
                for corners in node.part.iter().flat_map(|part| part.mesh.geometry().triangles()) {
                    let [a, b, c] = corners.map(|corner| world.transform_point3(corner.as_dvec3()));
                    extent.area += (b - a).cross(c - a).length() / 2.0;
                    let around = Bounds::new(a.min(b).min(c).as_vec3(), a.max(b).max(c).as_vec3());
                    extent.bounds = Some(extent.bounds.map_or(around, |rest| rest.union(around)));
                }
            }
            extent
        })
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Model");
        fields.field("nodes", &self.0.nodes.len()).field("triangles", &self.triangle_count());
        fields.finish()
    }
}

impl Scene {
    /// Adds a node that holds a copy of the model's nodes, with their names. Every copy shares
    /// the model's meshes, materials and textures.
    pub fn add_model(&mut self, model: &Model) -> NodeMut<'_> {
        let root = self.add_node().id();
        let mut ids: Vec<NodeId> = Vec::with_capacity(model.0.nodes.len());
        for source in &model.0.nodes {
            let mut node = self.add_node();
            let parent = source.parent.map_or(root, |parent| ids[parent]);
            node.set_parent(parent, Keep::Local).expect("a new node makes no cycle");
            source.pose.apply(&mut node);
            if let Some(name) = &source.name {
                node.set_name(name);
            }
            if let Some(part) = &source.part {
                node.set_mesh(&part.mesh, &part.material);
            }
            if let Some(camera) = source.camera {
                node.set_camera(camera);
            }
            ids.push(node.id());
        }
        let mut root = self.node_mut(root);
        root.set_model_cameras(model.0.cameras.iter().map(|&place| Some(ids[place?])).collect());
        root
    }
}
