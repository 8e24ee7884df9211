//! GLSL's types. Scalars, vectors, matrices, images and tensors are spelt out in their id; the rest are interned.

use rustc_hash::FxHashMap;
use tephrite_source::{Name, Span};

use crate::qualifiers::Qualifiers;
pub(crate) use crate::scalar::Scalar;
use crate::tree::{SpecialId, SpirvId};

/// A scalar, vector or matrix. A vector is one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Numeric {
    pub scalar: Scalar,
    pub columns: u32,
    pub rows: u32,
}

impl Numeric {
    pub fn count(self) -> u32 {
        self.columns * self.rows
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImageClass {
    /// `sampler2D`
    Combined,
    /// `texture2D`
    Texture,
    /// `image2D`
    Storage,
    /// `subpassInput`
    Subpass,
    /// `attachmentEXT`
    Attachment,
}

/// In the order of SPIR-V's `Dim`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dimension {
    One,
    Two,
    Three,
    Cube,
    Rectangle,
    Buffer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Image {
    pub class: ImageClass,
    pub dimension: Dimension,
    pub scalar: Scalar,
    pub arrayed: bool,
    pub multisampled: bool,
    pub shadow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type(u32);

const FIRST_NUMERIC: u32 = 16;
const FIRST_TENSOR: u32 = 1 << 13;
const FIRST_IMAGE: u32 = 1 << 14;
const FIRST_INTERNED: u32 = 1 << 15;

impl Type {
    /// The type of what already has an error, which silences the errors that would follow.
    pub const ERROR: Self = Self(0);
    pub const VOID: Self = Self(1);
    pub const STRING: Self = Self(2);
    /// A function named as an argument.
    pub const FUNCTION: Self = Self(3);
    pub const SAMPLER: Self = Self(4);
    pub const SAMPLER_SHADOW: Self = Self(5);
    pub const ACCELERATION_STRUCTURE: Self = Self(6);
    pub const RAY_QUERY: Self = Self(7);
    pub const HIT_OBJECT: Self = Self(8);
    pub const HIT_OBJECT_NV: Self = Self(9);
    pub const BOOL: Self = Self::scalar(Scalar::Bool);
    pub const INT: Self = Self::scalar(Scalar::I32);
    pub const UINT: Self = Self::scalar(Scalar::U32);
    pub const FLOAT: Self = Self::scalar(Scalar::F32);

    pub const fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Self {
        Self(FIRST_NUMERIC + scalar as u32 * 16 + (columns - 1) * 4 + (rows - 1))
    }

    pub const fn vector(scalar: Scalar, size: u32) -> Self {
        Self::matrix(scalar, 1, size)
    }

    pub const fn scalar(scalar: Scalar) -> Self {
        Self::matrix(scalar, 1, 1)
    }

    pub fn from_image(image: Image) -> Self {
        let flags = u32::from(image.arrayed) | u32::from(image.multisampled) << 1 | u32::from(image.shadow) << 2;
        Self(
            FIRST_IMAGE
                | (image.scalar as u32) << 9
                | (image.class as u32) << 6
                | (image.dimension as u32) << 3
                | flags,
        )
    }

    /// A `tensorARM` of this many dimensions.
    pub fn from_tensor(scalar: Scalar, rank: u8) -> Self {
        Self(FIRST_TENSOR | (scalar as u32) << 8 | u32::from(rank))
    }

    pub fn tensor(self) -> Option<(Scalar, u32)> {
        (FIRST_TENSOR..FIRST_IMAGE).contains(&self.0).then(|| (Scalar::ALL[self.0 as usize >> 8 & 31], self.0 & 255))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn numeric(self) -> Option<Numeric> {
        let code = self.0.wrapping_sub(FIRST_NUMERIC);
        let scalar = *Scalar::ALL.get(code as usize / 16)?;
        Some(Numeric { scalar, columns: (code >> 2 & 3) + 1, rows: (code & 3) + 1 })
    }

    pub fn image(self) -> Option<Image> {
        use {Dimension::*, ImageClass::*};
        (FIRST_IMAGE..FIRST_INTERNED).contains(&self.0).then(|| Image {
            scalar: Scalar::ALL[self.0 as usize >> 9 & 31],
            class: [Combined, Texture, Storage, Subpass, Attachment][self.0 as usize >> 6 & 7],
            dimension: [One, Two, Three, Cube, Rectangle, Buffer][self.0 as usize >> 3 & 7],
            arrayed: self.0 & 1 != 0,
            multisampled: self.0 & 2 != 0,
            shadow: self.0 & 4 != 0,
        })
    }

    pub fn as_scalar(self) -> Option<Scalar> {
        self.numeric().filter(|numeric| numeric.count() == 1).map(|numeric| numeric.scalar)
    }

    pub fn is_integer_scalar(self) -> bool {
        self.as_scalar().is_some_and(Scalar::is_integer)
    }

    /// A scalar or vector of `int`, `uint` or `float`.
    pub fn is_basic_number(self) -> bool {
        self.numeric().is_some_and(|it| it.columns == 1 && matches!(it.scalar, Scalar::I32 | Scalar::U32 | Scalar::F32))
    }

    pub fn is_matrix(self) -> bool {
        self.numeric().is_some_and(|numeric| numeric.columns > 1)
    }

    pub fn is_sampler(self) -> bool {
        self == Self::SAMPLER || self == Self::SAMPLER_SHADOW
    }

    /// A handle that a descriptor provides.
    pub fn is_descriptor(self) -> bool {
        (FIRST_TENSOR..FIRST_INTERNED).contains(&self.0) || self.is_sampler() || self == Self::ACCELERATION_STRUCTURE
    }

    /// An object that lives in a variable and is only ever named, never copied.
    pub fn is_stateful(self) -> bool {
        matches!(self, Self::RAY_QUERY | Self::HIT_OBJECT | Self::HIT_OBJECT_NV)
    }

    pub fn is_opaque(self) -> bool {
        self.is_descriptor() || self.is_stateful()
    }
}

/// The length of an array, or a number among a type's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Size {
    Fixed(u32),
    /// A specialization constant, and its default.
    Special(SpecialId, u32),
    /// Not stated: implied by use, or decided at run time.
    Unsized,
}

impl Size {
    /// The size without specialization.
    pub fn default_value(self) -> Option<u32> {
        match self {
            Self::Fixed(size) | Self::Special(_, size) => Some(size),
            Self::Unsized => None,
        }
    }
}

/// The types that are written with `<…>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    /// Scope, rows, columns and use.
    CooperativeMatrix,
    /// Scope, rows and columns.
    CooperativeMatrixNv,
    /// A length.
    CooperativeVector,
    /// A length other than 2, 3 or 4.
    LongVector,
    /// Dimensions and clamp mode.
    TensorLayout,
    /// Dimensions, whether it has its own, and a permutation.
    TensorView,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Parametric {
    pub family: Family,
    pub scalar: Scalar,
    /// Those not given are `Unsized`.
    pub parameters: [Size; 7],
}

impl Parametric {
    pub fn new(family: Family, scalar: Scalar, given: &[Size]) -> Self {
        Self { family, scalar, parameters: std::array::from_fn(|i| given.get(i).copied().unwrap_or(Size::Unsized)) }
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self.family, Family::CooperativeMatrix | Family::CooperativeMatrixNv)
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.family, Family::CooperativeVector | Family::LongVector)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StructId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Array(Type, Size),
    Struct(StructId),
    /// The address of a `buffer_reference` block.
    Reference(StructId),
    /// The descriptor of a `buffer_type` block, as a heap holds it.
    Buffer(StructId),
    Parametric(Parametric),
    /// Declared by `spirv_type`.
    Spirv(SpirvId),
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: Name,
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub span: Span,
    /// One more than the largest constant index into an unsized member.
    pub implied_length: u32,
}

/// A structure or an interface block.
#[derive(Clone, Debug)]
pub(crate) struct Struct {
    pub name: Option<Name>,
    pub members: Vec<Member>,
    /// A block's own qualifiers.
    pub block: Option<Qualifiers>,
}

/// What a type is made of, gathered when it is interned so that no question about it recurses.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Contents {
    /// A bit set of [`Scalar`]s.
    pub scalars: u32,
    /// How many scalars a constant of the type has; 0 if it cannot be one.
    pub count: u32,
    pub depth: u32,
    pub opaque: bool,
    pub references: bool,
    pub cooperative: bool,
    pub unsized_arrays: bool,
    pub special_sizes: bool,
}

const MAX_SEARCHED_MEMBERS: usize = 32;
/// Constants with more scalars than this are not folded.
const MAX_CONSTANT_SCALARS: u64 = 1 << 24;

#[derive(Default)]
pub(crate) struct Types {
    kinds: Vec<(Kind, Contents)>,
    interned: FxHashMap<Kind, Type>,
    structs: Vec<Struct>,
    /// The members of large structures by name. The first of a name counts.
    member_indices: FxHashMap<(StructId, Name), u32>,
}

impl Types {
    pub fn intern(&mut self, kind: Kind) -> Type {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        if self.kinds.is_empty() {
            // Growing in small steps takes longer than a small shader's types do.
            self.kinds.reserve(28);
            self.interned.reserve(28);
        }
        let ty = Type(FIRST_INTERNED + self.kinds.len() as u32);
        self.kinds.push((kind, self.gather(&kind)));
        self.interned.insert(kind, ty);
        ty
    }

