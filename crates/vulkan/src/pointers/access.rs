//! Loads and stores through an address, in whatever cells its root has.
//!
//! An access is made of whole cells if it can be, else of their lanes, else of parts of lanes. A store to part of
//! a lane that other work-items can see uses atomics, because they may own the rest of it.

use smallvec::SmallVec;
use tephrite_ir::{Builder, Flags, Op, Space, Type, Value};
use tephrite_spirv::{memory_access, storage_class};

use super::atomics::replace_bits;
use super::cells::Reach;
use super::offset::{Offset, Pointer};
use super::program::Program;
use super::repack::{Values, repack};
use super::usage::{granule, stride};
use super::{Origin, RootId, Usage};

/// One load or store of a numeric type.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub ty: Type,
    pub align: u32,
    pub flags: Flags,
}

/// How an access is made of a root's cells.
struct Pieces {
    cell: Type,
    reach: Reach,
    piece: Type,
    count: u32,
    offset: Offset,
}

impl Pieces {
    fn offsets(&self) -> impl Iterator<Item = Offset> + use<> {
        let (offset, size) = (self.offset, stride(self.piece));
        (0..self.count).map(move |index| offset.plus((index * size).into()))
    }
}

impl Program<'_> {
    /// Does something for whichever root an address has, and gives its result of type `ty`.
    pub(super) fn for_each_root(
        &mut self,
        b: &mut Builder,
        pointer: Pointer,
        ty: Type,
        mut action: impl FnMut(&mut Self, &mut Builder, RootId) -> Value,
    ) -> Value {
        let mut roots = self.analysis.sets.roots(pointer.set);
        roots.retain(|root| *root != RootId::NULL || self.options.check_bounds && !pointer.wide);
        match roots[..] {
            [] => return b.undefined(ty),
            [only] => return action(self, b, only),
            _ => {}
        }
        let result = b.declare(ty);
        // One test after another. In a loop, SwiftShader's compile time multiplies with each `switch`, and with each
        // `if` whose two arms are equally long.
        for root in roots {
            let is_root = b.compare_with(Op::IEq, pointer.tag, root.tag().into());
            b.begin_if(is_root);
            let value = action(self, b, root);
            if ty != Type::VOID {
                b.set(result, value);
            }
            b.end();
        }
        b.get(result)
    }

    pub(super) fn load(&mut self, b: &mut Builder, pointer: Pointer, access: Access) -> Value {
        self.for_each_root(b, pointer, access.ty, |program, b, root| {
            program.checked(b, root, pointer.offset, access.ty, false, |program, b| {
                program.load_from(b, root, pointer.offset, access)
            })
        })
    }

    pub(super) fn store(&mut self, b: &mut Builder, pointer: Pointer, access: Access, value: Value) {
        self.for_each_root(b, pointer, Type::VOID, |program, b, root| {
            program.checked(b, root, pointer.offset, access.ty, true, |program, b| {
                program.store_to(b, root, pointer.offset, access, value);
                value
            })
        });
    }

    fn pieces(&self, b: &Builder, root: RootId, offset: Offset, access: Access) -> Pieces {
        let offset = match self.roots[root].origin {
            Origin::Argument(entry, index) => offset.plus(self.interface.misalignment(entry, index).into()),
            _ => offset,
        };
        let cell = self.cell_type(root, access.ty, offset, access.align);
        let (size, align) = (b.size_of(access.ty), offset.alignment(access.align));
        let whole = cell.lanes() * stride(cell.scalar());
        let (reach, piece) =
            if align >= stride(cell) && (size == whole || size % stride(cell) == 0 && whole == stride(cell)) {
                (Reach::Cell, cell)
            } else if granule(size, align) >= stride(cell.scalar()) {
                (Reach::Lane, cell.scalar())
            } else {
                (Reach::Around, Type::unsigned(8 * granule(size, align)))
            };
        let piece = if piece.is_bool() { piece.with_scalar(Type::U8) } else { piece };
        Pieces { cell, reach, piece, count: size / b.size_of(piece), offset }
    }

    /// The type of four lanes to access in place of three, if those are the root's cells and own their padding.
    fn padded(&self, root: RootId, access: Access) -> Option<Access> {
        let four = (access.ty.lanes() == 3 && access.align >= stride(access.ty)).then(|| access.ty.with_lanes(4))?;
        self.fixed_cell(root).filter(|&cell| stride(cell) == stride(four) && cell.lanes() != 3)?;
        Some(Access { ty: four, ..access })
    }

    pub(super) fn load_from(&mut self, b: &mut Builder, root: RootId, offset: Offset, access: Access) -> Value {
        if let Some(padded) = self.padded(root, access) {
            let four = self.load_from(b, root, offset, padded);
            return b.swizzle(four, 0..3);
        }
        let pieces = self.pieces(b, root, offset, access);
        let flags =
            if self.is_invariant(root) && access.flags == Flags::NONE { Flags::INVARIANT } else { access.flags };
        let load = |offset: Offset| {
            let Some(pointer) = self.piece_pointer(b, root, &pieces, offset) else { return b.undefined(pieces.piece) };
            let value = self.load_cell(b, pointer, flags);
            if pieces.reach == Reach::Around { extract_field(b, value, offset, pieces.piece) } else { value }
        };
        let values: Values = pieces.offsets().map(load).collect();
        repack(b, &values, access.ty)[0]
    }

    pub(super) fn store_to(&mut self, b: &mut Builder, root: RootId, offset: Offset, access: Access, value: Value) {
        if let Some(padded) = self.padded(root, access) {
            let four = b.swizzle(value, [0, 1, 2, 2]);
            return self.store_to(b, root, offset, padded, four);
        }
        if self.is_read_only(root) {
            return;
        }
        let pieces = self.pieces(b, root, offset, access);
        for (offset, mut piece) in pieces.offsets().zip(repack(b, &[value], pieces.piece)) {
            let Some(pointer) = self.piece_pointer(b, root, &pieces, offset) else { continue };
            if pieces.reach == Reach::Around {
                let (kept, field) = place_field(b, piece, offset, pieces.cell.scalar());
                if self.is_shared(root) {
                    replace_bits(b, pointer, kept, field);
                    continue;
                }
                let old = self.load_cell(b, pointer, access.flags);
                piece = merge_field(b, old, kept, field);
            }
            self.store_cell(b, pointer, piece, access.flags);
        }
    }

    /// None for the padding after a stage's vector of three.
    fn piece_pointer(&mut self, b: &mut Builder, root: RootId, pieces: &Pieces, offset: Offset) -> Option<Value> {
        let cell = pieces.cell;
        let is_padding = cell.lanes() == 3 && offset.remainder(b, stride(cell)).small() >= Some(b.size_of(cell).max(3));
        (!is_padding).then(|| self.cell_pointer(b, root, cell, offset, pieces.reach))
    }

    /// Loads through a typed pointer. Booleans come as bytes.
    fn load_cell(&mut self, b: &mut Builder, pointer: Value, flags: Flags) -> Value {
        let (ty, operands) = memory_operands(b, pointer, None, flags);
        let value = b.emit_with(Op::Load, ty, 0, flags, &operands);
        if !ty.is_bool() {
            return value;
        }
        let [zero, one] = [0, 1].map(|bits| b.number(ty.with_scalar(Type::U8), bits));
        b.select(value, one, zero)
    }

    fn store_cell(&mut self, b: &mut Builder, pointer: Value, value: Value, flags: Flags) {
        let value = if pointee(b, pointer).1.is_bool() { b.compare_with(Op::INe, value, 0) } else { value };
        let (_, operands) = memory_operands(b, pointer, Some(value), flags);
        b.emit_with(Op::Store, Type::VOID, 0, flags, &operands);
    }

    /// Whether other work-items can write it.
    pub(super) fn is_shared(&self, root: RootId) -> bool {
        let class = self.class(root);
        matches!(class, storage_class::StorageBuffer | storage_class::PhysicalStorageBuffer | storage_class::Workgroup)
    }

    /// A store can only seem to reach these, by way of an address with several roots.
    pub(super) fn is_read_only(&self, root: RootId) -> bool {
        self.roots[root].bytes.space == Space::Constant
            || matches!(self.class(root), storage_class::PushConstant | storage_class::Input)
    }

    pub(super) fn is_invariant(&self, id: RootId) -> bool {
        let root = &self.roots[id];
        match root.origin {
            _ if root.usage.has(Usage::VOLATILE) => false,
            Origin::Argument(entry, index) if root.is_storage_buffer => {
                !self.interface.may_change(self.roots, entry, index)
            }
            _ => self.is_read_only(id),
        }
    }
}

