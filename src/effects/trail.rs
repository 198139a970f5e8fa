//! Trails: ribbons that follow a node.

use crate::kernels::Ramp;
use crate::scene::{
    Component, DrawCache, DrawItem, ItemKind, Renderable, Simulated, TimeStep, Viewer,
};
use crate::{
    AlphaMode, Color, Geometry, Material, Mesh, NodeId, NodeMut, Scene, Sides, Texture, Topology,
    Wrap,
};
use glam::{Affine3, Vec2, Vec3};
use std::collections::VecDeque;

/// How many points it keeps over its life, whatever the frame rate.
const POINTS: usize = 64;

/// A ribbon along the way that its node has come. [`Scene::animate`] lays it, in the world's space.
///
/// ```
/// use palmlight::outdoors::Trail;
/// use palmlight::{Color, Keep, Scene};
///
/// let mut scene = Scene::new();
/// let rocket = scene.add_node().id();
/// let streak = Trail::new(0.3, 0.5).with_colors(&[Color::YELLOW, Color::RED.with_alpha(0.0)]);
/// scene.add_trail(streak).set_parent(rocket, Keep::Local)?;
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trail {
    widths: [f32; 2],
    life: f32,
    colors: Ramp,
    material: Material,
    axis: Option<Vec3>,
    is_emitting: bool,
    /// Newest first. While it emits, the first follows the node.
    points: VecDeque<Point>,
    /// Whether the first point is still being laid.
    is_open: bool,
}

#[derive(Clone, Copy, Debug)]
struct Point {
    position: Vec3,
    /// The node's axis, as it was then.
    across: Vec3,
    age: f32,
    /// Whether the ribbon starts here, apart from the older points.
    is_start: bool,
}

fn size(metres: f32) -> f32 {
    1e6f32.min(metres.max(0.0))
}

impl Trail {
    /// A white ribbon, `width` metres wide, that faces the camera and fades out over `life` seconds.
    pub fn new(width: f32, life: f32) -> Self {
        let colors = [Color::WHITE, Color::WHITE.with_alpha(0.0)];
        Self {
            widths: [size(width); 2],
            life: size(life).max(1e-3),
            colors: Ramp::new(bytemuck::cast_slice(&colors)).expect("there is a colour"),
            material: Material::unlit(Color::WHITE)
                .with_alpha_mode(AlphaMode::Blend)
                .with_sides(Sides::Both),
            axis: None,
            is_emitting: true,
            points: VecDeque::with_capacity(2 * POINTS),
            is_open: false,
        }
    }

    /// Sets the width at its head and at its tail.
    #[must_use]
    pub fn with_widths(self, first: f32, last: f32) -> Self {
        Self { widths: [first, last].map(size), ..self }
    }

    /// Sets the colours from its head to its tail, evenly spaced.
    #[must_use]
    pub fn with_colors(self, colors: &[Color]) -> Self {
        Self { colors: Ramp::new(bytemuck::cast_slice(colors)).unwrap_or(self.colors), ..self }
    }

    /// Stretches a picture along it, with the left edge at its head.
    #[must_use]
    pub fn with_texture(self, texture: &Texture) -> Self {
        let texture = texture.clone().with_wrap(Wrap::Clamp, Wrap::Clamp);
        Self { material: self.material.with_texture(&texture), ..self }
    }

    /// Sets how it mixes with the picture.
    #[must_use]
    pub fn with_alpha_mode(self, alpha_mode: AlphaMode) -> Self {
        Self { material: self.material.with_alpha_mode(alpha_mode), ..self }
    }

    /// Lays its width along this axis of the node, as for a sword's sweep or a tyre's mark, and not to face the camera.
    #[must_use]
    pub fn with_axis(self, axis: Vec3) -> Self {
        Self { axis: axis.try_normalize(), ..self }
    }

    /// Stops or starts laying it. What is there fades as usual, and a new stretch is not joined to it.
    pub fn set_emitting(&mut self, is_emitting: bool) {
        self.is_emitting = is_emitting;
        self.is_open &= is_emitting;
    }

    /// Takes all of it away at once, as when its node jumps to another place.
    pub fn clear(&mut self) {
        self.points.clear();
        self.is_open = false;
    }

