//! Gives the rounds that a work-list loop skips a loop of their own:
//!
//! ```text
//! while (n > 0) { take; if (c) continue; work }    becomes    while (n > 0) { do take while (c && n > 0); if (!c) work }
//! ```
//!
//! Work-items that run in step then each find an item before any works on one. It is Aila and Laine's "while-while"
//! traversal (2009). A loop is a work list if the work has a say in the value that it tests, so that its work-items
//! already diverge wherever `c` does.

use super::rotation::is_copyable;
use super::{Mapping, Replay};
use crate::{Builder, Hint, Instruction, Label, Op, Pool, Value};

/// The most instructions that take an item, dead ones included.
const MAX_TAKING: usize = 48;

#[derive(Clone, Copy)]
pub(super) struct Skip {
    /// The loop, and the condition on which it goes on.
    repeat: usize,
    test: Value,
    stays_if: bool,
    /// The positions of the first instruction that takes an item, of the `If` after the last, and of its `Break`.
    pub start: usize,
    pub choice: usize,
    branch: usize,
    skips_if: bool,
    /// The inner loop, and where the variables of its values start in `Replay::merges`.
    label: Label,
    values: u32,
}

impl Replay<'_> {
    /// For a loop that is being rotated, with the position just after its test.
    pub(super) fn find_skip(&self, pool: &Pool, id: usize, test: &Instruction, stays_if: bool) -> Option<Skip> {
        let (old, repeat) = (self.old, &self.old.constructs[id]);
        let mut inside = self.live_in(self.position..(repeat.end as usize).min(self.position + MAX_TAKING));
        let (block, opening) = inside.next().filter(|(_, opening)| opening.op == Op::Block)?;
        let (choice, selection) = inside.find(|(_, it)| !is_copyable(pool, it)).filter(|(_, it)| it.op == Op::If)?;
        let (branch, skips_if) = self.exit_of(selection, opening.immediate).map(|(at, stays_if)| (at, !stays_if))?;
        let (test, label) = (old.args(test)[0], Label::default());

        // The header is one comparison of a carried value, and the block gives all that the next round starts with.
        let header = self.live_in(repeat.start as usize + 1..self.position).take_while(|(_, it)| it.op != Op::If);
        let compared = old.args(old.definition(test).filter(|it| it.op.is_comparison())?);
        let after = old.construct(opening.construct()).end as usize + 1..repeat.end as usize - 1;
        let mut carried = old.listed(repeat.carried).filter(|&(index, _)| self.liveness.is_live(index));
        let depends_on_work = |result| old.incoming(result).any(|given| Some(given) != old.incoming(result).next());
        let is_work_list = header.map(|(index, _)| Value::from_index(index)).eq([test])
            && compared.iter().any(|&value| self.result_for(id, value).is_some_and(depends_on_work))
            && carried.all(|(index, _)| {
                self.result_for(id, Value::from_index(index)).is_some_and(|it| it.immediate == opening.immediate)
            })
            && self.live_in(after).all(|(_, it)| it.op == Op::Result);
        // Subgroup operations would see other neighbours.
        (is_work_list && !pool.intrinsics.iter().any(|intrinsic| intrinsic.crosses_subgroup())).then_some(Skip {
            repeat: id,
            test,
            stays_if,
            start: block + 1,
            choice,
            branch,
            skips_if,
            label,
            values: 0,
        })
    }

    /// For a value that a loop carries, the result that its `Continue` gives for it.
    fn result_for(&self, repeat: usize, value: Value) -> Option<&Instruction> {
        let carried =
            self.old.definition(value).filter(|it| it.op == Op::Carried && it.immediate as usize == repeat)?;
        self.old.definition(self.old.incoming(carried).last()?).filter(|next| next.op == Op::Result)
    }

    /// What a value that is visible in the whole loop is in the round after one that was skipped.
    fn after_skip(&self, skip: &Skip, value: Value) -> Value {
        let position = self.result_for(skip.repeat, value).and_then(|result| self.old.args(result)[0].small());
        position.map_or(value, |position| self.old.args(&self.old.instructions[skip.branch])[position as usize])
    }

    pub(super) fn begin_skipping(&mut self, b: &mut Builder, mapping: &mut dyn Mapping, skip: Skip) {
        let values = self.merges.declare_each(b, mapping, self.live_in(skip.start..skip.choice));
        let label = b.begin_loop_without_writes(Hint::None);
        self.merges.receive(b, mapping, self.targets[skip.repeat].carried);
        self.skipping = Some(Skip { label, values, ..skip });
    }

    pub(super) fn end_skipping(&mut self, b: &mut Builder, mapping: &mut dyn Mapping, skip: Skip) {
        let (old, carried) = (self.old, self.targets[skip.repeat].carried);
        self.merges.supply_each(b, mapping, skip.values, |merge| merge.value);
        let test = old.definition(skip.test).expect("it is a comparison");
        let [left, right] = [0, 1].map(|side| mapping.scalar(b, self.after_skip(&skip, old.args(test)[side])));
        let choice = mapping.scalar(b, old.args(&old.instructions[skip.choice])[0]);
        let [skips, stays] = [(choice, skip.skips_if), (b.compare(test.op, left, right), skip.stays_if)]
            .map(|(condition, wanted)| if wanted { condition } else { b.unary(Op::Not, condition) });
        let again = b.binary(Op::And, skips, stays);
        b.break_unless(again, skip.label);
        self.merges.supply_each(b, mapping, carried, |merge| self.after_skip(&skip, merge.value));
        b.end();
        self.merges.receive(b, mapping, carried);
        self.merges.receive(b, mapping, skip.values);
    }
}
