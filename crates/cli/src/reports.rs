//! Prints diagnostics in the form that the user chose.

use std::io::{IsTerminal, stderr};

use tephrite::Report;
use tephrite::flags::Arguments;

use crate::Result;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    /// With the source line, as rustc does.
    #[default]
    Human,
    /// One line each, as editors and build tools match it.
    Short,
    /// One JSON object a line.
    Json,
}

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub format: Format,
    /// By default, on a terminal.
    colour: Option<bool>,
}

impl Style {
    /// Applies `--diagnostics` or `--color`, and tells whether `flag` was one of them.
    pub fn apply_flag(&mut self, flag: &str, arguments: &mut Arguments) -> Result<bool> {
        match flag {
            "--diagnostics" => {
                self.format =
                    arguments.choice(&[("human", Format::Human), ("short", Format::Short), ("json", Format::Json)])?;
            }
            "--color" => {
                self.colour = arguments.choice(&[("auto", None), ("always", Some(true)), ("never", Some(false))])?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The text for standard error.
    pub fn render(self, reports: &[Report]) -> String {
        let colour = || self.colour.unwrap_or_else(|| wants_colour(&stderr()));
        let render = |report: &Report| match self.format {
            Format::Human => report.render(colour()) + "\n\n",
            Format::Short => report.to_line() + "\n",
            Format::Json => report.to_json() + "\n",
        };
        reports.iter().map(render).collect()
    }
}

/// Whether `stream` is a terminal whose user has not asked for plain text.
pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}
