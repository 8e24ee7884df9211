//! Tokens.

use std::ops::Range;

use crate::{Name, Pos};

macro_rules! token_kinds {
    ($($(#[$attribute:meta])* $kind:ident = $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum TokenKind {
            $($(#[$attribute])* $kind,)*
        }

        impl TokenKind {
            /// A punctuator's spelling, or a description of any other kind.
            pub fn text(self) -> &'static str {
                concat!($($text, "\n"),*).lines().nth(self as usize).unwrap_or("")
            }
        }
    };
}

token_kinds! {
    /// An identifier or a keyword: see [`Token::name`].
    Identifier = "an identifier",
    /// See [`parse_number`](crate::literal::parse_number).
    Number = "a number",
    /// See [`parse_character`](crate::literal::parse_character).
    Character = "a character constant",
    /// See [`parse_string`](crate::literal::parse_string). The parser joins adjacent ones.
    String = "a string",
    LeftParen = "(",
    RightParen = ")",
    LeftBracket = "[",
    RightBracket = "]",
    LeftBrace = "{",
    RightBrace = "}",
    Dot = ".",
    Arrow = "->",
    Ellipsis = "...",
    Comma = ",",
    Semicolon = ";",
    Colon = ":",
    Question = "?",
    Tilde = "~",
    Bang = "!",
    PlusPlus = "++",
    MinusMinus = "--",
    Plus = "+",
    Minus = "-",
    Star = "*",
    Slash = "/",
    Percent = "%",
    ShiftLeft = "<<",
    ShiftRight = ">>",
    Less = "<",
    Greater = ">",
    LessEqual = "<=",
    GreaterEqual = ">=",
    EqualEqual = "==",
    BangEqual = "!=",
    Ampersand = "&",
    Caret = "^",
    Pipe = "|",
    AndAnd = "&&",
    /// Only in GLSL.
    CaretCaret = "^^",
    OrOr = "||",
    Equal = "=",
    PlusEqual = "+=",
    MinusEqual = "-=",
    StarEqual = "*=",
    SlashEqual = "/=",
    PercentEqual = "%=",
    ShiftLeftEqual = "<<=",
    ShiftRightEqual = ">>=",
    AmpersandEqual = "&=",
    CaretEqual = "^=",
    PipeEqual = "|=",
    /// This kind and the later ones need the preprocessor's attention.
    Hash = "#",
    HashHash = "##",
    /// A character that starts no token, or a quote that is not closed. The parser reports it as unexpected.
    Stray = "a stray character",
    /// A whole `#pragma` or `_Pragma`: see [`Preprocessor::directive`](crate::Preprocessor::directive).
    Pragma = "`#pragma`",
    /// GLSL's whole `#version`: see [`Preprocessor::glsl_version`](crate::Preprocessor::glsl_version).
    Version = "`#version`",
    /// GLSL's whole `#extension`: see [`Preprocessor::directive`](crate::Preprocessor::directive).
    Extension = "`#extension`",
    /// The end of the input, returned for ever after.
    End = "the end of the file",
    /// The preprocessor's own bookkeeping. It never reaches a parser.
    #[doc(hidden)]
    Marker = "",
}

impl TokenKind {
    /// How tightly a binary operator binds, in C and in GLSL alike. It is 0 for any other token.
    #[inline]
    pub const fn precedence(self) -> u8 {
        use TokenKind::*;
        match self {
            Comma => 1,
            Question => 2,
            OrOr => 3,
            CaretCaret => 4,
            AndAnd => 5,
            Pipe => 6,
            Caret => 7,
            Ampersand => 8,
            EqualEqual | BangEqual => 9,
            Less | Greater | LessEqual | GreaterEqual => 10,
            ShiftLeft | ShiftRight => 11,
            Plus | Minus => 12,
            Star | Slash | Percent => 13,
            _ => 0,
        }
    }

    /// The operator that a compound assignment applies: `+` for `+=`.
    #[inline]
    pub fn assigned_operator(self) -> Option<TokenKind> {
        use TokenKind::*;
        let operators = [Plus, Minus, Star, Slash, Percent, ShiftLeft, ShiftRight, Ampersand, Caret, Pipe];
        (PlusEqual..=PipeEqual).contains(&self).then(|| operators[self as usize - PlusEqual as usize])
    }
}

/// A token. [`Context::spelling`](crate::Context::spelling) gives its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub(crate) flags: u8,
    /// The length of the spelling at offset `data` of the sources' text. Unused by an identifier, whose `data` is its name.
    pub(crate) length: u16,
    pub(crate) data: u32,
    pub pos: Pos,
}

impl Token {
    pub(crate) const AFTER_SPACE: u8 = 1;
    pub(crate) const STARTS_LINE: u8 = 2;
    /// It named a macro during that macro's own expansion, so it is never expanded.
    pub(crate) const INERT: u8 = 4;
    /// In a macro's body, `##` follows it.
    pub(crate) const PASTES: u8 = 8;

    /// A token that no text stands behind.
    pub const fn synthetic(kind: TokenKind, pos: Pos) -> Self {
        Self { kind, flags: 0, length: 0, data: 0, pos }
    }

    pub const fn identifier(name: Name, pos: Pos) -> Self {
        Self { kind: TokenKind::Identifier, flags: 0, length: 0, data: name.0, pos }
    }

    /// The name of an identifier or keyword.
    #[inline]
    pub fn name(self) -> Option<Name> {
        (self.kind == TokenKind::Identifier).then_some(Name(self.data))
    }

    /// Whether this is the identifier or keyword `name`.
    #[inline]
    pub fn is(self, name: Name) -> bool {
        self.name() == Some(name)
    }

    #[inline]
    pub fn follows_space(self) -> bool {
        self.flags & Self::AFTER_SPACE != 0
    }

    /// Gives this token the spacing of the one that it replaces.
    #[inline]
    pub(crate) fn take_spacing(&mut self, replaced: Token) {
        self.flags = self.flags & !Self::AFTER_SPACE | replaced.flags & Self::AFTER_SPACE;
    }

    #[inline]
    pub(crate) fn text_range(self) -> Option<Range<usize>> {
        let start = self.data as usize;
        (self.kind != TokenKind::Identifier).then(|| start..start + usize::from(self.length))
    }
}

const _: () = assert!(size_of::<Token>() == 12);
