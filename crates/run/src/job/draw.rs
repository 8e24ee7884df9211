//! A job whose entry points are the stages of a graphics pipeline.

use ash::vk;
use tephrite_spirv::grammar::Kind;
use tephrite_spirv::{decoration, execution_mode, execution_model, storage_class};

use super::arguments::Arguments;
use super::outcome::{Memory, Outcome, Value};
use super::shader::{Bound, Interface, short_name};
use super::types::{self, ImageType};
use super::{Job, Stage, full_screen};
use crate::data::{Description, Element, Scalar};
use crate::error::{Result, fail};
use crate::gpu::{ChannelOrder, ChannelType, Code, Device, Draw, GraphicsStage, Image, ImageFormat, ImageKind};
use crate::{Specialization, Topology};

const DEFAULT_SIZE: [u32; 2] = [512, 512];

/// One location that the fragment stage writes.
struct Output {
    name: String,
    location: u32,
    scalar: Scalar,
    lanes: usize,
}

/// `stages` are in the order of their execution models, which is the pipeline's.
pub(super) fn run(job: &Job, stages: &[Stage<'_>], constants: &Specialization) -> Result<Outcome> {
    use execution_model::{Fragment, TessellationControl, TessellationEvaluation, Vertex};
    let device = &stages[0].program.device;
    let find = |model| stages.iter().copied().find(|stage| stage.entry_point.execution_model == model);
    let mut pipeline = stages.iter().map(to_vulkan).collect::<Result<Vec<_>>>()?;
    let Some(fragment) = find(Fragment) else { fail!(Argument, "a draw needs a fragment stage") };
    if find(TessellationControl).is_some() != find(TessellationEvaluation).is_some() {
        fail!(Argument, "tessellation needs both a control stage and an evaluation stage");
    }
    let mut interface = Interface::of(stages)?;
    let supplied;
    match find(Vertex) {
        Some(vertex) => interface.add_vertex_inputs(vertex)?,
        None if stages.len() == 1 => {
            supplied = Code::new(device, &full_screen::vertex_shader(fragment)?)?;
            pipeline.push(GraphicsStage { stage: vk::ShaderStageFlags::VERTEX, code: &supplied, name: "main" });
        }
        None => fail!(Argument, "a draw with more than a fragment stage needs a vertex stage"),
    }

    let size = match job.range.global[..] {
        [] => DEFAULT_SIZE,
        [side] => [side, side],
        [width, height] => [width, height],
        _ => fail!(Argument, "a picture has a width and a height"),
    };
    let job = &Job { range: crate::Range::new(&size), ..job.clone() };
    let outputs = outputs_of(fragment)?;
    let mut arguments = interface.arguments(job, &outputs.iter().map(|it| it.name.as_str()).collect::<Vec<_>>())?;
    let Bound { slots, push_constants, inputs, values: resources } = interface.bind(device, &mut arguments)?;
    let (mut targets, mut values) = (Vec::new(), Vec::new());
    for output in &outputs {
        device.check_limit(
            "fragment outputs",
            u64::from(output.location) + 1,
            device.limits().max_color_attachments,
        )?;
        let (image, value) = output.target(device, &arguments, size).map_err(|it| arguments.blame(&output.name, it))?;
        targets.resize(targets.len().max(output.location as usize + 1), None);
        targets[output.location as usize] = Some(image);
        values.push(value);
    }
    values.extend(resources);

    let topology = topology(job, stages)?;
    let held = inputs.iter().map(|input| (input.buffer.len() / (4 * input.lanes)) as u32).min();
    let vertices = job.vertices.or(held).unwrap_or(topology.vertices());
    if let Some(held) = held.filter(|&held| held < vertices) {
        fail!(Argument, "{vertices} vertices are to be drawn, and a vertex input holds only {held}");
    }
    let draw = Draw {
        stages: &pipeline,
        constants,
        slots: &slots,
        push_constants: &push_constants,
        inputs: &inputs,
        topology,
        vertices,
        instances: job.instances.unwrap_or(1),
        size,
        targets: &targets,
    };
    Ok(Outcome { report: draw.run(device)?, size: size.to_vec(), values })
}

fn to_vulkan<'a>(stage: &Stage<'a>) -> Result<GraphicsStage<'a>> {
    let flag = match stage.entry_point.execution_model {
        execution_model::Vertex => vk::ShaderStageFlags::VERTEX,
        execution_model::TessellationControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        execution_model::TessellationEvaluation => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        execution_model::Geometry => vk::ShaderStageFlags::GEOMETRY,
        execution_model::Fragment => vk::ShaderStageFlags::FRAGMENT,
        other => fail!(Argument, "{} stages can be compiled, but not run", Kind::ExecutionModel.name_of(other)),
    };
    Ok(GraphicsStage { stage: flag, code: &stage.program.code, name: &stage.entry_point.name })
}

