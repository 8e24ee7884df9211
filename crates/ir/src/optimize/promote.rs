//! Rebuilds a body, giving each private object its fate and unrolling the chosen loops.

use smallvec::SmallVec;

use super::objects::{Fate, Objects, Place, Shape};
use super::slots::{Slot, Slots, integers_over};
use super::typed::Holder;
use crate::pieces::{Piece, assemble, overwrite};
use crate::{
    Body, Builder, Flags, GlobalKind, Instruction, Liveness, MemoryAccess, Op, Replay, Type, Value, ValueMap, Variable,
};

struct Promotion<'a> {
    old: &'a Body,
    objects: &'a Objects,
    slots: &'a Slots,
    map: ValueMap,
    /// The first variable of each promoted object.
    variables: Vec<Variable>,
    /// That of the old instruction in hand.
    position: u32,
}

/// Leaves the new body in the builder.
pub(super) fn rebuild(
    b: &mut Builder,
    old: &Body,
    liveness: &Liveness,
    objects: &Objects,
    slots: &Slots,
    rounds: &[u32],
) {
    let variables = vec![Variable::default(); objects.list.len()];
    let mut promotion = Promotion { old, objects, slots, map: ValueMap::new(old), variables, position: 0 };
    promotion.declare_globals(b);
    let mut replay = Replay::new(old, liveness).unrolling(rounds);
    while let Some((value, instruction)) = replay.next(b, &mut promotion.map) {
        if !promotion.replace(b, value, instruction) {
            promotion.map.copy(b, old, value, instruction);
        }
    }
}

