//! Splits a binary module into its header and instructions, and converts between words and the bytes of files.

use crate::{HEADER_WORDS, MAGIC, Version};
use std::fmt;

/// Why a binary module cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BinaryError {
    /// The offset of the faulty instruction or header word, in words from the start of the module.
    pub offset: usize,
    pub cause: String,
}

impl BinaryError {
    #[cold]
    pub(crate) fn new(offset: usize, cause: impl Into<String>) -> Self {
        Self { offset, cause: cause.into() }
    }
}

impl fmt::Display for BinaryError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "at word {} (byte {:#x}): {}", self.offset, self.offset * 4, self.cause)
    }
}

impl std::error::Error for BinaryError {}

/// The words between the magic number and the first instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub version: Version,
    pub generator: u32,
    pub bound: u32,
    pub schema: u32,
}

impl Header {
    pub fn read(module: &[u32]) -> Result<Self, BinaryError> {
        if let Some(first) = module.first().filter(|&&first| first != MAGIC) {
            let cause = format!("this is not SPIR-V: it starts with {first:#010x} instead of {MAGIC:#010x}");
            return Err(BinaryError::new(0, cause));
        }
        let Some(&[_, version_word, generator, bound, schema]) = module.first_chunk() else {
            return Err(BinaryError::new(
                module.len(),
                format!("the module ends within its {HEADER_WORDS}-word header"),
            ));
        };
        let version = Version::from_word(version_word);
        if version.word() != version_word || !(Version::V1_0..=Version::LATEST).contains(&version) {
            let cause = format!("the version word {version_word:#010x} is not one of 1.0 to {}", Version::LATEST);
            return Err(BinaryError::new(1, cause));
        }
        Ok(Self { version, generator, bound, schema })
    }
}

/// One instruction, not yet checked against the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    pub opcode: u16,
    /// The words after the first, with the result type and the result.
    pub operands: &'a [u32],
    /// The offset of the first word in the module.
    pub offset: usize,
}

impl Instruction<'_> {
    /// The literal string that starts at a word of `operands`, with invalid UTF-8 replaced.
    pub fn string(&self, start: usize) -> String {
        let bytes: Vec<u8> = string_bytes(self.operands.get(start..).unwrap_or_default()).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The offset of the next instruction.
    pub fn end(&self) -> usize {
        self.offset + 1 + self.operands.len()
    }
}

/// The bytes of the literal string that `words` starts with.
pub(crate) fn string_bytes(words: &[u32]) -> impl Iterator<Item = u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
}

/// See [`instructions`]. It ends after the first error.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    module: &'a [u32],
    offset: usize,
}

/// Checks the header, and walks the instructions after it.
pub fn instructions(module: &[u32]) -> Result<Instructions<'_>, BinaryError> {
    Header::read(module).map(|_| Instructions::at(module, HEADER_WORDS))
}

impl<'a> Instructions<'a> {
    pub(crate) fn at(module: &'a [u32], offset: usize) -> Self {
        Self { module, offset }
    }

    #[cold]
    fn bad_length(&mut self, count: usize) -> BinaryError {
        let offset = std::mem::replace(&mut self.offset, self.module.len());
        let left = self.module.len() - offset;
        match count {
            0 => BinaryError::new(offset, "an instruction has a word count of 0"),
            _ => {
                BinaryError::new(offset, format!("an instruction has {count} words, but the module ends after {left}"))
            }
        }
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<Instruction<'a>, BinaryError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.offset;
        let first = *self.module.get(offset)?;
        let count = (first >> 16) as usize;
        let Some(operands) = self.module.get(offset + 1..offset + count) else {
            return Some(Err(self.bad_length(count)));
        };
        self.offset += count;
        Some(Ok(Instruction { opcode: first as u16, operands, offset }))
    }
}

/// The contents of a `.spv` file, little-endian.
pub fn to_bytes(module: &[u32]) -> Vec<u8> {
    module.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

/// The words of a file in either byte order, or of hexadecimal text: words or bytes with `0x` or `x` before each,
/// or bare pairs of digits, with any white space and commas between them.
pub fn from_bytes(bytes: &[u8]) -> Result<Vec<u32>, BinaryError> {
    if is_hexadecimal_text(bytes) {
        return words_in_either_order(&hexadecimal_bytes(bytes)?);
    }
    words_in_either_order(bytes)
}

fn is_separator(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b',' | 0)
}

pub(crate) fn is_hexadecimal_text(bytes: &[u8]) -> bool {
    matches!(bytes.iter().find(|byte| !is_separator(byte)), Some(b'0' | b'x' | b'X'))
}

fn words_in_either_order(bytes: &[u8]) -> Result<Vec<u32>, BinaryError> {
    let (whole, rest) = bytes.as_chunks();
    let mut module: Vec<u32> = whole.iter().map(|&word| u32::from_le_bytes(word)).collect();
    if module.first() == Some(&MAGIC.swap_bytes()) {
        module.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    Header::read(&module)?;
    if !rest.is_empty() {
        return Err(BinaryError::new(whole.len(), format!("the last word has only {} of its 4 bytes", rest.len())));
    }
    Ok(module)
}

fn hexadecimal_bytes(text: &[u8]) -> Result<Vec<u8>, BinaryError> {
    fn after_prefix(token: &[u8]) -> Option<&[u8]> {
        match token {
            [b'0', b'x' | b'X', digits @ ..] | [b'x' | b'X', digits @ ..] => Some(digits),
            _ => None,
        }
    }
    let mut tokens = text.split(is_separator).filter(|token| !token.is_empty()).peekable();
    // The first token is all or part of the magic number, so it shows the form of the others.
    let first_digits = tokens.peek().and_then(|token| after_prefix(token));
    let width = if first_digits.is_some_and(|digits| digits.len() > 2) { 4 } else { 1 };
    let mut bytes = Vec::with_capacity(text.len() / 2);
    for token in tokens {
        let mut push = |digits: &[u8]| {
            let value =
                digits.iter().try_fold(0, |value, &digit| Some(value << 4 | char::from(digit).to_digit(16)?))?;
            bytes.extend_from_slice(&value.to_le_bytes()[..width]);
            Some(())
        };
        let pushed = match first_digits {
            Some(_) => after_prefix(token).filter(|digits| (1..=2 * width).contains(&digits.len())).and_then(push),
            None => token.chunks(2).try_for_each(|pair| if pair.len() == 2 { push(pair) } else { None }),
        };
        if pushed.is_none() {
            let (token, unit) = (token[..token.len().min(24)].escape_ascii(), if width == 4 { "word" } else { "byte" });
            return Err(BinaryError::new(
                bytes.len() / 4,
                format!("`{token}` is not a hexadecimal {unit} like the first"),
            ));
        }
    }
    Ok(bytes)
}
