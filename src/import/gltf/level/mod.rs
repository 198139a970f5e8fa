//! A glTF file as a level to bake: what in it is still, and its lights.

mod rewrite;

use super::accessor::Accessor;
use super::document::{self, Document};
use super::hierarchy::{Hierarchy, Role};
use super::lights::{FAINTEST_LAMP, Lights};
use super::meshes::{self, Meshes};
use super::nodes::NodeJson;
use super::primitive::Primitive;
use super::{item, known, text};
use crate::graphics::light_of;
use crate::import::bake::level::{Contents, Lamp, MAX_TRIANGLES, Part, Sun, TracedMaterial};
use crate::import::model::LocalTransform;
use crate::import::{Draft, damaged, too_large};
use crate::{Color, Error, ErrorKind, Extras, Result, Topology};
use glam::{Affine3, Vec2, Vec3};
use gltf::json::extensions::scene::khr_lights_punctual::{self as punctual, Type};
use gltf::json::{Index, mesh::Semantic};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;
use std::f32::consts::FRAC_PI_4;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A baked file's generator, which comes first in it.
pub(in crate::import) const MARK: &str = "Palmlight bake";
/// In degrees.
const USUAL_SUN_WIDTH: f32 = 1.5;

pub(in crate::import) struct LevelFile {
    document: Document,
    /// The same file, with all that the document does not know.
    json: Value,
    /// Those of each mesh that has any part with a lightmap.
    copies: Vec<MeshCopy>,
    /// The nodes whose lights are baked.
    lights: Vec<usize>,
}

/// A node's mesh, or one instance of it.
struct MeshCopy {
    node: usize,
    mesh: usize,
    instance: Option<LocalTransform>,
    /// The number of each primitive that is baked, and of its part.
    parts: Vec<(usize, usize)>,
}

/// What a node's extras say, or else its ancestors'.
#[derive(Clone, Copy)]
struct Marks {
    is_baked: bool,
    density: f32,
    radius: Option<f32>,
    sun_width: f32,
}

impl Marks {
    const NONE: Self =
        Self { is_baked: true, density: 1.0, radius: None, sun_width: USUAL_SUN_WIDTH };

    fn with(self, extras: &Extras) -> Result<Self> {
        let wrong = |key: &str, wanted: &str| {
            Error::new(
                ErrorKind::InvalidData,
                format!("its property `{key}` is not {wanted}"),
                "change it, and export again",
            )
        };
        let number = |key: &str, range: RangeInclusive<f32>| {
            let found =
                extras.get::<f32>(key).ok().filter(|it| it.is_none_or(|it| range.contains(&it)));
            found.ok_or_else(|| {
                wrong(key, &format!("a number from {} to {}", range.start(), range.end()))
            })
        };
        let is_baked = extras.get("bake").map_err(|_| wrong("bake", "true, false, 1 or 0"))?;
        Ok(Self {
            is_baked: self.is_baked && is_baked.unwrap_or(true),
            density: number("lightmap_scale", 0.001..=100.0)?.unwrap_or(self.density),
            radius: number("light_radius", 0.0..=1000.0)?.or(self.radius),
            sun_width: number("sun_angle", 0.0..=90.0)?.unwrap_or(self.sun_width),
        })
    }
}

/// Blender writes a colour property as linear numbers.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a colour: three numbers, or six hex digits")]
enum Sky {
    Hex(String),
    Rgb([f32; 3]),
    Rgba([f32; 4]),
}

fn sky(extras: &Extras) -> Result<Option<Vec3>> {
    let linear = match extras
        .get("sky")
        .map_err(|it| it.with_remedy("make it a colour, or six hex digits"))?
    {
        None => return Ok(None),
        Some(Sky::Rgb([r, g, b]) | Sky::Rgba([r, g, b, _])) => Color::rgb(r, g, b).radiance(),
        Some(Sky::Hex(text)) => text
            .parse::<Color>()
            .map_err(|it| it.about("the scene's `sky`"))?
            .radiance()
            .map(light_of),
    };
    Ok(Some(linear))
}

