//! The draw list: all that the front end tells a back end. It is plain data, and knows no scene.

mod constants;
mod lights;
mod maps;
mod sort_key;

use crate::graphics::{GpuSkin, Identity, Modulation, Opacity, SpriteBatch, Surface};
use crate::{AlphaMode, Bounds, Mesh};
pub(super) use constants::{Handedness, PassConstants};
use glam::{Affine3, Mat4};
pub(super) use lights::{Cone, Lamp, Lights, MAX_LIGHTS, Sun};
pub(super) use maps::{Maps, ShadowMap, ShadowRole};
pub(super) use sort_key::{Queue, SortKey};
use std::ops::Range;

#[derive(Default)]
pub(super) struct DrawList<'a> {
    pub draws: Vec<Draw<'a>>,
    /// Each draw's key and its place in `draws`, in drawing order.
    pub order: Vec<(SortKey, u32)>,
    pub instances: Vec<Instance<'a>>,
    pub skins: Vec<GpuSkin<'a>>,
    pub light_sets: Vec<Lights>,
    pub maps: Option<&'a Maps>,
}

#[derive(Clone, Copy)]
pub(super) struct Draw<'a> {
    /// In a batch, the first one's.
    pub mesh: &'a Mesh,
    pub batch: BatchKind<'a>,
    pub material: &'a Surface,
    pub modulation: Modulation,
    pub alpha_pass: AlphaPass,
    pub shadow: ShadowRole,
    /// The first of its indices and the one after its last, if it draws only some.
    pub indices: Option<[u32; 2]>,
    /// Steps of depth bias besides its material's, which keep surfaces in one plane in order.
    pub depth_bias: u8,
    /// Its place in `light_sets`.
    pub lights: u32,
    /// From the mesh to the world. A batch of nodes is in the world already.
    pub model: Mat4,
    /// The top of the texture stack, for a draw that has one.
    pub texture_matrix: Option<&'a Mat4>,
    /// The front end's number for the node that it is for.
    pub owner: u32,
}

/// What shares a draw.
#[derive(Clone, Copy)]
pub(super) enum BatchKind<'a> {
    Unbatched,
    /// The mesh holds the roots of billboards or point sprites.
    Sprites(&'a SpriteBatch),
    /// Still meshes, whose merged vertices stay on the GPU.
    Static(&'a StaticBatch),
    /// The GPU has copies of one mesh, and each takes its matrix from the uniforms.
    Instanced(Instances),
    /// Meshes whose vertices the CPU transforms and sends in each frame.
    Dynamic(Instances),
    /// The mesh is at rest, and the GPU poses it by the skin at this place in [`DrawList::skins`].
    Skinned(u32),
}

/// A range of [`DrawList::instances`].
#[derive(Clone, Copy, Default)]
pub(super) struct Instances {
    pub start: u32,
    pub count: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    pub mesh: &'a Mesh,
    pub world: &'a Affine3,
}

/// It holds no vertices: the back end packs them from the parts.
#[derive(Debug)]
pub(super) struct StaticBatch {
    pub identity: Identity,
    pub bounds: Bounds,
    /// One that leaves takes its indices along and no more.
    pub parts: Vec<StaticPart>,
    pub vertices: usize,
    /// How many parts have left.
    pub revision: u64,
}

impl StaticBatch {
    /// The first index of some parts, and the one after their last.
    pub fn indices_of(&self, parts: Range<usize>) -> [u32; 2] {
        let before = |count| self.parts[..count].iter().map(StaticPart::index_count).sum();
        [parts.start, parts.end].map(before)
    }

    /// The parts that a draw's indices are of.
    pub fn parts_at(&self, indices: Option<[u32; 2]>) -> Range<usize> {
        let Some(indices) = indices else { return 0..self.parts.len() };
        let [start, end] = indices.map(|index| {
            let mut end = 0;
            let is_before = |part: &&StaticPart| {
                end += part.index_count();
                end <= index
            };
            self.parts.iter().take_while(is_before).count()
        });
        start..end
    }
}

impl StaticPart {
    fn index_count(&self) -> u32 {
        self.mesh.geometry().index_count() as u32
    }
}

#[derive(Debug)]
pub(super) struct StaticPart {
    pub mesh: Mesh,
    pub world: Affine3,
    pub bounds: Bounds,
    pub first_vertex: u16,
}

/// Which of a material's pixels a draw is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AlphaPass {
    Whole,
    /// The solid ones, which write depth.
    Core,
    /// Those that its core has left.
    Fringe,
    /// Those that something nearer has written depth to.
    Covered,
    /// The solid ones of a model that is faded, which write depth alone.
    Depth,
    /// The nearest ones of such a model.
    Faded,
    /// All of them again, to add the lamps that ES 1.1 cannot add to both vertex colours and a lightmap.
    Lamps,
    /// All of them again, to add the colour that ES 1.1 loses from the transparent target in one texture unit.
    Shortfall {
        unit: u8,
    },
    /// Those in shadow, which ES 1.1 darkens after they are drawn.
    Shaded {
        tap: u8,
        is_last: bool,
    },
}

