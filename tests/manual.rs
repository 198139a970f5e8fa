//! The manual's pages, against the repository that they describe.

use std::fs;
use std::path::{Path, PathBuf};

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let paths =
        files_in("docs", "md").into_iter().chain(["README.md".into(), "CHANGELOG.md".into()]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

#[test]
fn every_rust_block_is_compiled_as_a_doctest() {
    let library = include_str!("../src/lib.rs");
    for (path, text) in pages() {
        for fence in text.lines().filter_map(|line| line.trim().strip_prefix("```")).step_by(2) {
            let is_compiled = library.contains(&format!("\"../{}\"", path.display()));
            assert!(!fence.is_empty() && !fence.contains("ignore"), "{path:?}: ```{fence}");
            assert!(is_compiled || !fence.starts_with("rust"), "src/lib.rs lacks {path:?}");
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    let anchor = |heading: &str| {
        let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (path, text) in pages() {
        let links = text.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0);
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(file.exists(), "{path:?}: {link}");
            if !heading.is_empty() {
                let page = fs::read_to_string(file).unwrap();
                let mut headings = page.lines().filter_map(|line| line.strip_prefix('#'));
                assert!(
                    headings.any(|h| anchor(h.trim_matches('#')) == heading),
                    "{path:?}: {link}"
                );
            }
        }
    }
}

#[test]
fn the_readme_lists_every_page_and_the_gallery_every_example() {
    for (list, folder, extension) in
        [("README.md", "docs", "md"), ("docs/examples.md", "examples", "rs")]
    {
        let text = fs::read_to_string(Path::new(list)).unwrap();
        for path in files_in(folder, extension) {
            assert!(text.contains(&format!("{})", path.display())), "{list} lacks {path:?}");
        }
    }
}
