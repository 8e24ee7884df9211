//! What tests need to run code: both drivers under the validation layer, `spirv-val`, and processes to crash in.
//!
//! All of it expects the environment that `tests/tools.sh` prints, and fails without it.

pub mod case;
pub mod differential;
mod generator;
mod rig;
pub mod shaders;
mod tools;
pub mod workers;

use std::path::{Path, PathBuf};

pub use rig::{Build, Driver, Rig};
pub use tools::{glslc, output_of, validate};

/// The folder of the execution tests.
pub fn tests_folder() -> PathBuf {
    workspace().join("tests")
}

/// Where generated programs that fail are left.
pub fn failures_folder() -> PathBuf {
    workspace().join("target/failures")
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate lies two levels below the root")
}

/// If this process was started as a [worker](workers), serves and exits. A program that has workers calls this first.
///
/// A task is the name of a [batch](differential::Batch), a comparison of [shaders],
/// or the path of a test, perhaps with a tab and one [`Build`].
pub fn serve_if_worker() {
    let (rig, bench) = (Rig::new(), shaders::Bench::default());
    workers::serve_if_worker(|task| {
        if let Some(verdict) = bench.perform(task, &failures_folder()) {
            return verdict;
        }
        if let Some(batch) = differential::Batch::parse(task) {
            return batch.run(&rig, &failures_folder());
        }
        let (path, only) = task.split_once('\t').map_or((task, None), |(path, build)| (path, Some(build)));
        let builds: Vec<_> =
            Build::ALL.into_iter().filter(|it| only.is_none_or(|name| name == it.to_string())).collect();
        case::run(&rig, &tests_folder().join(path), &builds).map(|()| String::new())
    });
}
