//! Rebuilds a function that has addresses, for one shape that it is called with.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use tephrite_ir::{
    AtomicOp, Body, Builder, Flags, Function, FunctionId, Instruction, Liveness, Mapping, MemoryAccess, Op, Parts,
    Query, Replay, Space, Type, Value, ValueMap,
};
use tephrite_spirv::storage_class;

use super::access::Access;
use super::analysis::constant_address;
use super::atomics::{self, Atomic};
use super::calls::{Lowered, Shape};
use super::neighbours::Neighbours;
use super::null_guard::NullTests;
use super::offset::{EXACT, Offset, Pointer};
use super::program::Program;
use super::sets::{Set, Source};
use super::usage::granule;
use super::{Origin, Root, RootId, Usage};

impl Program<'_> {
    pub(super) fn lower(&mut self, b: &mut Builder, old: &Function, shape: &Shape) -> Function {
        self.current_entry = shape.entry;
        let body = &old.body;
        let parameters = self.receive(b, old, shape);
        let types = b.body().instructions.iter().map(|parameter| parameter.ty).collect();
        let id = shape.function.0 as usize;
        self.interface.begin_function(b, shape.entry, self.analysis.facts[id].demands);
        let liveness = std::mem::take(&mut self.analysis.facts[id].liveness);
        let null_tests = self.options.physical_addressing.then(|| NullTests::of(body, b.zero(Type::ADDRESS)));
        let mut frame = Frame {
            null_tests: null_tests.unwrap_or_default(),
            neighbours: Neighbours::default(),
            program: self,
            old: body,
            liveness: &liveness,
            id,
            map: ValueMap::new(body),
            pointers: Vec::new(),
            resolved: FxHashMap::default(),
            locals: Vec::new(),
            parameters,
        };
        frame.add_locals(old);
        let mut replay = Replay::new(body, &liveness);
        while let Some((value, instruction)) = replay.next(b, &mut frame) {
            frame.instruction(b, value, instruction);
        }
        self.interface.end_function();
        self.analysis.facts[id].liveness = liveness;
        let result = if old.result == Type::ADDRESS { self.returned_type() } else { old.result };
        Function {
            location: old.location,
            inline: old.inline,
            body: b.finish(),
            ..Function::new(&*old.name, types, result)
        }
    }
}

/// The lowering of one function with one shape.
struct Frame<'a, 'b> {
    program: &'b mut Program<'a>,
    old: &'b Body,
    liveness: &'b Liveness,
    id: usize,
    /// An address maps to its position in `pointers`.
    map: ValueMap,
    pointers: Vec<Pointer>,
    /// The roots and the unit for each set of several sources so far.
    resolved: FxHashMap<Set, (Set, u32)>,
    /// For each local, its root and its offset in it.
    locals: Vec<(RootId, u32)>,
    parameters: Vec<Lowered>,
    /// Empty without physical addressing.
    null_tests: NullTests,
    neighbours: Neighbours,
}

impl Frame<'_, '_> {
    fn add_locals(&mut self, function: &Function) {
        let facts = &self.program.analysis.facts[self.id];
        for ((local, &usage), &pinned) in self.old.locals.iter().zip(&facts.locals).zip(&facts.pinned) {
            let fresh = || (self.program.roots.add(Root { usage, ..Root::frame(function.location, local.size) }), 0);
            self.locals.push(pinned.unwrap_or_else(fresh));
        }
    }

    fn is_address(&self, b: &Builder, value: Value) -> bool {
        self.old.type_of(b, value) == Type::ADDRESS
    }

    fn pointer(&self, b: &mut Builder, value: Value) -> Pointer {
        match (self.map.get(value).index(), constant_address(b, self.program.roots, value)) {
            (Some(position), _) => self.pointers[position],
            (_, Some((root, offset))) => Pointer::into_root(b, root, Offset::constant(offset)),
            _ => Pointer::NOWHERE,
        }
    }

    fn lowered(&self, b: &mut Builder, value: Value) -> Lowered {
        if self.is_address(b, value) {
            Lowered::Pointer(self.pointer(b, value))
        } else {
            Lowered::Value(self.map.get(value))
        }
    }

