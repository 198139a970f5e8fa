use super::*;
use crate::motion::ThirdPerson;
use crate::render::mock::count_allocations;
use glam::Vec2;

impl Yard {
    fn film(&mut self, rig: &mut ThirdPerson, camera: NodeId, hero: NodeId, dt: f32) -> Vec3 {
        self.advance(dt);
        rig.update(&mut self.scene, &self.physics, camera, hero, dt);
        self.at(camera)
    }
}

#[test]
fn it_never_goes_through_a_wall_or_loses_sight_of_the_hero() {
    let mut random = fastrand::Rng::with_seed(3);
    let (mut yard, hero) = Yard::with_hero();
    let room = Skin::mesh(&Mesh::cuboid(Vec3::new(9.0, 5.0, 7.0)));
    yard.add(Vec3::ZERO, &Body::fixed(room));
    for x in [-2.0, 1.0, 2.5] {
        yard.block(Vec3::new(x, 0.0, x / 2.0), Vec3::new(0.1, 5.0, 1.5));
    }
    let (mut rig, camera) = (ThirdPerson::new(), yard.scene.add_node().id());
    for frame in 0..3000 {
        if frame % 30 == 0 {
            let stick = Vec2::new(random.f32() - 0.5, random.f32() - 0.5) * 4.0;
            yard.gait(hero).walk(rig.to_world(stick) * 6.0).jump(random.f32());
            rig.turn(random.f32() * 2.0, random.f32() * 2.0 - 1.0);
        }
        let eye = yard.film(rig.turn(0.02, 0.0), camera, hero, FRAME);
        assert_eq!(yard.physics.overlaps(&Skin::sphere(0.15), eye, hero).unwrap().next(), None);
        assert!(eye.y > 0.0 && eye.abs().cmplt(Vec3::new(4.5, 2.5, 3.5)).all(), "{eye}");
    }
}

#[test]
fn a_wall_pulls_it_in_at_once_and_it_backs_out_gently() {
    let (mut yard, hero) = Yard::with_hero();
    let (mut rig, camera) = (ThirdPerson::new().with_angles(0.0, 0.0), yard.scene.add_node().id());
    yard.add(Vec3::new(0.0, 1.4, 1.0), &ball());
    assert_near(yard.film(&mut rig, camera, hero, FRAME).z, 5.0, 1e-3);
    let wall = yard.block(Vec3::Z * 3.0, Vec3::new(9.0, 9.0, 0.1));
    assert_near(yard.film(&mut rig, camera, hero, FRAME).z, 2.75, 0.1);
    yard.scene.remove(wall);
    let path = [(); 120].map(|()| yard.film(&mut rig, camera, hero, FRAME).z);
    assert!(path[0] < 3.0 && path.is_sorted() && path[119] > 4.95, "{path:?}");
    let update = || rig.update(&mut yard.scene, &yard.physics, camera, hero, FRAME);
    assert_eq!(count_allocations(update), 0);
}

#[test]
fn it_trails_alike_at_any_frame_rate_and_keeps_its_pitch_limits() {
    let trails = [30, 60, 144].map(|rate| {
        let (mut yard, hero) = Yard::with_hero();
        let (mut rig, camera) =
            (ThirdPerson::new().with_pitch_limits(-0.5, 0.1), yard.scene.add_node().id());
        yard.gait(hero).walk(rig.turn(0.0, -9.0).to_world(Vec2::X) * 4.0);
        (0..rate * 2).for_each(|_| _ = yard.film(&mut rig, camera, hero, 1.0 / rate as f32));
        assert_near(yard.scene.node(camera).forward().y.asin(), -0.5, 1e-4);
        yard.at(hero).x - yard.at(camera).x
    });
    assert!(
        trails[0] > 0.1 && trails.iter().all(|trail| (trail - trails[0]).abs() < 0.01),
        "{trails:?}"
    );
}
