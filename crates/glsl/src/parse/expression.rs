//! Expressions (GLSL chapter 5).

use tephrite_source::literal::{FloatFormat, Number, parse_number, parse_string};
use tephrite_source::{Pos, TokenKind};

use super::keywords::{self, Word};
use super::{Parse, Parser};
use crate::check::Arguments;
use crate::constant;
use crate::dialect::Dialect;
use crate::qualifiers::flag;
use crate::tree::{BinaryOp, ExprId, ExprKind, UnaryOp};
use crate::types::{Scalar, Type};

/// The precedence of `+`, which is the loosest that a type's parameter can hold without parentheses.
pub(super) const ADDITIVE: u8 = TokenKind::Plus.precedence();

fn binary_operator(kind: TokenKind) -> Option<BinaryOp> {
    Some(match kind {
        TokenKind::Star => BinaryOp::Multiply,
        TokenKind::Slash => BinaryOp::Divide,
        TokenKind::Percent => BinaryOp::Remainder,
        TokenKind::Plus => BinaryOp::Add,
        TokenKind::Minus => BinaryOp::Subtract,
        TokenKind::ShiftLeft => BinaryOp::ShiftLeft,
        TokenKind::ShiftRight => BinaryOp::ShiftRight,
        TokenKind::Less => BinaryOp::Less,
        TokenKind::LessEqual => BinaryOp::LessEqual,
        TokenKind::Greater => BinaryOp::Greater,
        TokenKind::GreaterEqual => BinaryOp::GreaterEqual,
        TokenKind::EqualEqual => BinaryOp::Equal,
        TokenKind::BangEqual => BinaryOp::NotEqual,
        TokenKind::Ampersand => BinaryOp::BitAnd,
        TokenKind::Caret => BinaryOp::BitXor,
        TokenKind::Pipe => BinaryOp::BitOr,
        TokenKind::AndAnd => BinaryOp::And,
        TokenKind::CaretCaret => BinaryOp::Xor,
        TokenKind::OrOr => BinaryOp::Or,
        _ => return None,
    })
}

