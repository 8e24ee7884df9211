//! What Khronos's grammar says of each opcode, enumerant and extended instruction.
//!
//! All three are an [`Entry`] in a [`Table`]. Entries hold offsets rather than pointers, and the two hash indexes
//! are computed by the Rust compiler, so nothing is relocated or built when a program starts.
//!
//! ```
//! use tephrite_spirv::grammar::{Kind, OPCODES};
//! use tephrite_spirv::{Version, capability, op};
//!
//! assert_eq!(OPCODES.by_name("OpIAdd").unwrap().value(), op::IAdd.into());
//! let storage = Kind::Capability.table().by_value(capability::StorageBuffer8BitAccess).unwrap();
//! assert_eq!(storage.core_since(), Some(Version::V1_5));
//! assert!(storage.extensions().eq(["SPV_KHR_8bit_storage"]));
//! ```

use crate::Version;
use crate::generated::tables::{
    CAPABILITIES, ENTRIES, EXTENSIONS, KINDS, NAMES, OPERANDS, SETS, SPELLINGS, TABLES, TOOLS,
};
pub use crate::generated::tables::{Class, ExtendedSet, Kind};
use std::borrow::Cow;
use std::ops::Range;

/// A start and a length within one of the generated arrays.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span(pub u16, pub u16);

impl Span {
    const fn range(self) -> Range<usize> {
        self.0 as usize..self.0 as usize + self.1 as usize
    }

    #[inline]
    fn name(self) -> &'static str {
        &NAMES[self.range()]
    }
}

/// Stands for the minor version where there is none.
pub(crate) const NEVER: u8 = u8::MAX;

/// How the words of an operand are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Id,
    Literal,
    /// One enumerant.
    ValueEnum,
    /// A mask of enumerants.
    BitEnum,
    /// A pair of operands.
    Composite,
}

/// How many times an operand occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    One,
    Optional,
    Any,
}

/// An operand that an instruction takes, or that an enumerant brings with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub kind: Kind,
    pub quantity: Quantity,
}

pub(crate) const fn operand(kind: Kind, quantity: Quantity) -> Operand {
    Operand { kind, quantity }
}

/// An opcode, an enumerant or an extended instruction.
#[derive(Debug)]
pub struct Entry {
    value: u32,
    name: Span,
    operands: Span,
    capabilities: Span,
    extensions: Span,
    table: u8,
    first_minor: u8,
    last_minor: u8,
    class: Class,
}

pub(crate) const fn entry(table: u8, value: u32, name: Span, lists: [Span; 3], minors: [u8; 2], class: Class) -> Entry {
    let ([operands, capabilities, extensions], [first_minor, last_minor]) = (lists, minors);
    Entry { value, name, operands, capabilities, extensions, table, first_minor, last_minor, class }
}

impl Entry {
    #[inline]
    pub fn value(&self) -> u32 {
        self.value
    }

    /// The name in the specification. That of an opcode starts with `Op`.
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name.name()
    }

    /// An instruction's operands, with its result type and result, or the operands that follow an enumerant.
    #[inline]
    pub fn operands(&self) -> &'static [Operand] {
        &OPERANDS[self.operands.range()]
    }

    /// The capabilities of which a module needs one to use this. For a capability: those that it implicitly declares.
    pub fn capabilities(&self) -> &'static [u32] {
        &CAPABILITIES[self.capabilities.range()]
    }

    /// The extensions of which a module needs one to use this before [`Self::core_since`].
    pub fn extensions(&self) -> impl ExactSizeIterator<Item = &'static str> + Clone + use<> {
        EXTENSIONS[self.extensions.range()].iter().map(|span| span.name())
    }

    /// The first version that has this without an extension, if any has.
    pub fn core_since(&self) -> Option<Version> {
        (self.first_minor != NEVER).then_some(Version::new(1, self.first_minor))
    }

    /// The last version that has this, if it has been withdrawn.
    pub fn last_version(&self) -> Option<Version> {
        (self.last_minor != NEVER).then_some(Version::new(1, self.last_minor))
    }

    /// An opcode's class; [`Class::Other`] for everything else.
    #[inline]
    pub fn class(&self) -> Class {
        self.class
    }

    /// Whether an instruction's first operand is the type of its result.
    #[inline]
    pub fn has_result_type(&self) -> bool {
        self.operands().first().is_some_and(|operand| operand.kind == Kind::IdResultType)
    }

    /// Whether an instruction's result is a type.
    #[inline]
    pub fn declares_type(&self) -> bool {
        self.operands().first().is_some_and(|operand| operand.kind == Kind::IdResult)
            && self.name().starts_with("OpType")
    }

    /// Whether an instruction defines an id.
    #[inline]
    pub fn has_result(&self) -> bool {
        self.operands().iter().take(2).any(|operand| operand.kind == Kind::IdResult)
    }
}

/// The opcodes, the enumerants of one operand kind, or the instructions of one extended set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Table(u8);

/// The instructions of SPIR-V itself.
pub const OPCODES: Table = Table(0);

