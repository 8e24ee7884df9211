//! Instructions of SPIR-V that the IR carries without understanding them.

use crate::Effects;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum InstructionSet {
    Core,
    /// `GLSL.std.450`.
    Glsl,
    Named(&'static str),
}

/// Any SPIR-V instruction. A core one of type `VOID` has no result id. Its operands are values, among which a
/// [`Pool::literal`] stands for a bare word. None is an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Intrinsic {
    pub set: InstructionSet,
    pub opcode: u16,
    pub effects: Effects,
    /// Whether each lane of the result depends only on that lane of the vector operands, so that it can be split.
    pub lanewise: bool,
    /// What a module that keeps the instruction declares. Capabilities bring their extensions with them.
    pub capabilities: [Option<u32>; 2],
    pub extension: Option<&'static str>,
    /// A decoration without operands for its result.
    pub decoration: Option<u32>,
}

impl Intrinsic {
    pub const fn core(opcode: u16, effects: Effects) -> Self {
        Self {
            set: InstructionSet::Core,
            opcode,
            effects,
            lanewise: false,
            capabilities: [None; 2],
            extension: None,
            decoration: None,
        }
    }

    /// A pure instruction of `GLSL.std.450` that works lane by lane.
    pub const fn glsl(opcode: u16) -> Self {
        Self { set: InstructionSet::Glsl, lanewise: true, ..Self::core(opcode, Effects::Pure) }
    }

    /// Whether it is one of SPIR-V's `OpGroupNonUniform` instructions.
    pub(crate) fn crosses_subgroup(&self) -> bool {
        self.set == InstructionSet::Core && matches!(self.opcode, 333..=366 | 4431)
    }

    pub const fn needing(mut self, capability: u32) -> Self {
        self.capabilities[self.capabilities[0].is_some() as usize] = Some(capability);
        self
    }
}
