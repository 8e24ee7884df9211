//! Numbers of every type, in both directions.

use crate::peer;
use fastrand::Rng;
use tephrite_spirv::{AssemblyOptions, DisassemblyOptions, assemble};

/// Declarations, with their widths.
const COMMON_TYPES: &[(&str, u32)] = &[
    ("OpTypeInt 8 0", 8),
    ("OpTypeInt 8 1", 8),
    ("OpTypeInt 16 0", 16),
    ("OpTypeInt 16 1", 16),
    ("OpTypeInt 32 0", 32),
    ("OpTypeInt 32 1", 32),
    ("OpTypeInt 48 1", 48),
    ("OpTypeInt 64 0", 64),
    ("OpTypeInt 64 1", 64),
    ("OpTypeFloat 16", 16),
    ("OpTypeFloat 16 BFloat16KHR", 16),
    ("OpTypeFloat 32", 32),
    ("OpTypeFloat 64", 64),
];

const SMALL_FLOATS: &[(&str, u32)] = &[
    ("OpTypeFloat 8 Float8E4M3EXT", 8),
    ("OpTypeFloat 8 Float8E5M2EXT", 8),
    ("OpTypeFloat 8 Float8UnsignedE8M0EXT", 8),
    ("OpTypeFloat 8 MXInt8EXT", 8),
    ("OpTypeFloat 6 Float6E2M3EXT", 6),
    ("OpTypeFloat 6 Float6E3M2EXT", 6),
    ("OpTypeFloat 4 Float4E2M1EXT", 4),
];

/// Constants with every pattern of a narrow type's bits, or with a sample that favours zeros, ones and NaNs.
fn constants(declaration: &str, bits: u32, random: &mut Rng) -> Vec<u32> {
    let mut text = format!("%t = {declaration}\n");
    for index in 0..if bits <= 8 { 1 << bits } else { 4000 } {
        let (pattern, shift) = (random.u64(..), random.u32(..64));
        let shapes = [pattern, pattern >> shift, !(pattern >> shift), pattern << shift, (pattern >> shift) ^ (1 << 62)];
        let top = if bits <= 8 { index << (64 - bits) } else { random.choice(shapes).unwrap() };
        let value = if declaration.ends_with(" 1") { (top as i64 >> (64 - bits)) as u64 } else { top >> (64 - bits) };
        let high = if bits > 32 { format!("!{}", value >> 32) } else { String::new() };
        text += &format!("%c{index} = OpConstant %t !{} {high}\n", value as u32);
    }
    peer::ours(&text)
}

#[test]
fn any_bits_are_printed_as_by_the_peer_and_make_a_round_trip() {
    for seed in peer::cases(1) {
        for &(declaration, bits) in COMMON_TYPES.iter().chain(SMALL_FLOATS) {
            let module = constants(declaration, bits, &mut Rng::with_seed(seed));
            peer::disassemble_alike(&module, &DisassemblyOptions::default()).unwrap();
            peer::round_trip(&module);
        }
    }
}

#[test]
fn types_without_a_syntax_make_a_round_trip() {
    peer::round_trip(&peer::ours(
        "%t = OpTypeInt 96 0 %c = OpConstant %t !1 !2 !3 %f = OpTypeFloat 24 %d = OpConstant %f !5",
    ));
}

const EDGES: &str = "0 -0 +1 --1 -+1 - 1- 007 08 0x 0X1f -0x80 +0x80 0x80 0xff 0x100 127 128 -128 -129 255 256 65535 65536 \
    0x80000000 2147483648 -2147483649 4294967296 18446744073709551615 18446744073709551616 -9223372036854775808 \
    -9223372036854775809 0xffffffffffffffff 1. .5 . 1e 1e+ 1E3 1e-50 1e39 1e309 1e-400 65504 65535.9 1.5f inf nan -inf \
    0x1p 0x1P3 0x1.8 0xp0 0x.p0 0x1p+128 0x1.8p+128 0x1p+129 0x1p-149 0x1p-150 -0x0p+999 0x1.fffffffffp+127 0x1p+16 \
    0x1p-99999999999999999999 0x1p99999999999999999999 0x1.2.3p0 0x1p+-1 3.4028235e38 3.4028236e38 \"1\" %1";

#[test]
fn edges_are_read_or_refused_as_by_the_peer() {
    for declaration in ["OpTypeInt 8 0", "OpTypeInt 8 1", "OpTypeInt 32 1", "OpTypeInt 64 0", "OpTypeInt 64 1"]
        .into_iter()
        .chain(["OpTypeFloat 16", "OpTypeFloat 32", "OpTypeFloat 64"])
    {
        for literal in EDGES.split_whitespace() {
            peer::assemble_alike(
                format!("%t = {declaration}\n%c = OpConstant %t {literal}"),
                &AssemblyOptions::default(),
            );
        }
    }
}

#[test]
fn random_floats_are_rounded_as_by_the_peer() {
    for seed in peer::cases(1) {
        let mut random = Rng::with_seed(seed);
        for &(declaration, bits) in COMMON_TYPES.iter().filter(|row| row.0.contains("Float")) {
            let mut text = format!("%t = {declaration}\n");
            let reach = if bits == 64 { 1100 } else { 160 };
            for index in 0..3000 {
                let (base, length) = (random.choice([10, 16]).unwrap(), random.usize(1..24));
                let mut digits: String = (0..length).map(|_| random.digit(base)).collect();
                digits.insert(random.usize(..=length), '.');
                let (sign, exponent) =
                    (random.choice(["", "-"]).unwrap(), random.i32(-reach..reach) >> random.u32(..4));
                let literal =
                    if base == 16 { format!("0x{digits}p{exponent}") } else { format!("{digits}e{}", exponent / 3) };
                let line = format!("%c{index} = OpConstant %t {sign}{literal}\n");
                if assemble(format!("%t = {declaration}\n{line}"), &AssemblyOptions::default()).is_ok() {
                    text += &line;
                }
            }
            assert!(text.lines().count() > 2000);
            peer::assemble_alike(text, &AssemblyOptions::default()).unwrap();
        }
    }
}

#[test]
fn small_floats_are_read_from_decimal() {
    let bits = |declaration: &str, literal: &str| {
        let text = format!("%t = OpTypeFloat {declaration} %c = OpConstant %t {literal}");
        assemble(text, &AssemblyOptions::default()).ok().map(|module| module[module.len() - 1])
    };
    for (declaration, literal, expected) in [
        ("8 Float8E4M3EXT", "256", Some(0x78)),
        ("8 Float8E4M3EXT", "-448", Some(0xfe)),
        ("8 Float8E4M3EXT", "449", None),
        ("8 Float8E5M2EXT", "57344", Some(0x7b)),
        ("8 Float8E5M2EXT", "65536", None),
        ("6 Float6E2M3EXT", "7.5", Some(0x1f)),
        ("6 Float6E3M2EXT", "-0.0625", Some(0x21)),
        ("4 Float4E2M1EXT", "4", Some(6)),
        ("4 Float4E2M1EXT", "0.5", Some(1)),
        ("8 Float8UnsignedE8M0EXT", "0.25", Some(125)),
        ("8 Float8UnsignedE8M0EXT", "3", None),
        ("8 MXInt8EXT", "-0.5", Some(0xe0)),
        ("8 MXInt8EXT", "0.001", None),
    ] {
        assert_eq!(bits(declaration, literal), expected, "{literal} as {declaration}");
    }
}
