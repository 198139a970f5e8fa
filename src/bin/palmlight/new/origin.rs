//! Where a new game gets Palmlight from.

use crate::Failure;
use percent_encoding::percent_decode_str;
use std::path::{Path, PathBuf};
use std::{env, fs};
use toml_edit::{DocumentMut, InlineTable};

#[derive(Debug, PartialEq)]
pub enum Origin {
    Folder(PathBuf),
    Git { url: String, revision: Option<String> },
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
        Self::Git { url, revision: None }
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
            ("git", url) => {
                let (url, revision) = url.rsplit_once('#')?;
                Self::Git { url: url.split('?').next()?.into(), revision: Some(revision.into()) }
            }
            _ => Self::Registry,
        })
    }

    /// The keys of a dependency on it.
    pub fn dependency(&self) -> Result<InlineTable, Failure> {
        Ok(match self {
            Self::Registry => InlineTable::from_iter([("version", env!("CARGO_PKG_VERSION"))]),
            Self::Git { url, revision } => {
                [("git", url)].into_iter().chain(revision.as_ref().map(|it| ("rev", it))).collect()
            }
            Self::Folder(folder) => {
                let manifest = fs::read_to_string(folder.join("Cargo.toml")).ok();
                let manifest = manifest.and_then(|it| it.parse::<DocumentMut>().ok());
                let is_ours = manifest.is_some_and(|it| {
                    it.get("package").and_then(|it| it.get("name")?.as_str()) == Some("palmlight")
                });
                let Some(whole) = folder.canonicalize().ok().filter(|_| is_ours) else {
                    return Err(Failure::new(
                        &format!("{folder:?} does not hold Palmlight's source"),
                        REMEDY,
                    ));
                };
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
        let git = Origin::Git { url: "file:///src/p.git".into(), revision: Some("0a1b".into()) };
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
