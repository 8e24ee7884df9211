//! Withdraws an `if` or a `switch` whose arms are short and harmless, and selects between their values.

use super::variables::{Join, Table};
use crate::{Builder, Effects, Flags, Hint, Instruction, Op, Type, Value};

/// The most that the arms may cost for each arm, and the most arms and selects that there may be.
const COST_PER_ARM: usize = 4;
const MAX_ARMS: usize = 5;
const MAX_SELECTS: usize = 6;

impl Builder {
    /// For the construct at `start`, which has just been closed at `depth`, and whose arms disagree on `rows`.
    pub(super) fn replace_with_selects(
        &mut self,
        start: usize,
        depth: usize,
        join: &Join,
        table: &Table,
        rows: &[usize],
    ) -> bool {
        let (opening, width) = (self.body.instructions[start], join.branches.len());
        let arms = self.control.frames[depth].arms.len() + usize::from(opening.op == Op::If);
        let is_selectable = |&row: &usize| {
            let ty = self.variables.type_of(table.variables[row]);
            ty.is_numeric() || ty == Type::ADDRESS
        };
        let inside = &self.body.instructions[start + 1..];
        let add_cost =
            |sum, instruction| self.cost(instruction).map(|cost| sum + cost).filter(|&sum| sum <= COST_PER_ARM * arms);
        if width != arms
            || !(1..=MAX_ARMS).contains(&arms)
            || rows.len() * (arms - 1) > MAX_SELECTS
            || inside.len() > 8 * COST_PER_ARM * arms
            || self.body.construct(opening.construct()).hint == Hint::DontUnroll
            || !rows.iter().all(is_selectable)
            || inside.iter().try_fold(0, add_cost).is_none()
        {
            return false;
        }
        let (otherwise, conditions) = self.arm_conditions(&opening, depth);
        for instruction in &mut self.body.instructions[start..] {
            if matches!(instruction.op, Op::If | Op::Switch | Op::Else | Op::Case | Op::Break) {
                instruction.op = Op::Nop;
            }
        }
        for &row in rows {
            let cell = |b: &Builder, arm: usize| table.cells[row * width + arm].map(|cell| b.resolve(cell));
            let mut value = cell(self, otherwise);
            for (arm, &condition) in conditions[..width].iter().enumerate() {
                value = match (condition, cell(self, arm), value) {
                    (Some(condition), Some(chosen), Some(other)) => Some(self.select(condition, chosen, other)),
                    (_, chosen, other) => other.or(chosen),
                };
            }
            self.assign(table.variables[row], value);
        }
        true
    }

    /// What it costs to run an instruction needlessly, unless that must not be done.
    fn cost(&self, instruction: &Instruction) -> Option<usize> {
        let effects = instruction.effects(&self.pool);
        match instruction.op {
            Op::Case => Some(self.body.args(instruction).len().saturating_sub(1)),
            Op::Nop | Op::Carried | Op::Else | Op::Break | Op::Extract | Op::Bitcast => Some(0),
            Op::Access => None,
            _ if effects == Effects::Trivial => Some(1),
            Op::Intrinsic if effects == Effects::Pure => {
                self.intrinsics[instruction.immediate as usize].lanewise.then_some(3)
            }
            _ => None,
        }
    }

    /// The arm that runs if no other does, and the condition of each other.
    fn arm_conditions(&mut self, opening: &Instruction, depth: usize) -> (usize, [Option<Value>; MAX_ARMS]) {
        let (selector, mut conditions, mut otherwise) = (self.body.args(opening)[0], [None; MAX_ARMS], 1);
        if opening.op == Op::If {
            conditions[0] = Some(selector);
            return (otherwise, conditions);
        }
        for (arm, condition) in conditions.iter_mut().enumerate().take(self.control.frames[depth].arms.len()) {
            let case = self.body.instructions[self.control.frames[depth].arms[arm].0 as usize];
            if case.flags.contains(Flags::DEFAULT) {
                otherwise = arm;
            } else {
                let values = self.body.args(&case).to_vec();
                self.or_matches(condition, selector, &values);
            }
        }
        (otherwise, conditions)
    }
}
