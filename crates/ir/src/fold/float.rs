//! Rules for float arithmetic. A rule is exact unless it asks about `PRECISE`.

use crate::float_format::is_normal;
use crate::{Builder, Flags, Op, Type, Value};

#[inline]
pub(super) fn binary(b: &mut Builder, op: Op, ty: Type, flags: Flags, x: Value, y: Value) -> Option<Value> {
    let Some(number) = b.float_value(y) else {
        let opposite = match op {
            Op::FAdd => Op::FSub,
            Op::FSub => Op::FAdd,
            _ => return None,
        };
        return b.match_unary(y, Op::FNeg).map(|y| b.emit_with(opposite, ty, 0, flags, &[x, y]));
    };
    match op {
        Op::FAdd | Op::FSub if number == 0.0 => {
            let keeps_negative_zero = number.is_sign_negative() == (op == Op::FAdd);
            (keeps_negative_zero || !flags.contains(Flags::PRECISE)).then_some(x)
        }
        Op::FMul | Op::FDiv if number == 1.0 => Some(x),
        Op::FMul if number == -1.0 => Some(b.emit_with(Op::FNeg, ty, 0, flags, &[x])),
        Op::FMul => merge_factors(b, ty, flags, x, number).map(|args| b.emit_with(op, ty, 0, flags, &args)),
        // lavapipe takes a quotient by the constant 0 as undefined, and a product with infinity is the same number.
        Op::FDiv if number == 0.0 || number.to_bits() << 12 == 0 && is_normal(ty, 1.0 / number) => {
            let reciprocal = b.float(ty, 1.0 / number);
            Some(b.emit_with(Op::FMul, ty, 0, flags, &[x, reciprocal]))
        }
        _ => None,
    }
}

pub(super) fn fma(b: &mut Builder, ty: Type, flags: Flags, x: Value, y: Value, z: Value) -> Option<Value> {
    if x.is_constant() && !y.is_constant() {
        return Some(b.emit_with(Op::Fma, ty, 0, flags, &[y, x, z]));
    }
    let (op, args) = match (b.float_value(y), b.float_value(z)) {
        (Some(1.0), _) => (Op::FAdd, [x, z]),
        (Some(-1.0), _) => (Op::FSub, [z, x]),
        (_, Some(zero @ 0.0)) if zero.is_sign_negative() || !flags.contains(Flags::PRECISE) => (Op::FMul, [x, y]),
        (factor, _) => {
            let [x, y] = merge_factors(b, ty, flags, x, factor?)?;
            return Some(b.emit_with(Op::Fma, ty, 0, flags, &[x, y, z]));
        }
    };
    Some(b.emit_with(op, ty, 0, flags, &args))
}

/// `(x * c) * d` as `x` and `c * d`, where neither product is precise.
fn merge_factors(b: &mut Builder, ty: Type, flags: Flags, product: Value, factor: f64) -> Option<[Value; 2]> {
    let [x, first] = b.match_op(product, Op::FMul)?;
    let is_precise = (flags | b.body().definition(product)?.flags).contains(Flags::PRECISE);
    let both = b.float_value(first)? * factor;
    (!is_precise && is_normal(ty, both)).then(|| [x, b.float(ty, both)])
}
