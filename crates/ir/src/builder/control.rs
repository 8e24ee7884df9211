//! Opens and closes constructs, and merges variables where branches meet.
//!
//! Constructs that turn out to be needless are withdrawn: a block that is left only at its end, a loop that
//! never repeats, a selection on a constant, and one whose arms are cheap enough to compute all.

use smallvec::SmallVec;

use super::variables::{CarriedVariable, Exit, Join, Table};
use crate::{Builder, Construct, ConstructId, Flags, Hint, List, Op, Type, Value, Variable};

/// An open construct.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Label(u32);

#[derive(Default)]
pub(super) struct Control {
    /// The first `depth` are open. The rest keep their buffers for later.
    pub frames: Vec<Frame>,
    depth: usize,
    /// The depths of the open loops.
    pub loops: Vec<usize>,
    arm_count: u32,
    table: Table,
}

pub(super) struct Frame {
    pub id: ConstructId,
    /// What was emitted: `Block` for a selection on a constant, and `Nop` in unreachable code.
    op: Op,
    /// For an `if` that has not reached its `else`: whether that is reachable.
    pending_else: Option<bool>,
    start: u32,
    /// A number for the current arm that no other arm has.
    pub arm: u32,
    pub arms: Vec<Value>,
    /// Variables from this one on are the current arm's own.
    pub first_variable: Variable,
    log_length: usize,
    breaks: Join,
    continues: Join,
    pub carried: Vec<CarriedVariable>,
    pub exits: Vec<Exit>,
}

impl Frame {
    fn empty() -> Self {
        let (start, arm, arms, first_variable, log_length, breaks, continues, carried, exits) = Default::default();
        let (id, op, pending_else) = (ConstructId(0), Op::Nop, None);
        Self { id, op, pending_else, start, arm, arms, first_variable, log_length, breaks, continues, carried, exits }
    }

    pub(super) fn join(&mut self, continues: bool) -> &mut Join {
        if continues { &mut self.continues } else { &mut self.breaks }
    }
}

impl Control {
    pub(super) fn is_empty(&self) -> bool {
        self.depth == 0
    }

    pub(super) fn clear(&mut self) {
        (self.depth, self.arm_count) = (0, 0);
        self.loops.clear();
    }

    #[inline]
    pub(super) fn innermost(&self) -> Option<&Frame> {
        self.frames[..self.depth].last()
    }

    fn top(&mut self) -> &mut Frame {
        &mut self.frames[self.depth - 1]
    }
}

impl Builder {
    /// How many constructs are open.
    pub fn depth(&self) -> usize {
        self.control.depth
    }

    /// Whether an `if` or an early exit lets some work-items miss this point.
    pub(crate) fn is_conditional(&self) -> bool {
        let skips = |frame: &Frame| frame.op == Op::If || frame.op == Op::Block && !frame.breaks.branches.is_empty();
        self.control.frames[..self.control.depth].iter().any(skips)
    }

    pub fn begin_block(&mut self) -> Label {
        self.open(Op::Block, Hint::None, &[])
    }

    /// Opens a loop, which repeats when its end is reached.
    pub fn begin_loop(&mut self, hint: Hint) -> Label {
        if self.reachable {
            self.memory_unchanged_since = self.body.instructions.len() as u32 + 1;
        }
        self.begin_loop_without_writes(hint)
    }

    /// Opens a loop in which what was loaded before it need not be loaded again.
    pub(crate) fn begin_loop_without_writes(&mut self, hint: Hint) -> Label {
        if self.reachable {
            self.control.loops.push(self.control.depth);
        }
        self.open(Op::Loop, hint, &[])
    }

    pub fn begin_if(&mut self, condition: Value) -> Label {
        self.begin_if_with(condition, Hint::None)
    }

    pub fn begin_if_with(&mut self, condition: Value, hint: Hint) -> Label {
        let reachable = self.reachable;
        let known = if self.is_undefined(condition) { Some(0) } else { self.scalar_bits(condition) };
        let label = match known {
            Some(_) => self.begin_block(),
            None => self.open(Op::If, hint, &[condition]),
        };
        self.reachable = reachable && known != Some(0);
        self.control.top().pending_else = Some(reachable && known != Some(1));
        label
    }

    pub fn begin_else(&mut self) {
        let reachable = self.control.top().pending_else.take().expect("`else` follows an `if`");
        self.begin_arm(Op::Else, Flags::NONE, &[], reachable);
    }

    pub fn break_from(&mut self, label: Label) {
        self.branch(label.0 as usize, false);
    }

    /// Goes back to the start of a loop.
    pub fn continue_loop(&mut self, label: Label) {
        self.branch(label.0 as usize, true);
    }

    pub fn break_if(&mut self, condition: Value, label: Label) {
        self.begin_if(condition);
        self.break_from(label);
        self.end();
    }

    pub fn break_unless(&mut self, condition: Value, label: Label) {
        self.begin_if(condition);
        self.begin_else();
        self.break_from(label);
        self.end();
    }

