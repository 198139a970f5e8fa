//! Random edits, compared with a naive recursive model.

use super::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug)]
enum Edit {
    Add,
    Remove,
    Reparent(Option<Index>),
    Pose(Vec3, Quat, Vec3),
    Show(bool),
    Update,
}

fn vector(limit: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-limit..limit).prop_map(Vec3::from)
}

fn rotation() -> impl Strategy<Value = Quat> {
    vector(PI).prop_map(Quat::from_scaled_axis)
}

fn scale() -> impl Strategy<Value = Vec3> {
    vector(1.0).prop_map(|random| random.signum() * 0.5 + random)
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        4 => Just(Edit::Add),
        1 => Just(Edit::Remove),
        4 => prop::option::weighted(0.8, any::<Index>()).prop_map(Edit::Reparent),
        4 => (vector(3.0), rotation(), scale()).prop_map(|(p, r, s)| Edit::Pose(p, r, s)),
        1 => any::<bool>().prop_map(Edit::Show),
        2 => Just(Edit::Update),
    ]
}

struct NaiveNode {
    id: NodeId,
    parent: Option<NodeId>,
    local: Mat4,
    visible: bool,
    changed: bool,
}

/// Siblings are listed in the order in which they were attached.
#[derive(Default)]
struct Naive {
    nodes: Vec<NaiveNode>,
    removed: Vec<NodeId>,
}

impl Naive {
    fn node(&self, id: NodeId) -> &NaiveNode {
        self.nodes.iter().find(|node| node.id == id).unwrap()
    }

    fn world(&self, id: NodeId) -> Mat4 {
        let node = self.node(id);
        node.parent.map_or(node.local, |parent| self.world(parent) * node.local)
    }

    fn it_or_an_ancestor(&self, id: NodeId, is: &impl Fn(&NaiveNode) -> bool) -> bool {
        let node = self.node(id);
        is(node) || node.parent.is_some_and(|parent| self.it_or_an_ancestor(parent, is))
    }

    fn beneath(&self, parent: Option<NodeId>) -> Vec<NodeId> {
        let children = self.nodes.iter().filter(|node| node.parent == parent);
        children.flat_map(|child| [vec![child.id], self.beneath(Some(child.id))].concat()).collect()
    }

    fn apply(&mut self, scene: &mut Scene, which: Index, edit: Edit) {
        let chosen = (!self.nodes.is_empty()).then(|| which.index(self.nodes.len()));
        match (edit, chosen.map(|at| (at, self.nodes[at].id))) {
            (Edit::Add, _) | (_, None) => {
                let (id, local) = (add_cube(scene).id(), Mat4::IDENTITY);
                self.nodes.push(NaiveNode {
                    id,
                    parent: None,
                    local,
                    visible: true,
                    changed: true,
                });
            }
            (Edit::Remove, Some((_, id))) => {
                scene.remove(id);
                self.removed.extend([vec![id], self.beneath(Some(id))].concat());
                self.nodes.retain(|node| !self.removed.contains(&node.id));
            }
            (Edit::Reparent(parent), Some((at, id))) => {
                let parent = parent.map(|parent| parent.get(&self.nodes).id);
                let cycle = parent.is_some_and(|p| self.it_or_an_ancestor(p, &|n| n.id == id));
                assert_eq!(scene.node_mut(id).set_parent(parent, Keep::Local).is_err(), cycle);
                if !cycle {
                    let node = self.nodes.remove(at);
                    self.nodes.push(NaiveNode { parent, changed: true, ..node });
                }
            }
            (Edit::Pose(position, rotation, scale), Some((at, id))) => {
                scene.node_mut(id).set_position(position).set_rotation(rotation).set_scale(scale);
                let node = &mut self.nodes[at];
                node.local = Mat4::from_scale_rotation_translation(scale, rotation, position);
                node.changed = true;
            }
            (Edit::Show(visible), Some((at, id))) => {
                scene.node_mut(id).set_visible(visible);
                let node = &mut self.nodes[at];
                node.changed |= std::mem::replace(&mut node.visible, visible) != visible;
            }
            (Edit::Update, _) => self.update(scene),
        }
    }

    fn update(&mut self, scene: &mut Scene) {
        let bits = |scene: &Scene| -> Vec<_> {
            scene
                .nodes()
                .map(|node| node.world_matrix().to_cols_array().map(f32::to_bits))
                .collect()
        };
        let before = bits(scene);
        let due = self.nodes.iter().filter(|node| self.it_or_an_ancestor(node.id, &|n| n.changed));
        assert_eq!(scene.graph.update(), due.count());
        assert_eq!(bits(scene), before, "an update changed what a read gives");
        let shown = scene.nodes().filter(|node| node.is_visible_in_tree());
        assert_eq!(shown_meshes(&mut scene.clone()), shown.count());
        self.nodes.iter_mut().for_each(|node| node.changed = false);
    }

    fn compare(&self, scene: &Scene) {
        assert_eq!(scene.nodes().map(Node::id).collect::<Vec<_>>(), self.beneath(None));
        assert_eq!(scene.node_count(), self.nodes.len());
        assert!(self.removed.iter().all(|&id| scene.get(id).is_none()));
        for &NaiveNode { id, parent, .. } in &self.nodes {
            let node = scene.node(id);
            assert_eq!(node.parent().map(Node::id), parent);
            assert_eq!(node.is_visible_in_tree(), !self.it_or_an_ancestor(id, &|n| !n.visible));
            assert_same_matrix(node.world_matrix(), self.world(id));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_edits_leave_the_scene_as_the_naive_model(
        edits in prop::collection::vec((any::<Index>(), edit()), 0..100),
    ) {
        let (mut scene, mut naive) = (Scene::new(), Naive::default());
        for (which, edit) in edits {
            naive.apply(&mut scene, which, edit);
            naive.compare(&scene);
        }
        naive.update(&mut scene);
    }

    #[test]
    fn world_space_changes_hold_under_any_shear_and_mirror(
        ancestors in prop::collection::vec((vector(3.0), rotation(), scale()), 1..5),
        (place, step, turn) in (vector(9.0), vector(9.0), rotation()),
    ) {
        let mut scene = Scene::new();
        let last = ancestors.into_iter().fold(None, |parent, (position, rotation, scale)| {
            let mut node = scene.add_node();
            node.set_position(position).set_rotation(rotation).set_scale(scale);
            Some(node.set_parent(parent, Keep::Local).unwrap().id())
        });
        let mut node = scene.node_mut(last.unwrap());
        node.set_world_position(place).translate(step, Space::World).set_world_rotation(turn);
        assert_near(node.as_node().world_position(), place + step);
        assert_same_rotation(node.as_node().world_rotation(), turn);
        assert_near(node.look_at(place).as_node().forward(), -step.normalize());
        let before = node.as_node().world_matrix();
        assert_same_matrix(node.set_parent(None, Keep::World).unwrap().as_node().matrix(), before);
    }
}
