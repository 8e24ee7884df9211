//! Runs many functions on many devices, and writes the worst errors as Markdown tables.

use super::device::Subject;
use super::{Callable, Format, Function, measure};
use crate::Result;

#[derive(Default)]
pub struct Sweep {
    pub tables: String,
    /// A line for each error that is over its bound.
    pub faults: Vec<String>,
}

impl Sweep {
    /// Adds the table of one type. `progress` gets each row as it is measured.
    pub fn add(
        &mut self,
        format: Format,
        functions: &[&Function],
        subjects: &[Subject],
        samples: usize,
        progress: fn(&str),
    ) -> Result {
        let subjects: Vec<&Subject> = subjects.iter().filter(|subject| subject.has(format)).collect();
        let names: String = subjects.iter().map(|subject| format!(" {} |", subject.name)).collect();
        let rule = " --- |".repeat(subjects.len() + 2);
        self.tables += &format!("### `{}`\n\n| Function | Bound |{names}\n|{rule}\n", format.name());
        let mut exact = Vec::new();
        for function in functions {
            let Some(bound) = function.bounds[format as usize] else { continue };
            let context = |error| format!("{} `{}`: {error}", format.name(), function.call);
            let kernels = subjects.iter().map(|subject| subject.compile(function, format).map_err(context));
            let kernels = kernels.collect::<std::result::Result<Vec<_>, _>>()?;
            let callables: Vec<&dyn Callable> = kernels.iter().map(|kernel| kernel as _).collect();
            let errors = measure(function, format, samples, &callables).map_err(context)?;

            let shown_bound = if bound == f64::MAX { "none".to_owned() } else { bound.to_string() };
            let mut row = format!("| `{}` | {shown_bound} |", function.call);
            for (subject, worst) in subjects.iter().zip(&errors) {
                row += &format!(" {:.2} |", worst.error);
                if worst.error > bound {
                    self.faults.push(format!("`{}` on {}: {worst:?}", function.call, subject.name));
                }
            }
            progress(&row);
            if bound == 0.0 && errors.iter().all(|worst| worst.error == 0.0) {
                let option = if function.is_correctly_rounded { " (with its option)" } else { "" };
                exact.push(format!("`{}`{option}", function.name()));
            } else {
                self.tables += &(row + "\n");
            }
        }
        exact.dedup();
        self.tables += &format!("\nExact or correctly rounded in every column: {}.\n\n", exact.join(", "));
        Ok(())
    }
}
