//! Runs expressions on many operands, as scalars and as vectors, on both drivers.

use std::fmt::Write;

use tephrite_run::{Argument, Buffer, Program, Range};
use tephrite_testing::{Build, Driver, Rig, validate};

use crate::numbers::{DOUBLE, Scalar};

const ROWS: usize = 2048;

pub struct Case {
    /// An expression of `a`, `b` and `c`, in which `#` stands for the width: nothing, or 3.
    pub expression: String,
    pub result: Scalar,
    /// The bits of the result from those of the operands, unless it is undefined.
    pub expected: Box<dyn Fn([u64; 3]) -> Option<u64>>,
}

pub fn case(
    expression: impl Into<String>,
    result: Scalar,
    expected: impl Fn([u64; 3]) -> Option<u64> + 'static,
) -> Case {
    Case { expression: expression.into(), result, expected: Box::new(expected) }
}

/// Checks each case on operands of one type.
pub fn check(rig: &Rig, operand: Scalar, declarations: &str, cases: &[Case]) {
    let mut random = fastrand::Rng::with_seed(0x5eed);
    let rows: Vec<[u64; 3]> = (0..ROWS).map(|_| [(); 3].map(|()| operand.sample(&mut random))).collect();
    let mut failures = Vec::new();
    for driver in Driver::ALL {
        let has_type = |scalar| driver == Driver::Lavapipe || scalar != DOUBLE;
        let cases: Vec<_> = cases.iter().filter(|case| has_type(operand) && has_type(case.result)).collect();
        if cases.is_empty() {
            continue;
        }
        let results = run(rig, driver, &source(operand, declarations, &cases), &rows, 2 * cases.len());
        let results = results.unwrap_or_else(|error| panic!("{} on {}: {error}", operand.name, driver.name()));
        for (column, actual) in results.chunks(ROWS).enumerate() {
            let case = cases[column % cases.len()];
            let is_nan = |bits| case.result.is_float() && case.result.float(bits).is_nan();
            let checked =
                rows.iter().zip(actual).filter_map(|(&row, &actual)| Some((row, actual, (case.expected)(row)?)));
            let checked: Vec<_> = checked.collect();
            assert!(checked.len() > ROWS / 16, "too few operands suit `{}`", case.expression);
            let wrong = checked
                .iter()
                .find(|&&(_, actual, expected)| actual != expected && !(is_nan(actual) && is_nan(expected)));
            failures.extend(wrong.map(|(row, actual, expected)| {
                let expression = case.expression.replace('#', ["", "3"][column / cases.len()]);
                format!("{}: {expression} of {} {row:x?} is {actual:x}, not {expected:x}", driver.name(), operand.name)
            }));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn source(operand: Scalar, declarations: &str, cases: &[&Case]) -> String {
    let (name, pattern) = (operand.name, operand.unsigned().name);
    let mut source = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{declarations}\n");
    source += "kernel void check(global const ulong *in, global ulong *out) {\nsize_t row = get_global_id(0);\n";
    let mut column = 0;
    for (width, lane) in [("", ""), ("3", ".z")] {
        source += "{\n";
        for (index, variable) in ["a", "b", "c"].into_iter().enumerate() {
            let value = format!("as_{name}(({pattern})in[3 * row + {index}])");
            let others = if width.is_empty() { String::new() } else { format!("({name}2)1, ") };
            writeln!(source, "{name}{width} {variable} = ({name}{width})({others}{value});").unwrap();
        }
        for case in cases {
            let (expression, pattern) = (case.expression.replace('#', width), case.result.unsigned().name);
            writeln!(source, "out[{column} * {ROWS} + row] = as_{pattern}(({expression}){lane});").unwrap();
            column += 1;
        }
        source += "}\n";
    }
    source + "}\n"
}

fn run(rig: &Rig, driver: Driver, source: &str, rows: &[[u64; 3]], columns: usize) -> Result<Vec<u64>, String> {
    let words = rig.compile_source("check.cl", source.as_bytes(), &[], Build { driver, optimize: true })?;
    validate(&words)?;
    rig.watch(driver, |device| {
        let launch = || {
            let input =
                Buffer::new(device, &Vec::from_iter(rows.as_flattened().iter().flat_map(|it| it.to_le_bytes())))?;
            let output = Buffer::new(device, &vec![0xcd; 8 * ROWS * columns])?;
            let arguments = [Argument::Buffer(input), Argument::Buffer(output.clone())];
            Program::new(device, &words)?.launch("check", &arguments, &Range::new(&[ROWS as u32]))?;
            output.read()
        };
        let bytes = launch().map_err(|error| error.to_string())?;
        Ok(bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).collect())
    })
}
