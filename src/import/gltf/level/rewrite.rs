//! Writes a level again with its baked light. The JSON is edited in place, so all that a bake does not touch is kept.

use super::{LevelFile, MARK, MeshCopy, corners};
use crate::import::bake::{MappedFace, Products};
use crate::import::glb::{Glb, push};
use crate::import::gltf::accessor::Accessor;
use crate::import::gltf::document::Document;
use crate::import::gltf::primitive::Primitive;
use crate::import::gltf::{baked, extensions};
use crate::import::{Draft, damaged};
use crate::{ErrorKind, Result};
use gltf::json::{Index, mesh::Semantic};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

const LIGHTMAP: &str = "MOZ_lightmap";
const DRACO: &str = "KHR_draco_mesh_compression";
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

struct Rewriter<'a, 'd> {
    document: &'a Document,
    draft: &'a mut Draft<'d>,
    glb: Glb,
    /// The file's own lists, and the new place of each entry that has been kept.
    accessors: (Value, FxHashMap<u64, usize>),
    views: (Value, FxHashMap<u64, usize>),
    /// The lightmapped form of each material, by it and by the set that its second UVs have moved to.
    materials: FxHashMap<(Option<u64>, Option<u32>), usize>,
    originals: Value,
    /// The materials that something without a lightmap has, or whose place a lightmapped form has taken.
    taken: FxHashSet<u64>,
    lightmap: Value,
}

/// The values of a list or of an object.
fn items<'a>(value: &'a mut Value, pointer: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let (list, object) = match value.pointer_mut(pointer) {
        Some(Value::Array(list)) => (Some(list), None),
        Some(Value::Object(object)) => (None, Some(object)),
        _ => (None, None),
    };
    list.into_iter().flatten().chain(object.into_iter().flat_map(|it| it.values_mut()))
}

fn remove(object: &mut Value, key: &str) -> Value {
    object.as_object_mut().and_then(|it| it.remove(key)).unwrap_or_default()
}

fn remove_extension(object: &mut Value, name: &str) {
    if let Some(extensions) = object.get_mut("extensions") {
        remove(extensions, name);
        if extensions.as_object().is_none_or(|it| it.is_empty()) {
            remove(object, "extensions");
        }
    }
}

/// Each place in a primitive that names a material.
fn material_slots(primitive: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    items(primitive, "/extensions/KHR_materials_variants/mappings").for_each(&mut *visit);
    visit(primitive);
}

/// Visits each `texCoord` of a material that is 1.
fn second_set_users(value: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    for (key, inner) in value.as_object_mut().into_iter().flatten().filter(|it| it.0 != "extras") {
        if key == "texCoord" && inner.as_f64() == Some(1.0) {
            visit(inner)
        } else {
            second_set_users(inner, visit)
        }
    }
}

impl LevelFile {
    pub fn write(mut self, products: &Products, draft: &mut Draft) -> Result<Vec<u8>> {
        let [accessors, views, _] = ["accessors", "bufferViews", "buffers"]
            .map(|it| (remove(&mut self.json, it), FxHashMap::default()));
        items(&mut self.json, "/materials").for_each(|it| remove_extension(it, LIGHTMAP));
        let (originals, (materials, taken, lightmap)) =
            (self.json["materials"].clone(), Default::default());
        let (document, glb) = (&self.document, Glb::new(self.json));
        let mut rewriter = Rewriter {
            document,
            draft,
            glb,
            accessors,
            views,
            materials,
            originals,
            taken,
            lightmap,
        };

        let meshes = rewriter.part_copies(&self.copies);
        let parts = || {
            self.copies
                .iter()
                .zip(&meshes)
                .flat_map(|(copy, &mesh)| copy.parts.iter().map(move |&it| (copy, mesh, it)))
        };
        rewriter
            .keep_data(&parts().map(|(_, mesh, (primitive, _))| (mesh, primitive)).collect())?;
        let texture = rewriter.add_lightmap(products)?;
        for (copy, mesh, (number, part)) in parts() {
            let mut json = rewriter.glb.json["meshes"][mesh]["primitives"][number].take();
            rewriter.unwrap(
                &mut json,
                &document.meshes[copy.mesh].primitives[number],
                &products.faces[part],
            )?;
            rewriter.glb.json["meshes"][mesh]["primitives"][number] = json;
        }

        let mut glb = rewriter.glb;
        let probes = glb.add_view(&products.probes.to_bytes(), json!({}));
        glb.json["extensions"][baked::NAME] = json!({"version": baked::VERSION, "lights": self.lights, "lightmap": texture, "probes": probes});
        [LIGHTMAP, baked::NAME].into_iter().for_each(|name| glb.use_extension(name));
        glb.json["asset"]["generator"] = MARK.into();
        let text = glb.json.to_string();
        for name in [DRACO, INSTANCING]
            .into_iter()
            .chain(extensions::MESHOPT)
            .filter(|it| !text.contains(&format!("\"{it}\":")))
        {
            for list in ["extensionsUsed", "extensionsRequired"] {
                glb.json[list]
                    .as_array_mut()
                    .into_iter()
                    .for_each(|all| all.retain(|it| it != name));
            }
        }
        glb.finish()
    }
}

