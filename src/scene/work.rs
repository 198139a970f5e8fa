//! What is made over several frames, such as terrain and plants, and the budget that a frame has for it.
//!
//! Work is counted and not timed, so that a headless run repeats. Its unit is about one cycle of a Cortex-A8.

use super::DrawItem;
use std::any::Any;

/// The most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// It is in view, and there is next to nothing to show for it.
    Missing,
    /// An older one is in view in its place.
    Stale,
    /// It is out of view.
    Ahead,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Urgency {
    pub need: Need,
    /// From the camera, in the world's metres.
    pub distance: f32,
}

impl Urgency {
    pub const LEAST: Self = Self { need: Need::Ahead, distance: f32::MAX };

    /// The place and the urgency of the first that has the most.
    pub fn most(all: impl Iterator<Item = Option<Self>>) -> Option<(usize, Self)> {
        let all = all.enumerate().filter_map(|(place, urgency)| Some((place, urgency?)));
        all.reduce(|most, next| if next.1 < most.1 { next } else { most })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WorkBudget {
    spent: u64,
    limit: u64,
}

impl WorkBudget {
    pub const UNLIMITED: Self = Self { spent: 0, limit: u64::MAX };

    /// Sets how far the frame's work may go, for what is made next.
    pub fn allow_for(&mut self, need: Need) {
        self.limit = if need == Need::Ahead { 800_000 } else { 1_400_000 };
    }

    pub fn spend(&mut self, work: usize) {
        self.spent += work as u64;
    }

    pub fn is_spent(&self) -> bool {
        self.spent >= self.limit
    }

    /// For a step that cannot be divided. One that is larger than the budget gets a frame to itself.
    pub fn try_spend(&mut self, work: usize) -> bool {
        let fits = self.spent == 0 || self.spent + work as u64 <= self.limit;
        self.spent += if fits { work as u64 } else { 0 };
        fits
    }
}

/// Makes what the frame's passes have found lacking.
pub(crate) trait Workshop: Any {
    /// That of its next piece, if it has one to make.
    fn urgency(&self) -> Option<Urgency>;

    /// Goes on with that piece, and says whether it is finished.
    fn work(&mut self, budget: &mut WorkBudget) -> bool;

    /// Hands over what it has made, to be uploaded before it is seen.
    fn end_frame(&mut self, made: &mut Vec<DrawItem>);
}
