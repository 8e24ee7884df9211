//! Runs without the dynamic loader and the C library, whose start takes as long as a typical compilation.
//!
//! The binary is an ordinary dynamic one, but `build.rs` leaves out the header that makes Linux start the loader, so the
//! process begins at [`entry`]. The few C functions that one compilation needs are bound to those of [`supplied`], and
//! all others to [`start_over`], which runs the same command again under the loader. Threads, Vulkan and panics go that
//! way, with no help from the rest of the program.
//!
//! Starting over is right because nothing that counts has happened by then: only regular files have been read or
//! written, and what was printed is still [held](printed).

mod heap;
mod memory;
mod printed;
mod supplied;
mod system;

use std::arch::{asm, naked_asm};
use std::ffi::{CStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::slice;

use libc::{Elf64_Phdr, Elf64_Rela};

const LOADER: &str = concat!(env!("TEPHRITE_LOADER"), "\0");

/// What Linux puts on the stack: the number of arguments, then the arguments, the environment and the auxiliary vector,
/// each ended by a zero.
static mut STACK: *mut usize = null_mut();

unsafe extern "C" {
    /// The C library's entry, which calls `main`.
    fn _start() -> !;
    /// Pairs of a tag and a value, which the linker writes for the loader.
    static _DYNAMIC: [usize; 2];
    static __init_array_start: Initializer;
    static __init_array_end: Initializer;
}

type Initializer = extern "C" fn(c_int, *const *const c_char, *const *const c_char);

/// Goes on to the C library if the loader has bound it.
#[unsafe(naked)]
#[unsafe(export_name = "tephrite_entry")]
extern "C" fn entry() -> ! {
    naked_asm!(
        "cmp qword ptr [rip + __libc_start_main@GOTPCREL], 0",
        "jne {}",
        "mov rdi, rsp",
        "sub rsp, 16",
        "xor ebp, ebp",
        "call {}",
        sym _start,
        sym start,
    )
}

unsafe extern "C" fn start(stack: *mut usize) -> ! {
    // SAFETY: nothing else has run. Until its functions are bound, the code must be too plain to need `memcpy`.
    unsafe {
        STACK = stack;
        bind_imports();
        run()
    }
}

/// Out of line, since the compiler takes a function's address for a constant, and could read it before it is bound.
#[inline(never)]
unsafe fn run() -> ! {
    unsafe {
        set_up_thread_locals();
        let (first, end) = (&raw const __init_array_start, &raw const __init_array_end);
        for initializer in slice::from_raw_parts(first, end.offset_from_unsigned(first)) {
            initializer(arguments().len() as c_int, arguments().as_ptr(), environment().as_ptr());
        }
    }
    let status = crate::exit_status();
    system::exit(printed::release().unwrap_or(status))
}

fn arguments() -> &'static [*const c_char] {
    // SAFETY: see `STACK`.
    unsafe { slice::from_raw_parts(STACK.add(1).cast(), *STACK) }
}

fn environment() -> &'static [*const c_char] {
    let first = arguments().as_ptr_range().end.wrapping_add(1);
    // SAFETY: see `STACK`.
    unsafe { slice::from_raw_parts(first, (0..).take_while(|&index| !(*first.add(index)).is_null()).count()) }
}

fn auxiliary(tag: u64) -> usize {
    // SAFETY: see `STACK`.
    unsafe { tagged(environment().as_ptr_range().end.add(1).cast(), tag as usize) }
}

/// The value with a tag, or zero, in a list that the tag zero ends.
unsafe fn tagged(mut list: *const [usize; 2], tag: usize) -> usize {
    unsafe {
        while (*list)[0] != 0 {
            if (*list)[0] == tag {
                return (*list)[1];
            }
            list = list.add(1);
        }
    }
    0
}

