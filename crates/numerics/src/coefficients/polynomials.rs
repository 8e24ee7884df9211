//! The polynomials of the math library: what each approximates, where, and with how many terms.

use super::fit::Target;
use super::real::{Real, erf, ln_gamma, pi, real, scaled_erfc};

pub struct Polynomial {
    /// The library calls it as `__NAME_polynomial`.
    pub name: &'static str,
    /// How the library uses the polynomial `P`.
    pub purpose: &'static str,
    /// For `float` and for `double`, as are the terms. With no terms, that type has no such polynomial.
    pub ranges: [(f64, f64); 2],
    pub terms: [usize; 2],
    pub function: fn(&Real) -> Target,
}

/// The target for `whole = known + factor * P`.
fn completes(whole: Real, known: &Real, factor: Real) -> Target {
    Target { value: (&whole - known) / &factor, weight: factor / whole }
}

/// The target for `function(x) = x + x³ P(x²)`.
fn odd(square: &Real, function: fn(&Real) -> Real) -> Target {
    let x = square.sqrt();
    completes(function(&x), &x, &x * square)
}

/// The target for `function(x) = 1 + x² P(x²)`.
fn even(square: &Real, function: fn(&Real) -> Real) -> Target {
    completes(function(&square.sqrt()), &real(1.0), square.clone())
}

/// The target for `whole = P`.
fn equals(whole: Real) -> Target {
    completes(whole, &real(0.0), real(1.0))
}

/// The target for `scale * atanh(s) = scale * s + s³ P(s²)`.
fn scaled_atanh(square: &Real, scale: Real) -> Target {
    let Target { value, weight } = odd(square, Real::atanh);
    Target { value: value * &scale, weight: weight / scale }
}

