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
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::SystemTime;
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
    let Some(workspace) = Project::around(None)?.workspace else {
        let remedy = "run this in your game's folder, or make a game with `palmlight new NAME`";
        return Err(Failure::new("this folder has no Cargo package", remedy));
    };
    let (mut config, triple) = (CargoConfig::read(".".as_ref())?, device.triple());
    let linker = Linker::install()?;
    add_rust_target(triple)?;
    if config.linking(device) == Linking::Unset {
        let path = CargoConfig::read(&workspace)?.set_up(&[device])?;
        eprintln!("palmlight: added the linker and the runner for {triple} to {path:?}");
        config = CargoConfig::read(".".as_ref())?;
    }
    config.mend_scripts(linker.folder())?;

    let mut cargo = project::cargo();
    cargo.args([
        "build",
        "--release",
        "--target",
        triple,
        "--message-format",
        "json-render-diagnostics",
    ]);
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
    cargo.args(arguments.get_many::<OsString>("ARGS").into_iter().flatten());
    let remedy = "mend what cargo reports above";
    let output = cargo.stderr(Stdio::inherit()).output();
    check(&cargo, output.as_ref().map(|it| it.status), remedy)?;
    let messages = output.map(|it| it.stdout).unwrap_or_default();
    let here = env::current_dir().unwrap_or_default();
    for program in messages.split(|&it| it == b'\n').filter_map(built_program) {
        // `package` takes the newest build, which cargo may have found no reason to write again.
        _ = File::open(&program).and_then(|file| file.set_modified(SystemTime::now()));
        print(&format!("{}\n", program.strip_prefix(&here).unwrap_or(&program).display()))?;
    }
    Ok(())
}

fn built_program(message: &[u8]) -> Option<PathBuf> {
    serde_json::from_slice::<serde_json::Value>(message).ok()?["executable"]
        .as_str()
        .map(PathBuf::from)
}

fn words_of(variable: &str, separator: char) -> Option<Vec<String>> {
    let text = env::var(variable).ok()?;
    Some(text.split(separator).filter(|it| !it.is_empty()).map(String::from).collect())
}

fn add_rust_target(triple: &str) -> Result<(), Failure> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let answer = rustc.args(["--print", "target-libdir", "--target", triple]).output();
    if answer.is_ok_and(|it| Path::new(String::from_utf8_lossy(&it.stdout).trim_end()).is_dir()) {
        return Ok(());
    }
    succeed(
        Command::new("rustup").args(["target", "add", triple]),
        &format!("install Rust's standard library for {triple}, with rustup or as your Rust came"),
    )
}

/// What it prints goes to stderr, since standard output is this command's own.
fn succeed(command: &mut Command, remedy: &str) -> Result<(), Failure> {
    let status = command.stdout(io::stderr()).status();
    check(command, status.as_ref().copied(), remedy)
}

fn check(
    command: &Command,
    status: Result<ExitStatus, &io::Error>,
    remedy: &str,
) -> Result<(), Failure> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default().display();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(Failure::new(&format!("{program} failed"), remedy)),
        Err(error) => Err(Failure::new(&format!("cannot run {program}: {error}"), remedy)),
    }
}
