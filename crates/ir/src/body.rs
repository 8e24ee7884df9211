//! A function's instructions, and the tables beside them.

use std::ops::{BitOr, Range};

use crate::{Effects, FunctionId, Op, Pool, Type};

/// An instruction's result, or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Value(pub(crate) u32);

const POOLED: u32 = 2 << 30;
/// Most constants are small `U32`s, which are held in the value itself.
const SMALL: u32 = 3 << 30;

impl Value {
    /// The `U32` constant 0, which also fills tables of values that are not yet known.
    pub const ZERO: Value = Value(SMALL);

    pub const fn from_index(index: usize) -> Value {
        Value(index as u32)
    }

    /// The position of the instruction that gives this value, unless it is a constant.
    #[inline]
    pub const fn index(self) -> Option<usize> {
        if self.0 < POOLED { Some(self.0 as usize) } else { None }
    }

    #[inline]
    pub const fn is_constant(self) -> bool {
        self.0 >= POOLED
    }

    pub(crate) const fn from_small(number: u32) -> Option<Value> {
        if number <= !SMALL { Some(Value(SMALL | number)) } else { None }
    }

    /// The number, if this is a `U32` constant below 2^30.
    #[inline]
    pub const fn small(self) -> Option<u32> {
        if self.0 >= SMALL { Some(self.0 - SMALL) } else { None }
    }

    pub(crate) const fn from_pooled(index: u32) -> Value {
        Value(POOLED | index)
    }

    /// A dense number for side tables, if this is a constant and not a small one.
    #[inline]
    pub const fn pooled(self) -> Option<usize> {
        if self.0 & SMALL == POOLED { Some((self.0 - POOLED) as usize) } else { None }
    }
}

/// A place in the source, which only the front end's caller can read. The default is no place.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
pub struct Location(pub u32);

/// A run of values in a body's or a pool's shared list.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
pub struct List {
    pub(crate) start: u32,
    pub(crate) length: u32,
}

