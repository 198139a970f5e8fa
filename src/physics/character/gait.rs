//! A character under way: its controls, and what a game can ask of it.

use super::Character;
use super::ground::Footing;
use super::locomotion::Motion;
use super::part::Touch;
use super::surroundings::Touches;
use crate::NodeId;
use crate::physics::convert::{is_sound, vec3, vector};
use crate::physics::events::{Change, Impact};
use crate::physics::{Contact, Physics};
use glam::Vec3;
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use smallvec::SmallVec;

/// The share of its upward speed that a jump keeps when it is cut.
const CUT: f32 = 0.5;

/// What a [`Character`] is doing, from [`Physics::gait`] and [`Physics::gait_mut`].
#[derive(Clone, Debug)]
pub struct Gait {
    pub(super) character: Character,
    pub(super) body: RigidBodyHandle,
    pub(super) least_level: f32,

    pub(super) wanted: Vec3,
    jump: Option<Jump>,
    is_cut: bool,
    pub(super) knock_back: Option<Vec3>,
    stunned_steps: u32,
    coyote_steps: u32,
    air_jumps: u32,
    /// Whether it is rising by a jump that can still be cut.
    is_jumping: bool,

    pub(super) motion: Motion,
    pub(super) footing: Option<Footing>,
    /// The speed at which it has landed in this step.
    pub(super) impact: f32,
    pub(super) touches: Touches,
    pub(super) is_crushed: bool,
    /// As they were last reported, with the ground first if there is any.
    contacts: SmallVec<[(RigidBodyHandle, Contact); 9]>,
    has_jumped: bool,
    landing_speed: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
struct Jump {
    height: f32,
    steps_left: u32,
}

fn steps(seconds: f32) -> u32 {
    (seconds / Physics::STEP + 0.5) as u32
}

impl Gait {
    pub(super) fn new(character: &Character, body: RigidBodyHandle) -> Self {
        Self {
            character: *character,
            body,
            // The allowance is for a slope of exactly that angle, and for a level floor's rounding.
            least_level: libm::cosf(character.max_slope) - 1e-4,
            wanted: Vec3::ZERO,
            jump: None,
            is_cut: false,
            knock_back: None,
            stunned_steps: 0,
            coyote_steps: 0,
            air_jumps: character.air_jumps,
            is_jumping: false,
            motion: Motion::default(),
            footing: None,
            impact: 0.0,
            touches: Touches::new(),
            is_crushed: false,
            contacts: SmallVec::new(),
            has_jumped: false,
            landing_speed: None,
        }
    }

    /// Sets the velocity that it tries for, until the next call. Y is ignored, and so is a velocity
    /// that is not finite.
    pub fn walk(&mut self, velocity: Vec3) -> &mut Self {
        if is_sound(velocity) {
            self.wanted = velocity.with_y(0.0);
        }
        self
    }

    /// Jumps this many metres high: from the ground, within its coyote time, or by an air jump.
    /// Otherwise it does so if it lands within its jump buffer. Call it once for each press.
    pub fn jump(&mut self, height: f32) -> &mut Self {
        if height > 0.0 {
            let steps_left = steps(self.character.jump_buffer);
            (self.jump, self.is_cut) = (Some(Jump { height: height.min(1e3), steps_left }), false);
        }
        self
    }

    /// Cuts the latest jump short, so that it rises a quarter as far as it still would. Call it when
    /// the button is let go, or in each frame that it is not held.
    pub fn cut_jump(&mut self) -> &mut Self {
        self.is_cut = true;
        self
    }

    /// Throws it at a velocity, and takes away its walking and jumping for some seconds.
    pub fn knock_back(&mut self, velocity: Vec3, seconds: f32) -> &mut Self {
        if is_sound(velocity) {
            (self.knock_back, self.stunned_steps) = (Some(velocity), steps(seconds));
            self.is_jumping = false;
        }
        self
    }

    /// Whether it stands on something. It does not on too steep a slope.
    pub fn is_grounded(&self) -> bool {
        self.footing.is_some()
    }

    /// What it stands on, with the normal there.
    pub fn ground(&self) -> Option<Contact> {
        self.contacts().next().filter(|_| self.is_grounded())
    }

    /// Whether it is squeezed between bodies, with no way out. The one that moves goes on through it.
    pub fn is_crushed(&self) -> bool {
        self.is_crushed
    }

    /// Whether it jumped in the last [`advance`](Physics::advance): a cue for a sound.
    pub fn has_jumped(&self) -> bool {
        self.has_jumped
    }

