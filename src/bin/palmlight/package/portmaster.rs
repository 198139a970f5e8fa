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

pub fn complete(contents: &mut Contents, game: &Game, image: &str) -> Result<(), Failure> {
    contents.add_file("port.json", port_json(game))?;
    contents.add_file("gameinfo.xml", game_info(game, image))?;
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
        "version": 4,
        "name": format!("{port}.zip"),
        "items": [script_name(game), port],
        "items_opt": [],
        "attr": {
            "title": game.title,
            "desc": game.description,
            "inst": "Ready to run. Hold Start and Select to quit.",
            "genres": ["other"],
            "porter": [game.author],
            "image": {},
            "rtr": true,
            "exp": false,
            "runtime": [],
            "min_glibc": "",
            "reqs": [],
            "arch": Vec::from_iter(game.binaries().map(|it| it.abi.architecture())),
        },
    });
    format!("{json:#}\n")
}

fn game_info(game: &Game, image: &str) -> String {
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
    <image>./{port}/{image}</image>
  </game>
</gameList>
"#
    )
}

/// The variables and functions that it does not set are those of PortMaster's `control.txt`.
fn script(game: &Game) -> String {
    let (name, port) = (&game.name, port_name(&game.name));
    // Firmwares search a script for the first form, so a port of both widths must not hold it.
    let (width, choice) = match (game.binary.abi, &game.second_binary) {
        (Abi::Arm64, None) => ("", format!("binary={name}")),
        (_, None) => ("export PORT_32BIT=\"Y\"\n", format!("binary={name}")),
        _ => (
            "",
            format!(
                "[ \"$DEVICE_ARCH\" ] || {{ [ -e {} ] && DEVICE_ARCH=aarch64 || DEVICE_ARCH=armhf; }}\n\
             binary={name}.$DEVICE_ARCH\n\
             [ \"$DEVICE_ARCH\" = armhf ] && export \"PORT_$((32))BIT=Y\"",
                Abi::Arm64.loader()
            ),
        ),
    };
    let run = launcher::run_and_exit(
        game,
        r#""$binary""#,
        "type pm_finish >/dev/null 2>&1 && pm_finish\n",
    );
    format!(
        r#"#!/bin/bash
GAMEDIR=$(dirname "$(readlink -f "$0")")/{port}
{width}
XDG_DATA_HOME=${{XDG_DATA_HOME:-$HOME/.local/share}}
for controlfolder in {{/opt/system/Tools,/opt/tools,"$XDG_DATA_HOME",/roms/ports}}/PortMaster; do
    [ -d "$controlfolder" ] && break
done
[ -f "$controlfolder/control.txt" ] && source "$controlfolder/control.txt"
{choice}
[ -f "$controlfolder/mod_$CFW_NAME.txt" ] && source "$controlfolder/mod_$CFW_NAME.txt"
type get_controls >/dev/null 2>&1 && get_controls
# For a pad that PortMaster does not know, this is its whole database, and too long to export.
mappings=${{sdl_controllerconfig:-$SDL_GAMECONTROLLERCONFIG}}
unset sdl_controllerconfig SDL_GAMECONTROLLERCONFIG

# Some firmwares keep the scripts apart from the ports' folders.
[ -d "$GAMEDIR" ] || GAMEDIR=/$directory/ports/{port}
cd "$GAMEDIR" || exit
[ -w . ] && exec >log.txt 2>&1
export XDG_DATA_HOME=$GAMEDIR/conf
mkdir -p conf
if [ ${{#mappings}} -lt 30000 ]; then
    export SDL_GAMECONTROLLERCONFIG=$mappings
elif [ ! -s "$SDL_GAMECONTROLLERCONFIG_FILE" ]; then
    export SDL_GAMECONTROLLERCONFIG_FILE=$GAMEDIR/conf/gamecontrollerdb.txt
    printf '%s\n' "$mappings" >"$SDL_GAMECONTROLLERCONFIG_FILE"
fi
export PALMLIGHT_PREFER_SDL=${{PALMLIGHT_PREFER_SDL:-1}} PALMLIGHT_FULLSCREEN=${{PALMLIGHT_FULLSCREEN:-1}}
[ -x "$binary" ] || $ESUDO chmod +x "$binary"
type pm_platform_helper >/dev/null 2>&1 && pm_platform_helper "$GAMEDIR/$binary"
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
