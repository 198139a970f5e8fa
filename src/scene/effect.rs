//! Content that depends on the camera or on time, such as terrain or snow. Higher layers supply
//! it, and the renderer sees only the pieces that it hands over for each picture.

use super::{Light, NodeId, NodeMut, Scene, Slot, Wind, transform};
use crate::graphics::SpriteBatch;
use crate::math::Frustum;
use crate::{Bounds, Color, Fog, Material, Mesh, Ray};
use glam::{Affine3, Mat3, Mat4, Vec3, Vec4};
use std::any::Any;
use std::fmt::Debug;

pub(crate) trait Effect: Any + Debug + Send + Sync {
    /// Adds what this viewer should see. It is called for each camera, each frame.
    fn emit(&mut self, viewer: &Viewer, items: &mut Vec<DrawItem>);

    /// Adds a piece of each sort that it may ever emit, for their shaders and textures.
    fn sample(&self, items: &mut Vec<DrawItem>);

    fn advance(&mut self, _step: &Step) {}

    fn environment(&self) -> Option<Environment> {
        None
    }

    /// How far along a ray its surface is, if it is solid, and the normal there. All three are in
    /// the node's space.
    fn cast(&self, _ray: Ray) -> Option<(f32, Vec3)> {
        None
    }

    /// Around what is solid of it, in the node's space.
    fn bounds(&self) -> Option<Bounds> {
        None
    }

    /// What a message calls it.
    fn noun(&self) -> &'static str;

    fn boxed_clone(&self) -> Box<dyn Effect>;
}

impl Clone for Box<dyn Effect> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

/// A camera, in the space of the effect's node.
pub(crate) struct Viewer {
    pub eye: Vec3,
    /// A unit vector.
    pub forward: Vec3,
    pub frustum: Frustum,
    pub lens: Optics,
    pub to_world: Affine3,
    pub wind: Wind,
}

/// What is the same in every node's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Optics {
    /// The pixels that a metre of the world covers: a metre away, if there is perspective.
    pub pixels_a_metre: f32,
    pub has_perspective: bool,
    /// The widest point sprite, in pixels. Zero if there are none.
    pub largest_point: f32,
    /// A point sprite's image does not turn with a rotated screen.
    pub points_are_upright: bool,
}

impl Viewer {
    /// `None` if the node is flattened, and so has no space of its own.
    pub fn new(
        to_world: Affine3,
        [view, projection]: [&Mat4; 2],
        lens: Optics,
        wind: Wind,
    ) -> Option<Self> {
        let model_view = *view * Mat4::from(to_world);
        let camera = transform::inverse(&Affine3::from_mat4(model_view))?;
        let (eye, forward) = (camera.translation, -camera.matrix3.z_axis.normalize_or(Vec3::Z));
        let frustum = Frustum::new(&(*projection * model_view));
        Some(Self { eye, forward, frustum, lens, to_world, wind })
    }
}

impl Optics {
    /// For an upright picture so many pixels high, with no point sprites.
    pub fn new(projection: &Mat4, height: f32) -> Self {
        Self {
            pixels_a_metre: projection.y_axis.y.abs() * height / 2.0,
            has_perspective: projection.row(3) != Vec4::W,
            largest_point: 0.0,
            points_are_upright: true,
        }
    }
    /// The pixels that a length covers at a distance, both in the world's metres.
    pub fn pixels(&self, length: f32, distance: f32) -> f32 {
        self.pixels_a_metre * length / if self.has_perspective { distance } else { 1.0 }
    }

    /// Whether a sprite of this width, this near, can be a point.
    pub fn fits_a_point(&self, width: f32, distance: f32) -> bool {
        self.pixels(width, distance) < self.largest_point
    }
}

/// Time that passes.
pub(crate) struct Step {
    pub seconds: f64,
    pub to_world: Affine3,
    /// Turns a vector of the world into the node's axes.
    pub to_node: Mat3,
    pub wind: Wind,
}

/// What a sky makes of the whole scene.
#[derive(Clone, Debug)]
pub(crate) struct Environment {
    pub background: Color,
    pub ambient: Color,
    pub fog: Option<Fog>,
    pub light: Light,
}

/// One draw, culled already.
#[derive(Clone, Debug)]
pub(crate) struct DrawItem {
    pub mesh: Mesh,
    pub material: Material,
    /// From the mesh to the world.
    pub model: Affine3,
    pub kind: Kind,
}

impl DrawItem {
    pub fn sample(mesh: &Mesh, material: &Material, kind: Kind) -> Self {
        Self { mesh: mesh.clone(), material: material.clone(), model: Affine3::IDENTITY, kind }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Mesh,
    /// Billboards or point sprites.
    SpriteBatch(SpriteBatch),
    /// Behind everything and past the fog, in the order of emission.
    Backdrop,
}

impl Scene {
    pub(crate) fn add_effect(&mut self, effect: impl Effect) -> NodeMut<'_> {
        let slot = self.graph.insert();
        self.effects.insert(slot, Box::new(effect));
        NodeMut::new(self, slot)
    }

    pub(crate) fn effect<T: Effect>(&self, id: NodeId) -> Option<&T> {
        (self.effects.get(self.graph.slot(id)?)?.as_ref() as &dyn Any).downcast_ref()
    }

    pub(crate) fn effect_mut<T: Effect>(&mut self, id: NodeId) -> Option<&mut T> {
        (self.effects.get_mut(self.graph.slot(id)?)?.as_mut() as &mut dyn Any).downcast_mut()
    }

    pub(super) fn advance_effects(&mut self, seconds: f64) {
        self.wind.advance(seconds);
        for (slot, effect) in self.effects.all_mut() {
            let to_world = self.graph.world(slot);
            let to_node =
                transform::inverse(&to_world).map_or(Mat3::ZERO, |inverse| inverse.matrix3);
            effect.advance(&Step { seconds, to_world, to_node, wind: self.wind });
        }
    }

    /// Follows an update of the transforms.
    pub(super) fn update_environment(&mut self) {
        self.environment = None;
        let shown =
            self.effects.all().iter().filter(|(slot, _)| self.graph.shown_world(*slot).is_some());
        for (slot, environment) in
            shown.filter_map(|(slot, effect)| Some((*slot, effect.environment()?)))
        {
            self.lights.insert(slot, environment.light);
            self.environment = Some(environment);
        }
    }

    pub(crate) fn sample_effects(&self, items: &mut Vec<DrawItem>) {
        self.effects.all().iter().for_each(|(_, effect)| effect.sample(items));
    }

    pub(crate) fn emit_effects(
        &mut self,
        view: &Mat4,
        projection: &Mat4,
        lens: Optics,
        items: &mut Vec<DrawItem>,
        mut has_emitted: impl FnMut(Slot, usize),
    ) {
        for (slot, effect) in self.effects.all_mut() {
            let Some(&to_world) = self.graph.shown_world(slot) else { continue };
            if let Some(viewer) = Viewer::new(to_world, [view, projection], lens, self.wind) {
                effect.emit(&viewer, items);
                has_emitted(slot, items.len());
            }
        }
    }
}
