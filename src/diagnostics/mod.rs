//! Budgets, explanations and warnings. They read a scene or a frame, and never steer it.

mod budget;
mod cost_report;
mod describe;
mod diagnosis;
mod explain;
mod profile;
mod warnings;

pub(crate) use budget::Cost;
pub use diagnosis::Diagnosis;
pub use explain::Unseen;
pub use profile::Profile;
pub(crate) use warnings::Warnings;
