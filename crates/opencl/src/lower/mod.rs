//! Lowers the functions that entry points reach, from the tree to the IR.
//!
//! A call reserves its callee and queues it. A function of the built-in library is parsed when its turn comes.
//!
//! A scalar, vector or pointer whose address is never taken is a variable of the builder, and all else is memory. An
//! aggregate argument is passed by address and copied by the callee. An aggregate result is written through a
//! hidden first parameter.

mod argument_layouts;
mod calls;
mod debugging;
mod entry_points;
mod expressions;
mod globals;
mod jumps;
mod linkage;
mod operators;
mod places;
mod stage_rules;
mod statements;

use rustc_hash::FxHashMap;
use tephrite_ir::{self as ir, Builder, Flags, Location, Value};
use tephrite_source::{Context, Pos};

use crate::attribute::{AttributeKind, find_attribute, has_attribute};
use crate::builtins::Instance;
use crate::link::Links;
use crate::overloads::Overloads;
use crate::parser::Parser;
use crate::representation::ir_type;
use crate::tree::{Body, ExprId, FunctionId, Tree, VariableId};
use crate::types::{Type, Types};
use crate::{Options, Version, divergence, stages};

/// Where a queued function's definition is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Program(FunctionId),
    Library(Instance),
}

/// The module so far. Its functions are lowered in the order in which they were reserved.
#[derive(Default)]
struct Output {
    module: ir::Module,
    origins: Vec<Origin>,
    functions: FxHashMap<Origin, ir::FunctionId>,
    globals: FxHashMap<VariableId, ir::GlobalId>,
    samplers: FxHashMap<u32, ir::GlobalId>,
    spec_constants: FxHashMap<u32, Value>,
    links: Links,
}

impl Output {
    fn reserve(&mut self, origin: Origin, declare: impl FnOnce() -> ir::Function) -> ir::FunctionId {
        *self.functions.entry(origin).or_insert_with(|| {
            self.origins.push(origin);
            self.module.add_function(declare())
        })
    }
}

/// How an automatic variable is held.
#[derive(Clone, Copy)]
enum Slot {
    Variable(ir::Variable),
    Memory(Value),
}

/// What is known of the function that is being lowered. Its buffers serve one function after another.
#[derive(Default)]
struct Frame {
    first_variable: VariableId,
    slots: Vec<Slot>,
    /// Whether its numbers are too many to be values.
    is_crowded: bool,
    /// Where an aggregate result goes.
    result: Option<Value>,
    /// What `break` leaves.
    breaks: Vec<ir::Label>,
    /// What `continue` leaves.
    continues: Vec<ir::Label>,
    routes: jumps::Routes,
    /// The operators whose left operands are being lowered.
    spine: Vec<ExprId>,
}

struct Lowering<'a> {
    tree: &'a Tree,
    types: &'a mut Types,
    overloads: &'a mut Overloads,
    context: &'a mut Context,
    options: &'a Options,
    b: &'a mut Builder,
    output: &'a mut Output,
    frame: &'a mut Frame,
    body: Option<&'a Body>,
    /// A function of the library keeps the location of its first call.
    in_library: bool,
}

pub(crate) fn lower(parser: &mut Parser, options: &Options) -> Option<ir::Module> {
    let mut builder = Builder::new(ir::Pool::default());
    builder.address_bits = if options.wide_pointers { 64 } else { 32 };
    let (mut output, mut frame) = (Output::default(), Frame::default());
    let (tree, types, _, context) = parser.parts();
    output.links = Links::new(tree, types, context);
    if context.diagnostics.has_errors() {
        return None;
    }
    Lowering::new(parser, options, &mut builder, &mut output, &mut frame).declare_roots();

    let mut next = 0;
    while let Some(&origin) = output.origins.get(next) {
        let function = match origin {
            Origin::Program(function) => function,
            Origin::Library(instance) => parser.library_function(&instance.source(options)?)?,
        };
        let mut lowering = Lowering::new(parser, options, &mut builder, &mut output, &mut frame);
        lowering.in_library = matches!(origin, Origin::Library(_));
        lowering.function(function, next);
        next += 1;
    }
    if options.library {
        Lowering::new(parser, options, &mut builder, &mut output, &mut frame).bridge_linked_functions();
    }

    let (mut module, context) = (output.module, parser.context());
    report_recursion(&module, context);
    module.pool = builder.pool;
    divergence::warn_of_barriers(&module, context);
    stages::check(&module, context);
    module.float_controls = ir::FloatControls {
        preserve_specials: !options.assumes_finite(),
        round_to_nearest: !options.relaxed_accuracy(),
        preserve_double_denormals: !options.denorms_are_zero && !options.relaxed_accuracy(),
    };
    module.non_uniform_ranges = options.non_uniform_ranges.unwrap_or(options.version >= Version::V2_0);
    (!context.diagnostics.has_errors()).then_some(module)
}

impl<'a> Lowering<'a> {
    fn new(
        parser: &'a mut Parser,
        options: &'a Options,
        b: &'a mut Builder,
        output: &'a mut Output,
        frame: &'a mut Frame,
    ) -> Self {
        let (tree, types, overloads, context) = parser.parts();
        Lowering { tree, types, overloads, context, options, b, output, frame, body: None, in_library: false }
    }

    /// Reserves the entry points and, in a library, the exported functions.
    fn declare_roots(&mut self) {
        for (id, function) in (0..).map(FunctionId).zip(&self.tree.functions).filter(|(_, it)| it.body.is_some()) {
            if function.is_entry_point {
                self.entry_point(id);
            } else if self.options.library && !function.is_static && self.output.links.function(id) == id {
                let is_exported = has_attribute(&function.attributes, &AttributeKind::Visible(true))
                    || find_attribute!(function.attributes, AttributeKind::Visible(it) => it)
                        .unwrap_or(self.options.export_all && !function.is_inline_only);
                if is_exported {
                    let reserved = self.reserve(id);
                    self.output.module.functions[reserved.0 as usize].linkage = ir::Linkage::Export;
                }
            }
        }
    }

