//! A load keeps to its memory limit, and the command to what the process can have.

#![cfg(all(feature = "cli", feature = "obj", feature = "meshopt", feature = "draco"))]

mod support;

use palmlight::{ErrorKind, Loader};
use serde_json::{Value, json};
use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::Write;
use std::{cell::Cell, fs, io::Cursor, process::Command};

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: `System` does the work, and the counters neither allocate nor unwind.
unsafe impl GlobalAlloc for Counting {
    // The trait's own `realloc` comes through here, so a list that grows counts at both sizes.
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        PEAK.set(PEAK.get().max(HELD.get()));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: the block came from `System`, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Whether it loaded, and the most memory that it took.
fn attempt<T>(load: impl FnOnce() -> palmlight::Result<T>) -> (bool, usize) {
    let before = HELD.get();
    PEAK.set(before);
    let error = load().err();
    assert!(error.as_ref().is_none_or(|error| error.kind() == ErrorKind::TooLarge), "{error:?}");
    (error.is_none(), (PEAK.get() - before) as usize)
}

/// Raises the limit until the load succeeds.
fn assert_keeps_to_any_limit<T>(name: &str, load: impl Fn(Loader) -> palmlight::Result<T>) {
    /// Buffers for reading, and messages.
    const UNCOUNTED: usize = 96 << 10;
    for limit in std::iter::successors(Some(64usize << 10), |limit| Some(limit * 5 / 4)) {
        let (is_loaded, peak) = attempt(|| load(Loader::new().with_memory_limit(limit)));
        assert!(peak <= limit + UNCOUNTED, "{name} took {peak} bytes under a limit of {limit}");
        assert!(limit < 256 << 20, "{name} never loads");
        if is_loaded {
            return assert!(limit > 64 << 10, "{name} is too small to tell");
        }
    }
}

fn encoded(side: u32, format: image::ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::GrayImage::new(side, side).write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn grid(side: usize, heading: &str) -> String {
    let mut text = heading.to_owned();
    (0..side * side).for_each(|n| writeln!(text, "v {} {} {}", n % side, n % 7, n / side).unwrap());
    for n in (1..side * (side - 1)).filter(|n| n % side != 0) {
        writeln!(text, "f {n} {} {}\nf {1} {} {0}", n + 1, n + side, n + side + 1).unwrap();
    }
    text
}

#[test]
fn an_image_keeps_to_any_limit() {
    use image::ImageFormat::{Bmp, Jpeg, Png, Tga};
    for format in [Png, Jpeg, Bmp, Tga] {
        let file = encoded(600, format);
        assert_keeps_to_any_limit(&format!("{format:?}"), |it| it.texture_from_bytes(&file));
    }
}

#[test]
fn an_obj_keeps_to_any_limit() {
    let groups = (0..2000).fold(grid(2, ""), |text, n| text + &format!("o {n}\nf 1 2 3\n"));
    for (name, text) in [("flat", grid(90, "")), ("smooth", grid(90, "s 1\n")), ("groups", groups)]
    {
        assert_keeps_to_any_limit(name, |loader| loader.model_from_bytes(text.as_bytes()));
    }
}

#[test]
fn a_gltf_keeps_to_any_limit() {
    let many = |value: Value| Value::from(vec![value; 4100]);
    let zeros = |count| json!([{"count": count, "type": "VEC3", "componentType": 5126}]);
    let primitive = json!({"attributes": {"POSITION": 0}});
    let instanced = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}});
    for (key, value) in [
        ("accessors", zeros(90_000)),
        ("nodes", many(json!({"mesh": 0, "name": "n", "extras": [1]}))),
        ("nodes", many(json!([]))),
        ("nodes", json!([{"mesh": 0, "extensions": instanced}])),
        ("nodes", json!([{"name": "\n".repeat(300_000)}])),
        ("materials", many(json!({"extensions": {}, "occlusionTexture": {"index": 0}}))),
        ("meshes", json!([{"primitives": many(primitive.clone())}])),
        ("meshes", many(json!({"primitives": [primitive]}))),
        ("extensionsUsed", many(json!("KHR_xmp"))),
        ("buffers", json!([{"uri": format!("data:;base64,{}", "AAAA".repeat(200_000))}])),
    ] {
        let mut file = json!({
            "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "accessors": zeros(3000),
            "meshes": [{"primitives": [primitive]}],
        });
        file[key] = value;
        let text = file.to_string();
        assert_keeps_to_any_limit(key, |loader| loader.model_from_bytes(text.as_bytes()));
    }
    assert_keeps_to_any_limit("Draco", |loader| loader.model("tests/data/seeds/fruit-draco.glb"));
}

#[test]
fn a_tiny_file_that_claims_a_huge_count_is_refused_before_it_takes_memory() {
    let (is_loaded, peak) = attempt(|| Loader::new().model("tests/data/cases/many_zeros.gltf"));
    assert!(!is_loaded && peak < 1 << 20, "{peak}");
}

#[test]
fn in_a_small_address_space_the_command_loads_a_huge_file_or_says_that_it_is_too_large() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("huge.png", &encoded(6000, image::ImageFormat::Png));
    write("image.mtl", b"newmtl a\nmap_Kd huge.png");
    write("image.obj", b"mtllib image.mtl\nv 0 0 0\nvt 0 0\nusemtl a\np 1/1");
    write("huge.obj", grid(709, "").as_bytes());
    write("zeros.gltf", include_bytes!("data/cases/many_zeros.gltf"));
    for megabytes in [64, 160, 256] {
        for name in ["image.obj", "huge.obj", "zeros.gltf"] {
            let mut command = Command::new("prlimit");
            command.arg(format!("--as={}", megabytes << 20)).current_dir(&folder);
            command.arg(support::built("palmlight").get_program()).args(["inspect", name]);
            let output = command.output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            let is_refused = output.status.code() == Some(1) && message.contains("memory limit");
            assert!(output.status.success() || is_refused, "{name} in {megabytes} MB: {message}");
        }
    }
}
