//! Files that Palmlight writes.

mod output;
mod save_folder;
#[cfg(test)]
mod save_tests;
#[cfg(test)]
mod tests;
mod write_queue;

pub(crate) use output::unwritable;
pub use output::{FileKind, OutputFile};
pub(crate) use save_folder::{MAX_SAVE_BYTES, SaveFolder, default_save_folder};
pub(crate) use write_queue::{Change, WriteQueue};
