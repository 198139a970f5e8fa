//! Writes the mix as a 16-bit stereo WAV file.

use crate::platform::audio::USUAL_RATE;
use crate::platform::storage::unwritable;
use crate::{FileKind, OutputFile, Result};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

/// What the header says while the length is unknown, as it stays in a pipe.
const UNKNOWN: u32 = u32::MAX;
const HEADER_BYTES: u32 = 36;

pub(super) struct WavFile {
    path: PathBuf,
    output: OutputFile,
    bytes: u32,
}

fn header(bytes: u32) -> Vec<u8> {
    // The format's length, PCM in two channels, the rate, bytes a second, and the sizes of a frame and a sample.
    let format = [16, 1 | 2 << 16, USUAL_RATE, USUAL_RATE * 4, 4 | 16 << 16].map(u32::to_le_bytes);
    let whole = bytes.saturating_add(HEADER_BYTES).to_le_bytes();
    [b"RIFF".as_slice(), &whole, b"WAVEfmt ", format.as_flattened(), b"data", &bytes.to_le_bytes()]
        .concat()
}

impl WavFile {
    pub fn create(path: &Path) -> Result<Self> {
        let mut output = OutputFile::create(path, FileKind::WAV)?;
        output.file().write_all(&header(UNKNOWN)).map_err(|error| unwritable(path, &error))?;
        Ok(Self { path: path.into(), output, bytes: 0 })
    }

    pub fn write(&mut self, frames: &mut [[i16; 2]]) -> Result<()> {
        frames.as_flattened_mut().iter_mut().for_each(|sample| *sample = sample.to_le());
        let bytes: &[u8] = bytemuck::cast_slice(frames);
        self.bytes = self.bytes.saturating_add(bytes.len() as u32);
        self.output.file().write_all(bytes).map_err(|error| unwritable(&self.path, &error))
    }

    pub fn finish(mut self) -> Result<()> {
        let file = self.output.file();
        if file.metadata().is_ok_and(|it| it.is_file()) {
            file.write_all_at(&header(self.bytes), 0)
                .map_err(|error| unwritable(&self.path, &error))?;
        }
        self.output.commit()
    }
}