impl LevelFile {
    /// `white` is the lux that shows a surface in its own colour.
    pub fn read(
        mut file: Vec<u8>,
        white: Option<f32>,
        draft: &mut Draft,
    ) -> Result<(Self, Contents)> {
        let text =
            if file.starts_with(b"glTF") { document::chunks(&mut file)?.0 } else { 0..file.len() };
        let json = text::parse_whole(&file[text])?;
        let mut document = super::open(file, None, draft)?;
        let strengths =
            Vec::from_iter(document.materials.iter_mut().map(|it| it.prepare_to_bake()));
        let mut reader = Reader {
            document: &document,
            json: &json,
            meshes: Meshes::new(&document, None),
            white: white.unwrap_or(Lights::with_factors_below(&document, FAINTEST_LAMP).white),
            strengths,
            looks: FxHashMap::default(),
            contents: Contents::default(),
            triangles: 0,
            copies: Vec::new(),
            lights: Vec::new(),
        };
        reader.read(draft)?;
        let Reader { contents, copies, mut lights, .. } = reader;
        lights.sort_unstable();
        Ok((Self { document, json, copies, lights }, contents))
    }
}

struct Reader<'a> {
    document: &'a Document,
    json: &'a Value,
    meshes: Meshes<'a>,
    white: f32,
    /// Of each material's glow.
    strengths: Vec<f32>,
    looks: FxHashMap<Option<usize>, Arc<TracedMaterial>>,
    contents: Contents,
    triangles: usize,
    copies: Vec<MeshCopy>,
    lights: Vec<usize>,
}

