//! The preprocessor.

mod options;

pub use options::*;

use crate::{Context, Names, Pos, Token, TokenKind};

pub struct Preprocessor<'a> {
    pub context: &'a mut Context,
}

impl<'a> Preprocessor<'a> {
    /// Starts a unit. Units that share a context must have the same vocabulary.
    pub fn new(context: &'a mut Context, _unit: Unit<'a>, language: &'a dyn Language) -> Self {
        context.names = Names::new(language.vocabulary());
        Self { context }
    }

    /// The next token, with macros expanded. After a fatal error, or at the end, it is [`TokenKind::End`].
    pub fn next_token(&mut self) -> Token {
        Token::synthetic(TokenKind::End, Pos::NONE)
    }

    /// The tokens after the directive's name, for a `Pragma`, `Version` or `Extension` token.
    ///
    /// Macros are expanded only in C's `unroll` and `clang loop` pragmas.
    pub fn directive(&self, _token: Token) -> &[Token] {
        &[]
    }

    /// What `#version` said, once its token has been returned.
    pub fn glsl_version(&self) -> Option<GlslVersion> {
        None
    }

    /// Preprocesses the compiler's own text, at any point of the unit, and appends its tokens (without `End`).
    ///
    /// It sees the predefined macros and those of earlier library text. It and the user never see each other's macros.
    pub fn library_tokens(&mut self, _name: &str, _text: &str, _tokens: &mut Vec<Token>) {}
}
