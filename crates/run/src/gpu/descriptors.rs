//! What compute and graphics pipelines share: shader code, specialization, layouts and descriptor sets.

use std::collections::BTreeMap;
use std::ffi::CString;

use ash::vk;

use super::device::Owned;
use super::{Buffer, Device, Image, Sampler};
use crate::error::{Doing, Error, Result, fail};

/// A resource in the role that a shader gives it.
#[derive(Clone)]
#[allow(missing_docs)]
pub enum Descriptor {
    StorageBuffer(Buffer),
    UniformBuffer(Buffer),
    SampledImage(Image),
    StorageImage(Image),
    UniformTexels(Image),
    StorageTexels(Image),
    Sampler(Sampler),
    Texture(Image, Sampler),
}

/// A binding and what is bound to it. Every element of an array of descriptors gets the same resource.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
    pub count: u32,
    pub descriptor: Descriptor,
}

impl Slot {
    fn descriptor_type(&self) -> vk::DescriptorType {
        match self.descriptor {
            Descriptor::StorageBuffer(_) => vk::DescriptorType::STORAGE_BUFFER,
            Descriptor::UniformBuffer(_) => vk::DescriptorType::UNIFORM_BUFFER,
            Descriptor::SampledImage(_) => vk::DescriptorType::SAMPLED_IMAGE,
            Descriptor::StorageImage(_) => vk::DescriptorType::STORAGE_IMAGE,
            Descriptor::UniformTexels(_) => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
            Descriptor::StorageTexels(_) => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
            Descriptor::Sampler(_) => vk::DescriptorType::SAMPLER,
            Descriptor::Texture(..) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        }
    }
}

/// The bytes of specialization constants, by id.
pub type Specialization = BTreeMap<u32, Vec<u8>>;

/// A SPIR-V module that a device has been given.
pub(crate) struct Code(Owned<vk::ShaderModule>);

impl Code {
    pub fn new(device: &Device, words: &[u32]) -> Result<Code> {
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        Ok(Code(device.own(unsafe { device.raw().create_shader_module(&info, None) }.doing("load the module")?)))
    }
}

/// An entry point with its specialization constants, in the form that Vulkan points into.
pub(super) struct StageData {
    module: vk::ShaderModule,
    stage: vk::ShaderStageFlags,
    name: CString,
    entries: Vec<vk::SpecializationMapEntry>,
    bytes: Vec<u8>,
}

impl StageData {
    pub fn new(code: &Code, stage: vk::ShaderStageFlags, name: &str, constants: &Specialization) -> Result<StageData> {
        let name = CString::new(name).map_err(|_| Error::Module(format!("{name:?} cannot name an entry point")))?;
        let (mut entries, mut bytes) = (Vec::new(), Vec::new());
        for (&constant_id, value) in constants {
            bytes.resize(bytes.len().next_multiple_of(8), 0);
            entries.push(vk::SpecializationMapEntry { constant_id, offset: bytes.len() as u32, size: value.len() });
            bytes.extend(value);
        }
        Ok(StageData { module: *code.0, stage, name, entries, bytes })
    }

    pub fn specialization(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.entries).data(&self.bytes)
    }

    pub fn info<'a>(&'a self, constants: &'a vk::SpecializationInfo<'a>) -> vk::PipelineShaderStageCreateInfo<'a> {
        let info = vk::PipelineShaderStageCreateInfo::default().module(self.module).stage(self.stage);
        info.name(&self.name).specialization_info(constants)
    }
}

/// A pipeline layout with one descriptor set for each of its set numbers.
pub(super) struct Layout {
    pub raw: Owned<vk::PipelineLayout>,
    sets: Vec<vk::DescriptorSet>,
    stages: vk::ShaderStageFlags,
    _pool: Option<Owned<vk::DescriptorPool>>,
    _set_layouts: Vec<Owned<vk::DescriptorSetLayout>>,
}

