//! Nodes that share draws, and what that must not change.

use super::*;
use crate::render::mock::count_allocations;
use fastrand::Rng;
use std::f32::consts::PI;

/// Longer than a new node waits to be merged.
const SETTLE: usize = 20;

impl Rig {
    /// All in view, each with a mesh and a material of its own that equal the others'.
    fn add_crowd(&mut self, count: usize) -> Vec<NodeId> {
        let place = |n: usize| Vec3::new((n % 40) as f32 - 20.0, (n / 40) as f32 - 12.0, -60.0);
        (0..count)
            .map(|n| self.add_cube(&Material::lit(Color::RED)).set_position(place(n)).id())
            .collect()
    }

    fn settle(&mut self) -> Stats {
        (0..SETTLE).map(|_| self.draw()).last().unwrap()
    }

    /// Each triangle as its middle, and its area as the camera sees it: negative from behind.
    fn triangles(&mut self) -> Vec<Vec4> {
        let mut triangles = Vec::new();
        for draw in self.draws() {
            let copies = draw.array("a_matrices");
            let corner = |at: usize| {
                let mut position = draw.positions[at].extend(1.0);
                if let Some(copies) = &copies {
                    let rows = &draw.uniforms["u_matrices"][copies[at].x as usize * 3..];
                    position = Vec3::from([0, 1, 2].map(|row| rows[row].dot(position))).extend(1.0);
                }
                let clip = draw.clip_from_object * position;
                Vec3::new(clip.x, clip.y, clip.w)
            };
            let front = if draw.front_face == crate::render::backend::gl::bindings::shared::CCW {
                1.0
            } else {
                -1.0
            };
            for [a, b, c] in
                (0..draw.positions.len()).step_by(3).map(|at| [at, at + 1, at + 2].map(corner))
            {
                triangles.push(((a + b + c) / 3.0).extend((b - a).cross(c - a).z * front));
            }
        }
        triangles
    }
}

#[test]
fn still_nodes_are_merged_over_several_frames_and_then_cost_no_upload_or_allocation() {
    on_every_gl(|rig| {
        rig.add_crowd(1000);
        let merged = |rig: &Rig| rig.renderer.static_batches().count();
        let counts: Vec<_> = (0..SETTLE).map(|_| (rig.draw(), merged(rig)).1).collect();
        assert!(counts.windows(2).all(|pair| pair[1] <= pair[0] + 1), "{counts:?}");
        let stats = rig.draw();
        assert_eq!((stats.draw_calls, stats.triangles, stats.uploaded_bytes), (4, 12_000, 0));
        assert_eq!(count_allocations(|| _ = rig.settle()), 0);
    });
}

#[test]
fn a_batch_that_is_out_of_view_is_culled_whole() {
    on_every_gl(|rig| {
        for node in rig.add_crowd(512).into_iter().step_by(2) {
            rig.scene.node_mut(node).translate(Vec3::X * 500.0, Space::World);
        }
        let stats = rig.settle();
        assert_eq!((stats.draw_calls, stats.triangles), (1, 256 * 12));
    });
}

#[test]
fn batches_are_sent_as_they_are_made_and_not_all_at_once_when_first_seen() {
    on_every_gl(|rig| {
        rig.add_crowd(1000);
        rig.scene.node_mut(rig.camera).yaw(PI, Space::Local);
        assert_eq!(rig.settle().draw_calls, 0);
        rig.scene.node_mut(rig.camera).yaw(PI, Space::Local);
        let stats = rig.draw();
        assert_eq!((stats.draw_calls, stats.uploaded_bytes), (4, 0));
    });
}

#[test]
fn what_still_nodes_used_before_they_were_merged_is_freed() {
    on_every_gl(|rig| {
        let (cube, paint) = (Mesh::cube(1.0), plain());
        (0..3).for_each(|_| _ = rig.scene.add_mesh(&cube, &paint));
        assert_eq!((0..7).map(|_| rig.settle().gpu_bytes).last(), Some(3 * (24 * 16 + 36 * 2)));
    });
}

