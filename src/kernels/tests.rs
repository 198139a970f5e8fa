//! Each loop gives known values on every unit, and on random input what the scalar loop gives.

use super::*;
use fastrand::Rng;
use glam::{Affine3, Mat3, Vec2, Vec3, Vec4};

/// Fills the memory around what a loop may write.
const GUARD: f32 = 1234.5;

fn units() -> [Unit; 2] {
    [Unit::Scalar, Unit::best()]
}

/// Every length up to a few dozen, many times over.
fn for_random_cases(check: impl Fn(&mut Rng, usize)) {
    (0..40 * 16).for_each(|case| check(&mut Rng::with_seed(case as u64), case % 40));
}

fn vector(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.f32() * 4.0 - 2.0))
}

/// Some are zero, and some are NaN.
fn vectors(random: &mut Rng, count: usize) -> Vec<Vec3> {
    let one = |_| match random.u8(..20) {
        0 => Vec3::ZERO,
        1 => vector(random).with_y(f32::NAN),
        _ => vector(random),
    };
    (0..count).map(one).collect()
}

fn matrix(random: &mut Rng) -> Affine3 {
    Affine3::from_cols(vector(random), vector(random), vector(random), vector(random))
}

fn floats(vectors: &[Vec3]) -> Vec<f32> {
    vectors.iter().flat_map(Vec3::to_array).collect()
}

#[track_caller]
fn assert_close(found: &[f32], wanted: &[f32], tolerance: f32) {
    assert_eq!(found.len(), wanted.len());
    for (at, (&a, &b)) in found.iter().zip(wanted).enumerate() {
        let is_close = a == b || (a - b).abs() <= tolerance * b.abs().max(1.0);
        assert!(is_close || a.is_nan() && b.is_nan(), "float {at} is {a}, not {b}");
    }
}

#[test]
fn a_transformed_normal_has_its_longest_axis_at_127_and_a_zero_one_stays_zero() {
    let normals = [Vec3::new(0.1, -0.4, 0.0), Vec3::ZERO, Vec3::NAN, Vec3::splat(-9.0)];
    let matrix = Affine3::from_translation(Vec3::X);
    let mut out = [7; 64];
    transform_vertices((&[Vec3::Y; 4], &normals), (&matrix, &Mat3::IDENTITY), &mut out, 16);
    let wanted = [[32, -127, 0, 0], [0; 4], [0; 4], [-127, -127, -127, 0]];
    for (vertex, normal) in out.chunks(16).zip(wanted) {
        assert_eq!(&vertex[..12], [1f32, 1.0, 0.0].map(f32::to_ne_bytes).as_flattened());
        assert_eq!(vertex[12..], normal.map(i8::cast_unsigned));
    }
}

#[test]
fn transforming_matches_the_scalar_loop_and_writes_nothing_else() {
    for_random_cases(|random, count| {
        let written = if random.bool() { 16 } else { 12 };
        let (stride, start) = (written + random.usize(..14), random.usize(16..20));
        let positions = vectors(random, count);
        let normals = vectors(random, if written == 16 { count } else { 0 });
        let (matrix, turn) = (matrix(random), matrix(random).matrix3);
        let [wanted, found] = units().map(|unit| {
            let mut memory = vec![0xa5; count * stride + 64];
            let out = &mut memory[start..][..count * stride];
            unit.transform_vertices((&positions, &normals), (&matrix, &turn), out, stride);
            let (mut moved, mut turned) = (Vec::new(), Vec::new());
            for vertex in out.chunks_mut(stride) {
                moved.extend(vertex[..12].as_chunks().0.iter().copied().map(f32::from_ne_bytes));
                turned.extend(vertex[12..written].iter().map(|byte| byte.cast_signed()));
                vertex[..written].fill(0xa5);
            }
            assert!(memory.iter().all(|&byte| byte == 0xa5));
            (moved, turned)
        });
        assert_close(&found.0, &wanted.0, 1e-5);
        for (at, (found, wanted)) in found.1.into_iter().zip(wanted.1).enumerate() {
            let may_round = at % 4 < 3 && wanted.unsigned_abs() < 127;
            assert!(found.abs_diff(wanted) <= u8::from(may_round), "{found} is not {wanted}");
        }
    });
}

