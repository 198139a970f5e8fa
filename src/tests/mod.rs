//! The whole library at once, through its public API, on the mock GL.

mod long_run;
mod nonsense;
