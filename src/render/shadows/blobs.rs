//! Blob shadows: a dark disc, cut to the triangles that can be seen from above in a column under its node.

use super::clusters::Clusters;
use crate::graphics::built_in;
use crate::math::Frustum;
use crate::render::batching::Batcher;
use crate::scene::{self, DrawItem, ItemKind, Slot};
use crate::{AlphaMode, Bounds, Color, Geometry, Layers, Material, Mesh, Scene, Sides, Topology};
use glam::{Affine3, Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::mem;

const DARKNESS: f32 = 0.55;
/// In radii: how far below its node a blob has faded out, and how far above the node ground may start.
const REACH: f32 = 20.0;
const RISE: f32 = 0.5;
/// The soft dot is half as dark at this share of its width.
const DOT_RADIUS: f32 = 0.72;
/// A face is a wall if its normal has less height than this.
const LEAST_UPWARD: f32 = 0.2;
/// Only so many of the highest triangles can hide others.
const MOST_OCCLUDERS: usize = 64;
/// In half widths of the blob, as all lengths here are.
const TOLERANCE: f32 = 2e-3;

/// Convex, and anticlockwise from above.
type Polygon = SmallVec<[Vec3; 16]>;

/// The part of a triangle that is in the column.
struct Patch {
    triangle: [Vec3; 3],
    polygon: Polygon,
    bounds: Bounds,
}

/// Keeps its memory from frame to frame.
#[derive(Default)]
pub(in crate::render) struct BlobShadows {
    /// All the blobs of a pass, made when they are first wanted.
    look: Option<(Mesh, Material)>,
    clusters: Clusters,
    patches: Vec<Patch>,
    pieces: [Vec<Polygon>; 2],
}

/// The parts where `height` is at least zero, and where it is less.
fn split(polygon: &[Vec3], height: impl Fn(Vec3) -> f32) -> [Polygon; 2] {
    let mut parts = [Polygon::new(), Polygon::new()];
    let Some(mut last) = polygon.last().map(|&it| (it, height(it))) else { return parts };
    for &corner in polygon {
        let ((from, before), now) = (last, height(corner));
        if (before < 0.0) != (now < 0.0) {
            parts.iter_mut().for_each(|part| part.push(from.lerp(corner, before / (before - now))));
        }
        parts[usize::from(now < 0.0)].push(corner);
        last = (corner, now);
    }
    parts
}

/// Twice its area from above.
fn area(polygon: &[Vec3]) -> f32 {
    (2..polygon.len())
        .map(|at| (polygon[at] - polygon[0]).xz().perp_dot((polygon[at - 1] - polygon[0]).xz()))
        .sum()
}

impl Patch {
    fn new(triangle @ [a, b, c]: [Vec3; 3]) -> Option<Self> {
        let normal = (b - a).cross(c - a);
        if normal.y <= 0.0
            || normal.y * normal.y < LEAST_UPWARD * LEAST_UPWARD * normal.length_squared()
        {
            return None;
        }
        let mut polygon = Polygon::from_slice(&triangle);
        for (axis, sign) in [(0, 1.0), (0, -1.0), (2, 1.0), (2, -1.0)] {
            [polygon, _] = split(&polygon, |corner| 1.0 - corner[axis] * sign);
        }
        let bounds = Bounds::around(polygon.iter().copied())?;
        (bounds.min().y <= RISE * DOT_RADIUS).then_some(Self { triangle, polygon, bounds })
    }

    /// Whether it may lie over a part of another. Neighbours in a mesh do not.
    fn may_hide(&self, other: &Self) -> bool {
        let shared =
            self.bounds.max().min(other.bounds.max()) - self.bounds.min().max(other.bounds.min());
        shared.xz().min_element() > TOLERANCE
            && self.bounds.max().y > other.bounds.min().y - TOLERANCE
            && !self.triangle.iter().any(|corner| other.triangle.contains(corner))
    }

    /// Adds what is left of a piece that it may lie over. `wins_a_tie` settles two in one plane.
    fn subtract(&self, piece: Polygon, wins_a_tie: bool, left: &mut Vec<Polygon>) {
        let ([a, b, c], count, mut inside) = (self.triangle, left.len(), piece.clone());
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let outside;
            [inside, outside] =
                split(&inside, |corner| (corner - from).xz().perp_dot((to - from).xz()));
            left.extend(Some(outside).filter(|it| it.len() > 2));
        }
        let (normal, middle) =
            ((b - a).cross(c - a), inside.iter().sum::<Vec3>() / inside.len().max(1) as f32);
        let above = normal.dot(a - middle) / normal.y;
        if area(&inside) < TOLERANCE * TOLERANCE
            || above < if wins_a_tie { -TOLERANCE } else { TOLERANCE }
        {
            left.truncate(count);
            left.push(piece);
        }
    }
}

fn takes_blobs(material: &Material) -> bool {
    let surface = material.surface();
    surface.receives_shadows != Some(false)
        && !surface.is_decal
        && surface.alpha_mode != AlphaMode::Additive
}