    fn set(&mut self, value: Value, lowered: Lowered) {
        match lowered {
            Lowered::Value(new) => self.map.set(value, new),
            Lowered::Pointer(pointer) => {
                self.map.set(value, Value::from_index(self.pointers.len()));
                self.pointers.push(pointer);
            }
        }
    }

    /// The roots that the analysis found for an address, and the unit in which to keep its offset.
    fn resolve(&mut self, value: Value) -> (Set, u32) {
        let point = self.program.analysis.facts[self.id].points[value.index().expect("it is an instruction")];
        let (set, shift) = self.resolve_set(point.set);
        (set, shift.min(point.shift))
    }

    fn resolve_set(&mut self, set: Set) -> (Set, u32) {
        if !set.is_many() {
            return self.resolve_members(set);
        }
        if let Some(&known) = self.resolved.get(&set) {
            return known;
        }
        let (parts, mut shift) = (self.program.analysis.sets.parts(set), EXACT);
        let resolve_part = |&part: &Set| {
            let (roots, own) = self.resolved.get(&part).copied().unwrap_or_else(|| self.resolve_members(part));
            shift = shift.min(own);
            roots
        };
        let parts: SmallVec<[Set; 2]> = parts.iter().map(resolve_part).collect();
        let resolved = if parts.is_empty() {
            self.resolve_members(set)
        } else {
            (self.program.analysis.sets.union_of(&parts), shift)
        };
        self.resolved.insert(set, resolved);
        resolved
    }

    fn resolve_members(&mut self, set: Set) -> (Set, u32) {
        let (mut sets, mut shift) = (SmallVec::<[Set; 2]>::new(), EXACT);
        for source in self.program.analysis.sets.members(set) {
            let facts = &self.program.analysis.facts[self.id];
            let (own, usage) = match source {
                Source::Root(root) => (Set::root(root), self.program.roots[root].usage),
                Source::Local(index) => (Set::root(self.locals[index as usize].0), facts.locals[index as usize]),
                Source::Escaped(space) => (self.program.escaped_set(space), Usage::default()),
                Source::Parameter(index) => {
                    let Lowered::Pointer(parameter) = self.parameters[index as usize] else { continue };
                    shift = shift.min(parameter.offset.known_shift());
                    (parameter.set, facts.parameters[index as usize])
                }
            };
            sets.push(own);
            shift = shift.min(usage.unit_shift());
        }
        (self.program.analysis.sets.union_of(&sets), shift)
    }

    fn instruction(&mut self, b: &mut Builder, value: Value, instruction: &Instruction) {
        let args = self.old.args(instruction);
        let is_ours = match instruction.op {
            Op::Call => self.program.analysis.facts[instruction.immediate as usize].is_lowered,
            Op::Select => instruction.ty == Type::ADDRESS,
            Op::Load | Op::Store | Op::Describe | Op::IEq | Op::INe | Op::ULt | Op::ULe | Op::Return => {
                args.first().is_some_and(|&first| self.is_address(b, first))
            }
            op => op == Op::Parameter || (op >= Op::Local && !matches!(op, Op::Variable | Op::Access)),
        };
        if !is_ours {
            self.map.copy(b, self.old, value, instruction);
        } else if instruction.ty == Type::ADDRESS && !matches!(instruction.op, Op::Call | Op::Parameter) {
            let pointer = self.address(b, value, instruction);
            self.set(value, Lowered::Pointer(pointer));
        } else {
            let lowered = self.other(b, value, instruction);
            self.set(value, lowered);
        }
    }

