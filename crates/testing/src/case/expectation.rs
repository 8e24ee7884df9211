//! Compares results with an `expect:` line: `NAME[@X,Y,Z]=LIST ... [within N [ulp]]`.

use tephrite_run::data::{Array, Number, Scalar, for_each_item, parse_sizes};
use tephrite_run::{Error, Outcome};

use super::header::words;

#[derive(Clone, Copy)]
enum Tolerance {
    /// So many representable values away. Zero asks for the same bits, but lets any NaN stand for any other.
    Steps(u64),
    Absolute(f64),
}

pub fn check(line: &str, outcome: &Outcome) -> Result<(), String> {
    let (claims, tolerance) = match line.split_once(" within ") {
        None => (line, Some(Tolerance::Steps(0))),
        Some((claims, amount)) => match amount.strip_suffix(" ulp") {
            Some(steps) => (claims, steps.parse().ok().map(Tolerance::Steps)),
            None => (claims, amount.parse().ok().map(Tolerance::Absolute)),
        },
    };
    let tolerance = tolerance.ok_or("a tolerance is `within 2 ulp` or `within 0.001`")?;
    let claims = words(claims);
    if claims.is_empty() {
        return Err("`expect:` is empty".into());
    }
    claims.iter().try_for_each(|claim| check_claim(claim, tolerance, outcome).map_err(|error| error.to_string()))
}

fn check_claim(claim: &str, tolerance: Tolerance, outcome: &Outcome) -> Result<(), Error> {
    let malformed = || Error::Argument(format!("`{claim}` is not NAME=LIST or NAME@X,Y=LIST"));
    let (place, list) = claim.split_once('=').ok_or_else(malformed)?;
    let (name, position) = place.split_once('@').map_or((place, None), |(name, position)| (name, Some(position)));
    let array = outcome.read(name)?;
    let start = position.map(|text| index_of(&array, text).ok_or_else(malformed)).transpose()?;
    let actual: Vec<_> = array.numbers().skip(start.unwrap_or(0)).collect();

    let mut expected = Vec::new();
    match list.strip_prefix("same:") {
        Some(other) => expected.extend(outcome.read(other)?.numbers().map(Some)),
        None => for_each_item(list, &mut |item| {
            let scalar = actual.get(expected.len()).map_or(Scalar::Double, |number| number.scalar);
            expected.push((item != "_").then(|| Number::parse(scalar, item)).transpose()?);
            Ok(())
        })?,
    }
    if expected.len() > actual.len() || (start.is_none() && expected.len() < actual.len()) {
        return Err(Error::Argument(format!(
            "{place} has {} numbers, not {}:\n{array:#}",
            actual.len(),
            expected.len()
        )));
    }
    let wrong: Vec<_> = (actual.iter().zip(expected).enumerate())
        .filter_map(|(index, (&actual, expected))| Some((index, actual, expected?)))
        .filter(|&(_, actual, expected)| !agree(actual, expected, tolerance))
        .map(|(index, actual, expected)| format!("{place}[{index}] is {actual}, not {expected}"))
        .collect();
    match wrong.len() {
        0 => Ok(()),
        count => Err(Error::Argument(format!("{count} wrong: {}\n{array:#}", wrong[..count.min(6)].join("; ")))),
    }
}

/// The position among all numbers of the first that belongs to the element at `X,Y,Z`.
fn index_of(array: &Array, position: &str) -> Option<usize> {
    let position = parse_sizes(position).filter(|position| position.len() <= array.extent().len())?;
    let mut axes = position.iter().zip(array.extent()).rev();
    let element = axes.try_fold(0, |index, (&at, &side)| (at < side).then_some(index * side + at))?;
    Some(element * array.element().lanes())
}

fn agree(actual: Number, expected: Number, tolerance: Tolerance) -> bool {
    let (a, b) = (actual.to_f64(), expected.to_f64());
    match tolerance {
        _ if a.is_nan() || b.is_nan() => a.is_nan() && b.is_nan(),
        Tolerance::Steps(0) => actual.bits == expected.bits,
        _ if a.is_infinite() || b.is_infinite() => a == b,
        Tolerance::Steps(steps) => rank(actual).abs_diff(rank(expected)) <= steps.into(),
        Tolerance::Absolute(distance) => (a - b).abs() <= distance,
    }
}

/// Numbers the values of a type in ascending order.
fn rank(number: Number) -> i128 {
    let sign = 1 << (8 * number.scalar.size() - 1);
    let magnitude = i128::from(number.bits & !sign);
    number.to_integer().unwrap_or(if number.bits & sign == 0 { magnitude } else { -magnitude })
}
