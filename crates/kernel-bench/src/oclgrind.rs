//! Times a case under Oclgrind, which interprets a kernel to check its accesses.

use std::fmt::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use wait4::Wait4;

use crate::Result;
use crate::cases::{Case, Data};

/// How much more CPU time all work-groups take than the first and last alone. None for a kernel with an
/// image, which `oclgrind-kernel` cannot pass.
pub fn run_time(case: &Case) -> Result<Option<Duration>> {
    let Some(text) = simulation(case)? else { return Ok(None) };
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    let time = |flags: &[&str]| -> Result<Duration> {
        let mut command = Command::new("oclgrind-kernel");
        command.args(["--num-threads", "1"]).args(flags).arg(file.path()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| format!("cannot start oclgrind-kernel: {error}"))?;
        let complaints = std::io::read_to_string(child.stderr.take().ok_or("Oclgrind has no stderr")?)?;
        let used = child.wait4()?;
        match used.status.success() && complaints.is_empty() {
            true => Ok(used.rusage.utime + used.rusage.stime),
            false => Err(format!("Oclgrind failed: {complaints}").into()),
        }
    };
    Ok(Some(time(&[])?.saturating_sub(time(&["--quick"])?)))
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
