//! Simplifies an instruction before it is built.
//!
//! A rule looks at the instruction and at the definitions of its arguments, and may build other instructions in its
//! place. It never makes more work for the device, since it cannot know whether those definitions have other uses.
//! Specialization constants count as unknown values, except as members of composites.
//!
//! What the rules leave is canonical: a constant stands on the right, `x - c` is `x + -c`, and an address is a base,
//! then its variable offsets, then at most one constant offset in bytes.

mod address;
mod bits;
mod composite;
mod convert;
mod evaluate;
mod float;
mod integer;
mod logic;
pub(crate) mod math;

pub(crate) use evaluate::{evaluate_lane, mask, sign_extend};

use crate::{Builder, ConstantKind, Flags, Op, Pool, Type, Value};

/// A value that can stand for the instruction, which may be made of other new instructions.
#[inline]
pub(crate) fn simplify(
    b: &mut Builder,
    op: Op,
    ty: Type,
    immediate: u32,
    flags: Flags,
    args: &[Value],
) -> Option<Value> {
    if op.is_arithmetic() {
        return arithmetic(b, op, ty, flags, args);
    }
    match op {
        Op::Extract => composite::extract(b, ty, args[0], immediate),
        Op::Construct => composite::construct(b, ty, args),
        Op::Insert => composite::insert(b, ty, args[0], immediate, args[1]),
        Op::ExtractDynamic => composite::lane_index(b, args[0], args[1]).map(|lane| b.extract(args[0], lane)),
        Op::InsertDynamic => composite::lane_index(b, args[0], args[2]).map(|lane| b.insert(args[0], lane, args[1])),
        Op::Offset => address::offset(b, args[0], args[1], immediate),
        Op::Difference => address::difference(b, ty, args[0], args[1]),
        Op::ToInteger => address::to_integer(b, ty, args[0]),
        Op::FromInteger => address::from_integer(b, args[0]),
        Op::Access => address::access(b, ty, flags, args),
        Op::Load if !flags.contains(Flags::VOLATILE) => address::load(b, ty, args[0]),
        Op::Intrinsic => math::evaluate(b, b.intrinsics[immediate as usize], ty, args),
        Op::Query => address::query(b, immediate, args),
        _ => None,
    }
}

#[inline]
fn arithmetic(b: &mut Builder, op: Op, ty: Type, flags: Flags, args: &[Value]) -> Option<Value> {
    if args.iter().all(|arg| arg.is_constant())
        && let Some(constant) = evaluate::evaluate(b, op, ty, args)
    {
        return Some(constant);
    }
    // The decoration must stay on an instruction.
    if !b.is_reachable() || flags.contains(Flags::NON_UNIFORM) {
        return None;
    }
    match *args {
        [x] => unary(b, op, ty, x),
        [x, y] => binary(b, op, ty, flags, x, y),
        [condition, x, y] if op == Op::Select => logic::select(b, ty, flags, condition, x, y),
        [x, y, z] => float::fma(b, ty, flags, x, y, z),
        _ => None,
    }
}

fn unary(b: &mut Builder, op: Op, ty: Type, x: Value) -> Option<Value> {
    if let Some(choice) = logic::through_select(b, op, ty, x, |constant| [constant]) {
        return Some(choice);
    }
    match op {
        Op::Not if ty.is_bool() => logic::not(b, x),
        Op::Not | Op::INeg | Op::FNeg => b.match_unary(x, op).map(|inner| b.bitcast(ty, inner)),
        Op::UConvert | Op::SConvert => convert::resize(b, op, ty, x),
        Op::FConvert => convert::resize_float(b, ty, x),
        Op::Bitcast => convert::bitcast(b, ty, x),
        _ => None,
    }
}

#[inline]
fn binary(b: &mut Builder, op: Op, ty: Type, flags: Flags, x: Value, y: Value) -> Option<Value> {
    let choice = match (x.is_constant(), y.is_constant()) {
        (true, false) if op.is_commutative() => return Some(b.emit_with(op, ty, 0, flags, &[y, x])),
        (true, false) => logic::through_select(b, op, ty, y, |constant| [x, constant]),
        (false, true) => logic::through_select(b, op, ty, x, |constant| [constant, y]),
        _ => None,
    };
    match op {
        _ if choice.is_some() => choice,
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => float::binary(b, op, ty, flags, x, y),
        Op::FEq | Op::FNe | Op::FLt | Op::FLe => None,
        Op::IEq | Op::INe | Op::ULt | Op::ULe | Op::SLt | Op::SLe => logic::compare(b, op, ty, x, y),
        _ => integer::binary(b, op, ty, x, y),
    }
}

impl Pool {
    /// The bits of a scalar constant, or of a vector that has one constant in every lane.
    #[inline]
    pub fn splat_bits(&self, value: Value) -> Option<u64> {
        let constant = self.constant(value)?;
        match constant.kind {
            ConstantKind::Scalar(bits) => Some(bits),
            ConstantKind::Composite(list) if constant.ty.is_vector() => {
                let lanes = self.members(list);
                lanes.iter().all(|&lane| lane == lanes[0]).then(|| self.scalar_bits(lanes[0]))?
            }
            _ => None,
        }
    }
}

impl Builder {
    #[inline]
    pub(crate) fn op_of(&self, value: Value) -> Op {
        self.body().op_of(value)
    }

    /// The arguments of a value's definition, if that is an `op` with `N` of them.
    #[inline]
    pub(crate) fn match_op<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        let definition = self.body().definition(value).filter(|definition| definition.op == op)?;
        if definition.flags.contains(Flags::NON_UNIFORM) { None } else { self.body().args(definition).try_into().ok() }
    }

    #[inline]
    fn match_unary(&self, value: Value, op: Op) -> Option<Value> {
        self.match_op(value, op).map(|[arg]| arg)
    }

    /// The arguments of a value's definition, if that is an `op` with a constant on the right.
    #[inline]
    pub(crate) fn match_with_constant(&self, value: Value, op: Op) -> Option<(Value, u64)> {
        let [left, right] = self.match_op(value, op)?;
        Some((left, self.splat_bits(right)?))
    }
}
