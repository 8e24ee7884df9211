//! The commands that `cargo xtask` hands on to this package, whose dependencies the others do not need.

use std::path::Path;
use std::process::ExitCode;

use tephrite_numerics::{Result, coefficients};

fn run(arguments: &[String]) -> Result {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    match arguments.first().map(String::as_str) {
        Some("coefficients") => Ok(std::fs::write(workspace.join(coefficients::PATH), coefficients::generate())?),
        _ => Err("`cargo xtask` lists the commands".into()),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    run(&arguments).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
