//! `tephrite run`: compiles for one device, launches, and hands the results to [`results`].

mod results;

use std::path::Path;

use tephrite::flags::{Argument, Arguments};
use tephrite::spirv;
use tephrite::{Compiler, FileSystem, Language, Options, Source};
use tephrite_run::{Device, Error, Job, Outcome, Program, Settings, Vulkan};

use self::results::Wanted;
use crate::reports::Style;
use crate::{Failure, Result, io};

pub const HELP: &str = "\
Compile for a Vulkan device, and launch a kernel or draw with shaders.

Usage: tephrite run FILE... [ENTRY...] [NAME=VALUE...] [OPTIONS]

A file is OpenCL C, GLSL, SPIR-V assembly or a SPIR-V binary. For example:
  tephrite run saxpy.cl a=2 x=1,2,3,4 y=data.npy
  tephrite run filters.cl blur in=photo.png out=zeros --save out=blurred.png

Values:
  5  1.5  1,2,3  0..8  7*100     Numbers, lists, runs and repeats, of the parameter's type
  zeros:1024  random:640x480     So many elements; without a size, one for each work-item
  a.npy  a.png  a.bin  raw:PATH  Files
  same:NAME  null  text:WORDS    Another argument's buffer, no buffer, or a string
  uchar4:...  rgba:unorm8:...    A type or an image format, in place of the declared one
  256                            For a local pointer, the number of elements
  linear,repeat,normalized       For a sampler

Range:
  --global SIZE                  Work-items, as in 1024 or 640x480 [the size of the output]
  --local SIZE                   Work-items in a work-group [the required size, or one that divides]
  --offset SIZE                  The first global id [0]
  --spec NAME=VALUE              Set a specialization constant, by name or id

Drawing:
  --size SIZE                    The picture [512x512]
  --vertices COUNT               [as many as the vertex inputs hold, or one primitive]
  --instances COUNT              [1]
  --topology KIND                points, lines, line-strip, triangles, triangle-strip or patches:N

Results:
  --print NAME                   Print all of this buffer or image [every output, abridged]
  --save NAME=FILE               Save it as .npy, .png or bare bytes
  -o FILE                        Save the first output

Device:
  --devices                      List the devices
  --device WHICH                 A number from that list, or part of a name [the most powerful]
  --validate                     Run under the validation layer, and fail if it complains
  --diagnostics FORMAT           human, short or json [human]
  --color WHEN                   auto, always or never [auto]
";

#[derive(Default)]
struct Request {
    files: Vec<String>,
    job: Job,
    wanted: Wanted,
    device: Option<String>,
    lists_devices: bool,
    settings: Settings,
    style: Style,
    options: Options,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Input(error.to_string())
    }
}

pub fn run(arguments: Arguments) -> Result {
    let request = Request::default().with(arguments.clone())?;
    if request.lists_devices {
        let adapters = Vulkan::load(request.settings)?.adapters()?;
        return io::print(
            adapters.iter().enumerate().map(|(index, it)| format!("{index}: {it}\n")).collect::<String>(),
        );
    }
    if request.files.is_empty() {
        return Err(Failure::Usage("there is no file to run".into()));
    }
    request.wanted.files().try_for_each(|path| io::refuse_to_overwrite(path, &request.files))?;
    let texts = request.files.iter().map(|path| io::read(path)).collect::<Result<Vec<_>>>()?;
    let device = Vulkan::load(request.settings)?.pick(request.device.as_deref())?.open()?;

    // The device gives the defaults that the compiler's flags change, so the command line is read again.
    let mut options = Options::default();
    options.vulkan = device.adapter().options();
    options.vulkan.distinct_arguments = !request.job.shares_buffers();
    options.opencl.argument_layouts = true;
    let request = Request { options, ..Request::default() }.with(arguments)?;

    let sources: Vec<_> =
        request.files.iter().zip(&texts).map(|(path, text)| Source::new(io::display_name(path), text)).collect();
    let outcome = request.launch(&device, &sources, &request.options);
    let shown = outcome.and_then(|outcome| request.wanted.deliver(&outcome, &device));
    check_messages(&device).and(shown)
}

