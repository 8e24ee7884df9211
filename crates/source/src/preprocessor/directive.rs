//! Tells directives apart, and carries out the small ones.

use super::{Dialect, GlslProfile, GlslVersion, Preprocessor};
use crate::literal::{Integer, Number, parse_number, parse_string};
use crate::sources::Origin;
use crate::{Pos, Token, TokenKind, Warning, lexer};

const EXTRA_TOKENS: Warning = Warning::on("extra-tokens");
pub(super) const USER_WARNING: Warning = Warning::on("#warnings");

/// What a directive of the `#if` family tests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Test {
    Expression,
    Defined,
    Undefined,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Directive {
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Define,
    Undef,
    Include {
        next: bool,
    },
    Line,
    Pragma,
    Error,
    Warning,
    Version,
    Extension,
    /// `#ident`, which changes nothing.
    Ident,
    /// No name that is known: nothing at all, a line marker's number, or a mistake.
    Other,
}

impl Directive {
    fn named(name: &[u8], dialect: Dialect) -> Self {
        match name {
            b"define" => Self::Define,
            b"if" => Self::If(Test::Expression),
            b"ifdef" => Self::If(Test::Defined),
            b"ifndef" => Self::If(Test::Undefined),
            b"elif" => Self::Elif(Test::Expression),
            b"else" => Self::Else,
            b"endif" => Self::Endif,
            b"undef" => Self::Undef,
            b"include" => Self::Include { next: false },
            b"line" => Self::Line,
            b"pragma" => Self::Pragma,
            b"error" => Self::Error,
            b"warning" => Self::Warning,
            b"version" if dialect == Dialect::Glsl => Self::Version,
            b"extension" if dialect == Dialect::Glsl => Self::Extension,
            _ if dialect == Dialect::Glsl => Self::Other,
            b"elifdef" => Self::Elif(Test::Defined),
            b"elifndef" => Self::Elif(Test::Undefined),
            b"include_next" => Self::Include { next: true },
            b"ident" => Self::Ident,
            _ => Self::Other,
        }
    }
}

