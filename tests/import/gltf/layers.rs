//! Several animations at once, cues, and animations from other files.

use super::animation::Staged;
use super::*;
use crate::assert_refused;
use palmlight::{ErrorKind, Repeat};

fn case(name: &str) -> Model {
    Model::load(format!("tests/data/cases/{name}.gltf")).unwrap()
}

/// Bones in a chain, each 1 m above its parent.
fn chain(names: &[&str]) -> File {
    let mut file = File::new(&TRIANGLE);
    let bone = |(at, name)| {
        let children = Vec::from_iter(at + 1..names.len().min(at + 2));
        json!({"name": name, "translation": [0, 1, 0], "children": children})
    };
    file.json["nodes"] = names.iter().enumerate().map(bone).collect();
    file
}

impl File {
    /// Adds an animation of one second that moves each of some nodes between two positions.
    fn slide(&mut self, name: &str, nodes: &[usize], from: Vec3, to: Vec3) {
        let keys = [from.to_array(), to.to_array()].concat();
        self.animate(name, (0, "translation"), "LINEAR", &[0.0, 1.0], &keys);
        let channel = |node| json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
        let animations = self.json["animations"].as_array_mut().unwrap();
        animations.last_mut().unwrap()["channels"] = nodes.iter().map(channel).collect();
    }
}

impl Staged {
    #[track_caller]
    fn assert_at<const N: usize>(&self, expected: [(&str, Vec3); N]) {
        for (name, position) in expected {
            let found = self.scene.node(self.scene.find(name).unwrap()).position();
            assert!(found.abs_diff_eq(position, 1e-5), "{name} is at {found}, and not {position}");
        }
    }
}

/// "x" holds all three bones at X, "z" holds them at Z, and "nod" holds the head at zero.
fn figure() -> Staged {
    let mut file = chain(&["hips", "spine", "head"]);
    file.slide("x", &[0, 1, 2], Vec3::X, Vec3::X);
    file.slide("z", &[0, 1, 2], Vec3::Z, Vec3::Z);
    file.slide("nod", &[2], Vec3::ZERO, Vec3::ZERO);
    Staged::new(&file)
}

#[test]
fn two_objects_each_play_their_own_animation() {
    let mut staged = Staged::of(&case("two_objects"));
    staged.animator_mut().play("lift").unwrap().layer(1).play("door").unwrap();
    staged.scene.animate(0.5);
    staged.assert_at([("lift", Vec3::Y * 0.5), ("door", Vec3::Y * 0.5)]);
}

#[test]
fn a_layer_overrides_lower_ones_by_its_weight_and_within_its_mask() {
    let mut staged = figure();
    let spine = staged.scene.find("spine").unwrap();
    staged.animator_mut().layer(7).play("nod").unwrap().set_weight(0.5);
    staged.assert_at([("spine", Vec3::Y), ("head", Vec3::Y * 0.5)]);
    staged.animator_mut().play("x").unwrap().layer(1).play("z").unwrap().set_weight(0.25);
    let mixed = Vec3::X.lerp(Vec3::Z, 0.25);
    staged.assert_at([("hips", mixed), ("head", mixed / 2.0)]);
    staged.animator_mut().layer(1).set_mask(&[spine]).set_weight(9.0).set_weight(f32::NAN);
    staged.scene.animate(0.1);
    staged.assert_at([("hips", Vec3::X), ("spine", Vec3::Z), ("head", Vec3::Z / 2.0)]);
    staged.animator_mut().stop(0.0);
    staged.assert_at([("hips", Vec3::Y)]);
    let hips = staged.node;
    staged.scene.node_mut(hips).set_position(Vec3::ONE);
    staged.scene.animate(0.1);
    staged.assert_at([("hips", Vec3::ONE)]);
}

