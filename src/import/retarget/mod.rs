//! Animation retargeting: copies another model's animations, matching bones by name.

mod rig;

use super::model::{Contents, Model};
use crate::error::printable;
use crate::scene::{Channel, Interpolation, Property, Repertoire, Track};
use crate::{Animation, Error, Result};
use rig::{Pair, Rigs};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

impl Model {
    /// Adds all the animations of another model, which needs no mesh. Each moves the nodes that have
    /// the same names, and one that this model lacks is a [warning](Self::warnings).
    /// Fails if there is no animation, or if one has a name that is taken or would move nothing.
    pub fn with_animations_of(self, other: &Model) -> Result<Self> {
        if other.animations().is_empty() {
            let remedy = "export it with its animations";
            return Err(Error::argument("the other model has no animation", remedy));
        }
        self.with_clips(other, other.animations().iter().map(|clip| (clip, clip.name())))
    }

    /// As [`Model::with_animations_of`], for one animation, under a name of your own.
    pub fn with_animation_of(self, other: &Model, animation: &str, name: &str) -> Result<Self> {
        let names = || Vec::from_iter(other.animations().iter().map(Animation::name)).join(", ");
        let clip =
            other.animations().iter().find(|it| it.name() == animation).ok_or_else(|| {
                let cause = format!("the other model has no animation \"{animation}\"");
                Error::argument(cause, format!("name one of these: {}", names()))
            })?;
        self.with_clips(other, [(clip, name)].into_iter())
    }

    fn with_clips<'a>(
        self,
        other: &Model,
        clips: impl Iterator<Item = (&'a Animation, &'a str)>,
    ) -> Result<Self> {
        let mut retarget = Retarget::new(other.contents(), self.contents());
        let mut contents = self.contents().clone();
        for (clip, name) in clips {
            if retarget.repertoire.animations.iter().any(|own| own.name() == name) {
                let cause = format!("the model has an animation \"{name}\" already");
                return Err(Error::argument(
                    cause,
                    "give it another name with `with_animation_of`",
                ));
            }
            contents.warnings.extend(retarget.add(clip, name)?);
        }
        contents.motion_bytes += retarget.keys.values().sum::<usize>();
        contents.repertoire = retarget.repertoire.into();
        Ok(Self::fitted(contents.into(), self.fit()))
    }
}

struct Retarget<'a> {
    from: &'a Contents,
    to: &'a Contents,
    nodes_by_name: NodesByName<'a>,
    rigs: Rigs<'a>,
    tracks: FxHashMap<(usize, Property), usize>,
    repertoire: Repertoire,
    /// The bytes of each list of keys that has been taken, by its address.
    keys: FxHashMap<*const f32, usize>,
}

type NodesByName<'a> = FxHashMap<&'a str, Vec<usize>>;

/// A name without its namespace, which differs between downloads: `mixamorig1:Hips`.
fn bare_name(model: &Contents, node: usize) -> Option<&str> {
    model.nodes[node].name.as_deref()?.rsplit(':').next()
}

/// A mesh and a bone often share a name, so the closest match is taken, and else the first.
fn counterpart(
    (from, to): (&Contents, &Contents),
    nodes_by_name: &NodesByName,
    node: usize,
    morphs: Option<usize>,
) -> Option<usize> {
    let source = &from.nodes[node];
    let parent = source.parent.and_then(|parent| bare_name(from, parent));
    let namesakes = nodes_by_name.get(bare_name(from, node)?)?.iter().copied();
    let fits =
        |&node: &usize| morphs.is_none_or(|count| to.nodes[node].morph_weights.len() == count);
    namesakes.filter(fits).min_by_key(|&node| {
        let own = &to.nodes[node];
        let own_parent = own.parent.and_then(|parent| bare_name(to, parent));
        (own.name != source.name, own_parent != parent, own.part.is_some() != source.part.is_some())
    })
}

