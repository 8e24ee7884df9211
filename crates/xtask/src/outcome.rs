//! Runs a compiler on a program, and validates what it makes. `spirv-val` must be on the path.

use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::manifest::Program;

pub enum Outcome {
    Valid(Vec<u32>),
    Refused(String),
    /// A crash or an invalid module.
    Broken(String),
}

fn command(compiler: &[&str], program: &Program, extra: &[&str], output: &Path) -> Command {
    let mut command = Command::new(compiler[0]);
    command.args(&compiler[1..]).args(&program.flags).args(extra).arg(&program.path).arg("-o").arg(output);
    command
}

pub fn compile(compiler: &[&str], program: &Program, extra: &[&str], output: &Path) -> Result<Outcome> {
    let first_lines = |bytes: &[u8]| String::from_utf8_lossy(bytes).lines().take(2).collect::<Vec<_>>().join(" ");
    let run = command(compiler, program, extra, output).output()?;
    match run.status.code() {
        Some(0) => {}
        Some(1) => return Ok(Outcome::Refused(first_lines(&run.stderr))),
        _ => return Ok(Outcome::Broken(format!("{}: {}", run.status, first_lines(run.stderr.trim_ascii_start())))),
    }
    // GLSL asks for these optional features by its extensions, but a module cannot.
    let features = ["--scalar-block-layout", "--workgroup-scalar-block-layout", "--allow-offset-texture-operand"];
    let check = Command::new("spirv-val").args(["--target-env", "vulkan1.3"]).args(features).arg(output).output()?;
    if !check.status.success() {
        return Ok(Outcome::Broken(first_lines(&check.stderr)));
    }
    Ok(Outcome::Valid(tephrite_spirv::from_bytes(&std::fs::read(output)?)?))
}
