//! What the host sets by specialization: the work-group size, the lengths of `local` arguments, and the range.

use rustc_hash::FxHashSet;
use tephrite_ir::{Builder, Error, ExecutionMode, Module, ParameterKind, Query, SpecConstant, Type, Value};
use tephrite_spirv::{Version, execution_mode, op};

use super::Interface;
use crate::pointers::Demands;
use crate::{Feature, GlobalOffset};

/// A specialization constant of ours, and its id.
#[derive(Clone, Copy)]
pub(super) struct Specialized {
    pub id: u32,
    pub value: Value,
}

/// The elements of a `local` argument.
#[derive(Clone, Copy)]
pub(super) enum Length {
    Fixed(u32),
    Specialized(Specialized),
}

#[derive(Default)]
pub(super) struct SpecConstants {
    /// The ids that annotations claim.
    claimed: FxHashSet<u32>,
    next: u32,
    pub workgroup_size: Option<[Specialized; 3]>,
    pub global_offset: Option<[Specialized; 3]>,
    pub work_dimensions: Option<Specialized>,
}

impl SpecConstants {
    fn add(&mut self, b: &mut Builder, name: String, default: u32) -> Specialized {
        while self.claimed.contains(&self.next) {
            self.next += 1;
        }
        self.next += 1;
        declare(b, self.next - 1, name, default)
    }

    fn add_three(&mut self, b: &mut Builder, name: &str, defaults: [u32; 3]) -> [Specialized; 3] {
        [0, 1, 2].map(|axis| self.add(b, format!("{name}_{}", ["x", "y", "z"][axis]), defaults[axis]))
    }
}

fn declare(b: &mut Builder, id: u32, name: String, default: u32) -> Specialized {
    Specialized { id, value: b.spec_constant(Type::U32, SpecConstant { id, default: default.into(), name }) }
}

impl Interface {
    pub(super) fn plan_spec_constants(&mut self, b: &mut Builder, module: &mut Module) -> Result<(), Error> {
        let annotated =
            self.kernels().flat_map(|(_, kernel)| &kernel.parameters).filter_map(|parameter| match parameter.kind {
                ParameterKind::Workgroup { spec_id, .. } => spec_id,
                _ => None,
            });
        self.spec_constants.claimed = b.spec_constants.iter().map(|constant| constant.id).chain(annotated).collect();
        self.plan_workgroup_size(b, module)?;
        if self.options.clspv_layout {
            self.spec_constants.next = 3;
        }
        self.plan_local_arguments(b)?;

        let asks = |query| self.any_demands(Demands::query(query));
        let (asks_offset, asks_dimensions) =
            (asks(Query::GlobalId) || asks(Query::GlobalOffset), asks(Query::WorkDimensions));
        if asks_offset && self.options.global_offset == GlobalOffset::SpecConstants && !self.non_uniform {
            self.spec_constants.global_offset = Some(self.spec_constants.add_three(b, "global_offset", [0; 3]));
        }
        if asks_dimensions {
            self.spec_constants.work_dimensions = Some(self.spec_constants.add(b, "work_dim".into(), 3));
        }
        Ok(())
    }

