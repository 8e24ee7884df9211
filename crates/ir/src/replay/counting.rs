//! Loops that compare a counter with a limit: which are better left unrotated, and how a rotated one tests.

use super::{Mapping, Replay};
use crate::fold::mask;
use crate::{Builder, Construct, Instruction, Op, Pool, Value};

/// In a loop with no more rounds, one too many costs more than rotation does.
const FEW_ROUNDS: u64 = 32;
/// Drivers seldom unroll a loop of more instructions.
const LONGEST_UNROLLED: usize = 100;

/// A rotated loop's comparison of a counter with a limit.
///
/// It holds at the start of each round. So if the round adds one, `i + 1 < n` at its end is `i < n - 1`, and
/// `i + 1 <= n` is `i < n` unless nothing exceeds `n`. For those, lavapipe does not wait on the new counter.
#[derive(Clone, Copy)]
pub(super) struct Count {
    /// `SLt` or `ULt`, and whether the counter is on its right, and so must fall.
    less: Op,
    falls: bool,
    old_counter: Value,
    old_limit: Value,
    /// These are values of the new body, all from before the loop but the counter.
    counter: Value,
    limit: Value,
    last: Value,
    is_endless: Value,
}

impl Count {
    /// Takes note of the counter at the start of a round.
    pub fn begin_round(self, b: &mut Builder, mapping: &mut dyn Mapping) -> Self {
        Self { counter: mapping.scalar(b, self.old_counter), ..self }
    }

    /// At the end of a round, the condition to go on, if the counter has moved by one and the limit has not.
    pub fn goes_on(&self, b: &mut Builder, mapping: &mut dyn Mapping) -> Option<Value> {
        let (next, limit) = (mapping.scalar(b, self.old_counter), mapping.scalar(b, self.old_limit));
        let step = if self.falls { mask(b.type_of(next)) } else { 1 };
        if limit != self.limit || b.match_with_constant(next, Op::IAdd) != Some((self.counter, step)) {
            return None;
        }
        // Mesa would no longer find how many rounds an outer loop has, and so not unroll it.
        if limit.is_constant() && b.body().instructions.len() - self.counter.index()? < LONGEST_UNROLLED {
            return None;
        }
        let [left, right] = if self.falls { [self.last, self.counter] } else { [self.counter, self.last] };
        let has_more = b.compare(self.less, left, right);
        Some(b.binary(Op::Or, has_more, self.is_endless))
    }
}

impl Replay<'_> {
    /// For a loop whose first test has been copied, and which is about to begin.
    pub(super) fn find_count(
        &self,
        b: &mut Builder,
        mapping: &mut dyn Mapping,
        test: &Instruction,
        stays_if: bool,
    ) -> Option<Count> {
        let compared = self.old.definition(self.old.args(test)[0])?;
        let (less, is_strict) = match compared.op {
            Op::SLt | Op::ULt => (compared.op, stays_if),
            Op::SLe => (Op::SLt, !stays_if),
            Op::ULe => (Op::ULt, !stays_if),
            _ => return None,
        };
        let sides = self.old.args(compared);
        let side = sides.iter().rposition(|&value| self.is_counter(value))?;
        let (old_counter, old_limit, falls) = (sides[side], sides[1 - side], (side == 1) == stays_if);
        let limit = mapping.scalar(b, old_limit);
        let ones = mask(Some(b.type_of(limit)).filter(|ty| ty.is_int())?);
        let (last, is_endless) = if is_strict {
            (b.binary_with(Op::IAdd, limit, if falls { 1 } else { ones }), b.bool(false))
        } else {
            let largest = if less == Op::SLt { ones >> 1 } else { ones };
            (limit, b.compare_with(Op::IEq, limit, if falls { largest ^ ones } else { largest }))
        };
        Some(Count { less, falls, old_counter, old_limit, counter: limit, limit, last, is_endless })
    }

    fn is_counter(&self, value: Value) -> bool {
        let carried = self.old.definition(value).filter(|definition| definition.op == Op::Carried);
        let step = carried.and_then(|carried| self.old.definition(self.old.incoming(carried).last()?));
        step.is_some_and(|step| matches!(step.op, Op::IAdd | Op::Offset) && self.old.args(step).contains(&value))
    }

    /// Whether a loop is short, has no barrier or inner loop, and compares a counter with something that it need not load
    /// and that may be far off. lavapipe runs such a loop faster as it stands, unless it is under a condition.
    pub(super) fn is_plain_count(&self, pool: &Pool, repeat: &Construct, test: usize) -> bool {
        let (old, start) = (self.old, repeat.start as usize);
        let condition = old.definition(old.args(&old.instructions[test])[0]);
        let starts_unknown = |&value: &Value| {
            let carried = old.definition(value).filter(|definition| definition.op == Op::Carried);
            carried.and_then(|carried| old.incoming(carried).next()).is_some_and(|first| !first.is_constant())
        };
        // Drivers unroll a loop of which they know only the most rounds, with one copy too many if it tests first.
        let has_near_limit = |compared: &Instruction| {
            let [counter, limit] = old.args(compared) else { return false };
            let is_small = pool.scalar_bits(*limit).is_some_and(|limit| limit <= FEW_ROUNDS);
            !compared.op.is_commutative() && (is_small || limit.is_constant() && starts_unknown(counter))
        };
        let is_costly = |it: &Instruction| matches!(it.op, Op::Barrier | Op::Loop);
        condition.is_some_and(|it| old.args(it).iter().any(|&value| self.is_counter(value)) && !has_near_limit(it))
            && self.live_in(start..test).all(|(_, instruction)| instruction.op != Op::Load)
            && self.searchable(repeat).is_some_and(|inside| !inside[1..].iter().any(is_costly))
    }
}
