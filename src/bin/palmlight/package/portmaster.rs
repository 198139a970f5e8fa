//! PortMaster's package: a zip of one launch script and one folder, which holds `port.json`.

use super::binary::Abi;
use super::contents::{Contents, Entry};
use super::{Game, launcher, xml};
use crate::Failure;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use zip::{ZipWriter, write::SimpleFileOptions};

/// PortMaster allows only lower-case letters, digits, dots and underscores.
pub fn port_name(name: &str) -> String {
    name.to_ascii_lowercase().replace('-', "_")
}

/// PortMaster asks for capitals. A menu that ignores `gameinfo.xml` shows this name.
fn script_name(game: &Game) -> String {
    let words = game.name.split(['-', '_']).filter(|word| !word.is_empty());
    let words: Vec<_> = words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
    words.join(" ") + ".sh"
}

pub fn complete(contents: &mut Contents, game: &Game) -> Result<(), Failure> {
    contents.add_file("port.json", port_json(game))?;
    contents.add_file("gameinfo.xml", game_info(game))?;
    let mut seen = BTreeSet::new();
    for path in contents.entries.keys() {
        let is_illegal = |c: char| c.is_control() || r#""*:<>?\|"#.contains(c);
        let why = if path.contains(is_illegal) || path.ends_with(['.', ' ']) {
            "cannot hold the name"
        } else if !seen.insert(path.to_lowercase()) {
            "ignores case, and so has another"
        } else {
            continue;
        };
        return Err(Failure::new(&format!("a handheld's FAT card {why} {path:?}"), "rename it"));
    }
    Ok(())
}

fn port_json(game: &Game) -> String {
    let port = port_name(&game.name);
    let json = serde_json::json!({
        "version": 2,
        "name": format!("{port}.zip"),
        "items": [script_name(game), port],
        "items_opt": null,
        "attr": {
            "title": game.title,
            "desc": game.description,
            "inst": "Ready to run. Hold Start and Select to quit.",
            "genres": ["other"],
            "porter": [game.author],
            "image": {},
            "rtr": true,
            "runtime": null,
            "reqs": [],
            "arch": [if game.binary.abi == Abi::Arm64 { "aarch64" } else { "armhf" }],
        },
    });
    format!("{json:#}\n")
}

fn game_info(game: &Game) -> String {
    let (port, script) = (port_name(&game.name), script_name(game));
    let [title, description, author] =
        [&game.title, &game.description, &game.author].map(|t| xml(t));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<gameList>
  <game>
    <path>./{script}</path>
    <name>{title}</name>
    <desc>{description}</desc>
    <developer>{author}</developer>
    <image>./{port}/icon.png</image>
  </game>
</gameList>
"#
    )
}

/// The variables and functions that it does not set are those of PortMaster's `control.txt`.
fn script(game: &Game) -> String {
    let (name, port) = (&game.name, port_name(&game.name));
    // Firmwares look for this line, and then set up their 32-bit drivers.
    let width = if game.binary.abi == Abi::Arm64 { "" } else { "export PORT_32BIT=\"Y\"\n" };
    let run = launcher::run_and_exit(game, "type pm_finish >/dev/null 2>&1 && pm_finish\n");
    format!(
        r#"#!/bin/bash
GAMEDIR=$(dirname "$(readlink -f "$0")")/{port}
{width}
XDG_DATA_HOME=${{XDG_DATA_HOME:-$HOME/.local/share}}
for controlfolder in {{/opt/system/Tools,/opt/tools,"$XDG_DATA_HOME",/roms/ports}}/PortMaster; do
    [ -d "$controlfolder" ] && break
done
if [ -f "$controlfolder/control.txt" ]; then
    source "$controlfolder/control.txt"
    [ -f "$controlfolder/mod_$CFW_NAME.txt" ] && source "$controlfolder/mod_$CFW_NAME.txt"
    get_controls
    export SDL_GAMECONTROLLERCONFIG=$sdl_controllerconfig
fi

# Some firmwares keep the scripts apart from the ports' folders.
[ -d "$GAMEDIR" ] || GAMEDIR=/$directory/ports/{port}
cd "$GAMEDIR" || exit
[ -w . ] && exec >log.txt 2>&1
[ -x {name} ] || $ESUDO chmod +x {name}
type pm_platform_helper >/dev/null 2>&1 && pm_platform_helper "$GAMEDIR/{name}"
{run}"#
    )
}

pub fn write(file: &mut File, contents: &Contents, game: &Game) -> io::Result<()> {
    // Straight to a full disk, the writer would print a message of its own.
    let mut archive = ZipWriter::new(io::Cursor::new(Vec::new()));
    let options = |mode: u16| SimpleFileOptions::default().unix_permissions(mode.into());
    archive.start_file(script_name(game), options(0o755))?;
    archive.write_all(script(game).as_bytes())?;
    for (path, entry) in &contents.entries {
        let path = format!("{}/{path}", port_name(&game.name));
        if matches!(entry, Entry::Folder) {
            archive.add_directory(path, options(entry.mode()))?;
        } else {
            archive.start_file(path, options(entry.mode()))?;
            io::copy(&mut entry.open()?.1, &mut archive)?;
        }
    }
    file.write_all(archive.finish()?.get_ref())
}
