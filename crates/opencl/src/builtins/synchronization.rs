//! Atomics, fences and barriers: from OpenCL's orders, scopes and flags to SPIR-V's scopes and semantics.
//!
//! The translation is arithmetic in the IR, so that it also folds when an argument becomes constant by inlining.

use tephrite_ir::{AtomicOp, Builder, Op, Type, Value};
use tephrite_spirv::{memory_semantics as semantics, scope};

use super::operations::Values;

/// With the values of `memory_order`.
#[derive(Clone, Copy)]
pub(super) enum Order {
    Relaxed = 0,
    Acquire = 2,
    Release = 3,
    AcquireRelease = 4,
}

/// With the values of `memory_scope`.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    WorkGroup = 1,
    Device = 2,
    Subgroup = 4,
}

/// By `memory_scope`. Vulkan has no ordering within one work-item, and no scope wider than the device.
const SCOPES: [u32; 5] = [scope::Workgroup, scope::Workgroup, scope::Device, scope::Device, scope::Subgroup];

/// By `memory_order`, for an access that may acquire, release, or both. Vulkan has no sequential consistency.
const fn orderings(acquire: u32, release: u32, both: u32) -> [u32; 6] {
    [semantics::Relaxed, acquire, acquire, release, both, both]
}

const LOAD_ORDERINGS: [u32; 6] = orderings(semantics::Acquire, semantics::Relaxed, semantics::Acquire);
const STORE_ORDERINGS: [u32; 6] = orderings(semantics::Relaxed, semantics::Release, semantics::Release);
const ORDERINGS: [u32; 6] = orderings(semantics::Acquire, semantics::Release, semantics::AcquireRelease);

/// By the bits of `cl_mem_fence_flags`.
const STORAGE: [u32; 3] = [semantics::WorkgroupMemory, semantics::UniformMemory, semantics::ImageMemory];

/// `table[index]`, for entries of four bits. An index that is too large gives the last.
fn translate(builder: &mut Builder, table: &[u32], index: Option<&Value>, default: u32) -> Value {
    let Some(&index) = index else { return builder.u32(table[default as usize]) };
    let index = builder.binary_with(Op::UMin, index, table.len() as u64 - 1);
    let shift = builder.binary_with(Op::Shl, index, 2);
    let packed = builder.u32(table.iter().rev().fold(0, |packed, entry| packed << 4 | entry));
    let entry = builder.binary(Op::LShr, packed, shift);
    builder.binary_with(Op::And, entry, 15)
}

fn semantics_of(builder: &mut Builder, flags: Value, ordering: Value) -> Value {
    STORAGE.into_iter().enumerate().fold(ordering, |semantics, (position, class)| {
        let flag = builder.binary_with(Op::LShr, flags, position as u64);
        let flag = builder.binary_with(Op::And, flag, 1);
        let class = builder.binary_with(Op::IMul, flag, class.into());
        builder.binary(Op::Or, semantics, class)
    })
}

pub(super) fn atomic(
    builder: &mut Builder,
    op: AtomicOp,
    ty: Type,
    arguments: &[Value],
    order: Order,
    scope: Scope,
) -> Value {
    let (orderings, count) = match op {
        AtomicOp::Load => (LOAD_ORDERINGS, 0),
        AtomicOp::Store => (STORE_ORDERINGS, 1),
        AtomicOp::CompareExchange => (ORDERINGS, 2),
        _ => (ORDERINGS, 1),
    };
    let (values, explicit) = arguments[1..].split_at(count);
    let scope = translate(builder, &SCOPES, explicit.get(1), scope as u32);
    let ordering = translate(builder, &orderings, explicit.first(), order as u32);
    // OpenCL has the comparator before the value, and the IR after it.
    let operands: Values = [arguments[0], scope, ordering].into_iter().chain(values.iter().rev().copied()).collect();
    builder.emit_with(Op::Atomic, ty, op as u32, Default::default(), &operands)
}

pub(super) fn barrier(builder: &mut Builder, among: Scope, arguments: &[Value]) -> Value {
    let (execution, ordering) = (builder.u32(SCOPES[among as usize]), builder.u32(semantics::AcquireRelease));
    let memory = translate(builder, &SCOPES, arguments.get(1), among as u32);
    let semantics = semantics_of(builder, arguments[0], ordering);
    builder.emit(Op::Barrier, Type::VOID, &[execution, memory, semantics])
}

/// Without a scope, a fence on local memory alone holds for the work-group, and any other for the device: programs
/// written before OpenCL had scopes rely on that.
pub(super) fn fence(builder: &mut Builder, order: Order, arguments: &[Value]) -> Value {
    let is_local = builder.scalar_bits(arguments[0]) == Some(1);
    let default = if is_local { Scope::WorkGroup } else { Scope::Device };
    let memory = translate(builder, &SCOPES, arguments.get(2), default as u32);
    let ordering = translate(builder, &ORDERINGS, arguments.get(1), order as u32);
    let semantics = semantics_of(builder, arguments[0], ordering);
    builder.emit(Op::Fence, Type::VOID, &[memory, semantics])
}
