//! The OpenCL view of a module: the instructions of `NonSemantic.ClspvReflection` as data.

use super::{DescriptorType, Reflection, Slot};
use crate::{Id, clspv_reflection as instruction};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// Also the name of its entry point.
    pub name: String,
    /// The parameters in the source. clspv leaves unused ones out of `arguments`.
    pub argument_count: Option<u32>,
    /// A mask of `clspv_reflection::kernel_property_flags`.
    pub flags: u32,
    /// The value of `CL_KERNEL_ATTRIBUTES`.
    pub attributes: String,
    pub required_workgroup_size: Option<[u32; 3]>,
    /// In the order of the source.
    pub arguments: Vec<Argument>,
    /// What the host must tell the kernel about its image and sampler arguments.
    pub properties: Vec<ArgumentProperty>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub ordinal: u32,
    pub kind: ArgumentKind,
    pub info: ArgumentInfo,
}

/// The answers to `clGetKernelArgInfo`, as far as the module has them. Qualifiers are `CL_KERNEL_ARG_*` values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ArgumentInfo {
    pub name: String,
    pub type_name: Option<String>,
    pub address_qualifier: Option<u32>,
    pub access_qualifier: Option<u32>,
    pub type_qualifier: Option<u32>,
}

/// How an argument reaches the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// A buffer, image or sampler.
    Descriptor(DescriptorType, Slot),
    /// The bytes of an argument that is passed by value.
    Value(Place),
    /// The device address of a buffer.
    Pointer(Place),
    /// A `local` pointer. The host sets the specialization constant to the number of elements.
    Workgroup { spec_id: u32, element_size: u32 },
}

/// Bytes that the host writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The uniform or storage buffer that holds them; `None` for push constants.
    pub buffer: Option<(DescriptorType, Slot)>,
    pub offset: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArgumentProperty {
    pub ordinal: u32,
    pub property: Property,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    ImageChannelOrder,
    ImageChannelDataType,
    /// The true mask of a sampler that the host has replaced with a normalized one.
    SamplerMask,
}

/// Three 32-bit numbers that describe the range of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RangeValue {
    GlobalOffset,
    EnqueuedLocalSize,
    GlobalSize,
    RegionOffset,
    NumWorkgroups,
    RegionGroupOffset,
}

/// Something that the host supplies, or must know, for every kernel of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resource {
    /// The specialization constants of the work-group size.
    WorkgroupSize([u32; 3]),
    /// The specialization constants of the global offset.
    GlobalOffset([u32; 3]),
    /// The specialization constant of `get_work_dim`.
    WorkDim(u32),
    /// The specialization constant of `get_max_sub_group_size`.
    SubgroupMaxSize(u32),
    Range(RangeValue, Place),
    /// `mask` holds the `CLK_*` flags.
    LiteralSampler {
        slot: Slot,
        mask: u32,
    },
    /// `constant` variables. Here and below, `kind` is a `Descriptor` or a `Pointer`.
    ConstantData {
        kind: ArgumentKind,
        data: Vec<u8>,
    },
    /// `global` variables with their initial values.
    ProgramScopeVariables {
        kind: ArgumentKind,
        data: Vec<u8>,
    },
    /// A pointer among the program-scope variables that the host must set to the address of another.
    PointerRelocation {
        object_offset: u32,
        pointer_offset: u32,
        pointer_size: u32,
    },
    PrintfBuffer {
        kind: ArgumentKind,
        size: u32,
    },
    /// A format, or a string that one prints.
    PrintfInfo {
        id: u32,
        format: String,
        argument_sizes: Vec<u32>,
    },
    /// The bytes of a `Workgroup` variable.
    WorkgroupVariableSize {
        variable: Id,
        size: u32,
    },
}

