//! Rules for comparisons and selects, which among other things undo C's habit of turning booleans into integers.

use super::evaluate::{evaluate, sign_extend};
use super::integer::possible_bits;
use super::{address, evaluate_lane, mask};
use crate::{Builder, Flags, Op, Type, Value};

/// `op(c ? k : l)` is `c ? op(k) : op(l)` for constants. `args` puts one of them among the other arguments.
#[inline]
pub(super) fn through_select<const N: usize>(
    b: &mut Builder,
    op: Op,
    ty: Type,
    value: Value,
    args: impl Fn(Value) -> [Value; N],
) -> Option<Value> {
    let [condition, if_true, if_false] = b.match_op(value, Op::Select)?;
    let lanes = b.type_of(condition).lanes();
    if !if_true.is_constant() || !if_false.is_constant() || (lanes != 1 && lanes != ty.lanes()) {
        return None;
    }
    // A select of narrow numbers would ask for a feature that a conversion for storage does not.
    if matches!(ty.bits(), 8 | 16) && ty.bits() < b.type_of(value).bits() {
        return None;
    }
    let (if_true, if_false) = (evaluate(b, op, ty, &args(if_true))?, evaluate(b, op, ty, &args(if_false))?);
    Some(b.select(condition, if_true, if_false))
}

pub(super) fn not(b: &mut Builder, x: Value) -> Option<Value> {
    let op = b.op_of(x);
    let opposite = match op {
        Op::Not => return b.match_unary(x, op),
        Op::IEq => Op::INe,
        Op::INe => Op::IEq,
        Op::ULt => Op::ULe,
        Op::ULe => Op::ULt,
        Op::SLt => Op::SLe,
        Op::SLe => Op::SLt,
        Op::FEq => Op::FNe,
        Op::FNe => Op::FEq,
        _ => return None,
    };
    let [left, right] = b.match_op(x, op)?;
    Some(if op.is_commutative() { b.compare(opposite, left, right) } else { b.compare(opposite, right, left) })
}

pub(super) fn select(b: &mut Builder, ty: Type, flags: Flags, condition: Value, x: Value, y: Value) -> Option<Value> {
    match b.splat_bits(condition) {
        Some(known) => return Some(if known != 0 { x } else { y }),
        None if x == y || b.is_undefined(y) || b.is_undefined(condition) => return Some(x),
        None if b.is_undefined(x) => return Some(y),
        None => {}
    }
    let mut choose = |b: &mut Builder, args: [Value; 3]| Some(b.emit_with(Op::Select, ty, 0, flags, &args));
    if let Some(opposite) = b.match_unary(condition, Op::Not) {
        return choose(b, [opposite, y, x]);
    }
    match (b.match_op(x, Op::Select), b.match_op(y, Op::Select)) {
        (Some([same, x, _]), _) if same == condition => return choose(b, [condition, x, y]),
        (_, Some([same, _, y])) if same == condition => return choose(b, [condition, x, y]),
        _ => {}
    }
    if b.type_of(condition) == ty {
        return match (b.splat_bits(x), b.splat_bits(y)) {
            (Some(0), Some(1)) => Some(b.unary(Op::Not, condition)),
            (Some(1), _) => Some(b.binary(Op::Or, condition, y)),
            (_, Some(0)) => Some(b.binary(Op::And, condition, x)),
            _ if x == condition => Some(b.binary(Op::Or, condition, y)),
            _ if y == condition => Some(b.binary(Op::And, condition, x)),
            _ => None,
        };
    }
    if ty.is_int() {
        flag_choice(b, condition, x, y, &mut choose).or_else(|| extreme(b, condition, x, y))
    } else {
        None
    }
}

/// `c ? (d ? k : l) : l` is `c && d ? k : l`, and likewise for `||`.
fn flag_choice(
    b: &mut Builder,
    condition: Value,
    x: Value,
    y: Value,
    choose: &mut impl FnMut(&mut Builder, [Value; 3]) -> Option<Value>,
) -> Option<Value> {
    let (op, [inner, x, y]) = match (b.match_op(x, Op::Select), b.match_op(y, Op::Select)) {
        (Some(args @ [_, _, same]), _) if same == y && y.is_constant() => (Op::And, args),
        (_, Some(args @ [_, same, _])) if same == x && x.is_constant() => (Op::Or, args),
        _ => return None,
    };
    let both = (b.type_of(inner) == b.type_of(condition)).then(|| b.binary(op, condition, inner))?;
    choose(b, [both, x, y])
}

