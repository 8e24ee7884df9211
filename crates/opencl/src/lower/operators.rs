//! Binary operators and compound assignments.

use tephrite_ir::{Op, Value};
use tephrite_source::Pos;

use super::Lowering;
use super::expressions::Partial;
use crate::arithmetic;
use crate::representation::ir_type;
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, Operator};
use crate::types::{Scalar, Type};

impl Lowering<'_> {
    /// The left operand has type `ty`.
    #[inline]
    pub(super) fn binary(&mut self, operator: Operator, left: Partial, ty: Type, right: ExprId, pos: Pos) -> Partial {
        let second = self.right_operand(ty, right);
        self.locate(pos);
        self.apply(operator, left, second, ty, right)
    }

    #[inline]
    fn right_operand(&mut self, left_type: Type, right: ExprId) -> Partial {
        let is_offset = left_type.numeric().is_none() && self.type_of(right).is_integer();
        if is_offset { Partial::Value(self.index(right)) } else { self.partial(right) }
    }

    /// Lowers an `Update`, and gives the target's old value and its new one.
    pub(super) fn update(&mut self, expr: ExprId) -> (Value, Value) {
        let Expr { kind: ExprKind::Update { operator, computed_in, target, operand }, ty, pos } = self.tree[expr]
        else {
            unreachable!("a postfix operator holds an update")
        };
        let wide = if ty.numeric().is_some() { Type::vector(computed_in, ty.lanes()) } else { ty };
        let (second, place) = (self.right_operand(ty, operand), self.place(target));
        self.locate(pos);
        let old = self.load(place);
        let first = self.convert(Partial::Value(old), ty, wide);
        let result = self.apply(operator, first, second, wide, operand);
        let result = self.convert(result, wide, ty);
        let new = self.complete(result, ty);
        self.store(place, new);
        (old, new)
    }

    fn apply(&mut self, operator: Operator, first: Partial, second: Partial, ty: Type, right: ExprId) -> Partial {
        use BinaryOp::*;
        let op = operator.op;
        match (op, first, second) {
            (LogicalAnd | LogicalOr, ..) | (BitAnd | BitOr, Partial::Truth(_), Partial::Truth(_)) => {
                let (left, right) = (self.truth_of(first, ty), self.truth_of(second, ty));
                let op = if matches!(op, LogicalAnd | BitAnd) { Op::And } else { Op::Or };
                return Partial::Truth(self.b.binary(op, left, right));
            }
            (Add | Subtract, Partial::Product(a, b), addend) if operator.contracts => {
                let addend = self.complete(addend, ty);
                let addend = if op == Subtract { self.b.unary(Op::FNeg, addend) } else { addend };
                return Partial::Value(self.b.emit(Op::Fma, ir_type(ty), &[a, b, addend]));
            }
            (Add | Subtract, addend, Partial::Product(a, b)) if operator.contracts => {
                let addend = self.complete(addend, ty);
                let a = if op == Subtract { self.b.unary(Op::FNeg, a) } else { a };
                return Partial::Value(self.b.emit(Op::Fma, ir_type(ty), &[a, b, addend]));
            }
            _ => {}
        }
        let (left, value) = (self.complete(first, ty), self.complete(second, ty));
        let Some((scalar, _)) = ty.numeric() else { return self.pointer_operation(op, left, value, ty, right) };
        if op.gives_truth() {
            return Partial::Truth(self.compare(op, scalar, left, value));
        }
        let (operation, value) = match (op, scalar.is_float(), scalar.is_signed()) {
            (Add, true, _) => (Op::FAdd, value),
            (Subtract, true, _) => (Op::FSub, value),
            (Multiply, true, _) => return Partial::Product(left, value),
            (_, true, _) => return Partial::Value(self.divide(left, value, ty, right)),
            (Add, ..) => (Op::IAdd, value),
            (Subtract, ..) => (Op::ISub, value),
            (Multiply, ..) => (Op::IMul, value),
            (Divide, _, signed) => (if signed { Op::SDiv } else { Op::UDiv }, value),
            (Remainder, _, signed) => (if signed { Op::SRem } else { Op::URem }, value),
            (BitAnd, ..) => (Op::And, value),
            (BitOr, ..) => (Op::Or, value),
            (BitXor, ..) => (Op::Xor, value),
            (_, _, signed) => {
                // OpenCL takes the count modulo the width.
                let count = self.b.binary_with(Op::And, value, u64::from(scalar.bits() - 1));
                (
                    if op == ShiftLeft {
                        Op::Shl
                    } else if signed {
                        Op::AShr
                    } else {
                        Op::LShr
                    },
                    count,
                )
            }
        };
        Partial::Value(self.b.binary(operation, left, value))
    }

    fn compare(&mut self, op: BinaryOp, scalar: Scalar, left: Value, right: Value) -> Value {
        let [equal, not_equal, less, less_or_equal] = match (scalar.is_float(), scalar.is_signed()) {
            (true, _) => [Op::FEq, Op::FNe, Op::FLt, Op::FLe],
            (_, true) => [Op::IEq, Op::INe, Op::SLt, Op::SLe],
            _ => [Op::IEq, Op::INe, Op::ULt, Op::ULe],
        };
        match op {
            BinaryOp::Equal => self.b.compare(equal, left, right),
            BinaryOp::NotEqual => self.b.compare(not_equal, left, right),
            BinaryOp::Less => self.b.compare(less, left, right),
            BinaryOp::Greater => self.b.compare(less, right, left),
            BinaryOp::LessEqual => self.b.compare(less_or_equal, left, right),
            _ => self.b.compare(less_or_equal, right, left),
        }
    }

    fn pointer_operation(&mut self, op: BinaryOp, pointer: Value, other: Value, ty: Type, right: ExprId) -> Partial {
        if op.gives_truth() {
            return Partial::Truth(self.compare(op, Scalar::UInt, pointer, other));
        }
        let stride = self.types.pointee(ty).map_or(1, |pointee| self.types.stride(pointee));
        Partial::Value(if self.type_of(right).is_integer() {
            let steps = if op == BinaryOp::Subtract { self.b.unary(Op::INeg, other) } else { other };
            self.b.offset(pointer, steps, stride as u32)
        } else {
            let bytes = self.b.emit(Op::Difference, self.b.size_type(), &[pointer, other]);
            match stride.is_power_of_two() {
                true => self.b.binary_with(Op::AShr, bytes, stride.trailing_zeros().into()),
                false => self.b.binary_with(Op::SDiv, bytes, stride.max(1)),
            }
        })
    }

    /// The device's division serves where Vulkan's bounds for it are within OpenCL's, and the library's elsewhere.
    fn divide(&mut self, dividend: Value, divisor: Value, ty: Type, mut written: ExprId) -> Value {
        let scalar = ty.numeric().map_or(Scalar::Float, |(scalar, _)| scalar);
        if let ExprKind::Splat(lane) = self.tree[written].kind {
            written = lane;
        }
        let constant = self.tree.constant(written).map(f64::from_bits);
        let largest = match scalar {
            Scalar::Half => 2_f64.powi(14),
            _ => 2_f64.powi(126),
        };
        let constant = constant.filter(|constant| (1.0 / largest..=largest).contains(&constant.abs()));
        if let Some(power) = constant.filter(|constant| constant.to_bits() << 12 == 0) {
            let reciprocal = arithmetic::encode(scalar, power.recip().to_bits());
            return self.b.binary_with(Op::FMul, dividend, reciprocal);
        }
        let is_bounded = scalar == Scalar::Float && constant.is_some() && !self.options.correctly_rounded_divide_sqrt;
        if self.in_library || is_bounded || self.options.relaxed_accuracy() && scalar != Scalar::Double {
            return self.b.binary(Op::FDiv, dividend, divisor);
        }
        let ty = ty.unqualified();
        self.call_by_name("__divide", &[ty, ty], ty, &[dividend, divisor]).unwrap_or_else(|| {
            self.error(format!("the library cannot divide `{}`", self.types.spell(ty)));
            dividend
        })
    }
}
