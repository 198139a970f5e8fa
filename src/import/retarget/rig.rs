//! How one skeleton's keys become another's, whose units, bone axes and rest pose may differ.

use crate::import::model::Contents;
use crate::scene::{Channel, Interpolation, Property};
use glam::{Affine3, Quat, Vec2, Vec3, Vec4};
use rustc_hash::FxHashSet;
use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

/// Builds differ, so two bones point one way if this is the cosine between them.
const ALIKE: f32 = 0.97;
/// What differs by less than this share is taken for the same, so that equal rigs share their keys.
const ROUNDING: f32 = 1e-4;

const YAWS: [Quat; 3] = [
    Quat::from_xyzw(0.0, 1.0, 0.0, 0.0),
    Quat::from_xyzw(0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
    Quat::from_xyzw(0.0, -FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
];

/// A model in the pose that its file stores.
struct RestPose<'a> {
    model: &'a Contents,
    /// Each node's rotation and scale in the model's space.
    frames: Vec<(Quat, f32)>,
    /// Whether a skin was bound in this pose. A file without one may store any frame of a clip.
    is_bind_pose: bool,
}

impl<'a> RestPose<'a> {
    fn of(model: &'a Contents) -> Self {
        let mut pose = Self { model, frames: Vec::new(), is_bind_pose: false };
        let mut worlds = Vec::<Affine3>::new();
        for (at, node) in model.nodes.iter().enumerate() {
            let ((_, rotation, scale), above) = (node.pose.parts(), pose.parent_frame(at));
            pose.frames
                .push(((above.0 * rotation).normalize(), above.1 * scale.abs().max_element()));
            let parent = node.parent.map_or(Affine3::IDENTITY, |parent| worlds[parent]);
            worlds.push(parent * Affine3::from_mat4(node.pose.matrix()));
        }
        pose.is_bind_pose = model.skins.iter().any(|joints| {
            let mut bound = joints.iter().filter_map(|&(node, bind)| Some(worlds[node?] * bind));
            bound.next().map(|first| first.matrix3).is_some_and(|first| {
                bound.all(|it| it.matrix3.abs_diff_eq(first, first.x_axis.length() * 0.02))
            })
        });
        pose
    }

    fn parent_frame(&self, node: usize) -> (Quat, f32) {
        self.model.nodes[node].parent.map_or((Quat::IDENTITY, 1.0), |parent| self.frames[parent])
    }

    fn offset(&self, node: usize) -> Vec3 {
        self.model.nodes[node].pose.parts().0
    }

    /// From a node's parent to it, in the model's space.
    fn bone(&self, node: usize) -> Vec3 {
        let (rotation, scale) = self.parent_frame(node);
        rotation * self.offset(node) * scale
    }
}

/// A node of the source, and its counterpart.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub from: usize,
    pub to: usize,
}

pub(super) struct Rigs<'a> {
    from: RestPose<'a>,
    to: RestPose<'a>,
    /// The target's lengths over the source's.
    size: f32,
    /// Whether the source's stored pose is a rest pose, so that keys are movements away from it.
    is_relative: bool,
    /// From the source's space to the target's, which may face another way.
    heading: Quat,
    /// The rotation that each node of the target needs, in its model's space, to stand as the source does.
    aligned: Vec<Quat>,
}

