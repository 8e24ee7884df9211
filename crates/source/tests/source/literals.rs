use tephrite_source::literal::FloatFormat::{self, Double, Half, Single};
use tephrite_source::literal::{Encoding, Number, Rounded, parse_character, parse_number, parse_string, quote};

fn round(text: &str, format: FloatFormat) -> Rounded {
    match parse_number(text.as_bytes()) {
        Ok(Number::Float(float)) => float.round(format),
        other => panic!("{text} gives {other:?}"),
    }
}

#[test]
fn integers() {
    for (text, value, unsigned, longs) in [
        ("0", 0, false, 0),
        ("017u", 15, true, 0),
        ("0XffLLU", 255, true, 2),
        ("0b101l", 5, false, 1),
        ("18446744073709551615", u64::MAX, false, 0),
    ] {
        let Ok(Number::Integer(integer)) = parse_number(text.as_bytes()) else { panic!("{text}") };
        let suffix = integer.c_suffix().unwrap();
        assert_eq!((integer.value, suffix.unsigned, suffix.longs), (value, unsigned, longs));
    }
    for text in ["08", "0b2", "0x", "18446744073709551616", "1e", "1e+", "0x1.0", "0x.p1"] {
        assert!(parse_number(text.as_bytes()).is_err(), "{text}");
    }
}

#[test]
fn floats_are_rounded_once() {
    let cases = [
        ("09.5f", Single, 0x4118_0000),
        ("1.00000005960464477539062500001", Single, 0x3f80_0001),
        ("1.000000059604644775390625", Single, 0x3f80_0000),
        ("0x1.000001p0", Single, 0x3f80_0000),
        ("0x1.00000100000000000000001p0", Single, 0x3f80_0001),
        ("0x1.000003p0", Single, 0x3f80_0002),
        ("0x1p-149", Single, 1),
        ("0x1.8p-150", Single, 1),
        ("0x0.ffffffp-126", Single, 0x0080_0000),
        ("0x1.fffffffffffffp1023", Double, f64::MAX.to_bits()),
        ("0x.8p-1073", Double, 1),
        ("0x100000000000000000000p-80", Double, 1_f64.to_bits()),
        ("1.00048828125", Half, 0x3c00),
        ("1.000488281250000000000000001", Half, 0x3c01),
        ("1.001464843749999999999999999", Half, 0x3c01),
        ("65519.99999999999999999999", Half, 0x7bff),
        ("2.98023223876953125000000001e-8", Half, 1),
        ("0.0", Half, 0),
    ];
    for (text, format, bits) in cases {
        assert_eq!(round(text, format), Rounded { bits, overflowed: false, underflowed: false }, "{text}");
    }
    for (text, format) in
        [("65520.", Half), ("1e999", Half), ("0x1.ffffffp127", Single), ("0x1p99999999999999999999", Double)]
    {
        assert!(round(text, format).overflowed, "{text}");
    }
    for (text, format) in [("0x1p-150", Single), ("1e-999", Half), ("0x1p-99999999999999999999", Double)] {
        assert!(round(text, format).underflowed, "{text}");
    }
}

#[test]
fn every_half_reads_back() {
    for bits in 0..0x7c00_u64 {
        let (exponent, fraction) = ((bits >> 10) as i32, (bits & 0x3ff) as f64);
        let value =
            if exponent == 0 { fraction * 2_f64.powi(-24) } else { (1024.0 + fraction) * 2_f64.powi(exponent - 25) };
        assert_eq!(round(&format!("{value:e}"), Half).bits, bits);
    }
}

#[test]
fn characters_and_strings() {
    for (text, value) in [("'a'", 97), (r"'\n'", 10), (r"'\xff'", -1), (r"'\0'", 0), ("'ab'", 0x6162), ("L'é'", 0xe9)]
    {
        assert_eq!(parse_character(text.as_bytes()).unwrap().value, value, "{text}");
    }
    for text in ["''", r"'\x100'", r"'\x'", r"'\u12'", "L'ab'"] {
        assert!(parse_character(text.as_bytes()).is_err(), "{text}");
    }
    let mut bytes = Vec::new();
    assert_eq!(parse_string(br#""a\1012\u00e9\"""#, &mut bytes), Ok(Encoding::Narrow));
    assert_eq!(parse_string(quote("\\\n1???").as_bytes(), &mut bytes), Ok(Encoding::Narrow));
    assert_eq!(parse_string(br#"u"a""#, &mut bytes), Ok(Encoding::Utf16));
    assert_eq!(bytes, "aA2é\"\\\n1???a\0".as_bytes());
}