impl Reader<'_> {
    fn read(&mut self, draft: &mut Draft) -> Result<()> {
        let document = self.document;
        let hierarchy = Hierarchy::new(document, draft)?;
        let scene = document.default_scene()?;
        if let Some(scene) = scene {
            self.contents.sky = sky(&scene.extras.read(&mut draft.budget)?)?;
        }
        let animated = FxHashSet::from_iter(document.animations.iter().flat_map(|it| it.nodes()));
        let mut marks = vec![Marks::NONE; document.nodes.len()];
        for (number, role) in hierarchy.of_scene(document, scene, draft)? {
            let (node, above) = (
                &document.nodes[number],
                hierarchy.parents[number].map_or(Marks::NONE, |it| marks[it]),
            );
            let name = draft
                .name(node.name.as_deref())?
                .map_or(number.to_string(), |it| format!("\"{it}\""));
            let own = above.with(&node.extras.read(&mut draft.budget)?);
            let about = |error: Error| error.about(format_args!("node {name:.200}"));
            marks[number] = own.map_err(about)?;
            marks[number].is_baked &= !animated.contains(&number) && !node.is_hidden();
            // Blender has properties on a mesh's and a lamp's own data too.
            let lights = &self.json["extensions"]["KHR_lights_punctual"]["lights"];
            let data = [
                node.light().map(|it| &lights[it.value()]),
                node.mesh.map(|it| &self.json["meshes"][it.value()]),
            ];
            let [of_light, of_mesh] = data.map(|data| {
                let extras = data
                    .and_then(|it| it.get("extras"))
                    .map(|it| Extras::from_json(it.to_string()));
                marks[number].with(&extras.unwrap_or_default()).map_err(about)
            });
            let (of_light, of_mesh, world) =
                (of_light?, of_mesh?, Affine3::from_mat4(hierarchy.worlds[number]));
            if let Some(light) = node.light().filter(|_| role == Role::Shown && of_light.is_baked) {
                self.add_light(light, name, &world, of_light)?;
                self.lights.push(number);
            }
            if role == Role::Shown && of_mesh.is_baked {
                self.add_mesh((number, node), &world, of_mesh.density, draft)?;
            }
        }
        Ok(())
    }

    fn add_light(
        &mut self,
        index: Index<punctual::Light>,
        name: String,
        world: &Affine3,
        marks: Marks,
    ) -> Result<()> {
        let source = item(self.document.lights(), index, "light")?;
        let color = (Vec3::from(source.color) * source.intensity / self.white)
            .map(|it| 1e12f32.min(it.max(0.0)));
        let axis = world.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        let cone = match known(&source.type_, "light type")? {
            Type::Directional => {
                let spread = libm::tanf(marks.sun_width.to_radians() / 2.0);
                self.contents.suns.push(Sun { towards: -axis, color, spread });
                return Ok(());
            }
            Type::Point => None,
            Type::Spot => {
                let angles = source
                    .spot
                    .as_ref()
                    .map_or([FRAC_PI_4, 0.0], |it| [it.outer_cone_angle, it.inner_cone_angle]);
                Some((axis, angles.map(libm::cosf)))
            }
        };
        let range = source.range.filter(|&it| it > 0.0).unwrap_or(f32::INFINITY);
        self.contents.lamps.push(Lamp {
            name,
            position: world.translation,
            color,
            range,
            radius: marks.radius,
            cone,
        });
        Ok(())
    }

    fn add_mesh(
        &mut self,
        (number, node): (usize, &NodeJson),
        world: &Affine3,
        density: f32,
        draft: &mut Draft,
    ) -> Result<()> {
        let Some(mesh) = node.mesh else { return Ok(()) };
        let loaded = self.meshes.primitives(mesh, draft)?;
        let morphs =
            loaded.iter().filter_map(|it| it.deformation.as_ref()).any(|it| !it.morphs.is_empty());
        if morphs || node.skin.is_some() {
            return Ok(());
        }
        let instances = match node
            .instancing()
            .map(|it| it.open(self.document, draft))
            .transpose()?
            .flatten()
        {
            Some(all) => (0..all.count).map(|at| all.pose(at).map(Some)).collect::<Result<_>>()?,
            None => vec![None],
        };
        for instance in instances {
            let world = *world
                * instance.as_ref().map_or(Affine3::IDENTITY, |it| Affine3::from_mat4(it.matrix()));
            let mut copy =
                MeshCopy { node: number, mesh: mesh.value(), instance, parts: Vec::new() };
            for own in
                loaded.iter().filter(|it| it.part.mesh.geometry().topology() == Topology::Triangles)
            {
                self.triangles += own.part.mesh.geometry().triangle_count();
                if self.triangles > MAX_TRIANGLES {
                    return Err(too_large(format!(
                        "it is past the limit of {MAX_TRIANGLES} triangles to bake"
                    )));
                }
                let primitive = &self.document.meshes[mesh.value()].primitives[own.number];
                let material = primitive.material(None).map(|it| it.value());
                if !self.looks.contains_key(&material) {
                    let look = TracedMaterial::new(
                        &own.part.material,
                        material.map_or(1.0, |it| self.strengths[it]),
                    )?;
                    self.looks.insert(material, look.into());
                }
                let (look, uvs) =
                    (self.looks[&material].clone(), second_uvs(self.document, primitive, draft)?);
                copy.parts.extend(look.is_lit().then_some((own.number, self.contents.parts.len())));
                self.contents.parts.push(Part {
                    mesh: own.part.mesh.clone(),
                    world,
                    look,
                    density,
                    uvs,
                });
            }
            self.copies.extend(Some(copy).filter(|it| !it.parts.is_empty()));
        }
        Ok(())
    }
}

/// The element of its accessors at each corner of a primitive's triangles.
fn corners(document: &Document, primitive: &Primitive, draft: &mut Draft) -> Result<Vec<u32>> {
    let positions = primitive
        .attributes
        .get(Semantic::Positions)
        .ok_or_else(|| damaged("a mesh has no positions"))?;
    let (count, mode) = (
        Accessor::open(document, draft, positions, 3..=3)?.count(),
        known(&primitive.mode, "primitive mode")?,
    );
    let (_, corners) = meshes::corners(document, (primitive.indices, mode), count, draft, &|_| 0)?;
    draft.budget.release(size_of_val(&corners[..]) as u64);
    Ok(corners)
}

fn second_uvs(
    document: &Document,
    primitive: &Primitive,
    draft: &mut Draft,
) -> Result<Option<Vec<Vec2>>> {
    let Some(uvs) = primitive.attributes.get(Semantic::TexCoords(1)) else { return Ok(None) };
    let uvs = Accessor::open(document, draft, uvs, 2..=2)?;
    let at = |element: u32| {
        ((element as usize) < uvs.count()).then(|| uvs.floats(element as usize).into())
    };
    Ok(corners(document, primitive, draft)?.into_iter().map(at).collect())
}
