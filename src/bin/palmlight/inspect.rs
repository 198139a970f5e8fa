//! `palmlight inspect`: says what a model holds, with no GL.

use crate::{Failure, printed, progress};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use palmlight::{
    AlphaMode, Extras, LayerSlot, Loader, Material, Model, Node, Scene, Sides, Topology,
};
use serde::Serialize;
use serde_json::value::RawValue;
use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};
use std::io::{self, BufWriter, Write};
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
    let model = progress::load(
        arguments.get_one::<PathBuf>("MODEL").expect("clap requires it"),
        &Loader::new(),
    )?;
    let mut scene = Scene::new();
    let root = scene.add_model(&model).id();
    scene.update_transforms();
    let report = Report::new(&model, scene.node(root));
    // Streamed, since the text of a large scene takes more memory than the scene.
    let mut out = BufWriter::new(io::stdout().lock());
    let written = if arguments.get_flag("json") {
        let json = serde_json::to_writer_pretty(ControlEscaper(&mut out), &report);
        json.map_err(io::Error::from).and_then(|()| writeln!(out))
    } else {
        write!(out, "{report}")
    };
    printed(written.and_then(|()| out.flush()))
}

/// JSON leaves DEL and the C1 controls as they are, and a terminal obeys some of them.
struct ControlEscaper<W>(W);

impl<W: Write> Write for ControlEscaper<W> {
    /// serde writes whole characters.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes);
        let safe = escaped(&text, |c| c > '~', |c| format!("\\u{:04x}", u32::from(c)));
        self.0.write_all(safe.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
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
    skinned_bounds: Option<BoundsEntry>,
    area: f32,
    cameras: usize,
    lights: usize,
    skins: usize,
    memory_bytes: usize,
    /// Flat, with parents first, since parsers limit how deep JSON may nest.
    nodes: Vec<NodeEntry<'a>>,
    materials: Vec<MaterialEntry<'a>>,
    animations: Vec<AnimationEntry<'a>>,
    variants: Vec<&'a str>,
    extras: Option<&'a RawValue>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct BoundsEntry {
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
    hidden: bool,
    extras: Option<&'a RawValue>,
}

#[derive(Serialize)]
struct MaterialEntry<'a> {
    name: Option<&'a str>,
    color: [f32; 4],
    lit: bool,
    alpha: &'static str,
    double_sided: bool,
    textures: Vec<[u32; 2]>,
    extras: Option<&'a RawValue>,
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
            bounds_min: model.undeformed_bounds().map(|bounds| bounds.min().into()),
            bounds_max: model.undeformed_bounds().map(|bounds| bounds.max().into()),
            skinned_bounds: (model.bounds().filter(|_| model.skin_count() > 0))
                .map(|bounds| BoundsEntry { min: bounds.min().into(), max: bounds.max().into() }),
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
            variants: model.variants().collect(),
            extras: raw(model.extras()),
            warnings: model.warnings(),
        }
    }
}

fn raw(extras: &Extras) -> Option<&RawValue> {
    serde_json::from_str(extras.json()?).ok()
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
            hidden: !node.is_visible(),
            extras: raw(node.extras()),
        }
    }
}

impl<'a> MaterialEntry<'a> {
    fn new((name, material): (Option<&'a str>, &'a Material)) -> Self {
        let layers = [LayerSlot::First, LayerSlot::Second].map(|slot| material.layer(slot));
        let textures = layers.iter().flatten().map(|layer| layer.texture());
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
            textures: textures.chain(material.lightmap()).map(|it| it.size().into()).collect(),
            extras: raw(material.extras()),
        }
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        section(f, "Nodes", &self.nodes)?;
        section(f, "Materials", &self.materials)?;
        section(f, "Animations", &self.animations)?;
        if !self.variants.is_empty() {
            let names = Vec::from_iter(self.variants.iter().map(|&name| shown(Some(name))));
            section(f, "Variants", &names)?;
        }
        if let Some(extras) = self.extras {
            writeln!(f, "Extras of the scene: {}", shown(Some(extras.get())))?;
        }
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
        if let Some(BoundsEntry { min, max }) = self.skinned_bounds {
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
        })?;
        f.write_str(if self.hidden { ", hidden" } else { "" })?;
        write_extras(f, self.extras)
    }
}

impl Display for MaterialEntry<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shading = if self.lit { "lit" } else { "unlit" };
        write!(f, "{}, {:.2?}, {shading}, {}", shown(self.name), self.color, self.alpha)?;
        if self.double_sided {
            write!(f, ", double-sided")?;
        }
        for [width, height] in &self.textures {
            write!(f, ", {width}x{height} texture")?;
        }
        write_extras(f, self.extras)
    }
}

fn write_extras(f: &mut Formatter<'_>, extras: Option<&RawValue>) -> fmt::Result {
    extras.map_or(Ok(()), |extras| write!(f, ", {}", shown(Some(extras.get()))))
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
