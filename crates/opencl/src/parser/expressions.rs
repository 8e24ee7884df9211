//! The grammar of expressions (C99 6.5). The modules beside this one check and build what it reads.
//!
//! Operators of one precedence are read in a loop, as are chains of `?:`, so that their length costs no stack.

use tephrite_source::{Name, Pos, TokenKind};

use super::scope::Symbol;
use super::{Abandoned, Parsed, Parser};
use crate::evaluate::Evaluator;
use crate::tree::{BinaryOp, ExprId, ExprKind, UnaryOp};
use crate::types::{Kind, Type};
use crate::{arithmetic, keywords as kw};

#[inline]
fn binary_operator(kind: TokenKind) -> Option<BinaryOp> {
    Some(match kind {
        TokenKind::OrOr => BinaryOp::LogicalOr,
        TokenKind::AndAnd => BinaryOp::LogicalAnd,
        TokenKind::Pipe => BinaryOp::BitOr,
        TokenKind::Caret => BinaryOp::BitXor,
        TokenKind::Ampersand => BinaryOp::BitAnd,
        TokenKind::EqualEqual => BinaryOp::Equal,
        TokenKind::BangEqual => BinaryOp::NotEqual,
        TokenKind::Less => BinaryOp::Less,
        TokenKind::Greater => BinaryOp::Greater,
        TokenKind::LessEqual => BinaryOp::LessEqual,
        TokenKind::GreaterEqual => BinaryOp::GreaterEqual,
        TokenKind::ShiftLeft => BinaryOp::ShiftLeft,
        TokenKind::ShiftRight => BinaryOp::ShiftRight,
        TokenKind::Plus => BinaryOp::Add,
        TokenKind::Minus => BinaryOp::Subtract,
        TokenKind::Star => BinaryOp::Multiply,
        TokenKind::Slash => BinaryOp::Divide,
        TokenKind::Percent => BinaryOp::Remainder,
        _ => return None,
    })
}

