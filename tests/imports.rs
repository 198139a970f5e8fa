//! The order of imports that docs/architecture.md gives, and where `unsafe` may be.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// A module imports only from the rows below its own.
const ROWS: &[&[&str]] = &[
    &["overlay", "motion"],
    &["physics"],
    &["app", "outdoors"],
    &["diagnostics", "audio", "effects"],
    &["render", "import"],
    &["scene"],
    &["render::backend"],
    &["render::draw_list"],
    &["graphics"],
    &["math"],
    &["kernels", "platform", "extras", "ledger"],
    &["error"],
];

/// The same, for the modules of `platform::display` that drive a console.
const DISPLAY_ROWS: &[&str] =
    &["survey", "sdl", "fbdev", "kms", "upright", "console", "machine", "device"];

type ModulePath = Vec<String>;

fn split(path: &str) -> ModulePath {
    path.split("::").map(String::from).collect()
}

/// Each file of the library that is not for tests, with its module and its code.
fn sources() -> Vec<(PathBuf, ModulePath, String)> {
    let (mut folders, mut files) = (vec![PathBuf::from("src"), "platform".into()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            if name.ends_with("tests") || ["bin", "mock", "testing", "fakes", "lib"].contains(&name)
            {
                continue;
            } else if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|it| it == "rs") {
                let parts = path.with_extension("");
                let parts = parts.iter().map(|part| part.to_str().unwrap().to_owned());
                let module = parts.filter(|part| part != "src" && part != "mod").collect();
                let code = fs::read_to_string(&path).unwrap();
                files.push((
                    path,
                    module,
                    code.split("#[cfg(test)]\nmod tests {").next().unwrap().into(),
                ));
            }
        }
    }
    files
}

/// Expands a path or a `use` tree, and leaves `rest` after it.
fn expand(rest: &mut &str, mut path: ModulePath, found: &mut Vec<ModulePath>) {
    *rest = rest.trim_start();
    if let Some(inner) = rest.strip_prefix('{') {
        *rest = inner;
        while !rest.starts_with('}') {
            expand(rest, path.clone(), found);
            *rest = rest[rest.find([',', '}']).unwrap()..].trim_start_matches(',').trim_start();
        }
        return *rest = &rest[1..];
    }
    let end =
        rest.find(|it: char| !it.is_alphanumeric() && !"_*".contains(it)).unwrap_or(rest.len());
    match &rest[..end] {
        "crate" => path.clear(),
        "super" => _ = path.pop(),
        name => path.push(name.into()),
    }
    *rest = &rest[end..];
    match rest.strip_prefix("::") {
        Some(more) => expand(
            {
                *rest = more;
                rest
            },
            path,
            found,
        ),
        None => found.push(path),
    }
}

/// The paths from the crate's root that follow each of some prefixes in a module's code.
fn paths_in(code: &str, module: &[String], prefixes: &[&str]) -> Vec<ModulePath> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = Vec::from_iter(lines).join("\n").replace("pub(in crate::", "pub(in ");
    let mut found = Vec::new();
    for (at, prefix) in prefixes.iter().flat_map(|prefix| code.match_indices(prefix)) {
        if !code[..at].ends_with("::") {
            let skipped = if prefix.ends_with("::") { 0 } else { prefix.len() };
            expand(&mut &code[at + skipped..], module.to_vec(), &mut found);
        }
    }
    found
}

/// What a module's code imports, with each name that the crate's root exports traced to its home.
fn imports(code: &str, module: &[String]) -> Vec<ModulePath> {
    let exports = paths_in(&fs::read_to_string("src/lib.rs").unwrap(), &[], &["pub use "]);
    let homes = BTreeMap::from_iter(exports.iter().map(|path| (path.last().unwrap(), path)));
    let paths = paths_in(code, module, &["crate::", "super::"]).into_iter();
    paths.map(|path| homes.get(&path[0]).map_or(path.clone(), |home| home.to_vec())).collect()
}

/// Its row, and its name there.
fn place(path: &[String]) -> (usize, &'static str) {
    let all =
        ROWS.iter().enumerate().flat_map(|(row, names)| names.iter().map(move |it| (row, *it)));
    let owners = all.filter(|(_, name)| path.starts_with(&split(name)));
    owners.max_by_key(|(_, name)| name.len()).unwrap_or_else(|| panic!("{path:?} has no row"))
}

fn faults(file: &Path, module: &[String], code: &str) -> Vec<String> {
    let own = place(module);
    let display_row = |path: &[String]| {
        let name = path.strip_prefix(&split("platform::display")[..])?.first()?;
        DISPLAY_ROWS.iter().position(|it| it == name)
    };
    let is_upward = |path: &ModulePath| {
        let within_display =
            display_row(module).zip(display_row(path)).is_some_and(|(own, it)| it < own);
        path[0] != "glam" && place(path) != own && place(path).0 <= own.0 || within_display
    };
    let upward = imports(code, module).into_iter().filter(is_upward);
    upward.map(|path| format!("{} imports {}", file.display(), path.join("::"))).collect()
}

#[test]
fn each_module_imports_only_from_those_below_it() {
    let sources = sources();
    let faults = sources.iter().flat_map(|(file, module, code)| faults(file, module, code));
    assert_eq!(Vec::from_iter(faults), [""; 0]);
    assert!(
        sources.iter().any(|(_, module, _)| *module == split("render::backend::gles2::shader"))
    );
}

#[test]
fn a_back_end_that_reaches_the_scene_in_any_way_is_found() {
    let faults = |code| faults(Path::new("x"), &split("render::backend::gles2"), code).len();
    assert_eq!(faults("use crate::{Mesh, render::draw_list::{Draw, Lights}};\n// crate::Scene"), 0);
    for code in [
        "use crate::scene::Slot;",
        "use crate::{Error, graphics::{Sampler, Watcher}, Scene as World};",
        "fn draw(node: crate::NodeId) {}",
        "use super::super::super::scene::*;",
        "use super::super::cull::Culler;",
    ] {
        assert_eq!(faults(code), 1, "{code}");
    }
}

#[test]
fn only_the_platform_the_back_ends_and_the_kernels_have_unsafe_code() {
    for (file, module, code) in sources() {
        let is_allowed = ["platform", "render::backend", "kernels"].contains(&place(&module).1);
        assert!(is_allowed || !code.contains("unsafe "), "{}", file.display());
    }
}