#[test]
fn a_material_that_is_edited_in_place_parts_its_node_from_the_others() {
    on_every_gl(|rig| {
        let (cube, paint) = (Mesh::cube(1.0), Material::unlit(Color::rgb(0.0, 1.0, 0.0)));
        let nodes = [(); 4].map(|()| rig.scene.add_mesh(&cube, &paint).id());
        assert_eq!(rig.draw().draw_calls, 1);
        rig.scene.node_mut(nodes[1]).material_mut().unwrap().set_color(Color::rgb(0.25, 0.0, 0.5));
        assert_eq!(rig.draw().draw_calls, 2);
        // The hash leaves this out.
        let material = rig.scene.node_mut(nodes[3]).as_node().material().unwrap().clone();
        *rig.scene.node_mut(nodes[3]).material_mut().unwrap() = material.with_point_size(9.0);
        assert_eq!(rig.draw().draw_calls, 4);
    });
}

#[test]
fn a_node_that_moves_leaves_its_batch_for_the_price_of_the_indices_and_comes_back_later() {
    on_every_gl(|rig| {
        let nodes = rig.add_crowd(40);
        rig.settle();
        // Setting what is so already is no move.
        let place = rig.scene.node(nodes[5]).position();
        rig.scene.node_mut(nodes[5]).set_position(place);
        assert_eq!(rig.draw().draw_calls, 1);
        rig.scene.node_mut(nodes[5]).yaw(1.0, Space::Local);
        let (stats, own) = (rig.draw(), 24 * 20 + 36 * 2);
        assert_eq!(
            (stats.draw_calls, stats.triangles, stats.uploaded_bytes),
            (2, 480, 39 * 36 * 2 + own)
        );
        assert_eq!([(); 3].map(|()| rig.settle().draw_calls), [2, 1, 1]);
    });
}

#[test]
fn moving_nodes_share_draws_and_allocate_nothing() {
    on_every_gl(|rig| {
        let (cube, paint) = (Mesh::cube(1.0), Material::lit(Color::GREEN));
        let mut nodes = rig.add_crowd(100);
        nodes.extend(
            (0..48).map(|n| {
                rig.scene.add_mesh(&cube, &paint).set_position(Vec3::NEG_Z * n as f32).id()
            }),
        );
        let frame = |rig: &mut Rig| {
            nodes.iter().for_each(|&node| _ = rig.scene.node_mut(node).yaw(0.1, Space::Local));
            rig.draw()
        };
        let stats = (0..SETTLE).map(|_| frame(rig)).last().unwrap();
        let (draws, streamed) = if rig.backend == Backend::Gles2 { (1 + 2, 100) } else { (2, 148) };
        assert_eq!(
            (stats.draw_calls, stats.uploaded_bytes),
            (draws, streamed * (24 * 24 + 36 * 2))
        );
        assert_eq!(count_allocations(|| (0..SETTLE).for_each(|_| _ = frame(rig))), 0);
    });
}

#[test]
fn batches_keep_to_their_budget_and_are_freed_with_their_nodes() {
    on_every_gl(|rig| {
        let nodes = rig.add_crowd(1000);
        rig.scene.set_batch_budget(400_000);
        rig.settle();
        let merged = |rig: &Rig| rig.renderer.static_batches().sum::<usize>();
        let each = 24 * 24 + 36 * 2;
        assert!((350_000..=400_000).contains(&(merged(rig) * each)), "{}", merged(rig));
        rig.scene.set_batch_budget(100_000);
        rig.settle();
        assert!((50_000..=100_000).contains(&(merged(rig) * each)), "{}", merged(rig));
        rig.scene.set_batch_budget(0);
        assert_eq!(rig.settle().draw_calls, 1000);
        rig.scene.set_batch_budget(usize::MAX);
        assert_eq!(rig.settle().draw_calls, 4);
        nodes.into_iter().for_each(|node| rig.scene.remove(node));
        assert_eq!((0..7).map(|_| rig.settle().gpu_bytes).last(), Some(0));
    });
}

