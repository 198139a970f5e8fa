//! `palmlight build`, with scripts in the place of Python, rustup, rustc and `cargo build`.

use super::*;
use std::os::unix::fs::PermissionsExt;

const PI: &str = "armv7-unknown-linux-gnueabihf";

struct Desktop(TempDir);

impl Desktop {
    /// It has a game in `game`, with these files.
    fn with(files: &[(&str, &str)]) -> Self {
        let desktop = Self(TempDir::new().unwrap());
        let scripts = [
            (
                "python3",
                r#"case $2 in venv) mkdir -p "$4/bin" && cp "$0" "$4/bin" ;; pip) echo "pip $*" >>~/log; [ ! -e ~/offline ] ;; esac"#,
            ),
            ("rustup", r#"echo "rustup $*" >>~/log; mkdir ~/"$3""#),
            ("rustc", r#"echo ~/"$4""#),
            (
                "cargo",
                r#"[ "$1" = build ] || exec "$REAL_CARGO" "$@"
                echo "cargo $*" >>~/log; env >~/variables; cat ~/messages 2>/dev/null; [ ! -e ~/broken ]"#,
            ),
        ];
        for (name, script) in scripts {
            let path = desktop.write(&format!("bin/{name}"), &format!("#!/bin/sh\n{script}\n"));
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        let usual =
            [("Cargo.toml", "[package]\nname = 'game'\nedition = '2024'"), ("src/main.rs", "")];
        usual
            .iter()
            .chain(files)
            .for_each(|(name, text)| _ = desktop.write(&format!("game/{name}"), text));
        desktop
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    fn build(&self, device: &str) -> Command {
        let (home, mut command) = (self.0.path(), built("palmlight"));
        let path = format!("{}/bin:/usr/bin:/bin", home.display());
        command.env_clear().env("HOME", home).env("PATH", path).env("REAL_CARGO", env!("CARGO"));
        command.current_dir(home.join("game/src")).args(["build", "--target", device]);
        command
    }

    fn settings(&self, triple: &str) -> toml_edit::Item {
        self.read("game/.cargo/config.toml").parse::<toml_edit::DocumentMut>().unwrap()["target"]
            [triple]
            .clone()
    }
}

#[test]
fn the_linker_and_a_target_are_installed_once_and_a_plain_game_is_set_up() {
    let desktop = Desktop::with(&[]);
    for device in ["pi", "pi", "pandora"] {
        succeeded(desktop.build(device).args(["--", "--locked"]).output().unwrap());
    }
    let log = desktop.read("log");
    assert_eq!(
        [log.matches("ziglang==").count(), log.matches("rustup target add").count()],
        [1, 2]
    );
    assert_eq!(log.matches(&format!("cargo build --release --target {PI} ")).count(), 2);
    for triple in [PI, "arm-unknown-linux-gnueabi"] {
        let settings = desktop.settings(triple);
        assert_eq!(settings["runner"].as_str(), Some("palmlight run"));
        assert!(
            desktop
                .read(&format!("game/{}", settings["linker"].as_str().unwrap()))
                .starts_with("#!")
        );
        assert_eq!(settings["rustflags"].to_string().matches("-Clink-args").count(), 1);
    }
}

#[test]
fn a_failure_names_its_remedy_and_an_install_that_was_cut_short_is_made_again() {
    let desktop = Desktop::with(&[]);
    let offline = desktop.write("offline", "");
    assert_refused(desktop.build("pi").output().unwrap(), "PyPI");
    fs::remove_file(offline).unwrap();
    desktop.write("broken", "");
    assert_refused(desktop.build("pi").output().unwrap(), "cargo failed");
    assert_eq!(desktop.read("log").matches("pip install").count(), 2);
    assert_refused(
        desktop.build("pi").current_dir(desktop.0.path()).output().unwrap(),
        "palmlight new",
    );
}

#[test]
fn a_games_own_settings_are_kept() {
    let own = format!(
        "# Mine.\n[build]\nrustflags = '--cfg mine'\n\n[target.{PI}]\nrunner = 'my-runner' # too\n"
    );
    let desktop = Desktop::with(&[(".cargo/config.toml", &own)]);
    succeeded(desktop.build("pi").output().unwrap());
    assert!(desktop.read("game/.cargo/config.toml").starts_with(&own));
    assert!(
        desktop.settings(PI)["rustflags"].to_string().contains(r#"["--cfg", "mine", "-Clink-args"#)
    );
}

#[test]
fn a_game_from_the_releases_guide_is_left_as_it_is_and_finds_the_linker() {
    let old =
        |name: &str| fs::read_to_string(format!("tests/data/release/spinner/{name}")).unwrap();
    let desktop = Desktop::with(&[
        (".cargo/config.toml", &old(".cargo/config.toml")),
        (".cargo/zig-cc", &old(".cargo/zig-cc")),
    ]);
    succeeded(desktop.build("pi").output().unwrap());
    for name in [".cargo/config.toml", ".cargo/zig-cc"] {
        assert_eq!(desktop.read(&format!("game/{name}")), old(name));
    }
    assert!(!desktop.read("game/.cargo/zig/bin/python3").is_empty());
    assert!(!desktop.read("variables").contains("RUSTFLAGS"));
}

#[test]
fn neither_another_linker_nor_other_flags_displace_the_devices() {
    let own = format!("[target.{PI}]\nlinker = 'gcc'\nrustflags = '-C target-cpu=cortex-a7'\n");
    let desktop = Desktop::with(&[(".cargo/config.toml", &own)]);
    succeeded(desktop.build("pi").output().unwrap());
    assert_eq!(desktop.read("game/.cargo/config.toml"), own);
    let variables = desktop.read("variables");
    assert!(variables.contains("=-C\x1ftarget-cpu=cortex-a7\x1f-Clink-args=-target arm"));
    assert!(variables.lines().any(|it| it.contains("HF_LINKER=") && it.ends_with("/zig-cc")));

    let mut build = desktop.build("pi-zero");
    build
        .env("RUSTFLAGS", "-D  warnings")
        .env("CARGO_TARGET_ARM_UNKNOWN_LINUX_GNUEABIHF_LINKER", "gcc");
    succeeded(build.output().unwrap());
    let variables = desktop.read("variables");
    assert!(
        variables.contains("=-D\x1fwarnings\x1f-Clink-args=-target arm")
            && !variables.contains("_LINKER")
    );
}

#[test]
fn a_lost_script_comes_back_and_one_that_cannot_run_is_made_to() {
    let desktop = Desktop::with(&[]);
    let script = desktop.0.path().join("game/.cargo/zig-cc");
    let harms: [fn(&Path) -> std::io::Result<()>; 3] = [
        |_| Ok(()),
        |it| fs::remove_file(it),
        |it| fs::set_permissions(it, fs::Permissions::from_mode(0o644)),
    ];
    for harm in harms {
        harm(&script).unwrap();
        succeeded(desktop.build("pi").output().unwrap());
        assert_ne!(script.metadata().unwrap().permissions().mode() & 0o100, 0);
    }
}

#[test]
fn a_workspace_is_set_up_at_its_root_and_what_cargo_built_is_printed_and_is_the_newest() {
    let member = |name| format!("[package]\nname = '{name}'\nedition = '2024'");
    let desktop = Desktop::with(&[
        ("Cargo.toml", "[workspace]\nmembers = ['a', 'b']"),
        ("a/Cargo.toml", &member("a")),
        ("a/src/main.rs", ""),
        ("b/Cargo.toml", &member("b")),
        ("b/src/main.rs", ""),
    ]);
    let program = desktop.write("game/target/b", "");
    fs::File::open(&program).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    desktop
        .write("messages", &format!("{{\"executable\": null}}\n{{\"executable\": {program:?}}}\n"));
    for folder in ["game/a", "game"] {
        let printed = succeeded(
            desktop.build("pi").current_dir(desktop.0.path().join(folder)).output().unwrap(),
        );
        assert!(printed.ends_with("target/b\n") && printed.lines().count() == 1);
    }
    assert!(
        desktop.settings(PI)["linker"].is_str()
            && desktop.read("game/a/.cargo/config.toml").is_empty()
    );
    assert!(program.metadata().unwrap().modified().unwrap() > std::time::UNIX_EPOCH);
}
