//! Warns of a barrier that only some work-items of a group reach.
//!
//! A value diverges if it is computed from a work-item's id, and control does if it depends on such a value. What
//! cannot be known counts as uniform, so that a warning is seldom wrong: parameters, values that pass through memory,
//! results of collective functions, and quotients of ids, which often number the groups.

use tephrite_ir::{Body, Effects, Instruction, Location, Module, Op, Query, Value};
use tephrite_source::{Context, Pos};
use tephrite_spirv::scope;

use crate::warnings;

/// Divergence is followed this many times around loops.
const ROUNDS: usize = 3;

/// Where the condition is that makes control diverge.
type Cause = Option<Location>;

#[derive(Clone, Copy, Default)]
struct Summary {
    has_barrier: bool,
    result_diverges: bool,
}

pub(crate) fn warn_of_barriers(module: &Module, context: &mut Context) {
    let has_barrier = |body: &Body| body.instructions.iter().any(|instruction| is_group_barrier(body, instruction));
    if !context.diagnostics.is_enabled(warnings::DIVERGENT_BARRIER)
        || !module.functions.iter().any(|function| has_barrier(&function.body))
    {
        return;
    }
    let mut summaries = vec![Summary::default(); module.functions.len()];
    for id in module.callees_first() {
        let body = &module.function(id).body;
        let mut analysis = Analysis {
            module,
            body,
            summaries: &summaries,
            diverges: vec![false; body.instructions.len()],
            left_early: vec![None; body.constructs.len()],
            summary: Summary::default(),
            finding: None,
        };
        for _ in 0..ROUNDS {
            analysis.sweep();
            if !analysis.summary.has_barrier || analysis.finding.is_some() {
                break;
            }
        }
        // A function of the library has one location throughout.
        if let Some((barrier, cause)) = analysis.finding.filter(|(barrier, cause)| barrier != cause) {
            let message = "some work-items of a group may not reach this barrier";
            let warning = context.diagnostics.warn(warnings::DIVERGENT_BARRIER, Pos(barrier.0), message);
            warning.note(Pos(cause.0), "this condition depends on the work-item");
        }
        summaries[id.0 as usize] = analysis.summary;
    }
}

fn is_group_barrier(body: &Body, instruction: &Instruction) -> bool {
    instruction.op == Op::Barrier && body.args(instruction)[0].small() == Some(scope::Workgroup)
}

struct Analysis<'a> {
    module: &'a Module,
    body: &'a Body,
    summaries: &'a [Summary],
    /// For each instruction's value. Of a construct: whether its condition does.
    diverges: Vec<bool>,
    /// For each construct: why only some work-items leave it at one of its breaks.
    left_early: Vec<Cause>,
    summary: Summary,
    /// The first barrier under divergent control, and the cause.
    finding: Option<(Location, Location)>,
}

/// An open construct.
struct Open {
    id: usize,
    /// Why control diverges inside it, given that it does not at its start.
    cause: Cause,
}

impl Analysis<'_> {
    fn value_diverges(&self, value: Value) -> bool {
        value.index().is_some_and(|index| self.diverges[index])
    }

    fn sweep(&mut self) {
        let body = self.body;
        // The first stands for the function.
        let mut open = vec![Open { id: usize::MAX, cause: None }];
        for (index, instruction) in body.instructions.iter().enumerate() {
            let args = body.args(instruction);
            let any_argument = args.iter().any(|&argument| self.value_diverges(argument));
            let id = instruction.immediate as usize;
            self.diverges[index] |= match instruction.op {
                Op::Block | Op::Loop | Op::If | Op::Switch => {
                    let selects = matches!(instruction.op, Op::If | Op::Switch) && any_argument;
                    let repeats = self.left_early[id].filter(|_| instruction.op == Op::Loop);
                    open.push(Open { id, cause: selects.then_some(instruction.location).or(repeats) });
                    selects
                }
                Op::End => open.pop().is_none(),
                Op::Break | Op::Continue | Op::Return => {
                    let target = open.iter().rposition(|it| instruction.op != Op::Return && it.id == id).unwrap_or(0);
                    self.leave(&mut open[target..]);
                    self.summary.result_diverges |= instruction.op == Op::Return && any_argument;
                    false
                }
                Op::Result | Op::Carried => {
                    let start = body.construct(instruction.construct()).start as usize;
                    instruction.op == Op::Result && self.diverges[start]
                        || body.incoming(instruction).any(|value| self.value_diverges(value))
                }
                Op::Barrier | Op::Call => {
                    let callee = if instruction.op == Op::Call { self.summaries[id] } else { Summary::default() };
                    let waits = callee.has_barrier || is_group_barrier(body, instruction);
                    if waits {
                        self.summary.has_barrier = true;
                        let cause = open.iter().find_map(|it| it.cause);
                        self.finding = self.finding.or(cause.map(|cause| (instruction.location, cause)));
                    }
                    !waits && (callee.result_diverges || any_argument)
                }
                Op::Query => self.is_id(instruction),
                Op::ULt | Op::ULe | Op::SLt | Op::SLe if self.is_padded_bound(args[0], args[1]) => false,
                Op::UDiv | Op::SDiv | Op::LShr | Op::AShr | Op::Nop => false,
                Op::Intrinsic if instruction.effects(&self.module.pool) != Effects::Pure => false,
                _ => any_argument,
            };
        }
    }

    /// A branch out of `left[0]`. If only some work-items take it, the rest of each construct that it leaves diverges.
    fn leave(&mut self, left: &mut [Open]) {
        let Some(last) = left.iter().rposition(|it| it.cause.is_some()) else { return };
        let cause = left[last].cause;
        for it in &mut left[..last] {
            it.cause = it.cause.or(cause);
            if let Some(left_early) = self.left_early.get_mut(it.id) {
                *left_early = left_early.or(cause);
            }
        }
    }

    /// Whether a loop's counter is compared with a bound made from the group's size, which is likely a multiple of it.
    fn is_padded_bound(&self, counter: Value, bound: Value) -> bool {
        self.body.definition(counter).is_some_and(|it| it.op == Op::Carried) && self.uses_size(bound, 4)
    }

    fn uses_size(&self, value: Value, depth: u32) -> bool {
        self.body.definition(value).filter(|_| depth > 0).is_some_and(|it| match it.op {
            Op::Query => matches!(Query::ALL[it.immediate as usize], Query::LocalSize | Query::GlobalSize),
            _ => self.body.args(it).iter().take(2).any(|&argument| self.uses_size(argument, depth - 1)),
        })
    }

    /// Hosts often make groups one work-item long in all but the first dimension, so only that counts for global ids.
    fn is_id(&self, query: &Instruction) -> bool {
        match Query::ALL[query.immediate as usize] {
            Query::GlobalId => self.body.args(query)[0] == Value::ZERO,
            Query::LocalId | Query::SubgroupId | Query::SubgroupLocalId => true,
            _ => false,
        }
    }
}