impl Resource {
    pub fn name(&self) -> &'static str {
        match self {
            Self::WorkgroupSize(_) => "workgroup_size",
            Self::GlobalOffset(_) => "global_offset",
            Self::WorkDim(_) => "work_dim",
            Self::SubgroupMaxSize(_) => "subgroup_max_size",
            Self::Range(value, _) => value.name(),
            Self::LiteralSampler { .. } => "literal_sampler",
            Self::ConstantData { .. } => "constant_data",
            Self::ProgramScopeVariables { .. } => "program_scope_variables",
            Self::PointerRelocation { .. } => "pointer_relocation",
            Self::PrintfBuffer { .. } => "printf_buffer",
            Self::PrintfInfo { .. } => "printf_info",
            Self::WorkgroupVariableSize { .. } => "workgroup_variable_size",
        }
    }
}

impl RangeValue {
    pub fn name(self) -> &'static str {
        match self {
            Self::GlobalOffset => "global_offset",
            Self::EnqueuedLocalSize => "enqueued_local_size",
            Self::GlobalSize => "global_size",
            Self::RegionOffset => "region_offset",
            Self::NumWorkgroups => "num_workgroups",
            Self::RegionGroupOffset => "region_group_offset",
        }
    }
}

impl Property {
    pub fn name(self) -> &'static str {
        match self {
            Self::ImageChannelOrder => "image_channel_order",
            Self::ImageChannelDataType => "image_channel_data_type",
            Self::SamplerMask => "sampler_mask",
        }
    }
}

/// One instruction. Those that belong to a kernel hold its index among the `Kernel` records.
pub(super) enum Record {
    Kernel(Kernel),
    Argument(usize, Argument),
    Property(usize, ArgumentProperty),
    RequiredWorkgroupSize(usize, [u32; 3]),
    Resource(Resource),
}

pub(super) fn collect(records: Vec<Record>, reflection: &mut Reflection) {
    let kernels = &mut reflection.kernels;
    for record in records {
        match record {
            Record::Kernel(kernel) => kernels.push(kernel),
            Record::Argument(kernel, argument) => kernels[kernel].arguments.push(argument),
            Record::Property(kernel, property) => kernels[kernel].properties.push(property),
            Record::RequiredWorkgroupSize(kernel, size) => kernels[kernel].required_workgroup_size = Some(size),
            Record::Resource(resource) => reflection.resources.push(resource),
        }
    }
    for (index, kernel) in kernels.iter_mut().enumerate() {
        reflection.kernel_indexes.entry(kernel.name.clone()).or_insert(index);
        kernel.arguments.sort_by_key(|argument| argument.ordinal);
    }
}

/// Resolves the ids that reflection instructions take.
#[derive(Default)]
pub(super) struct RecordReader {
    pub strings: FxHashMap<Id, String>,
    pub numbers: FxHashMap<Id, u32>,
    pub records: Vec<Record>,
    kernels: FxHashMap<Id, usize>,
    infos: FxHashMap<Id, ArgumentInfo>,
}

type Read<T> = Result<T, String>;

/// The operands of one instruction, taken from left to right.
struct Operands<'a> {
    reader: &'a RecordReader,
    ids: &'a [Id],
}

