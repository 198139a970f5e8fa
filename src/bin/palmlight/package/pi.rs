//! The Raspberry Pi's package: one folder in a gzipped tar file, with a systemd unit if asked.

use super::binary::Abi;
use super::contents::{Contents, Entry};
use super::{Game, launcher, one_line};
use crate::Failure;
use flate2::{Compression, write::GzEncoder};
use std::{fs::File, io};
use tar::{EntryType, Header};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    ByHand,
    AtBoot,
}

pub fn complete(contents: &mut Contents, game: &Game, start: Start) -> Result<(), Failure> {
    if start == Start::AtBoot {
        contents.add_file(&format!("{}.service", game.name), unit(game))?;
    }
    contents.add_program(
        launcher::FILE,
        launcher::beside_the_game(game, &check_system(game.binary.abi), ""),
    )
}

/// Otherwise all that a user would see is "Illegal instruction", or "not found".
fn check_system(abi: Abi) -> String {
    let (loader, armv6, other) = (
        abi.loader(),
        "arm-unknown-linux-gnueabihf",
        match abi {
            Abi::Arm64 => "armv7-unknown-linux-gnueabihf",
            _ => "aarch64-unknown-linux-gnu",
        },
    );
    let old_cpu = if abi == Abi::Armv6 {
        String::new()
    } else {
        format!("    armv6*) refuse 'an ARMv6 CPU, as a Pi Zero or Pi 1 has' {armv6} ;;\n")
    };
    let width = if abi == Abi::Arm64 { 32 } else { 64 };
    format!(
        r#"refuse() {{
    printf 'This package cannot run on %s.\n  remedy: get one that was built for %s\n' "$1" "$2" >&2
    exit 126
}}
case $(uname -m) in
{old_cpu}    arm* | aarch64) [ -e {loader} ] || refuse 'a {width}-bit system' {other} ;;
esac
"#
    )
}

fn unit(game: &Game) -> String {
    let (Game { name, version, .. }, launcher) = (game, launcher::FILE);
    // The version follows it, so that a last backslash cannot join the next line.
    let title = one_line(&game.title).replace('%', "%%");
    let restore = if game.binary.can_restore {
        format!("ExecStopPost=-/usr/bin/env PALMLIGHT_RESTORE=1 /opt/{name}/{name}\n")
    } else {
        String::new()
    };
    format!(
        "\
# With this folder in /opt: systemctl enable --now /opt/{name}/{name}.service
[Unit]
Description={title} {version}
Conflicts=getty@tty1.service
After=getty@tty1.service systemd-user-sessions.service

[Service]
ExecStart=/opt/{name}/{launcher}
{restore}KillMode=mixed
# The launcher's status after Ctrl+C, and after being stopped.
SuccessExitStatus=130 143
Restart=on-failure
RestartSec=2

[Install]
WantedBy=multi-user.target
"
    )
}

pub fn write(file: &mut File, contents: &Contents, game: &Game) -> io::Result<()> {
    let mut archive = tar::Builder::new(GzEncoder::new(file, Compression::default()));
    for (path, entry) in [(&String::new(), &Entry::Folder)].into_iter().chain(&contents.entries) {
        let (length, bytes) = entry.open()?;
        let mut header = Header::new_gnu();
        if matches!(entry, Entry::Folder) {
            header.set_entry_type(EntryType::Directory);
        }
        header.set_size(length);
        header.set_mode(entry.mode().into());
        header.set_mtime(contents.seconds.into());
        header.set_uid(0);
        header.set_gid(0);
        archive.append_data(&mut header, format!("{}/{path}", game.name), bytes)?;
    }
    archive.into_inner()?.finish().map(drop)
}
