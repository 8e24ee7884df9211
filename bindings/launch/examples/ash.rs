//! Launches a kernel through Vulkan, from what the macro says of it: `cargo run --example ash`.

use ash::vk;

mod kernels {
    tephrite_macros::include_module!("examples/scale.cl", "--target vulkan1.1 --strip-reflection");
}
use kernels::scale;

const COUNT: u32 = 1000;
const BYTES: u64 = 4 * COUNT as u64;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The process ends at once, so nothing is destroyed.
    unsafe {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let physical = *instance.enumerate_physical_devices()?.first().ok_or("there is no device")?;
        let families = instance.get_physical_device_queue_family_properties(physical);
        let family =
            families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE)).ok_or("no queue")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let device =
            instance.create_device(physical, &vk::DeviceCreateInfo::default().queue_create_infos(&queues), None)?;

        // The pipeline follows from WORDS, NAME, BINDINGS and the size of the push constants.
        let stage = vk::ShaderStageFlags::COMPUTE;
        let [argument] = scale::BINDINGS else { return Err("the kernel has one buffer".into()) };
        let ty = vk::DescriptorType::from_raw(argument.descriptor_type);
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .binding(argument.binding)
            .descriptor_type(ty)
            .descriptor_count(1)
            .stage_flags(stage)];
        let sets = [device
            .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None)?];
        let ranges = [vk::PushConstantRange { stage_flags: stage, offset: 0, size: scale::PUSH_CONSTANT_SIZE }];
        let layout = device.create_pipeline_layout(
            &vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges),
            None,
        )?;
        let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(kernels::WORDS), None)?;
        let shader = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(scale::NAME);
        let info = vk::ComputePipelineCreateInfo::default().stage(shader).layout(layout);
        let pipeline = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).map_err(|it| it.1)?[0];

        let buffer = device.create_buffer(
            &vk::BufferCreateInfo::default().size(BYTES).usage(vk::BufferUsageFlags::STORAGE_BUFFER),
            None,
        )?;
        let (needs, types) =
            (device.get_buffer_memory_requirements(buffer), instance.get_physical_device_memory_properties(physical));
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let fits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1
                && types.memory_types[index as usize].property_flags.contains(mappable)
        };
        let index = (0..types.memory_type_count).find(fits).ok_or("no memory can be mapped")?;
        let memory = device.allocate_memory(
            &vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index),
            None,
        )?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let values = device.map_memory(memory, 0, BYTES, vk::MemoryMapFlags::empty())?.cast::<f32>();
        (0..COUNT).for_each(|index| values.add(index as usize).write(index as f32));

        let sizes = [vk::DescriptorPoolSize { ty, descriptor_count: 1 }];
        let pool = device
            .create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes), None)?;
        let set = device.allocate_descriptor_sets(
            &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets),
        )?[0];
        let whole = [vk::DescriptorBufferInfo { buffer, offset: 0, range: BYTES }];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(argument.binding)
            .descriptor_type(ty)
            .buffer_info(&whole);
        device.update_descriptor_sets(&[write], &[]);

        let pool =
            device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
        let commands = device.allocate_command_buffers(
            &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
        )?[0];
        device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
        device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
        device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, argument.set, &[set], &[]);
        device.cmd_push_constants(
            commands,
            layout,
            stage,
            0,
            &scale::PushConstants { by: 0.5, count: COUNT }.to_le_bytes(),
        );
        device.cmd_dispatch(commands, COUNT.div_ceil(64), 1, 1);
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (from, to) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
        device.cmd_pipeline_barrier(commands, from, to, vk::DependencyFlags::empty(), &[to_host], &[], &[]);
        device.end_command_buffer(commands)?;
        let queue = device.get_device_queue(family, 0);
        device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], vk::Fence::null())?;
        device.queue_wait_idle(queue)?;

        let last = values.add(COUNT as usize - 1).read();
        println!("999 * 0.5 = {last}");
        assert_eq!(last, 499.5);
    }
    Ok(())
}
