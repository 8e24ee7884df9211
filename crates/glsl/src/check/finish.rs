//! What can be settled only at the end of a shader, as a linker would.

use rustc_hash::FxHashSet;
use tephrite_source::Span;

use super::access::RUNTIME_LENGTH;
use crate::builtins::LAYOUTS;
use crate::layout::Measurer;
use crate::options::Stage;
use crate::parse::Parser;
use crate::qualifiers::{Key, Storage, flag};
use crate::tree::{FunctionId, VariableId};
use crate::types::{Size, Type};

impl Parser<'_> {
    pub fn finish(&mut self, end: Span) {
        let Some(main) = self.shader.main else { return self.reject(end, "the shader has no `main` function") };
        let span = self.shader[main].span;
        self.require_stage_extension(span.first);
        self.check_required_layouts(span);
        self.order_functions(main);
        self.settle_sizes();
        self.check_single_instances();
        self.mark_depth_textures();
        self.assign_locations();
        self.check_tile_images();
        if self.shader.requests.transform_feedback {
            self.check_transform_feedback();
        }
        if self.shader.requests.precise {
            self.spread_precise();
        }
    }

    fn check_required_layouts(&mut self, span: Span) {
        let gives = |key| self.shader.layout.gives(key);
        let (input, output) =
            (self.mode_in_group("primitive", false).is_some(), self.mode_in_group("primitive", true).is_some());
        let passes_through = self.shader.globals.iter().any(|&id| self.shader[id].qualifiers.has(flag::PASSTHROUGH));
        let missing = match self.stage() {
            Stage::TessellationControl if !gives(Key::Vertices) => "`layout(vertices = …) out;`",
            Stage::TessellationEvaluation | Stage::Geometry if !input => {
                "an input primitive, such as `layout(triangles) in;`"
            }
            Stage::Geometry if passes_through => "",
            Stage::Geometry | Stage::Mesh if !output => "an output primitive, such as `layout(points) out;`",
            Stage::Geometry | Stage::Mesh if !gives(Key::MaxVertices) => "`layout(max_vertices = …) out;`",
            Stage::Mesh if !gives(Key::MaxPrimitives) => "`layout(max_primitives = …) out;`",
            _ => "",
        };
        if !missing.is_empty() {
            self.error(span, format!("a {} shader needs {missing}", self.stage().description()));
        }
        let has_mode = |name: &str| self.shader.layout.all(Key::Mode).any(|mode| LAYOUTS.id(name) == Some(mode));
        let lacks_early_tests = has_mode("post_depth_coverage")
            && !has_mode("early_fragment_tests")
            && !self.shader.dialect.has("ARB_post_depth_coverage");
        self.ensure(!lacks_early_tests, span, "`post_depth_coverage` needs `early_fragment_tests`");
        let ([x, y, z], is_fixed) = (self.shader.local_size(), self.shader.local_size_specials == [None; 3]);
        match self.mode_in_group("derivatives", false) {
            Some(row) if row.name.contains("quads") => {
                _ = self.ensure(
                    !is_fixed || (x | y) % 2 == 0,
                    span,
                    "derivatives in quads need an even size in X and Y",
                )
            }
            Some(_) => {
                _ = self.ensure(
                    !is_fixed || x.wrapping_mul(y).wrapping_mul(z) % 4 == 0,
                    span,
                    "linear derivatives need a size that is a multiple of 4",
                )
            }
            None => {
                let announced = self.shader.dialect.has("KHR_compute_shader_derivatives").then_some(span);
                if let Some(at) = announced
                    .or(self
                        .checks
                        .first_derivative
                        .filter(|_| !self.shader.dialect.has("NV_compute_shader_derivatives")))
                    .filter(|_| self.stage().has_workgroups())
                {
                    self.error(
                        at,
                        "derivatives in this stage need `layout(derivative_group_quadsKHR) in;` or its linear twin",
                    );
                }
            }
        }
    }

    /// Lists the functions that run, callees first, and refuses recursion.
    fn order_functions(&mut self, main: FunctionId) {
        #[derive(Clone, Copy, PartialEq)]
        enum Mark {
            New,
            Open,
            Done,
        }
        let mut marks = vec![Mark::New; self.shader.functions.len()];
        let mut in_bodies = vec![false; self.shader.calls.len()];
        self.shader.functions.iter().for_each(|function| in_bodies[function.calls.range()].fill(true));
        let from_initializers = self.shader.calls.iter().zip(in_bodies).filter(|call| !call.1).map(|call| *call.0);
        let running: Vec<_> = from_initializers.chain([(main, self.shader[main].span)]).collect();
        let others = (0..marks.len() as u32).map(|id| (FunctionId(id), Span::default()));
        for (index, root) in running.iter().copied().chain(others).enumerate() {
            let runs = index < running.len();
            let mut path: Vec<(FunctionId, std::ops::Range<usize>)> = Vec::new();
            let mut next = Some(root);
            loop {
                if let Some((id, span)) = next {
                    let function = &self.shader[id];
                    match marks[id.0 as usize] {
                        Mark::Done => {}
                        Mark::Open => {
                            let cycle = path.iter().map(|step| step.0).skip_while(|&step| step != id).chain([id]);
                            let names: Vec<_> = cycle.take(20).map(|id| self.quoted(self.shader[id].name)).collect();
                            return self.reject(span, format!("GLSL has no recursion: {}", names.join(" calls ")));
                        }
                        Mark::New if runs && function.body.is_none() && function.instruction.is_none() => {
                            return self
                                .reject(span, format!("{} is declared but never defined", self.quoted(function.name)));
                        }
                        Mark::New => {
                            marks[id.0 as usize] = Mark::Open;
                            path.push((id, function.calls.range()));
                        }
                    }
                }
                let Some((id, calls)) = path.last_mut() else { break };
                next = calls.next().map(|call| self.shader.calls[call]);
                if next.is_none() {
                    marks[id.0 as usize] = Mark::Done;
                    self.shader.reachable.extend(runs.then_some(*id));
                    path.pop();
                }
            }
        }
    }

    /// An unsized array with the length that its indices imply, unless it is left to run time.
    fn implied_type(&mut self, ty: Type, length: u32) -> Type {
        match self.shader.types.array(ty) {
            Some((element, Size::Unsized)) if length != RUNTIME_LENGTH => {
                self.shader.types.array_of(element, Size::Fixed(length.max(1)))
            }
            Some((element, views)) if self.shader.types.is_unsized(element) => {
                let element = self.implied_type(element, length);
                self.shader.types.array_of(element, views)
            }
            _ => ty,
        }
    }

    fn settle_sizes(&mut self) {
        for index in 0..self.shader.globals.len() {
            let id = self.shader.globals[index];
            let Some(length) = self.arrayed_length(&self.shader[id].qualifiers).map(|length| length.max(1)) else {
                continue;
            };
            self.size_arrayed_interface(id);
            let stated = self.shader.types.array(self.shader[id].ty).and_then(|array| array.1.default_value());
            let fits =
                stated.is_none_or(|stated| stated == length || (stated < length && self.stage() == Stage::Fragment));
            if !fits || self.shader[id].implied_length > length {
                self.error(self.shader[id].span, format!("the shader's layout gives this array the length {length}"));
            }
        }
        for id in (0..self.shader.variables.len() as u32).map(VariableId) {
            self.shader[id].ty = self.implied_type(self.shader[id].ty, self.shader[id].implied_length);
        }
        // What was measured before may since have been given a size.
        let measurer = Measurer::new(self.options.hlsl_offsets);
        for id in self.shader.types.struct_ids() {
            let Some(storage) = self.shader.types[id].block.as_ref().map(|block| block.storage) else { continue };
            for index in 0..self.shader.types[id]
                .members
                .len()
                .saturating_sub(usize::from(storage == Storage::Buffer || storage.is_heap()))
            {
                let member = &self.shader.types[id].members[index];
                self.shader.types[id].members[index].ty = self.implied_type(member.ty, member.implied_length);
            }
            // Only the device knows the size of a descriptor.
            if self.shader.types[id].members.iter().all(|member| !self.shader.types.contents(member.ty).opaque) {
                self.check_offsets(&measurer, id);
            }
        }
    }

    fn check_single_instances(&mut self) {
        let mut seen = FxHashSet::default();
        let mut shared_blocks = None;
        for index in 0..self.shader.globals.len() {
            let variable = &self.shader[self.shader.globals[index]];
            let (span, is_block) = (variable.span, self.shader.types.block(variable.ty).is_some());
            let kind = match variable.qualifiers.storage {
                Storage::Shared => {
                    let agrees = *shared_blocks.get_or_insert(is_block) == is_block;
                    self.ensure(agrees, span, "shared variables are either all in blocks or all outside them");
                    continue;
                }
                _ if variable.qualifiers.has(flag::PUSH_CONSTANT)
                    && self.shader.dialect.has("NV_push_constant_bank") =>
                {
                    continue;
                }
                _ if variable.qualifiers.has(flag::PUSH_CONSTANT) => "`push_constant` block",
                _ if variable.qualifiers.has(flag::SHADER_RECORD) => "shader record",
                _ if variable.qualifiers.has(flag::PER_TASK) => "`taskNV` block",
                Storage::TaskPayload => "task payload",
                Storage::PayloadIn => "incoming payload",
                Storage::CallableDataIn => "incoming callable data",
                Storage::HitAttribute => "hit attribute",
                _ => continue,
            };
            if !seen.insert(kind) {
                self.error(span, format!("a shader can have only one {kind}"));
            }
        }
    }
}
