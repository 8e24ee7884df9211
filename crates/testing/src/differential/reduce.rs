//! Shrinks a program that fails, by deleting blocks and lines and then parts of expressions while it still fails alike.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Origin, Sample, Scratch, host, write};
use crate::workers::Worker;

/// Ends the lines without which memory would be read before it is written.
const KEEP: &str = "// keep";

/// Writes the smallest failing test that is found in `folder`, and returns its path and how it fails.
pub fn reduce(origin: Origin, seed: u64, folder: &Path) -> Result<(PathBuf, String), String> {
    let scratch = Scratch::new(folder)?;
    let mut trial = Trial { path: scratch.0.join("trial.cl"), worker: Worker::default(), folder: &scratch.0 };
    let mut sample = origin.sample(seed, &scratch.0)?;
    let failing = sample.builds().iter().find_map(|build| Some((build, trial.failure(&sample, &build.to_string())?)));
    let (build, (mut test, mut cause)) = failing.ok_or("the program does not fail")?;
    let kind = kind_of(&cause);

    for (find, replacement) in [(blocks as fn(&str) -> _, ""), (blocks, ""), (expressions, "0"), (blocks, "")] {
        // From the end backwards, so that uses go before what they use and earlier ranges stay valid.
        let mut limit = usize::MAX;
        while let Some(range) = next(find(&sample.source), limit) {
            let mut smaller = sample.clone();
            smaller.source.replace_range(range.clone(), replacement);
            limit = range.end;
            if let Some(failure) =
                trial.failure(&smaller, &build.to_string()).filter(|(_, cause)| kind_of(cause) == kind)
            {
                (sample, (test, cause), limit) = (smaller, failure, range.start + 1);
            }
        }
    }
    let path = folder.join(format!("{}-{seed}-reduced.cl", origin.name()));
    write(&path, &test)?;
    Ok((path, cause))
}

/// The range that ends last before `limit`. So one that encloses others comes before them.
fn next(ranges: Vec<Range<usize>>, limit: usize) -> Option<Range<usize>> {
    ranges.into_iter().filter(|range| range.end < limit).max_by_key(|range| range.end)
}

struct Trial<'a> {
    path: PathBuf,
    folder: &'a Path,
    worker: Worker,
}

impl Trial<'_> {
    /// The sample's test and how it fails, if clang takes the program and it does fail.
    fn failure(&mut self, sample: &Sample, build: &str) -> Option<(String, String)> {
        let test = sample.to_test(&host::run(std::slice::from_ref(sample), self.folder).ok()?.pop()??);
        write(&self.path, &test).ok()?;
        Some((test, self.worker.perform(&format!("{}\t{build}", self.path.display())).err()?))
    }
}

/// The start of a report without its numbers, which change as the program shrinks.
fn kind_of(cause: &str) -> String {
    let cause = cause.split_once("wrong:").map_or(cause, |(before, _)| before);
    cause.chars().filter(|it| !it.is_ascii_digit()).take(70).collect()
}

/// Each line that closes what it opens, and each run of lines from an opening brace to its partner.
fn blocks(source: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut open, mut start, mut previous) = (Vec::new(), Vec::new(), 0, 0);
    for line in source.split_inclusive('\n') {
        let end = start + line.len();
        match line.matches('{').count().cmp(&line.matches('}').count()) {
            std::cmp::Ordering::Greater => open.push(if line.trim() == "{" { previous } else { start }),
            std::cmp::Ordering::Less => ranges.extend(open.pop().map(|first| first..end)),
            std::cmp::Ordering::Equal if line.trim_end().ends_with(KEEP) => {}
            std::cmp::Ordering::Equal => ranges.extend(line.ends_with(";\n").then_some(start..end)),
        }
        (previous, start) = (start, end);
    }
    ranges
}

/// What lies within each pair of parentheses, unless it is short or a type.
fn expressions(source: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut open) = (Vec::new(), Vec::new());
    for (at, byte) in source.bytes().enumerate() {
        match byte {
            b'(' => open.push(at + 1),
            b')' => ranges.extend(open.pop().map(|start| start..at)),
            _ => {}
        }
    }
    let is_indented =
        |range: &Range<usize>| source[..range.start].rsplit('\n').next().is_some_and(|it| it.starts_with(' '));
    let is_kept = |range: &Range<usize>| source[range.end..].lines().next().is_some_and(|it| it.ends_with(KEEP));
    ranges.retain(|range| {
        !is_kept(range) && range.len() > 16 && !source[range.clone()].ends_with('*') && is_indented(range)
    });
    ranges
}
