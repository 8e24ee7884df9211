//! The cost of whole processes, for benchmarks.

use crate::Result;
use std::process::{Command, Stdio};
use wait4::Wait4;

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// User and system time.
    pub milliseconds: f64,
    /// Peak resident memory. Linux counts the launcher's too, so a benchmark must itself stay small.
    pub megabytes: f64,
}

/// Runs a command once, without its output. Fails if the command does.
pub fn once(command: &mut Command) -> Result<Cost> {
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let wait4::ResUse { status, rusage } = child.map_err(|error| format!("{command:?}: {error}"))?.wait4()?;
    if !status.success() {
        return Err(format!("{command:?} failed ({status})").into());
    }
    Ok(Cost { milliseconds: (rusage.utime + rusage.stime).as_secs_f64() * 1e3, megabytes: rusage.maxrss as f64 / 1e6 })
}

/// A command's peak memory in megabytes, for one so small that the launcher's would hide it.
///
/// A spawned child shares the launcher's memory until it starts the program, and is charged for it. A forked one is
/// charged only for the few pages that it copies, and setting its group makes it a forked one. Forking costs the
/// child time, so this run is not one to time.
pub fn peak_megabytes(mut command: Command) -> Result<f64> {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};
    Ok(once(command.gid(tempfile::tempfile()?.metadata()?.gid()))?.megabytes)
}

/// The median cost of each command. They take turns, so that a change in the machine's load touches all alike.
pub fn side_by_side<const N: usize>(mut commands: [Command; N], runs: usize) -> Result<[Cost; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..runs {
        for (command, samples) in commands.iter_mut().zip(&mut samples) {
            samples.push(once(command)?);
        }
    }
    Ok(samples.map(|mut samples| {
        samples.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        samples[runs / 2]
    }))
}

pub fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}
