//! Carries out a dispatch through wgpu: copies its resources over, runs the WGSL, and copies them back.

use std::collections::BTreeMap;

use tephrite::spirv::reflect::{Reflection, SpecConstant};
use tephrite_run::relay::{Descriptor, Part, Slot};
use tephrite_translate::{Language, Options, translate};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingResource, BufferUsages, Features, naga};

use crate::textures;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

enum Resource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

/// By set and binding.
type Resources = BTreeMap<(u32, u32), Resource>;

impl Host {
    /// Opens lavapipe, with the optional features of WebGPU that the tests use.
    pub fn open() -> Host {
        let adapters = pollster::block_on(wgpu::Instance::default().enumerate_adapters(wgpu::Backends::VULKAN));
        let adapter = adapters.iter().find(|it| it.get_info().name.contains("llvmpipe")).expect("lavapipe is set up");
        let descriptor = wgpu::DeviceDescriptor {
            required_features: Features::SUBGROUP
                | Features::SHADER_F16
                | Features::FLOAT32_FILTERABLE
                | Features::TEXTURE_FORMAT_16BIT_NORM
                | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).expect("lavapipe has these");
        Host { device, queue }
    }

    pub fn dispatch(&self, words: &[u32], name: &str, slots: &[Slot], part: &Part) -> Result {
        if part.groups.iter().any(|&count| count > self.device.limits().max_compute_workgroups_per_dimension) {
            return Err("WebGPU has no room for so many work-groups".into());
        }
        let options = Options {
            entry_point: Some(name.into()),
            constants: constants(&tephrite::spirv::reflect(words)?, part),
            image_format: textures::storage_format(slots)?,
            ..Options::default()
        };
        let text = translate(words, Language::Wgsl, &options)?;
        let resources = self.upload(slots, &part.push_constants)?;
        let errors = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let submitted = self.submit(&text, &resources, part.groups);
        pollster::block_on(errors.pop()).map_or(submitted, |error| Err(error.to_string().into()))?;
        slots.iter().try_for_each(|slot| self.download(&slot.descriptor, &resources[&(slot.set, slot.binding)]))
    }

    fn upload(&self, slots: &[Slot], push_constants: &[u8]) -> Result<Resources> {
        let (mut resources, mut samplers, mut seen) = (Resources::new(), Vec::new(), Vec::new());
        for slot in slots {
            let resource = match &slot.descriptor {
                Descriptor::StorageBuffer(buffer) if seen.contains(&buffer) => {
                    return Err("WebGPU has no aliased bindings".into());
                }
                Descriptor::StorageBuffer(buffer) => {
                    seen.push(buffer);
                    self.buffer(buffer.read()?, 4, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
                }
                Descriptor::UniformBuffer(buffer) => self.uniforms(buffer.read()?),
                Descriptor::Sampler(sampler) => Resource::Sampler(textures::sampler(self, sampler)),
                Descriptor::Texture(image, sampler) => {
                    samplers.push((slot.set, slot.binding, Resource::Sampler(textures::sampler(self, sampler))));
                    Resource::Texture(textures::upload(self, image, false)?)
                }
                Descriptor::SampledImage(image) | Descriptor::UniformTexels(image) => {
                    Resource::Texture(textures::upload(self, image, false)?)
                }
                Descriptor::StorageImage(image) | Descriptor::StorageTexels(image) => {
                    Resource::Texture(textures::upload(self, image, true)?)
                }
            };
            resources.insert((slot.set, slot.binding), resource);
        }
        // What the translation adds takes the next free bindings.
        samplers.sort_by_key(|&(_, binding, _)| binding);
        let pushed = (!push_constants.is_empty()).then(|| (0, 0, self.uniforms(push_constants.to_vec())));
        for (set, _, resource) in samplers.into_iter().chain(pushed) {
            let last = resources.range((set, 0)..(set + 1, 0)).next_back();
            resources.insert((set, last.map_or(0, |((_, binding), _)| binding + 1)), resource);
        }
        Ok(resources)
    }

    /// WebGPU wants a buffer as long as the array that is declared for a `constant` pointer.
    fn uniforms(&self, bytes: Vec<u8>) -> Resource {
        self.buffer(bytes, 65536, BufferUsages::UNIFORM)
    }

    fn buffer(&self, mut bytes: Vec<u8>, unit: usize, usage: BufferUsages) -> Resource {
        bytes.resize(bytes.len().max(1).next_multiple_of(unit), 0);
        Resource::Buffer(self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents: &bytes, usage }))
    }

    fn submit(&self, text: &str, resources: &Resources, [x, y, z]: [u32; 3]) -> Result {
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let mut groups = BTreeMap::<u32, Vec<_>>::new();
        for naga::ResourceBinding { group, binding } in used_bindings(text)? {
            let resource = match resources.get(&(group, binding)).ok_or("the WGSL has a binding of its own")? {
                Resource::Buffer(buffer) => buffer.as_entire_binding(),
                Resource::Texture(view) => BindingResource::TextureView(view),
                Resource::Sampler(sampler) => BindingResource::Sampler(sampler),
            };
            groups.entry(group).or_default().push(wgpu::BindGroupEntry { binding, resource });
        }
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        for (index, entries) in &groups {
            let layout = &pipeline.get_bind_group_layout(*index);
            let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
            pass.set_bind_group(*index, &group, &[]);
        }
        pass.dispatch_workgroups(x, y, z);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    fn download(&self, descriptor: &Descriptor, resource: &Resource) -> Result {
        match (descriptor, resource) {
            (Descriptor::StorageBuffer(buffer), Resource::Buffer(copy)) => {
                let bytes =
                    self.read(copy.size(), &|encoder, to| encoder.copy_buffer_to_buffer(copy, 0, to, 0, None))?;
                Ok(buffer.write(0, &bytes[..buffer.len()])?)
            }
            (Descriptor::StorageImage(image) | Descriptor::StorageTexels(image), Resource::Texture(view)) => {
                textures::download(self, view.texture(), image)
            }
            _ => Ok(()),
        }
    }

    /// The bytes that `copy` puts into a buffer.
    pub fn read(&self, size: u64, copy: &dyn Fn(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Result<Vec<u8>> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |mapped| mapped.expect("the buffer can be read"));
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }
}

/// The launch's specialization constants, as the translation takes them.
fn constants(reflection: &Reflection, part: &Part) -> Vec<(String, String)> {
    let setting = |constant: &SpecConstant| {
        let bits = part.constants.get(&constant.id)?.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Some((constant.id.to_string(), reflection.default_text(&SpecConstant { default: bits, ..constant.clone() })))
    };
    reflection.spec_constants.iter().filter_map(setting).collect()
}

/// A pipeline's own layout has only the bindings that its entry point uses.
fn used_bindings(text: &str) -> Result<Vec<naga::ResourceBinding>> {
    let module = naga::front::wgsl::parse_str(text)?;
    let info = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all()).validate(&module)?;
    let used = module.global_variables.iter().filter(|&(handle, _)| !info.get_entry_point(0)[handle].is_empty());
    Ok(used.filter_map(|(_, variable)| variable.binding).collect())
}