#[test]
fn whatever_is_done_to_the_nodes_the_same_triangles_are_drawn_as_without_batching() {
    on_every_gl(|rig| {
        let random = &mut Rng::with_seed(rig.driver as u64);
        let bare = Geometry::new(Topology::Triangles, [Vec3::ZERO, Vec3::X, Vec3::Y]);
        let meshes = [Mesh::cube(1.0), Mesh::quad(Vec2::ONE), Mesh::new(bare).unwrap()];
        let materials =
            [Material::lit(Color::RED), plain(), plain().with_alpha_mode(AlphaMode::Blend)];
        let (mut nodes, mut merged) = (vec![rig.scene.add_node().id()], 0);
        for frame in 0..150 {
            for _ in 0..if frame == 0 { 300 } else { random.u16(..3) } {
                let (mesh, material) = (&meshes[random.usize(..3)], &materials[random.usize(..3)]);
                let (place, other) = (Vec3::new(random.f32(), random.f32(), -9.0) * 5.0, nodes[0]);
                let choice = if frame == 0 { 0 } else { random.u8(..9) };
                let (id, scene) = (nodes[random.usize(..nodes.len())], &mut rig.scene);
                let Some(mut node) = scene.get_mut(id) else { continue };
                match choice {
                    0 if nodes.len() < 70 || frame > 0 => {
                        nodes.push(scene.add_mesh(mesh, material).set_position(place).id())
                    }
                    1 if id != other => _ = node.set_position(place).yaw(1.0, Space::Local),
                    2 if id != other => _ = node.set_scale(Vec3::new(-1.0, 2.0, 0.5)),
                    3 => _ = node.set_visible(!node.as_node().is_visible()),
                    4 if id != other => _ = node.set_mesh(mesh, material),
                    5 => {
                        _ = node
                            .mesh_mut()
                            .map(|mesh| mesh.edit(|geometry| geometry.positions_mut()[0].y -= 0.5))
                    }
                    6 => _ = node.set_parent(other, Keep::Local),
                    7 if id != other => scene.remove(id),
                    8 => _ = scene.node_mut(other).translate(Vec3::Y * 0.1, Space::World),
                    _ => {}
                }
            }
            let mut found = rig.triangles();
            merged += rig.renderer.static_batches().count();
            let mut plain = rig.scene.clone();
            plain.set_batch_budget(0);
            let batched = std::mem::replace(&mut rig.scene, plain);
            if frame % 3 == 0 {
                for expected in rig.triangles() {
                    let at = found.iter().position(|found| found.abs_diff_eq(expected, 1e-3));
                    found.swap_remove(
                        at.unwrap_or_else(|| panic!("frame {frame} lacks {expected}")),
                    );
                }
                assert_eq!(found, [], "frame {frame}");
            }
            rig.scene = batched;
        }
        assert!(merged > 200, "{merged}");
    });
}

#[test]
fn a_room_that_is_hidden_and_shown_again_and_again_is_batched_as_soon_each_time() {
    on_every_gl(|rig| {
        let nodes = rig.add_crowd(300);
        let waits = [(); 5].map(|()| {
            nodes.iter().for_each(|&node| _ = rig.scene.node_mut(node).set_visible(false));
            rig.draw();
            nodes.iter().for_each(|&node| _ = rig.scene.node_mut(node).set_visible(true));
            let is_batched = |_: &u32| {
                rig.draw();
                rig.renderer.static_batches().sum::<usize>() == nodes.len()
            };
            (0..3000).find(is_batched).unwrap()
        });
        assert!(waits.iter().all(|&frames| frames < 2 * waits[0]), "{waits:?}");
    });
}
