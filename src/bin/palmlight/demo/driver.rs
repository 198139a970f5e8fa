//! Who drives: a player or the autopilot. Both give the same input.

use super::world::World;
use palmlight::{Action, Bindings, Input, Key, PadAxis, PadButton, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DriverInput {
    pub throttle: f32,
    pub brake: f32,
    pub steering: f32,
    pub boost: bool,
    /// Back to the middle of the road.
    pub respawn: bool,
}

pub const HELP: &str = "\
Steer:   Left and Right, A and D, the left stick or the d-pad
Go:      Up, W, the bottom button or the right trigger
Brake:   Down, S, the left button or the left trigger
Boost:   Space, the right button or the right shoulder
View:    C, or the top button
Rescue:  R, or the left shoulder
Pause:   Esc, or Start";

pub struct Player {
    pub throttle: Action,
    pub brake: Action,
    pub steering: Action,
    pub boost: Action,
    pub respawn: Action,
    pub view: Action,
    pub pause: Action,
}

impl Player {
    pub fn new() -> Self {
        let action = |name, key: Key, button: PadButton| Action::new(name).with(key).with(button);
        Self {
            throttle: action("go", Key::Up, PadButton::South)
                .with(Key::W)
                .with(PadAxis::RightTrigger),
            brake: action("brake", Key::Down, PadButton::West)
                .with(Key::S)
                .with(PadAxis::LeftTrigger),
            steering: Action::new("steer")
                .with_pair(Key::Left, Key::Right)
                .with_pair(Key::A, Key::D)
                .with_pair(PadButton::Left, PadButton::Right)
                .with(PadAxis::LeftX),
            boost: action("boost", Key::Space, PadButton::East).with(PadButton::RightShoulder),
            respawn: action("rescue", Key::R, PadButton::LeftShoulder),
            view: action("view", Key::C, PadButton::North),
            pause: action("pause", Key::Escape, PadButton::Start),
        }
    }

    pub fn bindings(&self) -> Bindings {
        Bindings::of([
            &self.throttle,
            &self.brake,
            &self.steering,
            &self.boost,
            &self.respawn,
            &self.view,
        ])
    }

    pub fn bind(&mut self, bindings: &Bindings) {
        let Self { throttle, brake, steering, boost, respawn, view, .. } = self;
        bindings.apply([throttle, brake, steering, boost, respawn, view]);
    }

    pub fn drive(&self, input: &Input) -> DriverInput {
        DriverInput {
            throttle: self.throttle.value(input),
            brake: self.brake.value(input),
            steering: self.steering.value(input),
            boost: self.boost.held(input),
            respawn: self.respawn.pressed(input),
        }
    }
}

/// The accelerations that the autopilot counts on, on a dry road.
const CORNERING: f32 = 15.0;
const BRAKING: f32 = 10.0;
/// Full lock turns about this hard.
const FULL_LOCK: f32 = 20.0;

#[derive(Default)]
pub struct Autopilot {
    stuck_for: f32,
    boosts: bool,
}

impl Autopilot {
    /// Steers for a point on the centre line, at the speed that the bends ahead allow.
    pub fn drive(&mut self, world: &World, dt: f32) -> DriverInput {
        let (kart, speed, grip) = (world.scene.node(world.kart.node), world.speed(), world.grip());
        let ahead = |metres: f32| world.course.station(world.progress + metres);
        let aim = (ahead(5.0 + speed.abs() * 0.4).point - kart.position()).with_y(0.0);
        let bend = 2.0 * aim.dot(kart.right()) / aim.length_squared();
        let steering = bend * (speed * speed / (FULL_LOCK * grip)).max(2.5);

        let (mut safe, mut last) = (f32::MAX, ahead(0.0).ahead);
        for metres in (0..8).map(|n| n as f32 * 8.0) {
            let next = ahead(metres + 8.0).ahead;
            let bend = last.cross(next).dot(Vec3::Y).abs() / 8.0;
            safe = safe.min(((CORNERING / bend + 2.0 * BRAKING * metres) * grip).sqrt());
            last = next;
        }
        self.boosts = safe > speed + 5.0 && world.boost > if self.boosts { 0.0 } else { 0.5 };
        let is_stuck = speed < 2.0 || aim.dot(kart.forward()) < 0.0;
        self.stuck_for = if is_stuck && self.stuck_for < 2.0 { self.stuck_for + dt } else { 0.0 };
        DriverInput {
            throttle: safe - speed,
            brake: (speed - safe) / 2.0,
            steering,
            boost: self.boosts,
            respawn: self.stuck_for >= 2.0,
        }
    }
}
