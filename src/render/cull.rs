//! Once a pass: finds what it sees, by frustum and by layer, and lists the draws in order.

use super::batching::{
    Batch, Batcher, COPLANAR_RANKS, Entry, GroupKind, Grouper, ParticleMerger, Selection, Sharing,
};
use super::cover;
use super::draw_list::{
    AlphaPass, BatchKind, Draw, DrawList, Instance, PassConstants, Queue, ShadowRole, SortKey,
};
use super::prepare::SceneCache;
use super::shadows::BlobShadows;
use super::sheets::{self, Sheets};
use super::surroundings;
use crate::graphics::{GpuSkin, Modulation, Normals};
use crate::math::Frustum;
use crate::scene::{DrawItem, ItemKind, MeshInstance, Optics, Slot, Viewer};
use crate::{AlphaMode, Layers, Scene, Skybox};
use glam::{Affine3, Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;
use std::cell::LazyCell;
use std::ptr;

/// Terrain and the like come after the nodes, which stand in front of them.
const FIRST_ITEM: u32 = 1 << 28;

/// What a pass looks with.
pub(super) struct Sight<'a> {
    pub constants: &'a PassConstants,
    pub optics: Optics,
    pub subject: Subject<'a>,
    pub sharing: Sharing,
    /// The most joints that the GPU skins by.
    pub most_joints: usize,
}

impl Sight<'_> {
    /// The camera's place in the world.
    fn eye(&self) -> Vec3 {
        let view = match self.subject {
            Subject::Layers(..) => &self.constants.view,
            Subject::Casters([view, _]) => view,
        };
        Affine3::from_mat4(*view).inverse().translation
    }
}