impl AlphaPass {
    /// A blended mesh that is all at one depth is sorted exactly, and so needs no core.
    #[inline]
    pub fn all(draw: &Draw, has_depth: impl FnOnce() -> bool) -> &'static [Self] {
        match draw.material.alpha_mode {
            AlphaMode::TwoPass => &[Self::Core, Self::Fringe],
            AlphaMode::Blend if !matches!(draw.batch, BatchKind::Sprites(_)) && has_depth() => {
                match draw.material.opacity(draw.mesh) {
                    Opacity::NowhereSolid => &[Self::Whole],
                    Opacity::PartlySolid => &[Self::Core, Self::Whole],
                    Opacity::Solid => &[Self::Core],
                }
            }
            _ => &[Self::Whole],
        }
    }

    /// Those of a draw that is faded.
    pub fn faded(draw: &Draw) -> &'static [Self] {
        let has_solids = match draw.material.alpha_mode {
            AlphaMode::Additive => false,
            AlphaMode::Blend
                if matches!(draw.batch, BatchKind::Sprites(_)) || draw.material.is_decal =>
            {
                false
            }
            AlphaMode::Blend => draw.material.opacity(draw.mesh) != Opacity::NowhereSolid,
            _ => !draw.material.is_decal,
        };
        if has_solids { &[Self::Depth, Self::Faded] } else { &[Self::Whole] }
    }

    pub fn queue(self, mode: AlphaMode) -> Queue {
        match (mode, self) {
            (AlphaMode::Opaque, _) => Queue::Opaque,
            (AlphaMode::Cutout(_), _) | (_, Self::Core) => Queue::Cutout,
            _ => Queue::Blended,
        }
    }
}

impl<'a> Draw<'a> {
    /// With the list's first set of lights.
    pub fn new(mesh: &'a Mesh, material: &'a Surface, model: Mat4) -> Self {
        let (batch, alpha_pass) = (BatchKind::Unbatched, AlphaPass::Whole);
        Self {
            mesh,
            batch,
            material,
            modulation: Modulation::NONE,
            alpha_pass,
            shadow: ShadowRole::None,
            indices: None,
            depth_bias: 0,
            lights: 0,
            model,
            texture_matrix: None,
            owner: 0,
        }
    }

    /// The key under which the GPU keeps its vertices, and what they go with, if it keeps them.
    pub fn stored_as(&self) -> Option<(usize, &'a Identity)> {
        let own = self.mesh.identity();
        match self.batch {
            BatchKind::Unbatched | BatchKind::Sprites(_) => Some((own.key(), own)),
            // A key is an address, so the next numbers are free for the mesh's other forms.
            BatchKind::Instanced(_) => Some((own.key() + 1, own)),
            BatchKind::Skinned(_) => Some((own.key() + 2, own)),
            BatchKind::Static(batch) => Some((batch.identity.key(), &batch.identity)),
            BatchKind::Dynamic(_) => None,
        }
    }
}

