//! Keeps a loud mix within 16 bits, and leaves any other exactly as it is.
//!
//! It sees a block at a time, and so looks ahead without adding delay.

use crate::kernels::BUS_BITS;

const ONE: i32 = 1 << 24;
const CEILING: u32 = 32768 << BUS_BITS;
/// In frames. The hold outlasts a bass note's cycle, so that the gain does not follow the wave.
const SHORTEST_ATTACK: usize = 8;
const HOLD: usize = 2500;
const RELEASE: i32 = 5000;

pub(super) struct Limiter {
    gain: i32,
    held_for: usize,
}

impl Limiter {
    pub fn new() -> Self {
        Self { gain: ONE, held_for: 0 }
    }

    pub fn limit(&mut self, [left, right]: [&[i32]; 2], out: &mut [[i16; 2]]) {
        let frames = || left.iter().zip(right).map(|(&left, &right)| [left, right]);
        let size = |[left, right]: [i32; 2]| left.unsigned_abs().max(right.unsigned_abs());
        let narrowed = |sample: i32| {
            ((sample + (1 << (BUS_BITS - 1))) >> BUS_BITS).clamp(-32768, 32767) as i16
        };
        let peak = frames().map(size).fold(CEILING, u32::max);
        if peak == CEILING && self.gain == ONE {
            return out
                .iter_mut()
                .zip(frames())
                .for_each(|(out, frame)| *out = frame.map(narrowed));
        }
        let most = (u64::from(CEILING) * ONE as u64 / u64::from(peak)) as i32;
        let is_near = most < ONE && most - most / 16 <= self.gain;
        self.held_for = if is_near { 0 } else { self.held_for.saturating_add(out.len()) };
        let (target, length) = if most < self.gain {
            let tolerated = u64::from(CEILING) * ONE as u64 / self.gain as u64;
            let first = frames().position(|frame| u64::from(size(frame)) > tolerated);
            (most, first.unwrap_or(0).max(SHORTEST_ATTACK))
        } else if self.held_for > HOLD {
            (most.min(self.gain + (self.gain / RELEASE + 1) * out.len() as i32), out.len())
        } else {
            (self.gain, 1)
        };
        let slope = (target - self.gain) / length as i32;
        for (at, (out, frame)) in out.iter_mut().zip(frames()).enumerate() {
            self.gain = if at + 1 < length { self.gain + slope } else { target };
            *out = frame
                .map(|sample| narrowed(((i64::from(sample) * i64::from(self.gain)) >> 24) as i32));
        }
    }
}
