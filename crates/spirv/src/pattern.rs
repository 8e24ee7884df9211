//! The operands that an instruction still expects, for the assembler and the decoder alike. Enumerants and
//! extended instructions bring operands of their own, so the pattern grows while it is consumed.

use crate::grammar::{Entry, ExtendedSet, Kind, Operand, Quantity, operand};
use crate::op;

#[derive(Default)]
pub(crate) struct Pattern {
    current: &'static [Operand],
    /// What to resume when `current` runs out, the nearest last. None is empty.
    suspended: Vec<&'static [Operand]>,
}

const ID: Operand = operand(Kind::IdRef, Quantity::One);
const INTEGER: Operand = operand(Kind::LiteralInteger, Quantity::One);
const ANY_IDS: Operand = operand(Kind::IdRef, Quantity::Any);

impl Pattern {
    #[inline]
    pub fn start(&mut self, operands: &'static [Operand]) {
        self.current = operands;
        self.suspended.clear();
    }

    /// The next operand, which stays next if it can repeat. Of a pair, the first half.
    #[inline]
    pub fn next(&mut self) -> Option<Operand> {
        if self.current.is_empty() {
            self.current = self.suspended.pop()?;
        }
        let mut next = self.current[0];
        if next.quantity != Quantity::Any {
            self.current = &self.current[1..];
            return Some(next);
        }
        next.kind = match next.kind {
            // SPIRV-Tools does not ask that the ids of OpPhi come in pairs.
            Kind::PairIdRefIdRef => Kind::IdRef,
            Kind::PairIdRefLiteralInteger => {
                self.insert(&[INTEGER]);
                Kind::IdRef
            }
            Kind::PairLiteralIntegerIdRef => {
                self.insert(&[ID]);
                Kind::LiteralContextDependentNumber
            }
            single => single,
        };
        Some(next)
    }

    /// Expects `operands` before the rest.
    #[inline]
    pub fn insert(&mut self, operands: &'static [Operand]) {
        if operands.is_empty() {
            return;
        }
        if !self.current.is_empty() {
            self.suspended.push(self.current);
        }
        self.current = operands;
    }

    /// Expects the operands of each bit, those of the lowest first. Fails with a bit that has no meaning.
    pub fn insert_mask(&mut self, kind: Kind, mut mask: u32) -> Result<(), u32> {
        while mask != 0 {
            let bit = 1 << mask.ilog2();
            self.insert(kind.table().by_value(bit).ok_or(bit)?.operands());
            mask ^= bit;
        }
        Ok(())
    }

    /// Expects the operands of an extended instruction. In a non-semantic set any ids may follow them, since
    /// later versions add some.
    pub fn insert_extended(&mut self, import: Import, instruction: Option<&Entry>) {
        self.start(if import.non_semantic { &[ANY_IDS] } else { &[] });
        self.insert(instruction.map_or(&[], Entry::operands));
    }
}

/// What an `OpExtInstImport` names.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Import {
    /// Only a non-semantic set can be unknown.
    pub set: Option<ExtendedSet>,
    pub non_semantic: bool,
}

impl Import {
    pub fn named(name: &[u8]) -> Option<Self> {
        let set = ExtendedSet::from_import(&String::from_utf8_lossy(name));
        let non_semantic = name.starts_with(b"NonSemantic.");
        (set.is_some() || non_semantic).then_some(Self { set, non_semantic })
    }

    pub fn instruction(self, number: u32) -> Option<&'static Entry> {
        self.set?.table().by_value(number)
    }
}

/// Whether `OpSpecConstantOp` can carry this operation, for shaders or for kernels.
pub(crate) fn is_specializable(opcode: u32) -> bool {
    let Ok(opcode) = u16::try_from(opcode) else { return false };
    matches!(
        opcode,
        op::AccessChain..=op::PtrAccessChain
            | op::InBoundsPtrAccessChain
            | op::VectorShuffle
            | op::CompositeExtract
            | op::CompositeInsert
            | op::ConvertFToU..=op::ConvertPtrToU
            | op::ConvertUToPtr..=op::GenericCastToPtr
            | op::Bitcast
            | op::SNegate..=op::FMod
            | op::LogicalEqual..=op::SLessThanEqual
            | op::ShiftRightLogical..=op::Not
            | op::UntypedAccessChainKHR
            | op::UntypedInBoundsAccessChainKHR
            | op::UntypedPtrAccessChainKHR
            | op::UntypedInBoundsPtrAccessChainKHR
            | op::CooperativeMatrixLengthKHR
            | op::CooperativeMatrixLengthNV
    )
}
