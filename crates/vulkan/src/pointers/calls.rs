//! Calls with addresses. The callee is copied for each *shape* of its arguments, and is passed their offsets.
//!
//! A root of the module is part of the shape. A private variable is passed as itself, so that one copy serves all
//! the variables of a type.

use smallvec::SmallVec;
use tephrite_ir::{Builder, Function, FunctionId, Type, Value};

use super::offset::{EXACT, Offset, Pointer};
use super::program::Program;
use super::roots::View;
use super::sets::{Set, Source};
use super::{Origin, Root, RootId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    Roots(Set),
    /// One of the variables that are passed.
    Variable(u32),
}

/// An address argument, whose offset is passed in units of `2^shift` unless that is [`EXACT`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Argument {
    target: Target,
    shift: u32,
}

/// A private variable that is passed.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Variable {
    pointer: Type,
    cell: Type,
    size: u32,
    /// Empty unless the front end describes its variables.
    name: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub function: FunctionId,
    /// The entry point, if the code depends on it.
    pub entry: Option<usize>,
    arguments: SmallVec<[Argument; 4]>,
    variables: SmallVec<[Variable; 2]>,
}

impl Shape {
    pub(super) fn without_addresses(function: FunctionId, entry: Option<usize>) -> Self {
        Self { function, entry, arguments: SmallVec::new(), variables: SmallVec::new() }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Lowered {
    Value(Value),
    Pointer(Pointer),
}

impl Program<'_> {
    /// The function that has a shape, which is lowered later if it is new.
    pub(super) fn instance(&mut self, shape: Shape) -> FunctionId {
        let next = FunctionId(self.first_instance + self.instances.len() as u32);
        *self.instances.entry(shape).or_insert_with_key(|shape| {
            self.queue.push_back(shape.clone());
            next
        })
    }

    /// `returned` is what the result can point into, if it is an address.
    pub(super) fn call(
        &mut self,
        b: &mut Builder,
        callee: FunctionId,
        ty: Type,
        args: &[Lowered],
        returned: Set,
    ) -> Lowered {
        let facts = &self.analysis.facts[callee.0 as usize];
        let mut shape =
            Shape::without_addresses(callee, self.current_entry.filter(|_| facts.demands.differ_by_kernel()));
        let mut variables = SmallVec::<[(RootId, Value); 2]>::new();
        let mut values = SmallVec::<[Value; 8]>::new();
        for (index, arg) in args.iter().enumerate() {
            let pointer = match *arg {
                Lowered::Value(value) => {
                    values.push(value);
                    continue;
                }
                Lowered::Pointer(pointer) => pointer,
            };
            let target = match pointer.set {
                Set::One(Source::Root(root)) if self.roots[root].origin == Origin::Frame => {
                    let position = variables.iter().position(|known| known.0 == root).unwrap_or_else(|| {
                        let cell = self.fixed_cell(root).expect("a variable has one cell");
                        let (view, size) = (self.view(b, root, cell), self.roots[root].bytes.size);
                        variables.push((root, view));
                        let name = self.roots[root].name.clone();
                        shape.variables.push(Variable { pointer: b.type_of(view), cell, size, name });
                        variables.len() - 1
                    });
                    Target::Variable(position as u32)
                }
                set => Target::Roots(self.analysis.sets.canonical(set)),
            };
            let unit = self.analysis.facts[callee.0 as usize].parameters[index].unit_shift();
            let shift =
                if pointer.offset.as_constant() == Some(0) { EXACT } else { pointer.offset.known_shift().min(unit) };
            if shift != EXACT {
                values.push(pointer.offset.in_units(b, pointer.offset_type(), shift));
            }
            if pointer.set.is_many() {
                values.push(pointer.tag);
            }
            shape.arguments.push(Argument { target, shift });
        }
        values.insert_many(0, variables.iter().map(|variable| variable.1));

        let instance = self.instance(shape);
        if ty != Type::ADDRESS {
            return Lowered::Value(b.call(instance, ty, &values));
        }
        let wide = self.is_wide(returned);
        let pair = b.call(instance, self.returned_type(), &values);
        let (offset, tag) = (b.extract(pair, 0), b.extract(pair, 1));
        let tag = match returned {
            Set::One(Source::Root(only)) => b.u32(only.tag()),
            _ => b.resize(Type::U32, tag, false),
        };
        Lowered::Pointer(Pointer { set: returned, tag, offset: Offset::of(b, offset, 0), wide })
    }

    /// An address is returned as its offset in bytes and its tag.
    pub(super) fn returned_type(&self) -> Type {
        if self.options.physical_addressing { Type::U64 } else { Type::U32 }.with_lanes(2)
    }

    pub(super) fn returned(&self, b: &mut Builder, pointer: Pointer) -> Value {
        let ty = self.returned_type().scalar();
        let pair = [pointer.offset.in_units(b, ty, 0), b.resize(ty, pointer.tag, false)];
        b.vector(&pair)
    }

    /// Declares the parameters of a function with a shape, and gives what stands for each of the old ones.
    pub(super) fn receive(&mut self, b: &mut Builder, function: &Function, shape: &Shape) -> Vec<Lowered> {
        let mut variables = SmallVec::<[RootId; 2]>::new();
        for variable in &shape.variables {
            let mut root = Root { name: variable.name.clone(), ..Root::frame(function.location, variable.size) };
            root.views.push(View { ty: variable.cell, pointer: b.parameter(variable.pointer) });
            variables.push(self.roots.add(root));
        }
        let mut arguments = shape.arguments.iter();
        let mut receive = |ty| {
            if ty != Type::ADDRESS {
                return Lowered::Value(b.parameter(ty));
            }
            let argument = arguments.next().expect("each address has a shape");
            let set = match argument.target {
                Target::Roots(set) => set,
                Target::Variable(position) => Set::root(variables[position as usize]),
            };
            let mut pointer = self.pointer_into(b, set);
            if argument.shift != EXACT {
                let units = b.parameter(pointer.offset_type());
                pointer.offset = Offset::of(b, units, argument.shift);
            }
            if set.is_many() {
                pointer.tag = b.parameter(Type::U32);
            }
            Lowered::Pointer(pointer)
        };
        function.parameters.iter().map(|&ty| receive(ty)).collect()
    }
}
