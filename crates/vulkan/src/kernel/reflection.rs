//! Describes the kernels in `NonSemantic.ClspvReflection`, completely: a host that knows only clspv can run them.

use smallvec::SmallVec;
use tephrite_ir::{FunctionId, Module, ParameterKind, Pool, Space, Value};
use tephrite_spirv::{clspv_reflection as r, storage_class};

use super::bindings::{Binding, Bindings};
use super::push::{METADATA, MODULE_CONSTANTS, ModuleConstant};
use super::spec_constants::Length;
use super::{Interface, Kernel};
use crate::pointers::{Demands, HostData, Origin, Root, RootId, Roots};

/// The data that one instruction's string can hold in hexadecimal. More continues in further instructions on the
/// same binding.
pub(crate) const MAX_REFLECTED_BYTES: u32 = 131_056;

#[derive(Default)]
pub(crate) struct Reflection {
    pub records: Vec<Record>,
}

pub(crate) struct Record {
    pub instruction: u32,
    pub operands: SmallVec<[Operand; 7]>,
}

pub(crate) enum Operand {
    Number(u32),
    Text(String),
    /// An earlier record.
    Record(u32),
    Function(FunctionId),
    Constant(Value),
}

use Operand::{Number, Text};

impl Reflection {
    fn add(&mut self, instruction: u32, operands: impl IntoIterator<Item = Operand>) -> u32 {
        self.records.push(Record { instruction, operands: operands.into_iter().collect() });
        self.records.len() as u32 - 1
    }

    fn add_numbers(&mut self, instruction: u32, numbers: &[u32]) {
        self.add(instruction, numbers.iter().copied().map(Number));
    }

    /// Adds the records of a buffer that the host fills, each after two numbers that place it.
    fn add_data(&mut self, instruction: u32, place: [u32; 2], root: &Root) {
        let size = root.bytes.size.next_multiple_of(4) as usize;
        for start in (0..size).step_by(MAX_REFLECTED_BYTES as usize) {
            let bytes =
                (start..size.min(start + MAX_REFLECTED_BYTES as usize)).map(|at| root.bytes.data.get(at).unwrap_or(&0));
            let digits =
                bytes.flat_map(|byte| [byte >> 4, byte & 15]).filter_map(|digit| char::from_digit(digit.into(), 16));
            self.add(instruction, [Number(place[0]), Number(place[1]), Text(digits.collect())]);
        }
    }
}

impl Interface {
    pub(super) fn reflect(
        &self,
        pool: &Pool,
        module: &Module,
        roots: &Roots,
        bindings: &[Bindings],
        shared: &[(RootId, Binding)],
    ) -> Reflection {
        let (mut out, prints) = (Reflection::default(), self.any_demands(Demands::PRINTS));
        for ((entry, kernel), bindings) in self.kernels().zip(bindings).filter(|((_, kernel), _)| kernel.is_compute) {
            let entry = &module.entry_points[entry];
            let attributes = entry.kernel.as_ref().map(|kernel| kernel.attributes.clone()).unwrap_or_default();
            let count = kernel.parameters.len() as u32;
            let (function, name) = (Operand::Function(entry.function), Text(kernel.name.clone()));
            let record = out.add(r::Kernel, [function, name, Number(count), Number(prints.into()), Text(attributes)]);
            self.reflect_kernel(&mut out, record, kernel, bindings);
        }
        if !out.records.is_empty() {
            self.reflect_range(&mut out, roots);
            self.reflect_resources(&mut out, pool, roots, shared);
        }
        out
    }

    fn reflect_kernel(&self, out: &mut Reflection, record: u32, kernel: &Kernel, bindings: &Bindings) {
        let of_argument = |index: usize, numbers: &[u32]| -> SmallVec<[Operand; 7]> {
            [Operand::Record(record), Number(index as u32)]
                .into_iter()
                .chain(numbers.iter().copied().map(Number))
                .collect()
        };
        for (index, parameter) in kernel.parameters.iter().enumerate() {
            let Some((instruction, numbers)) = self.describe(kernel, bindings, index) else { continue };
            let info = &parameter.info;
            let numbers_of_info = [info.address_qualifier, info.access_qualifier, info.type_qualifiers].map(Number);
            let details =
                self.options.argument_info.then(|| [Text(info.type_name.clone())].into_iter().chain(numbers_of_info));
            let info = out
                .add(r::ArgumentInfo, [Text(parameter.name.clone())].into_iter().chain(details.into_iter().flatten()));
            out.add(instruction, of_argument(index, &numbers).into_iter().chain([Operand::Record(info)]));
        }
        for &(index, query, offset) in &kernel.values.metadata {
            for (_, _, instruction) in METADATA.into_iter().filter(|row| row.0 == query) {
                out.add(instruction, of_argument(index, &[offset, 4]));
            }
        }
        if let Some([Some(x), Some(y), Some(z)]) = kernel.required_size.map(|size| size.map(Value::small)) {
            out.add(r::PropertyRequiredWorkgroupSize, [Operand::Record(record), Number(x), Number(y), Number(z)]);
        }
    }

