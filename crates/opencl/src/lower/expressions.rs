//! The values of expressions.
//!
//! A chain of operators leans to the left, so left operands are followed in a loop and only right ones by recursion.

use smallvec::SmallVec;
use tephrite_ir::{self as ir, Op, Value};

use super::Lowering;
use crate::arithmetic;
use crate::representation::{self, ir_space, ir_type, is_negative, is_signed};
use crate::tree::{Expr, ExprId, ExprKind, List, UnaryOp};
use crate::types::Type;

/// A result that may be cheaper in another form, depending on its use.
#[derive(Clone, Copy)]
pub(super) enum Partial {
    Value(Value),
    /// Booleans that stand for 1 or 0 in a scalar, and for -1 or 0 in a vector.
    Truth(Value),
    /// Two floats whose product may be contracted.
    Product(Value, Value),
}

impl Lowering<'_> {
    /// The value of an expression: the address of an aggregate, and nothing of meaning for `void`.
    #[inline]
    pub(super) fn value(&mut self, expr: ExprId) -> Value {
        let partial = self.partial(expr);
        self.complete(partial, self.type_of(expr))
    }

    pub(super) fn value_as(&mut self, expr: ExprId, ty: Type) -> Value {
        let partial = self.partial(expr);
        let converted = self.convert(partial, self.type_of(expr), ty);
        self.complete(converted, ty)
    }

    /// Whether each lane differs from zero.
    pub(super) fn truth(&mut self, expr: ExprId) -> Value {
        let partial = self.partial(expr);
        self.locate(self.tree[expr].pos);
        self.truth_of(partial, self.type_of(expr))
    }

    #[inline]
    pub(super) fn complete(&mut self, partial: Partial, ty: Type) -> Value {
        match partial {
            Partial::Value(value) => value,
            Partial::Truth(truth) => self.number_from_truth(truth, ty),
            Partial::Product(left, right) => self.b.binary(Op::FMul, left, right),
        }
    }

    pub(super) fn number_from_truth(&mut self, truth: Value, ty: Type) -> Value {
        let Some((scalar, lanes)) = ty.numeric().filter(|_| !ty.is(Type::BOOL)) else { return truth };
        let set = match scalar.is_float() {
            true => arithmetic::encode(scalar, 1.0_f64.to_bits()),
            false if lanes > 1 => u64::MAX,
            false => 1,
        };
        let (set, clear) = (self.b.number(ir_type(ty), set), self.b.zero(ir_type(ty)));
        self.b.select(truth, set, clear)
    }

    pub(super) fn truth_of(&mut self, partial: Partial, ty: Type) -> Value {
        if let Partial::Truth(truth) = partial {
            return truth;
        }
        let (value, held_as) = (self.complete(partial, ty), ir_type(ty));
        if held_as.is_bool() {
            return value;
        }
        let zero = self.b.zero(held_as);
        self.b.compare(if held_as.is_float() { Op::FNe } else { Op::INe }, value, zero)
    }

    pub(super) fn partial(&mut self, mut expr: ExprId) -> Partial {
        use ExprKind::*;
        let base = self.frame.spine.len();
        while let Binary(_, left, _) | And(left, _) | Or(left, _) | Comma(left, _) | Convert(left) =
            self.tree[expr].kind
        {
            self.frame.spine.push(expr);
            expr = left;
        }
        let mut result = self.operand(expr);
        while self.frame.spine.len() > base {
            let outer = self.frame.spine.pop().unwrap_or_default();
            result = self.resume(outer, result);
        }
        result
    }

    /// Finishes an operator whose left operand has been lowered.
    fn resume(&mut self, expr: ExprId, first: Partial) -> Partial {
        let Expr { kind, ty, pos } = self.tree[expr];
        match kind {
            ExprKind::Binary(operator, left, right) => self.binary(operator, first, self.type_of(left), right, pos),
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let truth = self.truth_of(first, self.type_of(left));
                let result = self.b.declare_as(truth);
                self.b.begin_if(truth);
                if matches!(kind, ExprKind::Or(..)) {
                    self.b.begin_else();
                }
                let second = self.truth(right);
                self.b.set(result, second);
                self.b.end();
                Partial::Truth(self.b.get(result))
            }
            ExprKind::Comma(_, right) => self.partial(right),
            ExprKind::Convert(operand) => {
                self.locate(pos);
                self.convert(first, self.type_of(operand), ty)
            }
            _ => first,
        }
    }

    pub(super) fn convert(&mut self, partial: Partial, from: Type, to: Type) -> Partial {
        if to.is_void() || from.is(to) && !matches!(partial, Partial::Product(..)) {
            return partial;
        }
        let is_truth = from.is(Type::BOOL) || matches!(partial, Partial::Truth(_)) && !from.is_vector();
        if to.is(Type::BOOL) || is_truth && to.numeric().is_some() {
            return Partial::Truth(self.truth_of(partial, from));
        }
        let value = self.complete(partial, from);
        Partial::Value(match (from.numeric(), to.numeric(), self.types.pointee(to)) {
            (Some(_), Some(_), _) => representation::convert(self.b, value, from, to),
            (Some(_), _, Some(pointee)) => {
                let integer = if is_signed(from) { self.types.ptrdiff_t() } else { self.types.size_t() };
                let converted = self.convert(Partial::Value(value), from, integer);
                let (bits, space) = (self.complete(converted, integer), ir_space(pointee.space()));
                self.b.emit_with(Op::FromInteger, ir::Type::ADDRESS, space as u32, ir::Flags::NONE, &[bits])
            }
            (None, Some(_), _) => {
                let bits = self.b.emit(Op::ToInteger, self.b.size_type(), &[value]);
                representation::convert(self.b, bits, self.types.size_t(), to)
            }
            _ => value,
        })
    }

    /// An expression that has no left operand to follow.
    fn operand(&mut self, expr: ExprId) -> Partial {
        let Expr { kind, ty, pos } = self.tree[expr];
        Partial::Value(match kind {
            ExprKind::Constant(constant) => match ty.as_scalar() {
                Some(scalar) => self.b.number(ir_type(ty), arithmetic::encode(scalar, constant.bits())),
                None if ty.is(Type::SAMPLER) => self.sampler(constant.bits() as u32),
                None => self.b.zero(ir_type(ty)),
            },
            _ if self.types.is_aggregate(ty) => self.place(expr).memory().0,
            ExprKind::Variable(_)
            | ExprKind::Literal(..)
            | ExprKind::Temporary(..)
            | ExprKind::Dereference(_)
            | ExprKind::Index(..)
            | ExprKind::Element(..)
            | ExprKind::Member(..)
            | ExprKind::Swizzle(..)
            | ExprKind::Lane(..) => {
                let place = self.place(expr);
                self.locate(pos);
                if ty.is_void() { Value::ZERO } else { self.load(place) }
            }
            ExprKind::AddressOf(operand) => self.place(operand).memory().0,
            ExprKind::Unary(op, operand) => return self.unary(op, operand),
            ExprKind::Assign(target, value) => {
                let (value, place) = (self.value(value), self.place(target));
                self.locate(pos);
                self.store(place, value);
                value
            }
            ExprKind::Update { .. } => self.update(expr).1,
            ExprKind::Postfix(update) => self.update(update).0,
            ExprKind::Call(function, arguments) => self.call(function, arguments, None, pos),
            ExprKind::Builtin(overload, arguments) => self.builtin_call(overload, arguments, pos),
            _ => self.rare_operand(expr),
        })
    }

    #[inline(never)]
    fn rare_operand(&mut self, expr: ExprId) -> Value {
        let Expr { kind, ty, .. } = self.tree[expr];
        match kind {
            ExprKind::Reinterpret(operand) => {
                let value = self.value(operand);
                representation::reinterpret(self.b, ir_type(ty), value)
            }
            ExprKind::Splat(operand) => {
                let lane = self.value(operand);
                self.b.splat(lane, ty.lanes())
            }
            ExprKind::Compose(parts) => {
                let lanes = self.concatenated(self.tree.operands(parts));
                self.b.vector(&lanes)
            }
            ExprKind::Shuffle(list) => {
                let all = self.concatenated(self.tree.operands(list).take(2));
                let lanes: SmallVec<[Value; 16]> =
                    self.tree.list(list)[2..].iter().map(|&it| all[it as usize]).collect();
                self.b.vector(&lanes)
            }
            ExprKind::Conditional(list) => self.conditional(expr, list),
            ExprKind::Statements(block, variable) => {
                self.statement(block);
                let place = (!ty.is_void()).then(|| self.variable_place(variable));
                place.map_or(Value::ZERO, |place| self.load(place))
            }
            ExprKind::Unreachable => self.b.emit(Op::Unreachable, ir::Type::VOID, &[]),
            _ => unreachable!("a program with errors is not lowered"),
        }
    }

    fn concatenated(&mut self, parts: impl Iterator<Item = ExprId>) -> SmallVec<[Value; 16]> {
        let mut lanes = SmallVec::new();
        for part in parts {
            let value = self.value(part);
            lanes.extend(self.b.lanes_of(value));
        }
        lanes
    }

    fn unary(&mut self, op: UnaryOp, operand: ExprId) -> Partial {
        if op == UnaryOp::Not {
            let truth = self.truth(operand);
            return Partial::Truth(self.b.unary(Op::Not, truth));
        }
        let value = self.value(operand);
        let op = match op {
            UnaryOp::Negate if self.b.type_of(value).is_float() => Op::FNeg,
            UnaryOp::Negate => Op::INeg,
            _ => Op::Not,
        };
        Partial::Value(self.b.unary(op, value))
    }

    fn conditional(&mut self, expr: ExprId, list: List) -> Value {
        let (ty, [condition, if_true, if_false]) = (self.type_of(expr), self.conditional_operands(list));
        if self.type_of(condition).is_vector() {
            let mask = match self.partial(condition) {
                Partial::Value(mask) => is_negative(self.b, mask),
                truth => self.truth_of(truth, self.type_of(condition)),
            };
            let (if_true, if_false) = (self.value(if_true), self.value(if_false));
            return self.b.select(mask, if_true, if_false);
        }
        let result = (!ty.is_void()).then(|| self.b.declare(ir_type(ty)));
        self.conditional_arms(expr, &mut |this, arm| {
            let value = this.value(arm);
            result.into_iter().for_each(|result| this.b.set(result, value));
        });
        result.map_or(Value::ZERO, |result| self.b.get(result))
    }

    fn conditional_operands(&self, list: List) -> [ExprId; 3] {
        std::array::from_fn(|index| ExprId(self.tree.list(list)[index]))
    }

    /// Branches as a chain of `?:` does, and hands each arm to `deliver`.
    pub(super) fn conditional_arms(&mut self, mut expr: ExprId, deliver: &mut dyn FnMut(&mut Self, ExprId)) {
        let mut arms = SmallVec::<[[ExprId; 2]; 4]>::new();
        loop {
            match self.tree[expr].kind {
                ExprKind::Conditional(list) if !self.type_of(self.conditional_operands(list)[0]).is_vector() => {
                    let [condition, if_true, if_false] = self.conditional_operands(list);
                    arms.push([condition, if_true]);
                    expr = if_false;
                }
                ExprKind::Temporary(_, inner) if self.types.is_aggregate(self.type_of(inner)) => expr = inner,
                _ => break,
            }
        }
        let mut condition = |this: &mut Self, index: usize| (this.truth(arms[index][0]), ir::Hint::None);
        let mut arm = |this: &mut Self, index: usize| deliver(this, arms.get(index).map_or(expr, |arm| arm[1]));
        self.branches(arms.len(), &mut condition, &mut arm);
    }
}
