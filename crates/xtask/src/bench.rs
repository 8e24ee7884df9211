//! The compile benchmark: tephrite beside clspv or glslc, as whole processes, in turns.
//!
//! A program counts only if both compilers give a module that `spirv-val` accepts. A row for each goes to standard
//! output, with tabs, and the summary to standard error.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::Result;
use crate::manifest::{self, Program};
use crate::measure::{self, Cost};

const CLSPV_FLAGS: &str = "-spv-version=1.6 -long-vector -rewrite-packed-structs -module-constants-in-storage-buffer \
                           -enable-printf -w";
/// clspv is given the first of these additions with which it succeeds.
const CLSPV_ATTEMPTS: [&str; 6] = [
    "",
    "-inline-entry-points",
    "-inline-entry-points -arch=spir64 -physical-storage-buffers",
    "-spv-version=1.3",
    "-inline-entry-points -spv-version=1.3",
    "-inline-entry-points -cl-std=CL3.0 -enable-feature-macros=__opencl_c_integer_dot_product_input_4x8bit,\
     __opencl_c_integer_dot_product_input_4x8bit_packed,__opencl_c_subgroups,__opencl_c_generic_address_space",
];
/// clspv never ends on a few programs, and each attempt on them takes this long.
const TIME_LIMIT_SECONDS: &str = "10";

#[derive(Clone, Copy)]
struct Row {
    ours: Cost,
    peer: Cost,
}

pub fn run(arguments: &[String]) -> Result {
    let [tephrite, manifest, sources, flags @ ..] = arguments else {
        return Err("expected the tephrite binary, a manifest and the folder of its sources".into());
    };
    let (mut only, mut every, mut runs, mut batch) = ("", 1, 3, false);
    for flag in flags {
        match flag.split_once('=') {
            Some(("--only", text)) => only = text,
            Some(("--every", count)) => every = count.parse::<usize>()?.max(1),
            Some(("--runs", count)) => runs = count.parse::<usize>()?.max(1),
            None if flag == "--batch" => batch = true,
            _ => return Err(format!("unknown option `{flag}`").into()),
        }
    }
    let programs = manifest::read(manifest.as_ref(), sources.as_ref())?;
    let programs: Vec<_> = programs.into_iter().filter(|program| program.id.contains(only)).step_by(every).collect();
    let scratch = tempfile::tempdir()?;
    if batch {
        in_one_call(tephrite, &programs, scratch.path(), runs)
    } else {
        beside_peer(tephrite, &programs, scratch.path(), runs)
    }
}

fn beside_peer(tephrite: &str, programs: &[Program], scratch: &Path, runs: usize) -> Result {
    println!("id\ttephrite_ms\tpeer_ms\ttime_ratio\ttephrite_mb\tpeer_mb\tmemory_ratio");
    let (mut groups, mut our_failures, mut peer_failures) = (BTreeMap::<&str, Vec<Row>>::new(), 0, 0);
    for program in programs {
        // Each has its own output file, as replacing one takes a time that depends on how it was written.
        let (input, our_output, output) = (program.file(scratch)?, scratch.join("ours.spv"), scratch.join("peer.spv"));
        let line = |tool, before: &str, after: &str| command_line(tool, before, program, after, &input, &output);
        let ours = command_line(tephrite, "compile", program, "", &input, &our_output);
        if !gives_valid_module(&ours, &our_output) {
            println!("{}\tfailed", program.id);
            our_failures += 1;
            continue;
        }
        let attempts = match program.is_opencl() {
            true => CLSPV_ATTEMPTS.map(|extra| line("clspv", CLSPV_FLAGS, extra)).into(),
            false => vec![line("glslc", "", "")],
        };
        let Some(peer) = attempts.into_iter().find(|attempt| gives_valid_module(attempt, &output)) else {
            println!("{}\t\tfailed", program.id);
            peer_failures += 1;
            continue;
        };
        let [mut our_cost, peer] = measure::side_by_side([command(&ours), command(&peer)], runs)?;
        our_cost.megabytes = measure::peak_megabytes(command(&ours))?;
        let row = Row { ours: our_cost, peer };
        println!("{}\t{}", program.id, figures(&[row]).join("\t"));
        [&program.source, "~all"].into_iter().for_each(|name| groups.entry(name).or_default().push(row));
    }
    eprintln!(
        "\nOf {} programs, tephrite fails {our_failures}, and the peer {peer_failures} of the rest.\n",
        programs.len()
    );
    eprintln!("| Geometric means | Programs | CPU ms | Peer | Ratio | MB | Peer | Ratio | Lowest time ratio |");
    eprintln!("| --- {}|", "| ---: ".repeat(8));
    for (name, rows) in &groups {
        let lowest = rows.iter().map(|row| row.peer.milliseconds / row.ours.milliseconds).fold(f64::INFINITY, f64::min);
        eprintln!(
            "| {} | {} | {} | {lowest:.1} |",
            name.trim_start_matches('~'),
            rows.len(),
            figures(rows).join(" | ")
        );
    }
    if our_failures > 0 || groups.is_empty() { Err("some programs could not be measured".into()) } else { Ok(()) }
}

