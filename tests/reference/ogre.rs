//! Replays Ogre's scenarios on a scene.

use crate::compare;
use palmlight::{Aim, Keep, Node, NodeId, Quat, Scene, Space, Vec3};
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
struct File {
    scenarios: Vec<Scenario>,
}

#[derive(Deserialize)]
struct Scenario {
    name: String,
    tags: Vec<String>,
    ops: Vec<Step>,
    #[serde(rename = "final")]
    outcome: Vec<Outcome>,
}

#[derive(Deserialize)]
struct Step {
    node: usize,
    #[serde(flatten)]
    op: Op,
    after: Option<Pose>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
enum Op {
    Create { parent: Option<usize> },
    Reparent { parent: Option<usize> },
    SetPosition { v: [f32; 3] },
    SetOrientation { q: [f32; 4] },
    SetScale { v: [f32; 3] },
    SetDerivedPosition { v: [f32; 3] },
    SetDerivedOrientation { q: [f32; 4] },
    Translate { v: [f32; 3], space: OgreSpace },
    Rotate { axis: [f32; 3], degrees: f32, space: OgreSpace },
    Pitch { degrees: f32, space: OgreSpace },
    Yaw { degrees: f32, space: OgreSpace },
    Roll { degrees: f32, space: OgreSpace },
    LookAt { target: [f32; 3], space: OgreSpace, fixed_yaw: bool },
    LocalToWorld { v: [f32; 3], result: [f32; 3] },
    WorldToLocal { v: [f32; 3], result: [f32; 3] },
    SetInheritOrientation,
    SetInheritScale,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OgreSpace {
    Local,
    Parent,
    World,
}

impl From<OgreSpace> for Space {
    fn from(space: OgreSpace) -> Self {
        match space {
            OgreSpace::Local => Self::Local,
            OgreSpace::Parent => Self::Parent,
            OgreSpace::World => Self::World,
        }
    }
}

#[derive(Deserialize)]
struct Pose {
    p: [f32; 3],
    q: [f32; 4],
}

#[derive(Deserialize)]
struct Outcome {
    node: usize,
    parent: Option<usize>,
    position: [f32; 3],
    orientation: [f32; 4],
    scale: [f32; 3],
    derived_position: [f32; 3],
    derived_orientation: [f32; 4],
    derived_scale: [f32; 3],
}

/// Returns how many scenarios it checked.
pub fn check(dir: &Path) -> usize {
    let files = ["ogre/uniform.json", "ogre/named.json"].map(|name| crate::read(&dir.join(name)));
    let scenarios = files.into_iter().flatten().flat_map(|file: File| file.scenarios);
    scenarios.filter(Scenario::applies).inspect(Scenario::replay).count()
}

impl Scenario {
    /// Nodes here always inherit, and Ogre aims a mirrored node away from its target.
    fn applies(&self) -> bool {
        let tagged = |tag| self.tags.iter().any(|own| own == tag);
        let aims = self.ops.iter().any(|step| matches!(step.op, Op::LookAt { .. }));
        !(tagged("inherit_off") || (tagged("negative_scale") && aims))
    }

    fn replay(&self) {
        let (mut scene, mut ids) = (Scene::new(), Vec::new());
        for (number, step) in self.ops.iter().enumerate() {
            let what = format!("{}, op {number}, {:?}", self.name, step.op);
            if let Op::Create { .. } = step.op {
                ids.push(scene.add_node().id());
            }
            step.apply(&mut scene, &ids, &what);
            if let Some(after) = &step.after {
                let node = scene.node(ids[step.node]);
                compare::vector(node.world_position(), after.p, &what);
                compare::rotation(node.world_rotation(), after.q, &what);
            }
        }
        scene.update_transforms();
        for expected in &self.outcome {
            let what = format!("{}, node {} at the end", self.name, expected.node);
            expected.compare(scene.node(ids[expected.node]), &ids, &what);
        }
    }
}

impl Step {
    fn apply(&self, scene: &mut Scene, ids: &[NodeId], what: &str) {
        let mut node = scene.node_mut(ids[self.node]);
        match self.op {
            Op::Create { parent } | Op::Reparent { parent } => {
                node.set_parent(parent.map(|parent| ids[parent]), Keep::Local).unwrap()
            }
            Op::SetPosition { v } => node.set_position(v.into()),
            Op::SetOrientation { q } => node.set_rotation(Quat::from_array(q)),
            Op::SetScale { v } => node.set_scale(v.into()),
            Op::SetDerivedPosition { v } => node.set_world_position(v.into()),
            Op::SetDerivedOrientation { q } => node.set_world_rotation(Quat::from_array(q)),
            Op::Translate { v, space } => node.translate(v.into(), space.into()),
            Op::Rotate { axis, degrees, space } => {
                node.rotate(Quat::from_axis_angle(axis.into(), degrees.to_radians()), space.into())
            }
            Op::Pitch { degrees, space } => node.pitch(degrees.to_radians(), space.into()),
            Op::Yaw { degrees, space } => node.yaw(degrees.to_radians(), space.into()),
            Op::Roll { degrees, space } => node.roll(degrees.to_radians(), space.into()),
            Op::LookAt { target, space, fixed_yaw } => {
                let aim =
                    if fixed_yaw { Aim::Up(Vec3::Y, Space::Parent) } else { Aim::ShortestArc };
                node.aim_at(target.into(), space.into(), aim)
            }
            Op::LocalToWorld { v, result } => {
                compare::vector(node.as_node().local_to_world(v.into()), result, what);
                &mut node
            }
            Op::WorldToLocal { v, result } => {
                let local = node.as_node().world_to_local(v.into()).expect(what);
                compare::vector(local, result, what);
                &mut node
            }
            Op::SetInheritOrientation | Op::SetInheritScale => {
                panic!("{what}: the scenario lacks the tag inherit_off")
            }
        };
    }
}

impl Outcome {
    fn compare(&self, node: Node, ids: &[NodeId], what: &str) {
        let parent = self.parent.map(|parent| ids[parent]);
        assert_eq!(node.parent().map(Node::id), parent, "{what}: the parent differs");
        for (got, expected, name) in [
            (node.position(), self.position, "position"),
            (node.scale(), self.scale, "scale"),
            (node.world_position(), self.derived_position, "world position"),
            (node.world_scale(), self.derived_scale, "world scale"),
        ] {
            compare::vector(got, expected, &format!("{what}: {name}"));
        }
        compare::rotation(node.rotation(), self.orientation, &format!("{what}: rotation"));
        let what = format!("{what}: world rotation");
        compare::rotation(node.world_rotation(), self.derived_orientation, &what);
    }
}