    fn reserve(&mut self, id: FunctionId) -> ir::FunctionId {
        let (function, types) = (&self.tree[id], &*self.types);
        self.output.reserve(Origin::Program(id), || {
            let signature = types.signature(function.signature);
            let mut name = self.context.names.text(function.name).to_owned();
            if function.is_overloadable {
                name += &format!("({})", types.spell_list(&signature.parameters));
            }
            let mut declared = declaration(name, &signature.parameters, signature.result, types);
            declared.location = Location(function.pos.0);
            declared.linkage = if function.body.is_some() { ir::Linkage::Internal } else { ir::Linkage::Import };
            declared
        })
    }

    /// Builds the body of the module's function at `index`.
    fn function(&mut self, id: FunctionId, index: usize) {
        let function = &self.tree[id];
        let keeps_calls = self.is_debugged();
        let declared = &mut self.output.module.functions[index];
        if has_attribute(&function.attributes, &AttributeKind::NoInline) {
            declared.inline = ir::Inline::Never;
        } else if has_attribute(&function.attributes, &AttributeKind::AlwaysInline) && !keeps_calls {
            declared.inline = ir::Inline::Always;
        }
        let Some(body) = &function.body else { return };
        self.body = Some(body);
        self.b.location = declared.location;
        self.b.float_flags =
            if self.options.relaxed_accuracy() && !self.in_library { Flags::NONE } else { Flags::PRECISE };
        let mut arguments: Vec<Value> = declared.parameters.iter().map(|&ty| self.b.parameter(ty)).collect();
        let returns_aggregate = self.types.is_aggregate(self.types.signature(function.signature).result);
        self.frame.result = returns_aggregate.then(|| arguments.remove(0));
        self.frame.first_variable = body.first_variable;
        self.frame.is_crowded = ir::too_many_merges(body.variable_count as usize, body.branch_count as usize);
        self.frame.slots.clear();
        self.frame.slots.resize(body.variable_count as usize, Slot::Memory(Value::ZERO));
        self.prepare_jumps();
        for (variable, argument) in (body.first_variable.0..).map(VariableId).zip(arguments) {
            self.declare(variable);
            self.receive(variable, argument);
        }
        self.statement(body.block);
        let result = self.output.module.functions[index].result;
        if result != ir::Type::VOID {
            let nothing = self.b.undefined(result);
            self.b.return_value(Some(nothing));
        }
        self.output.module.functions[index].body = self.b.finish();
    }

    #[inline]
    fn locate(&mut self, pos: Pos) {
        if !self.in_library {
            self.b.location = Location(pos.0);
        }
    }

    #[inline]
    fn type_of(&self, expr: ExprId) -> Type {
        self.tree[expr].ty
    }

    /// Reports an error at what is being lowered.
    #[cold]
    fn error(&mut self, message: String) {
        self.context.diagnostics.error(Pos(self.b.location.0), message);
    }
}

fn declaration(name: String, parameters: &[Type], result: Type, types: &Types) -> ir::Function {
    let hidden = types.is_aggregate(result).then_some(ir::Type::ADDRESS);
    let parameters = hidden.into_iter().chain(parameters.iter().map(|&ty| ir_type(ty))).collect();
    ir::Function::new(name, parameters, if hidden.is_some() { ir::Type::VOID } else { ir_type(result) })
}

/// Reports the first cycle of calls, by a depth-first search.
fn report_recursion(module: &ir::Module, context: &mut Context) {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        Not,
        Open,
        Done,
    }
    let calls = |index: usize| module.functions[index].body.instructions.iter().filter(|it| it.op == ir::Op::Call);
    let mut visits = vec![Visit::Not; module.functions.len()];
    for root in 0..visits.len() {
        // Each open function, its calls that are still to be followed, and where the latest one is.
        let mut path = Vec::new();
        let mut next = Some(root);
        loop {
            match next.map(|index| (index, visits[index])) {
                Some((index, Visit::Not)) => {
                    visits[index] = Visit::Open;
                    path.push((index, calls(index), Pos::NONE));
                }
                Some((index, Visit::Open)) => {
                    let cycle = path.iter().skip_while(|open| open.0 != index).map(|open| (open.0, open.2));
                    return report_cycle(module, &cycle.collect::<Vec<_>>(), context);
                }
                Some((_, Visit::Done)) => {}
                None => path.pop().into_iter().for_each(|(index, ..)| visits[index] = Visit::Done),
            }
            let Some((_, rest, place)) = path.last_mut() else { break };
            next = rest.next().inspect(|call| *place = Pos(call.location.0)).map(|call| call.immediate as usize);
        }
    }
}

/// `cycle` holds each function, and where it calls the next.
fn report_cycle(module: &ir::Module, cycle: &[(usize, Pos)], context: &mut Context) {
    const MAX_SHOWN: usize = 10;
    let name = |step: usize| &module.functions[cycle[step % cycle.len()].0].name;
    let error =
        context.diagnostics.error(cycle[0].1, format!("`{}` calls itself, and OpenCL C has no recursion", name(0)));
    if cycle.len() > 1 {
        error.label(format!("`{}` calls `{}`", name(0), name(1)));
    }
    for (step, &(_, place)) in cycle.iter().enumerate().skip(1).take(MAX_SHOWN) {
        error.note(place, format!("`{}` calls `{}`", name(step), name(step + 1)));
    }
}
