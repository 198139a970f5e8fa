//! Installs zig for the user, as the linker. Unlike a distribution's cross linker, it can link against
//! a glibc as old as the devices', and for the Pi Zero's ARMv6.

use super::{cargo_config, succeed};
use crate::Failure;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

const REQUIREMENTS: &str = include_str!("requirements.txt");

pub struct Linker {
    folder: PathBuf,
}

impl Linker {
    /// The place is the one that `zig-cc` looks in. Two builds at once install it once.
    pub fn install() -> Result<Self, Failure> {
        let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        let remedy = "set XDG_CACHE_HOME to the full path of a folder that you can write to";
        let Some(cache) = cache.filter(|it| it.is_absolute()).map(|it| it.join("palmlight")) else {
            return Err(Failure::new("there is no cache folder to install the linker in", remedy));
        };
        let linker = Self { folder: cache.join("linker") };
        let failed = |error: io::Error| {
            Failure::new(&format!("cannot install the linker in {cache:?}: {error}"), remedy)
        };
        let lock =
            fs::create_dir_all(&cache).and_then(|()| File::create(cache.join("linker.lock")));
        let _lock = lock.and_then(|file| file.lock().map(|()| file)).map_err(failed)?;
        if linker.is_installed() {
            return Ok(linker);
        }
        eprintln!("palmlight: installing the linker in {:?}", linker.folder);
        succeed(
            Command::new("python3").args(["-m", "venv", "--clear"]).arg(&linker.folder),
            "install Python with its venv module, which on Debian is `python3-venv`",
        )?;
        succeed(
            Command::new(linker.programs().join("python3"))
                .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"])
                .args(["--only-binary", ":all:"])
                .args(REQUIREMENTS.lines()),
            "check that pip can reach PyPI, and that the disk has 500 MB free",
        )?;
        cargo_config::write_script(&linker.script()).map_err(failed)?;
        fs::write(linker.record(), REQUIREMENTS).map_err(failed)?;
        Ok(linker)
    }

    /// A venv stops working when the system's Python is upgraded.
    fn is_installed(&self) -> bool {
        let mut probe = Command::new(self.programs().join("python3"));
        fs::read_to_string(self.record()).is_ok_and(|it| it == REQUIREMENTS)
            && probe.args(["-c", "import ziglang"]).output().is_ok_and(|it| it.status.success())
    }

    /// It is written last, so an install that was cut short is made again.
    fn record(&self) -> PathBuf {
        self.folder.join("requirements.txt")
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn programs(&self) -> PathBuf {
        self.folder.join("bin")
    }

    pub fn script(&self) -> PathBuf {
        self.programs().join(cargo_config::SCRIPT)
    }
}
