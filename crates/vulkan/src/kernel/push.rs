//! Lays out by-value arguments, and what else the host pushes.
//!
//! Each kernel has its own block. What belongs to the module has one offset for all kernels: after the largest
//! kernel's arguments, so that those start at 0, or as clspv has it, before them.

use tephrite_ir::{
    Builder, Decoration, Error, Flags, Global, GlobalId, GlobalKind, Member, Op, ParameterKind, Query, StructType,
    Type, Value,
};
use tephrite_spirv::{clspv_reflection, decoration, storage_class};

use super::{Interface, Kernel};
use crate::pointers::{Demands, HostData, Roots, Usage};
use crate::{ByValue, Feature, Options};

/// In clspv's order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ModuleConstant {
    GlobalOffset,
    EnqueuedLocalSize,
    GlobalSize,
    RegionOffset,
    GroupCount,
    RegionGroupOffset,
    ConstantsAddress,
    PrintfAddress,
}

/// Each constant with its name, its size and its reflection instruction.
pub(super) const MODULE_CONSTANTS: [(ModuleConstant, &str, u32, u32); 8] = [
    (ModuleConstant::GlobalOffset, "global_offset", 12, clspv_reflection::PushConstantGlobalOffset),
    (ModuleConstant::EnqueuedLocalSize, "enqueued_local_size", 12, clspv_reflection::PushConstantEnqueuedLocalSize),
    (ModuleConstant::GlobalSize, "global_size", 12, clspv_reflection::PushConstantGlobalSize),
    (ModuleConstant::RegionOffset, "region_offset", 12, clspv_reflection::PushConstantRegionOffset),
    (ModuleConstant::GroupCount, "num_workgroups", 12, clspv_reflection::PushConstantNumWorkgroups),
    (ModuleConstant::RegionGroupOffset, "region_group_offset", 12, clspv_reflection::PushConstantRegionGroupOffset),
    (ModuleConstant::ConstantsAddress, "constants", 8, clspv_reflection::ConstantDataPointerPushConstant),
    (ModuleConstant::PrintfAddress, "printf", 8, clspv_reflection::PrintfBufferPointerPushConstant),
];

/// What a kernel can ask of an image or sampler argument, with the usage that says so and its reflection instruction.
pub(super) const METADATA: [(Query, u16, u32); 3] = [
    (Query::ChannelOrder, Usage::CHANNEL_ORDER, clspv_reflection::ImageArgumentInfoChannelOrderPushConstant),
    (Query::ChannelType, Usage::CHANNEL_TYPE, clspv_reflection::ImageArgumentInfoChannelDataTypePushConstant),
    (Query::SamplerMask, Usage::SAMPLER_MASK, clspv_reflection::NormalizedSamplerMaskPushConstant),
];

/// The offset of each module constant that some kernel needs.
pub(super) type ModuleConstants = [Option<u32>; MODULE_CONSTANTS.len()];

/// A by-value argument.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    /// An index into [`Values::blocks`].
    pub block: usize,
    pub offset: u32,
    pub size: u32,
    /// Its own type if it is one member, else words.
    cell: Type,
}

pub(super) struct Block {
    pub class: u32,
    /// In the order of their offsets.
    members: Vec<(u32, Type, String)>,
    pub variable: Option<GlobalId>,
}

/// Where a kernel's values are.
#[derive(Default)]
pub(super) struct Values {
    /// The push constants, then any buffers.
    pub blocks: Vec<Block>,
    /// For each parameter.
    pub placed: Vec<Option<Placed>>,
    /// A parameter, what is asked of it, and the offset of the answer.
    pub metadata: Vec<(usize, Query, u32)>,
}

impl Block {
    fn new(class: u32) -> Self {
        Self { class, members: Vec::new(), variable: None }
    }

    /// Adds the words that cover some bytes, unless they are there.
    fn add_words(&mut self, offset: u32, size: u32, name: &str) {
        for word in (offset / 4..(offset + size).div_ceil(4)).map(|word| 4 * word) {
            if self.members.last().is_none_or(|last| last.0 != word) {
                let name = if word <= offset { name.into() } else { format!("{name}+{}", word - offset) };
                self.members.push((word, Type::U32, name));
            }
        }
    }

    fn declare(&mut self, b: &mut Builder, kernel_name: &str, location: tephrite_ir::Location) {
        self.members.sort_by_key(|member| member.0);
        let members = self.members.iter_mut().map(|(offset, ty, name)| Member {
            name: std::mem::take(name),
            ty: *ty,
            decorations: vec![Decoration::new(decoration::Offset, &[*offset])],
        });
        let decorations = vec![Decoration::new(decoration::Block, &[])];
        let ty = b.struct_type(StructType { name: String::new(), members: members.collect(), decorations });
        let name =
            format!("{kernel_name}:::{}", if self.class == storage_class::PushConstant { "push" } else { "values" });
        let kind = GlobalKind::Typed { class: self.class, ty, initializer: None, decorations: Vec::new() };
        self.variable = Some(b.add_global(Global { name, location, kind }));
    }

