//! Collision skins: the shapes that bodies are made of.

use super::convert::{Pose, vector};
use super::shapes::{self, height_field, hull, length, placed_terrain, surface};
use crate::outdoors::Terrain;
use crate::scene::unit;
use crate::{Bounds, Error, Mesh, Node, Result};
use glam::{Mat4, Quat, Vec3};
use rapier3d::parry::shape::{Ball, Capsule, Cuboid, Cylinder, RoundCylinder, Shape, SharedShape};
use std::sync::Arc;

/// A shape to collide with, in the space of its body's node.
///
/// It follows the node's scale. A sphere, a capsule and a cylinder stay
/// round, and take the largest scale across them.
///
/// ```
/// # use palmlight::{physics::*, *};
/// let handle = Skin::capsule(0.05, 1.0);
/// let head = Skin::cuboid(Vec3::new(0.4, 0.2, 0.2)).with_position(Vec3::Y * 0.5);
/// let hammer = Body::dynamic(handle).with_skin(head);
/// ```
#[derive(Clone, Debug)]
pub struct Skin {
    form: Form,
    offset: Pose,
}

#[derive(Clone, Debug)]
enum Form {
    Cuboid(Vec3),
    Sphere(f32),
    Capsule {
        radius: f32,
        height: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    Hull(Arc<[Vec3]>),
    /// Triangles, and terrains with their places.
    Surface(Arc<[[Vec3; 3]]>, Vec<(Terrain, Mat4)>),
    Terrain(Terrain),
}

/// A shape that costs no allocation.
#[derive(Clone, Copy)]
pub(super) enum Primitive {
    Cuboid(Cuboid),
    Ball(Ball),
    Capsule(Capsule),
    Cylinder(RoundCylinder),
}

impl Primitive {
    pub fn shape(&self) -> &dyn Shape {
        match self {
            Self::Cuboid(shape) => shape,
            Self::Ball(shape) => shape,
            Self::Capsule(shape) => shape,
            Self::Cylinder(shape) => shape,
        }
    }
}

impl Skin {
    fn new(form: Form) -> Self {
        Self { form, offset: Pose::default() }
    }

    /// A box, as [`Mesh::cuboid`] is.
    pub fn cuboid(size: Vec3) -> Self {
        Self::new(Form::Cuboid(size))
    }

    /// A ball, which is the cheapest skin.
    pub fn sphere(radius: f32) -> Self {
        Self::new(Form::Sphere(radius))
    }

    /// A capsule along Y, whose height includes its ends, as [`Mesh::capsule`]'s does.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::new(Form::Capsule { radius, height })
    }

