//! The functions on bytes that compiled code calls. They are too plain for the compiler to call one within another.

use std::arch::asm;
use std::ffi::c_int;

#[repr(C, packed)]
struct Unaligned<T>(T);

#[inline(always)]
unsafe fn load<T: Copy>(from: *const u8, offset: usize) -> T {
    unsafe { (*from.add(offset).cast::<Unaligned<T>>()).0 }
}

#[inline(always)]
unsafe fn store<T: Copy>(to: *mut u8, offset: usize, value: T) {
    unsafe { (*to.add(offset).cast::<Unaligned<T>>()).0 = value }
}

/// Copies between one and two `T`s' worth of bytes, reading all before it writes any.
#[inline(always)]
unsafe fn copy_ends<T: Copy>(to: *mut u8, from: *const u8, size: usize) {
    let last = size - size_of::<T>();
    unsafe {
        let (head, tail) = (load::<T>(from, 0), load::<T>(from, last));
        store(to, 0, head);
        store(to, last, tail);
    }
}

/// Above this size, the processor's string instructions beat a loop.
const STRING_SIZE: usize = 512;

/// It serves as `memcpy` too.
pub unsafe extern "C" fn memmove(to: *mut u8, from: *const u8, size: usize) -> *mut u8 {
    unsafe {
        match size {
            0 => {}
            1 => *to = *from,
            2..4 => copy_ends::<u16>(to, from, size),
            4..8 => copy_ends::<u32>(to, from, size),
            8..16 => copy_ends::<u64>(to, from, size),
            16..=32 => copy_ends::<u128>(to, from, size),
            STRING_SIZE.. if to.addr().abs_diff(from.addr()) >= size => {
                asm!("rep movsb", inout("rdi") to => _, inout("rsi") from => _, inout("rcx") size => _, options(nostack));
            }
            _ if to.addr().wrapping_sub(from.addr()) >= size => {
                let (last, mut offset) = (size - 16, 0);
                let tail = load::<u128>(from, last);
                while offset < last {
                    store(to, offset, load::<u128>(from, offset));
                    offset = opaque(offset + 16);
                }
                store(to, last, tail);
            }
            _ => {
                let (head, mut offset) = (load::<u128>(from, 0), size);
                while offset > 16 {
                    offset = opaque(offset - 16);
                    store(to, offset, load::<u128>(from, offset));
                }
                store(to, 0, head);
            }
        }
    }
    to
}

pub unsafe extern "C" fn memset(to: *mut u8, byte: c_int, size: usize) -> *mut u8 {
    let (pattern, mut offset) = (u128::MAX / 255 * (byte as u8 as u128), 0);
    unsafe {
        match size {
            0..16 => {
                while offset < size {
                    store(to, offset, byte as u8);
                    offset = opaque(offset + 1);
                }
            }
            16..STRING_SIZE => {
                while offset < size - 16 {
                    store(to, offset, pattern);
                    offset = opaque(offset + 16);
                }
                store(to, size - 16, pattern);
            }
            _ => asm!("rep stosb", inout("rdi") to => _, in("al") byte as u8, inout("rcx") size => _, options(nostack)),
        }
    }
    to
}

/// It serves as `bcmp` too.
pub unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, size: usize) -> c_int {
    let mut offset = 0;
    unsafe {
        while size - offset >= 8 && load::<u64>(left, offset) == load::<u64>(right, offset) {
            offset += 8;
        }
        while offset < size {
            match c_int::from(load::<u8>(left, offset)) - c_int::from(load::<u8>(right, offset)) {
                0 => offset += 1,
                difference => return difference,
            }
        }
    }
    0
}

pub unsafe extern "C" fn strlen(text: *const u8) -> usize {
    let mut length = 0;
    while unsafe { load::<u8>(text, length) } != 0 {
        length = opaque(length + 1);
    }
    length
}

/// Keeps the compiler from seeing that a loop does what the function that holds it is for, and calling that.
#[inline(always)]
fn opaque(mut value: usize) -> usize {
    // SAFETY: it is only a comment.
    unsafe { asm!("/* {} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags)) };
    value
}
