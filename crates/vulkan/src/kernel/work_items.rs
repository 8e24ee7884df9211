//! Answers a work-item's questions about its range.
//!
//! A host runs a non-uniform range as several uniform regions, so there the device's built-ins describe the region,
//! and push constants the whole.
//!
//! lavapipe derives the local ids by eight divisions, and its LLVM repeats those after each barrier sooner than save
//! their results. It does save the result of an `Fma`, so in a kernel with barriers the ids pass through one that
//! changes nothing. That takes a quarter off such a kernel's time there, and costs a GPU three instructions for each id.

use tephrite_ir::{
    Builder, Decoration, Error, Flags, FloatControls, Global, GlobalKind, Intrinsic, Location, Module, Op, Query, Type,
    Value,
};
use tephrite_spirv::{built_in, decoration, glsl_std_450, storage_class};

use super::push::ModuleConstant;
use super::{Interface, Kernel};
use crate::Feature;
use crate::pointers::Demands;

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
        let saved_id = self.saved_ids[axis as usize];
        let mut device = |number| match (number, saved_id) {
            (built_in::LocalInvocationId, Some(id)) => id,
            (built_in::GlobalInvocationId, Some(id)) => {
                let group = self.device_value(b, built_in::WorkgroupId, axis);
                let first = b.binary(Op::IMul, group, local_size);
                b.binary(Op::IAdd, first, id)
            }
            _ => self.device_value(b, number, axis),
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

    /// One lane of a built-in vector.
    fn device_value(&mut self, b: &mut Builder, number: u32, axis: u32) -> Value {
        let (variable, axis) = (self.built_in(b, number, Type::U32.with_lanes(3)), b.u32(axis));
        let ty = b.pointer_type(storage_class::Input, Type::U32);
        let lane = b.emit(Op::Access, ty, &[variable, axis]);
        b.emit_with(Op::Load, Type::U32, 0, Flags::INVARIANT, &[lane])
    }

    fn saves_ids(&self, kernel: &Kernel) -> bool {
        // Not for WebGPU, which would have to evaluate the mask among its overrides.
        let is_vulkan = self.options.target.has(Feature::PushConstants);
        kernel.is_compute && kernel.demands.includes(Demands::BARRIERS) && is_vulkan && self.options.optimizes()
    }

    /// Computes the ids that a function needs at its start, which is before any of its barriers and loops.
    pub fn begin_function(&mut self, b: &mut Builder, entry: Option<usize>, demands: Demands) {
        let kernel = entry.and_then(|entry| self.kernels[entry].as_ref()).filter(|kernel| self.saves_ids(kernel));
        let sizes = kernel.map(|kernel| kernel.local_size);
        self.saved_ids = [0, 1, 2].map(|axis| {
            let size = sizes.filter(|_| demands.includes(Demands::id_along(axis)))?[axis as usize];
            let id = self.device_value(b, built_in::LocalInvocationId, axis);
            Some(through_fma(b, id, size))
        });
    }

    pub fn end_function(&mut self) {
        self.saved_ids = [None; 3];
    }

    /// Keeps the `Fma` of saved ids from making a program without floats ask for their modes.
    pub(super) fn plan_saved_ids(&self, module: &mut Module) {
        let has_floats = |ty| module.functions.iter().any(|function| function.body.may_give(ty));
        if self.kernels().any(|(_, kernel)| self.saves_ids(kernel))
            && ![Type::F32, Type::F64, Type::F16].into_iter().any(has_floats)
        {
            module.float_controls = FloatControls::default();
        }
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

/// The same local id. It is the fraction of 2^24 + 2 * id, which no step rounds, and the mask tells drivers its range.
fn through_fma(b: &mut Builder, id: Value, size: Value) -> Value {
    let mask = match size.small() {
        Some(size) => b.u32(size.next_power_of_two() - 1),
        None => {
            let (doubled, one) = (b.binary_with(Op::Shl, size, 1), b.u32(1));
            let odd = b.binary_with(Op::ISub, doubled, 1);
            let bits = b.intrinsic(Intrinsic::glsl(glsl_std_450::FindUMsb as u16), Type::U32, &[odd]);
            let power = b.binary(Op::Shl, one, bits);
            b.binary_with(Op::ISub, power, 1)
        }
    };
    let operands = [b.emit(Op::SToF, Type::F32, &[id]), b.f32(2.0), b.f32(16_777_216.0)];
    let sum = b.emit_with(Op::Fma, Type::F32, 0, Flags::PRECISE, &operands);
    let bits = b.bitcast(Type::U32, sum);
    b.binary(Op::And, bits, mask)
}
