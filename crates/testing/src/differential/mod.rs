//! Compares tephrite with clang on generated programs.
//!
//! Each program is compiled by clang for this machine and run. Its results then become the expectations of an ordinary
//! execution test, so a program that fails is already the regression test for its fault.

mod csmith;
mod host;
mod reduce;

use std::path::{Path, PathBuf};

pub use reduce::reduce;

use crate::workers::Verdict;
use crate::{Build, Rig, case, generator};

/// A program and the arguments of its kernel, which runs as one work-group.
#[derive(Clone)]
pub struct Sample {
    pub source: String,
    pub flags: String,
    /// The flags rule out SwiftShader.
    pub needs_features: bool,
    pub kernel: String,
    pub work_items: usize,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub type_name: String,
    pub passing: Passing,
    /// What the argument holds before the launch.
    pub bytes: Vec<u8>,
    /// Which of the bytes are not padding.
    pub significant: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Global,
    /// The same buffer as the parameter with this index.
    Same(usize),
    Constant,
    /// One element for each work-item.
    Local,
    Value,
}

/// Where programs come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Generator,
    Csmith,
}

impl Origin {
    pub fn name(self) -> &'static str {
        ["generated", "csmith"][self as usize]
    }

    pub fn from_name(name: &str) -> Option<Origin> {
        [Origin::Generator, Origin::Csmith].into_iter().find(|origin| origin.name() == name)
    }

    pub fn sample(self, seed: u64, folder: &Path) -> Result<Sample, String> {
        match self {
            Origin::Generator => Ok(generator::generate(seed)),
            Origin::Csmith => csmith::generate(seed, folder),
        }
    }
}

/// A run of seeds that clang compiles at once. It is written `generated/100..125`, and with `/each` after that, every
/// program gets all four builds instead of one in turn.
pub struct Batch {
    pub origin: Origin,
    pub seeds: std::ops::Range<u64>,
    pub every_build: bool,
}

/// So many programs make starting clang cheap.
const BATCH_SIZE: u64 = 25;

type Check<'a> = dyn Fn(&Path, &[Build]) -> Result<(), String> + 'a;

impl Batch {
    /// The names of batches that cover this one.
    pub fn split(&self) -> Vec<String> {
        let (origin, end, suffix) = (self.origin.name(), self.seeds.end, if self.every_build { "/each" } else { "" });
        let name = |start: u64| format!("{origin}/{start}..{}{suffix}", end.min(start + BATCH_SIZE));
        self.seeds.clone().step_by(BATCH_SIZE as usize).map(name).collect()
    }

    pub fn parse(name: &str) -> Option<Batch> {
        let (origin, seeds) = name.split_once('/')?;
        let (start, end) = seeds.trim_end_matches("/each").split_once("..")?;
        let seeds = start.parse().ok()?..end.parse().ok()?;
        Some(Batch { origin: Origin::from_name(origin)?, seeds, every_build: name.ends_with("/each") })
    }

    /// Compares the programs, and leaves those that fail in `folder`. On success, says how many were compared: csmith's
    /// programs need not end, and those that do not on the host are left out.
    pub fn run(&self, rig: &Rig, folder: &Path) -> Verdict {
        self.check(folder, &|path, builds| case::run(rig, path, builds))
    }

    /// As [`Self::run`], with another way to run each program's test in some builds.
    pub fn check(&self, folder: &Path, run: &Check) -> Verdict {
        let scratch = Scratch::new(folder)?;
        let samples =
            self.seeds.clone().map(|seed| self.origin.sample(seed, &scratch.0)).collect::<Result<Vec<_>, _>>()?;
        let (mut compared, mut failures) = (0, Vec::new());
        for ((seed, sample), results) in self.seeds.clone().zip(&samples).zip(host::run(&samples, &scratch.0)?) {
            let Some(results) = results else { continue };
            let path = folder.join(format!("{}-{seed}.cl", self.origin.name()));
            write(&path, &sample.to_test(&results))?;
            let turn = seed as usize % sample.builds().len();
            let builds = if self.every_build { sample.builds() } else { &sample.builds()[turn..=turn] };
            match run(&path, builds) {
                Ok(()) => std::fs::remove_file(&path).map_err(|error| error.to_string())?,
                Err(cause) => failures.push(format!("{}\n{cause}", path.display())),
            }
            compared += 1;
        }
        match compared {
            0 => Err("no program of the batch ends".to_owned()),
            _ if failures.is_empty() => Ok(compared.to_string()),
            _ => Err(failures.join("\n\n")),
        }
    }
}

impl Sample {
    fn builds(&self) -> &'static [Build] {
        if self.needs_features { &Build::ALL[..2] } else { &Build::ALL }
    }

    /// The execution test which expects that the arguments end up as `results`.
    fn to_test(&self, results: &[Vec<u8>]) -> String {
        let list =
            |items: Vec<String>| items.chunks(28).map(|line| line.join(",")).collect::<Vec<_>>().join(",\n//   ");
        let items = self.work_items;
        let only = if self.needs_features { "// only: lavapipe\n" } else { "" };
        let mut text =
            format!("// flags: {}\n{only}// run: {} --global {items} --local {items}\n", self.flags, self.kernel);
        for Parameter { name, passing, bytes, .. } in &self.parameters {
            text += &match passing {
                Passing::Same(other) => format!("//   {name}=same:{}\n", self.parameters[*other].name),
                Passing::Local => format!("//   {name}={items}\n"),
                _ => format!("//   {name}=uchar:{}\n", list(bytes.iter().map(u8::to_string).collect())),
            };
        }
        for (parameter, bytes) in self.parameters.iter().zip(results).filter(|(it, _)| it.passing == Passing::Global) {
            let show = |(byte, &significant): (&u8, _)| if significant { byte.to_string() } else { "_".to_owned() };
            let expected = list(bytes.iter().zip(&parameter.significant).map(show).collect());
            text += &format!("// expect: {}={expected}\n", parameter.name);
        }
        format!("{text}\n{}", self.source)
    }
}

fn write(path: &Path, text: &str) -> Result<(), String> {
    std::fs::write(path, text).map_err(|error| format!("{}: {error}", path.display()))
}

/// A folder that this process has to itself until the value is dropped.
pub(crate) struct Scratch(pub PathBuf);

impl Scratch {
    pub fn new(parent: &Path) -> Result<Scratch, String> {
        let path = parent.join(format!("scratch-{}", std::process::id()));
        std::fs::create_dir_all(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(Scratch(path))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // It lies in the build folder, where a leftover does no harm.
        let _ = std::fs::remove_dir_all(&self.0);
    }
}
