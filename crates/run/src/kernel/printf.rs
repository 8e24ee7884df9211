//! Turns the records that kernels leave in the `printf` buffer into text (OpenCL C 3.0, section 6.15.14).
//!
//! The buffer's first word counts the words that were reserved after it. A record is the id of a format string and
//! then its arguments, whose sizes the reflection gives.

use std::collections::BTreeMap;

use crate::data::{Number, Scalar};

/// Format strings and `%s` literals by id, each with the sizes of its arguments.
pub(crate) type Formats = BTreeMap<u32, (String, Vec<u32>)>;

/// Widths and precisions are cut to this, so that a format cannot ask for all the memory there is.
const MAX_WIDTH: usize = 4096;

/// Calls `visit` with the format and the text of each record, up to the first that is incomplete.
pub(crate) fn decode(formats: &Formats, mut records: &[u8], visit: &mut dyn FnMut(&str, &str)) {
    while let Some((id, rest)) = records.split_first_chunk() {
        let Some((format, sizes)) = formats.get(&u32::from_le_bytes(*id)) else { break };
        let mut rest = rest;
        let arguments: Option<Vec<_>> =
            sizes.iter().map(|&size| rest.split_off(..(size as usize).next_multiple_of(4))).collect();
        let Some(arguments) = arguments else { break };
        let mut text = Vec::new();
        write_record(&mut text, formats, format, &arguments);
        visit(format, &String::from_utf8_lossy(&text));
        records = rest;
    }
}

fn write_record(text: &mut Vec<u8>, formats: &Formats, mut format: &str, mut arguments: &[&[u8]]) {
    while let Some((plain, rest)) = format.split_once('%') {
        text.extend(plain.bytes());
        format = rest;
        if let Some(rest) = rest.strip_prefix('%') {
            text.push(b'%');
            format = rest;
        } else if let Some((conversion, rest)) = Conversion::parse(rest, &mut arguments)
            && let Some(argument) = arguments.split_off_first()
        {
            conversion.write(text, formats, argument);
            format = rest;
        } else {
            text.push(b'%');
        }
    }
    text.extend(format.bytes());
}

/// `%[flags][width][.precision][vN][length]letter`
struct Conversion<'a> {
    flags: &'a str,
    left: bool,
    width: usize,
    precision: Option<usize>,
    lanes: usize,
    /// The size in bytes that the length modifier names.
    length: Option<usize>,
    letter: char,
}

impl<'a> Conversion<'a> {
    fn parse(mut text: &'a str, arguments: &mut &[&[u8]]) -> Option<(Conversion<'a>, &'a str)> {
        let mut number = |text: &mut &str| match skip(text, "*") {
            true => arguments.split_off_first()?.first_chunk().map(|&bytes| i64::from(i32::from_le_bytes(bytes))),
            false => Some(take_while(text, |it| it.is_ascii_digit()).parse().unwrap_or(0)),
        };
        let flags = take_while(&mut text, |it| "-+ #0".contains(it));
        let width = number(&mut text)?;
        let precision = if skip(&mut text, ".") { usize::try_from(number(&mut text)?).ok() } else { None };
        let lanes = if skip(&mut text, "v") { number(&mut text)?.clamp(1, 16) as usize } else { 1 };
        let lengths = [("hh", 1), ("hl", 4), ("h", 2), ("ll", 8), ("l", 8), ("z", 8), ("t", 8), ("j", 8)];
        let length = lengths.into_iter().find(|(name, _)| skip(&mut text, name)).map(|(_, size)| size);
        let letter = text.chars().next().filter(|&it| "diouxXfFeEgGaAcsp".contains(it))?;
        let (left, width) = (width < 0 || flags.contains('-'), (width.unsigned_abs() as usize).min(MAX_WIDTH));
        let precision = precision.map(|digits| digits.min(MAX_WIDTH));
        Some((Conversion { flags, left, width, precision, lanes, length, letter }, &text[1..]))
    }

