//! Takes the results and carried values of an old body through the builder's variables, which merges them anew.

use super::{Mapping, Parts};
use crate::{Body, Builder, Instruction, List, Liveness, Value, Variable};

/// An old live result or carried value, and the variables that hold its parts.
#[derive(Clone, Copy)]
pub(super) struct Merge {
    pub value: Value,
    position: u32,
    first: Variable,
    parts: u32,
}

/// A stack of lists of merged values. A list is known by where it starts.
pub struct Merges<'a> {
    old: &'a Body,
    liveness: &'a Liveness,
    /// Each list ends with `None`.
    stack: Vec<Option<Merge>>,
}

impl<'a> Merges<'a> {
    pub fn new(old: &'a Body, liveness: &'a Liveness) -> Self {
        Self { old, liveness, stack: Vec::new() }
    }

    /// Declares variables for the live values of a construct's list.
    pub fn declare(&mut self, b: &mut Builder, mapping: &mut dyn Mapping, list: List) -> u32 {
        self.declare_each(b, mapping, self.old.listed(list))
    }

    pub(super) fn declare_each(
        &mut self,
        b: &mut Builder,
        mapping: &mut dyn Mapping,
        values: impl Iterator<Item = (usize, &'a Instruction)>,
    ) -> u32 {
        let start = self.stack.len() as u32;
        for (position, (index, instruction)) in values.enumerate() {
            if self.liveness.is_live(index) {
                let value = Value::from_index(index);
                let (types, first) = (mapping.part_types(b, value, instruction.ty), b.next_variable());
                types.iter().for_each(|&ty| _ = b.declare(ty));
                self.stack.push(Some(Merge { value, position: position as u32, first, parts: types.len() as u32 }));
            }
        }
        self.stack.push(None);
        start
    }

    /// Sets a list's variables to the arguments of an old branch.
    pub fn supply(&self, b: &mut Builder, mapping: &mut dyn Mapping, start: u32, branch: &Instruction) {
        let args = self.old.args(branch);
        self.supply_each(b, mapping, start, |merge| args[merge.position as usize]);
    }

    pub(super) fn supply_each(
        &self,
        b: &mut Builder,
        mapping: &mut dyn Mapping,
        start: u32,
        old: impl Fn(&Merge) -> Value,
    ) {
        for merge in self.list(start) {
            let parts = mapping.parts(b, old(merge), merge.value);
            (0..).zip(&parts).for_each(|(part, &value)| b.set(merge.first.plus(part), value));
        }
    }

    /// Maps a list's old values to what its variables hold.
    pub fn receive(&self, b: &mut Builder, mapping: &mut dyn Mapping, start: u32) {
        for merge in self.list(start) {
            let mut parts = Parts::new();
            (0..merge.parts).for_each(|part| parts.push(b.get(merge.first.plus(part))));
            mapping.define(b, merge.value, &parts);
        }
    }

    /// Drops a list, and those that were declared after it.
    pub fn forget_from(&mut self, start: u32) {
        self.stack.truncate(start as usize);
    }

    fn list(&self, start: u32) -> impl Iterator<Item = &Merge> {
        self.stack[start as usize..].iter().map_while(Option::as_ref)
    }
}
