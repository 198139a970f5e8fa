//! Merges the particles of emitters that look alike into one draw, wherever that keeps the order of blending.

use crate::graphics::{BillboardMode, MAX_SPRITES, SpriteBatch};
use crate::kernels::{Shape, SpritesMut};
use crate::render::draw_list::{BatchKind, Draw, DrawList, PassConstants};
use crate::{Bounds, Geometry, Mesh, Topology};
use glam::{Affine3, Mat4, Vec2, Vec3Swizzles};

/// How many draws of other kinds an emitter may be moved past.
const MOST_PASSED: usize = 24;
const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];

/// Keeps its memory from frame to frame.
#[derive(Default)]
pub(in crate::render) struct ParticleMerger {
    /// For points and for quads: a mesh for each merged draw of a pass, and what it holds.
    pools: [Vec<(Mesh, SpriteBatch)>; 2],
    /// The place in the list of each merged draw's first member, with its pool and its place in that.
    merged: Vec<(u32, usize, usize)>,
    members: Vec<u32>,
    /// On the screen, those of the draws that have been passed.
    passed: Vec<Option<[Vec2; 2]>>,
}

fn particles<'a>(draw: &Draw<'a>) -> Option<&'a SpriteBatch> {
    let BatchKind::Sprites(sprites) = draw.batch else { return None };
    (sprites.particle_width.is_some() && draw.modulation.flash().is_none()).then_some(sprites)
}

/// The corners of a rectangle that holds it in clip space. `None` if it may be anywhere.
fn on_screen(list: &DrawList, draw: &Draw, pass: &PassConstants) -> Option<[Vec2; 2]> {
    let width = match draw.batch {
        BatchKind::Sprites(sprites) => sprites.particle_width? * draw.model.y_axis.length(),
        _ => 2.0 * draw.material.shader.as_ref().map_or(0.0, |shader| shader.margin()),
    };
    let bounds = list.bounds_of(draw)?.grown(width / 2.0);
    let (middle, half) = (pass.view_projection * bounds.center().extend(1.0), bounds.size() / 2.0);
    let axes = [0, 1, 2].map(|axis| pass.view_projection.col(axis).abs() * half[axis]);
    let reach = axes[0] + axes[1] + axes[2];
    let (near, far) = (middle.w - reach.w, middle.w + reach.w);
    let [low, high] = [middle - reach, middle + reach].map(|it| it.truncate().xy());
    (near > 0.0).then(|| [(low / near).min(low / far), (high / near).max(high / far)])
}

fn may_overlap(a: Option<[Vec2; 2]>, b: Option<[Vec2; 2]>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a[0].max(b[0]).cmple(a[1].min(b[1])).all())
}

