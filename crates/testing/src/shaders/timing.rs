//! Times a shader as tephrite and `glslc -O` compile it, on seeded inputs that grow until it has work to do.
//!
//! A time is the CPU time of the driver's threads, which a busy machine disturbs far less than it does the clock.

use std::path::Path;
use std::time::{Duration, Instant};

use tephrite_run::{Device, Job, Program};

use super::inputs::Inputs;
use super::{REFUSED, TIMED, compile};
use crate::differential::Scratch;
use crate::glslc;
use crate::workers::{Verdict, doing};

/// The least time of this many counts, since other work on the machine only ever adds to it.
const ROUNDS: usize = 7;
/// Where the driver happens to put a pipeline's code can double its time, so each module gets several.
const PIPELINES: usize = 5;
/// Fewer, if making them would take longer than this.
const FOR_PIPELINES: Duration = Duration::from_secs(15);
/// How much longer than its smallest launch one must take, for the driver's own costs not to matter.
const LONG_ENOUGH: Duration = Duration::from_micros(300);

/// The CPU time of this process's other threads. Linux brings it up to date when they fall asleep.
fn driver_time() -> std::io::Result<Duration> {
    std::thread::sleep(Duration::from_micros(200));
    let (own, mut nanoseconds) = (std::fs::canonicalize("/proc/thread-self")?, 0);
    for thread in std::fs::read_dir("/proc/self/task")? {
        let thread = thread?;
        if own.file_name() != Some(&thread.file_name()) {
            let counts = std::fs::read_to_string(thread.path().join("schedstat"))?;
            nanoseconds += counts.split(' ').next().unwrap_or("").parse::<u64>().map_err(std::io::Error::other)?;
        }
    }
    Ok(Duration::from_nanos(nanoseconds))
}

/// The least times of the even programs and of the odd ones, which take turns.
fn least_times(sides: &[(Program, Vec<u32>)], inputs: &Inputs, rounds: usize) -> Result<[Duration; 2], String> {
    let jobs = sides.iter().map(|side| Ok(inputs.jobs(&side.1)?.remove(0))).collect::<Result<Vec<Job>, String>>()?;
    let mut least = [Duration::MAX; 2];
    for side in (0..sides.len()).cycle().take(rounds * sides.len()) {
        let now = || driver_time().map_err(|error| error.to_string());
        let start = now()?;
        jobs[side].run(std::slice::from_ref(&sides[side].0)).map_err(|error| error.to_string())?;
        least[side % 2] = least[side % 2].min(now()? - start);
    }
    Ok(least)
}

pub fn compare(device: &Device, path: &Path, flags: &[String], folder: &Path) -> Verdict {
    let (scratch, for_smallest) = (Scratch::new(folder)?, Scratch::new(&folder.join("smallest"))?);
    // Without `-g` there would be no names to give arguments by.
    let theirs = glslc(path, flags, &["-O", "-g", "-fpreserve-bindings"])?;
    let ours = compile(path, flags, &["-O"])?;
    let draws = path.extension().is_some_and(|stage| stage == "frag");
    let measure = || {
        doing("glslc's module or ours");
        let load =
            |words: &Vec<u32>| Ok((Program::new(device, words).map_err(|error| error.to_string())?, words.clone()));
        let load_both = |count: usize| {
            [&theirs, &ours].into_iter().cycle().take(2 * count).map(load).collect::<Result<Vec<_>, String>>()
        };
        let start = Instant::now();
        let mut sides = load_both(1)?;
        let affordable = FOR_PIPELINES.div_duration_f64(start.elapsed()) as usize;
        let smallest = Inputs::of(&theirs, &[&[1]], &for_smallest.0)?;
        let idle = least_times(&sides, &smallest, ROUNDS)?;
        for size in (2..=7).map(|step| 1u32 << (2 * step)) {
            let mut inputs = Inputs::of(&theirs, &[&[if draws { 1 } else { size.into() }]], &scratch.0)?;
            inputs.enlarge(if draws { 16 * size } else { size });
            // A draw includes the driver's look at its cache of code, which must be small beside the rest.
            let enough = idle[0] + LONG_ENOUGH.max(2 * idle[0]);
            if least_times(&sides[..1], &inputs, 3)?[0] >= enough {
                sides.extend(load_both(affordable.min(PIPELINES).saturating_sub(sides.len() / 2))?);
                let (idle, busy) = (least_times(&sides, &smallest, ROUNDS)?, least_times(&sides, &inputs, ROUNDS)?);
                if busy[0] >= enough && busy[1] > idle[1] {
                    let [theirs, ours] = [0, 1].map(|side| (busy[side] - idle[side]).as_secs_f64());
                    return Ok(format!("{TIMED}{ours} {theirs}"));
                }
            }
        }
        Ok("has too little to do on these inputs".into())
    };
    measure().or_else(|cause: String| Ok(format!("{REFUSED}: {}", cause.lines().next().unwrap_or(""))))
}
