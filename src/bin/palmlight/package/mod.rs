//! `palmlight package`: wraps a built game, its assets and a launcher for a device.

mod binary;
mod catalogue;
mod contents;
mod icon;
mod launcher;
mod pandora;
mod pi;
mod portmaster;
mod target;

pub use binary::can_restore;

use crate::project::Project;
use crate::{Failure, cook_options, print};
use binary::Binary;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use contents::Contents;
use palmlight::{OutputFile, Profile, RunOption};
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::{fs, io};
use target::Target;

/// What a package says of its game.
struct Game {
    /// Safe in any path, script or unit without quoting. The binary has it in the package.
    name: String,
    title: String,
    /// Letters, digits and `.+-`.
    version: String,
    author: String,
    description: String,
    license: String,
    arguments: Vec<String>,
    /// Run options, as variables.
    variables: Vec<(String, String)>,
    binary: Binary,
    /// For PortMaster's other architecture.
    second_binary: Option<Binary>,
    icon: Vec<u8>,
}

impl Game {
    fn binaries(&self) -> impl Iterator<Item = &Binary> {
        [&self.binary].into_iter().chain(&self.second_binary)
    }

    fn can_restore(&self) -> bool {
        self.binaries().all(|binary| binary.can_restore)
    }
}

pub fn command() -> Command {
    let text = |name, value, help| Arg::new(name).long(name).value_name(value).help(help);
    let path = |name, value, help| text(name, value, help).value_parser(value_parser!(PathBuf));
    Command::new("package")
        .about("Wrap a built game for a Raspberry Pi, a PortMaster handheld or an OpenPandora")
        .args([
            text("target", "DEVICE", "The kind of package")
                .value_parser(value_parser!(Target))
                .required(true),
            Arg::new("BINARY")
                .help(
                    "The game, for PortMaster in one architecture or both [default: this Cargo package's newest release build for the device]",
                )
                .num_args(1..=2)
                .value_parser(value_parser!(PathBuf)),
            text("title", "TEXT", "What menus call it [default: the binary's name]")
                .allow_hyphen_values(true),
            text("game-version", "VERSION", "Such as 1.2.0 [default: Cargo's version]"),
            text("author", "TEXT", "Who made it [default: Cargo's authors]"),
            text("description", "TEXT", "A sentence or two [default: Cargo's description]"),
            path("assets", "DIR", "Becomes assets/ in the package [default: assets, if it exists]"),
            path("icon", "PNG", "What menus show [default: one is generated]"),
            path("readme", "FILE", "What PortMaster's catalogue says [default: one is generated]"),
            path("license", "FILE", "Goes into a port's licenses/ [default: LICENSE* and licenses/*]").action(ArgAction::Append),
            path("output", "FILE", "Where to write [default: in target/package]"),
            Arg::new("systemd")
                .long("systemd")
                .action(ArgAction::SetTrue)
                .help("Add a unit that starts the game at boot (pi only)"),
            Arg::new("ARGS").help("What the launcher passes to the game").num_args(0..).last(true),
        ])
        .args(cook_options::arguments())
}

