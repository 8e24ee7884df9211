//! The three floating-point types. A value of any of them is held in an `f64`.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Format {
    Half,
    Float,
    Double,
}

/// 2^n, for a normal result.
pub fn power_of_two(n: i32) -> f64 {
    f64::from_bits(((n + 1023) as u64) << 52)
}

/// x * 2^n, rounded once.
pub fn scale(x: f64, n: i32) -> f64 {
    let last = n.clamp(-1022, 1023);
    if last == n {
        return x * power_of_two(n);
    }
    let middle = (n - last).clamp(-1022, 1023);
    x * power_of_two((n - last - middle).clamp(-1022, 1023)) * power_of_two(middle) * power_of_two(last)
}

/// The floor of log2 |x|, for a finite `x` that is not zero.
pub fn exponent(x: f64) -> i32 {
    if x.is_subnormal() { exponent(x * power_of_two(64)) - 64 } else { (x.to_bits() >> 52 & 0x7ff) as i32 - 1023 }
}

impl Format {
    pub const ALL: [Format; 3] = [Format::Half, Format::Float, Format::Double];

    pub fn name(self) -> &'static str {
        ["half", "float", "double"][self as usize]
    }

    pub fn bytes(self) -> usize {
        2 << self as usize
    }

    /// The bits of the significand.
    pub fn precision(self) -> i32 {
        [11, 24, 53][self as usize]
    }

    pub fn max_exponent(self) -> i32 {
        [15, 127, 1023][self as usize]
    }

    pub fn smallest_normal(self) -> f64 {
        power_of_two(1 - self.max_exponent())
    }

    pub fn is_subnormal(self, x: f64) -> bool {
        x != 0.0 && x.abs() < self.smallest_normal()
    }

    /// The exponent of the last place of `x`.
    pub fn last_place(self, x: f64) -> i32 {
        exponent(x.abs().max(self.smallest_normal())).min(self.max_exponent()) + 1 - self.precision()
    }

    /// The nearest value of this type.
    pub fn round(self, x: f64) -> f64 {
        match self {
            Format::Half if x.abs() >= 65520.0 => f64::INFINITY.copysign(x),
            Format::Half => scale(scale(x, -self.last_place(x)).round_ties_even(), self.last_place(x)),
            Format::Float => f64::from(x as f32),
            Format::Double => x,
        }
    }

    /// The bits of a value of this type.
    pub fn encode(self, x: f64) -> u64 {
        match self {
            Format::Half if x.is_nan() => 0x7e00,
            Format::Half => {
                let place = self.last_place(x);
                let size = ((place + 24) << 10) as u64 + scale(x.abs().min(65536.0), -place) as u64;
                size | u64::from(x.is_sign_negative()) << 15
            }
            Format::Float => (x as f32).to_bits().into(),
            Format::Double => x.to_bits(),
        }
    }

    /// The value of the low bits of `bits`. Every NaN is a quiet one.
    pub fn decode(self, bits: u64) -> f64 {
        let value = match self {
            Format::Half => {
                let size = match (bits as i32 >> 10 & 31, (bits & 1023) as f64) {
                    (0, fraction) => scale(fraction, -24),
                    (31, 0.0) => f64::INFINITY,
                    (31, _) => f64::NAN,
                    (exponent, fraction) => scale(1024.0 + fraction, exponent - 25),
                };
                if bits & 0x8000 == 0 { size } else { -size }
            }
            Format::Float => f32::from_bits(bits as u32).into(),
            Format::Double => f64::from_bits(bits),
        };
        if value.is_nan() { f64::NAN } else { value }
    }

    /// The value `steps` places further from zero than `x`.
    pub fn step(self, x: f64, steps: i64) -> f64 {
        self.decode(self.encode(x).wrapping_add_signed(steps))
    }
}

#[test]
fn every_half_survives_decoding_rounding_and_encoding() {
    for bits in (0..=0xffff).filter(|bits| bits & 0x7fff <= 0x7c00) {
        assert_eq!(Format::Half.encode(Format::Half.round(Format::Half.decode(bits))), bits);
    }
    assert_eq!([0x3c00, 0x7bff, 0x0001].map(|bits| Format::Half.decode(bits)), [1.0, 65504.0, power_of_two(-24)]);
    assert_eq!([2049.0, 2051.0].map(|tie| Format::Half.round(tie)), [2048.0, 2052.0]);
}
