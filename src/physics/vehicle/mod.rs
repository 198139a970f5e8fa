//! A body on four ray-cast wheels.

mod drive;
mod wheel;

use super::body::within;
use super::convert::{is_sound, vector};
use super::sync::Pilot;
use super::{Body, Physics, Skin};
use crate::{Error, Layers, NodeId, Result, Scene};
pub use drive::{Controls, Drive};
use glam::Vec3;
use rapier3d::prelude::MassProperties;
use wheel::Wheel;

/// A description for [`Physics::add_vehicle`]. It faces -Z, steers with its front wheels and is
/// driven by all four. The defaults suit a go-kart.
///
/// ```
/// use palmlight::physics::{Controls, Physics, Skin, Vehicle};
/// use palmlight::{Keep, Scene, Vec3};
///
/// let (mut scene, mut physics) = (Scene::new(), Physics::new());
/// let kart = scene.add_node().id();
/// let wheels = [(-0.6, -0.7), (0.6, -0.7), (-0.6, 0.7), (0.6, 0.7)]
///     .map(|(x, z)| scene.add_node().set_position(Vec3::new(x, -0.2, z)).id());
/// for wheel in wheels {
///     scene.node_mut(wheel).set_parent(kart, Keep::Local)?;
/// }
/// let vehicle = Vehicle::new(Skin::cuboid(Vec3::new(1.2, 0.3, 1.8)), 0.25);
/// physics.add_vehicle(&scene, kart, wheels, &vehicle)?;
/// physics.drive_mut(kart).unwrap().set_controls(Controls::new().with_throttle(1.0));
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Vehicle {
    chassis: Body,
    tuning: Tuning,
}

#[derive(Clone, Copy, Debug)]
struct Tuning {
    mass: f32,
    wheel_radius: f32,
    travel: f32,
    acceleration: f32,
    top_speed: f32,
    boost: f32,
    grip: f32,
    lock: f32,
}

impl Vehicle {
    /// A vehicle whose chassis has this skin, which should clear the ground.
    pub fn new(skin: Skin, wheel_radius: f32) -> Self {
        let tuning = Tuning {
            mass: 160.0,
            wheel_radius,
            travel: 0.1,
            acceleration: 11.0,
            top_speed: 25.0,
            boost: 1.4,
            grip: 1.9,
            lock: 0.55,
        };
        // Slippery, so that it glances off a wall.
        Self { chassis: Body::chassis(skin).with_friction(0.1).with_bounce(0.1), tuning }
    }

    /// Adds another skin to the chassis.
    #[must_use]
    pub fn with_skin(self, skin: Skin) -> Self {
        Self { chassis: self.chassis.with_skin(skin), ..self }
    }

    /// As [`Body::with_layers`].
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { chassis: self.chassis.with_layers(layers), ..self }
    }

    /// As [`Body::with_mask`], for the wheels too.
    #[must_use]
    pub fn with_mask(self, mask: Layers) -> Self {
        Self { chassis: self.chassis.with_mask(mask), ..self }
    }

    /// Sets the mass, which starts at 160 kg. It changes collisions, and not the handling.
    #[must_use]
    pub fn with_mass(self, mass: f32) -> Self {
        Self { tuning: Tuning { mass, ..self.tuning }, ..self }
    }

    /// Sets how far a wheel moves up or down from rest, which starts at 0.1 m. More is softer.
    #[must_use]
    pub fn with_suspension(self, travel: f32) -> Self {
        Self { tuning: Tuning { travel, ..self.tuning }, ..self }
    }

    /// Sets the acceleration from rest and the top speed, which start at 11 m/s² and 25 m/s.
    #[must_use]
    pub fn with_engine(self, acceleration: f32, top_speed: f32) -> Self {
        Self { tuning: Tuning { acceleration, top_speed, ..self.tuning }, ..self }
    }

    /// Sets what a full boost multiplies the acceleration and top speed by. It starts at 1.4.
    #[must_use]
    pub fn with_boost(self, boost: f32) -> Self {
        Self { tuning: Tuning { boost, ..self.tuning }, ..self }
    }

    /// Sets how hard it corners before it slides, in Earth gravities. It starts at 1.9.
    #[must_use]
    pub fn with_grip(self, grip: f32) -> Self {
        Self { tuning: Tuning { grip, ..self.tuning }, ..self }
    }

    /// Sets how far the front wheels turn, which starts at 0.55 radians. At speed they turn only
    /// as far as the grip allows, so keys steer as well as a stick.
    #[must_use]
    pub fn with_steering_lock(self, lock: f32) -> Self {
        Self { tuning: Tuning { lock, ..self.tuning }, ..self }
    }
}

