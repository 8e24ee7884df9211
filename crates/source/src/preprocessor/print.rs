//! Preprocessed text, as `-E` writes it: each token on the line that it came from, and reading back as the same tokens.

use std::ops::Range;

use super::{Dialect, Preprocessor};
use crate::lexer::{self, TERMINATOR};
use crate::literal::quote;
use crate::{Context, Token, TokenKind};

/// A longer gap than this becomes `#line`, or one empty line.
const MOST_EMPTY_LINES: u32 = 8;

struct Printer {
    output: Vec<u8>,
    dialect: Dialect,
    line_markers: bool,
    /// The stretch of a file, and the line in it, that the output has come to.
    stretch: usize,
    line: u32,
    /// Where the last token starts in `output`, if it is on the current line.
    last_token: Option<usize>,
    /// The offsets of the source line that was last looked up.
    source_line: Range<usize>,
}

impl Preprocessor<'_> {
    /// Preprocesses the whole unit to text. With `line_markers`, `#line` directives keep its places in the files.
    pub fn print(&mut self, line_markers: bool) -> Vec<u8> {
        self.is_printing = true;
        let mut printer = Printer {
            output: Vec::new(),
            dialect: self.dialect,
            line_markers,
            stretch: 0,
            line: 0,
            last_token: None,
            source_line: 0..0,
        };
        loop {
            let token = self.next_token();
            let name = match token.kind {
                TokenKind::End => break,
                TokenKind::Pragma => "#pragma",
                TokenKind::Version => "#version",
                TokenKind::Extension => "#extension",
                _ => {
                    printer.move_to(self.context, token);
                    printer.write(self.context, token, token.follows_space());
                    if printer.output.len() > crate::limits::MAX_SOURCE_BYTES {
                        self.fatal(token.pos, "the preprocessed text is over the limit on source text".into());
                    }
                    continue;
                }
            };
            printer.end_line();
            printer.move_to(self.context, token);
            printer
                .output
                .truncate(printer.output.len() - printer.output.iter().rev().take_while(|&&byte| byte == b' ').count());
            printer.last_token = Some(printer.output.len());
            printer.output.extend_from_slice(name.as_bytes());
            for (index, &token) in self.directive(token).iter().enumerate() {
                printer.write(self.context, token, index == 0 || token.follows_space());
            }
            printer.end_line();
        }
        printer.end_line();
        printer.output
    }
}

impl Printer {
    fn end_line(&mut self) {
        if self.last_token.take().is_some() {
            self.output.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    /// Goes to the token's line, and if it starts one, to its column.
    fn move_to(&mut self, context: &Context, token: Token) {
        let offset = context.sources.file_offset(token.pos);
        if self.last_token.is_some() && self.source_line.contains(&offset) {
            return;
        }
        let Some(located) = context.sources.locate(offset) else { return };
        self.source_line = located.line_start..offset + context.sources.rest_of_line(offset).len();
        let (place, is_same_stretch) = (located.place, located.stretch == self.stretch);
        // A macro's tokens come from the line of its name, which its arguments may have left.
        if is_same_stretch && place.line <= self.line && self.last_token.is_some() {
            return;
        }
        self.end_line();
        match place.line.checked_sub(self.line).filter(|&gap| is_same_stretch && gap <= MOST_EMPTY_LINES) {
            Some(gap) => self.output.resize(self.output.len() + gap as usize, b'\n'),
            None if self.line_markers => {
                self.output.extend_from_slice(format!("#line {} {}\n", place.line, quote(place.file)).as_bytes());
            }
            None if self.output.is_empty() => {}
            None => self.output.push(b'\n'),
        }
        (self.stretch, self.line) = (located.stretch, place.line);
        self.output.resize(self.output.len() + (place.column as usize - 1).min(120), b' ');
    }

    fn write(&mut self, context: &Context, token: Token, follows_space: bool) {
        let spelling = context.spelling(token);
        if self.last_token.is_some_and(|last| follows_space || self.would_join(last, spelling)) {
            self.output.push(b' ');
        }
        self.last_token = Some(self.output.len());
        self.output.extend_from_slice(spelling);
    }

    /// Whether the last token would read as another, were `next` written right after it.
    fn would_join(&mut self, last: usize, next: &[u8]) -> bool {
        let end = self.output.len();
        if matches!((&self.output[last..], next), ([b'/'], [b'/' | b'*', ..]) | ([b'.'], [b'.', ..]) | ([b'?'], [b'?']))
        {
            return true;
        }
        if [self.output.get(last), next.first()].into_iter().flatten().any(|&byte| lexer::is_lone_punctuator(byte)) {
            return false;
        }
        self.output.extend(next.iter().take(4).chain(TERMINATOR));
        let joins = lexer::scan_slowly(&self.output, last, self.dialect).1 != end;
        self.output.truncate(end);
        joins
    }
}