/// The job's topology, or else the one that the stage after the vertex stage expects.
fn topology(job: &Job, stages: &[Stage<'_>]) -> Result<Topology> {
    let is_tessellation = |stage: &&Stage<'_>| {
        let models = [execution_model::TessellationControl, execution_model::TessellationEvaluation];
        models.contains(&stage.entry_point.execution_model)
    };
    let mut tessellation = stages.iter().filter(is_tessellation).flat_map(|stage| &stage.entry_point.modes);
    let patch = tessellation.find(|it| it.mode == execution_mode::OutputVertices).and_then(|it| it.operands.first());
    let geometry = stages.iter().filter(|stage| stage.entry_point.execution_model == execution_model::Geometry);
    let primitive = geometry.flat_map(|stage| &stage.entry_point.modes).find_map(|it| match it.mode {
        execution_mode::InputPoints => Some(Topology::Points),
        execution_mode::InputLines => Some(Topology::Lines),
        execution_mode::InputLinesAdjacency => Some(Topology::LinesWithAdjacency),
        execution_mode::InputTrianglesAdjacency => Some(Topology::TrianglesWithAdjacency),
        _ => None,
    });
    let topology =
        job.topology.or(patch.map(|&size| Topology::Patches(size))).or(primitive).unwrap_or(Topology::Triangles);
    if matches!(topology, Topology::Patches(_)) != stages.iter().any(|stage| is_tessellation(&stage)) {
        fail!(Argument, "tessellation stages take patches, and nothing else does");
    }
    Ok(topology)
}

fn outputs_of(fragment: Stage<'_>) -> Result<Vec<Output>> {
    let (reflection, mut outputs) = (&fragment.program.reflection, Vec::new());
    for variable in reflection.variables_in(fragment.entry_point, storage_class::Output) {
        let Some(first) = variable.decorations.get(decoration::Location) else { continue };
        let (element, lengths) = reflection.strip_arrays(variable.ty);
        let Some((scalar, lanes @ 1..=4)) = types::vector(reflection, element) else {
            fail!(Module, "a fragment output of type {} cannot be drawn", reflection.type_name(variable.ty));
        };
        let count = lengths.first().and_then(|length| length.elements()).unwrap_or(1).min(u8::MAX.into()) as u32;
        for index in 0..count {
            let location = first.saturating_add(index);
            let name = match short_name(variable) {
                "" => format!("output{location}"),
                name if lengths.is_empty() => name.to_owned(),
                name => format!("{name}{index}"),
            };
            outputs.push(Output { name, location, scalar: Scalar::of_kind(scalar.kind(), 4).unwrap_or(scalar), lanes });
        }
    }
    outputs.sort_by_key(|output| output.location);
    Ok(outputs)
}

impl Output {
    /// The image to draw into: zeros with 32 bits a channel, unless an argument of the output's name gives another.
    fn target(&self, device: &Device, arguments: &Arguments<'_>, size: [u32; 2]) -> Result<(Image, Value)> {
        let extent = size.map(|side| side as usize);
        let description = match arguments.text(&self.name) {
            Some(_) => arguments.describe(&self.name, Some(&extent))?,
            None => Description::parse(&self.name, "zeros", "".as_ref())?.or_extent(&extent),
        };
        let order = [ChannelOrder::R, ChannelOrder::Rg, ChannelOrder::Rgba, ChannelOrder::Rgba][self.lanes - 1];
        let channel = ChannelType::from_name(self.scalar.name()).unwrap_or(ChannelType::Float);
        let image_type =
            ImageType { kind: ImageKind::D2, sampled: self.scalar, format: Some(ImageFormat { order, channel }) };
        let (image, mut array) = image_type.create(device, &description)?;
        if array.extent() != extent {
            fail!(Argument, "it is {}, and the picture is {}x{}", array.type_and_size(), size[0], size[1]);
        }
        // The channel that an output of three lanes does not write is undefined.
        if self.lanes == 3 && image.format().order == ChannelOrder::Rgba {
            array.element = Element { fields: array.element.fields[..3].to_vec(), ..array.element };
        }
        Ok((image.clone(), Value::new(&self.name, true, Memory::Image(image), array)))
    }
}
