//! Streams: a feeder decodes into a ring, and the mixer reads from it.
//!
//! The feeder always goes round again, so that a loop has no gap and can be set or cleared at the last
//! moment. It gives each pass exactly the frames that the header says, so the mixer can count them.

use super::sound::Encoded;
use crate::import::sound::Decoder;
use crate::{Error, ErrorKind, Result};
use rtrb::{Consumer, Producer, RingBuffer};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

/// Short, so that each burst of decoding takes little of a frame.
const NAP: Duration = Duration::from_millis(15);

pub(super) type Ring = Consumer<[i16; 2]>;

pub(super) struct Feeder {
    encoded: Arc<Encoded>,
    ring: Producer<[i16; 2]>,
    decoder: Option<Decoder>,
    /// Decoded, and yet to go into the ring.
    pending: Vec<[i16; 2]>,
    /// The frames of this pass so far.
    decoded: u64,
}

impl Feeder {
    /// The ring holds a second, which outlasts an SD card's stalls.
    pub fn new(encoded: Arc<Encoded>) -> (Self, Ring) {
        let (ring, reader) = RingBuffer::new(encoded.header.rate as usize);
        (Self { encoded, ring, decoder: None, pending: Vec::new(), decoded: 0 }, reader)
    }

    pub fn is_wanted(&self) -> bool {
        !self.ring.is_abandoned()
    }

    /// Decodes until the ring is full.
    pub fn fill(&mut self) -> Result<()> {
        loop {
            let count = self.ring.slots().min(self.pending.len());
            if let Ok(room) = self.ring.write_chunk_uninit(count) {
                room.fill_from_iter(self.pending.drain(..count));
            }
            if !self.pending.is_empty() {
                return Ok(());
            }
            self.decode().map_err(|error| error.about(&self.encoded.name))?;
        }
    }

    fn decode(&mut self) -> Result<()> {
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            none => none.insert(Decoder::new(&self.encoded.source)?),
        };
        let left = usize::try_from(self.encoded.header.frames - self.decoded).unwrap_or(usize::MAX);
        match decoder.next()? {
            Some(planes) => {
                let frames = planes[0].iter().zip(&planes[planes.len() - 1]);
                self.pending.extend(frames.map(|(&left, &right)| [left, right]).take(left));
            }
            None if left <= 1024 => self.pending.resize(left, [0; 2]),
            None => {
                return Err(Error::new(
                    ErrorKind::InvalidData,
                    "the music ends early",
                    "copy the file again",
                ));
            }
        }
        self.decoded += self.pending.len() as u64;
        if self.pending.len() == left {
            (self.decoder, self.decoded) = (None, 0);
        }
        Ok(())
    }

    /// Keeps the ring full for as long as it is read.
    pub fn run(mut self) -> Result<()> {
        while self.is_wanted() {
            self.fill()?;
            thread::sleep(NAP);
        }
        Ok(())
    }
}
