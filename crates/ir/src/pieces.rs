//! Reads and writes the bytes of values, as memory would, for accesses that do not match their slots.

use smallvec::SmallVec;

use crate::fold::mask;
use crate::{Builder, Op, Type, Value};

/// A value, and how many bytes after the one that is asked for it starts.
pub(crate) type Piece = (i32, Value);

/// The value of type `ty` that pieces which do not overlap make up. Other bytes are zero.
pub(crate) fn assemble(b: &mut Builder, ty: Type, pieces: &[Piece]) -> Value {
    let size = b.size_of(ty) as i32;
    let overlaps = |&&(start, piece): &&Piece| start < size && start + b.size_of(b.type_of(piece)) as i32 > 0;
    let pieces: SmallVec<[Piece; 4]> = pieces.iter().filter(overlaps).copied().collect();
    if let [(start @ ..=0, piece)] = pieces[..] {
        let from = b.type_of(piece);
        let width = b.size_of(from.scalar()) as i32;
        let (first, count) = (-start / width, size / width);
        let is_run_of_lanes = start % width == 0 && size % width == 0 && first + count <= from.lanes() as i32;
        if start == 0 && count * width == size && count == from.lanes() as i32 {
            return reinterpret(b, ty, piece);
        }
        if is_run_of_lanes && count <= 4 {
            let run = b.swizzle(piece, first as u32..(first + count) as u32);
            return reinterpret(b, ty, run);
        }
    }
    let lane_size = b.size_of(ty.scalar()) as i32;
    if ty.is_vector() {
        let lanes = (0..size).step_by(lane_size as usize).map(|start| {
            let shifted: SmallVec<[Piece; 4]> = pieces.iter().map(|&(offset, value)| (offset - start, value)).collect();
            assemble(b, ty.scalar(), &shifted)
        });
        let lanes: SmallVec<[Value; 16]> = lanes.collect();
        return b.vector(&lanes);
    }
    let integer = Type::unsigned(8 * size as u32);
    let mut sum = None;
    for &(start, piece) in &pieces {
        for (index, offset, width) in lanes_within(b, b.type_of(piece), start, size) {
            let lane = b.extract(piece, index);
            let bits = reinterpret(b, Type::unsigned(8 * width as u32), lane);
            let lowered = b.binary_with(Op::LShr, bits, 8 * (-offset).max(0) as u64);
            let resized = b.resize(integer, lowered, false);
            let raised = b.binary_with(Op::Shl, resized, 8 * offset.max(0) as u64);
            sum = Some(sum.map_or(raised, |sum| b.binary(Op::Or, sum, raised)));
        }
    }
    let sum = sum.unwrap_or_else(|| b.zero(integer));
    reinterpret(b, ty, sum)
}

/// `old`, with those of its bytes replaced that the piece overlaps.
pub(crate) fn overwrite(b: &mut Builder, old: Value, (start, new): Piece) -> Value {
    let ty = b.type_of(old);
    let (size, new_size) = (b.size_of(ty) as i32, b.size_of(b.type_of(new)) as i32);
    if start <= 0 && size <= start + new_size {
        return assemble(b, ty, &[(start, new)]);
    }
    if ty.is_vector() {
        return lanes_within(b, ty, -start, new_size).fold(old, |vector, (index, offset, _)| {
            let lane = b.extract(old, index);
            let lane = overwrite(b, lane, (-offset, new));
            b.insert(vector, index, lane)
        });
    }
    let integer = Type::unsigned(8 * size as u32);
    let below = |byte: i32| if byte >= size { mask(integer) } else { (1 << (8 * byte.max(0))) - 1 };
    let bits = reinterpret(b, integer, old);
    let kept = b.binary_with(Op::And, bits, below(start) | !below(start + new_size));
    let added = assemble(b, integer, &[(start, new)]);
    let merged = b.binary(Op::Or, kept, added);
    reinterpret(b, ty, merged)
}

/// The index, offset and size of those lanes of a `ty` at `start` that overlap the first `size` bytes.
fn lanes_within(b: &Builder, ty: Type, start: i32, size: i32) -> impl Iterator<Item = (u32, i32, i32)> + use<> {
    let width = b.size_of(ty.scalar()) as i32;
    let lanes = (0..ty.lanes()).map(move |index| (index, start + index as i32 * width, width));
    lanes.filter(move |&(_, offset, _)| offset < size && offset + width > 0)
}

/// A bitcast that also takes and gives addresses.
fn reinterpret(b: &mut Builder, ty: Type, value: Value) -> Value {
    let size_type = b.size_type();
    match (b.type_of(value), ty) {
        (from, _) if from == ty => value,
        _ if b.is_undefined(value) => b.undefined(ty),
        (Type::ADDRESS, _) => {
            let integer = b.emit(Op::ToInteger, size_type, &[value]);
            b.bitcast(ty, integer)
        }
        (_, Type::ADDRESS) => {
            let integer = b.bitcast(size_type, value);
            b.emit(Op::FromInteger, ty, &[integer])
        }
        _ => b.bitcast(ty, value),
    }
}
