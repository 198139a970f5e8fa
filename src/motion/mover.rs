//! A pose with inertia: pushed, slowed by friction, turned and locked.

use super::decay::Decay;
use super::{
    ANY, NOT_NEGATIVE, euler_rotation, heading_of, pitch_of, sanitized, seconds, set_world_pose,
    wrap_angle,
};
use crate::{Node, NodeId, Scene};
use glam::{BVec3, EulerRot, Mat3, Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, PI};

/// Below this many metres a second, a mover is at rest.
const REST: f32 = 1e-3;

/// One of three axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Axis {
    /// To the right.
    X,
    /// Upwards.
    Y,
    /// Backwards.
    Z,
}

/// One of the angles that a [`Mover`] looks by, which apply in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Angle {
    /// About the world's Y. 0 faces -Z, and a positive angle turns left.
    Heading,
    /// A positive angle raises the nose.
    Pitch,
    /// A positive angle banks left.
    Roll,
}

/// A way to go, by a [`Mover`]'s own orientation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Direction {
    /// Where it looks.
    Forward,
    /// Away from where it looks.
    Back,
    /// To its left, and level however it is rolled.
    Left,
    /// To its right, and level however it is rolled.
    Right,
    /// Along its up vector.
    Up,
    /// Against its up vector.
    Down,
}

/// One of the two velocities that a [`Mover`] keeps apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Velocity {
    /// The one that turns with it: +X is right, +Y up and -Z forward.
    Own,
    /// The one along the world's axes.
    World,
}

/// Something of a [`Mover`] that can be held still.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Lock {
    /// A coordinate in the world.
    Position(Axis),
    /// An angle.
    View(Angle),
}

impl Lock {
    fn index(self) -> usize {
        match self {
            Self::Position(axis) => axis as usize,
            Self::View(angle) => 3 + angle as usize,
        }
    }
}

/// Moves any node by acceleration and friction. It holds the pose, and `update` gives that to the
/// node. The calls chain.
///
/// ```
/// use palmlight::Scene;
/// use palmlight::motion::{Angle, Direction, Mover};
///
/// let mut scene = Scene::new();
/// let (ship, mut mover, dt) = (scene.add_node().id(), Mover::new(), 1.0 / 60.0);
/// mover.accelerate(Direction::Forward, 1.0).turn(Angle::Heading, 0.5 * dt);
/// mover.update(&mut scene, ship, dt);
/// assert!(mover.is_moving() && scene.node(ship).position().z < 0.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Mover {
    position: Vec3,
    /// By `Angle`.
    angles: Vec3,
    /// What `turn` has added since the last update.
    turning: Vec3,
    /// By `Velocity`, as are the pushes since the last update.
    velocities: [Vec3; 2],
    pushes: [Vec3; 2],
    acceleration: f32,
    friction: f32,
    pitch_limit: f32,
    locks: [bool; 6],
}

impl Default for Mover {
    fn default() -> Self {
        Self::new()
    }
}

impl Mover {
    /// A mover at rest at the origin, facing -Z.
    pub fn new() -> Self {
        Self {
            position: Vec3::ZERO,
            angles: Vec3::ZERO,
            turning: Vec3::ZERO,
            velocities: [Vec3::ZERO; 2],
            pushes: [Vec3::ZERO; 2],
            acceleration: 30.0,
            friction: 6.0,
            pitch_limit: FRAC_PI_2,
            locks: [false; 6],
        }
    }

    /// A mover at rest with a node's pose in the world.
    pub fn from_node(node: Node) -> Self {
        let (heading, pitch, roll) = node.world_rotation().to_euler(EulerRot::YXZ);
        let mut mover = Self::new();
        mover.warp(node.world_position()).set_angle(Angle::Heading, heading);
        mover.set_angle(Angle::Pitch, pitch).set_angle(Angle::Roll, roll);
        mover
    }

    /// Sets what a push of 1 gives, in m/s². The default is 30.
    #[must_use]
    pub fn with_acceleration(mut self, acceleration: f32) -> Self {
        self.set_acceleration(acceleration);
        self
    }

