//! Gives the mixer's channels to the voices that are most audible, and keeps them up to date.

use super::mixer::{Channel, ChannelControls, Feed, Gain};
use super::output::Output;
use super::sound::Recording;
use super::stream::Feeder;
use super::voice::{Mixing, Voice};
use super::{Audio, MOST_HEARD};

/// Below this a voice cannot be heard in 16 bits of a quiet room.
const INAUDIBLE: f32 = 0.0005;
/// One that has a channel keeps it until another is this much louder, so that two never take turns.
const TENURE: f32 = 1.2;

impl Audio {
    /// Takes back the channels that have ended.
    pub(super) fn collect_channels(&mut self) {
        while let Some(ended) = self.output.as_mut().and_then(|output| output.remote.take_ended()) {
            for voice in self
                .voices
                .iter_mut()
                .filter(|it| matches!(it.mixing, Mixing::Mixed(key, _) if key == ended))
            {
                // It may have been told to loop just too late.
                let goes_on = voice.is_looping && matches!(voice.recording, Recording::Held(_));
                voice.mixing = if goes_on { Mixing::Virtual } else { Mixing::Spent };
            }
        }
    }

    pub(super) fn allocate_channels(&mut self) {
        let Self {
            voices, output: Some(output), ranking, volumes, master_volume, next_key, ..
        } = self
        else {
            return;
        };
        let group_volume = |voice: &Voice| volumes[voice.group as usize] * *master_volume;
        ranking.clear();
        ranking.extend(voices.iter().enumerate().map(|(place, voice)| {
            let is_mixed = matches!(voice.mixing, Mixing::Mixed(..));
            let audibility = match () {
                () if voice.is_waiting() && !is_mixed => 0.0,
                () if !is_mixed
                    && (voice.is_over || voice.is_held() || voice.mixing == Mixing::Spent) =>
                {
                    0.0
                }
                // A stream cannot take up where it would have been.
                () if voice.is_track || matches!(voice.recording, Recording::Streamed(_)) => {
                    f32::INFINITY
                }
                () if voice.is_held() => INAUDIBLE,
                () => voice.loudness() * group_volume(voice) * if is_mixed { TENURE } else { 1.0 },
            };
            (audibility, place)
        }));
        if ranking.len() > MOST_HEARD {
            // Of equals, the newer is heard.
            ranking.select_nth_unstable_by_key(MOST_HEARD, |&(audibility, place)| {
                std::cmp::Reverse((audibility.to_bits(), place))
            });
        }
        for (rank, &(audibility, place)) in ranking.iter().enumerate() {
            let voice = &mut voices[place];
            let controls = voice.controls(group_volume(voice));
            let is_told = match (voice.mixing, rank < MOST_HEARD && audibility >= INAUDIBLE) {
                (Mixing::Mixed(key, _), false) if output.remote.fade_out(key) => {
                    voice.mixing = Mixing::Virtual;
                    None
                }
                (Mixing::Mixed(key, last), true)
                    if last != controls && output.remote.set(key, controls) =>
                {
                    Some(key)
                }
                (Mixing::Virtual, true) if output.remote.can_start() => {
                    *next_key = next_key.wrapping_add(1);
                    start(voice, *next_key, group_volume(voice), output);
                    Some(*next_key)
                }
                _ => None,
            };
            if let Some(key) = is_told {
                (voice.volume.is_new, voice.presence.is_new) = (false, false);
                voice.mixing = Mixing::Mixed(
                    key,
                    ChannelControls { volume: None, presence: None, ..controls },
                );
            }
        }
    }
}

fn start(voice: &mut Voice, key: u32, group_volume: f32, output: &mut Output) {
    let header = voice.recording.header();
    let (feed, cursor) = match &voice.recording {
        Recording::Held(sound) => (
            Feed::Held(sound.clone()),
            header.frames.min((voice.position * f64::from(header.rate)) as u64),
        ),
        Recording::Streamed(encoded) => {
            let (feeder, ring) = Feeder::new(encoded.clone());
            output.feed(feeder);
            (Feed::Streamed(ring, header), 0)
        }
    };
    (voice.volume.is_new, voice.presence.is_new) = (true, true);
    let levels = [voice.volume.now, voice.presence.now].map(Gain::of);
    output.remote.start(Channel::new(key, feed, cursor, levels, voice.controls(group_volume)));
}
