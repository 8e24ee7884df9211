//! The operations, each described once.

use crate::{Flags, Pool};

/// What stops an instruction from being merged with its twin, moved or removed.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub enum Effects {
    /// Depends on its operands alone, and is cheap and harmless to compute when it is not needed.
    Trivial,
    /// Depends on its operands alone.
    Pure,
    /// Reads memory or other work-items, or must stay beside its use, as `OpSampledImage` must. It may be removed
    /// if its result is unused.
    Reads,
    /// Is never removed.
    Writes,
    /// Ends the invocation, as `OpKill` does.
    Terminates,
}

macro_rules! operations {
    ($($(#[$doc:meta])* $op:ident $name:literal $effects:ident,)*) => {
        /// An operation. Brackets list its arguments.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
        pub enum Op { $($(#[$doc])* $op,)* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op,)*];

            /// The name in the text form.
            pub const fn name(self) -> &'static str {
                match self { $(Op::$op => $name,)* }
            }

            #[inline]
            const fn usual_effects(self) -> Effects {
                match self { $(Op::$op => Effects::$effects,)* }
            }
        }
    };
}

operations! {
    /// What the builder leaves of an instruction that it has withdrawn.
    Nop "nop" Trivial,
    // The immediate of each of the next ten is its construct.
    Block "block" Reads,
    /// `[the first value of each carried value...]`
    Loop "loop" Reads,
    /// `[condition]`. Always has an `Else`.
    If "if" Reads,
    /// `[selector]`. A `Case` follows at once, and exactly one has [`Flags::DEFAULT`].
    Switch "switch" Reads,
    Else "else" Reads,
    /// `[constants...]`
    Case "case" Reads,
    End "end" Reads,
    /// `[results...]`
    Break "break" Reads,
    /// `[carried values...]`
    Continue "continue" Reads,
    /// `[its position among the results]`. Follows its construct's `End`.
    Result "result" Trivial,
    /// `[its position among the carried values]`. Stands anywhere in its loop, and is visible in all of it.
    Carried "carried" Trivial,

    /// `[]` or `[value]`
    Return "return" Terminates,
    Unreachable "unreachable" Terminates,
    /// The immediate is its position. A body starts with one for each parameter.
    Parameter "parameter" Reads,
    /// `[arguments...]`. The immediate is the function.
    Call "call" Writes,
    /// `[operands...]`. The immediate is an index into [`Pool::intrinsics`].
    Intrinsic "intrinsic" Writes,
    /// Declares the entry of [`Pool::source_variables`] in the immediate, for debuggers and for reports of faults:
    /// `[pointer]` to the memory that holds it, or `[]` if `Report`s give its values.
    Describe "describe" Writes,
    /// `[value]`, which the source variable in the immediate now has.
    Report "report" Writes,
    /// Marks for debuggers what the [`Landmark`](crate::Landmark) in the immediate says.
    Landmark "landmark" Writes,

    IAdd "iadd" Trivial,
    ISub "isub" Trivial,
    IMul "imul" Trivial,
    INeg "ineg" Trivial,
    UDiv "udiv" Pure,
    SDiv "sdiv" Pure,
    URem "urem" Pure,
    /// C's `%`, with the sign of the dividend, also for negative operands.
    SRem "srem" Pure,
    /// The high half of the full product.
    UMulHigh "umulhigh" Pure,
    SMulHigh "smulhigh" Pure,
    UMin "umin" Trivial,
    UMax "umax" Trivial,
    SMin "smin" Trivial,
    SMax "smax" Trivial,
    /// On integers or booleans, as are `Or`, `Xor`, `Not`, `IEq` and `INe`.
    And "and" Trivial,
    Or "or" Trivial,
    Xor "xor" Trivial,
    Not "not" Trivial,
    /// `[value, count]`. The count has as many lanes, and any width. The result is undefined if it is too large.
    Shl "shl" Trivial,
    LShr "lshr" Trivial,
    AShr "ashr" Trivial,

    FAdd "fadd" Trivial,
    FSub "fsub" Trivial,
    FMul "fmul" Trivial,
    /// The device's division, with Vulkan's loose bounds.
    FDiv "fdiv" Pure,
    FNeg "fneg" Trivial,
    /// `[a, b, c]`: `a * b + c`, fused or not.
    Fma "fma" Trivial,

    // Comparisons give booleans. Greater-than is less-than with its arguments swapped.
    /// Also compares addresses, as `INe`, `ULt` and `ULe` do.
    IEq "ieq" Trivial,
    INe "ine" Trivial,
    ULt "ult" Trivial,
    ULe "ule" Trivial,
    SLt "slt" Trivial,
    SLe "sle" Trivial,
    FEq "feq" Trivial,
    /// True if either is a NaN, unlike the other three.
    FNe "fne" Trivial,
    FLt "flt" Trivial,
    FLe "fle" Trivial,

    /// Truncates or zero-extends to another width. The result is unsigned.
    UConvert "uconvert" Trivial,
    /// Truncates or sign-extends to another width.
    SConvert "sconvert" Trivial,
    FConvert "fconvert" Trivial,
    FToU "ftou" Trivial,
    FToS "ftos" Trivial,
    UToF "utof" Trivial,
    SToF "stof" Trivial,
    /// Between numeric types of one total size, lowest lane in the lowest bits; or to or from a physical pointer.
    Bitcast "bitcast" Trivial,
    /// `[condition, if true, if false]`, of a numeric type or addresses. The condition is a scalar or has as many lanes.
    Select "select" Trivial,

    /// `[members...]`, one for each lane or member. A swizzle is a `Construct` of `Extract`s.
    Construct "construct" Trivial,
    /// `[composite]`. The immediate is the member.
    Extract "extract" Trivial,
    /// `[composite, member's value]`. The immediate is the member.
    Insert "insert" Trivial,
    /// `[vector, index]`
    ExtractDynamic "extract_dynamic" Pure,
    /// `[vector, lane's value, index]`
    InsertDynamic "insert_dynamic" Pure,

    /// The address of new private memory, which lasts to the end of the arm. The immediate is an index into
    /// [`Body::locals`](crate::Body::locals).
    Local "local" Reads,
    /// `[address, index]`: `address + index * immediate`. The index is as wide as an address, and wraps.
    Offset "offset" Trivial,
    /// `[a, b]`: the bytes from `b` to `a`, which point into one object.
    Difference "difference" Trivial,
    /// `[address]`, to an integer of its width.
    ToInteger "to_integer" Trivial,
    /// `[integer of an address's width]`. The immediate is the [`Space`] that the result points into.
    FromInteger "from_integer" Trivial,
    /// A typed pointer, of class `Function`, to a new variable that lasts to the end of the arm. `[]`, or
    /// `[constant]` for a variable that starts with it and is never written.
    Variable "variable" Reads,
    /// `[typed pointer, indices...]`
    Access "access" Trivial,
    /// `[pointer]`. For an address, the immediate is a [`MemoryAccess`]; a typed pointer may be followed by
    /// SPIR-V's memory operands.
    Load "load" Reads,
    /// `[pointer, value]`, otherwise as `Load`.
    Store "store" Writes,
    /// `[destination, source, size in bytes]`, addresses that are equal or do not overlap and a `U32` constant.
    /// The immediate is a [`MemoryAccess`] that holds for both.
    Copy "copy" Writes,
    /// `[address, size in bytes]`: fills with zeros, otherwise as `Copy`.
    Clear "clear" Writes,
    /// `[address, scope, ordering, value, comparator]`, with as many of the last two as the [`AtomicOp`] in the
    /// immediate takes. Gives the old value; a store gives nothing. The ordering is SPIR-V's semantics without
    /// storage classes. It and the scope are `U32`s, and count as the strongest if they are not constant.
    Atomic "atomic" Writes,
    /// `[execution scope, memory scope, semantics]`, `U32`s that count as the strongest if they are not constant.
    Barrier "barrier" Writes,
    /// `[memory scope, semantics]`, as for `Barrier`.
    Fence "fence" Writes,
    /// Asks what the [`Query`] in the immediate says.
    Query "query" Pure,
    /// `[U32 words of the arguments...]`. The immediate is an index into [`Pool::printf_formats`]. Gives a `U32`:
    /// 0, or -1 if the buffer is full.
    Printf "printf" Writes,
}

impl Op {
    /// Whether this only shapes control flow or merges values, so that [`Replay`](crate::Replay) handles it.
    #[inline]
    pub fn is_structure(self) -> bool {
        self <= Op::Carried
    }

    /// Whether this only tells of the source, and so writes no memory.
    pub fn is_annotation(self) -> bool {
        matches!(self, Op::Describe | Op::Report | Op::Landmark)
    }

    pub fn opens_construct(self) -> bool {
        matches!(self, Op::Block | Op::Loop | Op::If | Op::Switch)
    }

    /// Whether this computes numbers from numbers alone: any operation from `IAdd` to `Select`.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        Op::IAdd <= self && self <= Op::Select
    }

    pub fn is_comparison(self) -> bool {
        Op::IEq <= self && self <= Op::FLe
    }

    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, IAdd | IMul | UMulHigh | SMulHigh | UMin | UMax | SMin | SMax | And | Or | Xor)
            || matches!(self, FAdd | FMul | IEq | INe | FEq | FNe)
    }

    /// Whether [`Flags::PRECISE`] means anything for it.
    pub fn is_float_arithmetic(self) -> bool {
        Op::FAdd <= self && self <= Op::Fma
    }

    #[inline]
    pub fn effects(self, immediate: u32, flags: Flags, pool: &Pool) -> Effects {
        match self {
            Op::Intrinsic => pool.intrinsics[immediate as usize].effects,
            Op::Load if flags.contains(Flags::VOLATILE) => Effects::Writes,
            Op::Load | Op::Call if flags.contains(Flags::INVARIANT) => Effects::Pure,
            _ => self.usual_effects(),
        }
    }
}

