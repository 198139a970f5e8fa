//! `palmlight run`: a cargo runner that copies a game to a device over ssh, and plays it there.

mod contents;
mod ssh;

use crate::{Failure, cook_options};
use clap::{Arg, ArgMatches, Command, value_parser};
use contents::{Contents, Update};
use palmlight::{FileKind, OutputFile, RunOption};
use ssh::{PATIENCE, Script, SshConnection};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

/// Within the game's folder on the device: the list of contents, and the files of run options.
const OWN_FOLDER: &str = ".palmlight";
const READ_BY_THE_GAME: [&str; 2] = ["PALMLIGHT_REPLAY", "PALMLIGHT_INPUT"];

pub fn command() -> Command {
    let option = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help).value_parser(value_parser!(OsString))
    };
    Command::new("run")
        .about("Copy a game to a device over ssh and run it there; name this as cargo's runner")
        .after_help("PALMLIGHT_SSH replaces the ssh command, as in PALMLIGHT_SSH='ssh -p 2222'.")
        .args([
            option("host", "HOST", "The device, as ssh takes it; or set PALMLIGHT_HOST"),
            option("assets", "DIR", "What to copy as assets/, in place of the package's own"),
            option("device-dir", "DIR", "Where games go on the device, from the home folder")
                .default_value("palmlight-run"),
            Arg::new("game")
                .value_names(["BINARY", "ARGS"])
                .help("The program, built for the device, and its arguments")
                .value_parser(value_parser!(OsString))
                .required(true)
                .num_args(1..)
                .trailing_var_arg(true),
        ])
        .args(cook_options::arguments())
}

fn unreadable(path: &Path, cause: impl Display) -> Failure {
    Failure::new(&format!("cannot read {}: {cause}", path.display()), "check the path and the file")
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn host(arguments: &ArgMatches) -> Result<OsString, Failure> {
    let host = arguments.get_one("host").cloned().or_else(|| variable("PALMLIGHT_HOST"));
    let cause = match host {
        None => "no device is named".into(),
        Some(host) if matches!(host.as_encoded_bytes(), [] | [b'-', ..]) => {
            format!("\"{}\" is not a host (ssh's options go in PALMLIGHT_SSH)", host.display())
        }
        Some(host) => return Ok(host),
    };
    Err(Failure::Usage(format!("{cause}\n  remedy: set PALMLIGHT_HOST=USER@HOST, or give --host")))
}

/// The `PALMLIGHT_*` variables that are meant for the game, with the flags laid over them.
fn settings(arguments: &ArgMatches) -> BTreeMap<String, OsString> {
    let is_for_the_game = |name: &String| {
        name.starts_with("PALMLIGHT_")
            && name.bytes().all(|byte| byte == b'_' || byte.is_ascii_alphanumeric())
            && !matches!(name.as_str(), "PALMLIGHT_HOST" | "PALMLIGHT_SSH")
    };
    let variables = env::vars_os().filter_map(|(name, value)| {
        Some((name.into_string().ok().filter(is_for_the_game)?, value))
    });
    let flags = RunOption::ALL
        .iter()
        .filter_map(|option| Some((option.variable(), arguments.get_one(option.name()).cloned()?)));
    variables.chain(flags).collect()
}

/// Points the setting at a file on the device. Returns the file that it named here, and that one.
fn relocate(settings: &mut BTreeMap<String, OsString>, name: &str) -> Option<(PathBuf, PathBuf)> {
    let value = settings.get_mut(name).filter(|value| !value.is_empty())?;
    let here = PathBuf::from(&value);
    let mut there =
        Path::new(OWN_FOLDER).join(name.trim_start_matches("PALMLIGHT_").to_lowercase());
    there.set_extension(here.extension().unwrap_or_default());
    *value = there.clone().into();
    Some((here, there))
}

/// A file that the game writes on the device, and that comes back.
struct RemoteOutput {
    here: PathBuf,
    there: PathBuf,
    kind: FileKind,
}

/// Checked now, since the game sees only their paths on the device. `taken` are files that it reads.
fn results(
    settings: &mut BTreeMap<String, OsString>,
    mut taken: Vec<PathBuf>,
) -> Result<Vec<RemoteOutput>, Failure> {
    let mut results = Vec::new();
    for option in RunOption::ALL {
        let Some(kind) = option.output() else { continue };
        let Some((here, there)) = relocate(settings, &option.variable()) else { continue };
        let resolved = OutputFile::check(&here, kind)?;
        if resolved.as_ref().is_some_and(|resolved| taken.contains(resolved)) {
            let cause = format!("two run options name the file {here:?}");
            return Err(Failure::Usage(format!("{cause}\n  remedy: give each a file of its own")));
        }
        taken.extend(resolved);
        results.push(RemoteOutput { here, there, kind });
    }
    Ok(results)
}

fn assets(arguments: &ArgMatches) -> Result<Option<PathBuf>, Failure> {
    match arguments.get_one::<OsString>("assets").map(PathBuf::from) {
        Some(named) if named.is_dir() => Ok(Some(named)),
        Some(named) => Err(unreadable(&named, "there is no such folder")),
        None => {
            let own = Path::new(&variable("CARGO_MANIFEST_DIR").unwrap_or_default()).join("assets");
            Ok(own.is_dir().then_some(own))
        }
    }
}

fn script<'a>(
    update: &Update,
    settings: &BTreeMap<String, OsString>,
    game: &[&OsStr],
    restorer: Option<&Path>,
    results: impl Iterator<Item = &'a PathBuf>,
) -> Script {
    let mut script = Script::default();
    let (bytes, patience) = (update.bytes.to_string(), PATIENCE.as_secs().to_string());
    script.call("receive", [bytes.as_ref()].iter().chain(&update.stale));
    for (name, value) in settings {
        script.call("export", [[name.as_ref(), &**value].join("=".as_ref())]);
    }
    script.call("play", [patience.as_ref()].iter().chain(game));
    restorer.inspect(|program| script.call("restore", [program]));
    results.for_each(|file| script.call("send", [file]));
    // Nothing that follows may be taken for a command.
    script.call("exit", ["0"]);
    script
}

