//! The loops for 32-bit ARM with NEON, in assembly, since stable Rust has no intrinsics for it.
//! Arguments are integers and pointers alone, so they suit the soft-float calling convention too.
//! With link-time optimisation they may be assembled as ARMv4, which has no `bx`.

use super::particles::{Aging, CORNERS};
use super::sprites::{POINT_EPSILON, SWAY_LAG};
use super::{Expansion, Influence, Integration, Particle, Ramp, Shape, Sprites, SpritesMut};
use glam::{Affine3, Mat3, Vec2, Vec3};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// Declares a function whose body is a file. The file's head says what it needs of its arguments.
macro_rules! assembly {
    ($file:literal $(+ $end:literal)?, fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {
        #[unsafe(naked)]
        unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? {
            std::arch::naked_asm!(".fpu neon", include_str!($file), $(include_str!($end),)? options(raw))
        }
    };
}

mod affine;
#[cfg_attr(not(feature = "audio"), allow(dead_code))]
mod mix;

assembly!("transform.s", fn transform(job: &TransformJob, matrix: &Affine3, normal_matrix: &Mat3));
assembly!("skin.s", fn skin(job: &SkinJob) -> bool);
assembly!("expand.s", fn expand(job: &ExpandJob, stages: &Stages));
assembly!("integrate_particles.s", fn integrate_particles(
    first: *mut Particle, count: usize, max_age_bits: i32, vectors: &mut IntegrationVectors
) -> usize);
assembly!("write_sprites.s", fn write_sprites(job: &WriteSpritesJob, aging: &Aging, corners: &[Vec2; 4]));

type Rgba = [f32; 4];
type Stages = [[f32; 12]; 4];
/// An [`Integration`] is repacked into this, so its own layout does not matter.
type IntegrationVectors = [[f32; 4]; 3];

#[repr(C)]
struct TransformJob {
    positions: *const Vec3,
    normals: *const Vec3,
    out: *mut u8,
    stride: usize,
    groups: usize,
}

#[repr(C)]
struct SkinJob {
    positions: *mut Vec3,
    normals: *mut Vec3,
    count: usize,
    influences: *const Influence,
    per_vertex: usize,
    palette: *const Affine3,
    joints: usize,
}

#[repr(C)]
struct ExpandJob {
    roots: *const Vec3,
    corners: *const Vec2,
    colors: *const Rgba,
    out: *mut MaybeUninit<f32>,
    groups: usize,
    vertices: usize,
    /// From the lowest bit: it sways, it is tiled, it is thinned.
    flags: u32,
}

#[repr(C)]
struct WriteSpritesJob {
    particles: *const Particle,
    count: usize,
    roots: *mut Vec3,
    corners: *mut Vec2,
    colors: *mut Rgba,
    segments: *const [Rgba; 2],
    last_segment: usize,
    vertices: usize,
}

// One `ldm` loads each job, a field to a register.
assert_layout!(TransformJob, 20, { positions: 0, normals: 4, out: 8, stride: 12, groups: 16 });
assert_layout!(SkinJob, 28, {
    positions: 0, normals: 4, count: 8, influences: 12, per_vertex: 16, palette: 20, joints: 24,
});
assert_layout!(ExpandJob, 28, {
    roots: 0, corners: 4, colors: 8, out: 12, groups: 16, vertices: 20, flags: 24,
});
assert_layout!(WriteSpritesJob, 32, {
    particles: 0, count: 4, roots: 8, corners: 12, colors: 16, segments: 20, last_segment: 24,
    vertices: 28,
});
const _: () = assert!(size_of::<Rgba>() == 16);
const _: () = assert!(size_of::<Stages>() == 4 * 48);
const _: () = assert!(size_of::<IntegrationVectors>() == 48);

/// Proof that the CPU has NEON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon(());

impl Neon {
    #[inline]
    pub(super) fn detect() -> Option<Self> {
        /// 0 until it is known. It guards no other data, so reading it needs no barrier.
        static STATE: AtomicU8 = AtomicU8::new(0);
        const PRESENT: u8 = 2;
        #[cold]
        fn ask() -> bool {
            const HWCAP_NEON: libc::c_ulong = 1 << 12;
            // SAFETY: `getauxval` takes any key.
            let is_present = unsafe { libc::getauxval(libc::AT_HWCAP) } & HWCAP_NEON != 0;
            STATE.store(if is_present { PRESENT } else { 1 }, Relaxed);
            is_present
        }
        let state = STATE.load(Relaxed);
        (state == PRESENT || state == 0 && ask()).then_some(Self(()))
    }

    /// Does whole groups of four, and returns how many vertices that was.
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
            groups: count / 4,
        };
        if job.groups > 0 {
            // SAFETY: the CPU has NEON, and the lengths and the stride were checked above.
            unsafe { transform(&job, matrix, normal_matrix) };
        }
        job.groups * 4
    }

    /// Returns whether the result is that of the scalar loop, to the bit.
    pub(super) fn skin(
        self,
        (positions, normals): (&mut [Vec3], &mut [Vec3]),
        (influences, per_vertex): (&[Influence], usize),
        palette: &[Affine3],
    ) -> bool {
        let count = positions.len();
        assert!(normals.is_empty() || normals.len() == count);
        assert!(
            count.checked_mul(per_vertex).is_some_and(|all| (1..=influences.len()).contains(&all))
        );
        let job = SkinJob {
            positions: positions.as_mut_ptr(),
            normals: if normals.is_empty() { ptr::null_mut() } else { normals.as_mut_ptr() },
            count,
            influences: influences.as_ptr(),
            per_vertex,
            palette: palette.as_ptr(),
            joints: palette.len(),
        };
        // SAFETY: the CPU has NEON, the lengths were checked above, and the loop checks each joint.
        !unsafe { skin(&job) }
    }

    /// Does whole groups of four, and returns how many sprites that was.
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
            groups: sprites.count() / 4,
            vertices: sprites.shape.vertices(),
            flags: u32::from(sway.is_some())
                | u32::from(tiling.is_some()) << 1
                | u32::from(thinning.is_some()) << 2,
        };
        if job.groups > 0 {
            // SAFETY: the CPU has NEON, and every list and `out` hold `count` sprites.
            unsafe { expand(&job, &stages(expansion, sprites.shape)) };
        }
        job.groups * 4
    }

    pub(super) fn integrate_particles(
        self,
        particles: &mut Vec<Particle>,
        integration: Integration,
        max_age_bits: i32,
    ) -> [Vec3; 2] {
        let mut vectors: IntegrationVectors = [
            [integration.carried, integration.kept, 0.0, 0.0],
            integration.displacement.extend(integration.seconds).into(),
            integration.velocity.extend(0.0).into(),
        ];
        // SAFETY: the CPU has NEON, and the pointer and the count are of one list.
        let alive = unsafe {
            integrate_particles(particles.as_mut_ptr(), particles.len(), max_age_bits, &mut vectors)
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
            segments: ramp.segments().as_ptr(),
            last_segment: ramp.segments().len() - 1,
            vertices: shape.vertices(),
        };
        if job.count > 0 {
            // SAFETY: the CPU has NEON, every list holds `count` sprites, a ramp is never empty,
            // and the loop reads no segment past the last.
            unsafe { write_sprites(&job, aging, &CORNERS) };
        }
    }
}

