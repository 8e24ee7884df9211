//! The scalar types.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(clippy::upper_case_acronyms)]
pub(crate) enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    BF16,
    E5M2,
    E4M3,
    E2M1,
    E3M2,
    E2M3,
    UE8M0,
    MxInt8,
}

impl Scalar {
    pub const ALL: [Self; 20] = {
        use Scalar::*;
        [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64, BF16, E5M2, E4M3, E2M1, E3M2, E2M3, UE8M0, MxInt8]
    };

    /// The scalar's place in a bit set.
    pub const fn bit(self) -> u32 {
        1 << self as u32
    }

    /// The width in memory, where a `bool` takes a word.
    pub fn bits(self) -> u32 {
        [32, 8, 8, 16, 16, 32, 32, 64, 64, 16, 32, 64, 16, 8, 8, 4, 6, 6, 8, 8][self as usize]
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_integer(self) -> bool {
        (Self::I8 as u8..=Self::U64 as u8).contains(&(self as u8))
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_float(self) -> bool {
        self as u8 >= Self::F16 as u8
    }

    /// A float format that can be converted and stored, but has no arithmetic.
    pub fn is_storage_float(self) -> bool {
        self as u8 >= Self::BF16 as u8
    }

    /// The IR's own type for it, which the microscaling floats lack.
    #[inline]
    pub fn ir_type(self) -> Option<tephrite_ir::Type> {
        use tephrite_ir::Type as T;
        [
            T::BOOL,
            T::I8,
            T::U8,
            T::I16,
            T::U16,
            T::I32,
            T::U32,
            T::I64,
            T::U64,
            T::F16,
            T::F32,
            T::F64,
            T::BF16,
            T::F8_E5M2,
            T::F8_E4M3,
        ]
        .get(self as usize)
        .copied()
    }

    /// SPIR-V's `FPEncoding` of a float format other than IEEE 754's.
    pub fn encoding(self) -> Option<u32> {
        use tephrite_spirv::fp_encoding::*;
        let encodings = [
            BFloat16KHR,
            Float8E5M2EXT,
            Float8E4M3EXT,
            Float4E2M1EXT,
            Float6E3M2EXT,
            Float6E2M3EXT,
            Float8UnsignedE8M0EXT,
            MXInt8EXT,
        ];
        Some(encodings[(self as usize).checked_sub(Self::BF16 as usize)?])
    }

    /// The integer type of this width and the given signedness.
    pub fn integer(self, signed: bool) -> Self {
        let first = 1 + 2 * self.bytes().ilog2() as usize;
        Self::ALL[first + usize::from(!signed)]
    }

    /// The scalar's own name, and what stands before `vec` or `mat`.
    pub fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::Bool => ("bool", "b"),
            Self::I8 => ("int8_t", "i8"),
            Self::U8 => ("uint8_t", "u8"),
            Self::I16 => ("int16_t", "i16"),
            Self::U16 => ("uint16_t", "u16"),
            Self::I32 => ("int", "i"),
            Self::U32 => ("uint", "u"),
            Self::I64 => ("int64_t", "i64"),
            Self::U64 => ("uint64_t", "u64"),
            Self::F16 => ("float16_t", "f16"),
            Self::F32 => ("float", ""),
            Self::F64 => ("double", "d"),
            Self::BF16 => ("bfloat16_t", "bf16"),
            Self::E5M2 => ("floate5m2_t", "fe5m2"),
            Self::E4M3 => ("floate4m3_t", "fe4m3"),
            Self::E2M1 => ("floate2m1_t", "fe2m1"),
            Self::E3M2 => ("floate3m2_t", "fe3m2"),
            Self::E2M3 => ("floate2m3_t", "fe2m3"),
            Self::UE8M0 => ("floatue8m0_t", "fue8m0"),
            Self::MxInt8 => ("floatmxint8_t", "fmxint8"),
        }
    }
}
