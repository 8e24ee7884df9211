//! Calls, and the choice among overloads (GLSL 6.1).

use smallvec::SmallVec;
use tephrite_source::{Name, Span};

use super::scope::Meaning;
use crate::builtins::{FUNCTIONS, Mode, Pattern, ScalarPattern, Shape, Signature};
use crate::parse::Parser;
use crate::qualifiers::flag;
use crate::tree::{ExprId, ExprKind, FunctionId, List, SignatureId};
use crate::types::{Family, Scalar, Type};

#[derive(Clone, Copy)]
enum Callee {
    User(FunctionId),
    /// With the result's type, unless code decides it.
    Builtin(SignatureId, Option<Type>),
}

struct Candidate {
    callee: Callee,
    parameters: SmallVec<[(Type, Mode); 4]>,
    /// How poor each argument's conversion is.
    costs: SmallVec<[u8; 16]>,
}

impl Candidate {
    fn is_exact(&self) -> bool {
        self.costs.iter().all(|&cost| cost == 0)
    }
}

/// A promotion is better than a conversion, and a conversion to `float` than one to `double`. Among the many overloads
/// of a built-in function, staying an integer is also better than becoming a float.
fn conversion_cost(from: Scalar, to: Scalar, built_in: bool) -> u8 {
    match (from, to) {
        (Scalar::F32, Scalar::F64) => 1,
        (_, Scalar::I32 | Scalar::F32) if from.is_float() == to.is_float() => 1,
        (_, Scalar::F64) => 6,
        _ if !built_in => 2,
        _ if to.is_integer() => 2 + u8::from(to.bits() == 64) + u8::from(to.bits() == 64 && !to.is_signed()),
        _ => 5,
    }
}

