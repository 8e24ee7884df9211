//! Turns the IR into SPIR-V that Vulkan accepts.
//!
//! Each thing that Vulkan forbids and the IR allows has one stage that removes it, by a method that works for every
//! program. This crate knows no source language.

mod emit;
mod kernel;
mod options;
mod structure;
mod target;

pub use options::{ByValue, GlobalOffset, Observer, Options, Place};
pub use target::{Feature, Target};
use tephrite_ir::{Error, Module};

/// The stages that [`Observer::finished`] is told of, in order.
pub const STAGES: [&str; 6] = ["optimize", "vectors", "pointers", "emulate", "structure", "emit"];

/// The words of a SPIR-V module.
pub fn compile(module: &mut Module, options: &Options, observer: &mut dyn Observer) -> Result<Vec<u32>, Error> {
    let reflection = kernel::Reflection::default();
    structure::legalize(module)?;
    for entry in 0..module.entry_points.len() {
        for global in module.entry_points[entry].interface.clone() {
            module.retained.push(module.pool.global_pointer(global));
        }
    }
    emit::emit(module, &reflection, options, observer)
}
