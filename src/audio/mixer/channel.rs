//! One sound in the mix.

use super::ramp::{Course, Gain, Ramp};
use crate::audio::Sound;
use crate::audio::stream::Ring;
use crate::import::sound::Header;
use crate::kernels::{Filters, GAIN_BITS, STEP_BITS, Stretch, Unit};
use crate::platform::audio::BLOCK;

const ONE_STEP: u32 = 1 << STEP_BITS;
/// Enough for the highest rate at the highest pitch.
const MOST_STEP: u32 = 18 * ONE_STEP;
/// A change takes this many microseconds: over a frame, so that changes in each frame join up.
pub(in crate::audio) const SMOOTHING: u32 = 20_000;
const MOST_SPAN: usize = Stretch::MOST.span();
/// At the highest pitch, a sound of this rate has a step of one.
const UNSTRETCHED_RATE: u32 = 44_100 / 4;

pub(in crate::audio) enum Feed {
    Held(Sound),
    Streamed(Ring, Header),
}

/// What the game can change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::audio) struct ChannelControls {
    /// For the left and the right, from its pan, its place and its group.
    pub sides: [Gain; 2],
    pub pitch: Gain,
    pub is_looping: bool,
    pub is_paused: bool,
    /// Each is there only when it has changed.
    pub volume: Option<Course>,
    /// Its fade in or out. Once that has reached nothing, it ends.
    pub presence: Option<Course>,
}

pub(super) struct Scratch {
    /// The history, and then the new samples, of each plane.
    windows: [[i16; MOST_SPAN + (MOST_STEP / ONE_STEP) as usize * BLOCK + 1]; 2],
    resampled: [i16; BLOCK],
    filters: Filters,
}

impl Scratch {
    pub fn new() -> Box<Self> {
        Box::new(Self { windows: [[0; _]; 2], resampled: [0; _], filters: Filters::default() })
    }
}

pub(in crate::audio) struct Channel {
    pub key: u32,
    feed: Feed,
    controls: ChannelControls,
    pitch: Ramp,
    sides: [Ramp; 2],
    volume: Ramp,
    presence: Ramp,
    /// Shuts for a pause.
    gate: Ramp,
    /// What the last block ended with.
    gains: [i32; 2],
    history: [[i16; MOST_SPAN]; 2],
    /// That of the widest filter that it can need, whose span the history fills. The sample that is playing is in the middle.
    widest: Stretch,
    is_primed: bool,
    fraction: u32,
    /// The next frame of its feed.
    cursor: u64,
    /// The frames of silence that have followed its end.
    overrun: usize,
}

impl Channel {
    /// It begins at the frame `cursor`, with the volume and the presence of `levels`.
    pub fn new(
        key: u32,
        feed: Feed,
        cursor: u64,
        [volume, presence]: [Gain; 2],
        controls: ChannelControls,
    ) -> Self {
        let mut channel = Self {
            key,
            feed,
            controls,
            pitch: Ramp::at(controls.pitch),
            sides: controls.sides.map(Ramp::at),
            volume: Ramp::at(volume),
            presence: Ramp::at(presence),
            // A sound's own attack is kept, but its middle would click.
            gate: Ramp::at(if cursor == 0 { Gain::ONE } else { Gain(0) }),
            gains: [0; 2],
            history: [[0; MOST_SPAN]; 2],
            widest: Stretch::MOST,
            is_primed: false,
            fraction: 0,
            cursor,
            overrun: 0,
        };
        channel.widest =
            Stretch::for_step(channel.header().rate.div_ceil(UNSTRETCHED_RATE) * ONE_STEP);
        channel.gains = channel.advance_gains(0);
        channel.set(controls);
        channel
    }

    pub fn set(&mut self, controls: ChannelControls) {
        let smoothly = |to| Course { to, micros: SMOOTHING };
        for (ramp, side) in self.sides.iter_mut().zip(controls.sides) {
            ramp.course = smoothly(side);
        }
        self.pitch.course = smoothly(controls.pitch);
        let gate = if controls.is_paused { Gain(0) } else { Gain::ONE };
        if self.gate.course.to != gate {
            self.gate.course = smoothly(gate);
        }
        for (ramp, course) in
            [(&mut self.volume, controls.volume), (&mut self.presence, controls.presence)]
        {
            ramp.course =
                course.map_or(ramp.course, |it| Course { micros: it.micros.max(SMOOTHING), ..it });
        }
        self.controls = controls;
    }

    pub fn fade_out(&mut self) {
        self.presence.course = Course { to: Gain(0), micros: SMOOTHING };
    }

    pub fn has_ended(&self) -> bool {
        let is_stopping = self.presence.course.to == Gain(0);
        self.overrun >= self.widest.span()
            || self.presence.is_shut()
            || is_stopping && self.gate.is_shut()
    }

    fn header(&self) -> Header {
        match &self.feed {
            Feed::Held(sound) => sound.header(),
            Feed::Streamed(_, header) => *header,
        }
    }

