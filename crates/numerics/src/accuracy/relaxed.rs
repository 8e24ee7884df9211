//! The bounds of `float` functions under `-cl-fast-relaxed-math`, for those that OpenCL does not define by a formula
//! alone.

use std::f64::consts::PI;

use super::format::scale;
use super::inputs::Input;

#[derive(Clone, Copy)]
pub enum Bound {
    Ulps(f64),
    Quotient,
    Exponential,
    Logarithm,
    /// With the size of the largest argument that it holds for.
    Periodic(f64),
}

impl Bound {
    pub fn of(function: &str) -> Option<Bound> {
        Some(match function {
            "divide" => Bound::Quotient,
            "rsqrt" => Bound::Ulps(2.0),
            "sqrt" => Bound::Ulps(3.0),
            "acos" | "asin" | "atan" => Bound::Ulps(4096.0),
            "acospi" | "asinpi" | "atanpi" | "atan2" | "atan2pi" | "cbrt" | "cosh" | "exp10" | "sinh" | "tanh" => {
                Bound::Ulps(8192.0)
            }
            "exp" | "exp2" => Bound::Exponential,
            "log" | "log2" | "log10" => Bound::Logarithm,
            "sin" | "cos" | "sincos" => Bound::Periodic(PI),
            "sinpi" | "cospi" => Bound::Periodic(1.0),
            _ => return None,
        })
    }

    pub fn describe(self) -> String {
        match self {
            Bound::Ulps(ulps) => format!("{ulps} ULP"),
            Bound::Quotient => "2.5 ULP, within 2^±62".to_owned(),
            Bound::Exponential => "3 + floor(abs(2x)) ULP".to_owned(),
            Bound::Logarithm => "2^-21 from 0.5 to 2, else 3 ULP".to_owned(),
            Bound::Periodic(limit) => format!("2^-11, within ±{limit:.2}"),
        }
    }

    /// The error as a share of what is allowed. Only normal arguments with normal results count.
    pub fn share(self, input: Input, expected: f64, result: f64) -> f64 {
        let within = |exponent: i32, value: f64| (scale(1.0, -exponent)..scale(1.0, exponent)).contains(&value.abs());
        let (size, ulp) = (input.x.abs(), scale(1.0, input.format.last_place(expected)));
        let allowed = match self {
            _ if ![input.x, input.y, expected].iter().all(|&value| within(126, value)) => return 0.0,
            Bound::Ulps(ulps) => ulps * ulp,
            Bound::Quotient if within(62, input.x) && within(62, input.y) => 2.5 * ulp,
            Bound::Exponential => (3.0 + (2.0 * size).floor()) * ulp,
            Bound::Logarithm if (0.5..=2.0).contains(&size) => scale(1.0, -21),
            Bound::Logarithm => 3.0 * ulp,
            Bound::Periodic(limit) if size <= limit => scale(1.0, -11),
            Bound::Quotient | Bound::Periodic(_) => return 0.0,
        };
        if result.is_nan() { f64::INFINITY } else { (result - expected).abs() / allowed }
    }
}
