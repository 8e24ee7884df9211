//! Replaces the types that SPIR-V or a device lacks. A function that has none of them is not rebuilt.

mod division;
mod emulate;
mod half;
mod long_vectors;
mod pair;
mod parts;

pub use emulate::{NativeTypes, emulate_types};
pub use long_vectors::split_long_vectors;
