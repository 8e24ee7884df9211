//! Runs many functions on many devices, and writes the worst errors as Markdown tables.

use super::device::Subject;
use super::error::error;
use super::relaxed::Bound;
use super::{Format, Function, Judge, Worst, measure};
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
        self.begin_table(&format!("`{}`", format.name()), &subjects);
        let mut exact = Vec::new();
        for function in functions {
            let Some(bound) = function.bounds[format as usize] else { continue };
            let judge: Judge =
                &|input, expected, result, may_flush| error(function, input, expected, result, may_flush);
            let errors = measure(function, format, samples, &subjects, judge)
                .map_err(|error| format!("{} `{}`: {error}", format.name(), function.call))?;
            let shown_bound = if bound == f64::MAX { "none".to_owned() } else { bound.to_string() };
            let row = self.row(function, (bound, &shown_bound), &subjects, &errors);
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

    /// Adds the table of `float` under `-cl-fast-relaxed-math`.
    pub fn add_relaxed(
        &mut self,
        functions: &[&Function],
        subjects: &[Subject],
        samples: usize,
        progress: fn(&str),
    ) -> Result {
        let relax = |subject: &Subject| Subject {
            flags: format!("{} -cl-fast-relaxed-math", subject.flags),
            ..subject.clone()
        };
        let subjects: Vec<Subject> = subjects.iter().filter(|subject| !subject.is_loosened).map(relax).collect();
        let subjects = Vec::from_iter(&subjects);
        self.begin_table("Relaxed `float`, as shares of the bound", &subjects);
        for function in functions.iter().filter(|function| !function.is_correctly_rounded) {
            let Some(bound) = Bound::of(function.name()) else { continue };
            let judge: Judge = &|input, expected, result, _| bound.share(input, expected, result);
            let shares = measure(function, Format::Float, samples, &subjects, judge)?;
            let row = self.row(function, (1.0, &bound.describe()), &subjects, &shares);
            progress(&row);
            self.tables += &(row + "\n");
        }
        Ok(())
    }

    fn begin_table(&mut self, title: &str, subjects: &[&Subject]) {
        let names: String = subjects.iter().map(|subject| format!(" {} |", subject.name)).collect();
        let rule = " --- |".repeat(subjects.len() + 2);
        self.tables += &format!("### {title}\n\n| Function | Bound |{names}\n|{rule}\n");
    }

    /// Notes the errors that are over the bound as faults.
    fn row(
        &mut self,
        function: &Function,
        (bound, shown): (f64, &str),
        subjects: &[&Subject],
        errors: &[Worst],
    ) -> String {
        let mut row = format!("| `{}` | {shown} |", function.call);
        for (subject, worst) in subjects.iter().zip(errors) {
            row += &format!(" {:.2} |", worst.error);
            if worst.error > bound {
                self.faults.push(format!("`{}` on {} {}: {worst:?}", function.call, subject.name, subject.flags));
            }
        }
        row
    }
}
