//! SPIR-V's binary and text forms. This crate knows no source language.
//!
//! Every opcode, enumerant and extended instruction is a constant named as in the specification, such as
//! [`op::IAdd`], [`capability::Int8`] and [`glsl_std_450::Sqrt`]. [`grammar`] describes them, and [`Writer`] builds
//! a module from them.

mod generated;
pub mod grammar;
mod version;
mod writer;

pub use generated::constants::*;
pub use version::Version;
pub use writer::{InstructionTooLong, InstructionWriter, Section, Words, Writer};

/// The number that names a result.
pub type Id = u32;

/// The first word of a module.
pub const MAGIC: u32 = 0x0723_0203;
/// The words before the first instruction.
pub const HEADER_WORDS: usize = 5;
/// The most words that an instruction can have, counting its first.
pub const MAX_INSTRUCTION_WORDS: usize = 0xffff;
/// The generator word of our modules. Khronos reserves tool 0 for generators that it has not registered.
pub const GENERATOR: u32 = 0;