impl Parser<'_> {
    /// expression: assignment-expression (`,` assignment-expression)*
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let mut left = self.assignment()?;
        while self.at(TokenKind::Comma) {
            let (first, pos) = (self.discarded(left), self.advance());
            let second = self.assignment_value()?;
            left = match [first, second].map(|operand| self.type_of(operand)) {
                [first, second] if first.is_image() || second.is_image() => {
                    self.invalid_operands(",", first, second, pos)
                }
                [_, ty] => self.node(ExprKind::Comma(first, second), ty, pos),
            };
        }
        Ok(left)
    }

    /// assignment-expression: conditional-expression (assignment-operator assignment-expression)?
    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let target = self.conditional_expression()?;
        let op = self.token.kind.assigned_operator().and_then(binary_operator);
        if op.is_none() && !self.at(TokenKind::Equal) {
            return Ok(target);
        }
        let pos = self.advance();
        let value = self.nested(Self::assignment_value)?;
        Ok(match op {
            Some(op) => self.update(op, target, value, pos),
            None => self.assign(target, value, pos),
        })
    }

    #[inline]
    pub(super) fn assignment_value(&mut self) -> Parsed<ExprId> {
        let expr = self.assignment()?;
        Ok(self.rvalue(expr))
    }

    /// conditional-expression: (binary-expression `?` expression? `:`)* binary-expression
    #[inline]
    fn conditional_expression(&mut self) -> Parsed<ExprId> {
        let first = self.cast_expression()?;
        if self.token.kind < TokenKind::Question {
            return Ok(first);
        }
        let condition = self.binary_operators(first, 1)?;
        if self.at(TokenKind::Question) { self.conditional_chain(condition) } else { Ok(condition) }
    }

    #[inline(never)]
    fn conditional_chain(&mut self, mut last: ExprId) -> Parsed<ExprId> {
        let (start, unevaluated) = (self.scratch.len(), self.unevaluated);
        while self.at(TokenKind::Question) {
            let (mut condition, pos) = (self.rvalue(last), self.advance());
            let known = self.tree.truth(condition);
            let if_true = if self.at(TokenKind::Colon) {
                self.share(&mut condition)
            } else {
                self.evaluated_if(known != Some(false), |this| {
                    this.nested(Self::expression).map(|value| this.rvalue(value))
                })?
            };
            self.expect(TokenKind::Colon)?;
            self.scratch.extend([condition.0, if_true.0, pos.0]);
            self.unevaluated += u32::from(known == Some(true));
            let first = self.cast_expression()?;
            last = self.binary_operators(first, 1)?;
        }
        last = self.rvalue(last);
        self.unevaluated = unevaluated;
        while let Some(&[condition, if_true, pos]) = self.scratch[start..].last_chunk() {
            self.scratch.truncate(self.scratch.len() - 3);
            last = self.conditional(ExprId(condition), ExprId(if_true), last, Pos(pos));
        }
        Ok(last)
    }

    /// Reads on from `left` through the operators whose precedence is at least `lowest`.
    fn binary_operators(&mut self, mut left: ExprId, lowest: u8) -> Parsed<ExprId> {
        while let Some(op) = binary_operator(self.token.kind).filter(|_| self.token.kind.precedence() >= lowest) {
            let precedence = self.token.kind.precedence();
            left = self.rvalue(left);
            let pos = self.advance();
            let is_decided = op >= BinaryOp::LogicalAnd && self.tree.truth(left) == Some(op == BinaryOp::LogicalOr);
            let right = self.evaluated_if(!is_decided, |this| {
                let mut right = this.cast_expression()?;
                if this.token.kind.precedence() > precedence {
                    this.descend()?;
                    right = this.binary_operators(right, precedence + 1)?;
                    this.nesting -= 1;
                }
                Ok(this.rvalue(right))
            })?;
            left = self.binary(op, left, right, pos);
        }
        Ok(left)
    }

    /// cast-expression: (`(` type-name `)` | unary-operator)* postfix-expression
    fn cast_expression(&mut self) -> Parsed<ExprId> {
        let primary = match self.token.kind {
            TokenKind::Identifier => match self.identifier() {
                Some(name) => self.named(name)?,
                None => return self.nested(Self::keyword_expression),
            },
            TokenKind::Number => self.number(),
            TokenKind::LeftParen => return self.nested(Self::parenthesized),
            TokenKind::Character => self.character(),
            TokenKind::String => self.string_literal()?,
            _ => return self.nested(Self::prefix_expression),
        };
        self.postfix_operators(primary)
    }

    #[inline(never)]
    fn prefix_expression(&mut self) -> Parsed<ExprId> {
        use TokenKind::*;
        let kind = self.token.kind;
        match kind {
            Minus | Plus | Tilde | Bang | Star | Ampersand | PlusPlus | MinusMinus => {}
            Caret if self.peek().kind == LeftBrace => return Err(self.refuse_block()),
            _ => return Err(self.expected("an expression")),
        }
        let pos = self.advance();
        let outer = std::mem::replace(&mut self.under_address_of, kind == Ampersand);
        let operand = self.cast_expression();
        self.under_address_of = outer;
        let operand = operand?;
        Ok(match kind {
            Minus => self.unary(Some(UnaryOp::Negate), operand, pos),
            Plus => self.unary(None, operand, pos),
            Tilde => self.unary(Some(UnaryOp::Complement), operand, pos),
            Bang => self.unary(Some(UnaryOp::Not), operand, pos),
            Star => self.dereference(operand, pos),
            Ampersand => self.address_of(operand, pos),
            _ => self.increment(kind == PlusPlus, operand, pos),
        })
    }

    /// `(` expression `)`, a cast, a vector or compound literal, or a statement expression.
    #[inline(never)]
    fn parenthesized(&mut self) -> Parsed<ExprId> {
        let pos = self.advance();
        if self.starts_type(self.token) { self.after_type_in_parentheses(pos) } else { self.after_parenthesis(pos) }
    }

    #[inline]
    fn after_parenthesis(&mut self, pos: Pos) -> Parsed<ExprId> {
        let inner = if self.at(TokenKind::LeftBrace) {
            self.statement_expression(pos)?
        } else {
            let inner = self.expression()?;
            self.expect(TokenKind::RightParen)?;
            self.keep_rounded(inner);
            inner
        };
        self.postfix_operators(inner)
    }

    #[inline(never)]
    fn after_type_in_parentheses(&mut self, pos: Pos) -> Parsed<ExprId> {
        let ty = self.type_name()?;
        self.expect(TokenKind::RightParen)?;
        let literal = if self.at(TokenKind::LeftBrace) {
            self.compound_literal(ty, pos)?
        } else if (ty.is_vector() || ty.is_error()) && self.at(TokenKind::LeftParen) && self.at_components() {
            self.advance();
            let start = self.scratch.len();
            self.arguments()?;
            self.vector_literal(ty.unqualified(), start, pos)
        } else {
            let operand = self.cast_expression()?;
            return Ok(self.cast(operand, ty, pos));
        };
        self.postfix_operators(literal)
    }

    /// Whether the current `(`, after a vector type, opens a list of components.
    fn at_components(&mut self) -> bool {
        let next = self.peek();
        !self.starts_type(next) && next.kind != TokenKind::LeftBrace
    }

    /// (assignment-expression (`,` assignment-expression)*)? `)`, onto the scratch stack.
    pub(super) fn arguments(&mut self) -> Parsed<()> {
        if !self.at(TokenKind::RightParen) {
            loop {
                let argument = self.assignment_value()?;
                self.scratch.push(argument.0);
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
        }
        self.expect(TokenKind::RightParen).map(drop)
    }

    #[inline]
    fn named(&mut self, name: Name) -> Parsed<ExprId> {
        match self.symbol(name) {
            Symbol::Variable(variable) => {
                let pos = self.advance();
                Ok(self.node(ExprKind::Variable(variable), self.tree[variable].ty, pos))
            }
            symbol => self.named_otherwise(name, symbol),
        }
    }

    #[inline(never)]
    fn named_otherwise(&mut self, name: Name, symbol: Symbol) -> Parsed<ExprId> {
        if let Symbol::Type(_) = symbol {
            let is_called = self.peek().kind == TokenKind::LeftParen;
            let help = is_called.then(|| format!("put the type in parentheses: `({})(...)`", self.text(name)));
            let message = format!("expected an expression, found the type `{}`", self.text(name));
            self.error(self.token.pos, message).help = help;
            return Err(Abandoned);
        }
        let pos = self.advance();
        let is_called = self.at(TokenKind::LeftParen);
        Ok(match symbol {
            Symbol::Function(_) | Symbol::Builtin(_) if is_called => self.nested(|this| this.call(name, pos))?,
            Symbol::Function(_) | Symbol::Builtin(_) => self.node(ExprKind::Callee(name), Type::ERROR, pos),
            Symbol::Gnu(builtin) => self.nested(|this| this.gnu_builtin(builtin, pos))?,
            Symbol::Enumerator(index) => {
                let (ty, bits) = self.scopes.enumerator(index);
                self.constant(bits, ty, pos)
            }
            Symbol::Undeclared => {
                self.undeclared(name, pos, if is_called { "unknown function" } else { "undeclared identifier" });
                self.already_invalid(pos)
            }
            _ => self.already_invalid(pos),
        })
    }

    /// (`[` expression `]` | `(` arguments | `.` member | `->` member | `++` | `--`)*
    #[inline]
    fn postfix_operators(&mut self, operand: ExprId) -> Parsed<ExprId> {
        use TokenKind::*;
        match self.token.kind {
            LeftBracket | LeftParen | Dot | Arrow | PlusPlus | MinusMinus => self.postfix_chain(operand),
            _ => Ok(operand),
        }
    }

    fn postfix_chain(&mut self, mut operand: ExprId) -> Parsed<ExprId> {
        let nesting = self.nesting;
        loop {
            self.descend()?;
            operand = match self.token.kind {
                TokenKind::LeftBracket => {
                    let pos = self.advance();
                    let is_number = self.at(TokenKind::Number) && self.peek().kind == TokenKind::RightBracket;
                    let index = if is_number { self.number() } else { self.expression()? };
                    self.expect(TokenKind::RightBracket)?;
                    self.subscript(operand, index, pos)
                }
                kind @ (TokenKind::Dot | TokenKind::Arrow) => {
                    let pos = self.advance();
                    let (name, name_pos) = self.expect_identifier("the name of a member")?;
                    let whole = if kind == TokenKind::Arrow { self.pointed_record(operand, pos) } else { operand };
                    self.member(whole, name, name_pos)
                }
                kind @ (TokenKind::PlusPlus | TokenKind::MinusMinus) => {
                    let pos = self.advance();
                    let update = self.increment(kind == TokenKind::PlusPlus, operand, pos);
                    self.node(ExprKind::Postfix(update), self.type_of(update), pos)
                }
                TokenKind::LeftParen => self.call_expression(operand)?,
                _ => break,
            };
        }
        self.nesting = nesting;
        Ok(operand)
    }

    #[inline(never)]
    fn keyword_expression(&mut self) -> Parsed<ExprId> {
        let keyword = self.token.name().ok_or(Abandoned)?;
        let primary = match keyword {
            kw::SIZEOF | kw::ALIGNOF | kw::ALIGNOF_SHORT | kw::ALIGNOF_GNU | kw::VEC_STEP => {
                return self.measure(keyword);
            }
            kw::EXTENSION => {
                self.advance();
                return self.cast_expression();
            }
            kw::TRUE | kw::FALSE => {
                let pos = self.advance();
                self.constant((keyword == kw::TRUE).into(), Type::BOOL, pos)
            }
            kw::FUNC | kw::FUNCTION | kw::PRETTY_FUNCTION => {
                let name = self.function.id.map_or("", |id| self.text(self.tree[id].name));
                let (bytes, pos) = (name.as_bytes().to_vec(), self.advance());
                self.string_table(bytes, Type::CHAR, pos)
            }
            kw::GENERIC_SELECTION => self.generic_selection()?,
            _ => return Err(self.expected("an expression")),
        };
        self.postfix_operators(primary)
    }

    /// (`sizeof` | `_Alignof` | `vec_step`) (unary-expression | `(` type-name `)`)
    fn measure(&mut self, keyword: Name) -> Parsed<ExprId> {
        let pos = self.advance();
        let is_type = self.at(TokenKind::LeftParen) && {
            let next = self.peek();
            self.starts_type(next)
        };
        let ty = if is_type {
            self.advance();
            let ty = self.type_name()?;
            self.expect(TokenKind::RightParen)?;
            match self.at(TokenKind::LeftBrace) {
                true => self.unevaluated_type(|this| {
                    let literal = this.compound_literal(ty, pos)?;
                    this.postfix_operators(literal)
                })?,
                false => ty,
            }
        } else {
            self.unevaluated_type(Self::cast_expression)?
        };
        let word = self.text(keyword);
        Ok(match self.types.kind(ty) {
            Kind::Error => self.already_invalid(pos),
            Kind::Scalar(_) | Kind::Vector(..) if keyword == kw::VEC_STEP => {
                self.constant(ty.lanes().next_power_of_two().into(), Type::INT, pos)
            }
            _ if keyword == kw::VEC_STEP || !self.types.is_complete(ty) => {
                self.invalid(pos, format!("`{word}` cannot be applied to `{}`", self.spell(ty)))
            }
            _ if keyword == kw::SIZEOF => self.constant(self.types.size(ty), self.types.size_t(), pos),
            _ => self.constant(self.types.alignment(ty).into(), self.types.size_t(), pos),
        })
    }

    /// The qualified type of an expression that is not evaluated.
    pub(super) fn unevaluated_type(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<ExprId>) -> Parsed<Type> {
        let expr = self.evaluated_if(false, parse)?;
        self.refuse_callee(expr);
        Ok(self.tree[expr].ty)
    }

    /// `_Generic` `(` assignment-expression (`,` (type-name | `default`) `:` assignment-expression)+ `)`
    fn generic_selection(&mut self) -> Parsed<ExprId> {
        let pos = self.advance();
        self.expect(TokenKind::LeftParen)?;
        let subject = self.unevaluated_type(Self::assignment_value)?.unqualified();
        let (mut chosen, mut default) = (None, None);
        while self.eat(TokenKind::Comma) {
            let case_pos = self.token.pos;
            let ty = if self.eat_word(kw::DEFAULT) { None } else { Some(self.type_name()?) };
            self.expect(TokenKind::Colon)?;
            let fits = ty.is_none_or(|ty| ty == ty.unqualified() && self.types.compatible(ty, subject, false));
            let expr = self.evaluated_if(fits, Self::assignment)?;
            if fits
                && if ty.is_some() { &mut chosen } else { &mut default }.replace(expr).is_some()
                && !subject.is_error()
            {
                self.error(case_pos, "an earlier case of this `_Generic` has the same type");
            }
        }
        self.expect(TokenKind::RightParen)?;
        let missing =
            |this: &mut Self| this.invalid(pos, format!("this `_Generic` has no case for `{}`", this.spell(subject)));
        Ok(chosen.or(default).unwrap_or_else(|| missing(self)))
    }

    /// constant-expression: conditional-expression. Gives nothing if it has been reported as no integer constant.
    pub(super) fn integer_constant(&mut self, what: &str) -> Parsed<Option<i128>> {
        let first = self.token.pos;
        let expr = self.conditional_expression()?;
        let expr = self.integer_operand(expr, what);
        let Some(scalar) = self.type_of(expr).as_scalar() else { return Ok(None) };
        let bits = Evaluator::new(&self.tree, &self.types).scalar(expr);
        if bits.is_none() {
            self.error(first.to(self.previous), format!("{what} must be a constant"));
        }
        Ok(bits.map(|bits| arithmetic::integer_value(scalar, bits)))
    }
}
