//! The assembler's error, and the wording and suggestions that go into it.

use crate::grammar::{Category, Kind};
use std::fmt;
use std::ops::Range;

/// Why a text cannot be assembled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssemblyError {
    /// The bytes at fault, within the result of [`decode_text`](crate::decode_text).
    pub span: Range<usize>,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    pub message: String,
    /// How to put it right, if that is known.
    pub help: Option<String>,
}

impl AssemblyError {
    pub(super) fn new(text: &[u8], span: Range<usize>, message: String) -> Box<Self> {
        let before = &text[..span.start];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let column = String::from_utf8_lossy(&before[line_start..]).chars().count() + 1;
        Box::new(Self { span, line, column, message, help: None })
    }

    pub(super) fn with_help(mut self: Box<Self>, help: impl Into<Option<String>>) -> Box<Self> {
        self.help = help.into();
        self
    }
}

impl fmt::Display for AssemblyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}: {}", self.line, self.column, self.message)?;
        self.help.iter().try_for_each(|help| write!(formatter, "; {help}"))
    }
}

impl std::error::Error for AssemblyError {}

/// A word of the input, cut short and made safe for a terminal.
pub(super) fn quote(word: &[u8]) -> String {
    const SHOWN: usize = 60;
    let text = String::from_utf8_lossy(word);
    let mut quoted = String::from("`");
    for character in text.chars().take(SHOWN) {
        if character.is_control() { quoted.extend(character.escape_debug()) } else { quoted.push(character) }
    }
    quoted + if text.chars().nth(SHOWN).is_some() { "...`" } else { "`" }
}

/// Completes "expected".
pub(super) fn describe(kind: Kind) -> String {
    match (kind, kind.category()) {
        (Kind::IdResultType, _) => "the id of the result's type".into(),
        (Kind::IdScope, _) => "the id of a scope".into(),
        (Kind::IdMemorySemantics, _) => "the id of memory semantics".into(),
        (_, Category::Id) => "an id".into(),
        (Kind::LiteralInteger, _) => "an integer".into(),
        (Kind::LiteralString, _) => "a string".into(),
        (Kind::LiteralExtInstInteger, _) => "an extended instruction".into(),
        (Kind::LiteralSpecConstantOpInteger, _) => "an operation".into(),
        (_, Category::Literal) => "a number".into(),
        _ => format!("{} {}", if kind.name().starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" }, kind.name()),
    }
}

/// Suggests the name nearest to `word`, or lists the names if they are few.
pub(super) fn suggest<'a>(word: &[u8], names: impl Iterator<Item = &'a str>) -> Option<String> {
    const LISTED: usize = 8;
    let names: Vec<&str> = names.collect();
    let word = String::from_utf8_lossy(&word[..word.len().min(128)]).to_lowercase();
    let distances = names.iter().map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    match distances.min_by_key(|&(distance, _)| distance) {
        Some((distance, name)) if distance <= word.len().max(3) / 3 => Some(format!("did you mean `{name}`?")),
        Some(_) if names.len() <= LISTED => Some(format!("the choices are {}", names.join(", "))),
        _ => None,
    }
}
