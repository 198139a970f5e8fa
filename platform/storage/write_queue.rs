//! Writes saves on a thread, since a sync on an SD card can take a second.

use super::SaveFolder;
use crate::{Error, Result};
use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::thread;

/// Those that are being written, for `exit` to wait for.
static BUSY: Mutex<Vec<Arc<Shared>>> = Mutex::new(Vec::new());

fn finish_before_exit(shared: &Arc<Shared>) {
    static REGISTERED: Once = Once::new();
    extern "C" fn wait_for_all() {
        BUSY.lock().iter().for_each(|busy| busy.iter().for_each(|shared| shared.wait()));
    }
    // SAFETY: the function lasts as long as the program.
    REGISTERED.call_once(|| _ = unsafe { libc::atexit(wait_for_all) });
    if let Ok(mut busy) = BUSY.lock() {
        busy.retain(|other| !Arc::ptr_eq(other, shared) && !other.lock().changes.is_empty());
        busy.push(shared.clone());
    }
}

#[derive(Clone)]
pub(crate) struct Change {
    pub name: String,
    /// `None` removes the save.
    pub bytes: Option<Arc<[u8]>>,
    /// Whether the save that is there has to be kept aside.
    pub could_not_load: bool,
}

impl Change {
    pub fn apply(&self, folder: &SaveFolder) -> Result<()> {
        match &self.bytes {
            Some(bytes) => folder.write(&self.name, bytes, self.could_not_load),
            None => folder.remove(&self.name),
        }
    }
}

#[derive(Default)]
struct State {
    /// The first is being written. A thread runs for as long as there are any.
    changes: VecDeque<Change>,
    failure: Option<Error>,
}

#[derive(Default)]
struct Shared(Mutex<State>, Condvar);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait(&self) {
        drop(self.1.wait_while(self.lock(), |state| !state.changes.is_empty()));
    }

    fn drain(&self, folder: &SaveFolder) {
        let mut state = self.lock();
        while let Some(change) = state.changes.front().cloned() {
            drop(state);
            let outcome = change
                .apply(folder)
                .inspect_err(|error| _ = writeln!(io::stderr(), "palmlight: {error}"));
            state = self.lock();
            state.failure = state.failure.take().or(outcome.err());
            state.changes.pop_front();
        }
        self.1.notify_all();
    }
}

#[derive(Default)]
pub(crate) struct WriteQueue(Arc<Shared>);

impl WriteQueue {
    /// It takes the place of a change to the same save that has not begun.
    pub fn push(&self, folder: &SaveFolder, change: Change) {
        let mut state = self.0.lock();
        if let Some(waiting) = state.changes.iter_mut().skip(1).find(|it| it.name == change.name) {
            *waiting = Change {
                could_not_load: waiting.could_not_load || change.could_not_load,
                ..change
            };
            return;
        }
        state.changes.push_back(change);
        if state.changes.len() == 1 {
            drop(state);
            finish_before_exit(&self.0);
            let (shared, own) = (self.0.clone(), folder.clone());
            if thread::Builder::new().spawn(move || shared.drain(&own)).is_err() {
                self.0.drain(folder);
            }
        }
    }

    /// In order.
    pub fn pending(&self) -> Vec<Change> {
        self.0.lock().changes.iter().cloned().collect()
    }

    pub fn wait(&self) {
        self.0.wait();
    }

    /// The first failure since the last call.
    pub fn take_failure(&self) -> Result<()> {
        self.0.lock().failure.take().map_or(Ok(()), Err)
    }
}

impl Drop for WriteQueue {
    fn drop(&mut self) {
        self.wait();
    }
}