#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    /// What is on some layers, and behind it any skybox.
    Layers(Layers, Option<&'a Skybox>),
    /// What casts a shadow. Levels of detail follow the camera that has this view and projection.
    Casters([&'a Mat4; 2]),
}

/// Keeps its memory from frame to frame.
#[derive(Default)]
pub(super) struct Culler {
    /// What the components hand over, and the node that each came from.
    items: Vec<DrawItem>,
    owners: Vec<Slot>,
    grouper: Grouper,
    ranks: Ranks,
    blobs: BlobShadows,
    particles: ParticleMerger,
}

#[derive(Default)]
struct Ranks {
    /// For each asset's key, the sequence of its earliest user.
    earliest: FxHashMap<usize, u32>,
    /// The places in the list of the draws that are sorted by state, with their assets.
    waiting: Vec<(usize, [usize; 3])>,
    /// Those of the draws that are sorted by depth, with their middles.
    blended: Vec<(usize, Vec3)>,
}

struct Builder<'a, 'l> {
    scene: &'a Scene,
    batcher: &'a Batcher,
    list: &'l mut DrawList<'a>,
    ranks: &'l mut Ranks,
    /// Gives a point's Z in the camera's space.
    eye_z: Vec4,
    is_for_casters: bool,
    most_joints: usize,
}

impl Culler {
    pub fn cull<'a>(
        &'a mut self,
        scene: &'a Scene,
        cache: &'a mut SceneCache,
        sight: &Sight<'a>,
        list: &mut DrawList<'a>,
    ) {
        let (Self { items, owners, grouper, ranks, blobs, particles }, constants) =
            (self, sight.constants);
        collect(scene, cache, sight, items, owners);
        let (batcher, frustum) = (&cache.batcher, Frustum::new(&constants.view_projection));
        let selection = match sight.subject {
            Subject::Casters(_) => Selection::CASTERS,
            Subject::Layers(mask, skybox) => {
                if !scene.blob_shadows().is_empty() {
                    blobs.lay(scene, batcher, (&frustum, mask), (items, owners));
                }
                if let Some(skybox) = skybox {
                    surroundings::add_skybox(skybox, constants, list);
                }
                mask.into()
            }
        };

        let (eye_z, is_for_casters) = (constants.view.row(2), selection == Selection::CASTERS);
        let mut builder = Builder {
            scene,
            batcher,
            list,
            ranks,
            eye_z,
            is_for_casters,
            most_joints: sight.most_joints,
        };
        for batch in batcher
            .batches()
            .filter(|it| it.material.is_on(selection) && frustum.sees(&it.merged.bounds))
        {
            builder.add_nodes(batch.members[0], static_draw(scene, batch));
        }
        let eye = LazyCell::new(|| sight.eye());
        let is_seen = |slot, entry: &Entry| {
            entry.key.material.is_on(selection)
                && entry.extent.as_ref().is_some_and(|it| frustum.sees_finite(it))
                && (!entry.has_range || scene.is_in_range(slot, *eye))
        };
        grouper.group((scene, batcher), sight.sharing, is_seen, &mut |group, nodes| {
            builder.add_group(group, nodes)
        });
        for ((item, owner), sequence) in items.iter().zip(&*owners).zip(FIRST_ITEM..) {
            builder.add_item(item, *owner, sequence);
        }
        builder.sort(constants);
        let is_particles = |item: &&DrawItem| matches!(item.kind, ItemKind::SpriteBatch(it) if it.particle_width.is_some());
        if items.iter().filter(is_particles).nth(1).is_some() {
            particles.merge(list, constants);
        }
    }

    /// Lets go of the items, so that their owners can change them without a copy.
    pub fn clear(&mut self) {
        self.items.clear();
        self.owners.clear();
    }
}

/// Asks each component what it shows.
fn collect(
    scene: &Scene,
    cache: &mut SceneCache,
    sight: &Sight,
    items: &mut Vec<DrawItem>,
    owners: &mut Vec<Slot>,
) {
    let (constants, mut least_reach) = (sight.constants, None);
    let reaches =
        || scene.all_lights().filter_map(|light| light.reach()).fold(f32::INFINITY, f32::min);
    let mut optics =
        || Optics { least_reach: *least_reach.get_or_insert_with(reaches), ..sight.optics };
    for ((slot, component), (_, own)) in scene.components().zip(&mut cache.components) {
        let (is_wanted, matrices) = match sight.subject {
            Subject::Layers(mask, _) => {
                (scene.layers_at(slot).intersects(mask), [&constants.view, &constants.projection])
            }
            Subject::Casters(camera) => {
                (component.can_cast_shadow() && scene.casts_shadow_at(slot), camera)
            }
        };
        let is_in_range = !scene.has_visibility_range(slot) || scene.is_in_range(slot, sight.eye());
        let world = scene.graph().shown_world(slot).filter(|_| is_wanted && is_in_range);
        let Some(mut viewer) =
            world.and_then(|it| Viewer::new(*it, matrices, optics(), scene.wind()))
        else {
            continue;
        };
        viewer.waits = cache.is_cut;
        match sight.subject {
            Subject::Casters(_) => {
                viewer.frustum =
                    Frustum::new(&(constants.view_projection * Mat4::from(viewer.to_world)));
            }
            Subject::Layers(mask, _) if component.heeds_cover() => {
                viewer.way_out = cover::way_out(scene, &cache.batcher, &viewer, mask);
            }
            Subject::Layers(..) => {}
        }
        component.collect(&viewer, own, items);
        owners.resize(items.len(), slot);
    }
}

#[inline]
fn mesh_at(scene: &Scene, slot: Slot) -> &MeshInstance {
    scene.mesh_at(slot).expect("only nodes with meshes are listed")
}

fn node_draw<'a>(scene: &'a Scene, slot: Slot, batch: BatchKind<'a>, model: Mat4) -> Draw<'a> {
    let MeshInstance { mesh, material, .. } = mesh_at(scene, slot);
    Draw { batch, owner: slot.number(), ..Draw::new(mesh, material.surface(), model) }
}

/// `None` leaves the node to the CPU, which can derive normals, and leaves a user's shader its uniforms.
pub(super) fn gpu_skin(scene: &Scene, slot: Slot, most_joints: usize) -> Option<GpuSkin<'_>> {
    let MeshInstance { mesh, material, .. } = scene.mesh_at(slot)?;
    let derives_normals = mesh.geometry().normal_source() == Normals::Derived
        && (material.is_lit() || material.surface().is_sphere_mapped());
    let is_plain = material.surface().shader.is_none() && !derives_normals;
    scene.skin_at(slot).filter(|skin| is_plain && skin.joints.len() <= most_joints)
}

