//! Holds one load to limits of memory and work, so that a small file cannot ask for much of either.

use super::too_large;
use crate::Result;

/// Half of a 1 GB address space: the rest is for the program, and for what estimates miss.
const MAX_MIB: u64 = 512;
/// A step is about a nanosecond's work on a desktop.
const MAX_STEPS: u64 = 1 << 32;

#[derive(Default)]
pub(super) struct Budget {
    bytes: u64,
    steps: u64,
}

impl Budget {
    /// To be called before memory is taken.
    pub fn reserve(&mut self, bytes: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MAX_MIB << 20 {
            return Err(too_large(format!("loading it is past the memory limit of {MAX_MIB} MiB")));
        }
        Ok(())
    }

    /// Room for `count` values of `T`.
    pub fn reserve_for<T>(&mut self, count: usize) -> Result<()> {
        self.reserve(count as u64 * size_of::<T>() as u64)
    }

    /// Room for `count` more in a list that doubles as it grows.
    pub fn reserve_growth<T>(&mut self, count: usize) -> Result<()> {
        self.reserve_for::<[T; 2]>(count)
    }

    /// Gives back what was reserved for a while.
    pub fn release(&mut self, bytes: u64) {
        self.bytes -= bytes;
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
