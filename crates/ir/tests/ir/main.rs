//! Tests of the builder, the passes, the verifier and the text form.

mod generator;
mod interpreter;
mod program;
mod properties;
mod semantics;
