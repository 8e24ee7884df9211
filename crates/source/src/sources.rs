//! Source text, and the positions that lead back to it.
//!
//! All text is in one buffer, and each inclusion of a file has its own stretch of it, so an offset tells the file and
//! who included it. Positions from 2^31 up belong to macro expansions: each takes one for every token of the body.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use crate::lexer::TERMINATOR;
use crate::search;

/// Where a token came from, with its chain of macros and includes. The IR carries the number as its location.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pos(pub u32);

impl Pos {
    pub const NONE: Self = Self(0);

    /// The span from this token to the token at `last`.
    pub fn to(self, last: Pos) -> Span {
        Span { first: self, last }
    }
}

/// A run of tokens, from the first to the last inclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub first: Pos,
    pub last: Pos,
}

impl From<Pos> for Span {
    fn from(pos: Pos) -> Self {
        pos.to(pos)
    }
}

/// A position as people count it: from 1, after `#line`. Columns count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

const FIRST_EXPANDED: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The file that the user named.
    Main,
    /// Read through [`Files`](crate::Files).
    Included,
    /// Made of the `-D` and `-U` options.
    CommandLine,
    /// The compiler's own text.
    BuiltIn,
}

/// One inclusion of a file.
pub(crate) struct File {
    pub name: String,
    pub origin: Origin,
    pub included_at: Pos,
    pub start: usize,
    /// Where its terminator starts.
    pub end: usize,
    line_starts: OnceCell<Vec<u32>>,
    line_marks: Vec<LineMark>,
}

/// The effect of a `#line`.
struct LineMark {
    /// The start of the line that it renumbers.
    offset: usize,
    line: u32,
    file_name: String,
}

#[derive(Clone, Copy)]
struct Expansion {
    first: u32,
    used_at: Pos,
    /// The body's first token in [`Sources::macro_offsets`].
    body: u32,
}

/// A step from a token of a macro's body towards the file.
pub(crate) struct MacroStep {
    /// The token's offset in the definition.
    pub offset: usize,
    /// Where the macro's name stood.
    pub used_at: Pos,
}

/// A [`Place`], with what tells apart stretches whose lines are counted separately.
pub(crate) struct Located<'a> {
    pub place: Place<'a>,
    pub file: &'a File,
    pub stretch: usize,
    pub line_start: usize,
}

/// All the text of a compilation.
pub struct Sources {
    /// The files, each between a line feed and a terminator, and the spellings that the preprocessor makes.
    pub(crate) text: Vec<u8>,
    pub(crate) files: Vec<File>,
    /// The offset of each token of the macro bodies that have been lexed.
    pub(crate) macro_offsets: Vec<u32>,
    expansions: Vec<Expansion>,
    next_expanded: u32,
}

impl Default for Sources {
    fn default() -> Self {
        Self {
            text: vec![b'\n'],
            files: Vec::new(),
            macro_offsets: Vec::new(),
            expansions: Vec::new(),
            next_expanded: FIRST_EXPANDED,
        }
    }
}

