//! Declares types.

use smallvec::SmallVec;
use tephrite_ir::{StructId, Type, TypeKind, TypeOperand};
use tephrite_spirv::{Id, Section, capability, decoration, fp_encoding, op, storage_class};

use super::Emitter;
use super::capabilities::Narrow;
use crate::Feature;

const MAX_MEMBERS: usize = 16_383;

#[derive(Clone, Copy, Default)]
pub(super) struct Declared {
    id: Id,
    /// The narrow scalars in it, not counting those behind pointers.
    pub narrow: Narrow,
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Id {
        match self.types[ty.index()].id {
            0 => self.declare_type(ty),
            id => id,
        }
    }

    pub(super) fn is_declared(&self, ty: Type) -> bool {
        self.types[ty.index()].id != 0
    }

    /// A type that only the emitter needs, such as a function's.
    pub(super) fn other_type(&mut self, opcode: u16, operands: Vec<Id>) -> Id {
        *self.other_types.entry((opcode, operands)).or_insert_with_key(|(_, operands)| {
            let id = self.out.id();
            self.out[Section::Globals].begin(opcode).word(id).words(operands);
            id
        })
    }

    fn declare_type(&mut self, ty: Type) -> Id {
        let mut narrow = Narrow::default();
        let mut part = |emitter: &mut Self, part: Type| {
            let id = emitter.ty(part);
            narrow.0 |= emitter.types[part.index()].narrow.0;
            id
        };
        let words = SmallVec::<[u32; 8]>::from_slice;
        let (opcode, operands) = match self.pool.kind(ty) {
            TypeKind::Void => (op::TypeVoid, words(&[])),
            TypeKind::Sampler => (op::TypeSampler, words(&[])),
            TypeKind::Address => unreachable!("the pointer stage removes addresses"),
            TypeKind::Scalar => {
                narrow = Narrow::of(ty);
                self.needs.declared.0 |= narrow.0;
                self.scalar_type(ty)
            }
            TypeKind::Vector => (op::TypeVector, words(&[part(self, ty.scalar()), ty.lanes()])),
            TypeKind::Matrix { column, columns } => (op::TypeMatrix, words(&[part(self, column), columns])),
            TypeKind::Array { element, length: None, .. } => (op::TypeRuntimeArray, words(&[part(self, element)])),
            TypeKind::Array { element, length: Some(length), .. } => {
                (op::TypeArray, words(&[part(self, element), self.constant(length)]))
            }
            TypeKind::Struct(id) => {
                let members = &self.pool.structs[id.0 as usize].members;
                self.limit("members in one struct", members.len(), MAX_MEMBERS);
                members.iter().for_each(|member| self.declare_operands(&member.decorations));
                self.open_structs += 1;
                let members = members.iter().map(|member| part(self, member.ty)).collect();
                self.open_structs -= 1;
                (op::TypeStruct, members)
            }
            TypeKind::Pointer { class, pointee: Type::VOID } => (op::TypeUntypedPointerKHR, words(&[class])),
            TypeKind::Pointer { class, pointee } => return self.pointer_type(ty, class, pointee),
            TypeKind::Image(image) => {
                self.image_capabilities(image);
                let [depth, arrayed, multisampled] = [image.depth, image.arrayed, image.multisampled].map(u32::from);
                let (texel, sampled) = (self.ty(image.texel), 1 + u32::from(image.storage));
                (op::TypeImage, words(&[texel, image.dim, depth, arrayed, multisampled, sampled, image.format]))
            }
            TypeKind::SampledImage(image) => (op::TypeSampledImage, words(&[self.ty(image)])),
            TypeKind::Opaque(index) => {
                let opaque = &self.pool.opaque_types[index as usize];
                let operands = opaque.operands.iter().filter_map(|operand| match *operand {
                    TypeOperand::Type(component) => Some(part(self, component)),
                    TypeOperand::Value(value) => Some(self.constant(value)),
                    TypeOperand::Decoration(_, value) => {
                        self.constant(value);
                        None
                    }
                });
                (opaque.opcode, operands.collect())
            }
        };
        let id = self.out.id();
        self.out[Section::Globals].begin(opcode).word(id).words(&operands);
        (self.types[ty.index()].id, self.types[ty.index()].narrow) = (id, narrow);
        match self.pool.kind(ty) {
            TypeKind::Array { stride: stride @ 1.., .. } => self.decorate(id, decoration::ArrayStride, &[stride]),
            TypeKind::Struct(definition) => self.describe_struct(id, definition),
            TypeKind::Opaque(index) => {
                for operand in &self.pool.opaque_types[index as usize].operands {
                    if let TypeOperand::Decoration(kind, value) = *operand {
                        let value = self.constant(value);
                        self.out[Section::Annotations].instruction(op::DecorateId, &[id, kind, value]);
                    }
                }
            }
            _ => {}
        }
        id
    }

