//! The functions of the C library that one compilation needs. Most are a system call by another name.

use std::arch::asm;
use std::ffi::{CStr, c_char, c_int, c_long};
use std::io::Write;
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use super::{environment, heap, memory, printed, start_over, system};

/// Beside the work on a file this large, the C library's start is nothing, and the output may be too large to hold.
const LARGE_FILE: i64 = 8 << 20;
const DEV_NULL: libc::dev_t = libc::makedev(1, 3);

static mut ERRNO: c_int = 0;
static mut ENVIRON: *const *const c_char = null();

/// Writes their addresses where the loader would.
pub unsafe fn bind() {
    macro_rules! bind {
        ($($name:ident = $address:expr),* $(,)?) => {$(
            unsafe { asm!(concat!("mov [rip + ", stringify!($name), "@GOTPCREL], {}"), in(reg) $address as *const ()) };
        )*};
    }
    bind! {
        memcpy = memory::memmove, memmove = memory::memmove, memset = memory::memset,
        memcmp = memory::memcmp, bcmp = memory::memcmp, strlen = memory::strlen,
        malloc = heap::malloc, calloc = heap::calloc, realloc = heap::realloc, free = heap::free,
        __errno_location = errno_location, environ = &raw const ENVIRON, getenv = getenv,
        open64 = open, read = read, write = write, isatty = isatty, realpath = realpath,
        close = system_call::<{ libc::SYS_close }>,
        lseek64 = system_call::<{ libc::SYS_lseek }>,
        statx = system_call::<{ libc::SYS_statx }>,
        rename = system_call::<{ libc::SYS_rename }>,
        unlink = system_call::<{ libc::SYS_unlink }>,
        fcntl = system_call::<{ libc::SYS_fcntl }>,
        getpid = system_call::<{ libc::SYS_getpid }>,
        getrandom = system_call::<{ libc::SYS_getrandom }>,
        clock_gettime = system_call::<{ libc::SYS_clock_gettime }>,
    }
    unsafe { ENVIRON = environment().as_ptr() };
}

/// Reports an error as C does.
unsafe extern "C" fn system_call<const NUMBER: c_long>(a: usize, b: usize, c: usize, d: usize, e: usize) -> isize {
    let result = unsafe { system::call(NUMBER, [a, b, c, d, e]) };
    if result < 0 {
        unsafe { ERRNO = -result as c_int };
    }
    result.max(-1)
}

extern "C" fn errno_location() -> *mut c_int {
    &raw mut ERRNO
}

unsafe extern "C" fn getenv(name: *const c_char) -> *const u8 {
    let bytes = |text| unsafe { CStr::from_ptr(text) }.to_bytes();
    let value = environment().iter().find_map(|&entry| bytes(entry).strip_prefix(bytes(name))?.strip_prefix(b"="));
    value.map_or(null(), <[u8]>::as_ptr)
}

/// Opens only what a second run would find unchanged: no pipe or terminal.
unsafe extern "C" fn open(path: *const c_char, flags: c_int, mode: usize) -> isize {
    let mut status = MaybeUninit::<libc::stat>::uninit();
    unsafe {
        if flags & libc::O_EXCL == 0 && system::call(libc::SYS_stat, [path as usize, status.as_mut_ptr() as usize]) == 0
        {
            let status = status.assume_init_ref();
            let is_repeatable = match status.st_mode & libc::S_IFMT {
                libc::S_IFREG => status.st_size < LARGE_FILE,
                libc::S_IFCHR => status.st_rdev == DEV_NULL,
                kind => kind == libc::S_IFDIR,
            };
            if !is_repeatable {
                start_over();
            }
        }
        match system_call::<{ libc::SYS_open }>(path as usize, flags as usize, mode, 0, 0) {
            // A standard stream is closed, and `write` would take this file for it.
            0..=2 => start_over(),
            file => file,
        }
    }
}

unsafe extern "C" fn read(file: c_int, buffer: *mut u8, size: usize) -> isize {
    if file == libc::STDIN_FILENO {
        start_over();
    }
    unsafe { system_call::<{ libc::SYS_read }>(file as usize, buffer as usize, size, 0, 0) }
}

unsafe extern "C" fn write(file: c_int, bytes: *const u8, size: usize) -> isize {
    if file > libc::STDERR_FILENO {
        return unsafe { system_call::<{ libc::SYS_write }>(file as usize, bytes as usize, size, 0, 0) };
    }
    printed::hold(file, unsafe { std::slice::from_raw_parts(bytes, size) });
    size as isize
}

extern "C" fn isatty(file: c_int) -> c_int {
    let mut settings = MaybeUninit::<libc::termios>::uninit();
    let arguments = [file as usize, libc::TCGETS as usize, settings.as_mut_ptr() as usize];
    // SAFETY: Linux's `termios` is no larger than the C library's.
    (unsafe { system::call(libc::SYS_ioctl, arguments) } == 0).into()
}

/// Only as Rust's library calls it, for a result to free. `#pragma once` needs it.
unsafe extern "C" fn realpath(path: *const c_char, _: *mut c_char) -> *mut u8 {
    const SIZE: usize = libc::PATH_MAX as usize;
    unsafe {
        let file =
            system_call::<{ libc::SYS_open }>(path as usize, libc::O_PATH as usize | libc::O_CLOEXEC as usize, 0, 0, 0);
        if file < 0 {
            return null_mut();
        }
        let (mut link, result) = ([0; 32], heap::calloc(SIZE + 1, 1));
        _ = write!(&mut link[..], "/proc/self/fd/{file}");
        // What is not a path, such as a pipe's description, is left to the C library.
        if system::call(libc::SYS_readlink, [link.as_ptr() as usize, result as usize, SIZE]) < 0 || *result != b'/' {
            start_over();
        }
        system::call(libc::SYS_close, [file as usize]);
        result
    }
}
