//! `#include`: the search for a file, and the reasons not to read it again.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::ops::Range;

use super::{Preprocessor, Reader};
use crate::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUDES};
use crate::sources::Origin;
use crate::{Name, Pos, Span, Token, TokenKind, encoding, lexer, search};

pub(super) struct Header {
    name: String,
    /// It is in `<>`, so it is not looked for beside the current file.
    is_angled: bool,
    span: Span,
}

/// A file that has been read.
#[derive(Clone)]
struct Known {
    text: Range<usize>,
    origin: Origin,
    /// While this macro is defined, the file has nothing to give.
    guard: Option<Name>,
    /// It has been read but not included, so `text` is no file's yet.
    is_fresh: bool,
}

#[derive(Default)]
pub(super) struct Includes {
    /// Each path that was tried, with what was there.
    paths: BTreeMap<String, Option<Known>>,
    /// The identities of the files that said `#pragma once`.
    once: BTreeSet<String>,
    count: usize,
}

impl Preprocessor<'_> {
    /// Reads the rest of an `#include` line.
    pub(super) fn header_name(&mut self, directive: Pos) -> Option<Header> {
        let text = self.file_text();
        let (start, _) = lexer::skip_space(text, self.stream.reader.cursor, true);
        // Between `<` and `>` there are no tokens and no comments.
        if text[start] == b'<'
            && let Some(length) =
                search::memchr2(b'>', b'\n', &text[start..]).filter(|length| text[start + length] == b'>')
        {
            let name = String::from_utf8_lossy(&text[start + 1..start + length]).into_owned();
            self.stream.reader.cursor = start + length + 1;
            self.expect_line_end("include");
            return Some(Header { name, is_angled: true, span: Pos(start as u32).to(Pos((start + length) as u32)) });
        }
        let first = self.next_expanded();
        let mut tokens = vec![first];
        if first.kind == TokenKind::String {
            self.expect_line_end("include");
        } else {
            self.read_rest(Self::next_expanded, &mut tokens);
        }
        self.header_from_tokens(&tokens, directive)
    }

    pub(super) fn header_from_tokens(&mut self, tokens: &[Token], directive: Pos) -> Option<Header> {
        match *tokens {
            [string] if string.kind == TokenKind::String && self.context.spelling(string)[0] == b'"' => {
                let quoted = self.join_spellings(tokens);
                Some(Header { name: quoted[1..quoted.len() - 1].into(), is_angled: false, span: string.pos.into() })
            }
            [open, ref inside @ .., close] if (open.kind, close.kind) == (TokenKind::Less, TokenKind::Greater) => {
                Some(Header { name: self.join_spellings(inside), is_angled: true, span: open.pos.to(close.pos) })
            }
            _ => {
                self.error(tokens.first().map_or(directive, |token| token.pos), "expected `\"file\"` or `<file>`");
                None
            }
        }
    }

    pub(super) fn header_exists(&mut self, header: &Header, next: bool) -> bool {
        self.find_header(header, next).is_some()
    }

    pub(super) fn include(&mut self, header: &Header, next: bool) {
        let pos = header.span.first;
        self.includes.count += 1;
        if self.stream.suspended.len() >= MAX_INCLUDE_DEPTH {
            self.fatal(pos, format!("includes are nested past the limit of {MAX_INCLUDE_DEPTH} levels"));
        } else if self.includes.count > MAX_INCLUDES {
            self.fatal(pos, format!("this unit is over the limit of {MAX_INCLUDES} includes"));
        }
        if self.is_halted {
            return;
        }
        let Some((path, next_directory, known)) = self.find_header(header, next) else {
            let error = self.context.diagnostics.fatal(header.span, format!("cannot find the file `{}`", header.name));
            error.help("name the folder that holds it with `-I`");
            return self.halt();
        };
        let is_guarded = known.guard.is_some_and(|guard| self.find_macro(guard).is_some());
        if is_guarded || !self.includes.once.is_empty() && self.includes.once.contains(&self.identity(&path)) {
            return;
        }
        // Each inclusion has text of its own, so that a position tells who included it.
        let sources = &mut self.context.sources;
        let mut start = known.text.start;
        if !known.is_fresh || known.text.end != sources.text.len() {
            start = sources.begin_file();
            sources.text.extend_from_within(known.text.clone());
        }
        let reader = Reader { next_directory, ..self.open_file(&path, start, known.origin, pos) };
        self.includes.paths.insert(path, Some(Known { is_fresh: false, ..known }));
        self.check_source_size(pos);
        self.enter_file(reader);
    }

    /// The header's path, the include directory after its own, and its text.
    fn find_header(&mut self, header: &Header, next: bool) -> Option<(String, usize, Known)> {
        let (reader, options) = (self.stream.reader, self.unit.options);
        let name = header.name.as_str();
        let is_absolute = name.starts_with(['/', '\\']) || name.get(1..).is_some_and(|rest| rest.starts_with(":"));
        let first_directory = if next { reader.next_directory } else { 0 };
        let includer = &self.context.sources.files[reader.file].name;
        let own_directory =
            if is_absolute { "" } else { includer.rfind(['/', '\\']).map_or("", |end| &includer[..=end]) };
        let beside = (is_absolute || !header.is_angled && !next).then(|| (join(own_directory, name), 0));
        let directories = options.include_directories.iter().enumerate().skip(first_directory).filter(|_| !is_absolute);
        for (path, next_directory) in
            beside.into_iter().chain(directories.map(|(index, path)| (join(path, name), index + 1)))
        {
            if let Some(known) = self.read_file(&path, None, header.span) {
                return Some((path, next_directory, known));
            }
        }
        let (path, text) = (format!("<{name}>"), self.language.header(name)?);
        self.read_file(&path, Some(text), header.span).map(|known| (path, usize::MAX, known))
    }

    /// Reads a file the first time that its path is tried. A built-in one comes with its text.
    fn read_file(&mut self, path: &str, built_in: Option<&str>, span: Span) -> Option<Known> {
        if let Some(known) = self.includes.paths.get(path) {
            return known.clone();
        }
        let start = self.context.sources.begin_file();
        let text = &mut self.context.sources.text;
        let result = match built_in {
            Some(contents) => {
                text.extend_from_slice(contents.as_bytes());
                Ok(Origin::BuiltIn)
            }
            None => self.unit.files.read(path, text).map(|()| Origin::Included),
        };
        let known = match result {
            Ok(origin) => {
                encoding::normalize(text, start, self.dialect);
                Some(Known { text: start..text.len(), origin, guard: None, is_fresh: true })
            }
            Err(error) => {
                text.truncate(start - 1);
                if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory) {
                    self.fatal(span.first, format!("cannot read `{path}`: {error}"));
                }
                None
            }
        };
        self.check_source_size(span.first);
        self.includes.paths.insert(path.into(), known.clone());
        known
    }

    fn identity(&self, path: &str) -> String {
        self.unit.files.identity(path).unwrap_or_else(|| without_detours(path))
    }

    /// `#pragma once`
    pub(super) fn include_only_once(&mut self) {
        self.includes.once.insert(self.identity(&self.context.sources.files[self.stream.reader.file].name));
    }

    /// Notes that the whole of the current file is within `#ifndef guard`.
    pub(super) fn note_guard(&mut self, guard: Name) {
        let path = &self.context.sources.files[self.stream.reader.file].name;
        if let Some(Some(known)) = self.includes.paths.get_mut(path) {
            known.guard = Some(guard);
        }
    }
}

fn join(directory: &str, name: &str) -> String {
    let name = name.trim_start_matches("./");
    let separator = if directory.is_empty() || directory.ends_with(['/', '\\']) { "" } else { "/" };
    [directory, separator, name].concat()
}

/// The path with each `.` and each `folder/..` taken out.
fn without_detours(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|&part| part != ".") {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}
