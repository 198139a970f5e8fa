//! The rigs that put the player's controls on a [`Mover`].

use super::look_controls::LookControls;
use super::{ANY, Angle, Axis, Direction, Mover, Velocity, sanitized, set_world_pose};
use crate::{Input, Key, MouseMode, NodeId, PadButton, Scene};
use glam::{Quat, Vec2, Vec3};

fn look(mover: &mut Mover, turn: Vec2) {
    mover.turn(Angle::Heading, -turn.x).turn(Angle::Pitch, turn.y);
}

/// A camera that flies where it looks.
///
/// WASD, the left stick or the d-pad move it. The arrows, the right stick or a drag turn it. Q and
/// E, or the shoulder buttons, sink and rise.
///
/// ```
/// # use palmlight::{motion::*, outdoors::*, overlay::*, *};
/// # fn turn(frame: &mut Frame, scene: &mut Scene, camera: NodeId, ground: NodeId) -> Result<()> {
/// let mut fly = Fly::new(Mover::from_node(scene.node(camera)));
/// // In each frame:
/// fly.update(scene, camera, frame.input(), frame.dt());
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Fly {
    mover: Mover,
    look_controls: LookControls,
}

impl Fly {
    /// The mover gives the first pose, the speed, the pitch limit and the locks.
    pub fn new(mover: Mover) -> Self {
        Self { mover, look_controls: LookControls::DEFAULT }
    }

    /// Scales how fast it turns. The default is 1.
    #[must_use]
    pub fn with_sensitivity(mut self, sensitivity: f32) -> Self {
        self.look_controls.sensitivity =
            sanitized(sensitivity, ANY, self.look_controls.sensitivity);
        self
    }

    /// Tells it the mode that the game has set. A captured mouse turns it without a drag.
    #[must_use]
    pub fn with_mouse_mode(mut self, mode: MouseMode) -> Self {
        self.look_controls.mouse = mode;
        self
    }

    /// Its mover.
    pub fn mover(&self) -> &Mover {
        &self.mover
    }

    /// Its mover, to warp or push.
    pub fn mover_mut(&mut self) -> &mut Mover {
        &mut self.mover
    }

    /// Reads the controls, moves on by `dt` seconds and places the camera.
    pub fn update(&mut self, scene: &mut Scene, camera: NodeId, input: &Input, dt: f32) {
        look(&mut self.mover, self.look_controls.read(input, dt));
        let rise = input.axis(Key::Q, Key::E)
            + input.axis(PadButton::LeftShoulder, PadButton::RightShoulder);
        let push = input.movement().extend(rise).clamp_length_max(1.0);
        self.mover.accelerate(Direction::Right, push.x).accelerate(Direction::Forward, push.y);
        self.mover.accelerate_along(Axis::Y, push.z).update(scene, camera, dt);
    }
}

/// A camera that walks on a terrain, and stops at its edges.
///
/// WASD, the left stick or the d-pad move it. The arrows, the right stick or a drag turn it.
///
/// ```
/// # use palmlight::{motion::*, outdoors::*, overlay::*, *};
/// # fn turn(frame: &mut Frame, scene: &mut Scene, camera: NodeId, ground: NodeId) -> Result<()> {
/// let mut walk = Walk::new(Mover::new(), ground).with_eye_height(1.7);
/// // In each frame:
/// walk.update(scene, camera, frame.input(), frame.dt());
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Walk {
    mover: Mover,
    look_controls: LookControls,
    terrain: NodeId,
    eye_height: f32,
}

impl Walk {
    /// The mover gives the first pose, the speed, the pitch limit and the locks. Until it is over
    /// the node's terrain, it keeps its height.
    pub fn new(mover: Mover, terrain: NodeId) -> Self {
        Self { mover, look_controls: LookControls::DEFAULT, terrain, eye_height: 1.7 }
    }

    /// Sets the height above the ground. The default is 1.7 m.
    #[must_use]
    pub fn with_eye_height(self, height: f32) -> Self {
        Self { eye_height: sanitized(height, ANY, self.eye_height), ..self }
    }

    /// Scales how fast it turns. The default is 1.
    #[must_use]
    pub fn with_sensitivity(mut self, sensitivity: f32) -> Self {
        self.look_controls.sensitivity =
            sanitized(sensitivity, ANY, self.look_controls.sensitivity);
        self
    }

    /// Tells it the mode that the game has set. A captured mouse turns it without a drag.
    #[must_use]
    pub fn with_mouse_mode(mut self, mode: MouseMode) -> Self {
        self.look_controls.mouse = mode;
        self
    }

    /// Its mover.
    pub fn mover(&self) -> &Mover {
        &self.mover
    }

    /// Its mover, to warp or push.
    pub fn mover_mut(&mut self) -> &mut Mover {
        &mut self.mover
    }

    /// Reads the controls, moves on by `dt` seconds and places the camera.
    pub fn update(&mut self, scene: &mut Scene, camera: NodeId, input: &Input, dt: f32) {
        let mover = &mut self.mover;
        look(mover, self.look_controls.read(input, dt));
        // By the heading alone, so that looking up or down does not slow the walk.
        let (move_input, from) = (input.movement(), mover.position());
        let push =
            Quat::from_rotation_y(mover.midway().x) * Vec3::new(move_input.x, 0.0, -move_input.y);
        mover.accelerate_along(Axis::X, push.x).accelerate_along(Axis::Z, push.z).advance(dt);

        // At an edge it slides along whichever axis keeps it on the ground.
        let to = mover.position();
        let footing = [to, to.with_x(from.x), to.with_z(from.z), from]
            .into_iter()
            .find_map(|point| Some(point.with_y(scene.ground(self.terrain, point)?.y)));
        if let Some(feet) = footing {
            mover.warp(feet + Vec3::Y * self.eye_height);
            for axis in [Axis::X, Axis::Z] {
                if feet[axis as usize] != to[axis as usize] {
                    mover.stop_along(Velocity::World, axis);
                }
            }
        }
        set_world_pose(scene, camera, mover.position(), mover.rotation());
    }
}
