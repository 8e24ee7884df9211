//! Splits assembly into words. A word ends at white space, `;`, `,` or a parenthesis, unless that is quoted or
//! follows a backslash. The last three are words of their own.

use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a [u8],
    pub start: usize,
}

impl Token<'_> {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    #[inline]
    pub fn is_opcode(self) -> bool {
        matches!(self.text, [b'O', b'p', b'A'..=b'Z', ..])
    }
}

const SPACE: u8 = 1;
const DELIMITER: u8 = 2;
const QUOTING: u8 = 4;

static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' | b'\r' | b'\n' => SPACE | DELIMITER,
            b';' | b',' | b'(' | b')' => DELIMITER,
            b'"' | b'\\' => QUOTING,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    text: &'a [u8],
    /// The start of the next word, or the end of the text.
    position: usize,
}

impl<'a> Lexer<'a> {
    pub fn at(text: &'a [u8], position: usize) -> Self {
        let mut lexer = Self { text, position };
        lexer.skip_space();
        lexer
    }

    #[inline]
    fn skip_space(&mut self) {
        while let Some(&byte) = self.text.get(self.position) {
            if CLASSES[byte as usize] & SPACE != 0 {
                self.position += 1;
                // Most white space is the indentation of a line.
                if byte == b'\n' {
                    while self.rest().starts_with(b"    ") {
                        self.position += 4;
                    }
                }
            } else if byte == b';' {
                self.position += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
            } else {
                break;
            }
        }
    }

    /// The text from the next word on.
    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    /// Whether `= OpName` comes next.
    #[inline]
    pub fn at_assignment(&self) -> bool {
        let mut ahead = *self;
        self.rest().first() == Some(&b'=')
            && ahead.next().is_some_and(|token| token.text == b"=")
            && matches!(ahead.rest(), [b'O', b'p', b'A'..=b'Z', ..])
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        let (start, rest) = (self.position, self.rest());
        let length = match rest.iter().position(|&byte| CLASSES[byte as usize] != 0) {
            Some(end) if CLASSES[rest[end] as usize] == QUOTING => quoted_length(rest),
            Some(end) => end.max(1),
            None if rest.is_empty() => return None,
            None => rest.len(),
        };
        self.position += length;
        self.skip_space();
        Some(Token { text: &rest[..length], start })
    }
}

/// The length of a word that holds a quotation mark or a backslash.
fn quoted_length(text: &[u8]) -> usize {
    let (mut index, mut is_quoted) = (0, false);
    while let Some(&byte) = text.get(index) {
        match byte {
            b'\\' => index += 1,
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => index += memchr::memchr2(b'"', b'\\', &text[index..]).map_or(text.len(), |run| run - 1),
            _ if CLASSES[byte as usize] & DELIMITER != 0 => break,
            _ => {}
        }
        index += 1;
    }
    index.min(text.len())
}
