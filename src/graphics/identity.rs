//! How the renderer tells assets apart and learns that one was dropped, with no global counter.

use std::sync::{Arc, Weak};

/// Unique to its owner: a clone is a different identity.
#[derive(Debug, Default)]
pub(crate) struct Identity(Arc<()>);

impl Clone for Identity {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Identity {
    /// No other identity has this key while this one, or a watcher of it, exists.
    pub fn key(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    pub fn watch(&self) -> Watcher {
        Watcher(Arc::downgrade(&self.0))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Watcher(Weak<()>);

impl Watcher {
    pub fn is_dropped(&self) -> bool {
        self.0.strong_count() == 0
    }
}
