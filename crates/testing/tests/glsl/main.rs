//! Tests of the GLSL front end that need no device. Those that run are under `tests/glsl`.

mod built_ins;
mod cases;
mod limits;

use tephrite::Options;

/// Compiles a shader whose stage its name says, and validates the module.
fn compile(name: &str, text: &str, flags: &str) -> Result<Vec<u32>, String> {
    let options = Options::parse(&format!("--target-env=vulkan1.3 {flags}")).expect("the flags exist");
    let words = tephrite::compile(name, text, &options).map_err(|error| error.to_string())?.code;
    tephrite_testing::validate(&words).unwrap_or_else(|error| panic!("{name}: {error}"));
    Ok(words)
}
