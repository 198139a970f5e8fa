//! Reads the input as a glTF or a GLB.

#![no_main]

#[path = "../../tests/import/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Anything else would be read as OBJ.
    if (bytes.starts_with(b"{") || bytes.starts_with(b"glTF"))
        && let Ok(model) = palmlight::Model::from_bytes(bytes)
    {
        exercise::exercise(&model);
    }
});
