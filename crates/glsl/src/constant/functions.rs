//! Built-in functions of constant arguments (GLSL chapter 8).

use smallvec::SmallVec;

use super::{Scalars, canonical, compare, float, wrap};
use crate::tree::{ExprId, Shader};
use crate::types::{Numeric, Scalar};

type Reals = SmallVec<[f64; 16]>;

pub(super) fn evaluate(shader: &Shader, name: &str, arguments: &[ExprId], result: Numeric) -> Option<Scalars> {
    let values: SmallVec<[&[u64]; 4]> =
        arguments.iter().map(|&argument| shader.value(argument)).collect::<Option<_>>()?;
    let first = shader[*arguments.first()?].ty.numeric()?;
    let lane = |argument: usize, i: usize| values.get(argument).map_or(0, |value| value[i % value.len()]);
    let lanes = 0..result.count() as usize;
    let real = |argument, i| f64::from_bits(lane(argument, i));
    let least = |a, b| if compare(b, a, first.scalar).is_some_and(|order| order.is_lt()) { b } else { a };
    let most = |a, b| if compare(a, b, first.scalar).is_some_and(|order| order.is_lt()) { b } else { a };
    let last = shader[*arguments.last()?].ty.numeric()?.scalar;
    match name {
        "min" => Some(lanes.map(|i| least(lane(0, i), lane(1, i))).collect()),
        "max" => Some(lanes.map(|i| most(lane(0, i), lane(1, i))).collect()),
        "clamp" => Some(lanes.map(|i| least(most(lane(0, i), lane(1, i)), lane(2, i))).collect()),
        "mix" if last == Scalar::Bool => Some(lanes.map(|i| lane(lane(2, i) as usize, i)).collect()),
        "any" => Some(smallvec::smallvec![values[0].contains(&1).into()]),
        "all" => Some(smallvec::smallvec![(!values[0].contains(&0)).into()]),
        "isnan" => Some(lanes.map(|i| real(0, i).is_nan().into()).collect()),
        "isinf" => Some(lanes.map(|i| real(0, i).is_infinite().into()).collect()),
        "ldexp" => Some(lanes.map(|i| canonical(libm::ldexp(real(0, i), lane(1, i) as i32))).collect()),
        _ if name.contains("pack") => packing(name, values[0], result),
        _ if first.scalar.is_integer() => {
            let one = |i| integer(name, [0, 1, 2, 3].map(|argument| lane(argument, i)), first.scalar);
            lanes.map(|i| Some(wrap(one(i)?, result.scalar))).collect()
        }
        _ if first.scalar.is_float() => {
            let each = |i| componentwise(name, arguments.len(), real(0, i), real(1, i), real(2, i));
            let reals = lanes.map(each).collect::<Option<Reals>>().or_else(|| {
                let operand = |argument: usize| values.get(argument).copied().unwrap_or(&[]).iter();
                let [a, b, c] =
                    [0, 1, 2].map(|argument| operand(argument).copied().map(f64::from_bits).collect::<Reals>());
                geometric(name, &a, &b, &c, first)
            });
            Some(reals?.into_iter().map(canonical).collect())
        }
        _ => None,
    }
}

fn integer(name: &str, [a, b, c, d]: [u64; 4], scalar: Scalar) -> Option<u64> {
    let unsigned = wrap(a, scalar.integer(false));
    let mask = |bits: u64| if bits >= 64 { u64::MAX } else { (1 << bits) - 1 };
    Some(match name {
        "abs" => (a as i64).unsigned_abs(),
        "sign" => (a as i64).signum() as u64,
        "bitCount" => unsigned.count_ones().into(),
        "findLSB" if a == 0 => u64::MAX,
        "findLSB" => a.trailing_zeros().into(),
        "findMSB" => {
            (if scalar.is_signed() && (a as i64) < 0 { !a } else { a }).checked_ilog2().map_or(u64::MAX, u64::from)
        }
        "bitfieldReverse" => unsigned.reverse_bits() >> (64 - scalar.bits()),
        "bitfieldExtract" if c == 0 => 0,
        "bitfieldExtract" => {
            let field = unsigned.checked_shr(b as u32)? & mask(c);
            if scalar.is_signed() && field.checked_shr(c as u32 - 1)? != 0 { field | !mask(c) } else { field }
        }
        "bitfieldInsert" => a & !mask(d).checked_shl(c as u32)? | (b & mask(d)).checked_shl(c as u32)?,
        _ => return None,
    })
}