#[test]
#[should_panic]
fn a_stride_too_short_for_a_normal_is_refused() {
    let vertices = [Vec3::X; 4];
    transform_vertices(
        (&vertices, &vertices),
        (&Affine3::IDENTITY, &Mat3::IDENTITY),
        &mut [0; 48],
        12,
    );
}

#[test]
fn skinning_blends_joints_until_a_weight_is_zero_or_a_joint_is_absent() {
    let palette = [Affine3::from_translation(Vec3::X), Affine3::from_scale(Vec3::splat(3.0))];
    let influences =
        [(0, 0.5), (1, 0.5), (0, 0.0), (1, 1.0), (2, 1.0), (0, 1.0), (1, 1.0), (u16::MAX, 1.0)]
            .map(|(joint, weight)| Influence { joint, weight });
    for unit in units() {
        let [mut positions, mut normals] = [[Vec3::ZERO; 4]; 2];
        let write_unskinned = |positions: &mut [Vec3], normals: &mut [Vec3]| {
            positions.fill(Vec3::Y);
            normals.fill(Vec3::Z);
        };
        unit.skin((&mut positions, &mut normals), write_unskinned, &influences, &palette);
        assert_eq!(positions, [Vec3::new(0.5, 2.0, 0.0), Vec3::Y, Vec3::Y, Vec3::Y * 3.0]);
        assert_eq!(normals, [2.0, 1.0, 1.0, 3.0].map(|length| Vec3::Z * length));
    }
}

#[test]
fn skinning_matches_the_scalar_loop_exactly_and_writes_nothing_else() {
    for_random_cases(|random, count| {
        let palette: Vec<_> = (0..random.u8(..12)).map(|_| matrix(random)).collect();
        let influences: Vec<_> = (0..count * random.usize(..9))
            .map(|_| Influence {
                joint: if random.u8(..30) == 0 { random.u16(..) } else { random.u16(..10) },
                weight: *[0.0, -1.0, f32::NAN].get(random.usize(..20)).unwrap_or(&random.f32()),
            })
            .collect();
        let (mut rest, normals) = (vectors(random, 2 * count + 3), count * random.usize(..2));
        if random.u8(..4) == 0 {
            // Around the least normal float, below which NEON has only zero.
            rest[count + 2] *= 2e-38;
        }
        let write_unskinned = |positions: &mut [Vec3], turned: &mut [Vec3]| {
            positions.copy_from_slice(&rest[1..][..count]);
            turned.copy_from_slice(&rest[count + 2..][..normals]);
        };
        let [wanted, found] = units().map(|unit| {
            let mut memory = rest.clone();
            let (first, second) = memory.split_at_mut(count + 1);
            unit.skin(
                (&mut first[1..], &mut second[1..][..normals]),
                write_unskinned,
                &influences,
                &palette,
            );
            floats(&memory)
        });
        assert_close(&found, &wanted, 0.0);
    });
}

const PLAIN: Expansion = Expansion {
    sway: None,
    thinning: None,
    tiling: None,
    right: Vec3::X,
    up: Vec3::Y,
    depth: Vec4::new(0.0, 0.0, 0.0, 2.0),
    pixels: 10.0,
};

/// Each sprite is a root, its bottom left, its top right, and a rank.
fn expanded(
    unit: Unit,
    expansion: &Expansion,
    shape: Shape,
    all: &[(Vec3, Vec2, Vec2, f32)],
) -> Vec<f32> {
    let (mut roots, mut corners, mut colors) = (Vec::new(), Vec::new(), Vec::new());
    for &(root, low, high, rank) in all {
        let quad = [low, low.with_x(high.x), high, high.with_x(low.x)];
        for &corner in if shape == Shape::Point { &quad[2..3] } else { &quad } {
            roots.push(root);
            corners.push(corner);
            colors.push([0.1, 0.2, 0.3, rank]);
        }
    }
    let mut out = vec![GUARD; all.len() * 12 + 60];
    out.truncate(1);
    let sprites = Sprites { shape, roots: &roots, corners: &corners, colors: &colors };
    unit.expand_billboards(expansion, sprites, &mut out);
    // SAFETY: `vec!` filled these floats, and the list had room enough not to move.
    let after = unsafe { out.spare_capacity_mut()[..48].assume_init_ref() };
    assert_eq!(after, [GUARD; 48]);
    assert_eq!(out.remove(0), GUARD);
    out
}

