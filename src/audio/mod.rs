//! Sounds, music, and sound in space.
//!
//! [`Frame::audio`](crate::Frame::audio) gives the [`Audio`], which plays a [`Sound`] from memory or
//! streams [`Music`]. Each gives a [`VoiceMut`] to set it up with, and a [`VoiceId`] to find it by later.
//!
//! ```no_run
//! use palmlight::audio::Sound;
//! use palmlight::{App, Key};
//!
//! let (mut app, coin) = (App::open("jukebox")?, Sound::load("coin.ogg")?);
//! app.audio().music("theme.ogg")?.with_fade(2.0);
//! while let Some(mut frame) = app.next_frame()? {
//!     if frame.input().pressed(Key::Space) {
//!         frame.audio().play(&coin).with_pitch(1.1);
//!     }
//! }
//! # Ok::<(), palmlight::Error>(())
//! ```

mod allocation;
mod mixer;
mod output;
mod player;
mod sound;
mod space;
mod stream;
#[cfg(test)]
mod tests;
mod voice;
mod wav;

use crate::{NodeId, Result, Scene, Viewport};
use glam::Affine3;
use output::Output;
pub use player::Player;
use sound::Recording;
pub use sound::{Music, Sound};
use std::fmt;
use std::path::Path;
pub use voice::{Group, VoiceId, VoiceMut};
use voice::{Mixing, Voice, within};
use wav::WavFile;

/// So many are mixed. The rest keep time, and come back when they are among the most audible.
const MOST_HEARD: usize = 24;
const MOST_VOICES: usize = 256;
/// Music that is fading out counts too. Each has a thread and a decoder.
const MOST_TRACKS: usize = 4;

/// Where the mix is to go.
#[derive(Clone, Copy)]
pub(crate) enum Destination<'a> {
    Nowhere,
    Card,
    File(&'a Path),
}

/// All that is playing. What is asked of it takes effect at the end of the frame, and all that it tells
/// follows the game's clock, so that it is the same in a replay and with no sound card.
pub struct Audio {
    /// In the order of their ids.
    voices: Vec<Voice>,
    next_id: u64,
    volumes: [f32; 2],
    master_volume: f32,
    listener: Option<NodeId>,
    output: Option<Output>,
    /// The card is opened for the first sound.
    wants_card: bool,
    next_key: u32,
    /// Kept for its memory.
    ranking: Vec<(f32, usize)>,
}

impl Audio {
    pub(crate) fn new(destination: Destination) -> Result<Self> {
        let file = if let Destination::File(path) = destination {
            Some(WavFile::create(path)?)
        } else {
            None
        };
        Ok(Self {
            voices: Vec::new(),
            next_id: 0,
            volumes: [1.0; 2],
            master_volume: 1.0,
            listener: None,
            output: file.map(Output::to_file),
            wants_card: matches!(destination, Destination::Card),
            next_key: 0,
            ranking: Vec::new(),
        })
    }