impl Parser<'_> {
    /// expression: assignment (`,` assignment)*
    pub(super) fn expression(&mut self) -> Parse<ExprId> {
        let mut left = self.assignment()?;
        while self.eat(TokenKind::Comma) {
            let right = self.assignment()?;
            left = self.check_binary(BinaryOp::Comma, TokenKind::Comma, left, right);
        }
        Ok(left)
    }

    /// assignment: conditional (assignment_operator assignment)?
    pub(super) fn assignment(&mut self) -> Parse<ExprId> {
        self.nested(|parser| {
            let left = parser.conditional()?;
            let (token, compound) =
                (parser.token.kind, parser.token.kind.assigned_operator().and_then(binary_operator));
            if token != TokenKind::Equal && compound.is_none() {
                return Ok(left);
            }
            parser.advance();
            let right = parser.assignment()?;
            Ok(match compound {
                Some(op) => parser.check_update(op, token, left, right),
                None => parser.check_assignment(left, right),
            })
        })
    }

    /// conditional: binary (`?` expression `:` assignment)?
    pub(super) fn conditional(&mut self) -> Parse<ExprId> {
        let condition = self.binary(1)?;
        if !self.eat(TokenKind::Question) {
            return Ok(condition);
        }
        let then = self.expression()?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.assignment()?;
        Ok(self.check_conditional(condition, then, otherwise))
    }

    /// binary: unary (operator binary)*, by precedence climbing
    pub(super) fn binary(&mut self, loosest: u8) -> Parse<ExprId> {
        let mut left = self.unary()?;
        while let Some(op) = binary_operator(self.token.kind).filter(|_| self.token.kind.precedence() >= loosest) {
            let token = self.advance().kind;
            let right = self.nested(|parser| parser.binary(token.precedence() + 1))?;
            left = self.check_binary(op, token, left, right);
        }
        Ok(left)
    }

    /// unary: (`+` | `-` | `!` | `~` | `++` | `--`) unary | postfix
    fn unary(&mut self) -> Parse<ExprId> {
        use TokenKind::*;
        if self.constructor.is_some() || !matches!(self.token.kind, Plus | Minus | Bang | Tilde | PlusPlus | MinusMinus)
        {
            return self.postfix();
        }
        let token = self.advance();
        let operand = self.nested(Self::unary)?;
        let span = self.since(token.pos);
        Ok(match token.kind {
            PlusPlus | MinusMinus => self.check_step(token.kind, operand, false, span),
            Minus | Plus => self.check_unary(UnaryOp::Negate, token.kind, operand, span),
            _ => self.check_unary(UnaryOp::Not, token.kind, operand, span),
        })
    }

    /// postfix: primary (`[` expression `]` | `.` name | `.length()` | `++` | `--`)*
    fn postfix(&mut self) -> Parse<ExprId> {
        let mut value = self.primary()?;
        let start = self.shader[value].span.first;
        loop {
            value = match self.token.kind {
                TokenKind::LeftBracket => {
                    self.advance();
                    let index = self.expression()?;
                    self.expect(TokenKind::RightBracket)?;
                    self.check_index(value, index, self.since(start))
                }
                TokenKind::Dot => {
                    self.advance();
                    let (name, _) = self.any_word()?;
                    if matches!(name, keywords::LENGTH | keywords::LENGTH64) && self.eat(TokenKind::LeftParen) {
                        self.expect(TokenKind::RightParen)?;
                        self.check_length(value, name == keywords::LENGTH64, self.since(start))
                    } else {
                        self.check_member(value, name, self.since(start))
                    }
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    let token = self.advance().kind;
                    self.check_step(token, value, true, self.since(start))
                }
                _ => return Ok(value),
            };
        }
    }

    /// primary: name | literal | `(` expression `)` | (name | type) `(` arguments `)`
    fn primary(&mut self) -> Parse<ExprId> {
        if let Some((ty, start)) = self.constructor.take() {
            return self.constructor_call(ty, start);
        }
        let start = self.token.pos;
        match self.token.kind {
            TokenKind::Number => return Ok(self.number()),
            TokenKind::String => return self.string(),
            TokenKind::LeftParen => {
                self.advance();
                if self.at_type() && !self.token.is(keywords::STRUCT) {
                    let at = self.token.pos;
                    let ty = self.type_specifier()?;
                    if self.eat(TokenKind::RightParen) {
                        return self.cast(ty, start);
                    }
                    self.constructor = Some((ty, at));
                }
                let inner = self.expression()?;
                return self.expect(TokenKind::RightParen).map(|()| inner);
            }
            _ => {}
        }
        match (self.word(), self.token.name()) {
            (Word::Identifier, Some(name)) if self.scopes.type_named(name).is_none() => {
                self.advance();
                if !self.at(TokenKind::LeftParen) {
                    return Ok(self.check_name(name, start.into()));
                }
                let mut arguments = self.arguments()?;
                Ok(self.check_call(name, &mut arguments, self.since(start)))
            }
            (Word::Identifier | Word::Type(_) | Word::TypeStart, _) if !self.token.is(keywords::STRUCT) => {
                let ty = self.type_specifier()?;
                self.constructor_call(ty, start)
            }
            (_, Some(name @ (keywords::TRUE | keywords::FALSE))) => {
                self.advance();
                Ok(self.scalar_constant(Scalar::Bool, (name == keywords::TRUE).into(), start.into()))
            }
            (Word::Flag(bit), _) if 1 << bit == flag::NONUNIFORM => {
                self.advance();
                self.expect(TokenKind::LeftParen)?;
                let operand = self.assignment()?;
                self.expect(TokenKind::RightParen)?;
                Ok(self.node(ExprKind::Nonuniform(operand), self.shader[operand].ty, self.since(start)))
            }
            _ => Err(self.expected("an expression")),
        }
    }

    /// cast: `(` type `)` unary
    fn cast(&mut self, ty: Type, start: Pos) -> Parse<ExprId> {
        let (span, types) = (self.since(start), &self.shader.types);
        let is_aggregate = types.is_array(ty) || types.structure(ty).is_some();
        if !self.shader.dialect.has("NV_explicit_typecast") {
            let help = format!("write `{}(…)`, or enable `GL_NV_explicit_typecast`", self.spell(ty).trim_matches('`'));
            self.error(span, "GLSL converts with constructors, not casts").help(help);
        }
        self.ensure(!is_aggregate, span, "nothing can be cast to an array or a structure");
        let operand = self.nested(Self::unary)?;
        Ok(self.check_constructor(if is_aggregate { Type::ERROR } else { ty }, &mut [operand], self.since(start)))
    }

    fn constructor_call(&mut self, ty: Type, start: Pos) -> Parse<ExprId> {
        let mut arguments = self.arguments()?;
        Ok(self.check_constructor(ty, &mut arguments, self.since(start)))
    }

    /// arguments: `(` (`void` | assignment (`,` assignment)*)? `)`
    fn arguments(&mut self) -> Parse<Arguments> {
        self.expect(TokenKind::LeftParen)?;
        let first = self.open_operands.len();
        if self.word() == Word::Type(Type::VOID) {
            self.advance();
        } else if !self.at(TokenKind::RightParen) {
            self.separated(|parser| parser.assignment().map(|argument| parser.open_operands.push(argument)))?;
        }
        self.expect(TokenKind::RightParen)?;
        Ok(self.open_operands.drain(first..).collect())
    }

    /// initializer: assignment | `{` (initializer (`,` initializer)* `,`?)? `}`
    ///
    /// The result has the type `ty`, with any unsized dimensions filled in.
    pub(super) fn initializer(&mut self, ty: Type) -> Parse<ExprId> {
        let start = self.token.pos;
        if !self.eat(TokenKind::LeftBrace) {
            let value = self.assignment()?;
            return Ok(self.check_initializer(ty, value));
        }
        let mut parts = Arguments::new();
        while !self.eat(TokenKind::RightBrace) {
            if self.at(TokenKind::LeftBrace) && self.peek().kind == TokenKind::RightBrace {
                self.reject(self.token.pos, "only a whole initializer can be empty");
            }
            let part = self.initialized_part(ty, parts.len());
            parts.push(self.nested(|parser| parser.initializer(part))?);
            if !self.eat(TokenKind::Comma) && !self.at(TokenKind::RightBrace) {
                return Err(self.expected("`,` or `}`"));
            }
        }
        Ok(self.check_initializer_list(ty, &mut parts, self.since(start)))
    }

    pub(super) fn string(&mut self) -> Parse<ExprId> {
        if !self.at(TokenKind::String) {
            return Err(self.expected("a string"));
        }
        let (token, mut bytes) = (self.advance(), Vec::new());
        if let Err(message) = parse_string(self.preprocessor.context.spelling(token), &mut bytes) {
            self.error(token.pos, message);
        }
        self.require(token.pos, "a string", "EXT_debug_printf EXT_abort EXT_spirv_intrinsics");
        let string = self.shader.add(bytes);
        Ok(self.node(ExprKind::String(string), Type::STRING, token.pos.into()))
    }

    fn number(&mut self) -> ExprId {
        let token = self.advance();
        match literal(self.preprocessor.context.spelling(token), self.shader.dialect.es) {
            Ok((scalar, value)) => {
                if !self.shader.dialect.can_compute(scalar) {
                    self.require(token.pos, "this literal", Dialect::arithmetic_availability(scalar));
                }
                self.scalar_constant(scalar, value, token.pos.into())
            }
            Err(message) => self.invalid(token.pos.into(), message),
        }
    }
}

