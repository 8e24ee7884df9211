//! The OpenCL C front end: source text in, IR out.
//!
//! The `parser` checks every function and leaves a typed `tree`. `link` joins the units' declarations to their
//! definitions, and `lower` turns what the entry points reach into IR, taking built-in functions from `builtins`.

mod arithmetic;
mod attribute;
mod builtins;
mod divergence;
mod evaluate;
mod flow;
mod keywords;
mod link;
mod lower;
mod options;
mod overloads;
mod parser;
mod predefined;
mod representation;
mod stages;
mod tree;
mod types;
mod warnings;

pub use options::{Features, Options, Version};
use parser::{Parser, Program};
use predefined::OpenCl;
use tephrite_ir::Module;
use tephrite_source::{Context, Language, Preprocessor, Unit};

/// OpenCL C for the preprocessor: its predefined macros and headers.
pub fn language(options: &Options) -> impl Language + '_ {
    OpenCl(options)
}

/// Compiles some units and links them into one module. If there is none, the context's diagnostics say why.
pub fn compile(context: &mut Context, units: &[Unit], options: &Options) -> Option<Module> {
    link(context, &units.iter().map(|&unit| (unit, options)).collect::<Vec<_>>(), options)
}

/// As [`compile`], where each unit is read with options of its own. All must agree on the width of pointers.
pub fn link(context: &mut Context, units: &[(Unit, &Options)], options: &Options) -> Option<Module> {
    let (&(last, last_options), earlier) = units.split_last()?;
    let mut program = Program::new(options);
    for &(unit, options) in earlier {
        program = Parser::parse(Preprocessor::new(context, unit, &OpenCl(options)), program, options).into_program();
    }
    // The last unit's parser goes on to read the built-in functions that are reached.
    let language = OpenCl(last_options);
    let mut parser = Parser::parse(Preprocessor::new(context, last, &language), program, last_options);
    if parser.context().diagnostics.has_errors() { None } else { lower::lower(&mut parser, options) }
}

/// Checks one unit without linking it, and says whether it has no errors.
pub fn check(context: &mut Context, unit: Unit, options: &Options) -> bool {
    Parser::parse(Preprocessor::new(context, unit, &OpenCl(options)), Program::new(options), options);
    !context.diagnostics.has_errors()
}
