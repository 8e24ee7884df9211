//! Operators and conversions on values.

use tephrite_ir::{self as ir, Effects, Flags, Intrinsic, Op, TypeKind, Value};
use tephrite_spirv::{Version, capability, op};

use super::{Lowering, Values};
use crate::constant;
use crate::tree::{BinaryOp, UnaryOp};
use crate::types::{Numeric, Scalar, Size, Type};

/// The operation that the optimizer understands for an instruction on scalars and vectors.
fn native(opcode: u16) -> Option<Op> {
    Some(match opcode {
        op::IAdd => Op::IAdd,
        op::ISub => Op::ISub,
        op::IMul => Op::IMul,
        op::SNegate => Op::INeg,
        op::UDiv => Op::UDiv,
        op::SDiv => Op::SDiv,
        op::UMod => Op::URem,
        op::BitwiseAnd | op::LogicalAnd => Op::And,
        op::BitwiseOr | op::LogicalOr => Op::Or,
        op::BitwiseXor => Op::Xor,
        op::Not | op::LogicalNot => Op::Not,
        op::ShiftLeftLogical => Op::Shl,
        op::ShiftRightLogical => Op::LShr,
        op::ShiftRightArithmetic => Op::AShr,
        op::FAdd => Op::FAdd,
        op::FSub => Op::FSub,
        op::FMul => Op::FMul,
        op::FDiv => Op::FDiv,
        op::FNegate => Op::FNeg,
        op::IEqual | op::LogicalEqual => Op::IEq,
        op::INotEqual | op::LogicalNotEqual => Op::INe,
        op::ULessThan => Op::ULt,
        op::ULessThanEqual => Op::ULe,
        op::SLessThan => Op::SLt,
        op::SLessThanEqual => Op::SLe,
        op::FOrdEqual => Op::FEq,
        op::FUnordNotEqual => Op::FNe,
        op::FOrdLessThan => Op::FLt,
        op::FOrdLessThanEqual => Op::FLe,
        op::UConvert => Op::UConvert,
        op::SConvert => Op::SConvert,
        op::FConvert => Op::FConvert,
        op::ConvertFToU => Op::FToU,
        op::ConvertFToS => Op::FToS,
        op::ConvertUToF => Op::UToF,
        op::ConvertSToF => Op::SToF,
        op::Bitcast => Op::Bitcast,
        op::Select => Op::Select,
        op::VectorExtractDynamic => Op::ExtractDynamic,
        op::VectorInsertDynamic => Op::InsertDynamic,
        _ => return None,
    })
}

/// The instruction for an operator on each component. Greater-than is less-than, with its operands swapped.
fn opcode_of(operator: BinaryOp, scalar: Scalar) -> u16 {
    use BinaryOp::*;
    let [float, signed, unsigned, boolean] = match operator {
        Add => [op::FAdd, op::IAdd, op::IAdd, 0],
        Subtract => [op::FSub, op::ISub, op::ISub, 0],
        Multiply | MultiplyEach => [op::FMul, op::IMul, op::IMul, 0],
        Divide => [op::FDiv, op::SDiv, op::UDiv, 0],
        Remainder => [op::FMod, op::SMod, op::UMod, 0],
        ShiftLeft => [op::ShiftLeftLogical; 4],
        ShiftRight => [0, op::ShiftRightArithmetic, op::ShiftRightLogical, 0],
        BitAnd | And => [0, op::BitwiseAnd, op::BitwiseAnd, op::LogicalAnd],
        BitOr | Or => [0, op::BitwiseOr, op::BitwiseOr, op::LogicalOr],
        BitXor | Xor | Comma => [0, op::BitwiseXor, op::BitwiseXor, op::LogicalNotEqual],
        Less | Greater => [op::FOrdLessThan, op::SLessThan, op::ULessThan, 0],
        LessEqual | GreaterEqual => [op::FOrdLessThanEqual, op::SLessThanEqual, op::ULessThanEqual, 0],
        Equal => [op::FOrdEqual, op::IEqual, op::IEqual, op::LogicalEqual],
        NotEqual => [op::FUnordNotEqual, op::INotEqual, op::INotEqual, op::LogicalNotEqual],
    };
    match scalar {
        Scalar::Bool => boolean,
        _ if scalar.is_float() => float,
        _ if scalar.is_signed() => signed,
        _ => unsigned,
    }
}

