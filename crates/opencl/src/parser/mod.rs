//! Parses and checks OpenCL C in one pass, by recursive descent, into the typed [`Tree`].
//!
//! A syntax error abandons the statement or declaration, and parsing resumes after it. Any other error gives an
//! expression or a declaration of the error type, which silences the errors that would follow from it.

mod annotations;
mod attributes;
mod calls;
mod conversions;
mod declarations;
mod declarators;
mod expressions;
mod functions;
mod gnu_builtins;
mod initializers;
mod literals;
mod lvalues;
mod old_style;
mod operators;
mod pragmas;
mod records;
mod scope;
mod specifiers;
mod statements;

pub(crate) use attributes::is_known_attribute;
pub(crate) use gnu_builtins::is_gnu_builtin;
use tephrite_ir::Hint;
use tephrite_source::{Context, Diagnostic, Name, Pos, Preprocessor, Span, Token, TokenKind, Warning};

use crate::overloads::Overloads;
use crate::tree::{ExprId, ExprKind, FunctionId, List, Tree};
use crate::types::{MAX_TYPES, Type, Types};
use crate::{Options, Version, keywords as kw};

/// How deep expressions, statements, declarators and initializers may nest, all counted together.
const MAX_NESTING: u32 = 500;

/// A syntax error, which has been reported.
pub(crate) struct Abandoned;

type Parsed<T> = Result<T, Abandoned>;

/// What the units of a program share.
pub(crate) struct Program {
    pub types: Types,
    pub tree: Tree,
    pub overloads: Overloads,
}

impl Program {
    pub fn new(options: &Options) -> Program {
        Program { types: Types::new(options.wide_pointers), tree: Tree::default(), overloads: Overloads::default() }
    }
}

pub(crate) struct Parser<'a> {
    preprocessor: Preprocessor<'a>,
    pub types: Types,
    pub tree: Tree,
    pub overloads: Overloads,
    /// The user's options. Library text sets some of them aside.
    options: &'a Options,
    in_library: bool,
    token: Token,
    previous: Pos,
    /// Tokens that come before the preprocessor's, last first.
    queue: Vec<Token>,
    scopes: scope::Scopes,
    function: functions::FunctionState,
    nesting: u32,
    open_braces: u32,
    /// Not 0 in code that never runs, like the operand of `sizeof`, where warnings about values would be noise.
    unevaluated: u32,
    /// Whether this is in the operand of `&`, where the element after an array's last may be named.
    under_address_of: bool,
    contracts: bool,
    /// What a pragma or an attribute says of the next loop.
    loop_hint: Hint,
    packing: pragmas::Packing,
    /// For [`Options::unrounded_constants`]: where each such constant is, and its bits as a `double`.
    unrounded: rustc_hash::FxHashMap<u32, (Pos, u64)>,
    /// The items of the lists that are being read.
    scratch: Vec<u32>,
}

impl<'a> Parser<'a> {
    /// Adds a unit to the program.
    pub fn parse(preprocessor: Preprocessor<'a>, program: Program, options: &'a Options) -> Self {
        let mut parser = Parser {
            preprocessor,
            types: program.types,
            tree: program.tree,
            overloads: program.overloads,
            options,
            in_library: false,
            token: Token::synthetic(TokenKind::End, Pos::NONE),
            previous: Pos::NONE,
            queue: Vec::new(),
            scopes: Default::default(),
            function: Default::default(),
            nesting: 0,
            open_braces: 0,
            unevaluated: 0,
            under_address_of: false,
            contracts: true,
            loop_hint: Hint::None,
            packing: Default::default(),
            unrounded: Default::default(),
            scratch: Vec::new(),
        };
        parser.translation_unit();
        parser
    }

    pub fn into_program(self) -> Program {
        Program { types: self.types, tree: self.tree, overloads: self.overloads }
    }

    pub fn context(&mut self) -> &mut Context {
        self.preprocessor.context
    }

    /// The program so far and its context, for lowering.
    pub fn parts(&mut self) -> (&Tree, &mut Types, &mut Overloads, &mut Context) {
        (&self.tree, &mut self.types, &mut self.overloads, self.preprocessor.context)
    }

    /// translation-unit: external-declaration*
    fn translation_unit(&mut self) {
        self.advance();
        while !self.at_end() {
            self.recovering(Self::external_declaration);
            if self.types.is_full() {
                let message = format!("the program has more than {MAX_TYPES} types, which is the limit");
                self.preprocessor.context.diagnostics.fatal(self.previous, message);
            }
        }
    }