    fn gather(&self, kind: &Kind) -> Contents {
        let countable = |count: u64| if count > MAX_CONSTANT_SCALARS { 0 } else { count as u32 };
        match *kind {
            Kind::Array(element, size) => {
                let inner = self.contents(element);
                let length = if let Size::Fixed(length) = size { length } else { 0 };
                Contents {
                    count: countable(u64::from(inner.count) * u64::from(length)),
                    depth: inner.depth + 1,
                    unsized_arrays: inner.unsized_arrays || size == Size::Unsized,
                    special_sizes: inner.special_sizes || matches!(size, Size::Special(..)),
                    ..inner
                }
            }
            Kind::Struct(id) => {
                let (mut all, mut count) = (Contents::default(), Some(0));
                for member in self[id].members.iter().map(|member| self.contents(member.ty)) {
                    count = count.filter(|_| member.count != 0).map(|count| count + u64::from(member.count));
                    all.scalars |= member.scalars;
                    all.depth = all.depth.max(member.depth + 1);
                    all.opaque |= member.opaque;
                    all.references |= member.references;
                    all.cooperative |= member.cooperative;
                    all.unsized_arrays |= member.unsized_arrays;
                    all.special_sizes |= member.special_sizes;
                }
                Contents { count: countable(count.unwrap_or(0)), ..all }
            }
            Kind::Reference(_) => Contents { references: true, ..Contents::default() },
            Kind::Buffer(_) => Contents { opaque: true, ..Contents::default() },
            Kind::Parametric(parametric) => Contents {
                scalars: parametric.scalar.bit(),
                cooperative: parametric.family != Family::LongVector,
                ..Contents::default()
            },
            Kind::Spirv(_) => Contents::default(),
        }
    }

