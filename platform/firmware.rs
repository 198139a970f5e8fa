//! Names the system, for a bug report. Nothing else depends on it: what a machine can do is asked directly.

use std::path::Path;
use std::{env, fs};

#[derive(Debug, serde::Serialize)]
pub(crate) struct SystemReport {
    pub palmlight: String,
    pub firmware: String,
    pub model: String,
    pub kernel: String,
    /// Those that steer a display, a pad or a driver, as `NAME=value`.
    pub variables: Vec<String>,
}

fn read(path: &Path) -> Option<String> {
    Some(
        String::from_utf8_lossy(&fs::read(path).ok()?).trim_matches(['\0', '\n', '\r', ' ']).into(),
    )
}

/// The marks are those that PortMaster goes by.
fn firmware(root: &Path) -> String {
    let field = |file: &str, key: &str| {
        let text = read(&root.join(file))?;
        text.lines().find_map(|line| {
            Some(line.strip_prefix(key)?.strip_prefix('=')?.trim_matches('"').to_owned())
        })
    };
    let marks = [
        ("opt/muos/config/version.txt", "muOS"),
        ("opt/muos/config/system/version", "muOS"),
        ("usr/bin/knulli-version", "Knulli"),
        ("usr/bin/batocera-version", "Batocera"),
        ("usr/trimui", "TrimUI"),
        ("proc/pandora", "OpenPandora"),
    ];
    let marked =
        marks.into_iter().find(|(path, _)| root.join(path).exists()).map(|(path, name)| {
            let version = read(&root.join(path)).filter(|_| name == "muOS").unwrap_or_default();
            format!("{name} {}", version.lines().next().unwrap_or_default()).trim_end().to_owned()
        });
    let arkos = field("usr/share/plymouth/themes/text.plymouth", "title")
        .filter(|title| title.contains("ArkOS"));
    let release = |key| field("etc/os-release", key);
    let rocknix = release("OS_NAME")
        .map(|name| format!("{name} {}", release("OS_VERSION").unwrap_or_default()));
    arkos
        .or(marked)
        .or(rocknix)
        .or(release("PRETTY_NAME"))
        .or(release("NAME"))
        .unwrap_or("unknown".into())
}

pub(crate) fn survey() -> SystemReport {
    let steers = |name: &str| {
        // Where a game is sent is no business of a bug report.
        let is_private = ["PALMLIGHT_HOST", "PALMLIGHT_SSH"].contains(&name);
        ["PALMLIGHT_", "SDL_", "WAYLAND_", "DISPLAY", "LD_", "MESA_", "ALSA_"]
            .iter()
            .any(|it| name.starts_with(it))
            && !is_private
    };
    let variables = env::vars_os().filter(|(name, _)| name.to_str().is_some_and(steers));
    let mut variables = Vec::from_iter(
        variables
            .map(|(name, value)| format!("{}={:.200}", name.display(), value.to_string_lossy())),
    );
    variables.sort();
    SystemReport {
        palmlight: format!("{} for {}", env!("CARGO_PKG_VERSION"), env::consts::ARCH),
        firmware: firmware("/".as_ref()),
        model: read("/proc/device-tree/model".as_ref()).unwrap_or("unknown".into()),
        kernel: read("/proc/sys/kernel/osrelease".as_ref()).unwrap_or_default(),
        variables,
    }
}

#[test]
fn each_firmware_is_named_by_its_own_mark_and_not_by_the_system_beneath() {
    for (file, text, name) in [
        ("usr/share/plymouth/themes/text.plymouth", "[x]\ntitle=dArkOS (2026)\n", "dArkOS (2026)"),
        ("opt/muos/config/version.txt", "2410.3\nabc\n", "muOS 2410.3"),
        ("etc/os-release", "OS_NAME=\"ROCKNIX\"\nOS_VERSION=\"2025\"\n", "ROCKNIX 2025"),
        ("proc/pandora/nub0", "", "OpenPandora"),
        ("usr/share/plymouth/themes/text.plymouth", "title=Ubuntu\n", "Debian"),
    ] {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [("etc/os-release", "NAME=Debian"), (file, text)] {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), text).unwrap();
        }
        assert_eq!(firmware(root.path()), name);
    }
}
