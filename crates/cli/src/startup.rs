//! The process's entry on Linux with glibc, where starting and faulting pages in can take longer than compiling.
//!
//! It does without Rust's runtime, which reads `/proc/self/maps` to report stack overflows, and has `malloc` serve
//! everything from huge pages: clearing one costs as much as fifty ordinary page faults, and spares five hundred.

#![allow(unsafe_code)]

use std::ffi::c_int;

const HUGE_PAGE: usize = 2 << 20;
/// How far the heap grows at a time. Only what is touched takes memory.
const HEAP_STEP: c_int = 256 << 20;
/// The largest threshold that glibc takes. A larger block is mapped by itself, and so can be returned.
const LARGEST_IN_HEAP: c_int = 32 << 20;

/// glibc gives the arguments to Rust's library itself.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: no other thread exists yet. The block that is allocated is never used or freed, and the advice
    // changes no memory's contents. If a call fails, the process is only slower.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::mallopt(libc::M_TOP_PAD, HEAP_STEP);
        libc::mallopt(libc::M_TRIM_THRESHOLD, c_int::MAX);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
        let start = libc::sbrk(0) as usize;
        libc::sbrk((start.next_multiple_of(HUGE_PAGE) - start) as libc::intptr_t);
        let heap = libc::sbrk(0);
        std::hint::black_box(libc::malloc(1));
        libc::madvise(heap, HEAP_STEP as usize, libc::MADV_HUGEPAGE);
    }
    const PANICKED: u8 = 101;
    std::panic::catch_unwind(crate::exit_status).unwrap_or(PANICKED).into()
}
