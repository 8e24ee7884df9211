//! Builds a module in any order: each section of the specification's "Logical Layout of a Module" has its own words.

use crate::{GENERATOR, HEADER_WORDS, Id, MAGIC, MAX_INSTRUCTION_WORDS, Version, grammar};
use std::fmt;
use std::ops::{Index, IndexMut};

/// The parts of a module, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Capabilities,
    Extensions,
    /// `OpExtInstImport`.
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    /// `OpString` and `OpSource`.
    Strings,
    /// `OpName` and `OpMemberName`.
    Names,
    /// Decorations.
    Annotations,
    /// Types, constants and variables outside functions.
    Globals,
    /// Functions without a body.
    Declarations,
    Functions,
    /// Non-semantic instructions that refer to functions, such as reflection.
    Trailer,
}

/// An instruction has more words than its first word can count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstructionTooLong {
    pub opcode: u16,
    pub words: usize,
}

impl fmt::Display for InstructionTooLong {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = grammar::OPCODES.name_of(self.opcode.into()).unwrap_or("the instruction");
        write!(formatter, "{name} needs {} words, but SPIR-V allows at most {MAX_INSTRUCTION_WORDS}", self.words)
    }
}

impl std::error::Error for InstructionTooLong {}

/// A run of instructions: a section, or a piece of one that is written apart and appended later.
#[derive(Clone, Debug, Default)]
pub struct Words {
    words: Vec<u32>,
    too_long: Option<InstructionTooLong>,
}

impl Words {
    /// Writes an instruction whose operands are at hand.
    #[inline]
    pub fn instruction(&mut self, opcode: u16, operands: &[u32]) {
        self.begin(opcode).words(operands);
    }

    /// Starts an instruction, which ends when the result is dropped.
    #[inline]
    pub fn begin(&mut self, opcode: u16) -> InstructionWriter<'_> {
        let start = self.words.len();
        self.words.push(opcode.into());
        InstructionWriter { target: self, start }
    }

    /// Moves the instructions of `other` to the end. It keeps its allocation.
    pub fn append(&mut self, other: &mut Words) {
        self.words.append(&mut other.words);
        self.too_long = self.too_long.or(other.too_long.take());
    }

    pub fn reserve(&mut self, words: usize) {
        self.words.reserve(words);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    #[inline]
    pub fn as_slice(&self) -> &[u32] {
        &self.words
    }

    /// For filling in an operand that was not known when its instruction was written.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [u32] {
        &mut self.words
    }
}

/// The instruction being written. Dropping it sets its word count.
pub struct InstructionWriter<'a> {
    target: &'a mut Words,
    start: usize,
}

impl InstructionWriter<'_> {
    #[inline]
    pub fn word(&mut self, word: u32) -> &mut Self {
        self.target.words.push(word);
        self
    }

    #[inline]
    pub fn words(&mut self, words: &[u32]) -> &mut Self {
        self.target.words.extend_from_slice(words);
        self
    }

    /// Adds a literal string. A zero in it, which would end it early, becomes a space.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        let mut text = std::borrow::Cow::Borrowed(text.as_ref());
        if text.contains(&0) {
            text.to_mut().iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
        }
        push_string(&mut self.target.words, &text);
        self
    }
}

impl Drop for InstructionWriter<'_> {
    #[inline]
    fn drop(&mut self) {
        let words = self.target.words.len() - self.start;
        let first = &mut self.target.words[self.start];
        if words > MAX_INSTRUCTION_WORDS {
            self.target.too_long.get_or_insert(InstructionTooLong { opcode: *first as u16, words });
        }
        *first |= (words as u32) << 16;
    }
}

/// Packs a literal string: four bytes to a word, the first lowest, with at least one zero byte at the end.
pub(crate) fn push_string(words: &mut Vec<u32>, text: &[u8]) {
    let (whole, rest) = text.as_chunks();
    words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    words.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
}

/// A module under construction. Index it by [`Section`].
///
/// ```
/// use tephrite_spirv::{Section, Version, Writer, capability, op};
///
/// let mut module = Writer::new();
/// let void = module.id();
/// module[Section::Globals].instruction(op::TypeVoid, &[void]);
/// module[Section::Names].begin(op::Name).word(void).string("void");
/// module[Section::Capabilities].instruction(op::Capability, &[capability::Shader]);
/// assert_eq!(module.finish(Version::V1_3).unwrap().len(), 13);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Writer {
    sections: [Words; Section::Trailer as usize + 1],
    last_id: Id,
}

impl Writer {
    pub fn new() -> Self {
        Self::default()
    }

    /// A fresh id. The first is 1.
    #[inline]
    pub fn id(&mut self) -> Id {
        self.ids(1)
    }

    /// The first of `count` consecutive fresh ids.
    #[inline]
    pub fn ids(&mut self, count: u32) -> Id {
        let first = self.bound();
        self.last_id += count;
        first
    }

    /// One more than the largest id so far.
    #[inline]
    pub fn bound(&self) -> Id {
        self.last_id + 1
    }

    /// Joins the header and the sections.
    pub fn finish(self, version: Version) -> Result<Vec<u32>, InstructionTooLong> {
        let mut module = Vec::with_capacity(HEADER_WORDS + self.sections.iter().map(Words::len).sum::<usize>());
        module.extend([MAGIC, version.word(), GENERATOR, self.bound(), 0]);
        for section in &self.sections {
            if let Some(error) = section.too_long {
                return Err(error);
            }
            module.extend_from_slice(&section.words);
        }
        Ok(module)
    }
}

impl Index<Section> for Writer {
    type Output = Words;

    #[inline]
    fn index(&self, section: Section) -> &Words {
        &self.sections[section as usize]
    }
}

impl IndexMut<Section> for Writer {
    #[inline]
    fn index_mut(&mut self, section: Section) -> &mut Words {
        &mut self.sections[section as usize]
    }
}
