//! The values of numbers, character constants and strings, from their spellings.
//!
//! Which suffixes exist, and which type a literal has, is for each front end to say. An `Err` is a message.

mod float;
mod text;

pub use float::{Float, FloatFormat, Rounded};
pub use text::{Character, Encoding, parse_character, parse_string, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number<'a> {
    Integer(Integer<'a>),
    Float(Float<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer<'a> {
    pub value: u64,
    /// 2, 8, 10 or 16. A lone `0` is octal.
    pub radix: u8,
    /// Whatever follows the digits, unchecked.
    pub suffix: &'a [u8],
}

/// What a C integer suffix says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerSuffix {
    pub unsigned: bool,
    /// How many times `l` stands in it.
    pub longs: u8,
}

impl Integer<'_> {
    /// Reads the suffix by C's rules.
    #[inline]
    pub fn c_suffix(&self) -> Result<IntegerSuffix, String> {
        let (unsigned, size) = match self.suffix {
            [b'u' | b'U', size @ ..] | [size @ .., b'u' | b'U'] => (true, size),
            size => (false, size),
        };
        match size {
            b"" | b"l" | b"L" | b"ll" | b"LL" => Ok(IntegerSuffix { unsigned, longs: size.len() as u8 }),
            _ => Err(format!("invalid suffix `{}` on an integer", String::from_utf8_lossy(self.suffix))),
        }
    }
}

/// Reads the spelling of a [`Number`](crate::TokenKind::Number) token.
pub fn parse_number(spelling: &[u8]) -> Result<Number<'_>, String> {
    let (radix, digits) = match spelling {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    // `09.5` is a decimal float, so a digit that is too large for the radix is only a fault in an integer.
    let widest = radix.max(10);
    let (mut value, mut overflowed, mut largest_digit, mut length) = (0_u64, false, 0, 0);
    while let Some(digit) = digits.get(length).and_then(|&byte| char::from(byte).to_digit(widest)) {
        let wide = u128::from(value) * u128::from(radix) + u128::from(digit);
        overflowed |= wide >> 64 != 0;
        value = wide as u64;
        largest_digit = largest_digit.max(digit);
        length += 1;
    }
    let suffix = &digits[length..];
    match (radix, suffix) {
        (16, [b'.' | b'p' | b'P', ..]) => Float::parse(digits, 16).map(Number::Float),
        (8 | 10, [b'.' | b'e' | b'E', ..]) => Float::parse(digits, 10).map(Number::Float),
        _ if length == 0 => Err("this number has no digits".into()),
        _ if largest_digit >= radix => Err(format!(
            "invalid digit `{largest_digit}` in {} number",
            if radix == 8 { "an octal" } else { "a binary" }
        )),
        _ if overflowed => Err("this integer does not fit in 64 bits".into()),
        _ => Ok(Number::Integer(Integer { value, radix: radix as u8, suffix })),
    }
}
