//! Models: what a file holds, ready to be added to scenes.

use super::measure::Extent;
use crate::graphics::LightProbes;
use crate::ledger::Account;
use crate::scene::{Deformation, Property, Repertoire, Transform};
use crate::{Animation, Bounds, Camera, Extras, Light, Material, Mesh, Texture};
use glam::{Affine3, Mat4, Quat, Vec3};
use rustc_hash::FxHashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The nodes, meshes, materials, cameras, lights and animations of a file. It needs no GL context,
/// so any thread can load one, and cloning one is cheap.
///
/// ```no_run
/// use palmlight::{Model, Scene, Vec3};
///
/// let tree = Model::load("assets/tree.glb")?.with_height(4.0);
/// let mut scene = Scene::new();
/// for step in 0..10 {
///     scene.add_model(&tree).set_position(Vec3::X * 3.0 * step as f32);
/// }
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone)]
pub struct Model(Arc<Fitted>);

struct Fitted {
    contents: Arc<Contents>,
    /// What the game has put between the root and the file's nodes.
    fit: Option<Mat4>,
    /// Worked out on demand, since it visits every triangle and a game seldom asks.
    extent: OnceLock<Extent>,
    drawn_bounds: OnceLock<Option<Bounds>>,
}

#[derive(Clone, Default)]
pub(super) struct Contents {
    /// Parents come before their children. All else names a node by its place here.
    pub nodes: Vec<ModelNode>,
    /// For each of the file's cameras, the first node that carries it.
    pub cameras: Vec<Option<usize>>,
    pub deformed: Vec<DeformedNode>,
    pub skins: Vec<SkinJoints>,
    pub repertoire: Arc<Repertoire>,
    /// Those that its nodes use, with their names.
    pub materials: Vec<(Option<Box<str>>, Material)>,
    /// The memory of its keys, morphs and joints.
    pub motion_bytes: usize,
    pub warnings: Vec<String>,
    pub triangle_count: usize,
    /// The scene's.
    pub extras: Extras,
    pub variants: Vec<Box<str>>,
    pub files: Vec<PathBuf>,
    pub light_probes: Option<Arc<LightProbes>>,
}

#[derive(Clone, Default)]
pub(super) struct ModelNode {
    pub name: Option<Box<str>>,
    pub parent: Option<usize>,
    pub pose: LocalTransform,
    pub part: Option<Part>,
    pub camera: Option<Camera>,
    pub light: Option<Light>,
    pub morph_weights: Box<[f32]>,
    pub extras: Extras,
    pub is_hidden: bool,
}

/// For each joint: its node, or the model's root, and the matrix from the mesh's space to that.
pub(super) type SkinJoints = Vec<(Option<usize>, Affine3)>;

/// A node whose mesh is skinned or morphed.
#[derive(Clone)]
pub(super) struct DeformedNode {
    pub node: usize,
    /// The node that has the morph weights: itself, or its parent.
    pub weighted: usize,
    pub skin: Option<usize>,
    pub deformation: Arc<Deformation>,
}

#[derive(Clone)]
pub(super) struct Part {
    pub mesh: Mesh,
    pub material: Material,
}

/// A transform within the parent.
#[derive(Clone, Default)]
pub(super) enum LocalTransform {
    #[default]
    Identity,
    Parts {
        position: Vec3,
        rotation: Quat,
        scale: Vec3,
    },
    Matrix(Mat4),
}

impl Contents {
    fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.nodes.iter().filter_map(|node| Some(&node.part.as_ref()?.mesh))
    }

    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        let layers =
            self.materials.iter().flat_map(|(_, material)| material.surface().all_layers());
        layers.map(|layer| layer.texture())
    }

    pub fn bytes_without_images(&self) -> usize {
        let meshes = self.meshes().map(|mesh| (mesh.identity().key(), mesh.geometry().bytes()));
        FxHashMap::from_iter(meshes).values().sum::<usize>() + self.motion_bytes
    }

    pub fn charge_to(&self, account: &Arc<Account>) {
        let charges =
            self.meshes().map(Mesh::charge).chain(self.textures().map(|it| &it.image().charge));
        let probes = self.light_probes.iter().map(|it| &it.charge);
        charges
            .chain(probes)
            .chain([&self.repertoire.charge])
            .for_each(|charge| charge.assign(account));
    }
}

impl ModelNode {
    /// Adds the numbers that the file stores for a property to a pose.
    pub fn append_rest(&self, property: Property, pose: &mut Vec<f32>) {
        let (position, rotation, scale) = self.pose.parts();
        match property {
            Property::Position => pose.extend(position.to_array()),
            Property::Rotation => pose.extend(rotation.to_array()),
            Property::Scale => pose.extend(scale.to_array()),
            Property::MorphWeights => pose.extend(&self.morph_weights),
        }
    }
}

impl LocalTransform {
    pub fn matrix(&self) -> Mat4 {
        match *self {
            Self::Identity => Mat4::IDENTITY,
            Self::Parts { position, rotation, scale } => {
                Mat4::from_scale_rotation_translation(scale, rotation, position)
            }
            Self::Matrix(matrix) => matrix,
        }
    }

    /// Position, rotation and scale.
    pub fn parts(&self) -> (Vec3, Quat, Vec3) {
        match *self {
            Self::Parts { position, rotation, scale } => (position, rotation, scale),
            _ => {
                let parts = Transform::from_matrix(&Affine3::from_mat4(self.matrix()), Vec3::ONE);
                (parts.position, parts.rotation, parts.scale)
            }
        }
    }
}