macro_rules! immediates {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            /// Indexed by the immediate, which is the variant `as u32`.
            pub const ALL: &[$name] = &[$($name::$variant,)*];
        }
    };
}

immediates! {
    /// One of OpenCL's address spaces.
    Space { Generic, Private, Global, Constant, Local, }
}

immediates! {
    /// What an [`Op::Atomic`] does. The first four take floats too, and compare their bits.
    AtomicOp {
        Load, Store, Exchange, CompareExchange, Add, Sub, And, Or, Xor, UMin, UMax, SMin, SMax, FAdd, FMin, FMax,
    }
}

immediates! {
    /// What only the host interface can answer. The result is a `U32` unless stated.
    Query {
        /// `[U32 dimension]`, as for the next seven. Past the third dimension, they answer as OpenCL says.
        GlobalId,
        LocalId,
        GroupId,
        GlobalOffset,
        GlobalSize,
        LocalSize,
        EnqueuedLocalSize,
        GroupCount,
        WorkDimensions,
        SubgroupId,
        SubgroupLocalId,
        SubgroupCount,
        /// The size of a full subgroup.
        SubgroupMaxSize,
        /// `[address]`: the [`Space`] that it points into, `Generic` for null.
        SpaceOf,
        /// `[address]`: the low word of its distance in bytes from the start of what it points into.
        ByteOffset,
        /// `[image]`: OpenCL's number for it, as for the next.
        ChannelOrder,
        ChannelType,
        /// `[sampler]`: its `CLK_*` mask.
        SamplerMask,
        /// `[sampler]`: a [`Type::SAMPLER`](crate::Type::SAMPLER) like it, but with normalized coordinates.
        NormalizedSampler,
        /// `[address]`: the number among [`Pool::printf_formats`] of the string literal that it points to.
        StringId,
        /// `[sampler]`: 1 if the source gives its mask, and 0 if the host does.
        IsLiteralSampler,
    }
}

impl Query {
    /// Whether the answer is at most the size of a work-group, which on any device is below 2^16.
    pub(crate) fn is_within_work_group(self) -> bool {
        use Query::*;
        matches!(
            self,
            LocalId | LocalSize | EnqueuedLocalSize | SubgroupId | SubgroupLocalId | SubgroupCount | SubgroupMaxSize
        )
    }
}

/// What an access through an address knows.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MemoryAccess {
    /// A power of two that divides the address. A vector of three that is aligned as one of four owns its padding.
    pub align: u32,
    /// Where an address that is loaded can point.
    pub points_to: Space,
}

impl MemoryAccess {
    pub const fn aligned(align: u32) -> Self {
        Self { align, points_to: Space::Generic }
    }

    /// What is known `offset` bytes further on.
    pub const fn after(self, offset: u32) -> Self {
        Self { align: 1 << (self.align | offset).trailing_zeros(), ..self }
    }

    pub const fn pack(self) -> u32 {
        self.align.trailing_zeros() | (self.points_to as u32) << 8
    }

    pub const fn unpack(immediate: u32) -> Self {
        Self { align: 1 << (immediate & 31), points_to: Space::ALL[immediate as usize >> 8] }
    }
}
