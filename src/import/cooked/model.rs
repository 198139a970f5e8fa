//! A cooked model: its nodes, materials and animations.

use super::fields::Fields;
use super::{
    COMBINES, FILTERS, INTERPOLATIONS, MIPMAPS, PROPERTIES, SIDES, Sections, UV_SOURCES, WRAPS,
    damaged, images, meshes,
};
use crate::import::Draft;
use crate::import::images::{ContentKey, shared};
use crate::import::model::{DeformedNode, LocalTransform, ModelNode, Part};
use crate::scene::{Channel, Deformation, Interpolation, Repertoire, Track};
use crate::{
    AlphaMode, Animation, Camera, Layer, LayerSlot, Light, Material, Mesh, Result, Texture,
};
use glam::{Affine2, Affine3, Mat4, Quat};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Each map is by section, so that what many nodes name is read once.
struct Reader<'a, 'd> {
    sections: &'a Sections<'a>,
    draft: &'a mut Draft<'d>,
    meshes: FxHashMap<usize, Mesh>,
    materials: FxHashMap<usize, Material>,
    textures: FxHashMap<usize, Texture>,
    deformations: FxHashMap<(usize, usize), Arc<Deformation>>,
    keys: FxHashMap<usize, Arc<[f32]>>,
}

pub(super) fn read(sections: &Sections, draft: &mut Draft) -> Result<()> {
    let (mut index, count) = (sections.get(sections.last())?, sections.all.len());
    let plain = index.index(count)?;
    let variants =
        index.list(&mut draft.budget, |fields, _| Ok((fields.text()?, fields.index(count)?)))?;
    let names = variants
        .iter()
        .map(|it| Ok(draft.name(Some(it.0))?.unwrap_or_default()))
        .collect::<Result<_>>()?;
    let scene = draft.set_variants(names)?.map_or(plain, |chosen| variants[chosen].1);
    let (meshes, materials, textures, deformations, keys) = Default::default();
    Reader { sections, draft, meshes, materials, textures, deformations, keys }
        .scene(sections.get(scene)?)
}

fn pose(fields: &mut Fields) -> Result<LocalTransform> {
    Ok(match fields.one_of(&[0, 1, 2])? {
        0 => LocalTransform::Identity,
        1 => LocalTransform::Parts {
            position: fields.floats()?.into(),
            rotation: Quat::from_array(fields.floats()?),
            scale: fields.floats()?.into(),
        },
        _ => LocalTransform::Matrix(Mat4::from_cols_array(&fields.floats()?)),
    })
}

fn camera(fields: &mut Fields) -> Result<Camera> {
    let lens = if fields.flag()? { Camera::perspective } else { Camera::orthographic };
    Ok(lens(fields.any_float()?, fields.any_float()?, fields.any_float()?))
}

fn light(fields: &mut Fields) -> Result<Light> {
    let light = match fields.one_of(&[0, 1, 2])? {
        0 => Light::sun(fields.floats()?.into()),
        1 => Light::point(fields.any_float()?),
        _ => Light::spot(fields.floats()?.into(), fields.any_float()?, fields.any_float()?),
    };
    Ok(light.with_color(fields.color()?))
}

impl Reader<'_, '_> {
    fn section(&self, fields: &mut Fields) -> Result<usize> {
        fields.index(self.sections.all.len())
    }

