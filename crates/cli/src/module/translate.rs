//! `tephrite translate`. The work is done by the program `tephrite-translate` beside this one, so that the other
//! commands do not pay for loading naga, SPIRV-Cross and the C++ library.

#[cfg(not(bare_start))]
use std::env::current_exe as own_path;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use tephrite::flags::Arguments;
use tephrite::spirv;

use super::Paths;
#[cfg(bare_start)]
use crate::startup::bare::own_path;
use crate::{Failure, Result, io};

pub const HELP: &str = "\
Translate a SPIR-V module to WGSL, Metal, HLSL or GLSL.

Usage: tephrite translate [FILE] -o OUT [OPTIONS]

FILE is a SPIR-V binary or assembly. Without it, or with `-`, it reads standard input.

  -o FILE                        The output; .wgsl, .metal, .hlsl or .glsl chooses the language
";

/// The flags that `compile` shares.
pub const FLAGS_HELP: &str = "\
Translation:
  --to LANGUAGE                  wgsl, metal, hlsl or glsl [by the output's extension]
  --entry NAME                   The one entry point to translate; only WGSL can hold several
  --local X,Y,Z                  The work-group size, where the source requires none [1,1,1]
  --spec NAME=VALUE              A new default for a specialization constant, by name or number
  --image-format FORMAT          For WGSL, the format of storage images that have none [Rgba32f]
";

const LANGUAGES: [&str; 4] = ["wgsl", "metal", "hlsl", "glsl"];

#[derive(Clone, Default)]
pub struct Translation {
    language: Option<&'static str>,
    /// The other flags with their values, to be passed on.
    words: Vec<String>,
}

impl Translation {
    /// Applies one of the flags of [`FLAGS_HELP`], and tells whether `flag` was one.
    pub fn apply_flag(&mut self, flag: &str, arguments: &mut Arguments) -> Result<bool> {
        match flag {
            "--to" => self.language = Some(arguments.choice(&LANGUAGES.map(|name| (name, name)))?),
            "--entry" | "--local" | "--spec" | "--image-format" => self.words.extend([flag.into(), arguments.value()?]),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The language that the flags or the name of the output ask for.
    pub fn language(&self, output: &str) -> Result<Option<&'static str>> {
        let by_extension = LANGUAGES.into_iter().find(|&name| Path::new(output).extension() == Some(name.as_ref()));
        match (self.language.or(by_extension), self.words.first()) {
            (None, Some(flag)) => Err(Failure::Usage(format!("`{flag}` needs `--to`, or an output such as `a.wgsl`"))),
            (language, _) => Ok(language),
        }
    }

    pub fn run(&self, language: &str, binary: &[u8]) -> Result<Vec<u8>> {
        let name = format!("tephrite-translate{}", std::env::consts::EXE_SUFFIX);
        let attempt = || {
            let mut command = Command::new(own_path()?.canonicalize()?.with_file_name(&name));
            command.arg(language).args(&self.words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut child = command.spawn()?;
            // If it ends before it has read the module, its status tells why.
            _ = child.stdin.take().map(|mut input| input.write_all(binary));
            child.wait_with_output()
        };
        let output = attempt().map_err(|error| {
            Failure::Input(format!(
                "cannot run `{name}`, which the cargo feature `translate` installs beside tephrite: {error}"
            ))
        })?;
        let message = String::from_utf8_lossy(output.stderr.trim_ascii_end()).into_owned();
        match output.status.code() {
            Some(0) => Ok(output.stdout),
            Some(1) => Err(Failure::Input(message)),
            Some(2) => Err(Failure::Usage(message)),
            _ => Err(Failure::Input(format!("the translator failed ({}); is the module valid?", output.status))),
        }
    }
}

pub fn run(arguments: Arguments) -> Result {
    let mut translation = Translation::default();
    let paths = Paths::parse(arguments, &mut |flag, arguments| translation.apply_flag(flag, arguments))?;
    let Some(language) = translation.language(paths.output_or_stdout())? else {
        return Err(Failure::Usage("name an output that ends in .wgsl, .metal, .hlsl or .glsl, or give `--to`".into()));
    };
    io::write(paths.output_or_stdout(), translation.run(language, &spirv::to_bytes(&paths.read_module()?))?)
}
