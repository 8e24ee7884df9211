//! One draw into images, with a pipeline made for it.

use std::time::{Duration, Instant};

use ash::vk;

use super::descriptors::{Layout, Resources, StageData};
use super::device::Owned;
use super::image::{Texture, describe};
use super::{Buffer, Code, Device, Image, ImageKind, Slot, Specialization};
use crate::data::Scalar;
use crate::error::{Doing, Result, fail};
use crate::program::Report;

/// How vertices form primitives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topology {
    /// Each vertex is a point.
    Points,
    /// Each pair is a line.
    Lines,
    /// Each vertex after the first adds a line.
    LineStrip,
    /// Each three make a triangle.
    Triangles,
    /// Each vertex after the second adds a triangle.
    TriangleStrip,
    /// Each four make a line and its two neighbours, for a geometry shader.
    LinesWithAdjacency,
    /// Each six make a triangle and its three neighbours, for a geometry shader.
    TrianglesWithAdjacency,
    /// Each so many make a patch, for tessellation.
    Patches(u32),
}

pub(crate) struct GraphicsStage<'a> {
    pub stage: vk::ShaderStageFlags,
    pub code: &'a Code,
    pub name: &'a str,
}

/// A buffer with one tightly packed vector of 32-bit numbers for each vertex.
pub(crate) struct VertexInput {
    pub location: u32,
    pub scalar: Scalar,
    pub lanes: usize,
    pub buffer: Buffer,
}

pub(crate) struct Draw<'a> {
    pub stages: &'a [GraphicsStage<'a>],
    pub constants: &'a Specialization,
    pub slots: &'a [Slot],
    pub push_constants: &'a [u8],
    pub inputs: &'a [VertexInput],
    pub topology: Topology,
    pub vertices: u32,
    pub instances: u32,
    pub size: [u32; 2],
    /// By location. What the draw does not cover keeps its pixels.
    pub targets: &'a [Option<Image>],
}

impl Draw<'_> {
    /// Draws with a depth test that lets the later of two equally distant fragments win, and no culling or blending.
    pub fn run(&self, device: &Device) -> Result<Report> {
        self.check(device)?;
        let start = Instant::now();
        let [width, height] = self.size;
        let (info, view_type) = describe(ImageKind::D2, [width, height, 1]);
        let info = info.format(depth_format(device)).usage(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
        let depth = Texture::new(device, &info, vk::ImageViewCreateInfo::default().view_type(view_type))?;
        let pass = self.render_pass(device)?;
        let mut views = self.targets.iter().flatten().map(Image::view).collect::<Result<Vec<_>>>()?;
        views.push(*depth.view);
        let info = vk::FramebufferCreateInfo::default().render_pass(*pass).attachments(&views);
        let info = info.width(width).height(height).layers(1);
        let frame = device.own(unsafe { device.raw().create_framebuffer(&info, None) }.doing("create a framebuffer")?);
        let layout = Layout::new(device, vk::ShaderStageFlags::ALL_GRAPHICS, self.slots, self.push_constants.len())?;
        let pipeline = self.pipeline(device, &layout, *pass)?;
        let resources = Resources::new(device, self.slots)?;
        let setup = start.elapsed();

        let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let clear = vec![far; views.len()];
        let begin = vk::RenderPassBeginInfo::default().render_pass(*pass).framebuffer(*frame);
        let begin = begin.render_area(self.area()).clear_values(&clear);
        let time: Duration = device.submit(|raw, commands| unsafe {
            raw.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, *pipeline);
            layout.bind(commands, vk::PipelineBindPoint::GRAPHICS, &resources);
            layout.push(commands, self.push_constants);
            for (binding, input) in (0..).zip(self.inputs) {
                raw.cmd_bind_vertex_buffers(commands, binding, &[input.buffer.raw()], &[0]);
            }
            raw.cmd_draw(commands, self.vertices, self.instances, 0, 0);
            raw.cmd_end_render_pass(commands);
        })?;
        Ok(Report { time, setup, ..Report::default() })
    }

    fn check(&self, device: &Device) -> Result<()> {
        let (features, limits, name) = (&device.features().core, device.limits(), device.adapter().name());
        let has = |stage| self.stages.iter().any(|it| it.stage == stage);
        if !device.can_draw() {
            fail!(Device, "{name} cannot draw");
        }
        if has(vk::ShaderStageFlags::GEOMETRY) && features.geometry_shader == vk::FALSE {
            fail!(Device, "{name} has no geometry shaders");
        }
        if let Topology::Patches(size) = self.topology {
            if features.tessellation_shader == vk::FALSE {
                fail!(Device, "{name} has no tessellation shaders");
            }
            device.check_limit("vertices in a patch", size.into(), limits.max_tessellation_patch_size)?;
        }
        device.check_limit("the picture's width", self.size[0].into(), limits.max_framebuffer_width)?;
        device.check_limit("the picture's height", self.size[1].into(), limits.max_framebuffer_height)?;
        device.check_limit("fragment outputs", self.targets.len() as u64, limits.max_color_attachments)?;
        for input in self.inputs {
            let count = u64::from(input.location) + 1;
            device.check_limit("vertex inputs", count, limits.max_vertex_input_attributes)?;
        }
        let mut targets = self.targets.iter().flatten();
        targets.try_for_each(|target| target.check_ability(vk::FormatFeatureFlags::COLOR_ATTACHMENT, "draw into"))
    }

    fn area(&self) -> vk::Rect2D {
        vk::Extent2D { width: self.size[0], height: self.size[1] }.into()
    }

    fn render_pass(&self, device: &Device) -> Result<Owned<vk::RenderPass>> {
        let layout = vk::ImageLayout::GENERAL;
        let common = vk::AttachmentDescription::default().samples(vk::SampleCountFlags::TYPE_1).final_layout(layout);
        let (mut attachments, mut colors) = (Vec::new(), Vec::new());
        for target in self.targets {
            let attachment = if target.is_some() { attachments.len() as u32 } else { vk::ATTACHMENT_UNUSED };
            colors.push(vk::AttachmentReference { attachment, layout });
            if let Some(image) = target {
                attachments.push(common.format(image.format().to_vulkan()?.0).initial_layout(layout));
            }
        }
        let depth = vk::AttachmentReference { attachment: attachments.len() as u32, layout };
        let depth_attachment = common.format(depth_format(device)).load_op(vk::AttachmentLoadOp::CLEAR);
        attachments.push(depth_attachment.stencil_load_op(vk::AttachmentLoadOp::DONT_CARE));
        let subpass = [vk::SubpassDescription::default().color_attachments(&colors).depth_stencil_attachment(&depth)];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpass);
        Ok(device.own(unsafe { device.raw().create_render_pass(&info, None) }.doing("create a render pass")?))
    }

    fn pipeline(&self, device: &Device, layout: &Layout, pass: vk::RenderPass) -> Result<Owned<vk::Pipeline>> {
        let data = self.stages.iter().map(|it| StageData::new(it.code, it.stage, it.name, self.constants));
        let data = data.collect::<Result<Vec<_>>>()?;
        let constants: Vec<_> = data.iter().map(StageData::specialization).collect();
        let stages: Vec<_> = data.iter().zip(&constants).map(|(data, constants)| data.info(constants)).collect();

        let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
        for (binding, input) in (0..).zip(self.inputs) {
            bindings.push(vk::VertexInputBindingDescription::default().binding(binding).stride(4 * input.lanes as u32));
            let (location, format) = (input.location, input.format());
            attributes.push(vk::VertexInputAttributeDescription { location, binding, format, offset: 0 });
        }
        let vertices = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let (topology, patch_size) = self.topology.to_vulkan();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(patch_size);

        let [width, height] = self.size.map(|side| side as f32);
        let (viewports, scissors) =
            ([vk::Viewport::default().width(width).height(height).max_depth(1.0)], [self.area()]);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS_OR_EQUAL);
        let replace = vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        let replace = vec![replace; self.targets.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&replace);

        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(*layout.raw)
            .render_pass(pass);
        if patch_size > 0 {
            info = info.tessellation_state(&tessellation);
        }
        let created = unsafe { device.raw().create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        Ok(device.own(created.map_err(|(_, code)| code).doing("compile the shaders for the device")?[0]))
    }
}

