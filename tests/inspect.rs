//! `palmlight inspect`, and how it and `view` refuse a damaged file.

#![cfg(all(feature = "cli", feature = "gltf", feature = "obj"))]

mod support;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::process::{Command, Output};
use std::{fs, io, path::Path};
use support::built;

const GLB: &[u8] = include_bytes!("data/seeds/a.glb");
const GLTF: &str = include_str!("data/seeds/a.gltf");
const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

/// Runs a subcommand in a folder, within a 1 GB address space and with no GL library to open.
fn run_in(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -v 976562 && exec timeout -s KILL 120 \"$@\"", "sh"]);
    command.arg(built("palmlight").get_program()).args(arguments).current_dir(folder);
    command.env("PALMLIGHT_EGL_LIBRARY", "absent.so").env("PALMLIGHT_DISPLAY", "headless");
    command.output().unwrap()
}

fn inspect(name: &str, bytes: impl AsRef<[u8]>, options: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    let output = run_in(folder.path(), &[&["inspect", name], options].concat());
    assert_eq!(
        (String::from_utf8_lossy(&output.stderr), output.status.code()),
        ("".into(), Some(0))
    );
    String::from_utf8(output.stdout).unwrap()
}

fn report(name: &str, bytes: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&inspect(name, bytes, &["--json"])).unwrap()
}

/// The seed with one value replaced or added.
fn gltf_with(object: &str, key: &str, value: Value) -> Vec<u8> {
    let mut document: Value = serde_json::from_str(GLTF).unwrap();
    document.pointer_mut(object).unwrap()[key] = value;
    document.to_string().into()
}

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

#[track_caller]
fn assert_both_refuse(folder: &Path, name: &str, cause: &str) {
    for subcommand in ["inspect", "view"] {
        let output = run_in(folder, &[subcommand, name]);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{subcommand} {name}: {message}");
        let (_, after_name) =
            message.split_once(name).unwrap_or_else(|| panic!("{name}: {message}"));
        assert!(after_name.contains(cause) && after_name.contains("remedy"), "{cause}: {message}");
    }
}

fn assert_each_is_refused(files: Vec<(&str, Vec<u8>, &str)>) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes, cause) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
        assert_both_refuse(folder.path(), name, cause);
    }
}

#[test]
fn the_text_has_the_tree_materials_animations_totals_and_warnings() {
    let text = inspect("a.gltf", gltf_with("", "extensionsUsed", json!(["EXT_novel"])), &[]);
    for line in [
        "  body, 2 triangles, 1 morph target\n  hip\n    knee, 1 camera, 1 light",
        "  skin, [1.00, 1.00, 1.00, 1.00], lit, cutout, double-sided, 2x2 texture, 2x1 texture",
        "  walk, 1.00 s",
        "  triangles  4\n  lines      4",
        "Warnings: 1\n  the extension EXT_novel is ignored",
    ] {
        assert!(text.contains(&format!("\n{line}\n")), "{line} in {text}");
    }
}

#[test]
fn the_json_has_the_counts_and_skinned_bounds_only_with_a_skin() {
    let plain = report("a.obj", format!("{CORNERS}f 1 2 3"));
    for (key, value) in [
        ("triangles", json!(1)),
        ("bounds_min", json!([0.0, 0.0, 0.0])),
        ("bounds_max", json!([1.0, 1.0, 0.0])),
        ("area", json!(0.5)),
        ("memory_bytes", json!(3 * (12 + 12 + 4))),
        ("warnings", json!([])),
    ] {
        assert_eq!(plain[key], value, "{key}");
    }
    assert_eq!(plain.get("skinned_bounds"), None);
    // The joints lift the mesh by 2, and half of its morph lifts a corner by 0.5 more.
    let top = report("a.glb", GLB)["skinned_bounds"]["max"][2].as_f64().unwrap();
    assert!((top - 2.5).abs() < 1e-5, "{top}");
    assert_eq!(report("a.obj", "v 0 0 0\np 1")["bounds_min"], Value::Null);
}

#[test]
fn the_json_has_extras_and_a_rigs_bounds_both_plain_and_skinned() {
    let level = report("a.gltf", include_str!("data/cases/extras.gltf"));
    assert_eq!(level["nodes"][0]["extras"], Value::Null);
    assert_eq!(level["nodes"][1]["extras"], json!({"enemy": "bat", "health": 7}));
    let rig = report("a.gltf", include_str!("data/cases/centimetre_rig.gltf"));
    let longest = |corner: &Value| (0..3).map(|n| corner[n].as_f64().unwrap()).fold(0.0, f64::max);
    assert!((longest(&rig["bounds_max"]) - 0.018).abs() < 1e-5);
    assert!((longest(&rig["skinned_bounds"]["max"]) - 1.8).abs() < 1e-4);
}

#[test]
fn a_deep_chain_prints_a_short_line_for_each_node() {
    let links = (1..20_000).map(|next| json!({"children": [next]}));
    let nodes = Value::from_iter(links.chain([json!({"name": "end"})]));
    let file = json!({"asset": {"version": "2.0"}, "nodes": nodes}).to_string();
    let text = inspect("a.gltf", &file, &[]);
    assert!(text.contains("[depth 19999] end\n") && text.lines().all(|line| line.len() < 80));
    assert_eq!(report("a.gltf", &file)["nodes"][19_999]["depth"], 19_999);
}

