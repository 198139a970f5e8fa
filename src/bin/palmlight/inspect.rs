//! `palmlight inspect`: says what a model holds, with no GL.

use crate::{Failure, print, progress};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use palmlight::{AlphaMode, Bounds, LayerSlot, Material, Model, Node, Scene, Sides, Topology};
use serde::Serialize;
use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

/// A deeper node gives its depth as a number, or a long chain would print gigabytes of spaces.
const DEEPEST_INDENT: usize = 16;

pub fn command() -> Command {
    let model = Arg::new("MODEL").required(true).value_parser(value_parser!(PathBuf));
    Command::new("inspect")
        .about("Print a model's nodes, counts, materials, animations, memory and warnings")
        .arg(model.help("A glTF, GLB or OBJ file"))
        .arg(Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print JSON"))
}

pub fn run(arguments: &ArgMatches) -> Result<(), Failure> {
    let model = progress::load(arguments.get_one::<PathBuf>("MODEL").expect("clap requires it"))?;
    let mut scene = Scene::new();
    let root = scene.add_model(&model).id();
    scene.update_transforms();
    let report = Report::new(&model, scene.node(root));
    if !arguments.get_flag("json") {
        return print(&report.to_string());
    }
    let json = serde_json::to_string_pretty(&report).expect("a report has only plain data");
    // JSON leaves DEL and the C1 controls as they are, and a terminal obeys some of them.
    print(&escaped(&(json + "\n"), |c| c > '~', |c| format!("\\u{:04x}", u32::from(c))))
}

#[derive(Serialize)]
struct Report<'a> {
    triangles: usize,
    lines: usize,
    points: usize,
    vertices: usize,
    bounds_min: Option<[f32; 3]>,
    bounds_max: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skinned_bounds: Option<Corners>,
    area: f32,
    cameras: usize,
    lights: usize,
    skins: usize,
    memory_bytes: usize,
    /// Flat, with parents first, since parsers limit how deep JSON may nest.
    nodes: Vec<NodeEntry<'a>>,
    materials: Vec<MaterialEntry<'a>>,
    animations: Vec<AnimationEntry<'a>>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct Corners {
    min: [f32; 3],
    max: [f32; 3],
}

#[derive(Serialize)]
struct NodeEntry<'a> {
    name: Option<&'a str>,
    depth: usize,
    triangles: usize,
    lines: usize,
    points: usize,
    vertices: usize,
    morph_targets: usize,
    camera: bool,
    light: bool,
}

#[derive(Serialize)]
struct MaterialEntry<'a> {
    name: Option<&'a str>,
    color: [f32; 4],
    lit: bool,
    alpha: &'static str,
    double_sided: bool,
    textures: Vec<[u32; 2]>,
}

#[derive(Serialize)]
struct AnimationEntry<'a> {
    name: &'a str,
    seconds: f32,
}

impl<'a> Report<'a> {
    fn new(model: &'a Model, root: Node<'a>) -> Self {
        let mut depths = HashMap::new();
        let entry = |node: Node<'a>| {
            let above = node.parent().and_then(|parent| depths.get(&parent.id()));
            let depth = above.map_or(0, |above| above + 1);
            depths.insert(node.id(), depth);
            NodeEntry::new(node, depth)
        };
        let nodes: Vec<_> = root.descendants().map(entry).collect();
        let total =
            |count: fn(&NodeEntry) -> usize| nodes.iter().map(count).fold(0, usize::saturating_add);
        let animations = model.animations().iter();
        Self {
            triangles: model.triangle_count(),
            lines: total(|node| node.lines),
            points: total(|node| node.points),
            vertices: total(|node| node.vertices),
            bounds_min: model.bounds().map(|bounds| bounds.min().into()),
            bounds_max: model.bounds().map(|bounds| bounds.max().into()),
            skinned_bounds: (model.skin_count() > 0).then(|| posed_bounds(root)).flatten(),
            area: model.area(),
            cameras: model.camera_count(),
            lights: total(|node| node.light.into()),
            skins: model.skin_count(),
            memory_bytes: model.memory_bytes(),
            nodes,
            materials: model.materials().map(MaterialEntry::new).collect(),
            animations: animations
                .map(|a| AnimationEntry { name: a.name(), seconds: a.duration() })
                .collect(),
            warnings: model.warnings(),
        }
    }
}

/// Around the triangles themselves, which is tighter than a box of turned boxes.
fn posed_bounds(root: Node) -> Option<Corners> {
    let bounds = Bounds::around(root.descendants().flat_map(|node| {
        let triangles = node.mesh().into_iter().flat_map(|mesh| mesh.geometry().triangles());
        let world = node.world_matrix();
        triangles.flatten().map(move |corner| world.transform_point3(corner))
    }))?;
    Some(Corners { min: bounds.min().into(), max: bounds.max().into() })
}

