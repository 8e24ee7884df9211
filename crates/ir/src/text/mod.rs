//! The text form of a module, which `docs/ir.md` describes.
//!
//! It holds all that the optimizer reads. Functions that no root reaches, locations, debug names of members and what only describes the host
//! interface are left out.

mod parse;
mod parse_body;
mod print;
mod tokens;

pub(crate) use print::describe_instruction;

use crate::{Flags, Type};

const SCALARS: [(Type, &str); 18] = [
    (Type::BOOL, "bool"),
    (Type::U8, "u8"),
    (Type::U16, "u16"),
    (Type::U32, "u32"),
    (Type::U64, "u64"),
    (Type::I8, "i8"),
    (Type::I16, "i16"),
    (Type::I32, "i32"),
    (Type::I64, "i64"),
    (Type::F16, "f16"),
    (Type::F32, "f32"),
    (Type::F64, "f64"),
    (Type::BF16, "bf16"),
    (Type::F8_E4M3, "e4m3"),
    (Type::F8_E5M2, "e5m2"),
    (Type::VOID, "void"),
    (Type::ADDRESS, "address"),
    (Type::SAMPLER, "sampler"),
];

const FLAGS: [(Flags, &str); 7] = [
    (Flags::PRECISE, "precise"),
    (Flags::RELAXED_PRECISION, "relaxed"),
    (Flags::NON_UNIFORM, "non_uniform"),
    (Flags::VOLATILE, "volatile"),
    (Flags::INVARIANT, "invariant"),
    (Flags::DEFAULT, "default"),
    (Flags::COPIED, "copied"),
];
