//! Calls of the shader's own functions (GLSL 6.1.1).
//!
//! Arguments are evaluated once, from left to right, which also fixes the l-values of outputs. Inputs are copied in
//! before the call and outputs back after it, from left to right. The copy is left out where the argument is a local
//! variable that no other argument touches: nothing could tell the difference.

use smallvec::SmallVec;
use tephrite_ir::{self as ir, Effects, Hint, Inline, InstructionSet, Intrinsic, Label, Value};
use tephrite_spirv::grammar::ExtendedSet;
use tephrite_spirv::storage_class;

use super::place::{Place, Root};
use super::{Lowering, Values, location};
use crate::builtins::Mode;
use crate::options::Options;
use crate::tree::{ExprId, FunctionId, Scope, Shader, SpirvId, UnaryOp, VariableId};

/// A function with at most this many nodes, its inlined callees included, is inlined at every call.
const SMALL_FUNCTION: u32 = 120;
/// How deep the bodies of inlined functions may nest, in statements and expressions.
const MAX_INLINED_DEPTH: u32 = 320;
/// How many nodes inlining and the copying of aggregates may add to a module.
const MAX_GROWTH: u32 = 1 << 22;

#[derive(Clone, Default)]
pub(super) struct Plan {
    wants_inlining: bool,
    /// SPIR-V cannot pass one of its parameters.
    needs_inlining: bool,
    /// The module's function, once something calls it.
    id: Option<ir::FunctionId>,
    /// Its place among the reachable functions, which is before those that call it.
    rank: usize,
    /// For each parameter, the constant that all calls so far have passed.
    constants: Option<Vec<Option<Value>>>,
}

/// Where the jumps of the current function go.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub break_label: Option<Label>,
    pub continue_label: Option<Label>,
    /// For an inlined function: what `return` leaves, if it can come early, and what it sets.
    inlined: Option<(Option<Label>, Option<ir::Variable>)>,
    depth: u32,
}

pub(super) fn plan(shader: &Shader, options: &Options) -> Vec<Plan> {
    let mut plans = vec![Plan::default(); shader.functions.len()];
    let (mut calls, mut sizes) = (vec![0u32; plans.len()], vec![0u32; plans.len()]);
    let callees = |id: FunctionId| shader.calls[shader[id].calls.range()].iter().map(|call| call.0.0 as usize);
    shader.reachable.iter().flat_map(|&id| callees(id)).for_each(|callee| calls[callee] += 1);
    for (rank, &id) in shader.reachable.iter().enumerate() {
        let (function, index) = (&shader[id], id.0 as usize);
        let inlined = callees(id).filter(|&callee| plans[callee].wants_inlining);
        sizes[index] = inlined.fold(function.expressions.len, |size, callee| size.saturating_add(sizes[callee]));
        let needs_inlining = function.parameters().any(|parameter| {
            shader.types.contents(shader[parameter].ty).opaque || Mode::of(&shader[parameter]) == Mode::Memory
        });
        let pays = options.optimize
            && (calls[index] <= 1 || sizes[index] <= SMALL_FUNCTION)
            && function.hint != Hint::DontUnroll;
        plans[index] = Plan { wants_inlining: needs_inlining || pays, needs_inlining, rank, ..Plan::default() };
    }
    plans
}

/// What becomes of an argument.
struct Passed {
    /// What the parameter stands for, or holds at first.
    place: Place,
    /// Whether `place` is the argument itself rather than a value to copy.
    is_alias: bool,
    /// Where to copy the parameter after the call.
    destination: Option<Place>,
}

