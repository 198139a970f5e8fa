//! Counts the main memory that assets hold, by the file that each came from.
//!
//! It is global, since any thread can load an asset, and one that is never drawn takes memory too.

use std::path::Path;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

static ACCOUNTS: Mutex<Vec<Weak<Account>>> = Mutex::new(Vec::new());

/// Adds to the total, and gives what it was.
fn add_to_total(bytes: isize) -> isize {
    cfg_select! {
        // Tests run side by side.
        test => {
            thread_local!(static TOTAL: AtomicIsize = const { AtomicIsize::new(0) });
            TOTAL.with(|total| total.fetch_add(bytes, Relaxed))
        }
        _ => {
            static TOTAL: AtomicIsize = AtomicIsize::new(0);
            TOTAL.fetch_add(bytes, Relaxed)
        }
    }
}

pub(crate) fn total() -> u64 {
    add_to_total(0).max(0) as u64
}

/// Each load that still holds memory, with its file.
pub(crate) fn accounts() -> Vec<(Arc<str>, u64)> {
    let accounts = ACCOUNTS.lock().unwrap_or_else(PoisonError::into_inner);
    let open = accounts.iter().filter_map(Weak::upgrade);
    open.map(|it| (it.file.clone(), it.bytes.load(Relaxed).max(0) as u64)).collect()
}

#[derive(Debug)]
pub(crate) struct Account {
    file: Arc<str>,
    bytes: AtomicIsize,
}

impl Account {
    pub fn open(file: &Path) -> Arc<Self> {
        let account = Arc::new(Self { file: file.to_string_lossy().into(), bytes: 0.into() });
        let mut accounts = ACCOUNTS.lock().unwrap_or_else(PoisonError::into_inner);
        if accounts.len() == accounts.capacity() {
            accounts.retain(|it| it.strong_count() > 0);
        }
        accounts.push(Arc::downgrade(&account));
        account
    }
}

/// The memory of one asset, which counts for as long as this lives. A clone counts again.
#[derive(Debug, Default)]
pub(crate) struct Charge {
    bytes: AtomicIsize,
    account: OnceLock<Arc<Account>>,
}

impl Charge {
    pub fn new(bytes: usize) -> Self {
        let charge = Self::default();
        charge.set(bytes);
        charge
    }

    pub fn set(&self, bytes: usize) {
        let more = bytes as isize - self.bytes.swap(bytes as isize, Relaxed);
        if more != 0 {
            add_to_total(more);
            self.account.get().map(|account| account.bytes.fetch_add(more, Relaxed));
        }
    }

    /// What several files share stays with the first.
    pub fn assign(&self, account: &Arc<Account>) {
        if self.account.set(account.clone()).is_ok() {
            account.bytes.fetch_add(self.bytes.load(Relaxed), Relaxed);
        }
    }

    pub fn file(&self) -> Option<&Arc<str>> {
        self.account.get().map(|account| &account.file)
    }
}

impl Clone for Charge {
    fn clone(&self) -> Self {
        let clone = Self { bytes: 0.into(), account: self.account.clone() };
        clone.set(self.bytes.load(Relaxed) as usize);
        clone
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.set(0);
    }
}
