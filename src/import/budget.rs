//! Holds one load to limits of memory and work, so that a small file cannot ask for much of either.

use super::too_large;
use crate::platform::memory;
use crate::{Error, ErrorKind, Result};
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The most that a load gets by default, however large the machine.
const DEFAULT_LIMIT: u64 = 512 << 20;
/// A step is about a nanosecond's work on a desktop.
const MAX_STEPS: u64 = 1 << 32;
/// The machine is asked again each time that a load has grown by this much.
const GRANT: u64 = 1 << 20;
/// For the allocator's own needs, and for what is too small to count.
const SLACK: u64 = 2 << 20;

/// The latest grant of each load in progress, which the machine's figures may not show yet.
static OUTSTANDING: AtomicUsize = AtomicUsize::new(0);

pub(super) struct Budget {
    limit: u64,
    /// Whether the game has set that, and not the machine.
    is_chosen: bool,
    bytes: u64,
    /// `bytes` may rise to this before the machine is asked again.
    granted: u64,
    /// Its share of `OUTSTANDING`.
    outstanding: usize,
    steps: u64,
}

/// The limit of a load that starts now. The default leaves a quarter for drawing what is loaded.
pub(super) fn memory_limit(chosen: Option<usize>) -> u64 {
    let available = memory::available();
    chosen.map_or(DEFAULT_LIMIT.min(available / 4 * 3), |chosen| available.min(chosen as u64))
}

impl Budget {
    pub fn new(limit: Option<usize>) -> Self {
        let (chosen, limit) = (limit.map(|limit| limit as u64), memory_limit(limit));
        Self {
            limit,
            is_chosen: chosen == Some(limit),
            bytes: 0,
            granted: GRANT,
            outstanding: 0,
            steps: 0,
        }
    }

    /// Fails if so much more would pass the limit. It spares work that would be refused halfway.
    pub fn check(&self, bytes: u64) -> Result<()> {
        if self.bytes.saturating_add(bytes) > self.limit {
            return Err(past_memory_limit(self.limit, self.is_chosen));
        }
        Ok(())
    }

    /// What it can still have.
    pub fn room(&self) -> usize {
        self.limit.saturating_sub(self.bytes) as usize
    }

    /// To be called before memory is taken.
    pub fn reserve(&mut self, bytes: u64) -> Result<()> {
        self.check(bytes)?;
        if self.bytes + bytes > self.granted {
            self.check_available(bytes + GRANT)?;
        }
        self.bytes += bytes;
        Ok(())
    }

    /// Checks free memory again, since other loads and programs take some while this one runs.
    #[cold]
    fn check_available(&mut self, bytes: u64) -> Result<()> {
        OUTSTANDING.fetch_sub(self.outstanding, Ordering::SeqCst);
        self.outstanding = bytes as usize;
        let others = OUTSTANDING.fetch_add(self.outstanding, Ordering::SeqCst) as u64;
        let left = memory::available().saturating_sub(others + SLACK);
        if bytes > left {
            return Err(past_memory_limit(self.bytes + left, false));
        }
        self.granted = self.bytes + bytes;
        Ok(())
    }

    /// Room for `count` values of `T`.
    pub fn reserve_for<T>(&mut self, count: usize) -> Result<()> {
        self.reserve(count as u64 * size_of::<T>() as u64)
    }

    /// Room for `count` more in a short list that doubles, and is copied as it does.
    pub fn reserve_growth<T>(&mut self, count: usize) -> Result<()> {
        self.reserve_for::<[T; 3]>(count)
    }

    /// Makes room for `more` values in a list that grows through this call alone.
    #[inline]
    pub fn grow<T>(&mut self, list: &mut Vec<T>, more: usize) -> Result<()> {
        let (old, needed) = (list.capacity(), list.len() + more);
        if needed > old {
            let new = needed.max(old + old / 2);
            self.reserve_for::<T>(new)?;
            list.reserve_exact(new - list.len());
            self.release((old * size_of::<T>()) as u64);
        }
        Ok(())
    }

    pub fn push<T>(&mut self, list: &mut Vec<T>, value: T) -> Result<()> {
        self.grow(list, 1).map(|()| list.push(value))
    }

    /// Gives back the room of a list that grew through [`Self::grow`].
    pub fn free<T>(&mut self, list: Vec<T>) {
        self.release((list.capacity() * size_of::<T>()) as u64);
    }

    /// Makes room for one more entry in a map that grows through this call alone.
    pub fn grow_map<K: Eq + Hash, V>(&mut self, map: &mut FxHashMap<K, V>) -> Result<()> {
        let old = map.capacity();
        if map.len() == old {
            self.reserve(table_bytes::<(K, V)>(old + 1))?;
            map.reserve(1);
            self.release(table_bytes::<(K, V)>(old));
        }
        Ok(())
    }

    pub fn free_map<K, V>(&mut self, map: FxHashMap<K, V>) {
        self.release(table_bytes::<(K, V)>(map.capacity()));
    }

    /// Gives back what was reserved for a while.
    pub fn release(&mut self, bytes: u64) {
        let bytes = bytes.min(self.bytes);
        (self.bytes, self.granted) = (self.bytes - bytes, self.granted - bytes);
    }

    /// For work that takes no memory and that a file can ask for again and again.
    pub fn spend(&mut self, steps: u64, on: &str) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS {
            return Err(too_large(format!("its {on} are past the limit of work for one model")));
        }
        Ok(())
    }
}

impl Drop for Budget {
    fn drop(&mut self) {
        OUTSTANDING.fetch_sub(self.outstanding, Ordering::SeqCst);
    }
}

/// A hash table has a power of two of buckets, at most seven eighths full, and a byte more for each.
fn table_bytes<T>(entries: usize) -> u64 {
    let buckets = match entries as u64 {
        0 => 0,
        entries => (entries * 8 / 7 + u64::from(entries < 8)).next_power_of_two().max(4),
    };
    buckets * (size_of::<T>() as u64 + 1)
}

pub(super) fn past_memory_limit(limit: u64, is_chosen: bool) -> Error {
    let (shift, unit) = match limit {
        ..4096 => (0, "bytes"),
        4096..4_194_304 => (10, "KiB"),
        _ => (20, "MiB"),
    };
    let cause = format!("loading it is past the memory limit of {} {unit}", limit >> shift);
    let other = if is_chosen || limit >= DEFAULT_LIMIT {
        "raise the `Loader`'s limit"
    } else {
        "free some memory"
    };
    let remedy = format!("use smaller images, fewer triangles or fewer nodes, or {other}");
    Error::new(ErrorKind::TooLarge, cause, remedy)
}
