//! Statements (GLSL chapter 6).

use rustc_hash::FxHashSet;
use tephrite_ir::Hint;
use tephrite_source::{Name, Span, TokenKind};
use tephrite_spirv::op;

use super::keywords::{self, Word};
use super::{Parse, Parser, Stop};
use crate::check::FunctionState;
use crate::constant;
use crate::qualifiers::{Qualifiers, flag};
use crate::tree::{ExprId, List, Loop, Statement, StatementId};
use crate::types::{Scalar, Type};

impl Parser<'_> {
    fn state(&mut self) -> &mut FunctionState {
        self.function.as_mut().expect("statements are read only in a function")
    }

    fn push(&mut self, statement: Statement) {
        let id = self.shader.add(statement);
        self.open_statements.push(id);
    }

    /// Closes the list of the statements from `first` on.
    fn close_list(&mut self, first: usize) -> List {
        let list = List { start: self.shader.sequences.len() as u32, len: (self.open_statements.len() - first) as u32 };
        self.shader.sequences.extend(self.open_statements.drain(first..));
        list
    }

    /// The statements from `first` on, as one.
    fn close_block_statement(&mut self, first: usize) -> StatementId {
        if self.open_statements.len() == first + 1 {
            return self.open_statements.remove(first);
        }
        let list = self.close_list(first);
        self.shader.add(Statement::Block(list))
    }

    /// `{` item* `}`, in the current scope.
    fn braced(&mut self, mut item: impl FnMut(&mut Self) -> Parse<()>) -> Parse<List> {
        let (opening, first) = (self.token.pos, self.open_statements.len());
        self.expect(TokenKind::LeftBrace)?;
        while !self.eat(TokenKind::RightBrace) {
            if self.is_finished() {
                self.error(self.token.pos, "expected `}`, found the end of the file").note(opening, "the `{` is here");
                return Err(Stop);
            }
            self.recovering(&mut item);
        }
        Ok(self.close_list(first))
    }

    pub(super) fn statement_list(&mut self) -> Parse<List> {
        self.braced(Self::statement)
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.scopes.open();
        let result = parse(self);
        self.scopes.close();
        result
    }

    /// The body of a selection or loop. Its braces, if it has them, open no scope of their own.
    fn body(&mut self, loops: u32) -> Parse<StatementId> {
        let first = self.open_statements.len();
        (self.state().conditions, self.state().loops) = (self.state().conditions + 1, self.state().loops + loops);
        let result = match self.at(TokenKind::LeftBrace) {
            true => self.statement_list().map(|list| self.push(Statement::Block(list))),
            false => self.statement(),
        };
        (self.state().conditions, self.state().loops) = (self.state().conditions - 1, self.state().loops - loops);
        result.map(|()| self.close_block_statement(first))
    }

    fn statement(&mut self) -> Parse<()> {
        self.nested(|parser| {
            parser.state().statement_depth = parser.state().statement_depth.max(parser.nesting);
            let hint = parser.attributes()?;
            let statement = match (parser.word(), parser.token.name()) {
                (Word::Keyword, Some(keywords::IF)) => parser.if_statement(hint)?,
                (Word::Keyword, Some(keywords::SWITCH)) => parser.switch_statement(hint)?,
                (Word::Keyword, Some(keywords::FOR)) => parser.scoped(|parser| parser.for_statement(hint))?,
                (Word::Keyword, Some(keywords::WHILE)) => parser.scoped(|parser| parser.while_statement(hint))?,
                (Word::Keyword, Some(keywords::DO)) => parser.do_statement(hint)?,
                (Word::Keyword, Some(keywords::PRECISION)) => return parser.declaration(),
                (Word::Keyword, Some(name)) if !matches!(name, keywords::TRUE | keywords::FALSE) => {
                    parser.jump(name)?
                }
                _ if parser.at(TokenKind::LeftBrace) => Statement::Block(parser.scoped(Self::statement_list)?),
                _ => return parser.simple_statement(),
            };
            parser.push(statement);
            Ok(())
        })
    }

    /// Reads the qualifiers and type of a declaration, if one starts here rather than an expression.
    fn declaration_start(&mut self) -> Parse<Option<Type>> {
        let is_declaration = self.at_type() || (self.word() == Word::Identifier && self.peek().name().is_some());
        if !is_declaration {
            return Ok(None);
        }
        let start = self.token.pos;
        let ty = self.type_specifier()?;
        self.constructor = self.at(TokenKind::LeftParen).then_some((ty, start));
        Ok(self.constructor.is_none().then_some(ty))
    }

    fn at_qualified_declaration(&mut self) -> bool {
        match self.word() {
            Word::Flag(bit) if 1 << bit == flag::NONUNIFORM => self.peek().kind != TokenKind::LeftParen,
            word => word.is_qualifier(),
        }
    }

    /// simple_statement: declaration | expression? `;`
    fn simple_statement(&mut self) -> Parse<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if self.at_qualified_declaration() {
            return self.declaration();
        }
        if let Some(ty) = self.declaration_start()? {
            return self.declarators(Qualifiers::default(), ty, None, Hint::None);
        }
        let expression = self.expression()?;
        self.check_discarded(expression);
        self.push(Statement::Expr(expression));
        self.expect(TokenKind::Semicolon)
    }

    /// `(` expression `)`
    fn parenthesized(&mut self) -> Parse<ExprId> {
        self.expect(TokenKind::LeftParen)?;
        let inner = self.expression()?;
        self.expect(TokenKind::RightParen).map(|()| inner)
    }

    /// if_statement: `if` `(` expression `)` statement (`else` statement)?
    fn if_statement(&mut self, hint: Hint) -> Parse<Statement> {
        let mut arms = smallvec::SmallVec::<[(ExprId, StatementId); 4]>::new();
        let mut otherwise = None;
        while self.eat_keyword(keywords::IF) {
            let condition = self.parenthesized()?;
            arms.push((self.check_condition(condition), self.scoped(|parser| parser.body(0))?));
            if !self.eat_keyword(keywords::ELSE) {
                break;
            }
            if !self.token.is(keywords::IF) {
                otherwise = Some(self.scoped(|parser| parser.body(0))?);
                break;
            }
        }
        for &(condition, then) in arms[1..].iter().rev() {
            otherwise = Some(self.shader.add(Statement::If { condition, then, otherwise, hint: Hint::None }));
        }
        Ok(Statement::If { condition: arms[0].0, then: arms[0].1, otherwise, hint })
    }

    /// switch_statement: `switch` `(` expression `)` `{` (label | statement)* `}`
    fn switch_statement(&mut self, hint: Hint) -> Parse<Statement> {
        self.advance();
        let selector = self.parenthesized()?;
        let (ty, span) = (self.shader[selector].ty, self.shader[selector].span);
        self.ensure(ty.is_integer_scalar() || ty == Type::ERROR, span, "`switch` needs an integer");
        let mut labels = FxHashSet::default();
        (self.state().conditions, self.state().switches) = (self.state().conditions + 1, self.state().switches + 1);
        let body = self.scoped(|parser| {
            parser.braced(|parser| {
                if matches!(parser.token.name(), Some(keywords::CASE | keywords::DEFAULT)) {
                    return parser.label(ty.as_scalar().unwrap_or(Scalar::I32), &mut labels);
                }
                parser.ensure(!labels.is_empty(), parser.token.pos, "a `switch` must start with a label");
                parser.statement()
            })
        });
        (self.state().conditions, self.state().switches) = (self.state().conditions - 1, self.state().switches - 1);
        Ok(Statement::Switch { selector, body: body?, hint })
    }

    /// label: (`case` expression | `default`) `:`
    fn label(&mut self, selector: Scalar, labels: &mut FxHashSet<Option<u64>>) -> Parse<()> {
        let start = self.token.pos;
        let mut value = None;
        if self.advance().is(keywords::CASE) {
            let expression = self.expression()?;
            value = Some(constant::wrap(self.constant_integer(expression, "a `case`").ok_or(Stop)? as u64, selector));
        }
        self.ensure(labels.insert(value), self.since(start), "this `switch` already has this label");
        self.state().jumps += 1;
        self.push(Statement::Label(value));
        self.expect(TokenKind::Colon)?;
        // Three versions left this rule out.
        let may_be_last = matches!(self.shader.dialect.version, 310 | 440 | 450);
        self.ensure(
            may_be_last || !self.at(TokenKind::RightBrace),
            self.since(start),
            "a statement must follow the last label",
        );
        Ok(())
    }

    /// condition: expression | qualifiers type name `=` initializer
    fn loop_condition(&mut self) -> Parse<(Option<StatementId>, ExprId)> {
        let declared = match self.at_qualified_declaration() {
            true => Some((self.qualifiers()?, self.type_specifier()?)),
            false => self.declaration_start()?.map(|ty| (Qualifiers::default(), ty)),
        };
        let Some((qualifiers, ty)) = declared else {
            let condition = self.expression()?;
            return Ok((None, self.check_condition(condition)));
        };
        let (first, (name, span)) = (self.open_statements.len(), self.identifier()?);
        if !self.at(TokenKind::Equal) {
            return Err(self.expected("`=`"));
        }
        self.variable(name, span, ty, qualifiers)?;
        let value = self.check_name(name, span);
        Ok((Some(self.close_block_statement(first)), self.check_condition(value)))
    }

    /// while_statement: `while` `(` condition `)` statement
    fn while_statement(&mut self, hint: Hint) -> Parse<Statement> {
        self.advance();
        self.expect(TokenKind::LeftParen)?;
        let (prelude, condition) = self.loop_condition()?;
        self.expect(TokenKind::RightParen)?;
        let body = self.body(1)?;
        Ok(Statement::Loop(Loop { prelude, condition: Some(condition), step: None, body, tests_first: true, hint }))
    }

    /// do_statement: `do` statement `while` `(` expression `)` `;`
    fn do_statement(&mut self, hint: Hint) -> Parse<Statement> {
        self.advance();
        let body = self.scoped(|parser| parser.body(1))?;
        if !self.eat_keyword(keywords::WHILE) {
            return Err(self.expected("`while`"));
        }
        let condition = self.parenthesized()?;
        let condition = Some(self.check_condition(condition));
        self.expect(TokenKind::Semicolon)?;
        Ok(Statement::Loop(Loop { prelude: None, condition, step: None, body, tests_first: false, hint }))
    }

    /// for_statement: `for` `(` simple_statement condition? `;` expression? `)` statement
    fn for_statement(&mut self, hint: Hint) -> Parse<Statement> {
        self.advance();
        self.expect(TokenKind::LeftParen)?;
        let first = self.open_statements.len();
        self.simple_statement()?;
        let (prelude, condition) =
            if self.at(TokenKind::Semicolon) { None } else { Some(self.loop_condition()?) }.unzip();
        self.expect(TokenKind::Semicolon)?;
        let step = if self.at(TokenKind::RightParen) { None } else { Some(self.expression()?) };
        step.inspect(|&step| self.check_discarded(step));
        self.expect(TokenKind::RightParen)?;
        let body = self.body(1)?;
        self.push(Statement::Loop(Loop { prelude: prelude.flatten(), condition, step, body, tests_first: true, hint }));
        Ok(Statement::Block(self.close_list(first)))
    }

    /// jump: (`break` | `continue` | `return` expression? | `discard` | …) `;`
    fn jump(&mut self, keyword: Name) -> Parse<Statement> {
        let span = Span::from(self.token.pos);
        let (in_loop, in_switch) = (self.state().loops > 0, self.state().switches > 0);
        let mut statement = match keyword {
            keywords::BREAK => {
                self.ensure(in_loop || in_switch, span, "`break` must be inside a loop or a `switch`");
                Statement::Break(span)
            }
            keywords::CONTINUE => {
                self.ensure(in_loop, span, "`continue` must be inside a loop");
                Statement::Continue(span)
            }
            keywords::DISCARD => {
                self.require(span, "`discard`", "frag");
                Statement::Discard(span)
            }
            keywords::RETURN => Statement::Return(None, span),
            keywords::DEMOTE => Statement::Demote,
            keywords::TERMINATE_INVOCATION => Statement::Terminate(op::TerminateInvocation),
            keywords::TERMINATE_RAY => Statement::Terminate(op::TerminateRayKHR),
            keywords::IGNORE_INTERSECTION => Statement::Terminate(op::IgnoreIntersectionKHR),
            keywords::CASE | keywords::DEFAULT => {
                self.error(span, "a label must stand directly inside a `switch`");
                return Err(Stop);
            }
            _ => return Err(self.expected("a statement")),
        };
        self.advance();
        self.state().jumps += u32::from(matches!(keyword, keywords::BREAK | keywords::CONTINUE));
        if keyword == keywords::RETURN {
            let value = if self.at(TokenKind::Semicolon) { None } else { Some(self.expression()?) };
            statement = Statement::Return(self.check_return(value, span), span);
        }
        self.expect(TokenKind::Semicolon).map(|()| statement)
    }
}
