//! Compiles a case with each compiler.

use std::process::Command;

use crate::Result;
use crate::cases::Case;

/// With the default target, and no promise that the arguments are distinct.
pub fn tephrite(case: &Case, flags: &[&str]) -> Result<Vec<u32>> {
    let flags = format!("{} {}", flags.join(" "), case.define.as_deref().unwrap_or_default());
    Ok(tephrite::compile(case.name, std::fs::read(&case.path)?, &tephrite::Options::parse(&flags)?)?.code)
}

pub fn clspv(case: &Case, flags: &[&str]) -> Result<Vec<u32>> {
    let mut command = Command::new("clspv");
    command.args(["-spv-version=1.5", "-w", "-long-vector", "-o", "-"]).args(flags).args(&case.define).arg(&case.path);
    let output = command.output().map_err(|error| format!("cannot start clspv, which must be on the PATH: {error}"))?;
    if !output.status.success() {
        return Err(format!("clspv failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(tephrite::spirv::from_bytes(&output.stdout)?)
}
