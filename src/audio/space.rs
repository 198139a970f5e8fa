//! Sound in space: distance, direction and Doppler.

use crate::graphics::Watcher;
use crate::{NodeId, Scene};
use glam::{Affine3, Vec3};

const SPEED_OF_SOUND: f32 = 343.0;
/// A speed that changes by more than this in a frame is a leap, such as a cut between cameras.
const SUDDEN: f32 = 45.0;
const FASTEST: f32 = 170.0;
/// Seconds over which the speed is averaged, since fixed steps make it jitter.
const SETTLING: f32 = 0.08;
/// The far ear still hears a little.
const WIDEST_PAN: f32 = 0.85;
const BEHIND: f32 = 0.75;

pub(super) struct SoundEmitter {
    node: Option<NodeId>,
    /// The key of the scene that has the node, which the watcher keeps from being used again.
    scene: Option<(usize, Watcher)>,
    /// In the world.
    point: Option<Vec3>,
    /// In the listener's space, once it has been found.
    offset: Option<Vec3>,
    is_located_this_frame: bool,
    /// Whether its node has been removed.
    pub is_orphan: bool,
    last_distance: Option<f32>,
    /// Away from the listener.
    speed: f32,
    /// Before it was averaged.
    last_speed: f32,
}

/// How a place changes a sound.
#[derive(Clone, Copy)]
pub(super) struct Heard {
    pub gain: f32,
    pub pan: f32,
    pub pitch: f32,
}

impl Heard {
    pub const PLAINLY: Self = Self { gain: 1.0, pan: 0.0, pitch: 1.0 };
}

impl SoundEmitter {
    pub fn new(node: Option<NodeId>, point: Option<Vec3>, earlier: Option<Self>) -> Self {
        let (offset, last_distance, speed) =
            earlier.map_or((None, None, 0.0), |it| (it.offset, it.last_distance, it.speed));
        Self {
            node,
            scene: None,
            point,
            offset,
            is_located_this_frame: false,
            is_orphan: false,
            last_distance,
            speed,
            last_speed: speed,
        }
    }

    pub fn is_on_a_node(&self) -> bool {
        self.node.is_some()
    }

    /// The first scene in a frame that has it, and the first listener in that, count.
    pub fn locate(&mut self, scene: &Scene, to_listener: &Affine3) {
        let identity = scene.identity();
        if self.is_located_this_frame
            || self.scene.as_ref().is_some_and(|it| it.0 != identity.key())
        {
            return;
        }
        if let Some(node) = self.node.and_then(|id| scene.get(id)) {
            self.scene.get_or_insert_with(|| (identity.key(), identity.watch()));
            self.point = Some(node.world_position());
        } else if self.point.is_none()
            && let Some(point) = self.node.and_then(|id| scene.last_position(id))
        {
            self.scene = Some((identity.key(), identity.watch()));
            (self.point, self.is_orphan) = (Some(point), true);
        } else {
            self.is_orphan = self.scene.is_some();
        }
        let offset = self.point.map(|point| to_listener.transform_point3(point));
        if let Some(offset) = offset.filter(|it| it.length_squared().is_finite()) {
            (self.offset, self.is_located_this_frame) = (Some(offset), true);
        }
    }

    /// Once a frame. It is at its full volume within `reach`.
    pub fn hear(&mut self, reach: f32, seconds: f32) -> Option<Heard> {
        self.is_located_this_frame = false;
        self.is_orphan |= self.scene.as_ref().is_some_and(|it| it.1.is_dropped());
        let offset = self.offset?;
        let distance = offset.length();
        let speed = (distance - self.last_distance.replace(distance).unwrap_or(distance)) / seconds;
        if (speed - std::mem::replace(&mut self.last_speed, speed)).abs() < SUDDEN
            && speed.abs() < FASTEST
        {
            self.speed += (speed - self.speed) * seconds / (seconds + SETTLING);
        }
        // Within a metre it has less and less of a direction, so passing through does not flip it.
        let direction = offset / distance.max(1.0);
        Some(Heard {
            gain: reach / distance.max(reach) * (1.0 - (1.0 - BEHIND) * direction.z.max(0.0)),
            pan: direction.x * WIDEST_PAN,
            pitch: SPEED_OF_SOUND / (SPEED_OF_SOUND + self.speed),
        })
    }
}
