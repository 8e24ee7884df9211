//! A second chance for programs that fail only under restrictions which their authors did not ask for.
//!
//! clvk passes `-cl-single-precision-constant` with every program, and never lists the generic address space or
//! program-scope variables among the features. Lifting these can change what a valid program means, so that is tried
//! only once the program has been refused.

use tephrite_opencl::Version;
use tephrite_source::{Pos, Warning};

use crate::compiler::conclude;
use crate::front_end::opencl_options;
use crate::{Compiler, Error, Output, Severity};

const LIFTED: Warning = Warning::on("lifted-restriction");

struct Restriction {
    /// What is done in its place.
    outcome: &'static str,
    /// Tells whether it was in force.
    lift: fn(&mut tephrite_opencl::Options) -> bool,
}

const RESTRICTIONS: [Restriction; 3] = [
    Restriction {
        outcome: "with `__opencl_c_generic_address_space`",
        lift: |it| it.version == Version::V3_0 && !std::mem::replace(&mut it.features.generic_address_space, true),
    },
    Restriction {
        outcome: "with `__opencl_c_program_scope_global_variables`",
        lift: |it| it.version == Version::V3_0 && !std::mem::replace(&mut it.features.program_scope_variables, true),
    },
    Restriction {
        outcome: "without `-cl-single-precision-constant`",
        lift: |it| it.features.fp64 && std::mem::take(&mut it.single_precision_constant),
    },
];

/// The sets of restrictions to lift, as bits, the smallest first.
const SETS: [u8; 7] = [0b001, 0b010, 0b100, 0b011, 0b101, 0b110, 0b111];

impl Compiler<'_> {
    /// Makes an attempt and, if the options are lenient, repeats one that fails with as few restrictions lifted as will do.
    pub(crate) fn leniently<T>(
        &self,
        attempt: &dyn Fn(&Compiler) -> Result<Output<T>, Error>,
    ) -> Result<Output<T>, Error> {
        let refusal = match attempt(self) {
            Err(refusal) if self.options.lenient => refusal,
            result => return result,
        };
        for set in SETS {
            let lifted = || (0..).zip(&RESTRICTIONS).filter(|(bit, _)| set >> bit & 1 == 1).map(|(_, it)| it);
            let mut options = self.options.clone();
            options.opencl = opencl_options(self.options);
            if !lifted().all(|it| (it.lift)(&mut options.opencl)) {
                continue;
            }
            let Ok(mut output) = attempt(&self.with_options(&options)) else { continue };
            let Some(cause) = refusal.reports.iter().find(|report| report.severity == Severity::Error) else { break };
            let (mut context, outcomes) = (self.context(), lifted().map(|it| it.outcome).collect::<Vec<_>>());
            let message = format!("the program is compiled {}, or else {}", outcomes.join(" and "), cause.message);
            context.diagnostics.warn(LIFTED, Pos::NONE, message);
            // `-Werror` leaves the first refusal standing.
            let Ok(notice) = conclude(&context, Some(())) else { break };
            let located = |report| crate::Report { location: cause.location.clone(), ..report };
            output.warnings.splice(..0, notice.warnings.into_iter().map(located));
            return Ok(output);
        }
        Err(refusal)
    }
}
