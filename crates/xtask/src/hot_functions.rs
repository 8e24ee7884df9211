//! Lists the functions that compilations of real programs run, in the order in which the linker is to place them.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use crate::{Result, manifest, measure, workspace};

const PROGRAMS_PER_MANIFEST: usize = 100;
/// A function that fewer programs run is left out.
const MIN_PROGRAMS: i32 = 2;

pub fn run(arguments: &[String]) -> Result {
    let [tephrite, sources, manifests @ ..] = arguments else {
        return Err("expected the tephrite binary, a folder of sources and their manifests".into());
    };
    let scratch = tempfile::tempdir()?;
    let profile = scratch.path().join("profile");
    // For each function, how many programs in GLSL and in OpenCL C run it.
    let mut counts = BTreeMap::<String, [i32; 2]>::new();
    for manifest in manifests {
        let programs = manifest::read(manifest.as_ref(), sources.as_ref())?;
        for program in programs.iter().step_by(programs.len().div_ceil(PROGRAMS_PER_MANIFEST).max(1)) {
            let mut valgrind = Command::new("valgrind");
            valgrind.args([
                "--tool=callgrind",
                "--demangle=no",
                &format!("--callgrind-out-file={}", profile.display()),
            ]);
            valgrind.args([tephrite, "compile"]).args(&program.flags).arg(program.file(scratch.path())?);
            measure::once(valgrind.arg("-o").arg(scratch.path().join("output.spv")))?;
            for name in functions(&std::fs::read_to_string(&profile)?) {
                counts.entry(name.into()).or_default()[usize::from(program.is_opencl())] += 1;
            }
        }
    }
    let mut hot: Vec<_> = counts.into_iter().filter(|(_, [glsl, opencl])| glsl + opencl >= MIN_PROGRAMS).collect();
    // What both languages use lies between what each uses alone, and the rarest lies outermost.
    hot.sort_by_key(
        |&(_, [glsl, opencl])| if opencl == 0 { (0, glsl) } else { (if glsl == 0 { 2 } else { 1 }, -opencl) },
    );
    let lines: String = hot.into_iter().map(|(name, _)| name + "\n").collect();
    Ok(std::fs::write(workspace().join("crates/cli/hot-functions.txt"), lines)?)
}

/// The Rust symbols in a profile.
fn functions(profile: &str) -> BTreeSet<&str> {
    let symbols = profile.lines().filter(|line| line.trim_start_matches('c').starts_with("fn="));
    let symbols = symbols.filter_map(|line| line.split([' ', '\'']).nth(1));
    symbols.filter(|symbol| ["_R", "_ZN", "tephrite_"].iter().any(|start| symbol.starts_with(start))).collect()
}
