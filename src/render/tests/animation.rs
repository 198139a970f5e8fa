//! Drawing a mesh that an animation deforms.

use super::*;
use crate::render::mock::count_allocations;
use crate::scene::{
    Channel, Deformation, Influence, Interpolation, Property, Repertoire, SkinJoint, Track,
};
use std::sync::Arc;

/// A cube that is bound far outside the view, and whose joint "enter" brings in within a second.
fn add_puppet(scene: &mut Scene) -> NodeId {
    let mut base = Mesh::cube(1.0);
    base.edit(|cube| cube.positions_mut().iter_mut().for_each(|corner| corner.x += 100.0)).unwrap();
    let root = scene.add_mesh(&base, &Material::lit(Color::WHITE)).id();
    let joint = scene.add_node().set_parent(root, Keep::Local).unwrap().id();
    let influences = vec![Influence { joint: 0, weight: 1.0 }; 24];
    let joints = [SkinJoint { node: joint, from_mesh: glam::Affine3::IDENTITY }];
    scene.deform(
        root,
        Arc::new(Deformation::new(base, Vec::new(), influences)),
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
        let draw = &rig.draws()[0];
        let joint = draw.uniforms.get("u_matrices").map_or(0.0, |rows| rows[0].w);
        assert_eq!(joint != 0.0, rig.backend == Backend::Gles2);
        assert!(draw.positions.iter().all(|it| (it + Vec3::X * joint).abs() == Vec3::splat(0.5)));
    });
}

#[test]
fn a_new_pose_uploads_at_most_vertices_and_moving_the_whole_model_uploads_nothing() {
    on_every_gl(|rig| {
        let root = add_puppet(&mut rig.scene);
        rig.scene.animate(1.0);
        rig.draw();
        rig.scene.animate(1.0);
        let skinned_on_cpu = if rig.backend == Backend::Gles1 { 24 } else { 0 };
        assert_eq!(rig.draw().uploaded_bytes, skinned_on_cpu * 24);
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

#[test]
fn picking_and_bounds_follow_a_pose_that_is_out_of_view_or_skinned_on_the_gpu_and_allocate_nothing_more()
 {
    on_every_gl(|rig| {
        let root = add_puppet(&mut rig.scene);
        for (seconds, x) in [(0.25, 75.0), (0.75, 0.0)] {
            rig.scene.animate(seconds);
            rig.draw();
            let hit = rig.scene.pick(Ray::new(Vec3::new(x, 0.1, 9.0), Vec3::NEG_Z)).unwrap();
            assert_eq!((hit.node(), hit.distance()), (root, 8.5));
            assert_eq!(rig.scene.node(root).world_bounds().unwrap().center(), Vec3::X * x);
        }
        let mut frame = || {
            rig.scene.animate(0.1);
            rig.draw();
            assert!(rig.scene.node(root).mesh().unwrap().bounds().unwrap().center().x < 0.0);
        };
        frame();
        assert_eq!(count_allocations(frame), 0);
    });
}

/// A strip whose vertices each follow two of many joints, which are moved at random.
fn add_tangle(scene: &mut Scene, joints: u16, random: &mut fastrand::Rng) -> NodeId {
    let mut point = || Vec3::from([(); 3].map(|()| random.f32() - 0.5));
    let base = Geometry::new(Topology::Triangles, Vec::from_iter((0..joints * 3).map(|_| point())));
    let base = Mesh::new(base.with_flat_normals()).unwrap();
    let root = scene.add_mesh(&base, &Material::lit(Color::WHITE)).id();
    let mut joint = || {
        let mut node = scene.add_node();
        node.set_position(point()).set_rotation(Quat::from_scaled_axis(point() * 4.0));
        SkinJoint { node: node.id(), from_mesh: glam::Affine3::IDENTITY }
    };
    let nodes = (0..joints).map(|_| joint()).collect();
    let influences = (0..joints * 3).flat_map(|vertex| {
        [(vertex / 3, 0.7), (vertex % joints, 0.3)]
            .map(|(joint, weight)| Influence { joint, weight })
    });
    scene.deform(
        root,
        Arc::new(Deformation::new(base, Vec::new(), influences.collect())),
        nodes,
        root,
    );
    root
}

#[test]
fn the_gpu_is_given_the_cpus_pose_and_a_skin_with_too_many_joints_falls_back() {
    let has_lamp = [false, true];
    for (joints, has_lamp) in
        [5, 20, 24, 25, 300].into_iter().flat_map(|n| has_lamp.map(|it| (n, it)))
    {
        on_every_gl(|rig| {
            let root = add_tangle(&mut rig.scene, joints, &mut fastrand::Rng::with_seed(4));
            rig.scene.add_light(if has_lamp { Light::point(9.0) } else { Light::sun(Vec3::NEG_Y) });
            let draw = &rig.draws()[0];
            let fits = rig.backend == Backend::Gles2 && joints <= if has_lamp { 20 } else { 24 };
            assert_eq!(draw.uniforms.contains_key("u_matrices"), fits);
            let posed = rig.scene.node(root).mesh().unwrap();
            let (loose, exact) = (
                rig.scene.loose_bounds(rig.scene.graph().slot(root).unwrap()).unwrap(),
                posed.bounds().unwrap(),
            );
            assert_eq!(loose.grown(1e-5).union(exact), loose.grown(1e-5));
            let skin = draw.array("a_matrices").zip(draw.array("a_weights"));
            for (at, expected) in posed.geometry().positions().iter().enumerate() {
                let own = draw.positions[at];
                let drawn = skin.as_ref().map_or(own, |(joints, weights)| {
                    let moved = |lane: usize| {
                        let rows = &draw.uniforms["u_matrices"][joints[at][lane] as usize * 3..];
                        Vec3::from([0, 1, 2].map(|row| rows[row].dot(own.extend(1.0))))
                            * weights[at][lane]
                    };
                    (0..4).map(moved).sum()
                });
                assert!(drawn.abs_diff_eq(*expected, 0.005), "{drawn}, not {expected}");
            }
        });
    }
}
