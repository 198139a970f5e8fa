//! Seeded games that call the public API with NaN, infinity, zero and huge sizes and stale ids,
//! and then draw. Any call may fail, but none may hang, panic or misuse GL.
//!
//! `PALMLIGHT_SEEDS=FIRST..END` plays other seeds than the usual few.

mod assets;
mod dice;
mod drawing;
mod motion;
mod nodes;
mod outdoors;
#[cfg(feature = "physics")]
mod physics;

use super::seeds;
use crate::app::tests::{Call, open_on};
use crate::overlay::Overlay;
use crate::render::{BACKENDS, mock::Driver};
use crate::*;
use dice::Dice;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{thread, time::Duration};

const FRAMES: usize = 12;
const CALLS_A_FRAME: usize = 6;
/// A game takes a fraction of a second, so one that takes this long has hung.
const TIMEOUT: Duration = Duration::from_secs(120);

struct Game {
    dice: Dice,
    scene: Scene,
    /// Every node but the camera that there ever was, so some are stale.
    ids: Vec<NodeId>,
    /// No call is given it to change, so that there is always a picture.
    camera: NodeId,
    overlay: Overlay,
    target: Texture,
    #[cfg(feature = "physics")]
    physics: crate::physics::Physics,
}

/// Makes some calls of one part of the API.
type Move = fn(&mut Game, &mut Frame);

impl Game {
    fn new(seed: u64) -> Self {
        let mut scene = Scene::new();
        let lens = Camera::perspective(1.0, 0.1, 100.0);
        let camera = scene.add_camera(lens).set_position(Vec3::new(1.0, 2.0, 8.0)).id();
        let floor = Mesh::plane(Vec2::splat(3.0), 1);
        let ids = vec![scene.add_mesh(&floor, &Material::lit(Color::GREEN)).id()];
        Self {
            dice: Dice::new(seed),
            scene,
            ids,
            camera,
            overlay: Overlay::new(),
            target: Texture::target(5, 3).unwrap(),
            #[cfg(feature = "physics")]
            physics: crate::physics::Physics::new(),
        }
    }

    fn id(&self) -> NodeId {
        self.dice.pick(&self.ids)
    }
}

/// Says how many draws reached GL.
fn play(seed: u64, moves: &[Move]) -> usize {
    let mut game = Game::new(seed);
    let driver = game.dice.pick(&[Driver::Typical, Driver::Bare]);
    let (mut app, outside) = open_on(BACKENDS[seed as usize % BACKENDS.len()], driver);
    let mut draws = 0;
    for _ in 0..FRAMES {
        let mut frame = app.next_frame().unwrap().unwrap();
        for _ in 0..CALLS_A_FRAME {
            game.dice.pick(moves)(&mut game, &mut frame);
        }
        game.scene.animate(game.dice.number() / 10.0);
        _ = frame.draw(&mut game.scene, game.camera);
        _ = game.overlay.draw(&mut frame);
        if game.dice.one_in(12) {
            _ = app.preload(&mut game.scene);
        }
        let call = game.dice.pick(&[Call::MakeCurrent, Call::Present]);
        outside.loses_context_in.set(game.dice.one_in(24).then_some(call));
        draws += outside.gl.forget_calls();
        assert_eq!(outside.gl.violations(), [""; 0]);
    }
    draws
}

fn assert_survives(usual_seeds: u64, moves: &'static [Move]) {
    let (mut draws, mut failed) = (0, Vec::new());
    for seed in seeds(usual_seeds) {
        let (sender, receiver) = mpsc::channel();
        let game = thread::Builder::new().name(format!("seed {seed}"));
        game.spawn(move || sender.send(play(seed, moves))).unwrap();
        match receiver.recv_timeout(TIMEOUT) {
            Ok(more) => draws += more,
            Err(RecvTimeoutError::Disconnected) => failed.push(seed),
            Err(RecvTimeoutError::Timeout) => panic!("seed {seed} hangs"),
        }
    }
    assert!(failed.is_empty(), "seeds {failed:?} panicked");
    assert!(draws > seeds(usual_seeds).count(), "only {draws} draws were checked");
}

#[test]
fn nodes_cameras_and_assets_survive_nonsense() {
    use nodes::*;
    assert_survives(60, &[add, add, change, change, ask, surround, crowd]);
}

#[test]
fn views_canvases_and_the_overlay_survive_nonsense() {
    use drawing::*;
    assert_survives(30, &[nodes::add, nodes::change, view, canvas, overlay, menu]);
}

#[cfg(feature = "gltf")]
#[test]
fn animation_survives_nonsense() {
    use nodes::*;
    assert_survives(30, &[animate, animate, animate, change, ask]);
}

#[test]
fn motion_survives_nonsense() {
    use motion::*;
    assert_survives(30, &[nodes::add, nodes::change, outdoors::terrain, mover, rig, rig, path]);
}

#[test]
fn the_outdoors_survives_nonsense() {
    use outdoors::*;
    assert_survives(
        20,
        &[nodes::change, nodes::ask, drawing::view, terrain, vegetation, particles, sky, tend],
    );
}

#[cfg(feature = "physics")]
#[test]
fn physics_survives_nonsense() {
    use physics::*;
    assert_survives(40, &[nodes::change, body, body, character, vehicle, push, step, step]);
}
