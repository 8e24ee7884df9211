//! The encodings of floats of every width.

use crate::fold::mask;
use crate::{Pool, Type, Value};

const DOUBLE_FRACTION: u32 = 52;

impl Type {
    /// The widths of a float's exponent and fraction.
    const fn float_fields(self) -> (u32, u32) {
        let exponent = match self.scalar() {
            Type::F64 => 11,
            Type::F32 | Type::BF16 => 8,
            Type::F8_E4M3 => 4,
            _ => 5,
        };
        (exponent, self.bits() - 1 - exponent)
    }

    /// The bits of the first magnitude that is not finite. E4M3 has no infinity, and only one NaN.
    fn first_special(self) -> u64 {
        let (exponent, fraction) = self.float_fields();
        if self.scalar() == Type::F8_E4M3 { 0x7F } else { ((1 << exponent) - 1) << fraction }
    }

    /// The number that one lane of this float type holds.
    pub fn decode_float(self, bits: u64) -> f64 {
        if self.bits() == 64 {
            return f64::from_bits(bits);
        }
        let (exponent_bits, fraction_bits) = self.float_fields();
        let (sign, magnitude) = (bits >> (self.bits() - 1) << 63, bits & mask(self) >> 1);
        let (exponent, fraction) = (magnitude >> fraction_bits, magnitude & ((1 << fraction_bits) - 1));
        if magnitude >= self.first_special() {
            return f64::from_bits(sign | f64::INFINITY.to_bits() | fraction << (DOUBLE_FRACTION - fraction_bits));
        }
        let bias = (1 << (exponent_bits - 1)) - 1;
        let unit = f64::from_bits((exponent.max(1) + 1023 - bias - u64::from(fraction_bits)) << DOUBLE_FRACTION);
        let significand = fraction | u64::from(exponent != 0) << fraction_bits;
        f64::from_bits(sign | (significand as f64 * unit).to_bits())
    }

    /// The bits of the nearest number of this float type, with ties to even.
    pub fn encode_float(self, number: f64) -> u64 {
        let bits = number.to_bits();
        if self.bits() == 64 {
            return bits;
        }
        let (exponent_bits, fraction_bits) = self.float_fields();
        let sign = bits >> 63 << (self.bits() - 1);
        let fraction = bits & ((1 << DOUBLE_FRACTION) - 1);
        if number.is_nan() {
            let quiet = 1 << (fraction_bits - 1);
            return sign | self.first_special() | quiet | fraction >> (DOUBLE_FRACTION - fraction_bits);
        }
        let exponent = (bits >> DOUBLE_FRACTION & 0x7FF) as i64 - 1023 + (1 << (exponent_bits - 1)) - 1;
        let dropped = (i64::from(DOUBLE_FRACTION - fraction_bits) + (1 - exponent).max(0)).min(63);
        let significand = fraction | 1 << DOUBLE_FRACTION;
        let rounded = (significand + (1 << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
        // The leading bit adds one to the exponent, and rounding may add another.
        sign | ((((exponent - 1).max(0) as u64) << fraction_bits) + rounded).min(self.first_special())
    }
}

impl Pool {
    /// The nearest constant of a float type, in every lane.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        self.number(ty, ty.encode_float(number))
    }

    /// The number in a float constant, or in a vector that has one in every lane.
    #[inline]
    pub fn float_value(&self, value: Value) -> Option<f64> {
        let ty = self.constant(value)?.ty;
        self.splat_bits(value).filter(|_| ty.is_float()).map(|bits| ty.decode_float(bits))
    }
}

/// Whether a number is one that no device flushes to zero, and finite.
pub(crate) fn is_normal(ty: Type, number: f64) -> bool {
    (1 << ty.float_fields().1..ty.first_special()).contains(&ty.encode_float(number.abs()))
}
