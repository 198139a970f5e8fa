//! The mixer's loops. Each does whole groups of four, and returns how many samples that was.

use super::Neon;
use crate::kernels::filter::{FILTER_BITS, Filter, ROW_BITS, STEP_BITS, TAPS};
use crate::kernels::mix::BUS_SHIFT;

assembly!("resample.s", fn resample(job: &ResampleJob));
assembly!("accumulate.s", fn accumulate(samples: *const i16, bus: *mut i32, groups: usize, gains: &[[i32; 4]; 2]));

#[repr(C)]
struct ResampleJob {
    source: *const i16,
    filter: *const [i16; TAPS],
    position: u32,
    step: u32,
    out: *mut i16,
    groups: usize,
    phase_mask: u32,
    rows_a_phase: usize,
}

assert_layout!(ResampleJob, 32, { source: 0, filter: 4, position: 8, step: 12, out: 16, groups: 20, phase_mask: 24, rows_a_phase: 28 });
const _: () =
    assert!(TAPS == 16 && STEP_BITS == 16 && ROW_BITS == 8 && FILTER_BITS == 14 && BUS_SHIFT == 8);

impl Neon {
    /// # Safety
    /// `source` has the filter's span from each place that is read.
    pub(in crate::kernels) unsafe fn resample(
        self,
        filter: &Filter,
        source: &[i16],
        position: u32,
        step: u32,
        out: &mut [i16],
    ) -> usize {
        let (source, groups) = (source.as_ptr(), out.len() / 4);
        if groups > 0 {
            // SAFETY: the CPU has NEON, `out` has the groups, and the caller answers for the source.
            unsafe {
                resample(&ResampleJob {
                    source,
                    filter: filter.rows.as_ptr(),
                    position,
                    step,
                    out: out.as_mut_ptr(),
                    groups,
                    phase_mask: filter.phase_mask,
                    rows_a_phase: filter.rows_a_phase,
                })
            };
        }
        groups * 4
    }

    pub(in crate::kernels) fn accumulate(
        self,
        samples: &[i16],
        gain: i32,
        slope: i32,
        bus: &mut [i32],
    ) -> usize {
        let groups = samples.len().min(bus.len()) / 4;
        let gains = [
            [0, 1, 2, 3].map(|n| gain.wrapping_add(slope.wrapping_mul(n))),
            [slope.wrapping_mul(4); 4],
        ];
        if groups > 0 {
            // SAFETY: the CPU has NEON, and both slices have the groups.
            unsafe { accumulate(samples.as_ptr(), bus.as_mut_ptr(), groups, &gains) };
        }
        groups * 4
    }
}
