//! Numeric literals as text, in both directions, with the syntax and rounding of SPIRV-Tools.
//!
//! Decimal floats round to nearest at 32 and 64 bits. Narrower ones are truncated from 32 bits, and hexadecimal
//! ones are truncated at every width. Infinities and NaNs are hexadecimal floats whose exponent is one past the
//! largest, so they keep their payload.

use crate::{fp_encoding, op};
use std::fmt;
use std::io::Write;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberType {
    Integer { bits: u32, signed: bool },
    Float { bits: u32, encoding: Option<u32> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberError {
    Malformed,
    OutOfRange,
    Inexact,
    UnsupportedType,
}

impl NumberType {
    pub const U32: Self = Self::Integer { bits: 32, signed: false };
    pub const I32: Self = Self::Integer { bits: 32, signed: true };
    pub const F32: Self = Self::Float { bits: 32, encoding: None };

    #[inline]
    pub fn declared_by(opcode: u16, operands: &[u32]) -> Option<Self> {
        match (opcode, operands) {
            (op::TypeInt, &[_, bits, signedness]) => Some(Self::Integer { bits, signed: signedness != 0 }),
            (op::TypeFloat, &[_, bits]) => Some(Self::Float { bits, encoding: None }),
            (op::TypeFloat, &[_, bits, encoding]) => Some(Self::Float { bits, encoding: Some(encoding) }),
            _ => None,
        }
    }

    /// The words of a literal.
    pub fn words(self) -> usize {
        let (Self::Integer { bits, .. } | Self::Float { bits, .. }) = self;
        bits.div_ceil(32) as usize
    }

    /// Whether a float's width is that of its encoding.
    pub fn has_width_of_encoding(self) -> bool {
        match self {
            Self::Float { bits, encoding: Some(encoding) } => {
                Encoding::named(encoding).is_some_and(|(encoding, _)| encoding.bits() == bits)
            }
            _ => true,
        }
    }

    /// The literal's bits. Those of a signed integer are extended to 64.
    #[inline]
    pub fn parse(self, text: &[u8]) -> Result<u64, NumberError> {
        match self {
            Self::Integer { bits, signed } => parse_integer(text, bits, signed),
            Self::Float { bits, encoding } => {
                Encoding::of(bits, encoding).ok_or(NumberError::UnsupportedType)?.parse(text)
            }
        }
    }

    /// Appends a literal. One whose type has no syntax is written as `!` immediates, which assemble to the same words.
    #[inline]
    pub fn print(self, words: &[u32], text: &mut Vec<u8>) {
        let value = u64::from(words[0]) | words.get(1).map_or(0, |&high| u64::from(high) << 32);
        match self {
            Self::Integer { bits: ..=64, signed: false } => push_decimal(text, value),
            Self::Integer { bits: ..=64, signed: true } => {
                let value = if words.len() == 1 { value as i32 as i64 } else { value as i64 };
                text.extend((value < 0).then_some(b'-'));
                push_decimal(text, value.unsigned_abs());
            }
            Self::Float { bits, encoding } if let Some(encoding) = Encoding::of(bits, encoding) => {
                encoding.print(value, text);
            }
            _ => {
                for (index, &word) in words.iter().enumerate() {
                    text.extend_from_slice(if index == 0 { b"!" } else { b" !" });
                    push_decimal(text, word.into());
                }
            }
        }
    }

    /// The name that the disassembler gives this type.
    pub fn friendly_name(self) -> String {
        match self {
            Self::Integer { bits, signed } => match (bits, if signed { "" } else { "u" }) {
                (8, prefix) => format!("{prefix}char"),
                (16, prefix) => format!("{prefix}short"),
                (32, prefix) => format!("{prefix}int"),
                (64, prefix) => format!("{prefix}long"),
                _ => format!("{}{bits}", if signed { "i" } else { "u" }),
            },
            Self::Float { bits, encoding } => match (encoding.and_then(Encoding::named), bits) {
                (Some((_, name)), _) => name.into(),
                (None, 16) => "half".into(),
                (None, 32) => "float".into(),
                (None, 64) => "double".into(),
                (None, _) => format!("fp{bits}"),
            },
        }
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Integer { bits, signed: true } => write!(formatter, "{bits}-bit signed integer"),
            Self::Integer { bits, signed: false } => write!(formatter, "{bits}-bit unsigned integer"),
            Self::Float { bits, encoding: None } => write!(formatter, "{bits}-bit float"),
            Self::Float { .. } => write!(formatter, "{} float", self.friendly_name()),
        }
    }
}

#[inline]
pub(crate) fn push_decimal(text: &mut Vec<u8>, value: u64) {
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Removes a sign, and says whether it was a minus.
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn after_hexadecimal_prefix(text: &[u8]) -> Option<&[u8]> {
    if let [b'0', b'x' | b'X', digits @ ..] = text { Some(digits) } else { None }
}

#[inline]
fn parse_digits(digits: &[u8], radix: u32) -> Result<u64, NumberError> {
    if digits.is_empty() {
        return Err(NumberError::Malformed);
    }
    digits.iter().try_fold(0u64, |value, &digit| {
        let digit = char::from(digit).to_digit(radix).ok_or(NumberError::Malformed)?;
        value.checked_mul(radix.into()).and_then(|value| value.checked_add(digit.into())).ok_or(NumberError::OutOfRange)
    })
}

/// Reads an integer as C writes it. A hexadecimal one without a sign gives the bits, so it can be negative.
#[inline]
fn parse_integer(text: &[u8], bits: u32, signed: bool) -> Result<u64, NumberError> {
    if bits > 64 {
        return Err(NumberError::UnsupportedType);
    }
    let (negative, digits) = split_sign(text);
    let magnitude = match after_hexadecimal_prefix(digits) {
        Some(digits) => parse_digits(digits, 16)?,
        None => parse_digits(digits, if digits.first() == Some(&b'0') { 8 } else { 10 })?,
    };
    let all = u64::MAX.unbounded_shr(64 - bits);
    let largest = if signed { all >> 1 } else { all };
    match negative {
        false if magnitude <= largest => Ok(magnitude),
        false if magnitude <= all && after_hexadecimal_prefix(text).is_some() => Ok(magnitude | !all),
        true if signed && magnitude <= largest + 1 => Ok(magnitude.wrapping_neg()),
        _ => Err(NumberError::OutOfRange),
    }
}

#[derive(Clone, Copy)]
enum Encoding {
    Binary(Format),
    /// Eight bits of exponent, with no sign, fraction or zero.
    PowerOfTwo,
    /// A signed byte that counts sixty-fourths.
    FixedPoint,
}

impl Encoding {
    fn named(encoding: u32) -> Option<(Self, &'static str)> {
        let binary =
            |exponent_bits, fraction_bits, reserved| Self::Binary(Format { exponent_bits, fraction_bits, reserved });
        Some(match encoding {
            fp_encoding::BFloat16KHR => (binary(8, 7, 1 << 7), "bfloat16"),
            fp_encoding::Float8E4M3EXT => (binary(4, 3, 1), "fp8e4m3"),
            fp_encoding::Float8E5M2EXT => (binary(5, 2, 1 << 2), "fp8e5m2"),
            fp_encoding::Float6E2M3EXT => (binary(2, 3, 0), "fp6e2m3"),
            fp_encoding::Float6E3M2EXT => (binary(3, 2, 0), "fp6e3m2"),
            fp_encoding::Float4E2M1EXT => (binary(2, 1, 0), "fp4e2m1"),
            fp_encoding::Float8UnsignedE8M0EXT => (Self::PowerOfTwo, "fp8e8m0"),
            fp_encoding::MXInt8EXT => (Self::FixedPoint, "mxint8"),
            _ => return None,
        })
    }

    fn of(bits: u32, encoding: Option<u32>) -> Option<Self> {
        match (bits, encoding) {
            (_, Some(encoding)) => Some(Self::named(encoding)?.0).filter(|encoding| encoding.bits() == bits),
            (16, None) => Some(Self::Binary(HALF)),
            (32, None) => Some(Self::Binary(SINGLE)),
            (64, None) => Some(Self::Binary(DOUBLE)),
            _ => None,
        }
    }

    fn bits(self) -> u32 {
        if let Self::Binary(format) = self { format.sign_position() + 1 } else { 8 }
    }

    fn parse(self, text: &[u8]) -> Result<u64, NumberError> {
        let exactly =
            |range: std::ops::RangeInclusive<f64>, is_exact: fn(f64) -> bool| match f64::from_bits(DOUBLE.parse(text)?)
            {
                value if !range.contains(&value) => Err(NumberError::OutOfRange),
                value if !is_exact(value) => Err(NumberError::Inexact),
                value => Ok(value),
            };
        match self {
            Self::Binary(format) => format.parse(text),
            Self::PowerOfTwo => {
                // The exponent past the largest is the one NaN.
                let value = exactly(2f64.powi(-127)..=2f64.powi(128), |value| value.to_bits() << 12 == 0)?;
                Ok((value.to_bits() >> DOUBLE.fraction_bits) - (DOUBLE.bias() - SINGLE.bias()) as u64)
            }
            Self::FixedPoint => {
                let value = exactly(-2.0..=127.0 / 64.0, |value| (value * 64.0).fract() == 0.0)?;
                Ok(u64::from((value * 64.0) as i8 as u8))
            }
        }
    }

    fn print(self, bits: u64, text: &mut Vec<u8>) {
        match self {
            Self::Binary(SINGLE)
                if let value = f32::from_bits(bits as u32)
                    && (value.is_normal() || value == 0.0) =>
            {
                push_significant_digits(text, value.into(), 9);
            }
            Self::Binary(DOUBLE)
                if let value = f64::from_bits(bits)
                    && (value.is_normal() || value == 0.0) =>
            {
                push_significant_digits(text, value, 17);
            }
            Self::Binary(format) => format.unpack(bits).print(text),
            Self::PowerOfTwo => Unpacked::new(false, 1, i64::from(bits as u8) - SINGLE.bias()).print(text),
            Self::FixedPoint => {
                Unpacked::new((bits as i8) < 0, (bits as i8).unsigned_abs().into(), -6).print(text);
            }
        }
    }
}

/// A sign, a biased exponent and a fraction, as in IEEE 754.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
    /// How many of the largest magnitudes are infinity or NaNs.
    reserved: u64,
}

const HALF: Format = Format { exponent_bits: 5, fraction_bits: 10, reserved: 1 << 10 };
const SINGLE: Format = Format { exponent_bits: 8, fraction_bits: 23, reserved: 1 << 23 };
const DOUBLE: Format = Format { exponent_bits: 11, fraction_bits: 52, reserved: 1 << 52 };

impl Format {
    fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn sign_position(self) -> u32 {
        self.exponent_bits + self.fraction_bits
    }

    fn largest_finite(self) -> u64 {
        (1 << self.sign_position()) - 1 - self.reserved
    }

    fn unpack(self, bits: u64) -> Unpacked {
        let hidden = 1 << self.fraction_bits;
        let (exponent, fraction) =
            ((bits >> self.fraction_bits) & ((1 << self.exponent_bits) - 1), bits & (hidden - 1));
        let significand = if exponent == 0 { fraction } else { hidden | fraction };
        let scale = exponent.max(1) as i64 - self.bias() - i64::from(self.fraction_bits);
        Unpacked::new(bits >> self.sign_position() & 1 == 1, significand, scale)
    }

    /// The magnitude, truncated. An exponent that is too large gives the highest one with no fraction.
    fn pack(self, value: Unpacked) -> u64 {
        let (biased, highest) = (value.exponent + self.bias(), (1 << self.exponent_bits) - 1);
        let with_hidden_bit = value.significand >> (63 - self.fraction_bits);
        match biased {
            _ if value.significand == 0 => 0,
            _ if biased > highest => (highest as u64) << self.fraction_bits,
            1.. => ((biased as u64 - 1) << self.fraction_bits) + with_hidden_bit,
            _ => with_hidden_bit >> (1 - biased).min(63),
        }
    }

    fn parse(self, text: &[u8]) -> Result<u64, NumberError> {
        let (negative, text) = split_sign(text);
        let magnitude = match after_hexadecimal_prefix(text) {
            Some(digits) => self.pack(Unpacked::parse(digits).ok_or(NumberError::Malformed)?),
            None => self.parse_decimal(text)?,
        };
        Ok(u64::from(negative) << self.sign_position() | magnitude)
    }

    fn parse_decimal(self, text: &[u8]) -> Result<u64, NumberError> {
        // Rust would also read `inf`, `nan` and a second sign.
        let starts_well = |text: &&str| text.starts_with(|first: char| first.is_ascii_digit() || first == '.');
        let text = str::from_utf8(text).ok().filter(starts_well).ok_or(NumberError::Malformed)?;
        let (source, bits) = match self {
            DOUBLE => (DOUBLE, text.parse().map(f64::to_bits)),
            _ => (SINGLE, text.parse().map(|value: f32| value.to_bits().into())),
        };
        let value = source.unpack(bits.map_err(|_| NumberError::Malformed)?);
        let largest = self.unpack(self.largest_finite());
        // A format with infinities truncates whatever lies below them.
        let has_infinity = self.reserved > 1;
        let too_large = value.exponent > largest.exponent
            || (!has_infinity && value.exponent == largest.exponent && value.significand > largest.significand);
        if too_large { Err(NumberError::OutOfRange) } else { Ok(self.pack(value)) }
    }
}

/// The number `significand / 2^63 * 2^exponent`. The top bit of the significand is set, or all of it is zero.
#[derive(Clone, Copy)]
struct Unpacked {
    negative: bool,
    significand: u64,
    exponent: i64,
}

impl Unpacked {
    /// The number `integer * 2^scale`.
    fn new(negative: bool, integer: u64, scale: i64) -> Self {
        match integer.checked_ilog2() {
            Some(top) => Self { negative, significand: integer << (63 - top), exponent: scale + i64::from(top) },
            None => Self { negative, significand: 0, exponent: 0 },
        }
    }

    /// Reads what follows `0x`.
    fn parse(text: &[u8]) -> Option<Self> {
        let (digits, exponent) = text.split_at(text.iter().position(|&byte| byte == b'p')?);
        let (mut integer, mut scale, mut in_fraction) = (0u64, 0, false);
        for &digit in digits {
            if digit == b'.' && !in_fraction {
                in_fraction = true;
                continue;
            }
            let digit = char::from(digit).to_digit(16)?;
            if integer >> 60 == 0 {
                integer = integer << 4 | u64::from(digit);
            } else {
                scale += 4;
            }
            scale -= 4 * i64::from(in_fraction);
        }
        let (is_below_one, exponent) = split_sign(&exponent[1..]);
        if exponent.is_empty() || !exponent.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let exponent = parse_digits(exponent, 10).unwrap_or(u64::MAX).min(1 << 48) as i64;
        Some(Self::new(false, integer, scale + if is_below_one { -exponent } else { exponent }))
    }

    fn print(self, text: &mut Vec<u8>) {
        text.extend(self.negative.then_some(b'-'));
        text.extend_from_slice(if self.significand == 0 { b"0x0" } else { b"0x1" });
        let mut fraction = self.significand << 1;
        text.extend((fraction != 0).then_some(b'.'));
        while fraction != 0 {
            text.push(b"0123456789abcdef"[(fraction >> 60) as usize]);
            fraction <<= 4;
        }
        text.extend_from_slice(if self.exponent < 0 { b"p-" } else { b"p+" });
        push_decimal(text, self.exponent.unsigned_abs());
    }
}

/// Appends a finite number as C's `%.{precision}g` would.
fn push_significant_digits(text: &mut Vec<u8>, value: f64, precision: usize) {
    text.extend(value.is_sign_negative().then_some(b'-'));
    let mut buffer = std::io::Cursor::new([0; 32]);
    write!(buffer, "{:.*e}", precision - 1, value.abs()).expect("17 digits and an exponent fit");
    let scientific = &mut { *buffer.get_ref() }[..buffer.position() as usize];
    let (is_below_one, exponent) = split_sign(&scientific[precision + 2..]);
    let exponent = parse_digits(exponent, 10).expect("Rust writes a decimal exponent") as usize;
    // Moving the first digit over the point brings all digits together.
    scientific[1] = scientific[0];
    let digits = &scientific[1..=precision];
    let significant = digits.iter().rposition(|&digit| digit != b'0').map_or(1, |last| last + 1);
    let push_with_point = |text: &mut Vec<u8>, whole: usize| {
        text.extend_from_slice(&digits[..whole]);
        if significant > whole {
            text.push(b'.');
            text.extend_from_slice(&digits[whole..significant]);
        }
    };
    if is_below_one && exponent <= 4 {
        text.extend_from_slice(&b"0.000"[..=exponent]);
        text.extend_from_slice(&digits[..significant]);
    } else if !is_below_one && exponent < precision {
        push_with_point(text, exponent + 1);
    } else {
        push_with_point(text, 1);
        text.extend_from_slice(if is_below_one { b"e-" } else { b"e+" });
        text.extend((exponent < 10).then_some(b'0'));
        push_decimal(text, exponent as u64);
    }
}
