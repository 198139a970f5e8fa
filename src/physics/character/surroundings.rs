//! The parts of the world around one character, and sweeps of its capsule among them.
//!
//! Rapier's own shape cast searches a mesh anew each time and runs GJK on every triangle. Here the
//! triangles are found once a step, and each is approached by its nearest points.

use super::Gait;
use super::part::{Bulk, Capsule, Convex, ConvexPart, Touch};
use crate::physics::convert::{aabb, vec3, vector};
use crate::physics::query::solids_met_by;
use glam::Vec3;
use rapier3d::parry::shape::{Triangle, TypedShape};
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use smallvec::SmallVec;

/// A body of less than this share of the character's mass is light.
const LIGHT: f32 = 0.1;
const MOST_APPROACHES: u32 = 12;

pub(super) type Touches = SmallVec<[Touch; 8]>;

pub(super) struct Surroundings<'a> {
    pub world: &'a PhysicsWorld,
    parts: &'a mut Vec<ConvexPart>,
    /// The box that they were gathered from.
    covered: Option<(Vec3, Vec3)>,
    own: RigidBodyHandle,
    underfoot: Option<RigidBodyHandle>,
    light_mass: f32,
    pub capsule: Capsule,
    /// How far the capsule may sink in. It lets it pass over seams.
    pub slop: f32,
    /// The least Y of a normal that it can stand on.
    pub least_level: f32,
}

impl<'a> Surroundings<'a> {
    pub fn new(world: &'a PhysicsWorld, parts: &'a mut Vec<ConvexPart>, gait: &Gait) -> Self {
        let radius = gait.character.radius;
        Self {
            world,
            parts,
            covered: None,
            own: gait.body,
            underfoot: gait.ground_body(),
            light_mass: gait.character.mass * LIGHT,
            capsule: Capsule { radius, length: (gait.character.height - radius * 2.0).max(0.0) },
            slop: radius / 60.0,
            least_level: gait.least_level,
        }
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= self.least_level
    }

    pub fn velocity_of(&self, body: RigidBodyHandle, at: Vec3) -> Vec3 {
        let body = &self.world.bodies[body];
        if body.is_fixed() { Vec3::ZERO } else { vec3(body.velocity_at_point(vector(at))) }
    }

    /// The box that the capsule fills between two bases, with a margin.
    pub fn span(&self, from: Vec3, to: Vec3, margin: f32) -> (Vec3, Vec3) {
        let Capsule { radius, length } = self.capsule;
        let (below, above) =
            (Vec3::new(radius, 0.0, radius), Vec3::new(radius, length + radius * 2.0, radius));
        (from.min(to) - below - margin, from.max(to) + above + margin)
    }

    /// Makes sure that the parts in a box are at hand.
    pub fn cover(&mut self, (min, max): (Vec3, Vec3)) {
        if self.covered.is_some_and(|(low, high)| low.cmple(min).all() && high.cmpge(max).all()) {
            return;
        }
        let (min, max) =
            self.covered.map_or((min, max), |(low, high)| (low.min(min), high.max(max)));
        self.covered = Some((min, max));
        self.parts.clear();
        let (world, region) = (self.world, aabb(min, max));
        for (_, skin) in world.intersect_aabb_conservative(region, solids_met_by(world, self.own)) {
            let Some(body) = skin.parent() else { continue };
            let (bulk, pose) = (self.bulk_of(body), skin.position());
            let mut add =
                |shape, min, max| self.parts.push(ConvexPart { body, bulk, shape, min, max });
            let mut add_triangle = |local: &Triangle| {
                let triangle =
                    if *pose == Default::default() { *local } else { local.transformed(pose) };
                let [a, b, c] = triangle.vertices().map(vec3);
                let (low, high) = (a.min(b).min(c), a.max(b).max(c));
                if low.cmple(max).all() && high.cmpge(min).all() {
                    add(Convex::Triangle(triangle), low, high);
                }
            };
            let local = || region.transform_by(&pose.inverse());
            match skin.shape().as_typed_shape() {
                TypedShape::TriMesh(mesh) => {
                    mesh.bvh()
                        .intersect_aabb(&local())
                        .for_each(|at| add_triangle(&mesh.triangle(at)));
                }
                TypedShape::HeightField(field) => {
                    field.map_elements_in_local_aabb(&local(), &mut |_, it| add_triangle(it));
                }
                _ => {
                    let around = skin.compute_aabb();
                    add(
                        Convex::Other(skin.shared_shape().clone(), *pose),
                        vec3(around.mins),
                        vec3(around.maxs),
                    );
                }
            }
        }
    }

    fn bulk_of(&self, handle: RigidBodyHandle) -> Bulk {
        let body = &self.world.bodies[handle];
        let is_jointed = || self.world.impulse_joints.attached_joints(handle).next().is_some();
        match () {
            () if !body.is_dynamic() || self.underfoot == Some(handle) => Bulk::Solid,
            () if body.mass() >= self.light_mass || is_jointed() => Bulk::Heavy,
            () => Bulk::Light,
        }
    }

    pub fn within(&self, (min, max): (Vec3, Vec3)) -> impl Iterator<Item = &ConvexPart> {
        self.parts.iter().filter(move |part| part.is_within(min, max))
    }

    /// The share of a motion that is free, and what ends it. `stops` sees a part and its normal.
    pub fn sweep(
        &mut self,
        base: Vec3,
        motion: Vec3,
        stops: impl Fn(&ConvexPart, Vec3) -> bool,
    ) -> (f32, Option<Touch>) {
        let span = self.span(base, base + motion, -self.slop / 2.0);
        self.cover(span);
        let (mut free, mut first) = (1.0, None);
        for part in self.within(span) {
            if let Some((share, touch)) = self.approach(part, base, motion, free)
                && stops(part, touch.normal)
            {
                (free, first) = (share, Some(touch));
            }
        }
        (free, first)
    }

    /// Conservative advancement: a convex part lies wholly behind the plane at its nearest point.
    fn approach(
        &self,
        part: &ConvexPart,
        base: Vec3,
        motion: Vec3,
        limit: f32,
    ) -> Option<(f32, Touch)> {
        let mut share = 0.0;
        for round in 1..=MOST_APPROACHES {
            let touch = part.touch(self.capsule, base + motion * share);
            let closing = -motion.dot(touch.normal);
            if closing <= self.slop * 0.02 {
                return None;
            }
            if touch.gap < -self.slop / 2.0 || round == MOST_APPROACHES {
                let share = (share + touch.gap.min(0.0) / closing).max(0.0);
                return (share < limit).then_some((share, touch));
            }
            share += (touch.gap + self.slop) / closing;
            if share >= limit {
                return None;
            }
        }
        None
    }

    /// The parts that are within a gap of the capsule.
    pub fn touches(&mut self, base: Vec3, gap: f32) -> impl Iterator<Item = (&ConvexPart, Touch)> {
        let span = self.span(base, base, gap);
        self.cover(span);
        let capsule = self.capsule;
        let all = self.within(span).map(move |part| (part, part.touch(capsule, base)));
        all.filter(move |(_, touch)| touch.gap <= gap)
    }
}
