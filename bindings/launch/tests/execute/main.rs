//! The execution tests that fit WebGPU give the same results through wgpu.
//!
//! The runner prepares each launch and checks its results as usual, but hands the dispatch to [`host`].

mod host;
mod textures;

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use tephrite::spirv::execution_model::GLCompute;
use tephrite_run::{Error, Program};
use tephrite_testing::differential::{Batch, Origin};
use tephrite_testing::{Driver, Rig, case, failures_folder, glslc, tests_folder};

/// Parts of the messages that name something which WebGPU, or the target `webgpu`, does not have.
const MISFITS: [&str; 6] =
    ["WebGPU has no", "lacks", "needs", "do not divide a range", "launch them in parts", "the test draws"];

/// Runs a test, perhaps with another module in place of ours, and gives the reason if it does not fit.
fn run(rig: &Rig, host: &Arc<host::Host>, path: &Path, other: Option<&[u32]>) -> Result<Option<String>, String> {
    let load = |words: &[u32]| {
        let words = other.unwrap_or(words);
        let program = Program::new(rig.device(Driver::Lavapipe), words).map_err(|error| error.to_string())?;
        if program.reflection().entry_points.iter().any(|entry| entry.execution_model != GLCompute) {
            return Err("the test draws".into());
        }
        let (host, words) = (host.clone(), words.to_vec());
        Ok(program.with_relay(Box::new(move |name, slots, part| {
            host.dispatch(&words, name, slots, part).map_err(|cause| Error::Module(cause.to_string()))
        })))
    };
    // GLSL says for itself what it needs.
    let flags = if path.extension() == Some("cl".as_ref()) { vec!["--target=webgpu".into()] } else { Vec::new() };
    match case::run_loaded(rig, path, &flags, &load) {
        Ok(has_run) => Ok((!has_run).then(|| "nothing is launched".into())),
        Err(cause) if MISFITS.iter().any(|misfit| cause.contains(misfit)) => Ok(cause.lines().next().map(Into::into)),
        Err(cause) => Err(cause),
    }
}

#[test]
fn the_execution_tests_give_the_same_results() {
    let paths = case::find(&tests_folder());
    let (rig, host, mut passed, mut failures) = (Rig::new(), Arc::new(host::Host::open()), 0, Vec::new());
    for path in &paths {
        match run(&rig, &host, path, None) {
            Ok(None) => passed += 1,
            Ok(Some(reason)) => println!("left out {}: {reason}", path.display()),
            Err(cause) => failures.push(format!("{}: {cause}", path.display())),
        }
    }
    println!("{passed} of {} tests fit WebGPU and pass", paths.len());
    assert!(failures.is_empty() && passed >= 85, "{}", failures.join("\n"));
}

/// glslc keeps the fall-through that tephrite removes. With `-O`, a `return` in a case leaves the loop around it.
#[test]
fn glslcs_modules_give_the_same_results() {
    let (rig, host) = (Rig::new(), Arc::new(host::Host::open()));
    for name in ["control-flow", "mixed-arithmetic", "switches-that-fall-through"] {
        for level in ["-O0", "-O"] {
            let path = tests_folder().join(format!("glsl/{name}.comp"));
            let words = glslc(&path, &[], &["-g", level]).unwrap();
            assert_eq!(run(&rig, &host, &path, Some(&words)), Ok(None), "{name} {level}");
        }
    }
}

#[test]
fn generated_programs_give_the_hosts_results() {
    let (rig, host, passed) = (Rig::new(), Arc::new(host::Host::open()), Cell::new(0));
    let batch = Batch { origin: Origin::Generator, seeds: 0..60, every_build: false };
    let count = |misfit: Option<String>| passed.set(passed.get() + usize::from(misfit.is_none()));
    let verdict = batch.check(&failures_folder(), &|path, _| run(&rig, &host, path, None).map(count));
    verdict.unwrap_or_else(|failures| panic!("{failures}"));
    println!("{} generated programs fit WebGPU and pass", passed.get());
    assert!(passed.get() > 20);
}
