//! What there is to cook and to copy, and whether the output can take it without harm to a source.

use crate::Failure;
use crate::assets::{self, AssetEntry, unreadable};
use crate::cook_options::Settings;
use std::path::{self, Component, Path, PathBuf};

const MODELS: [&str; 3] = ["gltf", "glb", "obj"];
const IMAGES: [&str; 6] = ["png", "jpg", "jpeg", "webp", "bmp", "tga"];

pub struct Plan {
    /// Both are without links.
    pub input: PathBuf,
    pub output: PathBuf,
    /// From the input, each before what it holds.
    pub folders: Vec<PathBuf>,
    /// The longest first, so that the cores finish together.
    pub jobs: Vec<Job>,
    /// Why each of the rest cannot be read.
    pub faults: Vec<String>,
}

pub struct Job {
    pub source: PathBuf,
    /// Its path from the input, and from the output.
    pub inside: PathBuf,
    pub kind: Kind,
    length: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Model,
    Texture,
    Copy,
}

impl Job {
    /// A guess at how long it takes. A model's images may be in other files.
    pub fn weight(&self) -> u64 {
        if self.kind == Kind::Copy { self.length / 64 + 1 } else { self.length + (256 << 10) }
    }
}

/// Also of a path that does not exist yet.
pub fn without_links(path: &Path) -> PathBuf {
    let whole = path::absolute(path).unwrap_or_else(|_| path.into());
    whole.components().fold(PathBuf::new(), |mut path, part| {
        if part == Component::ParentDir {
            _ = path.pop()
        } else {
            path.push(part)
        }
        path.canonicalize().unwrap_or(path)
    })
}

fn has_extension(path: &Path, among: &[&str]) -> bool {
    // macOS leaves a `._` file beside each one that it copies to a memory card.
    let is_fork = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    !is_fork
        && path.extension().is_some_and(|own| among.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

fn check_apart((named, source): (&Path, &Path), output: &Path) -> Result<(), Failure> {
    if source.starts_with(output) || output.starts_with(source) {
        let cause =
            format!("the output {output:?} and the source {named:?} lie one inside the other");
        return Err(Failure::Usage(format!(
            "{cause}\n  remedy: choose an --output outside the assets, such as target/cooked"
        )));
    }
    Ok(())
}

impl Plan {
    pub fn new(input: &Path, output: &Path, settings: &Settings) -> Result<Self, Failure> {
        if !input.is_dir() {
            return Err(Failure::new(
                &format!("{input:?} is not a folder"),
                "name the folder of the assets",
            ));
        }
        let mut plan = Self {
            input: without_links(input),
            output: without_links(output),
            folders: Vec::new(),
            jobs: Vec::new(),
            faults: Vec::new(),
        };
        // Each is a path from here, as a shell's pattern gives, or else from the assets.
        let place = |named: &PathBuf| {
            let here = Some(without_links(named)).filter(|it| {
                it.exists() && it.starts_with(&plan.input) && !input.join(named).exists()
            });
            (here.unwrap_or_else(|| without_links(&input.join(named))), false)
        };
        let mut textures = Vec::from_iter(settings.textures.iter().map(place));
        check_apart((input, &plan.input), &plan.output)?;
        for found in assets::walk(input) {
            let AssetEntry { path, inside, metadata } = match found {
                Ok(entry) => entry,
                Err(Failure::Other(why) | Failure::Usage(why)) => {
                    plan.faults.push(why);
                    continue;
                }
            };
            let real = path.canonicalize().map_err(|error| unreadable(&path, &error))?;
            check_apart((&path, &real), &plan.output)?;
            if metadata.is_dir() {
                plan.folders.push(inside);
                continue;
            }
            let mut kind = if has_extension(&path, &MODELS) { Kind::Model } else { Kind::Copy };
            for (_, is_used) in textures
                .iter_mut()
                .filter(|it| real.starts_with(&it.0) && has_extension(&path, &IMAGES))
            {
                (kind, *is_used) = (Kind::Texture, true);
            }
            plan.jobs.push(Job {
                source: plan.input.join(&inside),
                inside,
                kind,
                length: metadata.len(),
            });
        }
        if let Some((named, _)) = settings.textures.iter().zip(textures).find(|it| !it.1.1) {
            let cause = format!("--texture {named:?} names no image among the assets");
            return Err(Failure::Usage(format!(
                "{cause}\n  remedy: name an image, or a folder of them, in {input:?}"
            )));
        }
        plan.jobs.sort_by_key(|job| std::cmp::Reverse(job.weight()));
        Ok(plan)
    }
}