    /// Starts a sound, in [`Group::Effects`].
    pub fn play(&mut self, sound: &Sound) -> VoiceMut<'_> {
        self.add(Recording::Held(sound.clone()), Group::Effects)
    }

    /// Opens a file as [`Music::load`] does, and plays it as [`play_music`](Self::play_music) does.
    pub fn music(&mut self, path: impl AsRef<Path>) -> Result<VoiceMut<'_>> {
        Ok(self.play_music(&Music::load(path)?))
    }

    /// Starts music that loops, in [`Group::Music`], in place of any that is playing.
    /// [`with_fade`](VoiceMut::with_fade) makes that a cross-fade.
    pub fn play_music(&mut self, music: &Music) -> VoiceMut<'_> {
        self.add(music.0.clone(), Group::Music)
    }

    fn add(&mut self, recording: Recording, group: Group) -> VoiceMut<'_> {
        if self.voices.capacity() == 0 {
            self.voices.reserve(2 * MOST_VOICES);
            self.ranking.reserve(2 * MOST_VOICES);
        }
        self.next_id += 1;
        let id = VoiceId(self.next_id);
        self.voices.push(Voice::new(id, recording, group));
        VoiceMut { id, voice: self.voices.last_mut() }
    }

    fn place_of(&self, id: VoiceId) -> Option<usize> {
        let place = self.voices.binary_search_by_key(&id.0, |voice| voice.id.0).ok();
        place.filter(|&place| !self.voices[place].is_over)
    }

    /// A sound that was started earlier.
    pub fn voice_mut(&mut self, id: VoiceId) -> VoiceMut<'_> {
        VoiceMut { id, voice: self.place_of(id).map(|place| &mut self.voices[place]) }
    }

    /// Whether a sound has yet to end, be it paused or out of earshot.
    pub fn is_playing(&self, id: VoiceId) -> bool {
        self.place_of(id).is_some()
    }

    /// How many seconds into itself a sound is, until it ends.
    pub fn position(&self, id: VoiceId) -> Option<f32> {
        self.place_of(id).map(|place| self.voices[place].position as f32)
    }

    /// A group's volume.
    pub fn volume(&self, group: Group) -> f32 {
        self.volumes[group as usize]
    }

    /// Scales a group, from 0 to 1.
    pub fn set_volume(&mut self, group: Group, volume: f32) {
        self.volumes[group as usize] = within(volume, 0.0, 1.0);
    }

    /// The volume of everything.
    pub fn master_volume(&self) -> f32 {
        self.master_volume
    }

    /// Scales everything, from 0 to 1.
    pub fn set_master_volume(&mut self, volume: f32) {
        self.master_volume = within(volume, 0.0, 1.0);
    }

    fn members(&mut self, group: Group) -> impl Iterator<Item = &mut Voice> {
        self.voices.iter_mut().filter(move |voice| voice.group == group && !voice.is_over)
    }

    /// Pauses what a group is playing now. Later sounds, such as a pause menu's, play as usual.
    pub fn pause(&mut self, group: Group) {
        self.members(group).for_each(|voice| voice.is_paused_with_group = true);
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&mut self, group: Group) {
        self.members(group).for_each(|voice| voice.is_paused_with_group = false);
    }

    /// Ends all of a group, after a fade of so many seconds.
    pub fn stop(&mut self, group: Group, seconds: f32) {
        self.members(group).for_each(|voice| voice.stop(seconds));
    }

    /// Hears from a node, facing along its -Z. With `None`, a scene is heard from the first camera that
    /// draws it to the screen in each frame.
    pub fn set_listener(&mut self, node: impl Into<Option<NodeId>>) {
        self.listener = node.into();
    }

    /// Finds the sounds that are in a scene.
    pub(crate) fn locate(&mut self, scene: &Scene, camera: NodeId) {
        let mut emitters =
            self.voices.iter_mut().filter_map(|voice| voice.emitter.as_mut()).peekable();
        if emitters.peek().is_none() {
            return;
        }
        let listener = self.listener.and_then(|id| scene.get(id));
        // A point is in the listener's scene, if there is a listener.
        let has_points = listener.is_some() || self.listener.is_none();
        let emitters = emitters.filter(|emitter| has_points || emitter.is_on_a_node());
        let to_listener = match scene
            .projector(listener.map_or(camera, |it| it.id()), Viewport::new(0, 0, 1, 1))
        {
            Ok(projector) => Some(Affine3::from_mat4(projector.view())),
            Err(_) => listener.map(|it| {
                Affine3::from_rotation_translation(it.world_rotation(), it.world_position())
                    .inverse()
            }),
        };
        to_listener
            .inspect(|to_listener| emitters.for_each(|emitter| emitter.locate(scene, to_listener)));
    }

    /// Ends a frame that lasts so long. It fails only if a file cannot be written.
    pub(crate) fn advance(&mut self, seconds: f32) -> Result<()> {
        if !self.voices.is_empty() {
            self.open_card().unwrap_or_else(|error| output::complain(&error));
            self.collect_channels();
            self.voices.iter_mut().for_each(|voice| voice.listen(seconds));
            self.replace_music();
            self.cap_voices();
            self.allocate_channels();
            self.voices.iter_mut().for_each(|voice| voice.advance(seconds));
            self.voices.retain(|voice| !voice.is_over || matches!(voice.mixing, Mixing::Mixed(..)));
        } else {
            self.collect_channels();
        }
        self.output.as_mut().map_or(Ok(()), |output| output.advance(seconds))
    }

    fn open_card(&mut self) -> Result<()> {
        if std::mem::take(&mut self.wants_card) {
            self.output = Some(Output::to_card()?);
        }
        Ok(())
    }

    /// Says on stderr what has gone wrong with the card or a stream.
    pub(crate) fn report_faults(&self) {
        self.output
            .iter()
            .filter_map(Output::take_fault)
            .for_each(|error| output::complain(&error));
    }

    fn replace_music(&mut self) {
        let mut tracks =
            self.voices.iter_mut().rev().filter(|voice| voice.is_track && !voice.is_over);
        let Some(newest) = tracks.next().filter(|voice| voice.age == 0) else { return };
        for (voice, count) in tracks.zip(2..) {
            voice.stop(if count > MOST_TRACKS || voice.age == 0 {
                0.0
            } else {
                newest.presence.seconds
            });
        }
    }

    /// Past the limit, the least audible end. A loop would never come back, so loops go last.
    fn cap_voices(&mut self) {
        let live =
            self.voices.iter().enumerate().filter(|(_, voice)| !voice.is_over && !voice.is_track);
        self.ranking.clear();
        self.ranking.extend(
            live.map(|(place, voice)| {
                (voice.loudness() + f32::from(voice.is_looping) * 4.0, place)
            }),
        );
        if let Some(excess @ 1..) = self.ranking.len().checked_sub(MOST_VOICES) {
            let (least, ..) = self
                .ranking
                .select_nth_unstable_by_key(excess, |&(it, place)| (it.to_bits(), place));
            least.iter().for_each(|&(_, place)| self.voices[place].stop(0.0));
        }
    }

    /// Completes any file, and closes any card.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.wants_card = false;
        self.voices.iter_mut().for_each(|voice| voice.mixing = Mixing::Spent);
        self.output.take().map_or(Ok(()), Output::finish)
    }
}

impl fmt::Debug for Audio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Audio").finish_non_exhaustive()
    }
}
