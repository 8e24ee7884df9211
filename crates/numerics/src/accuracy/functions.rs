//! The functions that are measured, with their bounds in OpenCL's full profile and their references.
//!
//! The references are the correctly rounded `double` functions of CORE-MATH and of IEEE arithmetic.

use super::format::{Format, exponent, scale};
use super::inputs::Input;

/// The parameters of a function, and how they are related in the interesting cases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Unary,
    Binary,
    Power,
    Ternary,
    IntegerPower,
    Scaling,
}

impl Shape {
    pub fn floats(self) -> usize {
        match self {
            Shape::Unary | Shape::IntegerPower | Shape::Scaling => 1,
            Shape::Binary | Shape::Power => 2,
            Shape::Ternary => 3,
        }
    }

    pub fn has_integer(self) -> bool {
        matches!(self, Shape::IntegerPower | Shape::Scaling)
    }
}

#[derive(Clone, Copy)]
pub struct Function {
    /// An expression of `x`, `y`, `z` and `n`. It may write to `t` and `i`, a `T` and an `int`.
    pub call: &'static str,
    pub shape: Shape,
    /// In ULP, for each [`Format`]. Zero asks for the correctly rounded result.
    pub bounds: [Option<f64>; 3],
    pub reference: fn(Input) -> f64,
    /// Whether the result may be either zero.
    pub zero_has_any_sign: bool,
    /// Whether it is compiled with `-cl-fp32-correctly-rounded-divide-sqrt`.
    pub is_correctly_rounded: bool,
}

impl Function {
    /// The first word of the call.
    pub fn name(&self) -> &'static str {
        let words = self.call.trim_start_matches('(');
        if words.starts_with("x /") { "divide" } else { words.split('(').next().unwrap_or(words) }
    }
}

const fn function(call: &'static str, shape: Shape, [half, wide]: [f64; 2], reference: fn(Input) -> f64) -> Function {
    let bounds = [Some(half), Some(wide), Some(wide)];
    Function { call, shape, bounds, reference, zero_has_any_sign: false, is_correctly_rounded: false }
}

const fn unary(call: &'static str, bounds: [f64; 2], reference: fn(Input) -> f64) -> Function {
    function(call, Shape::Unary, bounds, reference)
}

const fn exact(call: &'static str, shape: Shape, reference: fn(Input) -> f64) -> Function {
    function(call, shape, [0.0; 2], reference)
}

const fn choice(call: &'static str, reference: fn(Input) -> f64) -> Function {
    Function { zero_has_any_sign: true, ..exact(call, Shape::Binary, reference) }
}

const fn rough(call: &'static str, shape: Shape, reference: fn(Input) -> f64) -> Function {
    Function { bounds: [None, Some(8192.0), None], ..exact(call, shape, reference) }
}

const DIVIDE: Function = exact("x / y", Shape::Binary, |it| it.x / it.y);
const SQRT: Function = exact("sqrt(x)", Shape::Unary, |it| it.x.sqrt());
const UNBOUNDED: [f64; 2] = [f64::MAX; 2];

