//! What PortMaster's catalogue asks of a port: a screenshot, a README and licences.

use super::contents::Contents;
use super::{Game, one_line, portmaster};
use crate::Failure;
use clap::ArgMatches;
use palmlight::Texture;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::{fs, io};

const LARGEST_FILE: u64 = 16 << 20;
const OUR_NOTICE: &str = concat!(
    "This game is built on Palmlight, under the licence below, and on the Rust crates that Palmlight uses.\n",
    "Those that decode sound (symphonia) are under the MPL 2.0: https://mozilla.org/MPL/2.0/\n\n",
    include_str!("../../../../LICENSE-MIT"),
);

/// Gives the name of the picture that a menu should show. `hints` gets what the catalogue would miss.
pub fn add(
    contents: &mut Contents,
    game: &Game,
    folder: &Path,
    arguments: &ArgMatches,
    hints: &mut Vec<String>,
) -> Result<&'static str, Failure> {
    let readme = arguments
        .get_one::<PathBuf>("readme")
        .map_or_else(|| Ok(readme(game).into()), |path| read(path))?;
    if readme.starts_with(b"\x89PNG") || readme.starts_with(b"\xff\xd8") {
        return Err(Failure::new("--readme names a picture", "name a Markdown file"));
    }
    contents.add_file(&format!("{}.md", portmaster::port_name(&game.name)), readme)?;

    let given = arguments.get_many::<PathBuf>("license").map(|paths| paths.cloned().collect());
    let licences: Vec<_> = given.unwrap_or_else(|| usual_licences(folder));
    contents.add_file("licenses/LICENSE-palmlight.txt", OUR_NOTICE)?;
    for path in &licences {
        let name = format!("licenses/{}", path.file_name().unwrap_or_default().to_string_lossy());
        if contents.entries.contains_key(&name) {
            return Err(Failure::new(&format!("two licences would be {name:?}"), "rename one"));
        }
        contents.add_file(&name, read(path)?)?;
    }
    if licences.is_empty() {
        hints.push(
            "PortMaster's catalogue will want the game's licence: give --license FILE".into(),
        );
    }

    let usual = || {
        ["screenshot.png", "screenshot.jpg"]
            .map(|name| folder.join(name))
            .into_iter()
            .find(|it| it.exists())
    };
    let Some(path) = arguments.get_one::<OsString>("screenshot").map(PathBuf::from).or_else(usual)
    else {
        hints.push(
            "PortMaster's catalogue will want a picture of play: give --screenshot FILE".into(),
        );
        return Ok("icon.png");
    };
    let bytes = read(&path)?;
    let name = match bytes[..] {
        [0x89, b'P', b'N', b'G', ..] => "screenshot.png",
        [0xff, 0xd8, ..] => "screenshot.jpg",
        _ => {
            return Err(Failure::new(
                &format!("{path:?} is not a PNG or JPEG picture"),
                "convert it",
            ));
        }
    };
    let size = Texture::load(path::absolute(&path).unwrap_or(path))?.size();
    if size.x < 640 || size.x * 3 != size.y * 4 {
        hints.push(format!("the screenshot is {}x{}, and the catalogue wants 4:3, from 640x480: take it with --profile rg35xx", size.x, size.y));
    }
    contents.add_file(name, bytes).map(|()| name)
}

fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let read = || match path.metadata()? {
        about if about.is_file() && about.len() <= LARGEST_FILE => fs::read(path),
        _ => Err(io::Error::other("it is not a plain file of up to 16 MiB")),
    };
    read()
        .map_err(|error| Failure::new(&format!("cannot read {path:?}: {error}"), "check its name"))
}

fn usual_licences(folder: &Path) -> Vec<PathBuf> {
    let files = |folder: &Path| {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
    };
    let is_a_licence = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        ["LICENSE", "LICENCE", "COPYING"].iter().any(|start| name.starts_with(start))
    };
    files(folder)
        .filter(is_a_licence)
        .chain(
            walkdir::WalkDir::new(folder.join("licenses"))
                .into_iter()
                .flatten()
                .map(walkdir::DirEntry::into_path),
        )
        .filter(|path| path.is_file())
        .collect()
}

fn readme(game: &Game) -> String {
    let text = |text: &str| {
        let escaped = |c: char| "\\`*_[]<>#|&".contains(c).then_some('\\').into_iter().chain([c]);
        String::from_iter(one_line(text).chars().flat_map(escaped))
    };
    let [title, description, author] =
        [&game.title, &game.description, &game.author].map(|it| text(it));
    format!(
        "# {title}\n\n## Notes\n\n{description}\n\nVersion {}, by {author}. Saves are kept in the port's `conf` folder.\n\n\
         ## Controls\n\n| Button | Action |\n|---|---|\n| Start and Select, held | Quit |\n",
        game.version
    )
}
