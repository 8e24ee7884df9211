//! `GL_EXT_descriptor_heap` and its structured twin: arrays and blocks that are views of an untyped heap.
//!
//! Data lies there in the scalar layout. A descriptor is aligned to its size, which only the device knows, so the
//! offsets and strides around descriptors are specialization constants.

use tephrite_ir::{self as ir, Decoration, Effects, Global, GlobalKind, StructType, TypeKind, TypeOperand, Value};
use tephrite_spirv::{built_in, capability, decoration, op, storage_class};

use super::place::{Place, Root};
use super::types::Variety;
use super::{Lowering, Values};
use crate::layout::Layout;
use crate::qualifiers::{Key, Qualifiers, Storage, flag};
use crate::tree::{ExprId, Variable};
use crate::types::{StructId, Type};

/// A type as a heap holds it. Its size and alignment are constants.
#[derive(Clone, Copy)]
pub(super) struct Held {
    ty: ir::Type,
    size: Value,
    align: Value,
}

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

    /// Computes with sizes now if both are known, and else when the module is specialized.
    fn size_operation(&mut self, opcode: u16, now: fn(u32, u32) -> u32, a: Value, b: Value) -> Value {
        match self.b.scalar_bits(a).zip(self.b.scalar_bits(b)) {
            Some((a, b)) => self.b.u32(now(a as u32, b as u32)),
            None => self.b.spec_operation(ir::Type::U32, opcode, &[a, b]),
        }
    }

    fn round_up(&mut self, size: Value, align: Value) -> Value {
        let (zero, one) = (self.b.u32(0), self.b.u32(1));
        if size == zero || size == align {
            return size;
        }
        let slack = self.size_operation(op::ISub, u32::wrapping_sub, align, one);
        let beyond = self.size_operation(op::IAdd, u32::wrapping_add, size, slack);
        let excess = self.size_operation(op::UMod, |size, align| size % align, beyond, align);
        self.size_operation(op::ISub, u32::wrapping_sub, beyond, excess)
    }

    fn larger(&mut self, a: Value, b: Value) -> Value {
        if let Some((a, b)) = self.b.scalar_bits(a).zip(self.b.scalar_bits(b)) {
            return self.b.u32(a.max(b) as u32);
        }
        let is_less = self.b.spec_operation(ir::Type::BOOL, op::ULessThan, &[a, b]);
        self.b.spec_operation(ir::Type::U32, op::Select, &[is_less, b, a])
    }

    /// How a heap holds a member or variable with these qualifiers.
    fn held(&mut self, ty: Type, qualifiers: &Qualifiers, layout: Layout) -> Held {
        let types = &self.shader.types;
        let block = types.block(ty).filter(|&id| types[id].block.as_ref().is_some_and(|it| it.storage.is_resource()));
        if block.is_none() && !types.contents(ty).opaque {
            let extent = self.measurer.extent(types, ty, layout);
            let size =
                u32::try_from(extent.size).ok().and_then(|size| size.checked_next_multiple_of(extent.align as u32));
            if size.is_none() {
                self.fail("this heap has a member of more than 4 GiB");
            }
            let [size, align] = [size.unwrap_or(0), extent.align as u32].map(|bytes| self.b.u32(bytes));
            return Held { ty: self.variety(ty, Variety::Stored(layout)), size, align };
        }
        if let Some((element, length)) = types.array(ty) {
            let (element, length) = (self.held(element, qualifiers, layout), self.size(length));
            let mut operands = vec![TypeOperand::Type(element.ty)];
            operands.extend(length.map(TypeOperand::Value));
            operands.push(TypeOperand::Decoration(decoration::ArrayStrideIdEXT, element.size));
            let size = length
                .map_or(element.size, |length| self.size_operation(op::IMul, u32::wrapping_mul, element.size, length));
            let ty = self.opaque(if length.is_some() { op::TypeArray } else { op::TypeRuntimeArray }, operands);
            return Held { ty, size, ..element };
        }
        let ty = match (block.or(types.buffer(ty)), types.structure(ty)) {
            (Some(block), _) => {
                let class = self.buffer_class(block);
                let class = TypeOperand::Value(self.b.literal(class));
                self.opaque(op::TypeBufferEXT, vec![class])
            }
            (_, Some(id)) => return self.held_struct(id, layout),
            _ => self.variety(ty, self.variety_of(qualifiers)),
        };
        let stated = qualifiers.get(Key::DescriptorSize).or(qualifiers.get(Key::DescriptorStride));
        let size = stated.map_or(self.b.descriptor_size(ty), |size| self.b.u32(size));
        Held { ty, size, align: size }
    }

    /// A structure or block that holds descriptors.
    fn held_struct(&mut self, id: StructId, layout: Layout) -> Held {
        if let Some(&known) = self.held_structs.get(&(id, layout)) {
            return known;
        }
        let source = &self.shader.types[id];
        let mut definition = StructType { name: self.name(source.name), ..StructType::default() };
        let (mut end, mut align) = (self.b.u32(0), None);
        for member in &source.members {
            let layout = layout.of_member(member);
            let held = self.held(member.ty, &member.qualifiers, layout);
            let stated = member.qualifiers.get(Key::Offset).map(|offset| self.b.u32(offset));
            let offset = stated.unwrap_or_else(|| self.round_up(end, held.align));
            end = self.size_operation(op::IAdd, u32::wrapping_add, offset, held.size);
            align = Some(align.map_or(held.align, |align| self.larger(align, held.align)));
            let mut decorations = vec![Decoration::with_id(decoration::OffsetIdEXT, offset)];
            self.matrix_decorations(member.ty, layout, &mut decorations);
            definition.members.push(ir::Member { name: self.name(Some(member.name)), ty: held.ty, decorations });
        }
        if source.members.last().is_some_and(|last| self.shader.types.is_unsized(last.ty)) {
            definition.decorations.push(Decoration::new(decoration::Block, &[]));
        }
        let align = align.unwrap_or(end);
        let held = Held { ty: self.b.struct_type(definition), size: self.round_up(end, align), align };
        *self.held_structs.entry((id, layout)).or_insert(held)
    }

    fn buffer_class(&self, block: StructId) -> u32 {
        match &self.shader.types[block].block {
            Some(qualifiers) if qualifiers.storage == Storage::Uniform => storage_class::Uniform,
            _ => storage_class::StorageBuffer,
        }
    }

    /// The heap as the array or block that a variable declares.
    pub(super) fn heap_view(&mut self, variable: &Variable) -> Place {
        let (qualifiers, element) = (&variable.qualifiers, self.shader.types.innermost(variable.ty));
        let layout = Layout { row_major: qualifiers.has(flag::ROW_MAJOR), ..Layout::SCALAR };
        let view = self.held(variable.ty, qualifiers, layout).ty;
        let mut start = self.heap(element.is_sampler() || qualifiers.storage == Storage::SamplerHeap);
        if let Some(offset) = qualifiers.get(Key::HeapOffset).filter(|_| self.spend(1)) {
            let offset = self.value(ExprId(offset));
            let bytes = self.b.intern_type(TypeKind::Array { element: ir::Type::U8, length: None, stride: 1 });
            start = self.untyped_access(bytes, start, &[offset]);
        }
        let mut place = Place::new(Root::Pointer(start), variable.ty, view, storage_class::UniformConstant);
        (place.view, place.qualifiers, place.invariant) = (Some(view), qualifiers.flags, true);
        place
    }

    /// The pointer to a part of what `start` points to, which is taken for a `view`.
    pub(super) fn untyped_access(&mut self, view: ir::Type, start: Value, path: &[Value]) -> Value {
        let operands: Values = [self.b.type_operand(view), start].into_iter().chain(path.iter().copied()).collect();
        self.instruction(op::UntypedAccessChainKHR, Effects::Pure, self.b.type_of(start), &operands)
    }

    /// Goes from a buffer's descriptor to its block.
    pub(super) fn open_buffer(&mut self, descriptor: &Place, ty: Type, block: StructId) -> Place {
        let (pointer, stored, class) = (self.pointer(descriptor), self.ty(ty), self.buffer_class(block));
        let typed = self.b.pointer_type(class, stored);
        let pointer = self.instruction(op::BufferPointerEXT, Effects::Pure, typed, &[pointer]);
        let mut place = Place::new(Root::Pointer(pointer), ty, stored, class);
        place.qualifiers = descriptor.qualifiers | self.shader.types[block].block.as_ref().map_or(0, |it| it.flags);
        (place.invariant, place.nonuniform) = (class == storage_class::Uniform, descriptor.nonuniform);
        place
    }
}
