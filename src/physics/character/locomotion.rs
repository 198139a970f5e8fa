//! One step of a character: walking or flying, and then being carried and shoved.

use super::Gait;
use super::ground::{Footing, Landing};
use super::part::{Bulk, Touch};
use super::slide::{MOST_PLANES, Stride, constrain, is_solid, keep_distinct, rise};
use super::surroundings::Surroundings;
use crate::physics::Physics;
use crate::physics::convert::{Pose, vec3, vector};
use crate::physics::sync::publish;
use glam::{Quat, Vec3};
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use smallvec::SmallVec;

const STEP: f32 = Physics::STEP;
/// Rapier's own limit.
const MAX_SPEED: f32 = Physics::MAX_SPEED;
/// The share of a stair that the feet have still to climb after a step.
const EASING: f32 = 0.7;
/// A fast walk is cut into strides of a radius, so that it finds each stair.
const MOST_STRIDES: f32 = 16.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Motion {
    /// The capsule's lowest point.
    base: Vec3,
    /// Where its node is. `None` before the first step.
    feet: Option<Vec3>,
    /// The height that the feet are easing to, and how far above it they are.
    sole: f32,
    lag: f32,
    rotation: Quat,
    velocity: Vec3,
    /// The velocity of what it last stood on.
    pub carried: Vec3,
    /// The share of this step that it has spent on the ground.
    grounded_share: f32,
    /// The velocity before this step's collisions.
    pub approach: Vec3,
    /// The velocity that the solver is given.
    launched: Vec3,
}

impl Gait {
    /// Walks or flies for one step, against the world as it stands.
    pub(super) fn advance(&mut self, around: &mut Surroundings) {
        let body = &around.world.bodies[self.body];
        let pose = Pose::from(body.position());
        let gravity = vec3(around.world.gravity) * self.character.gravity_scale;
        let mut velocity =
            self.knock_back.take().unwrap_or(vec3(body.linvel())).clamp_length_max(MAX_SPEED);
        if self.motion.feet != Some(pose.position) {
            self.warp(around, pose.position, velocity);
        } else if self.is_grounded() {
            if velocity.y - self.motion.velocity.y.max(self.motion.carried.y) > -gravity.y * STEP {
                self.take_off();
            }
        } else if (velocity.y - self.motion.velocity.y).abs() > -gravity.y * STEP {
            // It has been thrown, so there is no jump left to cut.
            self.take_off();
        }
        self.impact = 0.0;

        let has_control = self.take_control();
        let own = self.steered((velocity - self.motion.carried).with_y(0.0), has_control);
        let climbing = self.footing.map_or(0.0, |footing| rise(footing.normal, own));
        let rising = self.apply_jumps(velocity.y, climbing, -gravity.y, has_control);
        velocity = (own + self.motion.carried).with_y(rising);
        self.motion.rotation = if has_control { self.turned(pose.rotation) } else { pose.rotation };
        self.motion.approach = velocity;

        let (start, reach) = (self.motion.base, self.character.step_height + around.most_hover());
        let (min, max) = around.span(start, start + velocity * STEP, around.slop * 8.0);
        around.cover((min - Vec3::Y * (reach + own.length() * STEP * 2.0), max));
        let smooth_rise = if self.is_grounded() {
            self.motion.grounded_share = 1.0;
            self.walk_for(around, own, STEP);
            self.motion.launched =
                (self.motion.base - start).with_y(0.0) / STEP + self.motion.carried;
            None
        } else {
            Some(self.fly(around, velocity, gravity))
        };
        (self.touches, self.is_crushed) = around.depenetrate(&mut self.motion.base, false);
        self.ease_feet(around, start, smooth_rise);
    }

