//! `palmlight cook`, in a build that leaves the desktop tools out.

use crate::Failure;
use crate::cook_options::Settings;
use clap::{ArgMatches, Command};
use std::path::Path;

pub fn command() -> Command {
    Command::new("cook")
        .about("Prepare a folder of assets for devices (not in this build)")
        .arg(clap::Arg::new("flags").num_args(..).allow_hyphen_values(true).hide(true))
}

fn absent() -> Failure {
    Failure::new(
        "this build cannot cook or bake",
        "do that on the desktop, in a build with the cargo feature `cook`",
    )
}

pub fn run(_: &ArgMatches) -> Result<(), Failure> {
    Err(absent())
}

pub fn folder(
    _: &Path,
    _: &Path,
    _: &Settings,
    _: &dyn Fn(&str) -> Result<(), Failure>,
) -> Result<(), Failure> {
    Err(absent())
}
