//! L-values: where they are, and how they are read, written and initialized.

use tephrite_ir::{self as ir, Flags, MemoryAccess, Op, Value};

use super::{Lowering, Slot};
use crate::representation::{ir_space, ir_type, is_signed};
use crate::tree::{Expr, ExprId, ExprKind, List, Storage, VariableId};
use crate::types::Type;

#[derive(Clone, Copy)]
enum Home {
    Variable(ir::Variable),
    /// An address, and a power of two that divides it.
    Memory(Value, u32),
    /// A vector that is no l-value, or a specialization constant.
    Value(Value),
}

#[derive(Clone, Copy)]
enum Part {
    Whole,
    Lanes(List),
    /// The lane with this `U32` index.
    Lane(Value),
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    home: Home,
    /// The qualified type of all that is at `home`.
    ty: Type,
    part: Part,
}

/// The alignment of what lies a multiple of `distance` after an address of this alignment.
fn alignment_after(alignment: u32, distance: u64) -> u32 {
    1 << (distance | u64::from(alignment)).trailing_zeros()
}

impl Place {
    fn whole(home: Home, ty: Type) -> Place {
        Place { home, ty, part: Part::Whole }
    }

    /// The address and alignment of a place that is known to be in memory.
    pub fn memory(self) -> (Value, u32) {
        match self.home {
            Home::Memory(address, alignment) => (address, alignment),
            _ => unreachable!("aggregates, and variables whose address is taken, are in memory"),
        }
    }

    fn flags(self) -> Flags {
        if self.ty.is_volatile() { Flags::VOLATILE } else { Flags::NONE }
    }
}

