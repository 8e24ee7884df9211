//! Serves small blocks from each thread's own lists. `malloc` took a seventh of a typical compilation's instructions,
//! and the allocators that beat it take longer to start than that.
//!
//! A block that is freed joins the list of its size, on the thread that frees it, and never goes back to the system.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{self, null_mut};

/// Blocks have this alignment, and this size times a power of two.
const SMALLEST: usize = 16;
const CLASSES: usize = 8;
const LARGEST: usize = SMALLEST << (CLASSES - 1);
/// What a thread takes from the system at a time.
const CHUNK: Layout = Layout::new::<[u128; 2048]>();

struct Pool {
    /// For each class, a free block, whose first bytes hold the address of the next.
    free: [Cell<*mut u8>; CLASSES],
    /// The part of the latest chunk that has never been used.
    rest: Cell<*mut u8>,
    rest_size: Cell<usize>,
}

thread_local! {
    static POOL: Pool = const {
        Pool { free: [const { Cell::new(null_mut()) }; CLASSES], rest: Cell::new(null_mut()), rest_size: Cell::new(0) }
    };
}

/// `None` for a block that the system serves.
#[inline]
fn class_of(size: usize, align: usize) -> Option<usize> {
    let class = || ((size - 1) | (SMALLEST - 1)).ilog2() + 1 - SMALLEST.ilog2();
    (size <= LARGEST && align <= CHUNK.align().min(SMALLEST)).then(|| class() as usize % CLASSES)
}

impl Pool {
    /// Null if the system has no memory.
    #[inline]
    fn take(&self, class: usize) -> *mut u8 {
        let (block, size) = (self.free[class].get(), SMALLEST << class);
        if !block.is_null() {
            // SAFETY: `give` has written an address there, and nothing else has the block.
            self.free[class].set(unsafe { block.cast::<*mut u8>().read() });
            return block;
        }
        if self.rest_size.get() < size && !self.add_chunk() {
            return null_mut();
        }
        self.rest_size.update(|rest| rest - size);
        self.rest.replace(self.rest.get().wrapping_add(size))
    }

    #[cold]
    fn add_chunk(&self) -> bool {
        // SAFETY: a chunk is not empty.
        self.rest.set(unsafe { System.alloc(CHUNK) });
        self.rest_size.set(if self.rest.get().is_null() { 0 } else { CHUNK.size() });
        !self.rest.get().is_null()
    }

    /// # Safety
    /// Some pool's `take` gave the block for this class, and it is no longer used.
    #[inline]
    unsafe fn give(&self, block: *mut u8, class: usize) {
        // SAFETY: a block is large and aligned enough for an address.
        unsafe { block.cast::<*mut u8>().write(self.free[class].replace(block)) }
    }
}

pub struct Pooled;

// SAFETY: a block's layout alone decides whether a pool or the system has it, and a pool gives a block out once until
// it is given back. The functions stay out of line, since thousands of callers would each hold a copy.
unsafe impl GlobalAlloc for Pooled {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match class_of(layout.size(), layout.align()) {
            Some(class) => POOL.with(|pool| pool.take(class)),
            None => unsafe { System.alloc(layout) },
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match class_of(layout.size(), layout.align()) {
            Some(class) => POOL.with(|pool| unsafe { pool.give(block, class) }),
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if class_of(layout.size(), layout.align()).is_none() {
            return unsafe { System.alloc_zeroed(layout) };
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline(never)]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(|size| class_of(size, layout.align())) {
            [None, None] => unsafe { System.realloc(old, layout, size) },
            [before, after] if before == after => old,
            _ => unsafe {
                let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !new.is_null() {
                    ptr::copy_nonoverlapping(old, new, size.min(layout.size()));
                    self.dealloc(old, layout);
                }
                new
            },
        }
    }
}
