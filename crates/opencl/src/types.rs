//! The types of OpenCL C, and their sizes and alignments.
//!
//! A [`Type`] is one word: an index and qualifiers. Scalars, vectors, atomics and opaque types have fixed indices, so
//! they need no table. [`Types`] interns the rest. An enumeration is its underlying integer type. The qualifiers of an
//! array's elements are kept on the array.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tephrite_source::Name;

use crate::attribute::Layout;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RecordId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SignatureId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Error,
    Void,
    Scalar(Scalar),
    Vector(Scalar, u32),
    Atomic(Scalar),
    /// To this qualified type.
    Pointer(Type),
    /// The element type and, unless the array is incomplete, the length.
    Array(Type, Option<u32>),
    Record(RecordId),
    Function(SignatureId),
    Image(ImageShape, Access),
    Sampler,
    Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Member {
    /// None for an anonymous struct or union.
    pub name: Option<Name>,
    pub ty: Type,
    pub offset: u32,
}

/// A struct or a union.
#[derive(Debug, Default)]
pub(crate) struct Record {
    /// As messages spell it.
    pub spelling: String,
    pub is_union: bool,
    pub is_complete: bool,
    pub has_const_member: bool,
    /// How many records nest inside it, itself included.
    pub depth: u32,
    pub members: Vec<Member>,
    pub size: u32,
    pub alignment: u32,
    /// Where an annotation replaces C's layout.
    pub layout: Option<Layout>,
}

impl Record {
    /// What stands for the tag in the spelling of a record that has none.
    pub const UNNAMED: &str = "(unnamed)";

