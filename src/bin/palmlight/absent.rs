//! The subcommands whose cargo features this build lacks. Each says which one it needs.

#![allow(dead_code, unused_macros, reason = "a build with every feature uses none of it")]

use crate::Failure;

pub fn failure(name: &str, feature: &str) -> Failure {
    let remedy = format!("use a build with the cargo feature `{feature}`");
    Failure::new(&format!("this build leaves `{name}` out"), &remedy)
}

/// Stands in for a subcommand's module.
macro_rules! absent {
    ($name:ident, $feature:literal) => {
        mod $name {
            pub fn command() -> clap::Command {
                let flags = clap::Arg::new("flags").num_args(..).allow_hyphen_values(true);
                clap::Command::new(stringify!($name))
                    .about("(not in this build)")
                    .arg(flags.hide(true))
            }

            pub fn run(_: &clap::ArgMatches) -> Result<(), crate::Failure> {
                Err(crate::absent::failure(stringify!($name), $feature))
            }
        }
    };
}
