//! The test build's allocator, which counts one thread's allocations and the bytes that it holds.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// `None` while nobody is counting.
    static COUNT: Cell<Option<usize>> = const { Cell::new(None) };
    static HELD: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: `System` does the work, and the counter itself neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    // The trait's own `realloc` and `alloc_zeroed` come through here, so they count too.
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get().map(|count| count + 1));
        HELD.set(HELD.get().wrapping_add_unsigned(layout.size()));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.set(HELD.get().wrapping_sub_unsigned(layout.size()));
        // SAFETY: the block came from `System`, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

/// How often `action` allocates or reallocates on this thread, apart from inside the mock.
pub(crate) fn count_allocations(action: impl FnOnce()) -> usize {
    let outer = COUNT.replace(Some(0));
    action();
    let count = COUNT.get().expect("counting resumes after each pause");
    COUNT.set(outer.map(|outer| outer + count));
    count
}

/// The bytes that this thread has allocated, less those that it has freed. The mock's count too.
pub(crate) fn held_bytes() -> isize {
    HELD.get()
}

pub(super) fn uncounted<T>(action: impl FnOnce() -> T) -> T {
    let paused = COUNT.take();
    let result = action();
    COUNT.set(paused);
    result
}