    /// The `WorkgroupSize` built-in overrides every kernel of a module, so it serves only where modes cannot.
    fn plan_workgroup_size(&mut self, b: &mut Builder, module: &mut Module) -> Result<(), Error> {
        let target = self.options.target;
        let has_mode_ids = target.has(Feature::Maintenance4) && target.version >= Version::V1_2;
        let sizes: Vec<_> =
            self.kernels().filter(|(_, kernel)| kernel.is_compute).map(|(_, kernel)| kernel.required_size).collect();
        let common = sizes.first().copied().flatten().filter(|&first| sizes.iter().all(|&size| size == Some(first)));
        let is_specialized = |size: &[Value; 3]| size.iter().any(|axis| axis.small().is_none());

        let host_chooses = !sizes.is_empty() && (self.non_uniform || sizes.contains(&None));
        let chosen = host_chooses.then(|| {
            let defaults = common.map_or([1; 3], |size| size.map(|axis| axis.small().unwrap_or(1)));
            let size = self.spec_constants.add_three(b, "workgroup_size", defaults);
            self.spec_constants.workgroup_size.insert(size).map(|axis| axis.value)
        });
        let overriding = chosen.or(common.filter(is_specialized)).filter(|_| !has_mode_ids);
        module.workgroup_size =
            overriding.map(|size| b.composite(Type::U32.with_lanes(3), &size)).or(module.workgroup_size);

        for (entry, kernel) in module.entry_points.iter_mut().zip(&mut self.kernels) {
            let Some(kernel) = kernel.as_mut().filter(|kernel| kernel.is_compute) else { continue };
            let own = kernel.required_size.filter(|_| !self.non_uniform);
            if overriding.is_some() && chosen.is_some() && kernel.required_size.as_ref().is_some_and(is_specialized) {
                let message =
                    "a specialized work-group size beside one that the host chooses needs the feature `maintenance4`";
                return Err(Error::new(kernel.location, message));
            }
            kernel.local_size = own.or(chosen).expect("the host chooses where the kernel does not");
            if !is_specialized(&kernel.local_size) {
                let operands =
                    kernel.local_size.iter().filter_map(|axis| axis.small()).map(|axis| b.literal(axis)).collect();
                entry.modes.push(ExecutionMode { mode: execution_mode::LocalSize, operands });
            } else if overriding.is_none() {
                entry
                    .modes
                    .push(ExecutionMode { mode: execution_mode::LocalSizeId, operands: kernel.local_size.into() });
            }
        }
        Ok(())
    }

    fn plan_local_arguments(&mut self, b: &mut Builder) -> Result<(), Error> {
        for kernel in self.kernels.iter_mut().flatten() {
            for (parameter, slot) in kernel.parameters.iter().zip(&mut kernel.lengths) {
                let ParameterKind::Workgroup { length, spec_id, .. } = parameter.kind else { continue };
                let (name, default) = (format!("{}::{}::length", kernel.name, parameter.name), length.unwrap_or(1));
                *slot = Some(match (spec_id, spec_id.and_then(|id| b.find_spec_constant(id))) {
                    (Some(id), Some(value)) if b.type_of(value).is_int() && b.type_of(value).bits() == 32 => {
                        Length::Specialized(Specialized { id, value })
                    }
                    (Some(id), Some(_)) => {
                        let message = format!(
                            "specialization constant {id} is a length here, but not a 32-bit integer elsewhere"
                        );
                        return Err(Error::new(parameter.location, message));
                    }
                    (Some(id), None) => Length::Specialized(declare(b, id, name, default)),
                    _ if length.is_some() && !self.options.clspv_layout => Length::Fixed(default),
                    _ => Length::Specialized(self.spec_constants.add(b, name, default)),
                });
            }
        }
        Ok(())
    }

    /// How many cells of a size a `local` argument needs.
    pub fn workgroup_length(&self, b: &mut Builder, entry: usize, index: usize, cell_size: u32) -> Value {
        let kernel = self.kernel(entry);
        let (ParameterKind::Workgroup { element_size, .. }, Some(length)) =
            (&kernel.parameters[index].kind, kernel.lengths[index])
        else {
            unreachable!("it is a `local` argument")
        };
        let elements = match length {
            Length::Fixed(elements) => return b.u32(elements.saturating_mul(*element_size).div_ceil(cell_size).max(1)),
            Length::Specialized(elements) => elements.value,
        };
        let common = (element_size | cell_size).trailing_zeros();
        let (times, per) = ((element_size >> common).max(1), cell_size >> common);
        let steps = [(op::IMul, times, 1), (op::IAdd, per - 1, 0), (op::UDiv, per, 1)];
        steps.into_iter().filter(|&(_, operand, identity)| operand != identity).fold(
            elements,
            |value, (opcode, operand, _)| {
                let operand = b.u32(operand);
                b.spec_operation(Type::U32, opcode, &[value, operand])
            },
        )
    }
}
