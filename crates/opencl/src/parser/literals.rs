//! Numbers, characters, strings and vector literals.

use tephrite_source::literal::{self, Encoding, Float, FloatFormat, Integer, Number};
use tephrite_source::{Pos, TokenKind};

use super::records::smallest_integer;
use super::{Abandoned, Parsed, Parser};
use crate::tree::{Data, ExprId, ExprKind};
use crate::types::{Scalar, Space, Type};
use crate::{arithmetic, warnings};

/// A literal's type and value, and whether it lost its magnitude in rounding.
type Literal = (Scalar, u64, bool);

/// C99 6.4.4.1: the first type that can hold the value.
#[inline]
fn integer(literal: Integer) -> Result<Literal, String> {
    use Scalar::*;
    if literal.suffix.is_empty() && literal.value <= i32::MAX as u64 {
        return Ok((Int, literal.value, false));
    }
    let suffix = literal.c_suffix()?;
    let choices: &[Scalar] = match (suffix.unsigned, suffix.longs > 0) {
        (true, true) => &[ULong],
        (true, false) => &[UInt],
        (false, true) => &[Long],
        (false, false) if literal.radix == 10 => &[Long],
        (false, false) => &[UInt, Long],
    };
    Ok((smallest_integer(choices, 0, literal.value.into()), literal.value, false))
}