    /// Sets the drag, per second: the top speed is acceleration over friction. The default is 6.
    #[must_use]
    pub fn with_friction(mut self, friction: f32) -> Self {
        self.set_friction(friction);
        self
    }

    /// Sets how far it can look up or down. The default is π/2, and with π it can loop.
    #[must_use]
    pub fn with_pitch_limit(mut self, limit: f32) -> Self {
        self.pitch_limit = sanitized(limit, 0.0..=PI, self.pitch_limit);
        self.set_angle(Angle::Pitch, self.angle(Angle::Pitch));
        self
    }

    /// Changes the acceleration.
    pub fn set_acceleration(&mut self, acceleration: f32) -> &mut Self {
        self.acceleration = sanitized(acceleration, NOT_NEGATIVE, self.acceleration);
        self
    }

    /// Changes the friction.
    pub fn set_friction(&mut self, friction: f32) -> &mut Self {
        self.friction = sanitized(friction, NOT_NEGATIVE, self.friction);
        self
    }

    /// Holds a coordinate or an angle as it is, against every call but `unlock`.
    pub fn lock(&mut self, lock: Lock) -> &mut Self {
        self.locks[lock.index()] = true;
        match lock {
            Lock::Position(axis) => self.stop_along(Velocity::World, axis),
            Lock::View(_) => self,
        }
    }

    /// Lets it change again.
    pub fn unlock(&mut self, lock: Lock) -> &mut Self {
        self.locks[lock.index()] = false;
        self
    }

    /// Whether it is held.
    pub fn is_locked(&self, lock: Lock) -> bool {
        self.locks[lock.index()]
    }

    /// Where it is in the world.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// Jumps to a point, and keeps its velocities.
    pub fn warp(&mut self, point: Vec3) -> &mut Self {
        self.set_coordinate(Axis::X, point.x).set_coordinate(Axis::Y, point.y);
        self.set_coordinate(Axis::Z, point.z)
    }

    /// Jumps along one of the world's axes.
    pub fn set_coordinate(&mut self, axis: Axis, value: f32) -> &mut Self {
        if value.is_finite() && !self.is_locked(Lock::Position(axis)) {
            self.position[axis as usize] = value;
        }
        self
    }

    /// Pushes its own velocity throughout the next update, by `amount` times the acceleration.
    pub fn accelerate(&mut self, direction: Direction, amount: f32) -> &mut Self {
        let (axis, amount) = match direction {
            Direction::Forward => (Axis::Z, -amount),
            Direction::Back => (Axis::Z, amount),
            Direction::Left => (Axis::X, -amount),
            Direction::Right => (Axis::X, amount),
            Direction::Up => (Axis::Y, amount),
            Direction::Down => (Axis::Y, -amount),
        };
        self.push(Velocity::Own, axis, amount)
    }

    /// Pushes it along one of the world's axes throughout the next update.
    pub fn accelerate_along(&mut self, axis: Axis, amount: f32) -> &mut Self {
        self.push(Velocity::World, axis, amount)
    }

    fn push(&mut self, which: Velocity, axis: Axis, amount: f32) -> &mut Self {
        self.pushes[which as usize][axis as usize] += sanitized(amount, ANY, 0.0);
        self
    }

    /// How it moves through the world: both velocities together, less what the locks hold.
    pub fn velocity(&self) -> Vec3 {
        let [own, world] = self.velocities;
        self.unlocked(axes(self.angles) * own + world)
    }

    /// One of the two velocities, in its own axes.
    pub fn velocity_of(&self, which: Velocity) -> Vec3 {
        self.velocities[which as usize]
    }

    /// Whether it goes faster than a millimetre a second.
    pub fn is_moving(&self) -> bool {
        self.velocity().length() > REST
    }

    /// Zeroes both velocities.
    pub fn stop(&mut self) -> &mut Self {
        self.velocities = [Vec3::ZERO; 2];
        self
    }