/// The binary is at a fixed address, so each relocation is a place for the address of something in the C library.
unsafe fn bind_imports() {
    let table = |address_tag, size_tag| unsafe {
        match tagged(&raw const _DYNAMIC, size_tag) / size_of::<Elf64_Rela>() {
            0 => &[],
            count => slice::from_raw_parts(tagged(&raw const _DYNAMIC, address_tag) as *const Elf64_Rela, count),
        }
    };
    let [dt_rela, dt_relasz, dt_jmprel, dt_pltrelsz] = [7, 8, 23, 2];
    let (pointers, jumps) = (table(dt_rela, dt_relasz), table(dt_jmprel, dt_pltrelsz));
    let place = |relocation: &Elf64_Rela| relocation.r_offset as *mut extern "C" fn() -> !;
    let symbol = |relocation: &Elf64_Rela| relocation.r_info >> 32;
    unsafe {
        pointers.iter().for_each(|pointer| *place(pointer) = start_over);
        supplied::bind();
        for jump in jumps {
            let pointer = pointers.iter().find(|&pointer| symbol(pointer) == symbol(jump));
            *place(jump) = pointer.map_or(start_over, |pointer| *place(pointer));
        }
    }
}

/// By the ABI, a thread's variables end where `fs` points, and the word there holds its own address.
unsafe fn set_up_thread_locals() {
    const ARCH_SET_FS: usize = 0x1002;
    /// That word, and those after it where C compilers look for a stack's canary.
    const HEADER_BYTES: usize = 64;
    unsafe {
        let segments = slice::from_raw_parts(auxiliary(libc::AT_PHDR) as *const Elf64_Phdr, auxiliary(libc::AT_PHNUM));
        let Some(variables) = segments.iter().find(|segment| segment.p_type == libc::PT_TLS) else { start_over() };
        let size = variables.p_memsz.next_multiple_of(variables.p_align) as usize;
        let block = heap::aligned_zeros(size + HEADER_BYTES, variables.p_align as usize);
        block.copy_from(variables.p_vaddr as *const u8, variables.p_filesz as usize);
        let pointer = block.add(size);
        pointer.cast::<*mut u8>().write_unaligned(pointer);
        system::call(libc::SYS_arch_prctl, [ARCH_SET_FS, pointer as usize]);
    }
    // SAFETY: it does nothing, but no access of a thread's variable moves before it.
    unsafe { asm!("") }
}

/// Replaces the process with the loader, running this binary with the same arguments. It needs no heap.
extern "C" fn start_over() -> ! {
    // SAFETY: Linux gives the path that it started, as a C string.
    let given = unsafe { CStr::from_ptr(auxiliary(libc::AT_EXECFN) as *const c_char) }.to_bytes();
    // The loader would search for a bare name, and could take it for an option.
    let mut path = [0_u8; libc::PATH_MAX as usize + 3];
    path[..2].copy_from_slice(b"./");
    path[if given[0] == b'/' { 0 } else { 2 }..][..given.len()].copy_from_slice(given);
    let words = [LOADER.as_ptr().cast(), c"--argv0".as_ptr(), arguments()[0], path.as_ptr().cast()];
    let environment = environment().as_ptr();
    // SAFETY: the words replace the first argument, the count, and the two that `entry` left free before them.
    unsafe {
        let list = STACK.sub(2).cast::<[*const c_char; 4]>();
        list.write(words);
        system::call(libc::SYS_execve, [words[0] as usize, list as usize, environment as usize]);
    }
    system::write_all(2, concat!("error: cannot start `", env!("TEPHRITE_LOADER"), "`\n").as_bytes());
    system::exit(1)
}

/// This binary's path. After a start over, `/proc/self/exe` is the loader's.
pub fn own_path() -> std::io::Result<PathBuf> {
    // SAFETY: it is a C string that lasts, which the loader has pointed at the program that it runs.
    let path = unsafe { CStr::from_ptr(libc::getauxval(libc::AT_EXECFN) as *const c_char) };
    Ok(std::ffi::OsStr::from_bytes(path.to_bytes()).into())
}

/// Has `ps` and `pkill` see this binary's name, and not the loader's.
pub fn restore_process_name() {
    if let Ok(name) = std::ffi::CString::new(own_path().unwrap_or_default().file_name().unwrap_or_default().as_bytes())
    {
        // SAFETY: it only reads the string.
        unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
    }
}
