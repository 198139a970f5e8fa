//! Things to knock over.

use super::course::Course;
use super::mesh_builder::{MeshBuilder, at};
use palmlight::physics::{Body, Physics, Skin};
use palmlight::{Color, Material, Mesh, NodeId, Quat, Result, Scene, Vec3};

const CRATE: f32 = 0.9;
const CONE: f32 = 0.8;
const BALL: f32 = 0.9;
/// Farther than this, a prop is a few pixels and not worth its draw.
const SEEN_WITHIN: f32 = 110.0;

#[derive(Clone, Copy)]
enum PropKind {
    Crate,
    Cone,
    Ball,
}

/// Where each is to the right and ahead, and how high it is stacked.
const STACK: &[(f32, f32, f32)] = &[
    (-1.0, 0.0, 0.0),
    (0.0, 0.0, 0.0),
    (1.0, 0.0, 0.0),
    (-0.5, 0.0, 1.0),
    (0.5, 0.0, 1.0),
    (0.0, 0.0, 2.0),
];
const ROW: &[(f32, f32, f32)] =
    &[(0.0, 0.0, 0.0), (0.3, 4.0, 0.0), (0.6, 8.0, 0.0), (0.9, 12.0, 0.0), (1.2, 16.0, 0.0)];
const ALONE: &[(f32, f32, f32)] = &[(0.0, 0.0, 0.0)];

pub struct Props(Vec<Prop>);

struct Prop {
    node: NodeId,
    kind: usize,
    home: (Vec3, Quat),
    is_standing: bool,
}

impl Props {
    /// They stand once they are set up.
    pub fn new(course: &Course, scene: &mut Scene) -> Result<Self> {
        let (material, meshes) = (Material::lit(Color::WHITE).with_shadows(false), meshes()?);
        let mut props = Vec::new();
        for (share, side, kind, pattern) in [
            (0.012, 3.6, PropKind::Cone, ROW),
            (0.135, -1.6, PropKind::Crate, STACK),
            (0.33, -1.6, PropKind::Cone, ROW),
            (0.41, 2.5, PropKind::Ball, ALONE),
            (0.63, 3.4, PropKind::Crate, STACK),
            (0.8, -4.5, PropKind::Cone, ROW),
            (0.93, -3.0, PropKind::Ball, ALONE),
        ] {
            let lift = [CRATE / 2.0, CONE / 2.0, BALL][kind as usize];
            for &(right, ahead, level) in pattern {
                let station = course.station(share * course.line.length() + ahead);
                let turn = station.rotation();
                let place = station.at(side + right, 0.0) + turn * Vec3::Y * (lift + level * CRATE);
                let node =
                    scene.add_mesh(&meshes[kind as usize], &material).set_casts_shadow(true).id();
                props.push(Prop {
                    node,
                    kind: kind as usize,
                    home: (place, turn),
                    is_standing: false,
                });
            }
        }
        Ok(Self(props))
    }

    /// Puts them all back.
    pub fn set_up(&mut self, scene: &mut Scene, physics: &mut Physics) -> Result<()> {
        let bodies = [
            Body::dynamic(Skin::cuboid(Vec3::splat(CRATE))).with_mass(5.0).with_bounce(0.2),
            Body::dynamic(Skin::hull(Mesh::cone(0.34, CONE, 4).geometry().positions()))
                .with_mass(1.5)
                .with_damping(0.4, 1.0),
            // It does not roll, or it would be gone down the hill before anyone came.
            Body::dynamic(Skin::sphere(BALL))
                .with_mass(2.0)
                .with_bounce(0.7)
                .with_damping(0.5, 200.0),
        ];
        for prop in &mut self.0 {
            prop.is_standing = true;
            scene.node_mut(prop.node).set_position(prop.home.0).set_rotation(prop.home.1);
            physics.add(scene, prop.node, &bodies[prop.kind])?;
        }
        Ok(())
    }

    pub fn contains(&self, node: NodeId) -> bool {
        self.0.iter().any(|prop| prop.node == node)
    }

    /// Sends a prop flying, if it had not been hit before.
    pub fn knock(&mut self, node: NodeId, physics: &mut Physics) -> bool {
        let hit = self.0.iter_mut().find(|prop| prop.node == node && prop.is_standing);
        let Some((prop, mut body)) = hit.zip(physics.body_mut(node)) else { return false };
        prop.is_standing = false;
        body.apply_impulse(Vec3::Y * 5.0 * body.mass());
        true
    }

    pub fn show_those_near(&self, scene: &mut Scene, eye: Vec3) {
        for prop in &self.0 {
            let is_near = scene.node(prop.node).position().distance(eye) < SEEN_WITHIN;
            scene.node_mut(prop.node).set_visible(is_near);
        }
    }
}

/// In the order of `PropKind`.
fn meshes() -> Result<[Mesh; 3]> {
    let (mut wooden, mut cone, mut ball) =
        (MeshBuilder::new(), MeshBuilder::new(), MeshBuilder::new());
    wooden.block(Vec3::splat(CRATE - 0.06), at(0.0, 0.0, 0.0), Color::hex(0x8a5a2c));
    for axis in Vec3::AXES {
        let panel = Vec3::splat(CRATE - 0.26) + axis * 0.26;
        wooden.block(panel, at(0.0, 0.0, 0.0), Color::hex(0xd8a35c));
    }
    let orange = Color::hex(0xff6a14);
    cone.add(&Mesh::cone(0.26, CONE, 8), at(0.0, 0.0, 0.0), orange);
    cone.add(&Mesh::cylinder(0.135, 0.14, 8), at(0.0, 0.06, 0.0), Color::WHITE);
    cone.block(Vec3::new(0.56, 0.05, 0.56), at(0.0, 0.025 - CONE / 2.0, 0.0), orange);

    ball.add(&Mesh::sphere(BALL, 12), at(0.0, 0.0, 0.0), Color::WHITE);
    let mut ball = ball.finish()?;
    ball.edit(|geometry| {
        let stripes = [0xf03c3c, 0xffffff, 0x2c78e8, 0xffffff, 0xffd028, 0xffffff].map(Color::hex);
        let count = geometry.colors().len();
        *geometry.colors_mut() = (0..count).map(|vertex| stripes[vertex % 13 / 2 % 6]).collect();
    })?;
    Ok([wooden.finish()?, cone.finish()?, ball])
}
