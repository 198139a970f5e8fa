//! Offers the library's run options as flags.

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use palmlight::{Config, RunOption};
use std::env;
use std::ffi::OsString;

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

pub fn config(title: &str, arguments: &ArgMatches) -> Config {
    let given = |name| arguments.get_one::<OsString>(name);
    // With no window to close, a picture would otherwise never be taken.
    let chosen = |name| {
        let option = RunOption::ALL.iter().find(|option| option.name() == name)?;
        given(name).cloned().or_else(|| env::var_os(option.variable()))
    };
    let is_snapshot = chosen("screenshot").is_some()
        && chosen("replay").is_none_or(|file| file.is_empty())
        && chosen("display").is_some_and(|d| d == "headless");
    let config = Config::new(title).with_frames(is_snapshot.into());
    RunOption::ALL.iter().fold(config, |config, option| match given(option.name()) {
        Some(value) => config.with_flag(*option, value),
        None => config,
    })
}