/// The type and value of a number (GLSL 4.1.3 and 4.1.4).
fn literal(spelling: &[u8], es: bool) -> Result<(Scalar, u64), String> {
    let unknown =
        |suffix: &[u8]| format!("`{}` is not a suffix of this kind of number", String::from_utf8_lossy(suffix));
    if let &[digit @ b'0'..=b'9'] = spelling {
        return Ok((Scalar::I32, (digit - b'0').into()));
    }
    match parse_number(spelling)? {
        Number::Integer(integer) => {
            let scalar = match integer.suffix {
                _ if integer.radix == 2 => return Err("GLSL has no binary numbers".into()),
                [] => Scalar::I32,
                [b'u' | b'U'] => Scalar::U32,
                [b'l' | b'L'] => Scalar::I64,
                [b'u' | b'U', b'l' | b'L'] => Scalar::U64,
                [b's' | b'S'] => Scalar::I16,
                [b'u' | b'U', b's' | b'S'] => Scalar::U16,
                [b'f' | b'F'] => return Err("a float needs a decimal point or an exponent".into()),
                suffix => return Err(unknown(suffix)),
            };
            if scalar.bits() < 64 && integer.value >> scalar.bits() != 0 {
                return Err(format!("this number does not fit in {} bits", scalar.bits()));
            }
            Ok((scalar, constant::wrap(integer.value, scalar)))
        }
        Number::Float(float) => {
            let scalar = match float.suffix {
                _ if float.hexadecimal && es => return Err("ESSL has no hexadecimal floats".into()),
                b"" | b"f" | b"F" => Scalar::F32,
                [b'l' | b'L', b'f' | b'F'] => Scalar::F64,
                [b'h' | b'H', b'f' | b'F'] => Scalar::F16,
                suffix => {
                    let is_named = |scalar: &Scalar| {
                        scalar.is_storage_float() && scalar.spelling().1.as_bytes().eq_ignore_ascii_case(suffix)
                    };
                    Scalar::ALL.into_iter().find(is_named).ok_or_else(|| unknown(suffix))?
                }
            };
            Ok((scalar, float.round(FloatFormat::Double).bits))
        }
    }
}