    pub fn is_unnamed(&self) -> bool {
        self.spelling.ends_with(Record::UNNAMED)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Signature {
    pub result: Type,
    /// Unqualified, after arrays have become pointers.
    pub parameters: SmallVec<[Type; 6]>,
}

struct Derived {
    kind: Kind,
    /// Of an array; kept so that no query walks nested types.
    size: u64,
    alignment: u32,
}

/// The derived types of a program.
pub(crate) struct Types {
    derived: Vec<Derived>,
    interned: FxHashMap<Kind, Type>,
    records: Vec<Record>,
    signatures: Vec<Signature>,
    size_t: Scalar,
}

impl Types {
    pub fn new(wide_pointers: bool) -> Types {
        Types {
            derived: Vec::new(),
            interned: FxHashMap::default(),
            records: Vec::new(),
            signatures: Vec::new(),
            size_t: if wide_pointers { Scalar::ULong } else { Scalar::UInt },
        }
    }

    pub fn size_t(&self) -> Type {
        Type::scalar(self.size_t)
    }

    pub fn ptrdiff_t(&self) -> Type {
        Type::scalar(self.size_t.signed())
    }

    pub fn pointer_size(&self) -> u32 {
        self.size_t.size()
    }

    /// Once this holds, every new type is the error type.
    pub fn is_full(&self) -> bool {
        self.derived.len() >= MAX_TYPES
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> Kind {
        match ty.index() {
            index @ FIRST_DERIVED.. => self.derived[(index - FIRST_DERIVED) as usize].kind,
            index @ FIRST_IMAGE.. => {
                let index = (index - FIRST_IMAGE) as usize;
                Kind::Image(ImageShape::ALL[index / 3], Access::ALL[index % 3])
            }
            index @ FIRST_SCALAR.. => match ty.numeric() {
                Some((scalar, 1)) => Kind::Scalar(scalar),
                Some((scalar, lanes)) => Kind::Vector(scalar, lanes),
                None => Kind::Atomic(Scalar::ALL[(index - FIRST_SCALAR) as usize / 8]),
            },
            1 => Kind::Void,
            2 => Kind::Sampler,
            3 => Kind::Event,
            _ => Kind::Error,
        }
    }

    fn add(&mut self, kind: Kind, size: u64, alignment: u32) -> Type {
        if self.is_full() {
            return Type::ERROR;
        }
        self.derived.push(Derived { kind, size, alignment });
        Type::at(FIRST_DERIVED + self.derived.len() as u32 - 1)
    }

    fn intern(&mut self, kind: Kind, size: u64, alignment: u32) -> Type {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let ty = self.add(kind, size, alignment);
        self.interned.insert(kind, ty);
        ty
    }

    /// A pointer to `pointee`, which is private unless it has an address space.
    pub fn pointer(&mut self, pointee: Type) -> Type {
        if pointee.is_error() {
            return Type::ERROR;
        }
        let pointee = if pointee.space() == Space::Unspecified { pointee.in_space(Space::Private) } else { pointee };
        self.intern(Kind::Pointer(pointee), self.pointer_size().into(), self.pointer_size())
    }

    pub fn array(&mut self, element: Type, length: Option<u32>) -> Type {
        if element.is_error() {
            return Type::ERROR;
        }
        let size = self.stride(element).saturating_mul(length.unwrap_or(0).into());
        let bare = Type(element.0 & !QUALIFIER_MASK);
        let alignment = self.alignment(element).max(if element.is_padded() { 16 } else { 1 });
        self.intern(Kind::Array(bare, length), size, alignment).within(element)
    }

    pub fn function(&mut self, signature: Signature) -> Type {
        self.signatures.push(signature);
        self.add(Kind::Function(SignatureId(self.signatures.len() as u32 - 1)), 1, 1)
    }

    pub fn add_record(&mut self, record: Record) -> (RecordId, Type) {
        let id = RecordId(self.records.len() as u32);
        self.records.push(record);
        (id, self.add(Kind::Record(id), 0, 1))
    }

    pub fn record(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }

    pub fn record_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }

    pub fn signature(&self, id: SignatureId) -> &Signature {
        &self.signatures[id.0 as usize]
    }

    #[inline]
    fn derived(&self, ty: Type) -> Option<&Derived> {
        self.derived.get(ty.index().wrapping_sub(FIRST_DERIVED) as usize)
    }

    /// What a pointer points to, with its qualifiers and address space.
    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match self.derived(ty)?.kind {
            Kind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    pub fn is_pointer(&self, ty: Type) -> bool {
        self.pointee(ty).is_some()
    }

    /// The element type of an array, with the array's qualifiers and address space.
    #[inline]
    pub fn element(&self, ty: Type) -> Option<Type> {
        match self.derived(ty)?.kind {
            Kind::Array(element, _) => Some(element.within(ty)),
            _ => None,
        }
    }

    /// What is left of a type without its array dimensions.
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let Some(element) = self.element(ty) {
            ty = element;
        }
        ty
    }

    pub fn as_record(&self, ty: Type) -> Option<&Record> {
        match self.derived(ty)?.kind {
            Kind::Record(id) => Some(self.record(id)),
            _ => None,
        }
    }

    /// Whether this is an array or a record: those live in memory and are never values.
    #[inline]
    pub fn is_aggregate(&self, ty: Type) -> bool {
        self.derived(ty).is_some_and(|derived| matches!(derived.kind, Kind::Array(..) | Kind::Record(_)))
    }

    pub fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            Kind::Void | Kind::Array(_, None) | Kind::Function(_) => false,
            Kind::Record(id) => self.record(id).is_complete,
            _ => true,
        }
    }

