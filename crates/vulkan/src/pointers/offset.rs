//! An address as a tag and an offset. The offset is kept as `dynamic * 2^shift + constant`, so that indexing an
//! array of the accessed type needs no arithmetic.

use tephrite_ir::{Body, Builder, Op, Pool, Type, Value};

use super::RootId;
use super::sets::Set;

/// The shift of an offset that is known to be 0.
pub(super) const EXACT: u32 = 31;

#[derive(Clone, Copy)]
pub(super) struct Pointer {
    /// Holds only roots.
    pub set: Set,
    /// The `U32` tag of the root.
    pub tag: Value,
    pub offset: Offset,
    /// Whether it may be a device address, whose offset takes 64 bits.
    pub wide: bool,
}

impl Pointer {
    pub(super) const NOWHERE: Pointer =
        Pointer { set: Set::Empty, tag: Value::ZERO, offset: Offset::constant(0), wide: false };

    pub(super) fn into_root(b: &mut Builder, root: RootId, offset: Offset) -> Pointer {
        Pointer { set: Set::root(root), tag: b.u32(root.tag()), offset, wide: root == RootId::PHYSICAL }
    }

    pub(super) fn offset_type(&self) -> Type {
        if self.wide { Type::U64 } else { Type::U32 }
    }

    pub(super) fn plus(self, bytes: u32) -> Pointer {
        Pointer { offset: self.offset.plus(bytes.into()), ..self }
    }

    pub(super) fn compare(self, b: &mut Builder, op: Op, other: Pointer) -> Value {
        let ty = if self.wide || other.wide { Type::U64 } else { Type::U32 };
        let shift = self.offset.known_shift().min(other.offset.known_shift());
        let shift = if matches!(op, Op::IEq | Op::INe) { shift.min(2) } else { shift.min(4) };
        let [first, second] = [self, other].map(|side| side.offset.in_units(b, ty, shift));
        let (same_root, by_offset) = match op {
            Op::IEq | Op::INe => (b.compare(Op::IEq, self.tag, other.tag), b.compare(op, first, second)),
            // An address just before its array is below it, as loops that count down expect.
            _ => {
                let (distance, zero) = (b.binary(Op::ISub, first, second), b.zero(ty));
                let op = if op == Op::ULt { Op::SLt } else { Op::SLe };
                (b.compare(Op::IEq, self.tag, other.tag), b.compare(op, distance, zero))
            }
        };
        let by_root = b.compare(op, self.tag, other.tag);
        b.select(same_root, by_offset, by_root)
    }

    /// `self + index * stride`.
    pub(super) fn indexed(self, b: &mut Builder, index: Value, stride: u32) -> Pointer {
        Pointer { offset: self.offset.indexed(b, self.offset_type(), index, stride), ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Offset {
    dynamic: Option<Value>,
    shift: u32,
    constant: i64,
}

/// An integer as a value and the constant that it is multiplied by.
pub(super) fn peel_scale(body: &Body, pool: &Pool, index: Value) -> (Value, u64) {
    let scaled = body.definition(index).and_then(|definition| {
        let &[value, factor] = body.args(definition) else { return None };
        match (definition.op, pool.scalar_bits(factor)?) {
            (Op::IMul, factor @ 1..) => Some((value, factor)),
            (Op::Shl, count @ ..24) => Some((value, 1 << count)),
            _ => None,
        }
    });
    scaled.unwrap_or((index, 1))
}

impl Offset {
    pub(super) const fn constant(constant: i64) -> Offset {
        Offset { dynamic: None, shift: EXACT, constant }
    }

    /// `units * 2^shift`.
    pub(super) fn of(b: &Builder, units: Value, shift: u32) -> Offset {
        match b.signed_value(units) {
            Some(known) => Offset::constant(known << shift),
            None => Offset { dynamic: Some(units), shift, constant: 0 },
        }
    }

    pub(super) fn as_constant(self) -> Option<i64> {
        self.dynamic.is_none().then_some(self.constant)
    }

    pub(super) fn plus(self, bytes: i64) -> Offset {
        Offset { constant: self.constant.wrapping_add(bytes), ..self }
    }

    fn indexed(self, b: &mut Builder, ty: Type, index: Value, stride: u32) -> Offset {
        if let Some(index) = b.signed_value(index) {
            return self.plus(index.wrapping_mul(stride.into()));
        }
        let (index, scale) = peel_scale(b.body(), b, index);
        let step = scale.wrapping_mul(stride.into());
        let shift = step.trailing_zeros().min(self.shift);
        let index = b.resize(ty, index, true);
        let mut dynamic = b.binary_with(Op::IMul, index, step >> shift);
        if self.dynamic.is_some() {
            let base = Offset { constant: 0, ..self }.in_units(b, ty, shift);
            dynamic = b.binary(Op::IAdd, base, dynamic);
        }
        Offset::of(b, dynamic, shift).plus(self.constant)
    }

    /// Whether a device address lies beyond the first page, which no device maps.
    pub(super) fn is_past_null(self, b: &mut Builder) -> Value {
        let (address, first_page) = (self.in_units(b, Type::U64, 0), b.number(Type::U64, 4096));
        b.compare(Op::ULe, first_page, address)
    }

    /// The logarithm of the alignment that the offset is certain to have.
    pub(super) fn known_shift(self) -> u32 {
        self.shift.min(self.constant.trailing_zeros())
    }

    /// The alignment to rely on, when the source claims one.
    pub(super) fn alignment(self, claimed: u32) -> u32 {
        if 1 << self.shift >= claimed { 1 << self.known_shift() } else { claimed }
    }

    /// The offset divided by `2^shift`, which divides it.
    pub(super) fn in_units(self, b: &mut Builder, ty: Type, shift: u32) -> Value {
        self.divided(b, ty, shift, Op::AShr)
    }

    /// The offset of an access, which is not negative, divided by `size` and rounded down.
    pub(super) fn index(self, b: &mut Builder, size: u32) -> Value {
        self.divided(b, Type::U32, size.ilog2(), Op::LShr)
    }

    /// What [`Offset::index`] leaves over.
    pub(super) fn remainder(self, b: &mut Builder, size: u32) -> Value {
        if 1 << self.shift >= size {
            return b.u32(self.constant as u32 & (size - 1));
        }
        let bytes = self.in_units(b, Type::U32, 0);
        b.binary_with(Op::And, bytes, (size - 1).into())
    }

    fn divided(self, b: &mut Builder, ty: Type, shift: u32, shift_right: Op) -> Value {
        let Some(dynamic) = self.dynamic else { return b.number(ty, (self.constant >> shift) as u64) };
        if self.shift < shift {
            let exact = self.known_shift();
            let units = self.divided(b, ty, exact, shift_right);
            return b.binary_with(shift_right, units, (shift - exact).into());
        }
        let dynamic = b.resize(ty, dynamic, true);
        let scaled = b.binary_with(Op::IMul, dynamic, 1 << (self.shift - shift));
        b.binary_with(Op::IAdd, scaled, (self.constant >> shift) as u64)
    }
}
