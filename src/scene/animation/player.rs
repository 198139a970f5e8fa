//! Plays the animations of one copy of a model.

use super::clip::{self, Property, Repertoire};
use crate::scene::{Attached, Graph, NodeId};
use glam::Vec3;
use std::sync::Arc;

/// What an animation does at its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Repeat {
    /// It starts again.
    Loop,
    /// It holds its last pose.
    Once,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Playback {
    pub animation: usize,
    pub time: f32,
    pub speed: f32,
    pub repeat: Repeat,
}

#[derive(Clone, Copy, Debug)]
struct Fade {
    /// What goes on playing beneath. `None` fades from a pose that stands still.
    from: Option<Playback>,
    elapsed: f32,
    duration: f32,
}

#[derive(Clone, Debug)]
pub(in crate::scene) struct Player {
    pub(super) repertoire: Arc<Repertoire>,
    /// The node of each track.
    nodes: Box<[NodeId]>,
    pub(super) playing: Option<Playback>,
    fade: Option<Fade>,
    pose: Box<[f32]>,
    fading_pose: Box<[f32]>,
    /// The tracks that have been moved since the last fade ended. The rest are the user's.
    moved: Box<[bool]>,
}

impl Playback {
    pub fn seek(&mut self, repertoire: &Repertoire, time: f32) {
        let duration = repertoire.animations[self.animation].duration();
        match self.repeat {
            _ if !time.is_finite() => {}
            Repeat::Loop if duration > 0.0 => self.time = time.rem_euclid(duration),
            _ => self.time = time.clamp(0.0, duration),
        }
    }
}

impl Player {
    pub fn new(repertoire: Arc<Repertoire>, model_nodes: &[NodeId]) -> Self {
        Self {
            nodes: repertoire.tracks.iter().map(|track| model_nodes[track.node]).collect(),
            playing: None,
            fade: None,
            pose: repertoire.rest[..].into(),
            fading_pose: repertoire.rest[..].into(),
            moved: vec![false; repertoire.tracks.len()].into(),
            repertoire,
        }
    }

    /// `None` goes back to the stored pose.
    pub(super) fn start(&mut self, animation: Option<usize>, fade: f32) {
        // A fade that is cut short goes on from the mixture that was showing.
        let from = self.playing.filter(|_| self.fade.is_none());
        self.fading_pose.copy_from_slice(&self.pose);
        self.fade = Some(Fade { from, elapsed: 0.0, duration: fade.max(0.0) });
        self.playing = animation.map(|animation| Playback {
            animation,
            time: 0.0,
            speed: 1.0,
            repeat: Repeat::Loop,
        });
    }

    /// Whether the pose may have changed.
    pub fn advance(&mut self, dt: f32) -> bool {
        let before = self.playing.map(|playback| playback.time);
        let beneath = self.fade.as_mut().and_then(|fade| fade.from.as_mut());
        for playback in self.playing.iter_mut().chain(beneath) {
            playback.seek(&self.repertoire, playback.time + dt * playback.speed);
        }
        if let Some(fade) = &mut self.fade {
            fade.elapsed += dt.max(0.0);
        }
        self.fade.is_some() || before != self.playing.map(|playback| playback.time)
    }

    pub fn apply(&mut self, graph: &mut Graph, morph_weights: &mut Attached<Box<[f32]>>) {
        let repertoire = &*self.repertoire;
        let channels =
            self.playing.iter().flat_map(|p| &repertoire.animations[p.animation].channels);
        channels.clone().for_each(|channel| self.moved[channel.track] = true);
        match self.playing {
            Some(Playback { animation, time, .. }) => {
                repertoire.sample(animation, time, &mut self.pose)
            }
            None => self.pose.copy_from_slice(&repertoire.rest),
        }
        let has_faded = self.fade.take_if(|fade| fade.elapsed >= fade.duration).is_some();
        if let Some(Playback { animation, time, .. }) = self.fade.and_then(|fade| fade.from) {
            repertoire.sample(animation, time, &mut self.fading_pose);
        }
        for ((track, &node), _) in
            repertoire.tracks.iter().zip(&self.nodes).zip(&self.moved).filter(|(_, moved)| **moved)
        {
            let value = &mut self.pose[track.numbers.clone()];
            if let Some(Fade { elapsed, duration, .. }) = self.fade {
                let old = &self.fading_pose[track.numbers.clone()];
                track.property.blend(value, old, 1.0 - elapsed / duration);
            }
            let Some(slot) = graph.slot(node) else { continue };
            match track.property {
                Property::Position => graph.local_mut(slot).position = Vec3::from_slice(value),
                Property::Rotation => graph.local_mut(slot).rotation = clip::rotation(value),
                Property::Scale => graph.local_mut(slot).scale = Vec3::from_slice(value),
                Property::MorphWeights => {
                    morph_weights
                        .get_mut(slot)
                        .into_iter()
                        .for_each(|weights| weights.copy_from_slice(value));
                }
            }
        }
        if has_faded {
            self.moved.fill(false);
            channels.for_each(|channel| self.moved[channel.track] = true);
        }
    }
}