pub fn run(arguments: &ArgMatches) -> Result<(), Failure> {
    let target = *arguments.get_one::<Target>("target").expect("it is required");
    let path = |name| arguments.get_one::<PathBuf>(name).map(PathBuf::as_path);
    let start = if arguments.get_flag("systemd") { pi::Start::AtBoot } else { pi::Start::ByHand };
    if start == pi::Start::AtBoot && target != Target::Pi {
        return Err(Failure::Usage("--systemd needs --target pi".into()));
    }
    let paths =
        |name| arguments.get_many::<PathBuf>(name).into_iter().flatten().map(PathBuf::as_path);
    let ports_own = paths("BINARY").skip(1).chain(paths("readme")).chain(paths("license"));
    if target != Target::PortMaster && ports_own.count() > 0 {
        return Err(Failure::Usage(
            "a second BINARY, --readme and --license need --target portmaster".into(),
        ));
    }
    let project = Project::around(path("BINARY"))?;
    let source = path("BINARY").map_or_else(|| newest_build(&project, target), |p| Ok(p.into()))?;
    let game = describe(arguments, &project, target, &source)?;

    let usual = project.target_folder.join("package").join(target.file_name(&game.name));
    let output = path("output").unwrap_or(&usual);
    let resolved = resolve(output).map_err(|error| cannot_write(output, error))?;
    if [&*source]
        .into_iter()
        .chain(["BINARY", "icon", "readme", "license"].into_iter().flat_map(paths))
        .any(|p| is_same(p, &resolved))
    {
        let cause = format!("the package would replace {output:?}, which goes into it");
        return Err(Failure::new(&cause, "choose another --output"));
    }
    let mut contents = Contents::new(game.binary.modified);
    let usual_assets = project.folder.join("assets");
    if let Some(assets) = path("assets").or(usual_assets.is_dir().then_some(&usual_assets)) {
        let profile = match target {
            Target::Pi => Profile::Pi,
            Target::PortMaster => Profile::Rg35xx,
            Target::Pandora => Profile::Pandora,
        };
        let shipped =
            cook_options::shipped(assets, &project.target_folder, arguments, Some(profile))?;
        contents.add_assets(&shipped, &resolved)?;
    }
    for binary in game.binaries() {
        let suffix = game.second_binary.as_ref().map(|_| format!(".{}", binary.abi.architecture()));
        contents.add_program(
            &(game.name.clone() + &suffix.unwrap_or_default()),
            binary.bytes.clone(),
        )?;
    }
    contents.add_file("icon.png", game.icon.clone())?;
    let mut hints = Vec::new();
    match target {
        Target::Pi => pi::complete(&mut contents, &game, start),
        Target::PortMaster => {
            catalogue::add(&mut contents, &game, &project.folder, arguments, &mut hints)
                .and_then(|image| portmaster::complete(&mut contents, &game, image))
        }
        Target::Pandora => pandora::complete(&mut contents, &game),
    }?;
    let folder = resolved.parent().unwrap_or(&resolved);
    fs::create_dir_all(folder).map_err(|error| cannot_write(output, error))?;
    let mut package = OutputFile::create(&resolved, target.file_kind())?;
    let write = match target {
        Target::Pi => pi::write,
        Target::PortMaster => portmaster::write,
        Target::Pandora => pandora::write,
    };
    write(package.file(), &contents, &game).map_err(|error| cannot_write(output, error))?;
    package.commit()?;
    hints.iter().for_each(|hint| eprintln!("palmlight: {hint}"));
    if !game.can_restore() {
        eprintln!(
            "palmlight: {source:?} was not built on Palmlight, so its launcher cannot restore \
             the console"
        );
    }
    print(&format!("{}\n", output.display()))
}

fn newest_build(project: &Project, target: Target) -> Result<PathBuf, Failure> {
    let paths = Vec::from_iter(target.devices().iter().filter_map(|&it| project.program(it)));
    let Some(usual) = paths.first() else {
        let cause = "this folder has no Cargo package with one program to package";
        return Err(Failure::new(cause, "run this in your game's folder, or name the BINARY"));
    };
    let dated = paths.iter().filter_map(|p| Some((p.metadata().ok()?.modified().ok()?, p)));
    let Some((_, newest)) = dated.max() else {
        let cause = format!("the game is not built for {}: there is no {usual:?}", target.device());
        return Err(Failure::new(&cause, &target.how_to_build()));
    };
    if let Some(source) = newer_source(newest) {
        let cause = format!("{source:?} has changed since {newest:?} was built");
        return Err(Failure::new(
            &cause,
            "run `palmlight build` again, or name that BINARY to take it as it is",
        ));
    }
    eprintln!("palmlight: packaging {newest:?}");
    Ok(newest.clone())
}

/// Cargo lists a program's sources beside it, as a makefile's rule.
fn newer_source(program: &Path) -> Option<PathBuf> {
    let modified = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    let (built, rule) = (modified(program)?, fs::read_to_string(program.with_extension("d")).ok()?);
    let sources = rule.split_once(": ")?.1.replace("\\ ", "\0");
    let mut sources = sources.split_whitespace().map(|it| PathBuf::from(it.replace('\0', " ")));
    sources.find(|it| it.is_file() && modified(it) > Some(built))
}

