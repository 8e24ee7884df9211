//! Types. Scalars and vectors are encoded in the id itself; the rest are interned in the [`Pool`].

use smallvec::SmallVec;

use crate::{Pool, Value};

/// A type. Equal types have equal ids, except that each struct is its own type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Type(u32);

const LANES: [u32; 8] = [1, 2, 3, 4, 8, 16, 0, 0];
const BITS: [u32; 16] = [1, 8, 16, 32, 64, 8, 16, 32, 64, 16, 32, 64, 16, 8, 8, 0];
const FIRST_INTERNED: u32 = 128;

impl Type {
    pub const BOOL: Type = Type(0);
    pub const U8: Type = Type(1 << 3);
    pub const U16: Type = Type(2 << 3);
    pub const U32: Type = Type(3 << 3);
    pub const U64: Type = Type(4 << 3);
    pub const I8: Type = Type(5 << 3);
    pub const I16: Type = Type(6 << 3);
    pub const I32: Type = Type(7 << 3);
    pub const I64: Type = Type(8 << 3);
    pub const F16: Type = Type(9 << 3);
    pub const F32: Type = Type(10 << 3);
    pub const F64: Type = Type(11 << 3);
    pub const BF16: Type = Type(12 << 3);
    pub const F8_E4M3: Type = Type(13 << 3);
    pub const F8_E5M2: Type = Type(14 << 3);
    pub const VOID: Type = Type(15 << 3);
    /// C's untyped pointer, of [`Pool::address_bits`] bits in memory.
    pub const ADDRESS: Type = Type((15 << 3) + 1);
    pub const SAMPLER: Type = Type((15 << 3) + 2);

    /// The unsigned integer of 8, 16, 32 or 64 bits.
    #[inline]
    pub const fn unsigned(bits: u32) -> Type {
        Type((bits.trailing_zeros() - 2) << 3)
    }

    /// The signed integer of 8, 16, 32 or 64 bits.
    #[inline]
    pub const fn signed(bits: u32) -> Type {
        Type((bits.trailing_zeros() + 2) << 3)
    }

    /// The IEEE float of 16, 32 or 64 bits.
    #[inline]
    pub const fn float(bits: u32) -> Type {
        Type((bits.trailing_zeros() + 5) << 3)
    }

    /// This numeric type's scalar in 1, 2, 3, 4, 8 or 16 lanes.
    #[inline]
    pub const fn with_lanes(self, lanes: u32) -> Type {
        debug_assert!(self.is_numeric() && matches!(lanes, 1..=4 | 8 | 16));
        Type(self.0 & !7 | if lanes <= 4 { lanes - 1 } else { lanes.trailing_zeros() + 1 })
    }

    /// `scalar` in as many lanes as this type has.
    #[inline]
    pub const fn with_scalar(self, scalar: Type) -> Type {
        if self.is_numeric() { Type(scalar.0 & !7 | self.0 & 7) } else { scalar }
    }

    /// The type of one lane; any other type is its own scalar.
    #[inline]
    pub const fn scalar(self) -> Type {
        if self.is_numeric() { Type(self.0 & !7) } else { self }
    }

    /// 1 for anything but a vector.
    #[inline]
    pub const fn lanes(self) -> u32 {
        if self.is_numeric() { LANES[self.0 as usize & 7] } else { 1 }
    }

    /// The width of one lane: 1 for `BOOL`, and 0 for what is not numeric.
    #[inline]
    pub const fn bits(self) -> u32 {
        if self.is_numeric() { BITS[self.0 as usize >> 3] } else { 0 }
    }

    /// Whether this is a scalar or vector of booleans, integers or floats.
    #[inline]
    pub const fn is_numeric(self) -> bool {
        self.0 < Self::VOID.0
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.lanes() > 1
    }

    /// Whether the lanes are booleans.
    #[inline]
    pub const fn is_bool(self) -> bool {
        self.0 < Self::U8.0
    }

    /// Whether the lanes are integers.
    #[inline]
    pub const fn is_int(self) -> bool {
        Self::U8.0 <= self.0 && self.0 < Self::F16.0
    }

    /// Whether the lanes are signed integers.
    #[inline]
    pub const fn is_signed(self) -> bool {
        Self::I8.0 <= self.0 && self.0 < Self::F16.0
    }

    /// Whether the lanes are floats of any encoding.
    #[inline]
    pub const fn is_float(self) -> bool {
        Self::F16.0 <= self.0 && self.is_numeric()
    }

    pub(crate) fn all_numeric() -> impl Iterator<Item = Type> {
        (0..Self::VOID.0).map(Type).filter(|ty| ty.lanes() > 0)
    }

    /// A dense number, below [`Pool::type_count`], for side tables.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TypeKind {
    Void,
    Address,
    Sampler,
    Scalar,
    Vector,
    Matrix {
        column: Type,
        columns: u32,
    },
    /// `length` is an integer constant, perhaps specialized, or none for a run-time array. `stride` is 0 where
    /// there is no explicit layout.
    Array {
        element: Type,
        length: Option<Value>,
        stride: u32,
    },
    Struct(StructId),
    /// With `VOID` for a pointee, an untyped pointer.
    Pointer {
        class: u32,
        pointee: Type,
    },
    Image(ImageType),
    SampledImage(Type),
    /// An index into [`Pool::opaque_types`].
    Opaque(u32),
}

