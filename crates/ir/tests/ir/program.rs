//! A tiny imperative language, which can be run as it stands or built into the IR as a front end would.

use tephrite_ir::{
    Builder, Bytes, Flags, Function, FunctionId, Global, GlobalId, GlobalKind, Hint, Label, Linkage, Local, Location,
    Module, Op, Pool, PrintfFormat, Space, SwitchCase, Type, TypeKind, Value, Variable,
};

use crate::semantics::{Datum, Machine};

pub const OBJECT_SIZE: u32 = 160;

#[derive(Clone)]
pub struct Expression {
    pub ty: Type,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Constant(Datum),
    /// A variable, or a pointer that a `Let` names.
    Name(usize),
    /// The one constant table.
    Table,
    Operation(Op, u32, Vec<Expression>),
}

pub enum Statement {
    Let(usize, Expression),
    Set(usize, Expression),
    Do(Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    Block(Vec<Statement>),
    Loop(Hint, Vec<Statement>),
    /// Its cases, each with its value, fall through. The one without a value is the default.
    Switch(Expression, Vec<(Option<u64>, Vec<Statement>)>),
    /// Leaves so many enclosing blocks, loops and switches, and one more.
    Break(usize),
    Return(Expression),
}

pub struct Procedure {
    /// They are the first names.
    pub parameters: Vec<Type>,
    pub result: Type,
    pub names: usize,
    pub body: Vec<Statement>,
}

/// The last procedure is the one to run.
pub struct Program {
    pub pool: Pool,
    pub table: Vec<u8>,
    pub procedures: Vec<Procedure>,
}

enum Exit {
    Break(usize),
    Return(Datum),
}

struct Run<'a> {
    program: &'a Program,
    machine: &'a mut Machine,
    table: u64,
    names: Vec<Datum>,
}

