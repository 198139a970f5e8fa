//! Drawing a mesh that an animation deforms.

use super::*;
use crate::render::mock::count_allocations;
use crate::scene::{
    Channel, Deformation, Influence, Interpolation, Joint, Property, Repertoire, Track,
};
use std::sync::Arc;

/// A cube that is bound far outside the view, and whose joint "enter" brings in within a second.
fn add_puppet(scene: &mut Scene) -> NodeId {
    let mut base = Mesh::cube(1.0);
    base.edit(|cube| cube.positions_mut().iter_mut().for_each(|corner| corner.x += 100.0)).unwrap();
    let root = scene.add_mesh(&base, &Material::lit(Color::WHITE)).id();
    let joint = scene.add_node().set_parent(root, Keep::Local).unwrap().id();
    let influences = vec![Influence { joint: 0, weight: 1.0 }; 24];
    let joints = [Joint { node: joint, from_mesh: glam::Affine3::IDENTITY }];
    scene.deform(
        root,
        Arc::new(Deformation { base, morphs: Vec::new(), influences }),
        joints.into(),
        root,
    );
    let animation = |name: &str| {
        let (times, values) = (
            [0.0, 1.0, 9.0].into(),
            [[0.0; 3], [-100.0, 0.0, 0.0], [-101.0, 0.0, 0.0]].concat().into(),
        );
        Animation::new(
            name.into(),
            vec![Channel { track: 0, interpolation: Interpolation::Linear, times, values }],
        )
    };
    let tracks = vec![Track { node: 0, property: Property::Position, numbers: 0..3 }];
    let repertoire = Repertoire {
        animations: vec![animation("enter"), animation("again")],
        tracks,
        rest: vec![0.0; 3],
        ..Repertoire::default()
    };
    scene.add_player(root, &Arc::new(repertoire), &[joint]);
    scene.animator_mut(root).unwrap().play("enter").unwrap();
    root
}

#[test]
fn a_skinned_mesh_is_culled_by_its_pose_and_not_by_where_it_was_bound() {
    on_every_gl(|rig| {
        add_puppet(&mut rig.scene);
        assert_eq!(rig.draw().draw_calls, 0);
        rig.scene.animate(1.0);
        assert!(rig.draws()[0].positions.iter().all(|corner| corner.abs() == Vec3::splat(0.5)));
    });
}

#[test]
fn a_new_pose_uploads_vertices_alone_and_moving_the_whole_model_uploads_nothing() {
    on_every_gl(|rig| {
        let root = add_puppet(&mut rig.scene);
        rig.scene.animate(1.0);
        rig.draw();
        rig.scene.animate(1.0);
        assert_eq!(rig.draw().uploaded_bytes, 24 * 24);
        rig.scene.node_mut(root).translate(Vec3::NEG_Z, Space::World).set_scale(Vec3::splat(2.0));
        let stats = rig.draw();
        assert_eq!((stats.draw_calls, stats.uploaded_bytes), (1, 0));
    });
}

#[test]
fn playing_fading_and_skinning_allocate_nothing() {
    on_every_gl(|rig| {
        let root = add_puppet(&mut rig.scene);
        let mut frame = |name| {
            rig.scene.animator_mut(root).unwrap().cross_fade(name, 2.0).unwrap();
            rig.scene.animate(1.0);
            assert_eq!(rig.draw().draw_calls, 1);
        };
        ["enter"; 2].into_iter().for_each(&mut frame);
        assert_eq!(count_allocations(|| ["again"; 3].into_iter().for_each(&mut frame)), 0);
    });
}

#[test]
fn a_skin_outlasts_any_edit_but_one_of_its_shape() {
    type Edit = fn(&mut Mesh);
    let edits: [(Edit, bool); 4] = [
        (|_| {}, true),
        (|mesh| mesh.edit(|cube| cube.uvs_mut().fill(Vec2::ONE)).unwrap(), true),
        (|mesh| mesh.edit(|cube| cube.positions_mut()[0].y += 0.1).unwrap(), false),
        (|mesh| *mesh = Mesh::sphere(1.0, 8), false),
    ];
    for (edit, is_skinned) in edits {
        let mut scene = Scene::new();
        let root = add_puppet(&mut scene);
        edit(scene.node_mut(root).mesh_mut().unwrap());
        let before = scene.node(root).world_bounds();
        scene.animate(1.0);
        scene.update_transforms();
        assert_eq!(scene.node(root).world_bounds() != before, is_skinned);
    }
}
