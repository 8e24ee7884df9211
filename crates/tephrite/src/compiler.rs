//! The pipeline: sources through a front end and the back end to words, with the diagnostics of both.

use std::fmt::{self, Display};

use tephrite_ir::{Location, Module};
use tephrite_source::{Context, Files, NoFiles, Pos, Report, Sources, Unit, Warning};
use tephrite_vulkan::{Observer, Place};

use crate::embed::Structs;
use crate::{Language, Options, front_end};

const NO_KERNEL: Warning = Warning::on("no-kernel");
const UNCHECKED: Warning = Warning::on("unchecked");

/// The stack that is enough for source that is nested up to the limits.
///
/// With the cargo feature `stack-growth`, a compilation on a thread that has less moves to a stack of its own.
pub const STACK_BYTES: usize = if cfg!(debug_assertions) { 8 << 20 } else { 3 << 19 };

/// An input.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Its path: for messages, for includes beside it, and to tell its language.
    pub name: &'a str,
    /// UTF-8, Latin-1, or UTF-16 with a byte-order mark; or the bytes of an object.
    pub text: &'a [u8],
}

impl<'a> Source<'a> {
    /// A source from a string or from bytes.
    pub fn new(name: &'a str, text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, text: text.as_ref() }
    }
}

/// What a compilation that succeeded gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output<T> {
    /// The words of a module, or the bytes of an object or of preprocessed text.
    pub code: T,
    /// In the order that they were found.
    pub warnings: Vec<Report>,
    /// The paths of the files that were included, once each.
    pub includes: Vec<String>,
    pub(crate) structs: Structs,
}

impl<T> Output<T> {
    fn new(code: T) -> Self {
        Self { code, warnings: Vec::new(), includes: Vec::new(), structs: Structs::default() }
    }

    /// The same output with its code converted.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Output<U> {
        Output { code: convert(self.code), warnings: self.warnings, includes: self.includes, structs: self.structs }
    }
}

/// Why a compilation failed. It prints as all its reports.
#[derive(Clone)]
#[non_exhaustive]
pub struct Error {
    /// At least one error, and any warnings, in the order that they were found.
    pub reports: Vec<Report>,
    /// The paths of the files that were included, once each.
    pub includes: Vec<String>,
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self { reports: vec![Report::error(message)], includes: Vec::new() }
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.reports.iter().map(Report::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` show something readable.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{self}")
    }
}

impl std::error::Error for Error {}

type StageHook<'a> = &'a dyn Fn(&'static str, &dyn Display);

/// Options, with a way to read included files.
///
/// ```
/// # #[cfg(feature = "opencl")] {
/// use tephrite::{Compiler, Options, Source};
///
/// let headers = |path: &str| (path == "gain.h").then(|| b"#define GAIN 2".to_vec());
/// let source = Source::new("k.cl", "#include \"gain.h\"\nkernel void k(global int *v) { *v = GAIN; }");
/// let output = Compiler::new(&Options::default()).files(&headers).compile(&[source])?;
/// assert_eq!(output.includes, ["gain.h"]);
/// # }
/// # Ok::<(), tephrite::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    pub(crate) options: &'a Options,
    files: &'a dyn Files,
    on_stage: StageHook<'a>,
    has_large_stack: bool,
}

impl<'a> Compiler<'a> {
    /// A compiler that finds no included files but its own headers.
    pub fn new(options: &'a Options) -> Self {
        Self { options, files: &NoFiles, on_stage: &|_, _| {}, has_large_stack: false }
    }

    /// Reads included files through `files`: [`FileSystem`](crate::FileSystem), or a function from a path to its bytes.
    pub fn files(self, files: &'a dyn Files) -> Self {
        Self { files, ..self }
    }

    /// Calls `on_stage` with the IR after `front-end` and after each of [`STAGES`](crate::vulkan::STAGES).
    pub fn on_stage(self, on_stage: StageHook<'a>) -> Self {
        Self { on_stage, ..self }
    }

    /// Promises that the thread has [`STACK_BYTES`] of stack to spare, which saves asking the system.
    pub fn has_large_stack(self, has_large_stack: bool) -> Self {
        Self { has_large_stack, ..self }
    }

    /// The same compiler with other options.
    #[cfg(feature = "opencl")]
    pub(crate) fn with_options(self, options: &'a Options) -> Self {
        Self { options, ..self }
    }

    #[cfg(not(feature = "opencl"))]
    fn leniently<T>(&self, attempt: &dyn Fn(&Compiler) -> Result<Output<T>, Error>) -> Result<Output<T>, Error> {
        attempt(self)
    }

    /// Compiles a GLSL shader, or OpenCL C sources and objects, to one SPIR-V module.
    ///
    /// A lone `.spv` or `.spvasm` source gives its own words.
    pub fn compile(&self, sources: &[Source]) -> Result<Output<Vec<u32>>, Error> {
        if let &[source] = sources
            && (source.name.ends_with(".spv") || source.name.ends_with(".spvasm"))
        {
            return Ok(Output::new(crate::read_module(source)?));
        }
        self.leniently(&|compiler| compiler.compile_strictly(sources))
    }

