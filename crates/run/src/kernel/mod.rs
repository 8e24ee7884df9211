//! OpenCL kernels: the host's side of `NonSemantic.ClspvReflection`.

mod launch;
mod module_data;
mod printf;
mod range;

pub use launch::Argument;
pub(crate) use module_data::ModuleData;
pub(crate) use range::Grid;
pub use range::Range;
