//! `tephrite glslc`: glslc's command line, defaults and output names.

use std::path::Path;

use tephrite::flags::{Argument, Arguments};
use tephrite::glsl::{Stage, default_limits};
use tephrite::{Language, Options};

use crate::compile::{Emit, JOINED, Job, run_jobs};
use crate::reports::Format;
use crate::{Failure, Result, io};

pub const HELP: &str = "\
Compile GLSL with glslc's flags and defaults.

Usage: tephrite glslc [OPTIONS] FILE...

The binary also does this when it is named glslc.

  -o FILE                        [a.spv]
  -c                             Compile each file on its own: x.frag gives x.frag.spv
  -S                             The same, to assembly
  -E                             Only preprocess, to standard output
  -mfmt=FORMAT                   bin, c (a C initializer) or num (its numbers) [bin]
  -M, -MD, -MF FILE, -MT TARGET  Write dependencies, in place of the output or beside it
  -D, -I, -w, -Werror, -x        As usual
  -O, -Os, -O0                   Optimize or not [-O0]; optimizing drops names unless -g is given
  -g                             Keep debug information
  --target-env=NAME              vulkan1.0 to vulkan1.4 [vulkan1.0]
  --target-spv=VERSION           spv1.0 to spv1.6 [the environment's]
  -fshader-stage=STAGE           The stage of the files that follow
  -flimit-file FILE              Read what -flimit takes from a file
  --show-limits                  List what -flimit can set, with the defaults
  --diagnostics FORMAT           human, short or json [short]

The other -f flags and -std are those of `tephrite compile --help`. A binding base may name a
stage before its number.
";

/// Flags that glslc applies only to HLSL.
const FOR_HLSL: [&str; 4] = ["-fhlsl-16bit-types", "-fhlsl_functionality1", "-fhlsl-functionality1", "-fhlsl-iomap"];

/// A file, with what the flags before it said.
struct Input {
    path: String,
    language: Option<Language>,
    stage: Option<Stage>,
}

#[derive(Default)]
struct Request {
    job: Job,
    inputs: Vec<Input>,
    output: Option<String>,
    /// `-c`, or a flag that implies it.
    is_separate: bool,
    format: Option<Emit>,
    /// Binding bases: the stage if only one is meant, the flag and its value.
    bases: Vec<(Option<Stage>, String, String)>,
}

pub fn run(mut arguments: Arguments) -> Result {
    let mut request = Request::default();
    request.job.options = Options::parse("--target-env vulkan1.0 -O0")?;
    request.job.style.format = Format::Short;
    while let Some(argument) = arguments.next_with_joined(JOINED)? {
        match argument {
            Argument::Flag(flag) if flag == "--show-limits" => {
                return io::print(
                    default_limits().map(|(name, value)| format!("{name} {value}\n")).collect::<String>(),
                );
            }
            Argument::Flag(flag) => request.apply_flag(&flag, &mut arguments)?,
            Argument::Operand(path) => {
                let options = &request.job.options;
                request.inputs.push(Input { path, language: options.language, stage: options.glsl.stage });
            }
        }
    }
    request.check()?;
    run_jobs(&request.inputs.iter().map(|input| request.job_for(input)).collect::<Result<Vec<_>>>()?, None)
}

/// Reads an optional stage, then each register with its set and binding. Only HLSL has registers.
fn skip_registers(arguments: &mut Arguments) -> Result {
    if Stage::from_name(&arguments.value()?).is_some() {
        arguments.value()?;
    }
    loop {
        _ = (arguments.number::<u32>()?, arguments.number::<u32>()?);
        if arguments.remaining().skip(1).take(2).filter(|word| word.parse::<u32>().is_ok()).count() < 2 {
            return Ok(());
        }
        arguments.value()?;
    }
}

impl Request {
    fn apply_flag(&mut self, flag: &str, arguments: &mut Arguments) -> Result {
        let job = &mut self.job;
        match flag {
            "-o" => self.output = Some(arguments.value()?),
            "-c" => self.is_separate = true,
            "-S" if job.emit == Emit::Preprocessed => {}
            "-S" => (job.emit, self.is_separate) = (Emit::Assembly, true),
            "-E" => (job.emit, self.is_separate) = (Emit::Preprocessed, true),
            "-mfmt" => {
                let list = |braces| Emit::HexadecimalList { braces };
                self.format =
                    Some(arguments.choice(&[("bin", Emit::Binary), ("c", list(true)), ("num", list(false))])?);
            }
            "-flimit-file" => {
                job.options.apply(Arguments::new(["-flimit".into(), io::read_text(&arguments.value()?)?]))?
            }
            _ if flag.ends_with("-binding-base") => {
                let first = arguments.value()?;
                let stage = Stage::from_name(&first);
                let value = if stage.is_some() { arguments.value()? } else { first };
                // Unordered access views exist only in HLSL.
                self.bases.extend((flag != "-fuav-binding-base").then(|| (stage, flag.into(), value)));
            }
            "-fresource-set-binding" => skip_registers(arguments)?,
            _ if FOR_HLSL.contains(&flag) => {}
            _ if job.dependencies.apply_flag(flag, arguments)? || job.style.apply_flag(flag, arguments)? => {}
            _ => job.options.apply_flag(flag, arguments)?,
        }
        Ok(())
    }

    fn check(&self) -> Result {
        let (several, lists_only) = (self.inputs.len() > 1, self.job.dependencies.replaces_output);
        let faults = [
            (self.inputs.is_empty(), "there is no file to compile"),
            (
                several && !self.is_separate && !lists_only,
                "shaders cannot be linked: compile each on its own with `-c`",
            ),
            (several && self.output.is_some(), "`-o` names one file, but there are several outputs"),
            (self.format.is_some() && self.job.emit != Emit::Binary, "`-mfmt` cannot go with `-S` or `-E`"),
        ];
        faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(Failure::Usage(fault.1.into())))
    }

    fn job_for(&self, input: &Input) -> Result<Job> {
        let mut job =
            Job { inputs: vec![input.path.clone()], emit: self.format.unwrap_or(self.job.emit), ..self.job.clone() };
        let options = &mut job.options;
        // Any file is GLSL to glslc, unless it is HLSL, which is refused.
        options.language = input.language.or((!input.path.ends_with(".hlsl")).then_some(Language::Glsl));
        options.glsl.stage = input.stage;
        options.glsl.drop_unused = options.vulkan.optimize;
        options.vulkan.names &= options.vulkan.source_lines || !options.vulkan.optimize;
        let stage = input.stage.or_else(|| Stage::from_name(Path::new(&input.path).extension()?.to_str()?));
        for (_, flag, value) in self.bases.iter().filter(|base| base.0.is_none() || base.0 == stage) {
            options.apply(Arguments::new([flag, value]))?;
        }
        let own_name = job.emit.output_for(&input.path);
        job.output = match self.output.clone() {
            output if job.dependencies.replaces_output => {
                job.dependencies.file = job.dependencies.file.or(output);
                own_name
            }
            Some(output) => output,
            None if self.is_separate => own_name,
            None => "a.spv".into(),
        };
        Ok(job)
    }
}