    fn scalar_type(&mut self, ty: Type) -> (u16, SmallVec<[u32; 8]>) {
        match ty {
            Type::U64 | Type::I64 => self.require(Feature::Int64, capability::Int64, "a 64-bit integer"),
            Type::F64 => self.require(Feature::Float64, capability::Float64, "`double`"),
            Type::BF16 => self.capability(capability::BFloat16TypeKHR),
            Type::F8_E4M3 | Type::F8_E5M2 => self.capability(capability::Float8EXT),
            _ => {}
        }
        let (opcode, operands): (_, &[u32]) = match ty {
            Type::BOOL => (op::TypeBool, &[]),
            Type::BF16 => (op::TypeFloat, &[16, fp_encoding::BFloat16KHR]),
            Type::F8_E4M3 => (op::TypeFloat, &[8, fp_encoding::Float8E4M3EXT]),
            Type::F8_E5M2 => (op::TypeFloat, &[8, fp_encoding::Float8E5M2EXT]),
            _ if ty.is_float() => (op::TypeFloat, &[ty.bits()]),
            _ => (op::TypeInt, &[ty.bits(), ty.is_signed().into()]),
        };
        (opcode, operands.into())
    }

    fn pointer_type(&mut self, ty: Type, class: u32, pointee: Type) -> Id {
        let id = self.out.id();
        self.types[ty.index()].id = id;
        if class == storage_class::StorageBuffer {
            self.extension_before(3, "SPV_KHR_storage_buffer_storage_class");
        } else if class == storage_class::PhysicalStorageBuffer {
            self.capability(capability::PhysicalStorageBufferAddresses);
        }
        // A struct may point to itself, so a pointer in one is completed once the outermost is declared.
        let forward = class == storage_class::PhysicalStorageBuffer
            && matches!(self.pool.kind(pointee), TypeKind::Struct(_))
            && !self.is_declared(pointee);
        if forward {
            self.out[Section::Globals].instruction(op::TypeForwardPointer, &[id, class]);
        }
        if forward && self.open_structs > 0 {
            self.forward_pointers.push(ty);
        } else {
            self.complete_pointer(ty);
        }
        id
    }

    fn complete_pointer(&mut self, ty: Type) {
        let TypeKind::Pointer { class, pointee } = self.pool.kind(ty) else { unreachable!("it is a pointer") };
        let operands = [self.types[ty.index()].id, class, self.ty(pointee)];
        self.out[Section::Globals].instruction(op::TypePointer, &operands);
        self.storage_capabilities(class, self.types[pointee.index()].narrow);
    }

    fn describe_struct(&mut self, id: Id, definition: StructId) {
        let definition = &self.pool.structs[definition.0 as usize];
        self.name(id, &definition.name);
        self.decorate_all(id, &definition.decorations);
        for (index, member) in (0..).zip(&definition.members) {
            if self.options.names && !member.name.is_empty() {
                self.out[Section::Names].begin(op::MemberName).words(&[id, index]).string(&member.name);
            }
            for decoration in &member.decorations {
                let operand = decoration.id.map(|operand| self.constant(operand));
                let opcode = if operand.is_some() { op::MemberDecorateIdEXT } else { op::MemberDecorate };
                let mut instruction = self.out[Section::Annotations].begin(opcode);
                instruction.words(&[id, index, decoration.kind]).words(&decoration.operands).words(operand.as_slice());
            }
        }
        // Counting this struct as open keeps the completions in this one loop, however long their chain.
        if self.open_structs == 0 {
            self.open_structs = 1;
            while let Some(pointer) = self.forward_pointers.pop() {
                self.complete_pointer(pointer);
            }
            self.open_structs = 0;
        }
    }
}
