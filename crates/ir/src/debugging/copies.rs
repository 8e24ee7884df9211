//! Keeps a copy of each source variable in a typed `Variable`, which only a debugger reads.
//!
//! RenderDoc takes a variable's value from the last `DebugValue` above the current line, whichever path led there, so
//! SSA values mislead it after every branch and loop. And C's aggregates are cells that have lost their members' types.
//! A copy that is stored to on each change has neither fault, and drivers remove it.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::class::FUNCTION;
use crate::legalize::NativeTypes;
use crate::{
    Body, Builder, Flags, Instruction, Liveness, MemoryAccess, Module, Op, Replay, StructType, Type, TypeKind, Value,
    ValueMap,
};

/// Any call may change all that are watched, so this bounds how much the code grows.
const MAX_WATCHED_PARTS: usize = 256;

/// Turns each `Report` into a store. Afterwards each `Describe` has a pointer.
pub fn copy_variables(module: &mut Module, native: NativeTypes) {
    let order = module.callees_first();
    module.edit(|b, module| {
        let mut copier = Copier { native, shown: FxHashMap::default(), copies: FxHashMap::default() };
        for id in order {
            let body = &mut module.functions[id.0 as usize].body;
            if body.may_have(Op::Describe) {
                copier.rebuild(b, body);
                b.finish_into(body);
            }
        }
    });
}

/// What an address is known to point into.
#[derive(Clone, Copy, PartialEq)]
enum Base {
    Unknown,
    /// Nothing that this function declares.
    Outside,
    /// The `Local` at this position, and the offset in it if that is constant.
    Local(usize, Option<u32>),
}

/// What is known of a body's addresses, by position.
struct Addresses {
    bases: Vec<Base>,
    /// For a `Local`: whether it can be written through an address of unknown base, or by a callee.
    escapes: Vec<bool>,
    /// For a `Local`: where its arm ends.
    ends: Vec<usize>,
}

impl Addresses {
    fn find(b: &Builder, body: &Body) -> Self {
        let count = body.instructions.len();
        let mut found =
            Self { bases: vec![Base::Unknown; count], escapes: vec![false; count], ends: vec![count; count] };
        let (mut locals, mut arms) = (Vec::new(), Vec::new());
        for (at, instruction) in body.instructions.iter().enumerate() {
            let args = body.args(instruction);
            match instruction.op {
                op if op.opens_construct() => arms.push(locals.len()),
                op @ (Op::Else | Op::Case | Op::End) => {
                    let outer = if op == Op::End { arms.pop() } else { arms.last().copied() };
                    locals.drain(outer.expect("a construct is open")..).for_each(|local| found.ends[local] = at);
                }
                Op::Parameter => found.bases[at] = Base::Outside,
                Op::Local => found.bases[at] = Base::Local(*locals.push_mut(at), Some(0)),
                Op::Offset => {
                    found.bases[at] = match found.base(args[0]) {
                        Base::Local(local, start) => {
                            let bytes =
                                b.scalar_bits(args[1]).map(|it| (it as u32).wrapping_mul(instruction.immediate));
                            Base::Local(local, start.zip(bytes).map(|(start, bytes)| start.wrapping_add(bytes)))
                        }
                        other => other,
                    }
                }
                _ => {}
            }
            let kept = match instruction.op {
                Op::Offset | Op::Load | Op::Copy | Op::Clear | Op::Atomic | Op::Query | Op::Describe => &[],
                Op::Store => &args[1..],
                _ => args,
            };
            for &address in kept {
                if let Base::Local(local, _) = found.base(address) {
                    found.escapes[local] = true;
                }
            }
        }
        found
    }

    fn base(&self, address: Value) -> Base {
        address.index().map_or(Base::Outside, |at| self.bases[at])
    }
}

/// A scalar or vector in a `Local`.
struct Part {
    offset: u32,
    ty: Type,
    /// The indices that lead to it in the copy.
    path: SmallVec<[u32; 4]>,
}

impl Part {
    fn type_in_memory(&self) -> Type {
        match self.ty {
            Type::BOOL => Type::U8,
            ty if ty.is_signed() => ty.with_scalar(Type::unsigned(ty.bits())),
            ty => ty,
        }
    }
}

