//! Adds types, constants and instructions to a module.

use crate::module::{Item, Module};
use std::collections::BTreeMap;
use tephrite_spirv::{Id, op};

pub struct Editor {
    pub module: Module,
    definitions: BTreeMap<Id, Item>,
    /// Types and constants by their opcode and their operands other than the result.
    interned: BTreeMap<(u16, Vec<u32>), Id>,
    value_types: BTreeMap<Id, Id>,
    /// The function that is being rewritten, so far.
    pub body: Vec<Item>,
}

impl Editor {
    pub fn new(module: Module) -> Self {
        let definitions = module.definitions();
        let interned = definitions.iter().map(|(&id, item)| {
            let mut operands = item.operands.clone();
            operands.remove(usize::from(item.result_type().is_some()));
            ((item.opcode, operands), id)
        });
        let values = module.globals.iter().chain(module.functions.iter().flatten());
        let value_types = values.filter_map(|item| Some((item.result()?, item.result_type()?))).collect();
        Self { interned: interned.collect(), definitions, value_types, module, body: Vec::new() }
    }

    /// The opcode and operands of something outside functions, as it was declared.
    pub fn definition(&self, id: Id) -> (u16, &[u32]) {
        self.definitions.get(&id).map_or((op::Nop, &[]), |item| (item.opcode, &item.operands))
    }

    /// The value of an integer constant.
    pub fn integer(&self, id: Id) -> Option<u32> {
        if let (op::Constant, &[_, _, value]) = self.definition(id) { Some(value) } else { None }
    }

    pub fn type_of(&self, value: Id) -> Id {
        self.value_types.get(&value).copied().unwrap_or(0)
    }

    /// Declares something after all the other globals. `before` holds its result type, if it has one.
    pub fn declare(&mut self, opcode: u16, before: &[Id], after: &[u32]) -> Id {
        let id = self.module.id();
        let item = Item::new(opcode, &[before, &[id], after].concat());
        self.value_types.extend(before.first().map(|&ty| (id, ty)));
        self.definitions.insert(id, item.clone());
        self.module.globals.push(item);
        id
    }

    /// Replaces the global at `index` with one of the same id and type.
    pub fn redeclare(&mut self, index: usize, item: Item) {
        self.definitions.extend(item.result().map(|id| (id, item.clone())));
        self.module.globals[index] = item;
    }

    /// As [`Self::declare`], unless the same is declared already.
    pub fn intern(&mut self, opcode: u16, before: &[Id], after: &[u32]) -> Id {
        let key = (opcode, [before, after].concat());
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.declare(opcode, before, after);
        self.interned.insert(key, id);
        id
    }

    /// A scalar type, or the vector of it that is as wide as `shape`.
    pub fn shaped(&mut self, opcode: u16, operands: &[u32], shape: Id) -> Id {
        let scalar = self.intern(opcode, &[], operands);
        match self.definition(shape) {
            (op::TypeVector, &[_, _, count]) => self.intern(op::TypeVector, &[], &[scalar, count]),
            _ => scalar,
        }
    }

    pub fn unsigned(&mut self, shape: Id) -> Id {
        self.shaped(op::TypeInt, &[32, 0], shape)
    }

    /// A constant of a 32-bit type, with the same bits in every component.
    pub fn splat(&mut self, ty: Id, bits: u32) -> Id {
        match self.definition(ty) {
            (op::TypeVector, &[_, component, count]) => {
                let scalar = self.intern(op::Constant, &[component], &[bits]);
                self.intern(op::ConstantComposite, &[ty], &vec![scalar; count.min(16) as usize])
            }
            _ => self.intern(op::Constant, &[ty], &[bits]),
        }
    }

    /// Adds an instruction to the body.
    pub fn emit(&mut self, opcode: u16, ty: Id, operands: &[u32]) -> Id {
        let id = self.module.id();
        self.define(id, opcode, ty, operands);
        id
    }

    /// Adds an instruction whose result takes over an id.
    pub fn define(&mut self, id: Id, opcode: u16, ty: Id, operands: &[u32]) {
        self.value_types.insert(id, ty);
        self.body.push(Item::new(opcode, &[&[ty, id], operands].concat()));
    }

    /// A value as another type of its size.
    pub fn bitcast(&mut self, ty: Id, value: Id) -> Id {
        if self.type_of(value) == ty { value } else { self.emit(op::Bitcast, ty, &[value]) }
    }

    /// Shows every instruction of every function to `rewrite`, which adds what should stand for it to the body.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(&mut Self, Item)) {
        for function in std::mem::take(&mut self.module.functions) {
            function.into_iter().for_each(|item| rewrite(self, item));
            self.module.functions.push(std::mem::take(&mut self.body));
        }
    }
}