    fn write(&self, text: &mut Vec<u8>, formats: &Formats, argument: &[u8]) {
        // A scalar is promoted and fills its argument. A vector's lanes are not, and three may take the room of four.
        let stored = match (self.lanes, self.length) {
            (1, _) => argument.len().min(8),
            (lanes, Some(size))
                if (size * lanes..=(size * lanes.next_power_of_two()).max(4)).contains(&argument.len()) =>
            {
                size
            }
            (lanes, _) => (argument.len() / lanes).checked_ilog2().map_or(0, |power| 1 << power.min(3)),
        };
        for (lane, bytes) in argument.chunks_exact(stored.max(1)).take(self.lanes).enumerate() {
            if lane > 0 {
                text.push(b',');
            }
            let read = |kind, size| Scalar::of_kind(kind, size).map(|scalar| Number::read(scalar, bytes));
            let integer = |kind, size| read(kind, stored.min(size)).and_then(Number::to_integer).unwrap_or(0);
            match self.letter {
                'd' | 'i' => self.write_integer(text, integer('i', self.length.unwrap_or(4))),
                'o' | 'u' | 'x' | 'X' => self.write_integer(text, integer('u', self.length.unwrap_or(4))),
                'p' => self.pad(text, "0x", format!("{:x}", integer('u', 8)).as_bytes(), false),
                'c' => self.pad(text, "", &bytes[..1], false),
                's' => {
                    let string = formats.get(&(integer('u', 4) as u32)).map_or("(null)", |(string, _)| string);
                    let len = string.len().min(self.precision.unwrap_or(usize::MAX));
                    self.pad(text, "", &string.as_bytes()[..len], false);
                }
                _ => self.write_float(text, read('f', stored).map_or(f64::NAN, Number::to_f64)),
            }
        }
    }

    fn sign(&self, negative: bool) -> &'static str {
        ["-", "+", " "]
            .into_iter()
            .find(|&sign| if sign == "-" { negative } else { self.flags.contains(sign) })
            .unwrap_or("")
    }

    fn write_integer(&self, text: &mut Vec<u8>, value: i128) {
        let (magnitude, alternate) = (value.unsigned_abs(), self.flags.contains('#'));
        let digits = self.precision.unwrap_or(1);
        let mut body = match self.letter {
            _ if magnitude == 0 && digits == 0 => String::new(),
            'o' => format!("{magnitude:0digits$o}"),
            'x' => format!("{magnitude:0digits$x}"),
            'X' => format!("{magnitude:0digits$X}"),
            _ => format!("{magnitude:0digits$}"),
        };
        if self.letter == 'o' && alternate && !body.starts_with('0') {
            body.insert(0, '0');
        }
        let prefix = match self.letter {
            'd' | 'i' => self.sign(value < 0),
            'x' if alternate && value != 0 => "0x",
            'X' if alternate && value != 0 => "0X",
            _ => "",
        };
        self.pad(text, prefix, body.as_bytes(), self.precision.is_none());
    }

    fn write_float(&self, text: &mut Vec<u8>, value: f64) {
        let (magnitude, digits, alternate) = (value.abs(), self.precision.unwrap_or(6), self.flags.contains('#'));
        let mut prefix = self.sign(value.is_sign_negative() && !value.is_nan()).to_owned();
        let (mut significand, exponent) = match self.letter.to_ascii_lowercase() {
            _ if !value.is_finite() => (if value.is_nan() { "nan" } else { "inf" }.to_owned(), String::new()),
            'f' => (format!("{magnitude:.digits$}"), String::new()),
            'e' => with_exponent(scientific(magnitude, digits)),
            'g' => shortest(magnitude, digits.max(1), alternate),
            _ => {
                prefix += "0x";
                hexadecimal(magnitude, self.precision)
            }
        };
        if alternate && value.is_finite() && !significand.contains('.') {
            significand.push('.');
        }
        let mut body = significand + &exponent;
        if self.letter.is_ascii_uppercase() {
            (prefix, body) = (prefix.to_uppercase(), body.to_uppercase());
        }
        self.pad(text, &prefix, body.as_bytes(), value.is_finite());
    }

    fn pad(&self, text: &mut Vec<u8>, prefix: &str, body: &[u8], zeros_allowed: bool) {
        let room = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match self.left {
            true => (0, 0, room),
            false if zeros_allowed && self.flags.contains('0') => (0, room, 0),
            false => (room, 0, 0),
        };
        text.extend(" ".repeat(before).bytes().chain(prefix.bytes()).chain("0".repeat(zeros).bytes()));
        text.extend(body.iter().copied().chain(" ".repeat(after).bytes()));
    }
}

fn skip(text: &mut &str, prefix: &str) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

fn take_while<'a>(text: &mut &'a str, test: impl Fn(char) -> bool) -> &'a str {
    let (taken, rest) = text.split_at(text.find(|it| !test(it)).unwrap_or(text.len()));
    *text = rest;
    taken
}