/// The geometric means of our time, the peer's and their ratio, then the same for memory.
fn figures(rows: &[Row]) -> [String; 6] {
    let mean = |value: fn(&Row) -> f64| measure::geometric_mean(rows.iter().map(value));
    let (time, peer_time) = (mean(|row| row.ours.milliseconds), mean(|row| row.peer.milliseconds));
    let (memory, peer_memory) = (mean(|row| row.ours.megabytes), mean(|row| row.peer.megabytes));
    let others = [peer_time, peer_time / time, memory, peer_memory, peer_memory / memory];
    std::array::from_fn(|index| if index == 0 { format!("{time:.2}") } else { format!("{:.1}", others[index - 1]) })
}

fn command_line(tool: &str, before: &str, program: &Program, after: &str, input: &Path, output: &Path) -> Vec<String> {
    let (input, output) = (input.display().to_string(), output.display().to_string());
    let words = [tool].into_iter().chain(before.split_whitespace()).chain(program.flags.iter().map(String::as_str));
    words.chain(after.split_whitespace()).chain([&*input, "-o", &*output]).map(String::from).collect()
}

fn command(line: &[String]) -> Command {
    let mut command = Command::new(&line[0]);
    command.args(&line[1..]);
    command
}

fn gives_valid_module(line: &[String], output: &Path) -> bool {
    _ = std::fs::remove_file(output);
    measure::once(Command::new("timeout").arg(TIME_LIMIT_SECONDS).args(line)).is_ok()
        && measure::once(Command::new("spirv-val").args(["--target-env", "vulkan1.3"]).arg(output)).is_ok()
}

/// Fills a folder with each program's two modules, for RADV to compile. Those of clspv that are there are kept.
pub fn radv(arguments: &[String]) -> Result {
    let [tephrite, manifest, sources, folder, every @ ..] = arguments else {
        return Err("expected the tephrite binary, a manifest, the folder of its sources and one for modules".into());
    };
    let every = every.first().map_or(Ok(1), |count| count.parse::<usize>())?.max(1);
    std::fs::create_dir_all(folder)?;
    for program in manifest::read(manifest.as_ref(), sources.as_ref())?.iter().step_by(every) {
        let input = program.file(folder.as_ref())?;
        let module = |compiler| Path::new(folder).join(format!("{}.{compiler}.spv", program.id.replace('/', "_")));
        let (ours, theirs) = (module("tephrite"), module("clspv"));
        // As clspv does: constant memory is in storage buffers, arguments are taken to be distinct, and dot
        // products are instructions.
        let before = "compile --distinct-arguments --constant-buffer-from 0 --constant-arguments storage \
                      --enable dot-product";
        measure::once(&mut command(&command_line(tephrite, before, program, "", &input, &ours)))?;
        let mut attempts =
            CLSPV_ATTEMPTS.iter().map(|it| command_line("clspv", CLSPV_FLAGS, program, it, &input, &theirs));
        if !theirs.exists() && !attempts.any(|attempt| gives_valid_module(&attempt, &theirs)) {
            std::fs::write(theirs, "")?;
        }
    }
    crate::delegate("tephrite-kernel-bench", "kernels", &["radv".into(), folder.clone()])
}

/// The elapsed time of all the programs in one process, on one thread and on two.
fn in_one_call(tephrite: &str, programs: &[Program], scratch: &Path, runs: usize) -> Result {
    let (batch, mut lines) = (scratch.join("batch"), String::new());
    for (index, program) in programs.iter().enumerate() {
        let (input, output) = (program.file(&scratch.join(index.to_string()))?, scratch.join(format!("{index}.spv")));
        lines +=
            &(shlex::try_join(command_line("-w", "", program, "", &input, &output).iter().map(String::as_str))? + "\n");
    }
    std::fs::write(&batch, lines)?;
    let mut best = [f64::INFINITY; 2];
    for _ in 0..runs {
        for (threads, best) in ["1", "2"].into_iter().zip(&mut best) {
            let start = Instant::now();
            measure::once(Command::new(tephrite).args(["compile", "-j", threads, "--batch"]).arg(&batch))?;
            *best = best.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    let [one, two] = best;
    println!(
        "{} programs: {one:.0} ms on one thread, {two:.0} ms on two, {:.2} times faster",
        programs.len(),
        one / two
    );
    Ok(())
}