impl Rewriter<'_, '_> {
    /// Gives each copy a mesh of its own, and each instance a node. A mesh that nothing else has stays where it is.
    fn part_copies(&mut self, copies: &[MeshCopy]) -> Vec<usize> {
        let (baked, nodes) = (
            FxHashSet::from_iter(copies.iter().map(|it| it.node)),
            self.document.nodes.iter().enumerate(),
        );
        let mut taken = FxHashSet::from_iter(
            nodes.filter(|it| !baked.contains(&it.0)).filter_map(|it| Some(it.1.mesh?.value())),
        );
        let part = |copy: &MeshCopy| {
            let mesh = match taken.insert(copy.mesh) {
                true => copy.mesh,
                false => self.glb.add("meshes", self.glb.json["meshes"][copy.mesh].clone()),
            };
            if let Some(pose) = &copy.instance {
                let (position, rotation, scale) = pose.parts();
                let child = json!({"mesh": mesh, "translation": position.to_array(), "rotation": rotation.to_array(), "scale": scale.to_array()});
                let child = self.glb.add("nodes", child);
                let node = &mut self.glb.json["nodes"][copy.node];
                push(&mut node["children"], child.into());
                remove(node, "mesh");
                remove_extension(node, INSTANCING);
            } else {
                self.glb.json["nodes"][copy.node]["mesh"] = mesh.into();
            }
            mesh
        };
        copies.iter().map(part).collect()
    }

    /// Copies the data of all but the primitives that are `unwrapped`.
    fn keep_data(&mut self, unwrapped: &FxHashSet<(usize, usize)>) -> Result<()> {
        let names = ["meshes", "skins", "animations", "nodes"];
        let [mut meshes, mut skins, mut animations, mut nodes] =
            names.map(|it| self.glb.json[it].take());
        for (mesh, json) in items(&mut meshes, "").enumerate() {
            for (_, primitive) in items(json, "/primitives")
                .enumerate()
                .filter(|it| !unwrapped.contains(&(mesh, it.0)))
            {
                self.keep_accessors(items(primitive, "/attributes"))?;
                self.keep_accessors(items(primitive, "/targets").flat_map(|it| items(it, "")))?;
                self.keep_accessors(primitive.get_mut("indices"))?;
                self.keep_view(primitive.pointer_mut(&format!("/extensions/{DRACO}/bufferView")))?;
                material_slots(primitive, &mut |it| self.taken.extend(it["material"].as_u64()));
            }
        }
        self.keep_accessors(
            items(&mut skins, "").filter_map(|it| it.get_mut("inverseBindMatrices")),
        )?;
        for sampler in items(&mut animations, "").flat_map(|it| items(it, "/samplers")) {
            self.keep_accessors(sampler.get_mut("input"))?;
            self.keep_accessors(sampler.get_mut("output"))?;
        }
        let instances = format!("/extensions/{INSTANCING}/attributes");
        self.keep_accessors(items(&mut nodes, "").flat_map(|it| items(it, &instances)))?;
        names
            .into_iter()
            .zip([meshes, skins, animations, nodes])
            .for_each(|(name, list)| self.glb.json[name] = list);
        Ok(())
    }

