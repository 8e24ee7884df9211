//! Constant expressions (GLSL 4.3.3), on values flattened into scalars.
//!
//! The checker needs their values for sizes and qualifiers, long before there is any IR. Floats are computed as `f64`
//! and rounded when they are converted or emitted, as glslang does, so both give the same constants.

pub(crate) mod float;
mod functions;

use smallvec::SmallVec;

use crate::tree::{BinaryOp, ExprId, ExprKind, Shader, UnaryOp};
use crate::types::{Numeric, Scalar, Type};

pub(crate) type Scalars = SmallVec<[u64; 16]>;

/// Cuts an integer to its type's width and extends it again.
pub(crate) fn wrap(value: u64, scalar: Scalar) -> u64 {
    let unused = 64 - scalar.bits();
    if scalar.is_signed() { ((value << unused) as i64 >> unused) as u64 } else { value << unused >> unused }
}

/// A scalar as the bits that the module holds.
pub(crate) fn to_bits(value: u64, scalar: Scalar) -> u64 {
    if scalar.is_float() { float::encode(f64::from_bits(value), scalar) } else { wrap(value, scalar.integer(false)) }
}

pub(crate) fn convert(value: u64, from: Scalar, to: Scalar) -> u64 {
    let real = match from {
        _ if from.is_float() => f64::from_bits(value),
        _ if from.is_signed() => value as i64 as f64,
        _ => value as f64,
    };
    match to {
        Scalar::Bool => u64::from(real != 0.0),
        _ if from.is_float() && to.is_float() && to.bits() > from.bits() => value,
        Scalar::F32 => f64::from(real as f32).to_bits(),
        _ if to.is_float() => float::decode(float::encode(real, to), to).to_bits(),
        _ if !from.is_float() => wrap(value, to),
        _ if to.is_signed() => {
            let largest = i64::MAX >> (64 - to.bits());
            (real as i64).clamp(-largest - 1, largest) as u64
        }
        _ if real < 0.0 => wrap(real as i64 as u64, to),
        _ => (real as u64).min(wrap(u64::MAX, to)),
    }
}

fn compare(a: u64, b: u64, scalar: Scalar) -> Option<std::cmp::Ordering> {
    match scalar {
        _ if scalar.is_float() => f64::from_bits(a).partial_cmp(&f64::from_bits(b)),
        _ if scalar.is_signed() => Some((a as i64).cmp(&(b as i64))),
        _ => Some(a.cmp(&b)),
    }
}

fn binary(op: BinaryOp, a: u64, b: u64, scalar: Scalar) -> u64 {
    use {BinaryOp::*, std::cmp::Ordering};
    if op.is_comparison() {
        let order = compare(a, b, scalar);
        return u64::from(match op {
            Less => order.is_some_and(Ordering::is_lt),
            LessEqual => order.is_some_and(Ordering::is_le),
            Greater => order.is_some_and(Ordering::is_gt),
            GreaterEqual => order.is_some_and(Ordering::is_ge),
            _ => order.is_some_and(Ordering::is_eq) == (op == Equal),
        });
    }
    if scalar.is_float() {
        let (a, b) = (f64::from_bits(a), f64::from_bits(b));
        return canonical(match op {
            Add => a + b,
            Subtract => a - b,
            Divide => a / b,
            _ => a * b,
        });
    }
    let (signed_a, signed_b, shift) = (a as i64, b as i64, b as u32 % 64);
    let value = match op {
        Add => a.wrapping_add(b),
        Subtract => a.wrapping_sub(b),
        Multiply | MultiplyEach => a.wrapping_mul(b),
        // The language leaves these unspecified.
        Divide if b == 0 => u64::MAX >> (64 - scalar.bits() + u32::from(scalar.is_signed())),
        Remainder if b == 0 => a,
        Divide if scalar.is_signed() => signed_a.wrapping_div(signed_b) as u64,
        Remainder if scalar.is_signed() => signed_a.wrapping_rem(signed_b) as u64,
        Divide => a / b,
        Remainder => a % b,
        ShiftLeft => a << shift,
        ShiftRight if scalar.is_signed() => (signed_a >> shift) as u64,
        ShiftRight => a >> shift,
        BitAnd | And => a & b,
        BitOr | Or => a | b,
        _ => a ^ b,
    };
    wrap(value, scalar)
}

/// Hosts disagree on the sign of a new NaN.
fn canonical(value: f64) -> u64 {
    if value.is_nan() { 0x7ff8 << 48 } else { value.to_bits() }
}

/// The linear-algebraic product, where a vector on the left is a row.
fn product(a: &[u64], left: Numeric, b: &[u64], right: Numeric) -> Scalars {
    let (rows, inner) = (if left.columns == 1 { 1 } else { left.rows as usize }, right.rows as usize);
    let term = |row, column, k| f64::from_bits(a[k * rows + row]) * f64::from_bits(b[column * inner + k]);
    let element = |i| canonical((0..inner).map(|k| term(i % rows, i / rows, k)).sum());
    (0..rows * right.columns as usize).map(element).collect()
}

