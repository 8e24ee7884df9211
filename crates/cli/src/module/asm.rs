//! `tephrite asm`, or `spirv-as`.

use tephrite::Source;
use tephrite::flags::Arguments;
use tephrite::spirv::{self, AssemblyOptions, Version};

use super::Paths;
use crate::{Result, io};

pub const HELP: &str = "\
Assemble SPIR-V text, as spirv-as does.

Usage: tephrite asm [FILE] [-o OUT] [OPTIONS]

Without FILE, or with `-`, it reads standard input.

  -o FILE                        The output, or `-` for standard output [out.spv]
  --preserve-numeric-ids         Let %7 be id 7; names take the numbers that are left
  --target-env ENVIRONMENT       spv1.0 to spv1.6, vulkan1.0 to vulkan1.4, opencl2.2 and so on
                                 [the text's `; Version:` comment, or spv1.6]
";

/// The value of `--target-env`.
pub fn environment(arguments: &mut Arguments) -> Result<Version> {
    Ok(arguments.value_as("an environment such as `vulkan1.2` or `spv1.5`", Version::of_environment)?)
}

pub fn run(arguments: Arguments) -> Result {
    let mut options = AssemblyOptions::default();
    let paths = Paths::parse(arguments, &mut |flag, arguments| {
        match flag {
            "--preserve-numeric-ids" => options.preserve_numeric_ids = true,
            "--target-env" => options.version = Some(environment(arguments)?),
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    let words = tephrite::assemble(Source::new(io::display_name(&paths.input), &io::read(&paths.input)?), &options)?;
    io::write(paths.output.as_deref().unwrap_or("out.spv"), spirv::to_bytes(&words))
}