/// `x < y ? x : y` and its kin.
fn extreme(b: &mut Builder, condition: Value, x: Value, y: Value) -> Option<Value> {
    let op = b.op_of(condition);
    let (min, max) = match op {
        Op::ULt | Op::ULe => (Op::UMin, Op::UMax),
        Op::SLt | Op::SLe => (Op::SMin, Op::SMax),
        _ => return None,
    };
    match b.match_op(condition, op)? {
        compared if compared == [x, y] => Some(b.binary(min, x, y)),
        compared if compared == [y, x] => Some(b.binary(max, x, y)),
        _ => None,
    }
}

/// A comparison of integers, booleans or addresses.
pub(super) fn compare(b: &mut Builder, op: Op, ty: Type, x: Value, y: Value) -> Option<Value> {
    if x == y && !b.is_undefined(x) {
        return Some(b.number(ty, matches!(op, Op::IEq | Op::ULe | Op::SLe).into()));
    }
    let operand = b.type_of(x);
    if operand == Type::ADDRESS {
        return address::compare(b, op, x, y).map(|known| b.bool(known));
    }
    let (value, constant, flipped) = match (b.splat_bits(x), b.splat_bits(y)) {
        (_, Some(constant)) => (x, constant, false),
        (Some(constant), _) => (y, constant, true),
        _ if matches!(op, Op::IEq | Op::INe)
            && let Some([x, y]) = match_flags(b, x, y).filter(|it| b.type_of(it[0]) == ty) =>
        {
            return Some(b.compare(op, x, y));
        }
        _ if operand.bits() == 64 => return compare_extended(b, op, x, y),
        _ => return None,
    };
    if operand.is_bool() {
        return Some(if (constant != 0) == (op == Op::IEq) { value } else { b.unary(Op::Not, value) });
    }
    let possible = possible_bits(b, value);
    let at = |bits| evaluate_lane(op, ty, operand, if flipped { [constant, bits, 0] } else { [bits, constant, 0] });
    let largest_signed = mask(operand) >> 1;
    let (lowest, highest) = match op {
        Op::IEq | Op::INe if constant & !possible != 0 => (0, 0),
        Op::SLt | Op::SLe if possible > largest_signed => (largest_signed + 1, largest_signed),
        _ => (0, possible),
    };
    if at(lowest) == at(highest) && (lowest == highest || !op.is_commutative()) {
        return Some(b.number(ty, at(lowest)));
    }
    if operand.bits() == 64 { compare_extended(b, op, x, y) } else { None }
}

/// The conditions of two integers that are each one same constant if theirs holds, and zero if not.
#[inline]
pub(super) fn match_flags(b: &Builder, x: Value, y: Value) -> Option<[Value; 2]> {
    let ([first, set, clear], [second, other_set, other_clear]) =
        (b.match_op(x, Op::Select)?, b.match_op(y, Op::Select)?);
    let are_alike = (set, clear, b.type_of(first)) == (other_set, other_clear, b.type_of(second));
    (are_alike && b.splat_bits(clear)? == 0 && b.splat_bits(set)? != 0).then_some([first, second])
}

/// Compares 32-bit integers in place of their extensions.
fn compare_extended(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    let extension = b.op_of(if x.is_constant() { y } else { x });
    let op = match (extension, op) {
        (Op::UConvert, Op::SLt) => Op::ULt,
        (Op::UConvert, Op::SLe) => Op::ULe,
        (Op::UConvert | Op::SConvert, _) => op,
        _ => return None,
    };
    let word = b.type_of(x).with_scalar(Type::U32);
    let mut original = |value| match b.splat_bits(value) {
        Some(bits) => {
            let extended = if extension == Op::SConvert { sign_extend(word, bits) as u64 } else { bits & mask(word) };
            (extended == bits).then(|| b.number(word, bits))
        }
        None => b.match_unary(value, extension).filter(|&inner| b.type_of(inner).bits() == 32),
    };
    let (x, y) = (original(x)?, original(y)?);
    Some(b.compare(op, x, y))
}
