//! Reads the input as a cooked model and as a cooked texture, with its length and checksum put right.

#![no_main]

#[path = "../../tests/import/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(body) = bytes.get(20..) else { return };
    let header = [1, bytes.len() as u32, crc32fast::hash(body)].map(u32::to_le_bytes);
    let file = [b"\x89PLC\r\n\x1a\n", header.as_flattened(), body].concat();
    let loader = palmlight::Loader::new().with_memory_limit(64 << 20);
    if let Ok(model) = loader.model_from_bytes(&file) {
        exercise::exercise(&model);
    }
    if let Ok(texture) = loader.texture_from_bytes(&file)
        && texture.size().max_element() <= 512
    {
        // This decodes it.
        texture.update(0, 0, 1, 1, &[0; 4]).unwrap();
    }
});
