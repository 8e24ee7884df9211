//! The index of the library, as the build script writes it. It holds no pointers, so it costs nothing to load.
//!
//! A *function* is one definition in a library file. Its template is multiplied out into *rows*, each of which is an
//! overload and has a cell for each variable, condition and operation. A *group* is the rows of one function that
//! share a name.

use tephrite_ir::{AtomicOp, Op, Query};
use tephrite_spirv as spirv;

use super::flags::Flag;
use super::format;
use super::instructions::{Input, Instruction};
use super::operations::Operation;
use super::synchronization::{Order, Scope};
use crate::Options;
use crate::types::{Access, ImageShape, Scalar, Space, Type};

include!(concat!(env!("OUT_DIR"), "/library.rs"));
/// Little-endian 16-bit cells.
static CELLS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library.rows"));
/// Definitions, names and words.
static TEXT: &str = include_str!(concat!(env!("OUT_DIR"), "/library.text"));

struct Name {
    start: u32,
    length: u8,
    is_public: bool,
    first_group: u16,
    groups: u8,
}

struct Group {
    function: u16,
    rows: u16,
    first_cell: u32,
}

struct Function {
    /// That of the result, which those of the parameters follow.
    first_pattern: u16,
    parameters: u8,
    is_variadic: bool,
    columns: u8,
    /// The column of the `when` condition.
    condition: u8,
    body: Body,
}

enum Body {
    Text { start: u32, end: u32 },
    Operation { column: u8 },
    Lanewise,
}

#[derive(Clone, Copy)]
pub(super) enum Slot {
    Word(u8),
    Column(u8),
}

/// A type in a signature.
pub(super) struct Pattern {
    /// The address space of a pointer, or the access to an image.
    pub prefix: Slot,
    pub base: Slot,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_pointer: bool,
}

/// What a word means in a signature.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Nothing,
    /// The argument's own type; in a result, the first argument's.
    Any,
    Size,
    Difference,
    Type(Type),
    Image(ImageShape),
    Space(Space),
    Access(Access),
}

/// The name of a built-in function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Builtin(u16);

/// One overload of a built-in function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub builtin: Builtin,
    function: u16,
    first_cell: u32,
}

/// The built-in of this name. Only the library sees its helpers.
pub(crate) fn lookup(name: &str, in_library: bool) -> Option<Builtin> {
    let buckets = (format::hash(name) as usize % BUCKETS.len()..).map(|bucket| BUCKETS[bucket % BUCKETS.len()]);
    let builtin = buckets.take_while(|&index| index != u16::MAX).map(Builtin).find(|it| it.name() == name)?;
    (in_library || builtin.entry().is_public).then_some(builtin)
}

/// The names that programs may call.
pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    (0..NAMES.len() as u16)
        .map(Builtin)
        .filter(|builtin| builtin.entry().is_public)
        .map(|builtin| builtin.name() as &str)
}

impl Builtin {
    fn entry(self) -> &'static Name {
        &NAMES[usize::from(self.0)]
    }

    pub fn name(self) -> &'static str {
        &TEXT[self.entry().start as usize..][..self.entry().length.into()]
    }

    /// The overloads that take this many arguments, or all of them, in the order of their definitions.
    pub(super) fn overloads(self, arguments: Option<usize>) -> impl Iterator<Item = Instance> {
        let groups = &GROUPS[self.entry().first_group.into()..][..self.entry().groups.into()];
        groups.iter().flat_map(move |&Group { function, rows, first_cell }| {
            let Function { parameters, is_variadic, columns, .. } = FUNCTIONS[usize::from(function)];
            let fits = |count| count == usize::from(parameters) || is_variadic && count > parameters.into();
            let rows = if arguments.is_none_or(fits) { u32::from(rows) } else { 0 };
            (0..rows).map(move |row| Instance {
                builtin: self,
                function,
                first_cell: first_cell + row * u32::from(columns),
            })
        })
    }
}

/// What a call of an overload comes to.
pub(super) enum Implementation {
    Text,
    Operation(&'static Operation),
    /// A call of the scalar overload for each lane.
    Lanewise,
}

impl Instance {
    fn function(self) -> &'static Function {
        &FUNCTIONS[usize::from(self.function)]
    }

    fn cell(self, column: u8) -> u16 {
        let start = 2 * (self.first_cell + u32::from(column)) as usize;
        u16::from_le_bytes([CELLS[start], CELLS[start + 1]])
    }

    pub(super) fn result(self) -> &'static Pattern {
        &PATTERNS[usize::from(self.function().first_pattern)]
    }

    pub(super) fn parameters(self) -> &'static [Pattern] {
        &PATTERNS[usize::from(self.function().first_pattern) + 1..][..self.function().parameters.into()]
    }

    pub(super) fn meaning(self, slot: Slot) -> Meaning {
        MEANINGS[match slot {
            Slot::Word(word) => usize::from(word),
            Slot::Column(column) => self.cell(column).into(),
        }]
    }

    /// Fails with a flag that hides this overload.
    pub(super) fn check_condition(self, options: &Options) -> Result<(), Option<Flag>> {
        let mut missing = None;
        let holds = holds(self.cell(self.function().condition), &mut |flag| {
            let is_set = flag.is_set(options);
            missing = missing.or((!is_set).then_some(flag));
            is_set
        });
        if holds { Ok(()) } else { Err(missing) }
    }

    pub(super) fn implementation(self) -> Implementation {
        match self.function().body {
            Body::Text { .. } => Implementation::Text,
            Body::Operation { column } => Implementation::Operation(&OPERATIONS[usize::from(self.cell(column))]),
            Body::Lanewise => Implementation::Lanewise,
        }
    }

    /// One function definition in OpenCL C, or nothing if this overload is emitted directly.
    pub fn source(self, options: &Options) -> Option<String> {
        let Body::Text { start, end } = self.function().body else { return None };
        let mut rest = &TEXT[start as usize..end as usize];
        let mut source = String::with_capacity(2 * rest.len());
        // How many conditional parts have been opened since the one that is being dropped, itself included.
        let mut dropping = 0;
        loop {
            let plain = rest.bytes().position(|byte| byte <= format::END_IF).unwrap_or(rest.len());
            if dropping == 0 {
                source.push_str(&rest[..plain]);
            }
            let Some(&mark) = rest.as_bytes().get(plain) else { return Some(source) };
            let cell = || self.cell(rest.as_bytes()[plain + 1] - format::FIRST_COLUMN);
            match mark {
                format::VARIABLE if dropping == 0 => {
                    let word = usize::from(cell());
                    source.push_str(&TEXT[WORD_STARTS[word] as usize..WORD_STARTS[word + 1] as usize]);
                }
                format::IF if dropping > 0 || !holds(cell(), &mut |flag| flag.is_set(options)) => dropping += 1,
                format::ELSE if dropping <= 1 => dropping = 1 - dropping,
                format::END_IF if dropping > 0 => dropping -= 1,
                _ => {}
            }
            rest = &rest[plain + if mark <= format::IF { 2 } else { 1 }..];
        }
    }
}
