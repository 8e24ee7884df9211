//! The independent programs that check our work.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

pub(crate) const SET_UP: &str = "run ./test.sh, or first `eval \"$(tests/tools.sh)\"`";

/// Runs a command on `input`, and returns its output if it succeeds.
pub fn output_of(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.map_err(|error| format!("cannot start {name}: {error}; {SET_UP}"))?;
    let mut pipe = child.stdin.take().expect("the input is piped");
    let output = std::thread::scope(|scope| {
        // A program that stops reading early says why in its status.
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output().map_err(|error| format!("{name}: {error}"))
    })?;
    if !output.status.success() {
        return Err(format!("{name} ({}): {}", output.status, String::from_utf8_lossy(&output.stderr).trim_end()));
    }
    Ok(output.stdout)
}

/// Checks a module with `spirv-val`. The layouts that a device allows are the validation layer's to check.
pub fn validate(words: &[u32]) -> Result<(), String> {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", "vulkan1.3", "--scalar-block-layout", "-"]);
    output_of(&mut command, &tephrite::spirv::to_bytes(words)).map(drop)
}

/// What glslc makes of a file with both lists of flags.
pub fn glslc(path: &Path, flags: &[String], more: &[&str]) -> Result<Vec<u32>, String> {
    let bytes = output_of(Command::new("glslc").args(flags).args(more).args(["-o", "-"]).arg(path), &[])?;
    tephrite::spirv::from_bytes(&bytes).map_err(|error| error.to_string())
}