impl Lowering<'_> {
    /// Makes room for an automatic variable.
    pub(super) fn declare(&mut self, id: VariableId) {
        let variable = &self.tree[id];
        self.locate(variable.pos);
        // A `volatile` variable is in memory so that its accesses are kept, which is how programs stop folding.
        let needs_memory =
            variable.address_is_taken || self.types.is_aggregate(variable.ty) || variable.ty.is_volatile();
        let slot = if needs_memory || self.frame.is_crowded && variable.ty.numeric().is_some() {
            Slot::Memory(self.allocate(variable.ty))
        } else {
            Slot::Variable(self.b.declare(ir_type(variable.ty)))
        };
        self.frame.slots[(id.0 - self.frame.first_variable.0) as usize] = slot;
        if self.options.describe_variables {
            self.describe(variable, slot);
        }
    }

    /// Sets a variable of numbers, or an aggregate, to zero.
    pub(super) fn clear_variable(&mut self, id: VariableId) {
        let place = self.variable_place(id);
        if self.types.is_aggregate(place.ty) {
            self.clear(place, place.ty);
        } else if place.ty.numeric().is_some() {
            let zero = self.b.zero(ir_type(place.ty));
            self.store(place, zero);
        }
    }

    fn clear(&mut self, place: Place, ty: Type) {
        let ((address, alignment), size) = (place.memory(), self.b.u32(self.types.size(ty) as u32));
        if size != Value::ZERO {
            let access = MemoryAccess::aligned(alignment).pack();
            self.b.emit_with(Op::Clear, ir::Type::VOID, access, Flags::NONE, &[address, size]);
        }
    }

    fn allocate(&mut self, ty: Type) -> Value {
        self.b.local(ir::Local { size: self.types.size(ty).max(1) as u32, align: self.types.alignment(ty) })
    }

    /// Gives a parameter its argument.
    pub(super) fn receive(&mut self, variable: VariableId, argument: Value) {
        let place = self.variable_place(variable);
        if self.types.is_aggregate(place.ty) {
            self.copy(place, self.pointed_place(argument, place.ty.unqualified()));
        } else {
            self.store(place, argument);
        }
    }

    /// The address of an aggregate argument, which the callee may take to be aligned.
    pub(super) fn aggregate_argument(&mut self, expr: ExprId) -> Value {
        let (place, ty) = (self.place(expr), self.type_of(expr).unqualified());
        if place.memory().1 >= self.types.alignment(ty) && !place.ty.is_volatile() {
            return place.memory().0;
        }
        let aligned = self.allocate(ty);
        self.copy(self.pointed_place(aligned, ty), place);
        aligned
    }

    pub(super) fn pointed_place(&self, address: Value, ty: Type) -> Place {
        Place::whole(Home::Memory(address, self.types.alignment(ty)), ty)
    }

    #[inline]
    pub(super) fn variable_place(&mut self, id: VariableId) -> Place {
        let variable = &self.tree[id];
        match variable.storage {
            Storage::Automatic => match self.frame.slots[(id.0 - self.frame.first_variable.0) as usize] {
                Slot::Variable(held) => Place::whole(Home::Variable(held), variable.ty),
                Slot::Memory(address) => self.pointed_place(address, variable.ty),
            },
            _ => self.lasting_place(id),
        }
    }

    fn lasting_place(&mut self, id: VariableId) -> Place {
        let (variable, ty) = (&self.tree[self.output.links.variable(id)], self.tree[id].ty);
        match (variable.storage, variable.value) {
            (Storage::Specialized(spec_id), _) => Place::whole(Home::Value(self.specialized(id, spec_id)), ty),
            (_, Some(mask)) if ty.is(Type::SAMPLER) => Place::whole(Home::Value(self.sampler(mask.bits() as u32)), ty),
            _ => {
                let global = self.global(id);
                let address = self.b.global_address(global, 0);
                self.pointed_place(address, ty)
            }
        }
    }

    /// Where an l-value or an aggregate is. Any other expression is evaluated.
    pub(super) fn place(&mut self, expr: ExprId) -> Place {
        let Expr { kind, ty, pos } = self.tree[expr];
        match kind {
            ExprKind::Variable(variable) => {
                self.locate(pos);
                self.variable_place(variable)
            }
            ExprKind::Literal(variable, value) | ExprKind::Temporary(variable, value) => {
                let place = self.variable_place(variable);
                self.initialize(place, value);
                place
            }
            ExprKind::Dereference(pointer) => {
                let address = self.value(pointer);
                self.pointed_place(address, ty)
            }
            ExprKind::Index(base, index) => {
                let base = self.place(base);
                let (first, steps) = (self.first_element(base, ty), self.index(index));
                self.locate(pos);
                self.element_at(first, steps)
            }
            ExprKind::Element(variable, index) => {
                self.locate(pos);
                let (base, size_type) = (self.variable_place(variable), self.b.size_type());
                let (first, steps) = (self.first_element(base, ty), self.b.number(size_type, index.into()));
                self.element_at(first, steps)
            }
            ExprKind::Member(record, offset) => {
                let record = self.place(record);
                self.part_at(record, offset, ty)
            }
            ExprKind::Swizzle(vector, lanes) => Place { part: Part::Lanes(lanes), ..self.vector_place(vector) },
            ExprKind::Lane(vector, index) => self.lane_place(vector, index),
            _ if self.types.is_aggregate(ty) => self.aggregate_place(expr),
            _ => Place::whole(Home::Value(self.value(expr)), ty),
        }
    }

    fn aggregate_place(&mut self, expr: ExprId) -> Place {
        match self.tree[expr].kind {
            ExprKind::Assign(target, value) => {
                let (source, target) = (self.place(value), self.place(target));
                self.locate(self.tree[expr].pos);
                self.copy(target, source);
                target
            }
            ExprKind::Comma(first, second) => {
                self.value(first);
                self.place(second)
            }
            ExprKind::Convert(operand) => self.place(operand),
            ExprKind::Statements(block, variable) => {
                self.statement(block);
                self.variable_place(variable)
            }
            _ => unreachable!("the parser gives a variable to every other aggregate"),
        }
    }

    fn vector_place(&mut self, vector: ExprId) -> Place {
        let place = self.place(vector);
        debug_assert!(matches!(place.part, Part::Whole), "the parser merges swizzles");
        place
    }

    fn lane_place(&mut self, vector: ExprId, index: ExprId) -> Place {
        let place = self.place(vector);
        let lane = self.value_as(index, Type::UINT);
        let lane = match place.part {
            Part::Lanes(lanes) => {
                let lanes: Vec<Value> = self.tree.list(lanes).iter().map(|&lane| self.b.u32(lane)).collect();
                let lanes = self.b.vector(&lanes);
                self.b.emit(Op::ExtractDynamic, ir::Type::U32, &[lanes, lane])
            }
            _ => lane,
        };
        Place { part: Part::Lane(lane), ..place }
    }

    /// The first element, of type `ty`, of an array or of what a pointer points to.
    fn first_element(&mut self, base: Place, ty: Type) -> Place {
        if self.types.is_aggregate(base.ty) {
            return Place { ty, ..base };
        }
        let address = self.load(base);
        self.pointed_place(address, ty)
    }

    fn element_at(&mut self, first: Place, steps: Value) -> Place {
        let ((start, alignment), stride) = (first.memory(), self.types.stride(first.ty));
        let distance = self.b.scalar_bits(steps).unwrap_or(1).wrapping_mul(stride);
        let address = self.b.offset(start, steps, stride as u32);
        Place::whole(Home::Memory(address, alignment_after(alignment, distance)), first.ty)
    }

    fn part_at(&mut self, whole: Place, offset: u32, ty: Type) -> Place {
        let (address, alignment) = whole.memory();
        let address = self.b.offset_bytes(address, offset.into());
        Place::whole(Home::Memory(address, alignment_after(alignment, offset.into())), ty)
    }

    /// An integer, made as wide as an address.
    pub(super) fn index(&mut self, index: ExprId) -> Value {
        let size_t = self.types.size_t();
        self.value_as(index, if is_signed(self.type_of(index)) { self.types.ptrdiff_t() } else { size_t })
    }

    /// One lane of a vector in memory, as a place of its own.
    fn lane_in_memory(&mut self, vector: Place, lane: Value) -> Place {
        let scalar = vector.ty.numeric().map_or(Type::ERROR, |(scalar, _)| Type::scalar(scalar));
        let ((address, alignment), size) = (vector.memory(), self.types.size(scalar));
        let distance = self.b.scalar_bits(lane).unwrap_or(1) * size;
        let lane = self.b.resize(self.b.size_type(), lane, false);
        let address = self.b.offset(address, lane, size as u32);
        Place::whole(Home::Memory(address, alignment_after(alignment, distance)), scalar.within(vector.ty))
    }

    fn access(&self, place: Place) -> u32 {
        let points_to = self.types.pointee(place.ty).map_or(ir::Space::Generic, |pointee| ir_space(pointee.space()));
        let mut align = place.memory().1;
        if let Some((scalar, 3)) = place.ty.numeric().filter(|_| place.ty.lacks_padding()) {
            align = align.min(2 * scalar.size());
        }
        MemoryAccess { align, points_to }.pack()
    }

    #[inline]
    pub(super) fn load(&mut self, place: Place) -> Value {
        match (place.home, place.part) {
            (Home::Variable(variable), Part::Whole) => self.b.get(variable),
            (Home::Value(value), Part::Whole) => value,
            (Home::Memory(address, _), Part::Whole) => self.load_memory(place, address),
            _ => self.load_lanes(place),
        }
    }

    fn load_memory(&mut self, place: Place, address: Value) -> Value {
        let is_invariant = place.ty.space().is_read_only() && !place.ty.is_volatile();
        let flags = if is_invariant { Flags::INVARIANT } else { place.flags() };
        if place.ty.is(Type::BOOL) {
            let byte = self.b.emit_with(Op::Load, ir::Type::U8, self.access(place), flags, &[address]);
            return self.b.compare_with(Op::INe, byte, 0);
        }
        self.b.emit_with(Op::Load, ir_type(place.ty), self.access(place), flags, &[address])
    }

    fn load_lanes(&mut self, place: Place) -> Value {
        let (whole, last) = (Place { part: Part::Whole, ..place }, place.ty.lanes() - 1);
        match (place.home, place.part) {
            (Home::Memory(..), Part::Lane(lane)) => {
                let lane = self.lane_in_memory(place, lane);
                self.load(lane)
            }
            (Home::Memory(..), Part::Lanes(lanes)) if let &[lane] = self.tree.list(lanes) => {
                let lane = self.b.u32(lane.min(last));
                self.load_lanes(Place { part: Part::Lane(lane), ..place })
            }
            (_, Part::Lanes(lanes)) => {
                let vector = self.load(whole);
                self.b.swizzle(vector, self.tree.list(lanes).iter().map(|&lane| lane.min(last)))
            }
            (_, Part::Lane(lane)) => {
                let vector = self.load(whole);
                self.b.emit(Op::ExtractDynamic, ir_type(place.ty).scalar(), &[vector, lane])
            }
            (_, Part::Whole) => self.load(whole),
        }
    }

    #[inline]
    pub(super) fn store(&mut self, place: Place, value: Value) {
        match (place.home, place.part) {
            (Home::Variable(variable), Part::Whole) => self.b.set(variable, value),
            (_, Part::Whole) => self.store_memory(place, value),
            (_, Part::Lane(lane)) => self.store_lane(place, lane, value),
            (_, Part::Lanes(lanes)) => {
                for (index, &lane) in (0..).zip(self.tree.list(lanes)).filter(|&(_, &lane)| lane < place.ty.lanes()) {
                    let (lane, value) = (self.b.u32(lane), self.b.extract(value, index));
                    self.store_lane(place, lane, value);
                }
            }
        }
    }

    fn store_memory(&mut self, place: Place, mut value: Value) {
        if place.ty.is(Type::BOOL) {
            value = self.number_from_truth(value, Type::CHAR);
        }
        self.b.emit_with(Op::Store, ir::Type::VOID, self.access(place), place.flags(), &[place.memory().0, value]);
    }

    /// In memory, the other lanes are left alone: another work-item may own them.
    fn store_lane(&mut self, vector: Place, lane: Value, value: Value) {
        let Home::Variable(variable) = vector.home else {
            let lane = self.lane_in_memory(vector, lane);
            return self.store_memory(lane, value);
        };
        let old = self.b.get(variable);
        let new = match lane.small().filter(|&lane| lane < vector.ty.lanes()) {
            Some(lane) => self.b.insert(old, lane, value),
            None => self.b.emit(Op::InsertDynamic, ir_type(vector.ty), &[old, value, lane]),
        };
        self.b.set(variable, new);
    }

    fn copy(&mut self, target: Place, source: Place) {
        let ((to, to_alignment), (from, from_alignment)) = (target.memory(), source.memory());
        let access = MemoryAccess::aligned(to_alignment.min(from_alignment)).pack();
        let size = self.b.u32(self.types.size(source.ty) as u32);
        if size != Value::ZERO {
            self.b.emit_with(Op::Copy, ir::Type::VOID, access, target.flags() | source.flags(), &[to, from, size]);
        }
    }

    /// Gives a new object its value. No other name refers to it yet, so an aggregate is built in place.
    pub(super) fn initialize(&mut self, place: Place, value: ExprId) {
        let Expr { kind, ty, pos } = self.tree[value];
        if !self.types.is_aggregate(ty) {
            let value = self.value(value);
            return self.store(place, value);
        }
        match kind {
            ExprKind::Temporary(_, inner) | ExprKind::Literal(_, inner) | ExprKind::Convert(inner) => {
                self.initialize(place, inner);
            }
            ExprKind::Call(function, arguments) => _ = self.call(function, arguments, Some(place), pos),
            ExprKind::Conditional(_) => self.conditional_arms(value, &mut |this, arm| this.initialize(place, arm)),
            ExprKind::Aggregate { parts, complete } => {
                self.locate(pos);
                if !complete {
                    self.clear(place, ty);
                }
                for &[offset, part] in self.tree.list(parts).as_chunks().0 {
                    let ty = self.type_of(ExprId(part)).unqualified();
                    // Whether a vector of three has its padding here is not recorded.
                    let member = self.part_at(place, offset, if ty.lanes() == 3 { ty.without_padding() } else { ty });
                    self.initialize(member, ExprId(part));
                }
            }
            _ => {
                let source = self.place(value);
                self.copy(place, source);
            }
        }
    }

    /// Calls `fill` with an address that has the alignment of `ty`, and leaves what it writes there in `place`.
    pub(super) fn fill_aligned(&mut self, place: Place, ty: Type, fill: impl FnOnce(&mut Self, Value)) {
        if place.memory().1 >= self.types.alignment(ty) {
            return fill(self, place.memory().0);
        }
        let aligned = self.allocate(ty);
        fill(self, aligned);
        self.copy(place, self.pointed_place(aligned, ty));
    }
}
