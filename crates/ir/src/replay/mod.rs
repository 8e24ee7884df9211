//! The skeleton of every pass: walks an old body, rebuilds its control flow, and hands the pass each other
//! live instruction that is still reachable.
//!
//! ```
//! # use tephrite_ir::{Body, Builder, Liveness, Replay, ValueMap};
//! fn copy(old: &Body, b: &mut Builder) -> Body {
//!     let liveness = Liveness::of(old, b);
//!     let (mut replay, mut map) = (Replay::new(old, &liveness), ValueMap::new(old));
//!     while let Some((value, instruction)) = replay.next(b, &mut map) {
//!         map.copy(b, old, value, instruction);
//!     }
//!     b.finish()
//! }
//! ```

mod counting;
mod merges;
mod rotation;
mod skipping;

pub use merges::Merges;
use rotation::{HeaderCopy, Rotation};
use skipping::Skip;
use smallvec::SmallVec;

use crate::{Body, Builder, Flags, Instruction, Label, Liveness, Op, Switch, SwitchCase, Type, Value};

const MAX_UNROLLED: usize = 200_000;

pub type Parts<T> = SmallVec<[T; 4]>;

/// How a pass represents old values. Each may become several parts, which control flow merges one by one.
pub trait Mapping {
    /// The types of the parts of an old result or carried value.
    fn part_types(&mut self, b: &mut Builder, merged: Value, ty: Type) -> Parts<Type>;

    /// The parts of an old value that flows into `merged`.
    fn parts(&mut self, b: &mut Builder, value: Value, merged: Value) -> Parts<Value>;

    /// Records the parts of an old result or carried value.
    fn define(&mut self, b: &mut Builder, merged: Value, parts: &[Value]);

    /// The new form of an old condition, selector or case constant.
    fn scalar(&mut self, b: &mut Builder, value: Value) -> Value;

    /// The new form of an old selector, with that of all the constants that it is matched with.
    fn selector(&mut self, b: &mut Builder, selector: Value, cases: &mut [Value]) -> Value {
        cases.iter_mut().for_each(|case| *case = self.scalar(b, *case));
        self.scalar(b, selector)
    }
}

/// The mapping in which each old value becomes one new value of its type.
pub struct ValueMap(Vec<Value>);

impl ValueMap {
    pub fn new(old: &Body) -> Self {
        Self(vec![Value::ZERO; old.instructions.len()])
    }

    #[inline]
    pub fn get(&self, old: Value) -> Value {
        old.index().map_or(old, |index| self.0[index])
    }

    #[inline]
    pub fn set(&mut self, old: Value, new: Value) {
        self.0[old.0 as usize] = new;
    }

    #[inline]
    pub fn args(&self, old: &Body, instruction: &Instruction) -> SmallVec<[Value; 8]> {
        old.args(instruction).iter().map(|&arg| self.get(arg)).collect()
    }

    /// Builds the same instruction on the new arguments.
    #[inline]
    pub fn copy(&mut self, b: &mut Builder, old: &Body, value: Value, instruction: &Instruction) -> Value {
        let &Instruction { op, ty, immediate, flags, .. } = instruction;
        let new = match (op, old.args(instruction)) {
            (Op::Parameter, _) => b.parameter(ty),
            (Op::Local, _) => b.local(old.locals[immediate as usize]),
            (_, &[only]) => b.emit_with(op, ty, immediate, flags, &[self.get(only)]),
            (_, &[left, right]) => b.emit_with(op, ty, immediate, flags, &[self.get(left), self.get(right)]),
            (_, &[x, y, z]) => b.emit_with(op, ty, immediate, flags, &[self.get(x), self.get(y), self.get(z)]),
            _ => b.emit_with(op, ty, immediate, flags, &self.args(old, instruction)),
        };
        self.set(value, new);
        new
    }
}

impl Mapping for ValueMap {
    fn part_types(&mut self, _: &mut Builder, _: Value, ty: Type) -> Parts<Type> {
        Parts::from_buf_and_len([ty; 4], 1)
    }

    fn parts(&mut self, _: &mut Builder, value: Value, _: Value) -> Parts<Value> {
        Parts::from_buf_and_len([self.get(value); 4], 1)
    }

    fn define(&mut self, _: &mut Builder, merged: Value, parts: &[Value]) {
        self.set(merged, parts[0]);
    }

    fn scalar(&mut self, _: &mut Builder, value: Value) -> Value {
        self.get(value)
    }
}

/// The new form of an old construct that is open.
#[derive(Clone, Copy, Default)]
struct Target {
    label: Label,
    /// What a `Continue` repeats, or leaves while `copies` remain.
    round: Label,
    /// For a loop that is being unrolled, how many more rounds are copied before the rest is left as a loop.
    copies: Option<u32>,
    rotation: Option<Rotation>,
    /// Where the variables of its results and of its carried values start in `Replay::merges`.
    results: u32,
    carried: u32,
}

pub struct Replay<'a> {
    old: &'a Body,
    liveness: &'a Liveness,
    position: usize,
    targets: Vec<Target>,
    merges: Merges<'a>,
    switches: Vec<Switch>,
    unrolled: &'a [u32],
    rotates: bool,
    header_copy: Option<HeaderCopy>,
    skipping: Option<Skip>,
}

impl<'a> Replay<'a> {
    pub fn new(old: &'a Body, liveness: &'a Liveness) -> Self {
        let targets = vec![Target::default(); old.constructs.len()];
        Self {
            old,
            liveness,
            position: 0,
            targets,
            merges: Merges::new(old, liveness),
            switches: Vec::new(),
            unrolled: &[],
            rotates: false,
            header_copy: None,
            skipping: None,
        }
    }

