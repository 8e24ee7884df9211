//! Operators (GLSL 5.8 to 5.10).

use tephrite_source::{Span, TokenKind};

use crate::constant;
use crate::parse::Parser;
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, UnaryOp};
use crate::types::{Family, Numeric, Scalar, Type};

/// The type of the linear-algebraic product, where one side is a matrix and neither a scalar.
fn product_type(left: Numeric, right: Numeric) -> Option<Type> {
    match (left.columns, right.columns) {
        (1, columns) => (left.rows == right.rows).then(|| Type::vector(left.scalar, columns)),
        (inner, columns) => (inner == right.rows).then(|| Type::matrix(left.scalar, columns, left.rows)),
    }
}

impl Parser<'_> {
    /// The scalar that both of two operands convert to.
    fn common_scalar(&self, a: Type, b: Type) -> Option<Scalar> {
        let (a, b) = (self.shader.types.scalar_of(a)?, self.shader.types.scalar_of(b)?);
        [(a, b), (b, a)].into_iter().find(|&(from, to)| self.shader.dialect.converts(from, to)).map(|(_, to)| to)
    }

    /// The result of an arithmetic, bitwise or shift operator on operands that need no more conversion.
    fn arithmetic_type(&mut self, op: BinaryOp, left: Type, right: Type) -> Option<Type> {
        use BinaryOp::*;
        let (scalar, other) = (self.shader.types.scalar_of(left)?, self.shader.types.scalar_of(right)?);
        let allowed = match op {
            Add | Subtract | Multiply | Divide => scalar != Scalar::Bool && !scalar.is_storage_float(),
            _ => scalar.is_integer() && other.is_integer(),
        };
        let (left_is_scalar, right_is_scalar) = (left.as_scalar().is_some(), right.as_scalar().is_some());
        let cooperative = [left, right].into_iter().find_map(|ty| self.shader.types.parametric(ty));
        let allowed = allowed
            && match cooperative.map(|parametric| parametric.family) {
                None | Some(Family::LongVector) => true,
                _ if left_is_scalar || right_is_scalar => op == Multiply,
                Some(Family::CooperativeVector) => op != Remainder,
                Some(family) => {
                    matches!(op, Add | Subtract | Divide) || (op == Multiply && family == Family::CooperativeMatrix)
                }
            };
        match (left.numeric(), right.numeric()) {
            _ if !allowed => None,
            _ if right_is_scalar => Some(left),
            _ if left_is_scalar => (!op.is_shift()).then_some(right),
            (Some(left), Some(right)) if op == Multiply && left.columns.max(right.columns) > 1 => {
                product_type(left, right)
            }
            _ => (self.shader.types.with_scalar(right, scalar) == left).then_some(left),
        }
    }

    #[cold]
    pub(super) fn mismatch(&mut self, token: TokenKind, left: ExprId, right: ExprId) -> ExprId {
        let (a, b) = (self.spell(self.ty(left)), self.spell(self.ty(right)));
        self.invalid(self.between(left, right), format!("`{}` does not apply to {a} and {b}", token.text()))
    }

    /// Whether values of a type can be copied and compared.
    fn is_plain(&self, ty: Type) -> bool {
        let contents = self.shader.types.contents(ty);
        !(contents.opaque || contents.unsized_arrays || matches!(ty, Type::VOID | Type::STRING | Type::FUNCTION))
    }

    pub fn check_binary(&mut self, op: BinaryOp, token: TokenKind, left: ExprId, right: ExprId) -> ExprId {
        use BinaryOp::*;
        let (span, a, b) = (self.between(left, right), self.ty(left), self.ty(right));
        if self.any_error(&[left, right]) {
            return self.silent_error(span);
        }
        if op == Comma {
            self.check_discarded(left);
            let fits = self.is_plain(b) || matches!(b, Type::VOID | Type::STRING);
            return if fits {
                self.node(ExprKind::Binary(op, left, right), b, span)
            } else {
                self.mismatch(token, left, right)
            };
        }
        self.check_readable(left);
        self.check_readable(right);
        // Most operators join two numbers of one type, and nothing below would change that.
        if a == b && matches!(op, Add | Subtract | Multiply | Divide) && a.is_basic_number() {
            return self.node(ExprKind::Binary(op, left, right), a, span);
        }
        if self.shader.types.reference(a).or(self.shader.types.reference(b)).is_some() {
            return self.reference_arithmetic(op, token, left, right);
        }
        self.require_arithmetic(a, span);
        self.require_arithmetic(b, span);
        let common = if op.is_shift() { None } else { self.common_scalar(a, b) };
        let is_cooperative = |ty| self.shader.types.contents(ty).cooperative;
        let stays = |ty| is_cooperative(ty) && self.shader.types.scalar_of(ty) != common;
        let (x, y) = match common {
            Some(scalar) if !stays(a) && !stays(b) => (self.convert(left, scalar), self.convert(right, scalar)),
            _ if a == b || op.is_shift() => (left, right),
            _ => return self.mismatch(token, left, right),
        };
        let (a, b) = (self.ty(x), self.ty(y));
        let ty = match op {
            And | Or | Xor => (a == Type::BOOL && b == Type::BOOL).then_some(Type::BOOL),
            Equal | NotEqual => {
                let contents = self.shader.types.contents(a);
                let has_storage_floats = contents.scalars >= Scalar::BF16.bit();
                let comparable =
                    !(contents.cooperative || contents.references || contents.special_sizes || has_storage_floats);
                (a == b && self.is_plain(a) && comparable).then_some(Type::BOOL)
            }
            Less | LessEqual | Greater | GreaterEqual => {
                let ordered = a.as_scalar().is_some_and(|scalar| scalar != Scalar::Bool && !scalar.is_storage_float());
                (a == b && ordered).then_some(Type::BOOL)
            }
            _ => self.arithmetic_type(op, a, b),
        };
        let Some(ty) = ty else { return self.mismatch(token, left, right) };
        let node = self.node(ExprKind::Binary(op, x, y), ty, span);
        if op.is_shift() {
            self.shader[node].precision = self.shader[x].precision;
        }
        node
    }

    /// `-`, `+`, `!` or `~`.
    pub fn check_unary(&mut self, op: UnaryOp, token: TokenKind, operand: ExprId, span: Span) -> ExprId {
        let ty = self.ty(operand);
        self.check_readable(operand);
        self.require_arithmetic(ty, span);
        let applies = self.shader.types.scalar_of(ty).is_some_and(|scalar| match token {
            TokenKind::Bang => ty == Type::BOOL,
            TokenKind::Tilde => scalar.is_integer() && !self.shader.types.parametric(ty).is_some_and(|p| p.is_matrix()),
            _ => scalar != Scalar::Bool && !scalar.is_storage_float(),
        });
        if !applies && ty != Type::ERROR {
            return self.invalid(span, format!("`{}` does not apply to {}", token.text(), self.spell(ty)));
        }
        // A conversion to the same type keeps `+x` from being an l-value.
        self.node(ExprKind::Unary(if token == TokenKind::Plus { UnaryOp::Convert } else { op }, operand), ty, span)
    }

    /// `++` or `--`.
    pub fn check_step(&mut self, token: TokenKind, target: ExprId, postfix: bool, span: Span) -> ExprId {
        let ty = self.ty(target);
        let scalar = self.shader.types.scalar_of(ty).filter(|_| !self.shader.types.contents(ty).cooperative);
        let Some(scalar) = scalar.filter(|&scalar| scalar != Scalar::Bool && !scalar.is_storage_float()) else {
            return match ty {
                Type::ERROR => target,
                _ => self.invalid(span, format!("`{}` does not apply to {}", token.text(), self.spell(ty))),
            };
        };
        self.check_writable(target);
        self.require_arithmetic(ty, span);
        let operand = self.scalar_constant(scalar, constant::convert(1, Scalar::I32, scalar), span);
        let op = if token == TokenKind::PlusPlus { BinaryOp::Add } else { BinaryOp::Subtract };
        self.node(ExprKind::Update { op, target, operand, postfix }, ty, span)
    }

    pub fn check_update(&mut self, op: BinaryOp, token: TokenKind, target: ExprId, right: ExprId) -> ExprId {
        let (span, ty) = (self.between(target, right), self.ty(target));
        if self.any_error(&[target, right]) || !self.check_writable(target) {
            return self.silent_error(span);
        }
        // As in glslang, which real shaders rely on, the target may be `writeonly`.
        self.check_readable(right);
        if !op.is_shift() && self.ty(right) != ty {
            self.require_arithmetic(ty, span);
        }
        let operand = if let Some(block) = self.shader.types.reference(ty) {
            let steps = matches!(op, BinaryOp::Add | BinaryOp::Subtract) && self.ty(right).is_integer_scalar();
            steps.then(|| self.reference_step(block, Some(right), span))
        } else {
            let scalars = self.shader.types.scalar_of(self.ty(right)).zip(self.shader.types.scalar_of(ty));
            let is_cooperative = self.shader.types.contents(self.ty(right)).cooperative;
            let operand = match scalars {
                Some(_) if op.is_shift() => Some(right),
                Some((from, to)) if from == to || (self.shader.dialect.converts(from, to) && !is_cooperative) => {
                    Some(self.convert(right, to))
                }
                _ => None,
            };
            operand.filter(|&operand| self.arithmetic_type(op, ty, self.ty(operand)) == Some(ty))
        };
        match operand {
            Some(operand) => self.node(ExprKind::Update { op, target, operand, postfix: false }, ty, span),
            None => self.mismatch(token, target, right),
        }
    }

    pub fn check_assignment(&mut self, target: ExprId, value: ExprId) -> ExprId {
        let (span, ty) = (self.between(target, value), self.ty(target));
        if self.any_error(&[target, value]) || !self.check_writable(target) {
            return self.silent_error(span);
        }
        if ty.numeric().is_none() {
            self.require_arithmetic(ty, span);
        }
        self.check_readable(value);
        let value = self.coerce(value, ty);
        let node = self.node(ExprKind::Assign(target, value), ty, span);
        self.shader[node].precision = self.shader[target].precision;
        node
    }

    pub fn check_conditional(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        let (span, a, b) = (self.between(condition, otherwise), self.ty(then), self.ty(otherwise));
        let condition = self.check_condition(condition);
        if self.any_error(&[condition, then, otherwise]) {
            return self.silent_error(span);
        }
        let ty = [(a, b), (b, a)].into_iter().find(|&(from, to)| self.converts(from, to)).map(|(_, to)| to);
        let Some(ty) = ty.filter(|&ty| self.is_plain(ty) || ty == Type::VOID) else {
            return self.mismatch(TokenKind::Question, then, otherwise);
        };
        if ty.numeric().is_none() {
            self.require_arithmetic(ty, span);
        }
        [then, otherwise].into_iter().for_each(|arm| self.check_readable(arm));
        let (then, otherwise) = (self.coerce(then, ty), self.coerce(otherwise, ty));
        if let Some(chosen) = self.shader.integer(condition)
            && self.constant_address(then).and(self.constant_address(otherwise)).is_some()
        {
            return if chosen != 0 { then } else { otherwise };
        }
        let node = self.node(ExprKind::Conditional(condition, then, otherwise), ty, span);
        self.shader[node].precision = self.shader[then].precision.max(self.shader[otherwise].precision);
        node
    }

    pub fn check_condition(&mut self, condition: ExprId) -> ExprId {
        self.note_read(condition);
        match self.shader[condition] {
            Expr { ty: Type::BOOL | Type::ERROR, .. } => condition,
            Expr { ty, span, .. } => {
                self.invalid(span, format!("a condition must be a `bool`, not {}", self.spell(ty)))
            }
        }
    }

    /// Checks an expression whose value is not used.
    pub fn check_discarded(&mut self, expression: ExprId) {
        let Expr { ty, span, .. } = self.shader[expression];
        self.ensure(ty != Type::FUNCTION, span, "a function can only be called");
    }
}
