//! Barriers and atomics.

use tephrite_ir::{self as ir, Effects, Value};
use tephrite_spirv::{capability, memory_semantics as semantics, op, scope};

use super::builtin::Call;
use super::place::Place;
use super::{Lowering, Values};
use crate::builtins::{Form, Signature};
use crate::qualifiers::flag;
use crate::types::{Scalar, Type};

impl Lowering<'_> {
    /// A scope as an operand.
    pub(super) fn scope(&mut self, scope: u32) -> Value {
        if scope == scope::Device && self.module.vulkan_memory_model {
            self.need(capability::VulkanMemoryModelDeviceScope);
        }
        self.b.u32(scope)
    }

    /// The scope that GLSL means where it names none.
    fn widest_scope(&mut self) -> Value {
        self.b.u32(if self.module.vulkan_memory_model { scope::QueueFamily } else { scope::Device })
    }

    fn given_scope(&mut self, given: Value) -> Value {
        self.b.scalar_bits(given).map_or(given, |scope| self.scope(scope as u32))
    }

    /// The union of a pair of arguments that give storage classes and semantics.
    fn given_semantics(&self, pair: &[Value]) -> u32 {
        pair[..2].iter().fold(0, |all, &value| all | self.b.scalar_bits(value).unwrap_or(0) as u32)
    }

    pub(super) fn barrier(&mut self, call: &Call) -> Value {
        let form = call.signature.form;
        let mut operands = Values::new();
        let ordering = if let Some(scopes) = call.values.len().checked_sub(2) {
            operands.extend(call.values[..scopes].iter().map(|&scope| self.given_scope(scope)));
            self.given_semantics(&call.values[scopes..])
        } else if form == Form::PatchBarrier {
            let (scope, ordering) = match self.module.vulkan_memory_model {
                true => (scope::Workgroup, semantics::OutputMemory | semantics::AcquireRelease),
                false => (scope::Invocation, 0),
            };
            operands.extend([scope::Workgroup, scope].map(|scope| self.b.u32(scope)));
            ordering
        } else {
            let mut numbers = call.signature.recipe.split(' ').filter_map(|word| word.parse::<u32>().ok());
            let classes = numbers.next_back().unwrap_or(0);
            operands.extend(
                numbers.map(|scope| if scope == scope::Device { self.widest_scope() } else { self.b.u32(scope) }),
            );
            classes | semantics::AcquireRelease
        };
        operands.push(self.b.u32(ordering));
        match form {
            Form::SplitBarrier => self.by_recipe(call, ir::Type::VOID, &operands),
            Form::Fence => self.instruction(op::MemoryBarrier, Effects::Writes, ir::Type::VOID, &operands),
            _ => self.instruction(op::ControlBarrier, Effects::Writes, ir::Type::VOID, &operands),
        }
    }

    /// An atomic operation on a `ty` in `place`. `rest` is its values, then any scope and semantics.
    pub(super) fn atomic(
        &mut self,
        signature: &Signature,
        pointer: Value,
        place: &Place,
        rest: &[Value],
        ty: Type,
    ) -> Value {
        let scalar = self.shader.types.scalar_of(ty).unwrap_or(Scalar::U32);
        let opcode = signature.instruction(scalar).1.value() as u16;
        let width = (scalar.bits() / 32) as usize;
        match opcode {
            _ if ty.as_scalar().is_none() => self.need(capability::AtomicFloat16VectorNV),
            op::AtomicFAddEXT => self.need(
                [capability::AtomicFloat16AddEXT, capability::AtomicFloat32AddEXT, capability::AtomicFloat64AddEXT]
                    [width],
            ),
            op::AtomicFMinEXT | op::AtomicFMaxEXT => {
                self.need(
                    [
                        capability::AtomicFloat16MinMaxEXT,
                        capability::AtomicFloat32MinMaxEXT,
                        capability::AtomicFloat64MinMaxEXT,
                    ][width],
                );
            }
            _ if scalar.is_integer() && width == 2 => self.need(capability::Int64Atomics),
            _ => {}
        }
        if opcode == op::AtomicFAddEXT {
            self.need_extension("SPV_EXT_shader_atomic_float_add");
        }
        let (values, ordering) = rest.split_at(match opcode {
            op::AtomicLoad => 0,
            op::AtomicCompareExchange => 2,
            _ => 1,
        });
        let scope = ordering.first().map_or(self.widest_scope(), |&scope| self.given_scope(scope));
        let is_volatile = self.module.vulkan_memory_model && place.qualifiers & flag::VOLATILE != 0;
        let mut operands: Values = smallvec::smallvec![pointer, scope];
        for pair in 0..values.len().max(1) {
            let given = ordering.get(1 + 2 * pair..).map_or(0, |pair| self.given_semantics(pair));
            operands.push(self.b.u32(given | if is_volatile { semantics::Volatile } else { 0 }));
        }
        // The comparator comes first in GLSL and last in SPIR-V.
        operands.extend(values.iter().rev().copied());
        let result = if opcode == op::AtomicStore { ir::Type::VOID } else { self.ty(ty) };
        self.instruction(opcode, Effects::Writes, result, &operands)
    }
}
