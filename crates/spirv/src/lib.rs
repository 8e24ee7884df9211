//! SPIR-V's binary and text forms, for versions 1.0 to 1.6 with all of Khronos's extensions.
//!
//! [`assemble`] and [`disassemble`] read and write the text of SPIRV-Tools, and [`reflect()`] describes a module's
//! interface.
//!
//! ```
//! use tephrite_spirv::{AssemblyOptions, DisassemblyOptions, assemble, disassemble};
//!
//! let module = assemble("%f = OpTypeFloat 32\n%half = OpConstant %f 0.5", &AssemblyOptions::default())?;
//! let options = DisassemblyOptions { header: false, indent: false, ..Default::default() };
//! assert_eq!(disassemble(&module, &options)?, "%float = OpTypeFloat 32\n%float_0_5 = OpConstant %float 0.5\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every opcode, enumerant and extended instruction is a constant named as in the specification, such as
//! [`op::IAdd`], [`capability::Int8`] and [`glsl_std_450::Sqrt`]. [`grammar`] describes them, and [`Writer`] builds
//! a module from them.

mod assembler;
mod decoder;
mod disassembler;
mod generated;
pub mod grammar;
mod id_map;
mod number;
mod pattern;
mod reader;
pub mod reflect;
mod version;
mod writer;

pub use assembler::{AssemblyError, AssemblyOptions, assemble, decode_text, is_assembly};
pub use decoder::walk;
pub use disassembler::{Disassembly, DisassemblyOptions, SourceLines, disassemble};
pub use generated::constants::*;
pub use reader::{BinaryError, Header, Instruction, Instructions, from_bytes, instructions, to_bytes};
pub use reflect::{Reflection, reflect};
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
