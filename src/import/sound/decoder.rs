//! Decodes a sound a packet at a time, through symphonia.

use super::source::{Format, SoundSource, cut, unsupported};
use super::{Header, downmix};
use crate::import::files::unreadable;
use crate::import::{damaged, too_large};
use crate::{Error, ErrorKind, Result};
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::packet::Packet;
use symphonia::default::{formats, get_codecs};

impl MediaSource for SoundSource {
    /// Given the chance, the MP3 reader guesses a length, and cuts the sound off there.
    fn is_seekable(&self) -> bool {
        self.format != Format::Mp3
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length())
    }
}

fn incomplete() -> Error {
    damaged("the sound is damaged: a part of it is missing")
}

fn joined() -> Error {
    unsupported("several files, one after another")
}

fn explained(failure: Failure) -> Error {
    match failure {
        Failure::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => cut(),
        Failure::IoError(error) if error.raw_os_error().is_some() => unreadable(error),
        Failure::SeekError(_) => cut(),
        Failure::Unsupported(what) => unsupported(&format!("of a rare kind ({what})")),
        Failure::LimitError(what) => too_large(what),
        Failure::ResetRequired => joined(),
        other => damaged(format!("the sound is damaged: {other}")),
    }
}

pub(crate) struct Decoder {
    source: SoundSource,
    reader: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    pub rate: u32,
    /// A bit for each speaker, as in a WAV file's mask.
    speakers: u64,
    planes: Vec<Vec<i16>>,
    /// As the file gives it.
    pub claimed_frames: Option<u64>,
    frames: u64,
    /// The latest that the next packet can begin.
    next_start: Option<i64>,
}