    /// Begins afresh where the game has put it.
    fn warp(&mut self, around: &mut Surroundings, feet: Vec3, velocity: Vec3) {
        self.take_off();
        self.motion = Motion { base: feet, sole: feet.y, ..Motion::default() };
        self.touches = around.depenetrate(&mut self.motion.base, true).0;
        let (base, slop) = (self.motion.base, around.slop);
        let heights = feet.y.min(base.y) - slop..base.y + slop;
        self.footing =
            around.footing(base, heights, [base.y + slop; 2]).filter(|_| velocity.y <= 0.0);
        self.motion.sole = self.footing.map_or(base.y, |footing| footing.height);
    }

    /// Its level velocity over its ground, after a step of trying for the one that is wanted.
    fn steered(&self, own: Vec3, has_control: bool) -> Vec3 {
        let grip = match (has_control, self.is_grounded()) {
            (false, _) => return own,
            (true, true) => 1.0,
            (true, false) => self.character.air_control,
        };
        let mut push =
            (self.wanted - own).clamp_length_max(self.character.acceleration * grip * STEP);
        // Pushing against a steep slope must not hold it there.
        if !self.is_grounded() && self.motion.velocity.y <= 0.0 {
            for touch in self.touches.iter().filter(|touch| touch.normal.y > 0.01) {
                let downhill = touch.normal.with_y(0.0).normalize_or_zero();
                push -= downhill * push.dot(downhill).min(0.0);
            }
        }
        own + push
    }

    fn turned(&self, rotation: Quat) -> Quat {
        let most = self.character.turn_rate * STEP;
        let Some(ahead) = self.wanted.try_normalize().filter(|_| most > 0.0) else {
            return rotation;
        };
        if (rotation * Vec3::NEG_Z).abs_diff_eq(ahead, 1e-4) {
            return rotation;
        }
        let goal = Quat::from_rotation_y(libm::atan2f(-ahead.x, -ahead.z));
        rotation.rotate_towards(goal, most).normalize()
    }

    fn walk_for(&mut self, around: &mut Surroundings, mut own: Vec3, seconds: f32) {
        let strides =
            (own.length() * seconds / self.character.radius).ceil().clamp(1.0, MOST_STRIDES);
        for _ in 0..strides as u32 {
            let level = own * (seconds / strides);
            let walls = match self.footing {
                Some(footing) => self.take_stride(around, footing, level),
                None => {
                    let Stride { end, walls, .. } = around.stride(self.motion.base, level, Vec3::Y);
                    self.motion.base = end;
                    walls
                }
            };
            own = constrain(own, &walls);
        }
        // It leaves the top of a ramp level, or a stair would throw it up.
        let climbing = self.footing.map_or(0.0, |footing| rise(footing.normal, own));
        self.motion.velocity = self.motion.carried + own.with_y(climbing);
    }

    /// Returns the walls that have stopped it.
    fn take_stride(
        &mut self,
        around: &mut Surroundings,
        from: Footing,
        level: Vec3,
    ) -> SmallVec<[Vec3; MOST_PLANES]> {
        let start = self.motion.base;
        let highest = from.height + self.character.step_height + around.slop;
        let stride = around.stride(start, level, from.normal);
        if stride.lowest_wall <= highest.max(start.y + self.character.radius + around.slop)
            && let Some((footing, stepped)) = self.step_up(around, from, level, stride.end)
        {
            (self.footing, self.motion.base) = (Some(footing), stepped.end);
            return stepped.walls;
        }
        let mut base = stride.end;
        let drop = self.character.step_height + level.length() * steepness(around);
        let lowest = from.height.min(base.y) - drop - around.slop;
        let (lip, level_with) = (base.y + around.lip(), from.height + around.slop);
        let footing = around.footing(base, lowest..lip, [highest, level_with]);
        self.footing = match around.land(&mut base, footing, lowest) {
            Landing::Stands(footing) => Some(footing),
            // A long slide, as off a log, is left to gravity.
            Landing::Steep(_) => around.settle(&mut base, lowest).filter(|_| {
                (base - stride.end).with_y(0.0).length() <= level.length() + around.slop * 8.0
            }),
            Landing::Nothing => around.wedged(stride.end).inspect(|_| base = stride.end),
        };
        self.motion.base = if self.is_grounded() { base } else { stride.end };
        self.footing = self.footing.or_else(|| around.kept_footing(from, start, stride.end));
        stride.walls
    }

