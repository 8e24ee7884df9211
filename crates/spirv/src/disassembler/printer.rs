//! Lays out the lines of a disassembly.

use super::names::Names;
use super::{Disassembly, blocks};
use crate::decoder::Value;
use crate::grammar::{self, Class, Entry};
use crate::number::push_decimal;
use crate::reader::{Instruction, Instructions, string_bytes};
use crate::{HEADER_WORDS, Header, Id, op};
use rustc_hash::FxHashMap;
use std::io::{self, Write};

const OPCODE_COLUMN: usize = 15;
const FIRST_COMMENT_COLUMN: usize = 50;
/// A comment further right than this does not push the next one along.
const LAST_SHARED_COMMENT_COLUMN: usize = 256;
const PIECE_BYTES: usize = 1 << 16;

const BLUE: &[u8] = b"\x1b[34m";
const GREEN: &[u8] = b"\x1b[32m";
const GREY: &[u8] = b"\x1b[1;30m";
const RED: &[u8] = b"\x1b[31m";
const YELLOW: &[u8] = b"\x1b[33m";
const PLAIN: &[u8] = b"\x1b[0m";

/// Text that has not been written out yet.
struct Text {
    bytes: Vec<u8>,
    color: bool,
}

impl Text {
    #[inline]
    fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn spaces(&mut self, count: usize) {
        self.bytes.resize(self.bytes.len() + count, b' ');
    }

    #[inline]
    fn paint(&mut self, color: &[u8]) {
        if self.color {
            self.bytes.extend_from_slice(color);
        }
    }

    #[inline]
    fn value(&mut self, value: Value, names: &Names) {
        match value {
            Value::Id(id) => {
                self.paint(YELLOW);
                self.push("%");
                names.push(id, &mut self.bytes);
            }
            Value::Number(number_type, words) => {
                self.paint(RED);
                number_type.print(words, &mut self.bytes);
                self.paint(PLAIN);
            }
            Value::String(words) => {
                self.push("\"");
                self.paint(GREEN);
                for byte in string_bytes(words) {
                    if matches!(byte, b'"' | b'\\') {
                        self.push("\\");
                    }
                    self.bytes.push(byte);
                }
                self.paint(PLAIN);
                self.push("\"");
            }
            Value::Enumerant(enumerant) => self.push(enumerant.name()),
            Value::Mask(kind, 0) => self.push(kind.table().name_of(0).unwrap_or("!0")),
            Value::Mask(kind, mut mask) => {
                while mask != 0 {
                    let lowest = mask & mask.wrapping_neg();
                    mask ^= lowest;
                    self.push(&kind.name_of(lowest));
                    self.push(if mask == 0 { "" } else { "|" });
                }
            }
            Value::Operation(name) => {
                self.paint(RED);
                self.push(name);
            }
            Value::UnknownOperation(number) => {
                self.paint(RED);
                push_decimal(&mut self.bytes, number.into());
            }
        }
        self.paint(PLAIN);
    }

    /// The bytes from `start` on, less those that set colours.
    fn width_from(&self, start: usize) -> usize {
        let mut pieces = self.bytes[start..].split(|&byte| byte == 0x1b);
        let after_escape =
            |piece: &[u8]| piece.iter().position(|&byte| byte == b'm').map_or(0, |end| piece.len() - end - 1);
        pieces.next().map_or(0, <[u8]>::len) + pieces.map(after_escape).sum::<usize>()
    }
}

struct Printer<'a, 'w> {
    source: Disassembly<'a>,
    output: &'w mut dyn Write,
    text: Text,
    indent: usize,
    /// Where the previous line's comment starts; 0 if it has none.
    comment_column: usize,
    /// The decorations of each id, as its comment shows them.
    decorations: FxHashMap<Id, Vec<u8>>,
    /// The headings that have been printed.
    headings: Vec<&'static str>,
    files: FxHashMap<Id, Instruction<'a>>,
    /// The file and line of the last source comment.
    source_line: Option<(Id, u32)>,
}

