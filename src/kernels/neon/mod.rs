//! The loops for 32-bit ARM with NEON, in assembly, since stable Rust has no intrinsics for it.
//! Arguments are integers and pointers alone, so they suit the soft-float calling convention too.

use super::particles::{Aging, CORNERS};
use super::sprites::{LAG, LEAST};
use super::{Expansion, Influence, Integration, Particle, Ramp, Shape, Sprites, SpritesMut};
use glam::{Affine3, Mat3, Vec2, Vec3};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::LazyLock;

/// Declares a function whose body is a file. The file's head says what it needs of its arguments.
macro_rules! assembly {
    ($file:literal, fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {
        #[unsafe(naked)]
        unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? {
            std::arch::naked_asm!(".fpu neon", include_str!($file), options(raw))
        }
    };
}

assembly!("transform.s", fn transform(job: &TransformJob, matrix: &Affine3, normal_matrix: &Mat3));
assembly!("skin.s", fn skin(job: &SkinJob) -> bool);
assembly!("expand.s", fn expand(job: &ExpandJob, stages: &[[f32; 12]; 4]));
assembly!("integrate_particles.s", fn integrate_particles(
    first: *mut Particle, count: usize, too_old: i32, vectors: &mut [[f32; 4]; 3]
) -> usize);
assembly!("write_sprites.s", fn write_sprites(job: &WriteSpritesJob, aging: &Aging, corners: &[Vec2; 4]));

#[repr(C)]
struct TransformJob {
    positions: *const Vec3,
    normals: *const Vec3,
    out: *mut u8,
    stride: usize,
    fours: usize,
}

#[repr(C)]
struct SkinJob {
    positions: *mut Vec3,
    normals: *mut Vec3,
    count: usize,
    influences: *const Influence,
    each: usize,
    palette: *const Affine3,
    joints: usize,
}

#[repr(C)]
struct ExpandJob {
    roots: *const Vec3,
    corners: *const Vec2,
    colors: *const [f32; 4],
    out: *mut MaybeUninit<f32>,
    fours: usize,
    vertices: usize,
    /// From the lowest bit: it sways, it is tiled, it is thinned.
    rule: u32,
}

#[repr(C)]
struct WriteSpritesJob {
    particles: *const Particle,
    count: usize,
    roots: *mut Vec3,
    corners: *mut Vec2,
    colors: *mut [f32; 4],
    lines: *const [[f32; 4]; 2],
    last_line: usize,
    vertices: usize,
}

/// Proof that the CPU has NEON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon(());

impl Neon {
    #[inline]
    pub(super) fn detect() -> Option<Self> {
        const HWCAP_NEON: libc::c_ulong = 1 << 12;
        // SAFETY: `getauxval` takes any key.
        static HWCAP: LazyLock<libc::c_ulong> =
            LazyLock::new(|| unsafe { libc::getauxval(libc::AT_HWCAP) });
        (*HWCAP & HWCAP_NEON != 0).then_some(Self(()))
    }

    /// Does the whole fours, and returns how many vertices that was.
    #[inline]
    pub(super) fn transform(
        self,
        (positions, normals): (&[Vec3], &[Vec3]),
        (matrix, normal_matrix): (&Affine3, &Mat3),
        out: &mut [u8],
        stride: usize,
    ) -> usize {
        let count = positions.len();
        assert!(if normals.is_empty() { stride >= 12 } else { stride >= 16 });
        assert!(normals.is_empty() || normals.len() == count);
        assert!(count.checked_mul(stride).is_some_and(|bytes| bytes <= out.len()));
        let job = TransformJob {
            positions: positions.as_ptr(),
            normals: if normals.is_empty() { ptr::null() } else { normals.as_ptr() },
            out: out.as_mut_ptr(),
            stride,
            fours: count / 4,
        };
        if job.fours > 0 {
            // SAFETY: the CPU has NEON, and the lengths and the stride were checked above.
            unsafe { transform(&job, matrix, normal_matrix) };
        }
        job.fours * 4
    }

    /// Returns whether the result is that of the scalar loop, to the bit.
    pub(super) fn skin(
        self,
        (positions, normals): (&mut [Vec3], &mut [Vec3]),
        (influences, each): (&[Influence], usize),
        palette: &[Affine3],
    ) -> bool {
        let count = positions.len();
        assert!(normals.is_empty() || normals.len() == count);
        assert!(count.checked_mul(each).is_some_and(|all| (1..=influences.len()).contains(&all)));
        let job = SkinJob {
            positions: positions.as_mut_ptr(),
            normals: if normals.is_empty() { ptr::null_mut() } else { normals.as_mut_ptr() },
            count,
            influences: influences.as_ptr(),
            each,
            palette: palette.as_ptr(),
            joints: palette.len(),
        };
        // SAFETY: the CPU has NEON, the lengths were checked above, and the loop checks each joint.
        !unsafe { skin(&job) }
    }

    /// Does the whole fours, and returns how many sprites that was.
    pub(super) fn expand(
        self,
        expansion: &Expansion,
        sprites: Sprites,
        out: &mut [MaybeUninit<f32>],
    ) -> usize {
        let Expansion { sway, thinning, tiling, .. } = *expansion;
        assert!(sprites.count() <= out.len() / sprites.shape.floats());
        let job = ExpandJob {
            roots: sprites.roots.as_ptr(),
            corners: sprites.corners.as_ptr(),
            colors: sprites.colors.as_ptr(),
            out: out.as_mut_ptr(),
            fours: sprites.count() / 4,
            vertices: sprites.shape.vertices(),
            rule: u32::from(sway.is_some())
                | u32::from(tiling.is_some()) << 1
                | u32::from(thinning.is_some()) << 2,
        };
        if job.fours > 0 {
            // SAFETY: the CPU has NEON, and every list and `out` hold `count` sprites.
            unsafe { expand(&job, &stages(expansion, sprites.shape)) };
        }
        job.fours * 4
    }

    pub(super) fn integrate_particles(
        self,
        particles: &mut Vec<Particle>,
        integration: Integration,
        too_old: i32,
    ) -> [Vec3; 2] {
        let mut vectors = [
            [integration.carried, integration.kept, 0.0, 0.0],
            integration.displacement.extend(integration.seconds).into(),
            integration.velocity.extend(0.0).into(),
        ];
        // SAFETY: the CPU has NEON, and the pointer and the count are of one list.
        let alive = unsafe {
            integrate_particles(particles.as_mut_ptr(), particles.len(), too_old, &mut vectors)
        };
        particles.truncate(alive);
        [Vec3::from_slice(&vectors[0]), Vec3::from_slice(&vectors[1])]
    }

    pub(super) fn write_sprites(
        self,
        particles: &[Particle],
        (ramp, aging): (&Ramp, &Aging),
        SpritesMut { shape, roots, corners, colors }: SpritesMut,
    ) {
        let job = WriteSpritesJob {
            particles: particles.as_ptr(),
            count: particles.len().min(Sprites { shape, roots, corners, colors }.count()),
            roots: roots.as_mut_ptr(),
            corners: corners.as_mut_ptr(),
            colors: colors.as_mut_ptr(),
            lines: ramp.lines().as_ptr(),
            last_line: ramp.lines().len() - 1,
            vertices: shape.vertices(),
        };
        if job.count > 0 {
            // SAFETY: the CPU has NEON, every list holds `count` sprites, a ramp is never empty,
            // and the loop reads no line past the last.
            unsafe { write_sprites(&job, aging, &CORNERS) };
        }
    }
}

/// The constants of each stage of `place.s`, as three vectors: swaying, tiling, thinning, and shape.
fn stages(expansion: &Expansion, shape: Shape) -> [[f32; 12]; 4] {
    let stage = |vectors: &[(Vec3, f32)]| {
        let mut stage = [0.0; 12];
        for (lanes, (vector, last)) in stage.as_chunks_mut().0.iter_mut().zip(vectors) {
            *lanes = vector.extend(*last).to_array();
        }
        stage
    };
    let Expansion { thinning, tiling, right, up, depth, pixels, .. } = *expansion;
    let sway = expansion.sway.unwrap_or_default();
    let bend = if tiling.is_some() { Vec3::ZERO } else { sway.lean };
    [
        stage(&[(sway.waves, sway.phase), (sway.curve().into(), LAG)]),
        tiling.map_or([0.0; 12], |it| stage(&[(it.shift - 0.5, it.side), (sway.lean, 0.0)])),
        thinning.map_or([0.0; 12], |it| stage(&[(it.center, it.end), (Vec3::ZERO, it.slope())])),
        match shape {
            Shape::Point => stage(&[(depth.truncate(), depth.w), (Vec3::splat(LEAST), pixels)]),
            Shape::Quad => stage(&[(right, 0.0), (up, 0.0), (bend, 0.0)]),
        },
    ]
}
