//! A game's `.cargo` folder, which lets plain cargo link for a device and run on one.

use crate::Failure;
use crate::device::Device;
use palmlight::{FileKind, OutputFile};
use std::fmt::Display;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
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
    let old = folder.join(".cargo/config");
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

/// As cargo does, it takes the linker of the device's own table before that of a `cfg`, and of the nearest file.
pub fn linking(folder: &Path, device: Device) -> Result<Linking, Failure> {
    let files = folder.ancestors().map(|it| read(&file_in(it))).collect::<Result<Vec<_>, _>>()?;
    let tables = || {
        let targets = files.iter().filter_map(|it| it.get("target")?.as_table_like());
        targets.flat_map(TableLike::iter)
    };
    let architecture = if device == Device::Pi64 { "\"aarch64\"" } else { "\"arm\"" };
    let own = || tables().filter(|it| it.0 == device.triple());
    let general = tables().filter(|it| it.0.contains(architecture));
    let linker = own().chain(general).find_map(|it| it.1.get("linker")?.as_str());
    Ok(match linker {
        None => Linking::Unset,
        Some(linker)
            if linker.ends_with(SCRIPT) && own().any(|it| it.1.get("rustflags").is_some()) =>
        {
            Linking::WithZig
        }
        Some(_) => Linking::Otherwise,
    })
}

/// Adds each device's settings, and keeps whatever the file has. Gives its path.
pub fn set_up(folder: &Path, devices: &[Device]) -> Result<PathBuf, Failure> {
    let path = file_in(folder);
    let mut file = read(&path)?;
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    for device in devices.iter().filter(|it| !it.is_like_the_host()) {
        let targets =
            file.entry("target").or_insert(Item::Table(implicit.clone())).as_table_like_mut();
        let own = targets.map(|it| it.entry(device.triple()).or_insert(toml_edit::table()));
        let Some(own) = own.and_then(Item::as_table_like_mut) else {
            return Err(refuse(&path, "its `target` is not a table of tables"));
        };
        own.insert("linker", value(format!(".cargo/{SCRIPT}")));
        own.entry("runner").or_insert(value("palmlight run"));
        let flags = own.entry("rustflags").or_insert(value(Array::new()));
        if let Some(words) = flags.as_str() {
            *flags = value(Array::from_iter(words.split_whitespace()));
        }
        flags
            .as_array_mut()
            .into_iter()
            .for_each(|it| it.extend(device.rustflags().iter().copied()));
    }
    let script = path.with_file_name(SCRIPT);
    let written = fs::create_dir_all(folder.join(".cargo")).and_then(|()| write_script(&script));
    written.map_err(|error| refuse(&script, error))?;
    OutputFile::write(
        &path,
        FileKind::new("cargo's settings", |_| true),
        file.to_string().as_bytes(),
    )?;
    Ok(path)
}

/// One that is there already stays.
pub fn write_script(path: &Path) -> io::Result<()> {
    match OpenOptions::new().write(true).create_new(true).mode(0o777).open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        file => file?.write_all(include_bytes!("zig-cc")),
    }
}
