//! `GL_EXT_descriptor_heap`: arrays of resources that are views of one untyped heap, with no binding of their own.

use tephrite_ir::{self as ir, Decoration, Effects, Global, GlobalKind, TypeKind, TypeOperand, Value};
use tephrite_spirv::{built_in, capability, decoration, op, storage_class};

use super::Lowering;
use super::place::{Place, Root};
use crate::qualifiers::{Key, Storage};
use crate::tree::Variable;
use crate::types::Type;

impl Lowering<'_> {
    fn heap(&mut self, of_samplers: bool) -> Value {
        self.need(capability::UntypedPointersKHR);
        self.need(capability::DescriptorHeapEXT);
        *self.heaps[usize::from(of_samplers)].get_or_insert_with(|| {
            let (name, built_in) = if of_samplers {
                ("sampler_heap", built_in::SamplerHeapEXT)
            } else {
                ("resource_heap", built_in::ResourceHeapEXT)
            };
            let decorations = vec![Decoration::new(decoration::BuiltIn, &[built_in])];
            let kind = GlobalKind::Typed {
                class: storage_class::UniformConstant,
                ty: ir::Type::VOID,
                initializer: None,
                decorations,
            };
            let global = Global { name: name.into(), location: self.b.location, kind };
            let id = self.b.add_global(global);
            self.b.global_pointer(id)
        })
    }

    /// The heap as the array that a variable declares. A block's place has the storage class of its buffers.
    pub(super) fn heap_array(&mut self, variable: &Variable) -> Place {
        let (qualifiers, element) = (&variable.qualifiers, self.shader.types.innermost(variable.ty));
        let class = self.storage_class(qualifiers, element);
        let descriptor = if class == storage_class::UniformConstant {
            self.variety(element, self.variety_of(qualifiers))
        } else {
            let class = TypeOperand::Value(self.b.literal(class));
            self.opaque(op::TypeBufferEXT, vec![class])
        };
        let stride = qualifiers
            .get(Key::DescriptorStride)
            .map(|stride| self.b.u32(stride))
            .unwrap_or_else(|| self.b.descriptor_size(descriptor));
        let operands =
            vec![TypeOperand::Type(descriptor), TypeOperand::Decoration(decoration::ArrayStrideIdEXT, stride)];
        let (array, heap) = (self.opaque(op::TypeRuntimeArray, operands), self.heap(element.is_sampler()));
        let mut place = Place::new(Root::Pointer(heap), variable.ty, array, class);
        (place.qualifiers, place.invariant) = (qualifiers.flags, qualifiers.storage == Storage::Uniform);
        place
    }

    pub(super) fn is_untyped(&self, place: &Place) -> bool {
        let Root::Pointer(pointer) = place.root else { return false };
        matches!(self.b.kind(self.b.type_of(pointer)), TypeKind::Pointer { pointee: ir::Type::VOID, .. })
    }

    /// Goes to one descriptor, and from a buffer's descriptor on to its block.
    pub(super) fn step_into_heap(&mut self, place: &mut Place, index: Value, element: Type) {
        let Root::Pointer(heap) = place.root else { return };
        let operands = [self.b.type_operand(place.stored), heap, index];
        let mut pointer = self.instruction(op::UntypedAccessChainKHR, Effects::Pure, self.b.type_of(heap), &operands);
        place.stored = self.b.member_type(place.stored, 0).unwrap_or(place.stored);
        if place.class != storage_class::UniformConstant {
            place.stored = self.ty(element);
            let typed = self.b.pointer_type(place.class, place.stored);
            pointer = self.instruction(op::BufferPointerEXT, Effects::Pure, typed, &[pointer]);
        }
        (place.root, place.ty) = (Root::Pointer(pointer), element);
    }
}
