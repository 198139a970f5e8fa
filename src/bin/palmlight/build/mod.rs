//! `palmlight build`: builds the game in this folder for a device.

pub mod cargo_config;
mod linker;

use crate::device::Device;
use crate::project::{self, Project};
use crate::{Failure, print};
use cargo_config::{CargoConfig, Linking};
use clap::{Arg, ArgMatches, value_parser};
use linker::Linker;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, io};

pub fn command() -> clap::Command {
    clap::Command::new("build")
        .about("Build the game in this folder for a device, with a linker that it installs")
        .args([
            Arg::new("target")
                .long("target")
                .value_name("DEVICE")
                .help("What it will run on")
                .value_parser(value_parser!(Device))
                .required(true),
            Arg::new("ARGS")
                .help("More for `cargo build`, such as --locked")
                .value_parser(value_parser!(OsString))
                .num_args(0..)
                .last(true),
        ])
}

pub fn run(arguments: &ArgMatches) -> Result<(), Failure> {
    let device = *arguments.get_one::<Device>("target").expect("it is required");
    let project = Project::around(None)?;
    if project.package.is_none() {
        let remedy = "run this in your game's folder, or make a game with `palmlight new NAME`";
        return Err(Failure::new("this folder has no Cargo package", remedy));
    }
    let (folder, triple) = (&project.folder, device.triple());
    let mut config = CargoConfig::read(folder)?;
    let linker = Linker::install()?;
    add_rust_target(folder, triple)?;
    if config.linking(device) == Linking::Unset {
        let path = config.set_up(&[device])?;
        eprintln!("palmlight: added the linker and the runner for {triple} to {path:?}");
    }

    let mut cargo = project::cargo();
    cargo.current_dir(folder).args(["build", "--release", "--target", triple]);
    let variable = |key| format!("CARGO_TARGET_{}_{key}", triple.to_uppercase().replace('-', "_"));
    // Cargo would take these in place of the device's.
    let mut flags =
        words_of("CARGO_ENCODED_RUSTFLAGS", '\x1f').or_else(|| words_of("RUSTFLAGS", ' '));
    if config.linking(device) == Linking::WithZig {
        cargo.env_remove(variable("LINKER"));
    } else {
        eprintln!("palmlight: linking with zig, which plain cargo will not do here");
        cargo.env(variable("LINKER"), linker.script());
        let more = words_of(&variable("RUSTFLAGS"), ' ').unwrap_or_default();
        flags.get_or_insert([config.rustflags(device), more].concat());
    }
    if let Some(flags) = flags {
        let all = flags.iter().map(String::as_str).chain(device.rustflags().iter().copied());
        cargo.env("CARGO_ENCODED_RUSTFLAGS", Vec::from_iter(all).join("\x1f"));
    }
    // A game's own script may look for a linker beside itself, which a fresh clone lacks.
    let mut path = env::var_os("PATH").unwrap_or_default();
    path = [linker.programs().as_os_str(), &path].join(":".as_ref());
    cargo.env("PATH", path).args(arguments.get_many::<OsString>("ARGS").into_iter().flatten());
    succeed(&mut cargo, "mend what cargo reports above")?;
    let program = project.program(device).filter(|it| it.is_file());
    program.map_or(Ok(()), |program| print(&format!("{}\n", program.display())))
}

fn words_of(variable: &str, separator: char) -> Option<Vec<String>> {
    let text = env::var(variable).ok()?;
    Some(text.split(separator).filter(|it| !it.is_empty()).map(String::from).collect())
}

/// The folder may choose a toolchain of its own.
fn add_rust_target(folder: &Path, triple: &str) -> Result<(), Failure> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let answer =
        rustc.current_dir(folder).args(["--print", "target-libdir", "--target", triple]).output();
    if answer.is_ok_and(|it| Path::new(String::from_utf8_lossy(&it.stdout).trim_end()).is_dir()) {
        return Ok(());
    }
    succeed(
        Command::new("rustup").current_dir(folder).args(["target", "add", triple]),
        &format!("install Rust's standard library for {triple}, with rustup or as your Rust came"),
    )
}

/// What it prints goes to stderr, since standard output is this command's own.
fn succeed(command: &mut Command, remedy: &str) -> Result<(), Failure> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default().to_owned();
    match command.stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(Failure::new(&format!("{} failed", program.display()), remedy)),
        Err(error) => {
            Err(Failure::new(&format!("cannot run {}: {error}", program.display()), remedy))
        }
    }
}