fn describe(
    arguments: &ArgMatches,
    project: &Project,
    target: Target,
    source: &Path,
) -> Result<Game, Failure> {
    let binary = Binary::read(source, target)?;
    let second = arguments.get_many::<PathBuf>("BINARY").into_iter().flatten().nth(1);
    let second_binary = second.map(|path| Binary::read(path, target)).transpose()?;
    if second_binary.as_ref().is_some_and(|it| it.abi.architecture() == binary.abi.architecture()) {
        let cause = format!("both binaries are for {}", binary.abi.architecture());
        return Err(Failure::new(&cause, "name one for aarch64 and one for armhf"));
    }
    let name = safe_name(source);
    let text = |option, usual: Option<&str>, otherwise: &str| {
        let given = arguments.get_one::<String>(option).map(String::as_str);
        let text = given.or(usual).filter(|text| !text.trim().is_empty()).unwrap_or(otherwise);
        match text.chars().find(|&c| !is_text(c)) {
            None => Ok(text.to_owned()),
            Some(odd) => Err(Failure::new(
                &format!("the {option} holds {odd:?}, which a menu cannot show"),
                &format!("give --{option} without it"),
            )),
        }
    };
    let package = project.package.as_ref();
    let title = text("title", None, &name)?;
    let version = text("game-version", package.map(|p| &*p.version), "0.0.0")?;
    if !version.chars().all(|c| c.is_ascii_alphanumeric() || ".+-".contains(c)) {
        let cause = format!("{version:?} is not a version");
        return Err(Failure::new(&cause, "give one such as --game-version 1.2.0"));
    }
    let variable = |option: &RunOption| {
        // A port's screenshot is the one that it is published with.
        let is_ours = target == Target::PortMaster && option.name() == "screenshot";
        let value = arguments.get_one::<OsString>(option.name()).filter(|_| !is_ours)?;
        Some((option.variable().to_string(), value.to_string_lossy().into_owned()))
    };
    Ok(Game {
        author: text("author", package.map(|p| p.author_names()).as_deref(), "Unknown")?,
        description: text("description", package.and_then(|p| p.description.as_deref()), &title)?,
        license: package.and_then(|p| p.license.clone()).unwrap_or("Unspecified".into()),
        arguments: arguments.get_many("ARGS").into_iter().flatten().cloned().collect(),
        variables: RunOption::ALL.iter().filter_map(variable).collect(),
        icon: match arguments.get_one::<PathBuf>("icon") {
            Some(path) => icon::read(path)?,
            None => icon::generate(&name),
        },
        name,
        title,
        version,
        binary,
        second_binary,
    })
}

fn safe_name(binary: &Path) -> String {
    let name = binary.file_name().unwrap_or_default().to_string_lossy();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    match name.trim_matches(['-', '_']) {
        "" => "game".into(),
        name => name.into(),
    }
}

/// XML has no way to hold the others.
fn is_text(c: char) -> bool {
    "\t\r\n".contains(c) || !(c.is_control() || c == '\u{fffe}' || c == '\u{ffff}')
}

/// For formats in which a new line would begin a new setting.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// For an element or an attribute. A parser would turn a bare line end in the latter into a space.
fn xml(text: &str) -> String {
    let references = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&quot;"),
        ('\'', "&apos;"),
        ('\n', "&#xA;"),
        ('\r', "&#xD;"),
    ];
    references.iter().fold(text.into(), |text, &(mark, reference)| text.replace(mark, reference))
}

fn is_same(path: &Path, resolved: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| path == resolved)
}

/// The output's absolute path, with no symbolic link in the part that exists.
fn resolve(output: &Path) -> io::Result<PathBuf> {
    if output.exists() && !output.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let output = path::absolute(output)?;
    let existing = output.ancestors().find(|path| path.exists()).unwrap_or(&output);
    let mut resolved = existing.canonicalize()?;
    resolved.extend(output.components().skip(existing.components().count()));
    Ok(resolved)
}

fn cannot_write(output: &Path, error: io::Error) -> Failure {
    let cause = format!("cannot write {output:?}: {error}");
    Failure::new(&cause, "choose another --output, or make room on its disk")
}
