//! What draws itself differently for each camera, such as terrain or snow.

use super::{Wind, Workshop, transform};
use crate::graphics::SpriteBatch;
use crate::math::Frustum;
use crate::{Material, Mesh};
use glam::{Affine3, Mat3, Mat4, Vec3, Vec4};
use std::any::Any;

pub(crate) trait Renderable {
    /// Culls itself, and adds what this viewer should see. It is called once in each pass.
    fn collect(&self, viewer: &Viewer, cache: &mut DrawCache, items: &mut Vec<DrawItem>);

    /// Adds an item for each shader variant and texture that it may ever need, for preloading.
    fn variants(&self, items: &mut Vec<DrawItem>);

    /// Whether it is solid enough to cast a shadow, if its node is set to.
    fn can_cast_shadow(&self) -> bool {
        false
    }

    /// Whether it needs [`Viewer::way_out`], which takes some finding.
    fn heeds_cover(&self) -> bool {
        false
    }
}

/// What a renderable has built for cameras, such as levels of detail. The renderer keeps it, so that
/// drawing leaves the scene as it was.
#[derive(Default)]
pub(crate) struct DrawCache {
    kept: Option<Box<dyn Any>>,
    pub workshop: Option<Box<dyn Workshop>>,
}

const KEEPS_ITS_TYPE: &str = "a node's renderable never changes its type";

impl DrawCache {
    pub fn get_or<T: Any>(&mut self, new: impl FnOnce() -> T) -> &mut T {
        self.kept.get_or_insert_with(|| Box::new(new())).downcast_mut().expect(KEEPS_ITS_TYPE)
    }

    pub fn workshop_or<T: Workshop>(&mut self, new: impl FnOnce() -> T) -> &mut T {
        let own: &mut dyn Any = &mut **self.workshop.get_or_insert_with(|| Box::new(new()));
        own.downcast_mut().expect(KEEPS_ITS_TYPE)
    }
}

/// A camera, in the space of the renderable's node.
pub(crate) struct Viewer {
    pub eye: Vec3,
    /// A unit vector.
    pub forward: Vec3,
    pub frustum: Frustum,
    pub lens: Optics,
    pub to_world: Affine3,
    pub wind: Wind,
    /// Under a roof, the way ahead to its edge, in the world.
    pub way_out: Option<Vec3>,
    /// Whether the picture waits for all that it shows to be made.
    pub waits: bool,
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
    /// That of the scene's smallest lamp, which needs vertices about so far apart.
    pub least_reach: f32,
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
        Some(Self { eye, forward, frustum, lens, to_world, wind, way_out: None, waits: true })
    }

    /// The same camera in another space, which `from_node` leads to and `to_node` back from.
    pub fn within(&self, [from_node, to_node]: &[Mat3; 2]) -> Self {
        Self {
            eye: *from_node * self.eye,
            forward: (to_node.transpose() * self.forward).normalize_or(Vec3::NEG_Z),
            frustum: self.frustum.within(&Mat4::from_mat3(*to_node)),
            to_world: self.to_world * Affine3::from_mat3(*to_node),
            ..*self
        }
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
            least_reach: f32::INFINITY,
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

/// One draw, culled already.
#[derive(Clone, Debug)]
pub(crate) struct DrawItem {
    pub mesh: Mesh,
    pub material: Material,
    /// From the mesh to the world.
    pub model: Affine3,
    pub kind: ItemKind,
}

impl DrawItem {
    /// One that is readied and not drawn.
    pub fn variant(mesh: &Mesh, material: &Material, kind: ItemKind) -> Self {
        Self { mesh: mesh.clone(), material: material.clone(), model: Affine3::IDENTITY, kind }
    }

    /// The same, for a mesh that is written anew in each frame, and so is stored in another form.
    pub fn streamed_variant(like: crate::Geometry, material: &Material) -> Option<Self> {
        let mut mesh = Mesh::new(like).ok()?;
        mesh.edit(|_| {}).ok()?;
        Some(Self::variant(&mesh, material, ItemKind::Mesh))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ItemKind {
    Mesh,
    /// Billboards or point sprites.
    SpriteBatch(SpriteBatch),
    /// Behind everything and past the fog, in the order of emission.
    Backdrop,
}