impl Topology {
    /// How many vertices make one primitive.
    pub fn vertices(self) -> u32 {
        match self {
            Topology::Points => 1,
            Topology::Lines | Topology::LineStrip => 2,
            Topology::Triangles | Topology::TriangleStrip => 3,
            Topology::LinesWithAdjacency => 4,
            Topology::TrianglesWithAdjacency => 6,
            Topology::Patches(size) => size,
        }
    }

    fn to_vulkan(self) -> (vk::PrimitiveTopology, u32) {
        use vk::PrimitiveTopology as Vulkan;
        match self {
            Topology::Points => (Vulkan::POINT_LIST, 0),
            Topology::Lines => (Vulkan::LINE_LIST, 0),
            Topology::LineStrip => (Vulkan::LINE_STRIP, 0),
            Topology::Triangles => (Vulkan::TRIANGLE_LIST, 0),
            Topology::TriangleStrip => (Vulkan::TRIANGLE_STRIP, 0),
            Topology::LinesWithAdjacency => (Vulkan::LINE_LIST_WITH_ADJACENCY, 0),
            Topology::TrianglesWithAdjacency => (Vulkan::TRIANGLE_LIST_WITH_ADJACENCY, 0),
            Topology::Patches(size) => (Vulkan::PATCH_LIST, size),
        }
    }
}

impl VertexInput {
    fn format(&self) -> vk::Format {
        use vk::Format as F;
        let by_lanes = match self.scalar {
            Scalar::Int => [F::R32_SINT, F::R32G32_SINT, F::R32G32B32_SINT, F::R32G32B32A32_SINT],
            Scalar::Uint => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT],
            _ => [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT],
        };
        by_lanes[self.lanes - 1]
    }
}

/// Vulkan promises one of these two.
fn depth_format(device: &Device) -> vk::Format {
    let abilities = device.format_properties(vk::Format::D32_SFLOAT).optimal_tiling_features;
    match abilities.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT) {
        true => vk::Format::D32_SFLOAT,
        false => vk::Format::X8_D24_UNORM_PACK32,
    }
}