    pub fn contents(&self, ty: Type) -> Contents {
        if let Some(numeric) = ty.numeric() {
            return Contents { scalars: numeric.scalar.bit(), count: numeric.count(), ..Contents::default() };
        }
        match ty.0.checked_sub(FIRST_INTERNED) {
            Some(index) => self.kinds[index as usize].1,
            None => Contents { opaque: ty.is_opaque(), ..Contents::default() },
        }
    }

    pub fn kind(&self, ty: Type) -> Option<&Kind> {
        Some(&self.kinds[ty.0.checked_sub(FIRST_INTERNED)? as usize].0)
    }

    pub fn add_struct(&mut self, definition: Struct) -> StructId {
        self.structs.push(definition);
        StructId(self.structs.len() as u32 - 1)
    }

    /// Where the member of this name is. A large structure is indexed when it is first searched, once it is complete.
    pub fn member_index(&mut self, id: StructId, name: Name) -> Option<u32> {
        let members = &self.structs[id.0 as usize].members;
        if members.len() <= MAX_SEARCHED_MEMBERS {
            return members.iter().position(|member| member.name == name).map(|index| index as u32);
        }
        if !self.member_indices.contains_key(&(id, members[0].name)) {
            self.member_indices.extend(members.iter().enumerate().rev().map(|(at, it)| ((id, it.name), at as u32)));
        }
        self.member_indices.get(&(id, name)).copied()
    }

    pub fn struct_ids(&self) -> impl Iterator<Item = StructId> + use<> {
        (0..self.structs.len() as u32).map(StructId)
    }

    pub fn array_of(&mut self, element: Type, size: Size) -> Type {
        if element == Type::ERROR { element } else { self.intern(Kind::Array(element, size)) }
    }

