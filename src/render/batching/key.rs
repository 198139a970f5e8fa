//! Which nodes can share a draw.

use crate::graphics::Modulation;
use crate::scene::{MeshInstance, Slot};
use crate::{AlphaMode, Layers, Material, Scene, Topology, UvSource};
use glam::{Affine3, Mat3};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

/// A larger mesh gains little from sharing a draw, and its copy takes much memory.
const MOST_VERTICES: usize = 1024;
const MOST_CORNERS: usize = 6 * MOST_VERTICES;

/// Sorts nodes so that those that can share a draw are neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::render) struct BatchKey {
    pub material: MaterialKey,
    pub mesh: usize,
    pub winding: Winding,
}

/// Equal for equal materials, whether or not one is a clone of the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::render) struct MaterialKey {
    /// The materials themselves have the last word.
    pub hash: u64,
    /// Whether the mesh has colours, and each set of texture coordinates.
    attributes: [bool; 3],
    pub is_shareable: bool,
    pub is_baked: bool,
    /// Whether each layer is sampled as if it were clamped.
    is_clamped: [bool; 2],
    /// How many different surfaces lie just where it does, and were added before it.
    pub coplanar_rank: u8,
    pub modulation: Modulation,
    /// The passes that draw it.
    passes: Selection,
}

/// A bit for each layer, and one for the shadow map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::render) struct Selection(u64);

impl Selection {
    pub const CASTERS: Self = Self(1 << 32);
}

impl From<Layers> for Selection {
    fn from(layers: Layers) -> Self {
        Self(layers.0.into())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::render) enum Winding {
    /// Hidden, flattened or out of range.
    #[default]
    Degenerate,
    Kept,
    Mirrored,
}

impl BatchKey {
    pub fn can_share(&self) -> bool {
        self.material.is_shareable && self.winding != Winding::Degenerate
    }
}

impl MaterialKey {
    pub fn of(
        scene: &Scene,
        slot: Slot,
        MeshInstance { mesh, material, .. }: &MeshInstance,
    ) -> Self {
        let modulation = scene.modulation_at(slot);
        let (geometry, surface) = (mesh.geometry(), material.surface());
        let is_small = geometry.topology() == Topology::Triangles
            // Unwrapping splits vertices, and a bake must not cost draws.
            && (geometry.positions().len() <= MOST_VERTICES || surface.lightmap.is_some())
            && geometry.index_count() <= MOST_CORNERS;
        // What is blended has to keep its own place in the order.
        let is_solid = matches!(surface.alpha_mode, AlphaMode::Opaque | AlphaMode::Cutout(_));
        let is_projected = surface.layers.iter().flatten().any(|l| l.uv_source == UvSource::Screen);
        let casts = scene.casts_shadow_at(slot)
            && geometry.topology() == Topology::Triangles
            && surface.can_cast_shadow()
            && modulation.casts_shadow();
        let layers = if modulation.opacity == 0 { Layers::NONE } else { scene.layers_at(slot) };
        // A flash takes the fog at the middle of its draw.
        let is_alone =
            modulation.is_faded() || modulation.flash().is_some() || scene.is_deformed(slot);
        Self {
            hash: hash(material),
            modulation,
            passes: Selection(
                Selection::from(layers).0 | if casts { Selection::CASTERS.0 } else { 0 },
            ),
            is_clamped: surface
                .layers
                .each_ref()
                .map(|it| it.as_ref().is_some_and(|it| it.is_better_clamped(mesh))),
            coplanar_rank: 0,
            is_baked: surface.lightmap.is_some(),
            attributes: [
                geometry.colors().len(),
                geometry.uvs().len(),
                geometry.second_uvs().len(),
            ]
            .map(|count| count > 0),
            is_shareable: is_small && is_solid && !is_projected && !surface.is_decal && !is_alone,
        }
    }

    #[inline]
    pub fn is_on(&self, selection: impl Into<Selection>) -> bool {
        self.passes.0 & selection.into().0 != 0
    }

    /// At most what a vertex takes on the GPU.
    pub fn vertex_bytes(&self) -> usize {
        16 + self
            .attributes
            .iter()
            .zip([4, 8, 8])
            .map(|(&has, bytes)| usize::from(has) * bytes)
            .sum::<usize>()
    }
}

fn hash(material: &Material) -> u64 {
    let (surface, mut hasher) = (material.surface(), FxHasher::default());
    // Round numbers differ only in their high bits, which this hash mixes least.
    let mut write = |values: &[f32]| {
        values.iter().for_each(|value| hasher.write_u32(value.to_bits().swap_bytes()));
    };
    for color in
        [surface.color, surface.specular, surface.emissive].into_iter().chain(surface.ambient)
    {
        write(&[color.r, color.g, color.b, color.a]);
    }
    let cutoff = if let AlphaMode::Cutout(cutoff) = surface.alpha_mode { cutoff } else { -1.0 };
    write(&[surface.shininess, cutoff, surface.depth_bias, surface.reflection]);
    surface.shader.iter().flat_map(|it| it.values()).for_each(|value| write(value.as_ref()));
    surface.layers.iter().flatten().for_each(|layer| write(&layer.transform.to_cols_array()));
    for layer in surface.all_layers() {
        (layer.texture.image_key(), layer.texture.sampler(), layer.combine, layer.uv_source)
            .hash(&mut hasher);
    }
    (
        material.is_lit(),
        (surface.has_fog, surface.receives_shadows),
        surface.shader.as_ref().map(|it| it.source().identity.key()),
        surface.render_order,
        surface.sides,
        surface.layers[0].is_some(),
    )
        .hash(&mut hasher);
    hasher.finish()
}

impl Winding {
    #[inline]
    pub fn of(world: &Affine3) -> Self {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = world.matrix3;
        let size = (x.abs() + y.abs() + z.abs()).element_sum();
        let volume = x.dot(y.cross(z));
        // Within these, a shader that turns normals by cofactors neither overflows nor underflows.
        let is_sound = (2e-3..1e4).contains(&size) && volume.abs() > size * size * size * 1e-6;
        match (is_sound, volume > 0.0) {
            (false, _) => Self::Degenerate,
            (true, true) => Self::Kept,
            (true, false) => Self::Mirrored,
        }
    }
}