    /// Parses one definition of the built-in library, after the unit has ended. It sees none of the user's names.
    pub fn library_function(&mut self, text: &str) -> Option<FunctionId> {
        if !self.in_library {
            (self.in_library, self.contracts, self.scopes) = (true, false, Default::default());
        }
        let errors = self.context().diagnostics.error_count();
        let function = FunctionId(self.tree.functions.len() as u32);
        self.preprocessor.library_tokens("<built-in>", text, &mut self.queue);
        self.queue.reverse();
        self.translation_unit();
        // Once there are too many errors, nothing more is parsed.
        let is_parsed = (function.0 as usize) < self.tree.functions.len();
        (is_parsed && self.context().diagnostics.error_count() == errors).then_some(function)
    }

    fn version(&self) -> Version {
        if self.in_library { Version::V3_0 } else { self.options.version }
    }

    fn has_generic_space(&self) -> bool {
        self.in_library || self.options.has_generic_address_space()
    }

    #[inline]
    fn next_token(&mut self) -> Token {
        loop {
            let token = match self.queue.pop() {
                Some(token) => token,
                None => self.preprocessor.next_token(),
            };
            if token.kind != TokenKind::Pragma {
                return token;
            }
            self.pragma(token);
        }
    }

    /// Moves on, and returns the position of the token that was current.
    fn advance(&mut self) -> Pos {
        self.previous = self.token.pos;
        self.token = self.next_token();
        self.previous
    }

    /// The token after the current one.
    fn peek(&mut self) -> Token {
        let token = self.next_token();
        self.queue.push(token);
        token
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    fn at_end(&self) -> bool {
        self.at(TokenKind::End) || self.preprocessor.context.diagnostics.should_stop()
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn eat_word(&mut self, name: Name) -> bool {
        let found = self.token.is(name);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parsed<Pos> {
        if self.at(kind) { Ok(self.advance()) } else { Err(self.missing(kind)) }
    }

    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Abandoned {
        self.expected(&format!("`{}`", kind.text()))
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Abandoned {
        let found = self.preprocessor.context.describe(self.token);
        let pos = if self.at(TokenKind::End) { self.previous } else { self.token.pos };
        self.error(pos, format!("expected {what}, found {found}"));
        Abandoned
    }

    #[inline]
    fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) { Ok(()) } else { self.missing_semicolon() }
    }

    /// The fault is at the end of what came before. If a line ends there, nothing else is likely to be wrong.
    #[cold]
    fn missing_semicolon(&mut self) -> Parsed<()> {
        let context = &self.preprocessor.context;
        let line = |pos| context.sources.place(pos).map(|place| place.line);
        let goes_on = line(self.previous) != line(self.token.pos) || self.at(TokenKind::RightBrace);
        let message = format!("expected `;` after this, found {}", context.describe(self.token));
        self.error(self.previous, message);
        if goes_on { Ok(()) } else { Err(Abandoned) }
    }

    /// An identifier that is not a keyword, if one is current.
    #[inline]
    fn identifier(&self) -> Option<Name> {
        self.token.name().filter(|&name| !kw::is_keyword(name))
    }

    fn expect_identifier(&mut self, what: &str) -> Parsed<(Name, Pos)> {
        match self.identifier() {
            Some(name) => Ok((name, self.advance())),
            None => Err(self.expected(what)),
        }
    }

    fn open_brace(&mut self) -> Parsed<Pos> {
        let pos = self.expect(TokenKind::LeftBrace)?;
        self.open_braces += 1;
        Ok(pos)
    }

    fn close_brace(&mut self, opening: Pos) -> Parsed<Pos> {
        if self.at(TokenKind::End) {
            let diagnostics = &mut self.preprocessor.context.diagnostics;
            diagnostics
                .fatal(self.previous, "expected `}`, found the end of the file")
                .note(opening, "to close this `{`");
            return Err(Abandoned);
        }
        let pos = self.expect(TokenKind::RightBrace)?;
        self.open_braces -= 1;
        Ok(pos)
    }

    /// Counts one more level of nesting. The caller takes it back, unless a syntax error intervenes.
    #[inline]
    fn descend(&mut self) -> Parsed<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING { Err(self.too_deep(self.token.pos)) } else { Ok(()) }
    }

    #[cold]
    fn too_deep(&mut self, pos: Pos) -> Abandoned {
        let message = format!("this is nested more than {MAX_NESTING} levels deep, which is the limit");
        self.preprocessor.context.diagnostics.fatal(pos, message);
        Abandoned
    }

    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.descend()?;
        let result = parse(self)?;
        self.nesting -= 1;
        Ok(result)
    }