    fn keep_accessors<'v>(
        &mut self,
        places: impl IntoIterator<Item = &'v mut Value>,
    ) -> Result<()> {
        for place in places {
            let Some(old) = place.as_u64() else { continue };
            if !self.accessors.1.contains_key(&old) {
                let accessor = self.accessors.0.get(old as usize).cloned();
                let mut accessor =
                    accessor.ok_or_else(|| damaged(format!("accessor {old} is out of range")))?;
                for pointer in
                    ["/bufferView", "/sparse/indices/bufferView", "/sparse/values/bufferView"]
                {
                    self.keep_view(accessor.pointer_mut(pointer))?;
                }
                self.accessors.1.insert(old, self.glb.add("accessors", accessor));
            }
            *place = self.accessors.1[&old].into();
        }
        Ok(())
    }

    fn keep_view(&mut self, place: Option<&mut Value>) -> Result<()> {
        let Some((old, place)) = place.and_then(|it| Some((it.as_u64()?, it))) else {
            return Ok(());
        };
        if !self.views.1.contains_key(&old) {
            let (bytes, mut view) = (
                self.document.view(Index::new(old as u32))?.bytes,
                self.views.0[old as usize].clone(),
            );
            extensions::MESHOPT.into_iter().for_each(|name| remove_extension(&mut view, name));
            self.views.1.insert(old, self.glb.add_view(bytes, view));
        }
        *place = self.views.1[&old].into();
        Ok(())
    }

    /// Embeds every image, and gives the lightmap's texture. That takes the place of an earlier bake's.
    fn add_lightmap(&mut self, products: &Products) -> Result<usize> {
        let earlier = self.document.baked().and_then(|it| it.lightmap).map(|it| it.value());
        let earlier = earlier
            .and_then(|it| Some((it, self.glb.json["textures"][it]["source"].as_u64()? as usize)));
        let earlier = earlier.filter(|it| it.1 < self.document.images.len());
        for (number, source) in self
            .document
            .images
            .iter()
            .enumerate()
            .filter(|it| Some(it.0) != earlier.map(|it| it.1))
        {
            let bytes = match source.bytes(self.document, self.draft) {
                Ok(bytes) => bytes,
                // Loading has warned of it.
                Err(error)
                    if error.kind() != ErrorKind::TooLarge && source.buffer_view.is_none() =>
                {
                    continue;
                }
                Err(error) => return Err(error),
            };
            let view = self.glb.add_view(&bytes, json!({}));
            let image = &mut self.glb.json["images"][number];
            remove(image, "uri");
            image["bufferView"] = view.into();
            match image::guess_format(&bytes) {
                Ok(format) => image["mimeType"] = format.to_mime_type().into(),
                Err(_) if image["mimeType"].is_null() => {
                    image["mimeType"] = "application/octet-stream".into()
                }
                Err(_) => {}
            }
            self.draft.budget.free(bytes);
        }
        let mut image = self.glb.add_png(&products.lightmap);
        image["name"] = "Lightmap".into();
        let texture = match earlier {
            Some((texture, number)) => {
                self.glb.json["images"][number] = image;
                texture
            }
            None => {
                let sampler =
                    json!({"magFilter": 9729, "minFilter": 9729, "wrapS": 33071, "wrapT": 33071});
                let texture = json!({"source": self.glb.add("images", image), "sampler": self.glb.add("samplers", sampler)});
                self.glb.add("textures", texture)
            }
        };
        self.lightmap = json!({"index": texture, "texCoord": 1, "intensity": products.intensity});
        Ok(texture)
    }

    /// Splits a primitive's vertices where its charts part, and adds the backs that have their own light.
    fn unwrap(&mut self, json: &mut Value, source: &Primitive, faces: &[MappedFace]) -> Result<()> {
        let elements = corners(self.document, source, self.draft)?;
        let (mut numbers, mut vertices, mut indices) =
            (FxHashMap::default(), Vec::new(), Vec::new());
        for &MappedFace { triangle, is_back, uvs } in faces {
            for corner in if is_back { [0, 2, 1] } else { [0, 1, 2] } {
                let (element, uv) =
                    (elements[triangle as usize * 3 + corner] as usize, uvs[corner].to_array());
                indices.push(
                    *numbers.entry((element, is_back, uv.map(f32::to_bits))).or_insert_with(|| {
                        vertices.push((element, is_back, uv));
                        vertices.len() as u32 - 1
                    }),
                );
            }
        }

        let mut is_second_used = false;
        material_slots(json, &mut |slot| {
            let material =
                slot["material"].as_u64().and_then(|it| self.originals.get_mut(it as usize));
            material
                .into_iter()
                .for_each(|it| second_set_users(it, &mut |_| is_second_used = true));
        });
        let has = |set| source.attributes.get(Semantic::TexCoords(set)).is_some();
        let moved = (2..).find(|&set| !has(set)).filter(|_| is_second_used && has(1));
        let mut attributes = json!({});
        for (name, accessor) in source.attributes.all() {
            let name = match (name, moved) {
                (Semantic::TexCoords(1), Some(set)) => &Semantic::TexCoords(set),
                (Semantic::TexCoords(1) | Semantic::Joints(_) | Semantic::Weights(_), _) => {
                    continue;
                }
                (name, _) => name,
            };
            let accessor = Accessor::open(self.document, self.draft, accessor, 1..=16)?;
            let accessor =
                if matches!(name, Semantic::Colors(_)) { accessor.normalized() } else { accessor };
            if accessor.width() > 4 || vertices.iter().any(|it| it.0 >= accessor.count()) {
                continue;
            }
            let floats = vertices.iter().flat_map(|&(element, is_back, _)| {
                let mut value = glam::Vec4::from(accessor.floats(element));
                match name {
                    Semantic::Normals => {
                        value = value.normalize_or(glam::Vec4::Y) * if is_back { -1.0 } else { 1.0 }
                    }
                    Semantic::Tangents if is_back => value.w = -value.w,
                    _ => {}
                }
                value.to_array().into_iter().take(accessor.width())
            });
            attributes[name.to_string()] =
                self.glb.add_attribute(&Vec::from_iter(floats), accessor.width()).into();
        }
        let uvs = self.glb.add_attribute(&Vec::from_iter(vertices.iter().flat_map(|it| it.2)), 2);
        attributes["TEXCOORD_1"] = uvs.into();
        // glTF allows no gap in the sets.
        if attributes.get("TEXCOORD_0").is_none() {
            attributes["TEXCOORD_0"] = uvs.into();
        }
        (json["attributes"], json["indices"]) = (attributes, self.glb.add_indices(&indices).into());
        remove(json, "mode");
        remove_extension(json, DRACO);
        material_slots(json, &mut |slot| {
            slot["material"] = self.lightmapped(slot["material"].as_u64(), moved).into()
        });
        Ok(())
    }

    fn lightmapped(&mut self, original: Option<u64>, moved: Option<u32>) -> usize {
        let Self { glb, materials, originals, taken, lightmap, .. } = self;
        *materials.entry((original, moved)).or_insert_with(|| {
            let source = original.and_then(|it| Some((it, originals.get(it as usize)?)));
            let mut material = source
                .map_or(json!({"pbrMetallicRoughness": {"metallicFactor": 0}}), |it| it.1.clone());
            moved
                .into_iter()
                .for_each(|set| second_set_users(&mut material, &mut |it| *it = set.into()));
            // The backs are faces of their own now.
            remove(&mut material, "doubleSided");
            material["extensions"][LIGHTMAP] = lightmap.clone();
            match source.filter(|it| taken.insert(it.0)) {
                Some((place, _)) => {
                    glb.json["materials"][place as usize] = material;
                    place as usize
                }
                None => glb.add("materials", material),
            }
        })
    }
}
