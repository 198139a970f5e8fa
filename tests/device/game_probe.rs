//! A game that tests itself inside the emulated machine, on the public API. It drives the machine
//! by printing lines, and makes pads through uinput. It panics if what it waits for never comes.

use evdev::uinput::VirtualDevice;
use evdev::{
    AbsInfo, AbsoluteAxisCode as Axis, AttributeSet, EventType, InputEvent, KeyCode, UinputAbsSetup,
};
use palmlight::*;
use std::time::{Duration, Instant};
use std::{env, io, thread};

const PATIENCE: Duration = Duration::from_secs(30);

/// Red, green, blue and white squares of 100 pixels, in reading order, at the bottom left.
struct Game {
    app: App,
    scene: Scene,
    camera: NodeId,
}

impl Game {
    fn open() -> Self {
        let mut scene = Scene::new();
        scene.set_background(Color::gray(0.4));
        for (n, color) in [Color::RED, Color::GREEN, Color::BLUE, Color::WHITE].iter().enumerate() {
            let at = Vec3::new(50.0 + (n % 2 * 100) as f32, 150.0 - (n / 2 * 100) as f32, 0.0);
            scene
                .add_mesh(&Mesh::quad(Vec2::splat(100.0)), &Material::unlit(*color))
                .set_position(at);
        }
        let camera = scene.add_camera(Camera::two_d()).id();
        Self { app: App::open("probe").unwrap(), scene, camera }
    }

    /// The Left key moves the camera by 300 pixels.
    #[track_caller]
    fn play_until(&mut self, mut is_done: impl FnMut(&Input) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let mut frame = self.app.next_frame().unwrap().expect("the game goes on");
            if frame.input().pressed(Key::Left) {
                self.scene.node_mut(self.camera).translate(Vec3::X * -300.0, Space::Local);
            }
            frame.draw(&mut self.scene, self.camera).unwrap();
            if is_done(frame.input()) {
                return;
            }
            assert!(Instant::now() < deadline, "it never happened");
        }
    }

    /// Enough frames for the one that is being made to reach the screen.
    fn settle(&mut self) {
        (0..3).for_each(|_| self.play_until(|_| true));
    }
}

fn machine(command: &str) {
    println!("{command}");
    io::stdin().read_line(&mut String::new()).unwrap();
}

fn plug_in_pad() -> VirtualDevice {
    let buttons = [KeyCode::BTN_SOUTH, KeyCode::BTN_EAST, KeyCode::BTN_START, KeyCode::BTN_SELECT];
    let mut pad = VirtualDevice::builder().unwrap().name("Probe pad");
    for axis in [Axis::ABS_X, Axis::ABS_Y] {
        pad = pad
            .with_absolute_axis(&UinputAbsSetup::new(axis, AbsInfo::new(0, -100, 100, 0, 0, 0)))
            .unwrap();
    }
    pad.with_keys(&AttributeSet::from_iter(buttons)).unwrap().build().unwrap()
}

fn down(button: KeyCode) -> InputEvent {
    InputEvent::new(EventType::KEY.0, button.0, 1)
}

fn pictures(game: &mut Game, name: &str) {
    machine(&format!("@screenshot {name}"));
    machine("@monitor sendkey left");
    game.play_until(|input| input.pressed(Key::Left));
    game.settle();
    machine(&format!("@screenshot {name}-moved"));
}

fn hot_plug(game: &mut Game) {
    assert_eq!(game.app.next_frame().unwrap().unwrap().input().pads().count(), 0);
    let jump = Action::new("jump").with(PadButton::South);
    for _ in 0..3 {
        let mut pad = plug_in_pad();
        game.play_until(|input| input.pad(0).is_some_and(|pad| pad.name() == "Probe pad"));
        let up = InputEvent::new(EventType::ABSOLUTE.0, Axis::ABS_Y.0, -100);
        pad.emit(&[down(KeyCode::BTN_SOUTH), up]).unwrap();
        game.play_until(|input| jump.held(input) && input.left_stick() == Vec2::Y);
        drop(pad);
        game.play_until(|input| jump.released(input));
        game.play_until(|input| {
            input.pads().count() == 0 && !jump.held(input) && input.left_stick() == Vec2::ZERO
        });
    }
}

fn hold_start_and_select(game: &mut Game) -> VirtualDevice {
    let mut pad = plug_in_pad();
    game.play_until(|input| input.pad(0).is_some());
    pad.emit(&[down(KeyCode::BTN_START), down(KeyCode::BTN_SELECT)]).unwrap();
    pad
}

/// Is a pad for another program, and presses the button that each line names.
fn lend_a_pad() {
    let mut pad = plug_in_pad();
    for line in io::stdin().lines() {
        let button = if line.unwrap() == "start" { KeyCode::BTN_START } else { KeyCode::BTN_SOUTH };
        pad.emit(&[down(button)]).unwrap();
        pad.emit(&[InputEvent::new(EventType::KEY.0, button.0, 0)]).unwrap();
    }
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if arguments == ["pad"] {
        return lend_a_pad();
    }
    let mut game = Game::open();
    game.settle();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["pictures", name] => pictures(&mut game, name),
        ["hot-plug"] => hot_plug(&mut game),
        ["type"] => {
            machine("@monitor sendkey x");
            machine("@monitor sendkey ret");
            game.play_until(|input| input.released(Key::Enter));
        }
        [chord @ ("ctrl-c" | "start-select"), state] => {
            let _pad = (chord == "start-select").then(|| hold_start_and_select(&mut game));
            if chord == "ctrl-c" {
                machine("@monitor sendkey ctrl-c");
            }
            if state == "stalled" {
                thread::sleep(PATIENCE);
            }
            let deadline = Instant::now() + PATIENCE;
            while game.app.next_frame().unwrap().is_some() {
                assert!(Instant::now() < deadline, "the game was never told to quit");
            }
        }
        _ => panic!("no such probe: {arguments:?}"),
    }
}
