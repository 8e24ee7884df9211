//! Computes those instructions of `GLSL.std.450` on constants for which IEEE arithmetic gives every host the same bits.

use smallvec::SmallVec;

use super::evaluate::lane_bits;
use crate::{Builder, InstructionSet, Intrinsic, Type, Value};

pub(crate) const ROUND_EVEN: u16 = 2;
const TRUNC: u16 = 3;
pub(crate) const F_ABS: u16 = 4;
const FLOOR: u16 = 8;
const CEIL: u16 = 9;
const SQRT: u16 = 31;
const INVERSE_SQRT: u16 = 32;
const F_MIN: u16 = 37;
const F_MAX: u16 = 40;
const N_MIN: u16 = 79;
const N_MAX: u16 = 80;

/// Leaves whatever has a NaN in it to the device.
pub(super) fn evaluate(b: &mut Builder, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
    if intrinsic.set != InstructionSet::Glsl || !args.first()?.is_constant() || !ty.is_float() {
        return None;
    }
    let lane = |index| {
        let operand = |at: usize| Some(ty.decode_float(lane_bits(b, *args.get(at)?, index)?)).filter(|x| !x.is_nan());
        let x = operand(0)?;
        let result = match intrinsic.opcode {
            ROUND_EVEN => x.round_ties_even(),
            TRUNC => x.trunc(),
            F_ABS => x.abs(),
            FLOOR => x.floor(),
            CEIL => x.ceil(),
            SQRT if x >= 0.0 => x.sqrt(),
            INVERSE_SQRT if x > 0.0 => 1.0 / x.sqrt(),
            F_MIN | N_MIN => operand(1).map(|y| if y < x { y } else { x })?,
            F_MAX | N_MAX => operand(1).map(|y| if x < y { y } else { x })?,
            _ => return None,
        };
        Some(ty.encode_float(result))
    };
    let lanes: SmallVec<[u64; 16]> = (0..ty.lanes() as usize).map(lane).collect::<Option<_>>()?;
    Some(b.number_from_lanes(ty, &lanes))
}
