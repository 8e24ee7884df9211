//! Finds a function's private objects, how each is used, and what can become of it.

use std::ops::Range;

use smallvec::SmallVec;

use super::slots::Slots;
use super::typed;
use crate::{
    Body, ConstantKind, Flags, FunctionId, GlobalId, GlobalKind, Instruction, Liveness, Module, Op, Pool, Space, Type,
    TypeKind, Value, class, too_many_merges,
};

/// The largest object that is split, and the most bytes that are copied out of one piece by piece.
const MAX_SIZE: u32 = 16 * 1024;
const MAX_COPIED_OUT: u32 = 512;

/// What the rest of the module means for one function's objects.
pub(super) struct Surroundings {
    /// Whether a copy may move an address, which must then not pass for an integer.
    pub may_copy_addresses: bool,
    has_private_globals: bool,
    /// The `Private` globals that no callee uses, if the function is only an entry point.
    own_globals: Vec<GlobalId>,
}

fn is_private_global(kind: &GlobalKind) -> bool {
    matches!(kind, GlobalKind::Typed { class: class::PRIVATE, .. })
}

impl Surroundings {
    pub(super) fn of(pool: &Pool, module: &Module, reached: &[FunctionId]) -> Self {
        let mut kinds = pool.globals.iter().map(|global| &global.kind);
        let has_private_globals = kinds.clone().any(is_private_global);
        let stores = |body: &Body| body.instructions.iter().any(|instruction| body.moves_address(pool, instruction));
        let mut bodies = reached.iter().map(|&id| &module.function(id).body);
        let has_relocations = |kind: &GlobalKind| matches!(kind, GlobalKind::Bytes(it) if !it.relocations.is_empty());
        let may_copy_addresses =
            bodies.clone().any(|body| body.may_have(Op::Copy)) && (kinds.any(has_relocations) || bodies.any(stores));
        Self { may_copy_addresses, has_private_globals, own_globals: Vec::new() }
    }

    pub(super) fn offers_objects(&self, body: &Body) -> bool {
        !self.own_globals.is_empty() || body.may_have(Op::Local) || body.may_have(Op::Variable)
    }

    /// Prepares for a function whose callees are final.
    pub(super) fn enter(&mut self, pool: &Pool, module: &Module, body: &Body, is_only_an_entry: bool) {
        self.own_globals.clear();
        if !is_only_an_entry || !self.has_private_globals {
            return;
        }
        let mut own: Vec<bool> = pool.globals.iter().map(|global| is_private_global(&global.kind)).collect();
        for callee in module.reached_from(body.callees().chain(module.callbacks.iter().copied())) {
            for &value in &module.function(callee).body.lists {
                if let Some((id, _)) = pool.global_of(value) {
                    own[id.0 as usize] = false;
                }
            }
        }
        self.own_globals.extend((0..).zip(own).filter(|&(_, own)| own).map(|(id, _)| GlobalId(id)));
    }
}

/// The hardest use that is made of an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Usage {
    /// It is accessed only at constant places.
    Constant,
    Indexed,
    /// Its address is compared, or carried round a loop, which unrolling may undo.
    Walked,
    Escaped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    /// Nothing reads it, so it goes with all its writes.
    Dropped,
    /// It becomes values.
    Promoted,
    /// It only ever holds this constant, or a copy of the constant memory at this address.
    Constant(Value),
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Bytes { size: u32 },
    Typed { ty: Type, global: Option<GlobalId>, is_written_in_part: bool },
}

pub(super) struct Object {
    pub shape: Shape,
    pub usage: Usage,
    pub fate: Fate,
    is_read: bool,
    writes: u32,
    /// The position of one write.
    writer: u32,
    /// Its position, and that after which it is not written again while it lasts.
    start: u32,
    pub settled: u32,
}

/// Where a pointer points.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub object: u32,
    /// In bytes, or [`Place::VARIES`]. It is 0 in a typed object, whose `Access` says the rest.
    pub offset: i32,
}

impl Place {
    pub(super) const VARIES: i32 = i32::MIN;
    const NOWHERE: Place = Place { object: u32::MAX, offset: 0 };
}

#[derive(Default)]
pub(super) struct Objects {
    pub list: Vec<Object>,
    /// For each instruction, and for each global. Empty if there is no such object.
    places: Vec<Place>,
    global_places: Vec<Place>,
    /// The positions of the loads, stores, copies and clears that touch an object of bytes.
    pub accesses: Vec<u32>,
    /// While they are being found: the loops that may still be open, outermost first.
    loops: Vec<Range<u32>>,
}

