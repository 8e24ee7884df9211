//! A seeded sample of the accuracy sweep, on both drivers.

use tephrite_numerics::accuracy::{FUNCTIONS, Format, Input, Subject, Sweep};
use tephrite_testing::{Driver, Rig};

fn is_within_its_bounds(format: Format) {
    let rig = Rig::new();
    let mut subjects = Vec::from(Driver::ALL.map(|driver| Subject::new(rig.device(driver))));
    subjects.push(subjects[Driver::Lavapipe as usize].loosened());
    let mut sweep = Sweep::default();
    sweep.add(format, &Vec::from_iter(FUNCTIONS), &subjects, 1 << 14, |_| {}).unwrap();
    assert!(sweep.faults.is_empty(), "over the bound:\n{}", sweep.faults.join("\n"));
    for driver in Driver::ALL {
        assert_eq!(rig.device(driver).vulkan().take_messages(), [""; 0]);
    }
}

#[test]
fn half_is_within_its_bounds() {
    is_within_its_bounds(Format::Half);
}

#[test]
fn float_is_within_its_bounds() {
    is_within_its_bounds(Format::Float);
}

#[test]
fn double_is_within_its_bounds() {
    is_within_its_bounds(Format::Double);
}

#[test]
fn relaxed_float_is_within_its_bounds() {
    let rig = Rig::new();
    let (mut sweep, subjects) = (Sweep::default(), Driver::ALL.map(|driver| Subject::new(rig.device(driver))));
    sweep.add_relaxed(&Vec::from_iter(FUNCTIONS), &subjects, 1 << 14, |_| {}).unwrap();
    assert!(sweep.faults.is_empty(), "over the bound:\n{}", sweep.faults.join("\n"));
}

/// OpenCL gives many relaxed functions a formula instead of a bound, so this asks only for ten right bits.
#[test]
fn relaxed_functions_are_near_on_everyday_arguments() {
    let rig = Rig::new();
    let subject =
        Subject { flags: "-cl-fast-relaxed-math".to_owned(), ..Subject::new(rig.device(Driver::SwiftShader)) };
    let values = [-3.0, -1.875, -0.75, -0.125, 0.0625, 0.375, 1.0, 2.0, 2.875];
    let input = |x: f64, y: f64| Input { format: Format::Float, x, y, z: 0.5, n: y as i32 };
    let inputs: Vec<Input> = values.iter().flat_map(|&x| values.map(|y| input(x, y))).collect();
    for function in FUNCTIONS {
        let results = subject.compile(function, Format::Float).and_then(|kernel| kernel.call(&inputs)).unwrap();
        for (&input, result) in inputs.iter().zip(results) {
            let expected = (function.reference)(input);
            let is_near = (result - expected).abs() <= expected.abs().max(1.0) / 1024.0;
            assert!(is_near || !expected.is_finite(), "`{}` is {result}, not {expected}, for {input:?}", function.call);
        }
    }
}
