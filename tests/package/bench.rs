//! A game's folder, and the standard tools that open what is packaged there.

use crate::elf::{self, Elf};
use crate::support::built;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub const TARGETS: [&str; 3] = ["pi", "portmaster", "pandora"];

/// It holds the binary `my-game`.
pub struct Bench {
    pub folder: TempDir,
    pub target: &'static str,
}

pub struct Opened {
    pub package: PathBuf,
    /// The game's folder.
    pub folder: PathBuf,
    pub launcher: PathBuf,
}

impl Bench {
    pub fn new(target: &'static str) -> Self {
        Self::with(target, if target == "pandora" { elf::PANDORA } else { elf::PI })
    }

    pub fn with(target: &'static str, binary: Elf) -> Self {
        let bench = Self { folder: TempDir::with_prefix("a $game's ").unwrap(), target };
        bench.write("my-game", binary.bytes());
        bench
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = built("palmlight");
        command.current_dir(&self.folder).env_remove("CARGO_TARGET_DIR");
        command.args(["package", "--target", self.target]).args(arguments);
        command
    }

    pub fn package(&self, arguments: &[&str]) -> PathBuf {
        self.path(stdout(&mut self.command(arguments)).trim_end())
    }

    #[track_caller]
    pub fn assert_refused(&self, arguments: &[&str], words: &[&str]) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{words:?}: {message}");
        for word in words.iter().chain(&["remedy: "]) {
            assert!(message.contains(word), "no {word:?} in: {message}");
        }
    }

    pub fn open(&self, arguments: &[&str]) -> Opened {
        let (package, into) = (self.package(arguments), self.path("opened"));
        let _ = fs::remove_dir_all(&into);
        fs::create_dir(&into).unwrap();
        let (tool, option, folder, launcher) = match self.target {
            "pi" => ("tar", "-xzf", "my-game", "my-game/run.sh"),
            "portmaster" => ("unzip", "-q", "my_game", "My Game.sh"),
            _ => ("unsquashfs", "-q", "squashfs-root", "squashfs-root/run.sh"),
        };
        let mut tool = Command::new(tool);
        stdout(tool.arg(option).arg(&package).current_dir(&into).env("LC_ALL", "C.UTF-8"));
        Opened { package, folder: into.join(folder), launcher: into.join(launcher) }
    }
}

impl Opened {
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap()
    }

    /// Puts a script in the game's place. Asked to restore the console, it notes that in `events`.
    pub fn launch(&self, game: &str) -> Command {
        let restore = r#"[ "$PALMLIGHT_RESTORE" = 1 ] && echo restore >>events && exit"#;
        let path = self.folder.join("my-game");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o100, 0o100);
        fs::write(&path, format!("#!/bin/sh\n{restore}\necho play >events\n{game}\n")).unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
        let mut command = Command::new(&self.launcher);
        command.current_dir("/").env("XDG_DATA_HOME", &self.folder);
        command
    }

    pub fn xml(&self, file: &str, query: &str) -> String {
        let mut xmllint = Command::new("xmllint");
        xmllint.args(["--xpath", &format!("string({query})")]).arg(self.folder.join(file));
        stdout(&mut xmllint).strip_suffix('\n').unwrap().into()
    }
}

#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
