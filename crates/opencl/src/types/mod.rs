//! The types of OpenCL C.
//!
//! A [`Type`] is one word: an index and qualifiers. Scalars, vectors, atomics and opaque types have fixed indices, so
//! they need no table. [`Types`] interns the rest. An enumeration is its underlying integer type. The qualifiers of an
//! array's elements are kept on the array.

mod table;

pub(crate) use table::{Kind, Member, Record, RecordId, Signature, SignatureId, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Scalar {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Scalar {
    pub fn can_be_atomic(self) -> bool {
        self.size() >= 4 || self == Scalar::Half
    }

    /// In the order of the usual arithmetic conversions: of two promoted operands, the later type wins.
    pub const ALL: [Scalar; 12] = {
        use Scalar::*;
        [Bool, Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double]
    };

    pub const fn size(self) -> u32 {
        [1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8][self as usize]
    }

    pub const fn bits(self) -> u32 {
        self.size() * 8
    }

    pub const fn is_float(self) -> bool {
        self as u8 >= Scalar::Half as u8
    }

    /// `bool` counts as an integer.
    pub const fn is_integer(self) -> bool {
        !self.is_float()
    }

    /// Whether this is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Scalar::Char | Scalar::Short | Scalar::Int | Scalar::Long)
    }

    /// The signed integer of the same size.
    pub const fn signed(self) -> Scalar {
        match self.size() {
            1 => Scalar::Char,
            2 => Scalar::Short,
            4 => Scalar::Int,
            _ => Scalar::Long,
        }
    }

    /// The unsigned integer of the same size.
    pub const fn unsigned(self) -> Scalar {
        Scalar::ALL[self.signed() as usize + 1]
    }

    /// The type after the integer promotions.
    pub const fn promoted(self) -> Scalar {
        if (self as u8) < Scalar::Int as u8 { Scalar::Int } else { self }
    }

    pub const fn name(self) -> &'static str {
        match self {
            Scalar::Bool => "bool",
            Scalar::Char => "char",
            Scalar::UChar => "uchar",
            Scalar::Short => "short",
            Scalar::UShort => "ushort",
            Scalar::Int => "int",
            Scalar::UInt => "uint",
            Scalar::Long => "long",
            Scalar::ULong => "ulong",
            Scalar::Half => "half",
            Scalar::Float => "float",
            Scalar::Double => "double",
        }
    }
}

/// An address space. The last three come only from `aclspv_storage_class`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    /// None is written. What a pointer points to always has one.
    Unspecified,
    Private,
    Global,
    Constant,
    Local,
    Generic,
    Input,
    Output,
    PushConstant,
}

impl Space {
    const ALL: [Space; 9] = {
        use Space::*;
        [Unspecified, Private, Global, Constant, Local, Generic, Input, Output, PushConstant]
    };

    /// Whether a pointer into `self` converts implicitly to a pointer into `other`.
    pub fn is_within(self, other: Space) -> bool {
        self == other || other == Space::Generic && self != Space::Constant
    }

