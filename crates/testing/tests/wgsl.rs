//! The execution tests of OpenCL C that fit WebGPU give the same results as WGSL.

use std::cell::Cell;

use tephrite_testing::differential::{Batch, Origin};
use tephrite_testing::{Rig, case, failures_folder, tests_folder};

#[test]
fn kernels_give_the_same_results_as_wgsl() {
    let mut paths = case::find(&tests_folder());
    paths.retain(|path| path.extension() == Some("cl".as_ref()));
    let (rig, mut passed, mut failures) = (Rig::new(), 0, Vec::new());
    for path in &paths {
        match case::wgsl::run(&rig, path) {
            Ok(fits) => passed += usize::from(fits),
            Err(cause) => failures.push(format!("{}: {cause}", path.display())),
        }
    }
    println!("{passed} of {} tests fit WebGPU and pass", paths.len());
    assert!(failures.is_empty() && passed > paths.len() / 3, "{}", failures.join("\n"));
}

#[test]
fn generated_programs_give_the_hosts_results_as_wgsl() {
    let (rig, passed) = (Rig::new(), Cell::new(0));
    let batch = Batch { origin: Origin::Generator, seeds: 0..60, every_build: false };
    let run = |path: &_, _: &[_]| case::wgsl::run(&rig, path).map(|fits| passed.set(passed.get() + usize::from(fits)));
    batch.check(&failures_folder(), &run).unwrap_or_else(|failures| panic!("{failures}"));
    println!("{} generated programs fit WebGPU and pass", passed.get());
    assert!(passed.get() > 20);
}