    pub fn array(&self, ty: Type) -> Option<(Type, Size)> {
        if let Kind::Array(element, size) = *self.kind(ty)? { Some((element, size)) } else { None }
    }

    pub fn is_array(&self, ty: Type) -> bool {
        self.array(ty).is_some()
    }

    pub fn is_unsized(&self, ty: Type) -> bool {
        matches!(self.array(ty), Some((_, Size::Unsized)))
    }

    pub fn structure(&self, ty: Type) -> Option<StructId> {
        if let Kind::Struct(id) = *self.kind(ty)? { Some(id) } else { None }
    }

    pub fn reference(&self, ty: Type) -> Option<StructId> {
        if let Kind::Reference(id) = *self.kind(ty)? { Some(id) } else { None }
    }

    pub fn buffer(&self, ty: Type) -> Option<StructId> {
        if let Kind::Buffer(id) = *self.kind(ty)? { Some(id) } else { None }
    }

    pub fn parametric(&self, ty: Type) -> Option<Parametric> {
        if let Kind::Parametric(parametric) = *self.kind(ty)? { Some(parametric) } else { None }
    }

    /// The interface block that a type is, or is an array of.
    pub fn block(&self, ty: Type) -> Option<StructId> {
        self.structure(self.innermost(ty)).filter(|&id| self[id].block.is_some())
    }

    /// The type without its array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some((element, _)) = self.array(ty) {
            ty = element;
        }
        ty
    }

    /// The scalar of a numeric type, a long vector or a cooperative type.
    pub fn scalar_of(&self, ty: Type) -> Option<Scalar> {
        match ty.numeric() {
            Some(numeric) => Some(numeric.scalar),
            None => self.parametric(ty).filter(|p| p.is_matrix() || p.is_vector()).map(|p| p.scalar),
        }
    }

    /// The type of the same shape as `ty` with another scalar.
    pub fn with_scalar(&mut self, ty: Type, scalar: Scalar) -> Type {
        match (ty.numeric(), self.parametric(ty)) {
            (Some(numeric), _) => Type::matrix(scalar, numeric.columns, numeric.rows),
            (_, Some(parametric)) => self.intern(Kind::Parametric(Parametric { scalar, ..parametric })),
            _ => ty,
        }
    }

    /// What indexing a type gives, and how many such parts it has.
    pub fn indexed(&self, ty: Type) -> Option<(Type, Size)> {
        if let Some(Numeric { scalar, columns, rows }) = ty.numeric() {
            return match (columns, rows) {
                (1, 1) => None,
                (1, _) => Some((Type::scalar(scalar), Size::Fixed(rows))),
                _ => Some((Type::vector(scalar, rows), Size::Fixed(columns))),
            };
        }
        match *self.kind(ty)? {
            Kind::Array(element, size) => Some((element, size)),
            Kind::Parametric(p) if p.is_vector() => Some((Type::scalar(p.scalar), p.parameters[0])),
            Kind::Parametric(p) if p.is_matrix() => Some((Type::scalar(p.scalar), Size::Unsized)),
            _ => None,
        }
    }

    /// The type of a composite's part.
    pub fn part(&self, ty: Type, index: u32) -> Type {
        match self.structure(ty) {
            Some(id) => self[id].members[index as usize].ty,
            None => self.indexed(ty).map_or(Type::ERROR, |(part, _)| part),
        }
    }

    /// How many parts a composite has, unless that depends on specialization or the device.
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match (self.structure(ty), self.indexed(ty)) {
            (Some(id), _) => Some(self[id].members.len() as u32),
            (_, Some((_, Size::Fixed(count)))) => Some(count),
            _ => None,
        }
    }

    /// Where a part's scalars start within those of a constant.
    pub fn scalar_offset(&self, ty: Type, index: u32) -> u32 {
        match self.structure(ty) {
            Some(id) => self[id].members[..index as usize].iter().map(|member| self.contents(member.ty).count).sum(),
            None => index * self.contents(self.part(ty, 0)).count,
        }
    }
}

impl std::ops::Index<StructId> for Types {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id.0 as usize]
    }
}

impl std::ops::IndexMut<StructId> for Types {
    fn index_mut(&mut self, id: StructId) -> &mut Struct {
        &mut self.structs[id.0 as usize]
    }
}
