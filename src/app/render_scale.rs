//! How large the 3D picture is drawn, and choosing that by the GPU's speed.
//!
//! Under vsync a frame's length says only that it is late. Whether the GPU is why, and how much it has to spare,
//! is found by waiting for it now and then.

use std::time::Duration;

/// The size of the 3D picture, as a share of the screen's sides. The overlay is always at full size.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RenderScale {
    /// This share, which is held between 0.25 and 1.
    Fixed(f32),
    /// As large as the GPU can draw at `--max-fps`, or else at 60 frames a second. Headless, that is 1.
    Auto,
}

pub(super) const LEAST: f32 = 0.25;
const STEP: f32 = 1.0 / 16.0;
/// The seconds between looks at the frame rate, and between waits for the GPU while the rate is held.
const LOOK_EVERY: f32 = 0.2;
const PROBE_EVERY: f32 = 1.0;
/// A rise that is soon taken back lengthens the wait before the next, up to this many seconds.
const LONGEST_PROBE_DELAY: f32 = 64.0;
/// The share of a frame that the CPU and the GPU together are fitted into, going down and going up.
const FIT_DOWN: f32 = 0.88;
const FIT_UP: f32 = 0.78;

/// What a frame took that waited for the GPU.
#[derive(Clone, Copy, Debug)]
pub(super) struct Probe {
    pub cpu: Duration,
    pub gpu: Duration,
}

#[derive(Debug, Default)]
pub(super) struct Scaler {
    /// `None` for auto.
    fixed: Option<f32>,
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
    /// The seconds since frames were late, and how many a rise needs.
    on_time: f32,
    probe_delay: f32,
    /// The seconds since a rise, if that was the last change.
    since_rise: Option<f32>,
}

impl Scaler {
    pub fn new(choice: RenderScale, interval: Option<Duration>) -> Self {
        let interval = interval.map(|it| it.as_secs_f32());
        let mut scaler = Self { scale: 1.0, interval, probe_delay: PROBE_EVERY, ..Self::default() };
        scaler.choose(choice);
        scaler
    }

    /// For the next frame.
    pub fn choose(&mut self, choice: RenderScale) {
        self.fixed = match choice {
            RenderScale::Fixed(scale) => Some(LEAST.max(1f32.min(scale))),
            RenderScale::Auto => self.interval.is_none().then_some(1.0),
        };
    }

    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// Takes the length of the frame that has been shown.
    pub fn begin_frame(&mut self, seconds: f32) {
        self.scale = self.fixed.unwrap_or(self.scale);
        let Some(interval) = self.interval.filter(|_| self.fixed.is_none()) else { return };
        self.since_rise = self.since_rise.map(|since| since + seconds);
        (self.seconds, self.since_probe) = (self.seconds + seconds, self.since_probe + seconds);
        self.frames += 1;
        self.late_frames += u32::from(seconds > interval * 1.05);
        if self.seconds >= LOOK_EVERY && self.frames >= 3 {
            // One stall is no reason, and nor is jitter that evens out.
            self.is_late =
                self.late_frames > 1 && self.seconds > self.frames as f32 * interval * 1.05;
            self.on_time = if self.is_late { 0.0 } else { self.on_time + self.seconds };
            (self.seconds, self.frames, self.late_frames) = (0.0, 0, 0);
        }
    }

    pub fn wants_probe(&self) -> bool {
        let may_rise = self.scale < 1.0 && self.on_time >= self.probe_delay;
        self.fixed.is_none() && (self.is_late || may_rise && self.since_probe >= PROBE_EVERY)
    }

    pub fn follow(&mut self, Probe { cpu, gpu }: Probe) {
        let Some(interval) = self.interval else { return };
        let (cpu, gpu, own) = (cpu.as_secs_f32(), gpu.as_secs_f32(), self.scale);
        let fitted = |allowed: f32| {
            ((own * (allowed.max(0.0) / gpu).sqrt() / STEP).floor() * STEP).clamp(LEAST, 1.0)
        };
        let last_offer = self.offer.take();
        if std::mem::take(&mut self.is_late) {
            // Where the CPU takes the whole frame, a smaller picture would gain little.
            self.scale = own.min(fitted((interval * FIT_DOWN - cpu).max(cpu.max(interval) * 0.3)));
            if self.scale < own
                && self.since_rise.take().is_some_and(|it| it < LONGEST_PROBE_DELAY / 4.0)
            {
                self.probe_delay = (self.probe_delay * 4.0).min(LONGEST_PROBE_DELAY);
            }
        } else if let Some(offer) = Some(fitted(interval * FIT_UP - cpu)).filter(|&it| it > own) {
            // One light frame may be chance.
            match last_offer {
                Some(last) => (self.scale, self.since_rise) = (last.min(offer), Some(0.0)),
                None => self.offer = Some(offer),
            }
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
            scaler.begin_frame(length);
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
    fn auto_does_not_hunt_on_a_driver_that_hides_the_gpus_time_below_full_size() {
        let mut scaler = Scaler::new(RenderScale::Auto, Some(Duration::from_secs_f32(FRAME)));
        let mut frames = Vec::new();
        for number in 0..7200 {
            let scale = scaler.scale();
            let whole = 0.002 + 0.03 * scale * scale;
            let gpu = if scale < 1.0 { 0.001 } else { whole - 0.002 };
            if scaler.wants_probe() {
                let [cpu, gpu] = [whole - gpu, gpu].map(Duration::from_secs_f32);
                scaler.follow(Probe { cpu, gpu });
            }
            scaler.begin_frame(whole.max(FRAME));
            frames.push([number as f32, whole, scale]);
        }
        assert!(changes(&frames, 0.0) < 10);
    }

    #[test]
    fn a_choice_holds_from_the_next_frame() {
        let mut scaler = Scaler::new(RenderScale::Fixed(1.0), None);
        scaler.choose(RenderScale::Fixed(0.5));
        assert_eq!(scaler.scale(), 1.0);
        scaler.begin_frame(FRAME);
        assert_eq!(scaler.scale(), 0.5);
    }

    #[test]
    fn auto_leaves_the_picture_alone_where_the_cpu_is_what_is_slow() {
        assert!(play(10.0, 0.03, |_| 0.005).iter().all(|frame| frame[2] == 1.0));
    }
}