impl<'a> Rigs<'a> {
    /// `pairs` is in the source's order.
    pub fn new(from: &'a Contents, to: &'a Contents, pairs: &[Pair]) -> Self {
        let bones = shared_bones(from, to, pairs);
        let (from, to) = (RestPose::of(from), RestPose::of(to));
        let ratios = bones.iter().map(|it| to.bone(it.to).length() / from.bone(it.from).length());
        let mut ratios = Vec::from_iter(ratios.filter(|it| it.is_normal()));
        ratios.sort_by(f32::total_cmp);

        let cosine = |a: Vec3, b: Vec3| a.normalize_or_zero().dot(b.normalize_or_zero());
        let fit = |heading: Quat, it: &Pair| cosine(heading * from.bone(it.from), to.bone(it.to));
        let best = |headings: &[Quat]| {
            let score = |heading| bones.iter().map(|it| fit(heading, it)).sum::<f32>();
            let better = |best, it| if score(it) > score(best) + 0.1 { it } else { best };
            headings.iter().copied().reduce(better).unwrap_or_default()
        };
        let top = bones.first().and_then(|it| {
            Some((from.model.nodes[it.from].parent?, to.model.nodes[it.to].parent?))
        });
        // This one leaves the root bone's keys as they are.
        let own = top.map_or(Quat::IDENTITY, |(a, b)| {
            to.parent_frame(b).0 * from.parent_frame(a).0.conjugate()
        });
        let upright = best(&[own, Quat::IDENTITY]);
        let turned = best(&[upright, YAWS[0], YAWS[1], YAWS[2]]);

        let has_same_axes =
            bones.iter().all(|it| cosine(from.offset(it.from), to.offset(it.to)) > ALIKE);
        let has_same_pose = bones.iter().all(|it| fit(turned, it) > ALIKE);
        let is_relative = !has_same_axes
            || !bones.is_empty() && to.is_bind_pose && (from.is_bind_pose || has_same_pose);
        let mut rigs = Self {
            size: leg_ratio(&from, &to, &bones)
                .or(ratios.get(ratios.len() / 2).copied())
                .unwrap_or(f32::NAN),
            heading: if is_relative { turned } else { upright },
            aligned: Vec::new(),
            is_relative,
            from,
            to,
        };
        rigs.aligned = rigs.align(pairs, &bones);
        rigs
    }

    fn align(&self, pairs: &[Pair], bones: &[Pair]) -> Vec<Quat> {
        let nodes = &self.to.model.nodes;
        let mut aligned = Vec::from_iter(self.to.frames.iter().map(|frame| frame.0));
        if !self.is_relative {
            pairs.iter().for_each(|it| aligned[it.to] = self.heading * self.from.frames[it.from].0);
            return aligned;
        }
        let mut children = vec![Vec::new(); nodes.len()];
        for bone in bones {
            nodes[bone.to].parent.into_iter().for_each(|parent| children[parent].push(bone));
        }
        let mut swings = Vec::<Quat>::new();
        for (at, node) in nodes.iter().enumerate() {
            let mut swing = node.parent.map_or(Quat::IDENTITY, |parent| swings[parent]);
            // Where a skeleton forks, the directions tell of its build and not of its pose.
            if let [child] = children[at][..]
                && let Some(own) = (swing * self.to.bone(child.to)).try_normalize()
                && let Some(wanted) = (self.heading * self.from.bone(child.from)).try_normalize()
            {
                swing = (Quat::from_rotation_arc(own, wanted) * swing).normalize();
            }
            aligned[at] = swing * aligned[at];
            swings.push(swing);
        }
        aligned
    }

    /// For each node of the target, its parent's rotation in the model's space while a clip, which turns
    /// the nodes of `turned`, has the source at rest.
    pub fn parent_rotations(&self, turned: &FxHashSet<usize>) -> Vec<Quat> {
        let (mut parents, mut worlds) = (Vec::new(), Vec::<Quat>::new());
        for (at, node) in self.to.model.nodes.iter().enumerate() {
            let parent = node.parent.map_or(Quat::IDENTITY, |parent| worlds[parent]);
            let resting = parent * node.pose.parts().1;
            worlds.push(if turned.contains(&at) { self.aligned[at] } else { resting });
            parents.push(parent);
        }
        parents
    }