impl Run<'_> {
    fn call(&mut self, procedure: usize, mut names: Vec<Datum>) -> Datum {
        let procedure = &self.program.procedures[procedure];
        names.resize(procedure.names, Datum::Bits(0));
        match (Run { machine: self.machine, names, ..*self }).statements(&procedure.body) {
            Err(Exit::Return(result)) => result,
            _ => panic!("a procedure ends in a return"),
        }
    }

    fn expression(&mut self, expression: &Expression) -> Datum {
        match &expression.kind {
            Kind::Constant(datum) => datum.clone(),
            Kind::Name(name) => self.names[*name].clone(),
            Kind::Table => Datum::Bits(self.table),
            Kind::Operation(op, immediate, args) => {
                let args: Vec<(Type, Datum)> = args.iter().map(|arg| (arg.ty, self.expression(arg))).collect();
                match op {
                    Op::Call => self.call(*immediate as usize, args.into_iter().map(|arg| arg.1).collect()),
                    Op::Local => Datum::Bits(self.machine.allocate(*immediate, [])),
                    Op::Variable => self.machine.new_variable(Datum::Bits(0)),
                    _ => self.machine.apply(*op, expression.ty, *immediate, &args),
                }
            }
        }
    }

    fn statements(&mut self, statements: &[Statement]) -> Result<(), Exit> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Exit> {
        let enclose = |outcome| match outcome {
            Err(Exit::Break(0)) => Ok(()),
            Err(Exit::Break(levels)) => Err(Exit::Break(levels - 1)),
            other => other,
        };
        match statement {
            Statement::Let(name, value) | Statement::Set(name, value) => self.names[*name] = self.expression(value),
            Statement::Do(effect) => _ = self.expression(effect),
            Statement::If(condition, yes, no) => {
                let arm = if self.expression(condition).lane(0) != 0 { yes } else { no };
                self.statements(arm)?;
            }
            Statement::Block(body) => enclose(self.statements(body))?,
            Statement::Loop(_, body) => enclose(std::iter::repeat(()).try_for_each(|()| self.statements(body)))?,
            Statement::Switch(selector, cases) => {
                let selector = self.expression(selector).lane(0);
                let position = |wanted| cases.iter().position(|case| case.0 == wanted);
                let first = position(Some(selector)).or(position(None)).unwrap_or(cases.len());
                enclose(cases[first..].iter().try_for_each(|case| self.statements(&case.1)))?;
            }
            Statement::Break(levels) => return Err(Exit::Break(*levels)),
            Statement::Return(value) => return Err(Exit::Return(self.expression(value))),
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Binding {
    Variable(Variable),
    Pointer(Value),
}

struct Lowering<'a> {
    b: &'a mut Builder,
    names: Vec<Binding>,
    labels: Vec<Label>,
}

impl Lowering<'_> {
    fn constant(&mut self, ty: Type, datum: &Datum) -> Value {
        let lanes = (0..ty.lanes() as usize).map(|lane| self.b.number(ty.scalar(), datum.lane(lane)));
        let lanes: Vec<Value> = lanes.collect();
        self.b.vector(&lanes)
    }

    fn expression(&mut self, expression: &Expression) -> Value {
        match &expression.kind {
            Kind::Constant(datum) => self.constant(expression.ty, datum),
            Kind::Name(name) => match self.names[*name] {
                Binding::Variable(variable) => self.b.get(variable),
                Binding::Pointer(pointer) => pointer,
            },
            Kind::Table => self.b.global_pointer(GlobalId(0)),
            Kind::Operation(Op::Local, size, _) => self.b.local(Local { size: *size, align: 16 }),
            Kind::Operation(op, immediate, args) => {
                let args: Vec<Value> = args.iter().map(|arg| self.expression(arg)).collect();
                let flags = if op.is_float_arithmetic() { Flags::PRECISE } else { Flags::NONE };
                self.b.emit_with(*op, expression.ty, *immediate, flags, &args)
            }
        }
    }

    fn bind(&mut self, name: usize, value: Value) {
        let is_pointer = matches!(self.b.kind(self.b.type_of(value)), TypeKind::Pointer { .. });
        self.names[name] =
            if is_pointer { Binding::Pointer(value) } else { Binding::Variable(self.b.declare_as(value)) };
    }

    fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn within(&mut self, label: Label, body: &[Statement]) {
        self.labels.push(label);
        self.statements(body);
        self.labels.pop();
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(name, value) => {
                let value = self.expression(value);
                self.bind(*name, value);
            }
            Statement::Set(name, value) => {
                let Binding::Variable(variable) = self.names[*name] else { panic!("a pointer is never set") };
                let value = self.expression(value);
                self.b.set(variable, value);
            }
            Statement::Do(effect) => _ = self.expression(effect),
            Statement::If(condition, yes, no) => {
                let condition = self.expression(condition);
                self.b.begin_if(condition);
                self.statements(yes);
                self.b.begin_else();
                self.statements(no);
                self.b.end();
            }
            Statement::Block(body) | Statement::Loop(_, body) => {
                let label = if let Statement::Loop(hint, _) = statement {
                    self.b.begin_loop(*hint)
                } else {
                    self.b.begin_block()
                };
                self.within(label, body);
                self.b.end();
            }
            Statement::Switch(selector, cases) => {
                let labels = cases.iter().map(|(value, body)| SwitchCase {
                    values: value.iter().map(|&value| self.b.number(selector.ty, value)).collect(),
                    default: value.is_none(),
                    falls_through: !matches!(body.last(), Some(Statement::Break(_))),
                });
                let (labels, selector) = (labels.collect(), self.expression(selector));
                let mut switch = self.b.begin_switch(selector, labels, Hint::None);
                for (_, body) in cases {
                    self.b.begin_case(&mut switch);
                    self.within(switch.label, body);
                }
                self.b.end_switch(switch);
            }
            Statement::Break(levels) => self.b.break_from(self.labels[self.labels.len() - 1 - levels]),
            Statement::Return(value) => {
                let value = self.expression(value);
                self.b.return_value(Some(value));
            }
        }
    }
}

impl Program {
    fn main(&self) -> FunctionId {
        FunctionId(self.procedures.len() as u32 - 1)
    }

    /// What it prints, and its result.
    pub fn run(&self, arguments: &[Datum]) -> (Vec<u64>, Datum) {
        let mut machine = Machine::default();
        let table = machine.allocate(OBJECT_SIZE, self.table.iter().copied());
        let mut run = Run { program: self, machine: &mut machine, table, names: Vec::new() };
        let result = run.call(self.main().0 as usize, arguments.to_vec());
        (machine.output, result)
    }

    pub fn build(&self) -> Module {
        let mut module = Module { pool: self.pool.clone(), ..Module::default() };
        let table = Bytes {
            space: Space::Constant,
            size: OBJECT_SIZE,
            align: 16,
            data: self.table.clone(),
            relocations: vec![],
        };
        module.pool.add_global(Global { name: "table".into(), location: Location(0), kind: GlobalKind::Bytes(table) });
        module.pool.printf_formats.push(PrintfFormat { text: "%u\n".into(), argument_sizes: vec![4] });
        module.edit(|b, module| {
            for procedure in &self.procedures {
                let names = vec![Binding::Pointer(Value::ZERO); procedure.names];
                let mut lowering = Lowering { b, names, labels: Vec::new() };
                for (name, &ty) in procedure.parameters.iter().enumerate() {
                    let parameter = lowering.b.parameter(ty);
                    lowering.bind(name, parameter);
                }
                lowering.statements(&procedure.body);
                let function = Function::new("f", procedure.parameters.clone(), procedure.result);
                module.add_function(Function { body: b.finish(), ..function });
            }
        });
        module.functions[self.main().0 as usize].linkage = Linkage::Export;
        module
    }
}
