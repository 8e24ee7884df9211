//! OpenCL C's scalar types, and numbers of those types as text and as bytes.

use std::fmt;

use crate::error::{Error, Result};

/// A scalar type, by its name in OpenCL C.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Scalar {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

impl Scalar {
    /// Every type, in the order of declaration.
    pub const ALL: [Scalar; 11] = {
        use Scalar::*;
        [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Half, Float, Double]
    };

    /// The name in OpenCL C.
    pub fn name(self) -> &'static str {
        ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"][self as usize]
    }

    /// The type with this name.
    pub fn from_name(name: &str) -> Option<Scalar> {
        Scalar::ALL.into_iter().find(|scalar| scalar.name() == name)
    }

    /// The size in bytes.
    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8][self as usize]
    }

    /// NumPy's letter for the type: `i`, `u` or `f`.
    pub fn kind(self) -> char {
        b"iuiuiuiufff"[self as usize].into()
    }

    /// The type with this [`kind`](Self::kind) and size.
    pub fn of_kind(kind: char, size: usize) -> Option<Scalar> {
        Scalar::ALL.into_iter().find(|scalar| scalar.kind() == kind && scalar.size() == size)
    }

    /// Whether it is `half`, `float` or `double`.
    pub fn is_float(self) -> bool {
        self.kind() == 'f'
    }

    /// The bits that a value has.
    pub(crate) fn mask(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size())
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A value of a scalar type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Number {
    /// The type.
    pub scalar: Scalar,
    /// The value's bits, extended with zeros.
    pub bits: u64,
}

