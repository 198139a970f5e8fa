mod bodies;
mod characters;
mod contacts;
mod events;
mod fast;
mod joints;
mod properties;
mod queries;
mod skins;
mod third_person;
mod turntables;
mod vehicles;

use super::*;
use crate::outdoors::{Heightmap, Terrain};
use crate::{Color, Keep, Material, Mesh, Ray, Space};
use glam::Quat;

const FRAME: f32 = 1.0 / 60.0;

#[derive(Default)]
struct Yard {
    scene: Scene,
    physics: Physics,
}

impl Yard {
    /// With a floor whose top is at zero.
    fn floored() -> (Self, NodeId) {
        let mut yard = Self::default();
        let slab = Body::fixed(Skin::cuboid(Vec3::new(2000.0, 2.0, 2000.0)));
        let floor = yard.add(Vec3::NEG_Y, &slab);
        (yard, floor)
    }

    fn add(&mut self, position: Vec3, body: &Body) -> NodeId {
        let node = self.scene.add_node().set_position(position).id();
        self.physics.add(&self.scene, node, body).unwrap();
        node
    }

    /// A fixed box.
    fn block(&mut self, middle: Vec3, size: Vec3) -> NodeId {
        self.add(middle, &Body::fixed(Skin::cuboid(size)))
    }

    /// The height of whatever is solid at a place.
    fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        let ray = Ray::new(Vec3::new(x, 50.0, z), Vec3::NEG_Y);
        self.physics.cast(ray, 100.0, None).map(|hit| hit.point().y)
    }

    fn advance(&mut self, dt: f32) {
        self.physics.advance(&mut self.scene, dt);
    }

    /// Gives all that happened.
    fn run(&mut self, seconds: f32) -> Vec<Event> {
        let mut events = Vec::new();
        for _ in 0..(seconds * 60.0).round() as u32 {
            self.advance(FRAME);
            events.extend(self.physics.events());
        }
        events
    }

    fn at(&self, node: NodeId) -> Vec3 {
        self.scene.node(node).world_position()
    }
}

fn touches(events: &[Event], node: NodeId) -> usize {
    let is_touch =
        |it: &&Event| matches!(it, Event::Touched { bodies, .. } if bodies.contains(&node));
    events.iter().filter(is_touch).count()
}

fn ball() -> Body {
    Body::dynamic(Skin::sphere(0.5))
}

/// Neither square nor symmetric, in its samples or its size.
fn lopsided_terrain() -> Terrain {
    Terrain::new(&Heightmap::noise(38, 23, 5).unwrap(), Vec3::new(90.0, 9.0, 140.0)).unwrap()
}

#[track_caller]
fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