impl Tuning {
    fn check(&self) -> Result<()> {
        within("mass", self.mass, 0.1, 1e6)?;
        within("wheel radius", self.wheel_radius, 0.01, 10.0)?;
        // A stiffer spring would swing faster than the steps can follow.
        within("suspension's travel", self.travel, 0.03, 2.0)?;
        within("acceleration", self.acceleration, 0.0, 100.0)?;
        within("top speed", self.top_speed, 0.1, 100.0)?;
        within("boost", self.boost, 1.0, 3.0)?;
        within("grip", self.grip, 0.0, 10.0)?;
        within("steering lock", self.lock, 0.0, 1.2)
    }
}

impl Physics {
    /// Makes a node a vehicle, in place of any body that it had.
    ///
    /// The wheels are nodes beneath it, in any order, each where its hub is when the vehicle stands
    /// on level ground. They are moved, steered and spun about the chassis's X axis from then on.
    pub fn add_vehicle(
        &mut self,
        scene: &Scene,
        chassis: NodeId,
        wheels: [NodeId; 4],
        vehicle: &Vehicle,
    ) -> Result<()> {
        let tuning = vehicle.tuning;
        tuning.check()?;
        let [a, b, c, d] = wheels.map(|wheel| Wheel::new(scene, chassis, wheel));
        let mut wheels = [a?, b?, c?, d?];
        wheels.sort_by(|a, b| a.hub.z.total_cmp(&b.hub.z));

        let center = wheels.iter().map(|wheel| wheel.hub).sum::<Vec3>() / 4.0;
        let spread = wheels
            .iter()
            .map(|wheel| (wheel.hub - center).map(|metres| metres * metres))
            .sum::<Vec3>()
            / 4.0;
        if !(is_sound(spread) && spread.x.min(spread.z) > 1e-4) {
            let cause = "the wheels of a vehicle stand in one line";
            return Err(Error::argument(
                cause,
                "place two in front and two behind, left and right",
            ));
        }
        // As if a quarter of the mass sat on each hub, whatever the skins are. Each wheel then
        // carries its own quarter, and no bump or bend sets the others swinging.
        let inertia = Vec3::new(spread.z, spread.z, spread.x) * tuning.mass;
        let mass = MassProperties::new(vector(center), tuning.mass, vector(inertia));
        let sync = self.insert(scene, chassis, &vehicle.chassis, None, |body, skins| {
            skins.iter_mut().for_each(|skin| skin.set_density(0.0));
            body.additional_mass_properties(mass).gyroscopic_forces_enabled(false).can_sleep(false)
        })?;
        sync.pilot = Some(Pilot::Drive(Box::new(Drive::new(tuning, wheels))));
        Ok(())
    }

    /// The state of a node's vehicle, if it is one.
    pub fn drive(&self, chassis: NodeId) -> Option<&Drive> {
        let Some(Pilot::Drive(drive)) = &self.sync(chassis)?.pilot else { return None };
        Some(drive)
    }

    /// The same, to control.
    pub fn drive_mut(&mut self, chassis: NodeId) -> Option<&mut Drive> {
        let Some(Pilot::Drive(drive)) = &mut self.sync_mut(chassis)?.pilot else { return None };
        Some(drive)
    }
}
