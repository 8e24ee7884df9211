//! `tephrite reflect`, and `tephrite clspv-reflection`.

use tephrite::flags::Arguments;
use tephrite::spirv;

use super::{Paths, asm};
use crate::{Result, io};

pub const HELP: &str = "\
Print the interface that a host must set up for a Vulkan module.

Usage: tephrite reflect [FILE] [-o OUT] [--json]

FILE is a SPIR-V binary or assembly, from any compiler. Without it, or with `-`, it reads standard input.

  -o FILE                        The output [standard output]
  --json                         Print JSON instead of tables
";

pub const DESCRIPTOR_MAP_HELP: &str = "\
Print the descriptor map of a module of kernels, as clspv-reflection does.

Usage: tephrite clspv-reflection [FILE] [-o OUT] [OPTIONS]

The module is checked against SPIR-V's grammar, but not validated.

  -o FILE                        The output [standard output]
  -d                             Accepted and ignored
  --target-env ENVIRONMENT       Accepted and ignored
";

pub fn run(arguments: Arguments) -> Result {
    let mut as_json = false;
    let paths = Paths::parse(arguments, &mut |flag, _| {
        as_json |= flag == "--json";
        Ok(flag == "--json")
    })?;
    let reflection = spirv::reflect(&paths.read_module()?).map_err(|error| paths.fault(error))?;
    io::write(paths.output_or_stdout(), if as_json { reflection.to_json() } else { reflection.to_string() })
}

pub fn run_descriptor_map(arguments: Arguments) -> Result {
    let paths = Paths::parse(arguments, &mut |flag, arguments| match flag {
        "--target-env" => asm::environment(arguments).map(|_| true),
        _ => Ok(flag == "-d"),
    })?;
    let map = spirv::reflect::descriptor_map(&paths.read_module()?).map_err(|error| paths.fault(error))?;
    io::write(paths.output_or_stdout(), map)
}
