//! Keys, and playing them.

use super::*;
use crate::assert_refused;
use palmlight::{ErrorKind, Keep, NodeId, Quat, Repeat, Scene};
use std::f32::consts::{FRAC_PI_2, PI};

impl File {
    /// Adds an animation of one channel.
    pub(super) fn animate(
        &mut self,
        name: &str,
        (node, path): (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[f32],
    ) {
        let (shape, width) = match path {
            "rotation" => ("VEC4", 4),
            "weights" => ("SCALAR", 1),
            _ => ("VEC3", 3),
        };
        let input = self.accessor(&floats(times.iter().copied()), F32, "SCALAR", times.len());
        let output =
            self.accessor(&floats(values.iter().copied()), F32, shape, values.len() / width);
        let animation = json!({
            "name": name,
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        });
        push(
            self.json.as_object_mut().unwrap().entry("animations").or_insert(json!([])),
            animation,
        );
    }
}

/// A model in a scene, with its root and its first node.
pub(super) struct Staged {
    pub scene: Scene,
    pub root: NodeId,
    pub node: NodeId,
}

impl Staged {
    pub fn new(file: &File) -> Self {
        Self::of(&file.load().unwrap())
    }

    pub fn of(model: &palmlight::Model) -> Self {
        let mut scene = Scene::new();
        let root = scene.add_model(model).id();
        let node = scene.node(root).children().next().unwrap().id();
        Self { scene, root, node }
    }

    pub fn animator_mut(&mut self) -> palmlight::Animator<'_> {
        self.scene.animator_mut(self.root).unwrap()
    }

    #[track_caller]
    fn assert_after(&mut self, dt: f32, expected: [f32; 3]) {
        self.scene.animate(dt);
        let found = self.scene.node(self.node).position();
        assert!(found.abs_diff_eq(expected.into(), 1e-5), "{found} is not {expected:?}");
    }
}

/// "across" goes from X 0 to 4 in two seconds, "up" stays at Y 8, and "grow" doubles the scale.
fn mover() -> File {
    let mut file = File::new(&TRIANGLE);
    file.json["nodes"][0]["translation"] = json!([0, 0, 1]);
    file.animate(
        "across",
        (0, "translation"),
        "LINEAR",
        &[0.0, 2.0],
        &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0],
    );
    file.animate("up", (0, "translation"), "STEP", &[0.0], &[0.0, 8.0, 0.0]);
    file.animate("grow", (0, "scale"), "LINEAR", &[0.0, 1.0], &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]);
    file
}

#[test]
fn step_linear_and_cubic_keys_follow_the_specifications_formulas() {
    let along_x = |values: &[f32]| values.iter().flat_map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>();
    // A quarter into a span of 2 s, the Hermite weights are 27/32, 9/64, 5/32 and -3/64.
    let cubic = 27.0 / 32.0 + 2.0 * 9.0 / 64.0 * 3.0 + 5.0 / 32.0 * 5.0 - 2.0 * 3.0 / 64.0 * 7.0;
    for (interpolation, values, expected) in [
        ("STEP", &[1.0, 5.0][..], 1.0),
        ("LINEAR", &[1.0, 5.0], 2.0),
        ("CUBICSPLINE", &[99.0, 1.0, 3.0, 7.0, 5.0, 99.0], cubic),
    ] {
        let mut file = File::new(&TRIANGLE);
        file.animate("a", (0, "translation"), interpolation, &[1.0, 3.0], &along_x(values));
        let mut staged = Staged::new(&file);
        staged.animator_mut().play("a").unwrap().set_repeat(Repeat::Once);
        staged.assert_after(0.5, [1.0, 0.0, 0.0]);
        staged.assert_after(1.0, [expected, 0.0, 0.0]);
        staged.assert_after(9.0, [5.0, 0.0, 0.0]);
    }
}

#[test]
fn a_rotation_turns_the_short_way_at_a_steady_rate() {
    let mut file = File::new(&TRIANGLE);
    let keys = [Quat::IDENTITY, -Quat::from_rotation_y(FRAC_PI_2)].map(|key| key.to_array());
    file.animate("turn", (0, "rotation"), "LINEAR", &[0.0, 1.0], keys.as_flattened());
    let mut staged = Staged::new(&file);
    staged.animator_mut().play("turn").unwrap().seek(0.25);
    let expected = Quat::from_rotation_y(PI / 8.0) * Vec3::NEG_Z;
    assert!(staged.scene.node(staged.node).forward().abs_diff_eq(expected, 1e-5));
}

