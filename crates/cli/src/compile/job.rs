//! One compilation: from input files to one output file.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::time::Instant;

use tephrite::spirv::{self, Disassembly, DisassemblyOptions};
use tephrite::{Compiler, Error, FileSystem, Language, Options, Output, Report, Source};

use super::Dependencies;
use crate::module::translate::Translation;
use crate::reports::Style;
use crate::{Failure, Result, io};

/// The kind of an output.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Emit {
    #[default]
    Binary,
    Assembly,
    CommentedAssembly,
    Header,
    Rust,
    Object,
    Preprocessed,
    /// clspv's `c`: decimal words in braces.
    DecimalList,
    /// glslc's `c` and `num`.
    HexadecimalList {
        braces: bool,
    },
    /// Another shading language, by its extension.
    Translation(&'static str),
}

impl Emit {
    pub const NAMES: &[(&str, Self)] = &[
        ("spv", Self::Binary),
        ("asm", Self::Assembly),
        ("header", Self::Header),
        ("rust", Self::Rust),
        ("object", Self::Object),
        ("preprocessed", Self::Preprocessed),
    ];

    fn extension(self) -> &'static str {
        match self {
            Self::Binary | Self::DecimalList | Self::HexadecimalList { .. } => "spv",
            Self::Assembly | Self::CommentedAssembly => "spvasm",
            Self::Header => "h",
            Self::Rust => "rs",
            Self::Object => "o",
            Self::Preprocessed => "i",
            Self::Translation(language) => language,
        }
    }

    /// The kind that a file's extension stands for.
    pub fn of_file(path: &str) -> Option<Self> {
        let extension = Path::new(path).extension()?;
        Self::NAMES.iter().map(|name| name.1).find(|emit| extension == emit.extension())
    }

    /// The output's name when none is given. A shader keeps its stage in it, since stages often share a name.
    pub fn output_for(self, input: &str) -> String {
        if input == "-" || self == Self::Preprocessed {
            return "-".into();
        }
        let keeps_extension = Language::of_file(input) == Ok(Language::Glsl) && !input.ends_with(".glsl");
        let stem = if keeps_extension { Path::new(input).file_name() } else { Path::new(input).file_stem() };
        format!("{}.{}", stem.unwrap_or_default().display(), self.extension())
    }
}

#[derive(Clone, Default)]
pub struct Job {
    pub inputs: Vec<String>,
    pub output: String,
    pub emit: Emit,
    pub options: Options,
    pub dependencies: Dependencies,
    pub style: Style,
    pub translation: Translation,
    /// What the names in a header start with.
    pub name: Option<String>,
    pub shows_times: bool,
    pub dumped_stages: Vec<&'static str>,
}

impl Job {
    /// Does the job. Returns what it has for standard error, and whether it succeeded.
    pub fn run(&self) -> (String, bool) {
        let log = RefCell::new(String::new());
        let result = self.try_run(&log);
        let mut log = log.into_inner();
        if let Err(Failure::Input(message) | Failure::Usage(message)) = &result {
            log += &self.style.render(&[Report::error(message)]);
        }
        (log, matches!(result, Ok(()) | Err(Failure::Reported(0))))
    }

    fn try_run(&self, log: &RefCell<String>) -> Result {
        let since = Cell::new(self.shows_times.then(Instant::now));
        let finished = |stage: &str, ir: &dyn Display| {
            if let Some(start) = since.get() {
                *log.borrow_mut() += &format!("{stage:>10} {:9.3} ms\n", start.elapsed().as_secs_f64() * 1e3);
            }
            if stage != "write" && self.dumped_stages.iter().any(|&dumped| dumped == stage || dumped == "all") {
                *log.borrow_mut() += &format!("; after {stage}\n{ir}\n");
            }
            since.set(self.shows_times.then(Instant::now));
        };
        let texts = self.inputs.iter().map(|path| io::read(path)).collect::<Result<Vec<_>>>()?;
        let sources: Vec<_> =
            self.inputs.iter().zip(&texts).map(|(path, text)| Source::new(io::display_name(path), text)).collect();
        let compiler = Compiler::new(&self.options).files(&FileSystem).on_stage(&finished).has_large_stack(cfg!(unix));
        let result = self.produce(compiler, &sources);
        *log.borrow_mut() +=
            &self.style.render(result.as_ref().map_or_else(|error| &error.reports, |output| &output.warnings));
        let mut output = result.map_err(|_| Failure::Reported(1))?;
        if let (Emit::Translation(language), false) = (self.emit, self.dependencies.replaces_output) {
            output.code = self.translation.run(language, &output.code)?;
        }
        self.dependencies.write(&self.output, &self.inputs, &output.includes)?;
        if !self.dependencies.replaces_output {
            io::write(&self.output, output.code)?;
        }
        finished("write", &"");
        Ok(())
    }

    fn produce(&self, compiler: Compiler, sources: &[Source]) -> std::result::Result<Output<Vec<u8>>, Error> {
        if self.emit == Emit::Preprocessed || self.dependencies.replaces_output {
            let mut all = compiler.preprocess(sources[0])?;
            for &source in &sources[1..] {
                let output = compiler.preprocess(source)?;
                all.code.extend(output.code);
                all.warnings.extend(output.warnings);
                all.includes.extend(output.includes);
            }
            return Ok(all);
        }
        if self.emit == Emit::Object {
            return compiler.object(sources);
        }
        let output = compiler.compile(sources)?;
        let bytes = self.encode(&output, sources).map_err(|error| error.to_string())?;
        Ok(output.map(|_| bytes))
    }

    fn encode(
        &self,
        output: &Output<Vec<u32>>,
        sources: &[Source],
    ) -> std::result::Result<Vec<u8>, spirv::BinaryError> {
        let words = &output.code;
        let mut files = BTreeMap::new();
        let mut source_line = |file: &str, line: u32| {
            let lines = files.entry(file.to_owned()).or_insert_with(|| lines_of(file, sources));
            lines.get(line.checked_sub(1)? as usize).cloned()
        };
        let disassembly = || Disassembly::new(words, &DisassemblyOptions::default());
        Ok(match self.emit {
            Emit::Assembly => disassembly()?.into_bytes(),
            Emit::CommentedAssembly => disassembly()?.with_source_lines(&mut source_line).into_bytes(),
            Emit::Header => output.c_header(&self.header_name())?.into(),
            Emit::Rust => output.rust_module()?.into(),
            Emit::DecimalList => tephrite::embed::decimal_list(words).into(),
            Emit::HexadecimalList { braces } => {
                let row = |row: &[u32]| row.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(",");
                let list = words.chunks(4).map(row).collect::<Vec<_>>().join(",\n");
                if braces { format!("{{{list}}}\n") } else { list + "\n" }.into()
            }
            _ => spirv::to_bytes(words),
        })
    }

    fn header_name(&self) -> String {
        let path = [&self.output, &self.inputs[0]].into_iter().find(|&path| path != "-").map_or("module", |path| path);
        self.name.clone().unwrap_or_else(|| Path::new(path).file_stem().unwrap_or_default().display().to_string())
    }
}

/// The lines of a source or of a file that one includes. A name that `#line` made up has none.
fn lines_of(file: &str, sources: &[Source]) -> Vec<String> {
    let source = sources.iter().find(|source| source.name == file);
    let bytes = source.map_or_else(|| io::read(file).unwrap_or_default(), |source| source.text.to_vec());
    String::from_utf8_lossy(&spirv::decode_text(&bytes)).lines().map(String::from).collect()
}