pub(super) fn print(source: Disassembly, output: &mut dyn Write) -> io::Result<()> {
    let (module, options) = (source.module, source.options);
    let mut printer = Printer {
        text: Text { bytes: Vec::with_capacity((module.len() * 16).min(PIECE_BYTES * 2)), color: options.color },
        indent: if options.indent { OPCODE_COLUMN } else { 0 },
        source,
        output,
        comment_column: 0,
        decorations: FxHashMap::default(),
        headings: Vec::new(),
        files: FxHashMap::default(),
        source_line: None,
    };
    if options.header {
        printer.header()?;
    }
    let mut body = Vec::new();
    for instruction in Instructions::at(module, HEADER_WORDS).flatten() {
        if options.comments {
            printer.heading(instruction);
        }
        if instruction.opcode == op::FunctionEnd {
            printer.body(&mut body)?;
        }
        if !body.is_empty() || (instruction.opcode == op::Label && (options.nested_indent || options.reorder_blocks)) {
            body.push(instruction);
        } else {
            printer.instruction(instruction, 0)?;
        }
    }
    printer.body(&mut body)?;
    printer.output.write_all(&printer.text.bytes)
}

impl<'a> Printer<'a, '_> {
    fn header(&mut self) -> io::Result<()> {
        let Header { version, generator, bound, schema } = self.source.header;
        let (tool, tool_version) = ((generator >> 16) as u16, generator as u16);
        let tool = grammar::tool_name(tool).map_or_else(|| format!("Unknown({tool})"), str::to_owned);
        writeln!(self.text.bytes, "; SPIR-V\n; Version: {version}\n; Generator: {tool}; {tool_version}")?;
        writeln!(self.text.bytes, "; Bound: {bound}\n; Schema: {schema}")
    }

    fn heading(&mut self, instruction: Instruction) {
        let Some(entry) = grammar::instruction(instruction.opcode) else { return };
        let heading = match entry.class() {
            _ if instruction.opcode == op::Function => "Function ",
            Class::Annotation if instruction.opcode != op::DecorationGroup => "Annotations",
            Class::Debug => "Debug Information",
            _ if entry.declares_type() => "Types, variables and constants",
            _ => return,
        };
        let function = instruction.operands.get(1).filter(|_| instruction.opcode == op::Function);
        if function.is_none() {
            if self.headings.contains(&heading) {
                return;
            }
            self.headings.push(heading);
        }
        self.text.push(if function.is_some() && self.source.options.nested_indent { "\n\n" } else { "\n" });
        self.text.spaces(self.indent);
        self.text.push("; ");
        self.text.push(heading);
        if let Some(&function) = function {
            self.source.names.push(function, &mut self.text.bytes);
        }
        self.text.push("\n");
    }

    /// Prints and clears the blocks of a function.
    fn body(&mut self, body: &mut Vec<Instruction<'a>>) -> io::Result<()> {
        if body.is_empty() {
            return Ok(());
        }
        let options = self.source.options;
        for block in blocks::arrange(body, &mut self.source.decoder, options.reorder_blocks) {
            self.text.push(if options.nested_indent { "\n" } else { "" });
            for (index, &instruction) in block.instructions.iter().enumerate() {
                let depth = block.depth + usize::from(index > 0);
                self.instruction(instruction, if options.nested_indent { 2 * depth } else { 0 })?;
            }
        }
        body.clear();
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, instruction: Instruction<'a>, nesting: usize) -> io::Result<()> {
        if self.text.bytes.len() >= PIECE_BYTES {
            self.output.write_all(&self.text.bytes)?;
            self.text.bytes.clear();
        }
        let start = self.text.bytes.len();
        let Some(entry) = self.source.decoder.revisit(instruction) else { return self.unknown(instruction) };
        if self.source.source_lines.is_some() && self.source_comment(instruction, nesting) {
            return Ok(());
        }
        self.operation(entry, nesting);
        if self.source.options.offsets || self.source.options.comments {
            self.comment(instruction, start)?;
        }
        self.text.push("\n");
        Ok(())
    }

    #[inline]
    fn operation(&mut self, entry: &Entry, nesting: usize) {
        let (text, Disassembly { decoder, names, .. }) = (&mut self.text, &self.source);
        if decoder.result == 0 {
            text.spaces(self.indent + nesting);
        } else {
            text.paint(BLUE);
            let start = text.bytes.len();
            names.push(decoder.result, &mut text.bytes);
            // The name's length is known only now, so it is moved right to make room.
            let length = text.bytes.len() - start;
            let room = self.indent.saturating_sub(length + " = ".len()).max(1);
            text.spaces(room);
            text.bytes.copy_within(start..start + length, start + room);
            text.bytes[start..start + room].fill(b' ');
            text.bytes[start + room - 1] = b'%';
            text.paint(PLAIN);
            text.push(" = ");
            text.spaces(nesting);
        }
        text.push(entry.name());
        for &value in &decoder.values {
            text.push(" ");
            text.value(value, names);
        }
    }

    fn unknown(&mut self, Instruction { opcode, operands, .. }: Instruction) -> io::Result<()> {
        self.comment_column = 0;
        self.text.spaces(self.indent);
        write!(self.text.bytes, "OpUnknown({opcode}, {})", operands.len() + 1)?;
        operands.iter().try_for_each(|word| write!(self.text.bytes, " {word}"))?;
        writeln!(self.text.bytes, "  ; note: ID bound may be incorrect after reassembly")
    }

    /// Ends the line that began at `start` with its offset, id and decorations, as the options ask.
    fn comment(&mut self, instruction: Instruction, start: usize) -> io::Result<()> {
        let Disassembly { decoder, names, options, .. } = &self.source;
        if options.comments && instruction.opcode == op::Decorate {
            let comment = self.decorations.entry(instruction.operands[0]).or_default();
            let mut text = Text { bytes: std::mem::take(comment), color: options.color };
            for (index, &value) in decoder.values[1..].iter().enumerate() {
                text.push(if index > 0 {
                    " "
                } else if text.bytes.is_empty() {
                    ""
                } else {
                    ", "
                });
                text.value(value, names);
            }
            *comment = text.bytes;
        }
        let named_id = (options.comments && instruction.opcode == op::Name).then(|| instruction.operands[0]);
        let decorations = self.decorations.get(&decoder.result);
        if !options.offsets && named_id.is_none() && decorations.is_none() {
            self.comment_column = 0;
            return Ok(());
        }
        let text = &mut self.text;
        let width = text.width_from(start);
        let column = (width + 2).max(self.comment_column).max(FIRST_COMMENT_COLUMN).next_multiple_of(4);
        self.comment_column = column.min(LAST_SHARED_COMMENT_COLUMN);
        text.spaces(column - width);
        text.push("; ");
        if options.offsets {
            text.paint(GREY);
            write!(text.bytes, "{:#010x}", instruction.offset * 4)?;
            text.paint(PLAIN);
            text.push(if named_id.is_some() || decorations.is_some() { ", " } else { "" });
        }
        text.bytes.extend(decorations.into_iter().flatten());
        named_id.map_or(Ok(()), |id| write!(text.bytes, "id %{id}"))
    }

    /// Says whether the instruction is line information, and prints its source line unless that was the last one.
    fn source_comment(&mut self, instruction: Instruction<'a>, nesting: usize) -> bool {
        match (instruction.opcode, instruction.operands) {
            (op::String, &[id, ..]) => drop(self.files.insert(id, instruction)),
            (op::Line, &[file, line, _]) if self.source_line.replace((file, line)) != Some((file, line)) => {
                let file = self.files.get(&file).map(|name| name.string(1)).unwrap_or_default();
                let source = self.source.source_lines.as_mut().and_then(|source_lines| source_lines(&file, line));
                let comment = format!("; {file}:{line}: {}", source.unwrap_or_default().trim());
                self.text.spaces(self.indent + nesting);
                self.text.paint(GREY);
                self.text.push(comment.replace(char::is_control, " ").trim_end());
                self.text.paint(PLAIN);
                self.text.push("\n");
            }
            _ => {}
        }
        matches!(instruction.opcode, op::Line | op::NoLine)
    }
}
