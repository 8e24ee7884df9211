//! Bounds checks. A faulty access is skipped, and noted among the work-item's [`faults`](super::faults).

use tephrite_ir::{Builder, Op, ParameterKind, Type, Value};
use tephrite_spirv::storage_class;

use super::faults::Site;
use super::offset::Offset;
use super::program::Program;
use super::usage::stride;
use super::{Origin, RootId};

impl Program<'_> {
    /// Makes an access of type `ty`, if checks are off or it is in bounds. A load that is skipped gives zero.
    #[inline]
    pub(super) fn checked(
        &mut self,
        b: &mut Builder,
        root: RootId,
        offset: Offset,
        ty: Type,
        writes: bool,
        access: impl FnOnce(&mut Self, &mut Builder) -> Value,
    ) -> Value {
        if !self.options.check_bounds || self.class(root) == storage_class::PushConstant {
            return access(self, b);
        }
        let (allowed, index) = self.bounds(b, root, offset, ty);
        let result = if root == RootId::NULL { b.zero(ty) } else { or_zero(b, allowed, ty, |b| access(self, b)) };
        if b.is_reachable() && b.scalar_bits(allowed) != Some(1) {
            self.note_fault(b, Site { location: b.location, root, stride: stride(ty), writes }, allowed, index);
        }
        result
    }

    /// Whether an access is allowed, and its index in its own elements.
    pub(super) fn bounds(&mut self, b: &mut Builder, root: RootId, offset: Offset, ty: Type) -> (Value, Value) {
        let Some(length) = self.size_of_root(b, root) else {
            return (if root == RootId::NULL { b.bool(false) } else { offset.is_past_null(b) }, Value::ZERO);
        };
        // In units of its alignment, an index that is far out of range does not wrap round into it.
        let unit = offset.known_shift().min(stride(ty.scalar()).ilog2());
        let (start, units) = (offset.in_units(b, Type::U32, unit), b.binary_with(Op::LShr, length, unit.into()));
        let mut allowed = b.compare(Op::ULt, start, units);
        if let needed @ 2.. = b.size_of(ty) >> unit {
            let (needed, left) = (b.u32(needed), b.binary(Op::ISub, units, start));
            let ends_inside = b.compare(Op::ULe, needed, left);
            allowed = b.binary(Op::And, allowed, ends_inside);
        }
        (allowed, b.binary_with(Op::AShr, start, (stride(ty).ilog2() - unit).into()))
    }

    /// In bytes. Null and device memory have none.
    pub(super) fn size_of_root(&mut self, b: &mut Builder, root: RootId) -> Option<Value> {
        Some(match self.roots[root].origin {
            Origin::Null | Origin::Physical => return None,
            Origin::Argument(entry, index) => match self.interface.parameter(entry, index).kind {
                ParameterKind::Workgroup { .. } => self.interface.workgroup_length(b, entry, index, 1),
                _ if self.roots[root].is_storage_buffer => self.buffer_size(b, root),
                _ => b.u32(self.roots[root].bytes.size),
            },
            _ => b.u32(self.roots[root].bytes.size),
        })
    }
}

/// What an access gives, if it is allowed.
pub(super) fn or_zero(b: &mut Builder, allowed: Value, ty: Type, access: impl FnOnce(&mut Builder) -> Value) -> Value {
    let zero = b.zero(ty);
    let result = b.declare_as(zero);
    b.begin_if(allowed);
    let value = access(b);
    b.set(result, value);
    b.end();
    b.get(result)
}