fn packing(name: &str, values: &[u64], result: Numeric) -> Option<Scalars> {
    let count = values.len().max(result.count() as usize);
    let (bits, signed, half) = (32 / count as u32, name.contains("Snorm"), name.ends_with("Half2x16"));
    if !half && !name.contains("norm") {
        return None;
    }
    let mask = (1u64 << bits) - 1;
    let (lowest, scale) = (if signed { -1.0 } else { 0.0 }, (mask >> u32::from(signed)) as f64);
    if name.starts_with("pack") {
        let field = |value: f64| match half {
            true => float::encode(value, Scalar::F16),
            false => (value.clamp(lowest, 1.0) * scale).round_ties_even() as i64 as u64 & mask,
        };
        return Some(smallvec::smallvec![
            values.iter().rev().fold(0, |all, &v| all << bits | field(f64::from_bits(v)))
        ]);
    }
    let real = |field: u64| match (half, signed) {
        (true, _) => float::decode(field, Scalar::F16),
        (_, true) => (((field << (64 - bits)) as i64 >> (64 - bits)) as f64 / scale).max(-1.0),
        _ => field as f64 / scale,
    };
    Some((0..count as u32).map(|i| canonical(real(values[0] >> (i * bits) & mask))).collect())
}

fn componentwise(name: &str, arguments: usize, x: f64, y: f64, z: f64) -> Option<f64> {
    Some(match name {
        "radians" => x.to_radians(),
        "degrees" => x.to_degrees(),
        "sin" => libm::sin(x),
        "cos" => libm::cos(x),
        "tan" => libm::tan(x),
        "asin" => libm::asin(x),
        "acos" => libm::acos(x),
        "atan" if arguments == 2 => libm::atan2(x, y),
        "atan" => libm::atan(x),
        "sinh" => libm::sinh(x),
        "cosh" => libm::cosh(x),
        "tanh" => libm::tanh(x),
        "asinh" => libm::asinh(x),
        "acosh" => libm::acosh(x),
        "atanh" => libm::atanh(x),
        "pow" => libm::pow(x, y),
        "exp" => libm::exp(x),
        "log" => libm::log(x),
        "exp2" => libm::exp2(x),
        "log2" => libm::log2(x),
        "sqrt" => x.sqrt(),
        "inversesqrt" => 1.0 / x.sqrt(),
        "abs" => x.abs(),
        "sign" => f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
        "floor" => x.floor(),
        "trunc" => x.trunc(),
        "round" => (x + 0.5).floor(),
        "roundEven" => x.round_ties_even(),
        "ceil" => x.ceil(),
        "fract" => x - x.floor(),
        "mod" => x - y * (x / y).floor(),
        "mix" => x * (1.0 - z) + y * z,
        "step" => f64::from(u8::from(y >= x)),
        "smoothstep" => {
            let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        _ if name.starts_with("dFd") || name.starts_with("fwidth") => 0.0,
        "fma" => x * y + z,
        _ => return None,
    })
}

/// A square matrix without one of its columns and rows.
fn minor(matrix: &[f64], size: usize, column: usize, row: usize) -> Reals {
    (0..size * size).filter(|i| i / size != column && i % size != row).map(|i| matrix[i]).collect()
}

fn cofactor(matrix: &[f64], size: usize, column: usize, row: usize) -> f64 {
    let sign = if (column + row).is_multiple_of(2) { 1.0 } else { -1.0 };
    sign * determinant(&minor(matrix, size, column, row), size - 1)
}

fn determinant(matrix: &[f64], size: usize) -> f64 {
    if size == 0 { 1.0 } else { (0..size).map(|row| matrix[row] * cofactor(matrix, size, 0, row)).sum() }
}

fn geometric(name: &str, a: &[f64], b: &[f64], c: &[f64], shape: Numeric) -> Option<Reals> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let combine = |p: f64, q: f64| a.iter().zip(b).map(|(a, b)| p * a + q * b).collect::<Reals>();
    let scaled = |factor: f64| a.iter().map(|a| a * factor).collect::<Reals>();
    let (columns, rows) = (shape.columns as usize, shape.rows as usize);
    Some(match name {
        "dot" => smallvec::smallvec![dot(a, b)],
        "length" => smallvec::smallvec![dot(a, a).sqrt()],
        "distance" => smallvec::smallvec![dot(&combine(1.0, -1.0), &combine(1.0, -1.0)).sqrt()],
        "normalize" => a.iter().map(|x| x / dot(a, a).sqrt()).collect(),
        "cross" => (1..4).map(|i| a[i % 3] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i % 3]).collect(),
        "faceforward" => scaled(if dot(c, b) < 0.0 { 1.0 } else { -1.0 }),
        "reflect" => combine(1.0, -2.0 * dot(a, b)),
        "refract" => match 1.0 - c[0] * c[0] * (1.0 - dot(a, b) * dot(a, b)) {
            ..0.0 => smallvec::smallvec![0.0; a.len()],
            k => combine(c[0], -(c[0] * dot(a, b) + k.sqrt())),
        },
        "outerProduct" => b.iter().flat_map(|&factor| scaled(factor)).collect(),
        "transpose" => (0..a.len()).map(|i| a[i % columns * rows + i / columns]).collect(),
        "determinant" => smallvec::smallvec![determinant(a, rows)],
        "inverse" => (0..a.len()).map(|i| cofactor(a, rows, i % rows, i / rows) / determinant(a, rows)).collect(),
        _ => return None,
    })
}