pub const FUNCTIONS: &[Function] = &[
    Function { bounds: [Some(1.0), Some(2.5), Some(0.0)], ..DIVIDE },
    Function { bounds: [None, Some(0.0), None], is_correctly_rounded: true, ..DIVIDE },
    Function { bounds: [Some(1.5), Some(3.0), Some(0.0)], ..SQRT },
    Function { bounds: [None, Some(0.0), None], is_correctly_rounded: true, ..SQRT },
    unary("acos(x)", [2.0, 4.0], |it| core_math::acos(it.x)),
    unary("acosh(x)", [2.0, 4.0], |it| core_math::acosh(it.x)),
    unary("acospi(x)", [2.0, 5.0], |it| core_math::acospi(it.x)),
    unary("asin(x)", [2.0, 4.0], |it| core_math::asin(it.x)),
    unary("asinh(x)", [2.0, 4.0], |it| core_math::asinh(it.x)),
    unary("asinpi(x)", [2.0, 5.0], |it| core_math::asinpi(it.x)),
    unary("atan(x)", [2.0, 5.0], |it| core_math::atan(it.x)),
    function("atan2(x, y)", Shape::Binary, [2.0, 6.0], |it| core_math::atan2(it.x, it.y)),
    function("atan2pi(x, y)", Shape::Binary, [2.0, 6.0], |it| core_math::atan2pi(it.x, it.y)),
    unary("atanh(x)", [2.0, 5.0], |it| core_math::atanh(it.x)),
    unary("atanpi(x)", [2.0, 5.0], |it| core_math::atanpi(it.x)),
    unary("cbrt(x)", [2.0, 2.0], |it| core_math::cbrt(it.x)),
    unary("cos(x)", [2.0, 4.0], |it| core_math::cos(it.x)),
    unary("cosh(x)", [2.0, 4.0], |it| core_math::cosh(it.x)),
    unary("cospi(x)", [2.0, 4.0], |it| core_math::cospi(it.x)),
    unary("erf(x)", [4.0, 16.0], |it| core_math::erf(it.x)),
    unary("erfc(x)", [4.0, 16.0], |it| core_math::erfc(it.x)),
    unary("exp(x)", [2.0, 3.0], |it| core_math::exp(it.x)),
    unary("exp10(x)", [2.0, 3.0], |it| core_math::exp10(it.x)),
    unary("exp2(x)", [2.0, 3.0], |it| core_math::exp2(it.x)),
    unary("expm1(x)", [2.0, 3.0], |it| core_math::expm1(it.x)),
    function("hypot(x, y)", Shape::Binary, [2.0, 4.0], |it| core_math::hypot(it.x, it.y)),
    unary("lgamma(fabs(x))", UNBOUNDED, |it| core_math::lgamma(it.x.abs())),
    unary("lgamma(x)", UNBOUNDED, |it| core_math::lgamma(it.x)),
    unary("log(x)", [2.0, 3.0], |it| core_math::log(it.x)),
    unary("log10(x)", [2.0, 3.0], |it| core_math::log10(it.x)),
    unary("log1p(x)", [2.0, 2.0], |it| core_math::log1p(it.x)),
    unary("log2(x)", [2.0, 3.0], |it| core_math::log2(it.x)),
    function("pow(x, y)", Shape::Power, [4.0, 16.0], |it| core_math::pow(it.x, it.y)),
    function("pown(x, n)", Shape::IntegerPower, [4.0, 16.0], |it| core_math::pow(it.x, it.n.into())),
    function("powr(x, y)", Shape::Power, [4.0, 16.0], powr),
    function("rootn(x, n)", Shape::IntegerPower, [4.0, 16.0], rootn),
    unary("rsqrt(x)", [1.0, 2.0], |it| core_math::rsqrt(it.x)),
    unary("sin(x)", [2.0, 4.0], |it| core_math::sin(it.x)),
    unary("sincos(x, &t)", [2.0, 4.0], |it| core_math::sin(it.x)),
    unary("(sincos(x, &t), t)", [2.0, 4.0], |it| core_math::cos(it.x)),
    unary("sinh(x)", [2.0, 4.0], |it| core_math::sinh(it.x)),
    unary("sinpi(x)", [2.0, 4.0], |it| core_math::sinpi(it.x)),
    unary("tan(x)", [2.5, 5.0], |it| core_math::tan(it.x)),
    unary("tanh(x)", [2.0, 5.0], |it| core_math::tanh(it.x)),
    unary("tanpi(x)", [2.0, 6.0], |it| core_math::tanpi(it.x)),
    unary("tgamma(x)", [4.0, 16.0], |it| core_math::tgamma(it.x)),
    exact("ceil(x)", Shape::Unary, |it| it.x.ceil()),
    exact("copysign(x, y)", Shape::Binary, |it| it.x.copysign(it.y)),
    exact("fabs(x)", Shape::Unary, |it| it.x.abs()),
    exact("fdim(x, y)", Shape::Binary, |it| if it.x <= it.y { 0.0 } else { it.x - it.y }),
    exact("floor(x)", Shape::Unary, |it| it.x.floor()),
    exact("fma(x, y, z)", Shape::Ternary, fma),
    choice("fmax(x, y)", |it| it.x.max(it.y)),
    choice("fmin(x, y)", |it| it.x.min(it.y)),
    exact("fmod(x, y)", Shape::Binary, |it| it.x % it.y),
    exact("fract(x, &t)", Shape::Unary, fract),
    exact("(fract(x, &t), t)", Shape::Unary, |it| it.x.floor()),
    exact("frexp(x, &i)", Shape::Unary, |it| if is_ordinary(it.x) { scale(it.x, -1 - exponent(it.x)) } else { it.x }),
    exact("(frexp(x, &i), i)", Shape::Unary, |it| if is_ordinary(it.x) { logb(it.x) + 1.0 } else { 0.0 }),
    exact("ilogb(x)", Shape::Unary, |it| if it.x.is_nan() { i32::MAX } else { logb(it.x) as i32 }.into()),
    exact("ldexp(x, n)", Shape::Scaling, |it| scale(it.x, it.n)),
    exact("(lgamma_r(x, &i), i)", Shape::Unary, gamma_sign),
    exact("logb(x)", Shape::Unary, |it| logb(it.x)),
    choice("maxmag(x, y)", |it| by_size(it.x.abs(), it.y.abs(), it, f64::max)),
    choice("minmag(x, y)", |it| by_size(it.y.abs(), it.x.abs(), it, f64::min)),
    exact("modf(x, &t)", Shape::Unary, |it| if it.x.is_infinite() { 0.0 } else { it.x.fract() }.copysign(it.x)),
    exact("(modf(x, &t), t)", Shape::Unary, |it| it.x.trunc()),
    exact("nextafter(x, y)", Shape::Binary, nextafter),
    exact("remainder(x, y)", Shape::Binary, |it| remquo(it).0),
    exact("remquo(x, y, &i)", Shape::Binary, |it| remquo(it).0),
    exact("(remquo(x, y, &i), i)", Shape::Binary, |it| remquo(it).1.into()),
    exact("rint(x)", Shape::Unary, |it| it.x.round_ties_even()),
    exact("round(x)", Shape::Unary, |it| it.x.round()),
    exact("trunc(x)", Shape::Unary, |it| it.x.trunc()),
    // The other `half_*` functions are the accurate ones under another name.
    rough("half_exp(x)", Shape::Unary, |it| core_math::exp(it.x)),
    rough("half_exp10(x)", Shape::Unary, |it| core_math::exp10(it.x)),
    rough("half_exp2(x)", Shape::Unary, |it| core_math::exp2(it.x)),
    rough("half_recip(x)", Shape::Unary, |it| 1.0 / it.x),
    rough("half_sqrt(x)", Shape::Unary, |it| it.x.sqrt()),
];

