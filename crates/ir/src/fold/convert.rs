//! Rules for conversions and bitcasts.

use super::integer::side_that_holds;
use super::mask;
use crate::{Builder, Op, Type, Value};

/// How many operations deep arithmetic is narrowed.
const NARROWING_DEPTH: u32 = 3;

/// `UConvert` or `SConvert`.
pub(super) fn resize(b: &mut Builder, op: Op, ty: Type, x: Value) -> Option<Value> {
    let from = b.type_of(x);
    if from.bits() == ty.bits() {
        return Some(b.bitcast(ty, x));
    }
    if let Some(inner) = b.match_unary(x, Op::Bitcast)
        && b.type_of(inner).is_int()
        && b.type_of(inner).bits() == from.bits()
    {
        return Some(b.emit(op, ty, &[inner]));
    }
    if ty.bits() > from.bits() {
        return extend(b, op, ty, x);
    }
    if op == Op::SConvert && !ty.is_signed() {
        return Some(truncate(b, ty, x));
    }
    let unmasked = b.match_with_constant(x, Op::And).filter(|&(_, kept)| mask(ty) & !kept == 0).map(|(inner, _)| inner);
    if let Some(inner) = unmasked.or_else(|| side_that_holds(b, x, mask(ty))) {
        return Some(truncate(b, ty, inner));
    }
    // Devices compute in 32 bits, and arithmetic in fewer would ask for a feature that narrow storage does not.
    let depth = if ty.bits() == 32 { NARROWING_DEPTH } else { 0 };
    can_narrow(b, ty, x, depth, true).then(|| narrow(b, ty, x))
}

fn truncate(b: &mut Builder, ty: Type, value: Value) -> Value {
    b.resize(ty, value, ty.is_signed())
}

/// The argument of an integer conversion, and whether that extends signs.
fn match_resize(b: &Builder, value: Value) -> Option<(Value, bool)> {
    let op = b.op_of(value);
    matches!(op, Op::UConvert | Op::SConvert).then(|| Some((b.match_unary(value, op)?, op == Op::SConvert)))?
}

fn extend(b: &mut Builder, op: Op, ty: Type, x: Value) -> Option<Value> {
    let (inner, signed) = match_resize(b, x)?;
    let (first, middle) = (b.type_of(inner), b.type_of(x));
    if first.bits() < middle.bits() {
        return (!signed || op == Op::SConvert).then(|| b.resize(ty, inner, signed));
    }
    (op == Op::UConvert && first.bits() == ty.bits()).then(|| {
        let low = b.binary_with(Op::And, inner, mask(middle));
        b.bitcast(ty, low)
    })
}

/// Whether the low bits of a value can be computed in `ty` from what was extended, with no new conversion.
fn can_narrow(b: &Builder, ty: Type, value: Value, depth: u32, outermost: bool) -> bool {
    let Some(definition) = b.body().definition(value) else {
        return !outermost && b.splat_bits(value).is_some();
    };
    let args = b.body().args(definition);
    let all = |args: &[Value]| depth > 0 && args.iter().all(|&arg| can_narrow(b, ty, arg, depth - 1, false));
    match definition.op {
        Op::UConvert | Op::SConvert => {
            match_resize(b, value).is_some() && (outermost || b.type_of(args[0]).bits() == ty.bits())
        }
        Op::IAdd | Op::ISub | Op::IMul | Op::And | Op::Or | Op::Xor | Op::Not | Op::INeg => all(args),
        Op::Select => all(&args[1..]),
        Op::Shl => b.splat_bits(args[1]).is_some_and(|count| count >= ty.bits().into() || all(&args[..1])),
        _ => false,
    }
}

fn narrow(b: &mut Builder, ty: Type, value: Value) -> Value {
    if let Some((inner, signed)) = match_resize(b, value) {
        return b.resize(ty, inner, signed);
    }
    let Some(&definition) = b.body().definition(value) else {
        return truncate(b, ty, value);
    };
    match *b.body().args(&definition) {
        [x, count] if definition.op == Op::Shl => match b.splat_bits(count) {
            Some(count) if count < ty.bits().into() => {
                let x = narrow(b, ty, x);
                b.binary_with(Op::Shl, x, count)
            }
            _ => b.zero(ty),
        },
        [x] => {
            let x = narrow(b, ty, x);
            b.unary(definition.op, x)
        }
        [x, y] => {
            let (x, y) = (narrow(b, ty, x), narrow(b, ty, y));
            b.binary(definition.op, x, y)
        }
        [condition, x, y] => {
            let (x, y) = (narrow(b, ty, x), narrow(b, ty, y));
            b.select(condition, x, y)
        }
        _ => unreachable!("`can_narrow` accepts nothing else"),
    }
}

/// Skips a conversion to a wider float, which is exact.
pub(super) fn resize_float(b: &mut Builder, ty: Type, x: Value) -> Option<Value> {
    if b.type_of(x) == ty {
        return Some(x);
    }
    let inner = b.match_unary(x, Op::FConvert)?;
    let first = b.type_of(inner);
    let is_direct = first == ty || first.bits() != ty.bits();
    (first.bits() < b.type_of(x).bits() && is_direct).then(|| b.emit(Op::FConvert, ty, &[inner]))
}

pub(super) fn bitcast(b: &mut Builder, ty: Type, x: Value) -> Option<Value> {
    if b.type_of(x) == ty {
        return Some(x);
    }
    let inner = b.match_unary(x, Op::Bitcast)?;
    let first = b.type_of(inner);
    let is_direct = first.is_numeric() && ty.is_numeric();
    (first == ty || is_direct).then(|| b.bitcast(ty, inner))
}
