//! Rounding to each float format, and its bits.

use crate::types::Scalar;

/// Bits of exponent and of mantissa, and the largest finite encoding.
fn format(scalar: Scalar) -> (u32, u32, u64) {
    match scalar {
        Scalar::F16 => (5, 10, 0x7bff),
        Scalar::BF16 => (8, 7, 0x7f7f),
        Scalar::E5M2 => (5, 2, 0x7b),
        Scalar::E4M3 => (4, 3, 0x7e),
        Scalar::E3M2 => (3, 2, 0x1f),
        Scalar::E2M3 => (2, 3, 0x1f),
        _ => (2, 1, 0x7),
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

fn exponent_of(value: f64) -> i32 {
    (value.to_bits() >> 52 & 0x7ff) as i32 - 1023
}

/// The bits of the nearest value of a float type. Formats without an infinity give their NaN, or else saturate.
pub(crate) fn encode(value: f64, scalar: Scalar) -> u64 {
    match scalar {
        Scalar::F64 => return value.to_bits(),
        Scalar::F32 => return (value as f32).to_bits().into(),
        Scalar::MxInt8 => return u64::from((value * 64.0).round_ties_even().clamp(-127.0, 127.0) as i8 as u8),
        Scalar::UE8M0 if value <= 0.0 => return 0,
        Scalar::UE8M0 => return (exponent_of(value) + 127).clamp(0, 255) as u64,
        _ => {}
    }
    let (exponent_bits, mantissa_bits, largest) = format(scalar);
    let magnitude_mask = (1 << (exponent_bits + mantissa_bits)) - 1;
    let sign = u64::from(value.is_sign_negative()) << (exponent_bits + mantissa_bits);
    let overflow = (largest + 1).min(magnitude_mask);
    if !value.is_finite() {
        let quiet = if value.is_nan() { 1 << (mantissa_bits - 1) } else { 0 };
        return sign | overflow | quiet;
    }
    let smallest_exponent = 2 - (1 << (exponent_bits - 1));
    let exponent = exponent_of(value).max(smallest_exponent);
    let steps = (value.abs() / power_of_two(exponent - mantissa_bits as i32)).round_ties_even() as u64;
    sign | ((((exponent - smallest_exponent) as u64) << mantissa_bits) + steps).min(overflow)
}

pub(crate) fn decode(bits: u64, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F64 => return f64::from_bits(bits),
        Scalar::F32 => return f32::from_bits(bits as u32).into(),
        Scalar::MxInt8 => return f64::from(bits as i8) / 64.0,
        Scalar::UE8M0 => return if bits == 255 { f64::NAN } else { power_of_two(bits as i32 - 127) },
        _ => {}
    }
    let (exponent_bits, mantissa_bits, largest) = format(scalar);
    let magnitude = bits & ((1 << (exponent_bits + mantissa_bits)) - 1);
    let (field, mantissa) = ((magnitude >> mantissa_bits) as i32, magnitude & ((1 << mantissa_bits) - 1));
    let value = if magnitude > largest {
        if mantissa == 0 { f64::INFINITY } else { f64::NAN }
    } else {
        let steps = mantissa | u64::from(field != 0) << mantissa_bits;
        steps as f64 * power_of_two(field.max(1) + 1 - (1 << (exponent_bits - 1)) - mantissa_bits as i32)
    };
    if magnitude == bits { value } else { -value }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_finite_encoding_survives_a_round_trip() {
        for scalar in Scalar::ALL.into_iter().filter(|scalar| scalar.is_float() && scalar.bits() <= 16) {
            for bits in (0..1 << scalar.bits()).filter(|&bits| (scalar, bits) != (Scalar::MxInt8, 0x80)) {
                let value = decode(bits, scalar);
                assert!(value.is_nan() || encode(value, scalar) == bits, "{scalar:?} {bits:#x}");
            }
        }
    }

    #[test]
    fn halves_round_to_even_and_overflow_to_infinity() {
        let cases =
            [(1.0, 0x3c00), (2049.0, 0x6800), (2051.0, 0x6802), (65519.0, 0x7bff), (65520.0, 0x7c00), (3e-8, 1)];
        for (value, bits) in cases {
            assert_eq!(encode(value, Scalar::F16), bits, "{value}");
        }
        assert_eq!(decode(0x7e, Scalar::E4M3), 448.0);
    }
}
