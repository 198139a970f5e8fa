//! Resampling and mixing, in integers. Every unit gives the very same samples.

use super::Unit;
use super::filter::{FILTER_BITS, Filter, STEP_BITS, TAPS};

/// The bits of fraction in a gain. Its top half is what samples are multiplied by.
pub(crate) const GAIN_BITS: u32 = 29;
/// The bits of fraction in a sample on a bus.
pub(crate) const BUS_BITS: u32 = 5;
pub(super) const BUS_SHIFT: u32 = GAIN_BITS - 16 - BUS_BITS;

impl Unit {
    /// Reads `source` from `position` on, `step` at a time. It has the filter's span from each place.
    pub fn resample(
        self,
        filter: &Filter,
        source: &[i16],
        [position, step]: [u32; 2],
        out: &mut [i16],
    ) {
        let Some(steps) = out.len().checked_sub(1) else { return };
        let last = u32::try_from(u64::from(position) + steps as u64 * u64::from(step));
        let span = filter.rows_a_phase * TAPS;
        assert!(last.is_ok_and(|last| (last >> STEP_BITS) as usize + span <= source.len()));
        let done = match self {
            Self::Scalar => 0,
            #[cfg(target_arch = "arm")]
            // SAFETY: the last place was checked above.
            Self::Neon(neon) => unsafe { neon.resample(filter, source, position, step, out) },
            #[cfg(target_pointer_width = "64")]
            // SAFETY: as above.
            Self::Wide => unsafe { super::wide::resample(filter, source, position, step, out) },
        };
        let mut position = position.wrapping_add(step.wrapping_mul(done as u32));
        for out in &mut out[done..] {
            let window = source[(position >> STEP_BITS) as usize..].as_chunks::<TAPS>().0;
            let dot = |(samples, taps): (&[i16; TAPS], &[i16; TAPS])| -> i32 {
                samples.iter().zip(taps).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
            };
            let rows = &filter.rows[filter.first_row(position)..][..filter.rows_a_phase];
            let sum: i32 = window.iter().zip(rows).map(dot).sum();
            *out = ((sum + (1 << (FILTER_BITS - 1))) >> FILTER_BITS).clamp(-32768, 32767) as i16;
            position = position.wrapping_add(step);
        }
    }

    /// Adds samples to a bus, by a gain that grows by `slope` after each.
    pub fn accumulate(self, samples: &[i16], gain: i32, slope: i32, bus: &mut [i32]) {
        let done = match self {
            #[cfg(target_arch = "arm")]
            Self::Neon(neon) => neon.accumulate(samples, gain, slope, bus),
            #[cfg(target_pointer_width = "64")]
            Self::Wide if slope == 0 => super::wide::accumulate(samples, (gain >> 16) as i16, bus),
            _ => 0,
        };
        let mut gain = gain.wrapping_add(slope.wrapping_mul(done as i32));
        let rest = bus[done..].iter_mut().zip(&samples[done..]);
        let add = |sum: &mut i32, sample: i16, gain: i32| {
            *sum = sum.wrapping_add((i32::from(sample) * (gain >> 16)) >> BUS_SHIFT)
        };
        if slope == 0 {
            return rest.for_each(|(sum, &sample)| add(sum, sample, gain));
        }
        for (sum, &sample) in rest {
            add(sum, sample, gain);
            gain = gain.wrapping_add(slope);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::{Filters, Stretch};

    #[test]
    fn the_best_unit_gives_the_scalar_ones_samples_at_any_length_step_and_level() {
        let (mut random, mut filters) = (fastrand::Rng::with_seed(3), Filters::default());
        for count in 0..200 {
            let (position, step) = (random.u32(..1 << 16), random.u32(..16 << 16) >> (count % 5));
            let stretch = Stretch::for_step(step);
            let length =
                ((position + step * count.max(1) - step) >> STEP_BITS) as usize + stretch.span();
            let is_extreme = random.bool();
            let source = Vec::from_iter((0..length).map(|_| {
                if is_extreme { [i16::MIN, i16::MAX][random.usize(..2)] } else { random.i16(..) }
            }));
            let (gain, slope) =
                (random.i32(1 << 28..1 << 30), random.i32(-1 << 20..1 << 20) * (count as i32 % 2));
            let [best, scalar] = [Unit::best(), Unit::Scalar].map(|unit| {
                let (mut out, mut bus) = (vec![0; count as usize], vec![77; count as usize]);
                unit.resample(filters.get(stretch), &source, [position, step], &mut out);
                unit.accumulate(&out, gain, slope, &mut bus);
                (out, bus)
            });
            assert_eq!(best, scalar);
        }
    }
}
