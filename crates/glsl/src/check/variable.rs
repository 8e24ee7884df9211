//! Declarations of variables and structures (GLSL 4.1 to 4.3).

use rustc_hash::FxHashSet;
use tephrite_source::{Name, Span};

use super::scope::Meaning;
use crate::parse::Parser;
use crate::qualifiers::{Key, Storage, flag};
use crate::tree::{ExprId, ExprKind, Scope, Variable, VariableId};
use crate::types::{ImageClass, Kind, Member, Size, Struct, Type};

/// The most members that SPIR-V allows in a structure.
const MAX_MEMBERS: usize = 16383;

impl Parser<'_> {
    /// What holds for the members of both structures and blocks.
    pub(super) fn check_members(&mut self, members: &[Member], span: Span) {
        self.ensure(members.len() <= MAX_MEMBERS, span, "this has more than SPIR-V's limit of 16383 members");
        let mut names = FxHashSet::with_capacity_and_hasher(members.len(), Default::default());
        for member in members {
            self.ensure(names.insert(member.name), member.span, "there is already a member of this name");
            self.ensure(member.ty != Type::VOID, member.span, "a member cannot be `void`");
            self.check_inner_sizes(member.ty, member.span);
        }
    }

    fn check_inner_sizes(&mut self, ty: Type, span: Span) {
        if let Some((element, _)) = self.shader.types.array(ty).filter(|array| self.shader.types.is_array(array.0)) {
            self.ensure(
                !self.shader.types.contents(element).unsized_arrays,
                span,
                "only the first dimension of an array can be unsized",
            );
        }
    }

    pub fn declare_struct(&mut self, name: Option<Name>, members: Vec<Member>, span: Span) -> Type {
        self.check_members(&members, span);
        for Member { ty, qualifiers, span, .. } in &members {
            let contents = self.shader.types.contents(*ty);
            let is_for_heap = contents.opaque && self.shader.dialect.has("EXT_descriptor_heap");
            let allowed = flag::PRECISE | if contents.references || is_for_heap { flag::MEMORY } else { 0 };
            let has_layout =
                qualifiers.has_layout() && !(is_for_heap && qualifiers.values.iter().all(|it| it.0 == Key::Format));
            let is_plain = qualifiers.storage == Storage::None && !qualifiers.has(!allowed) && !has_layout;
            self.ensure(is_plain, *span, "a member of a structure can have only a precision");
            self.ensure(!self.shader.types.is_unsized(*ty), *span, "an array in a structure needs a size");
        }
        let id = self.shader.types.add_struct(Struct { name, members, block: None });
        let ty = self.shader.types.intern(Kind::Struct(id));
        if let Some(name) = name {
            self.declare(name, Meaning::Type(ty), span);
        }
        ty
    }

    /// Declares a variable. Gives it back if it is local and needs a statement.
    pub fn declare_variable(&mut self, mut variable: Variable, initializer: Option<ExprId>) -> Option<VariableId> {
        let (name, span) = (variable.name?, variable.span);
        if variable.scope == Scope::Global
            && self.is_builtin_name(name)
            && !variable.qualifiers.gives(Key::Decoration)
            && !(self.shader.dialect.has("EXT_spirv_intrinsics") && variable.qualifiers.has(flag::CONST))
        {
            self.redeclare_builtin(name, &variable, initializer);
            return None;
        }
        if let Meaning::Variable(earlier) = self.scopes.meaning_here(name)
            && (initializer.is_none() || self.shader[earlier].qualifiers.storage == Storage::Private)
            && self.resize(earlier, variable.ty, span)
        {
            self.shader.initializers.extend(initializer.map(|value| (earlier, value)));
            return None;
        }
        if variable.qualifiers.has(flag::PER_VIEW) {
            variable.ty = self.size_views(variable.ty, 1);
        }
        self.ensure(variable.ty != Type::VOID, span, "a variable cannot be `void`");
        self.check_inner_sizes(variable.ty, span);
        let is_stateful = self.shader.types.innermost(variable.ty).is_stateful();
        self.ensure(!is_stateful || initializer.is_none(), span, "this type cannot have an initializer");
        if variable.qualifiers.has(flag::CONST) {
            self.check_constant(&mut variable, initializer);
        }
        match variable.scope {
            Scope::Global => self.check_global(&mut variable, initializer),
            _ => self.check_local(&variable),
        }
        let (scope, is_folded) = (variable.scope, variable.value.is_some());
        let id = self.shader.add(variable);
        self.declare(name, Meaning::Variable(id), span);
        if scope == Scope::Global && !is_folded {
            self.shader.globals.push(id);
            self.shader.initializers.extend(initializer.map(|value| (id, value)));
        }
        (scope == Scope::Local && !is_folded).then_some(id)
    }

    /// Gives an unsized array the size of a redeclaration, if `ty` is one.
    pub(super) fn resize(&mut self, id: VariableId, ty: Type, span: Span) -> bool {
        let types = &self.shader.types;
        let (Some((element, Size::Unsized)), Some((new_element, size))) =
            (types.array(self.shader[id].ty), types.array(ty))
        else {
            return false;
        };
        let is_large_enough = size.default_value().is_none_or(|size| size >= self.shader[id].implied_length);
        self.ensure(is_large_enough, span, "an earlier index is outside an array of this size");
        if element == new_element {
            self.shader[id].ty = ty;
        }
        element == new_element
    }

    fn check_constant(&mut self, variable: &mut Variable, initializer: Option<ExprId>) {
        let span = variable.span;
        self.ensure(variable.qualifiers.storage == Storage::None, span, "`const` excludes other storage qualifiers");
        self.ensure(!self.shader.types.contents(variable.ty).references, span, "a reference cannot be `const`");
        let Some(value) = initializer else { return self.reject(span, "a `const` needs an initializer") };
        match (self.shader[value].kind, variable.qualifiers.get(Key::ConstantId)) {
            (ExprKind::Invalid, _) => {
                variable.ty = Type::ERROR;
                variable.value = Some(value);
            }
            (ExprKind::Constant(_), Some(id))
                if variable.ty.as_scalar().is_some() && variable.scope == Scope::Global =>
            {
                variable.value = Some(self.specialize(value, id, variable.name, span));
            }
            (_, Some(_)) => self.reject(span, "`constant_id` is for a global scalar with a constant default"),
            (ExprKind::Constant(_) | ExprKind::Special(_), _) => variable.value = Some(value),
            _ if variable.scope == Scope::Local => {
                self.require(span, "a `const` that is computed at run time", "420 ARB_shading_language_420pack");
            }
            _ => {
                _ = self.ensure(
                    self.is_built_of_constants(value),
                    self.shader[value].span,
                    "a global `const` needs a constant value",
                )
            }
        }
    }

    /// Whether this is a constant of a kind that is not folded, such as a cooperative matrix.
    fn is_built_of_constants(&self, value: ExprId) -> bool {
        let mut all = true;
        match self.shader[value].kind {
            ExprKind::Variable(id) => all = self.shader[id].qualifiers.has(flag::CONST),
            kind @ (ExprKind::Construct(_)
            | ExprKind::Index(..)
            | ExprKind::Member(..)
            | ExprKind::Conditional(..)
            | ExprKind::Constant(_)
            | ExprKind::Special(_)) => {
                self.shader.for_each_operand(kind, |operand| all &= self.is_built_of_constants(operand));
            }
            _ => all = false,
        }
        all
    }

    fn check_local(&mut self, variable: &Variable) {
        let Variable { ty, ref qualifiers, span, .. } = *variable;
        let contents = self.shader.types.contents(ty);
        let allowed = flag::CONST
            | flag::PRECISE
            | flag::NONUNIFORM
            | if contents.references { flag::MEMORY } else { flag::VOLATILE };
        let is_plain = matches!(qualifiers.storage, Storage::None | Storage::Spirv(_)) && !qualifiers.has(!allowed);
        self.ensure(is_plain && !qualifiers.has_layout(), span, "a local variable cannot have these qualifiers");
        self.check_private(variable);
    }

    fn check_private(&mut self, variable: &Variable) {
        let Variable { ty, span, .. } = *variable;
        let contents = self.shader.types.contents(ty);
        if contents.opaque && !self.shader.types.innermost(ty).is_stateful() {
            self.error(span, format!("{} can only be a `uniform` or a parameter", self.spell(ty)));
        }
        self.ensure(!contents.unsized_arrays || !self.shader.dialect.es, span, "this array needs a size");
        self.require_arithmetic(ty, span);
    }

    fn check_global(&mut self, variable: &mut Variable, initializer: Option<ExprId>) {
        if variable.qualifiers.storage == Storage::None {
            variable.qualifiers.storage = Storage::Private;
        }
        let (ty, span, storage) = (variable.ty, variable.span, variable.qualifiers.storage);
        let (element, contents) = (self.shader.types.innermost(ty), self.shader.types.contents(ty));
        if let Some(value) = initializer {
            let is_zero = matches!(self.shader[value].kind, ExprKind::Construct(list) if list.len == 0);
            self.ensure(
                storage == Storage::Private || (storage == Storage::Shared && is_zero),
                span,
                "this variable cannot have an initializer",
            );
            if self.shader.dialect.es && self.ty(value) != Type::ERROR && !self.is_built_of_constants(value) {
                self.require(
                    span,
                    "a global initializer that is not constant",
                    "EXT_shader_non_constant_global_initializers",
                );
            }
        }
        let takes_memory_qualifiers = contents.references
            || element.tensor().is_some()
            || element.image().is_some_and(|image| image.class == ImageClass::Storage);
        self.ensure(
            takes_memory_qualifiers
                || !variable.qualifiers.has(if element.is_descriptor() {
                    flag::MEMORY & !flag::NONPRIVATE
                } else {
                    flag::MEMORY
                }),
            span,
            "memory qualifiers are for images and buffers",
        );
        let for_blocks = flag::PACKING | flag::MATRIX_ORDER | flag::BLOCK_KIND | flag::PER_TASK;
        self.ensure(!variable.qualifiers.has(for_blocks), span, "these qualifiers are for blocks");
        self.ensure(
            !element.is_stateful() || storage == Storage::Private,
            span,
            "this type cannot have a storage qualifier",
        );
        match storage {
            _ if ty == Type::ERROR => {}
            Storage::Uniform | Storage::TileImage => self.check_descriptor(variable),
            Storage::Buffer => self.reject(span, "a `buffer` must be a block"),
            Storage::ResourceHeap | Storage::SamplerHeap => self.reject(span, "a heap must be a block"),
            Storage::InOut => self.reject(span, "only a parameter can be `inout`"),
            Storage::In | Storage::Out => self.check_stage_variable(variable),
            _ => self.check_private(variable),
        }
        self.ensure(
            !contents.cooperative || storage == Storage::Private,
            span,
            "a cooperative type is private to its invocations",
        );
        self.check_layout_keys(&variable.qualifiers, ty, span);
    }
}
