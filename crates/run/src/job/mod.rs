//! A launch or a draw described in words, as on the command line of `tephrite run`.

mod arguments;
mod blocks;
mod compute;
mod draw;
mod full_screen;
mod kernel;
mod outcome;
mod shader;
mod types;

use std::path::PathBuf;

use tephrite_spirv::execution_model;
use tephrite_spirv::grammar::Kind;
use tephrite_spirv::reflect::EntryPoint;

pub use outcome::Outcome;

use crate::data::{Number, Scalar, parse_sizes};
use crate::error::{Error, Result, fail};
use crate::{Program, Range, Specialization, Topology};

/// What to run, over which range, and with which arguments.
#[derive(Debug, Clone, Default)]
pub struct Job {
    /// A kernel, or the stages of a draw. If empty, all that the programs have.
    pub entry_points: Vec<String>,
    /// The work-items, or the size of the picture. If `global` is empty, the size of the output is taken.
    pub range: Range,
    /// The name and the text of each argument.
    pub arguments: Vec<(String, String)>,
    /// The name or id, and the text, of each specialization constant that is set.
    pub constants: Vec<(String, String)>,
    /// How many vertices are drawn. By default, as many as the vertex inputs hold, or one primitive.
    pub vertices: Option<u32>,
    /// How many instances are drawn. By default one.
    pub instances: Option<u32>,
    /// By default, what the stages ask for, or triangles.
    pub topology: Option<Topology>,
    /// What the paths in arguments are relative to.
    pub folder: PathBuf,
}

/// An entry point of one of a job's programs.
#[derive(Clone, Copy)]
struct Stage<'a> {
    program: &'a Program,
    entry_point: &'a EntryPoint,
}

impl Job {
    /// The options that [`set_option`](Self::set_option) takes, each of which has a value.
    pub const OPTIONS: [&str; 8] =
        ["--global", "--size", "--local", "--offset", "--spec", "--vertices", "--instances", "--topology"];

    /// Reads a whole job: names of entry points, `NAME=VALUE` arguments and [`OPTIONS`](Self::OPTIONS).
    pub fn parse<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Job> {
        let (mut job, mut words) = (Job::default(), words.into_iter());
        while let Some(word) = words.next() {
            match word.split_once('=') {
                Some((option, value)) if word.starts_with('-') => job.set_option(option, value)?,
                None if word.starts_with('-') => job.set_option(word, words.next().unwrap_or(""))?,
                _ => job.add_word(word),
            }
        }
        Ok(job)
    }

    /// Takes a `NAME=VALUE` argument or the name of an entry point.
    pub fn add_word(&mut self, word: &str) {
        match word.split_once('=') {
            Some((name, value)) => self.arguments.push((name.to_owned(), value.to_owned())),
            None => self.entry_points.push(word.to_owned()),
        }
    }

    /// Takes one of the [`OPTIONS`](Self::OPTIONS).
    pub fn set_option(&mut self, option: &str, value: &str) -> Result<()> {
        let wrong = |expected: &str| Error::Argument(format!("{option} takes {expected}, not `{value}`"));
        let sizes = || {
            let sizes = parse_sizes(value).filter(|sizes| sizes.len() <= 3);
            let sizes = sizes.and_then(|sizes| sizes.into_iter().map(|side| side.try_into().ok()).collect());
            sizes.ok_or_else(|| wrong("one to three numbers, such as 1024 or 640x480"))
        };
        let count = || value.parse().map_err(|_| wrong("a number"));
        match option {
            "--global" | "--size" => self.range.global = sizes()?,
            "--local" => self.range.local = sizes()?,
            "--offset" => self.range.offset = sizes()?,
            "--vertices" => self.vertices = Some(count()?),
            "--instances" => self.instances = Some(count()?),
            "--spec" => {
                let (name, value) = value.split_once('=').ok_or_else(|| wrong("NAME=VALUE or ID=VALUE"))?;
                self.constants.push((name.to_owned(), value.to_owned()));
            }
            "--topology" => {
                self.topology = Some(match value {
                    "points" => Topology::Points,
                    "lines" => Topology::Lines,
                    "line-strip" => Topology::LineStrip,
                    "triangles" => Topology::Triangles,
                    "triangle-strip" => Topology::TriangleStrip,
                    _ if let Some(Ok(size @ 1..)) = value.strip_prefix("patches:").map(str::parse) => {
                        Topology::Patches(size)
                    }
                    _ => return Err(wrong("points, lines, line-strip, triangles, triangle-strip or patches:N")),
                });
            }
            _ => fail!(Argument, "there is no option {option}"),
        }
        Ok(())
    }

