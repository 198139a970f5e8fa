//! Controlling the animations of a model in a scene.

use super::layer::AnimationLayer;
use super::playback::{Playback, Repeat};
use super::player::AnimationPlayer;
use crate::scene::{Attached, Graph, NodeId, Scene};
use crate::{Animation, Error, Result};
use std::fmt;

/// Controls the animations of one copy of a model. Each call takes effect on its nodes at once,
/// and [`Scene::animate`] moves time on. Nodes that no playing animation moves are yours.
///
/// ```no_run
/// # use palmlight::*;
/// # let (mut scene, dt) = (Scene::new(), 0.1);
/// let hero = scene.add_model(&Model::load("hero.glb")?).id();
/// scene.animator_mut(hero)?.cross_fade("run", 0.2)?.set_speed(1.5);
/// scene.animator_mut(hero)?.layer(1).play("wave")?.set_weight(0.8);
/// scene.animate(dt);
/// # Ok::<(), Error>(())
/// ```
pub struct Animator<'a> {
    player: &'a mut AnimationPlayer,
    /// The place of the layer that it controls.
    layer: usize,
    graph: &'a mut Graph,
    morph_weights: &'a mut Attached<Box<[f32]>>,
}

impl Scene {
    /// The animator of a node from [`Scene::add_model`]. Fails if its model has no animation.
    pub fn animator_mut(&mut self, model: NodeId) -> Result<Animator<'_>> {
        self.deformed_at = None;
        let player = self.graph.slot(model).and_then(|slot| self.players.get_mut(slot));
        let player = player.ok_or_else(|| {
            let remedy =
                "pass an id from `Scene::add_model`, and export the model with its animations";
            Error::argument("the node is not the root of a model that has animations", remedy)
        })?;
        let (graph, morph_weights) = (&mut self.graph, &mut self.morph_weights);
        Ok(Animator { player, layer: 0, graph, morph_weights })
    }

    /// Moves animations, wind, particles, weather and the day on by `dt` seconds. Call it once a
    /// frame; a game that is paused leaves it out.
    pub fn animate(&mut self, dt: f32) {
        self.pass_time(dt.into());
    }

    /// As [`Scene::animate`], up to a time such as [`Frame::time`](crate::Frame::time). A scene
    /// starts at zero.
    pub fn animate_to(&mut self, time: f64) {
        self.pass_time(time - self.time);
    }

    fn pass_time(&mut self, seconds: f64) {
        if !seconds.is_finite() {
            return;
        }
        self.time += seconds;
        self.deformed_at = None;
        self.advance_components(seconds.max(0.0));
        for (_, player) in self.players.all_mut() {
            if player.advance(seconds as f32) {
                player.apply(&mut self.graph, &mut self.morph_weights);
            }
        }
    }
}

