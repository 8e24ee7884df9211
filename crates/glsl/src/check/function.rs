//! Declarations and definitions of functions (GLSL 6.1).

use tephrite_ir::Hint;
use tephrite_source::{Name, Span};

use super::scope::Meaning;
use crate::builtins::Mode;
use crate::parse::{Parser, keywords};
use crate::qualifiers::{Key, Qualifiers, Storage, flag};
use crate::tree::{ExprId, Function, FunctionId, List, SpirvId, Statement, Variable};
use crate::types::Type;

pub(crate) struct Prototype {
    pub name: Name,
    pub span: Span,
    pub result: Type,
    pub qualifiers: Qualifiers,
    pub parameters: Vec<Variable>,
    pub instruction: Option<SpirvId>,
    pub hint: Hint,
}

/// Where the parser is within a body.
pub(crate) struct FunctionState {
    pub id: FunctionId,
    /// How many of each enclose the current statement; loops and switches count as conditions too.
    pub loops: u32,
    pub switches: u32,
    pub conditions: u32,
    /// How many `return`s have been read.
    pub returns: u32,
    /// How many `case`s, `break`s and `continue`s.
    pub jumps: u32,
    pub statement_depth: u32,
    pub expression_depth: u32,
}

impl Parser<'_> {
    fn check_parameter(&mut self, parameter: &Variable) {
        let (qualifiers, span, contents) =
            (&parameter.qualifiers, parameter.span, self.shader.types.contents(parameter.ty));
        let is_output = matches!(Mode::of(parameter), Mode::Out | Mode::InOut);
        let allowed =
            flag::CONST | flag::PRECISE | flag::NONUNIFORM | flag::MEMORY | flag::BY_REFERENCE | flag::LITERAL;
        let problem = match qualifiers.storage {
            _ if parameter.ty == Type::VOID => "a parameter cannot be `void`",
            _ if contents.unsized_arrays => "a parameter's array needs a size",
            _ if is_output && contents.opaque && !parameter.ty.is_stateful() => {
                "an opaque parameter cannot be an output"
            }
            _ if is_output && qualifiers.has(flag::CONST) => "an output cannot be `const`",
            _ if qualifiers.has(!allowed)
                || qualifiers.values.iter().any(|value| !matches!(value.0, Key::Decoration | Key::Format)) =>
            {
                "a parameter cannot have these qualifiers"
            }
            Storage::None | Storage::In | Storage::Out | Storage::InOut | Storage::Spirv(_) => "",
            _ => "a parameter can only be `in`, `out` or `inout`",
        };
        self.ensure(problem.is_empty(), span, problem);
        self.require_arithmetic(parameter.ty, span);
    }

    fn check_prototype(&mut self, prototype: &Prototype) {
        let &Prototype { name, span, result, ref qualifiers, ref parameters, .. } = prototype;
        parameters.iter().for_each(|parameter| self.check_parameter(parameter));
        let contents = self.shader.types.contents(result);
        self.ensure(!contents.opaque && !contents.unsized_arrays, span, "a function cannot return this type");
        let is_plain = qualifiers.storage == Storage::None && !qualifiers.has_layout();
        self.ensure(
            is_plain
                && !qualifiers
                    .has(!(flag::PRECISE | flag::NONUNIFORM | if contents.references { flag::MEMORY } else { 0 })),
            span,
            "a result cannot have these qualifiers",
        );
        self.require_arithmetic(result, span);
        if name == keywords::MAIN {
            self.ensure(result == Type::VOID && parameters.is_empty(), span, "`main` takes nothing and returns `void`");
        }
        if self.shader.dialect.es {
            let is_built_in = self.builtin_overloads(name).len > 0;
            self.ensure(!is_built_in, span, "ESSL does not let a built-in function be overloaded");
            self.ensure(self.function.is_none(), span, "ESSL does not let a function be declared inside another");
        }
    }

    pub fn declare_function(&mut self, mut prototype: Prototype, defines: bool) -> FunctionId {
        // What holds state is the same object on both sides of a call, whatever its direction.
        for parameter in prototype.parameters.iter_mut().filter(|parameter| parameter.ty.is_stateful()) {
            parameter.qualifiers.storage = Storage::In;
        }
        self.check_prototype(&prototype);
        let Prototype { name, span, result, qualifiers, parameters, instruction, hint } = prototype;
        let earlier = self.exact_overload(name, parameters.iter().map(|parameter| parameter.ty));
        if let Some(id) = earlier {
            let function = &self.shader[id];
            let passing = |p: &Variable| (Mode::of(p), p.qualifiers.precision, p.qualifiers.has(flag::CONST));
            let problem = match () {
                _ if function.result != result => "is declared with another result type",
                _ if !function.parameters().map(|id| passing(&self.shader[id])).eq(parameters.iter().map(passing)) => {
                    "is declared with other qualifiers on its parameters"
                }
                _ if defines && (function.body.is_some() || function.instruction.is_some()) => "is already defined",
                _ => "",
            };
            if !problem.is_empty() {
                let first = function.span;
                self.error(span, format!("{} {problem}", self.quoted(name))).note(first, "here");
            } else if !defines {
                return id;
            }
        }
        self.ensure(!defines || instruction.is_none(), span, "a `spirv_instruction` has no body");
        let list = List { start: self.shader.variables.len() as u32, len: parameters.len() as u32 };
        self.shader.variables.extend(parameters);
        if let Some(id) = earlier {
            let function = &mut self.shader[id];
            (function.parameters, function.span) = (list, span);
            function.hint = if hint == Hint::None { function.hint } else { hint };
            return id;
        }
        let overload = self.overloads(name).next();
        let id = self.shader.add(Function {
            name,
            span,
            result,
            result_qualifiers: qualifiers,
            parameters: list,
            body: None,
            instruction,
            expressions: List::default(),
            calls: List::default(),
            depth: 0,
            returns_early: false,
            hint,
            is_callback: false,
            overload,
        });
        for id in overload.into_iter().flat_map(|earlier| [earlier, id]) {
            self.checks.overloaded.insert((name, self.parameter_types(id).collect()), id);
        }
        // A prototype inside a function declares the same function as one outside.
        if overload.is_none() && (self.function.is_none() || self.scopes.meaning(name) != Meaning::None) {
            self.declare(name, Meaning::Function(id), span);
        }
        self.scopes.bind_globally(name, Meaning::Function(id), span);
        id
    }

    pub fn open_function(&mut self, id: FunctionId) {
        self.scopes.open();
        for parameter in self.shader[id].parameters() {
            if let Some(name) = self.shader[parameter].name {
                self.declare(name, Meaning::Variable(parameter), self.shader[parameter].span);
            }
        }
        self.shader[id].expressions.start = self.shader.expressions.len() as u32;
        self.shader[id].calls.start = self.shader.calls.len() as u32;
        self.function = Some(FunctionState {
            id,
            loops: 0,
            switches: 0,
            conditions: 0,
            returns: 0,
            jumps: 0,
            statement_depth: 0,
            expression_depth: 0,
        });
    }

    pub fn close_function(&mut self, body: List) {
        self.scopes.close();
        let Some(state) = self.function.take() else { return };
        let ends_in_return = self.shader.sequences[body.range()]
            .last()
            .is_some_and(|&last| matches!(self.shader[last], Statement::Return(..)));
        let (body, expressions, calls) =
            (self.shader.add(Statement::Block(body)), self.shader.expressions.len(), self.shader.calls.len());
        let locals = &mut self.shader.variables[self.shader.functions[state.id.0 as usize].parameters.start as usize..];
        if tephrite_ir::too_many_merges(
            locals.iter().filter(|it| it.written).count(),
            (state.jumps + state.returns) as usize,
        ) {
            locals.iter_mut().for_each(|local| local.needs_memory |= local.written);
        }
        let function = &mut self.shader[state.id];
        function.body = Some(body);
        function.expressions.len = expressions as u32 - function.expressions.start;
        function.calls.len = calls as u32 - function.calls.start;
        function.depth = state.statement_depth + state.expression_depth;
        function.returns_early = state.returns > u32::from(ends_in_return);
        let (name, result, span) = (function.name, function.result, function.span);
        if name == keywords::MAIN {
            self.shader.main = Some(state.id);
        }
        if state.returns == 0
            && !matches!(result, Type::VOID | Type::ERROR)
            && !self.preprocessor.context.diagnostics.has_errors()
        {
            self.error(span, format!("{} never returns its {}", self.quoted(name), self.spell(result)));
        }
    }

    pub fn check_return(&mut self, value: Option<ExprId>, span: Span) -> Option<ExprId> {
        let state = self.function.as_mut()?;
        state.returns += 1;
        let id = state.id;
        match (value, self.shader[id].result) {
            (None, Type::VOID) => None,
            (Some(value), Type::VOID) => {
                Some(self.invalid(self.shader[value].span, "a `void` function returns no value"))
            }
            (Some(value), result) => {
                self.note_read(value);
                let value = self.coerce(value, result);
                self.shader[value].precise |= self.shader[id].result_qualifiers.has(flag::PRECISE);
                Some(value)
            }
            (None, result) => Some(self.invalid(span, format!("this function must return a {}", self.spell(result)))),
        }
    }
}
