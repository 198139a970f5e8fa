//! Whole matrices: shear, mirrors and flattening.

use super::*;

fn from_axes(x: Vec3, y: Vec3, z: Vec3) -> Mat4 {
    Mat4::from_cols(x.extend(0.0), y.extend(0.0), z.extend(0.0), Vec4::new(1.0, 2.0, 3.0, 1.0))
}

#[track_caller]
fn assert_reads_back(matrix: Mat4) {
    let mut scene = Scene::new();
    for earlier_scale in scales() {
        let mut node = scene.add_node();
        let node = node.set_scale(earlier_scale).set_matrix(matrix).as_node();
        assert_same_matrix(node.matrix(), matrix);
        assert!(node.rotation().is_normalized());
    }
}

#[test]
fn an_uneven_parent_shears_its_child_as_the_matrix_product_does() {
    let (mut scene, _, child) = family(Quat::IDENTITY, v(2.0, 1.0, 1.0));
    scene.node_mut(child).roll(FRAC_PI_2, Space::Local);
    assert_near(scene.node(child).local_to_world(Vec3::X), v(10.0, 1.0, 0.0));
    assert_near(scene.node(child).local_to_world(Vec3::Y), v(8.0, 0.0, 0.0));
}

#[test]
fn a_matrix_splits_into_position_rotation_and_scale() {
    let mut scene = Scene::new();
    let matrix = Mat4::from_scale_rotation_translation(v(1.0, 2.0, 3.0), askew(), Vec3::Z);
    let mut node = scene.add_node();
    let node = node.set_matrix(matrix).as_node();
    assert_eq!(node.position(), Vec3::Z);
    assert_same_rotation(node.rotation(), askew());
    assert_near(node.scale(), v(1.0, 2.0, 3.0));
}

#[test]
fn setting_its_own_matrix_keeps_the_axes_that_a_node_mirrors() {
    let mut scene = Scene::new();
    for scale in scales() {
        let mut node = scene.add_node();
        let matrix = node.set_rotation(askew()).set_scale(scale).as_node().matrix();
        assert_near(node.set_matrix(matrix).as_node().scale(), scale);
        assert_same_rotation(node.as_node().rotation(), askew());
    }
}

#[test]
fn every_sheared_mirrored_or_flattened_matrix_reads_back() {
    let axes =
        [Vec3::ZERO, Vec3::X, v(-2.0, 0.0, 0.0), Vec3::Y, v(1.0, 1.0, 0.0), v(0.3, -2.0, 1.0)];
    for (x, y) in axes.into_iter().flat_map(|x| axes.map(|y| (x, y))) {
        for z in axes {
            assert_reads_back(from_axes(x, y, z));
            assert_reads_back(Mat4::from_quat(askew()) * from_axes(x, y, z));
        }
    }
}

#[test]
fn a_matrix_with_nearly_parallel_axes_reads_back() {
    for gap in [1e-3, 1e-4, 3e-5, 1e-6] {
        let matrix = from_axes(Vec3::X, v(1.0, gap, 0.0), v(0.5, 1.0, 1.0));
        assert_reads_back(Mat4::from_quat(askew()) * matrix);
    }
}

#[test]
fn shear_turns_with_its_node_and_ends_with_a_new_scale() {
    let mut scene = Scene::new();
    let matrix = from_axes(Vec3::X, v(1.0, 1.0, 0.0), Vec3::Z);
    let mut node = scene.add_node();
    node.set_matrix(matrix).roll(FRAC_PI_2, Space::Parent);
    assert_near(node.as_node().matrix().transform_vector3(Vec3::Y), v(-1.0, 1.0, 0.0));
    node.set_scale(Vec3::ONE);
    assert_near(node.as_node().matrix().transform_vector3(Vec3::Y), Vec3::NEG_X);
}

#[test]
fn world_bounds_hold_a_subtree_and_nothing_else() {
    let (mut scene, parent, child) = family(Quat::IDENTITY, v(2.0, 1.0, -1.0));
    assert_eq!(scene.node(parent).world_bounds(), None);
    add_cube(&mut scene).set_position(Vec3::splat(99.0));
    add_cube(&mut scene).set_parent(child, Keep::Local).unwrap().set_position(Vec3::Y * 5.0);
    add_cube(&mut scene).set_parent(parent, Keep::Local).unwrap().set_visible(false);
    scene.node_mut(child).set_position(Vec3::Z);
    let bounds = |id| scene.node(id).world_bounds().unwrap();
    assert_eq!(bounds(parent), Bounds::new(v(8.0, -1.0, -2.0), v(12.0, 6.0, 1.0)));
    assert_eq!(bounds(child), Bounds::new(v(8.0, 4.0, -2.0), v(12.0, 6.0, 0.0)));
}