impl<'a> DrawList<'a> {
    pub fn push(&mut self, key: SortKey, draw: Draw<'a>) {
        self.order.push((key, self.draws.len() as u32));
        self.draws.push(draw);
    }

    /// Adds each alpha pass of a draw, for a list that is not sorted.
    pub fn push_in_order(&mut self, queue: Queue, draw: Draw<'a>, has_depth: bool) {
        for &alpha_pass in AlphaPass::all(&draw, || has_depth) {
            self.push(SortKey::new(queue, 0), Draw { alpha_pass, ..draw });
        }
    }

    pub fn add_instances(&mut self, instances: impl Iterator<Item = Instance<'a>>) -> Instances {
        let start = self.instances.len();
        self.instances.extend(instances);
        Instances { start: start as u32, count: (self.instances.len() - start) as u32 }
    }

    /// A draw of some of a batch's instances, by their places. One alone is unbatched.
    pub fn with_instances(
        &mut self,
        draw: Draw<'a>,
        places: impl ExactSizeIterator<Item = u32>,
    ) -> Draw<'a> {
        let own = Instances { start: self.instances.len() as u32, count: places.len() as u32 };
        places.for_each(|place| self.instances.push(self.instances[place as usize]));
        match (draw.batch, self.instances[own.start as usize]) {
            (_, Instance { mesh, world }) if own.count == 1 => {
                Draw { mesh, batch: BatchKind::Unbatched, model: (*world).into(), ..draw }
            }
            (BatchKind::Instanced(_), _) => Draw { batch: BatchKind::Instanced(own), ..draw },
            _ => Draw { batch: BatchKind::Dynamic(own), ..draw },
        }
    }

    pub fn instances_of(&self, draw: &Draw) -> &[Instance<'a>] {
        match draw.batch {
            BatchKind::Instanced(Instances { start, count })
            | BatchKind::Dynamic(Instances { start, count }) => {
                &self.instances[start as usize..][..count as usize]
            }
            _ => &[],
        }
    }

    pub fn add_skin(&mut self, skin: GpuSkin<'a>) -> BatchKind<'a> {
        self.skins.push(skin);
        BatchKind::Skinned(self.skins.len() as u32 - 1)
    }

    #[inline]
    pub fn skin_of(&self, draw: &Draw) -> Option<&GpuSkin<'a>> {
        if let BatchKind::Skinned(place) = draw.batch {
            self.skins.get(place as usize)
        } else {
            None
        }
    }

    /// In the world. That of sprites is around their roots.
    pub fn bounds_of(&self, draw: &Draw) -> Option<Bounds> {
        match draw.batch {
            BatchKind::Static(batch) => Some(batch.bounds),
            BatchKind::Unbatched | BatchKind::Sprites(_) => {
                Some(draw.mesh.bounds()?.transformed(&Affine3::from_mat4(draw.model)))
            }
            BatchKind::Skinned(_) => {
                Some(self.skin_of(draw)?.bounds.transformed(&Affine3::from_mat4(draw.model)))
            }
            BatchKind::Instanced(_) | BatchKind::Dynamic(_) => {
                let each = |it: &Instance| Some(it.mesh.bounds()?.transformed(it.world));
                self.instances_of(draw).iter().filter_map(each).reduce(Bounds::union)
            }
        }
    }

    pub fn shadow_map(&self) -> Option<&'a ShadowMap> {
        self.maps?.shadow.as_ref()
    }

    /// An empty list with this one's memory, which borrows nothing.
    pub fn recycled(mut self) -> DrawList<'static> {
        /// `collect` keeps the allocation, since the two types differ in a lifetime alone.
        fn emptied<Old, New>(mut list: Vec<Old>) -> Vec<New> {
            list.clear();
            list.into_iter().map(|_| unreachable!()).collect()
        }
        self.order.clear();
        self.light_sets.clear();
        let Self { draws, order, instances, skins, light_sets, maps: _ } = self;
        DrawList {
            draws: emptied(draws),
            order,
            instances: emptied(instances),
            skins: emptied(skins),
            light_sets,
            maps: None,
        }
    }
}