#[test]
fn a_layer_fades_in_from_and_out_to_what_is_beneath_without_a_jump() {
    let mut staged = figure();
    staged.animator_mut().play("x").unwrap().layer(1).cross_fade("z", 1.0).unwrap();
    staged.scene.animate(0.5);
    let half = Vec3::X.lerp(Vec3::Z, 0.5);
    staged.animator_mut().layer(1).cross_fade("nod", 1.0).unwrap();
    staged.assert_at([("hips", half), ("head", half)]);
    staged.scene.animate(0.5);
    staged.assert_at([("hips", half.lerp(Vec3::X, 0.5)), ("head", half / 2.0)]);
    staged.scene.animate(0.5);
    staged.animator_mut().layer(1).stop(1.0);
    staged.scene.animate(0.25);
    staged.assert_at([("hips", Vec3::X), ("head", Vec3::X * 0.25)]);
}

#[test]
fn each_moment_passes_once_in_a_loop_at_any_frame_rate_and_speed() {
    for (rate, speed) in [(30, 1.0), (64, 1.0), (144, 2.0), (7, -1.0), (64, -2.0)] {
        let mut staged = figure();
        staged.animator_mut().play("x").unwrap().set_speed(speed);
        let mut counts = [0; 4];
        for _ in 0..(rate as f32 * 2.9 / f32::abs(speed)) as u32 {
            staged.scene.animate(1.0 / rate as f32);
            for (count, moment) in counts.iter_mut().zip([0.0, 0.25, 0.5, 1.5]) {
                *count += u32::from(staged.animator_mut().passed(moment));
            }
        }
        assert_eq!(counts, [3, 3, 3, 0], "at {rate} Hz and a speed of {speed}");
    }
}

#[test]
fn a_finished_animation_passes_its_end_once_and_can_be_restarted() {
    let mut staged = figure();
    staged.animator_mut().play("x").unwrap().set_repeat(Repeat::Once).set_speed(2.0);
    for _ in 0..2 {
        let ends = [0.3, 0.0, 0.3, 0.3].map(|dt| {
            staged.scene.animate(dt);
            staged.animator_mut().passed(1.0)
        });
        assert_eq!(ends, [false, false, true, false]);
        assert!(staged.animator_mut().is_finished());
        assert!(!staged.animator_mut().restart(0.1).is_finished());
    }
}

#[test]
fn an_animation_from_another_file_moves_the_node_of_the_same_name() {
    let poses = case("poses");
    let model = poses.clone().with_animations_of(&case("clip_only")).unwrap();
    assert_eq!((model.animations().len(), poses.animations().len()), (5, 4));
    let (mut staged, mut alone) = (Staged::of(&model), Staged::of(&case("clip_only")));
    for staged in [&mut staged, &mut alone] {
        staged.animator_mut().play("wave").unwrap().seek(0.5);
    }
    let expected = alone.scene.node(alone.node).position();
    assert_ne!(expected, Vec3::ZERO);
    staged.assert_at([("limb", expected)]);
}

#[test]
fn a_borrowed_animation_keeps_the_models_build_and_says_what_it_lacks() {
    let mut clip = chain(&["rig1:hips", "rig1:spine", "rig1:tail"]);
    clip.json["nodes"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|it| it["translation"][1] = 3.into());
    clip.slide("take", &[0, 1, 2], Vec3::Y * 3.0, Vec3::Y * 3.0);
    let (clip, own) = (clip.load().unwrap(), chain(&["rig:hips", "rig:spine"]).load().unwrap());
    let model = own.with_animation_of(&clip, "take", "idle").unwrap();
    assert!(model.warnings().iter().any(|it| it.contains("idle") && it.contains("rig1:tail")));
    let mut staged = Staged::of(&model);
    staged.animator_mut().play("idle").unwrap();
    staged.assert_at([("rig:hips", Vec3::Y), ("rig:spine", Vec3::Y)]);

    let refused = |result, words| assert_refused(result, ErrorKind::InvalidArgument, words);
    refused(model.clone().with_animation_of(&clip, "take", "idle"), &["idle", "already"]);
    refused(model.clone().with_animation_of(&clip, "run", "run"), &["run"]);
    refused(model.clone().with_animations_of(&case("clip_only")), &["wave", "limb"]);
    refused(model.with_animations_of(&case("glass")), &["no animation"]);
}
