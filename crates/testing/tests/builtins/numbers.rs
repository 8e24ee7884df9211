//! OpenCL's scalar types, with values held as their bits.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    Signed,
    Unsigned,
    /// With the bits of the fraction.
    Float(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Scalar {
    pub name: &'static str,
    pub bits: u32,
    pub class: Class,
}

const fn scalar(name: &'static str, bits: u32, class: Class) -> Scalar {
    Scalar { name, bits, class }
}

pub const INTEGERS: [Scalar; 8] = [
    scalar("uchar", 8, Class::Unsigned),
    scalar("ushort", 16, Class::Unsigned),
    scalar("uint", 32, Class::Unsigned),
    scalar("ulong", 64, Class::Unsigned),
    scalar("char", 8, Class::Signed),
    scalar("short", 16, Class::Signed),
    scalar("int", 32, Class::Signed),
    scalar("long", 64, Class::Signed),
];
pub const HALF: Scalar = scalar("half", 16, Class::Float(10));
pub const FLOAT: Scalar = scalar("float", 32, Class::Float(23));
pub const DOUBLE: Scalar = scalar("double", 64, Class::Float(52));

impl Scalar {
    pub fn unsigned(self) -> Scalar {
        INTEGERS[self.bits.ilog2() as usize - 3]
    }

    pub fn signed(self) -> Scalar {
        INTEGERS[self.bits.ilog2() as usize + 1]
    }

    pub fn is_float(self) -> bool {
        matches!(self.class, Class::Float(_))
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.bits - 1)
    }

    pub fn wrap(self, value: i128) -> u64 {
        value as u64 & u64::MAX >> (64 - self.bits)
    }

    pub fn saturate(self, value: i128) -> u64 {
        let least = if self.class == Class::Signed { -i128::from(self.sign_bit()) } else { 0 };
        self.wrap(value.clamp(least, least + (1 << self.bits) - 1))
    }

    pub fn integer(self, bits: u64) -> i128 {
        let is_negative = self.class == Class::Signed && bits & self.sign_bit() != 0;
        i128::from(bits) - (i128::from(is_negative) << self.bits)
    }

    fn fraction_bits(self) -> u32 {
        if let Class::Float(bits) = self.class { bits } else { self.bits - 1 }
    }

    pub fn infinity(self) -> u64 {
        self.sign_bit() - (1 << self.fraction_bits())
    }

    pub fn is_denormal(self, bits: u64) -> bool {
        self.is_float() && (1..1 << self.fraction_bits()).contains(&(bits & !self.sign_bit()))
    }

    pub fn float(self, bits: u64) -> f64 {
        let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
        let sign = if bits & self.sign_bit() == 0 { 1.0 } else { -1.0 };
        match (self.bits, exponent) {
            (64, _) => f64::from_bits(bits),
            (32, _) => f32::from_bits(bits as u32).into(),
            (_, 0) => sign * fraction * 2f64.powi(-24),
            (_, 31) => sign * if fraction == 0.0 { f64::INFINITY } else { f64::NAN },
            _ => sign * (1024.0 + fraction) * 2f64.powi(exponent - 25),
        }
    }

    /// A value with long runs of equal bits, which is where carries, ties and limits are. Most floats are of a size
    /// that integers and halves can hold.
    pub fn sample(self, random: &mut fastrand::Rng) -> u64 {
        let width = u64::from(self.bits);
        let mut bits = [0, 0, random.u64(..) >> random.u64(..64), random.u64(..)][random.u64(..4) as usize];
        for _ in 0..random.u64(..4) {
            bits ^= u64::MAX >> (63 - random.u64(..width));
        }
        bits = self.wrap(if random.u64(..4) == 0 { !bits } else { bits }.into());
        if self.bits > 16 && self.is_float() && random.u64(..4) != 0 {
            let one = self.infinity() >> 1 & self.infinity();
            let exponent = one + (random.u64(..94) << self.fraction_bits()) - (28 << self.fraction_bits());
            bits = bits & !self.infinity() | exponent;
        }
        bits
    }
}
