//! Execution tests: source files under `tests/` whose comments say how to run them and what must come out.

mod expectation;
mod header;

use std::path::{Path, PathBuf};

use tephrite_run::{Job, Program};

use self::header::{Header, Launch};
use crate::{Build, Rig, workers};

/// The extensions of OpenCL C, SPIR-V assembly and the stages of GLSL.
const EXTENSIONS: [&str; 8] = ["cl", "spvasm", "comp", "vert", "tesc", "tese", "geom", "frag"];

/// Every test below `folder`, in order. Folders named `support` hold what tests include or run with.
pub fn find(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).expect("the folder of tests can be read");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("the folder of tests can be read").path()).collect();
    paths.sort();
    let tests_in = |path: PathBuf| match path.extension() {
        _ if path.ends_with("support") => Vec::new(),
        _ if path.is_dir() => find(&path),
        Some(extension) if EXTENSIONS.iter().any(|known| extension == *known) => vec![path],
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(tests_in).collect()
}

/// Runs a test with each of its sets of flags, in each of `builds` whose driver it allows.
pub fn run(rig: &Rig, path: &Path, builds: &[Build]) -> Result<(), String> {
    let source = std::fs::read(path).map_err(|error| error.to_string())?;
    let header = Header::parse(&String::from_utf8_lossy(&source))?;
    let mut failures = Vec::<(String, Vec<String>)>::new();
    for flags in &header.flags {
        for &build in builds.iter().filter(|build| header.drivers.contains(&build.driver)) {
            let label = format!("{build} {}", flags.join(" ")).trim_end().to_owned();
            workers::doing(&format!("{} [{label}]", path.display()));
            if let Err(cause) = run_build(rig, path, &header, flags, build) {
                match failures.iter_mut().find(|(known, _)| *known == cause) {
                    Some((_, labels)) => labels.push(label),
                    None => failures.push((cause, vec![label])),
                }
            }
        }
    }
    let report: Vec<_> = failures.iter().map(|(cause, labels)| format!("[{}]\n{cause}", labels.join("; "))).collect();
    if report.is_empty() { Ok(()) } else { Err(report.join("\n")) }
}

fn run_build(rig: &Rig, path: &Path, header: &Header, flags: &[String], build: Build) -> Result<(), String> {
    let folder = path.parent().expect("a test lies in a folder");
    let compiled = rig.compile_file(path, flags, build);
    if !header.errors.is_empty() {
        return check_refusal(compiled.err(), &header.errors);
    }
    let mut modules = vec![compiled?];
    for name in &header.with {
        modules.push(rig.compile_file(&folder.join(name), flags, build)?);
    }
    modules.iter().try_for_each(|words| crate::validate(words))?;
    if build.optimize && !header.assembly.is_empty() {
        check_assembly(&modules[0], &header.assembly)?;
    }
    if header.launches.is_empty() {
        return Ok(());
    }
    // Loading is watched on its own, because a driver may not survive a module that the layer objects to.
    let load =
        |words: &Vec<_>| rig.watch(build.driver, |device| Program::new(device, words).map_err(|it| it.to_string()));
    let programs = modules.iter().map(load).collect::<Result<Vec<_>, _>>()?;
    rig.watch(build.driver, |_| run_launches(header, &programs, folder))
}

/// Runs a test's launches on what `load` makes of its module, which is compiled with `more_flags` too.
/// Tells whether there was anything to run.
pub fn run_loaded(
    rig: &Rig,
    path: &Path,
    more_flags: &[String],
    load: &dyn Fn(&[u32]) -> Result<Program, String>,
) -> Result<bool, String> {
    let source = std::fs::read(path).map_err(|error| error.to_string())?;
    let mut header = Header::parse(&String::from_utf8_lossy(&source))?;
    header.launches.retain(|launch| launch.failures.is_empty());
    if header.launches.is_empty() || !header.with.is_empty() {
        return Ok(false);
    }
    let words = rig.compile_file(path, &[&header.flags[0], more_flags].concat(), Build::ALL[0])?;
    run_launches(&header, &[load(&words)?], path.parent().expect("a test lies in a folder")).map(|()| true)
}

fn run_launches(header: &Header, programs: &[Program], folder: &Path) -> Result<(), String> {
    let launch = |it: &Launch| run_launch(it, programs, folder).map_err(|cause| format!("line {}: {cause}", it.line));
    header.launches.iter().try_for_each(launch)
}

fn check_refusal(message: Option<String>, parts: &[String]) -> Result<(), String> {
    let message = message.ok_or("it was not refused")?;
    match parts.iter().find(|part| !message.contains(*part)) {
        Some(part) => Err(format!("the message lacks `{part}`:\n{message}")),
        None => Ok(()),
    }
}

fn check_assembly(words: &[u32], demands: &[(bool, String)]) -> Result<(), String> {
    let text = tephrite::spirv::disassemble(words, &Default::default()).map_err(|error| error.to_string())?;
    match demands.iter().find(|(wanted, part)| text.contains(part) != *wanted) {
        Some((true, part)) => Err(format!("the assembly lacks `{part}`")),
        Some((false, part)) => Err(format!("the assembly has `{part}`")),
        None => Ok(()),
    }
}

fn run_launch(launch: &Launch, programs: &[Program], folder: &Path) -> Result<(), String> {
    let job = Job::parse(launch.words.iter().map(String::as_str));
    let outcome =
        job.and_then(|job| Job { folder: folder.to_owned(), ..job }.run(programs)).map_err(|it| it.to_string());
    if !launch.failures.is_empty() {
        return check_refusal(outcome.err(), &launch.failures);
    }
    let outcome = outcome?;
    launch.expectations.iter().try_for_each(|line| expectation::check(line, &outcome))?;

    let failed_checks =
        outcome.report.failed_checks.iter().map(|it| it.rsplit_once('/').map_or(&it[..], |(_, rest)| rest));
    let mut printed: Vec<_> = outcome.report.printed.lines().map(str::trim_end).chain(failed_checks).collect();
    let mut expected: Vec<_> = launch.printed.iter().map(String::as_str).collect();
    if launch.any_order {
        printed.sort_unstable();
        expected.sort_unstable();
    }
    if printed != expected {
        return Err(format!("it printed\n{}\ninstead of\n{}", printed.join("\n"), expected.join("\n")));
    }
    Ok(())
}
