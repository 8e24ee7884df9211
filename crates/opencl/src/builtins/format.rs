//! What the build script and the compiler must agree on: the marks in a function's text, and the hash of a name.

/// With a column after it: stands for that word of the row.
pub const VARIABLE: u8 = 1;
/// With a column after it: the text up to the matching [`ELSE`] or [`END_IF`] counts if that condition holds.
pub const IF: u8 = 2;
pub const ELSE: u8 = 3;
pub const END_IF: u8 = 4;
/// The character that stands for column 0 after a mark.
pub const FIRST_COLUMN: u8 = b'!';

/// FNV-1a.
pub fn hash(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
