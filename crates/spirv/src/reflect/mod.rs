//! What a host must know to use a module.
//!
//! [`reflect`] describes any Vulkan module from its declarations: stages, variables with their bindings and
//! locations, block layouts and specialization constants. Where the module has `NonSemantic.ClspvReflection`, it
//! also gives the OpenCL view of it: [`Kernel`]s with their arguments, and the module's [`Resource`]s.
//!
//! Numbers such as storage classes and decorations are the constants at the root of this crate.

mod constants;
mod descriptor_map;
mod json;
mod kernels;
mod scan;
mod table;
mod types;

pub use constants::{Constant, SpecConstant};
pub use descriptor_map::descriptor_map;
pub use kernels::{
    Argument, ArgumentInfo, ArgumentKind, ArgumentProperty, Kernel, Place, Property, RangeValue, Resource,
};
pub use types::{ArrayLength, Image, Member, Struct, Type, TypeId};

use crate::{BinaryError, Version, decoration, dim, storage_class};

/// Describes a module. Instructions that the grammar does not have are skipped.
pub fn reflect(module: &[u32]) -> Result<Reflection, BinaryError> {
    let (mut reflection, records) = scan::scan(module)?;
    kernels::collect(records, &mut reflection);
    Ok(reflection)
}

/// The interface of a module. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Reflection {
    pub version: Version,
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    pub entry_points: Vec<EntryPoint>,
    /// Every variable outside functions that is not `Private`, used or not.
    pub variables: Vec<Variable>,
    pub spec_constants: Vec<SpecConstant>,
    pub kernels: Vec<Kernel>,
    /// What the kernels need besides their arguments.
    pub resources: Vec<Resource>,
    /// For each name, the first of the `kernels` that has it.
    kernel_indexes: rustc_hash::FxHashMap<String, usize>,
    types: Vec<types::SizedType>,
    /// Each scalar constant with its width.
    constants: rustc_hash::FxHashMap<crate::Id, (Constant, u32)>,
}

/// A kernel or shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    pub name: String,
    pub execution_model: u32,
    pub modes: Vec<ExecutionMode>,
    /// From the `WorkgroupSize` built-in if the module has it, else from the entry point's mode.
    pub workgroup_size: Option<[Constant; 3]>,
    /// Indexes into [`Reflection::variables`], ascending: those that it lists, uses or reaches through calls.
    pub variables: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExecutionMode {
    pub mode: u32,
    /// Literals, or the default values of the constants that the mode names.
    pub operands: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Empty if the module gives none.
    pub name: String,
    pub storage_class: u32,
    /// The type of its contents.
    pub ty: TypeId,
    pub decorations: Decorations,
}

/// Decorations in ascending order, each with its first operand if that is a number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decorations(pub Vec<(u32, Option<u32>)>);

impl Decorations {
    pub fn has(&self, decoration: u32) -> bool {
        self.0.iter().any(|&(other, _)| other == decoration)
    }

    /// The operand of a decoration such as `Location` or `BuiltIn`.
    pub fn get(&self, decoration: u32) -> Option<u32> {
        self.0.iter().find(|&&(other, _)| other == decoration)?.1
    }
}

/// A descriptor set and a binding within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
}

/// The kinds of descriptor, with the values of `VkDescriptorType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(i32)]
pub enum DescriptorType {
    Sampler = 0,
    CombinedImageSampler = 1,
    SampledImage = 2,
    StorageImage = 3,
    UniformTexelBuffer = 4,
    StorageTexelBuffer = 5,
    UniformBuffer = 6,
    StorageBuffer = 7,
    InputAttachment = 10,
    AccelerationStructure = 1_000_150_000,
    Tensor = 1_000_460_000,
}

impl DescriptorType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sampler => "sampler",
            Self::CombinedImageSampler => "combined image sampler",
            Self::SampledImage => "sampled image",
            Self::StorageImage => "storage image",
            Self::UniformTexelBuffer => "uniform texel buffer",
            Self::StorageTexelBuffer => "storage texel buffer",
            Self::UniformBuffer => "uniform buffer",
            Self::StorageBuffer => "storage buffer",
            Self::InputAttachment => "input attachment",
            Self::AccelerationStructure => "acceleration structure",
            Self::Tensor => "tensor",
        }
    }
}

