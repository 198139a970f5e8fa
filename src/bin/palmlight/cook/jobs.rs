//! Does one file's work, unless the last cook's result still holds.

use super::manifest::{self, Entry, Manifest, Stamp};
use super::plan::{Job, Kind, Plan, without_links};
use crate::Failure;
use crate::assets::refuse;
use palmlight::{Cooked, Cooker};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub struct Worker<'a> {
    plan: &'a Plan,
    last: Manifest,
    cooker: Cooker,
    largest_texture: u32,
    /// Every file's path, as a key.
    names: BTreeSet<String>,
}

pub struct Done {
    /// `None` if the output is right as it is.
    pub product: Option<Product>,
    pub entry: Entry,
}

pub enum Product {
    Cooked(Cooked),
    Copy,
}

fn stamp(path: &Path) -> Result<Stamp, Failure> {
    Stamp::of_file(path)
        .ok_or_else(|| refuse(path, "it cannot be read", "make it readable, or remove it"))
}

impl<'a> Worker<'a> {
    pub fn new(plan: &'a Plan, last: Manifest, largest_texture: u32) -> Self {
        let names = plan.jobs.iter().map(|job| manifest::key(&job.inside)).collect();
        Self {
            plan,
            last,
            cooker: Cooker::new().with_largest_texture(largest_texture),
            largest_texture,
            names,
        }
    }

    /// A model's files are found loosely, so it depends on each that has the name of one of them. One that
    /// lacked a file may find it under any name.
    fn recipe(&self, kind: Kind, entry: &Entry) -> String {
        let name = |key: &str| key.rsplit('/').next().unwrap_or(key).to_ascii_lowercase();
        let lacks_a_file = entry.warnings.iter().any(|it| it.contains("cannot read the file"));
        let is_candidate =
            |key: &&String| lacks_a_file || entry.sources.keys().any(|it| name(it) == name(key));
        match kind {
            Kind::Copy => "copy".into(),
            Kind::Texture => format!("texture {} at {}", Cooker::REVISION, self.largest_texture),
            Kind::Model => {
                let candidates = String::from_iter(
                    self.names.iter().filter(is_candidate).flat_map(|it| [it, "\n"]),
                );
                format!(
                    "model {} at {} among {:08x}",
                    Cooker::REVISION,
                    self.largest_texture,
                    crc32fast::hash(candidates.as_bytes())
                )
            }
        }
    }

    fn still_holds(&self, job: &Job, kind: Kind, entry: &Entry) -> bool {
        let is_same = |path: &Path, stamp| Stamp::of_file(path) == Some(stamp);
        entry.recipe == self.recipe(kind, entry)
            && entry
                .sources
                .iter()
                .all(|(key, &stamp)| is_same(&self.plan.input.join(manifest::path(key)), stamp))
            && is_same(&self.plan.output.join(&job.inside), entry.output)
    }

    fn done(&self, kind: Kind, product: Product, entry: Entry) -> Done {
        Done { product: Some(product), entry: Entry { recipe: self.recipe(kind, &entry), ..entry } }
    }

    pub fn work(&self, job: &Job) -> Result<Done, Failure> {
        let mut start = [0; 8];
        let is_cooked =
            File::open(&job.source).and_then(|mut it| it.read_exact(&mut start)).is_ok()
                && Cooker::is_cooked(&start);
        let kind = if is_cooked { Kind::Copy } else { job.kind };
        if let Some(entry) = self.last.get(job).filter(|entry| self.still_holds(job, kind, entry)) {
            return Ok(Done { product: None, entry: entry.clone() });
        }
        // Taken first, so that a change in the meantime is seen by the next cook.
        let own = stamp(&job.source)?;
        let mut sources = BTreeMap::from([(manifest::key(&job.inside), own)]);
        let cooked = match kind {
            Kind::Model => self.cooker.model(&job.source)?,
            Kind::Texture => self.cooker.texture(&job.source)?,
            Kind::Copy => {
                let entry = Entry {
                    recipe: String::new(),
                    sources,
                    output: own,
                    memory: None,
                    warnings: Vec::new(),
                };
                return Ok(self.done(kind, Product::Copy, entry));
            }
        };
        for file in cooked.files() {
            let key = manifest::key(file.strip_prefix(&self.plan.input).unwrap_or(file));
            sources.entry(key).or_insert(stamp(file)?);
            if without_links(file).starts_with(&self.plan.output) {
                return Err(refuse(
                    &job.source,
                    format!("it reads {file:?}, which is in the output"),
                    "move that among the assets",
                ));
            }
        }
        let entry = Entry {
            recipe: String::new(),
            sources,
            output: Stamp::of(cooked.bytes()).expect("memory can be read"),
            memory: Some([cooked.memory_before(), cooked.memory_after()]),
            warnings: cooked
                .warnings()
                .iter()
                .map(|it| it.replace(&*self.plan.input.to_string_lossy(), "."))
                .collect(),
        };
        Ok(self.done(kind, Product::Cooked(cooked), entry))
    }
}
