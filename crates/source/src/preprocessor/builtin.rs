//! The macros whose values the preprocessor computes.

use super::{Dialect, Preprocessor, Query};
use crate::literal::quote;
use crate::{Token, TokenKind};

#[derive(Clone, Copy)]
pub(super) enum Builtin {
    File,
    FileName,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Pragma,
    HasInclude {
        next: bool,
    },
    /// `None` asks about something that no language here has.
    Has(Option<Query>),
}

impl Builtin {
    #[inline]
    pub fn named(name: &str, dialect: Dialect) -> Option<Self> {
        Some(match name.strip_prefix('_')? {
            "_FILE__" => Self::File,
            "_LINE__" => Self::Line,
            _ if dialect == Dialect::Glsl => return None,
            "_FILE_NAME__" => Self::FileName,
            "_COUNTER__" => Self::Counter,
            "_INCLUDE_LEVEL__" => Self::IncludeLevel,
            "_DATE__" => Self::Date,
            "_TIME__" => Self::Time,
            "Pragma" => Self::Pragma,
            "_has_include" => Self::HasInclude { next: false },
            "_has_include_next" => Self::HasInclude { next: true },
            "_has_attribute" => Self::Has(Some(Query::Attribute)),
            "_has_builtin" => Self::Has(Some(Query::Builtin)),
            "_has_feature" | "_has_extension" => Self::Has(Some(Query::Feature)),
            "_has_c_attribute" | "_has_cpp_attribute" | "_has_declspec_attribute" | "_has_warning" => Self::Has(None),
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    /// As [`expand`](Self::expand).
    #[cold]
    pub(super) fn expand_builtin(&mut self, builtin: Builtin, token: Token) -> Option<Token> {
        let number = |value: usize| (TokenKind::Number, value.to_string());
        let string = |text: &str| (TokenKind::String, quote(text));
        let place = || self.context.sources.place(token.pos);
        let (kind, spelling) = match builtin {
            Builtin::File if self.dialect == Dialect::Glsl => number(self.source_string_number as usize),
            Builtin::File => string(place().map_or("", |place| place.file)),
            Builtin::FileName => string(place().and_then(|place| place.file.rsplit(['/', '\\']).next()).unwrap_or("")),
            Builtin::Line => number(place().map_or(0, |place| place.line as usize)),
            Builtin::IncludeLevel => number(self.stream.suspended.len()),
            Builtin::Counter => {
                self.counter += 1;
                number(self.counter as usize - 1)
            }
            // The same source gives the same module on every day.
            Builtin::Date => string("Jan  1 1970"),
            Builtin::Time => string("00:00:00"),
            // In an argument it waits for the rescan, since the argument may be dropped or repeated.
            Builtin::Pragma if self.nesting > 0 || self.stream.in_directive => return Some(token),
            Builtin::Pragma => {
                self.pragma_operator(token);
                return None;
            }
            Builtin::HasInclude { next } => number(self.has_include(token, next).into()),
            Builtin::Has(query) => number(self.has(token, query).into()),
        };
        self.spend(spelling.len(), token.pos);
        Some(self.make_token(kind, spelling.as_bytes(), token))
    }

    /// Reads the unexpanded tokens in parentheses after `operator`.
    pub(super) fn operand(&mut self, operator: Token) -> Option<Vec<Token>> {
        let (mut tokens, mut depth) = (Vec::new(), usize::from(self.take_left_paren()));
        while depth > 0 {
            let token = self.next_raw();
            match token.kind {
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen if depth == 1 => return Some(tokens),
                TokenKind::RightParen => depth -= 1,
                TokenKind::End => {
                    self.restore_end(token);
                    break;
                }
                _ => {}
            }
            tokens.push(token);
        }
        self.error(operator.pos, format!("{} needs an operand in parentheses", self.context.describe(operator)));
        None
    }

    fn has(&mut self, operator: Token, query: Option<Query>) -> bool {
        let (Some([operand]), Some(query)) =
            (self.operand(operator).as_deref().and_then(<[_]>::as_array).copied(), query)
        else {
            return false;
        };
        let Some(name) = operand.name().map(|name| self.context.names.text(name)) else { return false };
        let bare = name.strip_prefix("__").and_then(|name| name.strip_suffix("__"));
        self.language.has(query, bare.filter(|_| query != Query::Builtin).unwrap_or(name))
    }

    fn has_include(&mut self, operator: Token, next: bool) -> bool {
        if !self.stream.in_directive {
            self.error(operator.pos, format!("{} can stand only in `#if`", self.context.describe(operator)));
            return false;
        }
        let Some(mut tokens) = self.operand(operator) else { return false };
        if tokens.first().is_some_and(|token| token.kind == TokenKind::Identifier) {
            tokens = self.expand_list(&tokens, operator.pos);
        }
        self.header_from_tokens(&tokens, operator.pos).is_some_and(|header| self.header_exists(&header, next))
    }
}