    pub fn is_read_only(self) -> bool {
        matches!(self, Space::Constant | Space::Input | Space::PushConstant)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Space::Unspecified | Space::Private => "private",
            Space::Global => "global",
            Space::Constant => "constant",
            Space::Local => "local",
            Space::Generic => "generic",
            Space::Input => "stage_input",
            Space::Output => "stage_output",
            Space::PushConstant => "push_constant",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImageShape {
    D1,
    D1Array,
    D1Buffer,
    D2,
    D2Array,
    D2Depth,
    D2ArrayDepth,
    D3,
}

impl ImageShape {
    pub const ALL: [ImageShape; 8] = {
        use ImageShape::*;
        [D1, D1Array, D1Buffer, D2, D2Array, D2Depth, D2ArrayDepth, D3]
    };

    pub const fn name(self) -> &'static str {
        match self {
            ImageShape::D1 => "image1d_t",
            ImageShape::D1Array => "image1d_array_t",
            ImageShape::D1Buffer => "image1d_buffer_t",
            ImageShape::D2 => "image2d_t",
            ImageShape::D2Array => "image2d_array_t",
            ImageShape::D2Depth => "image2d_depth_t",
            ImageShape::D2ArrayDepth => "image2d_array_depth_t",
            ImageShape::D3 => "image3d_t",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    pub const ALL: [Access; 3] = [Access::ReadOnly, Access::WriteOnly, Access::ReadWrite];

    pub const fn name(self) -> &'static str {
        match self {
            Access::ReadOnly => "read_only",
            Access::WriteOnly => "write_only",
            Access::ReadWrite => "read_write",
        }
    }
}

/// A type with its qualifiers, address space and any alignment that a typedef gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type(u32);

const SPACE_SHIFT: u32 = 3;
const SPACE_MASK: u32 = 15 << SPACE_SHIFT;
const ALIGN_SHIFT: u32 = 7;
const ALIGN_MASK: u32 = 31 << ALIGN_SHIFT;
/// In an array, or behind a pointer, each element takes a multiple of 16 bytes, as in std140.
const PADDED: u32 = 1 << 12;
/// A vector of three whose fourth lane may be another member.
const WITHOUT_PADDING: u32 = 1 << 13;
const INDEX_SHIFT: u32 = 14;
const QUALIFIER_MASK: u32 = (1 << ALIGN_SHIFT) - 1;

/// Each scalar has eight indices: one for each of `LANES`, and one for its atomic type.
const FIRST_SCALAR: u32 = 8;
const LANES: [u8; 6] = [1, 2, 3, 4, 8, 16];
const ATOMIC_SLOT: u32 = 6;
const FIRST_IMAGE: u32 = FIRST_SCALAR + 8 * Scalar::ALL.len() as u32;
const FIRST_DERIVED: u32 = FIRST_IMAGE + 3 * ImageShape::ALL.len() as u32;

const NUMERIC: &[Option<(Scalar, u8)>; FIRST_IMAGE as usize] = &{
    let (mut table, mut index) = ([None; FIRST_IMAGE as usize], 0);
    while index < 8 * Scalar::ALL.len() {
        if index % 8 < LANES.len() {
            table[FIRST_SCALAR as usize + index] = Some((Scalar::ALL[index / 8], LANES[index % 8]));
        }
        index += 1;
    }
    table
};

/// How many pointer, array, record and function types a program may have.
pub(crate) const MAX_TYPES: usize = (1 << (32 - INDEX_SHIFT)) - FIRST_DERIVED as usize;

/// The most bytes that an object may have.
pub(crate) const MAX_OBJECT_SIZE: u64 = i32::MAX as u64;

/// A set of `const`, `volatile` and `restrict`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Qualifiers(u32);

impl Qualifiers {
    pub const NONE: Qualifiers = Qualifiers(0);
    pub const CONST: Qualifiers = Qualifiers(1);
    pub const VOLATILE: Qualifiers = Qualifiers(2);
    pub const RESTRICT: Qualifiers = Qualifiers(4);

    pub const fn contains(self, other: Qualifiers) -> bool {
        self.0 & other.0 == other.0
    }

    pub const fn union(self, other: Qualifiers) -> Qualifiers {
        Qualifiers(self.0 | other.0)
    }
}

impl Type {
    /// The type of whatever has been reported as wrong. It silences further errors.
    pub const ERROR: Type = Type::at(0);
    pub const VOID: Type = Type::at(1);
    pub const SAMPLER: Type = Type::at(2);
    pub const EVENT: Type = Type::at(3);
    pub const BOOL: Type = Type::scalar(Scalar::Bool);
    pub const CHAR: Type = Type::scalar(Scalar::Char);
    pub const INT: Type = Type::scalar(Scalar::Int);
    pub const UINT: Type = Type::scalar(Scalar::UInt);
    pub const ULONG: Type = Type::scalar(Scalar::ULong);
    pub const HALF: Type = Type::scalar(Scalar::Half);
    pub const FLOAT: Type = Type::scalar(Scalar::Float);
    pub const DOUBLE: Type = Type::scalar(Scalar::Double);

    const fn at(index: u32) -> Type {
        Type(index << INDEX_SHIFT)
    }

    const fn index(self) -> u32 {
        self.0 >> INDEX_SHIFT
    }

    pub const fn scalar(scalar: Scalar) -> Type {
        Type::at(FIRST_SCALAR + 8 * scalar as u32)
    }

    /// One lane gives the scalar, and a count that OpenCL lacks gives the error type.
    pub const fn vector(scalar: Scalar, lanes: u32) -> Type {
        let slot = match lanes {
            1..=4 => lanes - 1,
            8 => 4,
            16 => 5,
            _ => return Type::ERROR,
        };
        Type::at(FIRST_SCALAR + 8 * scalar as u32 + slot)
    }

    pub const fn atomic(scalar: Scalar) -> Type {
        Type::at(FIRST_SCALAR + 8 * scalar as u32 + ATOMIC_SLOT)
    }

    pub const fn image(shape: ImageShape, access: Access) -> Type {
        Type::at(FIRST_IMAGE + 3 * shape as u32 + access as u32)
    }

    /// The element type and lane count of a scalar (one lane) or a vector.
    #[inline]
    pub const fn numeric(self) -> Option<(Scalar, u32)> {
        match if self.index() < FIRST_IMAGE { NUMERIC[self.index() as usize] } else { None } {
            Some((scalar, lanes)) => Some((scalar, lanes as u32)),
            None => None,
        }
    }

    #[inline]
    pub const fn as_scalar(self) -> Option<Scalar> {
        match self.numeric() {
            Some((scalar, 1)) => Some(scalar),
            _ => None,
        }
    }

    /// The number of lanes of a vector; 1 for any other type.
    pub const fn lanes(self) -> u32 {
        match self.numeric() {
            Some((_, lanes)) => lanes,
            None => 1,
        }
    }

    pub const fn is_vector(self) -> bool {
        self.lanes() > 1
    }

    /// Whether this is a scalar integer.
    pub const fn is_integer(self) -> bool {
        matches!(self.as_scalar(), Some(scalar) if scalar.is_integer())
    }

    pub const fn is_error(self) -> bool {
        self.is(Type::ERROR)
    }

    pub const fn is_void(self) -> bool {
        self.is(Type::VOID)
    }

    pub const fn is_image(self) -> bool {
        self.index() >= FIRST_IMAGE && self.index() < FIRST_DERIVED
    }

    /// Whether the two are the same but for qualifiers, address space and alignment.
    pub const fn is(self, other: Type) -> bool {
        self.index() == other.index()
    }

    /// Without qualifiers, address space and alignment.
    pub const fn unqualified(self) -> Type {
        Type::at(self.index())
    }

    pub const fn qualifiers(self) -> Qualifiers {
        Qualifiers(self.0 & 7)
    }

    pub const fn is_const(self) -> bool {
        self.qualifiers().contains(Qualifiers::CONST)
    }

    pub const fn is_volatile(self) -> bool {
        self.qualifiers().contains(Qualifiers::VOLATILE)
    }

    pub const fn qualified(self, qualifiers: Qualifiers) -> Type {
        Type(self.0 | qualifiers.0)
    }

    #[inline]
    pub const fn space(self) -> Space {
        Space::ALL[((self.0 & SPACE_MASK) >> SPACE_SHIFT) as usize]
    }

    pub const fn in_space(self, space: Space) -> Type {
        Type(self.0 & !SPACE_MASK | (space as u32) << SPACE_SHIFT)
    }

    /// This type as a part of an object of type `whole`, whose qualifiers and address space it takes.
    pub const fn within(self, whole: Type) -> Type {
        Type(self.0 & !SPACE_MASK | whole.0 & QUALIFIER_MASK)
    }

    /// With another alignment than the natural one, which must be a power of two.
    pub const fn aligned(self, alignment: u32) -> Type {
        Type(self.0 & !ALIGN_MASK | (alignment.trailing_zeros() + 1) << ALIGN_SHIFT)
    }

    /// This type as an element that takes a multiple of 16 bytes.
    pub const fn padded(self) -> Type {
        Type(self.0 | PADDED)
    }

    /// `other` in place of this type, keeping the qualifiers, address space and alignment.
    pub const fn replaced(self, other: Type) -> Type {
        Type(self.0 & ((1 << INDEX_SHIFT) - 1) | other.unqualified().0)
    }

    pub const fn is_padded(self) -> bool {
        self.0 & PADDED != 0
    }

    pub const fn without_padding(self) -> Type {
        Type(self.0 | WITHOUT_PADDING)
    }

    pub const fn lacks_padding(self) -> bool {
        self.0 & WITHOUT_PADDING != 0
    }

    const fn explicit_alignment(self) -> Option<u32> {
        match (self.0 & ALIGN_MASK) >> ALIGN_SHIFT {
            0 => None,
            power => Some(1 << (power - 1)),
        }
    }
}
