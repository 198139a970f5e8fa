//! A figure that walks: an upright cylinder, held a step above the ground that rays find.
//!
//! Rapier's own controller is kinematic, so nothing would push it and no wall would report it.

use super::body::{Role, within};
use super::convert::{Pose, is_sound, vec3, vector};
use super::tie::Pilot;
use super::{Body, Physics, Skin};
use crate::{NodeId, Ray, Result, Scene};
use glam::{Quat, Vec3};
use rapier3d::prelude::{PhysicsWorld, QueryFilter, RigidBodyHandle};

/// Where the ground is felt for, as shares of the radius.
const FEELERS: [(f32, f32); 5] = [(0.0, 0.0), (0.9, 0.0), (-0.9, 0.0), (0.0, 0.9), (0.0, -0.9)];
/// The share of a stair that is climbed in one step of time.
const EASING: f32 = 0.3;
/// The share of its acceleration that it has in the air.
const AIR_CONTROL: f32 = 0.3;
/// A jump that is asked for this many steps before landing still happens.
const JUMP_MEMORY: u32 = 6;

/// A description for [`Physics::add_character`]. Its feet are at its node, and it faces -Z.
///
/// ```
/// use palmlight::physics::{Character, Physics};
/// use palmlight::{Scene, Vec3};
///
/// let (mut scene, mut physics) = (Scene::new(), Physics::new());
/// let hero = scene.add_node().id();
/// physics.add_character(&scene, hero, &Character::new(0.3, 1.8))?;
/// physics.gait_mut(hero).unwrap().walk(Vec3::NEG_Z * 4.0).jump(1.0);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Character {
    radius: f32,
    height: f32,
    step_height: f32,
    max_slope: f32,
    mass: f32,
    acceleration: f32,
    turn_rate: f32,
}

impl Character {
    /// A character of this size in metres, whatever its node's scale.
    pub fn new(radius: f32, height: f32) -> Self {
        let step_height = height / 5.0;
        let (max_slope, mass, acceleration, turn_rate) = (0.8, 70.0, 40.0, 12.0);
        Self { radius, height, step_height, max_slope, mass, acceleration, turn_rate }
    }

    /// Sets the highest stair that it walks up or down, which starts at a fifth of its height.
    #[must_use]
    pub fn with_step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// Sets the steepest ground that it can stand on, which starts at 0.8 radians.
    #[must_use]
    pub fn with_max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Sets the mass, which starts at 70 kg. It decides what it can push, and what pushes it.
    #[must_use]
    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Sets how quickly it starts and stops, which is at first 40 m/s². Less is like ice.
    #[must_use]
    pub fn with_acceleration(self, acceleration: f32) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets how fast it turns to face the way it walks, which starts at 12 radians a second. With
    /// 0, the game turns the node.
    #[must_use]
    pub fn with_turn_rate(self, turn_rate: f32) -> Self {
        Self { turn_rate, ..self }
    }

    fn check(&self) -> Result<()> {
        within("radius", self.radius, 0.01, 100.0)?;
        within("height", self.height, 0.05, 100.0)?;
        within("step's height", self.step_height, self.height / 50.0, self.height * 0.75)?;
        within("steepest slope", self.max_slope, 0.0, 1.4)?;
        within("acceleration", self.acceleration, 0.0, 1e4)?;
        within("turn rate", self.turn_rate, 0.0, 1e4)
    }

    /// The height of the cylinder's middle.
    fn waist(&self) -> f32 {
        self.height.midpoint(self.step_height)
    }
}

/// What a [`Character`] is doing, from [`Physics::gait`] and [`Physics::gait_mut`].
#[derive(Clone, Debug)]
pub struct Gait {
    character: Character,
    wanted: Vec3,
    jump: Option<Jump>,
    is_grounded: bool,
    /// The velocity of what it last stood on.
    carried: Vec3,
}

#[derive(Clone, Copy, Debug)]
struct Jump {
    height: f32,
    steps_left: u32,
}

#[derive(Clone, Copy)]
struct Footing {
    body: RigidBodyHandle,
    /// How far it is below the feet.
    gap: f32,
    normal: Vec3,
}

impl Gait {
    /// Sets the velocity that it tries for, until the next call. Y is ignored, and so is a velocity
    /// that is not finite.
    pub fn walk(&mut self, velocity: Vec3) -> &mut Self {
        if is_sound(velocity) {
            self.wanted = velocity.with_y(0.0);
        }
        self
    }

    /// Jumps this many metres high, if it is on the ground or lands within a tenth of a second.
    pub fn jump(&mut self, height: f32) -> &mut Self {
        if height > 0.0 {
            self.jump = Some(Jump { height: height.min(1e3), steps_left: JUMP_MEMORY });
        }
        self
    }

    /// Whether it stands on something. It does not on too steep a slope.
    pub fn is_grounded(&self) -> bool {
        self.is_grounded
    }

