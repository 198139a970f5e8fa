//! The clock of one clip.

/// What an animation does at its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Repeat {
    /// It starts again.
    Loop,
    /// It holds its last pose.
    Once,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Playback {
    pub animation: usize,
    duration: f32,
    time: f32,
    pub speed: f32,
    pub repeat: Repeat,
    /// Whether it has yet to move from where it was put.
    is_cued: bool,
    last_step: Option<Step>,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    from: f32,
    /// In the clip's seconds, before any wrap.
    length: f32,
    includes_start: bool,
}

impl Playback {
    pub fn new(animation: usize, duration: f32) -> Self {
        let (time, speed, repeat) = (0.0, 1.0, Repeat::Loop);
        Self { animation, duration, time, speed, repeat, is_cued: true, last_step: None }
    }

    pub fn time(&self) -> f32 {
        self.time
    }

    pub fn seek(&mut self, time: f32) {
        self.set_time(time);
        (self.is_cued, self.last_step) = (true, None);
    }

    pub fn rewind(&mut self) {
        self.seek(if self.speed < 0.0 { self.duration } else { 0.0 });
    }

    fn set_time(&mut self, time: f32) {
        match self.repeat {
            _ if !time.is_finite() => {}
            Repeat::Loop if self.duration > 0.0 => self.time = time.rem_euclid(self.duration),
            _ => self.time = time.clamp(0.0, self.duration),
        }
    }

    /// Whether its time has changed.
    pub fn advance(&mut self, dt: f32) -> bool {
        let (from, length) = (self.time, dt * self.speed);
        self.set_time(from + length);
        self.last_step = (length != 0.0 && length.is_finite()).then(|| Step {
            from,
            length,
            includes_start: std::mem::take(&mut self.is_cued),
        });
        self.time != from
    }

    /// Each step has its end and not its start, so a moment falls in just one.
    pub fn passed(&self, moment: f32) -> bool {
        let step = self.last_step.filter(|_| (0.0..=self.duration).contains(&moment));
        step.is_some_and(|Step { from, length, includes_start }| {
            let [from, to, moment] = [from, self.time, moment].map(|time| time * length.signum());
            let is_ahead = moment > from || includes_start && moment == from;
            match self.repeat {
                Repeat::Loop if self.duration > 0.0 && length.abs() >= self.duration => true,
                Repeat::Loop if to < from => is_ahead || moment <= to,
                _ => is_ahead && moment <= to,
            }
        })
    }

    pub fn is_finished(&self) -> bool {
        self.repeat == Repeat::Once
            && self.time == if self.speed < 0.0 { 0.0 } else { self.duration }
    }
}
