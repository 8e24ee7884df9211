//! Source text, and the positions that lead back to it.

/// Where a token came from, with its chain of macros and includes. The IR carries the number as its location.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pos(pub u32);

impl Pos {
    pub const NONE: Self = Self(0);

    /// The span from this token to the token at `last`.
    pub fn to(self, last: Pos) -> Span {
        Span { first: self, last }
    }
}

/// A run of tokens, from the first to the last inclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub first: Pos,
    pub last: Pos,
}

impl From<Pos> for Span {
    fn from(pos: Pos) -> Self {
        pos.to(pos)
    }
}

/// A position as people count it: lines and columns from 1, after `#line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

#[derive(Default)]
pub struct Sources {
    pub(crate) text: Vec<u8>,
}

impl Sources {
    /// Where `pos` is in a file. For a token from a macro, that is where the outermost macro was used.
    pub fn place(&self, _pos: Pos) -> Option<Place<'_>> {
        None
    }
}
