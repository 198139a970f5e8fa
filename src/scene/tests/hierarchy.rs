//! Parents, names, visibility, removal and ids.

use super::*;

fn children(scene: &Scene, parent: NodeId) -> Vec<NodeId> {
    scene.node(parent).children().map(Node::id).collect()
}

#[test]
fn keeping_the_local_pose_makes_a_node_jump() {
    let (mut scene, _, child) = family(askew(), Vec3::splat(2.0));
    scene.node_mut(child).set_position(Vec3::Y).set_parent(None, Keep::Local).unwrap();
    assert_eq!(scene.node(child).world_matrix(), Mat4::from_translation(Vec3::Y));
    assert!(scene.node(child).parent().is_none());
}

#[test]
fn keeping_the_world_pose_holds_between_any_two_parents() {
    for (old, new) in scales().into_iter().flat_map(|old| scales().map(|new| (old, new))) {
        let (mut scene, _, child) = family(askew(), old);
        let other = scene.add_node().pitch(1.0, Space::Local).set_scale(new).id();
        let mut node = scene.node_mut(child);
        let before = node.set_position(Vec3::ONE).yaw(0.5, Space::Local).as_node().world_matrix();
        for parent in [Some(other), None] {
            let node = node.set_parent(parent, Keep::World).unwrap().as_node();
            assert_same_matrix(node.world_matrix(), before);
            assert_eq!(node.world_scale().signum(), old.signum());
        }
    }
}

#[test]
fn a_cycle_is_refused_and_changes_nothing() {
    let (mut scene, parent, child) = family(askew(), Vec3::ONE);
    let grandchild = add_child(&mut scene, child);
    let before = scene.node(grandchild).world_matrix();
    for keep in [Keep::Local, Keep::World] {
        for (node, under) in [(parent, parent), (parent, grandchild), (grandchild, grandchild)] {
            assert_refused(scene.node_mut(node).set_parent(under, keep), "cycle");
        }
    }
    assert_eq!(scene.nodes().map(Node::id).collect::<Vec<_>>(), [parent, child, grandchild]);
    assert_eq!(scene.node(grandchild).world_matrix(), before);
}

#[test]
fn children_keep_their_order_whichever_one_leaves() {
    for leaving in 0..3 {
        let mut scene = Scene::new();
        let parent = scene.add_node().id();
        let mut expected: Vec<_> = (0..3).map(|_| add_child(&mut scene, parent)).collect();
        scene.remove(expected.remove(leaving));
        expected.push(add_child(&mut scene, parent));
        assert_eq!(children(&scene, parent), expected);
    }
}

#[test]
fn a_name_is_found_in_the_scene_or_in_one_subtree() {
    let (mut scene, parent, child) = family(Quat::IDENTITY, Vec3::ONE);
    let other = scene.add_node().set_name("轮").id();
    assert_eq!((scene.find("轮"), scene.node(parent).find("轮")), (Some(other), None));
    scene.node_mut(child).set_name("old").set_name("轮");
    assert_eq!((scene.find("轮"), scene.find("old")), (Some(child), None));
    assert_eq!(scene.node(other).find("轮"), Some(other));
}

#[test]
fn hiding_a_node_hides_the_meshes_and_lights_beneath_it() {
    let (mut scene, parent, child) = family(Quat::IDENTITY, Vec3::ONE);
    let mut lamp = add_cube(&mut scene);
    let lamp = lamp.set_light(Light::point(1.0)).set_parent(child, Keep::Local).unwrap().id();
    for (visible, shown) in [(true, 1), (false, 0), (true, 1)] {
        scene.node_mut(parent).set_visible(visible);
        assert!(scene.node(lamp).is_visible());
        assert_eq!(scene.node(lamp).is_visible_in_tree(), visible);
        scene.update_transforms();
        assert_eq!(
            (shown_meshes(&mut scene.clone()), scene.shown_lights().count()),
            (shown, shown)
        );
    }
}