    #[inline]
    fn evaluated_if<T>(&mut self, may_run: bool, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.unevaluated += u32::from(!may_run);
        let result = parse(self)?;
        self.unevaluated -= u32::from(!may_run);
        Ok(result)
    }

    /// Parses a statement, a declaration or a member, and after a syntax error skips the rest of it.
    #[inline]
    fn recovering(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<()>) {
        let (nesting, braces, unevaluated, scratch) =
            (self.nesting, self.open_braces, self.unevaluated, self.scratch.len());
        let (depth, mark, is_for) = (self.scopes.depth(), self.function.mark(), self.token.is(kw::FOR));
        if parse(self).is_err() {
            (self.nesting, self.unevaluated) = (nesting, unevaluated);
            self.scratch.truncate(scratch);
            self.scopes.leave_to(depth);
            self.function.rewind(mark);
            self.skip_rest(braces, is_for);
        }
    }

    /// Skips past the next `;` or closed block that is inside just `braces` braces.
    #[cold]
    fn skip_rest(&mut self, braces: u32, mut in_for_header: bool) {
        let mut parentheses = 0;
        while !self.at_end() {
            let kind = self.token.kind;
            match kind {
                TokenKind::RightBrace if self.open_braces == braces && braces > 0 => break,
                TokenKind::RightBrace => self.open_braces = self.open_braces.saturating_sub(1),
                TokenKind::LeftBrace => self.open_braces += 1,
                TokenKind::LeftParen => parentheses += 1,
                TokenKind::RightParen => parentheses -= 1,
                _ => {}
            }
            in_for_header &= parentheses >= 0;
            self.advance();
            let may_end = kind == TokenKind::RightBrace || kind == TokenKind::Semicolon && !in_for_header;
            let goes_on = self.token.is(kw::ELSE)
                || kind == TokenKind::RightBrace && matches!(self.token.kind, TokenKind::Comma | TokenKind::RightParen);
            if may_end && self.open_braces == braces && !goes_on {
                break;
            }
        }
        self.open_braces = braces;
    }

    #[cold]
    fn error(&mut self, span: impl Into<Span>, message: impl Into<String>) -> &mut Diagnostic {
        self.preprocessor.context.diagnostics.error(span.into(), message.into())
    }

    #[cold]
    fn warn(&mut self, warning: Warning, pos: Pos, message: String) {
        if !self.in_library {
            self.preprocessor.context.diagnostics.warn(warning, pos, message);
        }
    }

    /// Reports an error, and gives the expression that stands for it.
    #[cold]
    fn invalid(&mut self, pos: Pos, message: impl Into<String>) -> ExprId {
        self.error(pos, message);
        self.already_invalid(pos)
    }

    #[cold]
    fn already_invalid(&mut self, pos: Pos) -> ExprId {
        self.node(ExprKind::Error, Type::ERROR, pos)
    }

    fn text(&self, name: Name) -> &str {
        self.preprocessor.context.names.text(name)
    }

    fn spell(&self, ty: Type) -> String {
        self.types.spell(ty)
    }

    #[inline]
    fn node(&mut self, kind: ExprKind, ty: Type, pos: Pos) -> ExprId {
        self.tree.add_expression(crate::tree::Expr { kind, ty, pos })
    }

    #[inline]
    fn constant(&mut self, bits: u64, ty: Type, pos: Pos) -> ExprId {
        self.node(ExprKind::constant(bits), ty, pos)
    }

    /// Frees a node that nothing refers to, if it is the latest.
    #[inline]
    fn reclaim(&mut self, expr: ExprId) {
        if expr.0 as usize + 1 == self.tree.expressions.len() {
            self.tree.expressions.pop();
        }
    }

    /// The type of an expression's value, without qualifiers.
    #[inline]
    fn type_of(&self, expr: ExprId) -> Type {
        self.tree[expr].ty.unqualified()
    }

    /// Makes a list of what has been pushed on the scratch stack since it had this length.
    fn take_list(&mut self, start: usize) -> List {
        let list = self.tree.add_list(&self.scratch[start..]);
        self.scratch.truncate(start);
        list
    }
}
