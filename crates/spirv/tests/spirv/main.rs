//! Tests of the crate's public interface. SPIRV-Tools and glslc must be on the `PATH`.

mod errors;
mod files;
mod generated;
mod grammar;
mod literals;
mod mutated;
mod peer;
mod reflection;
mod syntax;
