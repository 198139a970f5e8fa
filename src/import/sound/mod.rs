//! Reads sound files, whole or as a stream.

#[cfg_attr(
    not(any(feature = "wav", feature = "vorbis", feature = "flac", feature = "mp3")),
    path = "no_decoder.rs"
)]
mod decoder;
#[cfg(feature = "wav")]
mod riff;
mod source;

use super::{Loader, damaged, switched_off};
use crate::{Error, ErrorKind, Result};
pub(crate) use decoder::Decoder;
use source::Format;
pub(crate) use source::SoundSource;

const RATES: std::ops::RangeInclusive<u32> = 1000..=192_000;
/// In seconds: what is held in memory, and what is streamed.
pub(crate) const LONGEST_SOUND: u64 = 10 * 60;
const LONGEST_MUSIC: u64 = 4 * 60 * 60;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    pub rate: u32,
    pub frames: u64,
}

pub(crate) fn checked_rate(rate: u32) -> Result<u32> {
    if RATES.contains(&rate) {
        return Ok(rate);
    }
    let cause = format!("a sound cannot have {rate} samples a second");
    Err(Error::argument(cause, format!("give a rate from {} to {}", RATES.start(), RATES.end())))
}

/// `most` is in seconds.
pub(crate) fn check_length(Header { rate, frames }: Header, most: u64) -> Result<()> {
    let seconds = frames.div_ceil(rate.into());
    if seconds <= most {
        return Ok(());
    }
    let cause =
        format!("it lasts {} minutes, past the limit of {}", seconds.div_ceil(60), most / 60);
    let remedy = if seconds <= LONGEST_MUSIC {
        "stream it from a file, as `Music`"
    } else {
        "export it again, or shorten it"
    };
    Err(Error::new(ErrorKind::TooLarge, cause, remedy))
}

impl SoundSource {
    #[allow(dead_code, reason = "a build with every format has no use for it")]
    fn lacks_feature(&self) -> Error {
        switched_off(match self.format {
            Format::Wav => "wav",
            Format::Vorbis => "vorbis",
            Format::Flac => "flac",
            Format::Mp3 => "mp3",
        })
    }

    fn survey(&self, most_seconds: u64) -> Result<Header> {
        let decoder = Decoder::new(self)?;
        check_length(
            Header { rate: decoder.rate, frames: decoder.claimed_frames.unwrap_or(0) },
            LONGEST_MUSIC,
        )?;
        match decoder.survey()? {
            Header { frames: 0, .. } => Err(damaged("the sound has no samples")),
            header => check_length(header, most_seconds).map(|()| header),
        }
    }

    pub fn survey_as_music(&self) -> Result<Header> {
        self.survey(LONGEST_MUSIC)
    }

    /// The rate, and the samples of each of one or two channels.
    pub fn decode(&self, loader: &Loader) -> Result<(u32, Vec<Vec<i16>>)> {
        let (Header { rate, frames }, mut decoder) =
            (self.survey(LONGEST_SOUND)?, Decoder::new(self)?);
        let (frames, channels) = (frames as usize, 1 + usize::from(decoder.is_stereo()));
        let mut budget = loader.budget();
        budget.reserve_for::<i16>(frames * channels).map_err(|error| {
            Error::new(
                error.kind(),
                error.reason(),
                "stream it as `Music`, or make it shorter or mono",
            )
        })?;
        let mut planes = Vec::from_iter((0..channels).map(|_| Vec::with_capacity(frames)));
        let mut decoded = 0;
        while let Some(packet) = decoder.next()? {
            decoded += packet[0].len();
            if decoded > frames + rate as usize {
                return Err(damaged("the sound is longer than its file says"));
            }
            for (plane, more) in planes.iter_mut().zip(packet) {
                plane.extend(more.iter().take(frames - plane.len()));
            }
        }
        if decoded == 0 { Err(damaged("the sound has no samples")) } else { Ok((rate, planes)) }
    }
}

/// Folds surround sound into its first two planes. `speakers` has a bit for each, as a WAV's mask does.
#[allow(dead_code, reason = "a build with no format has no use for it")]
fn downmix(planes: &mut [Vec<i16>], speakers: u64) -> &[Vec<i16>] {
    if planes.len() <= 2 {
        return planes;
    }
    // In tenths, for the left and the right.
    let shares = (0..64).filter(|bit| speakers >> bit & 1 == 1).map(|bit| match bit {
        0 => [10, 0],
        1 => [0, 10],
        3 => [0, 0],
        4 | 6 | 9 => [7, 0],
        5 | 7 | 10 => [0, 7],
        _ => [7, 7],
    });
    let shares = smallvec::SmallVec::<[[i32; 2]; 8]>::from_iter(shares);
    let whole =
        [0, 1].map(|side| shares.iter().map(|it| it[side]).sum()).into_iter().fold(10, i32::max);
    for at in 0..planes[0].len() {
        let sum = |side: usize| {
            planes
                .iter()
                .zip(&shares)
                .map(|(plane, it)| i32::from(plane[at]) * it[side])
                .sum::<i32>()
        };
        [planes[0][at], planes[1][at]] = [0, 1].map(|side| (sum(side) / whole) as i16);
    }
    &planes[..2]
}
