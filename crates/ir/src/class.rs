//! The few storage classes of SPIR-V that mean something to the optimizer.

pub const UNIFORM_CONSTANT: u32 = 0;
pub const WORKGROUP: u32 = 4;
pub const PRIVATE: u32 = 6;
pub const FUNCTION: u32 = 7;
pub const PHYSICAL_STORAGE_BUFFER: u32 = 5349;