fn check_messages(device: &Device) -> Result {
    match device.vulkan().take_messages() {
        messages if messages.is_empty() => Ok(()),
        messages => Err(Failure::Input(format!("the validation layer says:\n{}", messages.join("\n")))),
    }
}

impl Request {
    fn with(mut self, mut arguments: Arguments) -> Result<Self> {
        while let Some(argument) = arguments.next_with_joined(&["-o", "-x"])? {
            match argument {
                Argument::Operand(word) if self.is_file(&word) => self.files.push(word),
                Argument::Operand(word) => self.job.add_word(&word),
                Argument::Flag(flag) => self.apply_flag(&flag, &mut arguments)?,
            }
        }
        Ok(self)
    }

    /// The first word is a file. A later one is an entry point if it is a name, and an argument if it starts with one.
    fn is_file(&self, word: &str) -> bool {
        let is_name = |text: &str| !text.is_empty() && !text.contains(['/', '\\']);
        match word.split_once('=') {
            Some((name, _)) => !is_name(name) || (self.files.is_empty() && Path::new(word).is_file()),
            None => self.files.is_empty() || !is_name(word) || word.contains('.'),
        }
    }

    fn apply_flag(&mut self, flag: &str, arguments: &mut Arguments) -> Result {
        match flag {
            "--devices" => self.lists_devices = true,
            "--device" => self.device = Some(arguments.value()?),
            "--validate" => self.settings.validation = true,
            _ if Job::OPTIONS.contains(&flag) => {
                self.job.set_option(flag, &arguments.value()?).map_err(|error| Failure::Usage(error.to_string()))?;
            }
            _ if self.wanted.apply_flag(flag, arguments)? || self.style.apply_flag(flag, arguments)? => {}
            _ => self.options.apply_flag(flag, arguments)?,
        }
        Ok(())
    }

    fn launch(&self, device: &Device, sources: &[Source], options: &Options) -> Result<Outcome> {
        match self.job.run(&self.programs(device, sources, options)?) {
            // Only a range that needs it pays for reading its ids' origin from push constants.
            Err(Error::TooManyGroups(_)) if options.opencl.non_uniform_ranges.is_none() => {
                let mut options = options.clone();
                (options.opencl.non_uniform_ranges, options.warnings.silent) = (Some(true), true);
                self.launch(device, sources, &options)
            }
            outcome => Ok(outcome?),
        }
    }

    /// A program for each shader and each finished module, and one for all the OpenCL C together.
    fn programs(&self, device: &Device, sources: &[Source], options: &Options) -> Result<Vec<Program>> {
        let (mut modules, mut linked) = (Vec::new(), Vec::new());
        for &source in sources {
            let is_module = [".spv", ".spvasm"].iter().any(|extension| source.name.ends_with(extension));
            if is_module || spirv::is_assembly(source.text) || source.text.starts_with(&spirv::MAGIC.to_le_bytes()) {
                modules.push(self.reported(tephrite::read_module(source))?);
            } else if options.language_of(source.name) == Ok(Language::OpenCl) {
                linked.push(source);
            } else {
                modules.push(self.compile(&[source], options)?);
            }
        }
        if !linked.is_empty() {
            modules.push(self.compile(&linked, options)?);
        }
        let programs = modules.iter().map(|words| Program::new(device, words)).collect::<tephrite_run::Result<_>>()?;
        // A driver may not survive a module that the layer objects to.
        check_messages(device).map(|()| programs)
    }

    fn compile(&self, sources: &[Source], options: &Options) -> Result<Vec<u32>> {
        let output = self.reported(Compiler::new(options).files(&FileSystem).compile(sources))?;
        io::print_error(&self.style.render(&output.warnings));
        Ok(output.code)
    }

    fn reported<T>(&self, result: std::result::Result<T, tephrite::Error>) -> Result<T> {
        result
            .inspect_err(|error| io::print_error(&self.style.render(&error.reports)))
            .map_err(|_| Failure::Reported(1))
    }
}