/// A `Local` whose copy is kept up to date.
struct Watched {
    /// Its position in the old body.
    local: usize,
    address: Value,
    access: MemoryAccess,
    copy: Value,
    parts: Vec<Part>,
}

struct Copier {
    native: NativeTypes,
    shown: FxHashMap<Type, Type>,
    /// By source variable.
    copies: FxHashMap<u32, Value>,
}

impl Copier {
    fn rebuild(&mut self, b: &mut Builder, old: &Body) {
        let (liveness, addresses) = (Liveness::of(old, b), Addresses::find(b, old));
        let (mut replay, mut map) = (Replay::new(old, &liveness), ValueMap::new(old));
        let mut watched = Vec::<Watched>::new();
        while let Some((value, instruction)) = replay.next(b, &mut map) {
            let (args, index) = (old.args(instruction), instruction.immediate);
            watched.retain(|it| addresses.ends[it.local] > value.0 as usize);
            match (instruction.op, args) {
                (Op::Describe, []) => {
                    let copy = self.declare(b, index);
                    self.copies.insert(index, copy);
                }
                (Op::Report, &[value]) => {
                    let shown = self.convert(b, map.get(value), b.source_variables[index as usize].ty);
                    b.emit(Op::Store, Type::VOID, &[self.copies[&index], shown]);
                }
                (Op::Describe, &[home]) if old.op_of(home) == Op::Local => {
                    let parts = parts(b, index);
                    let room = MAX_WATCHED_PARTS - watched.iter().map(|it| it.parts.len()).sum::<usize>();
                    let mut flags = Flags::NONE;
                    if (1..=room).contains(&parts.len()) {
                        let (local, copy) = (home.0 as usize, self.declare(b, index));
                        let access =
                            MemoryAccess::aligned(old.locals[old.instructions[local].immediate as usize].align);
                        watched.push(Watched { local, address: map.get(home), access, copy, parts });
                        flags = Flags::COPIED;
                    }
                    b.emit_with(Op::Describe, Type::VOID, index, flags, &[map.get(home)]);
                }
                _ => {
                    map.copy(b, old, value, instruction);
                    let (base, size) = written(b, old, &addresses, instruction);
                    for it in &watched {
                        match base {
                            Base::Local(local, Some(start)) if local == it.local => {
                                self.refresh(b, it, start..start.saturating_add(size));
                            }
                            Base::Local(local, None) if local == it.local => self.refresh(b, it, 0..u32::MAX),
                            Base::Unknown if addresses.escapes[it.local] => self.refresh(b, it, 0..u32::MAX),
                            _ => {}
                        }
                    }
                }
            }
        }
    }

    fn declare(&mut self, b: &mut Builder, index: u32) -> Value {
        let shown = self.shown(b, b.source_variables[index as usize].ty);
        let pointer = b.pointer_type(FUNCTION, shown);
        let copy = b.emit(Op::Variable, pointer, &[]);
        b.emit_with(Op::Describe, Type::VOID, index, Flags::NONE, &[copy]);
        copy
    }

    /// Copies the parts that overlap some bytes.
    fn refresh(&mut self, b: &mut Builder, watched: &Watched, bytes: Range<u32>) {
        for part in &watched.parts {
            let held = part.type_in_memory();
            if part.offset < bytes.end && bytes.start < part.offset + b.size_of(held) {
                let address = b.offset_bytes(watched.address, part.offset.into());
                let value = b.load(held, address, watched.access.after(part.offset).align);
                let value = self.convert(b, value, part.ty);
                let mut pointer = watched.copy;
                if !part.path.is_empty() {
                    let indices = part.path.iter().map(|&index| b.u32(index));
                    let chain: SmallVec<[Value; 8]> = [pointer].into_iter().chain(indices).collect();
                    let ty = b.type_of(value);
                    let ty = b.pointer_type(FUNCTION, ty);
                    pointer = b.emit(Op::Access, ty, &chain);
                }
                b.emit(Op::Store, Type::VOID, &[pointer, value]);
            }
        }
    }

