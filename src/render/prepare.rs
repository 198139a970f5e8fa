//! Once a frame: world matrices, skinning and the upkeep of batches.
//!
//! A game may change its scene between two passes, so each pass asks. One that finds no change costs
//! next to nothing. This is the only step of drawing that writes to a scene.

use super::batching::Batcher;
use super::shadows::SunShadows;
use crate::graphics::Watcher;
use crate::scene::{Changes, DrawCache, WorkBudget, Workshop};
use crate::{NodeId, Scene};

/// What the renderer keeps for one scene.
pub(super) struct SceneCache {
    /// That of the scene's identity.
    key: usize,
    scene: Watcher,
    changes: Changes,
    /// The last frame that drew it.
    frame: Option<u64>,
    /// The cameras that drew it in the last frame, and those that have in this one.
    cameras: Vec<(NodeId, u64)>,
    /// Whether the camera that is drawing it drew none of it in the last frame.
    pub is_cut: bool,
    pub batcher: Batcher,
    pub shadows: SunShadows,
    /// One for each of the scene's components, in their order.
    pub components: Vec<(NodeId, DrawCache)>,
}

#[derive(Default)]
pub(super) struct SceneCaches(Vec<SceneCache>);

impl SceneCaches {
    pub fn free_dropped(&mut self) {
        self.0.retain(|cache| !cache.scene.is_dropped());
    }

    /// Once the scene has been prepared.
    pub fn get(&mut self, scene: &Scene) -> Option<&mut SceneCache> {
        self.0.iter_mut().find(|cache| cache.key == scene.identity().key())
    }

    #[cfg(test)]
    pub fn batchers(&self) -> impl Iterator<Item = &Batcher> {
        self.0.iter().map(|cache| &cache.batcher)
    }

    pub fn workshops(&mut self) -> impl Iterator<Item = &mut Box<dyn Workshop>> {
        let components = self.0.iter_mut().flat_map(|cache| &mut cache.components);
        components.filter_map(|(_, own)| own.workshop.as_mut())
    }

    /// Says whether this is the scene's first pass in the frame.
    pub fn prepare(
        &mut self,
        scene: &mut Scene,
        frame: u64,
        budget: &mut WorkBudget,
    ) -> (&mut SceneCache, bool) {
        let key = scene.identity().key();
        let place = self.0.iter().position(|cache| cache.key == key).unwrap_or_else(|| {
            let (scene, (changes, batcher, shadows, components)) =
                (scene.identity().watch(), Default::default());
            self.0.push(SceneCache {
                key,
                scene,
                changes,
                frame: None,
                cameras: Vec::new(),
                is_cut: false,
                batcher,
                shadows,
                components,
            });
            self.0.len() - 1
        });
        let cache = &mut self.0[place];
        scene.update_transforms();
        if !scene.take_changes(&mut cache.changes) {
            cache.batcher = Batcher::default();
        }
        cache.batcher.update(scene, &mut cache.changes);
        cache.follow_components(scene);
        let is_first = cache.frame.replace(frame) != Some(frame);
        if is_first {
            cache.batcher.advance(scene, budget);
            if scene.shadows().is_none() {
                cache.shadows = SunShadows::default();
            }
        }
        (cache, is_first)
    }
}

impl SceneCache {
    pub fn note_camera(&mut self, camera: NodeId, frame: u64) {
        self.cameras.retain(|&(_, drew)| drew + 1 >= frame);
        self.is_cut = !self.cameras.contains(&(camera, frame.wrapping_sub(1)));
        if !self.cameras.contains(&(camera, frame)) {
            self.cameras.push((camera, frame));
        }
    }

    fn follow_components(&mut self, scene: &Scene) {
        let mut count = 0;
        for id in scene.components().map(|(slot, _)| scene.graph().id(slot)) {
            let found = self.components[count..].iter().position(|(own, _)| *own == id);
            let found = found.map(|found| count + found).unwrap_or_else(|| {
                self.components.push((id, DrawCache::default()));
                self.components.len() - 1
            });
            if found != count {
                self.components.swap(count, found);
            }
            count += 1;
        }
        self.components.truncate(count);
    }
}
