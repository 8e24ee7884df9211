//! Declarations of variables, blocks and functions (GLSL chapters 4 and 6.1).

use tephrite_ir::Hint;
use tephrite_source::{Name, Span, TokenKind};

use super::keywords::{self, Word};
use super::{Parse, Parser};
use crate::check::{Instance, Prototype};
use crate::qualifiers::{Qualifiers, flag};
use crate::tree::{Scope, SpirvId, Statement, Variable};
use crate::types::Type;

impl Parser<'_> {
    /// Any declaration. Those of local variables add to the open list of statements.
    pub(super) fn declaration(&mut self) -> Parse<()> {
        let start = self.token.pos;
        if self.eat(TokenKind::Semicolon) {
            self.require(start, "a `;` outside any declaration", "460");
            return Ok(());
        }
        if self.eat_keyword(keywords::PRECISION) {
            let Word::Precision(precision) = self.word() else {
                return Err(self.expected("`highp`, `mediump` or `lowp`"));
            };
            self.advance();
            let ty = self.type_specifier()?;
            self.declare_default_precision(ty, precision, self.since(start));
            return self.expect(TokenKind::Semicolon);
        }
        let mut instruction = None;
        match (self.word(), self.token.name()) {
            (Word::Keyword, Some(keywords::SPIRV_INSTRUCTION)) => instruction = Some(self.spirv_clause()?),
            (Word::Keyword, Some(keywords::SPIRV_MODE | keywords::SPIRV_MODE_ID)) => {
                let mode = self.spirv_clause()?;
                self.shader.requests.spirv_modes.push(mode);
                self.shader.requests.spirv_requirements.push(mode);
                return self.expect(TokenKind::Semicolon);
            }
            _ => {}
        }
        let hint = self.attributes()?;
        let is_qualified = self.word().is_qualifier();
        let qualifiers = self.qualifiers()?;
        if is_qualified && self.eat(TokenKind::Semicolon) {
            self.declare_defaults(&qualifiers, self.since(start));
            return Ok(());
        }
        if is_qualified && self.word() == Word::Identifier {
            match self.peek().kind {
                TokenKind::LeftBrace => return self.block(qualifiers),
                TokenKind::Semicolon | TokenKind::Comma
                    if !self.at_type() || qualifiers.has(flag::BUFFER_REFERENCE) =>
                {
                    self.separated(|parser| {
                        parser.identifier().map(|(name, span)| parser.requalify(name, &qualifiers, span))
                    })?;
                    return self.expect(TokenKind::Semicolon);
                }
                _ => {}
            }
        }
        let ty = self.type_specifier()?;
        self.declarators(qualifiers, ty, instruction, hint)
    }

    /// What follows a declaration's type: nothing, a function, or (name array_sizes (`=` initializer)? `,`)+ `;`.
    pub(super) fn declarators(
        &mut self,
        mut qualifiers: Qualifiers,
        base: Type,
        instruction: Option<SpirvId>,
        hint: Hint,
    ) -> Parse<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        let (mut name, mut span) = self.identifier()?;
        qualifiers.precision = self.precision_of(base, qualifiers.precision, span);
        if self.at(TokenKind::LeftParen) {
            let parameters = self.parameters()?;
            return self.function(Prototype { name, span, result: base, qualifiers, parameters, instruction, hint });
        }
        self.ensure(instruction.is_none(), span, "`spirv_instruction` declares a function");
        loop {
            self.variable(name, span, base, qualifiers.clone())?;
            if !self.eat(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon);
            }
            (name, span) = self.identifier()?;
        }
    }

    pub(super) fn variable(&mut self, name: Name, span: Span, base: Type, qualifiers: Qualifiers) -> Parse<()> {
        let scope = if self.function.is_some() { Scope::Local } else { Scope::Global };
        let mut variable = Variable::new(Some(name), self.array_sizes(base)?, qualifiers, scope, span);
        let initializer = if self.eat(TokenKind::Equal) { Some(self.initializer(variable.ty)) } else { None };
        // After a syntax error the variable is still declared, so that its uses bring no further errors.
        let (initializer, result) = match initializer.transpose() {
            Ok(initializer) => (initializer, Ok(())),
            Err(stop) => (Some(self.silent_error(span)), Err(stop)),
        };
        if let Some(ty) = initializer.map(|value| self.shader[value].ty).filter(|&ty| ty != Type::ERROR) {
            variable.ty = ty;
        }
        if let Some(local) = self.declare_variable(variable, initializer) {
            let statement = self.shader.add(Statement::Declare(local, initializer));
            self.open_statements.push(statement);
        }
        result
    }

    /// block: name members (name array_sizes)? `;`
    fn block(&mut self, qualifiers: Qualifiers) -> Parse<()> {
        let (name, span) = self.identifier()?;
        let id = self.open_block(name, &qualifiers, span);
        let members = self.members()?;
        let ty = self.close_block(id, qualifiers, members, span);
        let mut instance = Instance { name: None, ty, span };
        if !self.at(TokenKind::Semicolon) {
            let (name, span) = self.identifier()?;
            instance = Instance { name: Some(name), ty: self.array_sizes(ty)?, span };
        }
        self.declare_block_instance(id, instance);
        self.expect(TokenKind::Semicolon)
    }

    /// parameters: `(` (`void` | (qualifiers type_specifier (name array_sizes)? `,`)*) `)`
    fn parameters(&mut self) -> Parse<Vec<Variable>> {
        self.advance();
        let mut parameters = Vec::new();
        if self.word() == Word::Type(Type::VOID) && self.peek().kind == TokenKind::RightParen {
            self.advance();
        } else if !self.at(TokenKind::RightParen) {
            self.separated(|parser| {
                let mut qualifiers = parser.qualifiers()?;
                let start = parser.token.pos;
                let mut ty = parser.type_specifier()?;
                let (mut name, mut span) = (None, parser.since(start));
                qualifiers.precision = parser.precision_of(ty, qualifiers.precision, span);
                if parser.at(TokenKind::Identifier) {
                    (name, span) = parser.identifier().map(|(name, span)| (Some(name), span))?;
                    ty = parser.array_sizes(ty)?;
                }
                parameters.push(Variable::new(name, ty, qualifiers, Scope::Parameter, span));
                Ok(())
            })?;
        }
        self.expect(TokenKind::RightParen).map(|()| parameters)
    }

    /// function: prototype attributes (`;` | compound_statement)
    fn function(&mut self, mut prototype: Prototype) -> Parse<()> {
        let hint = self.attributes()?;
        prototype.hint = if hint == Hint::None { prototype.hint } else { hint };
        let defines = self.at(TokenKind::LeftBrace) && self.function.is_none();
        let id = self.declare_function(prototype, defines);
        if !defines {
            return self.expect(TokenKind::Semicolon);
        }
        self.open_function(id);
        let body = self.statement_list();
        self.close_function(body.as_ref().copied().unwrap_or_default());
        body.map(drop)
    }
}