/// Returns the game's own status.
pub fn run(arguments: &ArgMatches) -> Result<ExitCode, Failure> {
    let host = host(arguments)?;
    let mut game: Vec<&OsStr> =
        arguments.get_many::<OsString>("game").into_iter().flatten().map(|word| &**word).collect();
    let binary = Path::new(game[0]);
    let name = binary.file_name().filter(|_| binary.is_file());
    let name = name.ok_or_else(|| unreadable(binary, "there is no such program"))?;
    let program = Path::new(".").join(name);
    game[0] = program.as_os_str();

    let bytes = fs::read(binary).map_err(|error| unreadable(binary, error))?;
    let restorer = crate::package::can_restore(&bytes).then_some(&*program);

    let mut contents = Contents::default();
    contents.add(binary, name.as_ref())?;
    if let Some(assets) = assets(arguments)? {
        let usual = Path::new(&variable("CARGO_MANIFEST_DIR").unwrap_or_default()).join("target");
        let target = variable("CARGO_TARGET_DIR").map_or(usual, PathBuf::from);
        contents
            .add(&cook_options::shipped(&assets, &target, arguments, None)?, "assets".as_ref())?;
    }
    let mut settings = settings(arguments);
    let mut taken = Vec::new();
    for (here, there) in READ_BY_THE_GAME.iter().filter_map(|name| relocate(&mut settings, name)) {
        contents.add(&here, &there)?;
        taken.extend(here.canonicalize());
    }
    let results = results(&mut settings, taken)?;

    let games = Path::new(arguments.get_one::<OsString>("device-dir").expect("it has a default"));
    // By package, so that its examples and tests share one copy of the assets.
    let folder = games
        .strip_prefix("~")
        .unwrap_or(games)
        .join(variable("CARGO_PKG_NAME").as_deref().unwrap_or(name));
    let place = format!("{}:{}", host.display(), folder.display());
    let failed = |doing: &str, remedy: &str| Failure::new(&format!("{doing} {place}"), remedy);

    let (mut connection, list) = SshConnection::open(&host, folder.as_os_str()).map_err(|_| {
        failed("cannot reach", "check that ssh logs in there, and that --device-dir can be written")
    })?;
    let update = contents.update(&list)?;
    connection
        .run(&script(&update, &settings, &game, restorer, results.iter().map(|file| &file.there)))
        .and_then(|()| connection.reply())
        .and_then(|_| connection.send(&update.archive))
        .and_then(|()| connection.reply())
        .map_err(|_| failed("cannot copy the game to", "make room there, or give --device-dir"))?;

    let fetch = format!("fetch any files from {place}/{OWN_FOLDER} before the next run");
    let lost = |error: io::Error| match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            failed("lost the connection to", &format!("the game stops by itself; {fetch}"))
        }
        _ => Failure::new(&format!("cannot print: {error}"), &format!("print elsewhere; {fetch}")),
    };
    connection.play(&mut io::stdout()).map_err(lost)?;
    let status =
        String::from_utf8_lossy(&connection.reply().map_err(lost)?).parse().unwrap_or(u8::MAX);
    let mut outcome = Ok(ExitCode::from(status));
    for RemoteOutput { here, kind, .. } in &results {
        let bytes = connection.reply().map_err(lost)?;
        if !bytes.is_empty()
            && let Err(error) = OutputFile::write(here, *kind, &bytes)
        {
            outcome = Err(Failure::new(error.reason(), &fetch));
        }
    }
    outcome
}