    /// Up, along and down again, if that gets it further than `blocked` and on to ground.
    fn step_up(
        &self,
        around: &mut Surroundings,
        from: Footing,
        level: Vec3,
        blocked: Vec3,
    ) -> Option<(Footing, Stride)> {
        let (start, step, slop) = (self.motion.base, self.character.step_height, around.slop);
        let (lowest, highest) = (from.height - slop * 2.0, from.height + step + slop);
        let up = Vec3::Y * (highest - start.y).max(0.0);
        let raised = start + up * around.sweep(start, up, is_solid).0;
        let mut stride = around.stride(raised, level, Vec3::Y);
        let gains = |end: Vec3| (end - blocked).dot(level) > level.length_squared() * 0.01;
        if !gains(stride.end) {
            return None;
        }
        let highest = highest.min(raised.y + slop);
        let footing = around.footing(stride.end, lowest..highest, [highest, lowest]);
        let footing = match around.land(&mut stride.end, footing, lowest) {
            Landing::Stands(footing) => Some(footing).filter(|it| it.point.y <= highest + slop),
            Landing::Steep(Touch { point, normal, .. }) if point.y <= highest => {
                // It may be part of the way up a kerb that is not square, and still has its old footing.
                let inwards = -normal.with_y(0.0).normalize_or_zero();
                let ahead = point + inwards * (highest - point.y) / steepness(around).max(1.0);
                let top = around.footing(ahead, point.y - slop..highest, [highest, lowest]);
                top.map(|_| from).or_else(|| around.settle(&mut stride.end, lowest))
            }
            Landing::Steep(_) => around.settle(&mut stride.end, lowest),
            Landing::Nothing => None,
        };
        footing.filter(|_| gains(stride.end)).map(|footing| (footing, stride))
    }

    /// Returns how far it has risen in flight.
    fn fly(&mut self, around: &mut Surroundings, velocity: Vec3, gravity: Vec3) -> f32 {
        let (start, least_level) = (self.motion.base, around.least_level);
        let mut motion = (velocity + gravity * (STEP / 2.0)) * STEP;
        let (mut velocity, mut time_left) = (velocity + gravity * STEP, 1.0);
        let mut normals = SmallVec::<[Vec3; MOST_PLANES]>::new();
        self.motion.approach = velocity;
        loop {
            let before = self.motion.base;
            let (free, touch) = around.sweep(before, motion, |part, normal| {
                part.bulk == Bulk::Solid || normal.y >= least_level
            });
            self.motion.base += motion * free;
            let flown = self.motion.base - start;
            self.motion.launched = flown / STEP;
            time_left *= 1.0 - free;
            if let Some((footing, carried)) = self.landing(around, before.y, touch, velocity) {
                self.touch_down(footing, (carried.y - self.motion.approach.y).max(0.0));
                let own = (velocity - self.motion.carried).with_y(0.0);
                (self.motion.carried, self.motion.grounded_share) = (carried, time_left);
                self.walk_for(around, own, time_left * STEP);
                self.motion.launched =
                    (self.motion.base - start).with_y(0.0) / STEP + carried * time_left;
                return flown.y;
            }
            let Some(touch) = touch else { break };
            normals.push(touch.normal);
            let surface = around.velocity_of(touch.body, touch.point);
            velocity = surface + deflect(velocity - surface, &normals, least_level);
            motion = deflect(motion * (1.0 - free), &normals, least_level);
            if normals.len() == MOST_PLANES {
                break;
            }
        }
        self.motion.velocity = velocity;
        self.motion.base.y - start.y
    }

