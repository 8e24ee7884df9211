//! Recognizes tokens, white space and comments in bytes (C99 6.4, GLSL 4.60 chapter 3).
//!
//! These functions keep no state. Every text ends with [`TERMINATOR`], so they look ahead without checks, and the
//! ones that pass over text in bulk search for the few bytes that matter instead of reading each one.

use crate::search::{memchr, memchr2, memchr3, memrchr};
use crate::{Dialect, Token, TokenKind};

/// Two line ends, since a final backslash splices one away, and a byte at which every scan stops.
pub(crate) const TERMINATOR: &[u8] = b"\n\n\0";

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
/// [`skip_space`] may pass it.
const SPACE: u8 = 4;

static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => LETTER,
            b'0'..=b'9' => DIGIT,
            b' ' | b'\t'..=b'\r' | b'/' | b'\\' | 0xef => SPACE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// The punctuators that no other starts with, which are most of all tokens. A table spares them a jump.
static LONE_PUNCTUATORS: [Option<TokenKind>; 256] = {
    let mut kinds = [None; 256];
    kinds[b'(' as usize] = Some(TokenKind::LeftParen);
    kinds[b')' as usize] = Some(TokenKind::RightParen);
    kinds[b'[' as usize] = Some(TokenKind::LeftBracket);
    kinds[b']' as usize] = Some(TokenKind::RightBracket);
    kinds[b'{' as usize] = Some(TokenKind::LeftBrace);
    kinds[b'}' as usize] = Some(TokenKind::RightBrace);
    kinds[b',' as usize] = Some(TokenKind::Comma);
    kinds[b';' as usize] = Some(TokenKind::Semicolon);
    kinds[b'?' as usize] = Some(TokenKind::Question);
    kinds[b'~' as usize] = Some(TokenKind::Tilde);
    kinds
};

#[inline]
pub(crate) fn is_lone_punctuator(byte: u8) -> bool {
    LONE_PUNCTUATORS[usize::from(byte)].is_some()
}