impl Model {
    pub(super) fn new(contents: Contents) -> Self {
        Self::fitted(Arc::new(contents), None)
    }

    pub(super) fn fitted(contents: Arc<Contents>, fit: Option<Mat4>) -> Self {
        let (extent, drawn_bounds) = Default::default();
        Self(Arc::new(Fitted { contents, fit, extent, drawn_bounds }))
    }

    pub(super) fn contents(&self) -> &Contents {
        &self.0.contents
    }

    pub(super) fn fit(&self) -> Option<Mat4> {
        self.0.fit
    }

    /// Transforms it within the node that [`Scene::add_model`](crate::Scene::add_model) gives, which stays the game's own
    /// to move. Each call acts on the result of the last.
    #[must_use]
    pub fn with_transform(self, transform: Mat4) -> Self {
        let fit = Some(transform * self.0.fit.unwrap_or(Mat4::IDENTITY));
        Self::fitted(self.0.contents.clone(), fit)
    }

    /// Turns it about +Y. A glTF character faces +Z, so π makes it face a node's forward.
    #[must_use]
    pub fn with_heading(self, radians: f32) -> Self {
        self.with_transform(Mat4::from_rotation_y(radians))
    }

    /// Scales it to a height, as its stored pose is drawn, and stands it with the middle of its base
    /// on the origin. One that has no height is left as it is.
    #[must_use]
    pub fn with_height(self, metres: f32) -> Self {
        let bounds = self.bounds_in_a_scene();
        let Some(bounds) = bounds.filter(|bounds| bounds.size().y > 0.0) else { return self };
        let scale = Mat4::from_scale(Vec3::splat(metres / bounds.size().y));
        self.with_transform(scale * Mat4::from_translation(-bounds.center().with_y(bounds.min().y)))
    }

    /// Its animations, in the file's order. [`Scene::animator_mut`](crate::Scene::animator_mut) plays them.
    pub fn animations(&self) -> &[Animation] {
        &self.0.contents.repertoire.animations
    }

    /// Each mesh with its material, in its own space and once for each node that has it, as an emitter takes them.
    pub fn parts(&self) -> impl Iterator<Item = (&Mesh, &Material)> {
        let parts = self.contents().nodes.iter().filter_map(|node| node.part.as_ref());
        parts.map(|part| (&part.mesh, &part.material))
    }

    /// The materials that it uses, each with its name in the file, in the order of first use.
    pub fn materials(&self) -> impl Iterator<Item = (Option<&str>, &Material)> {
        self.0.contents.materials.iter().map(|(name, material)| (name.as_deref(), material))
    }

    /// Whether any of its materials has a [lightmap](Material::lightmap), so that it needs no lights.
    pub fn is_baked(&self) -> bool {
        self.materials().any(|(_, material)| material.lightmap().is_some())
    }

    /// How many skins the file has.
    pub fn skin_count(&self) -> usize {
        self.0.contents.skins.len()
    }

    /// The main memory that its vertices, indices, pixels and animation data take as it loads, without mipmaps.
    pub fn memory_bytes(&self) -> usize {
        let images = self.0.contents.textures().map(|it| (it.image_key(), it.image().texel_bytes));
        FxHashMap::from_iter(images).values().sum::<usize>()
            + self.0.contents.bytes_without_images()
    }

    /// What the file holds that is left out or was mended, one sentence each.
    pub fn warnings(&self) -> &[String] {
        &self.0.contents.warnings
    }

    /// How many triangles it draws. A mesh counts once for each node that shows it.
    pub fn triangle_count(&self) -> usize {
        self.0.contents.triangle_count
    }

    /// The box around the triangles that [`Scene::add_model`](crate::Scene::add_model) shows, as
    /// its skins and morph targets shape them before any animation, or `None` if there are none.
    /// [`Node::world_bounds`](crate::Node::world_bounds) is around lines and points too.
    pub fn bounds(&self) -> Option<Bounds> {
        let Contents { deformed, nodes, .. } = self.contents();
        if deformed.is_empty() && !nodes.iter().any(|node| node.is_hidden) {
            return self.undeformed_bounds();
        }
        *self.0.drawn_bounds.get_or_init(|| self.bounds_in_a_scene())
    }

    /// The box around all its triangles as its nodes alone place them, without skins or morph
    /// targets. It is what other tools report for a file.
    pub fn undeformed_bounds(&self) -> Option<Bounds> {
        self.extent().bounds
    }

    /// The `extras` of the file's scene. Each [node](crate::Node::extras) and
    /// [material](Material::extras) has its own.
    pub fn extras(&self) -> &Extras {
        &self.0.contents.extras
    }

    /// The names of its material variants, for [`Loader::with_variant`](crate::Loader::with_variant).
    pub fn variants(&self) -> impl Iterator<Item = &str> {
        self.0.contents.variants.iter().map(AsRef::as_ref)
    }

    /// The files that it was read from: its own, unless it came from bytes, and then its buffers,
    /// material libraries and images.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.contents.files.iter().map(AsRef::as_ref)
    }

    /// The area of its triangles as its nodes place them.
    pub fn area(&self) -> f32 {
        self.extent().area as f32
    }

    /// How many cameras the file has. [`Node::model_camera`](crate::Node::model_camera) finds one.
    pub fn camera_count(&self) -> usize {
        self.0.contents.cameras.len()
    }

    fn extent(&self) -> &Extent {
        self.0.extent.get_or_init(|| self.contents().extent(self.fit().unwrap_or_default()))
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Model");
        fields
            .field("nodes", &self.0.contents.nodes.len())
            .field("triangles", &self.triangle_count());
        fields.finish()
    }
}
