//! One animation layer: a clip, and its cross-fade from the last.

use super::clip::{Cursor, Repertoire};
use super::playback::Playback;

#[derive(Clone, Copy, Debug)]
struct Fade {
    /// What goes on playing beneath. `None` fades from a pose that stands still.
    from: Option<Playback>,
    elapsed: f32,
    duration: f32,
}

#[derive(Clone, Debug)]
pub(super) struct PartialPose {
    pub numbers: Box<[f32]>,
    /// For each track, how far it hides the layers beneath.
    pub coverage: Box<[f32]>,
    cursors: Box<[Cursor]>,
}

#[derive(Clone, Debug)]
pub(super) struct AnimationLayer {
    pub number: u32,
    pub playing: Option<Playback>,
    pub weight: f32,
    /// For each track, whether the layer may move it.
    pub mask: Box<[bool]>,
    pub pose: PartialPose,
    fade: Option<Fade>,
    fading_pose: PartialPose,
}

impl PartialPose {
    fn sample(&mut self, repertoire: &Repertoire, playback: Option<Playback>) {
        self.coverage.fill(0.0);
        let Some(playback) = playback else {
            return self.numbers.copy_from_slice(&repertoire.rest);
        };
        repertoire.sample(
            playback.animation,
            playback.time(),
            &mut self.cursors,
            &mut self.numbers,
        );
        let channels = &repertoire.animations[playback.animation].channels;
        channels.iter().for_each(|channel| self.coverage[channel.track] = 1.0);
    }
}

impl AnimationLayer {
    pub fn new(number: u32, repertoire: &Repertoire) -> Self {
        let tracks = repertoire.tracks.len();
        let pose = PartialPose {
            numbers: repertoire.rest[..].into(),
            coverage: vec![0.0; tracks].into(),
            cursors: vec![Cursor::default(); tracks].into(),
        };
        let (mask, fading_pose) = (vec![true; tracks].into(), pose.clone());
        Self { number, playing: None, weight: 1.0, mask, pose, fade: None, fading_pose }
    }

    /// `None` fades the layer out.
    pub fn start(&mut self, playback: Option<Playback>, fade: f32) {
        // A fade that is cut short goes on from the mixture that was showing.
        let from = self.playing.filter(|_| self.fade.is_none());
        self.fading_pose.numbers.copy_from_slice(&self.pose.numbers);
        self.fading_pose.coverage.copy_from_slice(&self.pose.coverage);
        self.fade = Some(Fade { from, elapsed: 0.0, duration: fade.max(0.0) });
        self.playing = playback;
    }

    /// Whether its pose may have changed.
    pub fn advance(&mut self, dt: f32) -> bool {
        if let Some(fade) = &mut self.fade {
            fade.from.iter_mut().for_each(|beneath| _ = beneath.advance(dt));
            fade.elapsed += dt.max(0.0);
        }
        self.playing.as_mut().is_some_and(|playback| playback.advance(dt)) || self.fade.is_some()
    }

    pub fn sample(&mut self, repertoire: &Repertoire) {
        self.pose.sample(repertoire, self.playing);
        self.fade.take_if(|fade| fade.elapsed >= fade.duration);
        let Some(Fade { from, elapsed, duration }) = self.fade else { return };
        if from.is_some() {
            self.fading_pose.sample(repertoire, from);
        }
        let (new, old, left) = (&mut self.pose, &self.fading_pose, 1.0 - elapsed / duration);
        for ((track, coverage), &old_coverage) in
            repertoire.tracks.iter().zip(&mut new.coverage).zip(&old.coverage)
        {
            if *coverage == 0.0 && old_coverage == 0.0 {
                continue;
            }
            // Only the stored pose is beneath layer 0, and that is in both samples already.
            let old_share = if self.number == 0 {
                *coverage = 1.0;
                left
            } else {
                *coverage += (old_coverage - *coverage) * left;
                if *coverage > 0.0 { (old_coverage * left / *coverage).min(1.0) } else { 0.0 }
            };
            let numbers = track.numbers.clone();
            track.property.blend(
                &mut new.numbers[numbers.clone()],
                &old.numbers[numbers],
                old_share,
            );
        }
    }
}
