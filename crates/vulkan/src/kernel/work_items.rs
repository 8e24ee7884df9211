//! Answers a work-item's questions about its range.
//!
//! A host runs a non-uniform range as several uniform regions, so there the device's built-ins describe the region,
//! and push constants the whole.

use tephrite_ir::{Builder, Decoration, Error, Flags, Global, GlobalKind, Location, Op, Query, Type, Value};
use tephrite_spirv::{built_in, decoration, storage_class};

use super::Interface;
use super::push::ModuleConstant;

impl Interface {
    pub fn work_item(
        &mut self,
        b: &mut Builder,
        entry: usize,
        query: Query,
        dimension: Option<Value>,
    ) -> Result<Value, Error> {
        if !self.kernels[entry].as_ref().is_some_and(|kernel| kernel.is_compute) {
            return Err(Error::new(b.location, "only a compute kernel has work-items"));
        }
        let Some(dimension) = dimension else {
            let number = match query {
                Query::SubgroupId => built_in::SubgroupId,
                Query::SubgroupLocalId => built_in::SubgroupLocalInvocationId,
                Query::SubgroupCount => built_in::NumSubgroups,
                Query::SubgroupMaxSize => built_in::SubgroupSize,
                _ => return Ok(self.spec_constants.work_dimensions.expect("it is planned").value),
            };
            let variable = self.built_in(b, number, Type::U32);
            return Ok(b.emit_with(Op::Load, Type::U32, 0, Flags::INVARIANT, &[variable]));
        };
        let mut answer = b.u32((query >= Query::GlobalSize).into());
        for axis in (0..3).filter(|&axis| dimension.small().is_none_or(|known| known == axis)) {
            let (own, is_asked) = (self.along(b, entry, query, axis), b.compare_with(Op::IEq, dimension, axis.into()));
            answer = b.select(is_asked, own, answer);
        }
        Ok(answer)
    }

    fn along(&mut self, b: &mut Builder, entry: usize, query: Query, axis: u32) -> Value {
        let pushed = self.pushed_for(query).map(|constant| self.module_word(b, entry, constant, axis));
        let offset = self.spec_constants.global_offset.map_or(Value::ZERO, |offset| offset[axis as usize].value);
        let local_size = self.kernel(entry).local_size[axis as usize];
        let mut device = |number| {
            let (variable, axis) = (self.built_in(b, number, Type::U32.with_lanes(3)), b.u32(axis));
            let ty = b.pointer_type(storage_class::Input, Type::U32);
            let lane = b.emit(Op::Access, ty, &[variable, axis]);
            b.emit_with(Op::Load, Type::U32, 0, Flags::INVARIANT, &[lane])
        };
        let (op, left, right) = match (query, pushed) {
            (Query::GlobalId, _) => (Op::IAdd, device(built_in::GlobalInvocationId), pushed.unwrap_or(offset)),
            (Query::GroupId, _) => (Op::IAdd, device(built_in::WorkgroupId), pushed.unwrap_or(Value::ZERO)),
            (_, Some(pushed)) => return pushed,
            (Query::GlobalSize, _) => (Op::IMul, device(built_in::NumWorkgroups), local_size),
            (Query::LocalId, _) => return device(built_in::LocalInvocationId),
            (Query::GroupCount, _) => return device(built_in::NumWorkgroups),
            (Query::GlobalOffset, _) => return offset,
            _ => return local_size,
        };
        b.binary(op, left, right)
    }

    /// The push constant that a query needs, if any.
    pub(super) fn pushed_for(&self, query: Query) -> Option<ModuleConstant> {
        let pushes_offset = match self.options.global_offset {
            crate::GlobalOffset::Zero => false,
            crate::GlobalOffset::SpecConstants => self.non_uniform,
            crate::GlobalOffset::PushConstant => true,
        };
        match (query, self.non_uniform) {
            (Query::GlobalId, true) => Some(ModuleConstant::RegionOffset),
            (Query::GlobalId | Query::GlobalOffset, _) if pushes_offset => Some(ModuleConstant::GlobalOffset),
            (Query::GroupId, true) => Some(ModuleConstant::RegionGroupOffset),
            (Query::GlobalSize, true) => Some(ModuleConstant::GlobalSize),
            (Query::EnqueuedLocalSize, true) => Some(ModuleConstant::EnqueuedLocalSize),
            (Query::GroupCount, true) => Some(ModuleConstant::GroupCount),
            _ => None,
        }
    }

    fn built_in(&mut self, b: &mut Builder, number: u32, ty: Type) -> Value {
        if let Some(&(_, variable)) = self.built_ins.iter().find(|known| known.0 == number) {
            return variable;
        }
        let decorations = vec![Decoration::new(decoration::BuiltIn, &[number])];
        let kind = GlobalKind::Typed { class: storage_class::Input, ty, initializer: None, decorations };
        let global = b.add_global(Global { name: String::new(), location: Location::default(), kind });
        self.built_ins.push_mut((number, b.global_pointer(global))).1
    }

    /// Whether a built-in of subgroups is read.
    pub(super) fn uses_subgroups(&self) -> bool {
        self.built_ins.iter().any(|known| known.0 >= built_in::SubgroupSize)
    }
}
