//! The options that `cook`, `package --cook` and `run --cook` share.

use crate::{Failure, run_options};
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use palmlight::Profile;
use std::path::{Path, PathBuf};

/// The power of two that covers each screen's width.
const LARGEST_TEXTURES: [(Profile, u32); 3] =
    [(Profile::Pandora, 1024), (Profile::Pi, 2048), (Profile::Rg35xx, 1024)];

#[cfg_attr(not(feature = "cook"), allow(dead_code, reason = "nothing cooks"))]
pub struct Settings {
    pub largest_texture: u32,
    /// The loose images, and the folders of them, that are textures.
    pub textures: Vec<PathBuf>,
}

pub fn textures() -> Arg {
    Arg::new("texture")
        .long("texture")
        .value_name("PATH")
        .help("Cook this loose image as a texture, or all in this folder; it can be repeated")
        .action(ArgAction::Append)
        .value_parser(value_parser!(PathBuf))
}

/// For a command that ships assets.
pub fn arguments() -> [Arg; 2] {
    [
        Arg::new("cook").long("cook").action(ArgAction::SetTrue).help("Ship the assets cooked"),
        textures().requires("cook"),
    ]
}

impl Settings {
    /// `--profile` beats `usual`.
    pub fn of(arguments: &ArgMatches, usual: Option<Profile>) -> Result<Self, Failure> {
        let name = run_options::value("profile", arguments).filter(|it| !it.is_empty());
        let name = name.or(usual.map(|it| it.to_string().into()));
        let known = |name: &std::ffi::OsString| {
            LARGEST_TEXTURES.into_iter().find(|it| name.eq_ignore_ascii_case(it.0.to_string()))
        };
        let largest_texture = match name {
            None => 1024,
            Some(name) => known(&name).map(|it| it.1).ok_or_else(|| {
                let names = LARGEST_TEXTURES.map(|it| it.0.to_string()).join(", ");
                Failure::Usage(format!(
                    "there is no profile {name:?}\n  remedy: choose from {names}"
                ))
            })?,
        };
        Ok(Self {
            largest_texture,
            textures: arguments.get_many("texture").into_iter().flatten().cloned().collect(),
        })
    }
}

/// The folder to ship: with `--cook`, one in cargo's `target` folder.
pub fn shipped(
    assets: &Path,
    target: &Path,
    arguments: &ArgMatches,
    usual: Option<Profile>,
) -> Result<PathBuf, Failure> {
    if !arguments.get_flag("cook") {
        return Ok(assets.into());
    }
    let settings = Settings::of(arguments, usual)?;
    let output = target.join("cooked").join(settings.largest_texture.to_string());
    cfg_select! {
        feature = "cook" => {
            // Standard output is the command's own.
            let report = |table: &str| {
                eprint!("{table}");
                Ok(())
            };
            crate::cook::folder(assets, &output, &settings, &report).map(|()| output)
        }
        _ => {
            drop(output);
            Err(crate::absent::failure("--cook", "cook"))
        }
    }
}
