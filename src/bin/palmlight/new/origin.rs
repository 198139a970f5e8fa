//! Where a new game gets Palmlight from.

use crate::Failure;
use percent_encoding::percent_decode_str;
use std::path::{Path, PathBuf};
use std::{env, fs};
use toml_edit::{DocumentMut, InlineTable};

#[derive(Debug, PartialEq)]
pub enum Origin {
    Folder(PathBuf),
    /// `pin` is a key such as `rev` or `branch`, and its value.
    Git {
        url: String,
        pin: Option<(String, String)>,
    },
    Registry,
}

const REMEDY: &str = "give --source the folder or the git URL of Palmlight";

impl Origin {
    pub fn named(source: &Path) -> Self {
        let text = source.to_str().filter(|_| !source.exists()).unwrap_or_default();
        let url = match text.split_once(':') {
            Some((_, rest)) if rest.starts_with("//") => text.into(),
            // Cargo does not take git's `user@host:path`.
            Some((host, path)) if host.contains('@') && !host.contains('/') => {
                format!("ssh://{host}/{}", path.trim_start_matches('/'))
            }
            _ => return Self::Folder(source.into()),
        };
        Self::git(&url)
    }

    /// From a URL as cargo prints it too: `git+URL?branch=NAME#COMMIT`.
    fn git(url: &str) -> Self {
        let url = url.strip_prefix("git+").unwrap_or(url);
        let (url, commit) =
            url.split_once('#').map_or((url, None), |it| (it.0, Some(("rev", it.1))));
        let (url, query) = url.split_once('?').unwrap_or((url, ""));
        let asked = query.split_once('=').filter(|it| ["rev", "branch", "tag"].contains(&it.0));
        Self::Git { url: url.into(), pin: commit.or(asked).map(|it| (it.0.into(), it.1.into())) }
    }

    /// Where this command came from, so that the game is made for the same library.
    pub fn own() -> Self {
        // `cargo install` lists what it has put in `bin`.
        let list = env::current_exe().ok().and_then(|it| {
            fs::read_to_string(it.parent()?.with_file_name(".crates.toml"))
                .ok()?
                .parse::<DocumentMut>()
                .ok()
        });
        let listed =
            list.and_then(|it| it.get("v1")?.as_table()?.iter().find_map(|it| Self::listed(it.0)));
        listed.unwrap_or(Self::Folder(env!("CARGO_MANIFEST_DIR").into()))
    }

    /// From `palmlight VERSION (KIND+URL)`.
    fn listed(package: &str) -> Option<Self> {
        let source = package.strip_prefix("palmlight ")?.split_once(" (")?.1.strip_suffix(')')?;
        Some(match source.split_once('+')? {
            ("path", url) => {
                let path = percent_decode_str(url.strip_prefix("file://")?).decode_utf8().ok()?;
                Self::Folder(path.as_ref().into())
            }
            ("git", url) => Self::git(url),
            _ => Self::Registry,
        })
    }

    /// The keys of a dependency on it.
    pub fn dependency(&self) -> Result<InlineTable, Failure> {
        Ok(match self {
            Self::Registry => InlineTable::from_iter([("version", env!("CARGO_PKG_VERSION"))]),
            Self::Git { url, pin } => {
                [("git", url)].into_iter().chain(pin.iter().map(|it| (&*it.0, &it.1))).collect()
            }
            Self::Folder(folder) => {
                let refuse = |why: &str| {
                    Failure::new(&format!("Palmlight's source, {folder:?}, {why}"), REMEDY)
                };
                let whole = folder.canonicalize().map_err(|_| refuse("does not exist"))?;
                let manifest = fs::read_to_string(whole.join("Cargo.toml")).unwrap_or_default();
                let manifest = manifest.parse::<DocumentMut>().unwrap_or_default();
                let entry = |table, key| manifest.get(table)?.get(key);
                if entry("package", "name").and_then(|it| it.as_str()) != Some("palmlight") {
                    return Err(refuse("does not hold Palmlight"));
                }
                if super::FEATURES.iter().any(|it| entry("features", it).is_none()) {
                    return Err(refuse("is older than this command"));
                }
                let Some(path) = whole.to_str() else {
                    return Err(Failure::new(
                        &format!("cargo cannot name {whole:?}, which is not UTF-8"),
                        REMEDY,
                    ));
                };
                InlineTable::from_iter([("path", path)])
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_install_is_read_from_cargos_list() {
        let git = Origin::Git {
            url: "file:///src/p.git".into(),
            pin: Some(("rev".into(), "0a1b".into())),
        };
        for (line, origin) in [
            (
                "palmlight 0.1.0 (path+file:///my%20code/p+q)",
                Some(Origin::Folder("/my code/p+q".into())),
            ),
            ("palmlight 0.1.0 (git+file:///src/p.git?branch=next#0a1b)", Some(git)),
            ("palmlight 0.1.0 (registry+file:///index)", Some(Origin::Registry)),
            ("palmlight-extras 0.1.0 (path+file:///p)", None),
        ] {
            assert_eq!(Origin::listed(line), origin);
        }
    }
}