/// The one instruction that converts between two numbers, unless they differ at most in sign.
pub(super) fn conversion_opcode(from: Scalar, to: Scalar) -> Option<u16> {
    Some(match (from.is_float(), to.is_float()) {
        (true, true) if from != to => op::FConvert,
        (true, false) => [op::ConvertFToU, op::ConvertFToS][usize::from(to.is_signed())],
        (false, true) => [op::ConvertUToF, op::ConvertSToF][usize::from(from.is_signed())],
        (false, false) if from.bits() != to.bits() => {
            [op::UConvert, op::SConvert][usize::from(from.is_signed() || to.is_signed())]
        }
        _ => return None,
    })
}

impl Lowering<'_> {
    /// The flags of the current expression that suit a result of this type.
    fn flags_for(&self, ty: ir::Type, is_arithmetic: bool) -> Flags {
        let mut flags = self.flags.0;
        if !is_arithmetic || ty.is_int() {
            flags &= !Flags::PRECISE.0;
        }
        if ty == ir::Type::VOID || (ty.is_numeric() && ty.bits() != 32) {
            flags &= !Flags::RELAXED_PRECISION.0;
        }
        Flags(flags)
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, ty: ir::Type, operands: &[Value]) -> Value {
        let is_arithmetic =
            intrinsic.set == ir::InstructionSet::Core && (op::FNegate..=op::Dot).contains(&intrinsic.opcode);
        let (index, flags) = (self.b.intern_intrinsic(intrinsic), self.flags_for(ty, is_arithmetic));
        self.b.emit_with(Op::Intrinsic, ty, index, flags, operands)
    }

    pub(super) fn instruction(&mut self, opcode: u16, effects: Effects, ty: ir::Type, operands: &[Value]) -> Value {
        self.intrinsic(Intrinsic::core(opcode, effects), ty, operands)
    }

    pub(super) fn native(&mut self, op: Op, ty: ir::Type, operands: &[Value]) -> Value {
        self.b.emit_with(op, ty, 0, self.flags_for(ty, op.is_float_arithmetic()), operands)
    }

    /// A core instruction that depends on its operands alone.
    pub(super) fn pure(&mut self, opcode: u16, ty: ir::Type, operands: &[Value]) -> Value {
        if self.specializing {
            return self.b.spec_operation(ty, opcode, operands);
        }
        match native(opcode) {
            Some(op) if ty.is_numeric() && self.b.type_of(operands[0]).is_numeric() => self.native(op, ty, operands),
            _ => self.instruction(opcode, Effects::Pure, ty, operands),
        }
    }

    pub(super) fn extract(&mut self, composite: Value, index: u32) -> Value {
        let ty = self.b.type_of(composite);
        let Some(part) = self.b.member_type(ty, index) else { return composite };
        match self.b.constant(composite).map(|constant| constant.kind) {
            Some(ir::ConstantKind::Composite(parts)) => self.b.members(parts)[index as usize],
            _ if self.specializing || matches!(self.b.kind(ty), TypeKind::Opaque(_)) => {
                let index = self.b.literal(index);
                self.pure(op::CompositeExtract, part, &[composite, index])
            }
            _ => self.b.extract(composite, index),
        }
    }

    pub(super) fn insert(&mut self, composite: Value, index: u32, part: Value) -> Value {
        let ty = self.b.type_of(composite);
        if !matches!(self.b.kind(ty), TypeKind::Opaque(_)) {
            return self.b.insert(composite, index, part);
        }
        let index = self.b.literal(index);
        self.pure(op::CompositeInsert, ty, &[part, composite, index])
    }

    /// The composite of these parts. A scalar is made of itself.
    pub(super) fn compose(&mut self, ty: ir::Type, parts: &[Value]) -> Value {
        match self.b.kind(ty) {
            _ if parts.len() == 1 && self.b.type_of(parts[0]) == ty => parts[0],
            _ if self.specializing => self.b.composite(ty, parts),
            TypeKind::Opaque(_) => self.pure(op::CompositeConstruct, ty, parts),
            _ => self.b.emit(Op::Construct, ty, parts),
        }
    }

    /// The vector, long vector or cooperative matrix `ty` with `scalar` for each component.
    pub(super) fn fill(&mut self, ty: ir::Type, shape: Type, scalar: Value) -> Value {
        let count = match self.shader.types.indexed(shape) {
            Some((_, Size::Fixed(count))) if count <= 16 => count,
            None | Some((_, Size::Unsized)) => 1,
            Some(_) => {
                self.need(capability::ReplicatedCompositesEXT);
                return self.pure(op::CompositeConstructReplicateEXT, ty, &[scalar]);
            }
        };
        let parts: Values = smallvec::smallvec![scalar; count as usize];
        self.compose(ty, &parts)
    }

    /// The IR type of `shape` with another scalar.
    pub(super) fn reshaped(&mut self, shape: Type, scalar: Scalar) -> ir::Type {
        match (shape.numeric(), self.shader.types.parametric(shape)) {
            (Some(Numeric { columns, rows, .. }), _) => self.ty(Type::matrix(scalar, columns, rows)),
            (_, Some(parametric)) => {
                self.parametric_type(crate::types::Parametric { scalar, ..parametric }, super::types::Variety::Plain)
            }
            _ => self.ty(shape),
        }
    }

    /// A small whole number in each component of a shape.
    pub(super) fn whole_number(&mut self, shape: Type, scalar: Scalar, number: i64) -> Value {
        let (ty, component) = (
            self.reshaped(shape, scalar),
            self.scalar_constant(scalar, constant::convert(number as u64, Scalar::I64, scalar)),
        );
        self.fill(ty, shape, component)
    }

    /// Builds a matrix from each of its columns.
    fn by_columns(&mut self, ty: Type, mut column: impl FnMut(&mut Self, Type, u32) -> Value) -> Value {
        let column_type = self.shader.types.part(ty, 0);
        let columns: Values =
            (0..self.shader.types.part_count(ty).unwrap_or(0)).map(|index| column(self, column_type, index)).collect();
        let ty = self.ty(ty);
        self.compose(ty, &columns)
    }

    pub(super) fn unary(&mut self, operator: UnaryOp, value: Value, from: Type, to: Type) -> Value {
        if to.is_matrix() && (operator, from) != (UnaryOp::Convert, to) {
            return self.by_columns(to, |this, column, index| {
                let part = this.extract(value, index);
                this.unary(operator, part, this.shader.types.part(from, 0), column)
            });
        }
        let (ty, scalar) = (self.ty(to), self.shader.types.scalar_of(from));
        let opcode = match (operator, scalar) {
            (UnaryOp::Convert, _) => return self.convert(value, from, to),
            (UnaryOp::Negate, Some(scalar)) if scalar.is_float() => op::FNegate,
            (UnaryOp::Negate, _) => op::SNegate,
            (UnaryOp::Not, Some(Scalar::Bool)) => op::LogicalNot,
            (UnaryOp::Not, _) => op::Not,
            (UnaryOp::Bitcast, _) => op::Bitcast,
        };
        self.pure(opcode, ty, &[value])
    }

    /// Whether a conversion gives a cooperative matrix another use, for which it declares the capability.
    pub(super) fn need_use_change(&mut self, from: Type, to: Type) -> bool {
        let matrices = self.shader.types.parametric(from).zip(self.shader.types.parametric(to));
        let changes_use = matrices.is_some_and(|(from, to)| from.parameters != to.parameters);
        if changes_use {
            let has_extension = self.shader.dialect.has("EXT_cooperative_matrix_maintenance1");
            self.need(if has_extension {
                capability::CooperativeMatrixConversionsEXT
            } else {
                capability::CooperativeMatrixConversionsNV
            });
        }
        changes_use
    }

    /// Converts between any two types that a constructor of one argument converts between, other than matrices.
    pub(super) fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        let (types, ty) = (&self.shader.types, self.ty(to));
        match (types.scalar_of(from), types.scalar_of(to)) {
            _ if from == to => value,
            _ if to == Type::ACCELERATION_STRUCTURE => self.pure(op::ConvertUToAccelerationStructureKHR, ty, &[value]),
            (Some(source), Some(target)) => {
                let changes_use = self.need_use_change(from, to);
                let only_sign_differs = source.is_integer() && target.is_integer() && source.bits() == target.bits();
                if changes_use && (source == target || only_sign_differs) {
                    let moved_type = self.reshaped(to, source);
                    let moved = self.pure(op::CooperativeMatrixConvertNV, moved_type, &[value]);
                    return self.convert_components(moved, to, source, target);
                }
                self.convert_components(value, to, source, target)
            }
            _ if to.is_integer_scalar() => {
                let address = self.pure(op::ConvertPtrToU, ir::Type::U64, &[value]);
                self.b.bitcast(ty, address)
            }
            _ if from.is_integer_scalar() => self.pure(op::ConvertUToPtr, ty, &[value]),
            _ => self.pure(op::Bitcast, ty, &[value]),
        }
    }

    pub(super) fn convert_components(&mut self, value: Value, shape: Type, from: Scalar, to: Scalar) -> Value {
        let ty = self.reshaped(shape, to);
        let through = |this: &mut Self, middle: Scalar| {
            let halfway = this.convert_components(value, shape, from, middle);
            this.convert_components(halfway, shape, middle, to)
        };
        let opcode = match (from.is_float(), to.is_float()) {
            _ if from == to => return value,
            _ if from == Scalar::Bool => {
                let [one, zero] = [1, 0].map(|number| self.whole_number(shape, to, number));
                return self.pure(op::Select, ty, &[value, one, zero]);
            }
            _ if to == Scalar::Bool => {
                let zero = self.whole_number(shape, from, 0);
                return self.pure(opcode_of(BinaryOp::NotEqual, from), ty, &[value, zero]);
            }
            (true, true) if from.bits() == to.bits() => return through(self, Scalar::F32),
            (true, _) | (_, true) => conversion_opcode(from, to).unwrap_or(op::FConvert),
            // A specialization constant has no bitcast, and before SPIR-V 1.4 no zero extension.
            _ if from.bits() == to.bits() && self.specializing => {
                let zero = self.whole_number(shape, to, 0);
                return self.pure(op::IAdd, ty, &[value, zero]);
            }
            _ if from.bits() == to.bits() => op::Bitcast,
            _ if from.is_signed() || (to.is_signed() && to.bits() < from.bits()) => op::SConvert,
            _ if self.specializing && !self.has_version(Version::V1_4) => {
                let extended = self.pure(op::SConvert, ty, &[value]);
                let mask = self.whole_number(shape, to, constant::wrap(u64::MAX, from) as i64);
                return self.pure(op::BitwiseAnd, ty, &[extended, mask]);
            }
            _ if to.is_signed() => return through(self, to.integer(false)),
            _ => op::UConvert,
        };
        self.pure(opcode, ty, &[value])
    }

    /// Any binary operator but those that may skip an operand. `ty` is the result's type.
    pub(super) fn binary(
        &mut self,
        operator: BinaryOp,
        (a, left): (Value, Type),
        (b, right): (Value, Type),
        ty: Type,
    ) -> Value {
        let result = self.ty(ty);
        if matches!(operator, BinaryOp::Equal | BinaryOp::NotEqual) && ty == Type::BOOL && left.as_scalar().is_none() {
            return self.compare_whole(operator, a, b, left);
        }
        if self.shader.types.reference(ty).is_some() {
            let address = self.convert(a, ty, right);
            let moved = self.binary(operator, (address, right), (b, right), right);
            return self.convert(moved, right, ty);
        }
        let (left_is_scalar, right_is_scalar) = (left.as_scalar().is_some(), right.as_scalar().is_some());
        let is_matrix = |ty: Type| ty.is_matrix() || self.shader.types.parametric(ty).is_some_and(|p| p.is_matrix());
        match (operator, is_matrix(left), is_matrix(right)) {
            (BinaryOp::Multiply, true, _) if right_is_scalar => {
                return self.pure(op::MatrixTimesScalar, result, &[a, b]);
            }
            (BinaryOp::Multiply, _, true) if left_is_scalar => {
                return self.pure(op::MatrixTimesScalar, result, &[b, a]);
            }
            (BinaryOp::Multiply, true, true) if ty.is_matrix() => {
                return self.pure(op::MatrixTimesMatrix, result, &[a, b]);
            }
            (BinaryOp::Multiply, true, false) => return self.pure(op::MatrixTimesVector, result, &[a, b]),
            (BinaryOp::Multiply, false, true) => return self.pure(op::VectorTimesMatrix, result, &[a, b]),
            _ if ty.is_matrix() => {
                return self.by_columns(ty, |this, column, index| {
                    let [a, b] = [(a, left), (b, right)]
                        .map(|(value, ty)| (this.extract(value, index), if ty.is_matrix() { column } else { ty }));
                    this.binary(operator, a, b, column)
                });
            }
            _ => {}
        }
        let scalar = self.shader.types.scalar_of(left).unwrap_or(Scalar::Bool);
        let [a, b] = [(a, left), (b, right)].map(|(value, operand)| match operand.as_scalar() {
            Some(scalar) if left_is_scalar != right_is_scalar => {
                let wide = self.reshaped(ty, scalar);
                self.fill(wide, ty, value)
            }
            _ => value,
        });
        let operands = if matches!(operator, BinaryOp::Greater | BinaryOp::GreaterEqual) { [b, a] } else { [a, b] };
        let opcode = opcode_of(operator, scalar);
        // `%` is undefined for negative operands, so between other constants it is any remainder.
        let is_natural = |value| self.b.scalar_bits(value).is_some() && self.b.signed_value(value) >= Some(0);
        self.pure(
            if opcode == op::SMod && is_natural(a) && is_natural(b) { op::UMod } else { opcode },
            result,
            &operands,
        )
    }

    /// `==` or `!=` on two composites.
    fn compare_whole(&mut self, operator: BinaryOp, a: Value, b: Value, ty: Type) -> Value {
        let (reduce, combine) =
            if operator == BinaryOp::Equal { (op::All, op::LogicalAnd) } else { (op::Any, op::LogicalOr) };
        if let Some(scalar) = self.shader.types.scalar_of(ty).filter(|_| !ty.is_matrix()) {
            let flags = self.reshaped(ty, Scalar::Bool);
            let each = self.pure(opcode_of(operator, scalar), flags, &[a, b]);
            return self.pure(reduce, ir::Type::BOOL, &[each]);
        }
        let count = self.shader.types.part_count(ty).unwrap_or(0);
        let mut all = self.b.bool(operator == BinaryOp::Equal);
        if !self.spend(self.shader.types.contents(ty).count.checked_sub(1).map_or(u32::MAX, |_| count)) {
            return all;
        }
        for index in 0..count {
            let [a, b] = [a, b].map(|value| (self.extract(value, index), self.shader.types.part(ty, index)));
            let part = self.binary(operator, a, b, Type::BOOL);
            all = self.pure(combine, ir::Type::BOOL, &[all, part]);
        }
        all
    }

    /// The scalars of a scalar, vector or matrix, in order.
    pub(super) fn components(&mut self, value: Value, ty: Type, into: &mut Values) {
        match self.shader.types.indexed(ty) {
            Some((part, size)) => (0..size.default_value().unwrap_or(0)).for_each(|index| {
                let value = self.extract(value, index);
                self.components(value, part, into);
            }),
            None => into.push(value),
        }
    }

    /// A constructor, whose arguments have the right scalar type.
    pub(super) fn construct(&mut self, ty: Type, arguments: &[(Value, Type)]) -> Value {
        let result = self.ty(ty);
        let Some(scalar) = self.shader.types.scalar_of(ty).filter(|_| !arguments.is_empty()) else {
            let parts: Values = arguments.iter().map(|argument| argument.0).collect();
            return if parts.is_empty() { self.b.zero(result) } else { self.compose(result, &parts) };
        };
        let only = if let &[only] = arguments { Some(only) } else { None };
        match (only, ty.numeric().filter(|numeric| numeric.columns > 1)) {
            (Some((value, from)), None) if from.as_scalar().is_some() => self.fill(result, ty, value),
            (Some((value, from)), Some(to)) if from.as_scalar().is_some() || from.is_matrix() => {
                let [zero, one] = [0, 1].map(|number| self.whole_number(Type::INT, scalar, number));
                let source = from.numeric().filter(|_| from.is_matrix());
                self.by_columns(ty, |this, column_type, column| {
                    let element = |row| match source {
                        Some(source) if column < source.columns && row < source.rows => {
                            let whole = this.extract(value, column);
                            this.extract(whole, row)
                        }
                        _ if row != column => zero,
                        Some(_) => one,
                        None => value,
                    };
                    let elements: Values = (0..to.rows).map(element).collect();
                    let column_type = this.ty(column_type);
                    this.compose(column_type, &elements)
                })
            }
            (_, matrix) => {
                let mut scalars = Values::new();
                arguments.iter().for_each(|&(value, ty)| self.components(value, ty, &mut scalars));
                let Some(Numeric { rows, .. }) = matrix else {
                    scalars
                        .truncate(self.shader.types.indexed(ty).and_then(|parts| parts.1.default_value()).unwrap_or(1)
                            as usize);
                    return self.compose(result, &scalars);
                };
                self.by_columns(ty, |this, column_type, column| {
                    let column_type = this.ty(column_type);
                    this.compose(column_type, &scalars[(column * rows) as usize..][..rows as usize])
                })
            }
        }
    }
}
