//! Cuts each promoted object of bytes into slots: runs of bytes that one variable holds.
//!
//! A slot takes the type of the widest access to it. Accesses that overlap only in part get integers instead, as do
//! bytes that are only copied. A copy between two promoted objects lends each the types of the other.

use std::ops::Range;

use super::objects::{Fate, Objects, Place, Shape, Surroundings};
use crate::{Body, GlobalKind, Op, Pool, Space, Type, Value};

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub offset: u32,
    pub ty: Type,
}

#[derive(Default)]
pub(super) struct Slots {
    list: Vec<Slot>,
    /// Those of each object, in order of offset.
    ranges: Vec<Range<usize>>,
}

/// What is known of one byte.
#[derive(Clone, Copy)]
struct Byte {
    /// The widest type that is accessed from here on, or `VOID`.
    widest: Type,
    is_copied_out: bool,
}

/// Unsigned integers that cover a range of bytes, each as wide as its offset allows, up to a word.
pub(super) fn integers_over(range: Range<u32>) -> impl Iterator<Item = Slot> {
    let mut offset = range.start;
    std::iter::from_fn(move || {
        let size = [4, 2, 1].into_iter().find(|&size| offset.is_multiple_of(size) && offset + size <= range.end)?;
        offset += size;
        Some(Slot { offset: offset - size, ty: Type::unsigned(8 * size) })
    })
}

impl Slots {
    /// May find that an object must be kept after all.
    pub(super) fn lay_out(pool: &Pool, body: &Body, objects: &mut Objects, surroundings: &Surroundings) -> Self {
        let mut total = 0;
        let spans = objects.list.iter().map(|object| match (object.fate, object.shape) {
            (Fate::Promoted, Shape::Bytes { size }) => {
                total += size as usize;
                total - size as usize..total
            }
            _ => 0..0,
        });
        let spans: Vec<Range<usize>> = spans.collect();
        let mut bytes = vec![Byte { widest: Type::VOID, is_copied_out: false }; total];
        let position = |place: Place| spans[place.object as usize].start + place.offset as usize;
        let widen = |byte: &mut Byte, ty: Type| {
            let rank = |ty| (pool.size_of(ty), ty == Type::ADDRESS);
            byte.widest = if rank(ty) > rank(byte.widest) { ty } else { byte.widest };
        };

        let (mut links, mut copied_into, mut copies_unknown) = (Vec::new(), vec![false; spans.len()], false);
        for access in objects.accesses.iter().map(|&index| &body.instructions[index as usize]) {
            let args = body.args(access);
            match (access.op, objects.promoted(pool, args[0])) {
                (Op::Load, Some(place)) => widen(&mut bytes[position(place)], access.ty),
                (Op::Store, Some(place)) => widen(&mut bytes[position(place)], body.type_of(pool, args[1])),
                (Op::Copy, to) => {
                    let size = body.bytes_accessed(pool, access) as usize;
                    let from = objects.promoted(pool, args[1]).map(position);
                    from.inspect(|&from| {
                        bytes[from..from + size].iter_mut().for_each(|byte| byte.is_copied_out = true)
                    });
                    let Some(to) = to else { continue };
                    copied_into[to.object as usize] = true;
                    match from {
                        Some(from) => links.push((position(to), from, size)),
                        None => copies_unknown |= !holds_only_numbers(pool, body.base_of(args[1])),
                    }
                }
                _ => {}
            }
        }
        for &(to, from, size) in links.iter().chain(links.iter().rev()) {
            for offset in 0..size {
                for (source, target) in [(from + offset, to + offset), (to + offset, from + offset)] {
                    let ty = bytes[source].widest;
                    if ty != Type::VOID && offset + pool.size_of(ty) as usize <= size {
                        widen(&mut bytes[target], ty);
                    }
                }
            }
        }

        let mut slots = Self::default();
        for (index, span) in spans.into_iter().enumerate() {
            let start = slots.list.len();
            let has_untyped_words = slots.cut(pool, &bytes[span]);
            if has_untyped_words && copied_into[index] && copies_unknown && surroundings.may_copy_addresses {
                objects.list[index].fate = Fate::Kept;
            }
            slots.ranges.push(start..slots.list.len());
        }
        slots
    }

    /// Adds the slots of one object, and says whether there is room for an address in the bytes that are only copied.
    fn cut(&mut self, pool: &Pool, bytes: &[Byte]) -> bool {
        let (mut start, mut has_untyped_words) = (0, false);
        while let Some(first) = bytes.get(start as usize) {
            let size = pool.size_of(first.widest);
            let mut end = start + size.max(1);
            if size > 0 {
                let mut inside = start + 1;
                while inside < end {
                    end = end.max(inside + pool.size_of(bytes[inside as usize].widest));
                    inside += 1;
                }
            } else {
                let is_alike = |byte: &&Byte| byte.widest == Type::VOID && byte.is_copied_out == first.is_copied_out;
                end += bytes[end as usize..].iter().take_while(is_alike).count() as u32;
                has_untyped_words |= first.is_copied_out && end - start >= pool.size_of(Type::ADDRESS);
            }
            if end - start == size {
                self.list.push(Slot { offset: start, ty: first.widest });
            } else if size > 0 || first.is_copied_out {
                self.list.extend(integers_over(start..end));
            }
            start = end;
        }
        has_untyped_words
    }

    pub(super) fn of(&self, object: u32) -> &[Slot] {
        &self.list[self.ranges[object as usize].clone()]
    }

    /// The slots that share a byte with `size` bytes at a place, each with its number in the object.
    pub(super) fn overlapping(
        &self,
        pool: &Pool,
        place: Place,
        size: u32,
    ) -> impl Iterator<Item = (u32, Slot)> + use<'_> {
        let (slots, start) = (self.of(place.object), place.offset as u32);
        let first = slots.partition_point(|slot| slot.offset + pool.size_of(slot.ty) <= start);
        (first as u32..).zip(slots[first..].iter().copied()).take_while(move |(_, slot)| slot.offset < start + size)
    }
}

/// Whether the memory at an address is sure to hold no address that the back end could follow.
fn holds_only_numbers(pool: &Pool, address: Value) -> bool {
    pool.global_of(address).is_some_and(|(id, _)| match &pool.global(id).kind {
        GlobalKind::Bytes(table) => table.space == Space::Constant && table.relocations.is_empty(),
        _ => true,
    })
}