    fn address(&mut self, b: &mut Builder, value: Value, instruction: &Instruction) -> Pointer {
        let (args, immediate) = (self.old.args(instruction), instruction.immediate);
        match instruction.op {
            Op::Local => {
                let (root, start) = self.locals[immediate as usize];
                let cell = self.program.fixed_cell(root).expect("a variable has one cell");
                self.program.view(b, root, cell);
                Pointer::into_root(b, root, Offset::constant(start.into()))
            }
            Op::Offset => self.pointer(b, args[0]).indexed(b, self.map.get(args[1]), immediate),
            Op::FromInteger => self.program.decode(b, self.map.get(args[0]), Space::ALL[immediate as usize]),
            Op::Load => {
                let address = self.load(b, value, args[0], access_of(instruction, b.size_type()));
                self.program.decode(b, address, MemoryAccess::unpack(immediate).points_to)
            }
            _ => {
                let [if_true, if_false] = [args[1], args[2]].map(|arm| self.parts(b, arm, value));
                let pick = |(&if_true, if_false)| b.select(self.map.get(args[0]), if_true, if_false);
                let parts: Parts<Value> = if_true.iter().zip(if_false).map(pick).collect();
                self.merged(b, value, &parts)
            }
        }
    }

    fn other(&mut self, b: &mut Builder, value: Value, instruction: &Instruction) -> Lowered {
        let (args, immediate, ty) = (self.old.args(instruction), instruction.immediate, instruction.ty);
        let size = |b: &Builder, size| b.scalar_bits(size).unwrap_or_default() as u32;
        let align = || MemoryAccess::unpack(immediate).align;
        let first = match args.first() {
            Some(&first) if self.is_address(b, first) => self.pointer(b, first),
            _ => Pointer::NOWHERE,
        };
        Lowered::Value(match instruction.op {
            Op::Parameter => return self.parameters[immediate as usize],
            Op::Call => {
                let lowered: SmallVec<[Lowered; 8]> = args.iter().map(|&arg| self.lowered(b, arg)).collect();
                let returned = if ty == Type::ADDRESS { self.resolve(value).0 } else { Set::Empty };
                return self.program.call(b, FunctionId(immediate), ty, &lowered, returned);
            }
            Op::Return => {
                let result = self.program.returned(b, first);
                b.emit(Op::Return, Type::VOID, &[result])
            }
            Op::Load if ty.is_numeric() => self.load(b, value, args[0], access_of(instruction, ty)),
            Op::Load => self.program.load_handle(b, first, ty, false),
            Op::Store => {
                let stored = match self.lowered(b, args[1]) {
                    Lowered::Value(stored) => stored,
                    Lowered::Pointer(pointer) => self.program.encode(b, pointer),
                };
                self.program.store(b, first, access_of(instruction, b.type_of(stored)), stored);
                Value::ZERO
            }
            Op::Copy | Op::Clear => {
                let from = (instruction.op == Op::Copy).then(|| self.pointer(b, args[1]));
                self.program.copy(b, first, from, size(b, args[args.len() - 1]), align(), instruction.flags);
                Value::ZERO
            }
            Op::Atomic => {
                let operands = self.map.args(self.old, instruction);
                let ty = operands.get(3).map_or(ty, |&operand| b.type_of(operand));
                let [value, comparator] =
                    [3, 4].map(|index| operands.get(index).copied().unwrap_or_else(|| b.undefined(ty)));
                let (scope, ordering) = (atomics::memory_scope(operands[1]), atomics::ordering(operands[2]));
                let op = AtomicOp::ALL[immediate as usize];
                self.program.atomic(b, first, Atomic { op, ty, scope, ordering, value, comparator })
            }
            Op::Barrier | Op::Fence => {
                let mut operands = self.map.args(self.old, instruction);
                let execution = (instruction.op == Op::Barrier).then(|| operands.remove(0));
                atomics::barrier(b, execution, operands[0], operands[1]);
                Value::ZERO
            }
            Op::Query => match Query::ALL[immediate as usize] {
                query if query >= Query::SpaceOf => self.program.query(b, query, first),
                query => self.program.work_item(b, query, args.first().map(|&dimension| self.map.get(dimension))),
            },
            Op::Printf => {
                let format = b.u32(immediate);
                self.program.printf(b, format, &self.map.args(self.old, instruction))
            }
            Op::Describe => {
                for root in self.program.analysis.sets.roots(first.set) {
                    let root = &mut self.program.roots[root];
                    root.name.clone_from(&b.source_variables[immediate as usize].name);
                    if let (Origin::Frame, Some(view)) = (root.origin, root.views.first())
                        && !instruction.flags.contains(Flags::COPIED)
                    {
                        b.emit_with(Op::Describe, ty, immediate, Flags::NONE, &[view.pointer]);
                    }
                }
                Value::ZERO
            }
            Op::ToInteger => self.program.encode(b, first),
            Op::Difference => {
                let second = self.pointer(b, args[1]);
                let width = if first.wide || second.wide { Type::U64 } else { Type::U32 };
                let [to, from] = [first, second].map(|side| side.offset.in_units(b, width, 0));
                let bytes = b.binary(Op::ISub, to, from);
                b.resize(ty, bytes, true)
            }
            op => {
                let second = self.pointer(b, args[1]);
                first.compare(b, op, second)
            }
        })
    }

