//! `GL_EXT_structured_descriptor_heap`: blocks of descriptors and data that lie in a heap.

use crate::layout::Layout;
use crate::parse::Parser;
use crate::qualifiers::{Key, Storage, flag};
use crate::tree::{ExprId, ExprKind};
use crate::types::{ImageClass, Member, Type};

impl Parser<'_> {
    /// Checks that nothing in the shader can change an offset, as it is evaluated again at each use of its heap.
    pub fn check_heap_offset(&mut self, offset: ExprId) -> ExprId {
        let (mut pending, mut is_fixed) = (vec![offset], !self.shader[offset].effects);
        while let Some(id) = pending.pop() {
            let (kind, storage) = (self.shader[id].kind, self.access_storage(id));
            let is_read_only = match storage {
                Some(Storage::Uniform | Storage::In | Storage::ResourceHeap | Storage::SamplerHeap) | None => true,
                _ => self.access_flags(id) & flag::READONLY != 0,
            };
            // A block may be writable around a member that is not.
            is_fixed &= is_read_only || self.shader.types.block(self.ty(id)).is_some();
            is_fixed &= !matches!(kind, ExprKind::Constant(_)) || self.shader.integer(id) >= Some(0);
            self.shader.for_each_operand(kind, |operand| pending.push(operand));
        }
        let is_valid = self.ty(offset) == Type::ERROR || (is_fixed && self.ty(offset).is_integer_scalar());
        self.ensure(
            is_valid,
            self.shader[offset].span,
            "`heap_offset` is a count of bytes that the shader cannot change",
        );
        offset
    }

    /// Whether a heap can hold each descriptor in a type.
    fn fits_heap(&mut self, ty: Type, heap: Storage) -> bool {
        let (types, element) = (&self.shader.types, self.shader.types.innermost(ty));
        match types.structure(element) {
            _ if !types.contents(element).opaque => true,
            Some(id) => {
                let members: Vec<Type> = types[id].members.iter().map(|member| member.ty).collect();
                !self.checks.heap_structs.insert((id, heap)) || members.into_iter().all(|ty| self.fits_heap(ty, heap))
            }
            None if element.is_stateful() => false,
            None if element
                .image()
                .is_some_and(|it| matches!(it.class, ImageClass::Combined | ImageClass::Attachment)) =>
            {
                false
            }
            None => element.is_sampler() == (heap == Storage::SamplerHeap),
        }
    }

    pub(super) fn check_heap_member(&mut self, member: &Member, heap: Storage) {
        let Member { ty, ref qualifiers, span, .. } = *member;
        let (element, contents) = (self.shader.types.innermost(ty), self.shader.types.contents(ty));
        let fits = self.fits_heap(ty, heap) && !contents.cooperative;
        self.ensure(fits, span, "this heap cannot hold this type");
        if let Some(offset) = qualifiers.get(Key::Offset).filter(|_| !contents.opaque) {
            let align = self.checks.measurer.extent(&self.shader.types, ty, Layout::SCALAR).align;
            self.ensure(
                u64::from(offset) % align == 0,
                span,
                "this member's offset must be a multiple of its alignment",
            );
        }
        let is_buffer = self.shader.types.buffer(element).is_some();
        let has_storage =
            [Storage::None, heap].contains(&qualifiers.storage) || (is_buffer && qualifiers.storage.is_resource());
        let is_meant = |&(key, _): &(Key, u32)| match key {
            Key::DescriptorSize => is_buffer || element.is_descriptor(),
            Key::Format => element.image().is_some_and(|image| image.class == ImageClass::Storage),
            Key::Attachment => element.image().is_some_and(|image| image.class == ImageClass::Subpass),
            _ => matches!(key, Key::Offset | Key::Decoration),
        };
        let allowed = flag::MATRIX_ORDER | flag::MEMORY | flag::HEAP | if is_buffer { flag::PACKING } else { 0 };
        let fits = has_storage && !qualifiers.has(!allowed) && qualifiers.values.iter().all(is_meant);
        self.ensure(fits, span, "a member of this block cannot have these qualifiers");
    }
}
