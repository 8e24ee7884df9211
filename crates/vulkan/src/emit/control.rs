//! Writes constructs as SPIR-V's blocks, merge instructions and phis.

use tephrite_ir::{Construct, Flags, Hint, Instruction, List, Location, Op, Type, Value};
use tephrite_spirv::{Id, loop_control, op, selection_control};

use super::Emitter;
use super::false_exits::{exposed_result, is_left_together, value_to_test};
use super::function::FunctionWriter;
use crate::structure::{MAX_DEPTH, too_deep};

const MAX_CASES: usize = 16_383;
/// In place of a branch's position: the exit of [`FunctionWriter::exit_never`].
const NEVER_TAKEN: usize = usize::MAX;

/// A construct being written.
#[derive(Default)]
pub(super) struct Open {
    merge: Id,
    /// A loop's header and continue block.
    header: Id,
    repeat: Id,
    control: u32,
    /// Whether the current block is this loop's header, whose merge instruction is still to come.
    pub in_header: bool,
    /// Where each phi of a loop's header waits for its value from the continue block.
    patches: Vec<usize>,
    /// The label of the next arm; 0 for an `else` that has no block of its own.
    next_arm: Id,
    /// For each branch to the merge block, and to the continue block: its block, and its position.
    breaks: Vec<(Id, usize)>,
    continues: Vec<(Id, usize)>,
    /// How many of the source's scopes are open around it.
    pub scopes: usize,
}