    /// A pointer to the member that holds an offset.
    fn member(&self, b: &mut Builder, offset: u32) -> Value {
        let index = self.members.partition_point(|member| member.0 <= offset) - 1;
        let path = [b.global_pointer(self.variable.expect("the block has members")), b.u32(index as u32)];
        let ty = b.pointer_type(self.class, self.members[index].1);
        b.emit(Op::Access, ty, &path)
    }

    fn word(&self, b: &mut Builder, offset: u32) -> Value {
        let pointer = self.member(b, offset);
        b.emit_with(Op::Load, Type::U32, 0, Flags::INVARIANT, &[pointer])
    }
}

impl Kernel {
    /// The position, size, alignment and type of each by-value argument.
    fn by_value(&self, options: &Options) -> impl Iterator<Item = (usize, u32, u32, Type)> {
        let kinds = self.parameters.iter().map(|parameter| &parameter.kind).zip(&self.types).enumerate();
        let values = kinds.filter_map(|(index, (kind, &ty))| match *kind {
            ParameterKind::Value { size, align } => Some((index, size, align, ty)),
            ParameterKind::Buffer { .. } if options.physical_addressing => Some((index, 8, 8, Type::U64)),
            _ => None,
        });
        values.map(|(index, size, align, ty)| (index, size, if options.packed_values { 4 } else { align }, ty))
    }

    /// Where the by-value arguments end, if they start at an offset.
    fn values_end(&self, options: &Options, start: u32) -> u32 {
        let ends = self
            .by_value(options)
            .fold(start, |end, (_, size, align, _)| end.next_multiple_of(align).saturating_add(size).min(1 << 30));
        ends.next_multiple_of(4)
    }

    fn place_values(&mut self, options: &Options, class: u32, start: u32) {
        self.values.placed = vec![None; self.parameters.len()];
        let mut end = if class == storage_class::PushConstant { start } else { 0 };
        for (index, size, align, ty) in self.by_value(options).collect::<Vec<_>>() {
            if class != storage_class::PushConstant && (self.values.blocks.len() == 1 || options.separate_values) {
                self.values.blocks.push(Block::new(class));
                end = 0;
            }
            let (offset, name) = (end.next_multiple_of(align), &self.parameters[index].name);
            let is_native = match ty.scalar() {
                Type::U64 => options.target.has(Feature::Int64),
                scalar => scalar.bits() >= 32,
            };
            let is_member = is_native && ty.lanes() <= 4 && offset % size == 0;
            let block = self.values.blocks.last_mut().expect("there is a block");
            match is_member {
                true => block.members.push((offset, ty, name.clone())),
                false => block.add_words(offset, size, name),
            }
            end = offset + size;
            let (block, cell) = (self.values.blocks.len() - 1, if is_member { ty } else { Type::U32 });
            self.values.placed[index] =
                Some(Placed { block, offset, size: if ty.lanes() == 3 { size / 4 * 3 } else { size }, cell });
        }
    }
}

impl Interface {
    fn needs(&self, kernel: &Kernel, constant: ModuleConstant) -> bool {
        match constant {
            ModuleConstant::ConstantsAddress => {
                self.is_addressed(HostData::Constants) && kernel.demands.includes(Demands::HOST_CONSTANTS)
            }
            ModuleConstant::PrintfAddress => {
                self.is_addressed(HostData::Printf) && kernel.demands.includes(Demands::PRINTS)
            }
            _ => Query::ALL.iter().any(|&query| {
                kernel.demands.includes(Demands::query(query)) && self.pushed_for(query) == Some(constant)
            }),
        }
    }

    /// Whether the host passes a buffer of the module by its device address.
    pub fn is_addressed(&self, data: HostData) -> bool {
        self.options.physical_addressing && self.options.clspv_layout && data != HostData::Variables
    }

    pub(super) fn plan_push_constants(&mut self, b: &mut Builder, roots: &Roots) -> Result<(), Error> {
        let mut module_size = 0;
        for (constant, _, size, _) in MODULE_CONSTANTS {
            if self.kernels().any(|(_, kernel)| self.needs(kernel, constant)) {
                self.module_constants[constant as usize] = Some(module_size);
                module_size += if self.options.clspv_layout { size.next_power_of_two() } else { size };
            }
        }
        let options = &self.options;
        let (own_start, reserved) = if options.clspv_layout { (module_size, 0) } else { (0, module_size) };
        let mut largest = 0;
        for kernel in self.kernels.iter_mut().flatten() {
            largest = largest.max(plan_kernel(kernel, roots, options, own_start, reserved)?);
        }
        if !options.clspv_layout {
            self.module_constants.iter_mut().flatten().for_each(|offset| *offset += largest);
        }

        for entry in 0..self.kernels.len() {
            let Some(mut kernel) = self.kernels[entry].take() else { continue };
            for (constant, name, size, _) in MODULE_CONSTANTS {
                if let Some(offset) = self.module_constants[constant as usize].filter(|_| self.needs(&kernel, constant))
                {
                    kernel.values.blocks[0].add_words(offset, size, name);
                }
            }
            if !kernel.values.blocks[0].members.is_empty() && !self.options.target.has(Feature::PushConstants) {
                let message =
                    "this kernel's range or image queries need the feature `push-constants`, which the target lacks";
                return Err(Error::new(kernel.location, message));
            }
            for block in kernel.values.blocks.iter_mut().filter(|block| !block.members.is_empty()) {
                block.declare(b, &kernel.name, kernel.location);
            }
            self.kernels[entry] = Some(kernel);
        }
        Ok(())
    }