impl Sources {
    /// Where `pos` is in a file. For a token from a macro, that is where the outermost macro was used.
    pub fn place(&self, pos: Pos) -> Option<Place<'_>> {
        Some(self.locate(self.file_offset(pos))?.place)
    }

    /// Whether `pos` is in the compiler's own text, and not the user's.
    pub fn is_built_in(&self, pos: Pos) -> bool {
        self.file_at(self.file_offset(pos)).is_some_and(|file| file.origin == Origin::BuiltIn)
    }

    /// Whether the token at `pos` comes from the body of a macro.
    pub fn is_from_macro(&self, pos: Pos) -> bool {
        pos.0 >= FIRST_EXPANDED
    }

    /// The text of the line that [`place`](Self::place) tells of, without its line end.
    pub fn line_text(&self, pos: Pos) -> Option<&[u8]> {
        Some(self.rest_of_line(self.locate(self.file_offset(pos))?.line_start))
    }

    /// The name and the text of each of the user's files, once, in the order that they were first read.
    pub fn user_files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.distinct_files(&[Origin::Main, Origin::Included])
            .map(|file| (&*file.name, &self.text[file.start..file.end]))
    }

    /// The paths of the included files, once each, in the order that they were first read.
    pub fn included_files(&self) -> impl Iterator<Item = &str> {
        self.distinct_files(&[Origin::Included]).map(|file| &*file.name)
    }

    fn distinct_files(&self, origins: &[Origin]) -> impl Iterator<Item = &File> {
        let mut seen = BTreeSet::new();
        self.files.iter().filter(move |file| origins.contains(&file.origin) && seen.insert(&file.name))
    }

    pub(crate) fn rest_of_line(&self, offset: usize) -> &[u8] {
        let rest = &self.text[offset..];
        rest[..search::memchr(b'\n', rest).unwrap_or(0)].trim_ascii_end()
    }

    /// Makes room for a file's text, and returns where to append it.
    pub(crate) fn begin_file(&mut self) -> usize {
        self.text.push(b'\n');
        self.text.len()
    }

    /// Makes a file of the text from `start` on, and returns its index.
    pub(crate) fn finish_file(&mut self, name: &str, start: usize, origin: Origin, included_at: Pos) -> usize {
        let (name, end) = (name.into(), self.text.len());
        self.text.extend_from_slice(TERMINATOR);
        let (line_starts, line_marks) = Default::default();
        self.files.push(File { name, origin, included_at, start, end, line_starts, line_marks });
        self.files.len() - 1
    }

    /// Numbers the line at `offset` as `line`, and those after it from there.
    pub(crate) fn mark_line(&mut self, file: usize, offset: usize, line: u32, file_name: Option<String>) {
        let file = &mut self.files[file];
        let current_name = file.line_marks.last().map_or(&file.name, |mark| &mark.file_name);
        let file_name = file_name.unwrap_or_else(|| current_name.clone());
        file.line_marks.push(LineMark { offset, line, file_name });
    }

    /// Takes positions for a body of `length` tokens, and returns the first. `None` when they have run out.
    #[inline]
    pub(crate) fn add_expansion(&mut self, used_at: Pos, body: u32, length: u32) -> Option<u32> {
        let first = self.next_expanded;
        self.next_expanded = first.checked_add(length)?;
        self.expansions.push(Expansion { first, used_at, body });
        Some(first)
    }

    pub(crate) fn macro_step(&self, pos: Pos) -> Option<MacroStep> {
        if !(FIRST_EXPANDED..self.next_expanded).contains(&pos.0) {
            return None;
        }
        let expansion = self.expansions[self.expansions.partition_point(|expansion| expansion.first <= pos.0) - 1];
        let offset = self.macro_offsets[(expansion.body + (pos.0 - expansion.first)) as usize] as usize;
        Some(MacroStep { offset, used_at: expansion.used_at })
    }

    /// The offset of the token, or of the outermost macro's name that it came from.
    pub(crate) fn file_offset(&self, mut pos: Pos) -> usize {
        while let Some(step) = self.macro_step(pos) {
            pos = step.used_at;
        }
        pos.0 as usize
    }

    pub(crate) fn file_at(&self, offset: usize) -> Option<&File> {
        let file = self.files[..self.files.partition_point(|file| file.start <= offset)].last()?;
        (offset < file.end + TERMINATOR.len()).then_some(file)
    }

    pub(crate) fn locate(&self, offset: usize) -> Option<Located<'_>> {
        let file = self.file_at(offset)?;
        let line_starts = file.line_starts.get_or_init(|| {
            let next_line = |from: usize| Some(from + search::memchr(b'\n', &self.text[from..file.end])? + 1);
            std::iter::successors(next_line(file.start - 1), |&start| next_line(start)).map(|it| it as u32).collect()
        });
        let line_of = |offset: usize| line_starts.partition_point(|&start| start as usize <= offset) as u32;
        let physical_line = line_of(offset);
        let line_start = line_starts[physical_line as usize - 1] as usize;
        let mark = file.line_marks[..file.line_marks.partition_point(|mark| mark.offset <= offset)].last();
        let (name, line, stretch) = match mark {
            Some(mark) => (&mark.file_name, mark.line.wrapping_add(physical_line - line_of(mark.offset)), mark.offset),
            None => (&file.name, physical_line, file.start),
        };
        let place = Place { file: name, line, column: (offset.min(file.end) - line_start) as u32 + 1 };
        Some(Located { place, file, stretch, line_start })
    }
}
