//! The bounds on what input can ask of the preprocessor. Passing one is an error that names it.

/// Errors after this many are dropped, and the parser is told to give up.
pub const MAX_ERRORS: usize = 50;
/// Warnings are dropped once there are this many diagnostics.
pub const MAX_WARNINGS: usize = 1000;
/// Bytes of text in one compilation, counting a file each time that it is read.
pub const MAX_SOURCE_BYTES: usize = 1 << 28;
/// Bytes in one token.
pub const MAX_TOKEN_BYTES: usize = u16::MAX as usize;
/// Files that include one another.
pub const MAX_INCLUDE_DEPTH: usize = 200;
/// `#include` directives in one translation unit.
pub const MAX_INCLUDES: usize = 100_000;
/// Parameters of one macro.
pub const MAX_MACRO_PARAMETERS: usize = 1024;
/// Macro calls in the arguments of macro calls, and operators and parentheses in `#if`.
pub const MAX_NESTING: usize = 256;
/// Tokens that macros read and write in one translation unit.
pub const MAX_EXPANDED_TOKENS: usize = 1 << 25;
