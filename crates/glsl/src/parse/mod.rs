//! A recursive-descent parser for the grammar of GLSL 4.60, chapter 9, which checks each construct as it reads it.
//!
//! After a syntax error it resumes at the next statement or declaration. After any other error it goes on with a
//! value of the error type, about which nothing more is said.

mod declaration;
mod directive;
mod expression;
mod intrinsics;
pub(crate) mod keywords;
mod qualifier;
mod specifier;
mod statement;

use keywords::Word;
use tephrite_source::{Diagnostic, Name, NameMap, Pos, Preprocessor, Span, Token, TokenKind, Warning};

use crate::check::{Checks, FunctionState, Scopes};
use crate::dialect::Dialect;
use crate::options::{Options, Stage};
use crate::tree::{ExprId, Shader, StatementId};
use crate::type_names;
use crate::types::Type;

/// How deep statements, expressions, initializers and types may nest.
pub(crate) const MAX_NESTING: u32 = 256;

/// A syntax error, already reported.
pub(crate) struct Stop;
pub(crate) type Parse<T> = Result<T, Stop>;

pub(crate) struct Parser<'a> {
    pub preprocessor: Preprocessor<'a>,
    pub options: &'a Options,
    pub shader: Shader,
    pub scopes: Scopes,
    pub checks: Checks,
    /// The function whose body is being read.
    pub function: Option<FunctionState>,
    /// Counts `#extension`s, each of which outdates what is known of words and built-in functions.
    pub generation: u32,
    token: Token,
    ahead: Option<Token>,
    previous: Pos,
    words: NameMap<(u32, Word)>,
    stage: Option<Stage>,
    /// Whether the first token that is not a directive has been read.
    started: bool,
    nesting: u32,
    /// A type that was read as the start of a declaration, and turned out to start a constructor.
    constructor: Option<(Type, Pos)>,
    /// Lists that are still being read, innermost last.
    open_operands: Vec<ExprId>,
    open_statements: Vec<StatementId>,
}

/// translation_unit: external_declaration*
pub(crate) fn shader<'a>(preprocessor: Preprocessor<'a>, options: &'a Options) -> Option<Shader> {
    let errors_before = preprocessor.context.diagnostics.error_count();
    let mut parser = Parser {
        preprocessor,
        options,
        shader: Shader::new(Dialect::bare(0, false, options.stage.unwrap_or(Stage::Vertex))),
        scopes: Scopes::default(),
        checks: Checks::default(),
        function: None,
        generation: 1,
        token: Token::synthetic(TokenKind::End, Pos::NONE),
        ahead: None,
        previous: Pos::NONE,
        words: NameMap::default(),
        stage: options.stage,
        started: false,
        nesting: 0,
        constructor: None,
        open_operands: Vec::new(),
        open_statements: Vec::new(),
    };
    parser.checks.measurer = crate::layout::Measurer::new(options.hlsl_offsets);
    parser.preamble().ok()?;
    while !parser.is_finished() {
        if parser.recovering(Parser::declaration).is_none() && parser.at(TokenKind::RightBrace) {
            parser.advance();
        }
    }
    let is_clean = |parser: &Parser| parser.preprocessor.context.diagnostics.error_count() == errors_before;
    if is_clean(&parser) {
        parser.finish(parser.token.pos.into());
    }
    is_clean(&parser).then_some(parser.shader)
}

