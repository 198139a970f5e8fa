//! Tells the caller how far a load has come.

/// The callback is not called for a smaller advance.
const LEAST_ADVANCE: f32 = 0.005;

pub(super) struct Progress<'a> {
    callback: Box<dyn FnMut(f32) + 'a>,
    reported: f32,
    /// Where the planned steps have come to, and how far each goes.
    stepped: f32,
    stride: f32,
}

impl<'a> Progress<'a> {
    pub fn new(mut callback: impl FnMut(f32) + 'a) -> Self {
        callback(0.0);
        Self { callback: Box::new(callback), reported: 0.0, stepped: 0.0, stride: 0.0 }
    }

    pub fn reach(&mut self, fraction: f32) {
        if (self.reported + LEAST_ADVANCE..1.0).contains(&fraction) {
            self.reported = fraction;
            (self.callback)(fraction);
        }
    }

    /// Shares the rest of the way among some steps and the work that follows them.
    pub fn plan(&mut self, steps: usize) {
        (self.stepped, self.stride) = (self.reported, (1.0 - self.reported) / (steps + 1) as f32);
    }

    pub fn step(&mut self) {
        self.stepped += self.stride;
        self.reach(self.stepped);
    }

    pub fn finish(mut self) {
        (self.callback)(1.0);
    }
}