impl Decoder {
    pub fn new(source: &SoundSource) -> Result<Self> {
        let stream = MediaSourceStream::new(Box::new(source.clone()), Default::default());
        #[allow(unused_mut, unused_assignments, reason = "a build may lack WAV, or have only that")]
        let (options, mut true_frames) = (Default::default(), None);
        let reader: Box<dyn FormatReader> = match source.format {
            #[cfg(feature = "wav")]
            Format::Wav => {
                true_frames = super::riff::check(source)?;
                Box::new(formats::WavReader::try_new(stream, options).map_err(explained)?)
            }
            #[cfg(feature = "vorbis")]
            Format::Vorbis => {
                Box::new(formats::OggReader::try_new(stream, options).map_err(explained)?)
            }
            #[cfg(feature = "flac")]
            Format::Flac => {
                Box::new(formats::FlacReader::try_new(stream, options).map_err(explained)?)
            }
            #[cfg(feature = "mp3")]
            Format::Mp3 => {
                Box::new(formats::MpaReader::try_new(stream, options).map_err(explained)?)
            }
            #[allow(unreachable_patterns, reason = "a build may have every format")]
            _ => return Err(source.lacks_feature()),
        };
        let track = reader.default_track(TrackType::Audio);
        let Some((track, codec)) =
            track.and_then(|it| Some((it, it.codec_params.as_ref()?.audio()?)))
        else {
            return Err(damaged("the file holds no sound"));
        };
        let rate = super::checked_rate(codec.sample_rate.unwrap_or_default())
            .map_err(|it| damaged(it.reason()))?;
        let speakers = match &codec.channels {
            Some(Channels::Positioned(positions)) => positions.bits(),
            Some(other) => u64::MAX.unbounded_shr(64u32.saturating_sub(other.count() as u32)),
            None => 0,
        };
        if !(1..=8).contains(&speakers.count_ones()) {
            return Err(unsupported(&format!("in {} channels", speakers.count_ones())));
        }
        // Symphonia 0.6 gets these wrong.
        if source.format == Format::Vorbis && speakers.count_ones() > 2 {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "Vorbis in more than two channels cannot be read",
                "mix it down to stereo",
            ));
        }
        let codec = get_codecs()
            .make_audio_decoder(codec, &AudioDecoderOptions::default())
            .map_err(explained)?;
        // A recording of a broadcast starts late, and Ogg counts from zero.
        let start =
            if source.format == Format::Vorbis { track.start_ts.get().max(0) as u64 } else { 0 };
        let (track, claimed_frames) = (
            track.id,
            true_frames.or(track.num_frames).filter(|&end| end > start).map(|end| end - start),
        );
        Ok(Self {
            source: source.clone(),
            reader,
            codec,
            track,
            rate,
            speakers,
            planes: Vec::new(),
            claimed_frames,
            frames: 0,
            next_start: None,
        })
    }

    pub fn is_stereo(&self) -> bool {
        self.speakers.count_ones() > 1
    }

    fn packet(&mut self) -> Result<Option<Packet>> {
        if self.source.format == Format::Wav
            && self.claimed_frames.is_some_and(|it| self.frames >= it)
        {
            return Ok(None);
        }
        loop {
            match self.reader.next_packet().map_err(explained)? {
                Some(packet) if packet.track_id != self.track => {}
                // The reader skips a damaged page without a word.
                Some(packet) if self.source.format == Format::Vorbis => {
                    let (start, length) = (
                        packet.pts.get(),
                        packet.dur.get() + packet.trim_start.get() + packet.trim_end.get(),
                    );
                    let due = self.next_start.replace(start.saturating_add_unsigned(length + 1024));
                    return if due.is_some_and(|due| start > due) {
                        Err(incomplete())
                    } else {
                        Ok(Some(packet))
                    };
                }
                packet => return Ok(packet),
            }
        }
    }

    /// The next samples of each of one or two channels, or `None` after the last.
    pub fn next(&mut self) -> Result<Option<&[Vec<i16>]>> {
        let Some(packet) = self.packet()? else {
            // A damaged page or frame is skipped without a word, so only the count tells.
            let lost = self.claimed_frames.map_or(0, |claimed| claimed.saturating_sub(self.frames));
            return match self.source.format {
                Format::Vorbis if lost > 128 => Err(incomplete()),
                Format::Flac if lost > 0 => Err(damaged("the file is cut short, or damaged")),
                Format::Wav | Format::Mp3 if lost > 0 => Err(cut()),
                _ => Ok(None),
            };
        };
        self.codec.decode(&packet).map_err(explained)?.copy_to_vecs_planar(&mut self.planes);
        if self.planes.len() != self.speakers.count_ones() as usize {
            return Err(damaged("the sound's number of channels changes"));
        }
        self.frames += self.planes[0].len() as u64;
        Ok(Some(downmix(&mut self.planes, self.speakers)))
    }

    /// Checks that the end is there, and decodes nothing. Only a file that does not say how long it
    /// is, or an MP3, is read through.
    pub fn survey(mut self) -> Result<Header> {
        let mut frames = 0;
        match (self.source.format, self.claimed_frames) {
            (Format::Vorbis, _) if self.ends_in_another_stream()? => return Err(joined()),
            // Ogg gives its length on its last page, and a WAV's size has been checked.
            (Format::Wav | Format::Vorbis, Some(claimed)) => frames = claimed,
            (Format::Flac, Some(claimed)) => {
                let last =
                    SeekTo::Timestamp { ts: (claimed as i64 - 1).into(), track_id: self.track };
                self.reader.seek(SeekMode::Accurate, last).map_err(|_| cut())?;
                while let Some(packet) = self.packet()? {
                    frames = (packet.pts.get().max(0) as u64).saturating_add(packet.dur.get());
                }
            }
            _ => {
                let (mut last, mut trimmed) = (Box::default(), 0);
                while let Some(packet) = self.packet()? {
                    trimmed += packet.trim_end.get();
                    (frames, last) = (frames + packet.dur.get(), packet.data);
                }
                if trimmed > u64::from(self.rate / 4).max(8192) {
                    return Err(joined());
                }
                if self.source.format == Format::Mp3 && self.ends_in_a_frame_after(&last)? {
                    return Err(cut());
                }
            }
        }
        match self.claimed_frames {
            Some(claimed) if frames < claimed => Err(cut()),
            claimed => Ok(Header { rate: self.rate, frames: claimed.unwrap_or(frames) }),
        }
    }

    /// Each page of an Ogg file has its stream's serial number.
    fn ends_in_another_stream(&self) -> Result<bool> {
        let (tail, serial) = (
            self.source.part(self.source.length().saturating_sub(1 << 16), 1 << 16)?,
            self.source.part(14, 4)?,
        );
        let begins_late = |at: usize| at > 0 || self.source.length() > 1 << 16;
        let mut pages =
            tail.windows(18).enumerate().filter(|(_, page)| page.starts_with(b"OggS\0"));
        Ok(pages.any(|(at, page)| page[14..] != serial || page[5] == 2 && begins_late(at)))
    }

    /// An MP3 need not say how long it is, and its reader drops a part of a frame in silence.
    fn ends_in_a_frame_after(&self, last: &[u8]) -> Result<bool> {
        let tail = self.source.part(self.source.length().saturating_sub(4096), 4096)?;
        let at = tail.windows(last.len().max(1)).rposition(|it| it == last);
        Ok(at.is_some_and(|at| tail.get(at + last.len()) == Some(&0xff)))
    }
}
