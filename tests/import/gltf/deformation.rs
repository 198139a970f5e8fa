//! Skins and morph targets.

use super::animation::Staged;
use super::*;
use crate::assert_refused;
use palmlight::{ErrorKind, Mat4, Quat, Ray};
use std::f32::consts::FRAC_PI_2;

impl Staged {
    #[track_caller]
    fn assert_corners(&mut self, expected: &[[f32; 3]]) {
        self.scene.update_transforms();
        let found: Vec<Vec3> = (self.scene.nodes())
            .filter_map(|node| Some((node, node.mesh()?.geometry())))
            .flat_map(|(node, geometry)| {
                geometry.positions().iter().map(move |&p| node.local_to_world(p))
            })
            .collect();
        let is_close = found.iter().zip(expected).all(|(a, &b)| a.abs_diff_eq(b.into(), 1e-4));
        assert!(is_close && found.len() == expected.len(), "{found:?} is not {expected:?}");
    }

    fn move_node(&mut self, name: &str, position: Vec3) {
        self.scene.node_mut(self.scene.find(name).unwrap()).set_position(position);
    }
}

/// A triangle whose corners follow joint 0, the last joint, and both. The joints are at the origin.
fn skinned(joints: u16) -> File {
    let mut file = File::new(&TRIANGLE);
    let numbers = [[0, 0, 0, 0], [9999, 0, joints - 1, 0], [0, joints - 1, 0, 0]];
    let numbers: Vec<u8> = numbers.as_flattened().iter().flat_map(|n| n.to_le_bytes()).collect();
    file.attribute("JOINTS_0", &numbers, U16, "VEC4");
    file.attribute("WEIGHTS_0", &[255, 0, 0, 0, 0, 0, 255, 0, 30, 90, 0, 0], U8, "VEC4")["normalized"] =
        true.into();
    file.attribute("NORMAL", &floats([0.0, 0.0, 1.0].repeat(3)), F32, "VEC3");
    file.json["nodes"][0]["skin"] = 0.into();
    let nodes: Vec<_> = (0..joints)
        .map(|n| push(&mut file.json["nodes"], json!({"name": format!("joint {n}")})))
        .collect();
    file.json["skins"] = json!([{"joints": nodes}]);
    file.json["scenes"][0]["nodes"] = (0..=joints).collect();
    file
}

#[test]
fn any_number_of_joints_move_vertices_by_their_share_of_the_weight() {
    for joints in [2, 1000] {
        let mut staged = Staged::new(&skinned(joints));
        staged.move_node(&format!("joint {}", joints - 1), Vec3::Z * 4.0);
        staged.assert_corners(&[[0.0; 3], [1.0, 0.0, 4.0], [0.0, 1.0, 3.0]]);
    }
}

#[test]
fn a_model_is_scaled_stood_and_turned_within_its_root_with_its_skin() {
    for file in [File::new(&TRIANGLE), skinned(2)] {
        let model = file.load().unwrap().with_height(4.0).with_heading(2.0 * FRAC_PI_2);
        let bounds = model.bounds().unwrap();
        assert!(bounds.max().abs_diff_eq(Vec3::new(2.0, 4.0, 0.0), 1e-4), "{bounds:?}");
        let mut staged = Staged::of(&model);
        staged.assert_corners(&[[2.0, 0.0, 0.0], [-2.0, 0.0, 0.0], [2.0, 4.0, 0.0]]);
        assert_eq!(staged.scene.node(staged.root).world_matrix(), Mat4::IDENTITY);
    }
}

#[test]
fn a_second_set_of_joints_counts_and_a_vertex_without_weight_stays_put() {
    let mut file = skinned(3);
    file.attribute(
        "WEIGHTS_0",
        &floats([[0.0; 4], [0.0, 0.0, 0.5, 0.0], [0.0; 4]].concat()),
        F32,
        "VEC4",
    );
    file.attribute("JOINTS_1", &[1; 12], U8, "VEC4");
    file.attribute("WEIGHTS_1", &floats([[0.0; 4], [0.125; 4], [0.0; 4]].concat()), F32, "VEC4");
    let mut staged = Staged::new(&file);
    staged.move_node("joint 0", Vec3::ONE);
    staged.move_node("joint 1", Vec3::Z * 4.0);
    staged.assert_corners(&[[0.0; 3], [1.0, 0.0, 2.0], [0.0, 1.0, 0.0]]);
}