/// The constants of each stage of `expand.s`, as three vectors: swaying, tiling, thinning, and shape.
fn stages(expansion: &Expansion, shape: Shape) -> Stages {
    let stage = |vectors: &[(Vec3, f32)]| {
        let mut stage = [0.0; 12];
        for (lanes, (vector, last)) in stage.as_chunks_mut().0.iter_mut().zip(vectors) {
            *lanes = vector.extend(*last).to_array();
        }
        stage
    };
    let Expansion { thinning, tiling, right, up, depth, pixels, .. } = *expansion;
    let sway = expansion.sway.unwrap_or_default();
    let lean = if tiling.is_some() { Vec3::ZERO } else { sway.lean };
    [
        stage(&[(sway.waves, sway.phase), (sway.curve().into(), SWAY_LAG)]),
        tiling.map_or([0.0; 12], |it| stage(&[(it.shift - 0.5, it.side), (sway.lean, 0.0)])),
        thinning.map_or([0.0; 12], |it| stage(&[(it.center, it.end), (Vec3::ZERO, it.slope())])),
        match shape {
            Shape::Point => {
                stage(&[(depth.truncate(), depth.w), (Vec3::splat(POINT_EPSILON), pixels)])
            }
            Shape::Quad => stage(&[(right, 0.0), (up, 0.0), (lean, 0.0)]),
        },
    ]
}
