//! A playing sound, as the game knows it. Its time is the game's own, so a replay reads the same.

use super::mixer::{ChannelControls, Course, Gain};
use super::sound::Recording;
use super::space::{Heard, SoundEmitter};
use crate::NodeId;
use glam::Vec3;
use std::fmt;

/// Names a playing sound. Once that has ended, it names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VoiceId(pub(super) u64);

/// Sounds that share a volume, and pause and stop together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Group {
    /// What [`Audio::play`](super::Audio::play) starts.
    Effects,
    /// What [`Audio::music`](super::Audio::music) starts.
    Music,
}

/// A level that moves in a straight line. The mixer has its own copy, which a long frame does not hold up.
#[derive(Clone, Copy)]
pub(super) struct Fade {
    pub now: f32,
    pub to: f32,
    pub seconds: f32,
    /// Whether the mixer has yet to be told.
    pub is_new: bool,
}

impl Fade {
    fn at(now: f32) -> Self {
        Self { now, to: now, seconds: 0.0, is_new: false }
    }

    fn go(&mut self, to: f32, seconds: f32) {
        let seconds = within(seconds, 0.0, 3600.0);
        *self = Self { now: if seconds == 0.0 { to } else { self.now }, to, seconds, is_new: true };
    }

    fn advance(&mut self, seconds: f32) {
        self.now = if seconds >= self.seconds {
            self.to
        } else {
            self.now + (self.to - self.now) * seconds / self.seconds
        };
        self.seconds = 0f32.max(self.seconds - seconds);
    }

    fn course(&self) -> Option<Course> {
        self.is_new.then(|| Course { to: Gain::of(self.to), micros: (self.seconds * 1e6) as u32 })
    }
}

/// NaN counts as the least.
pub(super) fn within(value: f32, least: f32, most: f32) -> f32 {
    most.min(least.max(value))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mixing {
    /// It keeps time, but has no channel.
    Virtual,
    /// With its channel's key, and what that was last told.
    Mixed(u32, ChannelControls),
    /// The mixer has played it to its end.
    Spent,
}

pub(super) struct Voice {
    pub id: VoiceId,
    pub recording: Recording,
    pub group: Group,
    /// Whether it is music that the next music takes the place of.
    pub is_track: bool,
    pub volume: Fade,
    pub presence: Fade,
    pitch: f32,
    pan: f32,
    reach: f32,
    pub is_looping: bool,
    is_paused: bool,
    pub is_paused_with_group: bool,
    pub emitter: Option<SoundEmitter>,
    /// `None` while its place is unknown.
    heard: Option<Heard>,
    /// In seconds.
    pub position: f64,
    /// How many updates it has seen.
    pub age: u32,
    /// It has ended for the game, though the mixer may be a little behind.
    pub is_over: bool,
    pub mixing: Mixing,
}

impl Voice {
    pub fn new(id: VoiceId, recording: Recording, group: Group) -> Self {
        let is_track = group == Group::Music;
        Self {
            id,
            recording,
            group,
            is_track,
            volume: Fade::at(1.0),
            presence: Fade::at(1.0),
            pitch: 1.0,
            pan: 0.0,
            reach: 5.0,
            is_looping: is_track,
            is_paused: false,
            is_paused_with_group: false,
            emitter: None,
            heard: Some(Heard::PLAINLY),
            position: 0.0,
            age: 0,
            is_over: false,
            mixing: Mixing::Virtual,
        }
    }

    pub fn is_held(&self) -> bool {
        self.is_paused || self.is_paused_with_group
    }

    /// Whether it is waiting to be found in a scene, as one that starts after the drawing has to.
    pub fn is_waiting(&self) -> bool {
        self.heard.is_none()
    }

    pub fn stop(&mut self, seconds: f32) {
        let is_stopping = self.presence.to == 0.0;
        self.presence
            .go(0.0, if is_stopping { seconds.min(self.presence.seconds) } else { seconds });
        self.is_over |= self.presence.seconds == 0.0 || self.is_held();
    }

    pub fn listen(&mut self, seconds: f32) {
        let Some(emitter) = &mut self.emitter else { return };
        // One whose node is nowhere is heard all the same, unless it would go on for ever.
        let is_given_up = self.age > 0 && !self.is_looping;
        self.heard = emitter.hear(self.reach, seconds).or(is_given_up.then_some(Heard::PLAINLY));
        if emitter.is_orphan && self.is_looping && self.presence.to > 0.0 {
            self.stop(0.1);
        }
    }

    /// How loud it is, or is about to be, apart from its group.
    pub fn loudness(&self) -> f32 {
        let [volume, presence] = [self.volume, self.presence].map(|it| it.now.max(it.to));
        volume * presence * self.heard.map_or(0.0, |heard| heard.gain)
    }

    pub fn controls(&self, group_volume: f32) -> ChannelControls {
        let heard = self.heard.unwrap_or(Heard::PLAINLY);
        let (gain, pan) = (group_volume * heard.gain, within(self.pan + heard.pan, -1.0, 1.0));
        ChannelControls {
            sides: [1.0 - pan, 1.0 + pan].map(|side| Gain::of(gain * side.min(1.0))),
            pitch: Gain::of(self.pitch * heard.pitch),
            is_looping: self.is_looping,
            is_paused: self.is_held(),
            volume: self.volume.course(),
            presence: self.presence.course(),
        }
    }

    pub fn advance(&mut self, seconds: f32) {
        self.age = self.age.saturating_add(1);
        if self.is_held() || self.is_waiting() {
            return self.is_over |= self.presence.to == 0.0;
        }
        self.volume.advance(seconds);
        self.presence.advance(seconds);
        self.position += f64::from(seconds * self.pitch);
        let duration = self.recording.header().seconds();
        if self.position >= duration && self.is_looping && !self.is_over {
            self.position %= duration;
        }
        self.is_over |= self.position >= duration || self.presence.now.max(self.presence.to) == 0.0;
    }
}

/// Changes a playing sound, without a click. The `with_` calls suit one that has just been started.
/// If the sound has ended, they do nothing.
pub struct VoiceMut<'a> {
    pub(super) id: VoiceId,
    pub(super) voice: Option<&'a mut Voice>,
}

