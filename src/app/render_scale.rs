//! How large the 3D picture is drawn, and choosing that by the GPU's speed.
//!
//! Under vsync a frame's length says only that it is late. Whether the GPU is why, and how much it has to spare,
//! is found by waiting for it now and then. So the scale is never tried and taken back.

use std::time::Duration;

/// The size of the 3D picture, as a share of the screen's sides. The overlay is always at full size.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RenderScale {
    /// This share, from 0.25 to 1.
    Fixed(f32),
    /// As large as the GPU can draw at `--max-fps`, or else at 60 frames a second. Headless, that is 1.
    Auto,
}

pub(super) const LEAST: f32 = 0.25;
const STEP: f32 = 1.0 / 16.0;
/// The seconds between looks at the frame rate, and between waits for the GPU while the rate is held.
const LOOK_EVERY: f32 = 0.2;
const PROBE_EVERY: f32 = 1.0;
/// The share of a frame that the CPU and the GPU together are fitted into, going down and going up.
const FIT_DOWN: f32 = 0.88;
const FIT_UP: f32 = 0.78;

/// What a frame took that waited for the GPU.
#[derive(Clone, Copy, Debug)]
pub(super) struct Probe {
    pub cpu: Duration,
    pub gpu: Duration,
}

#[derive(Debug)]
pub(super) struct Scaler {
    is_auto: bool,
    scale: f32,
    /// The seconds that a frame should take. `None` if they are not timed.
    interval: Option<f32>,
    /// Since the last look.
    seconds: f32,
    frames: u32,
    late_frames: u32,
    is_late: bool,
    since_probe: f32,
    /// What the last probe would have raised it to.
    offer: Option<f32>,
}

impl Scaler {
    pub fn new(choice: RenderScale, interval: Option<Duration>) -> Self {
        let (seconds, frames, late_frames, is_late, since_probe, offer) = Default::default();
        let interval = interval.map(|it| it.as_secs_f32());
        let mut scaler = Self {
            is_auto: false,
            scale: 1.0,
            interval,
            seconds,
            frames,
            late_frames,
            is_late,
            since_probe,
            offer,
        };
        scaler.choose(choice);
        scaler
    }

    pub fn choose(&mut self, choice: RenderScale) {
        self.is_auto = choice == RenderScale::Auto;
        match choice {
            RenderScale::Fixed(scale) => self.scale = LEAST.max(1f32.min(scale)),
            RenderScale::Auto if self.interval.is_none() => self.scale = 1.0,
            RenderScale::Auto => {}
        }
    }

    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// Takes the length of the frame that has been shown.
    pub fn count(&mut self, seconds: f32) {
        let Some(interval) = self.interval.filter(|_| self.is_auto) else { return };
        (self.seconds, self.since_probe) = (self.seconds + seconds, self.since_probe + seconds);
        self.frames += 1;
        self.late_frames += u32::from(seconds > interval * 1.05);
        if self.seconds >= LOOK_EVERY && self.frames >= 3 {
            // One stall is no reason, and nor is jitter that evens out.
            self.is_late =
                self.late_frames > 1 && self.seconds > self.frames as f32 * interval * 1.05;
            (self.seconds, self.frames, self.late_frames) = (0.0, 0, 0);
        }
    }

    pub fn wants_probe(&self) -> bool {
        self.is_auto && (self.is_late || self.scale < 1.0 && self.since_probe >= PROBE_EVERY)
    }

    pub fn follow(&mut self, Probe { cpu, gpu }: Probe) {
        let Some(interval) = self.interval else { return };
        let (cpu, gpu, own) = (cpu.as_secs_f32(), gpu.as_secs_f32(), self.scale);
        let fitted = |share: f32| {
            // Where the CPU takes the whole frame, a smaller picture would gain little.
            let allowed = (interval * share - cpu).max(cpu.max(interval) * share / 3.0);
            ((own * (allowed / gpu).sqrt() / STEP).floor() * STEP).clamp(LEAST, 1.0)
        };
        let (offer, last) = (fitted(FIT_UP), self.offer.take());
        if std::mem::take(&mut self.is_late) && fitted(FIT_DOWN) < own {
            self.scale = fitted(FIT_DOWN);
        } else if offer > own {
            // One light frame may be chance.
            self.scale = last.map_or(own, |last| last.min(offer));
            self.offer = last.is_none().then_some(offer);
        }
        self.since_probe = 0.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: f32 = 1.0 / 60.0;

    /// A GPU whose time grows with the pixels, give or take a twentieth, on a screen with vsync. Gives each frame's start, length and scale.
    fn play(seconds: f32, cpu: f32, at_full_size: impl Fn(f32) -> f32) -> Vec<[f32; 3]> {
        let mut scaler = Scaler::new(RenderScale::Auto, Some(Duration::from_secs_f32(FRAME)));
        let (mut random, mut now, mut frames) = (fastrand::Rng::with_seed(1), 0.0, Vec::new());
        while now < seconds {
            let scale = scaler.scale();
            let gpu = (0.001 + at_full_size(now) * scale * scale) * (0.95 + 0.1 * random.f32());
            if scaler.wants_probe() {
                scaler.follow(Probe {
                    cpu: Duration::from_secs_f32(cpu),
                    gpu: Duration::from_secs_f32(gpu),
                });
            }
            let length = ((cpu + gpu) / FRAME).ceil() * FRAME;
            scaler.count(length);
            frames.push([now, length, scale]);
            now += length;
        }
        frames
    }

    fn changes(frames: &[[f32; 3]], from: f32) -> usize {
        frames.windows(2).filter(|pair| pair[0][0] >= from && pair[0][2] != pair[1][2]).count()
    }

    #[test]
    fn auto_reaches_the_frame_rate_within_two_seconds_and_stays() {
        for gpu in [0.013, 0.017, 0.025, 0.04, 0.08, 0.15] {
            let frames = play(120.0, 0.004, |_| gpu);
            assert!(frames.iter().all(|&[at, length, _]| at < 2.0 || length == FRAME), "{gpu}");
            assert!(changes(&frames, 2.0) <= 1, "{gpu}");
            let scale = frames[frames.len() - 1][2];
            assert!(gpu * scale * scale > 0.006, "{gpu} is drawn at only {scale}");
        }
    }

    #[test]
    fn auto_goes_back_up_once_the_gpu_has_time_and_misses_no_frame_on_the_way() {
        let frames = play(30.0, 0.004, |now| if now < 10.0 { 0.05 } else { 0.006 });
        assert!(frames.iter().all(|&[at, length, _]| at < 2.0 || length == FRAME));
        assert!(frames.iter().all(|&[at, _, scale]| at < 16.0 || scale == 1.0));
    }

    #[test]
    fn auto_leaves_the_picture_alone_where_the_cpu_is_what_is_slow() {
        assert!(play(10.0, 0.03, |_| 0.005).iter().all(|frame| frame[2] == 1.0));
    }
}
