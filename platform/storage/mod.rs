//! Files that Palmlight writes.

mod output;
#[cfg(test)]
mod tests;

pub(crate) use output::unwritable;
pub use output::{FileKind, OutputFile};
