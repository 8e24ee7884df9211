//! Builds function bodies, folding and numbering values on the way.

mod control;
mod selects;
mod shorthand;
mod switch;
mod variables;

use std::ops::{Deref, DerefMut};

pub use control::Label;
pub use switch::{Switch, SwitchCase};
pub use variables::{Variable, too_many_merges};

use crate::{Body, Effects, Flags, Instruction, List, Location, Op, Pool, Type, Value, fold};

/// Value numbering remembers one instruction per hash bucket. Forgetting one only costs a repeated computation.
const BUCKET_BITS: u32 = 11;
/// The instructions of a small function.
const FIRST_ROOM: usize = 112;

/// Builds one body after another, and owns the pool meanwhile.
///
/// After a terminator, and in an arm that a constant condition rules out, code is unreachable. It may still be
/// built: instructions are dropped, and give undefined values unless they fold.
///
/// ```
/// use tephrite_ir::{Builder, Hint, Op, Pool, Type};
///
/// // uint sum = 0; for (uint i = 0; i < n; i++) sum += i; return sum;
/// let mut b = Builder::new(Pool::default());
/// let n = b.parameter(Type::U32);
/// let (zero, one) = (b.u32(0), b.u32(1));
/// let (sum, i) = (b.declare_as(zero), b.declare_as(zero));
/// let repeat = b.begin_loop(Hint::None);
/// let (old_sum, old_i) = (b.get(sum), b.get(i));
/// let more = b.compare(Op::ULt, old_i, n);
/// b.break_unless(more, repeat);
/// // A body with a `continue` would stand in a block of its own, and break from that.
/// let new_sum = b.binary(Op::IAdd, old_sum, old_i);
/// b.set(sum, new_sum);
/// let new_i = b.binary(Op::IAdd, old_i, one);
/// b.set(i, new_i);
/// b.end();
/// let result = b.get(sum);
/// b.return_value(Some(result));
/// let body = b.finish();
/// assert_eq!(body.instructions.iter().filter(|instruction| instruction.op == Op::Carried).count(), 2);
/// ```
pub struct Builder {
    pub pool: Pool,
    /// Given to each new instruction.
    pub location: Location,
    /// Given to the float arithmetic of [`Builder::emit`] and its shorthands.
    pub float_flags: Flags,
    body: Body,
    reachable: bool,
    parameter_count: u32,
    /// The position after the last instruction that may write memory, or that opens a loop which may.
    memory_unchanged_since: u32,
    /// The available instructions, in order, so that closing an arm can withdraw its own.
    available: Vec<u32>,
    control: control::Control,
    variables: variables::Variables,
}

impl Deref for Builder {
    type Target = Pool;

    fn deref(&self) -> &Pool {
        &self.pool
    }
}

impl DerefMut for Builder {
    fn deref_mut(&mut self) -> &mut Pool {
        &mut self.pool
    }
}

impl Builder {
    /// A builder at the start of a body.
    pub fn new(mut pool: Pool) -> Self {
        let mut body = Body::default();
        if pool.buckets.is_empty() {
            pool.buckets = vec![[0; 2]; 1 << BUCKET_BITS];
            // A new pool is a front end's. Growing to this from nothing is a large part of a small compilation.
            pool.reserve(FIRST_ROOM / 2);
            body.instructions.reserve(FIRST_ROOM);
            body.lists.reserve(2 * FIRST_ROOM);
        }
        Self {
            pool,
            location: Location::default(),
            float_flags: Flags::NONE,
            body,
            reachable: true,
            parameter_count: 0,
            memory_unchanged_since: 0,
            available: Vec::new(),
            control: Default::default(),
            variables: Default::default(),
        }
    }

