//! Computes operations on constants, with the same bits on every host.
//!
//! What is undefined at run time gets some value here: nothing traps, and an undefined operand counts as zero.

use smallvec::SmallVec;

use crate::{Builder, ConstantKind, Op, Pool, Type, Value};

type Lanes = SmallVec<[u64; 16]>;

/// The bits of one lane of a numeric type.
#[inline]
pub(crate) const fn mask(ty: Type) -> u64 {
    u64::MAX >> (64 - ty.bits())
}

#[inline]
pub(crate) const fn sign_extend(ty: Type, bits: u64) -> i64 {
    let unused = 64 - ty.bits();
    (bits << unused) as i64 >> unused
}

/// The result of an arithmetic operation on constants, unless one of them is specialized or an address.
pub(super) fn evaluate(b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    if args.iter().any(|&arg| b.is_undefined(arg)) && (!b.is_reachable() || matches!(op, Op::Bitcast | Op::Select)) {
        return (op != Op::Select).then(|| b.undefined(ty));
    }
    if !ty.is_numeric() {
        return None;
    }
    let from = b.type_of(args[0]);
    let lane = |b: &Builder, index: usize| {
        let mut operands = [0; 3];
        for (operand, &arg) in operands.iter_mut().zip(args) {
            *operand = lane_bits(b, arg, index)?;
        }
        Some(evaluate_lane(op, ty, from, operands))
    };
    if !ty.is_vector() && !from.is_vector() {
        return lane(b, 0).map(|bits| b.number(ty, bits));
    }
    let lanes: Lanes = if op == Op::Bitcast {
        let lanes: Option<Lanes> = (0..from.lanes() as usize).map(|index| lane_bits(b, args[0], index)).collect();
        let bytes = lanes?.into_iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(from.bits() as usize / 8));
        let bytes: SmallVec<[u8; 128]> = bytes.collect();
        return Some(b.number_from_bytes(ty, &bytes));
    } else {
        (0..ty.lanes() as usize).map(|index| lane(b, index)).collect::<Option<_>>()?
    };
    Some(b.number_from_lanes(ty, &lanes))
}

/// A scalar stands for all lanes.
pub(super) fn lane_bits(pool: &Pool, value: Value, index: usize) -> Option<u64> {
    let constant = pool.constant(value)?;
    match constant.kind {
        ConstantKind::Scalar(bits) => Some(bits),
        ConstantKind::Undefined if constant.ty.is_numeric() => Some(0),
        ConstantKind::Composite(list) => lane_bits(pool, *pool.members(list).get(index)?, 0),
        _ => None,
    }
}

impl Pool {
    /// The scalar or vector with these bits in its lanes.
    pub(super) fn number_from_lanes(&mut self, ty: Type, lanes: &[u64]) -> Value {
        let lanes: SmallVec<[Value; 16]> = lanes.iter().map(|&bits| self.number(ty.scalar(), bits)).collect();
        if ty.is_vector() { self.composite(ty, &lanes) } else { lanes[0] }
    }

    /// The scalar or vector that these bytes hold in memory. Missing bytes are zero.
    pub(super) fn number_from_bytes(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let width = ty.bits() as usize / 8;
        let lane = |index| bytes.iter().skip(index * width).take(width).rfold(0, |bits, &byte| bits << 8 | byte as u64);
        let lanes: Lanes = (0..ty.lanes() as usize).map(lane).collect();
        self.number_from_lanes(ty, &lanes)
    }
}

/// One lane of an arithmetic operation whose result has type `ty` and whose first argument has type `from`.
pub(crate) fn evaluate_lane(op: Op, ty: Type, from: Type, [x, y, z]: [u64; 3]) -> u64 {
    let signed = |bits| sign_extend(from, bits);
    let real = |bits| from.decode_float(bits);
    // The sign of a NaN that arithmetic makes differs between hosts.
    let rounded = |number: f64| ty.encode_float(if number.is_nan() { f64::NAN } else { number });
    let count = y as u32 & (ty.bits() - 1);
    let bits = match op {
        Op::IAdd => x.wrapping_add(y),
        Op::ISub => x.wrapping_sub(y),
        Op::IMul => x.wrapping_mul(y),
        Op::INeg => x.wrapping_neg(),
        Op::UDiv => x.checked_div(y).unwrap_or(u64::MAX),
        Op::SDiv if y == 0 => mask(ty) >> 1,
        Op::SDiv => signed(x).wrapping_div(signed(y)) as u64,
        Op::URem => x.checked_rem(y).unwrap_or(x),
        Op::SRem if y == 0 => x,
        Op::SRem => signed(x).wrapping_rem(signed(y)) as u64,
        Op::UMulHigh => ((u128::from(x) * u128::from(y)) >> ty.bits()) as u64,
        Op::SMulHigh => ((i128::from(signed(x)) * i128::from(signed(y))) >> ty.bits()) as u64,
        Op::UMin => x.min(y),
        Op::UMax => x.max(y),
        Op::SMin => signed(x).min(signed(y)) as u64,
        Op::SMax => signed(x).max(signed(y)) as u64,
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::Not => !x,
        Op::Shl => x << count,
        Op::LShr => x >> count,
        Op::AShr => (signed(x) >> count) as u64,

        // A double has over twice the precision of each narrower float, so rounding twice does no harm.
        Op::FAdd => rounded(real(x) + real(y)),
        Op::FSub => rounded(real(x) - real(y)),
        Op::FMul => rounded(real(x) * real(y)),
        Op::FDiv => rounded(real(x) / real(y)),
        Op::FNeg => x ^ (1 << (ty.bits() - 1)),
        Op::Fma if ty.bits() == 32 => rounded((real(x) as f32).mul_add(real(y) as f32, real(z) as f32).into()),
        Op::Fma => rounded(real(x).mul_add(real(y), real(z))),

        Op::IEq => (x == y).into(),
        Op::INe => (x != y).into(),
        Op::ULt => (x < y).into(),
        Op::ULe => (x <= y).into(),
        Op::SLt => (signed(x) < signed(y)).into(),
        Op::SLe => (signed(x) <= signed(y)).into(),
        Op::FEq => (real(x) == real(y)).into(),
        Op::FNe => (real(x) != real(y)).into(),
        Op::FLt => (real(x) < real(y)).into(),
        Op::FLe => (real(x) <= real(y)).into(),

        Op::UConvert | Op::Bitcast => x,
        Op::SConvert => signed(x) as u64,
        Op::FConvert => ty.encode_float(real(x)),
        Op::FToU => (real(x) as u64).min(mask(ty)),
        Op::FToS => {
            let largest = (mask(ty) >> 1) as i64;
            (real(x) as i64).clamp(!largest, largest) as u64
        }
        Op::UToF => ty.encode_float(magnitude_for(ty, x)),
        Op::SToF => ty.encode_float(magnitude_for(ty, signed(x).unsigned_abs()).copysign(signed(x) as f64)),
        Op::Select if x != 0 => y,
        Op::Select => z,
        _ => unreachable!("{op:?} is not arithmetic"),
    };
    bits & mask(ty)
}

/// A double that rounds to `ty` as the integer does: bits that it cannot hold are gathered into its last.
fn magnitude_for(ty: Type, integer: u64) -> f64 {
    if ty.bits() == 64 || integer >> 53 == 0 {
        return integer as f64;
    }
    (integer >> 11 | u64::from(integer & 0x7FF != 0)) as f64 * 2048.0
}
