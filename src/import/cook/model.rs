//! Writes a model, field for field as `cooked/model.rs` reads it.

use super::Memory;
use super::container::{Container, Section};
use super::meshes::Ordered;
use super::textures::{TextureCook, TextureUse};
use crate::graphics::{LightKind, Shading, Surface};
use crate::import::cooked::{
    Asset, COMBINES, FILTERS, INTERPOLATIONS, MIPMAPS, PROPERTIES, SIDES, UV_SOURCES, WRAPS,
};
use crate::import::model::{Contents, LocalTransform, Model, ModelNode};
use crate::scene::Repertoire;
use crate::{AlphaMode, Camera, Layer, Light, Material, Mesh, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ptr;
use std::sync::Arc;

/// Its maps are by address, so that what many nodes share is cooked once.
struct Writer<'a> {
    container: Container,
    textures: &'a TextureCook,
    /// The meshes whose triangles keep their order.
    blended: FxHashSet<usize>,
    /// The images that some material shows whatever their alpha.
    shown_whole: FxHashSet<usize>,
    meshes: FxHashMap<usize, (usize, Ordered<'a>)>,
    sections: FxHashMap<usize, usize>,
    /// By each image's section.
    memory: FxHashMap<usize, Memory>,
}

/// The first is the model itself, and its variants follow. The memory is that of the first.
pub(super) fn write(models: &[Model], textures: &TextureCook) -> Result<(Vec<u8>, Memory)> {
    let (container, blended, shown_whole, meshes, sections, memory) = Default::default();
    let mut writer = Writer { container, textures, blended, shown_whole, meshes, sections, memory };
    for part in
        models.iter().flat_map(|it| &it.contents().nodes).filter_map(|node| node.part.as_ref())
    {
        match part.material.alpha_mode() {
            AlphaMode::Opaque => writer.shown_whole.extend(
                part.material.surface().layers.iter().flatten().map(|it| it.texture.image_key()),
            ),
            AlphaMode::Cutout(_) => {}
            _ => _ = writer.blended.insert(part.mesh.identity().key()),
        }
    }
    let (plain, mut index) = (models[0].contents(), Section::default());
    index.word(writer.scene(plain)?).word(plain.variants.len());
    let rest = plain.bytes_without_images() as u64;
    let add = |sum: Memory, it: &Memory| Memory {
        before: sum.before + it.before,
        after: sum.after + it.after,
    };
    let memory = writer.memory.values().fold(Memory { before: rest, after: rest }, add);
    for (name, variant) in plain.variants.iter().zip(&models[1..]) {
        index.counted(&**name).word(writer.scene(variant.contents())?);
    }
    writer.container.add_last(index.0);
    Ok((writer.container.finish(Asset::Model)?, memory))
}

fn camera(out: &mut Section, camera: Camera) -> &mut Section {
    let (has_perspective, numbers) = camera.as_in_a_file().expect("a file has no other lenses");
    out.flag(has_perspective).floats(&numbers)
}

fn light(out: &mut Section, light: Light) -> &mut Section {
    match light.kind {
        LightKind::Sun { direction } => out.bytes(&[0]).floats(direction.as_ref()),
        LightKind::Point { reach } => out.bytes(&[1]).floats(&[reach]),
        LightKind::Spot { direction, angle, reach } => {
            out.bytes(&[2]).floats(direction.as_ref()).floats(&[angle, reach])
        }
    }
    .color(light.color())
}

impl<'a> Writer<'a> {
    fn scene(&mut self, contents: &'a Contents) -> Result<usize> {
        let mut out = Section::default();
        out.extras(&contents.extras).word(contents.materials.len());
        for (name, material) in &contents.materials {
            out.optional(name.as_deref(), Section::counted).word(self.material(material)?);
        }
        out.word(contents.nodes.len());
        contents.nodes.iter().try_for_each(|node| self.node(&mut out, node))?;
        out.word(contents.cameras.len());
        contents.cameras.iter().for_each(|&node| _ = out.optional_index(node));
        out.word(contents.skins.len());
        for skin in &contents.skins {
            out.word(skin.len());
            skin.iter().for_each(|(node, matrix)| {
                _ = out.optional_index(*node).floats(&matrix.to_cols_array())
            });
        }
        out.word(contents.deformed.len());
        for deformed in &contents.deformed {
            let (deformation, address) =
                (&deformed.deformation, Arc::as_ptr(&deformed.deformation).addr());
            let mesh =
                &contents.nodes[deformed.node].part.as_ref().expect("only a mesh is deformed").mesh;
            let ordered = &self.meshes[&mesh.identity().key()].1;
            let section = *self
                .sections
                .entry(address)
                .or_insert_with(|| self.container.add(ordered.deformation(deformation)));
            out.word(deformed.node)
                .word(deformed.weighted)
                .optional_index(deformed.skin)
                .word(section);
        }
        self.animations(&mut out, &contents.repertoire);
        if let Some(probes) = &contents.light_probes {
            out.word(self.container.add(probes.to_bytes()));
        }
        Ok(self.container.add(out.0))
    }

    fn node(&mut self, out: &mut Section, node: &'a ModelNode) -> Result<()> {
        let ModelNode {
            name,
            parent,
            pose,
            part,
            camera: lens,
            light: lamp,
            morph_weights,
            extras,
            is_hidden,
        } = node;
        out.optional(name.as_deref(), Section::counted).optional_index(*parent);
        match pose {
            LocalTransform::Identity => out.bytes(&[0]),
            LocalTransform::Parts { position, rotation, scale } => out
                .bytes(&[1])
                .floats(position.as_ref())
                .floats(rotation.as_ref())
                .floats(scale.as_ref()),
            LocalTransform::Matrix(matrix) => out.bytes(&[2]).floats(matrix.as_ref()),
        };
        out.flag(part.is_some());
        if let Some(part) = part {
            out.word(self.mesh(&part.mesh)).word(self.material(&part.material)?);
        }
        out.optional(*lens, camera).optional(*lamp, light);
        out.word(morph_weights.len()).floats(morph_weights).extras(extras).flag(*is_hidden);
        Ok(())
    }

    fn mesh(&mut self, mesh: &'a Mesh) -> usize {
        let key = mesh.identity().key();
        let cook = || {
            let ordered = Ordered::new(mesh.geometry(), self.blended.contains(&key));
            (self.container.add(ordered.mesh()), ordered)
        };
        self.meshes.entry(key).or_insert_with(cook).0
    }

    fn material(&mut self, material: &Material) -> Result<usize> {
        let address = ptr::from_ref(material.surface()).addr();
        if let Some(&section) = self.sections.get(&address) {
            return Ok(section);
        }
        // A new field has to be stored, or be named here as one that no file sets.
        let Surface {
            color,
            shading,
            ambient,
            specular,
            shininess,
            emissive,
            ref layers,
            ref lightmap,
            alpha_mode,
            sides,
            point_size,
            reflection,
            ref extras,
            depth_bias: _,
            render_order: _,
            has_fog: _,
            receives_shadows: _,
            shader: _,
            is_decal: _,
            is_finely_meshed: _,
        } = *material.surface();
        let mut out = Section::default();
        out.flag(shading == Shading::Lit)
            .color(color)
            .color(specular)
            .floats(&[shininess])
            .color(emissive);
        out.floats(&[reflection, point_size])
            .one_of(&SIDES, sides)
            .extras(extras)
            .optional(ambient, Section::color);
        let (mode, cutoff) = match alpha_mode {
            AlphaMode::Opaque => (0, 0.0),
            AlphaMode::Cutout(cutoff) => (1, cutoff),
            AlphaMode::Blend => (2, 0.0),
            AlphaMode::TwoPass => (3, 0.0),
            AlphaMode::Additive => (4, 0.0),
        };
        out.floats(&[cutoff]).bytes(&[mode]);
        for layer in layers {
            out.flag(layer.is_some());
            let Some(layer) = layer else { continue };
            let hides_clear = !self.shown_whole.contains(&layer.texture.image_key());
            let cutoff = layer.cutoff(alpha_mode);
            let usage = TextureUse { cutoff, hides_clear, keeps_size: false, is_exact: false };
            self.layer(&mut out, layer, usage)?;
        }
        if let Some(layer) = lightmap {
            self.layer(&mut out, layer, TextureUse::LIGHTMAP)?;
        }
        Ok(*self.sections.entry(address).or_insert(self.container.add(out.0)))
    }

    fn layer(&mut self, out: &mut Section, layer: &Layer, usage: TextureUse) -> Result<()> {
        let (image, sampler) =
            (self.textures.cook(&layer.texture, usage)?, layer.texture.sampler());
        let section = self.container.add(image.section.to_vec());
        self.memory.insert(section, image.memory);
        out.word(section).one_of(&WRAPS, sampler.wrap[0]).one_of(&WRAPS, sampler.wrap[1]);
        out.one_of(&FILTERS, sampler.filter)
            .one_of(&MIPMAPS, sampler.mipmaps)
            .floats(&layer.transform.to_cols_array());
        out.one_of(&UV_SOURCES, layer.uv_source).one_of(&COMBINES, layer.combine);
        Ok(())
    }

    fn animations(&mut self, out: &mut Section, repertoire: &Repertoire) {
        out.word(repertoire.tracks.len());
        repertoire
            .tracks
            .iter()
            .for_each(|track| _ = out.word(track.node).one_of(&PROPERTIES, track.property));
        out.word(repertoire.animations.len());
        for animation in &repertoire.animations {
            out.counted(animation.name()).word(animation.channels.len());
            for channel in &animation.channels {
                out.word(channel.track).one_of(&INTERPOLATIONS, channel.interpolation);
                for keys in [&channel.times, &channel.values] {
                    let add = || {
                        self.container.add(keys.iter().flat_map(|it| it.to_le_bytes()).collect())
                    };
                    out.word(*self.sections.entry(Arc::as_ptr(keys).addr()).or_insert_with(add));
                }
            }
        }
    }
}
