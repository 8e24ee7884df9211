//! Tells debuggers of variables, scopes and jumps, and the reports of bounds checks of names.

use tephrite_ir::{self as ir, Landmark, MAX_SHOWN_PARTS};
use tephrite_source::Pos;

use super::{Lowering, Slot};
use crate::representation::interface_type;
use crate::tree::Variable;
use crate::types::{Kind, Type};

/// Arrays and structs count too, so that this also bounds the depth.
const MAX_NODES: usize = 2 * MAX_SHOWN_PARTS;

/// The parts of a variable, as far as they have been walked.
#[derive(Default)]
struct Walk {
    offsets: Vec<u32>,
    nodes: usize,
}

impl Lowering<'_> {
    pub(super) fn is_debugged(&self) -> bool {
        self.options.debug_info && !self.in_library
    }

    pub(super) fn landmark(&mut self, landmark: Landmark) {
        if self.is_debugged() {
            self.b.landmark(landmark);
        }
    }

    /// Lets a debugger stop at a statement that only jumps.
    pub(super) fn mark_jump(&mut self, pos: Pos) {
        self.locate(pos);
        self.landmark(Landmark::Statement);
    }

    pub(super) fn describe(&mut self, variable: &Variable, slot: Slot) {
        let Some(name) = variable.name.filter(|_| !self.in_library) else { return };
        let mut walk = Walk::default();
        let ty = match self.types.kind(variable.ty) {
            Kind::Pointer(_) if matches!(slot, Slot::Variable(_)) => self.is_debugged().then_some(ir::Type::U32),
            _ => self.shown_type(variable.ty, 0, &mut walk),
        };
        let source = ir::SourceVariable {
            name: self.context.names.text(name).into(),
            location: self.b.location,
            ty: ty.unwrap_or(ir::Type::VOID),
            offsets: if ty.is_some() { walk.offsets } else { Vec::new() },
        };
        match slot {
            Slot::Memory(address) => self.b.describe_memory(address, source),
            Slot::Variable(held) if ty.is_some() => self.b.describe_variable(held, source),
            Slot::Variable(_) => {}
        }
    }

    /// None for a type that is too large, or that has no value to show. A union is shown with all its members.
    fn shown_type(&mut self, ty: Type, offset: u32, walk: &mut Walk) -> Option<ir::Type> {
        walk.nodes += 1;
        let leaf = match self.types.kind(ty) {
            _ if walk.nodes > MAX_NODES || walk.offsets.len() == MAX_SHOWN_PARTS => return None,
            Kind::Scalar(_) | Kind::Vector(..) => interface_type(ty),
            Kind::Atomic(scalar) => interface_type(Type::scalar(scalar)),
            Kind::Pointer(_) => self.b.size_type(),
            Kind::Array(element, length) if self.is_debugged() => {
                let (length, stride, first) =
                    (length.filter(|&it| it > 0)?, self.types.stride(element), walk.offsets.len());
                let element = self.shown_type(element, offset, walk)?;
                let each = walk.offsets.len() - first;
                if first + each.saturating_mul(length as usize) > MAX_SHOWN_PARTS {
                    return None;
                }
                for earlier in first..first + each * (length as usize - 1) {
                    walk.offsets.push(walk.offsets[earlier] + stride as u32);
                }
                let length = Some(self.b.u32(length));
                return Some(self.b.intern_type(ir::TypeKind::Array { element, length, stride: 0 }));
            }
            Kind::Record(id) if self.is_debugged() && !self.types.record(id).members.is_empty() => {
                let mut members = Vec::new();
                for member in self.types.record(id).members.clone() {
                    let ty = self.shown_type(member.ty, offset + member.offset, walk)?;
                    let name = member.name.map_or("anonymous".into(), |name| self.context.names.text(name).into());
                    members.push(ir::Member { name, ty, decorations: Vec::new() });
                }
                let name = self.types.record(id).spelling.clone();
                return Some(self.b.struct_type(ir::StructType { name, members, decorations: Vec::new() }));
            }
            _ => return None,
        };
        walk.offsets.push(offset);
        Some(leaf)
    }
}
