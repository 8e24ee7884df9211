//! Modules that are read rather than compiled, with errors in the compiler's form.

use tephrite_source::{Excerpt, Report};
use tephrite_spirv::{self as spirv, AssemblyError, AssemblyOptions};

use crate::{Error, Source};

/// How many bytes of a long line are shown on each side of the place.
const CONTEXT_BYTES: usize = 240;

/// As [`spirv::assemble`], with an error that shows the source line.
///
/// ```
/// let source = tephrite::Source::new("a.spvasm", "OpCapability Shadr");
/// let error = tephrite::assemble(source, &Default::default()).unwrap_err();
/// assert_eq!(error.reports[0].help.as_deref(), Some("did you mean `Shader`?"));
/// ```
pub fn assemble(source: Source, options: &AssemblyOptions) -> Result<Vec<u32>, Error> {
    spirv::assemble(source.text, options).map_err(|error| {
        let location = Some(excerpt(source, &error));
        Error {
            reports: vec![Report { location, help: error.help, ..Report::error(error.message) }],
            includes: Vec::new(),
        }
    })
}

/// The words of a module in any of its forms: a binary in either byte order, hexadecimal text, or assembly.
pub fn read_module(source: Source) -> Result<Vec<u32>, Error> {
    if spirv::is_assembly(source.text) {
        return assemble(source, &AssemblyOptions::default());
    }
    spirv::from_bytes(source.text).map_err(|error| format!("`{}`, {error}", source.name).into())
}

fn excerpt(source: Source, error: &AssemblyError) -> Excerpt {
    let text = spirv::decode_text(source.text);
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let (before, rest) = text.split_at(error.span.start);
    let before = before[before.len().saturating_sub(CONTEXT_BYTES)..].rsplit(is_line_end).next().unwrap_or_default();
    let rest = rest[..rest.len().min(2 * CONTEXT_BYTES)].split(is_line_end).next().unwrap_or_default();
    let (meant, after) = rest.split_at(error.span.len().min(rest.len()));
    let [before, meant, after] = [before, meant, after].map(String::from_utf8_lossy);
    Excerpt {
        file: source.name.into(),
        line: error.line as u32,
        column: error.column as u32,
        highlight: before.len()..before.len() + meant.len(),
        text: [before, meant, after].concat(),
    }
}
