//! What can be played: sounds, which are in memory, and music, which is streamed.

use crate::import::sound::{Header, LONGEST_SOUND, SoundSource, check_length, checked_rate};
use crate::ledger::{Account, Charge};
use crate::{Error, Loader, Result};
use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, iter};

/// A sound that is held in memory, at two bytes a sample. Cloning one is cheap, and any thread can
/// load one.
///
/// ```
/// use palmlight::audio::Sound;
///
/// let beep = Sound::from_fn(0.2, |time| (time * 440.0 * std::f32::consts::TAU).sin() * 0.5)?;
/// assert_eq!(beep.channels(), 1);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone)]
pub struct Sound(Arc<Samples>);

struct Samples {
    rate: u32,
    /// One for each channel, and none of them empty.
    planes: Vec<Vec<i16>>,
    charge: Charge,
}

impl Sound {
    /// Reads a WAV, Ogg Vorbis, FLAC or MP3 file, whatever its name ends in. A relative path is
    /// looked for where [`Model::load`](crate::Model::load) looks.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().sound(path)
    }

    /// Decodes the bytes of such a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Loader::new().sound_from_bytes(bytes)
    }

    /// Takes samples from -1 to 1, at so many a second, in one channel or two. Stereo ones
    /// alternate, from the left.
    pub fn from_samples(rate: u32, channels: usize, samples: &[f32]) -> Result<Self> {
        if !(1..=2).contains(&channels) || !samples.len().is_multiple_of(channels) {
            let cause =
                format!("{} samples cannot be a sound of {channels} channels", samples.len());
            return Err(Error::argument(
                cause,
                "give one channel or two, and as many samples for each",
            ));
        }
        let plane = |channel| samples.iter().copied().skip(channel).step_by(channels);
        Self::of_planes(rate, samples.len() / channels, (0..channels).map(plane))
    }

    /// Makes a mono sound from a function of the time in seconds, at 44,100 samples a second.
    pub fn from_fn(seconds: f32, mut sample: impl FnMut(f32) -> f32) -> Result<Self> {
        let frames = (seconds * 44_100.0).round() as usize;
        Self::of_planes(
            44_100,
            frames,
            iter::once((0..frames).map(|at| sample(at as f32 / 44_100.0))),
        )
    }

    fn of_planes(
        rate: u32,
        frames: usize,
        planes: impl Iterator<Item = impl Iterator<Item = f32>>,
    ) -> Result<Self> {
        check_length(Header { rate: checked_rate(rate)?, frames: frames as u64 }, LONGEST_SOUND)?;
        if frames == 0 {
            return Err(Error::argument("the sound has no samples", "give it a length above zero"));
        }
        let planes = planes
            .map(|plane| plane.map(|it| (it * 32768.0 + 0.5f32.copysign(it)) as i16).collect());
        Ok(Self::new(rate, planes.collect()))
    }

    fn new(rate: u32, planes: Vec<Vec<i16>>) -> Self {
        let charge = Charge::new(planes.iter().map(|it| size_of_val(&it[..])).sum());
        Self(Arc::new(Samples { rate, planes, charge }))
    }

    fn decoded(source: Result<SoundSource>, loader: &Loader) -> Result<Self> {
        let (rate, planes) = source?.decode(loader)?;
        Ok(Self::new(rate, planes))
    }

    /// In seconds.
    pub fn duration(&self) -> f32 {
        self.header().seconds() as f32
    }

    /// Samples a second, in each channel.
    pub fn sample_rate(&self) -> u32 {
        self.0.rate
    }

    /// One or two. A file that has more is folded into two.
    pub fn channels(&self) -> usize {
        self.0.planes.len()
    }

    pub(super) fn planes(&self) -> &[Vec<i16>] {
        &self.0.planes
    }

    pub(super) fn header(&self) -> Header {
        Header { rate: self.0.rate, frames: self.0.planes[0].len() as u64 }
    }
}

impl Header {
    pub(super) fn seconds(self) -> f64 {
        self.frames as f64 / f64::from(self.rate)
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sound").field(&self.header()).finish()
    }
}

impl Loader {
    /// As [`Sound::load`].
    pub fn sound(&self, path: impl AsRef<Path>) -> Result<Sound> {
        let path = path.as_ref();
        let sound = Sound::decoded(SoundSource::open(path), self)
            .map_err(|error| error.about(path.display()))?;
        sound.0.charge.assign(&Account::open(path));
        Ok(sound)
    }

    /// As [`Sound::from_bytes`].
    pub fn sound_from_bytes(&self, bytes: &[u8]) -> Result<Sound> {
        Sound::decoded(SoundSource::of_bytes(bytes.to_vec().into()), self)
    }
}

/// A file that is decoded as it plays, so that its length costs no memory. It keeps the file open.
/// Cloning one is cheap. A [`Sound`] can be made into one, too.
#[derive(Clone)]
pub struct Music(pub(super) Recording);

#[derive(Clone)]
pub(super) enum Recording {
    Held(Sound),
    Streamed(Arc<Encoded>),
}

pub(super) struct Encoded {
    /// For messages.
    pub name: String,
    pub source: SoundSource,
    pub header: Header,
}

impl Music {
    /// Opens a file of a kind that [`Sound::load`] reads, and checks that its end is there.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::of(SoundSource::open(path.as_ref()), path.as_ref().display().to_string())
    }

    /// Keeps the bytes of such a file, as from `include_bytes!(..).as_slice()` or a `Vec`.
    pub fn from_bytes(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self> {
        Self::of(SoundSource::of_bytes(bytes.into()), "music".into())
    }

    fn of(source: Result<SoundSource>, name: String) -> Result<Self> {
        let surveyed = source.and_then(|source| Ok((source.survey_as_music()?, source)));
        let (header, source) = surveyed.map_err(|error| error.about(&name))?;
        Ok(Self(Recording::Streamed(Arc::new(Encoded { name, source, header }))))
    }

    /// In seconds.
    pub fn duration(&self) -> f32 {
        self.0.header().seconds() as f32
    }
}

impl Recording {
    pub fn header(&self) -> Header {
        match self {
            Self::Held(sound) => sound.header(),
            Self::Streamed(encoded) => encoded.header,
        }
    }
}

impl From<Sound> for Music {
    fn from(sound: Sound) -> Self {
        Self(Recording::Held(sound))
    }
}

impl fmt::Debug for Music {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Music").field(&self.0.header()).finish()
    }
}
