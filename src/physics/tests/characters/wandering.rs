//! Characters of many sizes walk and jump at random over random ground.

use super::*;
use fastrand::Rng;
use rapier3d::parry::query::contact;
use rapier3d::prelude::{Capsule, Pose};
use std::f32::consts::TAU;

/// Half the width of the walled yard.
const EDGE: f32 = 5.0;
const FRAMES: u32 = 500;
/// Seeds that land a character on the very rim of its sole.
const AT_THE_RIM: [u64; 3] = [582, 1407, 1768];

fn between(random: &mut Rng, least: f32, most: f32) -> f32 {
    least + random.f32() * (most - least)
}

fn spot(random: &mut Rng, highest: f32) -> Vec3 {
    let [x, z] = [(); 2].map(|()| between(random, -EDGE, EDGE) * 0.8);
    Vec3::new(x, between(random, 0.0, highest), z)
}

fn obstacle(random: &mut Rng) -> Skin {
    let mut size = |least, most| between(random, least, most);
    let kinds = [
        (Vec3::new(size(0.2, 3.0), size(0.1, 2.5), size(0.2, 3.0)), 0.0),
        (Vec3::new(size(2.0, 6.0), size(0.05, 0.5), size(1.0, 3.0)), size(0.1, 1.4)),
        (Vec3::new(size(2.0, 8.0), size(0.02, 0.2), size(0.02, 0.2)), size(0.0, 0.3)),
    ];
    let (size, tilt) = kinds[random.usize(..kinds.len())];
    let skin = match random.u32(..8) {
        0..=2 => Skin::cuboid(size),
        3..=5 => Skin::mesh(&Mesh::cuboid(size)),
        6 => Skin::hull(
            &[(); 8].map(|()| (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5) * 2.5),
        ),
        _ => Skin::cylinder(size.z / 2.0, size.y),
    };
    skin.with_rotation(Quat::from_rotation_y(random.f32() * TAU) * Quat::from_rotation_z(tilt))
}

struct Course {
    yard: Yard,
    terrain: Option<Terrain>,
    /// Each trigger, and whether the events say that the character is in it.
    triggers: Vec<(NodeId, bool)>,
}

impl Course {
    fn new(random: &mut Rng) -> Self {
        let terrain = random.bool().then(|| {
            let heights = Heightmap::from_fn(15, 15, |_, _| random.f32()).unwrap();
            let size = Vec3::new(EDGE * 2.4, between(random, 0.2, 2.0), EDGE * 2.4);
            Terrain::new(&heights, size).unwrap()
        });
        let mut yard = if terrain.is_some() { Yard::default() } else { Yard::floored().0 };
        terrain.iter().for_each(|it| _ = yard.add(Vec3::ZERO, &Body::fixed(Skin::terrain(it))));
        for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            yard.block(side * (EDGE + 1.0), Vec3::splat(60.0) - side.abs() * 58.0);
        }
        for _ in 0..14 {
            yard.add(spot(random, 1.5), &Body::fixed(obstacle(random)));
        }
        let triggers = Vec::from_iter((0..8).map(|_| {
            let size = Vec3::new(between(random, 0.1, 3.0), between(random, 0.05, 1.5), 1.5);
            (yard.add(spot(random, 2.0), &Body::trigger(Skin::cuboid(size))), false)
        }));
        Self { yard, terrain, triggers }
    }

    /// From a capsule to a body, by parry and not by the character's code.
    fn gap(&self, base: Vec3, other: NodeId, (radius, height): (f32, f32)) -> f32 {
        let physics = &self.yard.physics;
        let skin = &physics.world.colliders[physics.body(other).unwrap().colliders()[0]];
        let capsule = Capsule::new_y(height / 2.0 - radius, radius);
        let pose = Pose::from_translation(vector(base + Vec3::Y * height / 2.0));
        let nearest = contact(&pose, &capsule, skin.position(), skin.shape(), 1.0).unwrap();
        let gap = nearest.map_or(1.0, |nearest| nearest.dist);
        if gap > radius * -0.05 && !skin.is_sensor() {
            return gap;
        }
        // GJK now and then errs about a depth, so points along the axis decide.
        let axis = (0..=32).map(|n| base + Vec3::Y * (radius + capsule.height() * n as f32 / 32.0));
        let distances =
            axis.map(|at| skin.shape().distance_to_point(skin.position(), vector(at), true));
        distances.fold(f32::MAX, f32::min) - radius
    }

    fn feet(&self, hero: NodeId) -> Vec3 {
        vec3(self.yard.physics.body(hero).unwrap().translation())
    }
}

