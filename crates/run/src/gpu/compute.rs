//! Compute pipelines and their dispatch.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use super::descriptors::{Layout, Resources, StageData};
use super::device::Owned;
use super::{Code, Device, Slot, Specialization};
use crate::error::{Doing, Error, Result};

/// An entry point compiled for one set of specialization constants.
pub(crate) struct ComputePipeline {
    raw: Owned<vk::Pipeline>,
    layout: Layout,
}

/// A grid of work-groups.
pub(crate) struct Dispatch {
    pub pipeline: Arc<ComputePipeline>,
    /// As many bytes as the pipeline was made for.
    pub push_constants: Vec<u8>,
    pub groups: [u32; 3],
}

impl ComputePipeline {
    /// Compiles an entry point for later dispatches with slots of the same numbers and types.
    pub fn new(
        device: &Device,
        (code, name): (&Code, &str),
        constants: &Specialization,
        slots: &[Slot],
        push_size: usize,
    ) -> Result<Arc<ComputePipeline>> {
        let layout = Layout::new(device, vk::ShaderStageFlags::COMPUTE, slots, push_size)?;
        let pipeline = Arc::new(ComputePipeline::with_layout(device, (code, name), constants, layout)?);
        // Some drivers generate code at the first dispatch, even an empty one. That is not the kernel's time.
        device.dispatch(
            slots,
            &[Dispatch { pipeline: pipeline.clone(), push_constants: vec![0; push_size], groups: [0; 3] }],
        )?;
        Ok(pipeline)
    }

    fn with_layout(
        device: &Device,
        (code, name): (&Code, &str),
        constants: &Specialization,
        layout: Layout,
    ) -> Result<Self> {
        let stage = StageData::new(code, vk::ShaderStageFlags::COMPUTE, name, constants)?;
        let specialization = stage.specialization();
        let info = vk::ComputePipelineCreateInfo::default().stage(stage.info(&specialization)).layout(*layout.raw);
        let created = unsafe { device.raw().create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        let raw = device.own(created.map_err(|(_, code)| code).doing("compile the kernel for the device")?[0]);
        Ok(ComputePipeline { raw, layout })
    }
}

impl Device {
    /// Has the driver compile a compute entry point of a valid module, with no resources and no launch. This serves
    /// drivers that report on the code that they generate.
    pub fn compile_only(&self, words: &[u32], name: &str, constants: &Specialization) -> Result<()> {
        let reflection = tephrite_spirv::reflect(words).map_err(|cause| Error::Module(cause.to_string()))?;
        let entry_point = reflection.entry_point(name).ok_or_else(|| Error::Module(format!("there is no `{name}`")))?;
        let bindings = reflection.bindings(entry_point).into_iter().map(|it| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(it.slot.binding);
            let binding = binding.descriptor_type(vk::DescriptorType::from_raw(it.descriptor_type as i32));
            (it.slot.set, binding.descriptor_count(it.count.unwrap_or(1) as u32))
        });
        let push_size = (reflection.push_constant_size(entry_point) as usize).next_multiple_of(4);
        let layout =
            Layout::of_bindings(self, vk::ShaderStageFlags::COMPUTE, &bindings.collect::<Vec<_>>(), push_size)?;
        ComputePipeline::with_layout(self, (&Code::new(self, words)?, name), constants, layout).map(drop)
    }

    /// Runs the dispatches, in no particular order, on the same resources. Each needs a pipeline of its own or the
    /// same one as the dispatch before it.
    pub(crate) fn dispatch(&self, slots: &[Slot], dispatches: &[Dispatch]) -> Result<Duration> {
        dispatches.iter().try_for_each(|dispatch| self.check_group_count(dispatch.groups))?;
        let resources = Resources::new(self, slots)?;
        self.submit(|raw, commands| unsafe {
            let mut bound = vk::Pipeline::null();
            for Dispatch { pipeline, push_constants, groups: [x, y, z] } in dispatches {
                // Updating a set that is already bound would invalidate the command buffer.
                if std::mem::replace(&mut bound, *pipeline.raw) != *pipeline.raw {
                    raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, bound);
                    pipeline.layout.bind(commands, vk::PipelineBindPoint::COMPUTE, &resources);
                }
                pipeline.layout.push(commands, push_constants);
                raw.cmd_dispatch(commands, *x, *y, *z);
            }
        })
    }

    pub(crate) fn check_group_count(&self, groups: [u32; 3]) -> Result<()> {
        let mut sides = groups.into_iter().zip(self.limits().max_compute_work_group_count);
        sides.try_for_each(|(side, limit)| self.check_limit("work-groups in one dimension", side.into(), limit))
    }

    pub(crate) fn check_local_memory(&self, bytes: u64) -> Result<()> {
        self.check_limit("bytes of local memory", bytes, self.limits().max_compute_shared_memory_size)
    }

    /// Refuses a work-group that the device cannot run.
    pub(crate) fn check_group_size(&self, size: [u32; 3]) -> Result<()> {
        let items = size.iter().fold(1u64, |items, &side| items.saturating_mul(side.into()));
        self.check_limit("work-items in a work-group", items, self.limits().max_compute_work_group_invocations)?;
        let mut sides = size.into_iter().zip(self.limits().max_compute_work_group_size);
        sides.try_for_each(|(side, limit)| self.check_limit("one side of a work-group", side.into(), limit))
    }
}