/// A significand with so many digits after its point, and its power of ten.
fn scientific(magnitude: f64, digits: usize) -> (String, i32) {
    let text = format!("{magnitude:.digits$e}");
    let (significand, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (significand.to_owned(), exponent.parse().unwrap_or(0))
}

fn with_exponent((significand, exponent): (String, i32)) -> (String, String) {
    (significand, format!("e{exponent:+03}"))
}

/// `%g`
fn shortest(magnitude: f64, digits: usize, keep_zeros: bool) -> (String, String) {
    let (significand, exponent) = match scientific(magnitude, digits - 1) {
        (_, exponent) if (-4..digits as i32).contains(&exponent) => {
            (format!("{magnitude:.*}", (digits as i32 - 1 - exponent) as usize), String::new())
        }
        form => with_exponent(form),
    };
    match keep_zeros || !significand.contains('.') {
        true => (significand, exponent),
        false => (significand.trim_end_matches('0').trim_end_matches('.').to_owned(), exponent),
    }
}

/// `%a`, without its `0x`.
fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    const DIGITS: usize = 13;
    let (field, fraction) = ((magnitude.to_bits() >> 52) as i32, magnitude.to_bits() & ((1 << 52) - 1));
    let significand = u64::from(field != 0) << 52 | fraction;
    let digits = precision.unwrap_or(DIGITS - (fraction.trailing_zeros() as usize / 4).min(DIGITS));
    let kept = digits.min(DIGITS);
    let rounded = (significand as f64 / 16f64.powi((DIGITS - kept) as i32)).round_ties_even() as u64;
    let mut text = format!("{rounded:0width$x}{}", "0".repeat(digits - kept), width = kept + 1);
    if digits > 0 {
        text.insert(1, '.');
    }
    (text, format!("p{:+}", if magnitude == 0.0 { 0 } else { field.max(1) - 1023 }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(formats: &Formats, records: &[u8]) -> String {
        let mut all = String::new();
        decode(formats, records, &mut |_, text| all += text);
        all
    }

    fn print(format: &str, arguments: &[&[u8]]) -> String {
        let sizes = arguments.iter().map(|bytes| bytes.len() as u32).collect();
        let formats = Formats::from([(7, (format.to_owned(), sizes))]);
        decoded(&formats, &[&7u32.to_le_bytes()[..], &arguments.concat()].concat())
    }

    /// The expected texts are those of the GNU C library.
    #[test]
    fn floats_print_as_in_c() {
        for (format, value, text) in [
            ("%.0f|", 2.5, "2|"),
            ("%#.0f", 2.0, "2."),
            ("%+08.2f", 1.005, "+0001.00"),
            ("%E", 0.0, "0.000000E+00"),
            ("%.2e", 9.996e-100, "1.00e-99"),
            ("%g", 0.0001, "0.0001"),
            ("%g", 0.00001, "1e-05"),
            ("%g", 999999.5, "1e+06"),
            ("%#.3g", 1.0, "1.00"),
            ("%a", 0.0, "0x0p+0"),
            ("%.1a", 1.99, "0x2.0p+0"),
            ("%012A", -0.75, "-0X0001.8P-1"),
            ("%a", 5e-324, "0x0.0000000000001p-1022"),
            ("%05F", f64::NEG_INFINITY, " -INF"),
        ] {
            assert_eq!(print(format, &[&f64::to_le_bytes(value)]), text, "{format}");
        }
    }

    #[test]
    fn integers_print_as_in_c() {
        for (format, value, text) in
            [("%.0d|", 0, "|"), ("%#o", 8, "010"), ("%#x", 0, "0"), ("%06.3d", -5, "  -005"), ("%hd", 65535, "-1")]
        {
            assert_eq!(print(format, &[&i32::to_le_bytes(value)]), text, "{format}");
        }
        assert_eq!(print("%*d|%lu", &[&(-3i32).to_le_bytes(), &[1, 0, 0, 0], &[255; 8]]), "1  |18446744073709551615");
    }

    #[test]
    fn a_record_that_was_cut_short_is_left_out() {
        let formats = Formats::from([(0, ("%d ".to_owned(), vec![4]))]);
        assert_eq!(decoded(&formats, [0, 5, 0].map(u32::to_le_bytes).as_flattened()), "5 ");
    }
}
