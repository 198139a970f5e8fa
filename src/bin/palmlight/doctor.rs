//! `palmlight doctor`: says what was found, what was chosen and what is wrong.

use crate::{Failure, print};
use clap::{Arg, ArgAction, ArgMatches, Command};
use palmlight::Diagnosis;

pub fn command() -> Command {
    let switch = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    Command::new("doctor")
        .about("List the displays, drivers, input devices and sound card, and each problem with its remedy")
        .arg(switch("json").help("Print the report as JSON"))
        .arg(switch("restore").help("Put the console back after a game was killed"))
}

pub fn run(arguments: &ArgMatches) -> Result<(), Failure> {
    let restored = arguments.get_flag("restore").then(Diagnosis::restore_console).transpose()?;
    match restored {
        _ if arguments.get_flag("json") => print(&(Diagnosis::gather().to_json() + "\n")),
        Some(what_was_done) => print(&(what_was_done + "\n")),
        None => print(&Diagnosis::gather().to_string()),
    }
}
