//! The process's entry on Linux with glibc, where starting and faulting pages in can take longer than compiling.
//!
//! It does without Rust's runtime, which reads `/proc/self/maps` to report stack overflows, and has `malloc` serve
//! everything from huge pages: clearing one costs as much as fifty ordinary page faults, and spares five hundred. On
//! x86-64, most runs do without the C library too, and never come to [`main`]: see `bare`.

#![allow(unsafe_code)]

mod allocator;
#[cfg(bare_start)]
pub mod bare;

use std::ffi::c_int;
use std::hint::black_box;

const SMALL_PAGE: usize = 4 << 10;
/// More than the heap has before it first grows.
const FIRST_BLOCK: usize = 256 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// How far the heap grows at a time. Only what is touched takes memory.
const HEAP_STEP: usize = 256 << 20;
/// The largest threshold that glibc takes. A larger block is mapped by itself, and so can be returned.
const LARGEST_IN_HEAP: c_int = 32 << 20;

#[global_allocator]
static ALLOCATOR: allocator::Pooled = allocator::Pooled;

/// `build.rs` has the linker send our own calls of `pow` here. They are the progress bar's, and all that would make
/// each start load the C math library.
#[unsafe(no_mangle)]
extern "C" fn __wrap_pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}

/// glibc gives the arguments to Rust's library itself.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: no other thread exists yet.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        move_heap_to_huge_pages();
    }
    #[cfg(bare_start)]
    bare::restore_process_name();
    const PANICKED: u8 = 101;
    std::panic::catch_unwind(crate::exit_status).unwrap_or(PANICKED).into()
}

/// The blocks that this allocates are never used or freed. If a call fails, the process is only slower.
unsafe fn move_heap_to_huge_pages() {
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, HEAP_STEP as c_int);
        libc::mallopt(libc::M_TRIM_THRESHOLD, c_int::MAX);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
        // The first block makes the heap grow, and the second takes it up to a huge page that nothing has touched.
        let first = black_box(libc::malloc(FIRST_BLOCK));
        if first.is_null() {
            // A limit on the address space refuses a whole step.
            libc::mallopt(libc::M_TOP_PAD, FIRST_BLOCK as c_int);
            return;
        }
        let top = first.wrapping_byte_add(FIRST_BLOCK);
        let gap = top.wrapping_byte_add(SMALL_PAGE).align_offset(HUGE_PAGE) + SMALL_PAGE;
        libc::madvise(top.wrapping_byte_add(gap), HEAP_STEP - 2 * HUGE_PAGE, libc::MADV_HUGEPAGE);
        black_box(libc::malloc(gap));
    }
}