fn is_ordinary(x: f64) -> bool {
    x.is_finite() && x != 0.0
}

fn logb(x: f64) -> f64 {
    if is_ordinary(x) { exponent(x).into() } else { x.abs().log2() }
}

fn by_size(for_x: f64, for_y: f64, Input { x, y, .. }: Input, tie: fn(f64, f64) -> f64) -> f64 {
    match for_x.partial_cmp(&for_y) {
        Some(std::cmp::Ordering::Greater) => x,
        Some(std::cmp::Ordering::Less) => y,
        _ => tie(x, y),
    }
}

/// Rounding a `double` result again would be wrong for `float`. The range of `half` is too narrow for that to happen.
fn fma(Input { format, x, y, z, .. }: Input) -> f64 {
    if format == Format::Float { (x as f32).mul_add(y as f32, z as f32).into() } else { x.mul_add(y, z) }
}

fn fract(Input { format, x, .. }: Input) -> f64 {
    match is_ordinary(x) {
        true => (x - x.floor()).min(format.step(1.0, -1)),
        false if x.is_nan() => x,
        false => 0f64.copysign(x),
    }
}

fn gamma_sign(Input { x, .. }: Input) -> f64 {
    match x <= 0.0 {
        true if x == x.floor() => 0.0,
        true if x.floor() % 2.0 != 0.0 => -1.0,
        _ => 1.0,
    }
}

fn nextafter(Input { format, x, y, .. }: Input) -> f64 {
    match x.partial_cmp(&y) {
        None => f64::NAN,
        Some(std::cmp::Ordering::Equal) => y,
        Some(_) if x == 0.0 => format.step(0.0, 1).copysign(y),
        Some(_) => format.step(x, if (x < y) == (x > 0.0) { 1 } else { -1 }),
    }
}

fn powr(Input { x, y, .. }: Input) -> f64 {
    if (y * x.ln()).is_nan() { f64::NAN } else { core_math::pow(x.abs(), y) }
}

/// Makes up for the rounding of 1 / n, which leaves an error of about one ULP of a `double`.
fn rootn(Input { x, n, .. }: Input) -> f64 {
    if n == 0 || x < 0.0 && n % 2 == 0 {
        return f64::NAN;
    }
    let inverse = 1.0 / f64::from(n);
    let lost = inverse.mul_add(-f64::from(n), 1.0) * inverse;
    let root = core_math::pow(x.abs(), inverse);
    let root = if is_ordinary(root) { root.mul_add(lost * x.abs().ln(), root) } else { root };
    if n % 2 == 0 { root } else { root.copysign(x) }
}

/// The IEEE remainder and the low seven bits of the quotient, by exact subtractions.
fn remquo(Input { x, y, .. }: Input) -> (f64, i32) {
    let (mut rest, divisor, mut quotient) = (x.abs() % (128.0 * y.abs()), y.abs(), 0);
    for multiple in [64, 32, 16, 8, 4, 2, 1] {
        if rest >= f64::from(multiple) * divisor {
            rest -= f64::from(multiple) * divisor;
            quotient += multiple;
        }
    }
    if rest > divisor - rest || rest == divisor - rest && quotient % 2 == 1 {
        rest -= divisor;
        quotient += 1;
    }
    (rest * x.signum(), quotient % 128 * (x.signum() * y.signum()) as i32)
}