impl Parser<'_> {
    /// The signatures called `name` that the shader may use.
    pub(super) fn builtin_overloads(&mut self, name: Name) -> List {
        let (generation, known) = self.checks.overloads.get(name);
        if generation == self.generation {
            return known;
        }
        let start = self.shader.signatures.len();
        for row in FUNCTIONS.rows(self.preprocessor.context.names.text(name)) {
            if self.shader.dialect.allows(row.section) {
                self.shader.signatures.push(Signature::parse(row, &mut self.shader.types));
            }
        }
        let list = List { start: start as u32, len: (self.shader.signatures.len() - start) as u32 };
        self.checks.overloads.set(name, (self.generation, list));
        list
    }

    fn candidate(
        &self,
        callee: Callee,
        parameters: SmallVec<[(Type, Mode); 4]>,
        arguments: &[ExprId],
    ) -> Option<Candidate> {
        let cost = |(&(parameter, mode), &argument): (&(Type, Mode), &ExprId)| {
            let (from, to) =
                if mode == Mode::Out { (parameter, self.ty(argument)) } else { (self.ty(argument), parameter) };
            if from == to {
                return Some(0);
            }
            let scalars = self.shader.types.scalar_of(from).zip(self.shader.types.scalar_of(to))?;
            (self.converts(from, to) && !matches!(mode, Mode::InOut | Mode::Memory))
                .then(|| conversion_cost(scalars.0, scalars.1, matches!(callee, Callee::Builtin(..))))
        };
        let costs = parameters.iter().zip(arguments).map(cost).collect::<Option<_>>()?;
        Some(Candidate { callee, parameters, costs })
    }

    /// The type of the argument that decides a signature's generic shape, if it has a shape that the signature takes.
    fn generic_shape(&self, id: SignatureId, arguments: &[ExprId]) -> Option<Type> {
        let patterns = self.shader[id].parameters.iter().flatten().map(|parameter| parameter.0);
        let shaped = patterns.zip(arguments).find_map(|(pattern, &argument)| match pattern {
            Pattern::Generic(_, Shape::Lanes(_)) | Pattern::Exact(_) | Pattern::Any => None,
            Pattern::Generic(_, shape) => Some((shape, self.ty(argument))),
        });
        let Some((shape, ty)) = shaped else { return Some(Type::FLOAT) };
        let fits = match (ty.numeric(), self.shader.types.parametric(ty).map(|parametric| parametric.family)) {
            (Some(numeric), _) => match shape {
                Shape::Matrix => numeric.columns > 1,
                Shape::SquareMatrix => numeric.columns > 1 && numeric.columns == numeric.rows,
                _ => numeric.columns == 1 && (numeric.rows > 1 || shape != Shape::Vector),
            },
            (_, Some(Family::LongVector)) => matches!(shape, Shape::Vector | Shape::ScalarOrVector),
            (_, Some(Family::CooperativeVector)) => {
                matches!(
                    self.shader[id].row.name,
                    "fma" | "min" | "max" | "clamp" | "step" | "exp" | "log" | "tanh" | "atan"
                )
            }
            _ => false,
        };
        fits.then_some(ty)
    }

    fn instantiate(
        &mut self,
        id: SignatureId,
        generic: Scalar,
        shape: Type,
        arguments: &[ExprId],
    ) -> Option<Candidate> {
        let crate::tree::Shader { signatures, types, expressions, .. } = &mut self.shader;
        let signature = &signatures[id.0 as usize];
        let parameters = signature.parameters.iter().flatten().zip(arguments).map(|(&(pattern, mode), argument)| {
            (pattern.instantiate(types, generic, shape).unwrap_or(expressions[argument.0 as usize].ty), mode)
        });
        let parameters = parameters.collect();
        let result = signature.result.instantiate(types, generic, shape);
        self.candidate(Callee::Builtin(id, result), parameters, arguments)
    }

    /// Adds the instances of a signature that take these arguments: the one that could be exact, or else the others.
    fn offer_builtin(&mut self, id: SignatureId, arguments: &[ExprId], exact: bool, found: &mut Vec<Candidate>) {
        let Some(patterns) = &self.shader[id].parameters else {
            let parameters = arguments.iter().map(|&argument| (self.ty(argument), Mode::In)).collect();
            return found.extend(self.candidate(Callee::Builtin(id, None), parameters, arguments).filter(|_| exact));
        };
        if patterns.len() != arguments.len() {
            return;
        }
        let Some(shape) = self.generic_shape(id, arguments) else { return };
        let generic =
            patterns.iter().position(|parameter| matches!(parameter.0, Pattern::Generic(ScalarPattern::Generic, _)));
        let own = generic.map_or(Some(Scalar::F32), |index| self.shader.types.scalar_of(self.ty(arguments[index])));
        let Some(own) = own else { return };
        let scalars = if generic.is_some() { self.shader[id].scalars } else { own.bit() };
        let mut remaining = scalars & if exact { own.bit() } else { !own.bit() };
        while let Some(&scalar) = Scalar::ALL.get(remaining.trailing_zeros() as usize) {
            remaining &= remaining - 1;
            if self.shader.dialect.can_compute(scalar) {
                found.extend(self.instantiate(id, scalar, shape, arguments));
            }
        }
    }

    pub(super) fn overloads(&self, name: Name) -> impl Iterator<Item = FunctionId> {
        let last = if let Meaning::Function(id) = self.scopes.meaning(name) { Some(id) } else { None };
        std::iter::successors(last, |&id| self.shader[id].overload)
    }

    /// The shader's own function that takes just these types.
    pub(super) fn exact_overload(&self, name: Name, types: impl Iterator<Item = Type>) -> Option<FunctionId> {
        let last = self.overloads(name).next()?;
        match self.shader[last].overload {
            Some(_) => self.checks.overloaded.get(&(name, types.collect())).copied(),
            None => self.parameter_types(last).eq(types).then_some(last),
        }
    }

    pub(super) fn parameter_types(&self, id: FunctionId) -> impl Iterator<Item = Type> {
        self.shader[id].parameters().map(|parameter| self.shader[parameter].ty)
    }

    pub fn check_call(&mut self, name: Name, arguments: &mut [ExprId], span: Span) -> ExprId {
        if !matches!(self.scopes.meaning(name), Meaning::None | Meaning::Function(_)) {
            return self.invalid(span, format!("{} is not a function", self.quoted(name)));
        }
        if self.any_error(arguments) {
            return self.silent_error(span);
        }
        if let Some(id) = self.exact_overload(name, arguments.iter().map(|&argument| self.ty(argument))) {
            for (argument, parameter) in arguments.iter_mut().zip(self.shader[id].parameters()) {
                *argument = self.pass(*argument, self.shader[parameter].ty, Mode::of(&self.shader[parameter]));
            }
            return if self.any_error(arguments) {
                self.silent_error(span)
            } else {
                self.user_call(id, arguments, span)
            };
        }
        let mut found = std::mem::take(&mut self.checks.candidates.0);
        for id in self.overloads(name).filter(|&id| self.shader[id].parameters.len as usize == arguments.len()) {
            let parameters = self.shader[id].parameters().map(|id| (self.shader[id].ty, Mode::of(&self.shader[id])));
            found.extend(self.candidate(Callee::User(id), parameters.collect(), arguments));
        }
        'search: for exact in [true, false] {
            for id in self.builtin_overloads(name).range() {
                if found.iter().any(Candidate::is_exact) {
                    break 'search;
                }
                self.offer_builtin(SignatureId(id as u32), arguments, exact, &mut found);
            }
        }
        let no_worse = |a: &Candidate, b: &Candidate| a.costs.iter().zip(&b.costs).all(|(a, b)| a <= b);
        let beats = |a: &Candidate, b: &Candidate| {
            std::ptr::eq(a, b) || (no_worse(a, b) && (a.costs != b.costs || matches!(b.callee, Callee::Builtin(..))))
        };
        let node = match found.iter().find(|a| found.iter().all(|b| beats(a, b))) {
            Some(best) => self.apply(best, arguments, span),
            None => self.no_overload(name, arguments, !found.is_empty(), span),
        };
        found.clear();
        self.checks.candidates.0 = found;
        node
    }

    #[cold]
    fn no_overload(&mut self, name: Name, arguments: &[ExprId], ambiguous: bool, span: Span) -> ExprId {
        let text = self.text(name).to_owned();
        let list = |types: &mut dyn Iterator<Item = Type>| {
            types.map(|ty| self.spell(ty).replace('`', "")).collect::<Vec<_>>().join(", ")
        };
        let given = list(&mut arguments.iter().map(|&argument| self.ty(argument)));
        let describe = |id: FunctionId| (self.shader[id].span, list(&mut self.parameter_types(id)));
        let declared: Vec<_> = self.overloads(name).take(4).map(describe).collect();
        if declared.is_empty() && self.builtin_overloads(name).len == 0 {
            if self.available_row(&FUNCTIONS, &text, span).is_none() && FUNCTIONS.id(&text).is_none() {
                self.report_unknown(name, span.first.into(), "is not a function that is declared");
            }
            return self.silent_error(span);
        }
        let unavailable = FUNCTIONS.rows(&text).find(|row| !self.shader.dialect.in_version(row.section));
        let help = unavailable.map(|row| format!("another overload {}", self.shader.dialect.shortfall(row.section)));
        let problem = if ambiguous { "several overloads" } else { "no overload" };
        let error = self.error(span, format!("{problem} of `{text}` can take `({given})`"));
        error.help = help;
        for (at, parameters) in declared {
            error.note(at, format!("this one takes `({parameters})`"));
        }
        self.silent_error(span)
    }

    /// Checks or converts an argument for its parameter.
    pub(super) fn pass(&mut self, argument: ExprId, ty: Type, mode: Mode) -> ExprId {
        let span = self.shader[argument].span;
        if matches!(mode, Mode::In | Mode::Repeated) {
            self.note_read(argument);
        }
        match mode {
            Mode::In | Mode::Repeated => return self.coerce(argument, ty),
            Mode::Constant if self.shader.value(argument).is_some() => return self.coerce(argument, ty),
            Mode::Constant => return self.invalid(span, "this argument must be a constant"),
            Mode::Out if self.check_writable(argument) => {}
            Mode::InOut if self.check_writable(argument) => self.check_readable(argument),
            Mode::Memory if self.access_storage(argument).is_some() => {
                if let Some(root) = self.shader.root_variable(argument) {
                    (self.shader[root].needs_memory, self.shader[root].written) = (true, true);
                }
            }
            Mode::Memory => return self.invalid(span, "this argument must be a variable, or part of one"),
            Mode::Out | Mode::InOut => return self.silent_error(span),
        }
        argument
    }

    fn apply(&mut self, chosen: &Candidate, arguments: &mut [ExprId], span: Span) -> ExprId {
        for (argument, &(ty, mode)) in arguments.iter_mut().zip(&chosen.parameters) {
            *argument = self.pass(*argument, ty, mode);
        }
        match chosen.callee {
            _ if self.any_error(arguments) => self.silent_error(span),
            Callee::Builtin(id, result) => self.builtin_call(id, result, arguments, span),
            Callee::User(id) => self.user_call(id, arguments, span),
        }
    }

    fn user_call(&mut self, id: FunctionId, arguments: &[ExprId], span: Span) -> ExprId {
        for (parameter, &argument) in self.shader[id].parameters().zip(arguments) {
            let (ty, at) = (self.ty(argument), self.shader[argument].span);
            if self.shader.types.contents(ty).opaque {
                let dropped = self.access_flags(argument)
                    & flag::MEMORY
                    & !flag::RESTRICT
                    & !self.shader[parameter].qualifiers.flags;
                self.ensure(dropped == 0, at, "the parameter lacks a memory qualifier that this argument has");
                let is_made_here = matches!(self.shader[argument].kind, ExprKind::Construct(_));
                self.ensure(!is_made_here, at, "a combined sampler must be made in the built-in call that uses it");
            }
        }
        self.shader.calls.push((id, span));
        let list = self.shader.list(arguments);
        let node = self.node(ExprKind::Call(id, list), self.shader[id].result, span);
        let qualifiers = &self.shader[id].result_qualifiers;
        (self.shader[node].precision, self.shader[node].nonuniform) =
            (qualifiers.precision, qualifiers.has(flag::NONUNIFORM));
        node
    }
}

/// A list that each call reuses.
#[derive(Default)]
pub(super) struct Candidates(Vec<Candidate>);