    /// Whether two arguments are one buffer, so that the compiler cannot be promised otherwise.
    pub fn shares_buffers(&self) -> bool {
        self.arguments.iter().any(|(_, value)| value.starts_with(arguments::SAME))
    }

    /// Runs the job on programs of one device. There are several only when each stage of a draw has its own.
    pub fn run(&self, programs: &[Program]) -> Result<Outcome> {
        let stages = self.select(programs)?;
        let constants = self.specialization(&stages)?;
        match stages[..] {
            [stage] if stage.entry_point.execution_model == execution_model::GLCompute => {
                match stage.program.reflection.kernel(&stage.entry_point.name) {
                    Some(kernel) => kernel::run(self, stage, kernel, constants),
                    None => compute::run(self, stage, constants),
                }
            }
            _ => draw::run(self, &stages, &constants),
        }
    }

    fn select<'a>(&self, programs: &'a [Program]) -> Result<Vec<Stage<'a>>> {
        let stages_of = |program: &'a Program| {
            program.reflection.entry_points.iter().map(move |entry_point| Stage { program, entry_point })
        };
        let all: Vec<_> = programs.iter().flat_map(stages_of).collect();
        if all.is_empty() {
            fail!(Argument, "there is no kernel or other entry point to run");
        }
        let menu = || all.iter().map(|stage| format!("\n  {}", stage.summary())).collect::<String>();
        let is_missing = |name: &&String| all.iter().all(|stage| stage.entry_point.name != **name);
        if let Some(name) = self.entry_points.iter().find(is_missing) {
            fail!(Argument, "there is no entry point `{name}`; these are there:{}", menu());
        }
        let mut stages = all.clone();
        stages.retain(|stage| self.entry_points.is_empty() || self.entry_points.contains(&stage.entry_point.name));
        stages.sort_by_key(|stage| stage.entry_point.execution_model);
        let models: Vec<_> = stages.iter().map(|stage| stage.entry_point.execution_model).collect();
        if models.windows(2).any(|pair| pair[0] == pair[1] || pair[1] == execution_model::GLCompute) {
            fail!(Argument, "name one kernel, or one entry point for each stage of a draw:{}", menu());
        }
        stages.iter().try_for_each(|stage| stages[0].program.device.check_owns(&stage.program.device))?;
        Ok(stages)
    }

    fn specialization(&self, stages: &[Stage<'_>]) -> Result<Specialization> {
        let all = || {
            let reflections = stages.iter().map(|stage| &stage.program.reflection);
            reflections.flat_map(|reflection| reflection.spec_constants.iter().map(move |it| (reflection, it)))
        };
        let mut values = Specialization::new();
        for (name, text) in &self.constants {
            let Some((reflection, constant)) = all().find(|(_, it)| it.name == *name || name.parse() == Ok(it.id))
            else {
                let menu: String = all().map(|(_, it)| format!("\n  {} {}", it.id, it.name)).collect();
                fail!(Argument, "there is no specialization constant `{name}`{menu}");
            };
            let scalar = types::scalar(reflection, constant.ty).unwrap_or(Scalar::Uint);
            let mut bytes = vec![0; scalar.size()];
            Number::parse(scalar, text)?.write(&mut bytes);
            values.insert(constant.id, bytes);
        }
        Ok(values)
    }
}

impl Stage<'_> {
    fn summary(&self) -> String {
        match self.program.reflection.kernel(&self.entry_point.name) {
            Some(kernel) => crate::parameter::signature(kernel),
            None => format!(
                "{} ({})",
                self.entry_point.name,
                Kind::ExecutionModel.name_of(self.entry_point.execution_model)
            ),
        }
    }
}
