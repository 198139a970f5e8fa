//! Loads on what turns.

use super::vehicles::add_kart;
use super::*;

/// In radians a second.
const SPIN: f32 = 0.8;
const SECONDS: u32 = 20;

#[derive(Clone, Copy, Debug)]
enum Table {
    Kinematic,
    Motored,
}

/// A slab whose top is at zero. It turns about the Y axis, which is `offset` from its middle.
struct Turntable {
    yard: Yard,
    pivot: NodeId,
    slab: NodeId,
}

impl Turntable {
    fn new(table: Table, offset: f32) -> Self {
        let (mut yard, skin) = (Yard::default(), Skin::cuboid(Vec3::new(10.0, 0.5, 10.0)));
        let (pivot, at) = (yard.scene.add_node().id(), Vec3::new(offset, -0.25, 0.0));
        let slab = match table {
            Table::Kinematic => {
                let slab = yard.add(at, &Body::kinematic(skin));
                yard.scene.node_mut(slab).set_parent(pivot, Keep::World).unwrap().id()
            }
            Table::Motored => {
                let slab = yard.add(at, &Body::dynamic(skin).with_mass(5000.0));
                let hinge = Joint::hinge(Vec3::ZERO, Vec3::Y).with_motor(Motor::speed(SPIN));
                yard.physics.add_joint(slab, None, &hinge).unwrap();
                slab
            }
        };
        Self { yard, pivot, slab }
    }

    /// How far a load moves over the slab in each second, once it has been brought up to speed.
    fn creep(&mut self, load: NodeId, rate: u32) -> f32 {
        let [start, end] = [3, SECONDS].map(|seconds| {
            for _ in 0..seconds * rate {
                self.yard.scene.node_mut(self.pivot).yaw(SPIN / rate as f32, Space::World);
                self.yard.advance(1.0 / rate as f32);
            }
            // A point beside the load's middle, so that turning counts too.
            let load = self.yard.scene.node(load);
            let nose = load.world_position() + load.forward();
            self.yard.scene.node(self.slab).world_to_local(nose).unwrap()
        });
        assert!(self.yard.physics.velocity(load).unwrap().length() > SPIN, "it was not carried");
        start.distance(end) / SECONDS as f32
    }
}

fn assert_stays(add_load: impl Fn(&mut Yard) -> NodeId) {
    for table in [Table::Kinematic, Table::Motored] {
        for (offset, rate) in [(0.0, 60), (0.0, 30), (0.0, 144), (1.5, 60)] {
            let mut turntable = Turntable::new(table, offset);
            let load = add_load(&mut turntable.yard);
            let creep = turntable.creep(load, rate);
            // The solver moves the middle of a slab that is hinged off it along a slightly wrong arc.
            let most = if matches!(table, Table::Motored) && offset > 0.0 { 5e-3 } else { 5e-4 };
            assert!(creep < most, "{table:?}, {offset} m off, at {rate} Hz: {creep} m/s");
        }
    }
}

fn add_crate(yard: &mut Yard, height: f32) -> NodeId {
    yard.add(Vec3::new(2.0, height, 0.0), &Body::dynamic(Skin::cuboid(Vec3::new(2.0, 0.8, 2.0))))
}

#[test]
fn a_crate_keeps_its_place() {
    assert_stays(|yard| add_crate(yard, 0.4));
}

#[test]
fn a_stack_of_crates_keeps_its_place() {
    assert_stays(|yard| [0.4, 1.2, 2.0].map(|height| add_crate(yard, height))[2]);
}

#[test]
fn a_parked_vehicle_keeps_its_place() {
    assert_stays(|yard| add_kart(yard, Vec3::new(2.0, 0.45, 1.0)).0);
}

#[test]
fn a_character_keeps_its_place() {
    assert_stays(|yard| {
        let hero = yard.scene.add_node().set_position(Vec3::X * 2.0).id();
        yard.physics.add_character(&yard.scene, hero, &Character::new(0.3, 1.8)).unwrap();
        hero
    });
}

#[test]
fn a_crate_without_enough_grip_slides_off() {
    let mut turntable = Turntable::new(Table::Kinematic, 0.0);
    let ice = Body::dynamic(Skin::cuboid(Vec3::splat(0.8))).with_friction(0.02);
    let load = turntable.yard.add(Vec3::new(4.0, 0.4, 0.0), &ice);
    for _ in 0..600 {
        turntable.yard.scene.node_mut(turntable.pivot).yaw(SPIN * 2.0 * FRAME, Space::World);
        turntable.yard.advance(FRAME);
    }
    assert!(turntable.yard.at(load).y < -1.0, "{}", turntable.yard.at(load));
}

#[test]
fn a_parked_vehicle_keeps_its_heading_on_a_fast_table() {
    let Turntable { mut yard, pivot, .. } = Turntable::new(Table::Kinematic, 0.0);
    let kart = add_kart(&mut yard, Vec3::Y * 0.45).0;
    let [start, end] = [3, SECONDS].map(|seconds| {
        for _ in 0..seconds * 60 {
            yard.scene.node_mut(pivot).yaw(4.0 * FRAME, Space::World);
            yard.advance(FRAME);
        }
        yard.scene.node(pivot).rotation().conjugate() * yard.scene.node(kart).forward()
    });
    assert!(start.angle_between(end) < 0.01, "{start} became {end}");
}
