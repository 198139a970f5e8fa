//! A scripted hero plays the level of a real platformer kit, from `PALMLIGHT_REFERENCE`.

use palmlight::physics::{Body, Character, Event, Physics, Skin};
use palmlight::{Mat4, Model, NodeId, Ray, Scene, Space, Vec3};
use serde::Deserialize;
use std::{env, fs, path::Path};

const SPEED: f32 = 4.2;
const GRAVITY: f32 = 25.0;
/// That of a take-off at 7 m/s.
const JUMP: f32 = 7.0 * 7.0 / (2.0 * GRAVITY);

#[derive(Deserialize)]
struct Placed {
    model: String,
    matrix: [f32; 16],
}

struct Game {
    scene: Scene,
    physics: Physics,
    dt: f32,
    hero: NodeId,
    coins: u32,
    /// Each falling platform, and its speed once it has been touched.
    falling: Vec<(NodeId, Option<f32>)>,
}

impl Game {
    fn new(rate: u32, air_jumps: u32) -> Self {
        let kit = Path::new(&env::var_os("PALMLIGHT_REFERENCE").unwrap()).join("kit");
        let level = fs::read(kit.join("level.json")).unwrap();
        let (mut scene, mut physics) = (Scene::new(), Physics::new());
        physics.set_gravity(Vec3::NEG_Y * GRAVITY);
        let (mut hero, mut falling) = (None, Vec::new());
        for Placed { model: name, matrix } in serde_json::from_slice::<Vec<_>>(&level).unwrap() {
            let model = Model::load(kit.join(format!("models/{name}.glb"))).unwrap();
            let node = scene.add_model(&model).set_matrix(Mat4::from_cols_array(&matrix)).id();
            let body = match name.as_str() {
                "character" => {
                    let character = Character::new(0.3, 1.1).with_air_jumps(air_jumps);
                    physics.add_character(&scene, node, &character.with_air_control(1.0)).unwrap();
                    hero = Some(node);
                    continue;
                }
                "cloud" | "flag" => continue,
                "coin" => Body::trigger(Skin::cuboid_of(scene.node(node))),
                "platform-falling" => {
                    falling.push((node, None));
                    Body::kinematic(Skin::mesh_of(scene.node(node)))
                }
                _ => Body::fixed(Skin::mesh_of(scene.node(node))),
            };
            physics.add(&scene, node, &body).unwrap();
        }
        Self { scene, physics, dt: 1.0 / rate as f32, hero: hero.unwrap(), coins: 0, falling }
    }

    fn feet(&self) -> Vec3 {
        self.scene.node(self.hero).position()
    }

    fn frame(&mut self) {
        for (platform, speed) in &mut self.falling {
            let Some(speed) = speed else { continue };
            *speed += 15.0 * self.dt;
            self.scene.node_mut(*platform).translate(Vec3::NEG_Y * *speed * self.dt, Space::World);
        }
        self.physics.advance(&mut self.scene, self.dt);
        for &event in self.physics.events() {
            match event {
                Event::Entered { trigger, .. } => {
                    self.scene.remove(trigger);
                    self.coins += 1;
                }
                Event::Touched { bodies, .. } => {
                    let touched = self.falling.iter_mut().filter(|it| bodies.contains(&it.0));
                    touched.for_each(|(_, speed)| _ = speed.get_or_insert(0.0));
                }
                _ => {}
            }
        }
    }

    /// Runs at a place, jumping at an edge and again at the top of the jump. Says whether it got there.
    fn go_to(&mut self, x: f32, z: f32) -> bool {
        for _ in 0..(4.0 / self.dt) as u32 {
            let way = (Vec3::new(x, 0.0, z) - self.feet()).with_y(0.0);
            let ahead = self.feet() + way.normalize_or_zero() * 0.1 + Vec3::Y * 0.5;
            let is_over_a_gap =
                self.physics.cast(Ray::new(ahead, Vec3::NEG_Y), 1.0, self.hero).is_none();
            let is_falling = self.physics.velocity(self.hero).unwrap().y < 0.0;
            let gait = self.physics.gait_mut(self.hero).unwrap();
            if way.length() < 0.6 && gait.is_grounded() {
                gait.walk(Vec3::ZERO);
                return true;
            }
            gait.walk((way * 8.0).clamp_length_max(SPEED));
            if is_over_a_gap && (gait.is_grounded() || is_falling && gait.air_jumps_left() > 0) {
                gait.jump(JUMP);
            }
            self.frame();
        }
        false
    }

    fn wait(&mut self, seconds: f32) {
        (0..(seconds / self.dt).round() as u32).for_each(|_| self.frame());
    }
}

#[test]
#[ignore = "needs PALMLIGHT_REFERENCE, a folder with kit/"]
fn reference_hero_takes_a_coin_double_jumps_a_gap_and_leaves_a_falling_platform() {
    for rate in [30, 60, 144] {
        let [mut game, mut single] = [1, 0].map(|air_jumps| Game::new(rate, air_jumps));
        for game in [&mut game, &mut single] {
            game.wait(0.2);
            assert!(game.go_to(-3.6, 0.0), "at {rate} Hz: {}", game.feet());
            assert_eq!(game.coins, 1, "at {rate} Hz");
            assert!(game.go_to(-4.0, 3.2), "at {rate} Hz: {}", game.feet());
            game.wait(0.3);
        }
        assert!(!single.go_to(-7.0, -0.5), "one jump is enough for the gap");
        assert!(game.go_to(-7.0, -0.5), "at {rate} Hz: {}", game.feet());

        assert!(game.go_to(-8.8, 3.6), "at {rate} Hz: {}", game.feet());
        game.wait(0.2);
        let (platform, speed) = game.falling[0];
        assert_eq!(game.physics.gait(game.hero).unwrap().ground().unwrap().node(), platform);
        assert!(speed.unwrap() > 2.9);
        game.physics.gait_mut(game.hero).unwrap().jump(JUMP);
        assert!(game.go_to(-5.5, 4.0), "at {rate} Hz: {}", game.feet());
    }
}
