//! Arithmetic on scalar constants.
//!
//! An integer is held in 64 bits, extended as its signedness says. A float of any width is held as the bits of the
//! `f64` with the same value. One operation in `f64`, rounded again to a narrower type, is correctly rounded.

use tephrite_ir as ir;

use crate::tree::{BinaryOp, UnaryOp};
use crate::types::Scalar;

/// Cuts an integer to its type.
#[inline]
pub(crate) fn wrap(scalar: Scalar, bits: u64) -> u64 {
    let unused = 64 - scalar.bits();
    if scalar.is_signed() { ((bits << unused) as i64 >> unused) as u64 } else { bits << unused >> unused }
}

/// The mathematical value of an integer.
pub(crate) fn integer_value(scalar: Scalar, bits: u64) -> i128 {
    if scalar.is_signed() { (bits as i64).into() } else { bits.into() }
}

/// Rounds to a floating-point type.
pub(crate) fn round(scalar: Scalar, value: f64) -> u64 {
    match scalar {
        Scalar::Double => value.to_bits(),
        _ => decode(scalar, encode(scalar, value.to_bits())),
    }
}

/// The bits that a constant has in memory.
#[inline]
pub(crate) fn encode(scalar: Scalar, bits: u64) -> u64 {
    match scalar {
        Scalar::Half => ir::Type::F16.encode_float(f64::from_bits(bits)),
        Scalar::Float => (f64::from_bits(bits) as f32).to_bits().into(),
        _ => bits & u64::MAX >> (64 - scalar.bits()),
    }
}

/// The constant that has these bits in memory.
pub(crate) fn decode(scalar: Scalar, bits: u64) -> u64 {
    match scalar {
        Scalar::Half => ir::Type::F16.decode_float(bits).to_bits(),
        Scalar::Float => f64::from(f32::from_bits(bits as u32)).to_bits(),
        _ => wrap(scalar, bits),
    }
}

#[inline]
pub(crate) fn is_true(scalar: Scalar, bits: u64) -> bool {
    if scalar.is_float() { f64::from_bits(bits) != 0.0 } else { bits != 0 }
}

/// C's conversion. A float that is out of an integer's range gives the nearest end of it.
#[inline]
pub(crate) fn convert(from: Scalar, to: Scalar, bits: u64) -> u64 {
    match (from.is_float(), to.is_float()) {
        _ if to == Scalar::Bool => is_true(from, bits).into(),
        (false, false) => wrap(to, bits),
        (true, true) => round(to, f64::from_bits(bits)),
        (false, true) if to == Scalar::Float => f64::from(integer_value(from, bits) as f32).to_bits(),
        (false, true) => round(to, integer_value(from, bits) as f64),
        (true, false) => {
            let count = 1_i128 << to.bits();
            let lowest = if to.is_signed() { -count / 2 } else { 0 };
            (f64::from_bits(bits) as i128).clamp(lowest, lowest + count - 1) as u64
        }
    }
}

/// `Not` gives 0 or 1.
pub(crate) fn unary(op: UnaryOp, scalar: Scalar, bits: u64) -> u64 {
    match op {
        UnaryOp::Negate if scalar.is_float() => bits ^ 1 << 63,
        UnaryOp::Negate => wrap(scalar, bits.wrapping_neg()),
        UnaryOp::Complement => wrap(scalar, !bits),
        UnaryOp::Not => (!is_true(scalar, bits)).into(),
    }
}

/// An operation on operands of type `scalar`. Truth is 1. An integer division by zero gives nothing.
pub(crate) fn binary(op: BinaryOp, scalar: Scalar, left: u64, right: u64) -> Option<u64> {
    if op.gives_truth() {
        return Some(compare(op, scalar, left, right).into());
    }
    if scalar.is_float() {
        let (left, right) = (f64::from_bits(left), f64::from_bits(right));
        let result = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Subtract => left - right,
            BinaryOp::Multiply => left * right,
            _ => left / right,
        };
        // Hosts differ in the NaNs that they make.
        return Some(round(scalar, if result.is_nan() { f64::NAN } else { result }));
    }
    let count = right as u32 & (scalar.bits() - 1);
    let result = match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Subtract => left.wrapping_sub(right),
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide => integer_value(scalar, left).checked_div(integer_value(scalar, right))? as u64,
        BinaryOp::Remainder => integer_value(scalar, left).checked_rem(integer_value(scalar, right))? as u64,
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitOr => left | right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::ShiftLeft => left << count,
        _ => (integer_value(scalar, left) >> count) as u64,
    };
    Some(wrap(scalar, result))
}

fn compare(op: BinaryOp, scalar: Scalar, left: u64, right: u64) -> bool {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let order = if scalar.is_float() {
        f64::from_bits(left).partial_cmp(&f64::from_bits(right))
    } else {
        Some(integer_value(scalar, left).cmp(&integer_value(scalar, right)))
    };
    match op {
        BinaryOp::Equal => order == Some(Equal),
        BinaryOp::NotEqual => order != Some(Equal),
        BinaryOp::Less => order == Some(Less),
        BinaryOp::Greater => order == Some(Greater),
        BinaryOp::LessEqual => matches!(order, Some(Less | Equal)),
        BinaryOp::GreaterEqual => matches!(order, Some(Greater | Equal)),
        BinaryOp::LogicalAnd => is_true(scalar, left) && is_true(scalar, right),
        _ => is_true(scalar, left) || is_true(scalar, right),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_rounds_once_on_its_way_to_float() {
        let just_over_a_tie = (1 << 60) + (1 << 36) + 1;
        assert_eq!(encode(Scalar::Float, convert(Scalar::Long, Scalar::Float, just_over_a_tie)), 0x5d80_0001);
    }
}
