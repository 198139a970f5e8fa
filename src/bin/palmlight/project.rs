//! What Cargo knows of the game whose folder this is.

use crate::Failure;
use crate::device::Device;
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

pub struct Project {
    /// `None` outside a Cargo package.
    pub package: Option<Package>,
    pub folder: PathBuf,
    /// `None` outside a Cargo workspace.
    pub workspace: Option<PathBuf>,
    pub target_folder: PathBuf,
}

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
    target_directory: PathBuf,
    workspace_root: PathBuf,
}

#[derive(Deserialize)]
pub struct Package {
    name: String,
    pub version: String,
    authors: Vec<String>,
    pub description: Option<String>,
    pub license: Option<String>,
    default_run: Option<String>,
    manifest_path: PathBuf,
    targets: Vec<Product>,
}

#[derive(Deserialize)]
struct Product {
    name: String,
    kind: Vec<String>,
}

impl Project {
    /// Takes the package that builds `binary`, or else the innermost one around this folder.
    pub fn around(binary: Option<&Path>) -> Result<Self, Failure> {
        let failed = |error: io::Error| {
            let cause = format!("cannot read this folder's Cargo package: {error}");
            Failure::new(&cause, "make `cargo metadata` work here, or run this in another folder")
        };
        let here = env::current_dir().map_err(failed)?;
        if !here.ancestors().any(|folder| folder.join("Cargo.toml").is_file()) {
            return Ok(Self {
                package: None,
                workspace: None,
                folder: ".".into(),
                target_folder: "target".into(),
            });
        }
        let Workspace { packages, target_directory, workspace_root } =
            ask_cargo().map_err(failed)?;
        let wanted = binary.and_then(Path::file_name);
        let builds_it = |p: &Package| p.programs().any(|name| Some(name.as_ref()) == wanted);
        let has_one_game = packages.iter().filter(|p| p.programs().next().is_some()).count() == 1;
        let is_the_game = |p: &Package| has_one_game && p.programs().next().is_some();
        let package = packages
            .into_iter()
            .filter(|p| builds_it(p) || is_the_game(p) || here.starts_with(p.folder()))
            .max_by_key(|p| (builds_it(p), is_the_game(p), p.folder().components().count()));
        Ok(Self {
            folder: package.as_ref().map_or(&*here, Package::folder).into(),
            target_folder: target_directory.strip_prefix(&here).unwrap_or(&target_directory).into(),
            workspace: Some(workspace_root),
            package,
        })
    }

    /// Where the game's release build for a device goes. `None` unless there is one game.
    pub fn program(&self, device: Device) -> Option<PathBuf> {
        let name = self.package.as_ref()?.main_program()?;
        Some(self.target_folder.join(device.triple()).join("release").join(name))
    }
}

pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

fn ask_cargo() -> io::Result<Workspace> {
    let output =
        cargo().args(["metadata", "--no-deps", "--offline", "--format-version", "1"]).output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

impl Package {
    fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    fn programs(&self) -> impl Iterator<Item = &str> {
        self.targets.iter().filter(|product| product.kind == ["bin"]).map(|product| &*product.name)
    }

    fn main_program(&self) -> Option<&str> {
        let only = self.programs().next().filter(|_| self.programs().count() == 1);
        self.default_run.as_deref().or(only).or(self.programs().find(|&name| name == self.name))
    }

    /// Without their addresses.
    pub fn author_names(&self) -> String {
        let names = self.authors.iter().filter_map(|author| author.split(" <").next());
        names.collect::<Vec<_>>().join(", ")
    }
}
