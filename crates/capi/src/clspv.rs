//! clspv's one C function.

use std::ffi::{CStr, c_char};

use tephrite::flags::{Arguments, Clspv, ClspvFormat};
use tephrite::{Compiler, FileSystem, Source};

use crate::result::{Answer, Failure, Status, answer, log};
use crate::{compile_module, items, text};

#[repr(C)]
pub enum ClspvError {
    Success,
    OutOfHostMemory,
    InvalidArgument,
    Error,
}

unsafe fn compile(count: usize, sizes: *const usize, programs: *const *const c_char, options: *const c_char) -> Answer {
    let programs = unsafe { items(programs, count, "the list of programs") }?;
    if programs.is_empty() || programs.iter().any(|program| program.is_null()) {
        return Err(Failure::usage("a program is missing".into()));
    }
    let sizes = unsafe { items(sizes, count, "") }.unwrap_or_default();
    let mut sources = Vec::new();
    for (index, &program) in programs.iter().enumerate() {
        let text = match sizes.get(index) {
            None | Some(0) => unsafe { CStr::from_ptr(program) }.to_bytes(),
            Some(&size) => unsafe { items(program.cast(), size, "") }?,
        };
        sources.push(Source { name: "source", text });
    }
    // A bad flag is CLSPV_ERROR, as any other failure of the compiler is.
    let request = Arguments::split(&unsafe { text(options) }.unwrap_or_default()).and_then(Clspv::parse);
    let request = request.map_err(|error| tephrite::Error::from(error.0))?;
    let compiler = Compiler::new(&request.options).files(&FileSystem);
    let output = match request.format {
        ClspvFormat::Module => compile_module(compiler, &sources)?,
        ClspvFormat::Object => compiler.object(&sources)?,
        ClspvFormat::Initializer => {
            compiler.compile(&sources)?.map(|words| tephrite::embed::decimal_list(&words).into())
        }
    };
    Ok((output.code, output.warnings))
}

/// A copy for the caller to `free`, or null if there is no memory.
fn allocate(bytes: &[u8]) -> *mut c_char {
    let copy: *mut u8 = unsafe { libc::malloc(bytes.len().max(1)) }.cast();
    if !copy.is_null() {
        unsafe { copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }
    copy.cast()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspvCompileFromSourcesString(
    count: usize,
    sizes: *const usize,
    programs: *const *const c_char,
    options: *const c_char,
    binary: Option<&mut *mut c_char>,
    binary_size: Option<&mut usize>,
    output_log: Option<&mut *mut c_char>,
) -> ClspvError {
    let (Some(binary), Some(binary_size)) = (binary, binary_size) else { return ClspvError::InvalidArgument };
    (*binary, *binary_size) = (std::ptr::null_mut(), 0);
    let (status, output, reports) = answer(|| unsafe { compile(count, sizes, programs, options) });
    if let Some(output_log) = output_log {
        *output_log = allocate(&log(&reports));
        if output_log.is_null() {
            return ClspvError::OutOfHostMemory;
        }
    }
    match status {
        Status::Ok => {
            (*binary, *binary_size) = (allocate(&output), output.len());
            if binary.is_null() { ClspvError::OutOfHostMemory } else { ClspvError::Success }
        }
        Status::BadUsage => ClspvError::InvalidArgument,
        Status::BadInput | Status::InternalError => ClspvError::Error,
    }
}
