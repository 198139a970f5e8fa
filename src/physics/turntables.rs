//! Keeps loads in place on what turns. A point of a turntable moves along a chord in each step, but
//! rapier gives its velocity along the tangent, and a load that follows that spirals outwards.

use super::Physics;
use super::convert::{Pose, vec3, vector};
use glam::{Quat, Vec3};
use rapier3d::prelude::{
    ActiveHooks, Collider, ColliderHandle, ColliderSet, ContactModificationContext, PhysicsWorld,
    RigidBody, RigidBodyHandle,
};

const HOOK: ActiveHooks = ActiveHooks::MODIFY_SOLVER_CONTACTS;
/// Bodies that touch turn as one if their spins differ by less than this share.
const SAME_SPIN: f32 = 0.1;

impl Physics {
    /// The hook also stops rapier from reusing a contact, as it would until its bodies had turned by 11 degrees.
    pub(super) fn hook_turning_skins(&mut self) {
        let PhysicsWorld { bodies, colliders, impulse_joints, narrow_phase, .. } = &mut self.world;
        let movers = self.movers.iter().map(|&place| &self.syncs[place]);
        let turned =
            movers.filter(|it| it.before.rotation != it.shown.rotation).map(|it| it.handle);
        let jointed = impulse_joints.iter().flat_map(|(_, joint)| [joint.body1(), joint.body2()]);
        let mut turns = false;
        for body in turned.chain(jointed).map(|it| &bodies[it]).filter(|it| !it.is_fixed()) {
            turns |= !body.is_sleeping();
            body.colliders().iter().for_each(|&skin| hook(colliders, skin));
        }
        if !turns {
            return;
        }
        // A load bears others in its turn, so the hook climbs a stack by one body in each step.
        for pair in narrow_phase.contact_pairs().filter(|it| it.has_any_active_contact()) {
            let skins = [pair.collider1, pair.collider2];
            let [Some(first), Some(second)] = skins.map(|it| colliders.get(it)) else { continue };
            let spin = |skin: &Collider| skin.parent().map(|it| vec3(bodies[it].angvel()));
            if (first.active_hooks() | second.active_hooks()) == HOOK
                && let (Some(first), Some(second)) = (spin(first), spin(second))
                && first.distance(second) < first.length() * SAME_SPIN
            {
                skins.into_iter().for_each(|skin| hook(colliders, skin));
            }
        }
    }
}

/// A character has a hook of its own, and is carried by its own code.
fn hook(skins: &mut ColliderSet, skin: ColliderHandle) {
    if skins[skin].active_hooks().is_empty() {
        skins[skin].set_active_hooks(HOOK);
    }
}

/// The velocity along the chord less that along the tangent: half a step's centripetal acceleration.
fn chord_offset(body: &RigidBody, point: Vec3) -> Vec3 {
    let spin = vec3(body.angvel());
    spin.cross(spin.cross(point - vec3(body.center_of_mass()))) * (Physics::STEP / 2.0)
}

/// Has friction hold two surfaces together along their chords, as a conveyor belt would.
pub(super) fn follow_chords(pair: &mut ContactModificationContext) {
    let (Some(first), Some(second)) = (pair.rigid_body1, pair.rigid_body2) else { return };
    let (first, second) = (&pair.bodies[first], &pair.bodies[second]);
    let Some(manifold) = pair.rigid_mut() else { return };
    let normal = vec3(*manifold.normal);
    for contact in manifold.solver_contacts.iter_mut() {
        let offset = chord_offset(first, vec3(contact.anchor1))
            - chord_offset(second, vec3(contact.anchor2));
        contact.tangent_velocity = vector(offset.reject_from_normalized(normal));
    }
}

/// How a point of the ground moves, for what holds on to it without a contact.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GroundMotion {
    /// Over the last step.
    pub velocity: Vec3,
    /// What the next step adds to that.
    pub change: Vec3,
    /// Zero for loose ground, which a wheel's push turns more than it turns the wheel.
    pub spin: Vec3,
}

impl GroundMotion {
    /// For what stands on it at `foot`, and is carried at `point`. A kinematic body must have been told its next pose.
    pub fn at(world: &PhysicsWorld, ground: RigidBodyHandle, foot: Vec3, point: Vec3) -> Self {
        let body = &world.bodies[ground];
        let is_jointed = || world.impulse_joints.attached_joints(ground).next().is_some();
        if body.is_fixed() || body.is_dynamic() && !is_jointed() {
            return Self {
                velocity: vec3(body.velocity_at_point(vector(foot))),
                ..Self::default()
            };
        }
        // Rapier damps a body after it has moved it, and a kinematic one too.
        let undamped = |speed, damping: f32| vec3(speed) * (1.0 + damping * Physics::STEP);
        let spin = undamped(body.angvel(), body.angular_damping());
        let linear = undamped(body.linvel(), body.linear_damping());
        let arm = point - vec3(body.center_of_mass());
        let tangent = linear + spin.cross(arm);
        if body.is_kinematic() {
            let next = Pose::from(body.position()).travel(&body.next_position().into(), point);
            let back = Quat::from_scaled_axis(-spin * Physics::STEP) * arm;
            let change = (next - (arm - back)) / Physics::STEP - linear;
            Self { velocity: tangent - chord_offset(body, point), change, spin }
        } else {
            // True of a turn about any axis that stays still, as a hinge's does.
            let change = spin.cross(tangent) * Physics::STEP;
            Self { velocity: tangent - change / 2.0, change, spin }
        }
    }
}