impl<'a> Retarget<'a> {
    fn new(from: &'a Contents, to: &'a Contents) -> Self {
        let mut nodes_by_name = FxHashMap::<_, Vec<_>>::default();
        for (node, name) in (0..to.nodes.len()).filter_map(|at| Some((at, bare_name(to, at)?))) {
            nodes_by_name.entry(name).or_default().push(node);
        }
        let Repertoire { animations, tracks, rest, charge } = &*to.repertoire;
        let animations = animations.iter().map(|it| it.with(it.name(), it.channels.clone()));
        let repertoire = Repertoire {
            animations: animations.collect(),
            tracks: tracks.clone(),
            rest: rest.clone(),
            charge: charge.clone(),
        };
        let tracks =
            tracks.iter().enumerate().map(|(at, it)| ((it.node, it.property), at)).collect();
        let pairs = Vec::from_iter((0..from.nodes.len()).filter_map(|node| {
            Some(Pair { from: node, to: counterpart((from, to), &nodes_by_name, node, None)? })
        }));
        let rigs = Rigs::new(from, to, &pairs);
        Self { from, to, nodes_by_name, rigs, tracks, repertoire, keys: FxHashMap::default() }
    }

    /// Returns a warning, if some of its nodes are missing.
    fn add(&mut self, clip: &Animation, name: &str) -> Result<Option<String>> {
        let tracks = &self.from.repertoire.tracks;
        let moved = FxHashSet::from_iter(clip.channels.iter().map(|it| tracks[it.track].node));
        let turns = clip.channels.iter().map(|it| &tracks[it.track]);
        let turns = turns.filter(|it| it.property == Property::Rotation);
        let parents =
            self.rigs.parent_rotations(&turns.filter_map(|it| self.counterpart(it)).collect());
        let (mut channels, mut missing, mut has_match) = (Vec::new(), Vec::new(), false);
        for channel in &clip.channels {
            let track = &tracks[channel.track];
            let Some(node) = self.counterpart(track) else {
                missing.push(self.from.nodes[track.node].name.as_deref().unwrap_or("(unnamed)"));
                continue;
            };
            has_match = true;
            let is_root = self.from.nodes[track.node].parent.is_none_or(|it| !moved.contains(&it));
            if is_root || !self.is_bone_length(channel) {
                let pair = Pair { from: track.node, to: node };
                let values = self.rigs.keys(channel, track.property, pair, parents[node]);
                let size = |keys: &Arc<[f32]>| (keys.as_ptr(), size_of_val(&**keys));
                self.keys.extend([size(&channel.times), size(&values)]);
                let track = self.track(node, track.property);
                channels.push(Channel { track, values, ..channel.clone() });
            }
        }
        missing.dedup();
        let more = if missing.len() > 5 { " and more" } else { "" };
        let list = format!("{}{more}", missing[..missing.len().min(5)].join(", "));
        if !has_match {
            let cause = format!("\"{name}\" moves no node of this model: it needs {list}");
            return Err(Error::argument(cause, "give the bones the same names in both files"));
        }
        self.repertoire.animations.push(clip.with(name, channels));
        let warning = format!("\"{name}\" also moves nodes that this model lacks: {list}");
        Ok((!missing.is_empty()).then(|| printable(&warning)))
    }

    fn counterpart(&self, track: &Track) -> Option<usize> {
        let morphs = (track.property == Property::MorphWeights).then_some(track.numbers.len());
        counterpart((self.from, self.to), &self.nodes_by_name, track.node, morphs)
    }

    /// Exporters key every bone's position. Rest-pose keys would impose the source's bone lengths.
    fn is_bone_length(&self, channel: &Channel) -> bool {
        let track = &self.from.repertoire.tracks[channel.track];
        let rest = &self.from.repertoire.rest[track.numbers.clone()];
        let tolerance = rest.iter().fold(0.01f32, |most, it| most.max(it.abs())) * 1e-3;
        let (first, stride) =
            if channel.interpolation == Interpolation::Cubic { (1, 3) } else { (0, 1) };
        let mut keys = channel.values.chunks(rest.len()).skip(first).step_by(stride);
        track.property == Property::Position
            && keys
                .all(|key| key.iter().zip(rest).all(|(key, rest)| (key - rest).abs() <= tolerance))
    }

    fn track(&mut self, node: usize, property: Property) -> usize {
        let Repertoire { tracks, rest, .. } = &mut self.repertoire;
        *self.tracks.entry((node, property)).or_insert_with(|| {
            let start = rest.len();
            self.to.nodes[node].append_rest(property, rest);
            tracks.push(Track { node, property, numbers: start..rest.len() });
            tracks.len() - 1
        })
    }
}