impl Table {
    #[inline]
    pub fn by_value(self, value: u32) -> Option<&'static Entry> {
        let mut slot = slot(self.0, value as u64);
        loop {
            let entry = ENTRIES.get(BY_VALUE[slot] as usize)?;
            if entry.value == value && entry.table == self.0 {
                return Some(entry);
            }
            slot = (slot + 1) % SLOTS;
        }
    }

    /// Finds an entry by its name or one of its aliases.
    #[inline]
    pub fn by_name(self, name: &str) -> Option<&'static Entry> {
        self.by_bytes(name.as_bytes())
    }

    pub(crate) fn by_bytes(self, name: &[u8]) -> Option<&'static Entry> {
        let mut slot = slot(self.0, name_key(name));
        loop {
            let &(spelling, index) = SPELLINGS.get(BY_NAME[slot] as usize)?;
            let entry = &ENTRIES[index as usize];
            if &NAMES.as_bytes()[spelling.range()] == name && entry.table == self.0 {
                return Some(entry);
            }
            slot = (slot + 1) % SLOTS;
        }
    }

    /// The name of a value.
    pub fn name_of(self, value: u32) -> Option<&'static str> {
        self.by_value(value).map(Entry::name)
    }

    pub fn entries(self) -> &'static [Entry] {
        &ENTRIES[TABLES[self.0 as usize].range()]
    }

    /// Every name and alias, with the entry that it stands for.
    pub fn spellings(self) -> impl Iterator<Item = (&'static str, &'static Entry)> {
        let all = SPELLINGS.iter().map(|&(spelling, index)| (spelling.name(), &ENTRIES[index as usize]));
        all.filter(move |(_, entry)| entry.table == self.0)
    }
}

/// The grammar of an opcode.
#[inline]
pub fn instruction(opcode: u16) -> Option<&'static Entry> {
    OPCODES.by_value(opcode.into())
}

/// The vendor and name of the tool whose number is the high half of a module's generator word.
pub fn tool_name(tool: u16) -> Option<&'static str> {
    TOOLS.iter().find(|row| row.0 == tool).map(|row| row.1.name())
}

impl Kind {
    pub fn all() -> impl Iterator<Item = Self> {
        KINDS.iter().map(|row| row.0)
    }

    /// The name in the grammar.
    pub fn name(self) -> &'static str {
        KINDS[self as usize].1.name()
    }

    #[inline]
    pub fn category(self) -> Category {
        KINDS[self as usize].2
    }

    /// The enumerants. Ids, literals and pairs have none.
    #[inline]
    pub fn table(self) -> Table {
        Table(KINDS[self as usize].3)
    }

    /// The name of an enumerant, or its number if it has none.
    pub fn name_of(self, value: u32) -> Cow<'static, str> {
        self.table().name_of(value).map_or_else(|| value.to_string().into(), Cow::Borrowed)
    }
}

impl ExtendedSet {
    pub fn all() -> impl Iterator<Item = Self> {
        SETS.iter().map(|row| row.0)
    }

    /// The set that an `OpExtInstImport` names.
    pub fn from_import(name: &str) -> Option<Self> {
        Self::all().find(|set| match set.import_name() {
            prefix if prefix.ends_with('.') => name.starts_with(prefix),
            whole => name == whole,
        })
    }

    /// The name to import. If it ends in a dot, a version must follow it.
    pub fn import_name(self) -> &'static str {
        SETS[self as usize].1.name()
    }

    #[inline]
    pub fn table(self) -> Table {
        Table(SETS[self as usize].2)
    }
}

const SLOTS: usize = 1 << 13;
const VACANT: u16 = u16::MAX;

#[inline]
const fn slot(table: u8, key: u64) -> usize {
    ((key ^ (table as u64) << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOTS.ilog2())) as usize
}

/// Samples the two ends and the middle of a name, which with its length tell nearly all names apart.
#[inline]
const fn name_key(name: &[u8]) -> u64 {
    let length = name.len();
    let (head, tail) = match (name.first_chunk(), name.last_chunk(), name.first_chunk(), name.last_chunk(), name) {
        (Some(head), Some(tail), ..) => (u64::from_le_bytes(*head), u64::from_le_bytes(*tail)),
        (_, _, Some(head), Some(tail), _) => (u32::from_le_bytes(*head) as u64, u32::from_le_bytes(*tail) as u64),
        (.., [head, .., tail]) => (*head as u64, *tail as u64),
        (.., [_]) => (0, 0),
        (.., []) => return 0,
    };
    let middle = name[length / 2] as u64;
    (head ^ tail.rotate_left(29)).wrapping_add(middle << 20 | length as u64)
}

const fn insert(index: &mut [u16; SLOTS], mut slot: usize, row: usize) {
    while index[slot] != VACANT {
        slot = (slot + 1) % SLOTS;
    }
    index[slot] = row as u16;
}

/// Rows of `ENTRIES`, by open addressing.
static BY_VALUE: [u16; SLOTS] = {
    let (mut index, mut row) = ([VACANT; SLOTS], 0);
    while row < ENTRIES.len() {
        insert(&mut index, slot(ENTRIES[row].table, ENTRIES[row].value as u64), row);
        row += 1;
    }
    index
};

/// Rows of `SPELLINGS`, by open addressing.
static BY_NAME: [u16; SLOTS] = {
    let (mut index, mut row) = ([VACANT; SLOTS], 0);
    while row < SPELLINGS.len() {
        let (Span(start, length), entry) = SPELLINGS[row];
        let name = NAMES.as_bytes().split_at(start as usize).1.split_at(length as usize).0;
        insert(&mut index, slot(ENTRIES[entry as usize].table, name_key(name)), row);
        row += 1;
    }
    index
};