#[allow(clippy::return_self_not_must_use, reason = "the sound plays whether or not this is kept")]
impl VoiceMut<'_> {
    fn change(&mut self, change: impl FnOnce(&mut Voice)) -> &mut Self {
        self.voice.as_deref_mut().map(change);
        self
    }

    fn with(mut self, change: impl FnOnce(&mut Voice)) -> Self {
        self.change(change);
        self
    }

    /// Its name, for [`Audio::voice_mut`](super::Audio::voice_mut).
    pub fn id(&self) -> VoiceId {
        self.id
    }

    /// As [`set_volume`](Self::set_volume).
    pub fn with_volume(mut self, volume: f32) -> Self {
        self.set_volume(volume);
        self
    }

    /// As [`set_pitch`](Self::set_pitch).
    pub fn with_pitch(mut self, pitch: f32) -> Self {
        self.set_pitch(pitch);
        self
    }

    /// As [`set_pan`](Self::set_pan).
    pub fn with_pan(mut self, pan: f32) -> Self {
        self.set_pan(pan);
        self
    }

    /// As [`set_looping`](Self::set_looping).
    pub fn with_looping(self, is_looping: bool) -> Self {
        self.with(|voice| voice.is_looping = is_looping)
    }

    /// Fades it in over so many seconds. Music that it takes the place of fades out meanwhile.
    pub fn with_fade(self, seconds: f32) -> Self {
        self.with(|voice| {
            if voice.age == 0 && voice.presence.to > 0.0 {
                voice.presence.now = 0.0;
                voice.presence.go(1.0, seconds);
            }
        })
    }

    /// Puts it in another group.
    pub fn with_group(self, group: Group) -> Self {
        self.with(|voice| voice.group = group)
    }

    /// Sets how far it carries at its full volume, which starts at 5 metres. Twice as far away, it
    /// has half.
    pub fn with_reach(self, metres: f32) -> Self {
        self.with(|voice| voice.reach = within(metres, 0.001, 1e9))
    }

    /// Makes it follow a node. If that is removed, a loop stops, and another sound plays out where
    /// it was last drawn.
    pub fn at(self, node: NodeId) -> Self {
        self.with(|voice| {
            voice.emitter = Some(SoundEmitter::new(Some(node), None, voice.emitter.take()))
        })
    }

    /// Puts it at a point of the world.
    pub fn at_point(self, point: Vec3) -> Self {
        self.with(|voice| {
            voice.emitter = Some(SoundEmitter::new(None, Some(point), voice.emitter.take()))
        })
    }

    /// Scales its samples, from 0 to 4.
    pub fn set_volume(&mut self, volume: f32) -> &mut Self {
        self.fade_to(volume, 0.0)
    }

    /// Takes its volume there over so many seconds.
    pub fn fade_to(&mut self, volume: f32, seconds: f32) -> &mut Self {
        self.change(|voice| voice.volume.go(within(volume, 0.0, 4.0), seconds))
    }

    /// Scales its speed, from 1/16 to 4: 2 is an octave up.
    pub fn set_pitch(&mut self, pitch: f32) -> &mut Self {
        self.change(|voice| {
            voice.pitch = if pitch.is_nan() { 1.0 } else { pitch.clamp(0.0625, 4.0) }
        })
    }

    /// Turns the right down towards -1, or the left towards 1.
    pub fn set_pan(&mut self, pan: f32) -> &mut Self {
        self.change(|voice| voice.pan = if pan.is_nan() { 0.0 } else { pan.clamp(-1.0, 1.0) })
    }

    /// Sets whether it starts again at its end, as music does unless it is told not to.
    pub fn set_looping(&mut self, is_looping: bool) -> &mut Self {
        self.change(|voice| voice.is_looping = is_looping)
    }

    /// Holds it where it is.
    pub fn pause(&mut self) -> &mut Self {
        self.change(|voice| voice.is_paused = true)
    }

    /// Lets it go on, also if its group was paused.
    pub fn resume(&mut self) -> &mut Self {
        self.change(|voice| (voice.is_paused, voice.is_paused_with_group) = (false, false))
    }

    /// Ends it.
    pub fn stop(&mut self) {
        self.fade_out(0.0);
    }

    /// Ends it after a fade of so many seconds.
    pub fn fade_out(&mut self, seconds: f32) {
        self.change(|voice| voice.stop(seconds));
    }
}

impl fmt::Debug for VoiceMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("VoiceMut").field(&self.id).finish()
    }
}