pub const POLYNOMIALS: &[Polynomial] = &[
    Polynomial {
        name: "exp",
        purpose: "e^x - 1 = x + x^2 P(x)",
        ranges: [(-0.347, 0.347); 2],
        terms: [5, 10],
        function: |x| completes(x.exp_m1(), x, x * x),
    },
    Polynomial {
        name: "exp2",
        purpose: "2^x = 1 + x P(x)",
        ranges: [(-0.501, 0.501); 2],
        terms: [6, 11],
        function: |x| completes((x * real(2.0).ln()).exp(), &real(1.0), x.clone()),
    },
    Polynomial {
        name: "rough_exp2",
        purpose: "2^x = 1 + x P(x), for relaxed math",
        ranges: [(0.0, 1.0); 2],
        terms: [6, 0],
        function: |x| completes((x * real(2.0).ln()).exp(), &real(1.0), x.clone()),
    },
    Polynomial {
        name: "sinh",
        purpose: "sinh(x) = x + x^3 P(x^2)",
        ranges: [(0.0, 0.1205); 2],
        terms: [2, 5],
        function: |square| odd(square, Real::sinh),
    },
    Polynomial {
        name: "cosh",
        purpose: "cosh(x) = 1 + x^2 P(x^2)",
        ranges: [(0.0, 0.1205); 2],
        terms: [3, 5],
        function: |square| even(square, Real::cosh),
    },
    Polynomial {
        name: "log",
        purpose: "ln(1 + x) = x + x^2 P(x)",
        ranges: [(-0.25, 0.5); 2],
        terms: [9, 0],
        function: |x| completes(x.ln_1p(), x, x * x),
    },
    Polynomial {
        name: "atanh",
        purpose: "2 atanh(x) = 2 x + x^3 P(x^2)",
        ranges: [(0.0, 0.04); 2],
        terms: [0, 7],
        function: |square| scaled_atanh(square, real(2.0)),
    },
    Polynomial {
        name: "power",
        purpose: "2 atanh(x) / ln(2) = 2 x / ln(2) + x^3 P(x^2)",
        ranges: [(0.0, 0.0039); 2],
        terms: [2, 5],
        function: |square| scaled_atanh(square, real(2.0) / real(2.0).ln()),
    },
    Polynomial {
        name: "sin",
        purpose: "sin(x) = x + x^3 P(x^2)",
        ranges: [(0.0, 0.619); 2],
        terms: [3, 6],
        function: |square| odd(square, Real::sin),
    },
    Polynomial {
        name: "cos",
        purpose: "cos(x) = 1 + x^2 P(x^2)",
        ranges: [(0.0, 0.619); 2],
        terms: [3, 6],
        function: |square| even(square, Real::cos),
    },
    Polynomial {
        name: "tan",
        purpose: "tan(x) = x + x^3 P(x^2)",
        ranges: [(0.0, 0.619); 2],
        terms: [6, 14],
        function: |square| odd(square, Real::tan),
    },
    Polynomial {
        name: "asin",
        purpose: "asin(x) = x + x^3 P(x^2)",
        ranges: [(0.0, 0.25); 2],
        terms: [5, 12],
        function: |square| odd(square, Real::asin),
    },
    Polynomial {
        name: "atan",
        purpose: "atan(x) = x + x^3 P(x^2)",
        ranges: [(0.0, 1.0); 2],
        terms: [8, 20],
        function: |square| odd(square, Real::atan),
    },
    Polynomial {
        name: "rough_atan",
        purpose: "atan(x) = x + x^3 P(x^2), for relaxed math",
        ranges: [(0.0, 1.0); 2],
        terms: [4, 0],
        function: |square| odd(square, Real::atan),
    },
    Polynomial {
        name: "cbrt",
        purpose: "cbrt(x) = P(x), as a first estimate",
        ranges: [(1.0, 2.0); 2],
        terms: [5, 5],
        function: |x| equals(x.nth_root(3)),
    },
    Polynomial {
        name: "erf",
        purpose: "erf(x) = x P(x^2)",
        ranges: [(0.0, 1.0); 2],
        terms: [6, 12],
        function: |square| equals(erf(&square.sqrt()) / square.sqrt()),
    },
    Polynomial {
        name: "erf_tail",
        purpose: "erf(x + 2) = 1 - P(x)^8",
        ranges: [(-1.0, 2.0), (-1.0, 4.0)],
        terms: [7, 18],
        function: |offset| {
            let x = offset + real(2.0);
            let tail = scaled_erfc(&x) / (&x * &x).exp();
            let root = tail.nth_root(8);
            Target { weight: real(8.0) * &tail / &root / (real(1.0) - tail), value: root }
        },
    },
    Polynomial {
        name: "erfc",
        purpose: "erfc(x) e^(x^2) (x + 2) = P(x / (x + 2) - 1/2)",
        ranges: [(-0.5, 0.341), (-0.5, 0.433)],
        terms: [10, 24],
        function: |centred| {
            let x = (real(1.0) + centred * real(2.0)) / (real(0.5) - centred);
            equals(scaled_erfc(&x) * (x + real(2.0)))
        },
    },
    Polynomial {
        name: "gamma",
        purpose: "1 / gamma(1 + x) - 1 = x P(x)",
        ranges: [(-0.5, 0.5); 2],
        terms: [8, 16],
        function: |x| {
            let value = (-ln_gamma(&(x + real(1.0)))).exp_m1() / x;
            Target { value, weight: real(1.0) }
        },
    },
    Polynomial {
        name: "stirling",
        purpose: "ln(gamma(x)) = (x - 1/2) (ln(x) - 1) + STIRLING_OFFSET + P(1 / x^2) / x",
        ranges: [(1.0 / 4096.0, 1.0 / 64.0); 2],
        terms: [2, 5],
        function: |inverse_square| {
            let x = real(1.0) / inverse_square.sqrt();
            let known = (&x - real(0.5)) * (x.ln() - real(1.0)) + stirling_offset();
            completes(ln_gamma(&x), &known, real(1.0) / x)
        },
    },
];

pub fn stirling_offset() -> Real {
    ((pi() * real(2.0)).ln() - real(1.0)) / real(2.0)
}
