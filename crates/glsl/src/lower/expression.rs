//! Expressions, evaluated from left to right.

use smallvec::SmallVec;
use tephrite_ir::{self as ir, Flags, SpecConstant, Value};
use tephrite_spirv::op;

use super::{Lowering, location};
use crate::builtins::{Form, VARIABLES};
use crate::constant;
use crate::qualifiers::{Key, flag};
use crate::table::Property;
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, Scope, SpecialSource};
use crate::types::{Family, Scalar, Type};

/// How many operations an operand may have and still be computed when it is not needed.
const MAX_SPECULATED: u32 = 8;

impl Lowering<'_> {
    /// Lowers every specialization constant, each after those that it is computed from.
    pub(super) fn specialization_constants(&mut self) {
        self.specializing = true;
        for special in &self.shader.specials {
            let value = match special.source {
                SpecialSource::Declared { id, name } => {
                    let scalar = special.ty.as_scalar().unwrap_or(Scalar::U32);
                    let (ty, default) =
                        (self.ty(special.ty), constant::to_bits(self.shader.scalars[special.default as usize], scalar));
                    let is_own = name.is_none_or(|name| !self.names.text(name).starts_with("gl_"));
                    let is_named = is_own || self.shader.variables.iter().any(|it| it.name == name && it.used);
                    let name = self.name(name.filter(|_| is_named));
                    let value = self.b.spec_constant(ty, SpecConstant { id, default, name });
                    self.module.retained.extend((is_own && !self.options.drop_unused).then_some(value));
                    value
                }
                SpecialSource::Operation(ExprKind::Length(matrix)) => self.length(matrix, special.ty),
                SpecialSource::Operation(kind) => self.compute(kind, special.ty),
            };
            self.specials.push(value);
        }
        self.specializing = false;
    }

    /// Makes the following operations those of this expression.
    #[inline]
    pub(super) fn enter(&mut self, id: ExprId) {
        let Expr { span, precision, precise, .. } = self.shader[id];
        self.b.location = location(span);
        self.flags = if precise { Flags::PRECISE } else { Flags::NONE }
            | if precision.is_relaxed() { Flags::RELAXED_PRECISION } else { Flags::NONE };
    }

    pub(super) fn value(&mut self, id: ExprId) -> Value {
        let Expr { kind, ty, .. } = self.shader[id];
        match kind {
            ExprKind::Constant(offset) => self.constant(ty, offset),
            ExprKind::Special(special) => self.specials[special.0 as usize],
            ExprKind::Variable(variable) => self.read_variable(variable, id),
            ExprKind::Member(..) | ExprKind::Index(..) | ExprKind::Swizzle(..) | ExprKind::Dereference(_) => {
                let place = self.place(id);
                self.enter(id);
                self.load(&place)
            }
            ExprKind::Nonuniform(operand) if !ty.is_opaque() => self.value(operand),
            ExprKind::Construct(_) | ExprKind::Nonuniform(_) if ty.is_opaque() => {
                let handle = self.handle(id);
                self.open_handle(&handle)
            }
            ExprKind::Binary(..) => self.chain(id),
            ExprKind::Assign(target, value) => {
                let (place, value) = (self.place(target), self.value(value));
                self.enter(id);
                self.store(&place, value);
                value
            }
            ExprKind::Update { op, target, operand, postfix } => {
                let (place, right) = (self.place(target), self.value(operand));
                self.enter(id);
                let old = self.load(&place);
                let new = self.binary(op, (old, ty), (right, self.shader[operand].ty), ty);
                self.store(&place, new);
                if postfix { old } else { new }
            }
            ExprKind::Conditional(condition, then, otherwise) => self.conditional(id, condition, then, otherwise),
            ExprKind::Call(function, arguments) => self.call(id, function, self.shader.arguments(arguments)),
            ExprKind::Builtin(signature, arguments) => {
                self.builtin(id, &self.shader[signature], self.shader.arguments(arguments))
            }
            ExprKind::Length(array) => self.length(array, ty),
            ExprKind::Unary(operator, operand) => {
                let value = self.value(operand);
                self.enter(id);
                self.unary(operator, value, self.shader[operand].ty, ty)
            }
            ExprKind::Function(function) => self.callback(function),
            ExprKind::String(string) => self.b.string(&String::from_utf8_lossy(&self.shader[string])),
            _ => self.compute(kind, ty),
        }
    }

    fn typed_value(&mut self, id: ExprId) -> (Value, Type) {
        (self.value(id), self.shader[id].ty)
    }

    /// A constructor, or any operation on specialization constants.
    fn compute(&mut self, kind: ExprKind, ty: Type) -> Value {
        let mut operands = SmallVec::<[(Value, Type); 8]>::new();
        self.shader.for_each_operand(kind, |operand| operands.push(self.typed_value(operand)));
        match (kind, &operands[..]) {
            (ExprKind::Member(_, index), &[(base, _)]) => self.extract(base, index),
            (ExprKind::Index(_, index), &[(base, _), _]) => {
                self.extract(base, self.shader.integer(index).unwrap_or(0) as u32)
            }
            (ExprKind::Swizzle(_, swizzle), &[(base, from)]) => self.swizzle(base, from, swizzle),
            (ExprKind::Unary(operator, _), &[(value, from)]) => self.unary(operator, value, from, ty),
            (ExprKind::Binary(operator, ..), &[a, b]) => self.binary(operator, a, b, ty),
            (ExprKind::Conditional(..), &[(condition, _), (a, _), (b, _)]) => {
                let (flags, result) = (self.reshaped(ty, Scalar::Bool), self.ty(ty));
                let condition = self.fill(flags, ty, condition);
                self.pure(op::Select, result, &[condition, a, b])
            }
            _ => self.construct(ty, &operands),
        }
    }

    fn read_variable(&mut self, variable: crate::tree::VariableId, id: ExprId) -> Value {
        if let Some(super::Place { root: super::place::Root::Variable(known), .. }) =
            self.places[variable.0 as usize].as_ref().filter(|place| place.is_whole())
        {
            return self.b.get(*known);
        }
        let place = self.variable(variable);
        self.enter(id);
        self.load(&place)
    }

    /// A built-in variable whose type in GLSL is not SPIR-V's, as a value of GLSL's type.
    pub(super) fn adapt_builtin(&mut self, variable: crate::tree::VariableId, place: super::Place) -> super::Place {
        let source = &self.shader[variable];
        if source.ty == place.ty {
            return place;
        }
        let (stored, ty) = (self.load(&place), self.ty(source.ty));
        let is_ballot = source.qualifiers.get(Key::BuiltIn).is_some_and(|row| VARIABLES.row(row).is(Property::Ballot));
        let value = if is_ballot { self.ballot_as_integer(stored) } else { self.pure(op::Transpose, ty, &[stored]) };
        self.temporary(value, source.ty)
    }

    pub(super) fn ballot_as_integer(&mut self, ballot: Value) -> Value {
        let low = self.b.swizzle(ballot, 0..2);
        self.b.bitcast(ir::Type::U64, low)
    }

    /// A binary operator, with all those in its left operand.
    fn chain(&mut self, id: ExprId) -> Value {
        let mut spine = SmallVec::<[ExprId; 8]>::new();
        let mut first = id;
        while let ExprKind::Binary(_, left, _) = self.shader[first].kind {
            spine.push(std::mem::replace(&mut first, left));
        }
        let mut value = self.value(first);
        for &link in spine.iter().rev() {
            let Expr { kind: ExprKind::Binary(operator, left, right), ty, .. } = self.shader[link] else { continue };
            value = match operator {
                BinaryOp::Comma => self.value(right),
                BinaryOp::And | BinaryOp::Or if !self.is_harmless(right, &mut { MAX_SPECULATED }) => {
                    let result = self.b.declare_as(value);
                    self.b.begin_if(value);
                    if operator == BinaryOp::Or {
                        self.b.begin_else();
                    }
                    let second = self.value(right);
                    self.b.set(result, second);
                    self.b.end();
                    self.b.get(result)
                }
                _ => {
                    let second = self.typed_value(right);
                    self.enter(link);
                    self.binary(operator, (value, self.shader[left].ty), second, ty)
                }
            };
        }
        value
    }

    /// Whether an expression is short, and may be evaluated although the source would skip it.
    fn is_harmless(&self, id: ExprId, budget: &mut u32) -> bool {
        let Expr { kind, ty, effects, .. } = self.shader[id];
        let is_safe = match kind {
            ExprKind::Constant(_) | ExprKind::Special(_) => return true,
            ExprKind::Variable(variable) => {
                let (variable, resource) = (&self.shader[variable], self.shader[variable].qualifiers.storage);
                // A descriptor that is not needed may not be bound, and shared memory may be in a race.
                let is_own = variable.scope != Scope::Global || variable.qualifiers.has(flag::PUSH_CONSTANT);
                return is_own
                    || matches!(resource, crate::qualifiers::Storage::In | crate::qualifiers::Storage::Private);
            }
            ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) => return self.is_harmless(base, budget),
            ExprKind::Index(base, index) => {
                self.shader.integer(index).is_some() && self.shader.types.part_count(self.shader[base].ty).is_some()
            }
            ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
                self.shader.types.scalar_of(ty).is_some_and(Scalar::is_float)
                    || self.shader.integer(divisor).is_some_and(|by| by > 0)
            }
            ExprKind::Builtin(signature, _) => {
                self.shader[signature].row.section.is_empty() && self.shader[signature].form != Form::Texture
            }
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Conditional(..) | ExprKind::Construct(_) => true,
            _ => false,
        };
        let mut harmless = is_safe && !effects && *budget > 0;
        *budget = budget.saturating_sub(1);
        self.shader.for_each_operand(kind, |operand| harmless = harmless && self.is_harmless(operand, budget));
        harmless
    }

    fn conditional(&mut self, id: ExprId, condition: ExprId, then: ExprId, otherwise: ExprId) -> Value {
        let (condition, ty) = (self.value(condition), self.ty(self.shader[id].ty));
        let budget = &mut { MAX_SPECULATED };
        if ty.is_numeric() && self.is_harmless(then, budget) && self.is_harmless(otherwise, budget) {
            let (a, b) = (self.value(then), self.value(otherwise));
            self.enter(id);
            return self.pure(op::Select, ty, &[condition, a, b]);
        }
        let result = (ty != ir::Type::VOID).then(|| self.b.declare(ty));
        self.b.begin_if(condition);
        for arm in [then, otherwise] {
            if arm == otherwise {
                self.b.begin_else();
            }
            let value = self.value(arm);
            result.inspect(|&result| self.b.set(result, value));
        }
        self.b.end();
        result.map_or(condition, |result| self.b.get(result))
    }

    fn length(&mut self, operand: ExprId, ty: Type) -> Value {
        let Some(matrix) = self.shader.types.parametric(self.shader[operand].ty) else {
            let ExprKind::Member(block, member) = self.shader[operand].kind else {
                unreachable!("a run-time array is a member")
            };
            return self.runtime_length(block, member, ty);
        };
        let opcode = if matrix.family == Family::CooperativeMatrix {
            op::CooperativeMatrixLengthKHR
        } else {
            op::CooperativeMatrixLengthNV
        };
        let matrix = self.ty(self.shader[operand].ty);
        let matrix = self.b.type_operand(matrix);
        self.flags = Flags::NONE;
        let length = self.pure(opcode, ir::Type::U32, &[matrix]);
        self.convert(length, Type::UINT, ty)
    }
}
