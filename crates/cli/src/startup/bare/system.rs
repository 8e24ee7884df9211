//! System calls, made directly.

use std::arch::asm;
use std::ffi::{c_int, c_long};

/// Returns the result, or the error's number negated.
pub unsafe fn call<const N: usize>(number: c_long, arguments: [usize; N]) -> isize {
    let argument = |index: usize| arguments.get(index).copied().unwrap_or(0);
    let result;
    unsafe {
        asm!(
            "syscall",
            inlateout("rax") number as isize => result,
            in("rdi") argument(0), in("rsi") argument(1), in("rdx") argument(2),
            in("r10") argument(3), in("r8") argument(4), in("r9") argument(5),
            lateout("rcx") _, lateout("r11") _,
            options(nostack),
        );
    }
    result
}

/// Returns the number of the error that stopped it, if one did.
pub fn write_all(file: c_int, mut bytes: &[u8]) -> Option<c_int> {
    while !bytes.is_empty() {
        // SAFETY: it only reads the bytes.
        match unsafe { call(libc::SYS_write, [file as usize, bytes.as_ptr() as usize, bytes.len()]) } {
            written @ 0.. => bytes = &bytes[written as usize..],
            error => return Some(-error as c_int),
        }
    }
    None
}

/// Inlined, since no profile lists a function that ends the process, and it would lie on a page of its own.
#[inline(always)]
pub fn exit(status: u8) -> ! {
    loop {
        // SAFETY: it takes no memory.
        unsafe { call(libc::SYS_exit_group, [status.into()]) };
    }
}