fn equal(shader: &Shader, ty: Type, a: &[u64], b: &[u64]) -> bool {
    if let Some(numeric) = ty.numeric() {
        return (0..numeric.count() as usize).all(|i| binary(BinaryOp::Equal, a[i], b[i], numeric.scalar) != 0);
    }
    let mut at = 0;
    (0..shader.types.part_count(ty).unwrap_or(0)).all(|index| {
        let (part, start) = (shader.types.part(ty, index), at);
        at += shader.types.contents(part).count as usize;
        equal(shader, part, &a[start..], &b[start..])
    })
}

/// Reads the bits of `values` as another type. A NaN is left to run time, which keeps its payload.
fn bitcast(values: &[u64], from: Scalar, to: Numeric) -> Option<Scalars> {
    let bytes =
        values.iter().flat_map(|&value| to_bits(value, from).to_le_bytes().into_iter().take(from.bytes() as usize));
    let bytes: SmallVec<[u8; 32]> = bytes.collect();
    let scalars = bytes.chunks(to.scalar.bytes() as usize).map(|chunk| {
        let bits = chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match to.scalar.is_float() {
            true => Some(float::decode(bits, to.scalar)).filter(|value| !value.is_nan()).map(f64::to_bits),
            false => Some(wrap(bits, to.scalar)),
        }
    });
    if from.bits() < 8 || to.scalar.bits() < 8 { None } else { scalars.collect() }
}

fn construct(shader: &Shader, ty: Type, arguments: &[ExprId]) -> Option<Scalars> {
    let count = shader.types.contents(ty).count as usize;
    if let (Some(to), &[only]) = (ty.numeric(), arguments) {
        let (from, values) = (shader[only].ty.numeric()?, shader.value(only)?);
        let element = |column: u32, row: u32| match from.count() {
            1 if to.columns == 1 || column == row => values[0],
            2.. if column < from.columns && row < from.rows => values[(column * from.rows + row) as usize],
            2.. if column == row => 1f64.to_bits(),
            _ => 0,
        };
        if from.count() == 1 || (from.columns > 1 && to.columns > 1) {
            return Some((0..to.count()).map(|i| element(i / to.rows, i % to.rows)).collect());
        }
    }
    let mut scalars = Scalars::with_capacity(count);
    for &argument in arguments {
        scalars.extend_from_slice(shader.value(argument)?);
    }
    scalars.resize(count, 0);
    Some(scalars)
}

/// What evaluating an operation gives.
pub(crate) enum Folded {
    /// A run of scalars that [`Shader::scalars`] already has.
    Existing(u32),
    New(Scalars),
}

/// Evaluates an operation whose operands all have values, if it is one that constant expressions allow.
pub(crate) fn evaluate(shader: &Shader, kind: ExprKind, ty: Type) -> Option<Folded> {
    let count = shader.types.contents(ty).count as usize;
    if count == 0 {
        return None;
    }
    let part = |base: ExprId, index: u64| {
        let index = u32::try_from(index).ok().filter(|&index| Some(index) < shader.types.part_count(shader[base].ty));
        Some(Folded::Existing(shader.value_offset(base)? + shader.types.scalar_offset(shader[base].ty, index?)))
    };
    Some(Folded::New(match kind {
        ExprKind::Member(base, index) => return part(base, index.into()),
        ExprKind::Index(base, index) => return part(base, shader.value(index)?[0]),
        ExprKind::Conditional(condition, a, b) => {
            return shader.value_offset(if shader.value(condition)?[0] != 0 { a } else { b }).map(Folded::Existing);
        }
        ExprKind::Swizzle(base, swizzle) => {
            let values = shader.value(base)?;
            swizzle.lanes().iter().map(|&lane| values[lane as usize]).collect()
        }
        ExprKind::Unary(op, operand) => {
            let (values, from, to) = (shader.value(operand)?, shader[operand].ty.numeric()?.scalar, ty.numeric()?);
            let apply = |&value: &u64| match op {
                UnaryOp::Negate if from.is_float() => value ^ 1 << 63,
                UnaryOp::Negate => wrap(value.wrapping_neg(), from),
                UnaryOp::Not if from == Scalar::Bool => value ^ 1,
                UnaryOp::Not => wrap(!value, from),
                _ => convert(value, from, to.scalar),
            };
            if op == UnaryOp::Bitcast { bitcast(values, from, to)? } else { values.iter().map(apply).collect() }
        }
        ExprKind::Binary(BinaryOp::Comma, ..) => return None,
        ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), a, b) if ty == Type::BOOL => {
            let same = equal(shader, shader[a].ty, shader.value(a)?, shader.value(b)?);
            smallvec::smallvec![u64::from(same == (op == BinaryOp::Equal))]
        }
        ExprKind::Binary(op, a, b) => {
            let (left, right) = (shader[a].ty.numeric()?, shader[b].ty.numeric()?);
            let (a, b) = (shader.value(a)?, shader.value(b)?);
            if op == BinaryOp::Multiply && left.columns.max(right.columns) > 1 && a.len().min(b.len()) > 1 {
                product(a, left, b, right)
            } else {
                (0..count).map(|i| binary(op, a[i % a.len()], b[i % b.len()], left.scalar)).collect()
            }
        }
        ExprKind::Construct(list) => construct(shader, ty, shader.arguments(list))?,
        ExprKind::Builtin(signature, list) => {
            functions::evaluate(shader, shader[signature].row.name, shader.arguments(list), ty.numeric()?)?
        }
        _ => return None,
    }))
}
