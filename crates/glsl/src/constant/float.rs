//! The bits of each float format. The IR knows all but the microscaling ones, which are few enough to search.

use crate::types::Scalar;

/// The bits of the nearest value of a float type. The microscaling formats have no infinity, and saturate.
pub(crate) fn encode(value: f64, scalar: Scalar) -> u64 {
    match scalar {
        _ if let Some(ty) = scalar.ir_type() => ty.encode_float(value),
        Scalar::MxInt8 => u64::from((value * 64.0).round_ties_even().clamp(-127.0, 127.0) as i8 as u8),
        Scalar::UE8M0 if value <= 0.0 => 0,
        Scalar::UE8M0 => (value.to_bits() >> 52 & 0x7ff).saturating_sub(1023 - 127).min(255),
        _ => {
            let sign = 1 << (scalar.bits() - 1);
            let is_nearer_above = |&bits: &u64| {
                let middle = (decode(bits, scalar) + decode(bits + 1, scalar)) / 2.0;
                value.abs() > middle || (value.abs() == middle && bits % 2 == 1)
            };
            (0..sign - 1).take_while(is_nearer_above).count() as u64 | if value.is_sign_negative() { sign } else { 0 }
        }
    }
}

pub(crate) fn decode(bits: u64, scalar: Scalar) -> f64 {
    // The bits of the mantissa, and the smallest positive value.
    let (mantissa_bits, unit) = match scalar {
        _ if let Some(ty) = scalar.ir_type() => return ty.decode_float(bits),
        Scalar::MxInt8 => return f64::from(bits as i8) / 64.0,
        Scalar::UE8M0 => return if bits == 255 { f64::NAN } else { f64::from_bits((bits + 1023 - 127) << 52) },
        Scalar::E3M2 => (2, 0.0625),
        Scalar::E2M3 => (3, 0.125),
        _ => (1, 0.5),
    };
    let magnitude = bits & !(1 << (scalar.bits() - 1));
    let shift = (magnitude >> mantissa_bits).saturating_sub(1);
    let value = ((magnitude - (shift << mantissa_bits)) << shift) as f64 * unit;
    if magnitude == bits { value } else { -value }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_finite_encoding_survives_a_round_trip() {
        for scalar in Scalar::ALL.into_iter().filter(|scalar| scalar.ir_type().is_none()) {
            for bits in (0..1 << scalar.bits()).filter(|&bits| (scalar, bits) != (Scalar::MxInt8, 0x80)) {
                let value = decode(bits, scalar);
                assert!(value.is_nan() || encode(value, scalar) == bits, "{scalar:?} {bits:#x}");
            }
        }
    }

    #[test]
    fn small_formats_round_to_even_and_saturate() {
        let rounded = |value, scalar| decode(encode(value, scalar), scalar);
        assert_eq!([2.5, 3.5, -0.3, 100.0].map(|value| rounded(value, Scalar::E2M1)), [2.0, 4.0, -0.5, 6.0]);
        assert_eq!([Scalar::E3M2, Scalar::E2M3].map(|scalar| rounded(1e9, scalar)), [28.0, 7.5]);
    }
}
