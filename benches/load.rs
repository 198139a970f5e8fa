//! Times the loading of a grid as GLB and as OBJ, and compares the most memory that was in use
//! with the model's own. It fails if that is four times as much.

use palmlight::Model;
use serde_json::json;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{fs, io::Write, time::Duration};

const RUNS: usize = 5;
const MOST_PEAK: f64 = 4.0;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: `System` does the work, and the counters neither allocate nor unwind.
unsafe impl GlobalAlloc for Counting {
    // The trait's own `realloc` comes through here, so a list that grows counts at both sizes.
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(IN_USE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the block came from `System`, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Squares of two triangles each.
#[derive(Clone, Copy)]
struct Grid {
    across: u32,
    down: u32,
}

impl Grid {
    /// Position, normal and UV.
    fn vertices(self) -> impl Iterator<Item = [f32; 8]> {
        (0..=self.down).flat_map(move |row| {
            (0..=self.across).map(move |column| {
                let (u, v) = (column as f32 / self.across as f32, row as f32 / self.down as f32);
                [u * 100.0, u * v, v * 100.0, -v / 100.0, 1.0, -u / 100.0, u, v]
            })
        })
    }

    fn triangles(self) -> impl Iterator<Item = [u32; 3]> {
        let row = self.across + 1;
        let squares = (0..row * self.down).filter(move |corner| corner % row < self.across);
        squares.flat_map(move |at| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]])
    }

    fn glb(self) -> Vec<u8> {
        let mut bin = Vec::from_iter(self.vertices().flatten().flat_map(f32::to_le_bytes));
        let split = bin.len();
        bin.extend(self.triangles().flatten().flat_map(u32::to_le_bytes));
        let floats = |shape, offset| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": shape, "count": split / 32});
        let indices = json!({"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": (bin.len() - split) / 4});
        let attributes = json!({"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2});
        let document = json!({
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": attributes, "indices": 3}]}],
            "accessors": [floats("VEC3", 0), floats("VEC3", 12), floats("VEC2", 24), indices],
            "bufferViews": [
                {"buffer": 0, "byteLength": split, "byteStride": 32},
                {"buffer": 0, "byteOffset": split, "byteLength": bin.len() - split},
            ],
            "buffers": [{"byteLength": bin.len()}],
        });
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [version, whole, text_length, bin_length] =
            [2, 28 + text.len() + bin.len(), text.len(), bin.len()]
                .map(|n| (n as u32).to_le_bytes());
        [&b"glTF"[..], &version, &whole, &text_length, b"JSON", &text, &bin_length, b"BIN\0", &bin]
            .concat()
    }

    fn obj(self) -> Vec<u8> {
        let mut text = Vec::new();
        for [x, y, z, nx, ny, nz, u, v] in self.vertices() {
            writeln!(text, "v {x:.6} {y:.6} {z:.6}\nvn {nx:.4} {ny:.4} {nz:.4}\nvt {u:.6} {v:.6}")
                .unwrap();
        }
        for [a, b, c] in self.triangles().map(|corners| corners.map(|corner| corner + 1)) {
            writeln!(text, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}").unwrap();
        }
        text
    }

    /// As a scanner writes it: positions alone.
    fn bare_obj(self, smoothing: &str) -> Vec<u8> {
        let mut text = format!("s {smoothing}\n").into_bytes();
        for [x, y, z, ..] in self.vertices() {
            writeln!(text, "v {x:.6} {y:.6} {z:.6}").unwrap();
        }
        for [a, b, c] in self.triangles() {
            writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1).unwrap();
        }
        text
    }
}

/// Unlike the wall clock, it leaves out the time that other programs take.
fn processor_time() -> Duration {
    let mut time = libc::timespec::default();
    // SAFETY: `time` is valid to write to.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) }, 0);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let writers: [(_, fn(Grid) -> _); 4] = [
        ("grid.glb", Grid::glb),
        ("grid.obj", Grid::obj),
        ("flat.obj", |grid| grid.bare_obj("off")),
        ("smooth.obj", |grid| grid.bare_obj("1")),
    ];
    let mut worst = 0f64;
    println!(
        "| File | Triangles | File, MiB | Time, ms | Decoded, MiB | Peak, MiB | Peak / decoded |"
    );
    for (name, write) in writers {
        for grid in [Grid { across: 250, down: 200 }, Grid { across: 1000, down: 500 }] {
            let (path, triangles) = (folder.path().join(name), grid.triangles().count());
            fs::write(&path, write(grid)).unwrap();
            let before = IN_USE.load(Relaxed);
            PEAK.store(before, Relaxed);
            let run = |_| {
                let start = processor_time();
                let model = Model::load(&path).unwrap();
                assert_eq!(model.triangle_count(), triangles);
                (processor_time() - start, model.memory_bytes())
            };
            let (time, decoded) = (0..RUNS).map(run).min().unwrap();
            let file = fs::metadata(&path).unwrap().len() as usize;
            let [file, decoded, peak] =
                [file, decoded, PEAK.load(Relaxed) - before].map(|bytes| bytes as f64 / 1048576.0);
            let (time, ratio) = (time.as_millis(), peak / decoded);
            println!(
                "| {name} | {triangles} | {file:.1} | {time} | {decoded:.1} | {peak:.1} | {ratio:.2} |"
            );
            worst = worst.max(ratio);
        }
    }
    assert!(worst < MOST_PEAK, "a peak was {worst:.2} times the decoded size");
}
