//! Prints and saves what a launch left behind.

use tephrite::flags::Arguments;
use tephrite_run::{Device, Outcome};

use crate::{Failure, Result, io};

/// One mistake in a kernel tends to fail a check in every work-item.
const MAX_FAILED_CHECKS: usize = 10;

/// The results that the command line asks for.
#[derive(Default)]
pub struct Wanted {
    printed: Vec<String>,
    /// Each name, or `None` for the first output, with its file.
    saved: Vec<(Option<String>, String)>,
}

impl Wanted {
    /// Applies `--print`, `--save` or `-o`, and tells whether `flag` was one of them.
    pub fn apply_flag(&mut self, flag: &str, arguments: &mut Arguments) -> Result<bool> {
        let name_and_file = |value: &str| value.split_once('=').map(|(name, path)| (Some(name.into()), path.into()));
        match flag {
            "--print" => self.printed.push(arguments.value()?),
            "--save" => self.saved.push(arguments.value_as("NAME=FILE", name_and_file)?),
            "-o" => self.saved.push((None, arguments.value()?)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.saved.iter().map(|(_, path)| path.as_str())
    }

    pub fn deliver(&self, outcome: &Outcome, device: &Device) -> Result {
        let report = &outcome.report;
        // A reader that leaves early loses neither the files nor the failure of a check.
        let printing = io::print(&report.printed);
        if !report.failed_checks.is_empty() {
            return Err(failed_checks(&report.failed_checks, report.printed_too_much));
        }
        if report.printed_too_much {
            io::print_error("warning: `printf` filled its buffer, and the rest was lost; see --printf-buffer-size\n");
        }

        // All is read and encoded before any is written, so that a mistake leaves every file as it was.
        let (mut text, mut files) = (String::new(), Vec::new());
        if self.printed.is_empty() && self.saved.is_empty() {
            for name in outcome.outputs() {
                let array = outcome.read(name)?;
                text += &named(name, &format!("{array:#}"), &array.type_and_size());
            }
        }
        for name in &self.printed {
            let array = outcome.read(name)?;
            text += &named(name, &array.to_string(), &array.type_and_size());
        }
        for (name, path) in &self.saved {
            let name = name.as_deref().or(outcome.outputs().next());
            let name = name.ok_or_else(|| Failure::Input(format!("there is no output to save as `{path}`")))?;
            files.push((path, outcome.read(name)?.encode(path.as_ref())?));
        }
        files.into_iter().try_for_each(|(path, bytes)| io::write(path, bytes))?;
        printing.and_then(|()| io::print(text))?;

        let size: Vec<_> = outcome.size.iter().map(u32::to_string).collect();
        let (time, name) = (report.time.as_secs_f64() * 1e3, device.adapter().name());
        io::print_error(&format!("ran {} in {time:.3} ms on {name}\n", size.join("x")));
        Ok(())
    }
}

fn named(name: &str, rows: &str, type_and_size: &str) -> String {
    match rows.contains('\n') || rows.contains("...") {
        true => format!("{name} ({type_and_size}) =\n  {}\n", rows.replace('\n', "\n  ")),
        false => format!("{name} = {rows}\n"),
    }
}

fn failed_checks(reports: &[String], incomplete: bool) -> Failure {
    let (shown, rest) = reports.split_at(reports.len().min(MAX_FAILED_CHECKS));
    let mut message = format!("the kernel made bad accesses, which were skipped:\n{}", shown.join("\n"));
    if !rest.is_empty() {
        message += &format!("\nand {}{} more", if incomplete { "over " } else { "" }, rest.len());
    }
    Failure::Input(message)
}
