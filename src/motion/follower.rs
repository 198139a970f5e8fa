//! Moving a node along a path.

use super::{ANY, Path, sanitized, seconds, set_world_pose};
use crate::{NodeId, Scene, math};
use glam::Vec3;

/// Nearer than this many metres, the direction to a point is mostly rounding error.
const MIN_LOOK_DISTANCE: f32 = 0.01;

/// What a [`Follower`] turns its node's -Z to. Without a way to that, it looks along the path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Gaze {
    /// The point of the path this many metres further on its way. 0 looks straight along it.
    Ahead(f32),
    /// A point of the world.
    Point(Vec3),
    /// A node, wherever it goes.
    Node(NodeId),
}

/// Moves a node along a [`Path`] at a constant speed, and keeps it upright.
///
/// ```
/// # use palmlight::{motion::*, outdoors::*, *};
/// # let mut scene = Scene::new();
/// # let [camera, car, ground] = [(); 3].map(|()| scene.add_node().id());
/// let path = Path::open(&[Vec3::ZERO, Vec3::X * 10.0])?;
/// let mut follower = Follower::new(&path, 2.0).with_gaze(Gaze::Node(car));
/// follower.update(&mut scene, camera, 0.25);
/// assert_eq!(follower.distance(), 0.5);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Follower {
    path: Path,
    speed: f32,
    gaze: Gaze,
    /// In an `f32`, slow steps far along a path would round to another speed.
    distance: f64,
}

impl Follower {
    /// A follower at the start of a path. The speed is in m/s, and a negative one goes backwards.
    pub fn new(path: &Path, speed: f32) -> Self {
        let speed = sanitized(speed, ANY, 0.0);
        Self { path: path.clone(), speed, gaze: Gaze::Ahead(0.0), distance: 0.0 }
    }

    /// Sets what it looks at. The default is straight along the path.
    #[must_use]
    pub fn with_gaze(self, gaze: Gaze) -> Self {
        Self { gaze, ..self }
    }

    /// Changes what it looks at.
    pub fn set_gaze(&mut self, gaze: Gaze) -> &mut Self {
        self.gaze = gaze;
        self
    }

    /// Changes the speed.
    pub fn set_speed(&mut self, speed: f32) -> &mut Self {
        self.speed = sanitized(speed, ANY, self.speed);
        self
    }

    /// Jumps to a distance along the path.
    pub fn set_distance(&mut self, distance: f32) -> &mut Self {
        self.distance = self.path.within(sanitized(distance, ANY, self.distance()).into());
        self
    }

    /// How far along the path it is, from 0 to the length.
    pub fn distance(&self) -> f32 {
        self.distance as f32
    }

    /// Whether it has reached the end of an open path that it was heading for.
    pub fn is_finished(&self) -> bool {
        let end = if self.speed < 0.0 { 0.0 } else { self.path.length() };
        !self.path.is_closed() && self.distance() == end
    }

    /// Moves on by `dt` seconds and places the node.
    pub fn update(&mut self, scene: &mut Scene, node: NodeId, dt: f32) {
        let step = f64::from(self.speed) * f64::from(seconds(dt));
        self.distance = self.path.within(self.distance + step);
        let Some(right) = scene.get(node).map(|node| node.right()) else { return };

        let (distance, way) = (self.distance(), if self.speed < 0.0 { -1.0 } else { 1.0 });
        let position = self.path.point(distance);
        let focus = match self.gaze {
            Gaze::Ahead(metres) => {
                Some(self.path.point(distance + sanitized(metres, ANY, 0.0) * way))
            }
            Gaze::Point(point) => Some(point),
            Gaze::Node(target) => scene.get(target).map(|target| target.world_position()),
        };
        let facing = |direction| math::facing(direction, Vec3::Y, right);
        let sight =
            focus.map(|focus| focus - position).filter(|to| to.length() > MIN_LOOK_DISTANCE);
        let rotation =
            sight.and_then(facing).or_else(|| facing(self.path.direction(distance) * way));
        set_world_pose(scene, node, position, rotation.unwrap_or_default());
    }
}