    /// Sets the body's velocity for one step.
    pub(super) fn step(&mut self, world: &mut PhysicsWorld, handle: RigidBodyHandle) {
        let body = &world.bodies[handle];
        let (pose, velocity) = (Pose::from(body.position()), vec3(body.linvel()));
        let was_grounded = self.is_grounded;
        let fall = -velocity.y * Physics::STEP;
        let (footing, cliff) = self.feel(world, handle, pose.position, fall);
        let footing = footing.map(|footing| {
            (footing, vec3(world.bodies[footing.body].velocity_at_point(vector(pose.position))))
        });
        let footing = footing.filter(|(footing, carried)| {
            let closing = fall + carried.y * Physics::STEP;
            was_grounded || (closing >= 0.0 && footing.gap <= closing)
        });

        // What it stands on takes it along at once, so only its own part of the motion is eased.
        let own = (velocity - self.carried).with_y(0.0);
        let grip = if footing.is_some() { 1.0 } else { AIR_CONTROL };
        let most = self.character.acceleration * grip * Physics::STEP;
        let mut push = (self.wanted - own).clamp_length_max(most);
        if let (None, Some(downhill)) = (footing, cliff) {
            push -= downhill * push.dot(downhill).min(0.0);
        }
        let own = own + push;
        let mut rise = match footing {
            Some((Footing { gap, normal, .. }, carried)) => {
                self.carried = carried;
                let share = if was_grounded { EASING } else { 1.0 };
                carried.y - own.dot(normal) / normal.y - gap * share / Physics::STEP
            }
            // Or the top of a stair would throw it up.
            None if was_grounded => velocity.y.min(self.carried.y),
            None => velocity.y,
        };

        self.is_grounded = footing.is_some();
        if let Some(Jump { height, .. }) = self.jump.take_if(|_| self.is_grounded) {
            rise = self.carried.y + (2.0 * height * -world.gravity.y).max(0.0).sqrt();
            self.is_grounded = false;
        }
        self.jump = self
            .jump
            .and_then(|jump| Some(Jump { steps_left: jump.steps_left.checked_sub(1)?, ..jump }));

        let body = &mut world.bodies[handle];
        body.set_gravity_scale(if self.is_grounded { 0.0 } else { 1.0 }, true);
        body.set_linvel(vector((self.carried + own).with_y(rise)), true);
        if let Some(rotation) = self.turned(pose.rotation) {
            body.set_position(Pose { rotation, ..pose }.into(), true);
        }
    }

    /// The highest ground that would bear it, and the way down any that is too steep.
    fn feel(
        &self,
        world: &PhysicsWorld,
        own: RigidBodyHandle,
        feet: Vec3,
        fall: f32,
    ) -> (Option<Footing>, Option<Vec3>) {
        let Character { radius, step_height, max_slope, .. } = self.character;
        let (waist, least_level) = (self.character.waist(), libm::cosf(max_slope));
        let filter = QueryFilter::new().exclude_rigid_body(own);
        let (mut footing, mut cliff) = (None::<Footing>, None);
        for (x, z) in FEELERS {
            let aside = Vec3::new(x, 0.0, z) * radius;
            let ray = Ray::new(feet + aside.with_y(waist), Vec3::NEG_Y);
            let found = super::cast(world, ray, waist + step_height.max(fall), filter);
            let Some(found) = found.filter(|found| found.distance > 0.0) else { continue };
            let normal = found.normal;
            if normal.y < least_level {
                cliff = normal.with_y(0.0).try_normalize();
                continue;
            }
            // A feeler that is uphill counts as its slope would be beneath the middle.
            let gap = found.distance - waist - (aside.dot(normal) / normal.y).min(0.0);
            if footing.is_none_or(|best| gap < best.gap) {
                footing = Some(Footing { body: found.body, gap, normal });
            }
        }
        (footing, cliff)
    }

    fn turned(&self, rotation: Quat) -> Option<Quat> {
        let ahead = self.wanted.try_normalize().filter(|_| self.character.turn_rate > 0.0)?;
        let goal = Quat::from_rotation_y(libm::atan2f(-ahead.x, -ahead.z));
        Some(rotation.rotate_towards(goal, self.character.turn_rate * Physics::STEP).normalize())
    }
}

impl Physics {
    /// Makes a node a character, in place of any body that it had. It is a dynamic body that stays
    /// upright: it slides along walls, climbs stairs and slopes, rides lifts and pushes what is light.
    pub fn add_character(
        &mut self,
        scene: &Scene,
        node: NodeId,
        character: &Character,
    ) -> Result<()> {
        character.check()?;
        let skin = Skin::cylinder(character.radius, character.height - character.step_height);
        let body = Body::dynamic(skin.with_position(Vec3::Y * character.waist()));
        let body = body.with_mass(character.mass).with_friction(0.0).with_locked_rotation();
        let tie = self.insert(scene, node, Role::Dynamic, |_| body.build(Vec3::ONE))?;
        let (wanted, carried) = Default::default();
        let gait = Gait { character: *character, wanted, jump: None, is_grounded: false, carried };
        tie.pilot = Some(Pilot::Gait(Box::new(gait)));
        Ok(())
    }

    /// The state of a node's character, if it is one.
    pub fn gait(&self, node: NodeId) -> Option<&Gait> {
        let Some(Pilot::Gait(gait)) = &self.tie(node)?.pilot else { return None };
        Some(gait)
    }

    /// The same, to control.
    pub fn gait_mut(&mut self, node: NodeId) -> Option<&mut Gait> {
        let Some(Pilot::Gait(gait)) = &mut self.tie_mut(node)?.pilot else { return None };
        Some(gait)
    }
}
