//! Offers the library's run options as flags.

use crate::Failure;
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use palmlight::{Config, OutputFile, RunOption};
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::{env, fs, path::Path};

pub fn arguments() -> impl Iterator<Item = Arg> {
    RunOption::ALL.iter().map(|option| {
        let flag = Arg::new(option.name())
            .long(option.name())
            .help(option.help())
            .help_heading("Run options (also as variables: --max-fps is PALMLIGHT_MAX_FPS)")
            .value_parser(value_parser!(OsString))
            .overrides_with(option.name())
            .global(true);
        match option.values() {
            Some(values) => flag.value_name(values),
            // Left to itself, clap would give an absent switch the value "false", hiding the variable.
            None => flag.action(ArgAction::Set).num_args(0).default_missing_value("1"),
        }
    })
}

fn chosen(option: &RunOption, arguments: &ArgMatches) -> Option<OsString> {
    arguments.get_one(option.name()).cloned().or_else(|| env::var_os(option.variable()))
}

/// The value of the option with this name.
pub fn value(name: &str, arguments: &ArgMatches) -> Option<OsString> {
    chosen(RunOption::ALL.iter().find(|option| option.name() == name)?, arguments)
}

/// Refuses an output that would replace an input. A texture is a PNG, as a screenshot is.
pub fn protect<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    arguments: &ArgMatches,
) -> Result<(), Failure> {
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    let outputs = RunOption::ALL.iter().filter_map(|option| {
        let (kind, path) = (option.output()?, chosen(option, arguments)?);
        // A file of another kind is refused later, and for that reason.
        let file = identity(path.as_ref()).filter(|_| OutputFile::check(&path, kind).is_ok())?;
        Some((option, file))
    });
    let outputs = Vec::from_iter(outputs);
    for input in inputs {
        if let Some((option, _)) = outputs.iter().find(|output| Some(output.1) == identity(input)) {
            let cause =
                format!("--{} would replace {input:?}, which this run reads", option.name());
            return Err(Failure::Usage(format!("{cause}\n  remedy: name another file")));
        }
    }
    Ok(())
}

pub fn config(title: &str, arguments: &ArgMatches) -> Config {
    let given = |name| arguments.get_one::<OsString>(name);
    // With no window to close, a picture would otherwise never be taken.
    let chosen = |name| value(name, arguments);
    let is_snapshot = chosen("screenshot").is_some()
        && ["replay", "input"]
            .into_iter()
            .all(|name| chosen(name).is_none_or(|file| file.is_empty()))
        && chosen("display").is_some_and(|d| d == "headless");
    let config = Config::new(title).with_frames(is_snapshot.into());
    RunOption::ALL.iter().fold(config, |config, option| match given(option.name()) {
        Some(value) => config.with_flag(*option, value),
        None => config,
    })
}