#[test]
fn a_gust_is_a_smoothstep_from_crest_to_trough_and_leaves_the_foot_alone() {
    let sway = Sway { lean: Vec3::Z, gustiness: 0.5, waves: Vec3::X, phase: 0.0 };
    let expansion = Expansion { sway: Some(sway), ..PLAIN };
    let cases = [(0.0, 1.5), (0.125, 1.343_75), (-2.25, 1.0), (7.5, 0.5)];
    let sprites = cases.map(|(x, _)| (Vec3::X * x, Vec2::ZERO, Vec2::ONE, 0.9));
    let wanted = cases.map(|(x, z)| [x, 0.0, 0.0, x + 1.0, 0.0, 0.0, x + 1.0, 1.0, z, x, 1.0, z]);
    for unit in units() {
        assert_close(
            &expanded(unit, &expansion, Shape::Quad, &sprites),
            wanted.as_flattened(),
            1e-6,
        );
    }
}

#[test]
fn tiled_points_wrap_and_shrink_by_rank_and_distance() {
    let expansion = Expansion {
        tiling: Some(Tiling { shift: Vec3::new(1.25, 0.0, 0.0), side: 8.0 }),
        thinning: Some(Thinning { center: Vec3::ZERO, start: 1.0, end: 3.0 }),
        ..PLAIN
    };
    let cases = [(0.25, 1.0), (0.5, 0.25), (0.5, 0.5), (0.0, 0.0)];
    let sprites = cases.map(|(x, rank)| (Vec3::new(x, 0.5, 0.5), Vec2::ZERO, Vec2::ONE, rank));
    let wanted = [(0.0, 5.0), (2.0, 1.25), (2.0, 1e-3), (-2.0, 5.0)].map(|(x, w)| [x, 0.0, 0.0, w]);
    for unit in units() {
        assert_close(
            &expanded(unit, &expansion, Shape::Point, &sprites),
            wanted.as_flattened(),
            1e-3,
        );
    }
}

#[test]
fn expanding_matches_the_scalar_loop_and_writes_nothing_else() {
    for_random_cases(|random, count| {
        let [lean, waves, center, shift, right, up, depth] = [(); 7].map(|()| vector(random));
        let (gustiness, phase) = (random.f32(), random.f32());
        let expansion = Expansion {
            sway: random.bool().then_some(Sway { lean, gustiness, waves, phase }),
            thinning: random.bool().then_some(Thinning { center, start: 1.0, end: 5.0 }),
            tiling: random.bool().then_some(Tiling { shift, side: 3.0 }),
            right,
            up,
            // Either well in front of the camera, or behind it.
            depth: depth.extend(if random.bool() { 50.0 } else { -50.0 }),
            pixels: 0.001 + random.f32(),
        };
        let shape = if random.bool() { Shape::Point } else { Shape::Quad };
        let sprites: Vec<_> = (vectors(random, count).into_iter())
            .map(|root| (root, vector(random).truncate(), vector(random).truncate(), random.f32()))
            .collect();
        let [wanted, found] = units().map(|unit| expanded(unit, &expansion, shape, &sprites));
        // NEON's root is good to 15 bits, and thinning is steep.
        let tolerance = if expansion.thinning.is_some() { 5e-3 } else { 1e-4 };
        let each = shape.floats();
        assert_eq!(found.len(), count * each);
        for ((found, wanted), sprite) in found.chunks(each).zip(wanted.chunks(each)).zip(sprites) {
            if sprite.0.is_nan() {
                assert!(found[1].is_nan() && wanted[1].is_nan());
            } else if shape == Shape::Point && expansion.depth.w < 0.0 {
                // The least divisor magnifies a width a thousand times.
                assert_close(&found[..3], &wanted[..3], tolerance);
                assert_close(&[found[3] / 1e3], &[wanted[3] / 1e3], tolerance);
            } else {
                assert_close(found, wanted, tolerance);
            }
        }
    });
}

fn particles(random: &mut Rng, count: usize) -> Vec<Particle> {
    let positions = vectors(random, count);
    let one = |position| {
        let mut particle = Particle::new(position, vector(random));
        particle.age = random.f32() * 2.0;
        particle
    };
    positions.into_iter().map(one).collect()
}