impl Operands<'_> {
    fn id(&mut self) -> Read<Id> {
        self.ids.split_off_first().copied().ok_or_else(|| "an operand is missing".into())
    }

    fn look_up<T: Clone>(&mut self, table: &FxHashMap<Id, T>, what: &str) -> Read<T> {
        let id = self.id()?;
        table.get(&id).cloned().ok_or_else(|| format!("%{id} is not {what}"))
    }

    fn optional<T>(&mut self, read: fn(&mut Self) -> Read<T>) -> Read<Option<T>> {
        if self.ids.is_empty() { Ok(None) } else { read(self).map(Some) }
    }

    fn number(&mut self) -> Read<u32> {
        self.look_up(&self.reader.numbers, "a 32-bit integer constant")
    }

    fn string(&mut self) -> Read<String> {
        self.look_up(&self.reader.strings, "an OpString")
    }

    fn kernel(&mut self) -> Read<usize> {
        self.look_up(&self.reader.kernels, "a Kernel")
    }

    fn info(&mut self) -> Read<ArgumentInfo> {
        self.look_up(&self.reader.infos, "an ArgumentInfo")
    }

    fn triple(&mut self) -> Read<[u32; 3]> {
        Ok([self.number()?, self.number()?, self.number()?])
    }

    fn slot(&mut self) -> Read<Slot> {
        Ok(Slot { set: self.number()?, binding: self.number()? })
    }

    fn place(&mut self, buffer: Option<DescriptorType>) -> Read<Place> {
        let buffer = buffer.map(|descriptor_type| self.slot().map(|slot| (descriptor_type, slot))).transpose()?;
        Ok(Place { buffer, offset: self.number()?, size: self.number()? })
    }

    fn data(&mut self) -> Read<Vec<u8>> {
        let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok().filter(|pair| pair.len() == 2)?, 16).ok();
        let bytes: Option<_> = self.string()?.as_bytes().chunks(2).map(byte).collect();
        bytes.ok_or_else(|| "the data is not pairs of hexadecimal digits".into())
    }

    /// The operands that say how an argument or a module's buffer reaches the kernel.
    fn kind(&mut self, number: u32) -> Read<ArgumentKind> {
        use DescriptorType::*;
        let descriptor_type = match number {
            instruction::ArgumentUniform | instruction::ConstantDataUniform => UniformBuffer,
            instruction::ArgumentSampledImage => SampledImage,
            instruction::ArgumentStorageImage => StorageImage,
            instruction::ArgumentSampler => Sampler,
            instruction::ArgumentStorageTexelBuffer => StorageTexelBuffer,
            instruction::ArgumentUniformTexelBuffer => UniformTexelBuffer,
            instruction::ArgumentPodStorageBuffer => return self.place(Some(StorageBuffer)).map(ArgumentKind::Value),
            instruction::ArgumentPodUniform => return self.place(Some(UniformBuffer)).map(ArgumentKind::Value),
            instruction::ArgumentPodPushConstant => return self.place(None).map(ArgumentKind::Value),
            instruction::ArgumentPointerUniform => return self.place(Some(UniformBuffer)).map(ArgumentKind::Pointer),
            instruction::ArgumentPointerPushConstant
            | instruction::ConstantDataPointerPushConstant
            | instruction::ProgramScopeVariablePointerPushConstant
            | instruction::PrintfBufferPointerPushConstant => return self.place(None).map(ArgumentKind::Pointer),
            instruction::ArgumentWorkgroup => {
                return Ok(ArgumentKind::Workgroup { spec_id: self.number()?, element_size: self.number()? });
            }
            _ => StorageBuffer,
        };
        Ok(ArgumentKind::Descriptor(descriptor_type, self.slot()?))
    }

    fn property(&mut self, property: Property, buffer: Option<DescriptorType>) -> Read<Record> {
        let kernel = self.kernel()?;
        Ok(Record::Property(kernel, ArgumentProperty { ordinal: self.number()?, property, place: self.place(buffer)? }))
    }

    fn resource(&mut self, number: u32) -> Read<Option<Resource>> {
        let mut range = |value| self.place(None).map(|place| Resource::Range(value, place));
        Ok(Some(match number {
            instruction::PushConstantGlobalOffset => range(RangeValue::GlobalOffset)?,
            instruction::PushConstantEnqueuedLocalSize => range(RangeValue::EnqueuedLocalSize)?,
            instruction::PushConstantGlobalSize => range(RangeValue::GlobalSize)?,
            instruction::PushConstantRegionOffset => range(RangeValue::RegionOffset)?,
            instruction::PushConstantNumWorkgroups => range(RangeValue::NumWorkgroups)?,
            instruction::PushConstantRegionGroupOffset => range(RangeValue::RegionGroupOffset)?,
            instruction::SpecConstantWorkgroupSize => Resource::WorkgroupSize(self.triple()?),
            instruction::SpecConstantGlobalOffset => Resource::GlobalOffset(self.triple()?),
            instruction::SpecConstantWorkDim => Resource::WorkDim(self.number()?),
            instruction::SpecConstantSubgroupMaxSize => Resource::SubgroupMaxSize(self.number()?),
            instruction::LiteralSampler => Resource::LiteralSampler { slot: self.slot()?, mask: self.number()? },
            instruction::ConstantDataStorageBuffer
            | instruction::ConstantDataUniform
            | instruction::ConstantDataPointerPushConstant => {
                Resource::ConstantData { kind: self.kind(number)?, data: self.data()? }
            }
            instruction::ProgramScopeVariablesStorageBuffer | instruction::ProgramScopeVariablePointerPushConstant => {
                Resource::ProgramScopeVariables { kind: self.kind(number)?, data: self.data()? }
            }
            instruction::ProgramScopeVariablePointerRelocation => {
                let [object_offset, pointer_offset, pointer_size] = self.triple()?;
                Resource::PointerRelocation { object_offset, pointer_offset, pointer_size }
            }
            instruction::PrintfBufferStorageBuffer | instruction::PrintfBufferPointerPushConstant => {
                Resource::PrintfBuffer { kind: self.kind(number)?, size: self.number()? }
            }
            instruction::PrintfInfo => Resource::PrintfInfo {
                id: self.number()?,
                format: self.string()?,
                argument_sizes: (0..self.ids.len()).map(|_| self.number()).collect::<Read<_>>()?,
            },
            instruction::WorkgroupVariableSize => {
                Resource::WorkgroupVariableSize { variable: self.id()?, size: self.number()? }
            }
            _ => return Ok(None),
        }))
    }
}

