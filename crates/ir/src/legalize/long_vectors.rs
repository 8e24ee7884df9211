//! Splits vectors of 8 and 16 lanes into vectors of 4.

use smallvec::{SmallVec, smallvec};

use super::parts::{Lowering, Operand, functions_with, part_by_part, rebuild_functions};
use crate::pieces::{Piece, assemble};
use crate::{Builder, Instruction, MemoryAccess, Module, Op, Parts, Type, Value};

const LANES: u32 = 4;

/// Long vectors may be loaded and stored only through addresses, and be operands only of lanewise intrinsics.
pub fn split_long_vectors(module: &mut Module) {
    let functions = functions_with(module, is_long);
    if !functions.is_empty() {
        module.edit(|b, module| rebuild_functions(b, module, &functions, &mut LongVectors));
    }
}

fn is_long(ty: Type) -> bool {
    ty.lanes() > LANES
}

/// A short vector is its own only part.
fn short_types(ty: Type) -> Parts<Type> {
    if is_long(ty) {
        Parts::from_buf_and_len([ty.with_lanes(LANES); 4], (ty.lanes() / LANES) as usize)
    } else {
        smallvec![ty]
    }
}

struct LongVectors;

impl Lowering for LongVectors {
    fn replaces(&self, ty: Type) -> bool {
        is_long(ty)
    }

    fn part_count(&self, ty: Type) -> usize {
        ty.lanes().div_ceil(LANES) as usize
    }

    fn part_types(&self, ty: Type) -> Parts<Type> {
        short_types(ty)
    }

    fn split_constant(&mut self, b: &mut Builder, constant: Value) -> Parts<Value> {
        b.lanes_of(constant).chunks(LANES as usize).map(|lanes| b.vector(lanes)).collect()
    }

    fn lower(&mut self, b: &mut Builder, instruction: &Instruction, operands: &[Operand]) -> Parts<Value> {
        let &Instruction { op, ty, immediate, flags, .. } = instruction;
        let (first, part, lane) = (&operands[0].parts, (immediate / LANES) as usize, immediate % LANES);
        let last = operands[operands.len() - 1].parts[0];
        match op {
            Op::Construct => {
                let lanes: SmallVec<[Value; 16]> = operands.iter().map(|lane| lane.parts[0]).collect();
                lanes.chunks(LANES as usize).map(|lanes| b.vector(lanes)).collect()
            }
            Op::Extract => smallvec![b.extract(first[part], lane)],
            Op::Insert => {
                let mut parts = first.clone();
                parts[part] = b.insert(parts[part], lane, last);
                parts
            }
            Op::ExtractDynamic => {
                let (lane, is_in) = locate(b, last, first.len());
                let chosen =
                    first.iter().zip(is_in).skip(1).fold(first[0], |other, (&it, is_in)| b.select(is_in, it, other));
                smallvec![b.emit(op, ty, &[chosen, lane])]
            }
            Op::InsertDynamic => {
                let (lane, is_in) = locate(b, last, first.len());
                let change = |(&old, is_in)| {
                    let new = b.emit(op, ty.with_lanes(LANES), &[old, operands[1].parts[0], lane]);
                    b.select(is_in, new, old)
                };
                first.iter().zip(is_in).map(change).collect()
            }
            Op::Bitcast if ty.lanes() != operands[0].ty.lanes() => reinterpret(b, ty, first),
            Op::Load => {
                let stored = in_memory(ty, immediate);
                let load = |(index, ty)| {
                    let (address, access) = address_of_part(b, first[0], index, ty, immediate);
                    b.emit_with(op, ty, access, flags, &[address])
                };
                let parts: Parts<Value> = (0..).zip(short_types(stored)).map(load).collect();
                reinterpret(b, ty, &parts)
            }
            Op::Store => {
                for (index, part) in (0..).zip(reinterpret(b, in_memory(operands[1].ty, immediate), &operands[1].parts))
                {
                    let (address, access) = address_of_part(b, first[0], index, b.type_of(part), immediate);
                    b.emit_with(op, ty, access, flags, &[address, part]);
                }
                Parts::new()
            }
            _ => part_by_part(b, instruction, &short_types(ty), operands),
        }
    }
}

/// The lane within its part that an index names, and for each part whether it is that one.
fn locate(b: &mut Builder, index: Value, parts: usize) -> (Value, Parts<Value>) {
    let part = b.binary_with(Op::LShr, index, LANES.ilog2().into());
    (
        b.binary_with(Op::And, index, (LANES - 1).into()),
        (0..parts).map(|it| b.compare_with(Op::IEq, part, it as u64)).collect(),
    )
}

/// Narrow lanes move as words where they can, which takes fewer accesses.
fn in_memory(ty: Type, access: u32) -> Type {
    let as_words = ty.bits() < 32 && MemoryAccess::unpack(access).align >= 4;
    if as_words { Type::U32.with_lanes(ty.bits() * ty.lanes() / 32) } else { ty }
}

fn address_of_part(b: &mut Builder, start: Value, index: u32, ty: Type, access: u32) -> (Value, u32) {
    let offset = index * b.size_of(ty);
    (b.offset_bytes(start, offset.into()), MemoryAccess::unpack(access).after(offset).pack())
}

/// The parts of the `ty` that has the same bytes as some other parts.
fn reinterpret(b: &mut Builder, ty: Type, parts: &[Value]) -> Parts<Value> {
    let from = b.size_of(b.type_of(parts[0])) as i32;
    let one = |(index, ty): (i32, Type)| {
        let start = index * b.size_of(ty) as i32;
        let pieces: SmallVec<[Piece; 4]> = (0..).zip(parts).map(|(at, &part)| (at * from - start, part)).collect();
        assemble(b, ty, &pieces)
    };
    (0..).zip(short_types(ty)).map(one).collect()
}
