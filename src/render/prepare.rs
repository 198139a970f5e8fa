//! Once a frame: world matrices, skinning and the upkeep of batches.
//!
//! A game may change its scene between two passes, so each pass asks. One that finds no change costs
//! next to nothing. This is the only step of drawing that writes to a scene.

use super::batching::Batcher;
use super::shadows::SunShadows;
use crate::graphics::Watcher;
use crate::scene::{Changes, DrawCache};
use crate::{NodeId, Scene};

/// What the renderer keeps for one scene.
pub(super) struct SceneCache {
    /// That of the scene's identity.
    key: usize,
    scene: Watcher,
    changes: Changes,
    /// The last frame that drew it.
    frame: Option<u64>,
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

    /// Says whether this is the scene's first pass in the frame.
    pub fn prepare(&mut self, scene: &mut Scene, frame: u64) -> (&mut SceneCache, bool) {
        let key = scene.identity().key();
        let place = self.0.iter().position(|cache| cache.key == key).unwrap_or_else(|| {
            let (scene, (changes, batcher, shadows, components)) =
                (scene.identity().watch(), Default::default());
            self.0.push(SceneCache {
                key,
                scene,
                changes,
                frame: None,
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
            cache.batcher.advance(scene);
            if scene.shadows().is_none() {
                cache.shadows = SunShadows::default();
            }
        }
        (cache, is_first)
    }
}

impl SceneCache {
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
