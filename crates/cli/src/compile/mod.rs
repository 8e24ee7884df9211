//! `tephrite compile`: turns a command line into [`Job`]s.

mod dependencies;
mod job;
mod schedule;

use std::path::Path;

pub use dependencies::Dependencies;
pub use job::{Emit, Job};
pub use schedule::run_jobs;
use tephrite::flags::{Argument, Arguments};
use tephrite::vulkan::STAGES;

use crate::{Failure, Result, io};

pub const HELP: &str = "\
Compile OpenCL C or GLSL to SPIR-V for Vulkan.

Usage: tephrite compile FILE... [-o OUT] [OPTIONS]

With -o, the sources and objects are linked into OUT. Without it, each is compiled on its own,
on all cores: k.cl gives k.spv, and x.frag gives x.frag.spv. `-` is standard input or output.

Output:
  -o FILE                        The output; .spvasm, .h, .rs, .o, .wgsl, .metal, .hlsl and .glsl choose its kind
  --out-dir DIRECTORY            Where the outputs go without -o [.]
  --emit KIND                    spv, asm, header, rust, object or preprocessed
  -S                             Write assembly
  --source-comments              Write assembly with the source lines as comments
  -c                             Write an object, to link later
  -E                             Only preprocess, to standard output
  --name NAME                    What a header's names start with [the output's name]
  -MD                            Also write the output's dependencies to OUT.d, for Make or Ninja
  -M                             Write only those, to standard output
  -MF FILE                       Write them to this file
  -MT TARGET                     Name this target in them
  -MP                            Add an empty rule for each header
  --batch FILE                   Take the arguments of one compilation from each line
  -j COUNT                       Compile this many at once [all cores]
  --diagnostics FORMAT           human, short or json [human]
  --color WHEN                   auto, always or never [auto]
  --time                         Print the time that each stage takes
  --dump-ir STAGES               Print the IR after these: front-end, optimize and so on, or all
";

/// The flags whose values may follow them with no space.
pub const JOINED: &[&str] = &["-o", "-x", "-j", "-MF", "-MT"];

/// A command line, before it is known how many jobs it asks for.
#[derive(Clone, Default)]
struct Request {
    job: Job,
    output: Option<String>,
    emit: Option<Emit>,
    directory: Option<String>,
    batch: Option<String>,
    threads: Option<usize>,
}

pub fn run(arguments: Arguments) -> Result {
    let mut request = Request::default().with(arguments)?;
    let threads = request.threads;
    let Some(batch) = request.batch.take() else { return run_jobs(&request.into_jobs()?, threads) };
    if let Some(input) = request.job.inputs.first() {
        return Err(Failure::Usage(format!("`{input}` must be named in the batch file, not beside `--batch`")));
    }
    // First, so that the batch is not read again after a start over.
    let (threads, mut jobs) = (Some(schedule::thread_count(threads)), Vec::new());
    for (index, line) in io::read_text(&batch)?.lines().enumerate() {
        let jobs_of_line = || match Arguments::split(line)? {
            arguments if arguments.remaining().next().is_none() => Ok(Vec::new()),
            arguments => request.clone().with(arguments)?.into_jobs(),
        };
        jobs.extend(jobs_of_line().map_err(|failure| match failure {
            Failure::Usage(message) => Failure::Usage(format!("{batch}:{}: {message}", index + 1)),
            failure => failure,
        })?);
    }
    run_jobs(&jobs, threads)
}

impl Request {
    fn with(mut self, mut arguments: Arguments) -> Result<Self> {
        while let Some(argument) = arguments.next_with_joined(JOINED)? {
            match argument {
                Argument::Operand(path) => self.job.inputs.push(path),
                Argument::Flag(flag) => self.apply_flag(&flag, &mut arguments)?,
            }
        }
        Ok(self)
    }

    fn apply_flag(&mut self, flag: &str, arguments: &mut Arguments) -> Result {
        let job = &mut self.job;
        match flag {
            "-o" => self.output = Some(arguments.value()?),
            "--out-dir" => self.directory = Some(arguments.value()?),
            "--emit" => self.emit = Some(arguments.choice(Emit::NAMES)?),
            "-S" => self.emit = Some(Emit::Assembly),
            "--source-comments" => (self.emit, job.options.vulkan.source_lines) = (Some(Emit::CommentedAssembly), true),
            "-c" => self.emit = Some(Emit::Object),
            "-E" => self.emit = Some(Emit::Preprocessed),
            "--name" => job.name = Some(arguments.value()?),
            "--batch" => self.batch = Some(arguments.value()?),
            "-j" => self.threads = Some(arguments.number()?),
            "--time" => job.shows_times = true,
            "--dump-ir" => {
                let stages: Vec<_> = ["front-end", "all"].iter().chain(&STAGES).map(|&stage| (stage, stage)).collect();
                job.dumped_stages.extend(arguments.choices(&stages)?);
            }
            _ if job.dependencies.apply_flag(flag, arguments)? || job.style.apply_flag(flag, arguments)? => {}
            _ if job.translation.apply_flag(flag, arguments)? => {}
            _ => job.options.apply_flag(flag, arguments)?,
        }
        Ok(())
    }

    fn into_jobs(mut self) -> Result<Vec<Job>> {
        if self.batch.is_some() {
            return Err(Failure::Usage("a batch file cannot name another".into()));
        }
        if self.job.inputs.is_empty() {
            return Err(Failure::Usage("there is no file to compile".into()));
        }
        let emit = self.emit.or_else(|| Emit::of_file(self.output.as_deref()?)).unwrap_or_default();
        let directory = Path::new(self.directory.as_deref().unwrap_or(""));
        let in_directory =
            |name: &str| if name == "-" { name.into() } else { directory.join(name).display().to_string() };
        let language = self.job.translation.language(self.output.as_deref().unwrap_or(""))?;
        let emit = language.filter(|_| self.emit.is_none()).map_or(emit, Emit::Translation);
        if let Some(output) = &self.output {
            return Ok(vec![Job { emit, output: in_directory(output), ..self.job }]);
        }
        let inputs = std::mem::take(&mut self.job.inputs);
        let job = |input: String| Job {
            emit,
            output: in_directory(&emit.output_for(&input)),
            inputs: vec![input],
            ..self.job.clone()
        };
        Ok(inputs.into_iter().map(job).collect())
    }
}
