//! What an update recomputes, and how deep a tree may be.

use super::*;

#[test]
fn only_what_changed_is_recomputed_and_only_once() {
    let (mut scene, parent, child) = family(askew(), Vec3::ONE);
    let (grandchild, sibling) = (add_child(&mut scene, child), add_child(&mut scene, parent));
    let bystander = scene.add_node().id();
    assert_eq!(scene.graph.update(), 5);
    assert_eq!(scene.graph.update(), 0);

    for (moved, recomputed) in [
        (&[grandchild][..], 1),
        (&[child, child], 2),
        (&[grandchild, child, parent], 4),
        (&[parent, grandchild], 4),
        (&[sibling, bystander], 2),
    ] {
        moved.iter().for_each(|&id| _ = scene.node_mut(id).translate(Vec3::X, Space::World));
        assert_eq!(scene.graph.update(), recomputed, "{moved:?}");
    }

    scene.node_mut(parent).set_name("same").set_visible(true).as_node().world_matrix();
    scene.node_mut(sibling).set_position(Vec3::Y);
    scene.remove(sibling);
    assert_eq!(scene.graph.update(), 0);
}

#[test]
fn a_node_that_leaves_a_moved_parent_is_still_updated() {
    let (mut scene, parent, child) = family(Quat::IDENTITY, Vec3::ONE);
    scene.update_transforms();
    scene.node_mut(parent).set_position(Vec3::Y);
    scene.node_mut(child).set_parent(None, Keep::Local).unwrap();
    scene.remove(parent);
    assert_eq!(scene.graph.update(), 1);
    assert_eq!(scene.node(child).world_position(), Vec3::ZERO);
}

#[test]
fn many_changes_deep_in_a_tree_are_each_recomputed_once() {
    let mut scene = Scene::new();
    let (mut spine, mut teeth) = (scene.add_node().id(), Vec::new());
    for _ in 0..20_000 {
        teeth.push(add_child(&mut scene, spine));
        spine = add_child(&mut scene, spine);
    }
    let elsewhere = scene.add_node().id();
    add_child(&mut scene, elsewhere);
    scene.update_transforms();
    for &node in teeth.iter().rev().chain([&elsewhere]) {
        scene.node_mut(node).set_position(Vec3::Y);
    }
    assert_eq!(scene.graph.update(), teeth.len() + 2);
    assert_eq!(scene.node(teeth[0]).world_position(), Vec3::Y);
}

#[test]
fn a_chain_100_000_deep_works_on_a_small_stack() {
    const DEPTH: usize = 100_000;
    let work = || {
        let (mesh, material) = (Mesh::cube(2.0), Material::lit(Color::WHITE));
        let mut scene = Scene::new();
        let top = scene.add_node().id();
        let tip = (1..DEPTH).fold(top, |parent, _| {
            let mut link = scene.add_mesh(&mesh, &material);
            link.set_position(Vec3::X).set_parent(parent, Keep::Local).unwrap().id()
        });
        let length = (DEPTH - 1) as f32;
        assert_eq!(scene.node(tip).world_position(), Vec3::X * length);
        assert_eq!(scene.node(top).world_bounds().unwrap().max().x, length + 1.0);
        let hit = scene.pick(Ray::new(v(length + 0.5, 0.0, 5.0), Vec3::NEG_Z));
        assert_eq!(hit.unwrap().node(), tip);
        assert_eq!(scene.graph.update(), DEPTH);

        scene.node_mut(top).set_position(Vec3::Y);
        assert_eq!(scene.graph.update(), DEPTH);
        assert_eq!(scene.node(tip).world_position(), v(length, 1.0, 0.0));
        assert_eq!(scene.node(tip).world_rotation(), Quat::IDENTITY);
        assert_refused(scene.node_mut(top).set_parent(tip, Keep::Local), "cycle");

        drop(scene.clone());
        scene.remove(top);
        assert_eq!((scene.node_count(), scene.nodes().count()), (0, 0));
    };
    std::thread::Builder::new().stack_size(128 * 1024).spawn(work).unwrap().join().unwrap();
}
