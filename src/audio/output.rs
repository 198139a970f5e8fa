//! Where the mix goes: to the sound card, or into a WAV file in step with the frames.

use super::mixer::{Mixer, Remote};
use super::stream::Feeder;
use super::wav::WavFile;
use crate::platform::audio::{self, SoundCard, USUAL_RATE};
use crate::{Error, Result};
use std::io::Write;
use std::sync::mpsc::{self, Receiver, Sender};

/// The most that is mixed between two fills of the streams, whose rings it must not drain.
const CHUNK: usize = 2048;

pub(super) struct Output {
    pub remote: Remote,
    sink: Sink,
    /// What has gone wrong with the card or a stream.
    faults: (Sender<Error>, Receiver<Error>),
}

#[allow(clippy::large_enum_variant, reason = "a game has one")]
enum Sink {
    Card(SoundCard),
    /// With the part of a frame that is still owed.
    File(Mixer, WavFile, Vec<Feeder>, f64),
}

pub(super) fn complain(error: &Error) {
    // Unlike `eprintln!`, this does not end the game when nobody reads.
    writeln!(std::io::stderr(), "palmlight: the game goes on without this sound: {error}").ok();
}

impl Output {
    pub fn to_card() -> Result<Self> {
        let ((mut mixer, remote), faults) = (Mixer::new(), mpsc::channel());
        let report = faults.0.clone();
        let card = SoundCard::start(
            move |rate, out| mixer.fill(rate, out),
            move |error| _ = report.send(error),
        )?;
        Ok(Self { remote, sink: Sink::Card(card), faults })
    }

    pub fn to_file(file: WavFile) -> Self {
        let (mixer, remote) = Mixer::new();
        Self { remote, sink: Sink::File(mixer, file, Vec::new(), 0.0), faults: mpsc::channel() }
    }

    /// It waits for the first try at a card.
    pub fn is_heard(&self) -> bool {
        !matches!(&self.sink, Sink::Card(card) if !card.wait_until_open())
    }

    pub fn take_fault(&self) -> Option<Error> {
        self.faults.1.try_recv().ok()
    }

    pub fn feed(&mut self, feeder: Feeder) {
        let report = self.faults.0.clone();
        match &mut self.sink {
            Sink::File(_, _, feeders, _) => feeders.push(feeder),
            Sink::Card(_) => {
                let spawned =
                    audio::spawn("music", move || feeder.run().map_err(|error| report.send(error)));
                spawned.map_err(|error| self.faults.0.send(error)).ok();
            }
        }
    }

    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        let Sink::File(mixer, file, feeders, owed) = &mut self.sink else { return Ok(()) };
        // A sixtieth of a second is a whole number of frames, but not as an `f32`.
        *owed += (f64::from(seconds) * f64::from(USUAL_RATE) * 1000.0).round() / 1000.0;
        while *owed >= 0.5 {
            feeders.retain_mut(|it| {
                it.is_wanted() && it.fill().map_err(|error| self.faults.0.send(error)).is_ok()
            });
            let chunk = &mut [[0; 2]; CHUNK][..CHUNK.min((*owed + 0.5) as usize)];
            mixer.fill(USUAL_RATE, chunk);
            file.write(chunk)?;
            *owed -= chunk.len() as f64;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self.sink {
            Sink::File(_, file, ..) => file.finish(),
            Sink::Card(_) => Ok(()),
        }
    }
}
