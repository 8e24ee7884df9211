//! Turns words into the text that `spirv-dis` prints. A first pass checks the module and names its ids, so that
//! the second, which prints, can fail only to write.

mod blocks;
mod names;
mod printer;

use crate::decoder::{Decoder, Unknown};
use crate::{BinaryError, Header, instructions};
use names::Names;
use std::io;

/// The default is that of `spirv-dis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DisassemblyOptions {
    /// Start with the header as comments.
    pub header: bool,
    /// Line up the opcodes.
    pub indent: bool,
    /// Name ids after their `OpName`, type or value instead of their number.
    pub friendly_names: bool,
    /// Indent blocks by their depth in the structured control flow.
    pub nested_indent: bool,
    /// Print blocks in the order of the structured control flow.
    pub reorder_blocks: bool,
    /// End each line with the instruction's byte offset.
    pub offsets: bool,
    /// Add headings, and note the decorations of each result.
    pub comments: bool,
    /// Colour the text for a terminal.
    pub color: bool,
    /// Print an instruction that the grammar does not have as `OpUnknown`, instead of failing.
    pub unknown_opcodes: bool,
}

impl DisassemblyOptions {
    /// The defaults, with each field reversed whose bit is set. The first field has the lowest bit.
    pub fn from_bits(bits: u32) -> Self {
        let bit = |index: u32| bits >> index & 1 == 1;
        Self {
            header: !bit(0),
            indent: !bit(1),
            friendly_names: !bit(2),
            nested_indent: bit(3),
            reorder_blocks: bit(4),
            offsets: bit(5),
            comments: bit(6),
            color: bit(7),
            unknown_opcodes: bit(8),
        }
    }
}

impl Default for DisassemblyOptions {
    fn default() -> Self {
        Self::from_bits(0)
    }
}

/// Disassembles a module. Invalid UTF-8 in its strings is replaced; [`Disassembly`] keeps it.
pub fn disassemble(module: &[u32], options: &DisassemblyOptions) -> Result<String, BinaryError> {
    let text = Disassembly::new(module, options)?.into_bytes();
    Ok(String::from_utf8(text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

/// Gives the text of a line, counted from 1, of the file that an `OpString` names.
pub type SourceLines<'a> = dyn FnMut(&str, u32) -> Option<String> + 'a;

/// A module that has been checked, ready to be printed without holding its text in memory.
pub struct Disassembly<'a> {
    module: &'a [u32],
    header: Header,
    options: DisassemblyOptions,
    decoder: Decoder<'a>,
    names: Names,
    source_lines: Option<&'a mut SourceLines<'a>>,
}

impl<'a> Disassembly<'a> {
    pub fn new(module: &'a [u32], options: &DisassemblyOptions) -> Result<Self, BinaryError> {
        let mut decoder = Decoder::new(module, if options.unknown_opcodes { Unknown::Skip } else { Unknown::Refuse });
        let mut names = Names::new(module);
        for instruction in instructions(module)? {
            let instruction = instruction?;
            if decoder.decode(instruction)?.is_some() && options.friendly_names {
                names.observe(instruction, decoder.result, &decoder.values);
            }
        }
        Ok(Self { module, header: Header::read(module)?, options: *options, decoder, names, source_lines: None })
    }

    /// Prints a comment with the source line in place of each `OpLine`.
    pub fn with_source_lines(self, source_lines: &'a mut SourceLines<'a>) -> Self {
        Self { source_lines: Some(source_lines), ..self }
    }

    /// Writes the text in large pieces, so `output` needs no buffer.
    pub fn write_to(self, output: &mut dyn io::Write) -> io::Result<()> {
        printer::print(self, output)
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let mut text = Vec::with_capacity(self.module.len() * 12);
        self.write_to(&mut text).expect("a vector takes any bytes");
        text
    }
}