    /// The nearest type that the target has: a long vector is an array, a missing narrow type has 32 bits, and a
    /// missing 64-bit integer is two words.
    fn shown(&mut self, b: &mut Builder, ty: Type) -> Type {
        if let Some(&known) = self.shown.get(&ty) {
            return known;
        }
        let is_missing = self.native.missing(ty).is_some();
        let shown = match b.kind(ty) {
            TypeKind::Vector if ty.lanes() > 4 || (is_missing && ty.bits() == 64) => {
                let (element, length) = (self.shown(b, ty.scalar()), Some(b.u32(ty.lanes())));
                b.intern_type(TypeKind::Array { element, length, stride: 0 })
            }
            _ if is_missing && ty.bits() == 64 => Type::U32.with_lanes(2),
            _ if is_missing && ty.is_float() => ty.with_scalar(Type::F32),
            _ if is_missing => ty.with_scalar(if ty.is_signed() { Type::I32 } else { Type::U32 }),
            TypeKind::Array { element, length, stride } => {
                let element = self.shown(b, element);
                b.intern_type(TypeKind::Array { element, length, stride })
            }
            TypeKind::Struct(id) => {
                let mut definition: StructType = b.structs[id.0 as usize].clone();
                let mut differs = false;
                for member in &mut definition.members {
                    let shown = self.shown(b, member.ty);
                    differs |= std::mem::replace(&mut member.ty, shown) != shown;
                }
                if differs { b.struct_type(definition) } else { ty }
            }
            _ => ty,
        };
        self.shown.insert(ty, shown);
        shown
    }

    /// A value of the source's type `ty`, in the type that is shown for it.
    fn convert(&mut self, b: &mut Builder, value: Value, ty: Type) -> Value {
        let shown = self.shown(b, ty);
        match b.type_of(value) {
            held if held == shown => value,
            // The emulation of types will report what the aggregate holds.
            held if !held.is_numeric() => b.undefined(shown),
            _ if !shown.is_numeric() => {
                let lanes = b.lanes_of(value).into_iter().map(|lane| self.convert(b, lane, ty.scalar()));
                let lanes: SmallVec<[Value; 16]> = lanes.collect();
                b.emit(Op::Construct, shown, &lanes)
            }
            _ if shown.is_bool() => b.compare_with(Op::INe, value, 0),
            _ if shown.is_float() => b.emit(Op::FConvert, shown, &[value]),
            _ if shown.lanes() != ty.lanes() => b.bitcast(shown, value),
            _ => b.resize(shown, value, ty.is_signed()),
        }
    }
}

/// Where an instruction may write, and how many bytes.
fn written(b: &Builder, body: &Body, addresses: &Addresses, instruction: &Instruction) -> (Base, u32) {
    let is_address = |value: Value| body.type_of(b, value) == Type::ADDRESS;
    match (instruction.op, body.args(instruction)) {
        (Op::Store, &[to, value]) if is_address(to) => (addresses.base(to), b.size_of(body.type_of(b, value))),
        (Op::Copy | Op::Clear, &[to, .., size]) => {
            (addresses.base(to), b.scalar_bits(size).map_or(u32::MAX, |size| size as u32))
        }
        (Op::Atomic, &[to, ..]) => (addresses.base(to), u32::MAX),
        (Op::Call, args) if args.iter().any(|&arg| is_address(arg) && addresses.base(arg) != Base::Outside) => {
            (Base::Unknown, u32::MAX)
        }
        _ => (Base::Outside, 0),
    }
}

fn parts(b: &Builder, index: u32) -> Vec<Part> {
    let source = &b.source_variables[index as usize];
    let (mut parts, mut pending) = (Vec::new(), vec![(source.ty, SmallVec::new())]);
    while let Some((&offset, (ty, path))) = source.offsets.get(parts.len()).zip(pending.pop()) {
        if ty.is_numeric() {
            parts.push(Part { offset, ty, path });
            continue;
        }
        for member in (0..b.member_count(ty).unwrap_or(0)).rev() {
            let longer = path.iter().copied().chain([member]).collect();
            pending.extend(b.member_type(ty, member).map(|ty| (ty, longer)));
        }
    }
    parts
}
