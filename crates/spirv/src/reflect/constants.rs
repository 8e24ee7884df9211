//! Scalar constants, and the values that they take when nothing is specialized.

use super::{Reflection, Type, TypeId};
use crate::{Id, op};
use std::fmt;

/// An array length or a work-group dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    /// The bits of the value if nothing is specialized; `None` if the driver alone can compute it.
    pub default: Option<u64>,
    /// Its `SpecId`, if the host sets it directly.
    pub spec_id: Option<u32>,
    /// Whether it is computed from specialization constants.
    pub derived: bool,
}

impl Constant {
    pub(super) const UNKNOWN: Self = Self { default: None, spec_id: None, derived: true };

    pub(super) fn fixed(value: u64) -> Self {
        Self { default: Some(value), spec_id: None, derived: false }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.default, self.spec_id) {
            (None, _) => write!(formatter, "specialized"),
            (Some(value), Some(id)) => write!(formatter, "spec {id} = {value}"),
            (Some(value), None) if self.derived => write!(formatter, "specialized = {value}"),
            (Some(value), None) => write!(formatter, "{value}"),
        }
    }
}

/// A constant that the host can set when it creates a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecConstant {
    pub id: u32,
    pub name: String,
    pub ty: TypeId,
    /// The bits of the default value.
    pub default: u64,
}

impl Reflection {
    /// The scalar constant that an id of the module stands for.
    pub fn constant(&self, id: Id) -> Option<Constant> {
        self.constants.get(&id).map(|&(constant, _)| constant)
    }

    /// The words of a literal of a numeric type, from the assembler's syntax.
    pub fn parse_literal(&self, ty: TypeId, text: &str) -> Option<Vec<u32>> {
        let number_type = self.number_type(ty)?;
        let bits = number_type.parse(text.as_bytes()).ok()?;
        Some([bits as u32, (bits >> 32) as u32].into_iter().take(number_type.words()).collect())
    }

    /// A specialization constant's default, as the assembler would read it.
    pub fn default_text(&self, constant: &SpecConstant) -> String {
        let Some(number_type) = self.number_type(constant.ty) else { return (constant.default != 0).to_string() };
        let value = match self[constant.ty] {
            Type::Int { bits, signed: true } => Integer { value: constant.default, bits }.signed() as u64,
            _ => constant.default,
        };
        let mut text = Vec::new();
        number_type.print(&[value as u32, (value >> 32) as u32][..number_type.words().clamp(1, 2)], &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }
}

/// An integer, or a Boolean as one bit.
#[derive(Clone, Copy)]
pub(super) struct Integer {
    pub value: u64,
    pub bits: u32,
}

impl Integer {
    fn unused_bits(self) -> u32 {
        64 - self.bits.clamp(1, 64)
    }

    pub fn unsigned(self) -> u64 {
        self.value << self.unused_bits() >> self.unused_bits()
    }

    fn signed(self) -> i64 {
        (self.value << self.unused_bits()) as i64 >> self.unused_bits()
    }
}

/// Evaluates a scalar `OpSpecConstantOp`. The caller truncates the result to its type.
pub(super) fn evaluate(opcode: u16, operands: &[Integer]) -> Option<u64> {
    Some(match (opcode, operands) {
        (op::UConvert, [a]) => a.unsigned(),
        (op::SConvert, [a]) => a.signed() as u64,
        (op::SNegate, [a]) => a.value.wrapping_neg(),
        (op::Not | op::LogicalNot, [a]) => !a.value,
        (op::Select, [condition, a, b]) => if condition.unsigned() != 0 { a } else { b }.value,
        (_, &[a, b]) => {
            let (unsigned, signed) = ((a.unsigned(), b.unsigned()), (a.signed(), b.signed()));
            match opcode {
                op::IAdd => a.value.wrapping_add(b.value),
                op::ISub => a.value.wrapping_sub(b.value),
                op::IMul => a.value.wrapping_mul(b.value),
                op::UDiv => unsigned.0.checked_div(unsigned.1)?,
                op::UMod => unsigned.0.checked_rem(unsigned.1)?,
                op::SDiv => signed.0.checked_div(signed.1)? as u64,
                op::SRem => signed.0.checked_rem(signed.1)? as u64,
                op::SMod => signed.0.checked_rem(signed.1)?.checked_add(signed.1)?.checked_rem(signed.1)? as u64,
                op::ShiftLeftLogical => a.value.checked_shl(unsigned.1.try_into().ok()?)?,
                op::ShiftRightLogical => unsigned.0.checked_shr(unsigned.1.try_into().ok()?)?,
                op::ShiftRightArithmetic => signed.0.checked_shr(unsigned.1.try_into().ok()?)? as u64,
                op::BitwiseOr | op::LogicalOr => a.value | b.value,
                op::BitwiseAnd | op::LogicalAnd => a.value & b.value,
                op::BitwiseXor => a.value ^ b.value,
                op::IEqual | op::LogicalEqual => (unsigned.0 == unsigned.1).into(),
                op::INotEqual | op::LogicalNotEqual => (unsigned.0 != unsigned.1).into(),
                op::ULessThan => (unsigned.0 < unsigned.1).into(),
                op::ULessThanEqual => (unsigned.0 <= unsigned.1).into(),
                op::UGreaterThan => (unsigned.0 > unsigned.1).into(),
                op::UGreaterThanEqual => (unsigned.0 >= unsigned.1).into(),
                op::SLessThan => (signed.0 < signed.1).into(),
                op::SLessThanEqual => (signed.0 <= signed.1).into(),
                op::SGreaterThan => (signed.0 > signed.1).into(),
                op::SGreaterThanEqual => (signed.0 >= signed.1).into(),
                _ => return None,
            }
        }
        _ => return None,
    })
}