    /// Closes the innermost block, loop or `if`.
    pub fn end(&mut self) {
        if self.control.top().pending_else.is_some() {
            self.begin_else();
        }
        let depth = self.control.depth - 1;
        let op = self.control.top().op;
        let last = Value::from_index(self.body.instructions.len().wrapping_sub(1));
        let breaks = &self.control.frames[depth].breaks.branches;
        if op == Op::Nop {
            self.control.depth = depth;
        } else if op == Op::Block && (breaks.is_empty() || (breaks[..] == [last] && !self.reachable)) {
            self.dissolve();
        } else {
            self.branch(depth, op == Op::Loop);
            self.variables.rewind(self.control.frames[depth].log_length);
            if op == Op::Loop {
                self.merge_continues();
            }
            self.merge_breaks();
        }
    }

    pub(super) fn open(&mut self, op: Op, hint: Hint, args: &[Value]) -> Label {
        let id = ConstructId(self.body.constructs.len() as u32);
        let start = self.body.instructions.len() as u32;
        if self.reachable {
            self.body.constructs.push(Construct { start, hint, ..Construct::default() });
            self.push(op, Type::VOID, id.0, Flags::NONE, args);
        }
        let control = &mut self.control;
        if control.depth == control.frames.len() {
            control.frames.push(Frame::empty());
        }
        control.depth += 1;
        control.arm_count += 1;
        let frame = &mut control.frames[control.depth - 1];
        (frame.id, frame.start, frame.arm, frame.pending_else) = (id, start, control.arm_count, None);
        frame.op = if self.reachable { op } else { Op::Nop };
        (frame.first_variable, frame.log_length) = (self.variables.next(), self.variables.log_length());
        for join in [&mut frame.breaks, &mut frame.continues] {
            join.branches.clear();
            join.entries.clear();
        }
        frame.arms.clear();
        frame.carried.clear();
        frame.exits.clear();
        Label(control.depth as u32 - 1)
    }

    /// Leaves the current arm of the innermost selection, and starts the next.
    pub(super) fn begin_arm(&mut self, op: Op, flags: Flags, args: &[Value], reachable: bool) {
        self.branch(self.control.depth - 1, false);
        let &mut Frame { op: opened_as, id, start, log_length, .. } = self.control.top();
        if matches!(opened_as, Op::If | Op::Switch) {
            self.variables.rewind(log_length);
            self.withdraw_values(start);
            let marker = self.push(op, Type::VOID, id.0, flags, args);
            self.control.top().arms.push(marker);
        }
        self.reachable = reachable;
    }

    fn branch(&mut self, depth: usize, continues: bool) {
        if !self.reachable {
            return;
        }
        let op = if continues { Op::Continue } else { Op::Break };
        let instruction = self.push(op, Type::VOID, self.control.frames[depth].id.0, Flags::NONE, &[]);
        self.reachable = false;

        let target = &mut self.control.frames[depth];
        let (own, log_length) = (target.first_variable, target.log_length);
        let mut join = std::mem::take(target.join(continues));
        let branch = join.branches.len() as u32;
        join.branches.push(instruction);
        let variables = &self.variables;
        let mut record = |variable: Variable| {
            if variable < own {
                join.entries.push(variables.entry(branch, variable));
            }
        };
        variables.changed_since(log_length).for_each(&mut record);
        for &left in self.control.loops.iter().rev().take_while(|&&left| left >= depth + usize::from(continues)) {
            let left = &mut self.control.frames[left];
            left.exits.push(Exit { depth, continues, branch });
            left.carried.iter().for_each(|carried| record(carried.variable));
        }
        *self.control.frames[depth].join(continues) = join;
    }

    /// Withdraws the innermost block, whose only break, if it has one, is the last instruction.
    fn dissolve(&mut self) {
        let frame = self.control.top();
        let (start, log_length) = (frame.start as usize, frame.log_length);
        if !frame.breaks.branches.is_empty() {
            self.body.instructions.pop();
            self.reachable = true;
        }
        self.body.instructions[start].op = Op::Nop;
        self.control.depth -= 1;
        let (arm, own) = self.control.innermost().map(|outer| (outer.arm, outer.first_variable)).unwrap_or_default();
        self.variables.hand_over(log_length, arm, own);
    }

