//! Measures the worst error of each math function on Vulkan drivers.

mod device;
mod error;
mod format;
mod functions;
mod inputs;
mod loosen;
mod relaxed;
mod sweep;

pub use device::Subject;
pub use format::Format;
pub use functions::{FUNCTIONS, Function};
pub use inputs::Input;
pub use sweep::Sweep;

use crate::Result;

/// How many inputs go to a device at once.
const BATCH: usize = 1 << 15;

/// The call with the largest error.
#[derive(Clone, Copy, Debug)]
pub struct Worst {
    /// In ULP, or under relaxed math as a share of the bound.
    pub error: f64,
    pub input: Input,
    pub expected: f64,
    pub result: f64,
}

/// The error of a result, given the expected one and whether subnormal numbers may count as zero.
type Judge<'a> = &'a dyn Fn(Input, f64, f64, bool) -> f64;

/// Gives the same inputs to each callable, so that each reference value is computed once.
fn measure(
    function: &Function,
    format: Format,
    samples: usize,
    subjects: &[&Subject],
    judge: Judge,
) -> Result<Vec<Worst>> {
    let callables = subjects.iter().map(|subject| subject.compile(function, format)).collect::<Result<Vec<_>>>()?;
    let mut inputs = inputs::inputs(function, format, samples).peekable();
    let first = *inputs.peek().ok_or("there are no inputs")?;
    let mut worst = vec![Worst { error: -1.0, input: first, expected: 0.0, result: 0.0 }; callables.len()];
    while inputs.peek().is_some() {
        let batch: Vec<Input> = inputs.by_ref().take(BATCH).collect();
        let references: Vec<f64> = batch.iter().copied().map(function.reference).collect();
        for (callable, worst) in callables.iter().zip(&mut worst) {
            let may_flush = callable.may_flush;
            for ((&input, &expected), result) in batch.iter().zip(&references).zip(callable.call(&batch)?) {
                let error = judge(input, expected, result, may_flush);
                if error > worst.error {
                    *worst = Worst { error, input, expected, result };
                }
            }
        }
    }
    Ok(worst)
}
