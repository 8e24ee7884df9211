//! Conversions: of l-values to values, as by assignment, and by casts (C99 6.3, OpenCL C 6.4 and 6.7.9).

use tephrite_source::{Name, Pos};

use super::Parser;
use super::functions::EarlyRead;
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, Operator, Storage, UnaryOp};
use crate::types::{Kind, Scalar, Space, Type};
use crate::{arithmetic, warnings};

/// Why a value is converted as by assignment.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Assignment,
    Initialization,
    Return,
    /// The function, and the argument's index.
    Argument(Name, usize),
}

impl Parser<'_> {
    /// An expression whose value is used: an array becomes a pointer, and a constant variable its constant.
    #[inline(always)]
    pub(super) fn rvalue(&mut self, expr: ExprId) -> ExprId {
        let Expr { kind, ty, .. } = self.tree[expr];
        if let ExprKind::Variable(id) = kind {
            let variable = &self.tree[id];
            if let Some(bits) = variable.value {
                if !matches!(variable.storage, Storage::Specialized(_)) {
                    self.tree[expr].kind = ExprKind::Constant(bits);
                }
            } else if !variable.is_set {
                self.note_early_read(expr);
            }
        }
        if ty.numeric().is_some() && !ty.is(Type::HALF) { expr } else { self.unusual_rvalue(expr) }
    }

    #[inline(never)]
    fn unusual_rvalue(&mut self, expr: ExprId) -> ExprId {
        let Expr { ty, pos, .. } = self.tree[expr];
        match self.types.kind(ty) {
            Kind::Array(element, _) => {
                self.mark_set(expr);
                let pointer = self.types.pointer(element.within(ty));
                return self.node(ExprKind::AddressOf(expr), pointer, pos);
            }
            Kind::Error => self.refuse_callee(expr),
            Kind::Scalar(_) if !self.has_half() => {
                self.error(pos, "reading a `half` needs cl_khr_fp16, which the target lacks").help("use `vload_half`");
            }
            Kind::Record(id) if !self.types.record(id).is_complete => {
                return self.invalid(pos, format!("the type `{}` is incomplete", self.spell(ty)));
            }
            _ => {}
        }
        expr
    }

    #[cold]
    pub(super) fn note_early_read(&mut self, expr: ExprId) {
        let Expr { kind: ExprKind::Variable(variable), ty, pos } = self.tree[expr] else { return };
        if self.unevaluated == 0 && !self.tree[variable].is_set && !self.types.is_aggregate(ty) {
            let in_loop = self.function.loop_depth > self.tree[variable].loop_depth;
            self.function.early_reads.push(EarlyRead { variable, pos, in_loop });
        }
    }

    /// A function's name is good for nothing but a call.
    #[inline]
    pub(super) fn refuse_callee(&mut self, expr: ExprId) {
        if let Expr { kind: ExprKind::Callee(name), pos, .. } = self.tree[expr] {
            self.tree[expr].kind = ExprKind::Error;
            let message = format!("the function `{}` can only be called", self.text(name));
            self.error(pos, message).help("OpenCL C has no pointers to functions");
        }
    }

    /// An expression whose value is not used.
    #[inline]
    pub(super) fn discarded(&mut self, expr: ExprId) -> ExprId {
        self.refuse_callee(expr);
        expr
    }

    /// A value that is tested against zero.
    pub(super) fn condition(&mut self, expr: ExprId) -> ExprId {
        let expr = self.rvalue(expr);
        let Expr { ty, pos, .. } = self.tree[expr];
        if self.is_scalar(ty) || ty.is_error() {
            return expr;
        }
        let message = format!("a condition must be a scalar, and this is `{}`", self.spell(ty.unqualified()));
        self.error(pos, message).help = ty.is_vector().then(|| "use `any` or `all`".into());
        self.already_invalid(pos)
    }

    /// Whether this is a scalar in C's sense, which includes pointers.
    #[inline]
    pub(super) fn is_scalar(&self, ty: Type) -> bool {
        ty.as_scalar().is_some() || self.types.is_pointer(ty)
    }

    #[inline]
    pub(super) fn integer_operand(&mut self, expr: ExprId, what: &str) -> ExprId {
        let expr = self.rvalue(expr);
        let ty = self.type_of(expr);
        if ty.is_integer() || ty.is_error() { expr } else { self.not_an_integer(expr, what) }
    }

    #[cold]
    fn not_an_integer(&mut self, expr: ExprId, what: &str) -> ExprId {
        let ty = self.type_of(expr);
        self.invalid(self.tree[expr].pos, format!("{what} must be an integer, and this is `{}`", self.spell(ty)))
    }

    /// `0` or `(void *)0`.
    pub(super) fn is_null(&self, expr: ExprId) -> bool {
        let ty = self.type_of(expr);
        let is_untyped =
            |pointee: Type| pointee.is_void() && matches!(pointee.space(), Space::Private | Space::Generic);
        self.tree.constant(expr) == Some(0) && (ty.is_integer() || self.types.pointee(ty).is_some_and(is_untyped))
    }

    /// A conversion that is known to be allowed. `to` is unqualified.
    #[inline]
    pub(super) fn convert(&mut self, expr: ExprId, to: Type) -> ExprId {
        if self.tree[expr].ty.is(to) { expr } else { self.change_type(expr, to) }
    }

    #[inline(never)]
    fn change_type(&mut self, expr: ExprId, to: Type) -> ExprId {
        let Expr { ty: from, pos, .. } = self.tree[expr];
        let folded = match (self.tree.constant(expr), from.as_scalar(), to.numeric()) {
            (_, Some(_), Some((element, 2..))) => {
                let lane = self.convert(expr, Type::scalar(element));
                return self.node(ExprKind::Splat(lane), to, pos);
            }
            (Some(_), Some(Scalar::Float), Some((Scalar::Double, _)))
                if let Some(bits) = self.unrounded_value(expr) =>
            {
                bits
            }
            (Some(bits), Some(from), Some((to, _))) => arithmetic::convert(from, to, bits),
            (Some(0), ..) if !to.is_void() => 0,
            _ if from.is_error() => return expr,
            _ => return self.narrowed(expr, to).unwrap_or_else(|| self.node(ExprKind::Convert(expr), to, pos)),
        };
        self.tree[expr] = Expr { kind: ExprKind::constant(folded), ty: to, pos };
        expr
    }

    /// `(float)(x * 0.5)` without `double`: one operation on two floats gives the same result either way.
    fn narrowed(&mut self, expr: ExprId, to: Type) -> Option<ExprId> {
        let Expr { kind: ExprKind::Binary(operator, left, right), ty: Type::DOUBLE, pos } = self.tree[expr] else {
            return None;
        };
        let (left, right) = (to == Type::FLOAT && self.narrows(operator.op)).then(|| self.as_floats(left, right))??;
        // It is rounded just as it was, so it is contracted with neither its operands nor its use.
        let operation = self.node(ExprKind::Binary(Operator { contracts: false, ..operator }, left, right), to, pos);
        Some(self.node(ExprKind::Convert(operation), to, pos))
    }

    /// A division of floats may be less exact than one of doubles.
    pub(super) fn narrows(&self, op: BinaryOp) -> bool {
        op != BinaryOp::Divide || self.options.relaxed_accuracy()
    }

    /// The `float` that a `double` operand is known to equal. A constant is yet to be converted.
    pub(super) fn float_source(&self, expr: ExprId) -> Option<ExprId> {
        match (self.tree[expr].kind, self.tree.constant(expr)) {
            (ExprKind::Convert(operand), _) if self.type_of(operand) == Type::FLOAT => Some(operand),
            (_, Some(bits)) if arithmetic::convert(Scalar::Double, Scalar::Float, bits) == bits => Some(expr),
            _ => None,
        }
    }

    /// Two `double` operands as `float`s, if that loses nothing.
    pub(super) fn as_floats(&mut self, left: ExprId, right: ExprId) -> Option<(ExprId, ExprId)> {
        let (left, right) = (self.float_source(left)?, self.float_source(right)?);
        Some((self.convert(left, Type::FLOAT), self.convert(right, Type::FLOAT)))
    }

    /// Converts a value as by assignment.
    #[inline]
    pub(super) fn assigned(&mut self, value: ExprId, to: Type, purpose: Purpose) -> ExprId {
        match self.tree[value].ty {
            from if from.is(to) => value,
            from if from.as_scalar().is_some() && to.numeric().is_some() => self.change_type(value, to.unqualified()),
            _ => self.assigned_otherwise(value, to.unqualified(), purpose),
        }
    }

    #[inline(never)]
    fn assigned_otherwise(&mut self, value: ExprId, to: Type, purpose: Purpose) -> ExprId {
        let (from, pos) = (self.type_of(value), self.tree[value].pos);
        let constant = self.tree.constant(value).filter(|_| from.is_integer());
        let help = match (self.types.kind(from), self.types.kind(to)) {
            (Kind::Error, _) | (_, Kind::Error) => return self.already_invalid(pos),
            (Kind::Pointer(_), Kind::Scalar(Scalar::Bool)) => return self.convert(value, to),
            (_, Kind::Pointer(_) | Kind::Event) if self.is_null(value) => return self.convert(value, to),
            (_, Kind::Sampler) if constant.is_some() => return self.constant(constant.unwrap_or(0), to, pos),
            (Kind::Scalar(_), Kind::Atomic(scalar)) if matches!(purpose, Purpose::Initialization) => {
                return self.convert(value, Type::scalar(scalar));
            }
            (Kind::Pointer(source), Kind::Pointer(target)) if self.spaces_agree(source, target) => {
                self.warn_of_pointees(source, target, purpose, pos);
                return self.convert(value, to);
            }
            (Kind::Pointer(_), Kind::Pointer(_)) => Some("the address spaces differ".into()),
            (Kind::Pointer(_), Kind::Scalar(scalar)) | (Kind::Scalar(scalar), Kind::Pointer(_))
                if scalar.is_integer() =>
            {
                Some("pointers and integers convert only by a cast".into())
            }
            (Kind::Scalar(_), Kind::Sampler) => Some("a sampler is made of constant `CLK_*` flags".into()),
            _ => self.vector_conversion_help(from, to),
        };
        let message = self.mismatch(from, to, purpose);
        self.error(pos, message).help = help;
        self.already_invalid(pos)
    }

    fn mismatch(&self, from: Type, to: Type, purpose: Purpose) -> String {
        let place = match purpose {
            Purpose::Assignment => "this assignment".into(),
            Purpose::Initialization => "this initializer".into(),
            Purpose::Return => "this `return`".into(),
            Purpose::Argument(name, index) => format!("argument {} of `{}`", index + 1, self.text(name)),
        };
        format!("{place} needs `{}`, and gets `{}`", self.spell(to), self.spell(from))
    }

    fn vector_conversion_help(&self, from: Type, to: Type) -> Option<String> {
        (from.is_vector() && from.lanes() == to.lanes()).then(|| format!("use `convert_{}`", self.spell(to)))
    }

    /// Whether a pointer to `source` may become one to `target`, as far as address spaces go.
    fn spaces_agree(&self, mut source: Type, mut target: Type) -> bool {
        let mut agree = source.space().is_within(target.space());
        while let (Some(inner_source), Some(inner_target)) = (self.types.pointee(source), self.types.pointee(target)) {
            (source, target) = (inner_source, inner_target);
            agree &= source.space() == target.space();
        }
        agree
    }

    fn warn_of_pointees(&mut self, source: Type, target: Type, purpose: Purpose, pos: Pos) {
        let differ_in_sign = source.as_scalar().zip(target.as_scalar()).is_some_and(|(source, target)| {
            source.is_integer() && target.is_integer() && source.unsigned() == target.unsigned()
        });
        let is_related = source.is_void() || target.is_void() || self.types.compatible(source, target, false);
        let warning = if !is_related && !differ_in_sign {
            warnings::INCOMPATIBLE_POINTER_TYPES
        } else if !target.qualifiers().contains(source.qualifiers()) && !target.space().is_read_only() {
            warnings::DISCARDED_QUALIFIERS
        } else {
            return;
        };
        let (from, to) = (self.types.pointer(source), self.types.pointer(target));
        self.warn(warning, pos, self.mismatch(from, to, purpose));
    }

    /// `(` type-name `)` cast-expression
    pub(super) fn cast(&mut self, operand: ExprId, to: Type, pos: Pos) -> ExprId {
        let to = to.unqualified();
        let mut operand = if to.is_void() { self.discarded(operand) } else { self.rvalue(operand) };
        let from = self.type_of(operand);
        let mut help = None;
        let is_allowed = match (self.types.kind(from), self.types.kind(to)) {
            (Kind::Error, _) | (_, Kind::Error) => return self.already_invalid(pos),
            (_, Kind::Scalar(Scalar::Half)) if !self.has_half() => false,
            (Kind::Scalar(Scalar::Bool), Kind::Vector(..)) => {
                // In a vector, true has every bit set.
                operand = self.unary(Some(UnaryOp::Negate), operand, pos);
                true
            }
            (_, Kind::Void) | (Kind::Scalar(_), Kind::Scalar(_) | Kind::Vector(..)) => true,
            (Kind::Pointer(_), Kind::Scalar(scalar)) | (Kind::Scalar(scalar), Kind::Pointer(_)) => scalar.is_integer(),
            (_, Kind::Pointer(_) | Kind::Event) if self.is_null(operand) => true,
            (Kind::Pointer(source), Kind::Pointer(target)) => {
                source.space().is_within(target.space()) || target.space().is_within(source.space()) || {
                    help = Some("a cast cannot move a pointer to another address space".into());
                    false
                }
            }
            (Kind::Scalar(_), Kind::Sampler) => return self.assigned(operand, to, Purpose::Initialization),
            _ => from == to,
        };
        if !is_allowed {
            let message = format!("`{}` cannot be cast to `{}`", self.spell(from), self.spell(to));
            self.error(pos, message).help = help.or(self.vector_conversion_help(from, to));
            return self.already_invalid(pos);
        }
        self.keep_rounded(operand);
        let converted = self.convert(operand, to);
        let result = self.no_lvalue(converted, pos);
        if from != to {
            self.tree[result].pos = pos;
        }
        result
    }

    /// The same value, as something that cannot be assigned to.
    pub(super) fn no_lvalue(&mut self, expr: ExprId, pos: Pos) -> ExprId {
        if self.is_lvalue(expr) { self.node(ExprKind::Convert(expr), self.type_of(expr), pos) } else { expr }
    }

    /// The bits of a value as another type.
    pub(super) fn reinterpret(&mut self, value: ExprId, to: Type, pos: Pos) -> ExprId {
        let from = self.type_of(value);
        let has_bits = |ty: Type| ty.numeric().is_some() && ty != Type::BOOL;
        if from.is_error() || to.is_error() {
            self.already_invalid(pos)
        } else if has_bits(from) && has_bits(to) && self.types.size(from) == self.types.size(to) {
            self.node(ExprKind::Reinterpret(value), to, pos)
        } else {
            let (from, to) = (self.spell(from), self.spell(to));
            self.invalid(
                pos,
                format!("the bits of `{from}` cannot be taken as `{to}`: both must be numbers of one size"),
            )
        }
    }
}