    /// The body so far.
    pub fn body(&self) -> &Body {
        &self.body
    }

    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(&self.pool, value)
    }

    /// The next parameter. All come before any other instruction.
    pub fn parameter(&mut self, ty: Type) -> Value {
        self.parameter_count += 1;
        self.push(Op::Parameter, ty, self.parameter_count - 1, Flags::NONE, &[])
    }

    /// An instruction with no immediate.
    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let flags = if op.is_float_arithmetic() { self.float_flags } else { Flags::NONE };
        self.emit_with(op, ty, 0, flags, args)
    }

    /// Any instruction that is not structure, a parameter or a local.
    pub fn emit_with(&mut self, op: Op, ty: Type, immediate: u32, flags: Flags, args: &[Value]) -> Value {
        debug_assert!(!op.is_structure());
        if let Some(simpler) = fold::simplify(self, op, ty, immediate, flags, args) {
            return simpler;
        }
        if !self.reachable {
            return self.undefined(ty);
        }
        match op.effects(immediate, flags, &self.pool) {
            Effects::Trivial | Effects::Pure => self.numbered(op, ty, immediate, flags, args, 0),
            Effects::Reads if op == Op::Load && args.len() == 1 => match self.just_stored(ty, args[0]) {
                Some(stored) => stored,
                None => self.numbered(op, ty, immediate, flags, args, self.memory_unchanged_since),
            },
            Effects::Reads => self.push(op, ty, immediate, flags, args),
            Effects::Writes => {
                let write = self.push(op, ty, immediate, flags, args);
                self.memory_unchanged_since = write.0 + 1;
                if op == Op::Store && !flags.contains(Flags::VOLATILE) {
                    self.make_available(write);
                }
                write
            }
            Effects::Terminates => {
                self.reachable = false;
                self.push(op, ty, immediate, flags, args)
            }
        }
    }

    /// What the last write left at `pointer`, if that is where it wrote and it is sure to have run.
    fn just_stored(&self, ty: Type, pointer: Value) -> Option<Value> {
        let store = self.body.instructions.get((self.memory_unchanged_since as usize).wrapping_sub(1))?;
        match *self.body.args(store) {
            [same, value] if store.available && same == pointer && self.type_of(value) == ty => Some(value),
            _ => None,
        }
    }

    /// Ends the body, returning nothing if its end is reachable, and starts the next.
    pub fn finish(&mut self) -> Body {
        let mut body = Body::default();
        self.finish_into(&mut body);
        body
    }

    /// Like [`Builder::finish`], but replaces `old`, whose memory serves the next body.
    pub fn finish_into(&mut self, old: &mut Body) {
        debug_assert!(self.control.is_empty(), "a construct is still open");
        self.return_value(None);
        self.resolve_aliases();
        std::mem::swap(&mut self.body, old);
        self.discard();
    }

    /// Drops the body so far, with any constructs that are open, and starts the next.
    pub fn discard(&mut self) {
        let Body { instructions, constructs, locals, lists, has_unfolded_code, ops, types } = &mut self.body;
        (*has_unfolded_code, *ops, *types) = Default::default();
        instructions.clear();
        constructs.clear();
        locals.clear();
        lists.clear();
        self.reachable = true;
        self.parameter_count = 0;
        self.memory_unchanged_since = 0;
        self.available.clear();
        self.control.clear();
        self.variables.clear();
    }

    /// A twin from position `since` on, or else a new instruction.
    #[inline]
    fn numbered(&mut self, op: Op, ty: Type, immediate: u32, flags: Flags, args: &[Value], since: u32) -> Value {
        let mix = |hash: u32, word: u32| (hash.rotate_left(5) ^ word).wrapping_mul(0x9E37_79B1);
        let seed = mix(mix(op as u32, ty.index() as u32), immediate);
        let hash = args.iter().fold(seed, |hash, arg| mix(hash, arg.0));
        let bucket = (hash >> (32 - BUCKET_BITS)) as usize;
        let [candidate_hash, candidate] = self.pool.buckets[bucket];
        if candidate_hash == hash
            && let Some(twin) = self.body.instructions.get(candidate as usize)
            && twin.available
            && candidate >= since
            && (twin.op, twin.ty, twin.immediate, twin.flags) == (op, ty, immediate, flags)
            && self.body.args(twin).iter().eq(args)
        {
            return Value(candidate);
        }
        let value = self.push(op, ty, immediate, flags, args);
        self.pool.buckets[bucket] = [hash, value.0];
        self.make_available(value);
        value
    }

    #[inline]
    fn make_available(&mut self, value: Value) {
        self.body.instructions[value.0 as usize].available = true;
        self.available.push(value.0);
    }

    /// Makes the values from position `start` on invisible.
    fn withdraw_values(&mut self, start: u32) {
        while let Some(index) = self.available.pop_if(|index| *index >= start) {
            self.body.instructions[index as usize].available = false;
        }
    }

    #[inline]
    fn push(&mut self, op: Op, ty: Type, immediate: u32, flags: Flags, args: &[Value]) -> Value {
        let value = Value::from_index(self.body.instructions.len());
        let (args, location) = (List::append(&mut self.body.lists, args), self.location);
        self.body.push(Instruction { op, flags, available: false, ty, immediate, args, location });
        value
    }
}
