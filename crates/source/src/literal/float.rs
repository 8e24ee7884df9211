//! Floating-point literals, rounded once, to nearest with ties to even.

use std::cmp::Ordering;

/// An IEEE 754 binary format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatFormat {
    Half,
    Single,
    Double,
}

impl FloatFormat {
    /// The widths of the exponent and of the stored fraction.
    fn widths(self) -> (u32, u32) {
        match self {
            Self::Half => (5, 10),
            Self::Single => (8, 23),
            Self::Double => (11, 52),
        }
    }

    fn infinity(self) -> u64 {
        let (exponent_width, fraction_width) = self.widths();
        ((1 << exponent_width) - 1) << fraction_width
    }

    /// Encodes `significand * 2^exponent`. On a tie, `excess` tells how the true value compares with that one.
    fn encode(self, significand: u64, exponent: i64, excess: impl FnOnce() -> Ordering) -> u64 {
        if significand == 0 {
            return 0;
        }
        let (exponent_width, fraction_width) = self.widths();
        let biased = exponent + i64::from(significand.ilog2()) + (1 << (exponent_width - 1)) - 1;
        if biased >= (1 << exponent_width) - 1 {
            return self.infinity();
        }
        let normalized = u128::from(significand << significand.leading_zeros());
        let dropped = (i64::from(63 - fraction_width) + (1 - biased).max(0)).min(65);
        let kept = (normalized >> dropped) as u64;
        let rounds_up = match (normalized & ((1 << dropped) - 1)).cmp(&(1 << (dropped - 1))).then_with(excess) {
            Ordering::Equal => kept & 1 == 1,
            order => order.is_gt(),
        };
        // The leading one of `kept`, and any carry out of it, add to the exponent field.
        (((biased - 1).max(0) as u64) << fraction_width) + kept + u64::from(rounds_up)
    }
}

/// A floating-point literal whose type is not yet known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Float<'a> {
    /// The digits with their exponent.
    text: &'a str,
    /// The digits and the point.
    mantissa: &'a str,
    exponent: i64,
    pub hexadecimal: bool,
    /// Whatever follows the number, unchecked.
    pub suffix: &'a [u8],
}

/// A literal's value in some format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rounded {
    pub bits: u64,
    /// It became infinite.
    pub overflowed: bool,
    /// It was not zero, and became zero.
    pub underflowed: bool,
}

impl<'a> Float<'a> {
    pub(super) fn parse(bytes: &'a [u8], radix: u32) -> Result<Self, String> {
        let skip_digits =
            |at: usize, radix| at + bytes[at..].iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count();
        let mut mantissa_end = skip_digits(0, radix);
        if bytes.get(mantissa_end) == Some(&b'.') {
            mantissa_end = skip_digits(mantissa_end + 1, radix);
        }
        if matches!(bytes[..mantissa_end], [] | [b'.']) {
            return Err("this number has no digits".into());
        }
        let (mut end, mut exponent) = (mantissa_end, 0);
        let hexadecimal = radix == 16;
        if bytes.get(end).map(u8::to_ascii_lowercase) == Some(if hexadecimal { b'p' } else { b'e' }) {
            let sign = bytes.get(end + 1).filter(|&&byte| byte == b'+' || byte == b'-');
            let start = end + 1 + usize::from(sign.is_some());
            end = skip_digits(start, 10);
            if end == start {
                return Err("this exponent has no digits".into());
            }
            let size =
                bytes[start..end].iter().fold(0, |size, digit| (size * 10 + i64::from(digit - b'0')).min(1 << 40));
            exponent = if sign == Some(&b'-') { -size } else { size };
        } else if hexadecimal {
            return Err("a hexadecimal float needs an exponent, such as `p0`".into());
        }
        let text = str::from_utf8(&bytes[..end]).expect("digits are ASCII");
        Ok(Self { text, mantissa: &text[..mantissa_end], exponent, hexadecimal, suffix: &bytes[end..] })
    }

    pub fn round(&self, format: FloatFormat) -> Rounded {
        const CHECKED: &str = "the syntax was checked";
        let bits = match format {
            _ if self.hexadecimal => self.round_hexadecimal(format),
            FloatFormat::Double => self.text.parse::<f64>().expect(CHECKED).to_bits(),
            FloatFormat::Single => self.text.parse::<f32>().expect(CHECKED).to_bits().into(),
            FloatFormat::Half => self.round_to_half(self.text.parse().expect(CHECKED)),
        };
        let underflowed = bits == 0 && !self.significant_digits().is_empty();
        Rounded { bits, overflowed: bits == format.infinity(), underflowed }
    }

    fn round_hexadecimal(&self, format: FloatFormat) -> u64 {
        let (whole, fraction) = self.mantissa.split_once('.').unwrap_or((self.mantissa, ""));
        let (mut significand, mut exponent) = (0_u64, self.exponent - 4 * fraction.len() as i64);
        let mut excess = Ordering::Equal;
        for digit in whole.chars().chain(fraction.chars()).filter_map(|digit| digit.to_digit(16)) {
            if significand >> 60 == 0 {
                significand = significand << 4 | u64::from(digit);
            } else {
                exponent += 4;
                excess = excess.then(digit.cmp(&0));
            }
        }
        format.encode(significand, exponent, || excess)
    }

    /// The nearest double decides, unless it lies midway between two halves: then the digits do.
    fn round_to_half(&self, nearest: f64) -> u64 {
        let bits = nearest.to_bits();
        FloatFormat::Half.encode(bits & ((1 << 52) - 1) | 1 << 52, (bits >> 52) as i64 - 1075, || {
            // A tie is a multiple of 2^-25, so this is exact; and no tie is close to a power of ten.
            let tie = format!("{nearest:.25}").replace('.', "");
            self.significant_digits().as_str().cmp(tie.trim_matches('0'))
        })
    }

    fn significant_digits(&self) -> String {
        self.mantissa.trim_matches(['0', '.']).replace('.', "")
    }
}
