//! `malloc` and its kin, for one thread, mostly on huge pages.

use std::ptr::null_mut;

use dlmalloc::{Allocator, Dlmalloc};
use libc::{
    MADV_HUGEPAGE, MADV_POPULATE_WRITE, MAP_ANONYMOUS, MAP_NORESERVE, MAP_PRIVATE, PROT_READ, PROT_WRITE, SYS_madvise,
    SYS_mmap,
};

use super::system;
use crate::startup::{HEAP_STEP, HUGE_PAGE, SMALL_PAGE};

/// How much of a region comes before its first huge page. Most compilations need no more, and for them the faults cost
/// less than clearing a huge page, which can stall for milliseconds where a virtual machine's host has taken it back.
const ON_SMALL_PAGES: usize = 1280 << 10;
/// Nearly every compilation touches this much, and one call maps it sooner than a fault for each page.
const MAPPED_AT_ONCE: usize = 128 << 10;

fn map(size: usize) -> Option<*mut u8> {
    let (access, kind) = (PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
    // SAFETY: Linux chooses a free place, and the advice changes no contents.
    unsafe {
        let mapped = system::call(SYS_mmap, [0, size + HUGE_PAGE, access as usize, kind as usize, usize::MAX]);
        let huge = (usize::try_from(mapped).ok()? + ON_SMALL_PAGES).next_multiple_of(HUGE_PAGE);
        // dlmalloc marks the region's end at once, which must not cost a huge page.
        system::call(SYS_madvise, [huge, size - HUGE_PAGE, MADV_HUGEPAGE as usize]);
        system::call(SYS_madvise, [huge - ON_SMALL_PAGES, MAPPED_AT_ONCE, MADV_POPULATE_WRITE as usize]);
        Some((huge - ON_SMALL_PAGES) as *mut u8)
    }
}

/// Takes memory from Linux, and never gives it back.
struct Pages;

// SAFETY: each region is newly mapped, and so holds zeros.
unsafe impl Allocator for Pages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        // A limit on the address space may refuse a whole step.
        let mut sizes = [HEAP_STEP, HUGE_PAGE].into_iter().map(|step| size.next_multiple_of(step));
        sizes.find_map(|size| Some((map(size)?, size, 0))).unwrap_or((null_mut(), 0, 0))
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        SMALL_PAGE
    }
}

static mut HEAP: Dlmalloc<Pages> = Dlmalloc::new_with_allocator(Pages);

/// # Safety
/// No other use of the heap is under way. There is one thread and no signal handler, so that holds in the functions here.
unsafe fn heap() -> &'static mut Dlmalloc<Pages> {
    let heap = &raw mut HEAP;
    unsafe { &mut *heap }
}

pub unsafe fn aligned_zeros(size: usize, alignment: usize) -> *mut u8 {
    unsafe { heap().calloc(size, alignment) }
}

pub unsafe extern "C" fn malloc(size: usize) -> *mut u8 {
    unsafe { heap().c_malloc(size) }
}

pub unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut u8 {
    unsafe { aligned_zeros(count.saturating_mul(size), 1) }
}

pub unsafe extern "C" fn realloc(block: *mut u8, size: usize) -> *mut u8 {
    unsafe { heap().c_realloc(block, size) }
}

pub unsafe extern "C" fn free(block: *mut u8) {
    unsafe { heap().c_free(block) }
}
