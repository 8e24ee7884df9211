//! Character constants and strings (C99 6.4.4.4 and 6.4.5).

/// What a literal's prefix asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// No prefix, or `u8`: bytes.
    Narrow,
    /// `u`: units of 16 bits.
    Utf16,
    /// `L` or `U`: units of 32 bits.
    Wide,
}

impl Encoding {
    pub fn unit_bytes(self) -> usize {
        1 << self as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Character {
    /// The constant's value as an `int`, where `char` is signed.
    pub value: i32,
    pub encoding: Encoding,
    /// It holds several characters, as `'ab'` does.
    pub is_multiple: bool,
}

/// Reads the spelling of a [`Character`](crate::TokenKind::Character) token.
pub fn parse_character(spelling: &[u8]) -> Result<Character, String> {
    let mut units = Vec::new();
    let encoding = decode(spelling, &mut |unit, _| units.push(unit))?;
    let value = match (encoding, &units[..]) {
        (_, []) => return Err("this character constant is empty".into()),
        (Encoding::Narrow, &[unit]) => i32::from(unit as i8),
        (Encoding::Narrow, _) => units.iter().fold(0, |value, &unit| value << 8 | unit as i32),
        (_, &[unit]) => unit as i32,
        _ => return Err("a wide character constant holds one character".into()),
    };
    Ok(Character { value, encoding, is_multiple: units.len() > 1 })
}

/// Appends the contents of a [`String`](crate::TokenKind::String) token, in little-endian units, with no final zero.
pub fn parse_string(spelling: &[u8], bytes: &mut Vec<u8>) -> Result<Encoding, String> {
    decode(spelling, &mut |unit, encoding| bytes.extend_from_slice(&unit.to_le_bytes()[..encoding.unit_bytes()]))
}

/// The C string literal whose contents are `text`.
pub fn quote(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            // Two question marks could start a trigraph.
            '?' if literal.ends_with('?') => literal.push_str("\\?"),
            _ if character.is_ascii_control() => literal.push_str(&format!("\\{:03o}", u32::from(character))),
            _ => literal.push(character),
        }
    }
    literal + "\""
}

fn decode(spelling: &[u8], emit: &mut dyn FnMut(u32, Encoding)) -> Result<Encoding, String> {
    let (encoding, mut rest) = match spelling {
        [b'u', b'8', _, contents @ .., _] | [b'"' | b'\'', contents @ .., _] => (Encoding::Narrow, contents),
        [b'u', _, contents @ .., _] => (Encoding::Utf16, contents),
        [_, _, contents @ .., _] => (Encoding::Wide, contents),
        _ => return Err("this literal is not closed".into()),
    };
    while let Some(&byte) = rest.first() {
        let plain_length = rest.iter().take_while(|&&byte| byte != b'\\').count();
        let (plain, escape) = rest.split_at(plain_length);
        if byte != b'\\' && encoding == Encoding::Narrow {
            plain.iter().for_each(|&byte| emit(byte.into(), encoding));
            rest = escape;
        } else if byte != b'\\' {
            String::from_utf8_lossy(plain).chars().for_each(|character| encode(character, encoding, emit));
            rest = escape;
        } else {
            rest = decode_escape(&escape[1..], encoding, emit)?;
        }
    }
    Ok(encoding)
}

/// Decodes what follows a backslash, and returns the rest.
fn decode_escape<'a>(
    text: &'a [u8],
    encoding: Encoding,
    emit: &mut dyn FnMut(u32, Encoding),
) -> Result<&'a [u8], String> {
    let (value, length) = match *text.first().unwrap_or(&b'\\') {
        b'0'..=b'7' => read_digits(text, 8, 3),
        b'x' => match read_digits(&text[1..], 16, usize::MAX) {
            (_, 0) => return Err("`\\x` needs hexadecimal digits".into()),
            (value, length) => (value, 1 + length),
        },
        letter @ (b'u' | b'U') => {
            let wanted = if letter == b'u' { 4 } else { 8 };
            let (value, length) = read_digits(&text[1..], 16, wanted);
            let character = char::from_u32(value as u32).filter(|_| length == wanted);
            encode(character.ok_or("invalid universal character name")?, encoding, emit);
            return Ok(&text[1 + length..]);
        }
        b'a' => (7, 1),
        b'b' => (8, 1),
        b't' => (9, 1),
        b'n' => (10, 1),
        b'v' => (11, 1),
        b'f' => (12, 1),
        b'r' => (13, 1),
        b'e' | b'E' => (27, 1),
        other => (other.into(), 1),
    };
    if value >> (8 * encoding.unit_bytes()) != 0 {
        return Err("this escape sequence is out of range".into());
    }
    emit(value as u32, encoding);
    Ok(text.get(length..).unwrap_or_default())
}

/// The value of up to `limit` digits, capped above any unit's range, and their count.
fn read_digits(text: &[u8], radix: u32, limit: usize) -> (u64, usize) {
    let digits = text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, count), digit| ((value * u64::from(radix) + u64::from(digit)).min(1 << 32), count + 1))
}

fn encode(character: char, encoding: Encoding, emit: &mut dyn FnMut(u32, Encoding)) {
    match encoding {
        Encoding::Narrow => character.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| emit(byte.into(), encoding)),
        Encoding::Utf16 => character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| emit(unit.into(), encoding)),
        Encoding::Wide => emit(character.into(), encoding),
    }
}
