//! The GLSL front end: GLSL 1.40 to 4.60 and ESSL 3.10 and 3.20, as `GL_KHR_vulkan_glsl` defines them, to the IR.
//!
//! `parse` reads the grammar in one pass and has `check` type each construct as it is read, which leaves a `tree`.
//! `lower` then turns the functions that `main` reaches into IR. What the language has built in is data, in
//! `builtins` and `extensions.txt`, and none of it is looked at until a shader names it.
//!
//! ```
//! use tephrite_glsl::{Options, Stage, compile};
//! use tephrite_source::{Context, Unit};
//!
//! let source = b"#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(1); }";
//! let options = Options { stage: Some(Stage::Fragment), ..Options::default() };
//! let module = compile(&mut Context::default(), Unit::new("white.frag", source), &options).unwrap();
//! assert_eq!(module.entry_points[0].name, "main");
//! ```

mod builtins;
mod check;
mod constant;
mod dialect;
mod layout;
mod lower;
mod options;
mod parse;
mod predefined;
mod qualifiers;
mod scalar;
mod table;
mod tree;
mod type_names;
mod types;

pub use builtins::limits::default_limits;
pub use options::{BindingBases, Options, Stage};
pub use predefined::language;
use tephrite_source::{Context, Preprocessor, Unit};

/// Compiles one shader. If there is no module, the context's diagnostics say why.
pub fn compile(context: &mut Context, unit: Unit, options: &Options) -> Option<tephrite_ir::Module> {
    let language = language(options);
    let shader = parse::shader(Preprocessor::new(context, unit, &language), options)?;
    let module = lower::module(&shader, &context.names, options);
    module.map_err(|(span, message)| _ = context.diagnostics.error(span, message)).ok()
}
