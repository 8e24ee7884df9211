//! What is known of an integer's bits from the few instructions that compute it.

use super::mask;
use crate::{Body, Op, Pool, Query, Value};

/// How many definitions deep to look.
const DEPTH: u32 = 3;

impl Body {
    /// The bits that may be set in any lane of an integer.
    #[inline]
    pub fn possible_bits(&self, pool: &Pool, value: Value) -> u64 {
        possible_bits_within(self, pool, value, DEPTH)
    }
}

fn possible_bits_within(body: &Body, pool: &Pool, value: Value, depth: u32) -> u64 {
    let Some(definition) = body.definition(value) else {
        return pool.splat_bits(value).unwrap_or_else(|| mask(body.type_of(pool, value)));
    };
    let (ones, args) = (mask(definition.ty), body.args(definition));
    let of = |index: usize| possible_bits_within(body, pool, args[index], depth - 1);
    let count = || pool.splat_bits(args[1]).filter(|&count| count < definition.ty.bits().into());
    let up_to = |limit: u64| u64::MAX.checked_shr(limit.leading_zeros()).unwrap_or(0);
    ones & match definition.op {
        _ if depth == 0 => ones,
        Op::And => pool.splat_bits(args[1]).unwrap_or_else(|| of(0) & of(1)),
        Op::Or => match of(0) {
            left if left == ones => ones,
            left => left | of(1),
        },
        Op::Select => of(1) | of(2),
        Op::UConvert => of(0),
        Op::Shl => count().map_or(ones, |count| of(0) << count),
        Op::LShr => count().map_or(ones, |count| of(0) >> count),
        Op::URem => pool.splat_bits(args[1]).map_or(ones, |divisor| up_to(divisor.wrapping_sub(1))),
        Op::UMin => up_to(of(1)),
        Op::IMul => match pool.splat_bits(args[1]) {
            Some(factor @ 1..) => of(0).checked_mul(factor).map_or(ones, up_to) & u64::MAX << factor.trailing_zeros(),
            _ => ones,
        },
        Op::IAdd => match of(1) {
            right if right > ones >> 1 => ones,
            right => of(0).checked_add(right).map_or(ones, up_to),
        },
        Op::UDiv => up_to(of(0)),
        Op::Query if Query::ALL[definition.immediate as usize].is_within_work_group() => 0xFFFF,
        _ => ones,
    }
}
