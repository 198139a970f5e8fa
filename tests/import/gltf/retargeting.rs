//! One wave, borrowed by skeletons that are built in other ways.

use super::animation::Staged;
use super::*;
use palmlight::{Mat4, Quat};

/// Each joint's name, parent and place in a T pose.
const JOINTS: [(&str, Option<usize>, Vec3); 6] = [
    ("hips", None, Vec3::new(0.0, 1.0, 0.0)),
    ("chest", Some(0), Vec3::new(0.0, 1.4, 0.0)),
    ("head", Some(1), Vec3::new(0.0, 1.7, 0.1)),
    ("arm", Some(1), Vec3::new(0.2, 1.5, 0.0)),
    ("elbow", Some(3), Vec3::new(0.5, 1.5, 0.0)),
    ("hand", Some(4), Vec3::new(0.8, 1.5, 0.0)),
];
const ARM: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
struct Rig {
    /// Its armature is scaled from centimetres, and turned from Z up.
    is_from_fbx: bool,
    has_own_axes: bool,
    is_in_a_pose: bool,
    is_giant: bool,
    faces_back: bool,
    lacks_skin: bool,
}

impl Rig {
    fn placing(self) -> Mat4 {
        let flip = if self.faces_back { -1.0 } else { 1.0 };
        Mat4::from_scale(Vec3::new(flip, 1.0, flip) * if self.is_giant { 3.0 } else { 1.0 })
    }

    fn armature(self) -> Mat4 {
        let from_fbx =
            Mat4::from_rotation_x(90f32.to_radians()) * Mat4::from_scale(Vec3::splat(0.01));
        if self.is_from_fbx { from_fbx } else { Mat4::IDENTITY }
    }

    /// Each joint in the model's space, after each has turned about its own place, and the hips have moved.
    fn worlds(self, turns: [Quat; 6], step: Vec3) -> Vec<Mat4> {
        let mut moves = Vec::<Mat4>::new();
        let worlds =
            JOINTS.iter().zip(turns).enumerate().map(|(at, (&(_, parent, place), turn))| {
                let above = parent.map_or(Mat4::from_translation(step), |parent| moves[parent]);
                moves.push(above * Mat4::from_rotation_translation(turn, place - turn * place));
                let (_, rotation, position) =
                    (self.placing() * moves[at] * Mat4::from_translation(place))
                        .to_scale_rotation_translation();
                let axes = Vec3::new(1.0, at as f32, -0.5) * f32::from(self.has_own_axes);
                let scale = Vec3::splat(self.armature().x_axis.length());
                Mat4::from_scale_rotation_translation(
                    scale,
                    rotation * Quat::from_scaled_axis(axes),
                    position,
                )
            });
        worlds.collect()
    }

    fn local(self, worlds: &[Mat4], at: usize) -> (Vec3, Quat, Vec3) {
        let parent = JOINTS[at].1.map_or(self.armature(), |parent| worlds[parent]);
        (parent.inverse() * worlds[at]).to_scale_rotation_translation()
    }

    /// Its first nodes are the joints.
    fn file(self) -> File {
        let mut turns = [Quat::IDENTITY; 6];
        turns[ARM] = Quat::from_rotation_z(if self.is_in_a_pose { -0.8 } else { 0.0 });
        let (mut file, worlds) = (File::new(&TRIANGLE), self.worlds(turns, Vec3::ZERO));
        let joint = |at: usize| {
            let (_, rotation, position) = self.local(&worlds, at);
            let children = Vec::from_iter((0..6).filter(|&it| JOINTS[it].1 == Some(at)));
            json!({"name": JOINTS[at].0, "translation": position.to_array(), "rotation": rotation.to_array(), "children": children})
        };
        file.json["nodes"] = (0..6).map(joint).collect();
        let armature =
            json!({"name": "rig", "matrix": self.armature().to_cols_array(), "children": [0]});
        file.json["scenes"][0]["nodes"] = json!([push(&mut file.json["nodes"], armature)]);
        if !self.lacks_skin {
            file.attribute("JOINTS_0", &[0; 12], U8, "VEC4");
            file.attribute("WEIGHTS_0", &floats([1.0, 0.0, 0.0, 0.0].repeat(3)), F32, "VEC4");
            let binds = floats(worlds.iter().flat_map(|it| it.inverse().to_cols_array()));
            let binds = file.accessor(&binds, F32, "MAT4", 6);
            file.json["skins"] =
                json!([{"joints": [0, 1, 2, 3, 4, 5], "inverseBindMatrices": binds}]);
            let mesh = push(&mut file.json["nodes"], json!({"mesh": 0, "skin": 0}));
            push(&mut file.json["scenes"][0]["nodes"], mesh.into());
        }
        file
    }

