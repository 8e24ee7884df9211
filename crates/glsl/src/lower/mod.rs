//! Turns a checked shader into IR.
//!
//! Locals become the builder's variables, and so SSA values, unless they are indexed at run time. A call that is
//! inlined here binds its parameters to the arguments themselves wherever the copy could not be seen. Operations are
//! named by SPIR-V opcode, and one place decides whether that becomes an IR operation, an intrinsic or a specialization
//! constant.

mod binding;
mod bits;
mod builtin;
mod call;
mod cooperative;
mod decoration;
mod entry;
mod expression;
mod global;
mod heap;
mod image;
mod operation;
mod place;
mod relayout;
mod statement;
mod synchronization;
mod tensor;
mod types;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tephrite_ir::{self as ir, Builder, Location, Module, Value};
use tephrite_source::{Name, Names, Span};
use tephrite_spirv::grammar::{Entry, Kind};
use tephrite_spirv::{Version, capability, source_language};

use self::place::Place;
use crate::builtins;
use crate::layout::{Layout, Measurer};
use crate::options::Options;
use crate::table::Row;
use crate::tree::{Shader, VariableId};
use crate::types::{Scalar, StructId, Type};

type Values = SmallVec<[Value; 8]>;

struct Lowering<'a> {
    shader: &'a Shader,
    names: &'a Names,
    options: &'a Options,
    b: Builder,
    module: Module,
    /// The first thing that could not be lowered.
    error: Option<(Span, String)>,
    measurer: Measurer,
    /// Where the members lie of the structures that are reached through references.
    offsets: FxHashMap<(StructId, Layout), Vec<u64>>,
    types: FxHashMap<(Type, types::Variety), ir::Type>,
    blocks: FxHashMap<StructId, ir::Type>,
    /// Blocks whose members are still to be filled in.
    unfilled_blocks: Vec<(StructId, usize)>,
    /// Where each variable lives, once it is declared or first used.
    places: Vec<Option<Place>>,
    /// The module's variable for each global that has one so far.
    globals: FxHashMap<VariableId, global::Declared>,
    /// The heaps of resources and of samplers, once they are used.
    heaps: [Option<Value>; 2],
    held_structs: FxHashMap<(StructId, Layout), heap::Held>,
    initial_values: FxHashMap<VariableId, Value>,
    specials: Vec<Value>,
    /// Constant aggregates, by their type and the offset of their scalars.
    aggregates: FxHashMap<(Type, u32), Value>,
    /// The variables that hold constants which are indexed at run time.
    tables: FxHashMap<Value, Value>,
    /// The instruction of a built-in function's row, for a scalar type.
    intrinsics: FxHashMap<(u32, Scalar), ir::Intrinsic>,
    tuples: FxHashMap<SmallVec<[ir::Type; 2]>, ir::Type>,
    functions: Vec<call::Plan>,
    /// Functions that the module needs and does not have yet, by their place among those that are reachable.
    pending: std::collections::BinaryHeap<usize>,
    frame: call::Frame,
    /// How many nodes were lowered that the source does not spell out.
    growth: u32,
    /// Given to each operation.
    flags: ir::Flags,
    /// Whether operations become specialization constants.
    specializing: bool,
}

pub(crate) fn module(shader: &Shader, names: &Names, options: &Options) -> Result<Module, (Span, String)> {
    let language = if shader.dialect.es { source_language::ESSL } else { source_language::GLSL };
    let mut lowering = Lowering {
        shader,
        names,
        options,
        b: Builder::new(ir::Pool::default()),
        module: Module {
            source: Some((language, shader.dialect.version)),
            vulkan_memory_model: shader.requests.vulkan_memory_model,
            ..Module::default()
        },
        error: None,
        measurer: Measurer::new(options.hlsl_offsets),
        types: FxHashMap::with_capacity_and_hasher(28, Default::default()),
        offsets: FxHashMap::default(),
        blocks: FxHashMap::default(),
        unfilled_blocks: Vec::new(),
        places: vec![None; shader.variables.len()],
        globals: FxHashMap::with_capacity_and_hasher(shader.globals.len(), Default::default()),
        heaps: [None; 2],
        held_structs: FxHashMap::default(),
        initial_values: FxHashMap::default(),
        specials: Vec::new(),
        aggregates: FxHashMap::default(),
        tables: FxHashMap::default(),
        intrinsics: FxHashMap::default(),
        tuples: FxHashMap::default(),
        functions: call::plan(shader, options),
        pending: Default::default(),
        frame: call::Frame::default(),
        growth: 0,
        flags: ir::Flags::NONE,
        specializing: false,
    };
    lowering.entry_point();
    lowering.module.pool = lowering.b.pool;
    lowering.error.map_or(Ok(lowering.module), Err)
}

fn location(span: Span) -> Location {
    Location(span.first.0)
}

impl Lowering<'_> {
    fn fail(&mut self, message: impl Into<String>) {
        self.error.get_or_insert_with(|| (tephrite_source::Pos(self.b.location.0).into(), message.into()));
    }

    fn name(&self, name: Option<Name>) -> String {
        name.map_or("", |name| self.names.text(name)).into()
    }

    fn has_version(&self, version: Version) -> bool {
        self.options.spirv_version >= version
    }

    /// Declares a capability. The back end adds the extension that brings it.
    fn need(&mut self, capability: u32) {
        if !self.module.capabilities.contains(&capability) {
            self.module.capabilities.push(capability);
        }
    }

    fn need_extension(&mut self, name: &str) {
        if !self.module.extensions.iter().any(|known| known == name) {
            self.module.extensions.push(name.into());
        }
    }

    /// Declares the capabilities that a row of a table names.
    fn need_row(&mut self, row: Row) {
        row.capabilities().for_each(|name| self.need(builtins::enumerant(Kind::Capability, name).value()));
    }

    /// Declares what the grammar says an instruction or enumerant needs.
    fn need_entry(&mut self, entry: &Entry) {
        let enabling = entry.capabilities();
        let declared =
            enabling.iter().copied().find(|&it| it <= capability::Shader || self.module.capabilities.contains(&it));
        let chosen = declared.or_else(|| enabling.iter().copied().find(|&it| it != capability::Kernel));
        chosen.inspect(|&capability| {
            if declared.is_none() {
                self.need(capability)
            }
        });
        // Only capabilities from this number on come from extensions.
        let brings_extension = chosen.is_some_and(|capability| capability >= capability::TileImageColorReadAccessEXT);
        if !brings_extension && entry.core_since().is_none_or(|since| !self.has_version(since)) {
            entry.extensions().take(1).for_each(|extension| self.need_extension(extension));
        }
    }

    fn need_enumerant(&mut self, kind: Kind, value: u32) {
        kind.table().by_value(value).inspect(|entry| self.need_entry(entry));
    }
}
