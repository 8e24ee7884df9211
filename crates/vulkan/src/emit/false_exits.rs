//! Finds the loops that need an exit that is never taken, on `x < x`.
//!
//! SwiftShader goes on computing a loop's values for work-items that have left it, unless a phi of the merge block
//! holds them, and it removes a phi whose edges agree. The false exit gives zeros, so that the phi stays. Other drivers
//! fold it away. It stands at the loop's start, because Mesa first copies all that comes before it out of the loop.

use tephrite_ir::{Body, Construct, Flags, InstructionSet, Op, Pool, Type, Value};
use tephrite_spirv::{op, scope};

/// How far into a loop a barrier is looked for.
const MAX_SEARCHED: usize = 4096;

/// The carried value for a false exit to test, if the loop needs one. A counter is best, as it seldom diverges.
pub(super) fn value_to_test(pool: &Pool, body: &Body, needed: &[bool], repeat: &Construct) -> Option<Value> {
    if exposed_result(body, needed, repeat).is_none() && !may_lend_a_load(body, needed, repeat)
        || is_left_together(pool, body, repeat)
    {
        return None;
    }
    let usable = body.listed(repeat.carried).filter(|&(index, carried)| needed[index] && is_comparable(carried.ty));
    usable.min_by_key(|(_, carried)| carried.ty != Type::U32).map(|(index, _)| Value::from_index(index))
}

/// Whether a loop holds a work-group's barrier, so that no work-item leaves before its neighbours. A false exit can
/// more than double the time of such a loop on lavapipe.
pub(super) fn is_left_together(pool: &Pool, body: &Body, repeat: &Construct) -> bool {
    body.instructions[repeat.start as usize..repeat.end as usize].iter().take(MAX_SEARCHED).any(|it| {
        let intrinsic = (it.op == Op::Intrinsic).then(|| pool.intrinsics[it.immediate as usize]);
        let waits = intrinsic.is_some_and(|it| (it.set, it.opcode) == (InstructionSet::Core, op::ControlBarrier));
        (waits || it.op == Op::Barrier)
            && body.args(it).first().and_then(|scope| scope.small()) == Some(scope::Workgroup)
    })
}

/// A value that every break of a loop gives as one result, and that no phi holds.
pub(super) fn exposed_result(body: &Body, needed: &[bool], repeat: &Construct) -> Option<Value> {
    body.listed(repeat.results).filter(|&(index, result)| needed[index] && is_comparable(result.ty)).find_map(
        |(_, result)| {
            let value = body.incoming(result).next().filter(|&value| body.op_of(value) != Op::Carried)?;
            body.incoming(result).all(|other| other == value).then_some(value)
        },
    )
}

/// SwiftShader also takes a load of constant memory after a loop from its twin before the loop's first exit, with the
/// same effect. After a false exit, the twin no longer dominates.
fn may_lend_a_load(body: &Body, needed: &[bool], repeat: &Construct) -> bool {
    let Some((first_exit, _)) = body.listed(repeat.breaks).next() else { return false };
    let mut after = body.instructions[repeat.end as usize + 1..].iter().map(|next| next.op);
    if after.find(|op| !matches!(op, Op::Result | Op::Nop)) == Some(Op::Break) {
        return false;
    }
    let mut at = repeat.start as usize + 1;
    while at < first_exit {
        let instruction = &body.instructions[at];
        if instruction.op == Op::Load && instruction.flags.contains(Flags::INVARIANT) && needed[at] {
            return true;
        }
        at = 1 + if instruction.op.opens_construct() {
            body.construct(instruction.construct()).end as usize
        } else {
            at
        };
    }
    false
}

fn is_comparable(ty: Type) -> bool {
    ty.is_numeric() && ty.scalar() < Type::BF16
}