#[test]
fn removal_takes_the_subtree_and_leaves_nothing_to_the_next_node() {
    let (mut scene, parent, child) = family(askew(), Vec3::splat(2.0));
    let mut node = scene.node_mut(child);
    node.set_name("gone")
        .set_visible(false)
        .set_light(Light::point(1.0))
        .set_camera(Camera::two_d());
    node.set_mesh(&Mesh::cube(1.0), &Material::lit(Color::WHITE));
    let kept = add_cube(&mut scene).set_name("kept").id();
    scene.remove(parent);
    assert_eq!(scene.node_count(), 1);
    for _ in 0..2 {
        let node = scene.add_node();
        let node = node.as_node();
        assert!(node.name().is_none() && node.mesh().is_none() && node.is_visible());
        assert_eq!((node.light(), node.camera(), node.children().count()), (None, None, 0));
        assert_eq!(node.world_matrix(), Mat4::IDENTITY);
    }
    assert!(scene.node(kept).mesh().is_some() && scene.find("kept") == Some(kept));
}

#[test]
fn a_stale_id_never_reaches_the_node_that_took_its_place() {
    let mut scene = Scene::new();
    let stale = scene.add_node().id();
    let slot = scene.graph.slot(stale);
    scene.remove(stale);
    let heir = scene.add_node().id();
    assert_eq!(scene.graph.slot(heir), slot);
    assert!(scene.get(stale).is_none() && scene.get_mut(stale).is_none());
    assert_refused(scene.node_mut(heir).set_parent(stale, Keep::Local), "removed");
    scene.remove(stale);
    assert!(scene.get(heir).is_some());
}

#[test]
fn no_id_comes_again_when_the_serial_numbers_wrap_round() {
    let (mut scene, mut ids) = (Scene::new(), Vec::new());
    for serial in [1, 3, u32::MAX - 2, 1, 3, u32::MAX, 1] {
        let slot = scene.graph.insert_as(serial);
        assert!(ids.iter().all(|&id| scene.get(id).is_none()));
        ids.push(scene.graph.id(slot));
        scene.remove(scene.graph.id(slot));
    }
}

#[test]
fn an_id_from_another_scene_names_nothing_and_one_from_before_a_clone_names_both() {
    let (mut scene, mut other) = (Scene::new(), Scene::new());
    let (own, foreign) = (scene.add_node().id(), other.add_node().id());
    assert!(scene.get(foreign).is_none() && own != foreign);
    assert_refused(scene.node_mut(own).set_parent(foreign, Keep::Local), "removed");
    scene.remove(foreign);
    let mut clone = scene.clone();
    let (later, cloned_later) = (scene.add_node().id(), clone.add_node().id());
    assert!(
        clone.get(own).is_some() && clone.get(later).is_none() && scene.get(cloned_later).is_none()
    );
}

#[test]
fn layers_pass_down_to_all_that_have_none_of_their_own() {
    let (mut scene, [red, blue]) = (Scene::new(), [Layers::one(1), Layers::one(2)]);
    let top = scene.add_node().id();
    let middle = add_child(&mut scene, top);
    let leaf = add_child(&mut scene, middle);
    let layers = |scene: &Scene| [top, middle, leaf].map(|id| scene.node(id).layers());
    scene.node_mut(middle).set_layers(blue);
    assert_eq!(layers(&scene), [Layers::DEFAULT, blue, blue]);
    scene.node_mut(top).set_layers(red);
    assert_eq!(layers(&scene), [red, blue, blue]);
    scene.node_mut(leaf).set_parent(top, Keep::Local).unwrap();
    assert_eq!(layers(&scene), [red, blue, red]);
    scene.node_mut(middle).set_layers(None);
    scene.node_mut(leaf).set_parent(None, Keep::Local).unwrap();
    assert_eq!(layers(&scene), [red, red, Layers::DEFAULT]);
    scene.remove(top);
    assert_eq!(scene.add_node().as_node().layers(), Layers::DEFAULT);
}

#[test]
fn an_id_from_a_copy_of_the_scene_never_reaches_an_empty_slot() {
    let mut scene = Scene::new();
    let gone = scene.add_node().id();
    scene.remove(gone);
    let foreign = scene.clone().add_node().id();
    assert!(scene.get(foreign).is_none());
}

#[test]
#[should_panic = "use `Scene::get`"]
fn insisting_on_a_removed_node_names_the_remedy() {
    let (mut scene, parent, child) = family(Quat::IDENTITY, Vec3::ONE);
    scene.remove(parent);
    scene.node(child);
}