    /// Puts it on any ground that it has just come down to, and gives that with its velocity.
    fn landing(
        &mut self,
        around: &mut Surroundings,
        from: f32,
        touch: Option<Touch>,
        velocity: Vec3,
    ) -> Option<(Footing, Vec3)> {
        let mut base = self.motion.base;
        let hover = if touch.is_some() { around.most_hover() + around.slop } else { 0.0 };
        let (lowest, highest) =
            (base.y - hover - around.slop / 4.0, from.max(base.y) + around.lip());
        let footing = around.footing(base, lowest..highest, [highest; 2]);
        let footing = match touch {
            Some(Touch { body, point, normal, .. }) if around.is_walkable(normal) => {
                footing.or(Some(Footing { body, point, normal, height: base.y }))
            }
            _ => footing,
        };
        let landed = footing.map(|footing| around.land(&mut base, Some(footing), lowest));
        let footing = match landed {
            Some(Landing::Stands(footing)) => footing,
            // The solver stops it on dynamic bodies, where no sweep does.
            _ if touch.is_some() || velocity.y <= 0.0 => {
                base = self.motion.base;
                around.wedged(base)?
            }
            _ => return None,
        };
        let carried = around.velocity_of(footing.body, base);
        ((velocity - carried).dot(footing.normal) <= 0.0).then(|| {
            self.motion.base = base;
            (footing, carried)
        })
    }

    /// The capsule takes a stair at once, and the feet follow it over a few steps.
    fn ease_feet(&mut self, around: &Surroundings, start: Vec3, flown: Option<f32>) {
        let motion = &mut self.motion;
        let lowest = motion.base.y - around.most_hover() - around.slop * 2.0;
        let sole = self.footing.map_or(motion.base.y, |footing| footing.height.max(lowest));
        let most = (motion.base - start).with_y(0.0).length() * steepness(around) + around.slop;
        let jolt = sole - motion.sole - flown.unwrap_or(0.0);
        let jolt = if flown.is_some() { jolt } else { jolt - jolt.clamp(-most, most) };
        let mut lag = (motion.lag - jolt) * EASING;
        if motion.base.y < start.y - around.slop / 4.0 {
            // They never rise while the capsule sinks.
            lag = lag.min(motion.sole + motion.lag - sole);
        }
        (motion.sole, motion.lag) = (sole, if lag.abs() < around.slop / 50.0 { 0.0 } else { lag });
    }

    #[cfg(test)]
    pub(in crate::physics) fn base(&self) -> Vec3 {
        self.motion.base
    }

    fn feet(&self) -> Vec3 {
        self.motion.base.with_y(self.motion.sole + self.motion.lag)
    }

    /// Where the solver will leave it, unless it meets something.
    fn destination(&self) -> Vec3 {
        let share = if self.is_grounded() { self.motion.grounded_share } else { 0.0 };
        self.feet() + self.motion.carried * (share * STEP)
    }

    pub(super) fn launch_body(&self, world: &mut PhysicsWorld) {
        let body = &mut world.bodies[self.body];
        body.set_translation(vector(self.destination() - self.motion.launched * STEP), true);
        body.set_linvel(vector(self.motion.launched), true);
    }

    /// Takes in what dynamic bodies have done to it, and goes with its ground, whose poses before and
    /// after the step are given if it can move.
    pub(super) fn follow_solver(
        &mut self,
        around: &mut Surroundings,
        ground: Option<(Pose, Pose)>,
    ) {
        let body = &around.world.bodies[self.body];
        let free = if self.is_grounded() { Vec3::new(1.0, 0.0, 1.0) } else { Vec3::ONE };
        let shove = (vec3(body.translation()) - self.destination()) * free;
        self.motion.velocity += (vec3(body.linvel()) - self.motion.launched) * free;
        if let Some(footing) = self.footing {
            let mut carried = Vec3::ZERO;
            if let Some((before, after)) = ground.filter(|(before, after)| before != after) {
                let travel = before.travel(&after, self.motion.base.with_y(footing.height));
                let share = (travel * self.motion.grounded_share).with_y(travel.y);
                self.shift(
                    around
                        .slide(self.motion.base, share, |it, n| {
                            it.body != footing.body && is_solid(it, n)
                        })
                        .0,
                );
                let turn = after.rotation * before.rotation.conjugate();
                if let Some(yaw) = glam::Vec4::new(0.0, turn.y, 0.0, turn.w).try_normalize() {
                    self.motion.rotation =
                        (Quat::from_vec4(yaw) * self.motion.rotation).normalize();
                }
                carried = travel / STEP;
            }
            self.motion.velocity += carried - self.motion.carried;
            self.motion.carried = carried;
        }
        let rounding = self.motion.base.abs().max_element() * 1e-6 + around.slop * 0.01;
        if shove.abs().max_element() > rounding {
            self.shift(around.slide(self.motion.base, shove, is_solid).0);
        }
    }

