//! Particles and trails, through both back ends on the mock GL.

use crate::outdoors::{EmissionVolume, Emitter, Trail};
use crate::render::mock::count_allocations;
use crate::render::tests::{Rig, gradient, on_every_gl};
use crate::*;

/// Its particles stay where they are born.
fn still(count: usize) -> Emitter {
    let mut emitter = Emitter::new(0.0, 4.0).with_velocity(Vec3::ZERO, 0.0);
    emitter.burst(count);
    emitter
}

fn drawn_positions(rig: &mut Rig) -> Vec<Vec3> {
    rig.draws().into_iter().flat_map(|draw| draw.positions).collect()
}

#[test]
fn particles_fill_their_volume_and_keep_within_it() {
    type Reach = fn(Vec3) -> f32;
    let volumes: [(EmissionVolume, Reach); 3] = [
        (EmissionVolume::Sphere(2.0), |it| it.length() / 2.0),
        (EmissionVolume::Disc(2.0), |it| it.length() / 2.0 + it.y.abs() * 9.0),
        (EmissionVolume::Box(Vec3::new(4.0, 1.0, 2.0)), |it| {
            (it / Vec3::new(2.0, 0.5, 1.0)).abs().max_element()
        }),
    ];
    for (volume, reach) in volumes {
        on_every_gl(|rig| {
            rig.scene.add_emitter(still(300).with_volume(volume).with_sizes(1e-3, 1e-3));
            rig.scene.animate(0.1);
            let reaches = Vec::from_iter(drawn_positions(rig).into_iter().map(reach));
            let outer = reaches.iter().filter(|&&it| it > 0.75).count();
            assert!(reaches.iter().all(|&it| it < 1.02), "{volume:?}");
            assert!((reaches.len() / 3..reaches.len() * 2 / 3).contains(&outer), "{volume:?}");
        });
    }
}

#[test]
fn a_flipbook_plays_once_in_reading_order() {
    on_every_gl(|rig| {
        rig.scene.add_emitter(still(1).with_flipbook(&gradient(8, 8), 2, 2));
        rig.scene.animate(0.1);
        let middles = [0.5, 1.0, 1.0, 1.0].map(|seconds| {
            rig.scene.animate(seconds);
            let uvs = rig.draws()[0].array("a_uv0").unwrap();
            uvs.iter().sum::<Vec4>().truncate().truncate() / 6.0
        });
        for (middle, quarters) in
            middles.into_iter().zip([(1.0, 1.0), (3.0, 1.0), (1.0, 3.0), (3.0, 3.0)])
        {
            assert!((middle / middles[0]).abs_diff_eq(quarters.into(), 0.01), "{middles:?}");
        }
    });
}

#[test]
fn a_mesh_particle_has_its_width_and_tumbles_only_if_it_spins() {
    for spins in [false, true] {
        on_every_gl(|rig| {
            let debris = still(1)
                .with_mesh(&Mesh::cube(7.0), &Material::lit(Color::RED))
                .with_sizes(0.5, 0.5);
            rig.scene.add_emitter(if spins { debris.with_spin(9.0) } else { debris });
            let [before, after] = [0.1, 0.5].map(|seconds| {
                rig.scene.animate(seconds);
                drawn_positions(rig)
            });
            assert!(
                after.len() == 36
                    && after.iter().all(|it| (it.length() - 0.25 * 3f32.sqrt()).abs() < 1e-3)
            );
            assert_eq!(before != after, spins);
        });
    }
}

#[test]
fn emitters_with_one_texture_share_a_draw_unless_glass_lies_between_them() {
    on_every_gl(|rig| {
        let puff = gradient(8, 8);
        for n in 0..12 {
            let emitter = still(5)
                .with_texture(&puff)
                .with_spin(n as f32)
                .with_colors(&[Color::gray(n as f32 / 12.0)]);
            rig.scene.add_emitter(emitter).set_position(Vec3::new(0.1, 0.0, -1.0) * n as f32);
        }
        rig.scene.animate(0.1);
        let stats = rig.draw();
        assert_eq!((stats.draw_calls, stats.triangles), (1, 120));
        let glass = Material::unlit(Color::BLUE.with_alpha(0.5)).with_alpha_mode(AlphaMode::Blend);
        rig.scene.add_mesh(&Mesh::quad(Vec2::splat(9.0)), &glass).set_position(Vec3::Z * -3.5);
        assert_eq!(
            Vec::from_iter(rig.draws().iter().map(|it| it.positions.len() / 6)),
            [40, 1, 20]
        );
    });
}

#[test]
fn a_trail_is_as_long_as_its_life_at_any_frame_rate_and_then_fades_away() {
    for rate in [20, 60, 500] {
        on_every_gl(|rig| {
            let node = rig.scene.add_trail(Trail::new(0.2, 0.5)).set_position(Vec3::NEG_X).id();
            for _ in 0..rate {
                rig.scene.node_mut(node).translate(Vec3::X * 2.0 / rate as f32, Space::World);
                rig.scene.animate(1.0 / rate as f32);
            }
            let bounds = Bounds::around(drawn_positions(rig)).unwrap();
            assert!(
                bounds.min().abs_diff_eq(Vec3::new(0.0, -0.1, 0.0), 0.01),
                "{bounds:?} at {rate} Hz"
            );
            assert!(
                bounds.max().abs_diff_eq(Vec3::new(1.0, 0.1, 0.0), 0.01),
                "{bounds:?} at {rate} Hz"
            );
            rig.scene.trail_mut(node).unwrap().set_emitting(false);
            rig.scene.animate(0.6);
            assert_eq!(rig.draw().draw_calls, 0);
        });
    }
}

#[test]
fn steady_trails_and_merged_emitters_allocate_nothing() {
    on_every_gl(|rig| {
        let (puff, trail) = (gradient(8, 8), rig.scene.add_trail(Trail::new(0.2, 0.5)).id());
        let plain = Emitter::new(32.0, 0.5).with_spin(3.0);
        for emitter in [
            plain.clone().with_flipbook(&puff, 2, 2),
            plain.with_mesh(&Mesh::cube(1.0), &Material::lit(Color::RED)),
        ] {
            (0..2).for_each(|_| _ = rig.scene.add_emitter(emitter.clone()));
        }
        let mut frame = |n: i32| {
            rig.scene.node_mut(trail).set_position(Vec2::from_angle(n as f32).extend(0.0));
            rig.scene.animate(0.125);
            assert!(rig.draw().draw_calls > 0);
        };
        (0..12).for_each(&mut frame);
        assert_eq!(count_allocations(|| (12..20).for_each(&mut frame)), 0);
    });
}
