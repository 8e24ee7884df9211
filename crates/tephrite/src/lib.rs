//! Compiles OpenCL C and GLSL to SPIR-V for Vulkan.
//!
//! ```
//! # #[cfg(feature = "opencl")] {
//! let source = "kernel void scale(global float *v, float by) { v[get_global_id(0)] *= by * GAIN; }";
//! let options = tephrite::Options::parse("-DGAIN=2 --target vulkan1.3")?;
//! let words: Vec<u32> = tephrite::compile("scale.cl", source, &options)?.code;
//! assert_eq!(tephrite::spirv::reflect(&words)?.kernels[0].name, "scale");
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Compiler`] adds includes, linking, objects and preprocessing. [`spirv`] assembles, disassembles and reflects.
//! There is no global state, so any number of threads can compile at once, and no file is read unless a
//! [`FileSystem`] is passed in. The front ends are the cargo features `opencl` and `glsl`.
#![warn(missing_docs)]

mod assembly;
mod compiler;
pub mod embed;
mod files;
pub mod flags;
mod front_end;
#[cfg(feature = "opencl")]
mod lenience;
#[cfg(feature = "opencl")]
mod link;
#[cfg(feature = "opencl")]
mod object;
mod options;

pub use assembly::{assemble, read_module};
pub use compiler::{Compiler, Error, Output, STACK_BYTES, Source};
pub use files::FileSystem;
pub use options::{Language, Options};
pub use tephrite_source::{
    Excerpt, Files, MacroOption, PreprocessorOptions, Report, ReportNote, Severity, WarningOptions,
};
pub use tephrite_spirv as spirv;

/// The options of OpenCL C.
#[cfg(feature = "opencl")]
pub mod opencl {
    pub use tephrite_opencl::{Features, Options, Version};
}

/// The options of GLSL.
#[cfg(feature = "glsl")]
pub mod glsl {
    pub use tephrite_glsl::{BindingBases, Options, Stage, default_limits};
}

/// The target, and the options that shape a kernel's host interface.
pub mod vulkan {
    pub use tephrite_vulkan::{ByValue, CHECK_PREFIX, Feature, GlobalOffset, Options, STAGES, Target};
}

/// How an object starts. These are the first bytes of LLVM bitcode, which clvk looks for.
const OBJECT_MAGIC: &[u8] = b"BC\xc0\xde";

/// Compiles one source that includes no files. `name` stands in messages, and its extension tells the language.
pub fn compile(name: &str, text: impl AsRef<[u8]>, options: &Options) -> Result<Output<Vec<u32>>, Error> {
    Compiler::new(options).compile(&[Source::new(name, &text)])
}
