//! Random types, and their layouts.

use super::Generator;

pub(super) type TypeId = usize;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Integer {
    pub size: usize,
    pub signed: bool,
}

impl Integer {
    pub const UCHAR: Integer = Integer { size: 1, signed: false };
    pub const INT: Integer = Integer { size: 4, signed: true };
    pub const UINT: Integer = Integer { size: 4, signed: false };

    pub fn name(self) -> &'static str {
        let names = [["uchar", "char"], ["ushort", "short"], ["uint", "int"], ["ulong", "long"]];
        names[self.size.ilog2() as usize][usize::from(self.signed)]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Private,
    Global,
    Local,
    Constant,
    Generic,
}

impl Space {
    pub fn keyword(self) -> &'static str {
        [" private", " global", " local", " constant", ""][self as usize]
    }

    /// Whether what lies there may end before the kernel does.
    pub fn is_mortal(self) -> bool {
        matches!(self, Space::Private | Space::Generic)
    }
}

/// A pointer type, with what every value of it promises.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pointer {
    pub element: TypeId,
    /// So many elements can be reached from it.
    pub count: usize,
    pub space: Space,
    pub writable: bool,
    pub volatile: bool,
    pub nullable: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Integer(Integer),
    Bool,
    Float,
    Vector(Integer, usize),
    Pointer(Pointer),
    Array(TypeId, usize),
    /// Each member with its offset. A union's first member covers the whole of it.
    Record {
        members: Vec<(TypeId, usize)>,
        union: bool,
    },
}

#[derive(Clone)]
pub(super) struct Type {
    pub kind: Kind,
    pub name: String,
    pub align: usize,
    /// For each byte, whether it is part of a value rather than padding. With pointers, the size is only a guess.
    pub significant: Vec<bool>,
    /// Any bytes make a value.
    pub raw: bool,
    /// It holds a pointer into private memory, or one that may be.
    pub holds_mortal: bool,
}

impl Type {
    pub fn size(&self) -> usize {
        self.significant.len()
    }

    /// Whether its memory may be accessed as another type.
    pub fn is_plain(&self) -> bool {
        self.raw && !self.significant.contains(&false)
    }
}

/// What a type may be made of. Each allows more than the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Content {
    Plain,
    Raw,
    Values,
    Pointers,
}

/// Larger objects only make the drivers slow.
const MAX_SIZE: usize = 96;

impl Generator {
    pub(super) fn ty(&self, id: TypeId) -> &Type {
        &self.types[id]
    }

    /// The type of this kind, declared if it is new.
    pub(super) fn intern(&mut self, kind: Kind) -> TypeId {
        if let Some(id) = self.types.iter().position(|ty| ty.kind == kind) {
            return id;
        }
        let simple = |name: &str, size, raw| {
            let significant = vec![true; size];
            Type { kind: kind.clone(), name: name.to_owned(), align: size, significant, raw, holds_mortal: false }
        };
        let ty = match kind {
            Kind::Integer(integer) => simple(integer.name(), integer.size, true),
            Kind::Bool => simple("bool", 1, false),
            Kind::Float => simple("float", 4, false),
            Kind::Vector(integer, lanes) => {
                let mut ty =
                    simple(&format!("{}{lanes}", integer.name()), integer.size * lanes.next_power_of_two(), true);
                ty.significant[integer.size * lanes..].fill(false);
                ty
            }
            Kind::Pointer(pointer) => {
                Type { holds_mortal: pointer.space.is_mortal(), ..simple(&self.pointer_name(pointer), 8, false) }
            }
            Kind::Array(element, length) => {
                let (name, element) = (self.global_name("Array"), self.ty(element).clone());
                self.text += &format!("typedef {} {name}[{length}];\n", element.name);
                Type { kind, name, significant: element.significant.repeat(length), ..element }
            }
            Kind::Record { .. } => unreachable!("records are made by `record`"),
        };
        self.types.push(ty);
        self.types.len() - 1
    }

    pub(super) fn pointer_name(&self, pointer: Pointer) -> String {
        let constness = if pointer.writable || pointer.space == Space::Constant { "" } else { " const" };
        let volatility = if pointer.volatile { " volatile" } else { "" };
        format!("{}{constness}{volatility}{} *", self.ty(pointer.element).name, pointer.space.keyword())
    }

    pub(super) fn random_integer(&mut self) -> Integer {
        let size = match self.random.below(10) {
            0..2 if self.mix.narrow => 1,
            2..4 if self.mix.narrow => 2,
            4..6 if self.mix.wide => 8,
            _ => 4,
        };
        Integer { size, signed: self.random.chance(50) }
    }

    pub(super) fn random_lanes(&mut self) -> usize {
        self.random.pick(&[2, 2, 2, 3, 3, 4, 4, 4, 8, 16])
    }

    fn suits(&self, id: TypeId, content: Content) -> bool {
        let ty = self.ty(id);
        let fits = match content {
            Content::Plain => ty.is_plain(),
            Content::Raw => ty.raw,
            Content::Values => !self.holds_pointer(id),
            Content::Pointers => true,
        };
        fits && ty.size() <= MAX_SIZE
    }

