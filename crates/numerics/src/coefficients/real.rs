//! Numbers of high precision, and the functions that `dashu` does not have.

use dashu_float::FBig;
use dashu_float::round::mode::HalfEven;

pub type Real = FBig<HalfEven>;

/// Enough for normal equations, which square the condition of a fit.
const BITS: usize = 384;

pub fn real(value: f64) -> Real {
    round(Real::try_from(value).expect("a finite number"), BITS)
}

/// The nearest number with a significand of `bits`, which goes on computing with at least the usual precision.
pub fn round(value: Real, bits: usize) -> Real {
    value.with_precision(bits).value().with_precision(bits.max(BITS)).value()
}

pub fn to_f64(value: &Real) -> f64 {
    value.to_f64().value()
}

pub fn pi() -> Real {
    Real::pi(BITS)
}

/// The sum of the series that starts with `first`, and in which term `k` is `ratio(k)` times the one before.
pub fn series(first: Real, ratio: impl Fn(f64) -> Real) -> Real {
    let (mut sum, mut term) = (first.clone(), first);
    for index in 1.. {
        term *= ratio(f64::from(index));
        sum += &term;
        if to_f64(&term).abs() < to_f64(&sum).abs() * 1e-50 {
            break;
        }
    }
    sum
}

/// `erf(x) * exp(x²)`, as a series of positive terms.
fn scaled_erf(x: &Real) -> Real {
    let twice_square = x * x * real(2.0);
    series(x * real(2.0) / pi().sqrt(), |k| &twice_square / real(2.0 * k + 1.0))
}

pub fn erf(x: &Real) -> Real {
    scaled_erf(x) / (x * x).exp()
}

/// `erfc(x) * exp(x²)`, by Laplace's continued fraction where the difference would cancel.
pub fn scaled_erfc(x: &Real) -> Real {
    if *x < real(5.0) {
        return (x * x).exp() - scaled_erf(x);
    }
    let fraction = (1..100).rev().fold(x.clone(), |below, k| x + real(f64::from(k) / 2.0) / below);
    real(1.0) / (fraction * pi().sqrt())
}

/// `ln Γ(x)` for a positive `x`, from the series of the lower incomplete function with a limit far past its bulk.
pub fn ln_gamma(x: &Real) -> Real {
    let limit = real((to_f64(x) * 2.0 + 100.0).ceil());
    series(real(1.0) / x, |k| &limit / (x + real(k))).ln() + x * limit.ln() - limit
}