    /// Zeroes one axis of one velocity.
    pub fn stop_along(&mut self, which: Velocity, axis: Axis) -> &mut Self {
        self.velocities[which as usize][axis as usize] = 0.0;
        self
    }

    /// One of its angles, from -π to π.
    pub fn angle(&self, angle: Angle) -> f32 {
        self.angles[angle as usize]
    }

    /// Sets an angle.
    pub fn set_angle(&mut self, angle: Angle, radians: f32) -> &mut Self {
        if radians.is_finite() && !self.is_locked(Lock::View(angle)) {
            let limit = self.pitch_limit;
            let is_limited = angle == Angle::Pitch && limit < PI;
            self.angles[angle as usize] =
                if is_limited { radians.clamp(-limit, limit) } else { wrap_angle(radians) };
            self.turning[angle as usize] = 0.0;
        }
        self
    }

    /// Adds to an angle. The next update moves it as if it had turned steadily through the frame.
    pub fn turn(&mut self, angle: Angle, radians: f32) -> &mut Self {
        let (before, so_far) = (self.angle(angle), self.turning[angle as usize]);
        self.set_angle(angle, before + radians);
        self.turning[angle as usize] = so_far + wrap_angle(self.angle(angle) - before);
        self
    }

    /// Sets the heading and pitch that face a point of the world.
    pub fn look_at(&mut self, point: Vec3) -> &mut Self {
        let Some(direction) = (point - self.position).try_normalize() else { return self };
        if direction.with_y(0.0) != Vec3::ZERO {
            self.set_angle(Angle::Heading, heading_of(direction));
        }
        self.set_angle(Angle::Pitch, pitch_of(direction))
    }

    /// Its rotation in the world.
    pub fn rotation(&self) -> Quat {
        euler_rotation(self.angles.x, self.angles.y, self.angles.z)
    }

    /// The unit vector that it looks along.
    pub fn forward(&self) -> Vec3 {
        self.rotation() * Vec3::NEG_Z
    }

    /// The unit vector through its top.
    pub fn up(&self) -> Vec3 {
        self.rotation() * Vec3::Y
    }

    /// Moves on by `dt` seconds, ends the pushes, and gives a node the pose.
    pub fn update(&mut self, scene: &mut Scene, node: NodeId, dt: f32) {
        self.advance(dt);
        set_world_pose(scene, node, self.position, self.rotation());
    }

    /// The angles half way through the turns since the last update.
    pub(super) fn midway(&self) -> Vec3 {
        self.angles - self.turning / 2.0
    }

    pub(super) fn advance(&mut self, dt: f32) {
        let dt = seconds(dt);
        let decay = Decay::new(self.friction, dt);
        let [own_push, world_push] = std::mem::take(&mut self.pushes);
        let pushes = [own_push, self.unlocked(world_push)];
        let [own, world] = [0, 1].map(|which| {
            let (before, gain) = (self.velocities[which], pushes[which] * self.acceleration * dt);
            let after = decay.of(before, gain);
            // Friction alone would never quite stop it.
            let rests = gain == Vec3::ZERO && decay.left < 1.0 && after.length() < REST;
            self.velocities[which] = if rests || !after.is_finite() { Vec3::ZERO } else { after };
            (before * decay.mean + gain * decay.mean_gain) * dt
        });
        self.warp(self.position + axes(self.midway()) * own + world);
        self.turning = Vec3::ZERO;
    }

    fn unlocked(&self, vector: Vec3) -> Vec3 {
        let [x, y, z, ..] = self.locks;
        Vec3::select(BVec3::new(x, y, z), Vec3::ZERO, vector)
    }
}

/// Where its own velocity points in the world. X is kept level.
fn axes(angles: Vec3) -> Mat3 {
    let rotation = euler_rotation(angles.x, angles.y, angles.z);
    Mat3::from_cols(Mat3::from_rotation_y(angles.x).x_axis, rotation * Vec3::Y, rotation * Vec3::Z)
}