impl Parser<'_> {
    #[inline]
    pub(super) fn number(&mut self) -> ExprId {
        let value = match *self.preprocessor.context.spelling(self.token) {
            [units] => units - b'0',
            [tens @ b'1'..=b'9', units @ b'0'..=b'9'] => (tens - b'0') * 10 + (units - b'0'),
            _ => return self.any_number(),
        };
        let pos = self.advance();
        self.constant(value.into(), Type::INT, pos)
    }

    #[inline(never)]
    fn any_number(&mut self) -> ExprId {
        let mut unrounded = None;
        let literal = match literal::parse_number(self.preprocessor.context.spelling(self.token)) {
            Ok(Number::Integer(literal)) => integer(literal),
            Ok(Number::Float(literal)) => {
                if self.options.unrounded_constants
                    && self.options.features.fp64
                    && !self.has_double_constants()
                    && literal.suffix.is_empty()
                {
                    unrounded = Some(literal.round(FloatFormat::Double).bits);
                }
                self.float(literal)
            }
            Err(message) => Err(message),
        };
        let pos = self.advance();
        match literal {
            Ok((scalar, bits, is_out_of_range)) => {
                if is_out_of_range {
                    let message = format!("this number becomes {} as a `{}`", f64::from_bits(bits), scalar.name());
                    self.warn(warnings::LITERAL_RANGE, pos, message);
                }
                let constant = self.constant(bits, Type::scalar(scalar), pos);
                self.unrounded.extend(unrounded.map(|bits| (constant.0, (pos, bits))));
                constant
            }
            Err(message) => self.invalid(pos, message),
        }
    }

    #[inline(never)]
    fn float(&self, literal: Float) -> Result<Literal, String> {
        let (scalar, format) = match literal.suffix {
            b"f" | b"F" => (Scalar::Float, FloatFormat::Single),
            b"h" | b"H" | b"f16" | b"F16" if self.has_half() => (Scalar::Half, FloatFormat::Half),
            b"h" | b"H" => return Err("a `half` constant needs cl_khr_fp16, which the target lacks".into()),
            b"" | b"l" | b"L" if self.has_double_constants() => (Scalar::Double, FloatFormat::Double),
            b"" | b"l" | b"L" => (Scalar::Float, FloatFormat::Single),
            other => return Err(format!("invalid suffix `{}` on a number", String::from_utf8_lossy(other))),
        };
        let rounded = literal.round(format);
        Ok((scalar, arithmetic::decode(scalar, rounded.bits), rounded.overflowed || rounded.underflowed))
    }

    /// All the digits of a constant that is still as it was read. Its node may have been folded or used again since.
    pub(super) fn unrounded_value(&self, expr: ExprId) -> Option<u64> {
        let &(pos, bits) = self.unrounded.get(&expr.0)?;
        let rounded = arithmetic::convert(Scalar::Double, Scalar::Float, bits);
        (self.tree[expr].pos == pos && self.tree.constant(expr) == Some(rounded)).then_some(bits)
    }

    #[inline]
    pub(super) fn keep_rounded(&mut self, expr: ExprId) {
        if !self.unrounded.is_empty() {
            self.unrounded.remove(&expr.0);
        }
    }

    fn has_double_constants(&self) -> bool {
        self.in_library || self.options.features.fp64 && !self.options.single_precision_constant
    }

    #[inline(never)]
    pub(super) fn character(&mut self) -> ExprId {
        let character = literal::parse_character(self.preprocessor.context.spelling(self.token));
        let pos = self.advance();
        match character {
            Ok(character) => self.constant(i64::from(character.value) as u64, Type::INT, pos),
            Err(message) => self.invalid(pos, message),
        }
    }

    /// string+: the joined contents, without a final zero.
    fn string_bytes(&mut self) -> Parsed<(Vec<u8>, Encoding)> {
        let (mut bytes, mut joined) = (Vec::new(), None);
        while self.at(TokenKind::String) {
            let encoding = literal::parse_string(self.preprocessor.context.spelling(self.token), &mut bytes);
            let pos = self.advance();
            match encoding {
                Ok(encoding) if *joined.get_or_insert(encoding) == encoding => continue,
                Ok(_) => self.error(pos, "strings with different prefixes cannot be joined"),
                Err(message) => self.error(pos, message),
            };
            return Err(Abandoned);
        }
        Ok((bytes, joined.ok_or_else(|| self.expected("a string"))?))
    }

    pub(super) fn string_text(&mut self) -> Parsed<String> {
        Ok(String::from_utf8_lossy(&self.string_bytes()?.0).into_owned())
    }

    #[inline(never)]
    pub(super) fn string_literal(&mut self) -> Parsed<ExprId> {
        let pos = self.token.pos;
        let (bytes, encoding) = self.string_bytes()?;
        let unit = match encoding {
            Encoding::Narrow => Scalar::Char,
            Encoding::Utf16 => Scalar::UShort,
            Encoding::Wide => Scalar::Int,
        };
        Ok(self.string_table(bytes, Type::scalar(unit), pos))
    }

    pub(super) fn string_table(&mut self, bytes: Vec<u8>, unit: Type, pos: Pos) -> ExprId {
        let length = bytes.len() as u32 / self.types.size(unit) as u32 + 1;
        let ty = self.types.array(unit.in_space(Space::Constant), Some(length));
        self.add_table(ty, Data { bytes, pointers: Vec::new() }, pos)
    }

    /// OpenCL C 6.3.6: a vector of the components on the scratch stack from `start` on. One scalar fills every lane.
    pub(super) fn vector_literal(&mut self, ty: Type, start: usize, pos: Pos) -> ExprId {
        if let [only] = self.scratch[start..] {
            self.scratch.pop();
            return self.cast(ExprId(only), ty, pos);
        }
        self.compose(ty, start, pos)
    }

    /// A vector with exactly the lanes of the components on the scratch stack from `start` on.
    pub(super) fn compose(&mut self, ty: Type, start: usize, pos: Pos) -> ExprId {
        let (scalar, lanes) = ty.numeric().unwrap_or((Scalar::Int, 0));
        let (mut count, mut is_valid) = (0, !ty.is_error());
        for index in start..self.scratch.len() {
            let component = ExprId(self.scratch[index]);
            let given = self.type_of(component);
            match given.numeric() {
                Some((_, 1)) => self.scratch[index] = self.convert(component, Type::scalar(scalar)).0,
                Some((element, _)) if element == scalar => {}
                _ if given.is_error() || ty.is_error() => is_valid = false,
                _ => {
                    let message = format!("a `{}` cannot be a part of a `{}`", self.spell(given), self.spell(ty));
                    self.error(self.tree[component].pos, message);
                    is_valid = false;
                }
            }
            count += given.lanes();
        }
        let components = self.take_list(start);
        match is_valid {
            true if count == lanes => self.node(ExprKind::Compose(components), ty, pos),
            true => self.invalid(pos, format!("a `{}` has {lanes} components, and this gives {count}", self.spell(ty))),
            false => self.already_invalid(pos),
        }
    }
}
