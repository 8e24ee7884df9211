//! Variables that outlast a call, sampler literals and specialization constants.

use tephrite_ir::{self as ir, GlobalId, Location, Value};

use super::Lowering;
use crate::arithmetic;
use crate::representation::{interface_type, ir_space, ir_type};
use crate::tree::{Storage, Variable, VariableId};

impl Lowering<'_> {
    /// Adds a variable to the module, with all that its initializer points to.
    pub(super) fn global(&mut self, variable: VariableId) -> GlobalId {
        let mut pending = Vec::new();
        let id = self.reserve_global(variable, &mut pending);
        while let Some((variable, id)) = pending.pop() {
            let pointers = self.tree[variable].data.iter().flat_map(|&data| &self.tree[data].pointers);
            let mut relocations: Vec<_> = pointers
                .map(|pointer| {
                    let target = self.reserve_global(pointer.target, &mut pending);
                    ir::Relocation { offset: pointer.offset, target, addend: pointer.addend as i32 }
                })
                .collect();
            relocations.sort_by_key(|relocation| relocation.offset);
            if let ir::GlobalKind::Bytes(bytes) = &mut self.b.globals[id.0 as usize].kind {
                bytes.relocations = relocations;
            }
        }
        id
    }

    fn reserve_global(&mut self, variable: VariableId, pending: &mut Vec<(VariableId, GlobalId)>) -> GlobalId {
        let variable = self.output.links.variable(variable);
        if let Some(&id) = self.output.globals.get(&variable) {
            return id;
        }
        let Variable { name, ty, pos, storage, data, .. } = self.tree[variable];
        let name = name.map_or("", |name| self.context.names.text(name)).to_owned();
        if storage == Storage::Imported {
            let message = format!("`{name}` is used but never defined");
            self.context
                .diagnostics
                .error(tephrite_source::Pos(self.b.location.0), message)
                .note(pos, "its declaration");
        }
        let bytes = ir::Bytes {
            space: ir_space(ty.space()),
            size: self.types.size(ty).max(1) as u32,
            align: self.types.alignment(ty),
            data: data.map(|data| self.tree[data].bytes.clone()).unwrap_or_default(),
            relocations: Vec::new(),
        };
        let location = if self.in_library { self.b.location } else { Location(pos.0) };
        let id = self.b.add_global(ir::Global { name, location, kind: ir::GlobalKind::Bytes(bytes) });
        self.output.globals.insert(variable, id);
        pending.push((variable, id));
        id
    }

    pub(super) fn sampler(&mut self, mask: u32) -> Value {
        let id = *self.output.samplers.entry(mask).or_insert_with(|| {
            let location = self.b.location;
            self.b.add_global(ir::Global { name: String::new(), location, kind: ir::GlobalKind::Sampler(mask) })
        });
        self.b.global_address(id, 0)
    }

    /// The value of a variable with `aclspv_specid`.
    pub(super) fn specialized(&mut self, variable: VariableId, id: u32) -> Value {
        let ty = self.tree[variable].ty;
        match self.spec_constant(id) {
            Some(value)
                if self.b.type_of(value).bits() == ir_type(ty).bits() && {
                    self.b.type_of(value).is_float() == ir_type(ty).is_float()
                } =>
            {
                self.b.bitcast(ir_type(ty), value)
            }
            _ => {
                let message = format!("specialization constant {id} was declared before with another type");
                self.context.diagnostics.error(self.tree[variable].pos, message);
                self.b.undefined(ir_type(ty))
            }
        }
    }

    /// The constant with this id. The first variable that has it gives its type and default.
    pub(super) fn spec_constant(&mut self, id: u32) -> Option<Value> {
        if let Some(&value) = self.output.spec_constants.get(&id) {
            return Some(value);
        }
        let first = self.tree.variables.iter().find(|variable| variable.storage == Storage::Specialized(id))?;
        let default = arithmetic::encode(first.ty.as_scalar()?, first.value?.bits());
        let name = self.context.names.text(first.name?).to_owned();
        let value = self.b.spec_constant(interface_type(first.ty), ir::SpecConstant { id, default, name });
        self.output.spec_constants.insert(id, value);
        Some(value)
    }
}
