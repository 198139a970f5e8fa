//! A gain that moves in a straight line.

/// From 0 to 4, in fixed point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::audio) struct Gain(pub u32);

impl Gain {
    pub const BITS: u32 = 24;
    pub const ONE: Self = Self(1 << Self::BITS);

    pub fn of(gain: f32) -> Self {
        Self(((gain * Self::ONE.0 as f32) as u32).min(4 << Self::BITS))
    }

    pub fn times(self, other: Self) -> Self {
        Self(((u64::from(self.0) * u64::from(other.0)) >> Self::BITS) as u32)
    }

    /// For one from 0 to 1. It is near a quarter sine, so that a cross-fade keeps its power.
    pub fn eased(self) -> Self {
        self.times(Self(2 * Self::ONE.0 - self.0))
    }
}

/// Where a gain is to go, and in how many microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::audio) struct Course {
    pub to: Gain,
    pub micros: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Ramp {
    pub now: Gain,
    /// With the time that is left.
    pub course: Course,
}

impl Ramp {
    pub fn at(now: Gain) -> Self {
        Self { now, course: Course { to: now, micros: 0 } }
    }

    pub fn is_shut(&self) -> bool {
        self.now.max(self.course.to) == Gain(0)
    }

    pub fn advance(&mut self, micros: u32) -> Gain {
        let Course { to, micros: left } = self.course;
        self.now = if left <= micros || self.now == to {
            to
        } else {
            let way = i64::from(to.0) - i64::from(self.now.0);
            Gain((i64::from(self.now.0) + way * i64::from(micros) / i64::from(left)) as u32)
        };
        self.course.micros = left.saturating_sub(micros);
        self.now
    }
}
