//! The mixer. It works in integers, and never allocates, frees, locks or waits: commands come through
//! one ring, and channels that have ended go back through another.

mod channel;
mod limiter;
mod ramp;

use crate::platform::audio::BLOCK;
use channel::Scratch;
pub(super) use channel::{Channel, ChannelControls, Feed};
use limiter::Limiter;
pub(super) use ramp::{Course, Gain};
use rtrb::{Consumer, Producer, RingBuffer};

/// Those that are heard, and those that are fading to make way for them.
const CHANNELS: usize = 64;

#[expect(clippy::large_enum_variant, reason = "the mixer would have to free a box")]
enum Command {
    Start(Channel),
    Set(u32, ChannelControls),
    FadeOut(u32),
}

pub(super) struct Mixer {
    commands: Consumer<Command>,
    ended: Producer<Channel>,
    channels: Vec<Channel>,
    scratch: Box<Scratch>,
    limiter: Limiter,
}

/// The game's end of a mixer. A call that is refused can be made again later.
pub(super) struct Remote {
    commands: Producer<Command>,
    ended: Consumer<Channel>,
    /// The channels that have been sent and have not come back.
    pub lent: usize,
}

impl Mixer {
    pub fn new() -> (Self, Remote) {
        let ((send, commands), (ended, take)) =
            (RingBuffer::new(2 * CHANNELS), RingBuffer::new(CHANNELS));
        let (channels, scratch, limiter) =
            (Vec::with_capacity(CHANNELS), Scratch::new(), Limiter::new());
        (
            Self { commands, ended, channels, scratch, limiter },
            Remote { commands: send, ended: take, lent: 0 },
        )
    }

    pub fn fill(&mut self, rate: u32, out: &mut [[i16; 2]]) {
        for _ in 0..self.commands.slots() {
            let channels = &mut self.channels;
            match self.commands.pop() {
                Ok(Command::Start(channel)) => channels.push(channel),
                Ok(Command::Set(key, controls)) => {
                    channels.iter_mut().filter(|it| it.key == key).for_each(|it| it.set(controls))
                }
                Ok(Command::FadeOut(key)) => {
                    channels.iter_mut().filter(|it| it.key == key).for_each(Channel::fade_out)
                }
                Err(_) => {}
            }
        }
        for out in out.chunks_mut(BLOCK) {
            let (mut buses, micros) =
                ([[0; BLOCK]; 2], (out.len() as u32 * 1_000_000 + rate / 2) / rate);
            let mut buses = buses.each_mut().map(|bus| &mut bus[..out.len()]);
            for channel in &mut self.channels {
                channel.mix((rate, micros), &mut self.scratch, &mut buses);
            }
            self.limiter.limit(buses.map(|bus| &*bus), out);
            for channel in self.channels.extract_if(.., |channel| channel.has_ended()) {
                // There is room for all that were lent.
                self.ended.push(channel).ok();
            }
        }
    }
}

impl Remote {
    pub fn can_start(&self) -> bool {
        self.lent < CHANNELS && !self.commands.is_full()
    }

    /// Follows `can_start`.
    pub fn start(&mut self, channel: Channel) {
        self.lent += usize::from(self.commands.push(Command::Start(channel)).is_ok());
    }

    pub fn set(&mut self, key: u32, controls: ChannelControls) -> bool {
        self.commands.push(Command::Set(key, controls)).is_ok()
    }

    pub fn fade_out(&mut self, key: u32) -> bool {
        self.commands.push(Command::FadeOut(key)).is_ok()
    }

    /// The key of a channel that has ended. Its memory is freed here.
    pub fn take_ended(&mut self) -> Option<u32> {
        let key = self.ended.pop().ok()?.key;
        self.lent -= 1;
        Some(key)
    }
}
