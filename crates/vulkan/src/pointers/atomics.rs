//! Atomics, barriers and fences, with the scopes and semantics that Vulkan allows.

use tephrite_ir::{AtomicOp, Builder, Effects, Error, Flags, Hint, Intrinsic, Op, Type, Value};
use tephrite_spirv::memory_semantics::{Acquire, AcquireRelease, ImageMemory, Release, UniformMemory, WorkgroupMemory};
use tephrite_spirv::{capability, glsl_std_450, memory_semantics, op, scope, storage_class};

use super::RootId;
use super::access::{Access, extract_field, merge_field, place_field, pointee};
use super::cells::Reach;
use super::offset::{Offset, Pointer};
use super::program::Program;
use super::usage::stride;
use crate::Feature;

const ORDERINGS: u32 = Acquire | Release | AcquireRelease | memory_semantics::SequentiallyConsistent;

#[derive(Clone, Copy)]
pub(super) struct Atomic {
    pub op: AtomicOp,
    pub ty: Type,
    pub scope: u32,
    pub ordering: u32,
    /// Those that the operation does not take are ignored.
    pub value: Value,
    pub comparator: Value,
}

impl Atomic {
    pub(super) fn relaxed(op: AtomicOp, ty: Type, value: Value) -> Self {
        Self { op, ty, scope: scope::Device, ordering: 0, value, comparator: value }
    }
}

/// A memory scope that Vulkan has, and that is no narrower.
pub(super) fn memory_scope(asked: Value) -> u32 {
    asked.small().filter(|scope| (scope::Workgroup..=scope::Invocation).contains(scope)).unwrap_or(scope::Device)
}

/// The one ordering bit that gives what is asked. Vulkan has no sequential consistency.
pub(super) fn ordering(asked: Value) -> u32 {
    match asked.small().map(|semantics| semantics & ORDERINGS) {
        Some(ordering @ (0 | memory_semantics::Acquire | memory_semantics::Release)) => ordering,
        _ => AcquireRelease,
    }
}

/// A barrier with an execution scope, else a fence.
pub(super) fn barrier(b: &mut Builder, execution: Option<Value>, memory: Value, asked: Value) {
    let memory = memory_scope(memory);
    let classes = asked.small().unwrap_or(!0) & (UniformMemory | WorkgroupMemory | ImageMemory);
    let semantics = match (ordering(asked), execution) {
        _ if classes == 0 || memory == scope::Invocation => 0,
        (0, None) => 0,
        (0, Some(_)) => classes | AcquireRelease,
        (ordering, _) => classes | ordering,
    };
    let [memory, semantics] = [memory, semantics].map(|word| b.u32(word));
    if let Some(execution) = execution {
        let execution = b.u32(execution.small().filter(|&scope| scope == scope::Subgroup).unwrap_or(scope::Workgroup));
        b.intrinsic(Intrinsic::core(op::ControlBarrier, Effects::Writes), Type::VOID, &[execution, memory, semantics]);
    } else if semantics != Value::ZERO {
        b.intrinsic(Intrinsic::core(op::MemoryBarrier, Effects::Writes), Type::VOID, &[memory, semantics]);
    }
}

impl Program<'_> {
    /// Gives the old value, which is undefined for a store.
    pub(super) fn atomic(&mut self, b: &mut Builder, pointer: Pointer, atomic: Atomic) -> Value {
        self.for_each_root(b, pointer, atomic.ty, |program, b, root| {
            program.checked(b, root, pointer.offset, atomic.ty, true, |program, b| {
                program.atomic_on(b, root, pointer.offset, atomic)
            })
        })
    }

    pub(super) fn atomic_on(&mut self, b: &mut Builder, root: RootId, offset: Offset, atomic: Atomic) -> Value {
        let (ty, bits) = (atomic.ty, Type::unsigned(atomic.ty.bits()));
        if !self.is_shared(root) || self.is_read_only(root) {
            let access = Access { ty, align: stride(ty), flags: Flags::NONE };
            let old = self.load_from(b, root, offset, access);
            let new = updated(b, atomic, old);
            self.store_to(b, root, offset, access, new);
            return old;
        }
        let adds_floats =
            atomic.op == AtomicOp::FAdd && ty == Type::F32 && self.options.target.has(Feature::FloatAtomicAdd);
        let cell = self.fixed_cell(root).unwrap_or(if adds_floats { ty } else { Type::unsigned(ty.bits().max(32)) });
        if cell.bits() == 64 && !self.options.target.has(Feature::Int64Atomics) {
            let message = "a 64-bit atomic needs the feature `int64-atomics`, which the target lacks";
            self.error.get_or_insert_with(|| Error::new(b.location, message));
            return b.undefined(ty);
        }
        let is_part = cell.bits() > ty.bits();
        let pointer = self.cell_pointer(b, root, cell, offset, if is_part { Reach::Around } else { Reach::Cell });
        if !is_part && (atomic.op < AtomicOp::FAdd || cell == ty) {
            let [value, comparator] = [atomic.value, atomic.comparator].map(|operand| b.bitcast(cell, operand));
            let old = native(b, pointer, Atomic { value, comparator, ..atomic });
            return b.bitcast(ty, old);
        }

        let field_of = |b: &mut Builder, lane| {
            let field = extract_field(b, lane, if is_part { offset } else { Offset::constant(0) }, bits);
            b.bitcast(ty, field)
        };
        if atomic.op == AtomicOp::Load {
            let lane = native(b, pointer, atomic);
            return field_of(b, lane);
        }
        let first = native(b, pointer, Atomic { op: AtomicOp::Load, ordering: 0, ..atomic });
        let (seen, result) = (b.declare_as(first), b.declare(ty));
        let retry = b.begin_loop(Hint::None);
        let lane = b.get(seen);
        let old = field_of(b, lane);
        b.set(result, old);
        let new = updated(b, atomic, old);
        let mut value = b.bitcast(bits, new);
        if is_part {
            let (kept, field) = place_field(b, value, offset, cell);
            value = merge_field(b, lane, kept, field);
        }
        let found = native(b, pointer, Atomic { op: AtomicOp::CompareExchange, value, comparator: lane, ..atomic });
        b.set(seen, found);
        let done = b.compare(Op::IEq, found, lane);
        b.break_if(done, retry);
        b.end();
        b.get(result)
    }
}

