//! Runs jobs on all cores, and prints their messages in the jobs' own order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use indicatif::ProgressBar;

use super::Job;
use crate::{Failure, Result, io};

/// What a main thread has, so that a job does not depend on which thread takes it.
const STACK_BYTES: usize = 8 << 20;

/// Runs every job, whether or not others fail. By default there is a thread for each core.
pub fn run_jobs(jobs: &[Job], threads: Option<usize>) -> Result {
    check_outputs(jobs)?;
    let mut succeeded = true;
    let mut finish = |(log, success): (String, bool)| {
        io::print_error(&log);
        succeeded &= success;
    };
    if jobs.len() == 1 || jobs.iter().any(|job| job.output == "-" || job.dependencies.replaces_output) {
        jobs.iter().map(Job::run).for_each(finish);
    } else {
        run_in_parallel(jobs, thread_count(threads).min(jobs.len()), &mut finish);
    }
    if succeeded { Ok(()) } else { Err(Failure::Reported(1)) }
}

/// It always asks the system, which starts the C library: without that, messages wait for the last job.
pub fn thread_count(wanted: Option<usize>) -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    wanted.filter(|&count| count > 0).unwrap_or(cores)
}

/// Refuses outputs that would overwrite an input or one another.
fn check_outputs(jobs: &[Job]) -> Result {
    // Only a file of the same name can be the same file, short of links, so few paths need the disk to tell.
    let mut inputs = BTreeMap::<_, BTreeSet<_>>::new();
    for input in jobs.iter().flat_map(|job| &job.inputs).map(Path::new) {
        inputs.entry(input.file_name()).or_default().insert(input);
    }
    let mut outputs = BTreeSet::new();
    let written = jobs.iter().flat_map(|job| {
        [Some(&job.output).filter(|_| !job.dependencies.replaces_output), job.dependencies.file.as_ref()]
    });
    for path in written.flatten().filter(|&path| path != "-" && path != "/dev/null") {
        io::refuse_to_overwrite(path, inputs.get(&Path::new(path).file_name()).into_iter().flatten())?;
        if !outputs.insert(path) {
            return Err(Failure::Usage(format!("two outputs are both named `{path}`")));
        }
    }
    Ok(())
}

/// This thread works too, and whichever finishes a job prints what is due, so that none is ever woken.
fn run_in_parallel(jobs: &[Job], threads: usize, finish: &mut (dyn FnMut((String, bool)) + Send)) {
    let (next, progress) = (AtomicUsize::new(0), ProgressBar::new(jobs.len() as u64));
    let printer = Mutex::new((finish, BTreeMap::new(), 0));
    let work = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for (index, job) in indexes.map_while(|index| Some((index, jobs.get(index)?))) {
            let outcome = job.run();
            progress.inc(1);
            let (finish, waiting, printed) = &mut *printer.lock().expect("printing does not panic");
            waiting.insert(index, outcome);
            while let Some(outcome) = waiting.remove(printed) {
                if outcome.0.is_empty() {
                    finish(outcome)
                } else {
                    progress.suspend(|| finish(outcome))
                }
                *printed += 1;
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system refuses a thread, the others do its share.
            _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        }
        work();
    });
    progress.finish_and_clear();
}
