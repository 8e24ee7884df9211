//! The error of one result, by the rules of OpenCL C's "Relative Error as ULPs" and "Edge Case Behavior".

use super::format::{Format, scale};
use super::functions::Function;
use super::inputs::Input;

/// The error of `result` in ULP, or infinity if a special value or an exact result is wrong. `expected` is the
/// reference's result. With `may_flush`, subnormal arguments and results may count as zeros of either sign.
pub fn error(function: &Function, input: Input, expected: f64, result: f64, may_flush: bool) -> f64 {
    let format = input.format;
    let bound = function.bounds[format as usize].unwrap_or(0.0);
    let judge = |input: Input, expected: f64| {
        let margin = || scale(bound.min(8192.0), format.last_place(0.0));
        let is_flushed = result == 0.0 && expected != 0.0 && expected.abs() <= format.smallest_normal() + margin();
        // An argument that compared equal to zero may come back as it is.
        let is_passed_on = expected == 0.0 && format.is_subnormal(result) && [input.x, input.y].contains(&0.0);
        if may_flush && (is_flushed || is_passed_on) { 0.0 } else { unflushed_error(function, input, expected, result) }
    };
    let direct = judge(input, expected);
    if !may_flush || ![input.x, input.y, input.z].iter().any(|&argument| format.is_subnormal(argument)) {
        return direct;
    }
    let readings =
        |argument: f64| if format.is_subnormal(argument) { vec![argument, 0.0, -0.0] } else { vec![argument] };
    let mut least = direct;
    for x in readings(input.x) {
        for y in readings(input.y) {
            for z in readings(input.z) {
                let input = Input { x, y, z, ..input };
                least = least.min(judge(input, (function.reference)(input)));
            }
        }
    }
    least
}

fn unflushed_error(function: &Function, input: Input, expected: f64, result: f64) -> f64 {
    let format = input.format;
    let is_special = |argument: f64| argument == 0.0 || !argument.is_finite();
    let bound = function.bounds[format as usize];
    if bound == Some(0.0) || expected.is_nan() || result.is_nan() || is_special(input.x) || is_special(input.y) {
        let is_equal = result.to_bits() == format.round(expected).to_bits()
            || result.is_nan() && expected.is_nan()
            || function.zero_has_any_sign && result == expected;
        return if is_equal { 0.0 } else { f64::INFINITY };
    }
    if result.is_sign_negative() != expected.is_sign_negative() && (result == 0.0 || expected == 0.0) {
        return f64::INFINITY;
    }
    // Whatever overflows counts as the power of two after the largest number.
    let place = format.last_place(expected);
    let overflow = scale(1.0, format.max_exponent() + 1 - place);
    let in_ulps = |value: f64| scale(value, -place).clamp(-overflow, overflow);
    let distance = if result == expected { 0.0 } else { (in_ulps(result) - in_ulps(expected)).abs() };
    // The reference for `double` is itself rounded.
    distance + if format == Format::Double { 0.5 } else { 0.0 }
}

#[test]
fn wrong_results_are_errors() {
    let named = |name| super::FUNCTIONS.iter().find(|function| function.name() == name).unwrap();
    let measure = |name, x: f64, result: f32, may_flush| {
        let input = Input { format: Format::Float, x, y: 1.0, z: 1.0, n: 0 };
        error(named(name), input, (named(name).reference)(input), result.into(), may_flush)
    };
    assert_eq!(measure("exp2", 3.0, 8f32.next_up().next_up(), true), 2.0);
    assert_eq!(measure("exp2", 128.0, f32::MAX, true), 1.0);
    assert_eq!(measure("exp2", 3.0, f32::NAN, true), f64::INFINITY);
    assert_eq!(measure("exp2", 0.0, 1f32.next_up(), true), f64::INFINITY);
    assert_eq!(measure("exp2", -140.0, 0.0, true), 0.0);
    assert_eq!(measure("exp2", -140.0, 0.0, false), 512.0);
    assert_eq!(measure("ceil", -0.5, 0.0, true), f64::INFINITY);
    assert_eq!(measure("log", 1e-40, f32::NEG_INFINITY, true), 0.0);
    assert!(measure("log", 1e-40, f32::NEG_INFINITY, false) > 1e9);
}
