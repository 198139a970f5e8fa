//! Writes a scene as glTF.

use super::glb::{Glb, push};
use crate::graphics::{LightKind, light_of};
use crate::{
    AlphaMode, Camera, Color, Combine, Extras, Filter, Layer, Light, Material, Mesh, Mipmaps, Node,
    Result, Scene, Sides, Topology, UvSource, Wrap,
};
use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

/// The lux that the reader takes for white, unless every light is fainter.
const WHITE_LUX: f32 = 683.0;

struct Exporter<'a> {
    glb: Glb,
    white: f32,
    /// By the keys of what they are made from.
    primitives: FxHashMap<usize, Value>,
    meshes: FxHashMap<(usize, usize), usize>,
    images: FxHashMap<usize, usize>,
    materials: Vec<&'a Material>,
}

/// A colour that may pass white, as a linear one that does not and a factor.
fn with_strength(color: Color) -> ([f32; 3], f32) {
    let strength = color.radiance().max_element().max(1.0);
    ((color.radiance() / strength).map(light_of).into(), strength)
}

fn linear(color: Color) -> [f32; 4] {
    color.clamped().truncate().map(light_of).extend(color.clamped().w).into()
}

/// As a share of white, at a metre.
fn intensity(light: &Light) -> f32 {
    with_strength(light.color()).1
        * light.reach().map_or(1.0, |reach| reach.clamp(0.0, 1e6).powi(2))
}

fn add_extras(object: &mut Value, extras: &Extras) {
    if let Some(extras) = extras.json().and_then(|json| serde_json::from_str(json).ok()) {
        object["extras"] = extras;
    }
}

impl Scene {
    /// Writes it as a GLB file, for Blender to open or for a [`Baker`](crate::Baker): its nodes with their names and
    /// extras, meshes as they stand, materials, lights and cameras. A material keeps its first layer that multiplies and
    /// its first that adds. Animations, terrain, particles and the like are left out.
    pub fn to_glb(&self) -> Result<Vec<u8>> {
        let is_bright = self.all_lights().any(|light| intensity(&light) >= 1.0);
        let (primitives, meshes, images, materials) = Default::default();
        let glb = Glb::new(json!({
            "asset": {"version": "2.0", "generator": "Palmlight"}, "scene": 0, "scenes": [{}],
        }));
        let white = if is_bright { WHITE_LUX } else { 1.0 };
        let mut exporter = Exporter { glb, white, primitives, meshes, images, materials };
        let mut numbers = FxHashMap::default();
        for node in self.nodes() {
            let number = exporter.node(node)?;
            let siblings = match node.parent() {
                Some(parent) => &mut exporter.glb.json["nodes"][numbers[&parent.id()]]["children"],
                None => &mut exporter.glb.json["scenes"][0]["nodes"],
            };
            push(siblings, number.into());
            numbers.insert(node.id(), number);
        }
        exporter.glb.finish()
    }
}

impl<'a> Exporter<'a> {
    fn node(&mut self, node: Node<'a>) -> Result<usize> {
        let mut json = json!({});
        let parts: [(_, &[f32], &[f32]); 3] = [
            ("translation", &node.position().to_array(), &[0.0; 3]),
            ("rotation", &node.rotation().to_array(), &[0.0, 0.0, 0.0, 1.0]),
            ("scale", &node.scale().to_array(), &[1.0; 3]),
        ];
        for (name, value, _) in parts.into_iter().filter(|it| it.1 != it.2) {
            json[name] = value.into();
        }
        node.name().into_iter().for_each(|name| json["name"] = name.into());
        add_extras(&mut json, node.extras());
        if !node.is_visible() {
            self.glb.use_extension("KHR_node_visibility");
            json["extensions"]["KHR_node_visibility"] = json!({"visible": false});
        }
        if let Some((mesh, material)) =
            node.mesh().filter(|it| it.bounds().is_some()).zip(node.material())
        {
            json["mesh"] = self.mesh(mesh, material)?.into();
        }
        if let Some(camera) = node.camera().and_then(camera) {
            json["camera"] = self.glb.add("cameras", camera).into();
        }
        if let Some(light) = node.light() {
            self.light(light, &mut json);
        }
        Ok(self.glb.add("nodes", json))
    }

