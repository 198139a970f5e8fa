//! A fixed run of scene-graph operations gives the same bits on every CPU, so that a run recorded
//! on a device replays on a desktop. `make test-device` runs this on each ARM target.

use palmlight::*;

const NODES: usize = 24;
const STEPS: usize = 10_000;
const SPACES: [Space; 3] = [Space::Local, Space::Parent, Space::World];

/// A linear congruential generator. A crate's could change its sequence, and so the pinned hash.
struct Dice(u64);

impl Dice {
    fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 40) as u32
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.bits() as usize % choices.len()]
    }

    /// From -1 to 1, and now and then exactly 0, whose sign is where CPUs tend to disagree.
    fn number(&mut self) -> f32 {
        if self.bits().is_multiple_of(16) { 0.0 } else { self.bits() as f32 / 8_388_608.0 - 1.0 }
    }

    fn point(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number()) * 5.0
    }

    fn angle(&mut self) -> f32 {
        self.number() * self.pick(&[1e-4, 3.2, 1e4])
    }

    fn rotation(&mut self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.angle(), self.angle(), self.angle())
    }

    fn scale(&mut self) -> Vec3 {
        (Vec3::ONE + self.point() * 0.05) * self.pick(&[Vec3::ONE, Vec3::new(1.0, -1.0, 1.0)])
    }

    fn sheared_matrix(&mut self) -> Mat4 {
        let mut stack = MatrixStack::new();
        stack.look_at(self.point(), self.point(), Vec3::Y).scale(self.scale());
        stack.rotate(self.rotation()).translate(self.point()).top()
    }
}

/// FNV-1a, a float at a time.
struct Digest(u64);

impl Digest {
    fn add(&mut self, values: &[f32]) {
        for value in values {
            assert!(value.is_finite(), "the run has diverged, so its bits prove nothing");
            self.0 = (self.0 ^ u64::from(value.to_bits())).wrapping_mul(0x100_0000_01b3);
        }
    }

    fn add_vectors(&mut self, vectors: impl IntoIterator<Item = Vec3>) {
        vectors.into_iter().for_each(|vector| self.add(&vector.to_array()));
    }
}

fn change(mut node: NodeMut, other: NodeId, dice: &mut Dice) {
    let space = dice.pick(&SPACES);
    match dice.bits() % 16 {
        0 => node.translate(dice.point(), space),
        1 => node.rotate(dice.rotation(), space),
        2 => node.pitch(dice.angle(), space),
        3 => node.yaw(dice.angle(), space),
        4 => node.roll(dice.angle(), space),
        5 => node.set_position(dice.point()),
        6 => node.set_scale(dice.scale()),
        7 => node.set_matrix(dice.sheared_matrix()),
        8 => node.set_world_position(dice.point()),
        9 => node.set_world_rotation(dice.rotation()),
        10 => node.set_world_matrix(dice.sheared_matrix()),
        11 => node.look_at(dice.point()),
        12 => node.aim_at(dice.point(), space, Aim::ShortestArc),
        13 => node.aim_at(dice.point(), space, Aim::Up(dice.point(), dice.pick(&SPACES))),
        14 => {
            let rotation = node.as_node().rotation().slerp(dice.rotation(), dice.number().abs());
            node.set_rotation(rotation)
        }
        _ => {
            let own = node.as_node();
            let is_cycle = own.id() == other || own.descendants().any(|below| below.id() == other);
            let keep = dice.pick(&[Keep::Local, Keep::World]);
            node.set_parent((!is_cycle).then_some(other), keep).unwrap()
        }
    };
}

fn read(node: Node, dice: &mut Dice, digest: &mut Digest) {
    digest.add(&node.matrix().to_cols_array());
    digest.add(&node.world_matrix().to_cols_array());
    digest.add(&node.world_rotation().to_array());
    digest.add_vectors([node.world_scale(), node.forward(), node.right(), node.up()]);
    digest.add_vectors([node.local_to_world(dice.point())]);
    digest.add_vectors(node.world_to_local(dice.point()));
    digest.add_vectors([node.rotation().to_euler(EulerRot::YXZ).into()]);
}

fn look_through(scene: &mut Scene, camera: NodeId, dice: &mut Dice, digest: &mut Digest) {
    scene.node_mut(camera).set_camera(Camera::perspective(1.0 + dice.number() / 2.0, 0.1, 100.0));
    scene.update_transforms();
    let projector = scene.projector(camera, Viewport::new(0, 0, 800, 480)).unwrap();
    let ray = projector.ray(Vec2::new(dice.number() + 1.0, dice.number() + 1.0) * 240.0);
    digest.add_vectors([ray.origin(), ray.direction()]);
    digest.add_vectors(projector.project(dice.point()));
    digest.add_vectors(scene.pick(ray).map(|hit| hit.point()));
    let bounds = scene.node(camera).world_bounds().unwrap();
    digest.add_vectors([bounds.min(), bounds.max()]);
}