impl<'a> FunctionWriter<'a, '_> {
    pub(super) fn label(&mut self, id: Id) {
        self.code().instruction(op::Label, &[id]);
        (self.block, self.line) = (id, Location::default());
    }

    /// Writes the structure instruction at a position, and gives the position to go on from.
    pub(super) fn structure(&mut self, at: usize, instruction: &'a Instruction) -> usize {
        if matches!(instruction.op, Op::Nop | Op::Result | Op::Carried) {
            return at + 1;
        }
        let construct = self.body.construct(instruction.construct());
        match instruction.op {
            Op::Break | Op::Continue => {
                self.locate(instruction.location);
                let target = self.edge(at);
                self.end_header();
                self.code().instruction(op::Branch, &[target]);
            }
            Op::Else | Op::Case => {
                self.close_scopes();
                let open = self.innermost();
                let label = open.next_arm;
                if label == 0 {
                    return construct.end as usize;
                }
                open.next_arm += 1;
                self.label(label);
            }
            Op::End => {
                self.close_scopes();
                self.close(construct);
            }
            _ if !self.s.needed[at] => return construct.end as usize + 1,
            op => {
                if self.s.open.len() == MAX_DEPTH {
                    self.e.error.get_or_insert_with(|| too_deep(instruction));
                }
                self.s.depths[instruction.immediate as usize] = self.s.open.len() as u32;
                self.locate(instruction.location);
                match op {
                    Op::If => return self.open_if(instruction, construct),
                    Op::Loop => self.open_loop(instruction, construct),
                    _ => self.open_switch(instruction, construct),
                }
            }
        }
        at + 1
    }

    fn opening(&self) -> Open {
        Open { scopes: self.scopes.len(), ..Open::default() }
    }

    /// Ends the source's scopes that an arm has jumped out of.
    fn close_scopes(&mut self) {
        let outer = self.innermost().scopes;
        self.scopes.truncate(outer);
    }

    fn innermost(&mut self) -> &mut Open {
        self.s.open.last_mut().expect("a construct is open")
    }

    /// Records that the current block takes the branch at a position, and gives its target.
    fn edge(&mut self, at: usize) -> Id {
        let branch = &self.body.instructions[at];
        let depth = self.s.depths[branch.immediate as usize] as usize;
        // A loop that carries nothing has had no value to test until now.
        if branch.op == Op::Break
            && self.s.open[depth].header != 0
            && self.s.open[depth].breaks.is_empty()
            && let Some(value) = exposed_result(self.body, &self.s.needed, self.body.construct(branch.construct()))
            && !is_left_together(self.e.pool, self.body, self.body.construct(branch.construct()))
        {
            self.exit_never(depth, value);
        }
        let open = &mut self.s.open[depth];
        let (edges, target) = match branch.op {
            Op::Continue => (&mut open.continues, open.repeat),
            _ => (&mut open.breaks, open.merge),
        };
        edges.push((self.block, at));
        target
    }

    /// Leaves an open loop if a value is less than itself.
    fn exit_never(&mut self, depth: usize, value: Value) {
        let (ty, merge, mut x) = (self.body.type_of(self.e.pool, value), self.s.open[depth].merge, self.id(value));
        if ty.is_vector() {
            x = self.result(op::CompositeExtract, ty.scalar(), &[x, 0]);
        }
        // Drivers keep a comparison of floats whose NaNs are preserved.
        if ty.is_float() {
            x = self.result(op::ConvertFToU, Type::U32, &[x]);
        }
        let opcode = if ty.is_bool() { op::LogicalNotEqual } else { op::ULessThan };
        let (never, next) = (self.result(opcode, Type::BOOL, &[x, x]), self.e.out.id());
        self.end_header();
        self.code().instruction(op::BranchConditional, &[never, merge, next]);
        self.s.open[depth].breaks.push((self.block, NEVER_TAKEN));
        self.label(next);
    }

    /// Writes a loop's merge instruction, if the branch that comes next ends its header.
    fn end_header(&mut self) {
        if let Some(open) = self.s.open.last_mut().filter(|open| open.in_header) {
            open.in_header = false;
            let operands = [open.merge, open.repeat, open.control];
            self.code().instruction(op::LoopMerge, &operands);
        }
    }

    /// Goes on in a new block, if the current one is a loop's header.
    pub(super) fn leave_header(&mut self) {
        if self.s.open.last().is_some_and(|open| open.in_header) {
            self.end_header();
            let next = self.e.out.id();
            self.code().instruction(op::Branch, &[next]);
            self.label(next);
        }
    }

    /// The position of the branch that ends an arm, if the arm does nothing else.
    fn only_branch(&self, mut at: usize) -> Option<usize> {
        loop {
            let instruction = &self.body.instructions[at];
            match instruction.op {
                Op::Break | Op::Continue => return Some(at),
                Op::Carried | Op::Variable => at += 1,
                _ if self.s.needed[at] => return None,
                op if op.opens_construct() => at = self.body.construct(instruction.construct()).end as usize + 1,
                _ => at += 1,
            }
        }
    }

    fn open_if(&mut self, opening: &Instruction, construct: &Construct) -> usize {
        let condition = self.id(self.body.args(opening)[0]);
        let starts = [construct.start as usize + 1, self.body.listed(construct.arms).map(|(at, _)| at + 1).sum()];
        let branches = starts.map(|start| self.only_branch(start));
        let ends_if = branches.map(|at| at.is_some_and(|at| self.body.instructions[at].immediate == opening.immediate));
        let weights: &[u32] = match construct.hint {
            Hint::Weights(if_true, if_false) if if_true | if_false != 0 => &[if_true, if_false],
            _ => &[],
        };

        // `if (c) break;` needs no construct of its own.
        if let [Some(if_true), Some(if_false)] = branches
            && ends_if[0] != ends_if[1]
        {
            let (exit, stay) = if ends_if[0] { (if_false, if_true) } else { (if_true, if_false) };
            let (target, next) = (self.edge(exit), self.e.out.id());
            let labels = if ends_if[0] { [next, target] } else { [target, next] };
            self.end_header();
            self.code().begin(op::BranchConditional).word(condition).words(&labels).words(weights);
            self.label(next);
            self.merge(construct.results, &[(0, stay)]);
            return construct.end as usize + 1;
        }

        self.leave_header();
        let merge = self.e.out.id();
        self.s.open.push(Open { merge, ..self.opening() });
        // A phi tells its edges apart by their blocks, so only one arm can do without.
        let skipped = [1, 0].into_iter().find(|&arm| ends_if[arm]);
        let labels = [0, 1].map(|arm| match branches[arm] {
            Some(at) if skipped == Some(arm) => self.edge(at),
            _ => self.e.out.id(),
        });
        self.code().instruction(op::SelectionMerge, &[merge, selection_hint(construct.hint)]);
        self.code().begin(op::BranchConditional).word(condition).words(&labels).words(weights);
        let first = usize::from(skipped == Some(0));
        self.innermost().next_arm = if skipped.is_some() { 0 } else { labels[1] };
        self.label(labels[first]);
        starts[first]
    }

    /// Opens a `switch`, or a block as one that has only a default.
    fn open_switch(&mut self, opening: &Instruction, construct: &Construct) {
        self.leave_header();
        let selector = self.body.args(opening).first().copied().unwrap_or(Value::ZERO);
        let ty = self.body.type_of(self.e.pool, selector);
        let (merge, first) = (self.e.out.id(), self.e.out.ids(self.body.list(construct.arms).len().max(1) as u32));
        let mut operands = vec![self.id(selector), first];
        let mut count = 0;
        for (label, (_, case)) in (first..).zip(self.body.listed(construct.arms)) {
            if case.flags.contains(Flags::DEFAULT) {
                operands[1] = label;
                continue;
            }
            for bits in self.body.args(case).iter().filter_map(|&value| self.e.pool.scalar_bits(value)) {
                operands.extend(Emitter::literal_words(ty, bits).chain([label]));
                count += 1;
            }
        }
        self.e.limit("cases in one `switch`", count, MAX_CASES);
        self.code().instruction(op::SelectionMerge, &[merge, selection_hint(construct.hint)]);
        self.code().instruction(op::Switch, &operands);
        self.s.open.push(Open { merge, next_arm: first, ..self.opening() });
        if opening.op == Op::Block {
            self.label(first);
        }
    }

    fn open_loop(&mut self, opening: &Instruction, construct: &Construct) {
        let [header, repeat, merge] = [(); 3].map(|()| self.e.out.id());
        let entry = self.block;
        self.end_header();
        self.code().instruction(op::Branch, &[header]);
        self.label(header);
        let mut patches = Vec::new();
        for ((index, carried), &first) in self.body.listed(construct.carried).zip(self.body.args(opening)) {
            if self.s.needed[index] {
                let first = self.id(first);
                self.s.ids[index] = self.phi(carried.ty, &[first, entry, 0, repeat]);
                patches.push(self.code().len() - 2);
            }
        }
        let control = match construct.hint {
            Hint::Unroll | Hint::DriverUnroll => loop_control::Unroll,
            Hint::DontUnroll => loop_control::DontUnroll,
            _ => loop_control::None,
        };
        self.s.open.push(Open { merge, header, repeat, control, in_header: true, patches, ..self.opening() });
        if let Some(value) = value_to_test(self.e.pool, self.body, &self.s.needed, construct) {
            self.exit_never(self.s.open.len() - 1, value);
        }
    }

    fn close(&mut self, construct: &Construct) {
        let open = self.s.open.pop().expect("a construct is open");
        if open.header != 0 {
            self.label(open.repeat);
            let mut patches = open.patches.iter();
            for (position, (index, carried)) in self.body.listed(construct.carried).enumerate() {
                if self.s.needed[index] {
                    let next = self.merged(carried.ty, position, &open.continues);
                    self.code().as_mut_slice()[*patches.next().expect("each phi has a patch")] = next;
                }
            }
            self.code().instruction(op::Branch, &[open.header]);
        }
        self.label(open.merge);
        self.merge(construct.results, &open.breaks);
        if open.breaks.is_empty() {
            self.code().instruction(op::Unreachable, &[]);
        }
    }

    fn merge(&mut self, results: List, edges: &[(Id, usize)]) {
        for (position, (index, result)) in self.body.listed(results).enumerate() {
            if self.s.needed[index] {
                self.s.ids[index] = self.merged(result.ty, position, edges);
            }
        }
    }

    /// The argument at a position of whichever branch led here.
    fn merged(&mut self, ty: Type, position: usize, edges: &[(Id, usize)]) -> Id {
        let body = self.body;
        let argument = |at: usize| body.args(&body.instructions[at])[position];
        if edges.iter().all(|&(_, at)| at != NEVER_TAKEN && argument(at) == argument(edges[0].1)) {
            return self.id(argument(edges[0].1));
        }
        let mut operands = smallvec::SmallVec::<[Id; 8]>::new();
        for &(block, at) in edges {
            operands.extend([if at == NEVER_TAKEN { self.e.filler(ty) } else { self.id(argument(at)) }, block]);
        }
        self.phi(ty, &operands)
    }

    fn phi(&mut self, ty: Type, operands: &[Id]) -> Id {
        let id = self.result(op::Phi, ty, operands);
        self.e.needs.computed.0 |= self.e.types[ty.index()].narrow.0;
        id
    }
}

fn selection_hint(hint: Hint) -> u32 {
    match hint {
        Hint::Unroll => selection_control::Flatten,
        Hint::DontUnroll => selection_control::DontFlatten,
        _ => selection_control::None,
    }
}
