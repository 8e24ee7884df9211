//! The arguments that a function is tried on: every combination of edge values, then seeded samples.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;

use super::format::{Format, exponent, scale};
use super::functions::{Function, Shape};

/// One call. A function uses those fields that its [`Shape`] names.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub format: Format,
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub n: i32,
}

/// The edges, then `samples` more inputs. A `half` function of one argument gets every value instead.
pub fn inputs(function: &Function, format: Format, samples: usize) -> Box<dyn Iterator<Item = Input>> {
    let shape = function.shape;
    let blank = Input { format, x: 1.0, y: 1.0, z: 1.0, n: 0 };
    if format == Format::Half && shape == Shape::Unary {
        return Box::new((0..=0xffff).map(move |bits| Input { x: format.decode(bits), ..blank }));
    }
    let values = edges(format);
    let mut all: Vec<Input> = values.iter().map(|&x| Input { x, ..blank }).collect();
    if shape.floats() > 1 {
        all = all.iter().flat_map(|&input| values.iter().map(move |&y| Input { y, ..input })).collect();
    }
    if shape.floats() > 2 {
        all = all.iter().flat_map(|&input| values.iter().map(move |&z| Input { z, ..input })).collect();
    }
    if shape.has_integer() {
        let integers = [0, 1, -1, 2, -2, 3, -3, 127, -150, 1024, -1075, 2100, i32::MAX, i32::MIN, i32::MIN + 1];
        all = all.iter().flat_map(|&input| integers.map(|n| Input { n, ..input })).collect();
    }
    let mut sampler = Sampler { random: Rng::with_seed(1), format };
    Box::new(all.into_iter().chain((0..samples).map(move |_| sampler.input(shape, blank))))
}

fn edges(format: Format) -> Vec<f64> {
    let normal = format.smallest_normal();
    let integral = scale(1.0, format.precision() - 1);
    let ends = [0.0, format.step(0.0, 1), format.step(normal, -1), normal, format.step(f64::INFINITY, -1)];
    let near_one = [format.step(0.5, -1), 0.5, format.step(1.0, -1), 1.0, format.step(1.0, 1), 1.5, 2.0, 2.5, 3.0];
    let large = [integral - 0.5, integral + 1.0, 2.0 * integral, f64::INFINITY];
    // The numbers nearest to a multiple of π/2.
    let hardest = [177.5, scale(16367173.0, 72), scale(6381956970095103.0, 797)][format as usize];
    let sizes = ends.into_iter().chain(near_one).chain(large).chain([hardest]);
    sizes.flat_map(|size| [size, -size]).chain([f64::NAN]).collect()
}

struct Sampler {
    random: Rng,
    format: Format,
}

impl Sampler {
    fn uniform(&mut self) -> f64 {
        scale(self.random.i64(..) as f64, -63)
    }

    /// A number of either sign whose exponent is evenly spread.
    fn sized(&mut self, exponents: std::ops::Range<i32>) -> f64 {
        let uniform = self.uniform();
        scale(uniform + uniform.signum(), self.random.i32(exponents))
    }

    /// `x` in the format, or one of its close neighbours.
    fn near(&mut self, x: f64) -> f64 {
        self.format.step(self.format.round(x), self.random.i64(-2..=2))
    }

    /// Any bit pattern, a number of everyday size, or one where some function cancels or ties.
    fn value(&mut self) -> f64 {
        let (precision, range) = (self.format.precision(), self.format.max_exponent());
        let value = match self.random.u8(..16) {
            0..5 => self.format.decode(self.random.u64(..)),
            5..10 => self.sized(-5..5),
            10 => self.sized(-30..30),
            11 => self.uniform() * f64::from(range + precision),
            12 => self.uniform().signum() + self.sized(-precision..0),
            13 => {
                let multiple = self.sized(0..24).round() * FRAC_PI_2;
                self.near(multiple)
            }
            14 => {
                let quarters = self.sized(0..12).round() / 4.0;
                self.near(quarters)
            }
            _ => scale(self.sized(0..precision / 2 + 2).round(), self.random.i32(-precision..precision)),
        };
        self.format.round(value)
    }

    fn input(&mut self, shape: Shape, blank: Input) -> Input {
        let (format, x) = (self.format, self.value());
        let (precision, range) = (format.precision(), format.max_exponent());
        let mut input = Input { x, ..blank };
        if shape == Shape::Unary {
            return input;
        }
        if shape.has_integer() {
            input.n = self.random.i32(..) >> self.random.u8(..32);
        } else {
            input.y = self.value();
        }
        // Independent arguments mostly give trivial results, so two thirds of the samples relate them.
        let is_related = self.random.u8(..3) > 0;
        let power = self.uniform() * f64::from(range + precision) / x.abs().log2();
        match shape {
            Shape::Ternary if is_related => {
                let product = x * input.y;
                input.z = match self.random.u8(..3) {
                    0 => self.near(-product),
                    1 => scale(self.sized(0..3).round(), exponent(product) + self.random.i32(-70..70)),
                    _ => product * self.sized(-2 * precision - 8..precision + 8),
                };
            }
            Shape::Ternary => input.z = self.value(),
            Shape::Binary if is_related && self.random.bool() => input.y = x * self.sized(-12..4),
            Shape::Binary if is_related => input.x = input.y * self.value(),
            Shape::Power if is_related => input.y = if x < 0.0 { power.round() } else { power },
            Shape::IntegerPower if is_related => input.n = power as i32,
            Shape::Scaling if is_related => input.n = self.random.i32(-2 * range - precision..2 * range + precision),
            _ => {}
        }
        Input { x: format.round(input.x), y: format.round(input.y), z: format.round(input.z), ..input }
    }
}
