//! The whole library at once, through its public API, on the mock GL.

mod long_run;
mod nonsense;

/// The seeds of a property test. `PALMLIGHT_SEEDS=FIRST..END` asks for others.
pub(crate) fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(asked) = std::env::var("PALMLIGHT_SEEDS") else {
        // 32-bit ARM runs these under emulation.
        return 0..if cfg!(target_arch = "arm") { 2 } else { usual };
    };
    let (first, end) = asked.split_once("..").expect("FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}
