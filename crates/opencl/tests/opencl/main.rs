//! The front end alone: what it refuses, warns of and describes. Kernels that run are in the testing crate.

mod diagnostics;
mod interface;
mod limits;
mod linking;

use tephrite_ir::Module;
use tephrite_opencl::Options;
use tephrite_source::{Context, Unit};

/// Compiles and links units named `a.cl`, `b.cl` and so on.
fn compile(texts: &[&str], options: &Options) -> (Option<Module>, Context) {
    let units: Vec<Unit> =
        ["a.cl", "b.cl", "c.cl"].iter().zip(texts).map(|(name, text)| Unit::new(name, text.as_bytes())).collect();
    let mut context = Context::default();
    (tephrite_opencl::compile(&mut context, &units, options), context)
}

fn rendered(context: &Context) -> String {
    context.reports().iter().map(|report| format!("{report}\n")).collect()
}

fn module(texts: &[&str], options: &Options) -> Module {
    let (module, context) = compile(texts, options);
    module.unwrap_or_else(|| panic!("{}", rendered(&context)))
}
