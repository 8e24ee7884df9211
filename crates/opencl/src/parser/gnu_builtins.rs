//! The `__builtin_*` functions that take types or give constants. The others are in the library.

use tephrite_source::{Pos, TokenKind};

use super::{Parsed, Parser};
use crate::evaluate::Evaluator;
use crate::tree::{BinaryOp, ExprId, ExprKind};
use crate::types::{Scalar, Type};

#[derive(Clone, Copy)]
pub(super) enum GnuBuiltin {
    AddressOf,
    AsType,
    BitCast,
    ChooseExpr,
    ConstantP,
    ConvertVector,
    Infinity(Scalar),
    Nan(Scalar),
    OffsetOf,
    ShuffleVector,
    TypesCompatibleP,
    Unreachable,
}

pub(super) fn lookup(name: &str) -> Option<GnuBuiltin> {
    Some(match name.strip_prefix("__builtin_")? {
        "addressof" => GnuBuiltin::AddressOf,
        "astype" => GnuBuiltin::AsType,
        "bit_cast" => GnuBuiltin::BitCast,
        "choose_expr" => GnuBuiltin::ChooseExpr,
        "constant_p" => GnuBuiltin::ConstantP,
        "convertvector" => GnuBuiltin::ConvertVector,
        "inf" | "infl" | "huge_val" | "huge_vall" => GnuBuiltin::Infinity(Scalar::Double),
        "inff" | "huge_valf" => GnuBuiltin::Infinity(Scalar::Float),
        "inff16" | "huge_valf16" => GnuBuiltin::Infinity(Scalar::Half),
        "nan" | "nanl" => GnuBuiltin::Nan(Scalar::Double),
        "nanf" => GnuBuiltin::Nan(Scalar::Float),
        "nanf16" => GnuBuiltin::Nan(Scalar::Half),
        "offsetof" => GnuBuiltin::OffsetOf,
        "shufflevector" => GnuBuiltin::ShuffleVector,
        "types_compatible_p" => GnuBuiltin::TypesCompatibleP,
        "unreachable" => GnuBuiltin::Unreachable,
        _ => return None,
    })
}

pub(crate) fn is_gnu_builtin(name: &str) -> bool {
    lookup(name).is_some()
}

