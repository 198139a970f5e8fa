//! The low-pass filters that resampling reads through: one windowed sinc, stretched to suit the step.

use std::f64::consts::PI;

/// The samples that a row of a filter weighs.
pub(super) const TAPS: usize = 16;
/// The bits of fraction in a position or a step.
pub(crate) const STEP_BITS: u32 = 16;
pub(super) const ROW_BITS: u32 = 8;
/// The bits of fraction in a tap.
pub(super) const FILTER_BITS: u32 = 14;

/// Where it halves a tone, as a share of the rate. It is flat to 0.34, and stops all from 0.55.
const CUTOFF: f64 = 0.435;
const KAISER_BETA: f64 = 5.5;
/// The points of `SINC` from one sample to the next.
const POINTS: usize = 128;

/// From its middle outwards, with 15 bits of fraction.
static SINC: [i16; TAPS / 2 * POINTS + 1] = {
    /// I0 at the root of `square`.
    const fn bessel(square: f64) -> f64 {
        let (mut sum, mut term, mut n) = (1.0, 1.0, 1.0);
        while n < 16.0 {
            term *= square / (4.0 * n * n);
            (sum, n) = (sum + term, n + 1.0);
        }
        sum
    }
    let turn = 2.0 * PI * CUTOFF / POINTS as f64;
    let cosine = 1.0 - turn * turn / 2.0 + turn * turn * turn * turn / 24.0;
    // Each sine follows from the two before it. They are in units of the first.
    let (mut points, mut sines, mut at) = ([0; _], [0.0, 1.0], 1);
    points[0] = i16::MAX;
    while at < points.len() - 1 {
        let (edge, square) = (at as f64 / (points.len() - 1) as f64, KAISER_BETA * KAISER_BETA);
        // Halving the step at its edge keeps a faint whine off low tones.
        let window = (bessel(square * (1.0 - edge * edge)) - 0.5) / (bessel(square) - 0.5);
        points[at] = (sines[1] / at as f64 * window * i16::MAX as f64).round() as i16;
        (sines, at) = ([sines[1], 2.0 * cosine * sines[1] - sines[0]], at + 1);
    }
    points
};

/// How far a filter is stretched, in quarters of an octave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stretch(u8);

impl Stretch {
    pub const MOST: Self = Self(16);

    /// The least with which nothing folds back below 0.39 of the new rate: 17 kHz of 44.1.
    pub fn for_step(step: u32) -> Self {
        let suits = |it: &Self| step <= it.factor() + it.factor() / 10;
        (0..Self::MOST.0).map(Self).find(suits).unwrap_or(Self::MOST)
    }

    /// With `STEP_BITS` of fraction.
    const fn factor(self) -> u32 {
        [65_536, 77_936, 92_682, 110_218][self.0 as usize % 4] << (self.0 / 4)
    }

    /// The samples that make one. It lies between the middle two.
    pub const fn span(self) -> usize {
        self.factor().div_ceil(1 << STEP_BITS) as usize * TAPS
    }
}

/// A polyphase filter, whose taps add up to one in each phase. A wider one is smoother and needs fewer
/// phases, so all are of one size.
#[derive(Clone)]
#[repr(C, align(16))]
pub(crate) struct Filter {
    pub(super) rows: [[i16; TAPS]; 1 << ROW_BITS],
    /// Zero until it is made.
    pub(super) rows_a_phase: usize,
    /// The bits of a position that give the first row of its phase.
    pub(super) phase_mask: u32,
}

impl Filter {
    fn make(&mut self, stretch: Stretch) {
        let (span, rows) = (stretch.span(), stretch.span() / TAPS);
        let stride = rows.next_power_of_two();
        let phase_width = (stride as i32) << (STEP_BITS - ROW_BITS);
        (self.rows_a_phase, self.phase_mask) = (rows, (1 << STEP_BITS) - phase_width as u32);
        // The points of the sinc from one sample to the next, with 16 bits of fraction.
        let pace = ((POINTS as i64) << (2 * STEP_BITS)) / i64::from(stretch.factor());
        for (phase, taps) in (0..).zip(self.rows.chunks_mut(stride)) {
            let taps = &mut taps.as_flattened_mut()[..span];
            // The middle of the positions that have this phase.
            let fraction = i64::from(phase * phase_width + phase_width / 2);
            let mut along =
                (pace * (1 - span as i64 / 2) - ((pace * fraction) >> STEP_BITS)) as i32;
            let mut sum = 0;
            for tap in taps.iter_mut() {
                let (point, part) = (along.unsigned_abs() as usize >> 16, along.abs() >> 8 & 255);
                *tap = match SINC.get(point..point + 2) {
                    Some(&[a, b]) => a + ((i32::from(b - a) * part) >> 8) as i16,
                    _ => 0,
                };
                (along, sum) = (along + pace as i32, sum + i32::from(*tap));
            }
            let (scale, mut left) = ((1 << (FILTER_BITS + 16)) / sum, 1 << FILTER_BITS);
            for tap in taps.iter_mut() {
                *tap = ((i32::from(*tap) * scale + (1 << 15)) >> 16) as i16;
                left -= *tap;
            }
            taps[span / 2 - usize::from(fraction < 1 << (STEP_BITS - 1))] += left;
        }
    }

    #[inline(always)]
    pub(super) fn first_row(&self, position: u32) -> usize {
        usize::from(((position & self.phase_mask) >> (STEP_BITS - ROW_BITS)) as u8)
    }
}

/// Has room for every filter, and makes each when it is first wanted.
pub(crate) struct Filters(Vec<Filter>);

impl Default for Filters {
    fn default() -> Self {
        let unmade = Filter { rows: [[0; _]; _], rows_a_phase: 0, phase_mask: 0 };
        Self(vec![unmade; usize::from(Stretch::MOST.0) + 1])
    }
}

impl Filters {
    pub fn get(&mut self, stretch: Stretch) -> &Filter {
        let filter = &mut self.0[usize::from(stretch.0)];
        if filter.rows_a_phase == 0 {
            filter.make(stretch);
        }
        filter
    }
}