    fn scene(mut self, mut fields: Fields) -> Result<()> {
        let fields = &mut fields;
        let extras = fields.extras(&mut self.draft.budget)?;
        self.draft.set_extras(extras);
        for _ in 0..fields.count()? {
            let (name, material) = (fields.optional(Fields::text)?, self.material(fields)?);
            self.draft.add_material(name, &material)?;
        }
        let nodes = fields.count()?;
        self.draft.check_room_for_nodes(nodes)?;
        (0..nodes).try_for_each(|number| self.node(fields, number))?;
        let cameras =
            fields.list(&mut self.draft.budget, |fields, _| fields.optional_index(nodes))?;
        self.draft.set_cameras(cameras);
        let skins = fields.list(&mut self.draft.budget, |fields, budget| {
            fields.list(budget, |fields, _| {
                Ok((fields.optional_index(nodes)?, Affine3::from_cols_array(&fields.floats()?)))
            })
        })?;
        self.draft.count_animation(skins.iter().map(|it| size_of_val(&it[..])).sum());
        for _ in 0..fields.count()? {
            let (node, weighted, skin) =
                (fields.index(nodes)?, fields.index(nodes)?, fields.optional_index(skins.len())?);
            let deformed =
                DeformedNode { node, weighted, skin, deformation: self.deformation(fields, node)? };
            self.draft.deform(deformed, skin.map_or(0, |skin| skins[skin].len()))?;
        }
        self.draft.set_skins(skins);
        self.animations(fields, nodes)?;
        if fields.0.is_empty() {
            return Ok(());
        }
        let probes = self.sections.get(self.section(fields)?)?;
        self.draft.read_light_probes(probes.0)
    }

    fn node(&mut self, fields: &mut Fields, number: usize) -> Result<()> {
        let node = ModelNode {
            name: fields.optional(Fields::text)?.map(Box::from),
            parent: fields.optional_index(number)?,
            pose: pose(fields)?,
            part: fields.optional(|fields| {
                Ok(Part { mesh: self.mesh(fields)?, material: self.material(fields)? })
            })?,
            camera: fields.optional(camera)?,
            light: fields.optional(light)?,
            morph_weights: fields
                .list(&mut self.draft.budget, |fields, _| fields.any_float())?
                .into(),
            extras: fields.extras(&mut self.draft.budget)?,
            is_hidden: fields.flag()?,
        };
        self.draft.add(node).map(drop)
    }

    fn mesh(&mut self, fields: &mut Fields) -> Result<Mesh> {
        let number = self.section(fields)?;
        if !self.meshes.contains_key(&number) {
            self.meshes.insert(
                number,
                meshes::read_mesh(self.sections.get(number)?, &mut self.draft.budget)?,
            );
        }
        Ok(self.meshes[&number].clone())
    }

    fn deformation(&mut self, fields: &mut Fields, node: usize) -> Result<Arc<Deformation>> {
        let part = self
            .draft
            .node(node)
            .part
            .as_ref()
            .ok_or_else(|| damaged("a node without a mesh has a skin"))?;
        let (base, number) = (part.mesh.clone(), self.section(fields)?);
        let key = (number, base.identity().key());
        if !self.deformations.contains_key(&key) {
            self.deformations.insert(
                key,
                meshes::read_deformation(self.sections.get(number)?, base, self.draft)?.into(),
            );
        }
        Ok(self.deformations[&key].clone())
    }

    fn material(&mut self, fields: &mut Fields) -> Result<Material> {
        let number = self.section(fields)?;
        if let Some(material) = self.materials.get(&number) {
            return Ok(material.clone());
        }
        let fields = &mut self.sections.get(number)?;
        let mut material =
            if fields.flag()? { Material::lit } else { Material::unlit }(fields.color()?)
                .with_specular(fields.color()?, fields.any_float()?)
                .with_emissive(fields.color()?)
                .with_reflection(fields.any_float()?)
                .with_point_size(fields.any_float()?)
                .with_sides(fields.one_of(&SIDES)?)
                .with_extras(fields.extras(&mut self.draft.budget)?);
        if let Some(ambient) = fields.optional(Fields::color)? {
            material = material.with_ambient(ambient);
        }
        let cutout = AlphaMode::Cutout(fields.any_float()?);
        let modes =
            [AlphaMode::Opaque, cutout, AlphaMode::Blend, AlphaMode::TwoPass, AlphaMode::Additive];
        material = material.with_alpha_mode(fields.one_of(&modes)?);
        for slot in [LayerSlot::First, LayerSlot::Second] {
            if let Some(layer) = fields.optional(|fields| self.layer(fields))? {
                material = material.with_layer(slot, layer);
            }
        }
        if !fields.0.is_empty() {
            material = material.with_lightmap_layer(self.layer(fields)?);
        }
        self.draft.budget.reserve_growth::<crate::graphics::Surface>(1)?;
        Ok(self.materials.entry(number).or_insert(material).clone())
    }