impl RecordReader {
    /// Reads one instruction of the set. Those of later versions are ignored.
    pub fn read(&mut self, result: Id, number: u32, ids: &[Id]) -> Read<()> {
        let mut operands = Operands { reader: self, ids };
        let uniform = Some(DescriptorType::UniformBuffer);
        let record = match number {
            instruction::Kernel => {
                let _function = operands.id()?;
                let kernel = Kernel {
                    name: operands.string()?,
                    argument_count: operands.optional(Operands::number)?,
                    flags: operands.optional(Operands::number)?.unwrap_or(0),
                    attributes: operands.optional(Operands::string)?.unwrap_or_default(),
                    ..Kernel::default()
                };
                self.kernels.insert(result, self.kernels.len());
                Record::Kernel(kernel)
            }
            instruction::ArgumentInfo => {
                let info = ArgumentInfo {
                    name: operands.string()?,
                    type_name: operands.optional(Operands::string)?,
                    address_qualifier: operands.optional(Operands::number)?,
                    access_qualifier: operands.optional(Operands::number)?,
                    type_qualifier: operands.optional(Operands::number)?,
                };
                self.infos.insert(result, info);
                return Ok(());
            }
            instruction::ArgumentStorageBuffer..=instruction::ArgumentWorkgroup
            | instruction::ArgumentPointerPushConstant
            | instruction::ArgumentPointerUniform
            | instruction::ArgumentStorageTexelBuffer
            | instruction::ArgumentUniformTexelBuffer => {
                let (kernel, ordinal, kind) = (operands.kernel()?, operands.number()?, operands.kind(number)?);
                let info = operands.optional(Operands::info)?.unwrap_or_default();
                Record::Argument(kernel, Argument { ordinal, kind, info })
            }
            instruction::PropertyRequiredWorkgroupSize => {
                Record::RequiredWorkgroupSize(operands.kernel()?, operands.triple()?)
            }
            instruction::ImageArgumentInfoChannelOrderPushConstant => {
                operands.property(Property::ImageChannelOrder, None)?
            }
            instruction::ImageArgumentInfoChannelOrderUniform => {
                operands.property(Property::ImageChannelOrder, uniform)?
            }
            instruction::ImageArgumentInfoChannelDataTypePushConstant => {
                operands.property(Property::ImageChannelDataType, None)?
            }
            instruction::ImageArgumentInfoChannelDataTypeUniform => {
                operands.property(Property::ImageChannelDataType, uniform)?
            }
            instruction::NormalizedSamplerMaskPushConstant => operands.property(Property::SamplerMask, None)?,
            _ => match operands.resource(number)? {
                Some(resource) => Record::Resource(resource),
                None => return Ok(()),
            },
        };
        self.records.push(record);
        Ok(())
    }
}
