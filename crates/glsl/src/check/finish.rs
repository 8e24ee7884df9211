//! What can be settled only at the end of a shader, as a linker would.

use rustc_hash::{FxHashMap, FxHashSet};
use tephrite_source::Span;

use super::access::RUNTIME_LENGTH;
use crate::builtins::LAYOUTS;
use crate::layout::{self, MAX_LOCATIONS, Measurer};
use crate::options::Stage;
use crate::parse::Parser;
use crate::qualifiers::{Key, Qualifiers, Storage, flag};
use crate::tree::{ExprId, ExprKind, FunctionId, Statement, VariableId};
use crate::types::{Scalar, Size, Type};

const TOO_MANY_LOCATIONS: &str = "this takes more than the limit of 4096 locations";

/// What occupies the components of one location.
#[derive(Default)]
struct Occupant {
    components: u32,
    /// The scalars and interpolation that all of them share.
    kind: (u32, u64),
}

impl Parser<'_> {
    pub fn finish(&mut self, end: Span) {
        let Some(main) = self.shader.main else { return self.reject(end, "the shader has no `main` function") };
        let span = self.shader[main].span;
        self.require_stage_extension(span.first);
        self.check_required_layouts(span);
        self.order_functions(main);
        self.settle_sizes();
        self.check_single_instances();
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
                self.error(self.shader[id].span, format!("the shader's layout gives this array {length} elements"));
            }
        }
        for id in (0..self.shader.variables.len() as u32).map(VariableId) {
            self.shader[id].ty = self.implied_type(self.shader[id].ty, self.shader[id].implied_length);
        }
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

    /// Gives locations to inputs and outputs that have none, and refuses those that overlap.
    fn assign_locations(&mut self) {
        let mut taken = FxHashMap::default();
        let mut unplaced = Vec::new();
        for index in 0..self.shader.globals.len() {
            let id = self.shader.globals[index];
            let variable = self.shader[id].clone();
            let (qualifiers, mut ty) = (&variable.qualifiers, variable.ty);
            if qualifiers.gives(Key::BuiltIn) || qualifiers.has(flag::PER_TASK) || qualifiers.storage.is_resource() {
                continue;
            }
            for has_dimension in [self.is_arrayed(qualifiers), qualifiers.has(flag::PER_VIEW)] {
                ty = self.shader.types.array(ty).filter(|_| has_dimension).map_or(ty, |array| array.0);
            }
            let members =
                self.shader.types.block(ty).map_or(Vec::new(), |block| self.shader.types[block].members.clone());
            if qualifiers.gives(Key::Location) {
                self.occupy(&mut taken, qualifiers, qualifiers, ty, variable.span);
            } else if members.first().is_some_and(|first| first.qualifiers.gives(Key::Location)) {
                for member in &members {
                    let ty = layout::in_one_view(&self.shader.types, member);
                    self.occupy(&mut taken, qualifiers, &member.qualifiers, ty, member.span);
                }
            } else if qualifiers.storage.is_stage_interface()
                && !qualifiers.gives(Key::Decoration)
                && !members.first().is_some_and(|first| first.qualifiers.gives(Key::Decoration))
            {
                unplaced.push((id, ty));
            }
        }
        // As in glslang they count from 0, but here they step over the stated ones.
        let mut next = [0u32; 2];
        for (id, ty) in unplaced {
            let (storage, span) = (self.shader[id].qualifiers.storage, self.shader[id].span);
            let (next, count) =
                (&mut next[usize::from(storage == Storage::Out)], layout::locations(&self.shader.types, ty));
            let wanted = |first: u32| first..first.saturating_add(count).min(MAX_LOCATIONS);
            while let Some(stated) = wanted(*next).rfind(|&location| taken.contains_key(&(storage, location, 0))) {
                *next = stated + 1;
            }
            self.shader[id].qualifiers.set(Key::Location, *next);
            *next = next.saturating_add(count);
            if !self.ensure(*next <= MAX_LOCATIONS, span, TOO_MANY_LOCATIONS) {
                return;
            }
        }
    }

    fn occupy(
        &mut self,
        taken: &mut FxHashMap<(Storage, u32, u32), Occupant>,
        owner: &Qualifiers,
        own: &Qualifiers,
        ty: Type,
        span: Span,
    ) {
        let (storage, first) = (owner.storage, own.get(Key::Location).unwrap_or(0));
        let space = match storage {
            Storage::PayloadIn => Storage::Payload,
            Storage::CallableDataIn => Storage::CallableData,
            other => other,
        };
        let count = if storage.is_stage_interface() || storage == Storage::TileImage {
            layout::locations(&self.shader.types, ty)
        } else {
            1
        };
        if !self.ensure(first.saturating_add(count) <= MAX_LOCATIONS, span, TOO_MANY_LOCATIONS) {
            return;
        }
        let vector = self
            .shader
            .types
            .innermost(ty)
            .numeric()
            .filter(|numeric| numeric.columns == 1 && storage.is_stage_interface());
        let words = vector.map_or(4, |vector| vector.rows * vector.scalar.bits().div_ceil(32));
        let interpolation = (owner.flags | own.flags) & (flag::INTERPOLATION & !flag::SMOOTH | flag::AUXILIARY);
        let kind =
            (vector.map_or(0, |vector| vector.scalar.bits() + u32::from(vector.scalar.is_float())), interpolation);
        for step in 0..count {
            let used = if words > 4 && step % 2 == 1 { words - 4 } else { words.min(4) };
            let components = ((1 << used) - 1) << own.get(Key::Component).unwrap_or(0);
            let occupant = taken
                .entry((space, first + step, own.get(Key::Index).unwrap_or(0)))
                .or_insert(Occupant { components: 0, kind });
            if occupant.components & components != 0 || occupant.kind != kind {
                let problem = if occupant.components & components != 0 {
                    "is already taken"
                } else {
                    "holds another type or interpolation"
                };
                return self.reject(span, format!("the location {} {problem}", first + step));
            }
            occupant.components |= components;
        }
    }

    /// A tile image reads what the output at its location writes.
    fn check_tile_images(&mut self) {
        for index in 0..self.shader.globals.len() {
            let (image, types) = (&self.shader[self.shader.globals[index]], &self.shader.types);
            let location =
                image.qualifiers.get(Key::Location).filter(|_| image.qualifiers.storage == Storage::TileImage);
            let Some(output) = location.and_then(|at| self.shader.at_location(&[Storage::Out], at)) else { continue };
            let read = types.innermost(image.ty).image().map(|image| image.scalar.is_float());
            let agrees = read == types.scalar_of(types.innermost(self.shader[output].ty)).map(Scalar::is_float);
            self.ensure(agrees, image.span, "the output at this location has another type");
        }
    }

    /// Checks the captured outputs, and gives each buffer without a stride the one that they imply.
    fn check_transform_feedback(&mut self) {
        let (measurer, mut captured) = (Measurer::default(), Vec::new());
        for variable in self.shader.globals.iter().map(|&id| &self.shader[id]) {
            let buffer = variable.qualifiers.get(Key::XfbBuffer).unwrap_or(0);
            let members =
                self.shader.types.block(variable.ty).map_or(&[][..], |block| &self.shader.types[block].members);
            let parts = members.iter().map(|member| (&member.qualifiers, member.ty, member.span));
            for (qualifiers, ty, span) in parts.chain([(&variable.qualifiers, variable.ty, variable.span)]) {
                let extent = || layout::feedback_extent(&measurer, &self.shader.types, ty);
                captured.extend(qualifiers.get(Key::XfbOffset).map(|offset| (buffer, offset, extent(), span)));
            }
        }
        captured.sort_by_key(|output| (output.0, output.1));
        for outputs in captured.chunk_by(|a, b| a.0 == b.0) {
            let (mut end, mut widest) = (0u32, 1);
            for &(_, offset, (size, align), span) in outputs {
                self.ensure(offset % align == 0, span, "`xfb_offset` must be a multiple of the size of a component");
                self.ensure(offset >= end, span, "this output overlaps another in its transform-feedback buffer");
                (end, widest) = (offset.saturating_add(size), widest.max(align));
            }
            let (buffer, span) = (outputs[0].0, outputs[outputs.len() - 1].3);
            match self.shader.xfb_strides.iter().find(|known| known.0 == buffer) {
                Some(&(_, stride)) => {
                    _ = self.ensure(
                        stride >= end && stride % widest == 0,
                        span,
                        "this output does not fit its buffer's `xfb_stride`",
                    )
                }
                None => self.shader.xfb_strides.push((buffer, end.div_ceil(widest).saturating_mul(widest))),
            }
        }
    }

    /// Marks all that a `precise` variable's value is computed from (GLSL 4.9), whole variables at a time.
    fn spread_precise(&mut self) {
        let mut sources: FxHashMap<VariableId, Vec<ExprId>> = FxHashMap::default();
        let mut pending = Vec::new();
        for id in (0..self.shader.expressions.len() as u32).map(ExprId) {
            if let ExprKind::Assign(target, _) | ExprKind::Update { target, .. } = self.shader[id].kind {
                self.shader.root_variable(target).inspect(|&root| sources.entry(root).or_default().push(id));
                pending.extend((self.access_flags(target) & flag::PRECISE != 0).then_some(id));
            }
            pending.extend(std::mem::take(&mut self.shader[id].precise).then_some(id));
        }
        let declarations = self.shader.statements.iter().filter_map(|statement| match *statement {
            Statement::Declare(variable, value) => Some((variable, value?)),
            _ => None,
        });
        for (variable, value) in declarations.chain(self.shader.initializers.iter().copied()) {
            sources.entry(variable).or_default().push(value);
            pending.extend(self.shader[variable].qualifiers.has(flag::PRECISE).then_some(value));
        }
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut self.shader[id].precise, true) {
                match self.shader[id].kind {
                    ExprKind::Variable(variable) => pending.extend(sources.remove(&variable).unwrap_or_default()),
                    ExprKind::Assign(_, operand) | ExprKind::Index(operand, _) => pending.push(operand),
                    kind => self.shader.for_each_operand(kind, |operand| pending.push(operand)),
                }
            }
        }
    }
}
