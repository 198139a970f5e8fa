//! `work.h` for Rust. That file explains each item.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::slice;

pub const WIDTH: u32 = 800;
pub const HEIGHT: u32 = 480;
pub const TURNS: usize = 64;
pub const TEXTURE_SIDE: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub enum Kind {
    Graph,
    CubesMoving,
    CubesStatic,
    Grass,
    Terrain,
    Level,
    Skinned,
}

#[repr(C)]
pub struct Item {
    pub position: [f32; 3],
    parent: i32,
}

impl Item {
    pub fn parent(&self) -> Option<usize> {
        self.parent.try_into().ok()
    }
}

#[repr(C)]
pub struct Corner {
    pub position: [f32; 3],
    pub uv: [f32; 2],
}

#[repr(C)]
pub struct Work {
    pub kind: Kind,
    pub count: u32,
    items: *const Item,
    moving: *const u32,
    moving_count: u32,
    heights: *const u8,
    pub terrain_size: [f32; 3],
    pub fov: f32,
    pub near: f32,
    pub far: f32,
    picture: *const c_char,
    pub turns: [[f32; 4]; TURNS],
    pub texture: [u8; (TEXTURE_SIDE * TEXTURE_SIDE * 4) as usize],
    pub cube: [Corner; 24],
}

#[repr(C)]
pub struct Frame {
    pub index: u32,
    pub eye: [f32; 3],
    pub is_last: bool,
}

impl Frame {
    /// Which of the turns a moving item has in this frame.
    pub fn turn(&self, item: usize) -> usize {
        (item + self.index as usize) % TURNS
    }
}

unsafe extern "C" {
    safe fn work_open() -> &'static Work;
    safe fn work_mark_heap();
    fn work_next_frame(frame: *mut Frame) -> bool;
    fn work_print_checksum(positions: *const [f32; 3]);
}

impl Work {
    /// Call it once.
    pub fn open() -> &'static Self {
        work_open()
    }

    pub fn items(&self) -> &[Item] {
        // SAFETY: `work_open` made this many, and nothing frees them.
        unsafe { slice::from_raw_parts(self.items, self.count as usize) }
    }

    pub fn moving(&self) -> impl Iterator<Item = usize> {
        // SAFETY: as above.
        let moving = unsafe { slice::from_raw_parts(self.moving, self.moving_count as usize) };
        moving.iter().map(|&item| item as usize)
    }

    pub fn heights(&self) -> &[u8] {
        assert!(self.kind == Kind::Terrain);
        // SAFETY: a terrain has this many.
        unsafe { slice::from_raw_parts(self.heights, self.count.pow(2) as usize) }
    }

    pub fn picture(&self) -> Option<&str> {
        // SAFETY: it comes from `getenv`, and nothing changes the environment.
        let path = (!self.picture.is_null()).then(|| unsafe { CStr::from_ptr(self.picture) })?;
        Some(path.to_str().expect("the picture's path is UTF-8"))
    }

    pub fn mark_heap(&self) {
        work_mark_heap();
    }

    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        std::iter::from_fn(|| {
            let mut frame = MaybeUninit::uninit();
            // SAFETY: it has filled the frame when it returns true.
            unsafe { work_next_frame(frame.as_mut_ptr()).then(|| frame.assume_init()) }
        })
    }

    pub fn print_checksum(&self, positions: impl Iterator<Item = [f32; 3]>) {
        let positions: Vec<_> = positions.collect();
        assert_eq!(positions.len(), self.count as usize);
        // SAFETY: there is a position for each item.
        unsafe { work_print_checksum(positions.as_ptr()) }
    }
}