    /// Decides which variables the innermost loop really carries.
    fn merge_continues(&mut self) {
        let mut table = std::mem::take(&mut self.control.table);
        let frame = self.control.top();
        let (id, start) = (frame.id, frame.start as usize);
        let (join, carried) = (std::mem::take(&mut frame.continues), std::mem::take(&mut frame.carried));
        let width = join.branches.len();
        self.variables.tabulate(&join, &mut table);

        let mut kept = SmallVec::<[(Value, Value, usize); 8]>::new();
        for variable in &carried {
            let first = self.cell_value(variable.first, variable.variable);
            let changes = |&row: &usize| {
                let mut values = table.cells[row * width..][..width].iter().flatten().map(|&cell| self.resolve(cell));
                values.any(|value| value != variable.value && value != first)
            };
            match self.variables.row(variable.variable).filter(changes) {
                Some(row) => kept.push((variable.value, first, row)),
                None => self.alias(variable.value, first),
            }
            self.variables.leave_loop(variable);
        }
        for (position, &(value, ..)) in kept.iter().enumerate() {
            let slot = self.body.instructions[value.0 as usize].args.start as usize;
            self.body.lists[slot] = self.u32(position as u32);
        }
        let rows: SmallVec<[usize; 8]> = kept.iter().map(|kept| kept.2).collect();
        self.supply(&join, &table, &rows);
        let (values, firsts): (SmallVec<[Value; 8]>, SmallVec<[Value; 8]>) = kept.iter().map(|k| (k.0, k.1)).unzip();
        self.body.instructions[start].args = List::append(&mut self.body.lists, &firsts);
        let construct = &mut self.body.constructs[id.0 as usize];
        construct.carried = List::append(&mut self.body.lists, &values);
        construct.continues = List::append(&mut self.body.lists, &join.branches);
        if width == 0 {
            self.body.instructions[start].op = Op::Block;
        }

        self.variables.release(&table);
        self.control.table = table;
        self.control.loops.pop();
        let frame = self.control.top();
        (frame.continues, frame.carried) = (join, carried);
    }

    /// Closes the innermost construct, with a result for each variable on which its breaks disagree.
    fn merge_breaks(&mut self) {
        let mut table = std::mem::take(&mut self.control.table);
        let frame = self.control.top();
        let (id, start) = (frame.id, frame.start);
        let join = std::mem::take(&mut frame.breaks);
        let width = join.branches.len();
        self.variables.tabulate(&join, &mut table);
        self.variables.release(&table);
        self.withdraw_values(start);
        self.control.depth -= 1;
        self.reachable = width > 0;

        let mut rows = SmallVec::<[usize; 8]>::new();
        for (row, &variable) in table.variables.iter().enumerate() {
            let mut values = table.cells[row * width..][..width].iter().flatten().map(|&cell| self.resolve(cell));
            let first = values.next();
            if first.is_none_or(|first| self.is_visible_at(first, start) && values.all(|value| value == first)) {
                self.assign(variable, first);
            } else {
                rows.push(row);
            }
        }
        if !self.replace_with_selects(start as usize, self.control.depth, &join, &table, &rows) {
            self.supply(&join, &table, &rows);
            let end = self.push(Op::End, Type::VOID, id.0, Flags::NONE, &[]).0;
            let mut results = SmallVec::<[Value; 8]>::new();
            for &row in &rows {
                let (variable, position) = (table.variables[row], self.u32(results.len() as u32));
                let result = self.push(Op::Result, self.variables.type_of(variable), id.0, Flags::NONE, &[position]);
                results.push(result);
                self.assign(variable, Some(result));
            }
            let construct = &mut self.body.constructs[id.0 as usize];
            construct.end = end;
            construct.results = List::append(&mut self.body.lists, &results);
            construct.breaks = List::append(&mut self.body.lists, &join.branches);
            construct.arms = List::append(&mut self.body.lists, &self.control.frames[self.control.depth].arms);
        }
        self.control.table = table;
        self.control.frames[self.control.depth].breaks = join;
    }

    /// Gives each branch its cell of each of `rows` as arguments.
    fn supply(&mut self, join: &Join, table: &Table, rows: &[usize]) {
        for (column, branch) in join.branches.iter().enumerate() {
            let start = self.body.lists.len() as u32;
            for &row in rows {
                let value = self.cell_value(table.cells[row * join.branches.len() + column], table.variables[row]);
                self.body.lists.push(value);
            }
            self.body.instructions[branch.0 as usize].args = List { start, length: rows.len() as u32 };
        }
    }

    fn cell_value(&mut self, cell: Option<Value>, variable: Variable) -> Value {
        match cell {
            Some(value) => self.resolve(value),
            None => self.pool.undefined(self.variables.type_of(variable)),
        }
    }

    /// Whether a value that is visible inside the construct at `start` comes from outside it.
    fn is_visible_at(&self, value: Value, start: u32) -> bool {
        match self.body.definition(value) {
            Some(carried) if carried.op == Op::Carried => self.body.construct(carried.construct()).start < start,
            Some(_) => value.0 < start,
            None => true,
        }
    }

    /// Opens a `Switch`, or a block if the selector is constant. No code is reachable until its first arm.
    pub(super) fn open_switch(&mut self, selector: Value, hint: Hint) -> Label {
        let label = match self.scalar_bits(selector) {
            Some(_) => self.begin_block(),
            None => self.open(Op::Switch, hint, &[selector]),
        };
        self.reachable = false;
        label
    }
}
