//! `palmlight bake`: bakes a level's light into it.

use crate::{Failure, print, progress};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use palmlight::{Baker, Color, FileKind, Loader, OutputFile};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Only an earlier bake may be replaced, since any other model may be the only copy of someone's work.
const BAKED: FileKind = FileKind::new("a baked level", Baker::is_baked);
const STEPS: u64 = 1000;

pub fn command() -> Command {
    let option = |name, value, help| Arg::new(name).long(name).value_name(value).help(help);
    let resolution = |text: &str| {
        let side =
            text.parse::<u32>().ok().filter(|it| it.is_power_of_two() && (16..=2048).contains(it));
        side.ok_or("give a power of two from 16 to 2048")
    };
    let lux = |text: &str| {
        text.parse::<f32>()
            .ok()
            .filter(|it| it.is_normal() && *it > 0.0)
            .ok_or("give a number above 0")
    };
    Command::new("bake").about("Bake a level's lights, glowing surfaces and sky into it").args([
        Arg::new("MODEL")
            .help("A glTF, GLB or OBJ file, which is never changed")
            .required(true)
            .value_parser(value_parser!(PathBuf)),
        option("output", "FILE.glb", "Where the baked level goes")
            .required(true)
            .value_parser(value_parser!(PathBuf)),
        Arg::new("draft")
            .long("draft")
            .action(ArgAction::SetTrue)
            .help("A quick try: 512 texels a side, with 16 samples"),
        option("sky", "RRGGBB", "The light from all round [default: the scene's `sky`, or none]")
            .value_parser(|text: &str| {
                text.parse::<Color>().map_err(|error| error.remedy().to_owned())
            }),
        option("resolution", "N", "The side of the lightmap [default: 1024]")
            .value_parser(resolution),
        option("samples", "N", "Rays for each texel [default: 96]")
            .value_parser(value_parser!(u32).range(8..=4096)),
        option("bounces", "N", "How often light bounces [default: 8]")
            .value_parser(value_parser!(u32).range(0..=64)),
        option(
            "white",
            "LUX",
            "The light that shows a surface in its own colour; 2146 matches Cycles",
        )
        .value_parser(lux),
    ])
}

fn baker(arguments: &ArgMatches) -> Baker {
    let mut baker = if arguments.get_flag("draft") { Baker::draft() } else { Baker::new() };
    let numbers = [
        ("resolution", Baker::with_resolution as fn(Baker, u32) -> Baker),
        ("samples", Baker::with_samples),
        ("bounces", Baker::with_bounces),
    ];
    for (name, set) in numbers {
        baker = arguments.get_one(name).map_or(baker, |&it| set(baker, it));
    }
    baker = arguments.get_one("sky").map_or(baker, |&it| baker.with_sky(it));
    arguments.get_one("white").map_or(baker, |&it| baker.with_white(it))
}

pub fn run(arguments: &ArgMatches) -> Result<(), Failure> {
    let [path, output] =
        ["MODEL", "output"].map(|name| arguments.get_one::<PathBuf>(name).expect("it is required"));
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let source = progress::load(path, &Loader::new())?;
    if let Some(input) =
        source.files().find(|it| identity(output).is_some_and(|own| identity(it) == Some(own)))
    {
        return Err(Failure::Usage(format!(
            "--output would replace {input:?}, which the bake reads\n  remedy: name another file"
        )));
    }
    if !output.extension().is_some_and(|it| it.eq_ignore_ascii_case("glb")) {
        return Err(Failure::Usage(format!(
            "a baked level is a GLB, and {output:?} would not load as one\n  remedy: end its name in .glb"
        )));
    }
    OutputFile::check(output, BAKED)?;
    let path = source.files().next().unwrap_or(path).to_owned();
    drop(source);

    let bar = progress::bar("baking", STEPS);
    let baked = baker(arguments).model_with_progress(path, |done| {
        bar.set_position(bar.position().max((done * STEPS as f32) as u64))
    });
    bar.finish_and_clear();
    let baked = baked?;
    baked.warnings().iter().for_each(|warning| eprintln!("palmlight: warning: {warning}"));
    OutputFile::write(output, BAKED, baked.bytes())?;
    print(&format!(
        "{output:?}: {}, with texels of {:.1} cm\n",
        indicatif::HumanBytes(baked.bytes().len() as u64),
        baked.texel_size() * 100.0
    ))
}