impl Parser<'_> {
    /// `(` operands `)`, after the name.
    pub(super) fn gnu_builtin(&mut self, builtin: GnuBuiltin, pos: Pos) -> Parsed<ExprId> {
        self.expect(TokenKind::LeftParen)?;
        let result = match builtin {
            GnuBuiltin::AsType => {
                let (value, ty) = (self.assignment_value()?, self.next_operand(Self::type_name)?);
                self.reinterpret(value, ty.unqualified(), pos)
            }
            GnuBuiltin::AddressOf => {
                let operand = self.assignment()?;
                self.address_of(operand, pos)
            }
            GnuBuiltin::BitCast => {
                let (ty, value) = (self.type_name()?, self.next_operand(Self::assignment_value)?);
                self.reinterpret(value, ty.unqualified(), pos)
            }
            GnuBuiltin::ChooseExpr => {
                let is_first = self.integer_constant("the condition of `__builtin_choose_expr`")? != Some(0);
                let first = self.evaluated_if(is_first, |this| this.next_operand(Self::assignment))?;
                let second = self.evaluated_if(!is_first, |this| this.next_operand(Self::assignment))?;
                if is_first { first } else { second }
            }
            GnuBuiltin::ConstantP => {
                let value = self.evaluated_if(false, Self::assignment_value)?;
                let is_constant = Evaluator::new(&self.tree, &self.types).scalar(value).is_some();
                self.constant(is_constant.into(), Type::INT, pos)
            }
            GnuBuiltin::ConvertVector => {
                let (value, ty) = (self.assignment_value()?, self.next_operand(Self::type_name)?);
                match self.type_of(value) {
                    from if from.is_error() || ty.is_error() => self.already_invalid(pos),
                    from if from.is_vector() && from.lanes() == ty.lanes() => {
                        self.node(ExprKind::Convert(value), ty.unqualified(), pos)
                    }
                    _ => self.invalid(pos, "`__builtin_convertvector` needs two vector types of one length"),
                }
            }
            GnuBuiltin::Infinity(scalar) => self.constant(f64::INFINITY.to_bits(), Type::scalar(scalar), pos),
            GnuBuiltin::Nan(scalar) => {
                self.string_text()?;
                self.constant(f64::NAN.to_bits(), Type::scalar(scalar), pos)
            }
            GnuBuiltin::OffsetOf => self.offset_of(pos)?,
            GnuBuiltin::ShuffleVector => self.shuffle_vector(pos)?,
            GnuBuiltin::TypesCompatibleP => {
                let (first, second) = (self.type_name()?, self.next_operand(Self::type_name)?);
                self.constant(self.types.compatible(first, second, false).into(), Type::INT, pos)
            }
            GnuBuiltin::Unreachable => self.node(ExprKind::Unreachable, Type::VOID, pos),
        };
        self.expect(TokenKind::RightParen)?;
        Ok(result)
    }

    fn next_operand<T>(&mut self, parse: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(TokenKind::Comma)?;
        parse(self)
    }

    /// type-name `,` member (`.` member | `[` expression `]`)*
    fn offset_of(&mut self, pos: Pos) -> Parsed<ExprId> {
        let (mut ty, mut offset) = (self.type_name()?, self.constant(0, Type::ULONG, pos));
        self.expect(TokenKind::Comma)?;
        loop {
            let (name, name_pos) = self.expect_identifier("the name of a member")?;
            let member = self.named_member(ty, name, name_pos);
            let start = self.constant(member.map_or(0, |it| it.offset.into()), Type::ULONG, pos);
            (ty, offset) = (member.map_or(Type::ERROR, |it| it.ty), self.binary(BinaryOp::Add, offset, start, pos));
            while self.eat(TokenKind::LeftBracket) {
                let index = self.expression()?;
                let index = self.integer_operand(index, "an index in `offsetof`");
                self.expect(TokenKind::RightBracket)?;
                ty = match self.types.element(ty) {
                    None if !ty.is_error() => self.invalid_type(name_pos, "this member is not an array".into()),
                    element => element.unwrap_or(ty),
                };
                let stride = self.constant(self.types.stride(ty), Type::ULONG, pos);
                let step = self.binary(BinaryOp::Multiply, index, stride, pos);
                offset = self.binary(BinaryOp::Add, offset, step, pos);
            }
            if !self.eat(TokenKind::Dot) {
                return Ok(self.convert(offset, self.types.size_t()));
            }
        }
    }

    /// vector `,` vector (`,` constant-expression)+. An index of -1 leaves its lane undefined.
    fn shuffle_vector(&mut self, pos: Pos) -> Parsed<ExprId> {
        let (first, second) = (self.assignment_value()?, self.next_operand(Self::assignment_value)?);
        let (ty, mut operands) = (self.type_of(first), vec![first.0, second.0]);
        while self.eat(TokenKind::Comma) {
            let index_pos = self.token.pos;
            let index = self.integer_constant("an index in a shuffle")?.unwrap_or(0);
            if ty.is_vector() && !(-1..2 * i128::from(ty.lanes())).contains(&index) {
                self.error(index_pos, format!("the two vectors have no component {index}"));
            }
            operands.push(index.max(0) as u32);
        }
        let result = ty.numeric().map_or(Type::ERROR, |(scalar, _)| Type::vector(scalar, operands.len() as u32 - 2));
        Ok(if ty.is_error() || self.type_of(second).is_error() {
            self.already_invalid(pos)
        } else if !ty.is_vector() || ty != self.type_of(second) || result.is_error() {
            self.invalid(pos, "`__builtin_shufflevector` needs two vectors of one type, and 2, 3, 4, 8 or 16 indices")
        } else {
            let operands = self.tree.add_list(&operands);
            self.node(ExprKind::Shuffle(operands), result, pos)
        })
    }
}
