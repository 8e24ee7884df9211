//! Rules for conversions and bitcasts.

use super::integer::side_that_holds;
use super::mask;
use crate::{Builder, Flags, Op, Type, Value};

/// The most operations that are narrowed at once.
const MAX_NARROWED: u32 = 24;

/// `UConvert` or `SConvert`.
pub(super) fn resize(b: &mut Builder, op: Op, ty: Type, x: Value) -> Option<Value> {
    let from = b.type_of(x);
    if from.bits() == ty.bits() {
        return Some(b.bitcast(ty, x));
    }
    if let Some(inner) = b.match_unary(x, Op::Bitcast)
        && b.type_of(inner).is_int()
        && b.type_of(inner).bits() == from.bits()
    {
        return Some(b.emit(op, ty, &[inner]));
    }
    if ty.bits() > from.bits() {
        return extend(b, op, ty, x);
    }
    if op == Op::SConvert && !ty.is_signed() {
        return Some(truncate(b, ty, x));
    }
    let unmasked = b.match_with_constant(x, Op::And).filter(|&(_, kept)| mask(ty) & !kept == 0).map(|(inner, _)| inner);
    if let Some(inner) = unmasked.or_else(|| side_that_holds(b, x, mask(ty))) {
        return Some(truncate(b, ty, inner));
    }
    // Devices compute in 32 bits, and arithmetic in fewer would ask for a feature that narrow storage does not.
    let mut survey = Survey { room: if ty.bits() == 32 { MAX_NARROWED } else { 0 }, ..Survey::default() };
    (match_resize(b, x).is_some() || (survey.visit(b, x) && survey.is_worthwhile())).then(|| narrow(b, ty, x))
}

fn truncate(b: &mut Builder, ty: Type, value: Value) -> Value {
    b.resize(ty, value, ty.is_signed())
}

/// The argument of an integer conversion, and whether that extends signs.
fn match_resize(b: &Builder, value: Value) -> Option<(Value, bool)> {
    let op = b.op_of(value);
    matches!(op, Op::UConvert | Op::SConvert).then(|| Some((b.match_unary(value, op)?, op == Op::SConvert)))?
}

fn extend(b: &mut Builder, op: Op, ty: Type, x: Value) -> Option<Value> {
    let (inner, signed) = match_resize(b, x)?;
    let (first, middle) = (b.type_of(inner), b.type_of(x));
    if first.bits() < middle.bits() {
        return (!signed || op == Op::SConvert).then(|| b.resize(ty, inner, signed));
    }
    (op == Op::UConvert && first.bits() == ty.bits()).then(|| {
        let low = b.binary_with(Op::And, inner, mask(middle));
        b.bitcast(ty, low)
    })
}

/// The arguments on whose low bits alone the low bits of a value depend.
fn low_sources(b: &Builder, value: Value) -> Option<&[Value]> {
    let definition = b.body().definition(value).filter(|definition| definition.flags == Flags::NONE)?;
    let args = b.body().args(definition);
    match definition.op {
        Op::IAdd | Op::ISub | Op::IMul | Op::And | Op::Or | Op::Xor | Op::Not | Op::INeg => Some(args),
        Op::Select => Some(&args[1..]),
        Op::Shl => b.splat_bits(args[1]).map(|_| &args[..1]),
        _ => None,
    }
}

/// What the tree of 64-bit arithmetic under a truncation is made of.
#[derive(Default)]
struct Survey {
    /// How many more operations it may have.
    room: u32,
    operations: u32,
    multiplies: bool,
    /// Whether some leaf is neither a constant nor an extension.
    has_long_leaf: bool,
    has_bitwise: bool,
}

impl Survey {
    fn visit(&mut self, b: &Builder, value: Value) -> bool {
        let Some(sources) = low_sources(b, value) else {
            self.has_long_leaf |= !value.is_constant() && match_resize(b, value).is_none();
            return true;
        };
        self.operations += 1;
        self.multiplies |= b.op_of(value) == Op::IMul;
        self.has_bitwise |= matches!(b.op_of(value), Op::And | Op::Or | Op::Xor | Op::Not);
        self.operations <= self.room && sources.iter().all(|&source| self.visit(b, source))
    }

    /// An index is worth it. A hash, whose high bits are wanted too, would only be computed twice.
    fn is_worthwhile(&self) -> bool {
        self.operations > 0 && (!self.has_long_leaf || (self.multiplies && !self.has_bitwise))
    }
}

fn narrow(b: &mut Builder, ty: Type, value: Value) -> Value {
    if let Some((inner, signed)) = match_resize(b, value) {
        return b.resize(ty, inner, signed);
    }
    let Some(&definition) = low_sources(b, value).and(b.body().definition(value)) else {
        return truncate(b, ty, value);
    };
    match *b.body().args(&definition) {
        [x, count] if definition.op == Op::Shl => match b.splat_bits(count) {
            Some(count) if count < ty.bits().into() => {
                let x = narrow(b, ty, x);
                b.binary_with(Op::Shl, x, count)
            }
            _ => b.zero(ty),
        },
        [x] => {
            let x = narrow(b, ty, x);
            b.unary(definition.op, x)
        }
        [x, y] => {
            let (x, y) = (narrow(b, ty, x), narrow(b, ty, y));
            b.binary(definition.op, x, y)
        }
        [condition, x, y] => {
            let (x, y) = (narrow(b, ty, x), narrow(b, ty, y));
            b.select(condition, x, y)
        }
        _ => unreachable!("`low_sources` accepts nothing else"),
    }
}

/// Skips a conversion to a wider float, which is exact.
pub(super) fn resize_float(b: &mut Builder, ty: Type, x: Value) -> Option<Value> {
    if b.type_of(x) == ty {
        return Some(x);
    }
    let inner = b.match_unary(x, Op::FConvert)?;
    let first = b.type_of(inner);
    let is_direct = first == ty || first.bits() != ty.bits();
    (first.bits() < b.type_of(x).bits() && is_direct).then(|| b.emit(Op::FConvert, ty, &[inner]))
}

pub(super) fn bitcast(b: &mut Builder, ty: Type, x: Value) -> Option<Value> {
    if b.type_of(x) == ty {
        return Some(x);
    }
    let inner = b.match_unary(x, Op::Bitcast)?;
    let first = b.type_of(inner);
    let is_direct = first.is_numeric() && ty.is_numeric();
    (first == ty || is_direct).then(|| b.bitcast(ty, inner))
}
