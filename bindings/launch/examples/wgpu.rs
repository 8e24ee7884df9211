//! Launches a kernel through wgpu, as WGSL: `cargo run --example wgpu`.

use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

mod kernels {
    tephrite_macros::include_module!("examples/scale.cl", "--target webgpu");
}

const COUNT: u32 = 1000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let wgsl = tephrite_translate::translate(kernels::WORDS, tephrite_translate::Language::Wgsl, &Default::default())?;
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(wgsl.into()),
        }),
        entry_point: Some(kernels::scale::NAME.to_str()?),
        compilation_options: Default::default(),
        cache: None,
    });

    // WebGPU has no push constants, so the by-value arguments are a uniform buffer that is bound last.
    let buffer =
        |contents: &[u8], usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let numbers: Vec<f32> = (0..COUNT).map(|index| index as f32).collect();
    let values = buffer(bytemuck::cast_slice(&numbers), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let by_value = buffer(&[0.5f32.to_le_bytes(), COUNT.to_le_bytes()].concat(), BufferUsages::UNIFORM);
    let result = buffer(&[0; 4], BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let entries = kernels::scale::BINDINGS.iter().zip([&values, &by_value]);
    let entries: Vec<_> = entries
        .map(|(slot, buffer)| wgpu::BindGroupEntry { binding: slot.binding, resource: buffer.as_entire_binding() })
        .collect();
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(COUNT.div_ceil(64), 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&values, values.size() - 4, &result, 0, 4);
    queue.submit([encoder.finish()]);
    result.map_async(wgpu::MapMode::Read, .., |mapped| mapped.expect("the buffer can be read"));
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let last: f32 = bytemuck::pod_read_unaligned(&result.get_mapped_range(..)?);
    println!("999 * 0.5 = {last}");
    assert_eq!(last, 499.5);
    Ok(())
}