    /// The instruction for an argument and its numbers, unless the host has nothing to give for it.
    fn describe(&self, kernel: &Kernel, bindings: &Bindings, index: usize) -> Option<(u32, SmallVec<[u32; 4]>)> {
        let kind = &kernel.parameters[index].kind;
        if let Some(placed) = kernel.values.placed[index] {
            let (class, Binding { set, binding }) =
                (kernel.values.blocks[placed.block].class, bindings.blocks[placed.block]);
            let instruction = match (class, matches!(kind, ParameterKind::Buffer { .. })) {
                (storage_class::PushConstant, false) => r::ArgumentPodPushConstant,
                (storage_class::PushConstant, true) => r::ArgumentPointerPushConstant,
                (storage_class::Uniform, false) => r::ArgumentPodUniform,
                (storage_class::Uniform, true) => r::ArgumentPointerUniform,
                _ => r::ArgumentPodStorageBuffer,
            };
            let skipped = if class == storage_class::PushConstant { 2 } else { 0 };
            return Some((instruction, [set, binding, placed.offset, placed.size][skipped..].into()));
        }
        let instruction = match *kind {
            ParameterKind::Workgroup { element_size, .. } => {
                let Length::Specialized(length) = kernel.lengths[index]? else { return None };
                return Some((r::ArgumentWorkgroup, [length.id, element_size][..].into()));
            }
            ParameterKind::Buffer { constant: true, .. } if self.options.has_uniform_constants() => r::ArgumentUniform,
            ParameterKind::Buffer { .. } => r::ArgumentStorageBuffer,
            ParameterKind::Image { writable: false, buffer: false } => r::ArgumentSampledImage,
            ParameterKind::Image { writable: true, buffer: false } => r::ArgumentStorageImage,
            ParameterKind::Image { writable: false, .. } => r::ArgumentUniformTexelBuffer,
            ParameterKind::Image { .. } => r::ArgumentStorageTexelBuffer,
            _ => r::ArgumentSampler,
        };
        bindings.parameters[index].map(|Binding { set, binding }| (instruction, [set, binding][..].into()))
    }

    fn reflect_range(&self, out: &mut Reflection, roots: &Roots) {
        let specialized = &self.spec_constants;
        let triples = [
            (r::SpecConstantWorkgroupSize, specialized.workgroup_size),
            (r::SpecConstantGlobalOffset, specialized.global_offset),
        ];
        for (instruction, triple) in triples {
            triple.into_iter().for_each(|triple| out.add_numbers(instruction, &triple.map(|axis| axis.id)));
        }
        if let Some(dimensions) = specialized.work_dimensions {
            out.add_numbers(r::SpecConstantWorkDim, &[dimensions.id]);
        }
        for ((constant, _, size, instruction), offset) in MODULE_CONSTANTS.into_iter().zip(self.module_constants) {
            match (constant, offset) {
                (_, None) => {}
                (ModuleConstant::ConstantsAddress, Some(offset)) => {
                    out.add_data(instruction, [offset, size], &roots[RootId::HOST_CONSTANTS])
                }
                (ModuleConstant::PrintfAddress, Some(offset)) => {
                    out.add_numbers(instruction, &[offset, size, self.options.printf_buffer_size])
                }
                (_, Some(offset)) => out.add_numbers(instruction, &[offset, size]),
            }
        }
    }

    fn reflect_resources(&self, out: &mut Reflection, pool: &Pool, roots: &Roots, shared: &[(RootId, Binding)]) {
        for &(id, Binding { set, binding }) in shared {
            match roots[id].origin {
                Origin::Sampler(mask) => out.add_numbers(r::LiteralSampler, &[set, binding, mask]),
                Origin::Host(HostData::Printf) => {
                    out.add_numbers(r::PrintfBufferStorageBuffer, &[set, binding, self.options.printf_buffer_size])
                }
                Origin::Host(HostData::Constants) => {
                    out.add_data(r::ConstantDataStorageBuffer, [set, binding], &roots[id])
                }
                _ => out.add_data(r::ProgramScopeVariablesStorageBuffer, [set, binding], &roots[id]),
            }
        }
        if self.any_demands(Demands::PRINTS) {
            for (id, format) in (0..).zip(&pool.printf_formats) {
                let sizes = format.argument_sizes.iter().copied().map(Number);
                out.add(r::PrintfInfo, [Number(id), Text(format.text.clone())].into_iter().chain(sizes));
            }
        }
        // clvk adds these up for `CL_KERNEL_LOCAL_MEM_SIZE`.
        for root in roots.list.iter().filter(|root| root.origin == Origin::Static && root.bytes.space == Space::Local) {
            if let Some(view) = root.views.first().filter(|_| self.options.clspv_layout) {
                out.add(r::WorkgroupVariableSize, [Operand::Constant(view.pointer), Number(root.bytes.size)]);
            }
        }
    }
}
