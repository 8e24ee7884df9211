//! Source text for tephrite's front ends: positions, names, diagnostics, literals and the preprocessor.
//!
//! A front end describes itself with a [`Language`], and pulls [`Token`]s from a [`Preprocessor`]. What outlives a
//! translation unit is in the [`Context`], which several units can share. This crate touches no files: includes come
//! through [`Files`].

mod diagnostic;
mod encoding;
mod lexer;
pub mod limits;
pub mod literal;
mod names;
mod preprocessor;
mod report;
mod search;
mod sources;
mod spelling;
mod token;
mod words;

pub use diagnostic::{Diagnostic, Diagnostics, Note, Severity, Warning, WarningOptions};
pub use names::{Name, NameMap, Names};
pub use preprocessor::{
    Dialect, Files, GlslProfile, GlslVersion, Language, MacroOption, NoFiles, Predefined, Preprocessor,
    PreprocessorOptions, Query, Unit,
};
pub use report::{Excerpt, Report, ReportNote};
pub use sources::{Place, Pos, Sources, Span};
pub use spelling::suggestion;
pub use token::{Token, TokenKind};
pub use words::WordTable;

/// What one compilation knows of its source text.
#[derive(Default)]
pub struct Context {
    pub sources: Sources,
    pub names: Names,
    pub diagnostics: Diagnostics,
}

impl Context {
    /// The token as it was written, less any line splices.
    #[inline]
    pub fn spelling(&self, token: Token) -> &[u8] {
        match token.text_range() {
            Some(range) => &self.sources.text[range],
            None => self.names.bytes(Name(token.data)),
        }
    }

    /// The token in words, for a message such as "expected `;`, found ...".
    pub fn describe(&self, token: Token) -> String {
        match token.kind {
            TokenKind::End | TokenKind::Pragma | TokenKind::Version | TokenKind::Extension => token.kind.text().into(),
            _ => format!("`{}`", String::from_utf8_lossy(self.spelling(token))),
        }
    }
}