    fn waving(self) -> Vec<Mat4> {
        let turns = [
            Vec3::Y * 0.4,
            Vec3::X * 0.3,
            Vec3::Y,
            Vec3::new(0.5, 0.0, 0.6),
            Vec3::Y * -1.2,
            Vec3::X,
        ];
        self.worlds(turns.map(Quat::from_scaled_axis), Vec3::new(0.1, -0.3, 0.5))
    }

    /// As exporters do, it keys all of every joint.
    fn wave(self) -> Model {
        let (mut file, mut channels, mut samplers) = (self.file(), json!([]), json!([]));
        for node in 0..6 {
            let (scale, rotation, position) = self.local(&self.waving(), node);
            let keys = [
                ("translation", &position.to_array()[..]),
                ("rotation", &rotation.to_array()),
                ("scale", &scale.to_array()),
            ];
            for (path, key) in keys {
                file.animate("wave", (node, path), "STEP", &[0.0], key);
                let one = file.json["animations"].take();
                let sampler = push(&mut samplers, one[0]["samplers"][0].clone());
                push(
                    &mut channels,
                    json!({"sampler": sampler, "target": {"node": node, "path": path}}),
                );
                file.json["animations"] = json!([]);
            }
        }
        file.json["animations"] =
            json!([{"name": "wave", "channels": channels, "samplers": samplers}]);
        file.load().unwrap()
    }
}

#[test]
fn a_borrowed_pose_is_the_same_whatever_the_units_size_heading_axes_and_rest_pose() {
    let rig = |bits: u32| {
        let [is_from_fbx, has_own_axes, is_in_a_pose, is_giant, faces_back, lacks_skin] =
            std::array::from_fn(|at| bits >> at & 1 == 1);
        Rig { is_from_fbx, has_own_axes, is_in_a_pose, is_giant, faces_back, lacks_skin }
    };
    for from in [0, 1, 2, 4, 7, 32, 33, 35, 36].map(rig) {
        let wave = from.wave();
        for to in (0..32).map(rig) {
            // With no skin, and no pose in common, it may as well be a clip that starts turned round.
            if from.lacks_skin && to.faces_back && from.is_in_a_pose != to.is_in_a_pose {
                continue;
            }
            let model = to.file().load().unwrap().with_animations_of(&wave).unwrap();
            let mut staged = Staged::of(&model);
            staged.animator_mut().play("wave").unwrap();
            for ((name, ..), expected) in JOINTS.into_iter().zip(to.waving()) {
                let found = staged.scene.node(staged.scene.find(name).unwrap()).world_matrix();
                assert!(
                    found.abs_diff_eq(expected, 1e-3),
                    "{name} of {to:?}, from {from:?}: {found} is not {expected}"
                );
            }
        }
    }
}

#[test]
fn a_crouch_is_as_deep_as_the_legs_are_long_whatever_the_arms_are() {
    let figure = |leg: f32, arm: f32| {
        let mut file = File::new(&TRIANGLE);
        file.json["nodes"] = json!([
            {"name": "hips", "translation": [0, leg, 0], "children": [1, 2, 3]},
            {"name": "foot", "translation": [0, -leg, 0]},
            {"name": "left", "translation": [arm, 0, 0]},
            {"name": "right", "translation": [-arm, 0, 0]},
        ]);
        file
    };
    let mut crouch = figure(1.0, 1.0);
    crouch.animate("crouch", (0, "translation"), "STEP", &[0.0], &[0.0, 0.6, 0.0]);
    let model = figure(2.0, 0.5).load().unwrap().with_animations_of(&crouch.load().unwrap());
    let mut staged = Staged::of(&model.unwrap());
    staged.animator_mut().play("crouch").unwrap();
    assert!(staged.scene.node(staged.node).position().abs_diff_eq(Vec3::Y * 1.2, 1e-5));
}