    /// In bytes. `void` has size 1, as in GNU C, and a vector of three has the size of four.
    pub fn size(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            Kind::Error | Kind::Void => 1,
            Kind::Scalar(scalar) | Kind::Atomic(scalar) => scalar.size().into(),
            Kind::Vector(scalar, lanes) => (scalar.size() * lanes.next_power_of_two()).into(),
            Kind::Record(id) => self.record(id).size.into(),
            Kind::Event => 4,
            Kind::Image(..) | Kind::Sampler => self.pointer_size().into(),
            Kind::Pointer(_) | Kind::Array(..) | Kind::Function(_) => self.derived(ty).map_or(0, |it| it.size),
        }
    }

    /// The bytes from one element of this type to the next.
    pub fn stride(&self, ty: Type) -> u64 {
        if ty.is_padded() { self.size(ty).next_multiple_of(16) } else { self.size(ty) }
    }

    pub fn alignment(&self, ty: Type) -> u32 {
        ty.explicit_alignment().unwrap_or_else(|| match self.derived(ty) {
            Some(Derived { kind: Kind::Record(id), .. }) => self.record(*id).alignment.max(1),
            Some(derived) => derived.alignment,
            None => self.size(ty) as u32,
        })
    }

    /// Whether two types are compatible (C99 6.2.7), their outermost qualifiers aside. Records with one spelling and
    /// size count as the same if `across_units` is set.
    pub fn compatible(&self, mut left: Type, mut right: Type, across_units: bool) -> bool {
        while !left.is(right) {
            (left, right) = match (self.kind(left), self.kind(right)) {
                (Kind::Error, _) | (_, Kind::Error) => return true,
                (Kind::Pointer(a), Kind::Pointer(b)) if (a.0 ^ b.0) & (QUALIFIER_MASK | PADDED) == 0 => (a, b),
                (Kind::Array(a, m), Kind::Array(b, n)) if m == n || m.is_none() || n.is_none() => (a, b),
                (Kind::Function(a), Kind::Function(b)) => {
                    return self.compatible_signatures(self.signature(a), self.signature(b), across_units);
                }
                (Kind::Record(a), Kind::Record(b)) if across_units => {
                    let (a, b) = (self.record(a), self.record(b));
                    let same_member = |(a, b): (&Member, &Member)| {
                        a.offset == b.offset && self.size(a.ty) == self.size(b.ty) && a.ty.numeric() == b.ty.numeric()
                    };
                    let same_layout = a.size == b.size
                        && a.members.len() == b.members.len()
                        && a.members.iter().zip(&b.members).all(same_member);
                    return a.spelling == b.spelling && (same_layout || !a.is_complete || !b.is_complete);
                }
                _ => return false,
            };
        }
        true
    }

    pub fn compatible_parameters(&self, left: &[Type], right: &[Type], across_units: bool) -> bool {
        left.len() == right.len() && left.iter().zip(right).all(|(&a, &b)| self.compatible(a, b, across_units))
    }

    pub fn compatible_signatures(&self, left: &Signature, right: &Signature, across_units: bool) -> bool {
        self.compatible(left.result, right.result, across_units)
            && self.compatible_parameters(&left.parameters, &right.parameters, across_units)
    }

    /// The type as C spells it.
    pub fn spell(&self, mut ty: Type) -> String {
        let mut declarator = String::new();
        let mut is_pointee = false;
        loop {
            let mut words = String::new();
            if ty.space() != Space::Unspecified && (is_pointee || ty.space() != Space::Private) {
                words = format!("{} ", ty.space().name());
            }
            for (qualifier, word) in [
                (Qualifiers::CONST, "const "),
                (Qualifiers::VOLATILE, "volatile "),
                (Qualifiers::RESTRICT, "restrict "),
            ] {
                if ty.qualifiers().contains(qualifier) {
                    words.push_str(word);
                }
            }
            let base = match self.kind(ty) {
                Kind::Pointer(pointee) => {
                    declarator = format!("*{words}{declarator}").trim_end().to_owned();
                    (ty, is_pointee) = (pointee, true);
                    continue;
                }
                Kind::Array(element, length) => {
                    if declarator.starts_with('*') {
                        declarator = format!("({declarator})");
                    }
                    declarator += &length.map_or("[]".to_owned(), |length| format!("[{length}]"));
                    ty = element.within(ty);
                    continue;
                }
                Kind::Function(id) => self.spell_signature("", self.signature(id)),
                Kind::Error => "<error>".to_owned(),
                Kind::Void => "void".to_owned(),
                Kind::Scalar(scalar) => scalar.name().to_owned(),
                Kind::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
                Kind::Atomic(scalar) => format!("atomic_{}", scalar.name()),
                Kind::Record(id) => self.record(id).spelling.clone(),
                Kind::Image(shape, access) => format!("{} {}", access.name(), shape.name()),
                Kind::Sampler => "sampler_t".to_owned(),
                Kind::Event => "event_t".to_owned(),
            };
            let gap = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
            return format!("{words}{base}{gap}{declarator}");
        }
    }

    /// The types, with commas between them.
    pub fn spell_list(&self, types: &[Type]) -> String {
        types.iter().map(|&ty| self.spell(ty)).collect::<Vec<_>>().join(", ")
    }

    pub fn spell_signature(&self, name: &str, signature: &Signature) -> String {
        format!("{} {name}({})", self.spell(signature.result), self.spell_list(&signature.parameters))
    }
}
