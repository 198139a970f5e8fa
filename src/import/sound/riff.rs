//! Checks a WAV file's chunks, which symphonia takes on trust.

use super::source::{SoundSource, cut, unsupported};
use crate::Result;
use crate::import::damaged;

const MOST_CHUNKS: usize = 1000;
/// Symphonia holds a list of tags in memory.
const LARGEST_LIST: u32 = 1 << 20;

/// What ffmpeg and sox write to a pipe, where they cannot know the size.
const UNKNOWN_SIZES: [u32; 2] = [u32::MAX, 0x7fff_f000];

/// Gives the number of frames, if the file's own is not to be believed.
pub(super) fn check(source: &SoundSource) -> Result<Option<u64>> {
    let (mut at, mut frame_bytes) = (12, 0);
    for _ in 0..MOST_CHUNKS {
        let chunk = source.part(at, 48)?;
        let number = |at: usize, bytes: usize| {
            Ok(chunk
                .get(at..at + bytes)
                .ok_or_else(cut)?
                .iter()
                .rfold(0, |sum, &byte| sum << 8 | u32::from(byte)))
        };
        let size: u32 = number(4, 4)?;
        let end = at + 8 + u64::from(size);
        match &chunk[..4] {
            b"data" if end <= source.length() => return Ok(None),
            b"data" if UNKNOWN_SIZES.contains(&size) => {
                return Ok((source.length() - at - 8).checked_div(frame_bytes));
            }
            _ if end > source.length() => return Err(cut()),
            b"LIST" if size > LARGEST_LIST => {
                return Err(unsupported("behind over a megabyte of tags"));
            }
            b"fmt " => {
                let (is_extensible, channels) = (number(8, 2)? == 0xfffe, number(10, 2)?);
                if !(1..=8).contains(&channels) {
                    return Err(unsupported(&format!("in {channels} channels")));
                }
                // ADPCM has under 8 bits a sample, and many frames in a block.
                frame_bytes = u64::from(number(20, 2)? * u32::from(number(22, 2)? >= 8));
                let speakers = if is_extensible { number(28, 4)? } else { 0 };
                if number(12, 4)? == 0 || speakers >> 18 != 0 {
                    return Err(damaged("the WAV file's format is damaged"));
                }
            }
            _ => {}
        }
        at = end + end % 2;
    }
    Err(damaged("the WAV file holds no sound"))
}
