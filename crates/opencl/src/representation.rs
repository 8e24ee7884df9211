//! How C's values are held in the IR. Integers are all unsigned there, and operations carry the signedness.

use tephrite_ir::{self as ir, Builder, Op, Value};

use crate::types::{Scalar, Space, Type};

/// In the order of [`Scalar::ALL`].
static SCALARS: [ir::Type; Scalar::ALL.len()] = {
    use ir::Type as T;
    [T::BOOL, T::U8, T::U8, T::U16, T::U16, T::U32, T::U32, T::U64, T::U64, T::F16, T::F32, T::F64]
};

/// An aggregate, an image or a sampler is its address.
#[inline]
pub(crate) fn ir_type(ty: Type) -> ir::Type {
    match ty.numeric() {
        Some((scalar, 1)) => SCALARS[scalar as usize],
        Some((scalar, lanes)) => SCALARS[scalar as usize].with_lanes(lanes),
        None if ty.is_void() => ir::Type::VOID,
        None if ty.is(Type::EVENT) => ir::Type::U32,
        None => ir::Type::ADDRESS,
    }
}

/// With C's signedness, for where a host or an image sees it.
pub(crate) fn interface_type(ty: Type) -> ir::Type {
    match ty.numeric() {
        Some((scalar, lanes)) if scalar.is_signed() => ir::Type::signed(scalar.bits()).with_lanes(lanes),
        _ => ir_type(ty),
    }
}

pub(crate) fn is_signed(ty: Type) -> bool {
    ty.numeric().is_some_and(|(scalar, _)| scalar.is_signed())
}

pub(crate) fn ir_space(space: Space) -> ir::Space {
    match space {
        Space::Global => ir::Space::Global,
        Space::Constant => ir::Space::Constant,
        Space::Local => ir::Space::Local,
        Space::Unspecified | Space::Private => ir::Space::Private,
        Space::Generic | Space::Input | Space::Output | Space::PushConstant => ir::Space::Generic,
    }
}

/// C's conversion between integers and floats, lane by lane.
pub(crate) fn convert(builder: &mut Builder, value: Value, from: Type, to: Type) -> Value {
    let (source, target) = (ir_type(from), ir_type(to));
    let op = match (source.is_float(), target.is_float()) {
        _ if source == target => return value,
        (false, false) => return builder.resize(target, value, is_signed(from) && source.bits() < target.bits()),
        (true, true) => Op::FConvert,
        (true, false) if is_signed(to) => Op::FToS,
        (true, false) => Op::FToU,
        (false, true) if is_signed(from) => Op::SToF,
        (false, true) => Op::UToF,
    };
    builder.emit(op, target, &[value])
}

/// Between types of one size, where three lanes have the size of four.
pub(crate) fn reinterpret(builder: &mut Builder, ty: ir::Type, mut value: Value) -> Value {
    if builder.type_of(value) == ir::Type::ADDRESS {
        value = builder.emit(Op::ToInteger, builder.size_type(), &[value]);
    }
    match (builder.type_of(value).lanes() == 3, ty.lanes() == 3) {
        (true, false) => {
            let padded = builder.swizzle(value, [0, 1, 2, 2]);
            builder.bitcast(ty, padded)
        }
        (false, true) => {
            let padded = builder.bitcast(ty.with_lanes(4), value);
            builder.swizzle(padded, 0..3)
        }
        _ => builder.bitcast(ty, value),
    }
}

/// Whether the highest bit of each lane of an integer is set.
pub(crate) fn is_negative(builder: &mut Builder, value: Value) -> Value {
    builder.compare_with(Op::SLt, value, 0)
}
