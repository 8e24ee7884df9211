//! Fits a polynomial with floating-point coefficients to a function, with a small worst error.
//!
//! Lawson's iteration makes weighted least squares approach the minimax fit: each round gives more weight to the points
//! with large errors. The coefficients are then rounded from the lowest degree up, and each later one makes up for the
//! roundings before it.

use super::real::{Real, pi, real, round, to_f64};

const POINTS: u32 = 120;
const ROUNDS: usize = 12;

/// What a polynomial should be at one point.
pub struct Target {
    pub value: Real,
    /// The relative error that the library function gets from an error of one in the polynomial.
    pub weight: Real,
}

pub struct Fit {
    /// From the lowest degree up.
    pub coefficients: Vec<f64>,
    /// The largest weighted error.
    pub error: f64,
}

struct Point {
    /// The powers of the argument, up to twice the degree.
    powers: Vec<Real>,
    target: Target,
    emphasis: f64,
}

impl Point {
    fn error(&self, coefficients: &[Real]) -> f64 {
        let rest = coefficients.iter().zip(&self.powers).fold(self.target.value.clone(), |rest, (c, x)| rest - c * x);
        to_f64(&(rest * &self.target.weight)).abs()
    }
}

/// `terms` coefficients of `bits` bits each, for arguments from `low` to `high`.
pub fn fit(function: fn(&Real) -> Target, (low, high): (f64, f64), terms: usize, bits: usize) -> Fit {
    let chebyshev_node = |index: u32| {
        let cosine = (pi() * real((f64::from(index) + 0.5) / f64::from(POINTS))).cos();
        real((low + high) / 2.0 + (high - low) / 2.0 * to_f64(&cosine))
    };
    let point = |x: Real| {
        let powers = std::iter::successors(Some(real(1.0)), |power| Some(power * &x)).take(2 * terms - 1).collect();
        Point { powers, target: function(&x), emphasis: 1.0 }
    };
    let mut points: Vec<Point> = (0..POINTS).map(chebyshev_node).map(point).collect();
    for _ in 0..ROUNDS {
        let coefficients = least_squares(&points, terms, |exact| exact);
        let errors: Vec<f64> = points.iter().map(|point| point.error(&coefficients)).collect();
        let worst = errors.iter().copied().fold(0.0, f64::max);
        points.iter_mut().zip(errors).for_each(|(point, error)| point.emphasis *= error / worst + 0.05);
    }
    let coefficients = least_squares(&points, terms, |exact| round(exact, bits));
    let error = points.iter().map(|point| point.error(&coefficients)).fold(0.0, f64::max);
    Fit { coefficients: coefficients.iter().map(to_f64).collect(), error }
}

/// Solves the normal equations. Elimination starts at the highest degree, so substitution starts at the lowest.
fn least_squares(points: &[Point], terms: usize, settle: impl Fn(Real) -> Real) -> Vec<Real> {
    let mut moments = vec![real(0.0); 2 * terms - 1];
    let mut sides = vec![real(0.0); terms];
    for point in points {
        let weight = &point.target.weight * &point.target.weight * real(point.emphasis);
        let weighted_value = &weight * &point.target.value;
        moments.iter_mut().zip(&point.powers).for_each(|(moment, power)| *moment += &weight * power);
        sides.iter_mut().zip(&point.powers).for_each(|(side, power)| *side += &weighted_value * power);
    }

    let mut rows: Vec<(Vec<Real>, Real)> = moments.windows(terms).map(<[Real]>::to_vec).zip(sides).collect();
    for last in (1..terms).rev() {
        let (pivot, pivot_side) = rows[last].clone();
        for (row, side) in &mut rows[..last] {
            let factor = &row[last] / &pivot[last];
            row.iter_mut().zip(&pivot[..last]).for_each(|(entry, above)| *entry -= &factor * above);
            *side -= factor * &pivot_side;
        }
    }

    let mut coefficients: Vec<Real> = Vec::new();
    for (degree, (row, side)) in rows.into_iter().enumerate() {
        let rest = coefficients.iter().zip(&row).fold(side, |rest, (known, entry)| rest - known * entry);
        coefficients.push(settle(rest / &row[degree]));
    }
    coefficients
}