impl Layout {
    pub fn new(device: &Device, stages: vk::ShaderStageFlags, slots: &[Slot], push_size: usize) -> Result<Layout> {
        check_counts(device, slots)?;
        let describe = |slot: &Slot| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(slot.binding);
            (slot.set, binding.descriptor_type(slot.descriptor_type()).descriptor_count(slot.count))
        };
        Layout::of_bindings(device, stages, &slots.iter().map(describe).collect::<Vec<_>>(), push_size)
    }

    /// Each binding comes with its set.
    pub fn of_bindings(
        device: &Device,
        stages: vk::ShaderStageFlags,
        slots: &[(u32, vk::DescriptorSetLayoutBinding<'_>)],
        push_size: usize,
    ) -> Result<Layout> {
        device.check_limit("bytes of push constants", push_size as u64, device.limits().max_push_constants_size)?;
        let set_count = slots.iter().map(|slot| u64::from(slot.0) + 1).max().unwrap_or(0);
        device.check_limit("descriptor sets", set_count, device.limits().max_bound_descriptor_sets)?;

        let (raw, action) = (device.raw(), "lay out the descriptors");
        let mut set_layouts = Vec::new();
        for set in 0..set_count as u32 {
            let bindings: Vec<_> =
                slots.iter().filter(|slot| slot.0 == set).map(|slot| slot.1.stage_flags(stages)).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            set_layouts.push(device.own(unsafe { raw.create_descriptor_set_layout(&info, None) }.doing(action)?));
        }
        let handles: Vec<_> = set_layouts.iter().map(|layout| **layout).collect();
        let push = [vk::PushConstantRange::default().stage_flags(stages).size(push_size as u32)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&handles)
            .push_constant_ranges(&push[..usize::from(push_size > 0)]);
        let layout = device.own(unsafe { raw.create_pipeline_layout(&info, None) }.doing(action)?);

        let (mut pool, mut sets) = (None, Vec::new());
        if !slots.is_empty() {
            let size = |(_, it): &(u32, vk::DescriptorSetLayoutBinding)| vk::DescriptorPoolSize {
                ty: it.descriptor_type,
                descriptor_count: it.descriptor_count,
            };
            let sizes: Vec<_> = slots.iter().map(size).collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(set_count as u32).pool_sizes(&sizes);
            let pool = pool.insert(device.own(unsafe { raw.create_descriptor_pool(&info, None) }.doing(action)?));
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(**pool).set_layouts(&handles);
            sets = unsafe { raw.allocate_descriptor_sets(&info) }.doing(action)?;
        }
        Ok(Layout { raw: layout, sets, stages, _pool: pool, _set_layouts: set_layouts })
    }

    /// Points the sets at `resources` and binds them.
    ///
    /// # Safety
    /// To be called inside [`Device::submit`], with resources made from slots like those of the layout.
    pub unsafe fn bind(&self, commands: vk::CommandBuffer, point: vk::PipelineBindPoint, resources: &Resources) {
        let writes: Vec<_> = (resources.bindings.iter())
            .map(|(slot, elements)| {
                let write = vk::WriteDescriptorSet::default().dst_set(self.sets[slot.set as usize]);
                let write = write.dst_binding(slot.binding).descriptor_type(slot.descriptor_type());
                match elements {
                    Elements::Buffers(buffers) => write.buffer_info(buffers),
                    Elements::Images(images) => write.image_info(images),
                    Elements::Texels(views) => write.texel_buffer_view(views),
                }
            })
            .collect();
        if !writes.is_empty() {
            let raw = self.raw.device.raw();
            unsafe {
                raw.update_descriptor_sets(&writes, &[]);
                raw.cmd_bind_descriptor_sets(commands, point, *self.raw, 0, &self.sets, &[]);
            }
        }
    }

    /// # Safety
    /// To be called inside [`Device::submit`], with as many bytes as the layout was made for.
    pub unsafe fn push(&self, commands: vk::CommandBuffer, bytes: &[u8]) {
        if !bytes.is_empty() {
            unsafe { self.raw.device.raw().cmd_push_constants(commands, *self.raw, self.stages, 0, bytes) };
        }
    }
}

fn check_counts(device: &Device, slots: &[Slot]) -> Result<()> {
    use vk::DescriptorType as Type;
    for (index, Slot { set, binding, .. }) in slots.iter().enumerate() {
        if slots[..index].iter().any(|earlier| (earlier.set, earlier.binding) == (*set, *binding)) {
            fail!(Module, "two resources are on binding {binding} of set {set}");
        }
    }
    let limits = device.limits();
    let textures = [Type::SAMPLED_IMAGE, Type::COMBINED_IMAGE_SAMPLER, Type::UNIFORM_TEXEL_BUFFER];
    let groups: [(_, &[Type], _); 5] = [
        ("storage buffers", &[Type::STORAGE_BUFFER], limits.max_per_stage_descriptor_storage_buffers),
        ("uniform buffers", &[Type::UNIFORM_BUFFER], limits.max_per_stage_descriptor_uniform_buffers),
        ("samplers", &[Type::SAMPLER, Type::COMBINED_IMAGE_SAMPLER], limits.max_per_stage_descriptor_samplers),
        ("read-only images", &textures, limits.max_per_stage_descriptor_sampled_images),
        (
            "writable images",
            &[Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_storage_images,
        ),
    ];
    groups.into_iter().try_for_each(|(what, types, limit)| {
        let members = slots.iter().filter(|slot| types.contains(&slot.descriptor_type()));
        device.check_limit(what, members.map(|slot| u64::from(slot.count)).sum(), limit)
    })
}

enum Elements {
    Buffers(Vec<vk::DescriptorBufferInfo>),
    Images(Vec<vk::DescriptorImageInfo>),
    Texels(Vec<vk::BufferView>),
}

/// Slots that have been checked against the device and turned into Vulkan's handles.
pub(super) struct Resources {
    bindings: Vec<(Slot, Elements)>,
    samplers: Vec<Owned<vk::Sampler>>,
}

impl Resources {
    pub fn new(device: &Device, slots: &[Slot]) -> Result<Resources> {
        let mut resources = Resources { bindings: Vec::new(), samplers: Vec::new() };
        for slot in slots {
            let elements = resources.resolve(device, &slot.descriptor, slot.count as usize)?;
            resources.bindings.push((slot.clone(), elements));
        }
        Ok(resources)
    }

    fn resolve(&mut self, device: &Device, descriptor: &Descriptor, count: usize) -> Result<Elements> {
        let buffers = |buffer: &Buffer, unit, what, limit: u32| {
            device.check_owns(buffer.device())?;
            let range = buffer.range(unit);
            device.check_limit(what, range, limit)?;
            Ok(Elements::Buffers(vec![vk::DescriptorBufferInfo { buffer: buffer.raw(), offset: 0, range }; count]))
        };
        let (image, sampler) = match descriptor {
            Descriptor::StorageBuffer(buffer) => {
                return buffers(buffer, 4, "bytes in a storage buffer", device.limits().max_storage_buffer_range);
            }
            Descriptor::UniformBuffer(buffer) => {
                return buffers(buffer, 16, "bytes in a uniform buffer", device.limits().max_uniform_buffer_range);
            }
            Descriptor::UniformTexels(image) | Descriptor::StorageTexels(image) => {
                device.check_owns(image.device())?;
                return Ok(Elements::Texels(vec![image.texel_view()?; count]));
            }
            Descriptor::StorageImage(image) => {
                image.check_ability(vk::FormatFeatureFlags::STORAGE_IMAGE, "write")?;
                (Some(image), None)
            }
            Descriptor::SampledImage(image) => (Some(image), None),
            Descriptor::Sampler(sampler) => (None, Some(sampler)),
            Descriptor::Texture(image, sampler) => {
                if sampler.linear {
                    image.check_ability(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR, "interpolate")?;
                }
                (Some(image), Some(sampler))
            }
        };
        let mut info = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        if let Some(image) = image {
            device.check_owns(image.device())?;
            info.image_view = image.view()?;
        }
        if let Some(sampler) = sampler {
            let sampler = sampler.create(device)?;
            info.sampler = *sampler;
            self.samplers.push(sampler);
        }
        Ok(Elements::Images(vec![info; count]))
    }
}
