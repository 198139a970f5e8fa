//! Resampling and mixing, in integers. Every unit gives the very same samples.

use super::Unit;
use std::f64::consts::PI;

/// The samples that make one. It lies from the fourth of them to the fifth.
pub(crate) const TAPS: usize = 8;
/// The bits of fraction in a position or a step.
pub(crate) const STEP_BITS: u32 = 16;
/// The bits of fraction in a gain. Its top half is what samples are multiplied by.
pub(crate) const GAIN_BITS: u32 = 29;
/// The bits of fraction in a sample on a bus.
pub(crate) const BUS_BITS: u32 = 5;
pub(super) const BUS_SHIFT: u32 = GAIN_BITS - 16 - BUS_BITS;
pub(super) const PHASE_BITS: u32 = 9;
pub(super) const FILTER_BITS: u32 = 14;

#[repr(C, align(16))]
pub(super) struct Filter(pub [[i16; TAPS]; 1 << PHASE_BITS]);

/// A polyphase windowed sinc. The taps of each phase add up to one.
pub(super) static FILTER: Filter = {
    let (mut phases, mut phase) = ([[0; TAPS]; 1 << PHASE_BITS], 0);
    while phase < phases.len() {
        // The middle of the positions that have this phase.
        let fraction = (phase as f64 + 0.5) / phases.len() as f64;
        let (mut taps, mut sum, mut tap) = ([0.0; TAPS], 0.0, 0);
        while tap < TAPS {
            let x = tap as f64 - 3.0 - fraction;
            let (edge, sign) = (x * x / 16.0, if tap % 2 == 0 { 1.0 } else { -1.0 });
            // The sine's size is the same at every tap, so it cancels in the division by the sum.
            taps[tap] =
                sign / (PI * x) * (1.0 - edge) * (1.0 - edge) * (1.0 - edge) * (1.0 - 0.45 * edge);
            (sum, tap) = (sum + taps[tap], tap + 1);
        }
        let mut left = 1 << FILTER_BITS;
        while tap > 0 {
            tap -= 1;
            phases[phase][tap] = (taps[tap] / sum * (1 << FILTER_BITS) as f64).round() as i16;
            left -= phases[phase][tap];
        }
        phases[phase][3 + (fraction > 0.5) as usize] += left;
        phase += 1;
    }
    Filter(phases)
};

#[inline(always)]
pub(super) fn taps_at(position: u32) -> &'static [i16; TAPS] {
    &FILTER.0[(position >> (STEP_BITS - PHASE_BITS)) as usize % FILTER.0.len()]
}

/// As `Unit::resample`, with the filter stretched, which takes out what the slower rate cannot hold.
/// Each place is that of the sample itself, and `source` has `TAPS / 2` stretches on either side of it.
pub(crate) fn decimate(
    source: &[i16],
    mut position: u32,
    [step, stretch]: [u32; 2],
    out: &mut [i16],
) {
    // The filter's taps for each sample of the source.
    let pace = ((1 << (2 * STEP_BITS)) / u64::from(stretch)) as u32;
    let (reach, width) = (stretch * TAPS as u32 / 2, (TAPS as u32) << STEP_BITS);
    for out in out {
        let last = (position + reach) >> STEP_BITS;
        let start =
            (u64::from((position + reach) % (1 << STEP_BITS)) * u64::from(pace)) >> STEP_BITS;
        let mut samples = source[..=last as usize].iter().rev();
        let (mut along, mut sum) = (start as u32, 0);
        while along < width
            && let Some(&sample) = samples.next()
        {
            let tap = taps_at(along)[TAPS - 1 - (along >> STEP_BITS) as usize];
            (along, sum) = (along + pace, sum + i64::from(i32::from(sample) * i32::from(tap)));
        }
        let bits = FILTER_BITS + STEP_BITS;
        *out = ((sum * i64::from(pace) + (1 << (bits - 1))) >> bits).clamp(-32768, 32767) as i16;
        position += step;
    }
}

impl Unit {
    /// Reads `source` from `position` on, `step` at a time. It has `TAPS` samples from each place.
    pub fn resample(self, source: &[i16], position: u32, step: u32, out: &mut [i16]) {
        let Some(steps) = out.len().checked_sub(1) else { return };
        let last = u32::try_from(u64::from(position) + steps as u64 * u64::from(step));
        assert!(last.is_ok_and(|last| (last >> STEP_BITS) as usize + TAPS <= source.len()));
        let done = match self {
            Self::Scalar => 0,
            #[cfg(target_arch = "arm")]
            // SAFETY: the last place was checked above.
            Self::Neon(neon) => unsafe { neon.resample(source, position, step, out) },
            #[cfg(target_pointer_width = "64")]
            // SAFETY: as above.
            Self::Wide => unsafe { super::wide::resample(source, position, step, out) },
        };
        let mut position = position.wrapping_add(step.wrapping_mul(done as u32));
        for out in &mut out[done..] {
            let window = source[(position >> STEP_BITS) as usize..][..TAPS].iter();
            let sum: i32 =
                window.zip(taps_at(position)).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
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

    #[test]
    fn the_best_unit_gives_the_scalar_ones_samples_at_any_length_step_and_level() {
        let mut random = fastrand::Rng::with_seed(3);
        for count in 0..200 {
            let (position, step) = (random.u32(..1 << 16), random.u32(..16 << 16));
            let length = ((position + step * count.max(1) - step) >> STEP_BITS) as usize + TAPS;
            let is_extreme = random.bool();
            let source = Vec::from_iter((0..length).map(|_| {
                if is_extreme { [i16::MIN, i16::MAX][random.usize(..2)] } else { random.i16(..) }
            }));
            let (gain, slope) =
                (random.i32(1 << 28..1 << 30), random.i32(-1 << 20..1 << 20) * (count as i32 % 2));
            let [best, scalar] = [Unit::best(), Unit::Scalar].map(|unit| {
                let (mut out, mut bus) = (vec![0; count as usize], vec![77; count as usize]);
                unit.resample(&source, position, step, &mut out);
                unit.accumulate(&out, gain, slope, &mut bus);
                (out, bus)
            });
            assert_eq!(best, scalar);
        }
    }
}
