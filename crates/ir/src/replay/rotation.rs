//! Moves a loop's exit test from its start to its end: `while (c) {..}` becomes `if (c) do {..} while (c)`.
//!
//! A driver that runs work-items as the lanes of a vector only masks them at a break, and so runs the body of a loop
//! that tests first once more than needed. The copy of the *header*, the code up to the test, also takes the loads that
//! the loop cannot change out of it.

use super::counting::Count;
use super::{Mapping, Replay, Target};
use crate::{Builder, Construct, Effects, Instruction, Op, Pool, Type, Value};

/// The most live instructions in a header, and the most of any kind.
const MAX_HEADER: usize = 12;
const MAX_HEADER_SPAN: usize = 96;
/// The longest loop that is searched for writes and barriers.
const MAX_SEARCHED: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Rotation {
    /// The position of the `Break` that the test guards, and the condition on which it is not taken.
    exit: usize,
    stays_if: bool,
    /// Where the variables of the header's values start in `Replay::merges`.
    header: u32,
    count: Option<Count>,
}

/// A copy of a header that is under way, with its loop.
#[derive(Clone, Copy)]
pub(super) enum HeaderCopy {
    BeforeLoop(usize),
    AtEnd(usize),
}

/// Whether an instruction only computes or loads something that a variable can hold.
pub(super) fn is_copyable(pool: &Pool, instruction: &Instruction) -> bool {
    let is_plain = instruction.effects(pool) <= Effects::Pure || instruction.op == Op::Load;
    is_plain
        && instruction.effects(pool) < Effects::Writes
        && instruction.op != Op::Call
        && (instruction.ty.is_numeric() || instruction.ty == Type::ADDRESS)
}

impl<'a> Replay<'a> {
    /// The live instructions in a range, but for carried values.
    pub(super) fn live_in(
        &self,
        range: std::ops::Range<usize>,
    ) -> impl DoubleEndedIterator<Item = (usize, &'a Instruction)> + use<'a> {
        let (old, liveness) = (self.old, self.liveness);
        let live =
            range.filter(move |&index| liveness.is_live(index)).map(move |index| (index, &old.instructions[index]));
        live.filter(|(_, instruction)| instruction.op != Op::Carried)
    }

    /// For an `if` that does nothing but leave a construct or not: the `Break` that does, and the condition to stay.
    pub(super) fn exit_of(&self, test: &Instruction, repeat: u32) -> Option<(usize, bool)> {
        let construct = self.old.construct(test.construct());
        let mut arms = self.live_in(construct.start as usize + 1..construct.end as usize);
        let (first, second) = (arms.next()?, arms.next()?);
        let is_plain = test.op == Op::If && construct.results.is_empty() && [first.1.op, second.1.op] == [Op::Break; 2];
        match [first.1.immediate, second.1.immediate] {
            targets if is_plain && targets == [test.immediate, repeat] => Some((second.0, true)),
            targets if is_plain && targets == [repeat, test.immediate] => Some((first.0, false)),
            _ => None,
        }
    }

    /// The position of the test at a loop's start, if that is worth moving.
    fn movable_test(&self, pool: &Pool, id: u32, repeat: &Construct) -> Option<usize> {
        let (start, last) = (repeat.start as usize, repeat.end as usize - 1);
        let mut header = self.live_in(start + 1..last.min(start + MAX_HEADER_SPAN)).take(MAX_HEADER + 1);
        let (test, _) =
            header.find(|(_, instruction)| !is_copyable(pool, instruction)).filter(|found| found.1.op == Op::If)?;
        let (_, before_last) = self.live_in(test..last).next_back()?;
        let ends_in_test = before_last.op == Op::Break && {
            let opening = &self.old.instructions[self.old.construct(before_last.construct()).start as usize];
            before_last.immediate == id || self.exit_of(opening, id).is_some()
        };
        (self.old.list(repeat.continues) == [Value::from_index(last)] && !ends_in_test).then_some(test)
    }

    pub(super) fn searchable(&self, repeat: &Construct) -> Option<&'a [Instruction]> {
        Some(&self.old.instructions[repeat.start as usize..repeat.end as usize]).filter(|it| it.len() <= MAX_SEARCHED)
    }

