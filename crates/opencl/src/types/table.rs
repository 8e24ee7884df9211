//! The types that a program derives: pointers, arrays, records and functions. Also the size and spelling of any type.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use tephrite_source::Name;

use super::{
    Access, FIRST_DERIVED, FIRST_IMAGE, FIRST_SCALAR, ImageShape, MAX_TYPES, PADDED, QUALIFIER_MASK, Qualifiers,
    Scalar, Space, Type,
};
use crate::attribute::Layout;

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
    /// With the members of anonymous members, at their offsets in this record.
    pub by_name: FxHashMap<Name, Member>,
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

    /// A hash that [compatible](Self::compatible_parameters) lists share, unless one holds an error.
    pub fn outline(&self, parameters: &[Type], across_units: bool) -> u64 {
        let mut hasher = FxHasher::default();
        for mut ty in parameters.iter().copied() {
            while let Kind::Pointer(inner) | Kind::Array(inner, _) = self.kind(ty) {
                ty = inner;
            }
            match self.kind(ty) {
                Kind::Function(_) => {}
                Kind::Record(id) if across_units => self.record(id).spelling.hash(&mut hasher),
                _ => ty.unqualified().hash(&mut hasher),
            }
        }
        hasher.finish()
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
