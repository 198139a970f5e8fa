//! Reads glTF's animations.

use super::accessor::Accessor;
use super::document::Document;
use super::{item, known};
use crate::import::{Draft, damaged};
use crate::scene::{Channel, Interpolation, Property, Repertoire, Track};
use crate::{Animation, Result};
use gltf::json::{self, Index, animation};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use std::sync::Arc;

/// The `gltf` crate's own refuses a channel without a node, which extensions write.
#[derive(Deserialize)]
pub(super) struct AnimationJson {
    name: Option<String>,
    channels: Vec<ChannelJson>,
    samplers: Vec<animation::Sampler>,
}

#[derive(Deserialize)]
struct ChannelJson {
    sampler: Index<animation::Sampler>,
    target: ChannelTarget,
}

#[derive(Deserialize)]
struct ChannelTarget {
    node: Option<Index<json::Node>>,
    path: String,
    extensions: Option<Extensions>,
}

#[derive(Deserialize)]
struct Extensions {
    #[serde(rename = "KHR_animation_pointer")]
    pointer: Option<Pointer>,
}

#[derive(Deserialize)]
struct Pointer {
    pointer: String,
}

#[cfg(feature = "cook")]
impl AnimationJson {
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.channels.iter().filter_map(|it| Some(it.target.node_and_path()?.0.value()))
    }
}

impl ChannelTarget {
    fn node_and_path(&self) -> Option<(Index<json::Node>, &str)> {
        match self.extensions.as_ref().and_then(|all| all.pointer.as_ref()) {
            Some(Pointer { pointer }) => {
                let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
                Some((Index::new(node.parse().ok()?), path))
            }
            None => Some((self.node?, &self.path)),
        }
    }
}

/// `model_indices` says where each of the file's nodes is in the model, if it is shown.
pub(super) fn read(
    document: &Document,
    model_indices: &[Option<usize>],
    draft: &mut Draft,
) -> Result<()> {
    let (repertoire, tracks, numbers) = Default::default();
    let mut reader = Reader { document, model_indices, draft, repertoire, tracks, numbers };
    let mut names = FxHashSet::default();
    for (number, source) in document.animations.iter().enumerate() {
        let channels = source.channels.iter().filter_map(|c| reader.channel(source, c).transpose());
        let channels = channels.collect::<Result<_>>();
        let channels = channels.map_err(|error| error.about(format_args!("animation {number}")))?;
        let name = reader.draft.name(source.name.as_deref().filter(|name| !name.is_empty()))?;
        let mut name = name.map_or(number.to_string(), String::from);
        while !names.insert(name.clone()) {
            name += &format!(".{number}");
        }
        reader.repertoire.animations.push(Animation::new(name, channels));
        reader.draft.progress.step();
    }
    reader.draft.set_repertoire(reader.repertoire);
    Ok(())
}

struct Reader<'a, 'd> {
    document: &'a Document,
    model_indices: &'a [Option<usize>],
    draft: &'a mut Draft<'d>,
    repertoire: Repertoire,
    tracks: FxHashMap<(usize, Property), usize>,
    /// Exporters give many channels one accessor of times.
    numbers: FxHashMap<Index<json::Accessor>, Arc<[f32]>>,
}

impl Reader<'_, '_> {
    fn channel(&mut self, of: &AnimationJson, channel: &ChannelJson) -> Result<Option<Channel>> {
        let sampler = item(&of.samplers, channel.sampler, "sampler")?;
        let (node, property, components) = match channel.target.node_and_path() {
            Some((node, "translation")) => (node, Property::Position, 3),
            Some((node, "rotation")) => (node, Property::Rotation, 4),
            Some((node, "scale")) => (node, Property::Scale, 3),
            Some((node, "weights")) => (node, Property::MorphWeights, 1),
            _ => {
                self.draft
                    .warn("an animation of other than a node's transform or weights is ignored");
                return Ok(None);
            }
        };
        let Some(node) = *item(self.model_indices, node, "node")? else { return Ok(None) };
        let (interpolation, values_a_key) = match known(&sampler.interpolation, "interpolation")? {
            animation::Interpolation::Step => (Interpolation::Step, 1),
            animation::Interpolation::Linear => (Interpolation::Linear, 1),
            animation::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
        };
        let track = self.track(node, property)?;
        let width = self.repertoire.tracks[track].numbers.len();
        let (times, values) =
            (self.numbers(sampler.input, 1)?, self.numbers(sampler.output, components)?);
        if times.is_empty() || width == 0 {
            self.draft.warn("an animation channel with no keys or no morph targets is ignored");
            return Ok(None);
        }
        self.draft.budget.spend(times.len() as u64 * 2, "animation keys")?;
        if !times.is_sorted() {
            return Err(damaged("the times of its keys are out of order"));
        }
        if values.len() as u64 != times.len() as u64 * values_a_key * width as u64 {
            let (keys, values) = (times.len(), values.len() / components);
            return Err(damaged(format!(
                "a channel has {values} values, which do not fit its {keys} keys"
            )));
        }
        Ok(Some(Channel { track, interpolation, times, values }))
    }

    fn track(&mut self, node: usize, property: Property) -> Result<usize> {
        if let Some(&track) = self.tracks.get(&(node, property)) {
            return Ok(track);
        }
        let Repertoire { tracks, rest, .. } = &mut self.repertoire;
        let start = rest.len();
        self.draft.node(node).append_rest(property, rest);
        // A player holds three more poses.
        self.draft.budget.reserve_growth::<[f32; 3]>(rest.len() - start)?;
        tracks.push(Track { node, property, numbers: start..rest.len() });
        self.tracks.insert((node, property), tracks.len() - 1);
        Ok(tracks.len() - 1)
    }

    fn numbers(&mut self, index: Index<json::Accessor>, components: usize) -> Result<Arc<[f32]>> {
        let accessor = Accessor::open(self.document, self.draft, index, components..=components)?;
        if let Some(numbers) = self.numbers.get(&index) {
            return Ok(numbers.clone());
        }
        let count = accessor.count() * components;
        self.draft.reserve_animation::<f32>(count)?;
        // Of a known length, so that it is collected in place.
        let number = |n: usize| accessor.floats::<4>(n / components)[n % components];
        let numbers: Arc<[f32]> = (0..count).map(number).collect();
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(damaged(format!("a key in accessor {} is NaN or infinite", index.value())));
        }
        Ok(self.numbers.entry(index).or_insert(numbers).clone())
    }
}