    fn holds_pointer(&self, id: TypeId) -> bool {
        match &self.ty(id).kind {
            Kind::Pointer(_) => true,
            Kind::Array(element, _) => self.holds_pointer(*element),
            Kind::Record { members, .. } => members.iter().any(|&(member, _)| self.holds_pointer(member)),
            _ => false,
        }
    }

    /// A type with aggregates nested at most `depth` deep.
    pub(super) fn random_type(&mut self, content: Content, depth: usize) -> TypeId {
        let found = self.persist(6, &mut |it| it.attempt_type(content, depth).filter(|&id| it.suits(id, content)));
        found.unwrap_or_else(|| self.intern(Kind::Integer(Integer::UINT)))
    }

    fn attempt_type(&mut self, content: Content, depth: usize) -> Option<TypeId> {
        let kind = match self.random.below(if depth == 0 { 9 } else { 20 }) {
            0..4 => Kind::Integer(self.random_integer()),
            4..6 if self.mix.vectors => Kind::Vector(self.random_integer(), self.random_lanes()),
            6 if content >= Content::Values => self.random.pick(&[Kind::Bool, Kind::Float]),
            7..9 if content == Content::Pointers && self.mix.stored_pointers => Kind::Pointer(self.random_pointer()?),
            9..13 => Kind::Array(self.random_type(content, depth - 1), self.random.between(1, 6)),
            13..16 => return Some(self.random_struct(content, depth - 1)),
            16 if self.mix.unions => return Some(self.random_union(depth - 1)),
            // Types that are used again let pointers and copies meet.
            17.. if !self.types.is_empty() => return Some(self.random.below(self.types.len())),
            _ => return None,
        };
        Some(self.intern(kind))
    }

    /// An array or a struct.
    pub(super) fn random_aggregate(&mut self, content: Content) -> TypeId {
        let is_aggregate = |ty: &Type| matches!(ty.kind, Kind::Array(..) | Kind::Record { .. }) && ty.size() > 4;
        let found = self.persist(8, &mut |it| Some(it.random_type(content, 2)).filter(|&id| is_aggregate(it.ty(id))));
        found.unwrap_or_else(|| self.random_struct(Content::Plain, 0))
    }

    fn random_struct(&mut self, content: Content, depth: usize) -> TypeId {
        let packed = self.mix.packed && self.random.chance(50);
        let count = self.random.between(2, 4);
        // C promises nothing for the alignment of what lies deeper in a packed struct than its own members.
        let members: Vec<_> =
            (0..count)
                .map(|_| {
                    if packed {
                        self.random_type(content.at_most_values(), 0)
                    } else {
                        self.random_type(content, depth)
                    }
                })
                .collect();
        let least_align = if self.mix.packed && self.random.chance(15) { self.random.pick(&[4, 16, 32]) } else { 1 };
        self.record(&members, false, packed, least_align)
    }

    fn random_union(&mut self, depth: usize) -> TypeId {
        let mut members: Vec<_> =
            (0..self.random.between(1, 3)).map(|_| self.random_type(Content::Plain, depth)).collect();
        let unit = self.random_integer();
        let align = members.iter().fold(unit.size, |align, &member| align.max(self.ty(member).align));
        let size = members.iter().fold(1, |size, &member| self.ty(member).size().max(size)).next_multiple_of(align);
        let unit = if size / unit.size > 8 { Integer { size: align.min(4), ..unit } } else { unit };
        let element = self.intern(Kind::Integer(unit));
        members.insert(0, self.intern(Kind::Array(element, size / unit.size)));
        self.record(&members, true, false, align)
    }

    fn record(&mut self, types: &[TypeId], union: bool, packed: bool, least_align: usize) -> TypeId {
        let (mut members, mut significant, mut align, mut list) = (Vec::new(), Vec::new(), least_align, String::new());
        for (index, &id) in types.iter().enumerate() {
            let member = self.ty(id);
            let member_align = if packed { 1 } else { member.align };
            let offset = if union { 0 } else { significant.len().next_multiple_of(member_align) };
            if !union || index == 0 {
                significant.resize(offset, false);
                significant.extend(&member.significant);
            }
            align = align.max(member_align);
            members.push((id, offset));
            list += &format!(" {} m{index};", member.name);
        }
        significant.resize(significant.len().next_multiple_of(align), false);
        let natural = types.iter().map(|&id| if packed { 1 } else { self.ty(id).align }).max();
        let mut attributes = String::from(if packed { " __attribute__((packed))" } else { "" });
        if Some(align) > natural {
            attributes += &format!(" __attribute__((aligned({align})))");
        }
        let (keyword, name) =
            if union { ("union", self.global_name("Union")) } else { ("struct", self.global_name("Struct")) };
        self.text += &format!("typedef {keyword}{attributes} {{{list} }} {name};\n");
        let raw = types.iter().all(|&id| self.ty(id).raw);
        let holds_mortal = types.iter().any(|&id| self.ty(id).holds_mortal);
        self.types.push(Type { kind: Kind::Record { members, union }, name, align, significant, raw, holds_mortal });
        self.types.len() - 1
    }
}

impl Content {
    fn at_most_values(self) -> Content {
        if self == Content::Pointers { Content::Values } else { self }
    }
}
