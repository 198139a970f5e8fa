//! Record and replay: stores each frame's input and state hash, and feeds the input back.

mod format;
mod recorder;
mod replay;
#[cfg(test)]
mod tests;

use crate::scene::Digest;
use crate::{Result, Scene};
pub(super) use format::{FrameInput, Outcome, Question};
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

    /// A replay gives the recorded answer, and does not call `answer`.
    pub fn ask(
        &mut self,
        question: Question,
        subject: &str,
        answer: &mut dyn FnMut() -> Outcome,
    ) -> Outcome {
        let outcome = self
            .replay
            .as_mut()
            .map_or_else(answer, |replay| replay.take_answer(question, subject));
        // A game may ask that in each frame.
        let is_usual = question == Question::Failure && outcome.is_ok();
        if let Some(recorder) = self.recorder.as_mut().filter(|_| !is_usual) {
            recorder.add_answer(question, subject, &outcome)?;
        }
        outcome
    }

    /// For the share of some work that is done, and whether it has ended.
    pub fn ask_progress(
        &mut self,
        question: Question,
        answer: &mut dyn FnMut() -> Result<(f32, bool)>,
    ) -> Result<Option<(f32, bool)>> {
        if !self.is_running() {
            return answer().map(Some);
        }
        let mut encoded = || {
            answer().map(|(share, has_ended)| {
                Some([&share.to_le_bytes()[..], &[has_ended.into()]].concat())
            })
        };
        let bytes = self.ask(question, "", &mut encoded)?.unwrap_or_default();
        Ok(bytes.split_first_chunk().map(|(share, rest)| (f32::from_le_bytes(*share), rest == [1])))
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