    fn write(&self, out: &mut Geometry, towards_camera: impl Fn(Vec3) -> Vec3) {
        out.clear();
        out.indices_mut();
        let mut last_across = Vec3::ZERO;
        for (at, point) in self.points.iter().enumerate() {
            let newer = at.checked_sub(1).map(|at| &self.points[at]).filter(|it| !it.is_start);
            let older = self.points.get(at + 1).filter(|_| !point.is_start);
            // The tail shrinks smoothly, and not a point at a time.
            let position =
                newer.filter(|_| point.age > self.life).map_or(point.position, |newer| {
                    newer.position.lerp(
                        point.position,
                        (self.life - newer.age).max(0.0) / (point.age - newer.age).max(1e-6),
                    )
                });
            let along = newer.unwrap_or(point).position - older.unwrap_or(point).position;
            let facing =
                || along.cross(towards_camera(position)).try_normalize().unwrap_or(last_across);
            last_across = if self.axis.is_some() { point.across } else { facing() };
            let share = (point.age / self.life).min(1.0);
            let half =
                last_across * (self.widths[0] + (self.widths[1] - self.widths[0]) * share) / 2.0;
            out.positions_mut().extend([position + half, position - half]);
            out.colors_mut().extend([bytemuck::cast::<_, Color>(self.colors.at(share)); 2]);
            out.uvs_mut().extend([Vec2::new(share, 0.0), Vec2::new(share, 1.0)]);
            if newer.is_some() {
                out.indices_mut()
                    .extend([0, 1, 2, 2, 1, 3].map(|corner| at as u32 * 2 - 2 + corner));
            }
        }
    }
}

impl Scene {
    /// Adds a node that leaves a trail as it moves.
    pub fn add_trail(&mut self, trail: Trail) -> NodeMut<'_> {
        self.add_component(trail)
    }

    /// The trail of a node from [`Scene::add_trail`], to change.
    pub fn trail_mut(&mut self, id: NodeId) -> Option<&mut Trail> {
        self.component_mut(id)
    }
}

impl Simulated for Trail {
    fn advance(&mut self, step: &TimeStep) {
        let points = &mut self.points;
        points.iter_mut().for_each(|point| point.age += step.seconds as f32);
        // One dead point is kept, for the tail to shrink towards.
        let alive = points.iter().take_while(|point| point.age < self.life).count();
        points.truncate(if alive == 0 && !self.is_open {
            0
        } else {
            (alive + 1).min(2 * POINTS - 1)
        });

        let position = step.to_world.translation;
        let is_laying = self.is_emitting && position.is_finite();
        if is_laying {
            let across =
                step.to_world.transform_vector3(self.axis.unwrap_or_default()).normalize_or_zero();
            let is_recent = |behind: &Point| behind.age - points[0].age < self.life / POINTS as f32;
            if self.is_open
                && points.front().is_some_and(|it| !it.is_start)
                && points.get(1).is_some_and(is_recent)
            {
                points.pop_front();
            }
            points.push_front(Point { position, across, age: 0.0, is_start: !self.is_open });
        }
        self.is_open = is_laying;
    }
}

fn empty_mesh() -> Mesh {
    Mesh::new(Geometry::new(Topology::Triangles, [])).expect("nothing is wrong with nothing")
}

impl Renderable for Trail {
    fn collect(&self, viewer: &Viewer, cache: &mut DrawCache, items: &mut Vec<DrawItem>) {
        let (mesh, to_world) = (cache.get_or(empty_mesh), viewer.to_world);
        let (eye, back) =
            (to_world.transform_point3(viewer.eye), to_world.transform_vector3(-viewer.forward));
        let towards_camera = |point| if viewer.lens.has_perspective { eye - point } else { back };
        if self.points.len() < 2
            || mesh.edit(|geometry| self.write(geometry, towards_camera)).is_err()
        {
            return;
        }
        let in_node = mesh.bounds().zip(crate::scene::inverse(&to_world));
        if in_node
            .is_some_and(|(bounds, to_node)| viewer.frustum.sees(&bounds.transformed(&to_node)))
        {
            let (mesh, material) = (mesh.clone(), self.material.clone());
            items.push(DrawItem { mesh, material, model: Affine3::IDENTITY, kind: ItemKind::Mesh });
        }
    }

    fn variants(&self, items: &mut Vec<DrawItem>) {
        let colors = [Color::WHITE, Color::TRANSPARENT].repeat(2);
        let like = Mesh::quad(Vec2::ONE).geometry().clone().with_colors(colors);
        items.extend(DrawItem::streamed_variant(like, &self.material));
    }
}

impl Component for Trail {
    fn noun(&self) -> &'static str {
        "a trail"
    }

    fn is_idle(&self) -> bool {
        self.points.len() < 2
    }

    fn as_simulated(&mut self) -> Option<&mut dyn Simulated> {
        Some(self)
    }
}