pub(super) fn static_draw<'a>(scene: &'a Scene, batch: &'a Batch) -> Draw<'a> {
    node_draw(scene, batch.members[0], BatchKind::Static(&batch.merged), Mat4::IDENTITY)
}

pub(super) fn item_draw(DrawItem { mesh, material, model, kind }: &DrawItem) -> Draw<'_> {
    let batch = match kind {
        ItemKind::SpriteBatch(sprites) => BatchKind::Sprites(sprites),
        ItemKind::Mesh | ItemKind::Backdrop => BatchKind::Unbatched,
    };
    Draw { batch, ..Draw::new(mesh, material.surface(), (*model).into()) }
}

impl<'a> Builder<'a, '_> {
    fn add_group(&mut self, group: GroupKind, nodes: &[Slot]) {
        let (scene, first) = (self.scene, nodes[0]);
        let world = |slot: Slot| scene.graph().updated_world(slot);
        let (batch, model) = match group {
            GroupKind::Single if scene.is_deformed(first) => return self.add_deformed(first),
            GroupKind::Single => (BatchKind::Unbatched, (*world(first)).into()),
            GroupKind::Instanced => {
                let mesh = &mesh_at(scene, first).mesh;
                let instances = nodes.iter().map(|&slot| Instance { mesh, world: world(slot) });
                (BatchKind::Instanced(self.list.add_instances(instances)), Mat4::IDENTITY)
            }
            GroupKind::Dynamic => {
                let instances = nodes
                    .iter()
                    .map(|&slot| Instance { mesh: &mesh_at(scene, slot).mesh, world: world(slot) });
                (BatchKind::Dynamic(self.list.add_instances(instances)), Mat4::IDENTITY)
            }
        };
        self.add_nodes(first, node_draw(scene, first, batch, model));
    }

    fn add_deformed(&mut self, slot: Slot) {
        let (scene, world) = (self.scene, *self.scene.graph().updated_world(slot));
        let mut draw = node_draw(scene, slot, BatchKind::Unbatched, world.into());
        match gpu_skin(scene, slot, self.most_joints) {
            Some(skin) => draw.batch = self.list.add_skin(skin),
            None => draw.mesh = scene.posed_mesh(slot).unwrap_or(draw.mesh),
        }
        self.add_nodes(slot, draw);
    }

    fn add_nodes(&mut self, first: Slot, draw: Draw<'a>) {
        let Some(entry) = self.batcher.entry(first) else { return };
        let center = entry.extent.map(|extent| extent.center).unwrap_or_default();
        let (depth_bias, modulation) =
            (entry.key.material.coplanar_rank, entry.key.material.modulation);
        let draw = Draw { depth_bias, modulation, ..draw };
        self.add(draw, entry.sequence % FIRST_ITEM, entry.key.material.hash as usize, center);
    }

    fn add_item(&mut self, item: &'a DrawItem, owner: Slot, sequence: u32) {
        let draw = Draw { owner: owner.number(), ..item_draw(item) };
        match item.kind {
            ItemKind::Backdrop => self.list.push(SortKey::new(Queue::Background, sequence), draw),
            // It surrounds the camera, so it comes after all else.
            ItemKind::SpriteBatch(sprites) if sprites.tiling.is_some() => {
                self.list.push(
                    SortKey::new(Queue::Blended, sequence)
                        .with_order(0)
                        .with_sides(u32::MAX)
                        .with_depth(f32::INFINITY),
                    draw,
                );
            }
            _ => {
                // A blob shadow is no part of its node's look.
                let is_own = self.scene.component_at(owner).is_some() && !draw.material.is_decal;
                let draw = if is_own {
                    Draw { modulation: self.scene.modulation_at(owner), ..draw }
                } else {
                    draw
                };
                let center = item.mesh.bounds().map(|bounds| bounds.center()).unwrap_or_default();
                self.add(
                    draw,
                    sequence,
                    ptr::from_ref(draw.material).addr(),
                    item.model.transform_point3(center),
                );
            }
        }
    }

    /// `material` is a key that equal materials share.
    fn add(&mut self, draw: Draw<'a>, sequence: u32, material: usize, center: Vec3) {
        if self.is_for_casters {
            return self.add_caster(draw, sequence);
        }
        if draw.material.is_decal && !draw.modulation.is_faded() {
            let key = SortKey::new(Queue::Decal, sequence).with_order(draw.material.render_order);
            return self.list.push(key, Draw { depth_bias: COPLANAR_RANKS, ..draw });
        }
        // Batching rounds depths differently, so what would win a tie has to win outright.
        let depth_bias = match (draw.batch, draw.material.alpha_mode) {
            (BatchKind::Sprites(_), _) => 0,
            (_, AlphaMode::Opaque) => draw.depth_bias,
            (_, AlphaMode::Cutout(_)) => draw.depth_bias + COPLANAR_RANKS,
            _ => 2 * COPLANAR_RANKS,
        };
        if draw.modulation.is_faded() {
            return self.add_faded(Draw { depth_bias, ..draw }, sequence);
        }
        let is_skinned = matches!(draw.batch, BatchKind::Skinned(_));
        let has_depth = || is_skinned || sheets::depth_of(&draw, self.eye_z) > 1e-4;
        for &alpha_pass in AlphaPass::all(&draw, has_depth) {
            let queue = alpha_pass.queue(draw.material.alpha_mode);
            let mut key = SortKey::new(queue, sequence).with_order(draw.material.render_order);
            if queue == Queue::Blended {
                key = key.with_depth(self.eye_z.dot(center.extend(1.0)));
                self.ranks.blended.push((self.list.order.len(), center));
            } else {
                let image =
                    draw.material.layers[0].as_ref().map_or(0, |layer| layer.texture.image_key());
                let assets = [image, material, draw.mesh.identity().key()];
                for asset in assets {
                    let rank = self.ranks.earliest.entry(asset).or_insert(sequence);
                    *rank = sequence.min(*rank);
                }
                self.ranks.waiting.push((self.list.order.len(), assets));
            }
            self.list.push(key, Draw { alpha_pass, depth_bias, ..draw });
        }
    }

    fn add_caster(&mut self, draw: Draw<'a>, sequence: u32) {
        if draw.material.can_cast_shadow() && draw.modulation.casts_shadow() {
            let queue = if draw.material.alpha_mode == AlphaMode::Opaque {
                Queue::Opaque
            } else {
                Queue::Cutout
            };
            let modulation = Modulation::NONE;
            self.list.push(
                SortKey::new(queue, sequence),
                Draw { shadow: ShadowRole::Caster, modulation, ..draw },
            );
        }
    }

    /// All the parts of a model are sorted at one depth, and all write depth before any is coloured.
    #[cold]
    fn add_faded(&mut self, draw: Draw<'a>, sequence: u32) {
        let root = self.scene.fade_root(Slot::numbered(draw.owner));
        let center = self.scene.graph().updated_world(root).translation;
        let depth = self.eye_z.dot(center.extend(1.0));
        for &alpha_pass in AlphaPass::faded(&draw).iter().filter(|_| draw.modulation.opacity > 0) {
            let depth = match (alpha_pass, draw.material.alpha_mode) {
                (AlphaPass::Depth, _) => depth.next_down(),
                (AlphaPass::Faded, AlphaMode::Opaque | AlphaMode::Cutout(_)) => depth,
                _ => depth.next_up(),
            };
            self.ranks.blended.push((self.list.order.len(), center));
            let key = SortKey::new(Queue::Blended, sequence).with_order(0).with_depth(depth);
            self.list.push(key, Draw { alpha_pass, ..draw });
        }
    }

    fn sort(self, pass: &PassConstants) {
        let Ranks { earliest, waiting, blended } = self.ranks;
        let (mut sheets, mut eye) = (Sheets::default(), None);
        for &(place, _) in blended.iter().filter(|_| blended.len() > 1) {
            let eye = || *eye.get_or_insert_with(|| sheets::eye(&pass.view_projection, self.eye_z));
            sheets.offer(&self.list.draws[place], self.eye_z, eye);
        }
        for (place, center) in blended.drain(..) {
            let key = &mut self.list.order[place].0;
            *key = key.with_sides(sheets.sides(center));
        }
        for (place, assets) in waiting.drain(..) {
            let key = &mut self.list.order[place].0;
            *key = key.with_ranks(assets.map(|asset| earliest[&asset]));
        }
        earliest.clear();
        self.list.order.sort_unstable_by_key(|&(key, _)| key);
    }
}