impl Parser<'_> {
    pub fn error(&mut self, span: impl Into<Span>, message: impl Into<String>) -> &mut Diagnostic {
        self.preprocessor.context.diagnostics.error(span, message)
    }

    pub fn reject(&mut self, span: impl Into<Span>, message: impl Into<String>) {
        self.error(span, message);
    }

    pub fn warn(&mut self, warning: Warning, span: impl Into<Span>, message: impl Into<String>) {
        self.preprocessor.context.diagnostics.warn(warning, span, message);
    }

    /// Reports `message` unless `holds`, and returns `holds`.
    #[inline]
    pub fn ensure(&mut self, holds: bool, span: impl Into<Span>, message: &str) -> bool {
        if !holds {
            self.error(span, message);
        }
        holds
    }

    /// Reports that the shader's version, extensions or stage lack `feature`, if they do.
    pub fn require(&mut self, span: impl Into<Span>, feature: &str, availability: &str) -> bool {
        let allowed = self.shader.dialect.allows(availability);
        if !allowed {
            let shortfall = self.shader.dialect.shortfall(availability);
            self.error(span, format!("{feature} {shortfall}"));
        }
        allowed
    }

    pub fn text(&self, name: Name) -> &str {
        self.preprocessor.context.names.text(name)
    }

    /// A name in backticks.
    pub fn quoted(&self, name: Name) -> String {
        format!("`{}`", self.text(name))
    }

    /// A type in backticks.
    pub fn spell(&self, ty: Type) -> String {
        format!("`{}`", type_names::spell(&self.shader.types, ty, &|name| self.text(name)))
    }

    pub fn stage(&self) -> Stage {
        self.shader.dialect.stage
    }

    #[inline]
    fn next_token(&mut self) -> Token {
        loop {
            let token = self.preprocessor.next_token();
            match token.kind {
                TokenKind::Pragma | TokenKind::Version | TokenKind::Extension => self.directive(token),
                _ => return token,
            }
        }
    }

    fn advance(&mut self) -> Token {
        let next = self.ahead.take().unwrap_or_else(|| self.next_token());
        self.previous = self.token.pos;
        std::mem::replace(&mut self.token, next)
    }

    /// The token after the current one.
    fn peek(&mut self) -> Token {
        let next = self.ahead.unwrap_or_else(|| self.next_token());
        *self.ahead.insert(next)
    }

    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn eat_keyword(&mut self, keyword: Name) -> bool {
        self.token.is(keyword) && self.word() != Word::Identifier && self.eat(TokenKind::Identifier)
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected_token(kind)) }
    }

    #[cold]
    fn expected_token(&mut self, kind: TokenKind) -> Stop {
        self.expected(&format!("`{}`", kind.text()))
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Stop {
        let found = self.preprocessor.context.describe(self.token);
        let message = match (self.word(), self.token.name().map(|name| self.text(name))) {
            (Word::Reserved, Some("atomic_uint" | "subroutine")) => format!("{found} is not part of GLSL for Vulkan"),
            (Word::Reserved, Some("attribute" | "varying")) => {
                format!("{found} is a reserved word: `in` and `out` have replaced it")
            }
            (Word::Reserved, _) => format!("{found} is a reserved word"),
            _ => format!("expected {what}, found {found}"),
        };
        self.error(self.token.pos, message);
        Stop
    }

    /// From `start` to the last token that was read.
    fn since(&self, start: Pos) -> Span {
        start.to(self.previous)
    }

    /// What the current token is, if it is a word. Anything else counts as a keyword.
    #[inline]
    fn word(&mut self) -> Word {
        let Some(name) = self.token.name() else { return Word::Keyword };
        match self.words.get(name) {
            (generation, word) if generation == self.generation => word,
            _ => self.classify(name),
        }
    }

    fn classify(&mut self, name: Name) -> Word {
        let (word, availability) = keywords::describe(name, self.text(name), &self.shader.dialect);
        let word = if self.shader.dialect.in_version(availability) { word } else { Word::Identifier };
        if word != Word::Identifier && !self.shader.dialect.in_stage(availability) {
            self.require(self.token.pos, &self.quoted(name), availability);
        }
        self.words.set(name, (self.generation, word));
        word
    }

    fn identifier(&mut self) -> Parse<(Name, Span)> {
        match (self.word(), self.token.name()) {
            (Word::Identifier, Some(name)) => Ok((name, self.advance().pos.into())),
            _ => Err(self.expected("a name")),
        }
    }

    /// An identifier or a keyword.
    fn any_word(&mut self) -> Parse<(Name, Span)> {
        let name = self.token.name().ok_or_else(|| self.expected("a name"))?;
        Ok((name, self.advance().pos.into()))
    }

    pub fn too_deep(&mut self, span: impl Into<Span>) -> Stop {
        let message = format!("this is nested deeper than the limit of {MAX_NESTING} levels");
        self.preprocessor.context.diagnostics.fatal(span, message);
        Stop
    }

    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.too_deep(self.token.pos));
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    /// item (`,` item)*
    fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Parse<()>) -> Parse<()> {
        item(self)?;
        while self.eat(TokenKind::Comma) {
            item(self)?;
        }
        Ok(())
    }

    fn is_finished(&self) -> bool {
        self.at(TokenKind::End) || self.preprocessor.context.diagnostics.should_stop()
    }

    /// Parses one statement or declaration. If that fails, skips to where the next one should start.
    #[inline]
    fn recovering<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Option<T> {
        let (operands, statements, scopes) =
            (self.open_operands.len(), self.open_statements.len(), self.scopes.depth());
        let result = parse(self).ok();
        if result.is_none() {
            self.open_operands.truncate(operands);
            self.open_statements.truncate(statements);
            self.constructor = None;
            while self.scopes.depth() > scopes {
                self.scopes.close();
            }
            self.skip_statement();
        }
        result
    }

    fn skip_statement(&mut self) {
        let mut braces = 0;
        while !self.is_finished() && (braces > 0 || !self.at(TokenKind::RightBrace)) {
            match self.advance().kind {
                TokenKind::LeftBrace => braces += 1,
                TokenKind::RightBrace if braces == 1 => return,
                TokenKind::RightBrace => braces -= 1,
                TokenKind::Semicolon if braces == 0 => return,
                _ => {}
            }
        }
    }
}
