//! What the preprocessor is given: a translation unit, a way to read files, and a description of the language.

use std::borrow::Cow;
use std::io;

use crate::WordTable;

/// Supplies included files.
pub trait Files {
    /// Appends the contents of `path` to `buffer`. [`io::ErrorKind::NotFound`] makes the search go on.
    fn read(&self, path: &str, buffer: &mut Vec<u8>) -> io::Result<()>;

    /// One name for all the paths that lead to the same file, for `#pragma once`. `None` lets the path decide.
    fn identity(&self, _path: &str) -> Option<String> {
        None
    }
}

/// Has no files.
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _path: &str, _buffer: &mut Vec<u8>) -> io::Result<()> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// A function from a path to the file's contents.
impl<F: Fn(&str) -> Option<Vec<u8>>> Files for F {
    fn read(&self, path: &str, buffer: &mut Vec<u8>) -> io::Result<()> {
        buffer.extend_from_slice(&self(path).ok_or(io::ErrorKind::NotFound)?);
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// What follows `-D`: `NAME`, `NAME=body` or `NAME(a,b)=body`.
    Define(String),
    /// What follows `-U`.
    Undefine(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PreprocessorOptions {
    /// `-D` and `-U`, in order.
    pub macros: Vec<MacroOption>,
    /// `-I`, in order.
    pub include_directories: Vec<String>,
    /// `-include`: files that are read before the source.
    pub forced_includes: Vec<String>,
    /// The source is the output of `-E`, so no macro is predefined.
    pub already_preprocessed: bool,
}

impl PreprocessorOptions {
    /// The directives that `-D`, `-U` and `-include` stand for.
    pub(super) fn as_directives(&self) -> String {
        let mut text = String::new();
        let mut add = |parts: &[&str]| {
            parts.iter().for_each(|part| text.push_str(part.split(['\n', '\r']).next().unwrap_or("")));
            // A final backslash must not join the next option to this one.
            text.push_str(if text.trim_end().ends_with('\\') { "\n\n" } else { "\n" });
        };
        for option in &self.macros {
            match option {
                MacroOption::Define(definition) => {
                    let (name, body) = definition.split_once('=').unwrap_or((definition, "1"));
                    add(&["#define ", name, " ", body]);
                }
                MacroOption::Undefine(name) => add(&["#undef ", name]),
            }
        }
        self.forced_includes.iter().for_each(|path| add(&["#include \"", path, "\""]));
        text
    }
}

/// A translation unit.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    /// The file's path, for messages and for includes beside it.
    pub name: &'a str,
    /// UTF-8 or Latin-1, or UTF-16 with a byte-order mark.
    pub text: &'a [u8],
    pub options: &'a PreprocessorOptions,
    pub files: &'a dyn Files,
}

impl<'a> Unit<'a> {
    /// A unit with no options and no files to include.
    pub fn new(name: &'a str, text: &'a [u8]) -> Self {
        static NO_OPTIONS: PreprocessorOptions = PreprocessorOptions {
            macros: Vec::new(),
            include_directories: Vec::new(),
            forced_includes: Vec::new(),
            already_preprocessed: false,
        };
        Self { name, text, options: &NO_OPTIONS, files: &NoFiles }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    C,
    Glsl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlslProfile {
    Core,
    Compatibility,
    Es,
}

/// What `#version` says. The front end checks that such a version exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GlslVersion {
    pub number: u32,
    pub profile: Option<GlslProfile>,
}

/// A macro that the language defines.
pub enum Predefined {
    /// Its body.
    Object(Cow<'static, str>),
    /// Its parameters and body: `(a, b) a + b`.
    Function(Cow<'static, str>),
}

/// The subject of a `__has_*` test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Attribute,
    Builtin,
    /// `__has_feature` and `__has_extension`.
    Feature,
}

/// What the preprocessor needs to know of a language.
pub trait Language {
    fn dialect(&self) -> Dialect;

    /// The names with fixed numbers: see [`vocabulary!`](crate::vocabulary).
    fn vocabulary(&self) -> &'static WordTable;

    /// Asked once for each distinct identifier, when it is first met. `version` is GLSL's `#version`, if there was one.
    ///
    /// The preprocessor itself defines `__FILE__`, `__LINE__`, `__COUNTER__`, `__DATE__`, `__TIME__` and `__has_*`.
    fn predefined(&self, name: &str, version: Option<GlslVersion>) -> Option<Predefined>;

    fn has(&self, _query: Query, _name: &str) -> bool {
        false
    }

    /// The text of a header that comes with the language, looked for after the include directories.
    fn header(&self, _name: &str) -> Option<&'static str> {
        None
    }
}
