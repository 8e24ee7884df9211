//! Matches a job's arguments with the parameters of an entry point, and settles the sizes that were left unsaid.

use super::Job;
use crate::data::Description;
use crate::error::{Error, Result, fail};
use crate::kernel::Range;

/// Starts the value of an argument that is the same buffer as another.
pub(super) const SAME: &str = "same:";

pub(super) struct Arguments<'a> {
    job: &'a Job,
    /// Shown after every mistake.
    signature: String,
    /// The sizes of the arrays so far, each with how well it would serve as the range; less is better.
    extents: Vec<(u8, Vec<usize>)>,
}

impl<'a> Arguments<'a> {
    /// Refuses arguments that are given twice, or whose names are not known.
    pub fn new(job: &'a Job, signature: String, is_known: impl Fn(&str) -> bool) -> Result<Arguments<'a>> {
        for (index, (name, _)) in job.arguments.iter().enumerate() {
            if !is_known(name) {
                fail!(Argument, "there is no parameter `{name}`\n  {signature}");
            }
            if job.arguments[..index].iter().any(|(earlier, _)| earlier == name) {
                fail!(Argument, "argument `{name}` is given twice\n  {signature}");
            }
        }
        Ok(Arguments { job, signature, extents: Vec::new() })
    }

    /// The text of the argument with this name.
    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.job.arguments.iter().find(|(given, _)| given == name).map(|(_, text)| text.as_str())
    }

    /// Whether an argument takes its size or its bytes from the others, and so must wait for them.
    pub fn must_wait(&self, name: &str) -> bool {
        let lacks_size = |text| Description::parse(name, text, &self.job.folder).is_ok_and(|it| it.lacks_size());
        self.text(name).is_some_and(|text| text.starts_with(SAME) || lacks_size(text))
    }

    /// Reads an argument. If it lacks a size, it gets `extent`, or else the range's.
    pub fn describe(&self, name: &str, extent: Option<&[usize]>) -> Result<Description<'a>> {
        let description = Description::parse(name, self.text(name).unwrap_or(""), &self.job.folder)?;
        let range: Vec<_> = self.range().map_or(Vec::new(), |it| it.global.iter().map(|&side| side as usize).collect());
        Ok(description.or_extent(extent.unwrap_or(&range)))
    }

    /// Offers an array's size as the default range. Outputs are preferred, and of those the ones that start empty.
    pub fn offer_extent(&mut self, name: &str, extent: &[usize], writable: bool) {
        let starts_empty = self.text(name).is_some_and(|text| text.split(':').any(|word| word == "zeros"));
        self.extents.push((u8::from(!writable) + u8::from(!(writable && starts_empty)), extent.to_vec()));
    }

    /// The job's range. Without a global size, it has one work-item for each element of the output.
    pub fn range(&self) -> Result<Range> {
        let mut range = self.job.range.clone();
        if range.global.is_empty() {
            let Some((_, extent)) = self.extents.iter().min_by_key(|(rank, _)| rank) else {
                fail!(Argument, "give the number of work-items, as in `--global 1024`");
            };
            let (first, rest) = extent.split_at(extent.len().min(2));
            let sides =
                first.iter().copied().chain((!rest.is_empty() || first.is_empty()).then(|| rest.iter().product()));
            range.global = sides.map(|side| side as u32).collect();
        }
        Ok(range)
    }

    /// Refuses to go on without these arguments, if there are any.
    pub fn refuse_missing(&self, names: &[&str]) -> Result<()> {
        if !names.is_empty() {
            let plural = if names.len() > 1 { "s" } else { "" };
            fail!(Argument, "missing argument{plural} `{}`\n  {}", names.join("`, `"), self.signature);
        }
        Ok(())
    }

    /// Says which argument an error is about.
    pub fn blame(&self, name: &str, error: Error) -> Error {
        match error {
            Error::Argument(_) | Error::File { .. } => {
                Error::Argument(format!("argument `{name}`: {error}\n  {}", self.signature))
            }
            Error::Device(_) => Error::Device(format!("argument `{name}`: {error}")),
            other => other,
        }
    }
}
