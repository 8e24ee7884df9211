//! Bounds checks. A faulty access is skipped, and reported as a `printf` record, which any host can print.

use tephrite_ir::{Builder, Op, ParameterKind, PrintfFormat, Query, Type, Value};
use tephrite_spirv::storage_class;

use super::lower::Program;
use super::offset::Offset;
use super::usage::stride;
use super::{Origin, RootId};
use crate::CHECK_PREFIX;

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
        let zero = b.zero(ty);
        let result = b.declare_as(zero);
        let (allowed, numbers) = self.bounds(b, root, offset, ty);
        b.begin_if(allowed);
        if root != RootId::NULL {
            let value = access(self, b);
            b.set(result, value);
        }
        b.begin_else();
        self.report(b, root, writes, numbers);
        b.end();
        b.get(result)
    }

    /// Whether an access is allowed, and unless it is through null its index and the length, in its own elements.
    fn bounds(&mut self, b: &mut Builder, root: RootId, offset: Offset, ty: Type) -> (Value, Option<[Value; 2]>) {
        let length = match self.roots[root].origin {
            Origin::Null => return (b.bool(false), None),
            Origin::Physical => return (offset.is_past_null(b), None),
            Origin::Argument(entry, index) => match self.interface.parameter(entry, index).kind {
                ParameterKind::Workgroup { .. } => self.interface.workgroup_length(b, entry, index, 1),
                _ if self.roots[root].is_storage_buffer => self.buffer_size(b, root),
                _ => b.u32(self.roots[root].bytes.size),
            },
            _ => b.u32(self.roots[root].bytes.size),
        };
        // In units of its alignment, an index that is far out of range does not wrap round into it.
        let unit = offset.known_shift().min(stride(ty.scalar()).ilog2());
        let (start, units) = (offset.in_units(b, Type::U32, unit), b.binary_with(Op::LShr, length, unit.into()));
        let (starts_inside, left) = (b.compare(Op::ULt, start, units), b.binary(Op::ISub, units, start));
        let needed = b.pool.u32(b.pool.size_of(ty) >> unit);
        let ends_inside = b.compare(Op::ULe, needed, left);
        let scale = u64::from(stride(ty).ilog2() - unit);
        let numbers = [b.binary_with(Op::AShr, start, scale), b.binary_with(Op::LShr, units, scale)];
        (b.binary(Op::And, starts_inside, ends_inside), Some(numbers))
    }

    fn report(&mut self, b: &mut Builder, root: RootId, writes: bool, numbers: Option<[Value; 2]>) {
        if !b.is_reachable() {
            return;
        }
        let place = self.observer.place(b.location);
        let place = place.map(|place| format!("{}:{}:{}: ", place.file, place.line, place.column)).unwrap_or_default();
        let kind = if writes { "write" } else { "read" };
        let what = match (numbers, self.roots[root].name.rsplit("::").next().unwrap_or_default()) {
            (None, _) => format!("{kind} through a null pointer"),
            (_, "") => format!("{kind} out of bounds of a private variable"),
            (_, name) => format!("{kind} out of bounds of `{name}`"),
        };
        let range = if numbers.is_some() { ": index %d, length %u" } else { "" };
        let text = format!("{CHECK_PREFIX}{}{range}, work-item (%u, %u, %u)\n", (place + &what).replace('%', "%%"));
        let mut arguments: Vec<Value> = numbers.into_iter().flatten().collect();
        for dimension in 0..3 {
            let dimension = b.u32(dimension);
            arguments.push(self.work_item(b, Query::GlobalId, Some(dimension)));
        }
        let format = b.add_printf_format(PrintfFormat { text, argument_sizes: vec![4; arguments.len()] });
        self.printf(b, format, &arguments);
    }
}
