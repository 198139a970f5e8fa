//! The Pandora's package, a PND: a squashfs image, then `PXML.xml`, then the icon.

use super::contents::{Contents, Entry};
use super::{Game, launcher, one_line, xml};
use crate::Failure;
use backhand::compression::Compressor;
use backhand::{FilesystemCompressor, FilesystemWriter, NodeHeader};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

/// libpnd reads `PXML.xml` into a buffer of this size, and overruns it.
const PXML_BUFFER: usize = 32 * 1024;

/// The driver's default draws into the visible buffer, which tears.
const POWERVR_INI: &str = "[default]\nWindowSystem=libpvrPVR2D_FLIPWSEGL.so\n";

const SAVES: &str = "
# This folder lies over the card's pandora/appdata, and the home folder is in the internal flash.
export XDG_DATA_HOME=\"$PWD/conf\"
";

const SAVE_NUBS: &str = r#"
# The game makes the nubs into sticks, and cannot undo that if it is killed.
nubs=/proc/pandora
nub0=$(cat "$nubs/nub0/mode" 2>/dev/null)
nub1=$(cat "$nubs/nub1/mode" 2>/dev/null)
restore_nub() {
    [ "$(cat "$nubs/$1/mode" 2>/dev/null)" = "$2" ] || echo "$2" >"$nubs/$1/mode"
}
"#;
const RESTORE_NUBS: &str = "restore_nub nub0 \"$nub0\"\nrestore_nub nub1 \"$nub1\"\n";

pub fn complete(contents: &mut Contents, game: &Game) -> Result<(), Failure> {
    let pxml = pxml(game);
    if pxml.len() >= PXML_BUFFER {
        let cause = "PXML.xml would pass the 32 KiB that the Pandora reads";
        return Err(Failure::new(cause, "give a shorter --description or --title"));
    }
    contents.add_file("PXML.xml", pxml)?;
    contents.add_file("powervr.ini", POWERVR_INI)?;
    contents.add_program(
        launcher::FILE,
        launcher::beside_the_game(game, &[SAVES, SAVE_NUBS].concat(), RESTORE_NUBS),
    )
}

/// `1.2.3-beta.1` is 1, 2, 3-beta and 1. No part may be empty or hold a dot.
fn version_parts(version: &str) -> [String; 4] {
    let mut parts = version.splitn(4, '.').map(|part| part.replace('.', "-"));
    [(); 4].map(|()| parts.next().filter(|part| !part.is_empty()).unwrap_or("0".into()))
}

fn pxml(game: &Game) -> String {
    let (name, launcher) = (&game.name, launcher::FILE);
    let [major, minor, release, build] = version_parts(&game.version);
    // The menu copies these into a desktop entry, a line each.
    let [title, description, author, license] =
        [&game.title, &game.description, &game.author, &game.license].map(|t| xml(&one_line(t)));
    let title = format!(r#"<title lang="en_US">{title}</title>"#);
    let description = format!(r#"<description lang="en_US">{description}</description>"#);
    let shared = format!(
        r#"<author name="{author}"/>
    <version major="{major}" minor="{minor}" release="{release}" build="{build}"/>
    <titles>{title}</titles>
    <descriptions>{description}</descriptions>
    <icon src="icon.png"/>"#
    );
    // Early firmware reads only the bare title and description.
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<PXML xmlns="http://openpandora.org/namespaces/PXML">
  <package id="{name}">
    {shared}
  </package>
  <application id="{name}" appdata="{name}">
    <exec command="{launcher}" x11="stop"/>
    {shared}
    {title}
    {description}
    <licenses><license name="{license}"/></licenses>
    <categories><category name="Game"/></categories>
  </application>
</PXML>
"#
    )
}

pub fn write(file: &mut File, contents: &Contents, game: &Game) -> io::Result<()> {
    let mut image = FilesystemWriter::default();
    // Squashfs had no other compressor before Linux 2.6.36.
    image.set_compressor(FilesystemCompressor::new(Compressor::Gzip, None)?);
    image.set_time(contents.seconds);
    // The game's user writes through a union mount, which keeps these modes.
    const OPEN_FOLDER: u16 = 0o777;
    image.set_root_mode(OPEN_FOLDER);
    for (path, entry) in &contents.entries {
        let header = NodeHeader::new(entry.mode(), 0, 0, contents.seconds);
        match entry {
            Entry::Folder => {
                image.push_dir(path, NodeHeader { permissions: OPEN_FOLDER, ..header })
            }
            Entry::Asset(source) => image.push_file_from_path(source, path, header),
            Entry::File(bytes) | Entry::Program(bytes) => image.push_file(&bytes[..], path, header),
        }?;
    }
    image.write(&mut *file)?;
    file.seek(SeekFrom::End(0))?;
    file.write_all(pxml(game).as_bytes())?;
    file.write_all(&game.icon)?;
    if file.stream_position()? > i32::MAX as u64 {
        return Err(io::Error::other("the Pandora reads no package over 2 GiB"));
    }
    Ok(())
}
