//! The types of operators' operands and results (C99 6.5, OpenCL C 6.4.6 and 6.5). Scalar constants fold at once.

use tephrite_source::Pos;

use super::Parser;
use super::conversions::Purpose;
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, Operator, UnaryOp};
use crate::types::{Scalar, Space, Type};
use crate::{arithmetic, warnings};

/// The type of a comparison of two values of type `ty`.
#[inline]
fn truth_type(ty: Type) -> Type {
    match ty.numeric() {
        Some((scalar, lanes @ 2..)) => Type::vector(scalar.signed(), lanes),
        _ => Type::INT,
    }
}

/// The integer promotions, which leave vectors alone.
#[inline]
fn promoted(ty: Type) -> Type {
    ty.as_scalar().map_or(ty, |scalar| Type::scalar(scalar.promoted()))
}

impl Parser<'_> {
    /// `+` if there is no `op`.
    pub(super) fn unary(&mut self, op: Option<UnaryOp>, operand: ExprId, pos: Pos) -> ExprId {
        let operand = self.rvalue(operand);
        let given = self.type_of(operand);
        let (ty, is_allowed, spelling) = match op {
            None => (promoted(given), given.numeric().is_some(), "+"),
            Some(UnaryOp::Negate) => (promoted(given), given.numeric().is_some(), "-"),
            Some(UnaryOp::Complement) => (promoted(given), given.numeric().is_some_and(|it| it.0.is_integer()), "~"),
            Some(UnaryOp::Not) => (given, given.is_vector() || self.is_scalar(given), "!"),
        };
        if !is_allowed {
            return self.invalid_operand(spelling, given, pos);
        }
        let operand = self.convert(operand, ty);
        let Some(op) = op else { return self.no_lvalue(operand, pos) };
        let result = if op == UnaryOp::Not { truth_type(ty) } else { ty };
        match self.tree.constant(operand).zip(ty.as_scalar()) {
            Some((bits, scalar)) => self.fold_into(operand, arithmetic::unary(op, scalar, bits), result, pos),
            None => self.node(ExprKind::Unary(op, operand), result, pos),
        }
    }

    #[cold]
    fn invalid_operand(&mut self, operator: &str, ty: Type, pos: Pos) -> ExprId {
        if ty.is_error() {
            return self.already_invalid(pos);
        }
        self.invalid(pos, format!("`{operator}` cannot be applied to `{}`", self.spell(ty)))
    }

    /// Makes a constant of an operand's node, which nothing else refers to.
    #[inline]
    fn fold_into(&mut self, node: ExprId, bits: u64, ty: Type, pos: Pos) -> ExprId {
        self.tree[node] = Expr { kind: ExprKind::constant(bits), ty, pos };
        node
    }

    fn operator(&self, op: BinaryOp) -> Operator {
        Operator { op, contracts: self.contracts }
    }

    /// Both operands are values.
    pub(super) fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, pos: Pos) -> ExprId {
        if op >= BinaryOp::LogicalAnd && self.is_scalar(self.type_of(left)) && self.is_scalar(self.type_of(right)) {
            return self.short_circuit(op == BinaryOp::LogicalAnd, left, right, pos);
        }
        let Some(ty) = self.operation_type(op, left, right) else { return self.pointer_binary(op, left, right, pos) };
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        let result = if op.gives_truth() { truth_type(ty) } else { ty };
        if let (Some(right_bits), Some(scalar)) = (self.tree.constant(right), ty.as_scalar()) {
            self.check_divisor(op, scalar, right_bits, pos);
            if let Some(bits) = self.tree.constant(left).and_then(|it| arithmetic::binary(op, scalar, it, right_bits)) {
                self.reclaim(right);
                return self.fold_into(left, bits, result, pos);
            }
        }
        // `x < 0.5` needs no `double`.
        let floats = if ty == Type::DOUBLE && op.gives_truth() { self.as_floats(left, right) } else { None };
        let (left, right) = floats.unwrap_or((left, right));
        self.node(ExprKind::Binary(self.operator(op), left, right), result, pos)
    }

    #[inline]
    fn check_divisor(&mut self, op: BinaryOp, scalar: Scalar, divisor: u64, pos: Pos) {
        if matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && divisor == 0
            && scalar.is_integer()
            && self.unevaluated == 0
        {
            self.warn(warnings::DIVISION_BY_ZERO, pos, "this divides by zero".into());
        }
    }

    /// The type to which both operands of an arithmetic operator are converted.
    #[inline]
    fn operation_type(&self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Type> {
        let (left_type, right_type) = (self.type_of(left), self.type_of(right));
        let ((left_scalar, left_lanes), (right_scalar, right_lanes)) = (left_type.numeric()?, right_type.numeric()?);
        if op.needs_integers() && (left_scalar.is_float() || right_scalar.is_float()) {
            return None;
        }
        if op.is_shift() {
            return (right_lanes == 1 || right_lanes == left_lanes).then(|| promoted(left_type));
        }
        match (left_lanes, right_lanes) {
            (1, 1) => Some(Type::scalar(left_scalar.max(right_scalar).promoted())),
            (_, 1) => self.widens(right, right_scalar, left_scalar).then_some(left_type),
            (1, _) => self.widens(left, left_scalar, right_scalar).then_some(right_type),
            _ => (left_type == right_type).then_some(left_type),
        }
    }

    /// Whether a scalar operand may fill a vector of `element`s: it has no greater rank, or is a constant that fits.
    fn widens(&self, operand: ExprId, scalar: Scalar, element: Scalar) -> bool {
        let fits = |bits| match scalar.is_float() {
            true => element.is_float(),
            false => [element.signed(), element.unsigned()].iter().any(|&it| arithmetic::wrap(it, bits) == bits),
        };
        scalar <= element || self.tree.constant(operand).is_some_and(fits)
    }

    fn short_circuit(&mut self, is_and: bool, left: ExprId, right: ExprId, pos: Pos) -> ExprId {
        match (self.tree.truth(left), self.tree.truth(right)) {
            (Some(truth), _) if truth != is_and => self.fold_into(left, truth.into(), Type::INT, pos),
            (Some(_), Some(truth)) => self.fold_into(left, truth.into(), Type::INT, pos),
            _ if is_and => self.node(ExprKind::And(left, right), Type::INT, pos),
            _ => self.node(ExprKind::Or(left, right), Type::INT, pos),
        }
    }

    fn pointer_binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, pos: Pos) -> ExprId {
        let (left_type, right_type) = (self.type_of(left), self.type_of(right));
        let (left, right, result) = match (op, self.types.pointee(left_type), self.types.pointee(right_type)) {
            (BinaryOp::Add | BinaryOp::Subtract, Some(pointee), None) if right_type.is_integer() => {
                self.check_stride(pointee, pos);
                (left, right, left_type)
            }
            (BinaryOp::Add, None, Some(pointee)) if left_type.is_integer() => {
                self.check_stride(pointee, pos);
                (right, left, right_type)
            }
            (BinaryOp::Subtract, Some(first), Some(second))
                if self.types.compatible(first, second, false) && common_space(first, second).is_some() =>
            {
                self.check_stride(first, pos);
                (left, right, self.types.ptrdiff_t())
            }
            _ if op.gives_truth() && op < BinaryOp::LogicalAnd => match self.common_pointer(left, right, pos) {
                Some(ty) => (self.convert(left, ty), self.convert(right, ty), Type::INT),
                None => return self.invalid_operands(op.spelling(), left_type, right_type, pos),
            },
            _ => return self.invalid_operands(op.spelling(), left_type, right_type, pos),
        };
        self.node(ExprKind::Binary(self.operator(op), left, right), result, pos)
    }

    #[inline]
    pub(super) fn check_stride(&mut self, pointee: Type, pos: Pos) {
        if pointee.numeric().is_none() {
            self.check_complete(pointee, pos);
        }
    }

    #[inline(never)]
    fn check_complete(&mut self, pointee: Type, pos: Pos) {
        if !pointee.is_void() && !self.types.is_complete(pointee) {
            let message =
                format!("a pointer to the incomplete type `{}` cannot be stepped", self.spell(pointee.unqualified()));
            self.error(pos, message);
        }
    }

    /// The type in which two operands, of which one at least is a pointer, are compared or chosen.
    fn common_pointer(&mut self, left: ExprId, right: ExprId, pos: Pos) -> Option<Type> {
        let (left_type, right_type) = (self.type_of(left), self.type_of(right));
        let (warning, ty) = match (self.types.pointee(left_type), self.types.pointee(right_type)) {
            (Some(_), _) if self.is_null(right) => return Some(left_type),
            (_, Some(_)) if self.is_null(left) => return Some(right_type),
            (Some(first), Some(second)) => {
                let is_same = self.types.compatible(first, second, false);
                let pointee = if is_same { first } else { Type::VOID.within(first) };
                let ty =
                    self.types.pointer(pointee.qualified(second.qualifiers()).in_space(common_space(first, second)?));
                if is_same || first.is_void() || second.is_void() {
                    return Some(ty);
                }
                (warnings::INCOMPATIBLE_POINTER_TYPES, ty)
            }
            (Some(_), None) if right_type.is_integer() => (warnings::POINTER_INTEGER_COMPARE, left_type),
            (None, Some(_)) if left_type.is_integer() => (warnings::POINTER_INTEGER_COMPARE, right_type),
            _ => return None,
        };
        self.warn(warning, pos, format!("this mixes `{}` and `{}`", self.spell(left_type), self.spell(right_type)));
        Some(ty)
    }

    #[cold]
    pub(super) fn invalid_operands(&mut self, operator: &str, left: Type, right: Type, pos: Pos) -> ExprId {
        if !left.is_error() && !right.is_error() {
            let message =
                format!("`{operator}` cannot be applied to `{}` and `{}`", self.spell(left), self.spell(right));
            self.error(pos, message).help = match (left.numeric(), right.numeric()) {
                (Some((_, lanes @ 2..)), Some((_, other))) if lanes == other && left != right => {
                    Some("vectors do not convert implicitly: use a `convert_*` function".into())
                }
                (Some((element, 2..)), Some((scalar, 1))) | (Some((scalar, 1)), Some((element, 2..)))
                    if scalar > element =>
                {
                    Some(format!("the scalar has a greater rank than the components: cast it to `{}`", element.name()))
                }
                _ => None,
            };
        }
        self.already_invalid(pos)
    }

    /// For `a ?: b`: makes `expr` keep its value, and gives a second use of it.
    pub(super) fn share(&mut self, expr: &mut ExprId) -> ExprId {
        let Expr { kind, ty, pos } = self.tree[*expr];
        if let ExprKind::Constant(_) = kind {
            return self.node(kind, ty, pos);
        }
        let variable = self.add_temporary(ty.unqualified(), pos);
        let ty = self.tree[variable].ty;
        *expr = self.node(ExprKind::Temporary(variable, *expr), ty, pos);
        self.node(ExprKind::Variable(variable), ty, pos)
    }

    /// All three operands are values.
    pub(super) fn conditional(&mut self, condition: ExprId, if_true: ExprId, if_false: ExprId, pos: Pos) -> ExprId {
        let (first, second, mask) = (self.type_of(if_true), self.type_of(if_false), self.type_of(condition));
        let common = match self.operation_type(BinaryOp::Add, if_true, if_false) {
            // The lanes of a selection are not promoted.
            Some(ty) if mask.is_vector() && !ty.is_vector() => {
                first.as_scalar().max(second.as_scalar()).map(|scalar| Type::vector(scalar, mask.lanes()))
            }
            Some(ty) => Some(ty),
            None if first == second && !first.is_image() => Some(first),
            None if first.is_void() || second.is_void() => Some(Type::VOID),
            None => self.common_pointer(if_true, if_false, pos),
        };
        let Some(ty) = common.filter(|ty| !ty.is_error()) else {
            return self.invalid_operands("?:", first, second, pos);
        };
        let condition = if mask.is_vector() { condition } else { self.condition(condition) };
        if mask.is_vector() && (mask.numeric().is_some_and(|it| it.0.is_float()) || truth_type(mask) != truth_type(ty))
        {
            let message = format!("`{}` cannot select between values of `{}`", self.spell(mask), self.spell(ty));
            self.error(pos, message)
                .help("a vector condition has integers of the same number and size as the result's");
            return self.already_invalid(pos);
        }
        let (if_true, if_false) = (self.convert(if_true, ty), self.convert(if_false, ty));
        if let Some(truth) = self.tree.truth(condition) {
            return self.no_lvalue(if truth { if_true } else { if_false }, pos);
        }
        let operands = self.tree.add_list(&[condition.0, if_true.0, if_false.0]);
        self.materialized(ExprKind::Conditional(operands), ty, pos)
    }

    /// A node that makes a new value, with memory for it if it is an aggregate.
    #[inline]
    pub(super) fn materialized(&mut self, kind: ExprKind, ty: Type, pos: Pos) -> ExprId {
        let value = self.node(kind, ty, pos);
        if !self.types.is_aggregate(ty) {
            return value;
        }
        let variable = self.add_temporary(ty, pos);
        self.node(ExprKind::Temporary(variable, value), self.tree[variable].ty, pos)
    }

    pub(super) fn assign(&mut self, target: ExprId, value: ExprId, pos: Pos) -> ExprId {
        if !self.check_assignable(target, pos) {
            return self.already_invalid(pos);
        }
        let ty = self.type_of(target);
        let value = self.assigned(value, ty, Purpose::Assignment);
        self.node(ExprKind::Assign(target, value), ty, pos)
    }

    /// A compound assignment of a value.
    pub(super) fn update(&mut self, op: BinaryOp, target: ExprId, operand: ExprId, pos: Pos) -> ExprId {
        let unset = match self.tree[target].kind {
            ExprKind::Variable(variable) if !self.tree[variable].is_set => Some(variable),
            _ => None,
        };
        if !self.check_assignable(target, pos) {
            return self.already_invalid(pos);
        }
        if let Some(variable) = unset {
            // Updates give no first value, in whatever order a loop runs them.
            self.tree[variable].is_set = false;
            self.note_early_read(target);
        }
        let (ty, given) = (self.type_of(target), self.type_of(operand));
        let (computed_in, operand) = match (self.operation_type(op, target, operand), self.types.pointee(ty)) {
            (Some(common), _) if common.lanes() == ty.lanes() => {
                (common.numeric().map_or(Scalar::Int, |it| it.0), self.convert(operand, common))
            }
            (_, Some(pointee)) if op <= BinaryOp::Subtract && given.is_integer() => {
                self.check_stride(pointee, pos);
                (Scalar::Int, operand)
            }
            _ => return self.invalid_operands(&format!("{}=", op.spelling()), ty, given, pos),
        };
        if let Some(divisor) = self.tree.constant(operand) {
            self.check_divisor(op, computed_in, divisor, pos);
        }
        let mut update = (self.operator(op), computed_in, operand);
        if ty == Type::FLOAT
            && computed_in == Scalar::Double
            && let Some(source) = self.float_source(operand).filter(|_| self.narrows(op))
        {
            update = (Operator { op, contracts: false }, Scalar::Float, self.convert(source, ty));
        }
        let (operator, computed_in, operand) = update;
        self.node(ExprKind::Update { operator, computed_in, target, operand }, ty, pos)
    }

    pub(super) fn increment(&mut self, is_up: bool, target: ExprId, pos: Pos) -> ExprId {
        let ty = self.type_of(target);
        if !ty.is_error() && !self.is_scalar(ty) && ty.numeric().is_none_or(|it| it.0.is_float()) {
            return self.invalid_operand(if is_up { "++" } else { "--" }, ty, pos);
        }
        let one = self.constant(1, Type::CHAR, pos);
        self.update(if is_up { BinaryOp::Add } else { BinaryOp::Subtract }, target, one, pos)
    }
}

/// The address space that holds those of both pointees.
fn common_space(first: Type, second: Type) -> Option<Space> {
    let (first, second) = (first.space(), second.space());
    [first, second].into_iter().find(|&space| first.is_within(space) && second.is_within(space))
}