impl Promotion<'_> {
    fn declare_globals(&mut self, b: &mut Builder) {
        for (index, object) in (0..).zip(&self.objects.list) {
            if let (Fate::Promoted, Shape::Typed { global: Some(id), .. }) = (object.fate, object.shape) {
                self.declare(b, index);
                if let (GlobalKind::Typed { initializer: Some(first), .. }, Some(holder)) =
                    (&b.global(id).kind, self.holder(index))
                {
                    holder.store(b, &[], *first);
                }
            }
        }
    }

    fn declare(&mut self, b: &mut Builder, object: u32) {
        self.variables[object as usize] = match self.objects.list[object as usize].shape {
            Shape::Typed { ty, is_written_in_part, .. } => Holder::declare(b, ty, is_written_in_part),
            Shape::Bytes { .. } => {
                self.slots.of(object).iter().map(|slot| b.declare(slot.ty)).reduce(|first, _| first).unwrap_or_default()
            }
        };
    }

    fn holder(&self, object: u32) -> Option<Holder> {
        let Shape::Typed { ty, is_written_in_part, .. } = self.objects.list[object as usize].shape else { return None };
        Some(Holder { ty, first: self.variables[object as usize], split: is_written_in_part })
    }

    /// Builds what stands for an instruction, or says that it needs only copying.
    #[inline]
    fn replace(&mut self, b: &mut Builder, value: Value, instruction: &Instruction) -> bool {
        let args = self.old.args(instruction);
        let pointer = match instruction.op {
            Op::Local | Op::Variable | Op::Offset | Op::Access => value,
            Op::Load | Op::Store | Op::Copy | Op::Clear => args[0],
            _ => return false,
        };
        self.position = value.0;
        let place = self.objects.place(b, pointer);
        match (instruction.op, place.map_or(Fate::Kept, |place| self.objects.at(place).fate), place) {
            (Op::Copy, Fate::Kept | Fate::Promoted, _) => return self.copy(b, instruction),
            (_, Fate::Kept, _) | (Op::Offset | Op::Access | Op::Load, Fate::Constant(_), _) => return false,
            (Op::Local, Fate::Constant(table), _) => self.map.set(value, table),
            (Op::Variable, Fate::Constant(first), _) => {
                self.map.set(value, b.emit(Op::Variable, instruction.ty, &[first]))
            }
            (Op::Local | Op::Variable, Fate::Promoted, Some(place)) => self.declare(b, place.object),
            (Op::Load, Fate::Promoted, Some(place)) => {
                let loaded = match self.holder(place.object) {
                    Some(holder) => holder.load(b, &self.path(pointer)),
                    None => self.read(b, place, instruction.ty),
                };
                self.map.set(value, loaded);
            }
            (Op::Store, Fate::Promoted, Some(place)) => match self.holder(place.object) {
                Some(holder) => holder.store(b, &self.path(pointer), self.map.get(args[1])),
                None => self.write(b, place, self.map.get(args[1])),
            },
            (Op::Clear, Fate::Promoted, Some(place)) => {
                for part in self.parts(b, place, self.old.bytes_accessed(b, instruction)) {
                    let zero = b.zero(part.ty);
                    self.write(b, advance(place, part), zero);
                }
            }
            _ => {}
        }
        true
    }

    /// The new indices of an old typed pointer.
    fn path(&self, pointer: Value) -> SmallVec<[Value; 8]> {
        let access = self.old.definition(pointer).filter(|definition| definition.op == Op::Access);
        access.iter().flat_map(|access| &self.old.args(access)[1..]).map(|&step| self.map.get(step)).collect()
    }

    fn read(&self, b: &mut Builder, place: Place, ty: Type) -> Value {
        let first = self.variables[place.object as usize];
        let slots = self.slots.overlapping(b, place, b.size_of(ty));
        let get = if self.position > self.objects.at(place).settled { Builder::get_settled } else { Builder::get };
        let mut pieces = slots.map(|(index, slot)| (slot.offset as i32 - place.offset, get(b, first.plus(index))));
        let Some(piece) = pieces.next() else { return b.undefined(ty) };
        let pieces: SmallVec<[Piece; 4]> = [piece].into_iter().chain(pieces).collect();
        if piece.0 == 0 && b.type_of(piece.1) == ty {
            return piece.1;
        }
        if pieces.iter().all(|piece| b.is_undefined(piece.1)) { b.undefined(ty) } else { assemble(b, ty, &pieces) }
    }

    fn write(&self, b: &mut Builder, place: Place, value: Value) {
        let ty = b.type_of(value);
        for (index, slot) in self.slots.overlapping(b, place, b.size_of(ty)) {
            let (variable, start) =
                (self.variables[place.object as usize].plus(index), place.offset - slot.offset as i32);
            let new = if (start, slot.ty) == (0, ty) {
                value
            } else {
                let old = b.get(variable);
                overwrite(b, old, (start, value))
            };
            b.set(variable, new);
        }
    }

    /// The slots in `size` bytes at a place, with offsets from there. Those that reach beyond are cut into integers.
    fn parts(&self, b: &Builder, place: Place, size: u32) -> Vec<Slot> {
        let (start, mut parts) = (place.offset as u32, Vec::new());
        for (_, slot) in self.slots.overlapping(b, place, size) {
            let end = slot.offset + b.size_of(slot.ty);
            match slot.offset.max(start)..end.min(start + size) {
                inside if inside == (slot.offset..end) => parts.push(slot),
                inside => parts.extend(integers_over(inside)),
            }
        }
        parts.iter_mut().for_each(|part| part.offset -= start);
        parts
    }

    fn copy(&self, b: &mut Builder, copy: &Instruction) -> bool {
        let (to, from) = (self.old.args(copy)[0], self.old.args(copy)[1]);
        let (target, source) = (self.objects.promoted(b, to), self.objects.promoted(b, from));
        let Some(guide) = target.or(source) else { return false };
        let known = MemoryAccess::unpack(copy.immediate);
        let in_memory = |b: &mut Builder, pointer: Value, part: Slot| {
            // Three lanes must not claim the padding of four, which another part may own.
            let limit = if part.ty.lanes() == 3 { b.size_of(part.ty.scalar()) } else { 0 };
            let access = known.after(limit).after(part.offset);
            (b.offset_bytes(self.map.get(pointer), part.offset.into()), access.pack())
        };
        for part in self.parts(b, guide, self.old.bytes_accessed(b, copy)) {
            let value = match source {
                Some(source) => self.read(b, advance(source, part), part.ty),
                None => {
                    let (address, access) = in_memory(b, from, part);
                    b.emit_with(Op::Load, part.ty, access, copy.flags, &[address])
                }
            };
            match target {
                Some(target) => self.write(b, advance(target, part), value),
                None if b.is_undefined(value) => {}
                None => {
                    let (address, access) = in_memory(b, to, part);
                    b.emit_with(Op::Store, Type::VOID, access, Flags::NONE, &[address, value]);
                }
            }
        }
        true
    }
}

fn advance(place: Place, part: Slot) -> Place {
    Place { offset: place.offset + part.offset as i32, ..place }
}
