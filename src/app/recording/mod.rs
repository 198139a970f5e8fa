//! Record and replay: stores each frame's input and state hash, and feeds the input back.

mod format;
mod recorder;
mod replay;
#[cfg(test)]
mod tests;

use crate::scene::Digest;
use crate::{Result, Scene};
pub(super) use format::FrameInput;
pub(super) use recorder::{RECORDING, Recorder};
pub(super) use replay::Replay;

/// A run's recording and its replay, either of which it may lack.
pub(super) struct RecordReplay {
    pub recorder: Option<Recorder>,
    pub replay: Option<Replay>,
    /// The hash of the scenes that the frame has drawn. `None` between frames.
    state: Option<Digest>,
}

impl RecordReplay {
    pub fn new(recorder: Option<Recorder>, replay: Option<Replay>) -> Self {
        Self { recorder, replay, state: None }
    }

    pub fn is_running(&self) -> bool {
        self.recorder.is_some() || self.replay.is_some()
    }

    /// Whether a replay has frames still to come.
    pub fn goes_on(&self) -> Option<bool> {
        self.replay.as_ref().map(|replay| replay.next().is_some())
    }

    /// A replay replaces the frame input with the recorded one.
    pub fn begin_frame(&mut self, frame_input: &mut FrameInput) -> Result<()> {
        self.state = self.is_running().then_some(Digest::EMPTY);
        self.replay.iter_mut().for_each(|replay| replay.begin_frame(frame_input));
        self.recorder.iter_mut().try_for_each(|recorder| recorder.begin_frame(frame_input))
    }

    pub fn add_scene(&mut self, scene: &Scene) {
        self.state.iter_mut().for_each(|state| state.add_scene(scene));
    }

    /// Does nothing if the frame has been ended, as it has when showing it failed.
    pub fn end_frame(&mut self) -> Result<()> {
        let Some(state) = self.state.take() else { return Ok(()) };
        self.recorder.iter_mut().try_for_each(|recorder| recorder.end_frame(state))?;
        self.replay.iter_mut().try_for_each(|replay| replay.end_frame(state))
    }
}
