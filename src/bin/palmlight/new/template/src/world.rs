//! The level, the hero and the coins.

use palmlight::audio::Sound;
use palmlight::motion::ThirdPerson;
use palmlight::outdoors::{Palette, Sky};
use palmlight::physics::{Body, Character, Physics, Skin};
use palmlight::*;

pub struct World {
    pub scene: Scene,
    pub camera: NodeId,
    pub hero: NodeId,
    physics: Physics,
    rig: ThirdPerson,
    start: Vec3,
    coins: Vec<NodeId>,
    jump: Action,
    sounds: [Sound; 3],
}

impl World {
    pub fn load() -> Result<Self> {
        let (mut scene, mut physics) = (Scene::new(), Physics::new());
        let mut palette = Palette::EARTH;
        palette.visibility = 190.0; // the haze hides where the sea ends
        scene.add_sky(Sky::new(palette).with_hour(14.5));
        let level = scene.add_model(&Model::load("assets/level.glb")?).set_casts_shadow(true).id();
        let (mut start, mut coins) = (Vec3::ZERO, Vec::new());
        for id in Vec::from_iter(scene.node(level).descendants().map(Node::id)) {
            let Some(kind) = scene.node(id).extras().get::<String>("kind")? else { continue };
            // Whatever stays beneath `level` is solid.
            scene.node_mut(id).set_parent(None, Keep::World)?.set_casts_shadow(kind == "coin");
            match kind.as_str() {
                "coin" => coins.push(id),
                "start" => start = scene.node(id).position(),
                _ => {}
            }
        }
        physics.add(&scene, level, &Body::fixed(Skin::mesh_of(scene.node(level))))?;
        let figure = Model::load("assets/hero.glb")?.with_heading(std::f32::consts::PI);
        let hero = scene.add_model(&figure).set_casts_shadow(true).set_blob_shadow(0.3).id();
        scene.node_mut(hero).map_materials(|material| material.with_shadows(false));
        let character = Character::new(0.3, 1.0).with_air_jumps(1).with_gravity_scale(2.2);
        physics.add_character(&scene, hero, &character.with_air_control(0.6))?;
        let camera = scene.add_camera(Camera::perspective(0.9, 0.3, 200.0)).id();
        let [hop, coin, win] = ["jump", "coin", "win"].map(|it| format!("assets/{it}.wav"));
        let sounds = [Sound::load(hop)?, Sound::load(coin)?, Sound::load(win)?];
        let jump = Action::new("jump").with(Key::Space).with(PadButton::South);
        let rig = ThirdPerson::new().with_distance(6.0);
        Ok(Self { scene, camera, hero, physics, rig, start, coins, jump, sounds })
    }

    /// Puts the hero at the start, and shows the coins that are not yet collected.
    pub fn start(&mut self, collected: &[String]) {
        for &coin in &self.coins {
            let is_left = !collected.iter().any(|it| self.scene.node(coin).name() == Some(it));
            self.scene.node_mut(coin).set_visible(is_left);
        }
        self.scene.node_mut(self.hero).set_position(self.start);
        self.rig.snap().update(&mut self.scene, &self.physics, self.camera, self.hero, 0.0);
    }

    pub fn coins_left(&self) -> usize {
        self.coins.iter().filter(|&&coin| self.scene.node(coin).is_visible()).count()
    }

    /// Plays a frame. Gives the name of a coin, if the hero has picked one up.
    pub fn advance(&mut self, frame: &mut Frame) -> Option<String> {
        let (input, dt, [hop, chime, fanfare]) = (frame.input(), frame.dt(), &self.sounds);
        let turn = input.axis(PadButton::RightShoulder, PadButton::LeftShoulder);
        let way = self.rig.steer(input, dt).turn(turn * 2.5 * dt, 0.0).to_world(input.movement());
        let gait = self.physics.gait_mut(self.hero)?.walk(way * 4.5);
        if self.jump.pressed(input) {
            gait.jump(1.3);
        } else if !self.jump.held(input) {
            gait.cut_jump();
        }
        self.physics.advance(&mut self.scene, dt);
        if self.physics.gait(self.hero)?.has_jumped() {
            frame.audio().play(hop);
        }
        if self.scene.node(self.hero).position().y < self.start.y - 6.0 {
            self.scene.node_mut(self.hero).set_position(self.start);
        }
        let stride = Quat::from_rotation_x(frame.time() as f32 * 14.0) * Vec3::Z * way.length();
        for (name, side) in [("Foot.L", 1.0), ("Foot.R", -1.0)] {
            let Some(foot) = self.scene.node(self.hero).find(name) else { continue };
            let rest = self.scene.node(foot).position();
            self.scene.node_mut(foot).set_position(rest.with_z(stride.z * side * 0.2));
        }
        self.scene.animate(dt);
        self.rig.update(&mut self.scene, &self.physics, self.camera, self.hero, dt);

        self.coins.iter().for_each(|&it| _ = self.scene.node_mut(it).yaw(3.0 * dt, Space::World));
        let chest = self.scene.node(self.hero).position() + Vec3::Y * 0.5;
        let mut left =
            self.coins.iter().map(|&it| self.scene.node(it)).filter(|it| it.is_visible());
        let coin = left.find(|coin| coin.position().distance(chest) < 0.8)?;
        let (id, name) = (coin.id(), coin.name().map(String::from));
        self.scene.node_mut(id).set_visible(false);
        frame.audio().play(if self.coins_left() > 0 { chime } else { fanfare });
        name
    }
}