#[test]
fn a_skin_turns_about_its_bind_pose_with_its_normals_and_follows_the_root() {
    let mut file = skinned(1);
    let matrices = floats(Mat4::from_translation(Vec3::NEG_X).to_cols_array());
    file.json["skins"][0]["inverseBindMatrices"] = file.accessor(&matrices, F32, "MAT4", 1).into();
    file.json["nodes"][1]["translation"] = json!([1, 0, 0]);
    file.animate(
        "turn",
        (1, "rotation"),
        "STEP",
        &[0.0],
        &Quat::from_rotation_y(FRAC_PI_2).to_array(),
    );
    let mut staged = Staged::new(&file);
    staged.animator_mut().play("turn").unwrap();
    staged.scene.node_mut(staged.root).set_position(Vec3::Y * 10.0);
    staged.assert_corners(&[[1.0, 10.0, 1.0], [1.0, 10.0, 0.0], [1.0, 11.0, 1.0]]);
    let normal = staged.scene.node(staged.node).mesh().unwrap().geometry().normals()[0];
    assert!(normal.abs_diff_eq(Vec3::X, 1e-5));
}

#[test]
fn bounds_and_picking_follow_the_pose_and_other_copies_keep_theirs() {
    let mut staged = Staged::new(&skinned(1));
    let twin = staged.scene.clone();
    staged.move_node("joint 0", Vec3::X * 100.0);
    staged.scene.update_transforms();
    let left_edge =
        |scene: &palmlight::Scene| scene.node(staged.root).world_bounds().unwrap().min().x;
    assert_eq!((left_edge(&staged.scene), left_edge(&twin)), (100.0, 0.0));
    assert!(staged.scene.pick(Ray::new(Vec3::new(100.2, 0.2, 5.0), Vec3::NEG_Z)).is_some());
    staged.move_node("joint 0", Vec3::NAN);
    staged.scene.update_transforms();
    assert_eq!(staged.scene.node(staged.root).world_bounds(), None);
    staged.move_node("joint 0", Vec3::ZERO);
    staged.assert_corners(&TRIANGLE.map(Into::into));
}

#[test]
fn a_joint_past_the_skins_end_is_refused() {
    let mut file = skinned(3);
    file.json["skins"][0]["joints"] = json!([1, 2]);
    assert_refused(file.load(), ErrorKind::InvalidData, &["joint 2 is out of range"]);
}

/// One target lifts corner 1 along Z, and the other moves corner 2 along Y.
fn add_morphs(file: &mut File) {
    let targets = [[Vec3::ZERO, Vec3::Z, Vec3::ZERO], [Vec3::ZERO, Vec3::ZERO, Vec3::Y]];
    let targets = targets.map(|t| json!({"POSITION": file.accessor(&floats(t.iter().flat_map(Vec3::to_array)), F32, "VEC3", 3)}));
    file.primitive()["targets"] = json!(targets);
}

#[test]
fn morph_weights_come_from_the_mesh_the_node_an_animation_or_the_game_and_reach_every_primitive() {
    let corners = |z: f32, y: f32| [[0.0; 3], [1.0, 0.0, z], [0.0, 1.0 + y, 0.0]].repeat(2);
    let mut file = File::new(&TRIANGLE);
    add_morphs(&mut file);
    let twin = file.primitive().clone();
    push(&mut file.json["meshes"][0]["primitives"], twin);
    file.json["meshes"][0]["weights"] = json!([0.5, 0]);
    Staged::new(&file).assert_corners(&corners(0.5, 0.0));
    file.json["nodes"][0]["weights"] = json!([0, 2]);
    file.animate("smile", (0, "weights"), "LINEAR", &[0.0, 1.0], &[0.0, 1.0, 1.0, 0.0]);
    let mut staged = Staged::new(&file);
    staged.assert_corners(&corners(0.0, 2.0));
    staged.scene.node_mut(staged.node).morph_weights_mut()[0] = -1.0;
    staged.assert_corners(&corners(-1.0, 2.0));
    staged.animator_mut().play("smile").unwrap().seek(0.25);
    assert_eq!(staged.scene.node(staged.node).morph_weights(), [0.25, 0.75]);
    staged.assert_corners(&corners(0.25, 0.75));
}

#[test]
fn a_morph_applies_before_the_skin() {
    let mut file = skinned(1);
    add_morphs(&mut file);
    file.json["nodes"][0]["weights"] = json!([1, 0]);
    file.json["nodes"][1]["scale"] = json!([3, 3, 3]);
    Staged::new(&file).assert_corners(&[[0.0; 3], [3.0, 0.0, 3.0], [0.0, 3.0, 0.0]]);
}

#[test]
fn a_mesh_that_the_game_takes_over_is_left_alone() {
    let mut staged = Staged::new(&skinned(1));
    let mut node = staged.scene.node_mut(staged.node);
    node.mesh_mut()
        .unwrap()
        .edit(|geometry| *geometry = Geometry::new(palmlight::Topology::Points, [Vec3::X]))
        .unwrap();
    staged.move_node("joint 0", Vec3::ONE);
    staged.assert_corners(&[[1.0, 0.0, 0.0]]);
}
