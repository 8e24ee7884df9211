//! Tests of the builder, the passes, the verifier and the text form.

mod faults;
mod files;
mod generator;
mod interpreter;
mod numbers;
mod program;
mod properties;
mod scaling;
mod semantics;
