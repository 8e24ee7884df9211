//! Members, swizzles and indices (GLSL 5.5 to 5.7), and what may be read and written through them.

use tephrite_source::{Name, Span, TokenKind, Warning, suggestion};

use crate::options::Stage;
use crate::parse::{Parser, keywords};
use crate::qualifiers::{Flags, Key, Precision, Storage, flag};
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, Scope, Special, SpecialSource, Swizzle};
use crate::types::{Family, Kind, Scalar, Size, Type};

const MEMORY_QUALIFIERS: Warning = Warning::on("memory-qualifiers");

/// The implied length of an unsized array that is indexed at run time.
pub(super) const RUNTIME_LENGTH: u32 = u32::MAX;

fn parse_swizzle(letters: &str) -> Option<Swizzle> {
    let set = ["xyzw", "rgba", "stpq"]
        .into_iter()
        .find(|set| letters.len() <= 4 && letters.chars().all(|c| set.contains(c)))?;
    let mut swizzle = Swizzle { lanes: [0; 4], len: letters.len() as u8 };
    for (lane, letter) in swizzle.lanes.iter_mut().zip(letters.bytes()) {
        *lane = set.bytes().position(|known| known == letter)? as u8;
    }
    Some(swizzle)
}

impl Parser<'_> {
    pub(super) fn member_node(&mut self, base: ExprId, index: u32, span: Span) -> ExprId {
        let Some(id) = self.shader.types.structure(self.ty(base)) else { return self.silent_error(span) };
        let member = &self.shader.types[id].members[index as usize];
        let (ty, precision) = (member.ty, member.qualifiers.precision);
        let node = self.node(ExprKind::Member(base, index), ty, span);
        self.shader[node].precision = precision;
        node
    }

    pub fn check_member(&mut self, mut base: ExprId, name: Name, span: Span) -> ExprId {
        if let Some(&(Kind::Reference(block) | Kind::Buffer(block))) = self.shader.types.kind(self.ty(base)) {
            if self.shader.types[block].members.is_empty() {
                return self.invalid(span, format!("{} is not yet defined", self.spell(self.ty(base))));
            }
            let ty = self.shader.types.intern(Kind::Struct(block));
            self.check_readable(base);
            base = self.node(ExprKind::Dereference(base), ty, span);
        }
        let ty = self.ty(base);
        if let Some(id) = self.shader.types.structure(ty) {
            if let Some(index) = self.shader.types.member_index(id, name) {
                return self.member_node(base, index, span);
            }
            let members = &self.shader.types[id].members;
            let help = suggestion(self.text(name), members.iter().map(|member| self.text(member.name)));
            self.error(span, format!("{} has no member {}", self.spell(ty), self.quoted(name))).help = help;
            return self.silent_error(span);
        }
        let (scalar, lanes) = match (ty.numeric(), self.shader.types.parametric(ty)) {
            (Some(numeric), _) if numeric.columns == 1 => (numeric.scalar, numeric.rows),
            (_, Some(long)) if long.family == Family::LongVector => {
                (long.scalar, long.parameters[0].default_value().unwrap_or(0))
            }
            _ if ty == Type::ERROR => return base,
            _ if name == keywords::LENGTH => return self.invalid(span, "the length is a call: `.length()`"),
            _ => return self.invalid(span, format!("{} has no members", self.spell(ty))),
        };
        let swizzle = parse_swizzle(self.text(name))
            .filter(|swizzle| swizzle.lanes().iter().all(|&lane| u32::from(lane) < lanes));
        let Some(swizzle) = swizzle else {
            return self.invalid(span, format!("{} is not a swizzle of {}", self.quoted(name), self.spell(ty)));
        };
        if lanes == 1 {
            self.require(span, "a swizzle of a scalar", "420 ARB_shading_language_420pack");
        }
        if swizzle.len > 1 {
            self.require_arithmetic(ty, span);
        }
        self.node(ExprKind::Swizzle(base, swizzle), Type::vector(scalar, swizzle.len.into()), span)
    }

    pub fn check_index(&mut self, base: ExprId, index: ExprId, span: Span) -> ExprId {
        let (ty, index_span) = (self.ty(base), self.shader[index].span);
        if self.any_error(&[base, index]) {
            return self.silent_error(span);
        }
        let Some(scalar) = self.ty(index).as_scalar().filter(|scalar| scalar.is_integer()) else {
            return self
                .invalid(index_span, format!("an index must be an integer, not {}", self.spell(self.ty(index))));
        };
        if self.shader.types.reference(ty).is_some() {
            return self.check_binary(BinaryOp::Add, TokenKind::LeftBracket, base, index);
        }
        let Some((element, size)) = self.shader.types.indexed(ty) else {
            return self.invalid(span, format!("{} cannot be indexed", self.spell(ty)));
        };
        self.note_read(index);
        if scalar.bits() == 64 {
            self.require(index_span, "a 64-bit index", "EXT_shader_64bit_indexing");
        }
        // SPIR-V reads every index as signed.
        let index = if scalar.bits() < 32 { self.convert(index, Scalar::I32) } else { index };
        let constant = self.shader.integer(index);
        match (constant, size) {
            (Some(..0), _) => return self.invalid(index_span, "an index cannot be negative"),
            (Some(at), Size::Fixed(length)) if at >= length.into() => {
                return self.invalid(index_span, format!("the index {at} is outside {}", self.spell(ty)));
            }
            (Some(at), Size::Special(id, length))
                if at >= length.into()
                    && self.shader.types.is_array(ty)
                    && matches!(self.shader[id].source, SpecialSource::Declared { name: Some(_), .. }) =>
            {
                return self.invalid(index_span, format!("the index {at} is outside {}", self.spell(ty)));
            }
            (_, Size::Unsized) if self.shader.types.is_array(ty) => {
                self.imply_length(base, constant.map_or(RUNTIME_LENGTH, |at| at.min(i32::MAX.into()) as u32 + 1), span);
            }
            _ => {}
        }
        let is_vector = ty.numeric().is_some_and(|numeric| numeric.columns == 1);
        if constant.is_none() && !is_vector {
            self.check_variable_index(base, span);
        }
        let node = self.node(ExprKind::Index(base, index), element, span);
        self.shader[node].precision = self.shader[base].precision;
        node
    }

    fn check_variable_index(&mut self, base: ExprId, span: Span) {
        let Some(root) = self.shader.root_variable(base) else { return };
        self.shader[root].needs_memory = true;
        let (storage, element) = (self.shader[root].qualifiers.storage, self.shader.types.innermost(self.ty(base)));
        if element.is_descriptor() || (storage == Storage::Uniform && self.shader.types.block(element).is_some()) {
            const DYNAMIC: &str = "400 320es ARB_gpu_shader5 EXT_gpu_shader5 NV_gpu_shader5 EXT_nonuniform_qualifier";
            self.require(span, "a variable index into an array of resources", DYNAMIC);
        } else if storage == Storage::Out && self.stage() == Stage::Fragment && self.shader.dialect.es {
            let is_array =
                self.shader.types.is_array(self.ty(base)) && !self.shader[root].qualifiers.gives(Key::BuiltIn);
            self.ensure(!is_array, span, "ESSL allows only constant indices into fragment outputs");
        }
    }

    /// Whether this is the last member of a block whose size is that of its buffer.
    pub(super) fn is_runtime_array(&self, array: ExprId) -> bool {
        let ExprKind::Member(block, index) = self.shader[array].kind else { return false };
        let Some(block) = self.shader.types.structure(self.ty(block)).map(|id| &self.shader.types[id]) else {
            return false;
        };
        self.shader.types.is_unsized(self.ty(array))
            && index as usize + 1 == block.members.len()
            && block.block.as_ref().is_some_and(|qualifiers| qualifiers.storage == Storage::Buffer)
    }

    /// Notes that an unsized array has at least `length` elements.
    fn imply_length(&mut self, array: ExprId, length: u32, span: Span) {
        if self.is_runtime_array(array) {
            return;
        }
        let mut availability = None;
        match self.shader[array].kind {
            ExprKind::Variable(id) if self.shader[id].qualifiers.has(flag::HEAP) => return,
            ExprKind::Variable(id) if self.is_arrayed(&self.shader[id].qualifiers) && length == RUNTIME_LENGTH => {
                return;
            }
            ExprKind::Variable(id) => {
                availability = self.shader[id].qualifiers.storage.is_resource().then_some("EXT_nonuniform_qualifier");
                self.shader[id].implied_length = self.shader[id].implied_length.max(length);
            }
            // Only a built-in member with an array for each view has an inner dimension without a size.
            ExprKind::Index(views, _) => return self.imply_length(views, length, span),
            ExprKind::Member(base, index) => {
                let Some(id) = self.shader.types.structure(self.ty(base)) else { return };
                let block = &mut self.shader.types[id];
                let in_uniform = block.block.as_ref().is_some_and(|qualifiers| qualifiers.storage == Storage::Uniform);
                let is_last = index as usize + 1 == block.members.len();
                if is_last && block.block.as_ref().is_some_and(|qualifiers| qualifiers.storage.is_heap()) {
                    return;
                }
                availability = (in_uniform && is_last).then_some("EXT_uniform_buffer_unsized_array");
                let member = &mut block.members[index as usize];
                member.implied_length = member.implied_length.max(length);
            }
            _ => {}
        }
        match availability {
            _ if length != RUNTIME_LENGTH => {}
            Some(availability) => _ = self.require(span, "a variable index into this unsized array", availability),
            None => self.reject(span, "an array needs a size before it can have a variable index"),
        }
    }

    /// `.length()`, or with `wide`, `.length64()`.
    pub fn check_length(&mut self, base: ExprId, wide: bool, span: Span) -> ExprId {
        let (ty, scalar) = (self.ty(base), if wide { Scalar::I64 } else { Scalar::I32 });
        if wide {
            self.require(span, "`length64`", "EXT_shader_64bit_indexing");
        }
        if ty.numeric().is_some() {
            self.require(span, "the length of a vector or matrix", "420 310es ARB_shading_language_420pack");
        }
        match self.shader.types.indexed(ty) {
            Some((_, Size::Fixed(length))) => self.scalar_constant(scalar, length.into(), span),
            Some((_, Size::Special(id, _))) => {
                let length = self.leaf(ExprKind::Special(id), self.shader[id].ty, span);
                self.convert(length, scalar)
            }
            Some(_) if self.shader.types.parametric(ty).is_some_and(|it| it.family == Family::CooperativeMatrixNv) => {
                let (source, default) = (SpecialSource::Operation(ExprKind::Length(base)), self.store_scalars(&[1]));
                let length = self.shader.add(Special { source, ty: Type::scalar(scalar), default });
                self.leaf(ExprKind::Special(length), Type::scalar(scalar), span)
            }
            Some(_) if self.is_runtime_array(base) && self.is_behind_reference(base) => {
                self.invalid(span, "a reference does not know where its buffer ends")
            }
            Some(_) if self.is_runtime_array(base) || !self.shader.types.is_array(ty) => {
                let node = self.node(ExprKind::Length(base), Type::scalar(scalar), span);
                self.shader[node].precision = Precision::High;
                node
            }
            Some(_) => self.invalid(span, "this array has no size yet"),
            None if ty == Type::ERROR => base,
            None => self.invalid(span, format!("{} has no length", self.spell(ty))),
        }
    }

    /// The qualifiers of the variable or block that an access starts at, and of each member on the way.
    pub(super) fn access_flags(&self, mut id: ExprId) -> Flags {
        let (types, mut flags) = (&self.shader.types, 0);
        loop {
            id = match self.shader[id].kind {
                ExprKind::Member(base, index) => {
                    flags |=
                        types.structure(self.ty(base)).map_or(0, |s| types[s].members[index as usize].qualifiers.flags);
                    base
                }
                ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) | ExprKind::Nonuniform(base) => base,
                ExprKind::Variable(variable) => return flags | self.shader[variable].qualifiers.flags,
                ExprKind::Dereference(base) => {
                    flags |= self.shader.dereferenced(id).map_or(0, |block| block.flags);
                    // The qualifiers of a descriptor are those of its buffer.
                    if types.buffer(self.ty(base)).is_none() {
                        return flags;
                    }
                    base
                }
                _ => return flags,
            };
        }
    }

    fn is_behind_reference(&self, id: ExprId) -> bool {
        let ExprKind::Dereference(base) = self.shader[self.shader.root(id)].kind else { return false };
        self.shader.types.reference(self.ty(base)).is_some()
    }

    /// Where the memory that an access names lives.
    pub(super) fn access_storage(&self, id: ExprId) -> Option<Storage> {
        let root = self.shader.root(id);
        match self.shader[root].kind {
            ExprKind::Variable(variable) if self.shader[variable].scope == Scope::Global => {
                Some(self.shader[variable].qualifiers.storage)
            }
            ExprKind::Variable(_) => Some(Storage::None),
            ExprKind::Dereference(_) => self.shader.dereferenced(root).map(|block| block.storage),
            _ => None,
        }
    }

    #[inline]
    fn is_unreadable(&self, id: ExprId) -> bool {
        self.checks.flags_seen & flag::WRITEONLY != 0
            && self.access_flags(id) & flag::WRITEONLY != 0
            && !self.shader.types.contents(self.ty(id)).opaque
            && self.shader.types.reference(self.ty(id)).is_none()
    }

    /// Checks the operand of an operator, or an initializer.
    #[inline]
    pub(super) fn check_readable(&mut self, id: ExprId) {
        if self.is_unreadable(id) {
            self.error(self.shader[id].span, "this is `writeonly`, and cannot be read");
        }
    }

    /// Checks any other use of a value. glslang overlooks these, so shaders that work have them.
    #[inline]
    pub(super) fn note_read(&mut self, id: ExprId) {
        if self.is_unreadable(id) {
            self.warn(MEMORY_QUALIFIERS, self.shader[id].span, "this is `writeonly`, so what is read is undefined");
        }
    }

    /// Checks that an expression can be assigned to, and notes that it is.
    pub(super) fn check_writable(&mut self, target: ExprId) -> bool {
        let Expr { ty, span, .. } = self.shader[target];
        let (mut root, mut first_index) = (target, None);
        while let kind @ (ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _)) =
            self.shader[root].kind
        {
            first_index = if let ExprKind::Index(_, index) = kind { Some(index) } else { None };
            if let ExprKind::Swizzle(_, swizzle) = kind
                && (1..swizzle.lanes().len()).any(|i| swizzle.lanes[..i].contains(&swizzle.lanes[i]))
            {
                return self.ensure(false, span, "a swizzle that repeats a component cannot be written");
            }
            root = base;
        }
        let variable = match self.shader[root].kind {
            ExprKind::Variable(id) => Some(id),
            ExprKind::Dereference(_) => None,
            ExprKind::Invalid => return false,
            ExprKind::Constant(_) | ExprKind::Special(_) => {
                return self.ensure(false, span, "a constant cannot be written");
            }
            _ => return self.ensure(false, span, "this is a value, not a place that can be written"),
        };
        let (flags, storage, contents) =
            (self.access_flags(target), self.access_storage(target), self.shader.types.contents(ty));
        let is_reference_variable = self.shader.types.reference(ty).is_some() && storage != Some(Storage::Buffer);
        let problem = match storage {
            _ if flags & flag::CONST != 0 => "this is `const`, and cannot be written",
            _ if contents.opaque => "an opaque object cannot be written",
            _ if contents.unsized_arrays => "an array without a size cannot be written as a whole",
            _ if flags & flag::READONLY != 0 && self.is_behind_reference(target) => {
                self.warn(MEMORY_QUALIFIERS, span, "this is `readonly`, so writing it is undefined");
                ""
            }
            _ if flags & flag::READONLY != 0 && !is_reference_variable => "this is `readonly`, and cannot be written",
            _ if flags & flag::SHADER_RECORD != 0 => "a shader record cannot be written",
            Some(Storage::In) => "an input cannot be written",
            Some(Storage::Uniform) => "a uniform cannot be written",
            Some(Storage::ResourceHeap | Storage::SamplerHeap) => "a heap cannot be written",
            Some(Storage::HitAttribute) if self.stage() != Stage::Intersection => {
                "only an intersection shader writes hit attributes"
            }
            Some(Storage::TaskPayload) if self.stage() == Stage::Mesh => {
                "a mesh shader cannot write its task's payload"
            }
            Some(Storage::Out) if self.stage() == Stage::TessellationControl && flags & flag::PATCH == 0 => {
                let is_own_vertex = |index: ExprId| match self.shader[index].kind {
                    ExprKind::Variable(id) => {
                        self.shader[id].name.is_some_and(|name| self.text(name) == "gl_InvocationID")
                    }
                    _ => false,
                };
                if first_index.is_none_or(is_own_vertex) {
                    ""
                } else {
                    "a control shader writes only the vertex `gl_InvocationID`"
                }
            }
            _ => "",
        };
        if let Some(variable) = variable {
            self.shader[variable].written = true;
        }
        self.ensure(problem.is_empty(), span, problem)
    }
}
