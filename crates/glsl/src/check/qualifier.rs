//! Which qualifiers a global declaration may have (GLSL 4.4), and those that can be added later.

use tephrite_source::{Name, Span};

use super::scope::Meaning;
use crate::parse::Parser;
use crate::qualifiers::{Key, Qualifiers, Storage, flag};
use crate::types::{Dimension, ImageClass, Scalar, Type};

impl Parser<'_> {
    /// Checks that each layout qualifier of a global variable or block means something there.
    pub(super) fn check_layout_keys(&mut self, qualifiers: &Qualifiers, ty: Type, span: Span) {
        let (storage, is_block) = (qualifiers.storage, self.shader.types.block(ty).is_some());
        let class = self.shader.types.innermost(ty).image().map(|image| image.class);
        for &(key, _) in &qualifiers.values {
            let (fits, problem) = match key {
                Key::Location => {
                    let has_none = matches!(
                        storage,
                        Storage::Private | Storage::Shared | Storage::TaskPayload | Storage::HitAttribute
                    );
                    (
                        !(has_none || (is_block && storage.is_resource()) || qualifiers.has(flag::PER_TASK)),
                        "this cannot have a `location`",
                    )
                }
                Key::Component => (storage.is_stage_interface() && !is_block, "`component` is for inputs and outputs"),
                Key::Index => (
                    storage == Storage::Out && qualifiers.gives(Key::Location),
                    "`index` is for an output with a location",
                ),
                Key::Binding | Key::Set => {
                    let is_bound = storage.is_resource() && !qualifiers.has(flag::PUSH_CONSTANT | flag::SHADER_RECORD);
                    (is_bound || qualifiers.has(flag::PER_TASK), "`binding` and `set` are for resources in descriptors")
                }
                Key::Offset => (false, "`offset` is for the members of a block"),
                Key::Align => (is_block && !storage.is_stage_interface(), "`align` is for a block in memory"),
                Key::ConstantId => (qualifiers.has(flag::CONST), "`constant_id` is for a `const`"),
                Key::Attachment => {
                    (class == Some(ImageClass::Subpass), "`input_attachment_index` is for a subpass input")
                }
                Key::Format => (class == Some(ImageClass::Storage), "a format is for an image"),
                Key::DescriptorStride => (qualifiers.has(flag::HEAP), "`descriptor_stride` is for a `descriptor_heap`"),
                Key::DescriptorSize => (false, "`descriptor_size` is for the members of a heap"),
                Key::HeapOffset => (qualifiers.has(flag::HEAP), "`heap_offset` is for a heap"),
                Key::Bank | Key::BankOffset => {
                    (qualifiers.has(flag::PUSH_CONSTANT), "this layout is for a `push_constant` block")
                }
                Key::ReferenceAlign => {
                    (qualifiers.has(flag::BUFFER_REFERENCE), "this alignment is for a `buffer_reference`")
                }
                Key::XfbBuffer | Key::XfbOffset | Key::XfbStride | Key::Stream | Key::SecondaryViewOffset => {
                    (storage == Storage::Out, "this layout is for outputs")
                }
                _ => (
                    !key.describes_shader(),
                    "this layout describes the shader, and stands alone before `in;` or `out;`",
                ),
            };
            self.ensure(fits, span, problem);
        }
        if qualifiers.has(flag::TILE_ATTACHMENT) {
            let fits = self.shader.types.innermost(ty).image().is_some_and(|image| image.dimension == Dimension::Two);
            self.ensure(fits && qualifiers.gives(Key::Binding), span, "a tile attachment is a 2D image with a binding");
        }
        if qualifiers.has(flag::HEAP) && !storage.is_heap() {
            let is_array = storage.is_resource() && self.shader.types.is_array(ty);
            self.ensure(
                is_array && class != Some(ImageClass::Combined),
                span,
                "a `descriptor_heap` is an array of resources other than combined samplers",
            );
        }
        let below_a_byte = Scalar::E2M1.bit() | Scalar::E3M2.bit() | Scalar::E2M3.bit();
        let has_address = storage == Storage::Private || self.shader.types.contents(ty).scalars & below_a_byte == 0;
        self.ensure(has_address, span, "a float of less than 8 bits can only be in private variables");
        let varying = flag::INTERPOLATION | flag::AUXILIARY | flag::MESH | flag::INVARIANT;
        self.ensure(
            storage.is_stage_interface() || !qualifiers.has(varying),
            span,
            "these qualifiers are for inputs and outputs",
        );
        let may_diverge = matches!(storage, Storage::In | Storage::Private);
        self.ensure(may_diverge || !qualifiers.has(flag::NONUNIFORM), span, "this cannot be `nonuniformEXT`");
        self.ensure(!qualifiers.has(flag::BY_REFERENCE | flag::LITERAL), span, "these qualifiers are for parameters");
    }

    /// `invariant x;`, `precise x;`, a forward declaration of a reference, or a `constant_id` for a built-in constant.
    pub fn requalify(&mut self, name: Name, qualifiers: &Qualifiers, span: Span) {
        if qualifiers.has(flag::BUFFER_REFERENCE) {
            self.open_block(name, qualifiers, span);
            return;
        }
        let (id, member) = match self.meaning_or_builtin(name, span) {
            Some(Meaning::Variable(id)) => (id, None),
            Some(Meaning::Member(id, index)) => (id, Some(index as usize)),
            Some(_) => return self.report_unknown(name, span, "is not a variable that is declared"),
            None => return,
        };
        if let (Some(constant_id), Some(value)) = (qualifiers.get(Key::ConstantId), self.shader[id].value)
            && self.shader[id].implicit
            && self.shader.integer(value).is_some()
        {
            self.shader[id].value = Some(self.specialize(value, constant_id, Some(name), span));
            self.shader[id].implicit = false;
            return self.note_constant_redeclared(id);
        }
        let adds_only_flags = qualifiers.storage == Storage::None && qualifiers.values.is_empty();
        self.ensure(
            adds_only_flags && !qualifiers.has(!(flag::INVARIANT | flag::PRECISE)),
            span,
            "only `invariant` and `precise` can be added later",
        );
        if qualifiers.has(flag::INVARIANT) {
            let (variable, is_global) = (&self.shader[id], self.function.is_none());
            let is_output = variable.qualifiers.storage == Storage::Out
                || (variable.qualifiers.storage == Storage::In && self.inputs_can_be_invariant());
            let is_in_time = member.is_some() || !variable.used;
            self.ensure(
                is_global && is_output && is_in_time,
                span,
                "`invariant` is for an output, outside functions and before its first use",
            );
        }
        match member.zip(self.shader.types.block(self.shader[id].ty)) {
            Some((index, block)) => self.shader.types[block].members[index].qualifiers.flags |= qualifiers.flags,
            None => self.shader[id].qualifiers.flags |= qualifiers.flags,
        }
    }
}
