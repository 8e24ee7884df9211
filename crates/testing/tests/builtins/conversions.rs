//! Every `convert_*` and the half loads and stores, against a search for the neighbouring values.

use std::cmp::Ordering;

use tephrite_testing::Rig;

use crate::numbers::{DOUBLE, FLOAT, HALF, INTEGERS, Scalar};
use crate::table::{self, Case, case};

const ROUNDINGS: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

fn to_integer(from: Scalar, to: Scalar, rounding: &str, saturates: bool, bits: u64) -> Option<u64> {
    if !from.is_float() {
        return Some(if saturates { to.saturate(from.integer(bits)) } else { to.wrap(from.integer(bits)) });
    }
    let value = from.float(bits);
    let whole = match rounding {
        "_rte" => value.round_ties_even(),
        "_rtp" => value.ceil(),
        "_rtn" => value.floor(),
        _ => value.trunc(),
    } as i128;
    let fits = !value.is_nan() && to.integer(to.saturate(whole)) == whole;
    ((saturates || fits) && !from.is_denormal(bits)).then(|| to.saturate(whole))
}

fn to_float(from: Scalar, to: Scalar, rounding: &str, bits: u64) -> u64 {
    let value = if from.is_float() { from.float(bits) } else { from.integer(bits) as f64 };
    let sign = if value.is_sign_negative() { to.sign_bit() } else { 0 };
    if !value.is_finite() {
        return sign | to.infinity() | u64::from(value.is_nan());
    }
    // The magnitude beside the mean of two floats. Where that matters for an integer, they are whole too.
    let beside = |low: f64, high: f64| match from.is_float() {
        true => value.abs().total_cmp(&(low + (high - low) / 2.0)),
        false if low.fract() != 0.0 || low > 1e30 => value.abs().total_cmp(&low),
        false => (2 * from.integer(bits).abs()).cmp(&(low as i128 + high as i128)),
    };
    let (mut below, mut above) = (0, to.infinity());
    while above - below > 1 {
        let middle = below + (above - below) / 2;
        *if beside(to.float(middle), to.float(middle)).is_lt() { &mut above } else { &mut below } = middle;
    }
    let low = to.float(below);
    let high = if above == to.infinity() { low + (low - to.float(below - 1)) } else { to.float(above) };
    let rounds_up = match rounding {
        _ if beside(low, low).is_eq() => false,
        "_rtz" => false,
        "_rtp" => sign == 0,
        "_rtn" => sign != 0,
        _ => beside(low, high).then(if below % 2 == 0 { Ordering::Less } else { Ordering::Greater }).is_gt(),
    };
    sign | if rounds_up { above } else { below }
}

fn conversions(from: Scalar) -> Vec<Case> {
    let mut cases = Vec::new();
    for rounding in ROUNDINGS {
        for (to, suffix) in INTEGERS.into_iter().flat_map(|to| [(to, ""), (to, "_sat")]) {
            let expected = move |[a, ..]: [u64; 3]| to_integer(from, to, rounding, !suffix.is_empty(), a);
            cases.push(case(format!("convert_{}#{suffix}{rounding}(a)", to.name), to, expected));
        }
        for to in [HALF, FLOAT, DOUBLE] {
            // A device may flush denormals.
            let expected = move |[a, ..]: [u64; 3]| {
                Some(to_float(from, to, rounding, a)).filter(|&result| !from.is_denormal(a) && !to.is_denormal(result))
            };
            cases.push(case(format!("convert_{}#{rounding}(a)", to.name), to, expected));
        }
    }
    cases
}

#[test]
fn integers_convert_exactly() {
    let rig = Rig::new();
    INTEGERS.into_iter().for_each(|from| table::check(&rig, from, "", &conversions(from)));
}

#[test]
fn floats_convert_exactly() {
    let rig = Rig::new();
    [HALF, FLOAT, DOUBLE].into_iter().for_each(|from| table::check(&rig, from, "", &conversions(from)));
}

#[test]
fn halves_are_stored_and_loaded_with_their_denormals() {
    let rig = Rig::new();
    let store = "#define STORE(function, N, x) ({ half##N stored; function(x, 0, (half *)&stored); stored; })";
    for from in [FLOAT, DOUBLE] {
        let stores = ROUNDINGS.map(|rounding| {
            case(format!("STORE(vstore_half#{rounding}, #, a)"), HALF, move |[a, ..]| {
                Some(to_float(from, HALF, rounding, a))
            })
        });
        table::check(&rig, from, store, &stores);
    }
    let load = case("vload_half#(0, (half *)&a)", FLOAT, |[a, ..]| Some(to_float(HALF, FLOAT, "", a)));
    table::check(&rig, HALF.unsigned(), "", &[load]);
}
