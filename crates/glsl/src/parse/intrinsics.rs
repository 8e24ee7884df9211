//! The syntax of `GL_EXT_spirv_intrinsics`, which lets a header declare SPIR-V that the compiler does not know.

use tephrite_source::{Name, TokenKind};

use super::keywords;
use super::{Parse, Parser, Stop};
use crate::qualifiers::{Key, Qualifiers, Storage};
use crate::tree::{ExprKind, Spirv, SpirvId, SpirvOperand, StringId};
use crate::types::{Kind, Type};

impl Parser<'_> {
    /// keyword `(` (name `=` value `,`)* number? (`,` operand)* `)`
    pub(super) fn spirv_clause(&mut self) -> Parse<SpirvId> {
        let (keyword, span) = self.any_word()?;
        self.expect(TokenKind::LeftParen)?;
        let (mut clause, mut number) = (Spirv::default(), None);
        self.separated(|parser| {
            if parser.at(TokenKind::Identifier) && parser.peek().kind == TokenKind::Equal {
                parser.spirv_setting(&mut clause, &mut number)?;
            } else if number.is_none() {
                number = Some(parser.spirv_number()?);
            } else {
                clause.operands.push(parser.spirv_operand(keyword)?);
            }
            Ok(())
        })?;
        self.expect(TokenKind::RightParen)?;
        let is_opcode = matches!(keyword, keywords::SPIRV_INSTRUCTION | keywords::SPIRV_TYPE);
        let fits = number.is_some_and(|number| !is_opcode || number <= u16::MAX.into());
        self.ensure(fits, span, "this needs SPIR-V's number for it");
        self.ensure(keyword != keywords::SPIRV_DECORATE_ID || clause.operands.len() == 1, span, "this takes one id");
        clause.number = number.unwrap_or(0);
        Ok(self.shader.add(clause))
    }

    fn spirv_setting(&mut self, clause: &mut Spirv, number: &mut Option<u32>) -> Parse<()> {
        let (name, span) = self.any_word()?;
        self.advance();
        match self.text(name) {
            "id" => *number = Some(self.spirv_number()?),
            "set" => clause.set = Some(self.spirv_string()?),
            setting @ ("extensions" | "capabilities") => {
                let strings = setting == "extensions";
                self.expect(TokenKind::LeftBracket)?;
                self.separated(|parser| match strings {
                    true => parser.spirv_string().map(|extension| clause.extensions.push(extension)),
                    false => parser.spirv_number().map(|capability| clause.capabilities.push(capability)),
                })?;
                self.expect(TokenKind::RightBracket)?;
            }
            _ => {
                self.error(span, "expected `id`, `set`, `extensions` or `capabilities`");
                return Err(Stop);
            }
        }
        Ok(())
    }

    fn spirv_number(&mut self) -> Parse<u32> {
        let number = self.nested(Self::conditional)?;
        self.constant_integer(number, "a number of SPIR-V's").map(|number| number as u32).ok_or(Stop)
    }

    fn spirv_string(&mut self) -> Parse<StringId> {
        let string = self.string()?;
        if let ExprKind::String(id) = self.shader[string].kind { Ok(id) } else { Err(Stop) }
    }

    fn spirv_operand(&mut self, keyword: Name) -> Parse<SpirvOperand> {
        if keyword == keywords::SPIRV_TYPE && self.at_type() && self.peek().kind != TokenKind::LeftParen {
            return self.type_specifier().map(SpirvOperand::Type);
        }
        let is_id = matches!(keyword, keywords::SPIRV_MODE_ID | keywords::SPIRV_DECORATE_ID)
            || (keyword == keywords::SPIRV_TYPE
                && self.token.name().is_some_and(|name| self.text(name) == "spirv_id")
                && self.eat(TokenKind::Identifier));
        let value = self.nested(Self::conditional)?;
        let fits = match self.shader[value].kind {
            ExprKind::String(_) => keyword == keywords::SPIRV_DECORATE_STRING,
            ExprKind::Constant(_) => is_id || self.shader[value].ty.as_scalar().is_some(),
            ExprKind::Special(_) => is_id,
            ExprKind::Variable(id) => {
                keyword == keywords::SPIRV_DECORATE_ID && self.shader[id].qualifiers.storage.is_resource()
            }
            _ => false,
        };
        self.ensure(fits, self.shader[value].span, "this operand must be a constant");
        Ok(if is_id { SpirvOperand::Id(value) } else { SpirvOperand::Literal(value) })
    }

    pub(super) fn spirv_type(&mut self) -> Parse<Type> {
        let clause = self.spirv_clause()?;
        // A macro repeats the whole clause wherever the type is named.
        let same = |known: &Spirv| {
            let (shader, new) = (&self.shader, &self.shader[clause]);
            known.number == new.number
                && known.operands.len() == new.operands.len()
                && known.operands.iter().zip(&new.operands).all(|pair| match pair {
                    (SpirvOperand::Type(a), SpirvOperand::Type(b)) => a == b,
                    (SpirvOperand::Id(a), SpirvOperand::Id(b))
                    | (SpirvOperand::Literal(a), SpirvOperand::Literal(b)) => shader.value(*a) == shader.value(*b),
                    _ => false,
                })
        };
        let first = self.shader.spirv.iter().position(same).map_or(clause, |index| SpirvId(index as u32));
        self.shader.requests.spirv_requirements.push(clause);
        Ok(self.shader.types.intern(Kind::Spirv(first)))
    }

    /// `spirv_decorate`, with its variants, or `spirv_storage_class`.
    pub(super) fn spirv_qualifier(&mut self, all: &mut Qualifiers) -> Parse<()> {
        let is_storage = self.token.is(keywords::SPIRV_STORAGE);
        let clause = self.spirv_clause()?;
        self.shader.requests.spirv_requirements.push(clause);
        if is_storage {
            all.storage = Storage::Spirv(self.shader[clause].number);
        } else {
            all.set(Key::Decoration, clause.0);
        }
        Ok(())
    }
}