    fn advance_gains(&mut self, micros: u32) -> [i32; 2] {
        let level = self.presence.advance(micros).eased().times(self.gate.advance(micros));
        let level = self.volume.advance(micros).times(level);
        let gain = |side: Gain| side.times(level).0.saturating_mul(1 << (GAIN_BITS - Gain::BITS));
        self.sides.each_mut().map(|side| gain(side.advance(micros)).min(i32::MAX as u32) as i32)
    }

    /// Fills a range of the windows with what comes next, or with silence.
    fn read(&mut self, windows: &mut [&mut [i16]; 2], mut at: usize, end: usize) {
        let frames = self.header().frames;
        while at < end {
            if self.cursor == frames && self.controls.is_looping && self.overrun == 0 {
                self.cursor = 0;
            }
            let wanted = (frames - self.cursor).min((end - at) as u64) as usize;
            let count = match &mut self.feed {
                Feed::Held(sound) => {
                    for (window, plane) in windows.iter_mut().zip(sound.planes()) {
                        window[at..][..wanted]
                            .copy_from_slice(&plane[self.cursor as usize..][..wanted]);
                    }
                    wanted
                }
                Feed::Streamed(ring, _) => {
                    ring.read_chunk(wanted.min(ring.slots())).map_or(0, |chunk| {
                        let ((first, second), [left, right]) = (chunk.as_slices(), &mut *windows);
                        for (part, at) in [(first, at), (second, at + first.len())] {
                            for ((left, right), frame) in
                                left[at..].iter_mut().zip(&mut right[at..]).zip(part)
                            {
                                [*left, *right] = *frame;
                            }
                        }
                        let count = chunk.len();
                        chunk.commit_all();
                        count
                    })
                }
            };
            if count == 0 {
                self.overrun += end - at;
                return windows.iter_mut().for_each(|window| window[at..end].fill(0));
            }
            (at, self.cursor) = (at + count, self.cursor + count as u64);
        }
    }

    /// Adds a block, which lasts `micros`, to the buses.
    pub(super) fn mix(
        &mut self,
        (rate, micros): (u32, u32),
        scratch: &mut Scratch,
        buses: &mut [&mut [i32]; 2],
    ) {
        if self.gate.is_shut() {
            return;
        }
        let (count, unit, span) = (buses[0].len(), Unit::best(), self.widest.span());
        let playhead = span / 2 - 1;
        let speed = u64::from(self.header().rate) * u64::from(self.pitch.advance(micros).0);
        let step = ((speed >> (Gain::BITS - STEP_BITS)) + u64::from(rate / 2)) / u64::from(rate);
        let step = step.min(MOST_STEP.into()) as u32;
        let end = self.fraction + step * count as u32;
        let fresh = (end >> STEP_BITS) as usize;

        // A stream that runs low fades while it still can, waits, and comes back with a fade.
        let mut is_starving = false;
        if let Feed::Streamed(ring, _) = &self.feed
            && !ring.is_abandoned()
        {
            is_starving = ring.slots() < 2 * (fresh + span);
            if ring.slots() < fresh + span || is_starving && !self.is_primed {
                self.gains = if self.is_primed { [0; 2] } else { self.gains };
                self.overrun += span * usize::from(self.presence.course.to == Gain(0));
                return;
            }
        }
        let planes =
            if matches!(&self.feed, Feed::Held(sound) if sound.channels() == 1) { 1 } else { 2 };
        let mut windows = scratch.windows.each_mut().map(|it| it.as_mut_slice());
        windows
            .iter_mut()
            .zip(&self.history)
            .take(planes)
            .for_each(|(window, it)| window[..span].copy_from_slice(&it[..span]));
        let start = if std::mem::replace(&mut self.is_primed, true) { span } else { playhead };
        self.read(&mut windows, start, span + fresh);

        let (from, to) = (self.gains, self.advance_gains(micros));
        self.gains = if is_starving { [0; 2] } else { to };
        let (is_exact, mut resampled_plane) = (step == ONE_STEP && self.fraction == 0, None);
        for (side, bus) in
            buses.iter_mut().enumerate().filter(|(side, _)| from[*side] | self.gains[*side] != 0)
        {
            let plane = side % planes;
            if !is_exact && resampled_plane.replace(plane) != Some(plane) {
                let stretch = Stretch::for_step(step).min(self.widest);
                unit.resample(
                    scratch.filters.get(stretch),
                    &windows[plane][(span - stretch.span()) / 2..span + fresh],
                    [self.fraction, step],
                    &mut scratch.resampled[..count],
                );
            }
            let samples =
                if is_exact { &windows[plane][playhead..] } else { &scratch.resampled[..] };
            unit.accumulate(
                &samples[..count],
                from[side],
                (self.gains[side] - from[side]) / count as i32,
                bus,
            );
        }
        self.history
            .iter_mut()
            .zip(&windows)
            .take(planes)
            .for_each(|(it, window)| it[..span].copy_from_slice(&window[fresh..][..span]));
        self.fraction = end % ONE_STEP;
    }
}