fn wander(seed: u64) -> Result<usize, String> {
    let random = &mut Rng::with_seed(seed);
    let mut course = Course::new(random);
    let radius = between(random, 0.1, 0.6);
    let size = (radius, radius * between(random, 2.0, 7.0));
    let character = Character::new(size.0, size.1).with_air_jumps(random.u32(..2));
    let hero = course.yard.character(spot(random, 0.0) + Vec3::Y * 6.0, &character);
    let solids = course.yard.physics.syncs.iter().filter(|sync| sync.role == Role::Fixed);
    let solids = Vec::from_iter(solids.map(|sync| sync.node));
    let (mut stuck, mut entries) = (0, 0);
    for frame in 0..FRAMES {
        let gait = course.yard.gait(hero);
        if random.u32(..25) == 0 {
            let speed = [0.0, 1.0, 4.0, 12.0][random.usize(..4)];
            gait.walk(Quat::from_rotation_y(random.f32() * TAU) * Vec3::X * speed);
        }
        if random.u32(..50) == 0 {
            gait.jump(between(random, 0.2, 2.0));
        }
        let (before, feet) = (gait.base(), course.feet(hero));
        for event in course.yard.run(FRAME) {
            let (Event::Entered { trigger, .. } | Event::Left { trigger, .. }) = event else {
                continue;
            };
            let (_, is_in) = course.triggers.iter_mut().find(|it| it.0 == trigger).unwrap();
            assert_eq!(*is_in, matches!(event, Event::Left { .. }), "seed {seed}: {event:?} twice");
            *is_in = !*is_in;
            entries += usize::from(*is_in);
        }
        let gait = course.yard.physics.gait(hero).unwrap();
        let base = gait.base();
        let fail = |what: &str| Err(format!("seed {seed}, frame {frame}, at {base}: {what}"));
        let ground = course.terrain.as_ref().and_then(|it| it.height_at(base.x, base.z));
        if base.y < ground.unwrap_or(0.0) - radius * 0.1
            || base.with_y(0.0).abs().max_element() > EDGE
        {
            return fail("it has passed through");
        }
        if let Some(depth) =
            solids.iter().map(|&it| -course.gap(base, it, size)).find(|&it| it > radius * 0.1)
        {
            return fail(&format!("it is {depth} m inside a solid"));
        }
        stuck = if gait.is_grounded() || base.distance(before) > 1e-3 { 0 } else { stuck + 1 };
        if stuck > 10 {
            return fail("it rests where it cannot jump");
        }
        // Rapier looks for overlaps as a step begins, at the height where a stride will end.
        let doubt = (course.feet(hero).y - feet.y).abs() + radius * 0.1;
        for &(trigger, is_in) in &course.triggers {
            let gap = course.gap(feet, trigger, size);
            if gap.abs() > doubt && is_in != (gap < 0.0) {
                return fail(&format!("a trigger {gap} m away is wrongly reported"));
            }
        }
    }
    Ok(entries)
}

#[test]
fn none_ends_in_a_solid_falls_through_is_trapped_or_misses_a_trigger() {
    let (entries, faults): (Vec<_>, Vec<_>) =
        crate::tests::seeds(30).chain(AT_THE_RIM).map(wander).partition(Result::is_ok);
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(entries.into_iter().flatten().sum::<usize>() > 0);
}