    fn layer(&mut self, fields: &mut Fields) -> Result<Layer> {
        let (sections, number) = (self.sections, self.section(fields)?);
        if !self.textures.contains_key(&number) {
            let make = || images::read(sections, number, &mut self.draft.budget);
            self.textures.insert(number, shared(ContentKey::of(sections.get(number)?.0), make)?);
        }
        let texture = (self.textures[&number].clone())
            .with_wrap(fields.one_of(&WRAPS)?, fields.one_of(&WRAPS)?)
            .with_filter(fields.one_of(&FILTERS)?)
            .with_mipmaps(fields.one_of(&MIPMAPS)?);
        let layer =
            Layer::new(&texture).with_transform(Affine2::from_cols_array(&fields.floats()?));
        Ok(layer
            .with_uv_source(fields.one_of(&UV_SOURCES)?)
            .with_combine(fields.one_of(&COMBINES)?))
    }

    fn animations(&mut self, fields: &mut Fields, nodes: usize) -> Result<()> {
        let mut repertoire = Repertoire::default();
        for _ in 0..fields.count()? {
            let (node, property, start) =
                (fields.index(nodes)?, fields.one_of(&PROPERTIES)?, repertoire.rest.len());
            self.draft
                .budget
                .reserve_growth::<[f32; 3]>(self.draft.node(node).morph_weights.len() + 8)?;
            self.draft.node(node).append_rest(property, &mut repertoire.rest);
            repertoire.tracks.push(Track { node, property, numbers: start..repertoire.rest.len() });
        }
        for _ in 0..fields.count()? {
            let (name, count) =
                (self.draft.name(Some(fields.text()?))?.unwrap_or_default(), fields.count()?);
            self.draft.budget.reserve_growth::<Channel>(count + 2)?;
            let channels = (0..count)
                .map(|_| self.channel(fields, &repertoire.tracks))
                .collect::<Result<_>>()?;
            repertoire.animations.push(Animation::new(name.into(), channels));
        }
        self.draft.set_repertoire(repertoire);
        Ok(())
    }

    fn channel(&mut self, fields: &mut Fields, tracks: &[Track]) -> Result<Channel> {
        let (track, interpolation) = (fields.index(tracks.len())?, fields.one_of(&INTERPOLATIONS)?);
        let (times, values) = (self.keys(fields)?, self.keys(fields)?);
        self.draft.budget.spend(times.len() as u64 * 2, "animation keys")?;
        let each = tracks[track].numbers.len() as u64
            * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        if values.is_empty()
            || values.len() as u64 != times.len() as u64 * each
            || !times.is_sorted()
        {
            return Err(damaged("an animation's keys are wrong"));
        }
        Ok(Channel { track, interpolation, times, values })
    }

    fn keys(&mut self, fields: &mut Fields) -> Result<Arc<[f32]>> {
        let number = self.section(fields)?;
        if !self.keys.contains_key(&number) {
            let words = self.sections.get(number)?.0.as_chunks().0;
            self.draft.reserve_animation::<f32>(words.len())?;
            let keys: Arc<[f32]> = words.iter().map(|&it| f32::from_le_bytes(it)).collect();
            if !keys.iter().all(|it| it.is_finite()) {
                return Err(damaged("a key is NaN or infinite"));
            }
            self.keys.insert(number, keys);
        }
        Ok(self.keys[&number].clone())
    }
}
