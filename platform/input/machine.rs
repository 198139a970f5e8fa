//! Where the event nodes and the mapping lines are found. Tests put fakes here.

use super::decode::{Capabilities, Database};
use super::node::{self, EventNode};
use crate::platform::display::Mute;
use crate::platform::{folder, rescue};
use crate::{Error, ErrorKind};
use std::ffi::{CStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io, mem, ptr};

const LINES_VARIABLE: &str = "SDL_GAMECONTROLLERCONFIG";
const FILE_VARIABLE: &str = "SDL_GAMECONTROLLERCONFIG_FILE";
const MAX_FILE_MIB: u64 = 8;
const MAX_FAULTS: usize = 20;

type Opener = dyn Fn(&Path) -> io::Result<Box<dyn EventNode>> + Send;

pub(super) struct Machine {
    /// Holds `dev`, `sys` and `proc`.
    pub root: PathBuf,
    pub opener: Box<Opener>,
    pub interrupt: Box<dyn Fn() + Send>,
    /// Turns the console's keyboard off, for as long as its result lives.
    pub mute: fn() -> io::Result<Box<dyn Send>>,
    pub mapping_file: Option<PathBuf>,
    pub mapping_lines: OsString,
}

impl Machine {
    pub fn real() -> Self {
        Self {
            root: "/".into(),
            opener: Box::new(node::open),
            interrupt: Box::new(|| rescue::interrupt()),
            mute: || Ok(Box::new(Mute::new()?)),
            mapping_file: env::var_os(FILE_VARIABLE)
                .filter(|path| !path.is_empty())
                .map(Into::into),
            mapping_lines: env::var_os(LINES_VARIABLE).unwrap_or_default(),
        }
    }

    pub fn folder(&self) -> PathBuf {
        self.root.join("dev/input")
    }

    /// In the order of their numbers.
    pub fn nodes(&self) -> Vec<PathBuf> {
        folder::entries(&self.folder(), "event")
    }

    pub fn open(&self, path: &Path) -> io::Result<(Box<dyn EventNode>, Capabilities)> {
        let node = (self.opener)(path)?;
        node.capabilities().map(|capabilities| (node, capabilities))
    }

    /// It can be read without the right to open the node.
    pub fn name_in_sysfs(&self, node: &Path) -> Option<String> {
        let folder = self.root.join("sys/class/input").join(node.file_name()?);
        let name = fs::read(folder.join("device/name")).ok()?;
        Some(String::from_utf8_lossy(&name).trim_end_matches('\n').into())
    }

    /// The good lines, and an error for each that was skipped. The variable's lines beat the file's.
    pub fn database(&self) -> (Database, Vec<Error>) {
        let (mut database, mut faults, mut errors) = (Database::default(), Vec::new(), Vec::new());
        if let Some(path) = &self.mapping_file {
            match read_mapping_file(path) {
                Ok(bytes) => faults = database.add(&path.display().to_string(), &bytes),
                Err(error) => errors.push(Error::new(
                    ErrorKind::Io,
                    format!("cannot read the pad mappings in {}: {error}", path.display()),
                    format!("set {FILE_VARIABLE} to a gamecontrollerdb.txt, or unset it"),
                )),
            }
        }
        faults.extend(database.add(LINES_VARIABLE, self.mapping_lines.as_bytes()));
        if faults.len() > MAX_FAULTS {
            let rest = faults.drain(MAX_FAULTS - 1..).count();
            faults.push(format!("{rest} more mapping lines are bad"));
        }
        let remedy =
            "mend or remove the line, which is skipped; its form is GUID,name,a:b0,b:b1,...";
        errors.extend(faults.iter().map(|fault| Error::new(ErrorKind::InvalidData, fault, remedy)));
        (database, errors)
    }
}

fn read_mapping_file(path: &Path) -> io::Result<Vec<u8>> {
    // Asked first, because opening a pipe would wait for ever.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_MIB << 20 {
        return Err(io::Error::other(format!(
            "it is not a regular file of up to {MAX_FILE_MIB} MiB"
        )));
    }
    fs::read(path)
}

/// Whether the device went away, which is nobody's fault.
pub(super) fn is_unplugged(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::ENODEV | libc::ENOENT | libc::ENXIO))
}

pub(super) fn cannot_open(path: &Path, error: &io::Error) -> Error {
    let remedy = match group_of(path) {
        _ if error.kind() != io::ErrorKind::PermissionDenied => {
            "check that it is an evdev node, on Linux 3.2 or later".into()
        }
        Some(group) => {
            format!("join the `{group}` group (sudo usermod -aG {group} $USER), then log in again")
        }
        None => "give the nodes to the `input` group, with mode 660, and join that group".into(),
    };
    Error::new(ErrorKind::Io, format!("cannot open {}: {error}", path.display()), remedy)
}

/// The group that may read the node, if that is one to join.
fn group_of(path: &Path) -> Option<String> {
    let node =
        fs::metadata(path).ok().filter(|node| node.gid() != 0 && node.mode() & 0o040 != 0)?;
    let (mut text, mut found) = ([0; 4096], ptr::null_mut());
    // SAFETY: zeros are a valid `group`, and the pointers are to locals of the sizes given. On
    // success the name is a C string within `text`.
    unsafe {
        let mut group: libc::group = mem::zeroed();
        libc::getgrgid_r(node.gid(), &mut group, text.as_mut_ptr(), text.len(), &mut found);
        (!found.is_null()).then(|| CStr::from_ptr(group.gr_name).to_string_lossy().into_owned())
    }
}
