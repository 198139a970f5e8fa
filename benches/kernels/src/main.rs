//! Runs one of the library's hot loops, for a tool that counts instructions.
//! `palmlight-kernels LOOP scalar|best ROUNDS` prints the unit that ran and the items that it did.

#[path = "../../../src/kernels/mod.rs"]
mod kernels;
#[cfg(all(target_arch = "arm", target_abi = "eabi"))]
#[path = "../../../platform/old_glibc.rs"]
mod old_glibc;

use fastrand::Rng;
use glam::{Affine3, Vec2, Vec3, Vec4};
use kernels::{
    Expansion, Influence, Integration, Particle, Ramp, Shape, Sprites, SpritesMut, Sway, Thinning,
    Tiling, Unit,
};
use std::hint::black_box;
use std::process::ExitCode;

/// Items in a round.
const ITEMS: usize = 1200;

type Round = Box<dyn FnMut(Unit)>;

fn vectors(count: usize) -> Vec<Vec3> {
    let mut random = Rng::with_seed(1);
    (0..count).map(|_| Vec3::from([(); 3].map(|()| random.f32()))).collect()
}

/// Vertices with normals, and one to four joints each.
fn skin() -> Round {
    let palette: Vec<_> = (0..24u8).map(|n| Affine3::from_rotation_y(f32::from(n))).collect();
    let influence = |at: usize| {
        let joints = at / 4 % 4 + 1;
        let weight = if at % 4 < joints { 1.0 / joints as f32 } else { 0.0 };
        Influence { joint: (at % 24) as u16, weight }
    };
    let influences: Vec<_> = (0..ITEMS * 4).map(influence).collect();
    let (mut positions, mut normals) = (vectors(ITEMS), vectors(ITEMS));
    Box::new(move |unit| {
        unit.skin(black_box((&mut positions, &mut normals)), |_, _| (), &influences, &palette)
    })
}

/// Cubes with normals, in a call for each.
fn batch() -> Round {
    let (cube, mut out) = (vectors(24), vec![0; ITEMS * 24]);
    let matrix = Affine3::from_rotation_y(1.0);
    Box::new(move |unit| {
        for out in out.chunks_mut(24 * 24) {
            let (vertices, matrices, out, stride) =
                black_box(((&cube[..], &cube[..]), (&matrix, &matrix.matrix3), out, 24));
            match unit {
                Unit::Scalar => unit.transform_vertices(vertices, matrices, out, stride),
                _ => kernels::transform_vertices(vertices, matrices, out, stride),
            }
        }
    })
}

/// Swaying sprites.
fn sprites(shape: Shape, thinning: Option<Thinning>, tiling: Option<Tiling>) -> Round {
    let sway = Some(Sway { lean: Vec3::X, gustiness: 0.5, waves: Vec3::ONE, phase: 0.2 });
    let (right, up, depth) = (Vec3::X, Vec3::Y, Vec4::ONE);
    let expansion = Expansion { sway, thinning, tiling, right, up, depth, pixels: 400.0 };
    let count = ITEMS * shape.vertices();
    let (roots, corners, colors) = (vectors(count), vec![Vec2::ONE; count], vec![[0.5; 4]; count]);
    let mut out = Vec::new();
    Box::new(move |unit| {
        out.clear();
        let sprites = Sprites { shape, roots: &roots, corners: &corners, colors: &colors };
        unit.expand_billboards(black_box(&expansion), black_box(sprites), black_box(&mut out));
    })
}

/// A frame of a steady emitter: the oldest dies, one is born, and all become sprites.
fn particles(shape: Shape) -> Round {
    let (velocity, displacement) = (Vec3::Y, Vec3::X);
    let integration = Integration { seconds: 1.0, kept: 0.9, carried: 0.9, velocity, displacement };
    let mut particles: Vec<_> = vectors(ITEMS).into_iter().map(|v| Particle::new(v, v)).collect();
    particles.iter_mut().rev().enumerate().for_each(|(at, particle)| particle.age = at as f32);
    let ramp = Ramp::new(&[[0.0; 4], [1.0; 4], [0.5; 4]]).expect("there are colours");
    let count = ITEMS * shape.vertices();
    let mut out = (vectors(count), vec![Vec2::ONE; count], vec![[0.5; 4]; count]);
    Box::new(move |unit| {
        let (integration, life, shape) = black_box((integration, ITEMS as f32, shape));
        black_box(unit.integrate_particles(&mut particles, integration, life));
        particles.push(Particle::new(Vec3::ZERO, Vec3::Y));
        let out = SpritesMut { shape, roots: &mut out.0, corners: &mut out.1, colors: &mut out.2 };
        unit.write_sprites(&particles, black_box((&ramp, [0.1, 1.0], life)), black_box(out));
    })
}

fn run(arguments: &[String]) -> Option<()> {
    let [name, unit, rounds] = arguments else { return None };
    let thinning = Some(Thinning { center: Vec3::ZERO, start: 0.5, end: 2.0 });
    let mut round = match name.as_str() {
        "skin" => skin(),
        "batch" => batch(),
        "billboards" => sprites(Shape::Quad, None, None),
        "thinned" => sprites(Shape::Quad, thinning, None),
        "snow" => sprites(Shape::Point, thinning, Some(Tiling { shift: Vec3::X, side: 2.0 })),
        "particles" => particles(Shape::Point),
        "particle-quads" => particles(Shape::Quad),
        _ => return None,
    };
    let unit = match unit.as_str() {
        "scalar" => Unit::Scalar,
        "best" => Unit::best(),
        _ => return None,
    };
    let rounds: usize = rounds.parse().ok()?;
    (0..rounds).for_each(|_| round(unit));
    println!("{unit:?} {}", rounds * ITEMS);
    Some(())
}

fn main() -> ExitCode {
    if run(&std::env::args().skip(1).collect::<Vec<_>>()).is_some() {
        return ExitCode::SUCCESS;
    }
    let loops = "skin|batch|billboards|thinned|snow|particles|particle-quads";
    eprintln!("usage: palmlight-kernels {loops} scalar|best ROUNDS");
    ExitCode::from(2)
}