impl Preprocessor<'_> {
    /// Carries out the directive whose `#` has been read, and leaves the lexer at the end of its line.
    #[inline(never)]
    pub(super) fn run_directive(&mut self, hash: Pos) {
        if self.context.diagnostics.should_stop() {
            return self.halt();
        }
        self.stream.in_directive = true;
        let (directive, pos) = self.directive_name();
        let (mut for_parser, mut header) = (None, None);
        match directive {
            Directive::If(test) => self.open_conditional(test, hash, pos),
            Directive::Elif(_) | Directive::Else | Directive::Endif => self.end_taken_group(directive, pos),
            Directive::Define => self.define(),
            Directive::Undef => self.undefine(),
            Directive::Include { next } => header = self.header_name(pos).map(|header| (header, next)),
            Directive::Line => self.line_directive(pos),
            Directive::Pragma => for_parser = self.pragma_directive(pos),
            Directive::Error | Directive::Warning => self.user_message(directive, hash),
            Directive::Version => for_parser = self.version_directive(hash, pos),
            Directive::Extension => {
                let tokens = self.rest_of_line(Self::next_raw);
                for_parser = Some(self.directive_token(TokenKind::Extension, &tokens, pos));
            }
            Directive::Ident => {}
            Directive::Other => self.other_directive(pos),
        }
        self.skip_line();
        self.stream.in_directive = false;
        self.stream.pending.extend(for_parser.filter(|_| !self.is_halted));
        if let Some((header, next)) = header {
            self.include(&header, next);
        }
    }

    /// Reads the name after `#`, unless it is unknown. It is not interned, since skipped groups come here too.
    pub(super) fn directive_name(&mut self) -> (Directive, Pos) {
        let text = self.file_text();
        let (start, _) = lexer::skip_space(text, self.stream.reader.cursor, true);
        let mut end = lexer::word_end(text, start);
        let directive = if end > start && text[end] == b'\\' {
            let name;
            (_, end, name) = lexer::scan_spliced(text, start, self.dialect);
            Directive::named(&name, self.dialect)
        } else {
            Directive::named(&text[start..end], self.dialect)
        };
        self.stream.reader.cursor = if directive == Directive::Other { start } else { end };
        (directive, Pos(start as u32))
    }

    /// Drops what is left of the directive.
    pub(super) fn skip_line(&mut self) {
        while !self.stream.pending.is_empty() {
            self.next_raw();
        }
        let (text, cursor) = (self.file_text(), self.stream.reader.cursor);
        if text[cursor] != b'\n' {
            match lexer::line_end(text, cursor, self.dialect) {
                Ok(end) => self.stream.reader.cursor = end,
                Err(comment) => self.unclosed_comment(comment),
            }
        }
    }

    pub(super) fn rest_of_line(&mut self, next: fn(&mut Self) -> Token) -> Vec<Token> {
        let mut tokens = Vec::new();
        self.read_rest(next, &mut tokens);
        tokens
    }

    pub(super) fn expect_line_end(&mut self, directive: &str) {
        let token = self.next_raw();
        if token.kind != TokenKind::End {
            let message = format!("extra tokens after `#{directive}`");
            match self.dialect {
                Dialect::C => self.context.diagnostics.warn(EXTRA_TOKENS, token.pos, message),
                Dialect::Glsl => self.error(token.pos, message),
            };
        }
    }

    /// The one token that stands for a directive which the parser must see.
    pub(super) fn directive_token(&mut self, kind: TokenKind, tokens: &[Token], pos: Pos) -> Token {
        let start = self.directive_tokens.len();
        self.directive_tokens.extend_from_slice(tokens);
        self.directives.push(start..self.directive_tokens.len());
        Token { data: self.directives.len() as u32 - 1, ..Token::synthetic(kind, pos) }
    }

    fn other_directive(&mut self, pos: Pos) {
        let token = self.next_raw();
        match token.kind {
            TokenKind::End => {}
            // `# 12 "file" flags`, as other preprocessors write it.
            TokenKind::Number if self.dialect == Dialect::C => _ = self.c_line(token),
            _ => {
                let name = String::from_utf8_lossy(self.context.spelling(token)).into_owned();
                let help = (name == "version" && self.dialect == Dialect::C).then(|| {
                    "this is read as OpenCL C: give GLSL an extension such as `.frag`, or `-fshader-stage`".into()
                });
                self.error(pos, format!("unknown directive `#{name}`")).help = help;
            }
        }
    }

    fn user_message(&mut self, directive: Directive, hash: Pos) {
        let tokens = self.rest_of_line(Self::next_raw);
        let span = hash.to(tokens.last().map_or(hash, |token| token.pos));
        let text = self.join_spellings(&tokens);
        match directive {
            Directive::Error => self.error(span, format!("#error {text}").trim_end()),
            _ => self.context.diagnostics.warn(USER_WARNING, span, format!("#warning {text}").trim_end()),
        };
    }

    /// The tokens as text, with one space wherever there was any.
    pub(super) fn join_spellings(&self, tokens: &[Token]) -> String {
        let mut text = Vec::new();
        for &token in tokens {
            if token.follows_space() && !text.is_empty() {
                text.push(b' ');
            }
            text.extend_from_slice(self.context.spelling(token));
            if text.len() > crate::limits::MAX_TOKEN_BYTES {
                break;
            }
        }
        String::from_utf8_lossy(&text).into_owned()
    }

    /// The contents of a string token.
    pub(super) fn string_value(&mut self, token: Token) -> Option<String> {
        let mut bytes = Vec::new();
        if token.kind != TokenKind::String {
            self.expected("a string", token);
            return None;
        }
        match parse_string(self.context.spelling(token), &mut bytes) {
            Ok(_) => Some(String::from_utf8_lossy(&bytes).into_owned()),
            Err(message) => {
                self.error(token.pos, message);
                None
            }
        }
    }

    fn line_directive(&mut self, pos: Pos) {
        let done = match self.dialect {
            Dialect::C => {
                let number = self.next_expanded();
                self.c_line(number)
            }
            Dialect::Glsl => self.glsl_line(pos),
        };
        if done.is_some() {
            self.expect_line_end("line");
        }
    }

    /// `line: digits [ string ]`
    fn c_line(&mut self, number: Token) -> Option<()> {
        let line = str::from_utf8(self.context.spelling(number)).ok().and_then(|digits| digits.parse().ok());
        if line.is_none() {
            self.expected("a line number", number);
        }
        let (line, name) = (line?, self.next_expanded());
        let name = if name.kind == TokenKind::End { None } else { Some(self.string_value(name)?) };
        self.renumber_next_line(line, name);
        Some(())
    }

    /// `line: expression [ expression | string ]`
    fn glsl_line(&mut self, pos: Pos) -> Option<()> {
        let first = self.next_expanded();
        let (line, next) = self.evaluate_from(first)?;
        let name = match next.kind {
            TokenKind::End => None,
            // As in an include, a backslash is part of the path.
            TokenKind::String => Some(self.join_spellings(&[next]).trim_matches('"').into()),
            _ => {
                let (number, after) = self.evaluate_from(next)?;
                self.source_string_number = number as u32;
                self.stream.pending.push(after);
                None
            }
        };
        // Before GLSL 3.30, the number is that of the directive's own line.
        let is_own_line = !self.is_essl() && self.glsl_version.is_some_and(|version| version.number < 330);
        let Ok(line) = u32::try_from(line + i64::from(is_own_line)) else {
            self.error(pos, "a line number cannot be negative");
            return None;
        };
        self.renumber_next_line(line, name);
        Some(())
    }

    fn renumber_next_line(&mut self, line: u32, name: Option<String>) {
        if let Ok(end) = lexer::line_end(self.file_text(), self.stream.reader.cursor, self.dialect) {
            self.context.sources.mark_line(self.stream.reader.file, end + 1, line, name);
        }
    }

    pub(super) fn is_essl(&self) -> bool {
        self.glsl_version.is_some_and(|version| version.number == 100 || version.profile == Some(GlslProfile::Es))
    }

    /// `version: number [ "core" | "compatibility" | "es" ]`
    fn version_directive(&mut self, hash: Pos, pos: Pos) -> Option<Token> {
        let reader = self.stream.reader;
        if hash.0 as usize != reader.first_token || self.context.sources.files[reader.file].origin != Origin::Main {
            self.error(hash.to(pos), "`#version` must come first in the shader").help("only comments may precede it");
            if self.glsl_version.is_some() {
                return None;
            }
        }
        let (digits, word) = (self.next_raw(), self.next_raw());
        let number = match parse_number(self.context.spelling(digits)) {
            Ok(Number::Integer(Integer { value: value @ ..10_000, suffix: [], .. })) => value as u32,
            _ => {
                self.expected("a version number", digits);
                return None;
            }
        };
        let profile = match self.context.spelling(word) {
            b"" => None,
            b"core" => Some(GlslProfile::Core),
            b"compatibility" => Some(GlslProfile::Compatibility),
            b"es" => Some(GlslProfile::Es),
            _ => {
                self.expected("`core`, `compatibility` or `es`", word);
                None
            }
        };
        self.expect_line_end("version");
        self.glsl_version = Some(GlslVersion { number, profile });
        Some(self.directive_token(TokenKind::Version, &[digits, word][..1 + usize::from(profile.is_some())], pos))
    }
}