/// The storage class and pointee of a typed pointer.
pub(super) fn pointee(b: &Builder, pointer: Value) -> (u32, Type) {
    match b.kind(b.type_of(pointer)) {
        tephrite_ir::TypeKind::Pointer { class, pointee } => (class, pointee),
        _ => unreachable!("it is a typed pointer"),
    }
}

/// The pointee, and the arguments of a load or store. A physical access must state its alignment.
fn memory_operands(
    b: &mut Builder,
    pointer: Value,
    stored: Option<Value>,
    flags: Flags,
) -> (Type, SmallVec<[Value; 4]>) {
    let (class, ty) = pointee(b, pointer);
    let mut operands: SmallVec<[Value; 4]> = [pointer].into_iter().chain(stored).collect();
    if class == storage_class::PhysicalStorageBuffer {
        let volatile = if flags.contains(Flags::VOLATILE) { memory_access::Volatile } else { 0 };
        operands.extend([b.literal(memory_access::Aligned | volatile), b.literal(stride(ty))]);
    }
    (ty, operands)
}

/// The position in bits of an offset within a lane.
fn bit_position(b: &mut Builder, offset: Offset, lane: Type) -> Value {
    let bytes = offset.remainder(b, stride(lane));
    b.binary_with(Op::Shl, bytes, 3)
}

/// The unsigned `field` at an offset, out of the lane around it.
pub(super) fn extract_field(b: &mut Builder, lane: Value, offset: Offset, field: Type) -> Value {
    let bits = Type::unsigned(b.type_of(lane).bits());
    let (lane, position) = (b.bitcast(bits, lane), bit_position(b, offset, bits));
    let shifted = b.binary(Op::LShr, lane, position);
    b.resize(field, shifted, false)
}

/// For an unsigned field at an offset: the mask of the rest of the lane around it, and the field in its place.
pub(super) fn place_field(b: &mut Builder, field: Value, offset: Offset, lane: Type) -> (Value, Value) {
    let bits = Type::unsigned(lane.bits());
    let (ones, position) = (u64::MAX >> (64 - b.type_of(field).bits()), bit_position(b, offset, bits));
    let (ones, field) = (b.number(bits, ones), b.resize(bits, field, false));
    let mask = b.binary(Op::Shl, ones, position);
    (b.unary(Op::Not, mask), b.binary(Op::Shl, field, position))
}

/// A lane with the results of [`place_field`] applied.
pub(super) fn merge_field(b: &mut Builder, lane: Value, kept: Value, field: Value) -> Value {
    let (ty, bits) = (b.type_of(lane), b.bitcast(b.type_of(kept), lane));
    let rest = b.binary(Op::And, bits, kept);
    let merged = b.binary(Op::Or, rest, field);
    b.bitcast(ty, merged)
}
