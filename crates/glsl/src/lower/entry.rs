//! The entry point: its body, execution modes and interface.

use tephrite_ir::{self as ir, EntryPoint, ExecutionMode, GlobalId, Op, Value};
use tephrite_spirv::grammar::Kind;
use tephrite_spirv::{Version, capability, execution_mode as mode, execution_model as model};

use super::{Lowering, location};
use crate::builtins::{self, LAYOUTS};
use crate::check::MODE_ON_OUTPUT;
use crate::options::Stage;
use crate::qualifiers::{Key, Storage, flag};
use crate::tree::{Variable, VariableId};
use crate::types::Type;

impl Lowering<'_> {
    pub(super) fn entry_point(&mut self) {
        let Some(main) = self.shader.main else { return };
        let at = location(self.shader[main].span);
        self.b.location = at;
        let model = self.execution_model();
        self.specialization_constants();
        self.initialize_globals();
        if self.options.invert_y && matches!(self.shader.dialect.stage, Stage::Vertex | Stage::TessellationEvaluation) {
            self.inline(main);
            self.finish_vertex();
        } else {
            self.body(main);
        }
        let function = ir::Function {
            location: at,
            body: self.b.finish(),
            ..ir::Function::new("main", Vec::new(), ir::Type::VOID)
        };
        let function = self.module.add_function(function);
        self.pending_functions();
        self.b.location = at;
        let (interface, modes) = (self.interface(), self.execution_modes());
        self.assign_bindings();
        self.shader.requests.capabilities.iter().for_each(|&capability| self.need(capability));
        self.shader.requests.spirv_requirements.iter().for_each(|&id| self.need_spirv(id));
        let name = self.options.entry_point.clone();
        self.module.entry_points.push(EntryPoint {
            name,
            location: at,
            model,
            function,
            modes,
            interface,
            kernel: None,
        });
    }

    fn execution_model(&mut self) -> u32 {
        let dialect = &self.shader.dialect;
        let rays = if dialect.has("NV_ray_tracing") { capability::RayTracingNV } else { capability::RayTracingKHR };
        let (model, capability) = match dialect.stage {
            Stage::Vertex => (model::Vertex, capability::Shader),
            Stage::TessellationControl => (model::TessellationControl, capability::Tessellation),
            Stage::TessellationEvaluation => (model::TessellationEvaluation, capability::Tessellation),
            Stage::Geometry => (model::Geometry, capability::Geometry),
            Stage::Fragment => (model::Fragment, capability::Shader),
            Stage::Compute => (model::GLCompute, capability::Shader),
            Stage::Task if dialect.has("NV_mesh_shader") => (model::TaskNV, capability::MeshShadingNV),
            Stage::Mesh if dialect.has("NV_mesh_shader") => (model::MeshNV, capability::MeshShadingNV),
            Stage::Task => (model::TaskEXT, capability::MeshShadingEXT),
            Stage::Mesh => (model::MeshEXT, capability::MeshShadingEXT),
            Stage::RayGeneration => (model::RayGenerationKHR, rays),
            Stage::Intersection => (model::IntersectionKHR, rays),
            Stage::AnyHit => (model::AnyHitKHR, rays),
            Stage::ClosestHit => (model::ClosestHitKHR, rays),
            Stage::Miss => (model::MissKHR, rays),
            Stage::Callable => (model::CallableKHR, rays),
        };
        if matches!(capability, capability::MeshShadingEXT | capability::RayTracingKHR)
            && !self.has_version(Version::V1_4)
        {
            self.fail(format!("a {} shader needs SPIR-V 1.4, which Vulkan 1.2 has", dialect.stage.description()));
        }
        self.need(capability);
        if dialect.stage.traces_rays() && dialect.has("NV_ray_tracing") && dialect.has("EXT_ray_tracing") {
            self.need(capability::RayTracingKHR);
        }
        model
    }

    /// The global variable of this name, if code uses it.
    fn used_global(&self, name: &str) -> Option<VariableId> {
        let is_named = |variable: &Variable| variable.name.is_some_and(|own| self.names.text(own) == name);
        self.shader.globals.iter().copied().find(|&id| is_named(&self.shader[id]) && self.shader[id].written)
    }

    /// What happens to the outputs when a vertex is complete.
    pub(super) fn finish_vertex(&mut self) {
        if !self.options.invert_y {
            return;
        }
        let in_block = self.shader.globals.iter().find_map(|&id| {
            let block = self.shader.types.structure(self.shader[id].ty).filter(|_| self.shader[id].written)?;
            let position = self.shader.types[block]
                .members
                .iter()
                .position(|member| self.names.text(member.name) == "gl_Position");
            Some((id, Some(position? as u32)))
        });
        let Some((id, member)) = in_block.or_else(|| Some((self.used_global("gl_Position")?, None))) else { return };
        let mut place = self.variable(id);
        member.inspect(|&index| self.step_to_member(&mut place, index));
        let lane = self.b.u32(1);
        self.step_to_element(&mut place, lane, false);
        let y = self.load(&place);
        let negated = self.b.unary(Op::FNeg, y);
        self.store(&place, negated);
    }

    /// The variables that the entry point lists whether or not the optimizer leaves a use of them.
    fn interface(&mut self) -> Vec<GlobalId> {
        let mut interface = Vec::new();
        for &id in &self.shader.globals {
            let variable = &self.shader[id];
            let is_wanted = match variable.qualifiers.storage {
                Storage::Private | Storage::Shared => false,
                _ if variable.qualifiers.has(flag::HEAP) => false,
                Storage::Uniform
                    if self.options.auto_combined_image_sampler
                        && self.shader.types.innermost(variable.ty).is_sampler() =>
                {
                    false
                }
                Storage::Uniform | Storage::Buffer => !self.options.drop_unused || self.options.preserve_bindings,
                Storage::In => !self.options.drop_unused || variable.qualifiers.has(flag::PASSTHROUGH),
                _ => true,
            };
            if is_wanted && !variable.implicit && !self.globals.contains_key(&id) {
                self.declare_global(id);
            }
            interface.extend(self.globals.get(&id).filter(|_| is_wanted).map(|declared| declared.id));
        }
        interface
    }

    fn execution_modes(&mut self) -> Vec<ExecutionMode> {
        let (layout, stage) = (&self.shader.layout, self.shader.dialect.stage);
        let mut plain = self.shader.requests.modes.clone();
        for tagged in layout.all(Key::Mode) {
            let row = LAYOUTS.row(tagged & !MODE_ON_OUTPUT);
            self.need_row(row);
            let name = row.word(if tagged & MODE_ON_OUTPUT == 0 { 2 } else { 3 });
            plain.extend((name.len() > 1).then(|| builtins::enumerant(Kind::ExecutionMode, name).value()));
        }
        let lacks = |any: &[u32]| !plain.iter().any(|mode| any.contains(mode));
        let implied = [
            (stage == Stage::Fragment, mode::OriginUpperLeft),
            (
                stage == Stage::Fragment
                    && self.used_global("gl_FragDepth").or(self.used_global("gl_FragDepthEXT")).is_some(),
                mode::DepthReplacing,
            ),
            (
                stage == Stage::Fragment && self.used_global("gl_FragStencilRefARB").is_some(),
                mode::StencilRefReplacingEXT,
            ),
            (!lacks(&[mode::PostDepthCoverage]), mode::EarlyFragmentTests),
            (self.shader.requests.transform_feedback, mode::Xfb),
            (
                stage == Stage::TessellationEvaluation
                    && lacks(&[mode::SpacingFractionalEven, mode::SpacingFractionalOdd]),
                mode::SpacingEqual,
            ),
            (stage == Stage::TessellationEvaluation && lacks(&[mode::VertexOrderCw]), mode::VertexOrderCcw),
            (
                self.shader.dialect.has("ARB_fragment_shader_interlock")
                    && self.module.capabilities.contains(&capability::FragmentShaderPixelInterlockEXT)
                    && lacks(
                        &(mode::PixelInterlockOrderedEXT..=mode::ShadingRateInterlockUnorderedEXT).collect::<Vec<_>>(),
                    ),
                mode::PixelInterlockOrderedEXT,
            ),
        ];
        plain.extend(implied.iter().filter(|implied| implied.0).map(|implied| implied.1));
        let mut numbered = vec![
            (mode::OutputVertices, layout.get(Key::Vertices).or(layout.get(Key::MaxVertices))),
            (mode::OutputPrimitivesEXT, layout.get(Key::MaxPrimitives)),
            (mode::Invocations, (stage == Stage::Geometry).then(|| layout.get(Key::Invocations).unwrap_or(1))),
        ];
        if stage == Stage::Geometry && numbered[0].1.is_none() {
            // A pass-through shader gives out the primitive that it takes in.
            let shapes = [(mode::InputPoints, mode::OutputPoints, 1), (mode::InputLines, mode::OutputLineStrip, 2)];
            let (_, output, count) =
                shapes.into_iter().find(|shape| plain.contains(&shape.0)).unwrap_or((0, mode::OutputTriangleStrip, 3));
            plain.push(output);
            numbered[0].1 = Some(count);
        }
        plain.sort_unstable();
        plain.dedup();
        let mut modes: Vec<_> = plain.into_iter().map(|mode| ExecutionMode { mode, operands: Vec::new() }).collect();
        modes.extend(
            numbered
                .into_iter()
                .filter_map(|(mode, number)| Some(ExecutionMode { mode, operands: vec![self.b.literal(number?)] })),
        );
        modes.extend(stage.has_workgroups().then(|| self.workgroup_size()));
        if self.shader.dialect.has("EXT_opacity_micromap_ray_query_mode") {
            let enabled = self.shader.opacity_micromap.map_or(self.b.bool(false), |value| self.value(value));
            modes.push(ExecutionMode { mode: mode::OpacityMicromapIdKHR, operands: vec![enabled] });
        }
        // The common ones need only what their stage has declared.
        modes
            .iter()
            .filter(|it| it.mode > mode::LocalSizeId || it.mode == mode::Xfb)
            .for_each(|it| self.need_enumerant(Kind::ExecutionMode, it.mode));
        for &id in &self.shader.requests.spirv_modes {
            let operands = self.shader[id].operands.iter().flat_map(|&operand| self.spirv_operand(operand)).collect();
            modes.retain(|known| known.mode != self.shader[id].number || known.mode > mode::LocalSizeId);
            modes.push(ExecutionMode { mode: self.shader[id].number, operands });
        }
        modes
    }

    fn workgroup_size(&mut self) -> ExecutionMode {
        let (sizes, specials) = (self.shader.local_size(), self.shader.local_size_specials);
        let rates = [0, 1, 2].map(|axis| self.shader.layout.get(Key::TileShadingRate(axis)));
        if rates != [None; 3] {
            let operands = rates.map(|rate| self.b.literal(rate.unwrap_or(1))).into();
            return ExecutionMode { mode: mode::TileShadingRateQCOM, operands };
        }
        if specials != [None; 3] {
            let axes: [Value; 3] =
                [0, 1, 2].map(|axis| specials[axis].map_or(self.b.u32(sizes[axis]), |id| self.specials[id.0 as usize]));
            if self.has_version(Version::V1_6) {
                return ExecutionMode { mode: mode::LocalSizeId, operands: axes.into() };
            }
            let ty = self.ty(Type::vector(crate::types::Scalar::U32, 3));
            self.module.workgroup_size = Some(self.b.composite(ty, &axes));
        }
        ExecutionMode { mode: mode::LocalSize, operands: sizes.map(|size| self.b.literal(size)).into() }
    }
}
