//! Loading on a thread, in a way that replays.

use super::recording::Question;
use crate::platform::lifecycle::lower_thread_priority;
use crate::{Error, ErrorKind, Frame, Result};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::{fmt, io, panic};

/// As much as the main thread has, so that what loads there loads here.
const STACK_BYTES: usize = 8 << 20;

/// Work that goes on in the background, such as loading a level. In a replay it ends in the frame
/// that it ended in when it was recorded, however long it takes. Headless, it ends at its second poll.
///
/// ```no_run
/// # use palmlight::*;
/// # let mut app = App::open("caves")?;
/// let mut loading = Loading::start(|| Model::load("caves.glb"));
/// while let Some(mut frame) = app.next_frame()? {
///     if let Some(level) = loading.poll(&mut frame)? {
///         println!("{:?}", level?.bounds());
///     }
/// }
/// # Ok::<(), Error>(())
/// ```
pub struct Loading<T> {
    /// `None` once the value has been given out.
    thread: Option<io::Result<JoinHandle<T>>>,
    reported: LoadProgress,
    /// As of the last poll.
    progress: Option<f32>,
}

/// Where the work of a [`Loading`] says how far it has come. Cloning one is cheap.
#[derive(Clone, Debug)]
pub struct LoadProgress {
    /// The bits of an `f32` that is not negative, which are ordered as it is.
    share: Arc<AtomicU32>,
    range: Range<f32>,
}

impl LoadProgress {
    /// Says how much is done, from 0 to 1. It never goes back.
    pub fn set(&self, share: f32) {
        self.share.fetch_max(self.of_whole(share).to_bits(), Relaxed);
    }

    /// The progress of a step that takes this part of the work, such as `0.0..0.8`.
    #[must_use]
    pub fn part(&self, part: Range<f32>) -> Self {
        Self {
            share: self.share.clone(),
            range: self.of_whole(part.start)..self.of_whole(part.end),
        }
    }

    fn of_whole(&self, share: f32) -> f32 {
        let share = if share > 0.0 { share.min(1.0) } else { 0.0 };
        self.range.start * (1.0 - share) + self.range.end * share
    }
}

impl<T: Send + 'static> Loading<T> {
    /// Starts the work on a thread that gives way to the game's. If the `Loading` is dropped, the work
    /// runs to its end, and its value is dropped.
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::start_with_progress(|_| work())
    }

    /// As [`Loading::start`], for work that says how far it has come.
    pub fn start_with_progress(work: impl FnOnce(LoadProgress) -> T + Send + 'static) -> Self {
        let reported = LoadProgress { share: Arc::default(), range: 0.0..1.0 };
        let progress = reported.clone();
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
            lower_thread_priority();
            work(progress)
        });
        Self { thread: Some(thread), reported, progress: None }
    }

    /// Gives the work's value, once, when it has ended. Call it once in each frame. It fails if the
    /// system gave no thread, and a panic of the work goes on from here.
    pub fn poll(&mut self, frame: &mut Frame) -> Result<Option<T>> {
        let Some(thread) = &self.thread else { return Ok(None) };
        let repeatable = (0.0, self.progress.is_some());
        let is_headless = frame.app.display().is_headless();
        let is_finished = thread.as_ref().map_or(true, JoinHandle::is_finished);
        let now = if is_headless {
            repeatable
        } else {
            (f32::from_bits(self.reported.share.load(Relaxed)), is_finished)
        };
        let (share, has_ended) = frame
            .app
            .record_replay
            .ask_progress(Question::Loading, &mut || Ok(now))?
            .unwrap_or(repeatable);
        self.progress = Some(if has_ended { 1.0 } else { share });
        let Some(thread) = self.thread.take_if(|_| has_ended) else { return Ok(None) };
        let thread = thread.map_err(|error| {
            Error::new(
                ErrorKind::Io,
                format!("cannot start a thread to load on: {error}"),
                "free some memory",
            )
        })?;
        Ok(Some(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))))
    }

    /// How far the work had come at the last poll, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.progress.unwrap_or_default()
    }
}

impl<T> fmt::Debug for Loading<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loading").field("progress", &self.progress).finish_non_exhaustive()
    }
}