#[test]
fn playing_loops_pauses_reverses_seeks_and_finishes() {
    let mut staged = Staged::new(&mover());
    staged.assert_after(1.0, [0.0, 0.0, 1.0]);
    staged.animator_mut().play("across").unwrap();
    staged.assert_after(2.5, [1.0, 0.0, 0.0]);
    staged.animator_mut().play("across").unwrap().set_speed(0.0);
    staged.assert_after(1.0, [1.0, 0.0, 0.0]);
    staged.animator_mut().set_speed(-2.0);
    staged.assert_after(0.5, [3.0, 0.0, 0.0]);
    assert!(!staged.animator_mut().seek(1.0).set_speed(1.0).set_repeat(Repeat::Once).is_finished());
    staged.assert_after(f32::NAN, [2.0, 0.0, 0.0]);
    staged.assert_after(5.0, [4.0, 0.0, 0.0]);
    assert!(staged.animator_mut().is_finished());
    assert!(staged.animator_mut().stop(0.0).playing().is_none());
    staged.assert_after(0.0, [0.0, 0.0, 1.0]);
}

#[test]
fn a_cross_fade_blends_two_moving_animations_and_can_be_cut_short_without_a_jump() {
    let mut staged = Staged::new(&mover());
    staged.animator_mut().play("across").unwrap().cross_fade("up", 2.0).unwrap();
    staged.assert_after(0.5, [0.75, 2.0, 0.0]);
    staged.animator_mut().cross_fade("grow", 1.0).unwrap();
    staged.assert_after(0.0, [0.75, 2.0, 0.0]);
    // "grow" has no position, so that goes back to the stored one.
    staged.assert_after(0.5, [0.375, 1.0, 0.5]);
    assert_eq!(staged.scene.node(staged.node).scale(), Vec3::splat(1.25));
    staged.assert_after(0.5, [0.0, 0.0, 1.0]);
    staged.scene.node_mut(staged.node).set_position(Vec3::ONE);
    staged.assert_after(0.1, [1.0; 3]);
}

#[test]
fn each_copy_plays_alone_and_carries_what_is_attached() {
    let mut file = mover();
    file.json["nodes"][0]["name"] = "hand".into();
    let (model, mut scene) = (file.load().unwrap(), Scene::new());
    let [first, second] = [(); 2].map(|()| scene.add_model(&model).set_position(Vec3::Y).id());
    let [idle_hand, hand] = [first, second].map(|root| scene.node(root).find("hand").unwrap());
    let sword = scene.add_node().set_parent(hand, Keep::Local).unwrap().set_position(Vec3::Z).id();
    for (root, speed) in [(first, 0.0), (second, 1.0)] {
        scene.animator_mut(root).unwrap().play("across").unwrap().set_speed(speed);
    }
    scene.animate(1.0);
    assert_eq!(scene.node(sword).world_position(), Vec3::new(2.0, 1.0, 1.0));
    assert_eq!(scene.node(idle_hand).world_position(), Vec3::Y);
    // The animation must not reach the node that takes a removed one's place.
    scene.remove(hand);
    let newcomers = [(); 2].map(|()| scene.add_node().id());
    scene.animate(0.5);
    assert_eq!(newcomers.map(|id| scene.node(id).position()), [Vec3::ZERO; 2]);
}

#[test]
fn every_animation_has_a_name_of_its_own_and_a_wrong_one_lists_them() {
    let mut file = mover();
    file.json["animations"][1]["name"] = Value::Null;
    file.json["animations"][2]["name"] = "across".into();
    let model = file.load().unwrap();
    let listed: Vec<_> = model.animations().iter().map(|a| (a.name(), a.duration())).collect();
    assert_eq!(listed, [("across", 2.0), ("1", 0.0), ("across.2", 1.0)]);
    let mut staged = Staged::new(&file);
    assert!(
        staged.animator_mut().play("walk").unwrap_err().remedy().contains("across, 1, across.2")
    );
    assert_refused(
        staged.scene.animator_mut(staged.node),
        ErrorKind::InvalidArgument,
        &["not the root"],
    );
}

#[test]
fn a_channel_for_an_extension_is_a_warning_and_damaged_keys_are_errors() {
    let mut file = mover();
    file.json["animations"][0]["channels"][0]["target"] = json!({"path": "pointer"});
    assert!(file.load().unwrap().warnings()[0].contains("other than a node"));
    for (times, values, cause) in [
        (&[1.0, 0.0][..], &[0.0; 6][..], "out of order"),
        (&[0.0, 1.0], &[0.0; 3], "do not fit its 2 keys"),
        (&[0.0], &[f32::NAN; 3], "NaN"),
    ] {
        let mut file = File::new(&TRIANGLE);
        file.animate("a", (0, "scale"), "LINEAR", times, values);
        assert_refused(file.load(), ErrorKind::InvalidData, &["animation 0", cause]);
    }
}
