//! The numerical tools behind the math library of OpenCL C.

pub mod accuracy;
pub mod coefficients;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