#[test]
fn integrating_keeps_the_young_in_order_and_bounds_them() {
    for_random_cases(|random, count| {
        let [seconds, kept, carried] = [(); 3].map(|()| random.f32());
        let [velocity, displacement] = [(); 2].map(|()| vector(random));
        let integration = Integration { seconds, kept, carried, velocity, displacement };
        let (before, life) = (particles(random, count + 1), random.f32() * 3.0);
        let mut wanted = before[..count].to_vec();
        wanted.iter_mut().for_each(|particle| integration.apply(particle));
        wanted.retain(|particle| particle.age < life);
        let state = |all: &[Particle]| -> Vec<_> {
            all.iter()
                .flat_map(|one| floats(&[one.position, one.velocity, Vec3::X * one.age]))
                .collect()
        };
        for unit in units() {
            let mut found = before.clone();
            found.truncate(count);
            let bounds = unit.integrate_particles(&mut found, integration, life);
            assert_close(&state(&found), &state(&wanted), 0.0);
            let positions = wanted.iter().map(|particle| particle.position);
            if positions.clone().all(Vec3::is_finite) {
                let least = positions.clone().fold(Vec3::INFINITY, Vec3::min);
                assert_eq!(bounds, [least, positions.fold(Vec3::NEG_INFINITY, Vec3::max)]);
            }
            let after = count - found.len();
            // SAFETY: the clone wrote this particle, and the list has not moved.
            let guard = unsafe { found.spare_capacity_mut()[after].assume_init() };
            assert_close(&state(&[guard]), &state(&before[count..]), 0.0);
        }
    });
}

/// The roots, corners and colours of `room` sprites, and of a guard after them.
fn written_sprites(
    unit: Unit,
    particles: &[Particle],
    looks: (&Ramp, [f32; 2], f32),
    (shape, room): (Shape, usize),
) -> [Vec<f32>; 3] {
    let end = room * shape.vertices();
    let (mut roots, mut corners) = (vec![Vec3::splat(GUARD); end + 4], vec![Vec2::NAN; end + 4]);
    let mut colors = vec![[GUARD; 4]; end + 4];
    let out = SpritesMut {
        shape,
        roots: &mut roots[..end],
        corners: &mut corners[..end],
        colors: &mut colors[..end],
    };
    unit.write_sprites(particles, looks, out);
    [floats(&roots), corners.iter().flat_map(Vec2::to_array).collect(), colors.concat()]
}

#[test]
fn a_particle_passes_through_its_colours_and_sizes() {
    let ramp = Ramp::new(&[[0.0; 4], [1.0; 4], [1.0, 0.0, 0.5, 0.0]]).unwrap();
    let mut particle = Particle::new(Vec3::Z, Vec3::X);
    particle.age = 3.0;
    for unit in units() {
        let [roots, corners, colors] =
            written_sprites(unit, &[particle], (&ramp, [1.0, 5.0], 4.0), (Shape::Quad, 1));
        assert_eq!(roots[..12], floats(&[Vec3::Z; 4]));
        assert_eq!(corners[..8], [-2.0, -2.0, 2.0, -2.0, 2.0, 2.0, -2.0, 2.0]);
        assert_eq!(colors[..16], [1.0, 0.5, 0.75, 0.5].repeat(4));
    }
}

#[test]
fn writing_sprites_matches_the_scalar_loop_and_writes_nothing_else() {
    for_random_cases(|random, count| {
        let colors: Vec<_> = (0..random.u8(1..7)).map(|_| [(); 4].map(|()| random.f32())).collect();
        let ramp = Ramp::new(&colors).unwrap();
        let looks = (&ramp, [random.f32(), random.f32()], 0.5 + random.f32() * 2.0);
        let mut particles = particles(random, count);
        for (particle, age) in particles.iter_mut().zip([f32::NAN, -1.0, 1e30]) {
            particle.age = age;
        }
        let out = (if random.bool() { Shape::Point } else { Shape::Quad }, random.usize(..50));
        let [wanted, found] =
            units().map(|unit| written_sprites(unit, &particles, looks, out).concat());
        assert_close(&found, &wanted, 1e-6);
    });
}
