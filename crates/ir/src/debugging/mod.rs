//! What a front end tells debuggers, and reports of faults, about the source's variables and scopes.

mod copies;

pub use copies::copy_variables;

use crate::{Builder, Flags, Location, Op, Query, Type, Value};

/// The most scalars and vectors that [`SourceVariable::offsets`] should list.
pub const MAX_SHOWN_PARTS: usize = 64;

/// A function's variable or parameter, as the source declares it.
#[derive(Clone, Debug)]
pub struct SourceVariable {
    pub name: String,
    pub location: Location,
    /// What a debugger shows it as. Its integers may be signed where the IR's are not.
    pub ty: Type,
    /// For one in a `Local`: where each scalar and vector of `ty` lies, depth first. A `bool` takes a byte. If this is
    /// empty, a debugger is shown the memory as the back end lays it out.
    pub offsets: Vec<u32>,
}

/// What an [`Op::Landmark`] stands for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Landmark {
    /// A statement that computes nothing, and that a debugger should still stop at.
    Statement,
    /// The start of a block that declares variables. It lasts to its `ScopeEnd`, or else to the end of the arm.
    ScopeStart,
    ScopeEnd,
}

impl Landmark {
    /// Indexed by the immediate, which is the variant `as u32`.
    pub const ALL: &[Landmark] = &[Self::Statement, Self::ScopeStart, Self::ScopeEnd];
}

impl Builder {
    pub fn landmark(&mut self, landmark: Landmark) {
        self.emit_with(Op::Landmark, Type::VOID, landmark as u32, Flags::NONE, &[]);
    }

    /// Says that a source variable is kept in a `Local`, or behind a typed pointer.
    pub fn describe_memory(&mut self, pointer: Value, source: SourceVariable) {
        self.add_source_variable(source, &[pointer]);
    }

    /// Says that a source variable has one value for all its life.
    pub fn describe_value(&mut self, value: Value, source: SourceVariable) {
        let index = self.add_source_variable(source, &[]);
        self.report_value(index, value);
    }

    pub(crate) fn add_source_variable(&mut self, source: SourceVariable, home: &[Value]) -> u32 {
        let index = self.source_variables.len() as u32;
        self.source_variables.push(source);
        self.emit_with(Op::Describe, Type::VOID, index, Flags::NONE, home);
        index
    }

    /// An address is shown as its offset, since what it points into is no value.
    pub(crate) fn report_value(&mut self, index: u32, value: Value) {
        let value = if self.type_of(value) == Type::ADDRESS { self.query(Query::ByteOffset, &[value]) } else { value };
        self.emit_with(Op::Report, Type::VOID, index, Flags::NONE, &[value]);
    }
}
