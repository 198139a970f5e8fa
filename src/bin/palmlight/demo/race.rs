//! The rules: a countdown, gates in order, and three timed laps.

use super::track::GATES;
use std::fmt;

pub const LAPS: usize = 3;

/// A time, which shows as `1:02.34`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, PartialOrd, serde::Serialize, serde::Deserialize,
)]
pub struct Time(pub f64);

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hundredths = (self.0 * 100.0).round() as u64;
        write!(f, "{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RaceEvent {
    Go,
    Checkpoint(Time),
    Lap {
        number: usize,
        time: Time,
    },
    /// A gate was passed before the one that is due.
    Missed,
}

#[derive(Debug)]
pub struct Race {
    /// On the simulation's clock.
    start: f64,
    lap_start: f64,
    laps: Vec<Time>,
    next_gate: usize,
}

impl Race {
    pub fn starting_at(start: f64) -> Self {
        Self { start, lap_start: start, laps: Vec::with_capacity(LAPS), next_gate: 0 }
    }

    pub fn pass(&mut self, gate: usize, now: f64) -> Option<RaceEvent> {
        // The gate behind is the one that a kart starts at, or backs through.
        let is_behind = (gate + 1) % GATES.len() == self.next_gate;
        if self.is_over() || is_behind {
            return None;
        }
        if gate != self.next_gate {
            return Some(RaceEvent::Missed);
        }
        let time = self.lap_time(now);
        self.next_gate = (gate + 1) % GATES.len();
        if self.next_gate > 0 {
            return Some(RaceEvent::Checkpoint(time));
        }
        self.laps.push(time);
        self.lap_start = now;
        Some(RaceEvent::Lap { number: self.laps.len(), time })
    }

    /// Negative during the countdown.
    pub fn elapsed(&self, now: f64) -> f64 {
        now - self.start
    }

    pub fn lap_time(&self, now: f64) -> Time {
        Time((now - self.lap_start).max(0.0))
    }

    pub fn laps(&self) -> &[Time] {
        &self.laps
    }

    pub fn best(&self) -> Option<Time> {
        self.laps.iter().copied().min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub fn total(&self) -> Time {
        Time(self.lap_start - self.start)
    }

    pub fn next_gate(&self) -> usize {
        self.next_gate
    }

    pub fn is_over(&self) -> bool {
        self.laps.len() == LAPS
    }
}