    /// Moves the exit tests of loops to their ends, where it can.
    pub(crate) fn rotating(self, rotates: bool) -> Self {
        Self { rotates, ..self }
    }

    /// Copies out the first `rounds[id]` rounds of each loop. The loop follows them if they can be got through.
    pub(crate) fn unrolling(self, rounds: &'a [u32]) -> Self {
        Self { unrolled: rounds, ..self }
    }

    /// The next instruction for the pass to build, with the builder's location set to its.
    #[inline]
    pub fn next(&mut self, b: &mut Builder, mapping: &mut impl Mapping) -> Option<(Value, &'a Instruction)> {
        loop {
            let index = self.position;
            let instruction = self.old.instructions.get(index)?;
            self.position += 1;
            let wanted = self.liveness.is_live(index) && b.is_reachable();
            if instruction.op.is_structure() {
                self.structure(b, mapping, instruction, wanted);
            } else if wanted {
                b.location = instruction.location;
                return Some((Value::from_index(index), instruction));
            }
        }
    }

    fn structure(&mut self, b: &mut Builder, mapping: &mut dyn Mapping, instruction: &Instruction, wanted: bool) {
        if matches!(instruction.op, Op::Nop | Op::Result | Op::Carried) {
            return;
        }
        let (old, id) = (self.old, instruction.immediate as usize);
        let construct = &old.constructs[id];
        b.location = instruction.location;
        if let Some(skip) = self.skipping.take_if(|skip| skip.choice == self.position - 1) {
            self.end_skipping(b, mapping, skip);
        }
        match instruction.op {
            Op::Break | Op::Continue if !wanted => {}
            Op::Break => {
                self.merges.supply(b, mapping, self.targets[id].results, instruction);
                b.break_from(self.targets[id].label);
            }
            Op::Continue => {
                self.merges.supply(b, mapping, self.targets[id].carried, instruction);
                match self.targets[id] {
                    Target { copies: Some(1..), round, .. } => b.break_from(round),
                    Target { rotation: Some(_), .. } => self.repeat_header(b, mapping, id),
                    Target { round, .. } => b.continue_loop(round),
                }
            }
            Op::Else => b.begin_else(),
            Op::Case => b.begin_case(self.switches.last_mut().expect("a case is in a switch")),
            Op::End => {
                if self.targets[id].rotation.is_some() {
                    b.end();
                }
                if let Some(copies) = self.targets[id].copies {
                    b.end();
                    if copies > 0 && b.is_reachable() {
                        return self.begin_round(b, mapping, id, if self.has_room(b) { copies - 1 } else { 0 });
                    }
                }
                match old.instructions[construct.start as usize].op {
                    Op::Switch => b.end_switch(self.switches.pop().expect("the switch is open")),
                    _ => b.end(),
                }
                self.merges.receive(b, mapping, self.targets[id].results);
                self.merges.forget_from(self.targets[id].results);
            }
            _ if !wanted => self.position = construct.end as usize + 1,
            Op::If if let Some(copy) = self.header_copy.take() => self.end_header(b, mapping, copy, instruction),
            Op::Loop if self.rotates && self.begin_rotation(b, mapping, instruction).is_some() => {}
            Op::Loop if self.unrolled.get(id).is_some_and(|&rounds| rounds > 0) && self.has_room(b) => {
                let (results, label) = (self.merges.declare(b, mapping, construct.results), b.begin_block());
                let carried = self.merges.declare(b, mapping, construct.carried);
                self.merges.supply(b, mapping, carried, instruction);
                self.targets[id] = Target { label, results, carried, ..Target::default() };
                self.begin_round(b, mapping, id, self.unrolled[id]);
            }
            op => {
                let results = self.merges.declare(b, mapping, construct.results);
                let carried = self.merges.declare(b, mapping, construct.carried);
                let label = match op {
                    Op::Block => b.begin_block(),
                    Op::If => {
                        let condition = mapping.scalar(b, old.args(instruction)[0]);
                        b.begin_if_with(condition, construct.hint)
                    }
                    Op::Loop => {
                        self.merges.supply(b, mapping, carried, instruction);
                        let label = b.begin_loop(construct.hint);
                        self.merges.receive(b, mapping, carried);
                        label
                    }
                    _ => {
                        let values = old.listed(construct.arms).flat_map(|(_, case)| old.args(case));
                        let mut values: Vec<Value> = values.copied().collect();
                        let selector = mapping.selector(b, old.args(instruction)[0], &mut values);
                        let mut values = values.into_iter();
                        let cases = old.listed(construct.arms).map(|(_, case)| SwitchCase {
                            values: values.by_ref().take(old.args(case).len()).collect(),
                            default: case.flags.contains(Flags::DEFAULT),
                            falls_through: false,
                        });
                        let cases = cases.collect();
                        let switch = b.begin_switch(selector, cases, construct.hint);
                        self.switches.push_mut(switch).label
                    }
                };
                self.targets[id] = Target { label, round: label, results, carried, ..Target::default() };
                if let Some(skip) = self.skipping.filter(|skip| skip.start == self.position) {
                    self.begin_skipping(b, mapping, skip);
                }
            }
        }
    }

    /// Sizes are only estimated beforehand, and an error multiplies with each level of nesting.
    fn has_room(&self, b: &Builder) -> bool {
        b.body().instructions.len() < MAX_UNROLLED + 4 * self.old.instructions.len()
    }

    fn begin_round(&mut self, b: &mut Builder, mapping: &mut dyn Mapping, id: usize, copies: u32) {
        let construct = &self.old.constructs[id];
        self.targets[id].round = if copies > 0 { b.begin_block() } else { b.begin_loop(construct.hint) };
        self.targets[id].copies = Some(copies);
        self.merges.receive(b, mapping, self.targets[id].carried);
        self.position = construct.start as usize + 1;
    }
}