    fn placed(&self, entry: usize, index: usize) -> Option<Placed> {
        self.kernel(entry).values.placed[index]
    }

    /// Whether an argument arrives in a block, rather than by a descriptor of its own.
    pub fn is_by_value(&self, entry: usize, index: usize) -> bool {
        self.placed(entry, index).is_some()
    }

    /// The type in which a by-value argument, or a stage's input or output, is loaded and stored.
    pub fn cell(&self, entry: usize, index: usize) -> Type {
        match self.parameter(entry, index).kind {
            ParameterKind::Stage { element, .. } => element,
            _ => self.placed(entry, index).map_or(Type::U32, |placed| placed.cell),
        }
    }

    /// How far into its first word a by-value argument starts.
    pub fn misalignment(&self, entry: usize, index: usize) -> u32 {
        self.placed(entry, index).map_or(0, |placed| placed.offset % 4)
    }

    /// A pointer to the cell of a by-value argument at an offset from its first word.
    pub fn value_pointer(&self, b: &mut Builder, entry: usize, index: usize, offset: u32) -> Value {
        let placed = self.placed(entry, index).expect("it is passed by value");
        self.kernel(entry).values.blocks[placed.block].member(b, placed.offset / 4 * 4 + offset)
    }

    pub fn metadata(&self, b: &mut Builder, entry: usize, index: usize, query: Query) -> Value {
        let values = &self.kernel(entry).values;
        let found = values.metadata.iter().find(|found| (found.0, found.1) == (index, query));
        found.map_or(Value::ZERO, |found| values.blocks[0].word(b, found.2))
    }

    pub(super) fn module_word(&self, b: &mut Builder, entry: usize, constant: ModuleConstant, word: u32) -> Value {
        let offset = self.module_constants[constant as usize].expect("it is planned");
        self.kernel(entry).values.blocks[0].word(b, offset + 4 * word)
    }

    pub fn host_address(&self, b: &mut Builder, entry: usize, data: HostData) -> Value {
        let constant =
            if data == HostData::Printf { ModuleConstant::PrintfAddress } else { ModuleConstant::ConstantsAddress };
        let halves = [0, 1].map(|word| self.module_word(b, entry, constant, word));
        let pair = b.vector(&halves);
        b.bitcast(Type::U64, pair)
    }
}

/// Places a kernel's own values from `start` on, leaving `reserved` bytes free, and gives where its pushed ones end.
fn plan_kernel(kernel: &mut Kernel, roots: &Roots, options: &Options, start: u32, reserved: u32) -> Result<u32, Error> {
    let mut asked = Vec::new();
    for index in 0..kernel.parameters.len() {
        let usage = kernel.root(roots, index).usage;
        asked.extend(METADATA.iter().filter(|row| usage.has(row.1)).map(|row| (index, row.0)));
    }
    let (limit, others) = (options.max_push_constant_size, 4 * asked.len() as u32 + reserved);
    let fits = kernel.values_end(options, start) + others <= limit;
    let can_push = fits && options.target.has(Feature::PushConstants) && !options.separate_values;
    let class = match options.by_value {
        ByValue::PushConstants => storage_class::PushConstant,
        ByValue::Automatic if can_push => storage_class::PushConstant,
        ByValue::Automatic if kernel.values_end(options, 0) <= options.max_uniform_size => storage_class::Uniform,
        ByValue::UniformBuffer => storage_class::Uniform,
        _ => storage_class::StorageBuffer,
    };
    let mut end = if class == storage_class::PushConstant { kernel.values_end(options, start) } else { start };
    if end + others > limit {
        let message =
            format!("`{}` needs {} bytes of push constants, but the limit is {limit}", kernel.name, end + others);
        return Err(Error::new(kernel.location, message));
    }
    if kernel.values_end(options, 0) > MAX_VALUE_BYTES {
        let message = format!("the by-value arguments of `{}` pass the limit of {MAX_VALUE_BYTES} bytes", kernel.name);
        return Err(Error::new(kernel.location, message));
    }
    kernel.values.blocks.push(Block::new(storage_class::PushConstant));
    kernel.place_values(options, class, start);
    for (index, query) in asked {
        kernel.values.blocks[0].add_words(end, 4, &format!("{}::{query:?}", kernel.parameters[index].name));
        kernel.values.metadata.push((index, query, end));
        end += 4;
    }
    Ok(end)
}

/// A block has a member for each word, and SPIR-V allows 16,383.
const MAX_VALUE_BYTES: u32 = 4 * 16_383;