    fn light(&mut self, light: Light, node: &mut Value) {
        let mut json = json!({"color": with_strength(light.color()).0, "intensity": intensity(&light) * self.white});
        let (kind, direction) = match light.kind {
            LightKind::Sun { direction } => ("directional", direction),
            LightKind::Point { .. } => ("point", Vec3::NEG_Z),
            LightKind::Spot { direction, angle, .. } => {
                json["spot"] = json!({"innerConeAngle": angle / 2.0, "outerConeAngle": angle});
                ("spot", direction)
            }
        };
        json["type"] = kind.into();
        self.glb.use_extension("KHR_lights_punctual");
        let number = push(&mut self.glb.json["extensions"]["KHR_lights_punctual"]["lights"], json);
        let turn = Quat::from_rotation_arc(Vec3::NEG_Z, direction.normalize_or(Vec3::NEG_Z));
        if turn == Quat::IDENTITY {
            return node["extensions"]["KHR_lights_punctual"] = json!({"light": number});
        }
        // A glTF light shines along its node's -Z.
        let child = json!({"rotation": turn.to_array(), "extensions": {"KHR_lights_punctual": {"light": number}}});
        push(&mut node["children"], self.glb.add("nodes", child).into());
    }

    fn mesh(&mut self, mesh: &Mesh, material: &'a Material) -> Result<usize> {
        let key = (mesh.identity().key(), self.material(material)?);
        let Self { glb, primitives, meshes, .. } = self;
        Ok(*meshes.entry(key).or_insert_with(|| {
            let mut primitive =
                primitives.entry(key.0).or_insert_with(|| primitive(glb, mesh)).clone();
            primitive["material"] = key.1.into();
            glb.add("meshes", json!({"primitives": [primitive]}))
        }))
    }

    fn material(&mut self, material: &'a Material) -> Result<usize> {
        if let Some(number) = self.materials.iter().position(|it| *it == material) {
            return Ok(number);
        }
        let surface = material.surface();
        let is_matt = surface.specular.radiance() == Vec3::ZERO && !surface.is_reflective();
        let roughness = if is_matt { 1.0 } else { (2.0 / (surface.shininess + 2.0)).sqrt().sqrt() };
        let mut json = json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": linear(surface.color),
                "metallicFactor": surface.reflection,
                "roughnessFactor": roughness,
            },
            "doubleSided": surface.sides != Sides::Front,
        });
        let layer = |combine| {
            let has_uvs = |it: &Layer| matches!(it.uv_source, UvSource::First | UvSource::Second);
            surface.layers.iter().flatten().find(|it| it.combine == combine && has_uvs(it))
        };
        if let Some(layer) = layer(Combine::Multiply) {
            json["pbrMetallicRoughness"]["baseColorTexture"] = self.texture(layer)?;
        }
        let (mut glow, strength) = with_strength(surface.emissive);
        if let Some(layer) = layer(Combine::Add) {
            (json["emissiveTexture"], glow) = (self.texture(layer)?, [1.0; 3]);
        }
        json["emissiveFactor"] = json!(glow);
        let extensions = [
            (
                "KHR_materials_emissive_strength",
                strength > 1.0,
                json!({"emissiveStrength": strength}),
            ),
            ("KHR_materials_unlit", !material.is_lit(), json!({})),
        ];
        for (name, _, value) in extensions.into_iter().filter(|it| it.1) {
            self.glb.use_extension(name);
            json["extensions"][name] = value;
        }
        match surface.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Cutout(cutoff) => {
                (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), cutoff.max(0.0).into());
            }
            _ => json["alphaMode"] = "BLEND".into(),
        }
        add_extras(&mut json, material.extras());
        self.materials.push(material);
        Ok(self.glb.add("materials", json))
    }

    fn texture(&mut self, layer: &Layer) -> Result<Value> {
        let (key, sampler) = (layer.texture.image_key(), layer.texture.sampler());
        if !self.images.contains_key(&key) {
            let image = self.glb.add_png(&*layer.texture.pixels()?);
            self.images.insert(key, self.glb.add("images", image));
        }
        let [across, down] = sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Mirror => 33648,
            Wrap::Clamp => 33071,
        });
        let linear = u32::from(sampler.filter == Filter::Linear);
        let far = match sampler.mipmaps {
            Mipmaps::Off => 9728,
            Mipmaps::Nearest => 9984,
            Mipmaps::Linear => 9986,
        };
        let sampler = json!({"wrapS": across, "wrapT": down, "magFilter": 9728 + linear, "minFilter": far + linear});
        let texture =
            json!({"source": self.images[&key], "sampler": self.glb.add("samplers", sampler)});
        let set = u32::from(layer.uv_source == UvSource::Second);
        let mut json = json!({"index": self.glb.add("textures", texture), "texCoord": set});
        if layer.transform != glam::Affine2::IDENTITY
            && layer.transform.matrix2.determinant().is_normal()
        {
            let (scale, angle, offset) = layer.transform.to_scale_angle_translation();
            self.glb.use_extension("KHR_texture_transform");
            json["extensions"]["KHR_texture_transform"] =
                json!({"scale": scale.to_array(), "rotation": -angle, "offset": offset.to_array()});
        }
        Ok(json)
    }
}