/// The operands of `OpTypeImage`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ImageType {
    /// In a view that is loaded from an address only for a query, `VOID` stands for what other views have.
    pub texel: Type,
    pub dim: u32,
    pub depth: bool,
    pub arrayed: bool,
    pub multisampled: bool,
    /// A storage image or subpass input, rather than one to sample.
    pub storage: bool,
    pub format: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct StructId(pub u32);

#[derive(Clone, Default, Debug)]
pub struct StructType {
    pub name: String,
    pub members: Vec<Member>,
    pub decorations: Vec<Decoration>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub ty: Type,
    pub decorations: Vec<Decoration>,
}

/// A SPIR-V decoration with its literal operands.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Decoration {
    pub kind: u32,
    pub operands: SmallVec<[u32; 2]>,
    /// The constant that it takes in place of literals, as `OpDecorateId` does.
    pub id: Option<Value>,
}

impl Decoration {
    pub fn new(kind: u32, operands: &[u32]) -> Self {
        Self { kind, operands: SmallVec::from_slice(operands), id: None }
    }

    pub fn with_id(kind: u32, id: Value) -> Self {
        Self { id: Some(id), ..Self::new(kind, &[]) }
    }
}

/// Any other SPIR-V type, such as a cooperative matrix or an acceleration structure.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct OpaqueType {
    pub opcode: u16,
    pub operands: Vec<TypeOperand>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TypeOperand {
    Type(Type),
    /// A constant, or a [`Pool::literal`].
    Value(Value),
    /// No operand, but a decoration of the type that takes a constant.
    Decoration(u32, Value),
}

impl Pool {
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        match ty {
            Type::VOID => TypeKind::Void,
            Type::ADDRESS => TypeKind::Address,
            Type::SAMPLER => TypeKind::Sampler,
            _ if ty.is_vector() => TypeKind::Vector,
            _ if ty.is_numeric() => TypeKind::Scalar,
            _ => self.types[(ty.0 - FIRST_INTERNED) as usize],
        }
    }

    pub fn type_count(&self) -> usize {
        FIRST_INTERNED as usize + self.types.len()
    }

    /// The type of a kind that has no constant in [`Type`].
    pub fn intern_type(&mut self, kind: TypeKind) -> Type {
        *self.type_ids.entry(kind).or_insert_with(|| {
            self.types.push(kind);
            Type(FIRST_INTERNED + self.types.len() as u32 - 1)
        })
    }

    pub fn pointer_type(&mut self, class: u32, pointee: Type) -> Type {
        self.intern_type(TypeKind::Pointer { class, pointee })
    }

    /// A new struct. Its members may be filled in later, through [`Pool::structs`], for it to point to itself.
    pub fn struct_type(&mut self, definition: StructType) -> Type {
        self.structs.push(definition);
        self.intern_type(TypeKind::Struct(StructId(self.structs.len() as u32 - 1)))
    }

    pub fn opaque_type(&mut self, definition: OpaqueType) -> Type {
        let index = self.opaque_types.iter().position(|known| *known == definition).unwrap_or_else(|| {
            self.opaque_types.push(definition);
            self.opaque_types.len() - 1
        });
        self.intern_type(TypeKind::Opaque(index as u32))
    }

    /// The type of a vector's lane, a matrix's column, an array's element or a struct's member.
    pub fn member_type(&self, composite: Type, index: u32) -> Option<Type> {
        match self.kind(composite) {
            TypeKind::Vector => Some(composite.scalar()),
            TypeKind::Matrix { column: element, .. } | TypeKind::Array { element, .. } => Some(element),
            TypeKind::Struct(id) => self.structs[id.0 as usize].members.get(index as usize).map(|member| member.ty),
            TypeKind::Opaque(id) => match self.opaque_types[id as usize].operands.first() {
                Some(&TypeOperand::Type(component)) => Some(component),
                _ => None,
            },
            _ => None,
        }
    }

    /// How many members a composite has, if that is known before specialization.
    pub fn member_count(&self, composite: Type) -> Option<u32> {
        match self.kind(composite) {
            TypeKind::Vector => Some(composite.lanes()),
            TypeKind::Matrix { columns, .. } => Some(columns),
            TypeKind::Array { length, .. } => self.scalar_bits(length?).map(|length| length as u32),
            TypeKind::Struct(id) => Some(self.structs[id.0 as usize].members.len() as u32),
            _ => None,
        }
    }

    /// The bytes that a load or store of `ty` through an address touches. Three lanes leave out their padding.
    #[inline]
    pub fn size_of(&self, ty: Type) -> u32 {
        if ty == Type::ADDRESS { self.address_bits / 8 } else { ty.bits() / 8 * ty.lanes() }
    }

    /// The unsigned integer that is as wide as an address.
    #[inline]
    pub fn size_type(&self) -> Type {
        Type::unsigned(self.address_bits)
    }
}
