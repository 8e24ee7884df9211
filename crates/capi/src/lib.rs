//! The functions of `include/tephrite.h`, which states what each asks of its pointers.
#![allow(clippy::missing_safety_doc)]

mod clspv;
mod result;

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_void};

use result::{Answer, Failure, RawResult, answer};
use tephrite::spirv::{self, AssemblyOptions, Disassembly, DisassemblyOptions, Version};
use tephrite::{Compiler, Error, FileSystem, Files, Options, Output, Source};

/// `tephrite_source`.
#[repr(C)]
pub struct RawSource {
    name: *const c_char,
    data: *const u8,
    size: usize,
}

type Compiled = Result<Output<Vec<u8>>, Error>;
type Include = unsafe extern "C" fn(*mut c_void, *const c_char, *mut *const u8, *mut usize) -> bool;

/// `pointer` is null or points to `count` items.
unsafe fn items<'a, T>(pointer: *const T, count: usize, what: &str) -> Result<&'a [T], Failure> {
    match count {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(Failure::usage(format!("{what} is null"))),
        _ => Ok(unsafe { std::slice::from_raw_parts(pointer, count) }),
    }
}

/// `pointer` is null or points to a string that ends in a zero.
unsafe fn text<'a>(pointer: *const c_char) -> Option<Cow<'a, str>> {
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}

/// Calls `work` with the sources as the library takes them. It gets at least one.
unsafe fn with_sources(
    sources: *const RawSource,
    count: usize,
    work: impl FnOnce(&[Source]) -> Answer,
) -> *mut RawResult {
    let read = |source: &RawSource| unsafe {
        Ok((text(source.name).unwrap_or("source".into()), items(source.data, source.size, "a source's data")?))
    };
    let result = answer(|| {
        let parts =
            unsafe { items(sources, count, "the source") }?.iter().map(read).collect::<Result<Vec<_>, Failure>>()?;
        let sources: Vec<_> = parts.iter().map(|(name, text)| Source { name, text }).collect();
        if sources.is_empty() { Err(Failure::usage("there is no source".into())) } else { work(&sources) }
    });
    RawResult::new(result)
}

fn compile_module(compiler: Compiler, sources: &[Source]) -> Compiled {
    Ok(compiler.compile(sources)?.map(|words| spirv::to_bytes(&words)))
}

unsafe fn compile(
    sources: *const RawSource,
    count: usize,
    options: *const c_char,
    (include, user): (Option<Include>, *mut c_void),
    produce: fn(Compiler, &[Source]) -> Compiled,
) -> *mut RawResult {
    let callback = |path: &str| {
        let (path, mut data, mut size) = (CString::new(path).ok()?, std::ptr::null(), 0);
        unsafe {
            include?(user, path.as_ptr(), &mut data, &mut size).then(|| items(data, size, "").ok())?.map(<[u8]>::to_vec)
        }
    };
    let files: &dyn Files = if include.is_some() { &callback } else { &FileSystem };
    unsafe {
        with_sources(sources, count, |sources| {
            let options = Options::parse(&text(options).unwrap_or_default())?;
            let output = produce(Compiler::new(&options).files(files), sources)?;
            Ok((output.code, output.warnings))
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn tephrite_compile(
    sources: *const RawSource,
    count: usize,
    options: *const c_char,
    include: Option<Include>,
    user: *mut c_void,
) -> *mut RawResult {
    unsafe { compile(sources, count, options, (include, user), compile_module) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn tephrite_compile_object(
    sources: *const RawSource,
    count: usize,
    options: *const c_char,
    include: Option<Include>,
    user: *mut c_void,
) -> *mut RawResult {
    unsafe { compile(sources, count, options, (include, user), |compiler, sources| compiler.object(sources)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn tephrite_assemble(
    source: *const RawSource,
    environment: *const c_char,
    preserve_numeric_ids: bool,
) -> *mut RawResult {
    let version = |name: Cow<str>| {
        Version::of_environment(&name).ok_or_else(|| Failure::usage(format!("unknown environment `{name}`")))
    };
    unsafe {
        with_sources(source, 1, |sources| {
            let options =
                AssemblyOptions { version: text(environment).map(version).transpose()?, preserve_numeric_ids };
            Ok((spirv::to_bytes(&tephrite::assemble(sources[0], &options)?), Vec::new()))
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn tephrite_disassemble(module: *const RawSource, flags: u32) -> *mut RawResult {
    let options = DisassemblyOptions::from_bits(flags);
    let work = |sources: &[Source]| {
        Ok((Disassembly::new(&tephrite::read_module(sources[0])?, &options)?.into_bytes(), Vec::new()))
    };
    unsafe { with_sources(module, 1, work) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn tephrite_reflect(module: *const RawSource) -> *mut RawResult {
    let work =
        |sources: &[Source]| Ok((spirv::reflect(&tephrite::read_module(sources[0])?)?.to_json().into(), Vec::new()));
    unsafe { with_sources(module, 1, work) }
}

#[unsafe(no_mangle)]
pub extern "C" fn tephrite_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
