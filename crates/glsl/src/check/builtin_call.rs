//! What built-in functions ask of their arguments beyond their types (GLSL chapter 8, and the extensions).

use tephrite_source::Span;
use tephrite_spirv::Version;

use crate::builtins::{Form, Mode};
use crate::parse::{Parser, keywords};
use crate::qualifiers::{Precision, Storage};
use crate::table::{Property, Row};
use crate::tree::{BinaryOp, ExprId, ExprKind, SignatureId, UnaryOp};
use crate::types::{Scalar, Type};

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
}