/// The end of a run of ASCII letters, digits and underscores.
#[inline(always)]
pub(crate) fn word_end(text: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // Eight bytes at a time: adding to a 7-bit byte sets its top bit exactly when it is past a bound.
    while let Some(&chunk) = text[at..].first_chunk() {
        let bytes = u64::from_le_bytes(chunk);
        let low = bytes & (ONES * 0x7f);
        let within = |bytes: u64, first: u8, last: u8| {
            (bytes + ONES * u64::from(0x80 - first)) & !(bytes + ONES * u64::from(0x7f - last))
        };
        let in_word = within(low | (ONES * 0x20), b'a', b'z') | within(low, b'0', b'9') | within(low, b'_', b'_');
        let outside = (!in_word | bytes) & (ONES * 0x80);
        if outside != 0 {
            return at + outside.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while CLASSES[usize::from(text[at])] & (LETTER | DIGIT) != 0 {
        at += 1;
    }
    at
}

/// Where a line splice that starts at `at` ends. Blanks may stand between the backslash and the line's end.
#[inline]
pub(crate) fn splice_end(text: &[u8], at: usize) -> Option<usize> {
    if text[at] != b'\\' {
        return None;
    }
    let end = at + 1 + text[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
    (text[end] == b'\n').then_some(end + 1)
}

#[inline]
pub(crate) fn skip_splices(text: &[u8], mut at: usize) -> usize {
    while let Some(end) = splice_end(text, at) {
        at = end;
    }
    at
}

/// The backslash that splices away the line end at `newline`.
#[inline]
fn splice_start(text: &[u8], newline: usize) -> Option<usize> {
    let last = text[..newline].iter().rposition(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
    (text[last] == b'\\').then_some(last)
}

/// The end of the comment that starts at the slash at `at`, if one does and it is closed.
#[inline(never)]
fn comment_end(text: &[u8], at: usize) -> Option<usize> {
    let second = skip_splices(text, at + 1);
    let mut at = second + 1;
    match text[second] {
        b'/' => loop {
            at += memchr(b'\n', &text[at..])?;
            if splice_start(text, at).is_none() {
                return Some(at);
            }
            at += 1;
        },
        b'*' => loop {
            at += memchr(b'/', &text[at..])?;
            let mut before = at;
            while let Some(backslash) = (text[before - 1] == b'\n').then(|| splice_start(text, before - 1)).flatten() {
                before = backslash;
            }
            at += 1;
            if text[before - 1] == b'*' && before - 1 > second {
                return Some(at);
            }
        },
        _ => None,
    }
}

/// Whether `/*` stands at `at`. Where [`skip_space`] stops at one, it is never closed.
pub(crate) fn opens_comment(text: &[u8], at: usize) -> bool {
    text[at] == b'/' && text[skip_splices(text, at + 1)] == b'*'
}

/// Passes white space and comments, and returns the place of the next token with the flags that they give it.
#[inline(always)]
pub(crate) fn skip_space(text: &[u8], mut at: usize, stop_at_newline: bool) -> (usize, u8) {
    let mut flags = 0;
    if text[at] == b' ' {
        (at, flags) = (at + 1, Token::AFTER_SPACE);
    }
    loop {
        match text[at] {
            byte if CLASSES[usize::from(byte)] != SPACE => return (at, flags),
            b' ' => {
                at += 1;
                while let Some(&chunk) = text[at..].first_chunk().filter(|chunk| chunk[0] == b' ') {
                    at += (u64::from_le_bytes(chunk) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
                }
            }
            b'\n' if !stop_at_newline => {
                flags |= Token::STARTS_LINE;
                at += 1;
            }
            b'\t' | b'\r' | 0x0b | 0x0c => at += 1,
            b'/' => match comment_end(text, at) {
                Some(end) => at = end,
                None => return (at, flags),
            },
            b'\\' => match splice_end(text, at) {
                Some(end) => {
                    at = end;
                    continue;
                }
                None => return (at, flags),
            },
            // A byte-order mark, left inside by joining files.
            0xef if text[at + 1..].starts_with(b"\xbb\xbf") => at += 3,
            _ => return (at, flags),
        }
        flags |= Token::AFTER_SPACE;
    }
}

/// The kind and the end of the token at `start`. It ends early at a line splice. A line end or a zero byte is `End`.
#[inline(always)]
pub(crate) fn scan(text: &[u8], start: usize, dialect: Dialect) -> (TokenKind, usize) {
    use TokenKind::*;
    let first = text[start];
    if CLASSES[usize::from(first)] == LETTER {
        let end = word_end(text, start + 1);
        return match text[end] {
            b'"' | b'\'' | b'$' | b'\\' | 0x80.. => scan_unusual(text, start, end, dialect),
            _ => (Identifier, end),
        };
    }
    if let Some(kind) = LONE_PUNCTUATORS[usize::from(first)] {
        return (kind, start + 1);
    }
    let is_c = dialect == Dialect::C;
    let next = |distance: usize| text[start + distance];
    let or_assign = |plain, assignment| if next(1) == b'=' { (assignment, 2) } else { (plain, 1) };
    let (kind, length) = match first {
        b'0'..=b'9' => return (Number, number_end(text, start, dialect)),
        b'.' => match next(1) {
            b'0'..=b'9' => return (Number, number_end(text, start, dialect)),
            b'.' if next(2) == b'.' => (Ellipsis, 3),
            _ => (Dot, 1),
        },
        b':' if next(1) == b'>' && is_c => (RightBracket, 2),
        b':' => (Colon, 1),
        b'=' => or_assign(Equal, EqualEqual),
        b'!' => or_assign(Bang, BangEqual),
        b'*' => or_assign(Star, StarEqual),
        b'/' => or_assign(Slash, SlashEqual),
        b'+' if next(1) == b'+' => (PlusPlus, 2),
        b'+' => or_assign(Plus, PlusEqual),
        b'-' if next(1) == b'-' => (MinusMinus, 2),
        b'-' if next(1) == b'>' && is_c => (Arrow, 2),
        b'-' => or_assign(Minus, MinusEqual),
        b'&' if next(1) == b'&' => (AndAnd, 2),
        b'&' => or_assign(Ampersand, AmpersandEqual),
        b'|' if next(1) == b'|' => (OrOr, 2),
        b'|' => or_assign(Pipe, PipeEqual),
        b'^' if next(1) == b'^' && !is_c => (CaretCaret, 2),
        b'^' => or_assign(Caret, CaretEqual),
        b'<' => match next(1) {
            b'<' if next(2) == b'=' => (ShiftLeftEqual, 3),
            b'<' => (ShiftLeft, 2),
            b':' if is_c => (LeftBracket, 2),
            b'%' if is_c => (LeftBrace, 2),
            _ => or_assign(Less, LessEqual),
        },
        b'>' => match next(1) {
            b'>' if next(2) == b'=' => (ShiftRightEqual, 3),
            b'>' => (ShiftRight, 2),
            _ => or_assign(Greater, GreaterEqual),
        },
        b'%' => match next(1) {
            b'>' if is_c => (RightBrace, 2),
            b':' if is_c && next(2) == b'%' && next(3) == b':' => (HashHash, 4),
            b':' if is_c => (Hash, 2),
            _ => or_assign(Percent, PercentEqual),
        },
        b'#' if next(1) == b'#' => (HashHash, 2),
        b'#' => (Hash, 1),
        b'\n' | 0 => (End, 0),
        _ => return scan_unusual(text, start, start, dialect),
    };
    (kind, start + length)
}

/// [`scan`] as a call, for all but the hot path.
#[inline(never)]
pub(crate) fn scan_slowly(text: &[u8], start: usize, dialect: Dialect) -> (TokenKind, usize) {
    scan(text, start, dialect)
}

/// Literals in quotes, C's extended identifiers and stray characters. `start..at` is a plain word, or empty.
#[inline(never)]
fn scan_unusual(text: &[u8], start: usize, mut at: usize, dialect: Dialect) -> (TokenKind, usize) {
    let is_c = dialect == Dialect::C;
    match (&text[start..at], text[at]) {
        (b"", b'"') => return scan_quoted(text, at),
        (b"" | b"L" | b"u" | b"U" | b"u8", b'"' | b'\'') if is_c => return scan_quoted(text, at),
        _ => {}
    }
    let character_at = |at: usize| {
        let bytes = &text[at..text.len().min(at + 4)];
        bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next())
    };
    let extended_letter_length = |at: usize| match text[at..] {
        [b'$', ..] => Some(1),
        [b'\\', letter @ (b'u' | b'U'), ..] => {
            let length = if letter == b'u' { 6 } else { 10 };
            let mut digits = text.get(at + 2..at + length)?.iter().map(|&digit| char::from(digit).to_digit(16));
            let code = digits.try_fold(0, |code, digit| Some(code << 4 | digit?))?;
            char::from_u32(code).filter(|_| code > 0xa0).map(|_| length)
        }
        _ => character_at(at).filter(|character| character.is_alphanumeric()).map(char::len_utf8),
    };
    while let Some(length) = extended_letter_length(at).filter(|_| is_c) {
        at = word_end(text, at + length);
    }
    if at > start {
        (TokenKind::Identifier, at)
    } else {
        (TokenKind::Stray, at + character_at(at).map_or(1, char::len_utf8))
    }
}

/// A literal that is not closed is a stray token up to the end of its line.
fn scan_quoted(text: &[u8], open: usize) -> (TokenKind, usize) {
    let (mut at, mut escaped) = (open + 1, false);
    while text[at] != b'\n' && splice_end(text, at).is_none() {
        if text[at] == text[open] && !escaped {
            return (if text[open] == b'"' { TokenKind::String } else { TokenKind::Character }, at + 1);
        }
        escaped = text[at] == b'\\' && !escaped;
        at += 1;
    }
    (TokenKind::Stray, at)
}

/// C's preprocessing number. GLSL has none: there `0xe+1` is a sum, and `1.5.xx` a swizzle.
#[inline(always)]
fn number_end(text: &[u8], start: usize, dialect: Dialect) -> usize {
    let mut at = word_end(text, start);
    loop {
        let continues = match text[at] {
            b'.' => dialect == Dialect::C || text[start..at].iter().all(u8::is_ascii_digit),
            b'+' | b'-' => match (dialect, text[at - 1] | 0x20) {
                (Dialect::C, letter) => letter == b'e' || letter == b'p',
                (Dialect::Glsl, letter) => letter == b'e' && text[start + 1] | 0x20 != b'x',
            },
            _ => false,
        };
        if !continues {
            return at;
        }
        at = word_end(text, at + 1);
    }
}

/// Scans a token that a line splice touches. Returns its kind, its end in `text`, and its spelling.
#[cold]
pub(crate) fn scan_spliced(text: &[u8], start: usize, dialect: Dialect) -> (TokenKind, usize, Vec<u8>) {
    let (mut joined, mut ends, mut at) = (Vec::new(), Vec::new(), start);
    let mut window = 32;
    loop {
        while joined.len() < window && text[at] != b'\n' {
            joined.push(text[at]);
            ends.push(at + 1);
            at = skip_splices(text, at + 1);
        }
        // The zero byte keeps a final backslash from looking like a splice.
        let (kind, length) = scan_slowly(&[&joined[..], b"\0", TERMINATOR].concat(), 0, dialect);
        if length + 10 < joined.len() || text[at] == b'\n' {
            joined.truncate(length);
            return (kind, ends[joined.len() - 1], joined);
        }
        window *= 2;
    }
}

/// The line end that finishes the logical line, passing comments and splices. `Err` is an unclosed comment's place.
pub(crate) fn line_end(text: &[u8], mut at: usize, dialect: Dialect) -> Result<usize, usize> {
    // Quotes matter only where one could hide a comment's start, so they are looked for only then.
    let mut outside_quotes = at;
    loop {
        let Some(distance) = memchr2(b'\n', b'/', &text[at..]) else { return Ok(text.len() - 1) };
        let hit = at + distance;
        at = hit + 1;
        if text[hit] == b'\n' {
            if splice_start(text, hit).is_none() {
                return Ok(hit);
            }
        } else if matches!(text[skip_splices(text, at)], b'/' | b'*') {
            outside_quotes = pass_quotes(text, outside_quotes, hit, dialect);
            if outside_quotes == hit {
                outside_quotes = comment_end(text, hit).ok_or(hit)?;
            }
            at = outside_quotes;
        }
    }
}

/// The first place from `limit` on that is in no literal, given that `at` is in none.
fn pass_quotes(text: &[u8], mut at: usize, limit: usize, dialect: Dialect) -> usize {
    while at < limit {
        let Some(distance) = memchr2(b'"', b'\'', &text[at..limit]) else { return limit };
        at = scan_spliced(text, at + distance, dialect).1;
    }
    at
}

/// Finds the next directive from the line end at `at`, and returns the end of its `#`. `Err` as for [`line_end`].
pub(crate) fn next_directive(text: &[u8], mut at: usize, dialect: Dialect) -> Result<Option<usize>, usize> {
    // No comment starts before the next hit, so the line ends before it are real ones.
    while let Some(distance) = memchr3(b'#', b'/', b'%', &text[at..]) {
        let mut line = at + distance;
        loop {
            line = at + memrchr(b'\n', &text[at..line]).unwrap_or(0);
            if line == at || splice_start(text, line).is_none() {
                break;
            }
        }
        let (first, _) = skip_space(text, line, false);
        if matches!(text[first], b'#' | b'%')
            && let (kind, end) = scan_slowly(text, first, dialect)
            // glslc takes `##else` in a skipped group for `#else`, and published shaders rely on it.
            && (kind == TokenKind::Hash || kind == TokenKind::HashHash && dialect == Dialect::Glsl)
        {
            return Ok(Some(end));
        }
        at = line_end(text, first, dialect)?;
    }
    Ok(None)
}