    /// A cylinder along Y, as [`Mesh::cylinder`] is.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::new(Form::Cylinder { radius, height })
    }

    /// The smallest convex shape around some points, such as a mesh's positions.
    pub fn hull(points: &[Vec3]) -> Self {
        Self::new(Form::Hull(points.into()))
    }

    /// A mesh's triangles, solid from both sides. It has no inside, so no dynamic body can have it.
    pub fn mesh(mesh: &Mesh) -> Self {
        Self::new(Form::Surface(mesh.geometry().triangles().collect(), Vec::new()))
    }

    /// A terrain's full-detail triangles. No dynamic body can have it.
    pub fn terrain(terrain: &Terrain) -> Self {
        Self::new(Form::Terrain(terrain.clone()))
    }

    /// The box around the meshes and terrains of a node and of those beneath it, such as a model, for
    /// a body on that node or on another copy of the model.
    pub fn cuboid_of(node: Node) -> Self {
        let bounds = Bounds::around(points_of(node));
        let bounds = bounds.unwrap_or(Bounds::new(Vec3::ZERO, Vec3::ZERO));
        Self::cuboid(bounds.size()).with_position(bounds.center())
    }

    /// As [`cuboid_of`](Self::cuboid_of), but their [hull](Self::hull).
    pub fn hull_of(node: Node) -> Self {
        Self::new(Form::Hull(points_of(node).collect()))
    }

    /// As [`cuboid_of`](Self::cuboid_of), but the triangles [themselves](Self::mesh), as a level needs.
    pub fn mesh_of(node: Node) -> Self {
        Self::new(Form::Surface(node.triangles_in_tree().collect(), terrains_of(node).collect()))
    }

    /// Moves it within the body.
    #[must_use]
    pub fn with_position(self, position: Vec3) -> Self {
        Self { offset: Pose { position, ..self.offset }, ..self }
    }

    /// Turns it about its own centre.
    #[must_use]
    pub fn with_rotation(self, rotation: Quat) -> Self {
        Self { offset: Pose { rotation: unit(rotation), ..self.offset }, ..self }
    }

    pub(super) fn has_volume(&self) -> bool {
        !matches!(self.form, Form::Surface(..) | Form::Terrain(_))
    }

    /// Its place in a body whose node has this scale, and what that scale is along its own axes.
    fn placed(&self, scale: Vec3) -> Result<(Pose, Vec3)> {
        let offset = self.offset;
        let placed = Pose {
            position: offset.position * scale,
            rotation: crate::scene::mirrored(offset.rotation, scale),
        };
        if !placed.is_sound() {
            let cause = format!("a skin cannot lie at {} in its body", placed.position);
            return Err(Error::argument(cause, "give it a finite position and rotation"));
        }
        Ok((placed, Vec3::AXES.map(|axis| (offset.rotation * axis * scale).length()).into()))
    }

    /// `None` for a hull, a mesh or a terrain.
    pub(super) fn primitive(&self, scale: Vec3) -> Result<Option<(Primitive, Pose)>> {
        let (placed, stretch) = self.placed(scale)?;
        let primitive = match self.form {
            Form::Cuboid(size) => {
                let [x, y, z] = (size * stretch).to_array().map(length);
                Primitive::Cuboid(Cuboid::new(vector(Vec3::new(x?, y?, z?) / 2.0)))
            }
            Form::Sphere(radius) => {
                Primitive::Ball(Ball::new(length(radius * stretch.max_element())?))
            }
            Form::Capsule { radius, height } => {
                let radius = length(radius * stretch.x.max(stretch.z))?;
                let half = (length(height * stretch.y)? / 2.0 - radius).max(0.0);
                Primitive::Capsule(Capsule::new_y(half, radius))
            }
            Form::Cylinder { radius, height } => {
                let radius = length(radius * stretch.x.max(stretch.z))?;
                let half = length(height * stretch.y)? / 2.0;
                // With a sharp rim, a cylinder that slides along a wall is now and then thrown off it.
                let rim = radius.min(half) * 0.1;
                let inner_shape = Cylinder::new(half - rim, radius - rim);
                Primitive::Cylinder(RoundCylinder { inner_shape, border_radius: rim })
            }
            Form::Hull(_) | Form::Surface(..) | Form::Terrain(_) => return Ok(None),
        };
        Ok(Some((primitive, placed)))
    }

    /// Its shapes and their places. There are as many at any scale.
    pub(super) fn build(&self, scale: Vec3) -> Result<Vec<(SharedShape, Pose)>> {
        let ((placed, stretch), offset) = (self.placed(scale)?, self.offset);
        let baked = |point: Vec3| offset.point(point) * scale;
        Ok(match &self.form {
            Form::Hull(points) => vec![(hull(points.iter().copied().map(baked))?, Pose::default())],
            Form::Surface(triangles, terrains) => {
                let mut shapes = Vec::new();
                if !triangles.is_empty() || terrains.is_empty() {
                    shapes.push((surface(triangles.iter().copied(), baked)?, Pose::default()));
                }
                let to_body = Mat4::from_scale(scale)
                    * Mat4::from_rotation_translation(offset.rotation, offset.position);
                for (terrain, to_node) in terrains {
                    shapes.push(placed_terrain(terrain, to_body * *to_node)?);
                }
                shapes
            }
            Form::Terrain(_) if scale.min_element() < 0.0 => {
                let cause = "a terrain's skin cannot be mirrored";
                return Err(Error::argument(cause, "give its node a positive scale"));
            }
            Form::Terrain(terrain) => {
                vec![(SharedShape::new(height_field(terrain, stretch)?), placed)]
            }
            _ => Vec::from_iter(self.primitive(scale)?.map(|(primitive, placed)| {
                (SharedShape(primitive.shape().clone_dyn().into()), placed)
            })),
        })
    }
}

fn terrains_of(node: Node) -> impl Iterator<Item = (Terrain, Mat4)> {
    node.tree()
        .filter_map(|(node, matrix)| Some((node.scene().terrain(node.id())?.clone(), matrix)))
}

fn points_of(node: Node) -> impl Iterator<Item = Vec3> {
    let samples = terrains_of(node).flat_map(|(terrain, matrix)| {
        let field = height_field(&terrain, Vec3::ONE).into_iter();
        field.flat_map(shapes::samples).map(move |point| matrix.transform_point3(point))
    });
    node.triangles_in_tree().flatten().chain(samples)
}