impl Number {
    /// The number at the start of `bytes`, little-endian.
    pub fn read(scalar: Scalar, bytes: &[u8]) -> Number {
        // A copy of a fixed size is one instruction, and any other a call.
        let bits = match *bytes {
            [a, ..] if scalar.size() == 1 => a.into(),
            [a, b, ..] if scalar.size() == 2 => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d, ..] if scalar.size() == 4 => u32::from_le_bytes([a, b, c, d]).into(),
            _ => u64::from_le_bytes(*bytes.first_chunk().expect("the bytes hold the number")),
        };
        Number { scalar, bits }
    }

    /// Puts the number at the start of `bytes`, little-endian.
    pub fn write(self, bytes: &mut [u8]) {
        match self.scalar.size() {
            1 => bytes[0] = self.bits as u8,
            2 => bytes[..2].copy_from_slice(&(self.bits as u16).to_le_bytes()),
            4 => bytes[..4].copy_from_slice(&(self.bits as u32).to_le_bytes()),
            _ => bytes[..8].copy_from_slice(&self.bits.to_le_bytes()),
        }
    }

    /// Reads a number as C writes it, or `inf`, `nan`, `true` or `false`. Integers must fit the type.
    pub fn parse(scalar: Scalar, text: &str) -> Result<Number> {
        let wrong = || Error::Argument(format!("`{text}` is not a number of type {scalar}"));
        let (negative, digits) = match text.strip_prefix('-') {
            Some(digits) => (true, digits),
            None => (false, text.strip_prefix('+').unwrap_or(text)),
        };
        let hexadecimal = digits.strip_prefix("0x").or(digits.strip_prefix("0X"));
        if digits.starts_with(['-', '+']) || hexadecimal.is_some_and(|digits| digits.starts_with(['-', '+'])) {
            return Err(wrong());
        }
        if scalar.is_float() {
            let digits = digits.strip_suffix('f').filter(|_| digits != "inf").unwrap_or(digits);
            let magnitude = match digits.strip_prefix("0x") {
                Some(digits) => parse_hexadecimal_float(digits),
                None if scalar == Scalar::Float => digits.parse::<f32>().ok().map(f64::from),
                None => digits.parse().ok(),
            };
            let magnitude = magnitude.ok_or_else(wrong)?;
            let number = Number::from_f64(scalar, if negative { -magnitude } else { magnitude });
            if number.to_f64().is_infinite() && !digits.starts_with(['i', 'I']) {
                return Err(Error::Argument(format!("{text} does not fit in type {scalar}")));
            }
            return Ok(number);
        }
        let magnitude = match (hexadecimal, text) {
            (_, "true" | "false") => Ok(i128::from(text == "true")),
            (Some(digits), _) => i128::from_str_radix(digits, 16),
            (None, _) => digits.parse(),
        };
        let magnitude = magnitude.map_err(|_| wrong())?;
        // A hexadecimal number may give the bits of a negative one.
        if hexadecimal.is_some() && !negative && magnitude <= scalar.mask().into() {
            return Ok(Number { scalar, bits: magnitude as u64 });
        }
        Number::from_integer(scalar, if negative { -magnitude } else { magnitude })
    }

    /// The nearest value of a floating-point type.
    pub(crate) fn from_f64(scalar: Scalar, value: f64) -> Number {
        let bits = match scalar {
            Scalar::Half => half_bits(value).into(),
            Scalar::Float => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        Number { scalar, bits }
    }

    pub(crate) fn from_integer(scalar: Scalar, value: i128) -> Result<Number> {
        if scalar.is_float() {
            return Ok(Number::from_f64(scalar, value as f64));
        }
        let number = Number { scalar, bits: value as u64 & scalar.mask() };
        if number.to_integer() != Some(value) {
            return Err(Error::Argument(format!("{value} does not fit in type {scalar}")));
        }
        Ok(number)
    }

    /// The same value in another type. It may be rounded to a floating-point type, but never to an integer.
    pub fn convert(self, scalar: Scalar) -> Result<Number> {
        if scalar == self.scalar {
            return Ok(self);
        }
        let value = self.to_f64();
        match self.to_integer() {
            Some(_) if scalar.is_float() => Ok(Number::from_f64(scalar, value)),
            Some(integer) => Number::from_integer(scalar, integer),
            None if scalar.is_float() => Ok(Number::from_f64(scalar, value)),
            None if value.fract() == 0.0 => Number::from_integer(scalar, value as i128),
            None => Err(Error::Argument(format!("{self} is not a number of type {scalar}"))),
        }
    }

    /// The value, if the type is an integer type.
    pub fn to_integer(self) -> Option<i128> {
        let unused = 64 - 8 * self.scalar.size();
        match self.scalar.kind() {
            'i' => Some((((self.bits << unused) as i64) >> unused).into()),
            'u' => Some(self.bits.into()),
            _ => None,
        }
    }

    /// The value, rounded if it is a large integer.
    pub fn to_f64(self) -> f64 {
        match (self.to_integer(), self.scalar) {
            (Some(_), Scalar::Ulong) => self.bits as f64,
            (Some(integer), _) => integer as i64 as f64,
            (None, Scalar::Half) => half_value(self.bits as u16),
            (None, Scalar::Float) => f32::from_bits(self.bits as u32).into(),
            (None, _) => f64::from_bits(self.bits),
        }
    }
}

impl fmt::Display for Number {
    /// Text that [`Number::parse`] reads back to the same value.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_integer() {
            Some(integer) => write!(f, "{integer}"),
            None if self.to_f64().is_nan() => f.write_str("nan"),
            None if self.scalar == Scalar::Double => write!(f, "{:?}", self.to_f64()),
            None => write!(f, "{:?}", self.to_f64() as f32),
        }
    }
}

/// Reads `1.8p3`. Digits beyond those that a double holds are refused.
fn parse_hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok().filter(|value| value >> 53 == 0)?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * i32::try_from(fraction.len()).ok()?;
    // Two steps, so that the scale of a subnormal number is not rounded to zero on its own.
    Some(significand as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

const HALF_INFINITY: u16 = 0x7C00;

fn half_value(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 0x3FF));
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

fn half_bits(value: f64) -> u16 {
    let sign = u16::from(value.is_sign_negative()) << 15;
    if value.is_nan() {
        return sign | HALF_INFINITY | 0x200;
    }
    let exponent = ((value.to_bits() >> 52 & 0x7FF) as i32 - 1023).clamp(-14, 16);
    let steps = (value.abs() * 2f64.powi(10 - exponent)).round_ties_even().min(2048.0) as u16;
    // The leading one of `steps` adds one to the exponent's field, and rounding up to 2048 adds two.
    sign | (((exponent + 14) << 10) as u16 + steps).min(HALF_INFINITY)
}
