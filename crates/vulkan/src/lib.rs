//! Turns the IR into SPIR-V that Vulkan accepts.
//!
//! Each thing that Vulkan forbids and the IR allows has one stage that removes it, by a method that works for every
//! program. This crate knows no source language.

mod emit;
mod kernel;
mod options;
mod pointers;
mod structure;
mod target;

pub use options::{ByValue, GlobalOffset, Observer, Options, Place};
pub use target::{Feature, Target};
use tephrite_ir::legalize::{NativeTypes, emulate_types, split_long_vectors};
use tephrite_ir::{Error, Module, OptimizeOptions};

/// The stages that [`Observer::finished`] is told of, in order.
pub const STAGES: [&str; 6] = ["optimize", "vectors", "pointers", "emulate", "structure", "emit"];

/// What the text of each report of [`Options::check_bounds`] starts with.
pub const CHECK_PREFIX: &str = "check failed: ";

/// The words of a SPIR-V module.
pub fn compile(module: &mut Module, options: &Options, observer: &mut dyn Observer) -> Result<Vec<u32>, Error> {
    debug_assert_eq!(tephrite_ir::verify(module), Ok(()), "as the front end made it");
    let interface = kernel::Interface::wrap(module, options)?;
    tephrite_ir::optimize(module, &OptimizeOptions { enabled: options.optimizes() })?;
    let [int8, int16, int64, float16] =
        [Feature::Int8, Feature::Int16, Feature::Int64, Feature::Float16].map(|feature| options.target.has(feature));
    let native = NativeTypes { int8, int16, int64, float16 };
    if options.debug_info {
        tephrite_ir::copy_variables(module, native);
    }
    finished("optimize", module, observer);
    split_long_vectors(module);
    finished("vectors", module, observer);
    let reflection = pointers::lower(module, interface, options, observer)?;
    finished("pointers", module, observer);
    emulate_types(module, native)?;
    finished("emulate", module, observer);
    structure::legalize(module)?;
    finished("structure", module, observer);
    for global in module.entry_points.iter().flat_map(|entry| &entry.interface) {
        module.retained.push(module.pool.global_pointer(*global));
    }
    let words = emit::emit(module, &reflection, options, observer)?;
    observer.finished("emit", module);
    Ok(words)
}

fn finished(stage: &'static str, module: &Module, observer: &mut dyn Observer) {
    observer.finished(stage, module);
    debug_assert_eq!(tephrite_ir::verify(module), Ok(()), "after the stage `{stage}`");
}
