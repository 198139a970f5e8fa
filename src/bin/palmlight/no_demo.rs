//! `palmlight demo`, in a build that lacks what it needs.

use crate::Failure;
use clap::{ArgMatches, Command};

pub fn command() -> Command {
    Command::new("demo")
        .about("Play the driving game (not in this build)")
        .arg(clap::Arg::new("flags").num_args(..).allow_hyphen_values(true).hide(true))
}

pub fn run(_: &ArgMatches) -> Result<(), Failure> {
    Err(Failure::new(
        "this build has no physics for the game",
        "build with the cargo feature `physics`",
    ))
}