/// A variable that the host supplies through a descriptor set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding<'a> {
    pub slot: Slot,
    pub descriptor_type: DescriptorType,
    /// The number of descriptors; `None` if the host chooses it.
    pub count: Option<u64>,
    /// The type behind one descriptor: a block, an image and so on.
    pub element: TypeId,
    pub variable: &'a Variable,
}

impl Reflection {
    pub fn entry_point(&self, name: &str) -> Option<&EntryPoint> {
        self.entry_points.iter().find(|entry_point| entry_point.name == name)
    }

    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        // The list is public, and may have changed.
        let listed = self.kernel_indexes.get(name).and_then(|&index| self.kernels.get(index));
        listed.into_iter().chain(&self.kernels).find(|kernel| kernel.name == name)
    }

    pub fn variables_of<'a>(&'a self, entry_point: &'a EntryPoint) -> impl Iterator<Item = &'a Variable> {
        entry_point.variables.iter().map(|&index| &self.variables[index])
    }

    /// An entry point's variables of one storage class, such as its inputs or its push constants.
    pub fn variables_in<'a>(&'a self, entry_point: &'a EntryPoint, class: u32) -> impl Iterator<Item = &'a Variable> {
        self.variables_of(entry_point).filter(move |variable| variable.storage_class == class)
    }

    /// An entry point's descriptors, by set and binding. Of variables that share a binding, the first stands for all.
    pub fn bindings<'a>(&'a self, entry_point: &'a EntryPoint) -> Vec<Binding<'a>> {
        let mut bindings: Vec<_> =
            self.variables_of(entry_point).filter_map(|variable| self.binding(variable)).collect();
        bindings.sort_by_key(|binding| binding.slot);
        bindings.dedup_by_key(|binding| binding.slot);
        bindings
    }

    /// The bytes of push constants that an entry point needs, from offset 0.
    pub fn push_constant_size(&self, entry_point: &EntryPoint) -> u64 {
        let blocks = self.variables_in(entry_point, storage_class::PushConstant);
        blocks.map(|block| self.size_of(block.ty)).max().unwrap_or(0)
    }

    /// How a variable is bound, if it is a descriptor.
    pub fn binding<'a>(&self, variable: &'a Variable) -> Option<Binding<'a>> {
        let binding = variable.decorations.get(decoration::Binding)?;
        let slot = Slot { set: variable.decorations.get(decoration::DescriptorSet).unwrap_or(0), binding };
        let (element, lengths) = self.strip_arrays(variable.ty);
        let count = lengths.iter().try_fold(1u64, |count, length| count.checked_mul(length.elements()?));
        let descriptor_type = match (variable.storage_class, &self[element]) {
            (storage_class::StorageBuffer, _) => DescriptorType::StorageBuffer,
            (storage_class::Uniform, Type::Struct(block)) if block.decorations.has(decoration::BufferBlock) => {
                DescriptorType::StorageBuffer
            }
            (storage_class::Uniform, _) => DescriptorType::UniformBuffer,
            (_, Type::Sampler) => DescriptorType::Sampler,
            (_, Type::AccelerationStructure) => DescriptorType::AccelerationStructure,
            (_, Type::Other(crate::op::TypeTensorARM)) => DescriptorType::Tensor,
            (_, Type::SampledImage(image)) if image.dim != dim::Buffer => DescriptorType::CombinedImageSampler,
            (_, Type::Image(image) | Type::SampledImage(image)) => match (image.dim, image.storage) {
                (dim::SubpassData, _) => DescriptorType::InputAttachment,
                (dim::Buffer, true) => DescriptorType::StorageTexelBuffer,
                (dim::Buffer, false) => DescriptorType::UniformTexelBuffer,
                (_, true) => DescriptorType::StorageImage,
                (_, false) => DescriptorType::SampledImage,
            },
            _ => return None,
        };
        Some(Binding { slot, descriptor_type, count, element, variable })
    }
}