#[test]
fn movers_rigs_and_paths_give_the_same_bits_on_every_cpu() {
    use motion::*;
    let (mut scene, mut dice, mut digest) = (Scene::new(), Dice(2), Digest(0xcbf2_9ce4_8422_2325));
    let heights = outdoors::Heightmap::noise(17, 9, 1).unwrap();
    let land =
        scene.add_terrain(&outdoors::Terrain::new(&heights, Vec3::splat(30.0)).unwrap()).id();
    let nodes = [(); 5].map(|()| scene.add_node().id());
    let path = Path::closed(&[(); 7].map(|()| dice.point())).unwrap();
    let (mut mover, mut follower) = (Mover::new(), Follower::new(&path, 3.0));
    let mut chase = Chase::new().with_terrain(land);
    let mut cockpit = Cockpit::new(Vec3::Y).with_smoothing(0.1);
    let mut orbit = Orbit::new(Vec3::ZERO, 9.0).with_spin(1.0).with_terrain(land);
    for _ in 0..STEPS / 10 {
        let dt = dice.number().abs() / 10.0;
        mover.turn(dice.pick(&[Angle::Heading, Angle::Pitch, Angle::Roll]), dice.number());
        mover
            .accelerate(Direction::Forward, dice.number())
            .accelerate_along(Axis::X, dice.number());
        mover.update(&mut scene, nodes[0], dt);
        follower.update(&mut scene, nodes[1], dt);
        chase.update(&mut scene, nodes[2], nodes[0], dt);
        cockpit.update(&mut scene, nodes[3], nodes[0], dt);
        orbit.update(&mut scene, nodes[4], dt);
        nodes.iter().for_each(|&id| digest.add(&scene.node(id).matrix().to_cols_array()));
        digest.add(&[path.nearest_within(dice.point(), follower.distance(), 4.0)]);
    }
    assert_eq!(format!("{:016x}", digest.0), "f6009cdb67bed406");
}

#[test]
#[cfg(feature = "physics")]
fn a_characters_run_gives_the_same_bits_on_every_cpu() {
    use physics::*;
    let (mut scene, mut dice, mut digest) = (Scene::new(), Dice(3), Digest(0xcbf2_9ce4_8422_2325));
    let mut physics = Physics::new();
    let heights = outdoors::Heightmap::noise(33, 33, 1).unwrap();
    let land = outdoors::Terrain::new(&heights, Vec3::new(40.0, 2.0, 40.0)).unwrap();
    let mut add = |body: Body, position| {
        let node = scene.add_node().set_position(position).id();
        physics.add(&scene, node, &body).map(|()| node).unwrap()
    };
    add(Body::fixed(Skin::terrain(&land)), Vec3::NEG_Y * 2.0);
    let table = add(Body::kinematic(Skin::cylinder(2.0, 1.0)), Vec3::NEG_Y);
    let door = add(Body::dynamic(Skin::cuboid(Vec3::new(2.0, 1.0, 0.1))), Vec3::X * 4.0);
    for _ in 0..6 {
        let size = dice.point().abs() * 0.4 + 0.1;
        let block = Skin::mesh(&Mesh::cuboid(size)).with_rotation(dice.rotation());
        add(Body::fixed(block), dice.point().with_y(-0.5));
        add(
            Body::dynamic(Skin::cuboid(size / 2.0)).with_mass(size.x * 9.0),
            dice.point().with_y(2.0),
        );
        add(Body::trigger(Skin::sphere(1.0)), dice.point().with_y(0.0));
    }
    physics.add_joint(door, None, &Joint::hinge(Vec3::X * 3.0, Vec3::Y)).unwrap();
    let [hero, camera] = [(); 2].map(|()| scene.add_node().id());
    physics.add_character(&scene, hero, &Character::new(0.3, 1.8).with_air_jumps(1)).unwrap();
    let (mut rig, mut events) = (motion::ThirdPerson::new(), 0);
    for step in 0..STEPS / 5 {
        let (dt, gait) = (dice.pick(&[1.0 / 30.0, 1.0 / 144.0]), physics.gait_mut(hero).unwrap());
        if step % 40 == 0 {
            gait.walk(dice.point() - scene.node(hero).position()).jump(dice.number());
        }
        scene.node_mut(table).yaw(dt, Space::World);
        physics.advance(&mut scene, dt);
        rig.turn(dt, 0.0).update(&mut scene, &physics, camera, hero, dt);
        events += physics.events().len();
        digest.add(&[events as f32]);
        for node in [hero, camera, door] {
            digest.add(&scene.node(node).matrix().to_cols_array());
        }
    }
    assert!(
        events > 100 && scene.node(hero).position().y > -3.0,
        "{events} {}",
        scene.node(hero).position()
    );
    assert_eq!(format!("{:016x}", digest.0), "22acd38afe91300f");
}

#[test]
fn a_long_run_of_scene_operations_gives_the_same_bits_on_every_cpu() {
    let (mut scene, mut dice, mut digest) = (Scene::new(), Dice(1), Digest(0xcbf2_9ce4_8422_2325));
    let (cube, material) = (Mesh::cube(1.0), Material::lit(Color::WHITE));
    let nodes = [(); NODES].map(|()| scene.add_mesh(&cube, &material).id());
    for step in 0..STEPS {
        change(scene.node_mut(dice.pick(&nodes)), dice.pick(&nodes), &mut dice);
        read(scene.node(dice.pick(&nodes)), &mut dice, &mut digest);
        if step % 100 == 0 {
            look_through(&mut scene, dice.pick(&nodes), &mut dice, &mut digest);
        }
    }
    // A change to the arithmetic moves this, and breaks the recordings that users have made.
    assert_eq!(format!("{:016x}", digest.0), "797d9c420d73e17e");
}
