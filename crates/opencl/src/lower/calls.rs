//! Calls of the program's functions and of built-in ones.

use smallvec::SmallVec;
use tephrite_ir::{self as ir, Value};
use tephrite_source::Pos;

use super::places::Place;
use super::{Lowering, Origin, declaration};
use crate::builtins::{self, Overload, Site};
use crate::representation::ir_type;
use crate::tree::{ExprId, FunctionId, List};
use crate::types::{Type, Types};
use crate::warnings;

type Arguments = SmallVec<[Value; 8]>;

impl Lowering<'_> {
    fn arguments(&mut self, list: List) -> Arguments {
        let tree = self.tree;
        let argument = |expr: ExprId| match self.types.is_aggregate(tree[expr].ty) {
            true => self.aggregate_argument(expr),
            false => self.value(expr),
        };
        tree.operands(list).map(argument).collect()
    }

    /// An aggregate result is written to `destination`.
    pub(super) fn call(&mut self, id: FunctionId, arguments: List, destination: Option<Place>, pos: Pos) -> Value {
        let (id, mut arguments) = (self.output.links.function(id), self.arguments(arguments));
        let function = &self.tree[id];
        let result = self.types.signature(function.signature).result;
        self.locate(pos);
        if !self.b.is_reachable() {
            return self.b.undefined(ir_type(result));
        }
        if function.body.is_none() {
            // A program may declare a built-in function itself.
            let name = self.context.names.text(function.name).to_owned();
            let parameters = self.types.signature(function.signature).parameters.clone();
            if let Some(value) = self.call_by_name(&name, &parameters, result, &arguments) {
                return value;
            } else if !self.options.library || function.is_static {
                let message = format!("`{name}` is called but never defined");
                self.context.diagnostics.error(pos, message).note(function.pos, "its declaration");
            }
        }
        let callee = self.reserve(id);
        let Some(destination) = destination else { return self.b.call(callee, ir_type(result), &arguments) };
        self.fill_aligned(destination, result, |this, address| {
            arguments.insert(0, address);
            this.b.call(callee, ir::Type::VOID, &arguments);
        });
        Value::ZERO
    }

    pub(super) fn builtin_call(&mut self, overload: u32, arguments: List, pos: Pos) -> Value {
        let arguments = self.arguments(arguments);
        self.locate(pos);
        self.emit_builtin(overload, &arguments)
    }

    /// Calls the built-in function with just this signature, if there is one.
    pub(super) fn call_by_name(
        &mut self,
        name: &str,
        parameters: &[Type],
        result: Type,
        arguments: &[Value],
    ) -> Option<Value> {
        let builtin = builtins::lookup(name, true)?;
        let index = self.overloads.resolve(self.types, self.options, builtin, parameters, true).ok()?;
        let overload = &self.overloads[index];
        let fits = |(&declared, &actual): (&Type, &Type)| declared.is(actual) || self.types.is_pointer(declared);
        (overload.result.is(result) && parameters.iter().zip(&overload.params).all(fits))
            .then(|| self.emit_builtin(index, arguments))
    }

    fn emit_builtin(&mut self, overload: u32, arguments: &[Value]) -> Value {
        let overload = &self.overloads[overload];
        let nothing = self.b.undefined(ir_type(overload.result));
        if !self.b.is_reachable() {
            return nothing;
        }
        let location = self.b.location;
        let mut function_for = |overload: &Overload, types: &Types| {
            self.output.reserve(Origin::Library(overload.instance), || {
                let name = overload.instance.builtin.name().to_owned();
                ir::Function { location, ..declaration(name, &overload.params, overload.result, types) }
            })
        };
        let mut site = Site {
            builder: self.b,
            types: self.types,
            options: self.options,
            overloads: self.overloads.all(),
            function_for: &mut function_for,
            warn_of_format: &mut |message| {
                self.context.diagnostics.warn(warnings::FORMAT, Pos(location.0), message);
            },
        };
        site.emit(overload, arguments).unwrap_or_else(|message| {
            self.error(message);
            nothing
        })
    }
}
