//! What built-in functions ask of their arguments beyond their types (GLSL chapter 8, and the extensions).

use tephrite_source::Span;
use tephrite_spirv::{Version, memory_semantics as semantics, op};

use crate::builtins::texture::{Action, Role, Variant};
use crate::builtins::{Form, LAYOUTS, Mode};
use crate::parse::{Parser, keywords};
use crate::qualifiers::{Key, Precision, Storage, flag};
use crate::table::{Property, Row};
use crate::tree::{BinaryOp, ExprId, ExprKind, SignatureId, UnaryOp};
use crate::types::{Dimension, Image, ImageClass, Scalar, Size, Type};

/// The result's type, or what is wrong with the call. An empty message means that it is already reported.
pub(super) type Checked = Result<Type, String>;

pub(super) fn demand(holds: bool, message: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(message.into()) }
}

impl Parser<'_> {
    /// Finishes a call whose arguments fit its signature.
    pub(super) fn builtin_call(
        &mut self,
        id: SignatureId,
        result: Option<Type>,
        arguments: &mut [ExprId],
        span: Span,
    ) -> ExprId {
        let (row, form) = (self.shader[id].row, self.shader[id].form);
        let declared = result.unwrap_or(Type::VOID);
        let checked = match form {
            Form::Operator => return self.operator_call(self.shader[id].recipe, declared, arguments, span),
            Form::Texture => self.check_texture_call(id, arguments, span),
            Form::Atomic => self.check_atomic(id, arguments, span).map(|()| declared),
            Form::ImageAtomic => self.check_image_atomic(id, arguments, span),
            Form::Barrier | Form::Fence | Form::SplitBarrier => self.check_barrier(id, arguments).map(|()| declared),
            Form::Interpolate => self.check_interpolant(arguments[0]).map(|()| declared),
            Form::IntegerDot => self.check_integer_dot(row, arguments),
            Form::Saturate => self.check_saturation(arguments),
            Form::Cooperative => self.check_cooperative_call(id, arguments, span),
            Form::Repack => self.check_repacking(id, arguments).map(|()| declared),
            Form::Tensor => self.check_tensor_call(id, arguments),
            Form::Printf | Form::Abort => self.check_message(form, arguments),
            _ => self.check_instruction(id, result, arguments, span),
        };
        let ty = match checked {
            Ok(ty) => ty,
            Err(message) if message.is_empty() => return self.silent_error(span),
            Err(message) => return self.invalid(span, format!("`{}` {message}", row.name)),
        };
        let list = self.shader.list(arguments);
        let node = self.node(ExprKind::Builtin(id, list), ty, span);
        self.shader[node].effects |=
            self.shader[id].has_effects && !matches!(self.shader[node].kind, ExprKind::Constant(_));
        let first = arguments.first().map_or(Precision::High, |&first| self.shader[first].precision);
        let is_generic = self.shader[id].scalars != 0;
        match form {
            Form::Texture if !self.shader[id].recipe.contains("size") => self.shader[node].precision = first,
            Form::Instruction | Form::Dot | Form::Select
                if is_generic && ty.numeric().is_some_and(|n| n.scalar.is_float()) => {}
            Form::Derivative | Form::Interpolate => self.shader[node].precision = first,
            _ => self.shader[node].precision = Precision::High,
        }
        node
    }

    fn operator_call(&mut self, operator: &str, ty: Type, arguments: &[ExprId], span: Span) -> ExprId {
        let binary = |op| ExprKind::Binary(op, arguments[0], arguments[1]);
        let kind = match operator {
            "Not" => ExprKind::Unary(UnaryOp::Not, arguments[0]),
            "Bitcast" => ExprKind::Unary(UnaryOp::Bitcast, arguments[0]),
            "MultiplyEach" => binary(BinaryOp::MultiplyEach),
            "Less" => binary(BinaryOp::Less),
            "LessEqual" => binary(BinaryOp::LessEqual),
            "Greater" => binary(BinaryOp::Greater),
            "GreaterEqual" => binary(BinaryOp::GreaterEqual),
            "Equal" => binary(BinaryOp::Equal),
            _ => binary(BinaryOp::NotEqual),
        };
        let node = self.node(kind, ty, span);
        if operator == "Bitcast" {
            self.shader[node].precision = Precision::High;
        }
        node
    }

    fn check_instruction(
        &mut self,
        id: SignatureId,
        result: Option<Type>,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked {
        let row = self.shader[id].row;
        let shape = |index: usize| self.ty(arguments[index]).numeric().ok_or_else(String::new);
        let ty = match row.name {
            "transpose" => shape(0).map(|matrix| Type::matrix(matrix.scalar, matrix.rows, matrix.columns))?,
            "outerProduct" => Type::matrix(shape(0)?.scalar, shape(1)?.rows, shape(0)?.rows),
            _ => result.unwrap_or(Type::VOID),
        };
        if row.section.is_empty() {
            return Ok(ty);
        }
        if row.name.starts_with("subgroup") {
            self.check_subgroup_call(row, arguments, span)?;
        }
        if self.shader[id].form == Form::Derivative {
            self.checks.first_derivative.get_or_insert(span);
        }
        if row.is(Property::InMain) {
            let state = self.function.as_ref().filter(|state| self.shader[state.id].name == keywords::MAIN);
            demand(
                state.is_some_and(|state| state.conditions == 0 && state.returns == 0),
                "must be in `main`, outside any control flow and before any `return`",
            )?;
        }
        if row.is(Property::Interlock) {
            demand(
                self.checks.interlocks.len() == usize::from(row.name.starts_with("end")),
                "must be called once, with `begin` before `end`",
            )?;
            self.checks.interlocks.push(row.name);
        }
        for word in self.shader[id].recipe.split(' ').skip(1) {
            let Some(storages) = Storage::of_location_operand(word) else { continue };
            let location = word[1..].parse().ok().and_then(|index: usize| self.shader.integer(arguments[index]));
            let found = location.and_then(|location| self.shader.at_location(storages, location as u32));
            demand(found.is_some(), "names a location at which nothing of the right kind is declared")?;
        }
        Ok(ty)
    }

    fn check_subgroup_call(&mut self, row: Row, arguments: &[ExprId], span: Span) -> Result<(), String> {
        demand(self.options.spirv_version >= Version::V1_3, "needs SPIR-V 1.3, which Vulkan 1.1 has")?;
        let availability = match arguments.first().and_then(|&first| self.shader.types.scalar_of(self.ty(first))) {
            Some(Scalar::I8 | Scalar::U8) => "EXT_shader_subgroup_extended_types_int8",
            Some(Scalar::I16 | Scalar::U16) => "EXT_shader_subgroup_extended_types_int16",
            Some(Scalar::I64 | Scalar::U64) => "EXT_shader_subgroup_extended_types_int64",
            Some(Scalar::F16) => "EXT_shader_subgroup_extended_types_float16",
            _ => "",
        };
        self.require(span, "a subgroup operation on this type", availability);
        let last = arguments.last().and_then(|&last| self.shader.value(last));
        demand(
            !row.is(Property::Clustered) || last.is_some_and(|size| size[0].is_power_of_two()),
            "needs a cluster size that is a power of two",
        )?;
        let needs_constant = row.name.ends_with("Broadcast") && self.options.spirv_version < Version::V1_5;
        demand(!needs_constant || last.is_some(), "needs a constant invocation before SPIR-V 1.5")
    }

    fn check_interpolant(&mut self, interpolant: ExprId) -> Result<(), String> {
        let is_swizzle = matches!(self.shader[interpolant].kind, ExprKind::Swizzle(..));
        demand(self.access_storage(interpolant) == Some(Storage::In), "needs an input of the shader")?;
        let mut part = interpolant;
        while let kind @ (ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _)) =
            self.shader[part].kind
        {
            let in_struct = matches!(kind, ExprKind::Member(..)) && self.shader.types.block(self.ty(base)).is_none();
            demand(
                !self.shader.dialect.es || !(in_struct || is_swizzle),
                "takes no swizzle and no member of a structure in ESSL",
            )?;
            part = base;
        }
        Ok(())
    }

    fn check_integer_dot(&mut self, row: Row, arguments: &mut [ExprId]) -> Checked {
        let [a, b] = [0, 1].map(|index| self.ty(arguments[index]).numeric());
        let (Some(a), Some(b)) = (a, b) else { return Err("takes two integer vectors".into()) };
        demand(
            b.scalar.is_integer() && (a.count(), a.scalar.bits()) == (b.count(), b.scalar.bits()),
            "takes two integers of one size",
        )?;
        let width = if a.scalar.bits() == 64 { Scalar::I64 } else { Scalar::I32 };
        let ty = Type::scalar(width.integer(a.scalar.is_signed() || b.scalar.is_signed()));
        if row.name.contains("AccSat") {
            arguments[2] = self.coerce(arguments[2], ty);
        }
        Ok(ty)
    }

    fn check_saturation(&mut self, arguments: &[ExprId]) -> Checked {
        let (to, from) = (self.ty(arguments[0]), self.ty(arguments[1]));
        let is_float8 = |ty| matches!(self.shader.types.scalar_of(ty), Some(Scalar::E4M3 | Scalar::E5M2));
        demand(is_float8(to) && !is_float8(from), "converts to an 8-bit float, from another type")?;
        let scalar = self.shader.types.scalar_of(from).filter(|&scalar| scalar != Scalar::Bool);
        let same_shape = scalar.is_some_and(|scalar| self.shader.types.with_scalar(to, scalar) == from);
        demand(same_shape || self.cooperative_conversion(from, to).is_ok(), "needs two numbers of one shape")
            .map(|()| Type::VOID)
    }

    fn check_message(&mut self, form: Form, arguments: &[ExprId]) -> Checked {
        demand(
            arguments.first().map_or(form == Form::Abort, |&first| self.ty(first) == Type::STRING),
            "starts with a string",
        )?;
        for &argument in arguments.iter().skip(1) {
            let (ty, contents) = (self.ty(argument), self.shader.types.contents(self.ty(argument)));
            let has_bools = contents.scalars & Scalar::Bool.bit() != 0 && ty.numeric().is_none();
            let is_data = !(contents.opaque
                || contents.unsized_arrays
                || contents.cooperative
                || (has_bools && form == Form::Abort));
            if !is_data || matches!(ty, Type::VOID | Type::FUNCTION) || (ty, form) == (Type::STRING, Form::Abort) {
                return Err(format!("cannot print {}", self.spell(ty)));
            }
        }
        Ok(Type::VOID)
    }

    /// Checks a pair of arguments that give storage classes and semantics (`GL_KHR_memory_scope_semantics`).
    fn check_semantics(&mut self, pair: &[ExprId], forbidden: u32) -> Result<(u32, u32), String> {
        const ORDERS: u32 = semantics::Acquire | semantics::Release | semantics::AcquireRelease;
        const CLASSES: u32 =
            semantics::UniformMemory | semantics::WorkgroupMemory | semantics::ImageMemory | semantics::OutputMemory;
        const EXTRAS: u32 = semantics::MakeAvailable | semantics::MakeVisible | semantics::Volatile;
        let [classes, given] = [0, 1].map(|index| self.shader.integer(pair[index]).map(|value| value as u32));
        let (classes, given) = classes.zip(given).ok_or("needs semantics that no specialization changes")?;
        demand(classes & !CLASSES == 0 && given & !(ORDERS | EXTRAS) == 0, "is given semantics that do not exist")?;
        demand(given & forbidden == 0, "cannot have these semantics")?;
        demand((given & ORDERS).count_ones() <= 1, "can have only one of acquire, release and acquire-release")?;
        demand((given & ORDERS == 0) == (classes == 0), "needs both storage classes and an order, or neither")?;
        let lacks = |order: u32| given & (order | semantics::AcquireRelease) == 0;
        demand(
            given & semantics::MakeAvailable == 0 || !lacks(semantics::Release),
            "makes writes available only with release",
        )?;
        demand(
            given & semantics::MakeVisible == 0 || !lacks(semantics::Acquire),
            "makes writes visible only with acquire",
        )?;
        self.shader.requests.vulkan_memory_model |= given & EXTRAS != 0 || classes & semantics::OutputMemory != 0;
        Ok((classes, given))
    }

    fn note_scope(&mut self, scope: ExprId) -> Result<(), String> {
        let scope = self.shader.integer(scope);
        self.shader.requests.vulkan_memory_model |= scope == Some(tephrite_spirv::scope::QueueFamily.into());
        let has_workgroup = self.stage().has_workgroups() || self.stage() == crate::Stage::TessellationControl;
        demand(
            has_workgroup || scope != Some(tephrite_spirv::scope::Workgroup.into()),
            "cannot have a work-group's scope in this stage",
        )?;
        demand(scope.is_none_or(|scope| (1..=6).contains(&scope)), "is given a scope that does not exist")
    }

    fn check_barrier(&mut self, id: SignatureId, arguments: &[ExprId]) -> Result<(), String> {
        let Some(first) = arguments.len().checked_sub(2) else { return Ok(()) };
        arguments[..first].iter().try_for_each(|&scope| self.note_scope(scope))?;
        let forbidden = match self.shader[id].row.name {
            "controlBarrierArrive" => semantics::Acquire | semantics::AcquireRelease,
            "controlBarrierWait" => semantics::Release | semantics::AcquireRelease,
            _ => 0,
        };
        let (classes, _) = self.check_semantics(&arguments[first..], forbidden | semantics::Volatile)?;
        demand(classes != 0 || self.shader[id].form != Form::Fence, "needs an order and storage classes")
    }

    /// Checks an atomic's type, and the scope and semantics in `ordering` if they are given.
    fn check_atomic_operation(&mut self, opcode: u16, ty: Type, ordering: &[ExprId], span: Span) -> Result<(), String> {
        let availability = match ty.as_scalar() {
            Some(Scalar::I64 | Scalar::U64) if ordering.is_empty() => {
                "EXT_shader_atomic_int64 NV_shader_atomic_int64 EXT_shader_image_int64"
            }
            Some(Scalar::F16) => "EXT_shader_atomic_float2",
            Some(Scalar::F32 | Scalar::F64) if matches!(opcode, op::AtomicSMin | op::AtomicSMax) => {
                "EXT_shader_atomic_float2"
            }
            Some(Scalar::F32 | Scalar::F64) => "EXT_shader_atomic_float",
            _ => "",
        };
        self.require(span, "an atomic operation on this type", availability);
        let Some((&scope, pairs)) = ordering.split_first() else { return Ok(()) };
        self.require(span, "a scope for an atomic operation", "KHR_memory_scope_semantics");
        self.note_scope(scope)?;
        let (no_acquire, no_release) =
            (semantics::Acquire | semantics::AcquireRelease, semantics::Release | semantics::AcquireRelease);
        let forbidden = match opcode {
            op::AtomicLoad => no_release,
            op::AtomicStore => no_acquire,
            _ => 0,
        };
        let (classes, equal) = self.check_semantics(pairs, forbidden)?;
        if opcode == op::AtomicCompareExchange {
            let (unequal_classes, unequal) = self.check_semantics(&pairs[2..], no_release)?;
            let stronger = (unequal & semantics::Acquire != 0 && equal & no_acquire == 0)
                || unequal & !equal & semantics::MakeVisible != 0
                || unequal_classes & !classes != 0;
            demand(
                !stronger && (equal ^ unequal) & semantics::Volatile == 0,
                "cannot ask more when it fails than when it succeeds",
            )?;
        }
        Ok(())
    }

    fn check_atomic(&mut self, id: SignatureId, arguments: &[ExprId], span: Span) -> Result<(), String> {
        let (memory, opcode) = (arguments[0], self.shader[id].opcode());
        let is_shared =
            matches!(self.access_storage(memory), Some(Storage::Buffer | Storage::Shared | Storage::TaskPayload));
        demand(is_shared, "works only on buffers and shared variables")?;
        demand(
            !matches!(self.shader[memory].kind, ExprKind::Swizzle(_, swizzle) if swizzle.len > 1),
            "cannot work on a swizzle",
        )?;
        demand(opcode == op::AtomicLoad || self.check_writable(memory), "")?;
        let ordering = (0..arguments.len()).find(|&index| self.shader[id].mode(index) == Mode::Constant);
        self.check_atomic_operation(opcode, self.ty(memory), &arguments[ordering.unwrap_or(arguments.len())..], span)
    }

    /// Converts the arguments after the first to `parameters`, of which `required` must be given.
    pub(super) fn pass_all(
        &mut self,
        arguments: &mut [ExprId],
        parameters: &[(Type, Mode)],
        required: usize,
    ) -> Result<(), String> {
        let given = arguments.len() - 1;
        if given < required || given > parameters.len() {
            let more = if parameters.len() > required { " at least" } else { "" };
            let count = if given < required {
                format!("needs{more} {}", required + 1)
            } else {
                format!("takes {}", parameters.len() + 1)
            };
            return Err(format!("{count} arguments for {}, not {}", self.spell(self.ty(arguments[0])), given + 1));
        }
        for (argument, &(ty, mode)) in arguments[1..].iter_mut().zip(parameters) {
            demand(mode != Mode::Out || self.ty(*argument) == ty, "is given the wrong type to write to")?;
            *argument = self.pass(*argument, ty, mode);
        }
        demand(!self.any_error(arguments), "")
    }

    fn image_argument(&self, arguments: &[ExprId]) -> Result<Image, String> {
        arguments
            .first()
            .and_then(|&first| self.ty(first).image())
            .ok_or_else(|| "starts with a texture or image".into())
    }

    /// The row of the format that an image was declared with.
    fn image_format(&self, image: ExprId) -> Option<u32> {
        match self.shader[image].kind {
            ExprKind::Index(array, _) | ExprKind::Nonuniform(array) => self.image_format(array),
            ExprKind::Member(base, index) => {
                let types = &self.shader.types;
                types[types.structure(self.ty(base))?].members[index as usize].qualifiers.get(Key::Format)
            }
            ExprKind::Variable(id) => self.shader[id].qualifiers.get(Key::Format),
            _ => None,
        }
    }

    fn check_image_atomic(&mut self, id: SignatureId, arguments: &mut [ExprId], span: Span) -> Checked {
        let (image, opcode) = (self.image_argument(arguments)?, self.shader[id].opcode());
        demand(image.class == ImageClass::Storage, "starts with an image")?;

        let floats = !matches!(opcode, op::AtomicAnd | op::AtomicOr | op::AtomicXor | op::AtomicCompareExchange);
        demand(floats || image.scalar.is_integer(), "needs an image of integers")?;
        let format = self.image_format(arguments[0]).map(|row| LAYOUTS.row(row).name);
        let texel = match format {
            Some("r32f" | "r32i" | "r32ui" | "r64i" | "r64ui") => Type::scalar(image.scalar),
            Some(name @ ("rg16f" | "rgba16f"))
                if self.shader.dialect.has("NV_shader_atomic_fp16_vector")
                    && !matches!(opcode, op::AtomicLoad | op::AtomicStore) =>
            {
                Type::vector(Scalar::F16, name.len() as u32 - 3)
            }
            _ => return Err("needs an image whose format is one channel of 32 or 64 bits".into()),
        };
        let (values, ordering) = match opcode {
            op::AtomicLoad => (0, 3),
            op::AtomicCompareExchange => (2, 5),
            _ => (1, 3),
        };
        let mut parameters = vec![(Type::vector(Scalar::I32, image.coordinates()), Mode::In)];
        parameters.extend(image.multisampled.then_some((Type::INT, Mode::In)));
        parameters.extend(std::iter::repeat_n((texel, Mode::In), values));
        let plain = parameters.len();
        if arguments.len() > plain + 1 || matches!(opcode, op::AtomicLoad | op::AtomicStore) {
            parameters.extend(std::iter::repeat_n((Type::INT, Mode::Constant), ordering));
        }
        self.pass_all(arguments, &parameters, parameters.len())?;
        let core_type = if opcode == op::AtomicExchange && texel == Type::FLOAT { Type::INT } else { texel };
        self.check_atomic_operation(opcode, core_type, &arguments[plain + 1..], span)?;
        Ok(if opcode == op::AtomicStore { Type::VOID } else { texel })
    }

    fn check_texture_call(&mut self, id: SignatureId, arguments: &mut [ExprId], span: Span) -> Checked {
        let (image, variant) = (self.image_argument(arguments)?, Variant::parse(self.shader[id].recipe));
        let wide = arguments
            .get(1)
            .and_then(|&coordinate| self.ty(coordinate).numeric())
            .is_some_and(|vector| vector.rows == 4);
        let prototype = variant
            .prototype(image, wide)
            .ok_or_else(|| format!("does not take a {}", self.spell(self.ty(arguments[0]))))?;
        let moves_freely = (variant.action == Action::Gather
            && self.shader.dialect.allows("400 320es ARB_gpu_shader5 EXT_gpu_shader5 NV_gpu_shader5"))
            || variant.pattern.is_some()
            || self.shader.dialect.has("EXT_texture_offset_non_const");
        let parameters = prototype.parameters.iter().map(|&(role, ty)| match role {
            Role::Offsets => (self.shader.types.array_of(ty, Size::Fixed(4)), Mode::Constant),
            Role::Offset if !moves_freely => (ty, Mode::Constant),
            Role::Component => (ty, Mode::Constant),
            Role::Texel if variant.sparse => (ty, Mode::Out),
            _ => (ty, Mode::In),
        });
        let parameters: smallvec::SmallVec<[_; 8]> = parameters.collect();
        self.pass_all(arguments, &parameters, prototype.required)?;
        for (&(role, _), &argument) in prototype.parameters.iter().zip(&arguments[1..]) {
            self.check_texture_operand(image, variant.action, role, argument)?;
        }
        if image.class == ImageClass::Texture && (image.dimension, variant.action) != (Dimension::Buffer, Action::Fetch)
        {
            self.require(span, "using a texture without a sampler", "EXT_samplerless_texture_functions");
        }
        let flags = if image.class == ImageClass::Storage { self.access_flags(arguments[0]) } else { 0 };
        demand(variant.action != Action::Load || flags & flag::WRITEONLY == 0, "cannot read a `writeonly` image")?;
        demand(variant.action != Action::Store || flags & flag::READONLY == 0, "cannot write a `readonly` image")?;
        Ok(match variant.action {
            _ if variant.sparse => Type::INT,
            Action::Store => Type::VOID,
            _ => prototype.texel,
        })
    }

    fn check_texture_operand(
        &mut self,
        image: Image,
        action: Action,
        role: Role,
        argument: ExprId,
    ) -> Result<(), String> {
        let span = self.shader[argument].span;
        let layered_shadow = image.shadow && image.arrayed && image.dimension != Dimension::One;
        match role {
            Role::Bias | Role::Lod if action == Action::Gather => {
                _ = self.require(span, "a level for a gather", "AMD_texture_gather_bias_lod")
            }
            Role::Lod if action == Action::Size => {}
            Role::Bias | Role::Lod
                if layered_shadow || (role == Role::Lod && image.shadow && image.dimension == Dimension::Cube) =>
            {
                self.require(span, "a level for this shadow sampler", "EXT_texture_shadow_lod");
            }
            Role::Component => demand(
                self.shader.value(argument).is_some_and(|value| value[0] < 4),
                "gathers a component from 0 to 3",
            )?,
            Role::Offset if action != Action::Gather => {
                let range = self.limit("gl_MinProgramTexelOffset", 0)..=self.limit("gl_MaxProgramTexelOffset", 0);
                if !self.shader.value(argument).unwrap_or(&[]).iter().all(|&offset| range.contains(&(offset as i32))) {
                    return Err(format!("takes offsets from {} to {}", range.start(), range.end()));
                }
            }
            _ => {}
        }
        if role == Role::Bias {
            self.require(span, "a bias", "frag comp task mesh");
        }
        Ok(())
    }
}
