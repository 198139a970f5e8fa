//! Game time, and the pace of frames.

use std::time::{Duration, Instant};

const NOMINAL_STEP: f64 = 1.0 / 60.0;
/// After a stall, such as a load or a suspend, the game goes on and does not leap.
const LONGEST_STEP: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pace {
    /// Every frame is 1/60 s, and nothing sleeps.
    Fixed,
    Real {
        /// The least time from one frame to the next.
        interval: Option<Duration>,
    },
}

#[derive(Debug)]
pub(super) struct Clock {
    pace: Pace,
    start: f64,
    /// When the frame began, and when it was due to.
    began: Option<(Instant, Instant)>,
    pub frames: u64,
    pub time: f64,
    pub step: f64,
    /// Seconds a frame really takes, smoothed.
    pub period: f64,
}

impl Clock {
    pub fn new(pace: Pace, start: f64) -> Self {
        Self {
            pace,
            start,
            began: None,
            frames: 0,
            time: start,
            step: NOMINAL_STEP,
            period: NOMINAL_STEP,
        }
    }

    /// When the next frame should begin, if there is a limit.
    fn due(&self) -> Option<Instant> {
        let Pace::Real { interval } = self.pace else { return None };
        Some(self.began?.1 + interval?)
    }

    /// Makes the next frame wait so long after the last, unless nothing sleeps.
    pub fn hold_for(&mut self, seconds: f32) {
        if let Pace::Real { interval } = &mut self.pace {
            *interval = Some(Duration::from_secs_f32(seconds));
        }
    }

    pub fn since_frame_began(&self) -> Duration {
        self.began.map_or(Duration::ZERO, |(began, _)| began.elapsed())
    }

    pub fn time_to_sleep(&self, now: Instant) -> Duration {
        self.due().map_or(Duration::ZERO, |due| due.saturating_duration_since(now))
    }

    pub fn begin_frame(&mut self, now: Instant) {
        match (self.pace, self.began) {
            (Pace::Fixed, _) => self.time = self.start + self.frames as f64 / 60.0,
            (Pace::Real { .. }, Some((last, _))) => {
                let elapsed = now.duration_since(last).as_secs_f64();
                self.period += (elapsed - self.period) * (elapsed * 4.0).min(1.0);
                self.step = elapsed.min(LONGEST_STEP);
                self.time += self.step;
            }
            (Pace::Real { .. }, None) => {}
        }
        // Counting from when it was due keeps the rate despite late wake-ups. A frame that was
        // really late is not made up for with a burst.
        let due = self.due().filter(|&due| now.duration_since(due) < Duration::from_millis(4));
        self.began = Some((now, due.unwrap_or(now)));
        self.frames += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    #[test]
    fn a_fixed_clock_steps_a_sixtieth_whatever_really_passes() {
        let (mut clock, now) = (Clock::new(Pace::Fixed, 86_400.0), Instant::now());
        (0..=120).for_each(|n| clock.begin_frame(now + MS * n * n));
        assert_eq!((clock.time, clock.step), (86_402.0, 1.0 / 60.0));
        assert_eq!(clock.time_to_sleep(now), Duration::ZERO);
    }

    #[test]
    fn a_limit_makes_up_for_late_wake_ups_but_not_for_a_stall() {
        let mut clock = Clock::new(Pace::Real { interval: Some(MS * 20) }, 0.0);
        let now = Instant::now();
        clock.begin_frame(now);
        assert_eq!(clock.time_to_sleep(now + MS * 5), MS * 15);
        clock.begin_frame(now + MS * 21);
        assert_eq!(clock.time_to_sleep(now + MS * 25), MS * 15);
        clock.begin_frame(now + MS * 5000);
        assert_eq!(clock.time_to_sleep(now + MS * 5000), MS * 20);
        assert_eq!((clock.step, clock.time), (LONGEST_STEP, 0.021 + LONGEST_STEP));
    }
}
