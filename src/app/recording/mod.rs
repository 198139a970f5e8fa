//! Records all that a game is told, and tells it the same again.

mod format;
mod recorder;
mod replay;
#[cfg(test)]
mod tests;

pub(super) use format::Turn;
pub(super) use recorder::Recorder;
pub(super) use replay::Replay;