fn look() -> (Mesh, Material) {
    let mesh =
        Mesh::new(Geometry::new(Topology::Triangles, [])).expect("nothing is wrong with nothing");
    let material = Material::unlit(Color::BLACK).with_texture(built_in::soft_dot());
    (mesh, material.with_depth_bias(0.5).into_decal(None))
}

impl BlobShadows {
    /// What they are drawn with, for preloading.
    pub fn variant() -> Option<DrawItem> {
        let like = Mesh::quad(Vec2::ONE).geometry().clone().with_colors([Color::TRANSPARENT; 4]);
        DrawItem::streamed_variant(like, &look().1)
    }

    /// Adds one item for all that are in view. `items` has the terrain as it will be drawn.
    pub fn lay(
        &mut self,
        scene: &Scene,
        batcher: &Batcher,
        (frustum, mask): (&Frustum, Layers),
        (items, owners): (&mut Vec<DrawItem>, &mut Vec<Slot>),
    ) {
        self.clusters.free_dropped();
        let (mut mesh, material) = self.look.take().unwrap_or_else(look);
        let edited = mesh.edit(|geometry| {
            geometry.clear();
            for &(node, radius) in scene.blob_shadows() {
                let Some(origin) = scene.graph().shown_world(node).map(|it| it.translation) else {
                    continue;
                };
                let half = radius / DOT_RADIUS;
                let column =
                    Bounds::new(origin - Vec3::new(half, radius * REACH, half), origin + half);
                if !frustum.sees(&column) {
                    continue;
                }
                let to_blob = Affine3::from_scale(Vec3::splat(half.recip()))
                    * Affine3::from_translation(-origin);
                let mut add = |mesh, material, model: &Affine3| {
                    self.add_patches(mesh, material, &(to_blob * *model))
                };
                batcher.visit(mask.into(), &|it| it.overlaps(&column), &mut |slot, bounds| {
                    if bounds.overlaps(&column)
                        && !scene.graph().is_within(slot, node)
                        && let Some(it) = scene.mesh_at(slot)
                        && let Some(mesh) = scene.posed_mesh(slot)
                    {
                        add(mesh, &it.material, scene.graph().updated_world(slot));
                    }
                });
                for (item, &owner) in items.iter().zip(&*owners) {
                    if scene.component_at(owner).is_some_and(|it| it.as_pickable().is_some()) {
                        add(&item.mesh, &item.material, &item.model);
                    }
                }
                self.write(geometry, origin, half, DARKNESS * scene.modulation_at(node).opacity());
            }
        });
        if edited.is_ok() && mesh.bounds().is_some() {
            items.push(DrawItem::variant(&mesh, &material, ItemKind::Mesh));
            owners.push(scene.blob_shadows()[0].0);
        }
        self.look = Some((mesh, material));
    }

    fn add_patches(&mut self, mesh: &Mesh, material: &Material, to_blob: &Affine3) {
        let column = Bounds::new(Vec3::new(-1.0, -REACH * DOT_RADIUS, -1.0), Vec3::ONE);
        let room = scene::inverse(to_blob).map(|to_mesh| column.transformed(&to_mesh));
        let Some(room) = room.filter(|room| {
            takes_blobs(material) && mesh.bounds().is_some_and(|it| it.overlaps(room))
        }) else {
            return;
        };
        let is_reversed =
            (to_blob.matrix3.determinant() < 0.0) != (material.sides() == Sides::Back);
        self.clusters.triangles_in(mesh, &room, &mut |corners| {
            let [a, b, c] = corners.map(|corner| to_blob.transform_point3(corner));
            let [front, back] =
                if is_reversed { [[a, c, b], [a, b, c]] } else { [[a, b, c], [a, c, b]] };
            let back = || Patch::new(back).filter(|_| material.sides() == Sides::Both);
            self.patches.extend(Patch::new(front).or_else(back));
        });
    }

    /// Uses the patches up.
    fn write(&mut self, out: &mut Geometry, origin: Vec3, half: f32, darkness: f32) {
        self.patches.sort_unstable_by(|a, b| b.bounds.max().y.total_cmp(&a.bounds.max().y));
        let [pieces, left] = &mut self.pieces;
        for (at, patch) in self.patches.iter().enumerate() {
            pieces.push(patch.polygon.clone());
            let occluders = self.patches.iter().enumerate().take(MOST_OCCLUDERS);
            for (other, occluder) in occluders.filter(|(_, it)| it.may_hide(patch)) {
                pieces.drain(..).for_each(|piece| occluder.subtract(piece, other < at, left));
                mem::swap(pieces, left);
            }
            for piece in pieces.drain(..) {
                let first = out.positions().len() as u32;
                for &corner in &piece {
                    out.positions_mut().push(origin + corner * half);
                    out.uvs_mut().push(corner.xz() / 2.0 + 0.5);
                    let nearness = (1.0 + corner.y / (REACH * DOT_RADIUS)).clamp(0.0, 1.0);
                    out.colors_mut().push(Color::BLACK.with_alpha(darkness * nearness));
                }
                out.indices_mut().extend(
                    (first + 2..first + piece.len() as u32)
                        .flat_map(|last| [first, last - 1, last]),
                );
            }
        }
        self.patches.clear();
    }
}