    /// A channel's values for the target. `parent` is from `parent_rotations`.
    pub fn keys(
        &self,
        channel: &Channel,
        property: Property,
        pair: Pair,
        parent: Quat,
    ) -> Arc<[f32]> {
        // With no bone in common, there is nothing to measure by.
        if self.size.is_nan() {
            return channel.values.clone();
        }
        let (above, units) = self.from.parent_frame(pair.from);
        let into_parent = (parent.conjugate() * self.heading * above).normalize();
        let source = self.heading * self.from.frames[pair.from].0;
        let from_bone = (source.conjugate() * self.aligned[pair.to]).normalize();
        let rest = self.from.model.nodes[pair.from].pose.parts();
        let own = self.to.model.nodes[pair.to].pose.parts();
        match property {
            Property::MorphWeights => channel.values.clone(),
            Property::Rotation => mapped(channel, 4, Vec4::ZERO, |key| {
                (into_parent * Quat::from_vec4(key) * from_bone).into()
            }),
            Property::Position => {
                let scale = self.size * units / self.to.parent_frame(pair.to).1;
                let moved = |key: Vec3| into_parent * key * scale;
                let shift = if self.is_relative { own.0 - moved(rest.0) } else { Vec3::ZERO };
                mapped(channel, 3, shift.extend(0.0), |key| moved(key.truncate()).extend(0.0))
            }
            Property::Scale => {
                let is_still = channel
                    .values
                    .chunks(3)
                    .all(|key| Vec3::from_slice(key).abs_diff_eq(rest.2, ROUNDING));
                if !self.is_relative && !is_still {
                    return channel.values.clone();
                }
                // Each of the target's axes stretches as the source's axes do that it lies along.
                let shares = Vec3::AXES.map(|axis| from_bone * axis).map(|it| it * it);
                mapped(channel, 3, Vec4::ZERO, |key| {
                    let stretch = key.truncate() / rest.2;
                    (own.2 * Vec3::from(shares.map(|it| it.dot(stretch)))).extend(0.0)
                })
            }
        }
    }
}

/// Of the chain of bones that reaches furthest down in the target. Feet stay on the floor if hips go by that.
fn leg_ratio(from: &RestPose, to: &RestPose, bones: &[Pair]) -> Option<f32> {
    let mut drops = vec![Vec2::ZERO; to.frames.len()];
    for it in bones {
        let (own, length) = (to.bone(it.to), from.bone(it.from).length());
        let above = to.model.nodes[it.to].parent.map_or(Vec2::ZERO, |parent| drops[parent]);
        drops[it.to] = above + Vec2::new(1.0, length / own.length()) * (-own.y).max(0.0);
    }
    let longest = drops.into_iter().max_by(|a, b| a.x.total_cmp(&b.x))?;
    Some(longest.x / longest.y).filter(|it| it.is_normal())
}

/// The pairs that hang from a pair which is animated or skinned, at some distance from it.
fn shared_bones(from: &Contents, to: &Contents, pairs: &[Pair]) -> Vec<Pair> {
    let animated = FxHashSet::from_iter(from.repertoire.tracks.iter().map(|track| track.node));
    let joints = FxHashSet::from_iter(to.skins.iter().flatten().filter_map(|joint| joint.0));
    let parents = pairs.iter().filter(|it| animated.contains(&it.from) || joints.contains(&it.to));
    let parents = FxHashSet::from_iter(parents.map(|it| (Some(it.from), Some(it.to))));
    let is_bone = |it: &&Pair| {
        let nodes = [&from.nodes[it.from], &to.nodes[it.to]];
        parents.contains(&(nodes[0].parent, nodes[1].parent))
            && nodes.iter().all(|node| node.pose.parts().0.length() > 1e-5)
    };
    pairs.iter().filter(is_bone).copied().collect()
}

/// Keys of `width` numbers through a linear map, and then shifted. A cubic's tangents are not shifted.
fn mapped(channel: &Channel, width: usize, shift: Vec4, map: impl Fn(Vec4) -> Vec4) -> Arc<[f32]> {
    let is_cubic = channel.interpolation == Interpolation::Cubic;
    let keys = channel.values.chunks(width).enumerate().flat_map(|(at, numbers)| {
        let mut key = [0.0; 4];
        key[..width].copy_from_slice(numbers);
        let shift = if is_cubic && at % 3 != 1 { Vec4::ZERO } else { shift };
        (map(key.into()) + shift).to_array().into_iter().take(width)
    });
    let values = Arc::<[f32]>::from_iter(keys);
    let largest = values.iter().fold(0f32, |most, it| most.max(it.abs()));
    let is_same =
        values.iter().zip(&*channel.values).all(|(a, b)| (a - b).abs() <= largest * ROUNDING);
    // A scale of zero leaves nothing to convert by.
    if is_same || !values.iter().all(|it| it.is_finite()) { channel.values.clone() } else { values }
}