fn camera(camera: Camera) -> Option<Value> {
    let (has_perspective, [size, near, far]) = camera.as_in_a_file()?;
    let (kind, mut lens) = match has_perspective {
        true => ("perspective", json!({"yfov": size, "znear": near})),
        false => ("orthographic", json!({"xmag": size / 2.0, "ymag": size / 2.0, "znear": near})),
    };
    if far.is_finite() {
        lens["zfar"] = far.into();
    }
    Some(json!({"type": kind, kind: lens}))
}

fn primitive(glb: &mut Glb, mesh: &Mesh) -> Value {
    let (geometry, mut attributes) = (mesh.geometry(), json!({}));
    let mut normals = Vec::from_iter(geometry.normals().iter().map(|it| it.normalize_or(Vec3::Y)));
    // glTF would make them flat.
    if normals.is_empty() && geometry.topology() == Topology::Triangles {
        geometry.derive_normals(&mut normals);
    }
    let colors = Vec::from_iter(geometry.colors().iter().flat_map(|&it| linear(it)));
    let all: [(_, &[f32], _); 5] = [
        ("POSITION", bytemuck::cast_slice(geometry.positions()), 3),
        ("NORMAL", bytemuck::cast_slice(&normals), 3),
        ("COLOR_0", &colors, 4),
        ("TEXCOORD_0", bytemuck::cast_slice(geometry.uvs()), 2),
        ("TEXCOORD_1", bytemuck::cast_slice(geometry.second_uvs()), 2),
    ];
    for (name, floats, width) in all.into_iter().filter(|it| !it.1.is_empty()) {
        attributes[name] = glb.add_attribute(floats, width).into();
    }
    if geometry.uvs().is_empty() && !geometry.second_uvs().is_empty() {
        attributes["TEXCOORD_0"] = attributes["TEXCOORD_1"].clone();
    }
    let mode = match geometry.topology() {
        Topology::Points => 0,
        Topology::Lines => 1,
        Topology::Triangles => 4,
    };
    let mut json = json!({"attributes": attributes, "mode": mode});
    geometry.indices().into_iter().for_each(|it| json["indices"] = glb.add_indices(it).into());
    json
}
