//! Runs the execution tests under the workspace's `tests/` folder, and a sample of generated programs. Arguments are
//! parts of the names to run.

use std::path::Path;
use std::process::ExitCode;

use tephrite_testing::differential::{Batch, Origin};
use tephrite_testing::{case, serve_if_worker, shaders, tests_folder, workers};

const BATCHES: [Batch; 2] = [
    Batch { origin: Origin::Generator, seeds: 0..300, every_build: false },
    Batch { origin: Origin::Csmith, seeds: 0..50, every_build: false },
];

fn main() -> ExitCode {
    serve_if_worker();
    let root = tests_folder();
    let relative = |path: &Path| path.strip_prefix(&root).expect("it was found there").to_string_lossy().into_owned();
    let mut all: Vec<_> = case::find(&root).iter().map(|path| relative(path)).collect();
    all.extend(BATCHES.iter().flat_map(Batch::split));
    // Mesa 25.0 never finishes with the module that glslc makes of seed 6.
    all.extend((1..5).map(|batch| format!("{}{}..{}", shaders::GENERATED, 10 * batch, 10 * batch + 10)));
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let names = select(&all, &arguments);
    if arguments.iter().any(|argument| argument == "--list") {
        names.iter().for_each(|name| println!("{name}: test"));
        return ExitCode::SUCCESS;
    }

    println!("\nrunning {} tests", names.len());
    let mut failures = Vec::new();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    workers::distribute(&names, cores, |name, verdict| {
        println!("test {name} ... {}", if verdict.is_ok() { "ok" } else { "FAILED" });
        failures.extend(verdict.err().map(|cause| (name.to_owned(), cause)));
    });
    failures.sort();
    failures.iter().for_each(|(name, cause)| println!("\n---- {name} ----\n{cause}"));
    let (result, status) = if failures.is_empty() { ("ok", ExitCode::SUCCESS) } else { ("FAILED", ExitCode::FAILURE) };
    let (passed, left_out) = (names.len() - failures.len(), all.len() - names.len());
    println!("\ntest result: {result}. {passed} passed; {} failed; {left_out} filtered out\n", failures.len());
    status
}

/// The tests that the arguments of Rust's own test runner select.
fn select(all: &[String], arguments: &[String]) -> Vec<String> {
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let (mut wanted, mut skipped, mut rest) = (Vec::new(), Vec::new(), arguments.iter());
    while let Some(argument) = rest.next() {
        match argument.as_str() {
            "--skip" => skipped.extend(rest.next()),
            "--format" | "--color" | "--test-threads" => drop(rest.next()),
            flag if flag.starts_with('-') => {}
            _ => wanted.push(argument),
        }
    }
    let matches = |name: &String, parts: &[&String]| {
        parts.iter().any(|&part| if has("--exact") { name == part } else { name.contains(part) })
    };
    let is_selected = |name: &&String| (wanted.is_empty() || matches(name, &wanted)) && !matches(name, &skipped);
    all.iter().filter(is_selected).filter(|_| !has("--ignored")).cloned().collect()
}
