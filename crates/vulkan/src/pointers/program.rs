//! What the lowering of all functions shares, and the order in which they are lowered.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use tephrite_ir::{Builder, Error, FunctionId, Linkage, Module, Type};

use super::analysis::Analysis;
use super::calls::Shape;
use super::faults::Faults;
use super::offset::{Offset, Pointer};
use super::printf::Literal;
use super::sets::{Set, Source};
use super::{RootId, Roots, Usage};
use crate::kernel::Interface;
use crate::{Observer, Options};

/// The most instructions that the copies of functions may add up to.
const MAX_INSTRUCTIONS: usize = 1 << 23;

pub(super) struct Program<'a> {
    pub roots: &'a mut Roots,
    pub analysis: &'a mut Analysis,
    pub interface: &'a mut Interface,
    pub options: &'a Options,
    pub observer: &'a dyn Observer,
    /// The first thing that the target cannot do.
    pub error: Option<Error>,
    /// The block around each array type of a buffer.
    pub blocks: FxHashMap<Type, Type>,
    /// For each entry point, and last for none, its roots in the flat space.
    pub escaped: Vec<Vec<RootId>>,
    pub current_entry: Option<usize>,
    pub instances: FxHashMap<Shape, FunctionId>,
    pub first_instance: u32,
    pub queue: VecDeque<Shape>,
    /// By entry point.
    pub faults: FxHashMap<usize, Faults>,
    /// Listed at the first `%s`.
    pub literals: Option<Vec<Literal>>,
}

impl<'a> Program<'a> {
    pub(super) fn new(
        roots: &'a mut Roots,
        analysis: &'a mut Analysis,
        interface: &'a mut Interface,
        options: &'a Options,
        observer: &'a dyn Observer,
    ) -> Self {
        let (error, blocks, escaped, current_entry, instances, first_instance, queue) = Default::default();
        Self {
            roots,
            analysis,
            interface,
            options,
            observer,
            error,
            blocks,
            escaped,
            current_entry,
            instances,
            first_instance,
            queue,
            faults: FxHashMap::default(),
            literals: None,
        }
    }

    /// The entry point whose code is being lowered. Only code that depends on it asks.
    pub(super) fn entry(&self) -> usize {
        self.current_entry.expect("the analysis saw that this depends on the kernel")
    }

    pub(super) fn lower_all(&mut self, b: &mut Builder, module: &mut Module) -> Result<(), Error> {
        self.first_instance = module.functions.len() as u32;
        let any_escapes = self.roots.list.iter().any(|root| root.usage.has(Usage::ESCAPES));
        for (index, entry) in module.entry_points.iter_mut().enumerate() {
            self.escaped.push(if any_escapes {
                self.escaped_roots(&module.functions, entry.function)
            } else {
                Vec::new()
            });
            if self.analysis.facts[entry.function.0 as usize].is_lowered {
                entry.function = self.instance(Shape::without_addresses(entry.function, Some(index)));
            }
        }
        let mut linked = Vec::new();
        for (id, function) in (0..).map(FunctionId).zip(&mut module.functions) {
            let facts = &self.analysis.facts[id.0 as usize];
            let has_addresses = function.parameters.iter().chain([&function.result]).any(|&ty| ty == Type::ADDRESS);
            if function.linkage != Linkage::Internal && (has_addresses || facts.demands.differ_by_kernel()) {
                let message = format!(
                    "`{}` cannot be linked as SPIR-V, because it takes or returns a pointer or needs its kernel's \
                     interface; compile it to an object instead",
                    function.name
                );
                return Err(Error::new(function.location, message));
            }
            if function.linkage == Linkage::Export && facts.is_lowered {
                linked.push(self.instance(Shape::without_addresses(id, None)));
                function.linkage = Linkage::Internal;
            }
        }

        let (mut lowered, mut size) = (Vec::new(), 0);
        while let Some(shape) = self.queue.pop_front() {
            let old = module.function(shape.function);
            let new = self.lower(b, old, &shape);
            size += new.body.instructions.len();
            lowered.push(new);
            if size > MAX_INSTRUCTIONS {
                let message = format!(
                    "copying functions for their pointer arguments passes the limit of {MAX_INSTRUCTIONS} instructions"
                );
                return Err(Error::new(old.location, message));
            }
        }
        module.functions.append(&mut lowered);
        for (index, entry) in module.entry_points.iter_mut().enumerate() {
            if let Some(outer) =
                self.with_reports(b, index, entry.function, &module.functions[entry.function.0 as usize])
            {
                entry.function = FunctionId(module.functions.len() as u32);
                module.functions.push(outer);
            }
        }
        linked.iter().for_each(|id| module.functions[id.0 as usize].linkage = Linkage::Export);
        self.declare_unused(b);
        self.error.take().map_or(Ok(()), Err)
    }

    pub(super) fn is_wide(&self, set: Set) -> bool {
        self.options.physical_addressing && self.analysis.sets.has_physical(set)
    }

    /// The start of a root. If there are several, the tag is still to be set.
    pub(super) fn pointer_into(&self, b: &mut Builder, set: Set) -> Pointer {
        match set {
            Set::One(Source::Root(only)) => Pointer::into_root(b, only, Offset::constant(0)),
            _ => Pointer { set, wide: self.is_wide(set), ..Pointer::NOWHERE },
        }
    }
}