impl Lowering<'_> {
    /// Counts code that the source does not spell out. Past the limit there is an error, and the answer is no.
    pub(super) fn spend(&mut self, nodes: u32) -> bool {
        self.growth = self.growth.saturating_add(nodes);
        if self.growth > MAX_GROWTH {
            self.fail(format!(
                "inlined calls and copies of aggregates make more than the limit of {MAX_GROWTH} operations"
            ));
        }
        self.error.is_none()
    }

    /// Whether a parameter is a pointer in the module's function.
    fn passes_pointer(&self, parameter: VariableId) -> bool {
        matches!(Mode::of(&self.shader[parameter]), Mode::Out | Mode::InOut)
    }

    /// The module's function, which is lowered after the current one.
    pub(super) fn function_id(&mut self, id: FunctionId) -> ir::FunctionId {
        if let Some(known) = self.functions[id.0 as usize].id {
            return known;
        }
        let source = &self.shader[id];
        let parameter_type = |parameter: VariableId| {
            let ty = self.ty(self.shader[parameter].ty);
            if self.passes_pointer(parameter) { self.b.pointer_type(storage_class::Function, ty) } else { ty }
        };
        let parameters = source.parameters().map(parameter_type).collect();
        let mut function = ir::Function::new(self.names.text(source.name), parameters, self.ty(source.result));
        function.location = location(source.span);
        function.inline = match source.hint {
            Hint::Unroll => Inline::Always,
            Hint::DontUnroll => Inline::Never,
            _ => Inline::Auto,
        };
        self.pending.push(self.functions[id.0 as usize].rank);
        *self.functions[id.0 as usize].id.insert(self.module.add_function(function))
    }

    /// A function as the operand of an instruction.
    pub(super) fn callback(&mut self, id: FunctionId) -> Value {
        if self.functions[id.0 as usize].needs_inlining {
            self.fail("a function with opaque parameters can only be called");
        }
        let function = self.function_id(id);
        if !self.module.callbacks.contains(&function) {
            self.module.callbacks.push(function);
        }
        self.b.function_operand(function)
    }

    /// Lowers the functions that were called and not inlined, each once all its calls are known.
    pub(super) fn pending_functions(&mut self) {
        while let Some(rank) = self.pending.pop().filter(|_| self.error.is_none()) {
            let id = self.shader.reachable[rank];
            let (source, function) = (&self.shader[id], self.function_id(id));
            self.b.location = location(source.span);
            let types = self.module.function(function).parameters.clone();
            let mut values: Values = types.into_iter().map(|ty| self.b.parameter(ty)).collect();
            let is_known = self.options.optimize && !source.is_callback;
            let constants = self.functions[id.0 as usize].constants.iter().flatten().filter(|_| is_known);
            values.iter_mut().zip(constants).for_each(|(value, constant)| *value = constant.unwrap_or(*value));
            for (parameter, value) in source.parameters().zip(values) {
                let (ty, is_alias) = (self.shader[parameter].ty, self.passes_pointer(parameter));
                let root = if is_alias { Root::Pointer(value) } else { Root::Value(value) };
                let place = Place::new(root, ty, self.ty(ty), storage_class::Function);
                self.bind(parameter, &Passed { place, is_alias, destination: None });
            }
            self.body(id);
            let result = self.ty(source.result);
            let undefined = (result != ir::Type::VOID).then(|| self.b.undefined(result));
            self.b.return_value(undefined);
            self.module.functions[function.0 as usize].body = self.b.finish();
        }
    }

    /// Lowers a function's body as that of the module's current function.
    pub(super) fn body(&mut self, id: FunctionId) {
        self.frame = Frame { depth: self.shader[id].depth, ..Frame::default() };
        self.shader[id].body.inspect(|&body| self.statement(body));
    }

    pub(super) fn leave_function(&mut self, value: Option<Value>) {
        let Some((exit, result)) = self.frame.inlined else { return self.b.return_value(value) };
        if let Some((result, value)) = result.zip(value) {
            self.b.set(result, value);
        }
        exit.inspect(|&exit| self.b.break_from(exit));
    }

    /// Lowers a function's body in the current one.
    pub(super) fn inline(&mut self, id: FunctionId) -> Value {
        let (function, ty) = (&self.shader[id], self.ty(self.shader[id].result));
        let result = (ty != ir::Type::VOID).then(|| self.b.declare(ty));
        let exit = function.returns_early.then(|| self.b.begin_block());
        let frame =
            Frame { inlined: Some((exit, result)), depth: self.frame.depth + function.depth + 1, ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, frame);
        if self.spend(function.expressions.len + 1) {
            function.body.inspect(|&body| self.statement(body));
        }
        self.frame = outer;
        exit.inspect(|_| self.b.end());
        result.map_or(self.b.undefined(ty), |result| self.b.get(result))
    }

    /// Whether the parameter at `index` can be its argument itself.
    fn may_alias(&self, function: FunctionId, arguments: &[ExprId], index: usize) -> bool {
        let (shader, argument) = (self.shader, arguments[index]);
        let parameter = |index: usize| &shader[VariableId(shader[function].parameters.start + index as u32)];
        let Some(root) = shader.root_variable(argument) else { return false };
        let is_output = |index: usize| matches!(Mode::of(parameter(index)), Mode::Out | Mode::InOut);
        let interferes = |other: usize| {
            (other > index && shader[arguments[other]].effects)
                || (other != index
                    && shader.root_variable(arguments[other]) == Some(root)
                    && (is_output(other) || is_output(index)))
        };
        // A parameter that stands for a global is as visible as the global.
        let is_local = shader[root].scope != Scope::Global
            && self.places[root.0 as usize].as_ref().is_some_and(|place| place.class == storage_class::Function);
        let is_worthwhile = is_output(index) || (!parameter(index).written && shader[argument].ty.numeric().is_none());
        is_local && is_worthwhile && shader[argument].ty == parameter(index).ty && !(0..arguments.len()).any(interferes)
    }

    fn bind(&mut self, parameter: VariableId, passed: &Passed) {
        let variable = &self.shader[parameter];
        let mode = Mode::of(variable);
        let stays_a_value =
            mode == Mode::In && matches!(passed.place.root, Root::Value(value) if self.can_be_value(parameter, value));
        let place = if passed.is_alias || stays_a_value {
            if !matches!(passed.place.root, Root::Variable(_)) {
                self.describe(parameter, &passed.place);
            }
            passed.place.clone()
        } else {
            let local = self.local(variable.ty, self.lives_in_memory(parameter));
            self.describe(parameter, &local);
            if mode != Mode::Out {
                let value = self.load(&passed.place);
                self.store(&local, value);
            }
            local
        };
        self.places[parameter.0 as usize] = Some(place);
    }

    fn pass(&mut self, function: FunctionId, arguments: &[ExprId], index: usize, inlines: bool) -> Passed {
        let (id, argument) = (VariableId(self.shader[function].parameters.start + index as u32), arguments[index]);
        let (parameter, mode) = (&self.shader[id], Mode::of(&self.shader[id]));
        let is_output = matches!(mode, Mode::Out | Mode::InOut);
        let mut place = self.place(argument);
        if mode == Mode::Memory || self.shader.types.contents(parameter.ty).opaque {
            place.qualifiers |= parameter.qualifiers.flags;
            return Passed { place, is_alias: true, destination: None };
        }
        let fits = match inlines {
            true => self.can_host(place.root, id) && place.ty == parameter.ty,
            false => is_output && matches!(place.root, Root::Pointer(_)) && place.is_whole(),
        };
        if fits && self.may_alias(function, arguments, index) {
            return Passed { place, is_alias: true, destination: None };
        }
        let ty = self.ty(parameter.ty);
        let value = if mode == Mode::Out { self.b.undefined(ty) } else { self.load(&place) };
        Passed { place: self.temporary(value, parameter.ty), is_alias: false, destination: is_output.then_some(place) }
    }

    pub(super) fn call(&mut self, id: ExprId, function: FunctionId, arguments: &[ExprId]) -> Value {
        let (source, plan) = (&self.shader[function], &self.functions[function.0 as usize]);
        if let Some(instruction) = source.instruction {
            return self.spirv_call(id, function, instruction, arguments);
        }
        let inlines = plan.wants_inlining && self.frame.depth + source.depth <= MAX_INLINED_DEPTH;
        if plan.needs_inlining && !inlines {
            self.enter(id);
            self.fail("functions with opaque parameters are inlined, and these calls nest too deep for that");
            let ty = self.ty(source.result);
            return self.b.undefined(ty);
        }
        let mut passed: SmallVec<[Passed; 4]> =
            (0..arguments.len()).map(|index| self.pass(function, arguments, index, inlines)).collect();
        self.enter(id);
        let result = if inlines {
            self.landmark(ir::Landmark::ScopeStart);
            source.parameters().zip(&passed).for_each(|(parameter, passed)| self.bind(parameter, passed));
            source
                .parameters()
                .zip(&mut passed)
                .for_each(|(parameter, passed)| passed.place = self.variable(parameter));
            let result = self.inline(function);
            self.landmark(ir::Landmark::ScopeEnd);
            result
        } else {
            let operands: Values = source
                .parameters()
                .zip(&mut passed)
                .map(|(parameter, passed)| self.operand(parameter, passed))
                .collect();
            let (callee, ty) = (self.function_id(function), self.ty(source.result));
            let first = || operands.iter().map(|&operand| operand.is_constant().then_some(operand)).collect();
            for (known, &operand) in
                self.functions[function.0 as usize].constants.get_or_insert_with(first).iter_mut().zip(&operands)
            {
                known.take_if(|known| *known != operand);
            }
            self.b.call(callee, ty, &operands)
        };
        self.enter(id);
        self.flags = ir::Flags::NONE;
        for (passed, &argument) in passed.iter().zip(arguments) {
            if let Some(destination) = &passed.destination {
                let value = self.load(&passed.place);
                let value = self.unary(UnaryOp::Convert, value, passed.place.ty, self.shader[argument].ty);
                self.store(destination, value);
            }
        }
        result
    }

    /// What a call that is not inlined passes. An output gets a variable of its own.
    fn operand(&mut self, parameter: VariableId, passed: &mut Passed) -> Value {
        if !self.passes_pointer(parameter) {
            return self.load(&passed.place);
        }
        if !passed.is_alias {
            let (value, local) = (self.load(&passed.place), self.local(passed.place.ty, true));
            if Mode::of(&self.shader[parameter]) == Mode::InOut {
                self.store(&local, value);
            }
            passed.place = local;
        }
        self.pointer(&passed.place)
    }

    fn spirv_call(&mut self, id: ExprId, function: FunctionId, instruction: SpirvId, arguments: &[ExprId]) -> Value {
        let mut operands = Values::new();
        for (parameter, &argument) in self.shader[function].parameters().zip(arguments) {
            match Mode::of(&self.shader[parameter]) {
                Mode::Constant => operands.extend(self.spirv_operand(crate::tree::SpirvOperand::Literal(argument))),
                Mode::In => operands.push(self.value(argument)),
                _ => {
                    let place = self.place(argument);
                    operands.push(self.pointer(&place));
                }
            }
        }
        self.enter(id);
        self.need_spirv(instruction);
        let clause = &self.shader[instruction];
        let mut intrinsic = Intrinsic::core(clause.number as u16, Effects::Writes);
        if let Some(set) = clause.set.map(|set| String::from_utf8_lossy(&self.shader[set])) {
            match ExtendedSet::from_import(&set) {
                Some(known) => intrinsic.set = InstructionSet::Named(known.import_name()),
                None => self.fail(format!("the instruction set `{set}` is not known")),
            }
        }
        let ty = self.ty(self.shader[id].ty);
        self.intrinsic(intrinsic, ty, &operands)
    }

    pub(super) fn need_spirv(&mut self, id: SpirvId) {
        self.shader[id].capabilities.iter().for_each(|&capability| self.need(capability));
        self.shader[id]
            .extensions
            .iter()
            .for_each(|&name| self.need_extension(&String::from_utf8_lossy(&self.shader[name])));
    }
}