impl ParticleMerger {
    /// The list has been sorted.
    pub fn merge<'a>(&'a mut self, list: &mut DrawList<'a>, pass: &PassConstants) {
        let mut used = [0; 2];
        self.merged.clear();
        for first in 0..list.order.len() {
            let Some(&(_, place)) = list.order.get(first) else { break };
            if particles(&list.draws[place as usize]).is_some() && self.gather(list, first, pass) {
                let draws = self.members.iter().map(|&member| &list.draws[member as usize]);
                let pool = usize::from(
                    draws.clone().any(|it| it.mesh.geometry().sprite_shape() == Shape::Quad),
                );
                if self.pools[pool].len() == used[pool] {
                    let mesh =
                        Mesh::new(Geometry::new([Topology::Points, Topology::Triangles][pool], []));
                    self.pools[pool].extend(
                        mesh.map(|it| (it, SpriteBatch::new(0, BillboardMode::FacingCamera))),
                    );
                }
                fill(&mut self.pools[pool][used[pool]], list, draws);
                self.merged.push((place, pool, used[pool]));
                used[pool] += 1;
            }
        }
        for &(place, pool, at) in &self.merged {
            let (draw, (mesh, sprites)) = (&mut list.draws[place as usize], &self.pools[pool][at]);
            *draw =
                Draw { mesh, batch: BatchKind::Sprites(sprites), model: Mat4::IDENTITY, ..*draw };
        }
    }

    /// Takes those that can join the draw at `first` out of the order, and says whether there were any.
    fn gather(&mut self, list: &mut DrawList, first: usize, pass: &PassConstants) -> bool {
        let head = list.draws[list.order[first].1 as usize];
        let is_alike = |draw: &Draw| {
            particles(draw).is_some()
                && (draw.alpha_pass, draw.modulation) == (head.alpha_pass, head.modulation)
                && draw.material == head.material
        };
        let (mut next, mut count) = (first + 1, particles(&head).map_or(0, |it| it.count));
        self.members.clear();
        self.members.push(list.order[first].1);
        self.passed.clear();
        loop {
            let waiting =
                list.order[next..].iter().take(MOST_PASSED.saturating_sub(self.passed.len()) + 1);
            let Some(gap) = waiting.clone().position(|it| is_alike(&list.draws[it.1 as usize]))
            else {
                break;
            };
            let rectangle = |place: u32| on_screen(list, &list.draws[place as usize], pass);
            self.passed.extend(waiting.take(gap).map(|it| rectangle(it.1)));
            next += gap;
            let place = list.order[next].1;
            let own = if self.passed.is_empty() { None } else { rectangle(place) };
            let more = particles(&list.draws[place as usize]).map_or(0, |it| it.count);
            if count + more > MAX_SPRITES
                || self.passed.iter().any(|&other| may_overlap(own, other))
            {
                self.passed.push(own);
                next += 1;
            } else {
                list.order.remove(next);
                self.members.push(place);
                count += more;
            }
        }
        self.members.len() > 1
    }
}

fn fill<'a>(
    (mesh, sprites): &mut (Mesh, SpriteBatch),
    list: &DrawList,
    draws: impl Iterator<Item = &'a Draw<'a>> + Clone,
) {
    let count = |draw: &Draw| particles(draw).map_or(0, |it| it.count);
    let Some(bounds) = draws.clone().filter_map(|draw| list.bounds_of(draw)).reduce(Bounds::union)
    else {
        return;
    };
    sprites.count = draws.clone().map(count).sum();
    sprites.is_turned = draws.clone().filter_map(particles).any(|it| it.is_turned);
    mesh.reserve_sprites(sprites.count);
    mesh.rewrite_sprites(bounds, |SpritesMut { shape, roots, corners, colors }, uvs| {
        let mut at = 0;
        for draw in draws {
            let (source, model) = (draw.mesh.geometry(), Affine3::from_mat4(draw.model));
            let (own, each) = (source.sprite_shape().vertices(), shape.vertices());
            let scale = (draw.model != Mat4::IDENTITY).then(|| model.matrix3.y_axis.length());
            for from in (0..count(draw)).map(|sprite| sprite * own) {
                let root = source.positions()[from];
                roots[at..at + each].fill(if scale.is_some() {
                    model.transform_point3(root)
                } else {
                    root
                });
                colors[at..at + each].fill(bytemuck::cast(source.colors()[from]));
                if own == each {
                    corners[at..at + each].copy_from_slice(&source.second_uvs()[from..from + each]);
                } else {
                    corners[at..at + 4]
                        .copy_from_slice(&CORNERS.map(|it| (it - 0.5) * source.second_uvs()[from]));
                }
                scale.iter().for_each(|scale| {
                    corners[at..at + each].iter_mut().for_each(|it| *it *= scale)
                });
                match (own, shape) {
                    (_, Shape::Point) => {}
                    (4, _) => uvs[at..at + 4].copy_from_slice(&source.uvs()[from..from + 4]),
                    _ => uvs[at..at + 4].copy_from_slice(&CORNERS.map(|it| it.with_y(1.0 - it.y))),
                }
                at += each;
            }
        }
    });
}