/// Changes some bits of a lane without disturbing another work-item's store to the rest.
pub(super) fn replace_bits(b: &mut Builder, pointer: Value, kept: Value, field: Value) {
    native(b, pointer, Atomic::relaxed(AtomicOp::And, b.type_of(kept), kept));
    native(b, pointer, Atomic::relaxed(AtomicOp::Or, b.type_of(kept), field));
}

/// What an atomic leaves in memory.
fn updated(b: &mut Builder, atomic: Atomic, old: Value) -> Value {
    let op = match atomic.op {
        AtomicOp::Load => return old,
        AtomicOp::Store | AtomicOp::Exchange => return atomic.value,
        AtomicOp::CompareExchange => {
            let [found, expected] =
                [old, atomic.comparator].map(|value| b.bitcast(Type::unsigned(atomic.ty.bits()), value));
            let matches = b.compare(Op::IEq, found, expected);
            return b.select(matches, atomic.value, old);
        }
        AtomicOp::FMin => {
            return b.intrinsic(Intrinsic::glsl(glsl_std_450::NMin as u16), atomic.ty, &[old, atomic.value]);
        }
        AtomicOp::FMax => {
            return b.intrinsic(Intrinsic::glsl(glsl_std_450::NMax as u16), atomic.ty, &[old, atomic.value]);
        }
        AtomicOp::FAdd => return b.emit_with(Op::FAdd, atomic.ty, 0, Flags::PRECISE, &[old, atomic.value]),
        AtomicOp::Add => Op::IAdd,
        AtomicOp::Sub => Op::ISub,
        AtomicOp::And => Op::And,
        AtomicOp::Or => Op::Or,
        AtomicOp::Xor => Op::Xor,
        AtomicOp::UMin => Op::UMin,
        AtomicOp::UMax => Op::UMax,
        AtomicOp::SMin => Op::SMin,
        AtomicOp::SMax => Op::SMax,
    };
    b.binary(op, old, atomic.value)
}

/// One SPIR-V atomic on a typed pointer.
fn native(b: &mut Builder, pointer: Value, atomic: Atomic) -> Value {
    let (class, ty) = pointee(b, pointer);
    let scope = if class == storage_class::Workgroup { atomic.scope.max(scope::Workgroup) } else { atomic.scope };
    let ordering = if scope == scope::Invocation { 0 } else { atomic.ordering };
    let one_way = |way| if ordering & (way | AcquireRelease) != 0 { way } else { 0 };
    let mut semantics = |ordering| b.u32(if ordering == 0 { 0 } else { ordering | UniformMemory | WorkgroupMemory });
    let [both, acquire, release] = [ordering, one_way(Acquire), one_way(Release)].map(&mut semantics);
    let scope = b.u32(scope);
    let modify = [pointer, scope, both, atomic.value];
    let (opcode, operands): (u16, &[Value]) = match atomic.op {
        AtomicOp::Load => (op::AtomicLoad, &[pointer, scope, acquire]),
        AtomicOp::Store => (op::AtomicStore, &[pointer, scope, release, atomic.value]),
        AtomicOp::CompareExchange => {
            (op::AtomicCompareExchange, &[pointer, scope, both, acquire, atomic.value, atomic.comparator])
        }
        AtomicOp::Exchange => (op::AtomicExchange, &modify),
        AtomicOp::Add => (op::AtomicIAdd, &modify),
        AtomicOp::Sub => (op::AtomicISub, &modify),
        AtomicOp::And => (op::AtomicAnd, &modify),
        AtomicOp::Or => (op::AtomicOr, &modify),
        AtomicOp::Xor => (op::AtomicXor, &modify),
        AtomicOp::UMin => (op::AtomicUMin, &modify),
        AtomicOp::UMax => (op::AtomicUMax, &modify),
        AtomicOp::SMin => (op::AtomicSMin, &modify),
        AtomicOp::SMax => (op::AtomicSMax, &modify),
        AtomicOp::FAdd => (op::AtomicFAddEXT, &modify),
        AtomicOp::FMin | AtomicOp::FMax => unreachable!("these are loops"),
    };
    let intrinsic = match (Intrinsic::core(opcode, Effects::Writes), ty) {
        (intrinsic, Type::U64) => intrinsic.needing(capability::Int64Atomics),
        (intrinsic, Type::F32) => intrinsic.needing(capability::AtomicFloat32AddEXT),
        (intrinsic, _) => intrinsic,
    };
    if atomic.op == AtomicOp::Store {
        b.intrinsic(intrinsic, Type::VOID, operands);
        return b.undefined(ty);
    }
    b.intrinsic(intrinsic, ty, operands)
}
