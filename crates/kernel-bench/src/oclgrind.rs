//! Times a case under Oclgrind, which interprets a kernel to check its accesses.

use std::fmt::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::Result;
use crate::cases::{Case, Data};

/// How much longer all work-groups take than the first and last alone, on one thread. None for a kernel with an
/// image, which `oclgrind-kernel` cannot pass.
pub fn run_time(case: &Case) -> Result<Option<Duration>> {
    let Some(text) = simulation(case)? else { return Ok(None) };
    let file = std::env::temp_dir().join(format!("tephrite-{}.sim", std::process::id()));
    std::fs::write(&file, text)?;
    let time = |flags: &[&str]| -> Result<Duration> {
        let (mut command, start) = (Command::new("oclgrind-kernel"), Instant::now());
        command.args(["--num-threads", "1"]).args(flags).arg(&file);
        let output = command.output().map_err(|error| format!("cannot start oclgrind-kernel: {error}"))?;
        match output.status.success() && output.stderr.is_empty() {
            true => Ok(start.elapsed()),
            false => Err(format!("Oclgrind failed: {}", String::from_utf8_lossy(&output.stderr)).into()),
        }
    };
    let times = (time(&["--quick"]), time(&[]));
    std::fs::remove_file(&file)?;
    Ok(Some(times.1?.saturating_sub(times.0?)))
}

fn simulation(case: &Case) -> Result<Option<String>> {
    let three = |sizes: &[u32]| [0, 1, 2].map(|axis| sizes.get(axis).unwrap_or(&1).to_string()).join(" ");
    let (global, local) = (three(&case.range.global), three(&case.range.local));
    let mut text = format!("{}\n{}\n{global}\n{local}\n", case.path.display(), case.kernel);
    for argument in &case.arguments {
        match argument {
            Data::Result(_, length) => writeln!(text, "<size={length} uchar fill=0>")?,
            Data::Local(length) => writeln!(text, "<size={length}>")?,
            Data::Buffer(bytes) | Data::Value(bytes) => {
                writeln!(text, "<size={} uint>", bytes.len())?;
                bytes.as_chunks().0.iter().try_for_each(|&word| writeln!(text, "{}", u32::from_le_bytes(word)))?;
            }
            Data::Image(..) => return Ok(None),
        }
    }
    Ok(Some(text))
}
