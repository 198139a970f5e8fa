//! The `palmlight` command. It uses the library's public API and nothing else.

#[macro_use]
mod absent;
mod assets;
#[cfg(feature = "cook")]
mod bake;
mod build;
#[cfg(feature = "cook")]
mod cook;
mod cook_options;
#[cfg(feature = "physics")]
mod demo;
mod device;
mod doctor;
mod framing;
mod inspect;
#[cfg(feature = "cook")]
mod new;
mod package;
mod play;
mod playlist;
mod progress;
mod project;
mod run;
mod run_options;
mod view;

#[cfg(not(feature = "cook"))]
absent!(bake, "cook");
#[cfg(not(feature = "cook"))]
absent!(cook, "cook");
#[cfg(not(feature = "cook"))]
absent!(new, "cook");
#[cfg(not(feature = "physics"))]
absent!(demo, "physics");

use clap::Command;
use palmlight::ErrorKind;
use std::io::{self, Write};
use std::process::ExitCode;

/// Why a subcommand failed, and what to do about it.
enum Failure {
    Usage(String),
    Other(String),
}

impl Failure {
    fn new(cause: &str, remedy: &str) -> Self {
        Self::Other(format!("{cause}\n  remedy: {remedy}"))
    }
}

impl From<palmlight::Error> for Failure {
    fn from(error: palmlight::Error) -> Self {
        match error.kind() {
            ErrorKind::Usage => Self::Usage(error.to_string()),
            _ => Self::Other(error.to_string()),
        }
    }
}

/// Unlike `print!`, it does not panic when a pager has quit or a disk is full.
fn print(text: &str) -> Result<(), Failure> {
    printed(io::stdout().write_all(text.as_bytes()))
}

fn printed(outcome: io::Result<()>) -> Result<(), Failure> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(&format!("cannot print: {error}"), "send the output somewhere else"))
        }
        _ => Ok(()),
    }
}

fn main() -> ExitCode {
    let command = Command::new("palmlight")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args(run_options::arguments())
        .subcommands([new::command(), build::command(), package::command(), run::command()])
        .subcommands([demo::command(), view::command(), inspect::command(), play::command()])
        .subcommands([bake::command(), cook::command(), doctor::command()]);
    let outcome = match command.get_matches().subcommand() {
        Some(("bake", arguments)) => bake::run(arguments),
        Some(("build", arguments)) => build::run(arguments),
        Some(("new", arguments)) => new::run(arguments),
        Some(("cook", arguments)) => cook::run(arguments),
        Some(("demo", arguments)) => demo::run(arguments),
        Some(("package", arguments)) => package::run(arguments),
        Some(("play", arguments)) => play::run(arguments),
        Some(("view", arguments)) => view::run(arguments),
        Some(("doctor", arguments)) => doctor::run(arguments),
        Some(("inspect", arguments)) => inspect::run(arguments),
        Some(("run", arguments)) => match run::run(arguments) {
            Ok(status) => return status,
            Err(failure) => Err(failure),
        },
        _ => unreachable!("clap accepts only the subcommands above"),
    };
    let (message, status) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Other(message)) => (message, 1),
        Err(Failure::Usage(message)) => (message, 2),
    };
    // Unlike `eprintln!`, this keeps the status when nobody reads.
    writeln!(io::stderr(), "palmlight: {message}").ok();
    ExitCode::from(status)
}
