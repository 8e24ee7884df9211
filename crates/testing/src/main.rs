//! Runs generated programs on the drivers and compares their results with clang's, and reduces those that differ.

use std::process::ExitCode;

use tephrite_testing::differential::{self, Batch, Origin};
use tephrite_testing::shaders::TIMED;
use tephrite_testing::{failures_folder, serve_if_worker, workers};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    serve_if_worker();
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let result = match arguments.split_first() {
        Some((command, rest)) if command == "compare" => compare(rest),
        Some((command, rest)) if command == "shaders" => shaders(rest),
        Some((command, rest)) if command == "reduce" => reduce(rest),
        _ => Err("the commands are `compare`, `reduce` and `shaders`; `cargo xtask` describes them".into()),
    };
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn origin(name: &str) -> Result<Origin> {
    Ok(Origin::from_name(name).ok_or("the programs are `generated` or `csmith`")?)
}

fn compare(arguments: &[String]) -> Result {
    let (options, words): (Vec<_>, Vec<_>) = arguments.iter().map(String::as_str).partition(|it| it.starts_with("--"));
    let [name, first, count] = words[..] else { return Err("expected the programs, a first seed and a count".into()) };
    let first: u64 = first.parse()?;
    let mut batch =
        Batch { origin: origin(name)?, seeds: first..first.saturating_add(count.parse()?), every_build: false };
    let mut jobs = std::thread::available_parallelism()?.get();
    for option in options {
        match option.split_once('=') {
            None if option == "--every-build" => batch.every_build = true,
            Some(("--jobs", number)) => jobs = number.parse()?,
            _ => return Err(format!("there is no option {option}").into()),
        }
    }

    let (mut agreed, mut failed) = (0, 0);
    workers::distribute(&batch.split(), jobs, |name, verdict| match verdict {
        Ok(count) => {
            agreed += count.parse::<u64>().expect("a batch answers with a count");
            println!("{name}: ok, {agreed} so far");
        }
        Err(report) => {
            failed += 1;
            println!("{name}: FAILED\n{report}\n");
        }
    });
    println!("{agreed} programs agree with clang");
    if failed > 0 { Err(format!("{failed} batches failed").into()) } else { Ok(()) }
}

/// Does the tasks in a file, one on each line, and counts their verdicts.
fn shaders(arguments: &[String]) -> Result {
    let [list] = arguments else { return Err("expected a file of tasks".into()) };
    let tasks: Vec<String> = std::fs::read_to_string(list)?.lines().map(String::from).collect();
    let (mut counts, mut failed) = (std::collections::BTreeMap::<String, usize>::new(), 0);
    let mut ratios = Vec::new();
    workers::distribute(&tasks, 1, |task, verdict| {
        let name = task.split('\t').nth(1).unwrap_or(task);
        let verdict = match verdict {
            Ok(verdict) => verdict,
            Err(report) if report.starts_with("glslc's") => "crashes or hangs the driver as glslc compiles it".into(),
            Err(report) => {
                failed += 1;
                return println!("{name}: FAILED: {report}");
            }
        };
        let times = verdict.strip_prefix(TIMED).and_then(|times| times.split_once(' '));
        match times.and_then(|(ours, theirs)| ours.parse::<f64>().ok().zip(theirs.parse::<f64>().ok())) {
            Some((ours, theirs)) => {
                println!("{name}: {:.2} ms against {:.2}, {:.2}", ours * 1e3, theirs * 1e3, ours / theirs);
                ratios.push(ours / theirs);
            }
            None => println!("{name}: {verdict}"),
        }
        *counts.entry(verdict.split(':').next().unwrap_or("").into()).or_default() += 1;
    });
    counts.iter().for_each(|(verdict, count)| println!("{count}: {verdict}"));
    ratios.sort_by(f64::total_cmp);
    if let [least, .., most] = ratios[..] {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let [low, median, high] = [1, 5, 9].map(|tenths| ratios[ratios.len() * tenths / 10]);
        println!("time against glslc -O: geometric mean {mean:.3}, median {median:.3}");
        println!("least {least:.2}, 10th percentile {low:.2}, 90th {high:.2}, most {most:.2}");
    }
    if failed > 0 { Err(format!("{failed} differ").into()) } else { Ok(()) }
}

fn reduce(arguments: &[String]) -> Result {
    let [name, seed] = arguments else { return Err("expected the programs and a seed".into()) };
    let (path, cause) = differential::reduce(origin(name)?, seed.parse()?, &failures_folder())?;
    println!("{}\n{cause}", path.display());
    Ok(())
}
