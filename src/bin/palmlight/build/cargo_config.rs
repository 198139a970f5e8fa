//! A game's `.cargo` folder, which lets plain cargo link for a device and run on one.

use crate::Failure;
use crate::device::Device;
use palmlight::{FileKind, OutputFile};
use std::env;
use std::fmt::Display;
use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

pub const SCRIPT: &str = "zig-cc";

/// How cargo links for a device in some folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linking {
    Unset,
    WithZig,
    /// The user has chosen another linker.
    Otherwise,
}

/// Cargo prefers the name without an extension.
fn file_in(folder: &Path) -> PathBuf {
    let old = folder.join("config");
    if old.is_file() { old } else { old.with_extension("toml") }
}

fn refuse(path: &Path, cause: impl Display) -> Failure {
    Failure::new(
        &format!("cannot set up {path:?}: {cause}"),
        "mend that file, or let it be written",
    )
}

fn read(path: &Path) -> Result<DocumentMut, Failure> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(DocumentMut::new()),
        text => text.map_err(|it| refuse(path, it))?.parse().map_err(|it| refuse(path, it)),
    }
}

/// The files that cargo reads in a folder, nearest first.
pub struct CargoConfig {
    folders: Vec<PathBuf>,
    files: Vec<DocumentMut>,
}

/// Cargo takes a list, or words in one string.
fn words(flags: &Item) -> Vec<String> {
    let listed = flags.as_array().into_iter().flatten().filter_map(|it| it.as_str());
    listed.chain(flags.as_str().unwrap_or_default().split_whitespace()).map(String::from).collect()
}

impl CargoConfig {
    pub fn read(folder: &Path) -> Result<Self, Failure> {
        let whole = folder.canonicalize().map_err(|error| refuse(folder, error))?;
        let mut folders = Vec::from_iter(whole.ancestors().map(|it| it.join(".cargo")));
        let home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
        folders.extend(home.filter(|it| !folders.contains(it)));
        let files = folders.iter().map(|it| read(&file_in(it))).collect::<Result<_, _>>()?;
        Ok(Self { folders, files })
    }

    /// A key's values in the tables of a triple, or of any `cfg` that names its architecture.
    fn values(&self, device: Device, key: &str, by_cfg: bool) -> impl Iterator<Item = &Item> {
        let architecture = if device == Device::Pi64 { "\"aarch64\"" } else { "\"arm\"" };
        let targets = self.files.iter().filter_map(|it| it.get("target")?.as_table_like());
        let is_wanted = move |name: &str| {
            if by_cfg { name.contains(architecture) } else { name == device.triple() }
        };
        targets
            .flat_map(TableLike::iter)
            .filter(move |it| is_wanted(it.0))
            .filter_map(move |it| it.1.get(key))
    }

    /// Cargo cannot merge a list with another file's string.
    fn takes_flags(&self, device: Device) -> bool {
        let flags = |file: &DocumentMut| {
            Some(file.get("target")?.get(device.triple())?.get("rustflags")?.is_str())
        };
        !device.is_like_the_host() && self.files[1..].iter().all(|it| flags(it) != Some(true))
    }

    pub fn linking(&self, device: Device) -> Linking {
        let mut linkers =
            self.values(device, "linker", false).chain(self.values(device, "linker", true));
        let names_the_device =
            self.rustflags(device).iter().any(|it| it.starts_with("-Clink-args=-target "));
        match linkers.find_map(Item::as_str) {
            None if self.takes_flags(device) => Linking::Unset,
            Some(linker) if linker.ends_with(SCRIPT) && names_the_device => Linking::WithZig,
            _ => Linking::Otherwise,
        }
    }

    /// Those of its triple, or else the ones that it would take from `build`.
    pub fn rustflags(&self, device: Device) -> Vec<String> {
        let own = Vec::from_iter(self.values(device, "rustflags", false).flat_map(words));
        let general = self.files.iter().filter_map(|it| it.get("build")?.get("rustflags"));
        if own.is_empty() { general.flat_map(words).collect() } else { own }
    }

    /// Puts back what a copy or a clone of the game may have lost: the script, its mode, and the
    /// linker that a script of the game's own looks for in `zig` beside itself.
    pub fn mend_scripts(&self, linker: &Path) -> Result<(), Failure> {
        let named = format!("\".cargo/{SCRIPT}\"");
        for (folder, _) in
            self.folders.iter().zip(&self.files).filter(|it| it.1.to_string().contains(&named))
        {
            let (script, own_linker) = (folder.join(SCRIPT), folder.join("zig"));
            let mend = || {
                write_script(&script)?;
                let mode = script.metadata()?.permissions().mode();
                if mode & 0o100 == 0 {
                    fs::set_permissions(&script, Permissions::from_mode(mode | 0o111))?;
                }
                if fs::read_to_string(&script)?.contains("/zig/bin")
                    && own_linker.symlink_metadata().is_err()
                {
                    symlink(linker, &own_linker)?;
                }
                io::Result::Ok(())
            };
            mend().map_err(|error| refuse(&script, error))?;
        }
        Ok(())
    }

    /// Adds the devices' settings to the nearest file, and keeps what it has. Gives its path.
    pub fn set_up(&mut self, devices: &[Device]) -> Result<PathBuf, Failure> {
        let path = file_in(&self.folders[0]);
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        for &device in devices {
            if !self.takes_flags(device) {
                continue;
            }
            let file = &mut self.files[0];
            // A target's flags take the place of these.
            let general = file.get("build").and_then(|it| it.get("rustflags")).map(words);
            let targets =
                file.entry("target").or_insert(Item::Table(implicit.clone())).as_table_like_mut();
            let own = targets.map(|it| it.entry(device.triple()).or_insert(toml_edit::table()));
            let Some(own) = own.and_then(Item::as_table_like_mut) else {
                return Err(refuse(&path, "its `target` is not a table of tables"));
            };
            own.insert("linker", value(format!(".cargo/{SCRIPT}")));
            own.entry("runner").or_insert(value("palmlight run"));
            let flags = own
                .entry("rustflags")
                .or_insert(value(Array::from_iter(general.unwrap_or_default())));
            if !flags.is_array() {
                *flags = value(Array::from_iter(words(flags)));
            }
            flags
                .as_array_mut()
                .into_iter()
                .for_each(|it| it.extend(device.rustflags().iter().copied()));
        }
        let script = path.with_file_name(SCRIPT);
        let written =
            script.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| write_script(&script));
        written.map_err(|error| refuse(&script, error))?;
        let text = self.files[0].to_string();
        OutputFile::write(&path, FileKind::new("cargo's settings", |_| true), text.as_bytes())?;
        Ok(path)
    }
}

/// One that is there already stays.
pub fn write_script(path: &Path) -> io::Result<()> {
    match OpenOptions::new().write(true).create_new(true).mode(0o777).open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        file => file?.write_all(include_bytes!("zig-cc")),
    }
}