impl Objects {
    pub(super) fn find(pool: &Pool, body: &Body, liveness: &Liveness, surroundings: &Surroundings) -> Self {
        let mut objects = Self::default();
        for &id in &surroundings.own_globals {
            if let GlobalKind::Typed { ty, .. } = pool.global(id).kind {
                objects.global_places.resize(pool.globals.len(), Place::NOWHERE);
                let shape = Shape::Typed { ty, global: Some(id), is_written_in_part: false };
                objects.global_places[id.0 as usize] = objects.add(shape, 0);
            }
        }
        if !surroundings.offers_objects(body) {
            return objects;
        }
        objects.places = vec![Place::NOWHERE; body.instructions.len()];
        let mut merges = SmallVec::<[&Instruction; 8]>::new();
        for (index, instruction) in body.instructions.iter().enumerate().filter(|it| liveness.is_live(it.0)) {
            if !instruction.op.is_structure() {
                objects.visit(pool, body, index, instruction);
            } else if instruction.op == Op::Loop {
                objects.close_loops(index);
                objects.loops.push(index as u32..body.construct(instruction.construct()).end);
            } else if instruction.ty == Type::ADDRESS {
                merges.push(instruction);
                let first = body.incoming(instruction).next().filter(|_| instruction.op == Op::Carried);
                if let Some(place) = first.and_then(|first| objects.place(pool, first)) {
                    objects.places[index] = Place { offset: Place::VARIES, ..place };
                }
            }
        }
        for merge in merges {
            let usage = if merge.op == Op::Carried { Usage::Walked } else { Usage::Escaped };
            body.incoming(merge).for_each(|address| objects.note(pool, address, usage));
        }
        objects
    }

    #[inline]
    pub(super) fn place(&self, pool: &Pool, pointer: Value) -> Option<Place> {
        let place = match pointer.index() {
            Some(index) => self.places.get(index),
            None if self.global_places.is_empty() => None,
            None => self.global_places.get(pool.global_of(pointer)?.0.0 as usize),
        };
        place.copied().filter(|place| place.object != Place::NOWHERE.object)
    }

    pub(super) fn at(&self, place: Place) -> &Object {
        &self.list[place.object as usize]
    }

    /// The place, if its object becomes values.
    pub(super) fn promoted(&self, pool: &Pool, pointer: Value) -> Option<Place> {
        self.place(pool, pointer).filter(|&place| self.at(place).fate == Fate::Promoted)
    }

    pub(super) fn any_changes(&self) -> bool {
        self.list.iter().any(|object| object.fate != Fate::Kept)
    }

    fn close_loops(&mut self, index: usize) {
        while self.loops.pop_if(|open| (open.end as usize) < index).is_some() {}
    }

    fn add(&mut self, shape: Shape, start: usize) -> Place {
        self.list.push(Object {
            shape,
            usage: Usage::Constant,
            fate: Fate::Kept,
            is_read: false,
            writes: 0,
            writer: 0,
            start: start as u32,
            settled: 0,
        });
        Place { object: self.list.len() as u32 - 1, offset: 0 }
    }

    #[inline]
    fn note(&mut self, pool: &Pool, pointer: Value, usage: Usage) {
        if let Some(place) = self.place(pool, pointer) {
            let object = &mut self.list[place.object as usize];
            object.usage = object.usage.max(usage);
        }
    }

    #[inline]
    fn visit(&mut self, pool: &Pool, body: &Body, index: usize, instruction: &Instruction) {
        let args = body.args(instruction);
        match (instruction.op, args) {
            (Op::Local, _) => {
                self.places[index] =
                    self.add(Shape::Bytes { size: body.locals[instruction.immediate as usize].size }, index);
            }
            (Op::Variable, []) => {
                if let TypeKind::Pointer { pointee, .. } = pool.kind(instruction.ty) {
                    self.places[index] =
                        self.add(Shape::Typed { ty: pointee, global: None, is_written_in_part: false }, index);
                }
            }
            (Op::Offset, &[base, steps]) => {
                let Some(place) = self.place(pool, base) else { return };
                let steps = pool.signed_value(steps).filter(|_| place.offset != Place::VARIES);
                let offset = steps.and_then(|steps| {
                    i32::try_from(steps.checked_mul(instruction.immediate.into())?).ok()?.checked_add(place.offset)
                });
                self.places[index] = Place { offset: offset.unwrap_or(Place::VARIES), ..place };
            }
            (Op::Access, &[base, ref path @ ..]) => {
                let Some(place) = self.place(pool, base) else { return };
                let is_fixed = body.op_of(base) != Op::Access
                    && matches!(self.at(place).shape, Shape::Typed { ty, .. } if typed::can_follow(pool, ty, path));
                self.places[index] = Place { offset: if is_fixed { 0 } else { Place::VARIES }, ..place };
            }
            (Op::Load | Op::Store | Op::Copy | Op::Clear, _) if !instruction.flags.contains(Flags::VOLATILE) => {
                self.visit_access(pool, body, index, instruction);
            }
            (Op::IEq | Op::INe | Op::ULt | Op::ULe | Op::Difference, _) => {
                args.iter().for_each(|&arg| self.note(pool, arg, Usage::Walked));
            }
            (op, _) if op.is_arithmetic() && op != Op::Select => {}
            _ => args.iter().for_each(|&arg| self.note(pool, arg, Usage::Escaped)),
        }
    }

