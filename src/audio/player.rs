//! Sound with no display.

use super::{Audio, Destination, Voice};
use crate::{Error, ErrorKind, Result};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

/// An [`Audio`] for a tool or a test that has no [`App`](crate::App). Unlike a game, it fails if it
/// cannot be heard.
///
/// ```no_run
/// use palmlight::audio::Player;
///
/// let mut player = Player::to_card()?;
/// let song = player.audio().music("song.ogg")?.with_looping(false).id();
/// while player.audio().is_playing(song) {
///     player.advance(0.05)?;
/// }
/// player.finish()?;
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Debug)]
pub struct Player {
    audio: Audio,
    /// With a card, when the time that has been played is up.
    due: Option<Instant>,
}

impl Player {
    /// Opens the sound card.
    pub fn to_card() -> Result<Self> {
        let mut audio = Audio::new(Destination::Card)?;
        audio.open_card()?;
        if let Some(output) = audio.output.as_ref().filter(|output| !output.is_heard()) {
            let silent = || {
                Error::new(
                    ErrorKind::Io,
                    "the sound card does not answer",
                    "stop the program that has it",
                )
            };
            return Err(output.take_fault().unwrap_or_else(silent));
        }
        Ok(Self { audio, due: Some(Instant::now()) })
    }

    /// Begins a 16-bit stereo WAV file, at 44,100 samples a second. It appears once it is finished.
    pub fn to_file(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { audio: Audio::new(Destination::File(path.as_ref()))?, due: None })
    }

    /// What is playing.
    pub fn audio(&mut self) -> &mut Audio {
        &mut self.audio
    }

    /// Plays for so many seconds, up to an hour. Only a card makes it wait.
    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        let seconds = super::within(seconds, 0.0, 3600.0);
        self.audio.advance(seconds)?;
        if let Some(due) = &mut self.due {
            *due += Duration::from_secs_f32(seconds);
            thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        self.audio.output.as_ref().and_then(|output| output.take_fault()).map_or(Ok(()), Err)
    }

    /// Lets the card catch up with the sounds that have ended, or completes the file.
    pub fn finish(mut self) -> Result<()> {
        let is_ending = |voice: &Voice| {
            voice.is_over
                || !voice.is_looping && voice.position + 0.01 > voice.recording.header().seconds()
        };
        // A card that is stuck is given three seconds.
        for _ in 0..300 {
            if self.due.is_some() && self.audio.voices.iter().any(is_ending) {
                self.advance(0.01)?;
            }
        }
        self.audio.finish()
    }
}
