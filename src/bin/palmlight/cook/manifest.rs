//! The list of what a cook has put in its output, which is all that a later one may replace or remove.

use super::plan::{Job, Plan, without_links};
use super::unwritable;
use crate::Failure;
use crate::assets::OWN_PREFIX;
use palmlight::{Cooker, FileKind, OutputFile};
use percent_encoding::{CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
const KIND: FileKind =
    FileKind::new("a list of cooked files", |start| start.trim_ascii_start().starts_with(b"{"));

#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// By path. One without an entry is yet to be written.
    files: BTreeMap<String, Option<Entry>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// All but the sources that decides its bytes.
    pub recipe: String,
    /// By path from the input.
    pub sources: BTreeMap<String, Stamp>,
    pub output: Stamp,
    /// Before and after, if it was cooked.
    pub memory: Option<[u64; 2]>,
    /// Each cook repeats them.
    pub warnings: Vec<String>,
}

/// Of a file's content, since a checkout or a copy changes its time, and an archive puts that back.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub length: u64,
    checksum: u32,
}

impl Stamp {
    pub fn of(bytes: impl Read) -> io::Result<Self> {
        let (mut reader, mut hasher, mut length) =
            (BufReader::with_capacity(1 << 16, bytes), crc32fast::Hasher::new(), 0);
        while let part @ [_, ..] = reader.fill_buf()? {
            let count = part.len();
            hasher.update(part);
            reader.consume(count);
            length += count as u64;
        }
        Ok(Self { length, checksum: hasher.finalize() })
    }

    /// `None` for all but a plain file that can be read.
    pub fn of_file(path: &Path) -> Option<Self> {
        path.is_file().then(|| File::open(path).and_then(Self::of).ok())?
    }
}

/// JSON holds only text, and a name may be any bytes.
pub fn key(path: &Path) -> String {
    const ESCAPED: &percent_encoding::AsciiSet = &CONTROLS.add(b'%');
    percent_encode(path.as_os_str().as_bytes(), ESCAPED).collect()
}

pub fn path(key: &str) -> PathBuf {
    OsString::from_vec(percent_decode_str(key).collect()).into()
}

fn own_path(plan: &Plan) -> PathBuf {
    plan.output.join(format!("{OWN_PREFIX}cook.json"))
}

fn in_the_way(path: &Path, why: &str) -> Failure {
    Failure::Usage(format!("{path:?} {why}\n  remedy: move it away, or choose another --output"))
}

fn is_cooked(path: &Path) -> bool {
    let mut start = [0; 8];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && Cooker::is_cooked(&start)
}

impl Manifest {
    /// Checks that nothing of the user's is in the way, removes what has lost its source, and lists every file
    /// that is to come, so that an interrupted cook can go on.
    pub fn claim(plan: &Plan, removed: &mut dyn FnMut(PathBuf)) -> Result<Self, Failure> {
        let read = Some(own_path(plan)).filter(|it| it.is_file()).and_then(|it| fs::read(it).ok());
        let read = read
            .and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok())
            .filter(|it| it.version == VERSION);
        let mut old = read.map(|it| it.files).unwrap_or_default();
        let mut files = BTreeMap::new();
        for job in &plan.jobs {
            let (place, entry) = (plan.output.join(&job.inside), old.remove(&key(&job.inside)));
            if without_links(&place) != place || place.is_symlink() {
                return Err(in_the_way(&place, "is reached through a link"));
            }
            let (entry, found) = (entry.flatten(), Stamp::of_file(&place));
            let is_spare = || {
                found == entry.as_ref().map(|it| it.output)
                    || is_cooked(&place)
                    || found == Stamp::of_file(&job.source)
            };
            if place.exists() && !place.is_dir() && (found.is_none() || !is_spare()) {
                return Err(in_the_way(&place, "is not as `palmlight cook` wrote it"));
            }
            files.insert(key(&job.inside), entry);
        }

        let wanted = BTreeSet::from_iter(plan.folders.iter().map(|it| plan.output.join(it)));
        // What could not be listed may still have its sources.
        if !plan.faults.is_empty() {
            files.append(&mut old);
        }
        for (key, entry) in old {
            let stale = plan.output.join(path(&key));
            let is_ours = entry
                .map_or_else(|| is_cooked(&stale), |it| Stamp::of_file(&stale) == Some(it.output));
            if is_ours && without_links(&stale) == stale && stale.starts_with(&plan.output) {
                fs::remove_file(&stale).map_err(|error| unwritable(&stale, error))?;
                removed(path(&key));
                // Only an empty folder goes.
                stale
                    .ancestors()
                    .skip(1)
                    .take_while(|it| !wanted.contains(*it))
                    .for_each(|it| _ = fs::remove_dir(it));
            }
        }
        for folder in &wanted {
            fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
        }
        let manifest = Self { version: VERSION, files };
        manifest.save(plan).map(|()| manifest)
    }

    pub fn get(&self, job: &Job) -> Option<&Entry> {
        self.files.get(&key(&job.inside))?.as_ref()
    }

    pub fn set(&mut self, job: &Job, entry: Option<Entry>) {
        self.files.insert(key(&job.inside), entry);
    }

    pub fn save(&self, plan: &Plan) -> Result<(), Failure> {
        let json = serde_json::to_vec_pretty(self).expect("it holds only text and numbers");
        Ok(OutputFile::write(own_path(plan), KIND, &json)?)
    }
}