    fn visit_access(&mut self, pool: &Pool, body: &Body, index: usize, instruction: &Instruction) {
        let args = body.args(instruction);
        let size = body.bytes_accessed(pool, instruction);
        let mut touches_bytes = false;
        self.close_loops(index);
        for (position, &pointer) in args.iter().enumerate().take(if instruction.op == Op::Copy { 2 } else { 1 }) {
            let Some(place) = self.place(pool, pointer) else { continue };
            let object = &mut self.list[place.object as usize];
            let writes = position == 0 && instruction.op != Op::Load;
            if writes {
                (object.writes, object.writer) = (object.writes + 1, index as u32);
                let repeating = self.loops.get(self.loops.partition_point(|open| open.start < object.start));
                object.settled = repeating.map_or(index as u32, |open| open.end);
            }
            object.is_read |= !writes;
            let usage = match &mut object.shape {
                _ if place.offset == Place::VARIES => Usage::Indexed,
                Shape::Typed { is_written_in_part, .. } => {
                    *is_written_in_part |= writes && body.op_of(pointer) == Op::Access;
                    Usage::Constant
                }
                // An access out of bounds stays, for a checked run to report.
                Shape::Bytes { size: limit }
                    if size == 0 || place.offset < 0 || size > limit.saturating_sub(place.offset as u32) =>
                {
                    Usage::Escaped
                }
                Shape::Bytes { .. } if position == 1 && size > MAX_COPIED_OUT => Usage::Indexed,
                Shape::Bytes { .. } => Usage::Constant,
            };
            object.usage = object.usage.max(usage);
            touches_bytes |= matches!(object.shape, Shape::Bytes { .. });
        }
        if touches_bytes {
            self.accesses.push(index as u32);
        }
        if instruction.op == Op::Store {
            self.note(pool, args[1], Usage::Escaped);
        }
    }

    /// Whether an object would become values if it were accessed only at constant places.
    pub(super) fn is_worth_freeing(&self, pool: &Pool, body: &Body, object: &Object) -> bool {
        matches!(object.shape, Shape::Bytes { size } if size <= MAX_SIZE)
            && (object.usage == Usage::Walked
                || (object.usage == Usage::Indexed && object.is_read && self.only_value(pool, body, object).is_none()))
    }

    /// Settles each object's fate, and gives the slots of the promoted ones.
    pub(super) fn decide(&mut self, pool: &Pool, body: &Body, surroundings: &Surroundings) -> Slots {
        let branches = body.constructs.iter().map(|it| it.breaks.length + it.continues.length).max().unwrap_or(0);
        let has_room = !too_many_merges(self.list.len(), branches as usize);
        for index in 0..self.list.len() {
            let object = &self.list[index];
            let only_value = self.only_value(pool, body, object);
            let is_constant = has_room && object.usage == Usage::Constant;
            self.list[index].fate = match object.shape {
                _ if object.usage > Usage::Indexed => Fate::Kept,
                Shape::Typed { global: Some(_), .. } if !object.is_read && object.writes == 0 => Fate::Kept,
                _ if !object.is_read => Fate::Dropped,
                Shape::Typed { ty, is_written_in_part, .. }
                    if is_constant && typed::can_promote(pool, ty, is_written_in_part) =>
                {
                    Fate::Promoted
                }
                Shape::Bytes { size } if is_constant && size <= MAX_SIZE && only_value.is_none() => Fate::Promoted,
                _ => only_value.map_or(Fate::Kept, Fate::Constant),
            };
        }
        Slots::lay_out(pool, body, self, surroundings)
    }

    /// The constant that an object's one write gives it, or the address of the constant memory that it copies.
    fn only_value(&self, pool: &Pool, body: &Body, object: &Object) -> Option<Value> {
        let writer = body.instructions.get(object.writer as usize).filter(|_| object.writes == 1)?;
        match (object.shape, writer.op, body.args(writer)) {
            (Shape::Typed { global: None, .. }, Op::Store, &[pointer, value]) => {
                let is_composite = matches!(pool.constant(value)?.kind, ConstantKind::Composite(_));
                (is_composite && body.op_of(pointer) == Op::Variable).then_some(value)
            }
            (Shape::Bytes { size }, Op::Copy, &[to, from, copied]) if body.op_of(to) == Op::Local => {
                let (id, offset) = pool.global_of(from)?;
                let GlobalKind::Bytes(table) = &pool.global(id).kind else { return None };
                let align = body.locals[body.definition(to)?.immediate as usize].align;
                let is_aligned = table.align >= align && (offset as u32).is_multiple_of(align);
                (table.space == Space::Constant && is_aligned && copied.small() == Some(size)).then_some(from)
            }
            _ => None,
        }
    }
}