    /// Is pushed aside by a kinematic body that has moved into it, however fast.
    pub(super) fn yield_to(
        &mut self,
        around: &mut Surroundings,
        mover: RigidBodyHandle,
        (before, after): (Pose, Pose),
        reach: f32,
    ) {
        let half = around.capsule.radius + around.capsule.length / 2.0;
        let (base, centre) = (self.motion.base, self.motion.base + Vec3::Y * half);
        let near = reach + half + before.position.distance(after.position);
        if self.ground_body() == Some(mover)
            || centre.distance_squared(after.position) > near * near
        {
            return;
        }
        // As the mover sees it, the capsule has come from where it would be had it gone along.
        let travel = before.travel(&after, centre);
        let carried = if self.is_grounded() { self.motion.carried * STEP } else { Vec3::ZERO };
        let travel = travel - carried;
        let (goal, met) = around.slide(base + travel, -travel, |part, _| part.body == mover);
        if met.is_empty() {
            return;
        }
        self.shift(around.slide(base, goal - base, |it, n| it.body != mover && is_solid(it, n)).0);
        for touch in met {
            let surface = before.travel(&after, touch.point) / STEP;
            let closing = (surface - self.motion.velocity).dot(touch.normal).max(0.0);
            if around.is_walkable(touch.normal) {
                let Touch { body, point, normal, .. } = touch;
                self.touch_down(
                    Footing { body, point, normal, height: self.motion.base.y },
                    closing,
                );
                let own = (self.motion.velocity - self.motion.carried).with_y(0.0);
                (self.motion.velocity, self.motion.carried) = (own + surface, surface);
            } else {
                let push = touch.normal * closing;
                self.motion.velocity += if self.is_grounded() { push.with_y(0.0) } else { push };
            }
            keep_distinct(&mut self.touches, touch);
        }
    }

    fn shift(&mut self, to: Vec3) {
        let by = to - std::mem::replace(&mut self.motion.base, to);
        self.motion.sole += by.y;
        if let Some(footing) = &mut self.footing {
            (footing.point, footing.height) = (footing.point + by, footing.height + by.y);
        }
    }

    pub(super) fn place_body(&mut self, world: &mut PhysicsWorld) {
        let pose = Pose { position: self.feet(), rotation: self.motion.rotation };
        self.motion.feet = Some(pose.position);
        let body = &mut world.bodies[self.body];
        let is_elsewhere = !vec3(body.translation()).abs_diff_eq(pose.position, 1e-4);
        body.set_position(pose.into(), true);
        body.set_linvel(vector(self.motion.velocity), true);
        if is_elsewhere {
            publish(world, self.body);
        }
    }
}

/// The rise of the steepest walkable slope, for each level metre.
fn steepness(around: &Surroundings) -> f32 {
    (1.0 - around.least_level * around.least_level).sqrt() / around.least_level
}

/// Slides along the planes, but gains no height from running at one that is too steep.
fn deflect(mut motion: Vec3, normals: &[Vec3], least_level: f32) -> Vec3 {
    for normal in normals.iter().filter(|normal| (0.0..least_level).contains(&normal.y)) {
        let level = normal.with_y(0.0);
        let into = -motion.dot(level) - motion.y.max(0.0) * normal.y;
        motion += level * (into.max(0.0) / level.length_squared());
    }
    constrain(motion, normals)
}