    /// How fast it came down, if it landed in the last [`advance`](Physics::advance).
    pub fn landing_speed(&self) -> Option<f32> {
        self.landing_speed
    }

    /// How many times it can still jump in the air before it lands.
    pub fn air_jumps_left(&self) -> u32 {
        self.air_jumps
    }

    pub(in crate::physics) fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.contacts.iter().map(|(_, contact)| *contact)
    }

    pub(in crate::physics) fn begin_frame(&mut self) {
        (self.has_jumped, self.landing_speed) = (false, None);
    }

    pub(in crate::physics) fn ground_body(&self) -> Option<RigidBodyHandle> {
        self.footing.map(|footing| footing.body)
    }

    /// Counts a step off a knock-back, and says whether the controls work in it.
    pub(super) fn take_control(&mut self) -> bool {
        let is_stunned = self.stunned_steps > 0;
        self.stunned_steps -= u32::from(is_stunned);
        !is_stunned
    }

    pub(super) fn touch_down(&mut self, footing: Footing, speed: f32) {
        (self.footing, self.impact) = (Some(footing), speed);
        self.landing_speed = Some(self.landing_speed.unwrap_or(0.0).max(speed));
        (self.air_jumps, self.is_jumping) = (self.character.air_jumps, false);
    }

    /// Leaves the ground other than by walking off it, so with no coyote time.
    pub(super) fn take_off(&mut self) {
        (self.footing, self.coyote_steps, self.is_jumping) = (None, 0, false);
    }

    /// Gives the upward speed after any jump or cut. `climbing` is what a slope adds to it.
    pub(super) fn apply_jumps(
        &mut self,
        mut rising: f32,
        climbing: f32,
        gravity: f32,
        has_control: bool,
    ) -> f32 {
        if self.is_grounded() {
            self.coyote_steps = steps(self.character.coyote_time) + 1;
        }
        let has_footing = self.coyote_steps > 0;
        self.coyote_steps -= u32::from(has_footing);
        // A sinking platform takes nothing from a jump.
        let lift = self.motion.carried.y.max(0.0);
        if let Some(jump) =
            self.jump.take_if(|_| has_control && (has_footing || self.air_jumps > 0))
        {
            let speed = (2.0 * jump.height * gravity).max(0.0).sqrt();
            self.air_jumps -= u32::from(!has_footing);
            // Running up a slope would otherwise swallow the jump.
            rising = if has_footing {
                lift + speed.max(climbing + speed / 2.0)
            } else {
                rising.max(speed)
            };
            self.take_off();
            (self.has_jumped, self.is_jumping) = (true, true);
        }
        self.jump =
            self.jump.and_then(|it| Some(Jump { steps_left: it.steps_left.checked_sub(1)?, ..it }));
        if self.is_jumping && self.is_cut && self.jump.is_none() {
            self.is_jumping = false;
            rising -= (rising - lift).max(0.0) * (1.0 - CUT);
        }
        rising
    }

    /// Tells of the bodies that it has begun and ceased to touch in this step.
    pub(super) fn report(
        &mut self,
        world: &PhysicsWorld,
        node: impl Fn(RigidBodyHandle) -> NodeId,
        mut tell: impl FnMut([RigidBodyHandle; 2], Change),
    ) {
        let old = std::mem::take(&mut self.contacts);
        let has = |list: &[(RigidBodyHandle, Contact)], body| list.iter().any(|it| it.0 == body);
        let ground = self.footing.map(|Footing { body, point, normal, .. }| Touch {
            body,
            gap: 0.0,
            point,
            normal,
        });
        // A contact ends further off than it begins, or it would chatter.
        let begins = self.character.radius / 100.0;
        for &Touch { body, gap, point, normal } in ground.iter().chain(&self.touches) {
            let is_ground =
                ground.is_some_and(|it| it.body == body && normal.y >= self.least_level);
            if gap > begins && !has(&old, body) || is_ground && !self.contacts.is_empty() {
                continue;
            }
            if !has(&old, body) && !has(&self.contacts, body) {
                let surface = vec3(world.bodies[body].velocity_at_point(vector(point)));
                let speed = (surface - self.motion.approach).dot(normal).max(0.0);
                tell([body, self.body], Change::Began(Impact { speed, point, normal }));
            }
            self.contacts.push((body, Contact { node: node(body), point, normal }));
        }
        for (at, &(body, _)) in old.iter().enumerate() {
            if !has(&self.contacts, body) && !has(&old[..at], body) && world.bodies.contains(body) {
                tell([body, self.body], Change::Ended);
            }
        }
    }
}
