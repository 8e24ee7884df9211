//! Statements (C99 6.8).
//!
//! Each function here appends what it parses to the items of the open block.

use tephrite_ir::Hint;
use tephrite_source::{Name, Pos, TokenKind};

use super::conversions::Purpose;
use super::functions::{LabelKey, NamedLabel};
use super::scope::Symbol;
use super::{Abandoned, Parsed, Parser};
use crate::attribute::{Attribute, AttributeKind, find_attribute};
use crate::tree::{Block, Case, ExprId, ExprKind, Jump, Loop, Stmt, StmtId, Switch, VariableId};
use crate::types::{Scalar, Type};
use crate::{arithmetic, keywords as kw};

/// A range of cases with more values than this is tested by comparisons.
const MAX_LISTED_RANGE: u64 = 256;

/// An open loop or `switch`.
#[derive(Default)]
pub(super) struct Breakable {
    /// For a `switch`: the type of its selector.
    selector: Option<Scalar>,
    cases: Vec<Case>,
    has_break: bool,
    has_continue: bool,
    /// The statement expression that it stands in.
    enclosure: Option<usize>,
}

/// Where the items and variables of an open block start.
struct OpenBlock {
    items: usize,
    variables: usize,
    first: StmtId,
}

impl Parser<'_> {
    fn push_statement(&mut self, statement: Stmt) -> StmtId {
        let id = self.tree.add_statement(statement);
        self.function.items.push(id.0);
        id
    }

    fn open_block(&self) -> OpenBlock {
        let (items, variables) = (self.function.items.len(), self.function.variables.len());
        OpenBlock { items, variables, first: self.tree.next_statement() }
    }

    fn close_block(&mut self, open: OpenBlock) -> StmtId {
        let items = self.tree.add_list(&self.function.items[open.items..]);
        let variables = self.tree.add_list(&self.function.variables[open.variables..]);
        self.function.items.truncate(open.items);
        self.function.variables.truncate(open.variables);
        self.tree.add_statement(Stmt::Block(Block { items, variables, first: open.first }))
    }

    /// compound-statement: `{` (declaration | statement)* `}`. Leaves the scope that the caller has entered.
    pub(super) fn block_in_scope(&mut self) -> Parsed<StmtId> {
        let open = self.open_block();
        self.block_items(&mut |_| {})?;
        Ok(self.close_block(open))
    }

    /// Calls `finish` before the scope ends.
    fn block_items(&mut self, finish: &mut dyn FnMut(&mut Self)) -> Parsed<()> {
        // A pragma is read as soon as the token before it is consumed.
        let (contracts, local_labels) = (self.contracts, self.function.local_labels.len());
        let opening = self.open_brace()?;
        self.descend()?;
        while !self.at(TokenKind::RightBrace) && !self.at_end() {
            self.recovering(|this| this.statement(true));
        }
        finish(self);
        self.nesting -= 1;
        self.contracts = contracts;
        self.function.local_labels.truncate(local_labels);
        self.scopes.leave();
        self.close_brace(opening).map(drop)
    }

    fn block(&mut self) -> Parsed<StmtId> {
        self.scopes.enter();
        self.block_in_scope()
    }

    /// The body of an `if`, a loop or a `switch`, as a block.
    fn body(&mut self, condition: Option<ExprId>) -> Parsed<StmtId> {
        let outer = std::mem::replace(&mut self.function.condition, condition);
        let body = if self.at(TokenKind::LeftBrace) {
            self.block()
        } else {
            let open = self.open_block();
            self.nested(|this| this.statement(false)).map(|()| self.close_block(open))
        };
        self.function.condition = outer;
        body
    }

    /// statement: label* (compound | selection | iteration | jump | expression? `;`). In a block, also a declaration.
    fn statement(&mut self, in_block: bool) -> Parsed<()> {
        loop {
            let Some(name) = self.token.name() else { return self.unnamed_statement() };
            if !kw::is_keyword(name) {
                let next = self.peek().kind;
                match self.symbol(name) {
                    _ if next == TokenKind::Colon => self.named_label(name),
                    Symbol::Type(_) => return self.block_declaration(Vec::new(), in_block),
                    Symbol::Undeclared | Symbol::Invalid if next == TokenKind::Identifier => {
                        return self.declaration(Vec::new());
                    }
                    _ => return self.expression_statement(),
                }
            } else {
                match name {
                    kw::IF => return self.if_statement(),
                    kw::FOR => return self.for_statement(),
                    kw::WHILE | kw::DO => return self.while_statement(),
                    kw::SWITCH => return self.switch_statement(),
                    kw::RETURN => return self.return_statement(),
                    kw::BREAK | kw::CONTINUE | kw::GOTO => return self.jump_statement(name),
                    kw::CASE | kw::DEFAULT => self.case_label()?,
                    kw::EXTENSION => _ = self.advance(),
                    kw::LABEL => return self.local_labels(),
                    kw::ASM_SHORT | kw::ASM_GNU => {
                        self.error(self.token.pos, "inline assembly cannot be compiled for Vulkan");
                        return Err(Abandoned);
                    }
                    kw::ATTRIBUTE | kw::ATTRIBUTE_SHORT => {
                        let mut attributes = Vec::new();
                        self.attributes(&mut attributes)?;
                        if self.token.name().is_some_and(kw::starts_declaration) || self.starts_type(self.token) {
                            return self.block_declaration(attributes, in_block);
                        }
                        let hint = find_attribute!(attributes, AttributeKind::Unroll(hint) => hint);
                        if hint.is_some() && !matches!(self.token.name(), Some(kw::FOR | kw::WHILE | kw::DO)) {
                            self.error(self.previous, "`opencl_unroll_hint` can stand only on a loop");
                        }
                        self.loop_hint = hint.unwrap_or(self.loop_hint);
                    }
                    _ if kw::starts_declaration(name) => return self.block_declaration(Vec::new(), in_block),
                    _ => return self.expression_statement(),
                }
            }
            if in_block && self.at(TokenKind::RightBrace) {
                return Ok(());
            }
        }
    }

    fn block_declaration(&mut self, attributes: Vec<Attribute>, in_block: bool) -> Parsed<()> {
        if !in_block {
            self.error(self.token.pos, "a declaration cannot be the body of a statement").help("put it in braces");
        }
        self.declaration(attributes)
    }

    fn unnamed_statement(&mut self) -> Parsed<()> {
        if self.at(TokenKind::LeftBrace) {
            let block = self.block()?;
            self.function.items.push(block.0);
        } else if !self.eat(TokenKind::Semicolon) {
            self.expression_statement()?;
        }
        Ok(())
    }

    fn expression_statement(&mut self) -> Parsed<()> {
        let expr = self.expression()?;
        let expr = self.discarded(expr);
        self.push_statement(Stmt::Expr(expr));
        self.semicolon()
    }

    /// `(` expression `)`
    fn parenthesized_condition(&mut self) -> Parsed<ExprId> {
        self.expect(TokenKind::LeftParen)?;
        let condition = self.expression()?;
        self.expect(TokenKind::RightParen)?;
        Ok(self.condition(condition))
    }

    /// `if` `(` expression `)` statement (`else` `if` `(` expression `)` statement)* (`else` statement)?
    fn if_statement(&mut self) -> Parsed<()> {
        let (start, unevaluated) = (self.scratch.len(), self.unevaluated);
        while self.eat_word(kw::IF) {
            let condition = self.parenthesized_condition()?;
            let known = self.tree.truth(condition);
            let body = self.evaluated_if(known != Some(false), |this| this.body(Some(condition)))?;
            self.unevaluated += u32::from(known == Some(true));
            self.scratch.extend([condition.0, body.0]);
            if !self.eat_word(kw::ELSE) {
                break;
            } else if !self.token.is(kw::IF) {
                let otherwise = self.body(None)?;
                self.scratch.push(otherwise.0);
                break;
            }
        }
        self.unevaluated = unevaluated;
        let arms = self.take_list(start);
        self.push_statement(Stmt::If(arms));
        Ok(())
    }

    /// Takes the loop's keyword, and its hint.
    fn begin_loop(&mut self) -> Hint {
        let hint = std::mem::take(&mut self.loop_hint);
        self.advance();
        hint
    }

    fn breakable_body(&mut self, selector: Option<Scalar>, condition: Option<ExprId>) -> Parsed<(StmtId, Breakable)> {
        self.function.breakables.push(Breakable { selector, enclosure: self.function.enclosure, ..Default::default() });
        let body = self.body(condition)?;
        Ok((body, self.function.breakables.pop().unwrap_or_default()))
    }

    fn loop_body(&mut self, condition: Option<ExprId>, step: Option<ExprId>, hint: Hint) -> Parsed<Loop> {
        let (body, Breakable { has_break, has_continue, .. }) = self.breakable_body(None, condition)?;
        Ok(Loop { condition, step, body, tests_first: true, has_break, has_continue, hint })
    }

    fn end_loop(&mut self, it: Loop) {
        self.function.loop_depth -= 1;
        let id = self.tree.add_loop(it);
        self.push_statement(Stmt::Loop(id));
    }

    /// `while` `(` expression `)` statement | `do` statement `while` `(` expression `)` `;`
    fn while_statement(&mut self) -> Parsed<()> {
        let (is_do, hint) = (self.token.is(kw::DO), self.begin_loop());
        self.function.loop_depth += 1;
        let condition = if is_do { None } else { Some(self.parenthesized_condition()?) };
        let mut it = self.loop_body(condition, None, hint)?;
        if is_do {
            if !self.eat_word(kw::WHILE) {
                return Err(self.expected("`while`"));
            }
            (it.condition, it.tests_first) = (Some(self.parenthesized_condition()?), false);
            self.semicolon()?;
        }
        self.end_loop(it);
        Ok(())
    }

    /// `for` `(` (declaration | expression? `;`) expression? `;` expression? `)` statement
    fn for_statement(&mut self) -> Parsed<()> {
        let (hint, open) = (self.begin_loop(), self.open_block());
        self.expect(TokenKind::LeftParen)?;
        self.scopes.enter();
        let is_misspelt_type = self.identifier().is_some() && self.peek().kind == TokenKind::Identifier;
        if is_misspelt_type || self.starts_type(self.token) || self.token.name().is_some_and(kw::starts_declaration) {
            self.declaration(Vec::new())?;
        } else if !self.eat(TokenKind::Semicolon) {
            self.expression_statement()?;
        }
        self.function.loop_depth += 1;
        let condition = if self.at(TokenKind::Semicolon) { None } else { Some(self.expression()?) };
        let condition = condition.map(|condition| self.condition(condition));
        self.expect(TokenKind::Semicolon)?;
        let step = if self.at(TokenKind::RightParen) { None } else { Some(self.expression()?) };
        let step = step.map(|step| self.discarded(step));
        self.expect(TokenKind::RightParen)?;
        let it = self.loop_body(condition, step, hint)?;
        self.end_loop(it);
        self.scopes.leave();
        let block = self.close_block(open);
        self.function.items.push(block.0);
        Ok(())
    }

    /// `switch` `(` expression `)` statement
    fn switch_statement(&mut self) -> Parsed<()> {
        self.advance();
        self.expect(TokenKind::LeftParen)?;
        let selector = self.expression()?;
        self.expect(TokenKind::RightParen)?;
        let selector = self.integer_operand(selector, "the selector of a `switch`");
        let scalar = self.type_of(selector).as_scalar().map_or(Scalar::Long, Scalar::promoted);
        let selector = self.convert(selector, Type::scalar(scalar));
        let named_labels = self.function.labels.len();
        let (body, Breakable { cases, has_break, .. }) = self.breakable_body(Some(scalar), None)?;
        self.check_distinct(&cases, scalar);
        let Stmt::Block(block) = self.tree[body] else { return Err(Abandoned) };
        let is_simple = |case: &Case| {
            self.tree.list(block.items).binary_search(&case.label.0).is_ok()
                && case.values.is_none_or(|(low, high)| high.wrapping_sub(low) < MAX_LISTED_RANGE)
        };
        let is_regular = self.function.labels.len() == named_labels && cases.iter().all(is_simple);
        if !is_regular {
            let from = self.tree.next_statement();
            self.function.jumps.extend(cases.iter().map(|case| Jump { to: case.label, from }));
        }
        let id = self.tree.add_switch(Switch { selector, body, cases, has_break, is_regular });
        self.push_statement(Stmt::Switch(id));
        Ok(())
    }

    fn check_distinct(&mut self, cases: &[Case], scalar: Scalar) {
        let value = |bits| arithmetic::integer_value(scalar, bits);
        let range = |case: &Case| case.values.map_or((i128::MAX, i128::MAX), |(low, high)| (value(low), value(high)));
        let mut sorted = cases.to_vec();
        sorted.sort_by_key(range);
        for [first, second] in sorted.array_windows() {
            if range(second).0 <= range(first).1 {
                let (earlier, later) = if first.label < second.label { (first, second) } else { (second, first) };
                let what = second.values.map_or("a `default`".into(), |(low, _)| format!("a case for {}", value(low)));
                self.error(later.pos, format!("this `switch` already has {what}")).note(earlier.pos, "the earlier one");
            }
        }
    }

    /// `case` constant-expression (`...` constant-expression)? `:` | `default` `:`
    fn case_label(&mut self) -> Parsed<()> {
        let (is_default, pos) = (self.token.is(kw::DEFAULT), self.advance());
        self.function.branch_count += 1;
        let mut range = Some((0, 0));
        if !is_default {
            let low = self.integer_constant("a `case` label")?;
            let high = if self.eat(TokenKind::Ellipsis) { self.integer_constant("a `case` label")? } else { low };
            range = low.zip(high);
        }
        self.expect(TokenKind::Colon)?;
        let label = self.push_statement(Stmt::Label);
        let enclosure = self.function.enclosure;
        let switch = self.function.breakables.iter_mut().rev().find(|it| it.selector.is_some());
        match switch.filter(|it| it.enclosure == enclosure) {
            Some(Breakable { selector: Some(scalar), cases, .. }) => {
                let value = |number: i128| arithmetic::integer_value(*scalar, arithmetic::wrap(*scalar, number as u64));
                if let Some((low, high)) = range.map(|(low, high)| (value(low), value(high))).filter(|it| it.0 <= it.1)
                {
                    cases.push(Case { label, values: (!is_default).then_some((low as u64, high as u64)), pos });
                }
            }
            _ => _ = self.error(pos, "this label is not in a `switch`"),
        }
        Ok(())
    }

    fn label_key(&self, name: Name) -> LabelKey {
        self.function.local_labels.iter().rev().copied().find(|key| key.0 == name).unwrap_or((name, 0))
    }

    /// identifier `:`
    fn named_label(&mut self, name: Name) {
        let pos = self.advance();
        self.advance();
        let label = NamedLabel { statement: self.push_statement(Stmt::Label), pos, enclosure: self.function.enclosure };
        if let Some(earlier) = self.function.labels.insert(self.label_key(name), label) {
            let message = format!("this function already has a label `{}`", self.text(name));
            self.error(pos, message).note(earlier.pos, "the earlier one");
        }
    }

    /// `__label__` identifier (`,` identifier)* `;`
    fn local_labels(&mut self) -> Parsed<()> {
        self.function.local_label_count += 1;
        loop {
            self.advance();
            let (name, _) = self.expect_identifier("a label")?;
            self.function.local_labels.push((name, self.function.local_label_count));
            if !self.at(TokenKind::Comma) {
                return self.semicolon();
            }
        }
    }

    /// (`break` | `continue` | `goto` identifier) `;`
    fn jump_statement(&mut self, keyword: Name) -> Parsed<()> {
        let pos = self.advance();
        self.function.branch_count += 1;
        let mut targets = self.function.breakables.iter_mut().rev();
        match keyword {
            kw::BREAK => match targets.next() {
                Some(target) => target.has_break = true,
                None => _ = self.error(pos, "`break` is not in a loop or a `switch`"),
            },
            kw::CONTINUE => match targets.find(|target| target.selector.is_none()) {
                Some(target) => target.has_continue = true,
                None => _ = self.error(pos, "`continue` is not in a loop"),
            },
            _ => {
                let (name, pos) = self.expect_identifier("a label")?;
                self.function.gotos.push((self.tree.next_statement(), self.label_key(name), pos));
            }
        }
        // A `goto` replaces its statement once its label is known.
        self.push_statement(if keyword == kw::CONTINUE { Stmt::Continue(pos) } else { Stmt::Break(pos) });
        self.semicolon()
    }

    /// `return` expression? `;`
    fn return_statement(&mut self) -> Parsed<()> {
        let pos = self.advance();
        let signature = self.tree[self.function.id.ok_or(Abandoned)?].signature;
        let result = self.types.signature(signature).result;
        let mut value = if self.at(TokenKind::Semicolon) { None } else { Some(self.expression()?) };
        match value.map(|value| self.rvalue(value)) {
            Some(given) if !result.is_void() => value = Some(self.assigned(given, result, Purpose::Return)),
            Some(given) if !matches!(self.type_of(given), Type::VOID | Type::ERROR) => {
                self.error(pos, "this function returns `void`, so `return` takes no value");
            }
            None if !matches!(result, Type::VOID | Type::ERROR) => {
                self.error(pos, format!("`return` needs a value of type `{}`", self.spell(result)));
            }
            _ => {}
        }
        self.push_statement(Stmt::Return(value, pos));
        self.semicolon()
    }

    /// `(` compound-statement `)`, after the `(`. Its value is that of its last statement.
    pub(super) fn statement_expression(&mut self, pos: Pos) -> Parsed<ExprId> {
        if self.function.id.is_none() {
            self.error(pos, "a statement expression can stand only in a function");
            return Err(Abandoned);
        }
        let (open, index) = (self.open_block(), self.function.statement_expressions.len());
        self.function.statement_expressions.push((open.first, open.first));
        let outer = self.function.enclosure.replace(index);
        let mut last = None;
        self.scopes.enter();
        let parsed = self.block_items(&mut |this| {
            if let Some(&id) = this.function.items[open.items..].last()
                && let Stmt::Expr(expr) = this.tree[StmtId(id)]
            {
                last = Some((StmtId(id), this.rvalue(expr)));
            }
        });
        self.function.enclosure = outer;
        parsed?;
        let block = self.close_block(open);
        self.function.statement_expressions[index].1 = block;
        let (mut ty, mut variable) = (Type::VOID, VariableId::default());
        if let Some((statement, value)) = last.filter(|&(_, value)| !self.type_of(value).is_void()) {
            ty = self.type_of(value);
            variable = self.add_temporary(ty, pos);
            self.tree[statement] = Stmt::Initialize(variable, value);
        }
        self.expect(TokenKind::RightParen)?;
        Ok(self.node(ExprKind::Statements(block, variable), ty, pos))
    }
}