    fn compile_strictly(&self, sources: &[Source]) -> Result<Output<Vec<u32>>, Error> {
        let language = self.common_language(sources)?;
        let mut context = self.context();
        if language == Language::Glsl && self.options.vulkan.check_bounds {
            context.diagnostics.warn(UNCHECKED, Pos::NONE, "`--check` finds nothing in GLSL, only in OpenCL C");
        }
        let units: Vec<_> = sources.iter().map(|&source| self.unit(source)).collect();
        let mut structs = Structs::default();
        let words = self.with_enough_stack(|| {
            let mut module = front_end::compile(language, &mut context, &units, self.options)?;
            structs = Structs::take_from(&mut module);
            self.back_end(&mut context, module)
        });
        Ok(Output { structs, ..conclude(&context, words)? })
    }

    /// The source's text after preprocessing, as `-E` gives it.
    pub fn preprocess(&self, source: Source) -> Result<Output<Vec<u8>>, Error> {
        let language = self.options.language_of(source.name)?;
        if source.text.starts_with(crate::OBJECT_MAGIC) {
            return Err(format!("`{}` is an object, so it cannot be preprocessed", source.name).into());
        }
        let mut context = self.context();
        let text =
            self.with_enough_stack(|| front_end::preprocess(language, &mut context, self.unit(source), self.options));
        conclude(&context, text)
    }

    pub(crate) fn common_language(&self, sources: &[Source]) -> Result<Language, String> {
        let (first, rest) = sources.split_first().ok_or("there is no source to compile")?;
        let language = self.options.language_of(first.name)?;
        for source in rest {
            if self.options.language_of(source.name)? != language {
                return Err(format!("`{}` and `{}` cannot be linked: their languages differ", first.name, source.name));
            }
        }
        Ok(language)
    }

    pub(crate) fn with_enough_stack<T>(&self, work: impl FnOnce() -> T) -> T {
        match self.has_large_stack {
            #[cfg(feature = "stack-growth")]
            false => stacker::maybe_grow(STACK_BYTES, 2 * STACK_BYTES, work),
            _ => work(),
        }
    }

    pub(crate) fn context(&self) -> Context {
        let mut context = Context::default();
        context.diagnostics.options = self.options.warnings.clone();
        context
    }

    pub(crate) fn unit<'s>(&self, source: Source<'s>) -> Unit<'s>
    where
        'a: 's,
    {
        Unit { name: source.name, text: source.text, options: &self.options.preprocessor, files: self.files }
    }

    fn builds_library(&self) -> bool {
        #[cfg(feature = "opencl")]
        return self.options.opencl.library;
        #[cfg(not(feature = "opencl"))]
        false
    }

    fn back_end(&self, context: &mut Context, mut module: Module) -> Option<Vec<u32>> {
        if context.diagnostics.has_errors() {
            return None;
        }
        (self.on_stage)("front-end", &module);
        if module.entry_points.is_empty() && !self.builds_library() {
            // OpenCL allows a program without kernels, and clvk's users may ask for `-Werror`.
            if !self.options.vulkan.clspv_layout {
                let warning =
                    context.diagnostics.warn(NO_KERNEL, Pos::NONE, "there is no kernel, so the module does nothing");
                warning.help("`-c` makes an object to link with kernels later");
            }
            return Some(idle_module());
        }
        let options = tephrite_vulkan::Options { target: self.options.target(), ..self.options.vulkan.clone() };
        let mut observer = Watcher { sources: &context.sources, on_stage: self.on_stage };
        let report = |error: tephrite_ir::Error| {
            let diagnostic = context.diagnostics.error(Pos(error.location.0), error.message);
            if let Some((location, message)) = error.related {
                diagnostic.note(Pos(location.0), message);
            }
        };
        tephrite_vulkan::compile(&mut module, &options, &mut observer).map_err(report).ok()
    }
}

/// A module for a program without kernels. Vulkan wants an entry point, so it has one that no reflection mentions.
fn idle_module() -> Vec<u32> {
    let text = r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %idle "no kernel"
        OpExecutionMode %idle LocalSize 1 1 1
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %idle = OpFunction %void None %signature
        %body = OpLabel
        OpReturn
        OpFunctionEnd"#;
    let mut words = tephrite_spirv::assemble(text, &Default::default()).expect("the text is valid");
    words[1] = tephrite_spirv::Version::V1_0.word();
    words
}

pub(crate) fn conclude<T>(context: &Context, code: Option<T>) -> Result<Output<T>, Error> {
    let (reports, includes) = (context.reports(), context.sources.included_files().map(String::from).collect());
    match code.filter(|_| !context.diagnostics.has_errors()) {
        Some(code) => Ok(Output { warnings: reports, includes, ..Output::new(code) }),
        None => Err(Error { reports, includes }),
    }
}

struct Watcher<'a> {
    sources: &'a Sources,
    on_stage: StageHook<'a>,
}

impl Observer for Watcher<'_> {
    fn place(&self, location: Location) -> Option<Place<'_>> {
        let place = self.sources.place(Pos(location.0)).filter(|_| !self.sources.is_built_in(Pos(location.0)))?;
        Some(Place { file: place.file, line: place.line, column: place.column })
    }

    fn text(&self, file: &str) -> Option<&[u8]> {
        self.sources.user_files().find(|&(name, _)| name == file).map(|(_, text)| text)
    }

    fn finished(&mut self, stage: &'static str, module: &Module) {
        (self.on_stage)(stage, module);
    }
}