    /// A narrow load, if it can share words with its neighbours.
    fn load_with_neighbours(
        &mut self,
        b: &mut Builder,
        load: Value,
        pointer: Pointer,
        access: Access,
    ) -> Option<Value> {
        let (Set::One(Source::Root(root)), program) = (pointer.set, &mut *self.program) else { return None };
        let may_share = granule(b.size_of(access.ty), access.align) < 4
            && program.class(root) == storage_class::StorageBuffer
            && !program.roots[root].usage.has(Usage::WRITTEN | Usage::VOLATILE)
            && program.options.optimizes();
        let (position, code) = (load.index().filter(|_| may_share)?, (&b.pool, self.old, self.liveness));
        let place = self.neighbours.find(code, position, pointer.offset, program.is_invariant(root))?;
        Some(program.load_from_words(b, root, pointer.offset, access.ty, place))
    }

    fn load(&mut self, b: &mut Builder, load: Value, address: Value, access: Access) -> Value {
        let pointer = self.pointer(b, address);
        if let Some(value) = self.load_with_neighbours(b, load, pointer, access) {
            return value;
        }
        match pointer.wide && self.null_tests.may_be_null(self.old, address) {
            true => self.program.guarded_load(b, pointer, access),
            false => self.program.load(b, pointer, access),
        }
    }

    /// The address that has these parts.
    fn merged(&mut self, b: &mut Builder, value: Value, parts: &[Value]) -> Pointer {
        let (set, shift) = self.resolve(value);
        let start = self.program.pointer_into(b, set);
        Pointer { tag: parts.get(1).copied().unwrap_or(start.tag), offset: Offset::of(b, parts[0], shift), ..start }
    }
}

fn access_of(instruction: &Instruction, ty: Type) -> Access {
    Access { ty, align: MemoryAccess::unpack(instruction.immediate).align, flags: instruction.flags }
}

/// An address is merged as its offset and, if it has several roots, its tag.
impl Mapping for Frame<'_, '_> {
    fn part_types(&mut self, b: &mut Builder, merged: Value, ty: Type) -> Parts<Type> {
        if ty != Type::ADDRESS {
            return smallvec![ty];
        }
        let set = self.resolve(merged).0;
        [self.program.pointer_into(b, set).offset_type()]
            .into_iter()
            .chain(set.is_many().then_some(Type::U32))
            .collect()
    }

    fn parts(&mut self, b: &mut Builder, value: Value, merged: Value) -> Parts<Value> {
        let Lowered::Pointer(pointer) = self.lowered(b, value) else { return smallvec![self.map.get(value)] };
        let (set, shift) = self.resolve(merged);
        let ty = self.program.pointer_into(b, set).offset_type();
        [pointer.offset.in_units(b, ty, shift)].into_iter().chain(set.is_many().then_some(pointer.tag)).collect()
    }

    fn define(&mut self, b: &mut Builder, merged: Value, parts: &[Value]) {
        let is_address = self.is_address(b, merged);
        let lowered =
            if is_address { Lowered::Pointer(self.merged(b, merged, parts)) } else { Lowered::Value(parts[0]) };
        self.set(merged, lowered);
    }

    fn scalar(&mut self, _: &mut Builder, value: Value) -> Value {
        self.map.get(value)
    }
}
