//! Interface blocks (GLSL 4.3.9 and 4.4.5), and buffer references.

use tephrite_source::{Name, Span, Warning};
use tephrite_spirv::Version;

use super::interface::defaults_index;
use super::scope::Meaning;
use crate::layout::{self, Layout, Measurer};
use crate::options::Stage;
use crate::parse::Parser;
use crate::qualifiers::{Key, Qualifiers, Storage, flag};
use crate::tree::{Scope, Variable, VariableId};
use crate::types::{Kind, Member, Struct, StructId, Type};

const MISALIGNED_OFFSET: Warning = Warning::on("misaligned-offset");

/// What follows a block's members.
pub(crate) struct Instance {
    pub name: Option<Name>,
    /// The block, or an array of it.
    pub ty: Type,
    pub span: Span,
}

impl Parser<'_> {
    /// Starts a block. The name of a `buffer_reference` is a type from here on, so that the block can point to itself.
    pub fn open_block(&mut self, name: Name, qualifiers: &Qualifiers, span: Span) -> StructId {
        self.ensure(self.function.is_none(), span, "a block must be declared outside functions");
        let is_reference = qualifiers.has(flag::BUFFER_REFERENCE);
        let announced = self.scopes.type_named(name).and_then(|ty| self.shader.types.reference(ty));
        if let Some(id) = announced.filter(|&id| is_reference && self.shader.types[id].members.is_empty()) {
            return id;
        }
        let id = self.shader.types.add_struct(Struct {
            name: Some(name),
            members: Vec::new(),
            block: Some(qualifiers.clone()),
        });
        if qualifiers.has(flag::BUFFER_REFERENCE | flag::BUFFER_TYPE) {
            let ty = self.shader.types.intern(if is_reference { Kind::Reference(id) } else { Kind::Buffer(id) });
            self.declare(name, Meaning::Type(ty), span);
        } else if let Some(earlier) = self.checks.block_names.insert((name, qualifiers.storage), span) {
            self.error(span, format!("there is already a block called {}", self.quoted(name))).note(earlier, "here");
        } else if self.scopes.meaning(name) != Meaning::Block && !self.is_builtin_block(id) {
            self.declare(name, Meaning::Block, span);
        }
        id
    }

    pub(super) fn is_builtin_block(&self, id: StructId) -> bool {
        self.shader.types[id].name.is_some_and(|name| self.is_builtin_name(name))
    }

    pub fn close_block(
        &mut self,
        id: StructId,
        mut qualifiers: Qualifiers,
        mut members: Vec<Member>,
        span: Span,
    ) -> Type {
        for member in members.iter_mut().filter(|it| (it.qualifiers.flags | qualifiers.flags) & flag::PER_VIEW != 0) {
            member.ty = self.size_views(member.ty, 0);
            member.qualifiers.flags |= flag::PER_VIEW;
        }
        self.check_members(&members, span);
        self.check_block_kind(&qualifiers, span);
        let storage = qualifiers.storage;
        let in_memory = matches!(storage, Storage::Uniform | Storage::Buffer | Storage::Shared)
            || storage.is_heap()
            || qualifiers.has(flag::PER_TASK);
        if storage.is_heap() {
            qualifiers.flags = qualifiers.flags & !flag::PACKING | flag::SCALAR | flag::HEAP;
        } else if in_memory {
            let defaults =
                defaults_index(storage).filter(|_| !qualifiers.has(flag::PUSH_CONSTANT | flag::SHADER_RECORD));
            let inherited = defaults.map_or(0, |index| self.checks.defaults[index].flags);
            [flag::PACKING, flag::MATRIX_ORDER].into_iter().for_each(|group| qualifiers.default_to(inherited, group));
            if !qualifiers.has(flag::PACKING | flag::PUSH_CONSTANT) {
                qualifiers.flags |= flag::IMPLIED_PACKING;
            }
            let is_uniform_buffer = storage == Storage::Uniform && !qualifiers.has(flag::PUSH_CONSTANT);
            qualifiers.default_to(if is_uniform_buffer { flag::STD140 } else { flag::STD430 }, flag::PACKING);
            if is_uniform_buffer && qualifiers.has(flag::STD430) {
                self.require(span, "`std430` on a uniform block", "EXT_scalar_block_layout");
            }
        } else {
            self.ensure(
                !qualifiers.has(flag::PACKING | flag::MATRIX_ORDER),
                span,
                "this layout is for a block in memory",
            );
        }
        if storage == Storage::Out {
            self.inherit_output_defaults(&mut qualifiers, span);
        }
        let last = members.len().saturating_sub(1);
        for (index, member) in members.iter_mut().enumerate() {
            match storage.is_heap() {
                true => self.check_heap_member(member, storage),
                false => self.check_block_member(member, &qualifiers, in_memory),
            }
            let may_be_unsized = !self.shader.dialect.es
                || storage.is_stage_interface()
                || ((storage == Storage::Buffer || storage.is_heap()) && index == last);
            self.ensure(
                may_be_unsized || !self.shader.types.is_unsized(member.ty),
                member.span,
                "this array needs a size",
            );
        }
        if storage.is_stage_interface() {
            self.place_varyings(&mut qualifiers, &mut members, span);
        }
        let is_built_in = self.is_builtin_block(id);
        for member in members.iter().filter(|_| storage.is_stage_interface() && !is_built_in) {
            let inherited =
                Qualifiers { storage, flags: member.qualifiers.flags | qualifiers.flags, ..member.qualifiers.clone() };
            if !member.qualifiers.gives(Key::Decoration) && !qualifiers.has(flag::PER_TASK) {
                self.check_varying(&inherited, member.ty, member.span);
            }
        }
        self.shader.types[id].members = members;
        self.shader.types[id].block = Some(qualifiers);
        self.shader.types.intern(Kind::Struct(id))
    }

    fn check_block_kind(&mut self, qualifiers: &Qualifiers, span: Span) {
        let problem = match (qualifiers.storage, self.stage()) {
            (storage, _) if qualifiers.has(flag::PUSH_CONSTANT) && storage != Storage::Uniform => {
                "a `push_constant` block is `uniform`"
            }
            (Storage::Uniform, _) if qualifiers.flags & flag::BLOCK_KIND == flag::BUFFER_TYPE => "",
            (storage, _) if qualifiers.has(flag::BLOCK_KIND & !flag::PUSH_CONSTANT) && storage != Storage::Buffer => {
                "this block must be a `buffer`"
            }
            _ if qualifiers.has(flag::CONST) => "a block cannot be `const`",
            (Storage::In, Stage::Vertex) | (Storage::Out, Stage::Fragment) => "this cannot be a block",
            (Storage::In | Storage::Out, _) => {
                self.require(
                    span,
                    "a block of inputs or outputs",
                    "150 320es ARB_separate_shader_objects EXT_shader_io_blocks",
                );
                if qualifiers.has(flag::MEMORY) { "memory qualifiers are for images and buffers" } else { "" }
            }
            (Storage::Shared, _) => {
                self.require(span, "a `shared` block", "EXT_shared_memory_block");
                if self.options.spirv_version < Version::V1_4 { "a `shared` block needs SPIR-V 1.4" } else { "" }
            }
            (Storage::None | Storage::InOut | Storage::TaskPayload | Storage::TileImage, _) => {
                "a block cannot have this storage"
            }
            _ => "",
        };
        self.ensure(problem.is_empty(), span, problem);
    }

    fn check_block_member(&mut self, member: &mut Member, block: &Qualifiers, in_memory: bool) {
        let (qualifiers, span, contents) = (&mut member.qualifiers, member.span, self.shader.types.contents(member.ty));
        self.ensure(
            qualifiers.storage == Storage::None || qualifiers.storage == block.storage,
            span,
            "a member has its block's storage",
        );
        self.ensure(!contents.opaque && !contents.cooperative, span, "a block cannot hold this type");
        let mut allowed = flag::PRECISE | if in_memory { flag::MATRIX_ORDER | flag::MEMORY } else { 0 };
        if block.storage.is_stage_interface() {
            allowed |= flag::INTERPOLATION | flag::AUXILIARY | flag::MESH | flag::INVARIANT | flag::NONUNIFORM;
            allowed |= flag::PASSTHROUGH | flag::VIEWPORT_RELATIVE;
        }
        let fits = |&(key, value): &(Key, u32)| match key {
            Key::Offset | Key::Align => in_memory,
            Key::Location | Key::Component => block.storage.is_stage_interface(),
            Key::XfbBuffer | Key::Stream => block.storage == Storage::Out && block.get(key).unwrap_or(0) == value,
            Key::XfbOffset | Key::XfbStride | Key::SecondaryViewOffset => block.storage == Storage::Out,
            _ => key == Key::Decoration,
        };
        self.ensure(
            !qualifiers.has(!allowed) && qualifiers.values.iter().all(fits),
            span,
            "a member of this block cannot have these qualifiers",
        );
        self.note_stride(block.get(Key::XfbBuffer).unwrap_or(0), qualifiers, span);
        if let Some(align) = block.get(Key::Align).filter(|_| !qualifiers.gives(Key::Align)) {
            qualifiers.set(Key::Align, align);
        }
    }

    /// Spreads a block's location and transform-feedback offset over its members, where they need their own.
    fn place_varyings(&mut self, block: &mut Qualifiers, members: &mut [Member], span: Span) {
        if members.iter().any(|member| member.qualifiers.gives(Key::Location)) {
            let mut next = block.get(Key::Location);
            let is_complete = next.is_some() || members.iter().all(|member| member.qualifiers.gives(Key::Location));
            self.ensure(is_complete, span, "either the block has a location, or all of its members do");
            block.remove(Key::Location);
            for member in members.iter_mut() {
                let location = member.qualifiers.get(Key::Location).or(next).unwrap_or(0);
                member.qualifiers.set(Key::Location, location);
                let ty = layout::in_one_view(&self.shader.types, member);
                next = Some(location.saturating_add(layout::locations(&self.shader.types, ty)));
            }
        }
        if let Some(mut next) = block.get(Key::XfbOffset) {
            block.remove(Key::XfbOffset);
            for member in members {
                let (size, align) = layout::feedback_extent(&Measurer::default(), &self.shader.types, member.ty);
                let offset =
                    member.qualifiers.get(Key::XfbOffset).unwrap_or(next.div_ceil(align).saturating_mul(align));
                member.qualifiers.set(Key::XfbOffset, offset);
                next = offset.saturating_add(size);
            }
        }
    }

    pub fn declare_block_instance(&mut self, id: StructId, Instance { name, ty, span }: Instance) {
        let qualifiers = self.shader.types[id].block.clone().unwrap_or_default();
        self.check_layout_keys(&qualifiers, ty, span);
        let mut variable = Variable::new(name, ty, qualifiers, Scope::Global, span);
        if self.is_builtin_block(id) {
            return self.redeclare_builtin_block(id, variable);
        }
        let (flags, storage, is_array) =
            (variable.qualifiers.flags, variable.qualifiers.storage, self.shader.types.is_array(ty));
        if storage.is_stage_interface() {
            let first = self.shader.types[id].members.first().map(|member| &member.qualifiers);
            let by_members = first.is_some_and(|first| first.gives(Key::Location) || first.gives(Key::Decoration));
            let dimensions = self.shader.types.contents(ty).depth
                - self.shader.types.contents(self.shader.types.innermost(ty)).depth;
            let repeats = dimensions > u32::from(self.is_arrayed(&variable.qualifiers));
            self.ensure(!(by_members && repeats), span, "the members of an array of blocks cannot have locations");
            let has_location = by_members || variable.qualifiers.gives(Key::Location);
            self.check_stage_instance(&mut variable, has_location);
        } else if flags & flag::BUFFER_TYPE != 0 {
            let is_plain =
                name.is_none() && !variable.qualifiers.gives(Key::Binding) && !variable.qualifiers.gives(Key::Set);
            self.ensure(is_plain, span, "a `buffer_type` has no instance, set or binding");
            return;
        } else if flags & (flag::PUSH_CONSTANT | flag::SHADER_RECORD) != 0 || storage.is_heap() {
            self.ensure(!is_array, span, "this block cannot be an array");
        } else if flags & flag::BUFFER_REFERENCE != 0 && name.is_none() {
            return;
        } else if storage.is_resource() && flags & flag::BLOCK_KIND == 0 {
            self.require_binding(&variable);
        }
        let variable = self.shader.add(variable);
        self.shader.globals.push(variable);
        self.name_block_instance(variable, id, |parser, name, meaning, span| parser.declare(name, meaning, span));
    }

    /// Declares a block's instance name, or the names of its members if it has none.
    pub(super) fn name_block_instance(
        &mut self,
        variable: VariableId,
        id: StructId,
        declare: fn(&mut Self, Name, Meaning, Span),
    ) {
        if let Some(name) = self.shader[variable].name {
            return declare(self, name, Meaning::Variable(variable), self.shader[variable].span);
        }
        for index in 0..self.shader.types[id].members.len() {
            let Member { name, span, .. } = self.shader.types[id].members[index];
            declare(self, name, Meaning::Member(variable, index as u32), span);
        }
    }

    /// Checks the offsets of a block in memory, once its arrays have their sizes.
    pub(super) fn check_offsets(&mut self, measurer: &Measurer, id: StructId) {
        let types = &self.shader.types;
        let Some(layout) = types[id].block.as_ref().and_then(|block| Layout::of(block.flags)) else { return };
        let is_implied = types[id].block.as_ref().is_some_and(|block| block.has(flag::IMPLIED_PACKING));
        let placed = measurer.members(types, id, layout).zip(&types[id].members);
        let mut placed: Vec<_> = placed
            .map(|((offset, extent), member)| (offset, extent, member.qualifiers.get(Key::Offset), member.span))
            .collect();
        placed.sort_by_key(|member| member.0);
        let mut end = 0;
        for (offset, extent, stated, span) in placed {
            if stated.is_some_and(|stated| u64::from(stated) % extent.align != 0) {
                let message = format!("this member's offset must be a multiple of {}", extent.align);
                // glslang checks only the blocks that state their layout, and moves the members of others.
                match is_implied {
                    true => self.warn(MISALIGNED_OFFSET, span, format!("{message}, and becomes {offset}")),
                    false => self.reject(span, message),
                }
            }
            self.ensure(offset >= end, span, "this member overlaps another");
            end = offset.saturating_add(extent.size);
            if !self.ensure(
                offset.max(extent.stride) <= u32::MAX.into(),
                span,
                "this member lies more than 4 GiB into its block",
            ) {
                break;
            }
        }
    }
}