impl List {
    #[inline]
    pub(crate) fn append(store: &mut Vec<Value>, values: &[Value]) -> List {
        let start = store.len() as u32;
        match *values {
            [] => {}
            [only] => store.push(only),
            [left, right] => store.extend_from_slice(&[left, right]),
            _ => store.extend_from_slice(values),
        }
        List { start, length: values.len() as u32 }
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
pub struct Flags(pub u8);

impl Flags {
    pub const NONE: Flags = Flags(0);
    /// Float arithmetic that neither we nor a driver may contract or reorder: `NoContraction`.
    pub const PRECISE: Flags = Flags(1);
    pub const RELAXED_PRECISION: Flags = Flags(2);
    pub const NON_UNIFORM: Flags = Flags(4);
    /// An access that is neither removed nor merged.
    pub const VOLATILE: Flags = Flags(8);
    /// A load of memory that nothing writes, or a call of a pure function: it can be numbered like arithmetic.
    pub const INVARIANT: Flags = Flags(16);
    /// The `Case` that takes every other value.
    pub const DEFAULT: Flags = Flags(32);
    /// A `Describe` of memory that a debugger is shown a copy of.
    pub const COPIED: Flags = Flags(64);

    #[inline]
    pub const fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    pub flags: Flags,
    /// Whether the builder may still reuse this value, or what this store wrote: its arm is open.
    pub(crate) available: bool,
    /// The result's type, or `VOID`.
    pub ty: Type,
    /// An operand that is not a value. Each [`Op`] says what it holds.
    pub immediate: u32,
    pub args: List,
    pub location: Location,
}

impl Instruction {
    /// The construct that a control instruction opens, divides, closes, leaves or belongs to.
    pub fn construct(&self) -> ConstructId {
        ConstructId(self.immediate)
    }

    #[inline]
    pub fn effects(&self, pool: &Pool) -> Effects {
        self.op.effects(self.immediate, self.flags, pool)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ConstructId(pub u32);

/// A block, loop, `if` or `switch`.
#[derive(Clone, Copy, Default, Debug)]
pub struct Construct {
    /// The position of the instruction that opens it.
    pub start: u32,
    /// The position of its `End`.
    pub end: u32,
    /// Its `Result`s, in the order of each `Break`'s arguments.
    pub results: List,
    /// Its `Carried` values, in the order of the `Loop`'s and each `Continue`'s arguments.
    pub carried: List,
    /// The `Break`s that leave it.
    pub breaks: List,
    /// The `Continue`s that repeat it.
    pub continues: List,
    /// Its `Else` or its `Case`s.
    pub arms: List,
    pub hint: Hint,
}

/// What the source asks of a construct. It changes no result.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Hint {
    #[default]
    None,
    /// Unroll a loop, or flatten a selection.
    Unroll,
    /// Unroll a plain loop, and have the driver unroll any other, which keeps the module small.
    DriverUnroll,
    DontUnroll,
    /// How often an `If` is true and false.
    Weights(u32, u32),
}

/// Private memory that an [`Op::Local`] gives the address of.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Local {
    pub size: u32,
    pub align: u32,
}

/// A set of numbers below 128. A larger one counts as 127.
#[derive(Clone, Copy, Default, Debug)]
pub(crate) struct SmallSet([u64; 2]);

impl SmallSet {
    #[inline]
    pub(crate) fn insert(&mut self, number: usize) {
        let number = number.min(127);
        self.0[number / 64] |= 1 << (number % 64);
    }

    #[inline]
    fn contains(self, number: usize) -> bool {
        self.0[number / 64] >> (number % 64) & 1 != 0
    }

    pub(crate) fn meets(self, other: SmallSet) -> bool {
        self.0[0] & other.0[0] != 0 || self.0[1] & other.0[1] != 0
    }
}

#[derive(Clone, Default, Debug)]
pub struct Body {
    pub instructions: Vec<Instruction>,
    /// Indexed by [`ConstructId`]. Entries that no instruction names are stale.
    pub constructs: Vec<Construct>,
    pub locals: Vec<Local>,
    pub(crate) lists: Vec<Value>,
    /// Whether more may fold now: a carried value has turned out to be a constant.
    pub(crate) has_unfolded_code: bool,
    /// The operations, and the numeric result types, that have been pushed: a pass can skip a body unread.
    pub(crate) ops: SmallSet,
    pub(crate) types: SmallSet,
}

impl Body {
    #[inline]
    pub(crate) fn push(&mut self, instruction: Instruction) {
        self.ops.insert(instruction.op as usize);
        self.types.insert(instruction.ty.index());
        self.instructions.push(instruction);
    }

    /// False only if no instruction has this operation. A `Block` may have been pushed as a `Loop`.
    #[inline]
    pub fn may_have(&self, op: Op) -> bool {
        self.ops.contains(op as usize)
    }

    /// False only if no instruction gives a number of this type, or a vector of up to four.
    pub fn may_give(&self, scalar: Type) -> bool {
        (1..=4).any(|lanes| self.types.contains(scalar.with_lanes(lanes).index()))
    }

    #[inline]
    pub fn list(&self, list: List) -> &[Value] {
        &self.lists[list.range()]
    }

    #[inline]
    pub fn args(&self, instruction: &Instruction) -> &[Value] {
        self.list(instruction.args)
    }

    /// The instruction that gives a value, unless it is a constant.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<&Instruction> {
        value.index().map(|index| &self.instructions[index])
    }

    #[inline]
    pub fn construct(&self, id: ConstructId) -> &Construct {
        &self.constructs[id.0 as usize]
    }

    #[inline]
    pub fn type_of(&self, pool: &Pool, value: Value) -> Type {
        match (value.index(), value.pooled()) {
            (Some(index), _) => self.instructions[index].ty,
            (_, Some(index)) => pool.constants[index].ty,
            _ => Type::U32,
        }
    }

    /// The operation that gives a value: `Nop` for a constant.
    #[inline]
    pub fn op_of(&self, value: Value) -> Op {
        self.definition(value).map_or(Op::Nop, |definition| definition.op)
    }

    /// What an address is offset from, looking through a few offsets.
    pub(crate) fn base_of(&self, mut address: Value) -> Value {
        for _ in 0..8 {
            let Some(offset) = self.definition(address).filter(|definition| definition.op == Op::Offset) else { break };
            address = self.args(offset)[0];
        }
        address
    }

    /// An instruction's address as another and a constant number of bytes.
    #[inline]
    pub fn split_offset(&self, pool: &Pool, address: Value) -> (Value, i64) {
        let args = self.definition(address).filter(|definition| definition.op == Op::Offset).map(|it| self.args(it));
        args.and_then(|args| Some((args[0], pool.signed_value(args[1])?))).unwrap_or((address, 0))
    }

    /// The type that a load or store moves.
    #[inline]
    fn type_accessed(&self, pool: &Pool, access: &Instruction) -> Option<Type> {
        match access.op {
            Op::Load => Some(access.ty),
            Op::Store => Some(self.type_of(pool, self.args(access)[1])),
            _ => None,
        }
    }

    /// Whether an instruction loads or stores an address.
    #[inline]
    pub(crate) fn moves_address(&self, pool: &Pool, instruction: &Instruction) -> bool {
        self.type_accessed(pool, instruction) == Some(Type::ADDRESS)
    }

    /// How many bytes a load, store, copy or clear through an address touches.
    pub(crate) fn bytes_accessed(&self, pool: &Pool, access: &Instruction) -> u32 {
        let size = || self.args(access).last().and_then(|&size| pool.scalar_bits(size)).unwrap_or(0) as u32;
        self.type_accessed(pool, access).map_or_else(size, |ty| pool.size_of(ty))
    }

    /// The function that each call names, in order.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        let instructions = if self.may_have(Op::Call) { &self.instructions[..] } else { &[] };
        instructions.iter().filter(|call| call.op == Op::Call).map(|call| FunctionId(call.immediate))
    }

    /// The instructions in a list of branches or arms.
    pub fn listed(&self, list: List) -> impl Iterator<Item = (usize, &Instruction)> {
        self.list(list).iter().map(|value| (value.0 as usize, &self.instructions[value.0 as usize]))
    }

    /// What can flow into a `Result` or a `Carried` value.
    pub fn incoming(&self, merged: &Instruction) -> impl Iterator<Item = Value> {
        let construct = self.construct(merged.construct());
        let (entry, branches) = match merged.op {
            Op::Carried => (Some(&self.instructions[construct.start as usize]), construct.continues),
            _ => (None, construct.breaks),
        };
        let position = self.args(merged)[0].small().unwrap_or_default() as usize;
        let branches = self.listed(branches).map(|(_, branch)| branch);
        entry.into_iter().chain(branches).map(move |branch| self.args(branch)[position])
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn instructions_stay_small() {
        assert_eq!(size_of::<super::Instruction>(), 24);
    }
}
