//! Rules for integer arithmetic, and for the bitwise operations on integers and booleans.

use super::evaluate::sign_extend;
use super::logic::match_flags;
use super::{evaluate_lane, mask};
use crate::{Builder, Op, Type, Value};

#[inline]
pub(super) fn binary(b: &mut Builder, op: Op, ty: Type, x: Value, y: Value) -> Option<Value> {
    let simpler = if y.is_constant() {
        let constant = b.splat_bits(y).or(b.is_undefined(y).then_some(0))?;
        with_constant(b, op, ty, x, constant)
    } else if x.is_constant() {
        from_constant(b, op, ty, b.splat_bits(x)?, y)
    } else {
        of_values(b, op, ty, x, y)
    }?;
    Some(b.bitcast(ty, simpler))
}

/// The result may differ from `ty` in signedness, as for the next two.
fn with_constant(b: &mut Builder, op: Op, ty: Type, x: Value, constant: u64) -> Option<Value> {
    let ones = mask(ty);
    Some(match (op, constant) {
        (Op::IAdd | Op::ISub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr | Op::UMax, 0) => x,
        (Op::IMul | Op::And | Op::UMin | Op::UMulHigh | Op::SMulHigh, 0) | (Op::SRem, 1) => b.zero(ty),
        (Op::IMul | Op::SDiv, 1) => x,
        (Op::Or, _) if constant == ones => b.number(ty, ones),
        (Op::Xor, _) if constant == ones => b.unary(Op::Not, x),
        (Op::IMul, _) if constant == ones => b.unary(Op::INeg, x),
        (Op::ISub, _) => b.binary_with(Op::IAdd, x, constant.wrapping_neg()),
        (Op::UDiv, _) if constant.is_power_of_two() => b.binary_with(Op::LShr, x, constant.trailing_zeros().into()),
        (Op::URem, _) if constant.is_power_of_two() => b.binary_with(Op::And, x, constant - 1),
        (Op::UDiv, _) if possible_bits(b, x) < constant => b.zero(ty),
        (Op::URem, _) if possible_bits(b, x) < constant => x,
        (Op::UMin, _) if possible_bits(b, x) <= constant => x,
        (Op::SDiv | Op::SRem, _) if sign_extend(ty, constant) > 0 && possible_bits(b, x) <= ones >> 1 => {
            let unsigned = if op == Op::SDiv { Op::UDiv } else { Op::URem };
            (!b.type_of(x).is_signed()).then(|| b.binary_with(unsigned, x, constant))?
        }
        (Op::And, _) => return and(b, ty, x, constant),
        (Op::Shl | Op::LShr | Op::AShr, _) if constant < ty.bits().into() => return shift(b, op, ty, x, constant),
        (Op::IAdd | Op::IMul | Op::Or | Op::Xor, _) => return reassociate(b, op, ty, x, constant),
        _ => return None,
    })
}

fn from_constant(b: &mut Builder, op: Op, ty: Type, constant: u64, y: Value) -> Option<Value> {
    match (op, constant) {
        (Op::ISub, 0) => Some(b.unary(Op::INeg, y)),
        (Op::Shl | Op::LShr | Op::AShr | Op::UDiv | Op::SDiv | Op::URem | Op::SRem, 0) => Some(b.zero(ty)),
        _ => None,
    }
}

#[inline]
fn of_values(b: &mut Builder, op: Op, ty: Type, x: Value, y: Value) -> Option<Value> {
    match op {
        Op::ISub | Op::Xor if x == y => Some(b.zero(ty)),
        Op::And | Op::Or | Op::UMin | Op::UMax | Op::SMin | Op::SMax if x == y => Some(x),
        Op::IAdd => b.match_unary(y, Op::INeg).map(|y| b.binary(Op::ISub, x, y)),
        // A 64-bit division takes hundreds of instructions, and programs often want both of its results.
        Op::URem if ty.bits() == 64 => {
            let quotient = b.emit(Op::UDiv, ty, &[x, y]);
            let multiple = b.binary(Op::IMul, quotient, y);
            Some(b.binary(Op::ISub, x, multiple))
        }
        Op::ISub => match b.match_op(x, Op::IAdd) {
            Some([same, rest] | [rest, same]) if same == y => Some(rest),
            _ => b.match_unary(y, Op::INeg).map(|y| b.binary(Op::IAdd, x, y)),
        },
        Op::And | Op::Or | Op::Xor => {
            // C's `(a < b) & (c < d)`.
            let ([first, second], [_, set, clear]) = (match_flags(b, x, y)?, b.match_op(x, Op::Select)?);
            let condition = b.binary(op, first, second);
            Some(b.select(condition, set, clear))
        }
        _ => None,
    }
}

/// `(x op c) op d` is `x op (c op d)`.
fn reassociate(b: &mut Builder, op: Op, ty: Type, x: Value, constant: u64) -> Option<Value> {
    let (inner, first) = b.match_with_constant(x, op)?;
    Some(b.binary_with(op, inner, evaluate_lane(op, ty, ty, [first, constant, 0])))
}

fn and(b: &mut Builder, ty: Type, x: Value, constant: u64) -> Option<Value> {
    let possible = possible_bits(b, x);
    if possible & !constant == 0 {
        return Some(x);
    }
    if possible & constant == 0 {
        return Some(b.zero(ty));
    }
    match side_that_holds(b, x, constant) {
        Some(side) => Some(b.binary_with(Op::And, side, constant)),
        None => reassociate(b, Op::And, ty, x, constant),
    }
}

fn shift(b: &mut Builder, op: Op, ty: Type, x: Value, count: u64) -> Option<Value> {
    let (ones, width) = (mask(ty), u64::from(ty.bits()));
    if let Some((inner, first)) = b.match_with_constant(x, op)
        && first < width
    {
        let shifted_out = first + count >= width && op != Op::AShr;
        return Some(if shifted_out { b.zero(ty) } else { b.binary_with(op, inner, (first + count).min(width - 1)) });
    }
    if op == Op::Shl {
        return None;
    }
    let possible = possible_bits(b, x);
    if op == Op::AShr {
        return (possible <= ones >> 1).then(|| b.binary_with(Op::LShr, x, count));
    }
    if possible >> count == 0 {
        return Some(b.zero(ty));
    }
    match b.match_with_constant(x, Op::Shl) {
        Some((inner, first)) if first == count => Some(b.binary_with(Op::And, inner, ones >> count)),
        _ => side_that_holds(b, x, ones << count).map(|side| b.binary_with(op, side, count)),
    }
}

/// Of the two sides of an `Or`, the only one that can have any of the `wanted` bits.
pub(super) fn side_that_holds(b: &Builder, value: Value, wanted: u64) -> Option<Value> {
    let [left, right] = b.match_op(value, Op::Or)?;
    let is_empty = |side| possible_bits(b, side) & wanted == 0;
    if is_empty(right) { Some(left) } else { is_empty(left).then_some(right) }
}

#[inline]
pub(super) fn possible_bits(b: &Builder, value: Value) -> u64 {
    b.body().possible_bits(b, value)
}
