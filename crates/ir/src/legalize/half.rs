//! Halves as floats and as bits in a word, exactly. The device's own packing may truncate or flush denormals.

use super::pair::{bit, scale};
use crate::fold::math::{F_ABS, ROUND_EVEN};
use crate::{Builder, Intrinsic, Op, Type, Value};

// The bits of floats.
const SIGN: u64 = 0x8000_0000;
const INFINITY: u64 = 0x7F80_0000;
const QUIET: u64 = 0x0040_0000;
/// 2^-14, the smallest normal half, and 2^16, the first power that is too large.
const SMALLEST_NORMAL: u64 = 0x3880_0000;
const TOO_LARGE: u64 = 0x4780_0000;
/// How many more bits a float's fraction has, and how much larger its exponent's bias is.
const EXTRA_BITS: u64 = 13;
const EXTRA_BIAS: u64 = 112;
/// The reciprocal of the smallest denormal half.
const STEPS: f64 = 16_777_216.0;

/// An instruction of `GLSL.std.450` whose result has its argument's type.
pub(super) fn glsl(b: &mut Builder, opcode: u16, value: Value) -> Value {
    b.intrinsic(Intrinsic::glsl(opcode), b.type_of(value), &[value])
}

fn cast(b: &mut Builder, scalar: Type, value: Value) -> Value {
    b.bitcast(b.type_of(value).with_scalar(scalar), value)
}

/// Applies operations with constants, one after another.
fn apply(b: &mut Builder, value: Value, steps: &[(Op, u64)]) -> Value {
    steps.iter().fold(value, |value, &(op, constant)| b.binary_with(op, value, constant))
}

/// Of three values, the one for a magnitude below `normal`, below `special`, or neither; then with a sign.
fn by_range(b: &mut Builder, magnitude: Value, [normal, special]: [u64; 2], choices: [Value; 3], sign: Value) -> Value {
    let (is_tiny, is_finite) =
        (b.compare_with(Op::ULt, magnitude, normal), b.compare_with(Op::ULt, magnitude, special));
    let larger = b.select(is_finite, choices[1], choices[2]);
    let chosen = b.select(is_tiny, choices[0], larger);
    b.binary(Op::Or, chosen, sign)
}

/// The magnitude and the sign of a float, as bits, and its size in units of the smallest half.
fn take_apart(b: &mut Builder, float: Value) -> (Value, Value, Value) {
    let bits = cast(b, Type::U32, float);
    let magnitude = b.binary_with(Op::And, bits, !SIGN);
    let positive = cast(b, Type::F32, magnitude);
    (magnitude, b.binary_with(Op::And, bits, SIGN), scale(b, positive, STEPS))
}

/// The float for the half in the low bits of a word.
pub(super) fn decode(b: &mut Builder, word: Value) -> Value {
    let (magnitude, sign) = (b.binary_with(Op::And, word, 0x7FFF), apply(b, word, &[(Op::Shl, 16), (Op::And, SIGN)]));
    let steps = b.emit(Op::UToF, b.type_of(word).with_scalar(Type::F32), &[magnitude]);
    let (tiny, moved) = (scale(b, steps, 1.0 / STEPS), b.binary_with(Op::Shl, magnitude, EXTRA_BITS));
    let choices = [
        cast(b, Type::U32, tiny),
        b.binary_with(Op::IAdd, moved, EXTRA_BIAS << 23),
        b.binary_with(Op::Or, moved, INFINITY),
    ];
    let bits = by_range(b, magnitude, [0x400, 0x7C00], choices, sign);
    cast(b, Type::F32, bits)
}

/// The bits of a float that is a half.
pub(super) fn encode(b: &mut Builder, float: Value) -> Value {
    let (magnitude, sign, steps) = take_apart(b, float);
    let moved = b.binary_with(Op::LShr, magnitude, EXTRA_BITS);
    let tiny = b.emit(Op::FToU, b.type_of(magnitude), &[steps]);
    let choices = [tiny, b.binary_with(Op::ISub, moved, EXTRA_BIAS << 10), b.binary_with(Op::And, moved, 0x7FFF)];
    let sign = b.binary_with(Op::LShr, sign, 16);
    by_range(b, magnitude, [SMALLEST_NORMAL, TOO_LARGE], choices, sign)
}

/// The nearest half to a float, with ties to even, as a float.
pub(super) fn round(b: &mut Builder, float: Value) -> Value {
    let (magnitude, sign, steps) = take_apart(b, float);
    let whole_steps = glsl(b, ROUND_EVEN, steps);
    let tiny = scale(b, whole_steps, 1.0 / STEPS);
    let dropped = (1 << EXTRA_BITS) - 1;
    let is_odd = apply(b, magnitude, &[(Op::LShr, EXTRA_BITS), (Op::And, 1)]);
    let biased = b.binary(Op::IAdd, magnitude, is_odd);
    let normal = apply(b, biased, &[(Op::IAdd, dropped >> 1), (Op::And, !dropped)]);
    let word = b.type_of(magnitude);
    let (is_number, infinity) = (b.compare_with(Op::ULe, magnitude, INFINITY), b.number(word, INFINITY));
    let nan = apply(b, magnitude, &[(Op::Or, QUIET), (Op::And, !dropped)]);
    let choices = [cast(b, Type::U32, tiny), normal, b.select(is_number, infinity, nan)];
    let bits = by_range(b, magnitude, [SMALLEST_NORMAL, TOO_LARGE - (1 << (EXTRA_BITS - 1))], choices, sign);
    cast(b, Type::F32, bits)
}

/// A float that rounds to the same half as a double does: the neighbour whose last bit is set, if it is inexact.
pub(super) fn narrow_double(b: &mut Builder, double: Value) -> Value {
    let ty = b.type_of(double);
    let near = b.emit(Op::FConvert, ty.with_scalar(Type::F32), &[double]);
    let back = b.emit(Op::FConvert, ty, &[near]);
    let (exact, rounded) = (glsl(b, F_ABS, double), glsl(b, F_ABS, back));
    let (is_beyond, is_inexact) = (b.compare(Op::FLt, exact, rounded), b.compare(Op::FNe, exact, rounded));
    let (bits, excess, sticky) = (cast(b, Type::U32, near), bit(b, is_beyond), bit(b, is_inexact));
    let truncated = b.binary(Op::ISub, bits, excess);
    let odd = b.binary(Op::Or, truncated, sticky);
    cast(b, Type::F32, odd)
}