#[test]
fn names_stay_text_on_a_terminal() {
    let name = "箱\u{1b}[2J\u{9b}0m\nforged";
    let file = GLTF.replace("\"body\"", &json!(name).to_string());
    let file = file.replace("\"walk\"", &json!(name).to_string());
    let file = file.replace("\"name\": \"skin\"", &format!("\"name\": {}", json!(name)));
    let file = file.replace("\"KHR_mesh_quantization\"", &json!(name).to_string());
    assert_eq!(inspect("a.gltf", &file, &[]).matches("箱\\u{1b}[2J\\u{9b}0m\\nforged").count(), 4);
    assert!(!inspect("a.gltf", &file, &["--json"]).contains(['\u{1b}', '\u{9b}']));
    assert_eq!(report("a.gltf", &file)["nodes"][0]["name"], name);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (_, writer) = io::pipe().unwrap();
    let output = built("palmlight")
        .args(["inspect", "tests/data/seeds/a.glb"])
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]));
}

#[test]
fn a_typed_name_means_the_file_here_before_one_beside_the_executable_or_in_the_package() {
    let executable = built("palmlight");
    let beside =
        tempfile::tempdir_in(Path::new(executable.get_program()).parent().unwrap()).unwrap();
    let [here, package] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let assets = Path::new(beside.path().file_name().unwrap());
    let folders = [package.path().join(assets), beside.path().to_owned(), here.path().join(assets)];
    for (folder, faces) in folders.iter().zip(1..) {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("a.obj"), CORNERS.to_owned() + &"f 1 2 3\n".repeat(faces)).unwrap();
        let mut command = built("palmlight");
        command.args(["inspect", "--json"]).arg(assets.join("a.obj")).current_dir(here.path());
        let output = command.env("CARGO_MANIFEST_DIR", package.path()).output().unwrap();
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["triangles"], faces);
    }
}

#[test]
fn a_damaged_file_exits_with_its_name_and_the_cause() {
    let with_length = |length: u32| [&GLB[..8], &length.to_le_bytes(), &GLB[12..]].concat();
    let mut nan = GLB.to_vec();
    let binary = GLB.windows(4).position(|word| word == b"BIN\0").unwrap() + 4;
    nan[binary..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
    // A header for 60,000 pixels a side, with its checksum, and the start of the pixels.
    let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\xea\x60\0\0\xea\x60\x08\x06\0\0\0\x80\xd2\x75\x42\0\0\0\x08IDAT";
    let (primitive, basis) = ("/meshes/0/primitives/0", "KHR_texture_basisu");
    let obj = |rest| format!("{CORNERS}{rest}").into_bytes();
    assert_each_is_refused(vec![
        ("a.glb", vec![], "empty"),
        ("a.gltf", vec![], "empty"),
        ("a.obj", vec![], "empty"),
        ("b.glb", GLB[..GLB.len() - 9].into(), "truncated"),
        ("b.gltf", GLTF[..500].into(), "truncated"),
        ("b.obj", obj("f 1 2"), "truncated"),
        ("c.glb", with_length(4), "length"),
        ("d.glb", with_length(GLB.len() as u32 - 4), "length"),
        ("e.glb", with_length(u32::MAX), "length"),
        ("f.gltf", gltf_with("/nodes/2", "children", json!([1])), "cycle"),
        ("g.gltf", gltf_with("/accessors/0", "count", json!(3)), "index 3 is out of range"),
        ("g.obj", obj("f 1 2 4"), "index 4 is out of range"),
        ("h.gltf", gltf_with(primitive, "indices", json!(99)), "accessor 99 is out of range"),
        ("i.gltf", gltf_with("/accessors/0", "count", json!(4_000_000_000u64)), "4000000000"),
        ("j.glb", nan, "NaN"),
        ("j.obj", obj("v 0 nan 0\nf 1 2 4"), "NaN"),
        ("k.gltf", gltf_with("", "extensionsRequired", json!([basis])), basis),
        ("l.gltf", gltf_with("", "images", json!([{"uri": data_uri(png)}])), "60000x60000"),
    ]);
}

#[test]
fn a_small_file_that_asks_for_much_memory_is_refused_within_the_address_space() {
    let materials = format!(r#"{{"materials": [{}{{}}]}}"#, "{},".repeat(4_000_000));
    let zeros = json!({"componentType": 5126, "type": "VEC3", "count": 60_000_000});
    let points = json!({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "accessors": [zeros],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 0}]}],
    });
    assert_each_is_refused(vec![
        ("a.gltf", materials.into(), "512 MiB"),
        ("b.gltf", points.to_string().into(), "512 MiB"),
        ("c.gltf", gltf_with("", "nodes", vec![json!({}); 250_001].into()), "250000 nodes"),
        ("d.obj", vec![b'v'; 17 << 20], "line 1: it is past the limit of 16 MiB"),
    ]);
}

#[test]
fn a_pipe_a_folder_a_device_or_a_huge_file_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    assert!(Command::new("mkfifo").arg(path("pipe.obj")).status().unwrap().success());
    fs::create_dir(path("folder.obj")).unwrap();
    std::os::unix::fs::symlink("/dev/zero", path("device.obj")).unwrap();
    fs::File::create(path("huge.obj")).unwrap().set_len(513 << 20).unwrap();
    let irregular =
        ["pipe.obj", "folder.obj", "device.obj"].map(|name| (name, "not a regular file"));
    for (name, cause) in irregular.into_iter().chain([("huge.obj", "512 MiB")]) {
        fs::write(path("a.gltf"), gltf_with("/buffers/0", "uri", name.into())).unwrap();
        assert_both_refuse(folder.path(), name, cause);
        assert_both_refuse(folder.path(), "a.gltf", cause);
    }
}
