//! A game that tests itself inside the emulated machine, on the public API. It drives the machine
//! by printing lines, and makes pads through uinput. It panics if what it waits for never comes.
//! `game_probe reopen TIMES` and `game_probe watch` need no machine, so the desktop's tests run them too.

mod handhelds;

use evdev::uinput::VirtualDevice;
use evdev::{
    AbsInfo, AbsoluteAxisCode as Axis, AttributeSet, EventType, InputEvent, KeyCode, UinputAbsSetup,
};
use palmlight::*;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

const PATIENCE: Duration = Duration::from_secs(30);
const ROUNDS: usize = 100;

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

/// Pulls a pad out with two buttons and a stick held. It draws nothing, which would only slow it.
fn hot_plug(app: &mut App) {
    assert_eq!(app.next_frame().unwrap().unwrap().input().pads().count(), 0);
    let jump = Action::new("jump").with(PadButton::South);
    let is_at_rest = |input: &Input| {
        !jump.held(input) && !input.held(PadButton::East) && input.left_stick() == Vec2::ZERO
    };
    let mut before = None;
    for round in 0..ROUNDS {
        let mut pad = plug_in_pad();
        wait_for(app, |input| {
            assert!(is_at_rest(input), "round {round} begins with something held");
            input.pad(0).is_some_and(|pad| pad.name() == "Probe pad")
        });
        let up = InputEvent::new(EventType::ABSOLUTE.0, Axis::ABS_Y.0, -100);
        pad.emit(&[down(KeyCode::BTN_SOUTH), down(KeyCode::BTN_EAST), up]).unwrap();
        // Every other pad goes before a frame has seen its buttons, or even the reader has.
        if round % 2 == 0 {
            wait_for(app, |input| {
                jump.held(input) && input.held(PadButton::East) && input.left_stick() == Vec2::Y
            });
            drop(pad);
            wait_for(app, |input| jump.released(input));
        } else {
            drop(pad);
        }
        wait_for(app, |input| input.pads().count() == 0 && is_at_rest(input));
        before.get_or_insert_with(Holdings::now);
    }
    before.unwrap().wait_for_no_more();
}

#[track_caller]
fn wait_for(app: &mut App, is_done: impl Fn(&Input) -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !is_done(app.next_frame().unwrap().expect("the game goes on").input()) {
        assert!(Instant::now() < deadline, "it never happened");
    }
}

/// What the process's descriptors point at, and the names of its threads.
#[derive(Debug)]
struct Holdings {
    descriptors: Vec<PathBuf>,
    threads: Vec<String>,
}

impl Holdings {
    fn now() -> Self {
        let entries = |folder| fs::read_dir(folder).unwrap().flatten().map(|entry| entry.path());
        let name = |task: PathBuf| fs::read_to_string(task.join("comm"));
        Self {
            descriptors: entries("/proc/self/fd").flat_map(fs::read_link).collect(),
            threads: entries("/proc/self/task").flat_map(name).collect(),
        }
    }

    /// It waits, since the kernel lists a thread for a moment after it is joined.
    fn wait_for_no_more(&self) {
        let (deadline, mut now) = (Instant::now() + PATIENCE, Self::now());
        while now.descriptors.len() > self.descriptors.len()
            || now.threads.len() > self.threads.len()
        {
            assert!(Instant::now() < deadline, "{self:?} grew to {now:?}");
            thread::sleep(Duration::from_millis(10));
            now = Self::now();
        }
        println!("{} descriptors and {} threads", now.descriptors.len(), now.threads.len());
    }
}

/// The first opening may keep what a process needs once, such as a driver's library.
fn reopen(times: usize) {
    let show_a_frame = || {
        let mut app = App::open("probe").unwrap();
        (0..2).for_each(|_| assert!(app.next_frame().unwrap().is_some()));
    };
    show_a_frame();
    let before = Holdings::now();
    (0..times).for_each(|_| show_a_frame());
    before.wait_for_no_more();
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

/// Prints what it opened, and then what happens to it.
fn watch(Game { mut app, mut scene, camera }: Game) {
    let opened = format!("{} {}", app.display(), app.backend());
    while let Some(mut frame) = app.next_frame().unwrap() {
        frame.draw(&mut scene, camera).unwrap();
        let (input, size) = (frame.input(), frame.size());
        if frame.index() == 0 {
            println!("{opened} {}x{}", size.x, size.y);
        }
        let keys = [Key::W, Key::Right, Key::LeftShift, Key::KeypadEnter];
        keys.iter().filter(|&&key| input.pressed(key)).for_each(|key| println!("{key:?}"));
        if input.pressed(MouseButton::Right) {
            println!("click {} {}", input.mouse_position().x, input.mouse_position().y);
        }
        if frame.was_interrupted() {
            println!("interrupted");
        }
    }
    println!("ended");
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["pad"] => return lend_a_pad(),
        ["watch"] => return watch(Game::open()),
        ["as-player", ref rest @ ..] => return handhelds::as_a_player(rest),
        ["handheld", name] => return handhelds::play(name),
        ["hot-plug"] => return hot_plug(&mut App::open("probe").unwrap()),
        ["reopen", times] => return reopen(times.parse().unwrap()),
        _ => {}
    }
    let mut game = Game::open();
    game.settle();
    match arguments[..] {
        ["pictures", name] => pictures(&mut game, name),
        ["pictures-and-pad", name] => {
            pictures(&mut game, name);
            let mut pad = plug_in_pad();
            game.play_until(|input| input.pad(0).is_some());
            pad.emit(&[down(KeyCode::BTN_SOUTH)]).unwrap();
            game.play_until(|input| input.held(PadButton::South));
        }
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
