//! `tephrite dis`, or `spirv-dis`.

use tephrite::flags::Arguments;
use tephrite::spirv::{self, Disassembly, DisassemblyOptions};

use super::Paths;
use crate::reports::wants_colour;
use crate::{Result, io};

pub const HELP: &str = "\
Disassemble a SPIR-V module, as spirv-dis does.

Usage: tephrite dis [FILE] [-o OUT] [OPTIONS]

FILE is a binary in either byte order, or hexadecimal text. Without it, or with `-`, it reads standard input.

  -o FILE                        The output [standard output]
  --raw-id                       Show numbers in place of friendly names
  --no-header                    Leave out the header's comments
  --no-indent                    Do not line up the opcodes
  --nested-indent                Indent blocks by their depth in the control flow
  --reorder-blocks               Show blocks in the order of the control flow
  --offsets                      Show each instruction's byte offset
  --comment                      Add headings, and note the decorations of each result
  --color                        Use colour, as on a terminal
  --no-color                     Use none
  --handle-unknown-opcodes       Show what the grammar lacks as OpUnknown, instead of failing
";

pub fn run(arguments: Arguments) -> Result {
    let (mut options, mut colour) = (DisassemblyOptions::default(), None);
    let paths = Paths::parse(arguments, &mut |flag, _| {
        match flag {
            "--raw-id" => options.friendly_names = false,
            "--no-header" => options.header = false,
            "--no-indent" => options.indent = false,
            "--nested-indent" => options.nested_indent = true,
            "--reorder-blocks" => options.reorder_blocks = true,
            "--offsets" => options.offsets = true,
            "--comment" => options.comments = true,
            "--color" | "--no-color" => colour = Some(flag == "--color"),
            "--handle-unknown-opcodes" => options.unknown_opcodes = true,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    let output = paths.output_or_stdout();
    options.color = output == "-" && colour.unwrap_or_else(|| wants_colour(&std::io::stdout()));
    let words = spirv::from_bytes(&io::read(&paths.input)?).map_err(|error| paths.fault(error))?;
    let write = |disassembly: Disassembly| {
        let mut disassembly = Some(disassembly);
        io::write_with(output, &mut |file| disassembly.take().map_or(Ok(()), |text| text.write_to(file)))
    };
    match Disassembly::new(&words, &options) {
        Ok(disassembly) => write(disassembly),
        Err(error) => {
            // What comes before the damage helps to find it, but must not replace a file.
            if let ("-", Ok(intact)) = (output, Disassembly::new(&words[..error.offset], &options)) {
                _ = write(intact);
            }
            Err(paths.fault(error))
        }
    }
}
