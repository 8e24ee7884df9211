//! The commands that read one SPIR-V module, and the command line that they share.

pub mod asm;
pub mod dis;
pub mod reflect;
pub mod translate;

use std::fmt::Display;

use tephrite::Source;
use tephrite::flags::{Argument, Arguments};

use crate::{Failure, Result, io};

/// One input, which is standard input unless named, and `-o`.
struct Paths {
    input: String,
    output: Option<String>,
}

impl Paths {
    /// `apply_flag` takes the command's own flags, and tells whether it knew one.
    fn parse(
        mut arguments: Arguments,
        apply_flag: &mut dyn FnMut(&str, &mut Arguments) -> Result<bool>,
    ) -> Result<Self> {
        let (mut input, mut output) = (None, None);
        while let Some(argument) = arguments.next_with_joined(&["-o"])? {
            match argument {
                Argument::Operand(path) if input.is_some() => {
                    return Err(Failure::Usage(format!("`{path}` is a second input, but this command takes one")));
                }
                Argument::Operand(path) => input = Some(path),
                Argument::Flag(flag) if flag == "-o" => output = Some(arguments.value()?),
                Argument::Flag(flag) if apply_flag(&flag, &mut arguments)? => {}
                Argument::Flag(_) => return Err(arguments.unknown().into()),
            }
        }
        Ok(Self { input: input.unwrap_or_else(|| "-".into()), output })
    }

    fn output_or_stdout(&self) -> &str {
        self.output.as_deref().unwrap_or("-")
    }

    fn read_module(&self) -> Result<Vec<u32>> {
        Ok(tephrite::read_module(Source::new(io::display_name(&self.input), &io::read(&self.input)?))?)
    }

    /// A fault that was found in the input.
    fn fault(&self, error: impl Display) -> Failure {
        Failure::Input(format!("`{}`, {error}", io::display_name(&self.input)))
    }
}