    /// Starts the copy of a loop's header that goes before it, if the loop can be rotated.
    pub(super) fn begin_rotation(
        &mut self,
        b: &mut Builder,
        mapping: &mut dyn Mapping,
        opening: &Instruction,
    ) -> Option<()> {
        let (id, repeat) = (opening.immediate, self.old.construct(opening.construct()));
        let test = self
            .movable_test(b, id, repeat)
            .filter(|&test| !self.is_plain_count(b, repeat, test) || b.is_conditional())?;
        let (exit, stays_if) = self.exit_of(&self.old.instructions[test], id)?;
        let (results, carried) =
            (self.merges.declare(b, mapping, repeat.results), self.merges.declare(b, mapping, repeat.carried));
        let header = self.merges.declare_each(b, mapping, self.live_in(repeat.start as usize + 1..test));
        self.merges.supply(b, mapping, carried, opening);
        self.merges.receive(b, mapping, carried);
        let rotation = Some(Rotation { exit, stays_if, header, count: None });
        self.targets[id as usize] = Target { results, carried, rotation, ..Target::default() };
        self.header_copy = Some(HeaderCopy::BeforeLoop(id as usize));
        Some(())
    }

    /// Starts the copy of a rotated loop's header that takes the place of its `Continue`.
    pub(super) fn repeat_header(&mut self, b: &mut Builder, mapping: &mut dyn Mapping, id: usize) {
        self.merges.receive(b, mapping, self.targets[id].carried);
        (self.header_copy, self.position) = (Some(HeaderCopy::AtEnd(id)), self.old.constructs[id].start as usize + 1);
    }

    /// Ends a copy of a header with its test.
    pub(super) fn end_header(
        &mut self,
        b: &mut Builder,
        mapping: &mut dyn Mapping,
        copy: HeaderCopy,
        test: &Instruction,
    ) {
        let (HeaderCopy::BeforeLoop(id) | HeaderCopy::AtEnd(id)) = copy;
        let (repeat, target) = (&self.old.constructs[id], self.targets[id]);
        let rotation = target.rotation.expect("the loop is being rotated");
        let Rotation { exit, stays_if, header, count } = rotation;
        self.merges.supply_each(b, mapping, header, |merge| merge.value);
        let condition = mapping.scalar(b, self.old.args(test)[0]);
        if let HeaderCopy::AtEnd(_) = copy {
            let goes_on = count.and_then(|count| count.goes_on(b, mapping));
            let (condition, stays_if) = goes_on.map_or((condition, stays_if), |goes_on| (goes_on, true));
            b.begin_if(condition);
            if stays_if {
                b.begin_else();
            }
            self.merges.supply(b, mapping, target.results, &self.old.instructions[exit]);
            b.break_from(target.label);
            b.end();
            self.position = repeat.end as usize;
            return;
        }
        self.merges.supply(b, mapping, target.results, &self.old.instructions[exit]);
        b.begin_if(condition);
        if !stays_if {
            b.begin_else();
        }
        let (count, only_reads) = (self.find_count(b, mapping, test, stays_if), self.only_reads(b, repeat));
        self.targets[id].label =
            if only_reads { b.begin_loop_without_writes(repeat.hint) } else { b.begin_loop(repeat.hint) };
        self.merges.receive(b, mapping, target.carried);
        self.merges.receive(b, mapping, header);
        self.targets[id].rotation = Some(Rotation { count: count.map(|it| it.begin_round(b, mapping)), ..rotation });
        self.position = self.old.construct(test.construct()).end as usize + 1;
        self.skipping = self.find_skip(b, id, test, stays_if).filter(|_| b.is_reachable());
    }

    fn only_reads(&self, pool: &Pool, repeat: &Construct) -> bool {
        self.searchable(repeat).is_some_and(|inside| inside.iter().all(|it| it.effects(pool) != Effects::Writes))
    }
}
