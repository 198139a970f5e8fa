//! The views of the kart.

use super::kart::EYE;
use super::world::World;
use palmlight::motion::{Chase, Cockpit, Orbit};
use palmlight::{Camera, NodeId, Space, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CameraMode {
    Chase,
    Cockpit,
    /// Circles the kart, behind a menu.
    Orbit,
}

pub struct Cameras {
    pub node: NodeId,
    chase: Chase,
    cockpit: Cockpit,
    orbit: Orbit,
    last: Option<CameraMode>,
}

impl Cameras {
    pub fn new(world: &mut World) -> Self {
        Self {
            node: world.scene.add_node().id(),
            chase: Chase::new()
                .with_distance(4.3)
                .with_height(1.9)
                .with_look_height(1.15)
                .with_stiffness(7.0),
            cockpit: Cockpit::new(EYE).with_pitch(-0.08).with_smoothing(0.1),
            orbit: Orbit::new(Vec3::ZERO, 5.2).with_angles(2.6, -0.2).with_spin(0.12),
            last: None,
        }
    }

    /// A camera cut: the next update snaps into place, as it must when the kart has been moved.
    pub fn cut(&mut self) {
        self.last = None;
    }

    pub fn update(&mut self, world: &mut World, mode: CameraMode, dt: f32) {
        let World { scene, kart, props, scenery, .. } = world;
        if self.last.replace(mode) != Some(mode) {
            self.chase.snap();
            self.cockpit.snap();
            // A depth buffer of 16 bits needs the near plane as far away as the view allows.
            let near = if mode == CameraMode::Cockpit { 0.35 } else { 1.0 };
            scene.node_mut(self.node).set_camera(Camera::perspective(1.05, near, 900.0));
            scene.node_mut(kart.driver).set_visible(mode != CameraMode::Cockpit);
        }
        match mode {
            CameraMode::Chase => self.chase.update(scene, self.node, kart.node, dt),
            CameraMode::Cockpit => self.cockpit.update(scene, self.node, kart.node, dt),
            CameraMode::Orbit => {
                self.orbit.set_center(scene.node(kart.node).position() + Vec3::Y * 0.9);
                self.orbit.update(scene, self.node, dt);
                // The kart goes beside the menu.
                scene.node_mut(self.node).yaw(0.42, Space::World);
            }
        }
        props.show_those_near(scene, scene.node(self.node).position());
        let is_dark = scenery.is_dark(scene);
        scene.node_mut(kart.lamp).set_visible(is_dark);
    }
}