impl Animator<'_> {
    /// Starts an animation from its beginning, looping at its own speed. One that is playing
    /// already just goes on, so this can be called every frame. Fails if there is no such name.
    pub fn play(&mut self, name: &str) -> Result<&mut Self> {
        self.cross_fade(name, 0.0)
    }

    /// As [`Animator::play`], but blends into it over some seconds.
    pub fn cross_fade(&mut self, name: &str, seconds: f32) -> Result<&mut Self> {
        if self.playing().is_some_and(|playing| playing.name() == name) {
            return Ok(self);
        }
        let names = || self.player.repertoire.animations.iter().map(Animation::name);
        let animation = names().position(|other| other == name).ok_or_else(|| {
            let remedy = format!("name one of these: {}", names().collect::<Vec<_>>().join(", "));
            Error::argument(format!("the model has no animation \"{name}\""), remedy)
        })?;
        let duration = self.player.repertoire.animations[animation].duration();
        self.current().start(Some(Playback::new(animation, duration)), seconds);
        Ok(self.resampled())
    }

    /// Starts the playing animation again, with its speed and repeat, over some seconds or at once.
    pub fn restart(&mut self, seconds: f32) -> &mut Self {
        if let Some(mut playback) = self.playback() {
            playback.rewind();
            self.current().start(Some(playback), seconds);
        }
        self.resampled()
    }

    /// Blends back to the layers beneath, or to the pose that the file stores, over some seconds or
    /// at once.
    pub fn stop(&mut self, seconds: f32) -> &mut Self {
        if self.playback().is_some() {
            self.current().start(None, seconds);
        }
        self.resampled()
    }

    /// Sets what the playing animation does at its end.
    pub fn set_repeat(&mut self, repeat: Repeat) -> &mut Self {
        self.current().playing.iter_mut().for_each(|playback| playback.repeat = repeat);
        self
    }

    /// Sets how fast it plays: 0 pauses it, and a negative speed plays it backwards.
    pub fn set_speed(&mut self, speed: f32) -> &mut Self {
        self.current().playing.iter_mut().for_each(|playback| playback.speed = speed);
        self
    }

    /// Jumps to a time, in seconds from its beginning.
    pub fn seek(&mut self, time: f32) -> &mut Self {
        self.current().playing.iter_mut().for_each(|playback| playback.seek(time));
        self.resampled()
    }

    /// Makes the calls that follow control another layer than 0. Each layer plays an animation of
    /// its own, which overrides the lower layers on the nodes that it moves.
    pub fn layer(&mut self, number: u32) -> &mut Self {
        self.layer = self.player.layer(number);
        self
    }

    /// Sets how much of the layer shows, from 0 to 1. It starts at 1, and outlasts the animation.
    pub fn set_weight(&mut self, weight: f32) -> &mut Self {
        if weight.is_nan() || weight.clamp(0.0, 1.0) == self.weight() {
            return self;
        }
        self.current().weight = weight.clamp(0.0, 1.0);
        self.bound()
    }

    /// How much of the layer shows.
    pub fn weight(&self) -> f32 {
        self.player.layers[self.layer].weight
    }

    /// Keeps the layer to these bones and all that is beneath them. It outlasts the animation, and
    /// the model's own node gives the layer the whole model again.
    pub fn set_mask(&mut self, bones: &[NodeId]) -> &mut Self {
        let (graph, AnimationPlayer { layers, nodes, .. }) = (&*self.graph, &mut *self.player);
        for (is_in, &node) in layers[self.layer].mask.iter_mut().zip(&*nodes) {
            let mut lineage = graph.slot(node).into_iter().flat_map(|slot| graph.lineage(slot));
            *is_in = lineage.any(|slot| bones.iter().any(|&bone| graph.slot(bone) == Some(slot)));
        }
        self.bound()
    }

    /// The animation that was started last, unless it was stopped.
    pub fn playing(&self) -> Option<&Animation> {
        self.playback().map(|playback| &self.player.repertoire.animations[playback.animation])
    }

    /// How many seconds into it the model is.
    pub fn time(&self) -> f32 {
        self.playback().map_or(0.0, |playback| playback.time())
    }

    /// Whether the last [`Scene::animate`] took it through this many seconds from its beginning:
    /// the cue for a footstep. That is so once in each loop, at any speed and frame rate.
    pub fn passed(&self, time: f32) -> bool {
        self.playback().is_some_and(|playback| playback.passed(time))
    }

    /// Whether an animation that plays once has reached its end, or nothing is playing.
    pub fn is_finished(&self) -> bool {
        self.playback().is_none_or(|playback| playback.is_finished())
    }

    fn playback(&self) -> Option<Playback> {
        self.player.layers[self.layer].playing
    }

    fn current(&mut self) -> &mut AnimationLayer {
        &mut self.player.layers[self.layer]
    }

    fn resampled(&mut self) -> &mut Self {
        self.player.layers[self.layer].sample(&self.player.repertoire);
        self.bound()
    }

    fn bound(&mut self) -> &mut Self {
        self.player.apply(self.graph, self.morph_weights);
        self
    }
}

impl fmt::Debug for Animator<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Animator");
        fields
            .field("playing", &self.playing().map(Animation::name))
            .field("time", &self.time())
            .finish()
    }
}