impl<'a> NodeEntry<'a> {
    fn new(node: Node<'a>, depth: usize) -> Self {
        let geometry = node.mesh().map(|mesh| mesh.geometry());
        let corners = |topology| {
            let geometry = geometry.filter(|geometry| geometry.topology() == topology);
            geometry.map_or(0, |g| g.indices().map_or(g.positions().len(), <[u32]>::len))
        };
        Self {
            name: node.name(),
            depth,
            triangles: corners(Topology::Triangles) / 3,
            lines: corners(Topology::Lines) / 2,
            points: corners(Topology::Points),
            vertices: geometry.map_or(0, |geometry| geometry.positions().len()),
            morph_targets: node.morph_weights().len(),
            camera: node.camera().is_some(),
            light: node.light().is_some(),
        }
    }
}

impl<'a> MaterialEntry<'a> {
    fn new((name, material): (Option<&'a str>, &Material)) -> Self {
        let layers = [LayerSlot::First, LayerSlot::Second].map(|slot| material.layer(slot));
        let color = material.color();
        Self {
            name,
            color: [color.r, color.g, color.b, color.a],
            lit: material.is_lit(),
            alpha: match material.alpha_mode() {
                AlphaMode::Opaque => "opaque",
                AlphaMode::Cutout(_) => "cutout",
                _ => "blend",
            },
            double_sided: material.sides() == Sides::Both,
            textures: layers.iter().flatten().map(|layer| layer.texture().size().into()).collect(),
        }
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        section(f, "Nodes", &self.nodes)?;
        section(f, "Materials", &self.materials)?;
        section(f, "Animations", &self.animations)?;
        writeln!(f, "Totals")?;
        for (label, count) in [
            ("triangles", self.triangles),
            ("lines", self.lines),
            ("points", self.points),
            ("vertices", self.vertices),
            ("cameras", self.cameras),
            ("lights", self.lights),
            ("skins", self.skins),
        ] {
            writeln!(f, "  {label:10} {count}")?;
        }
        if let Some((min, max)) = self.bounds_min.zip(self.bounds_max) {
            writeln!(f, "  bounds     {min:?} to {max:?}")?;
        }
        if let Some(Corners { min, max }) = self.skinned_bounds {
            writeln!(f, "  skinned    {min:?} to {max:?}")?;
        }
        writeln!(f, "  area       {}", self.area)?;
        writeln!(f, "  memory     {}", indicatif::HumanBytes(self.memory_bytes as u64))?;
        section(f, "Warnings", self.warnings)
    }
}

fn section(f: &mut Formatter<'_>, title: &str, entries: &[impl Display]) -> fmt::Result {
    writeln!(f, "{title}: {}", entries.len())?;
    entries.iter().try_for_each(|entry| writeln!(f, "  {entry}"))
}

impl Display for NodeEntry<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:1$}", "", self.depth.min(DEEPEST_INDENT) * 2)?;
        if self.depth > DEEPEST_INDENT {
            write!(f, "[depth {}] ", self.depth)?;
        }
        write!(f, "{}", shown(self.name))?;
        let counts = [
            (self.triangles, "triangle"),
            (self.lines, "line"),
            (self.points, "point"),
            (self.morph_targets, "morph target"),
            (self.camera.into(), "camera"),
            (self.light.into(), "light"),
        ];
        counts.into_iter().try_for_each(|(count, what)| match count {
            0 => Ok(()),
            1 => write!(f, ", 1 {what}"),
            _ => write!(f, ", {count} {what}s"),
        })
    }
}

impl Display for MaterialEntry<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shading = if self.lit { "lit" } else { "unlit" };
        write!(f, "{}, {:.2?}, {shading}, {}", shown(self.name), self.color, self.alpha)?;
        if self.double_sided {
            write!(f, ", double-sided")?;
        }
        self.textures.iter().try_for_each(|[width, height]| write!(f, ", {width}x{height} texture"))
    }
}

impl Display for AnimationEntry<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {:.2} s", shown(Some(self.name)), self.seconds)
    }
}

/// A name from the file, which must not drive the terminal or forge a line.
fn shown(name: Option<&str>) -> String {
    escaped(name.unwrap_or("(unnamed)"), |_| true, |c| c.escape_default().to_string())
}

/// Replaces the control characters that `among` picks.
fn escaped(text: &str, among: fn(char) -> bool, escape: fn(char) -> String) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut safe, character| {
        if character.is_control() && among(character) {
            safe += &escape(character);
        } else {
            safe.push(character);
        }
        safe
    })
}
