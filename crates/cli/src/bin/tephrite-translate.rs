//! The program behind `tephrite translate`: a language and flags as arguments, a binary module on standard input,
//! text on standard output, and on failure a bare message on standard error.

use std::error::Error;
use std::io::{Read, Write};
use std::process::ExitCode;

use tephrite::flags::{Argument, Arguments, UsageError};
use tephrite::spirv::{self, grammar::Kind};
use tephrite_translate::{Language, Options};

fn parse(mut arguments: Arguments) -> Result<(Language, Options), UsageError> {
    let (mut language, mut options) = (None, Options::default());
    while let Some(argument) = arguments.next_argument()? {
        let flag = match argument {
            Argument::Operand(name) => {
                language = Language::from_extension(&name);
                continue;
            }
            Argument::Flag(flag) => flag,
        };
        match flag.as_str() {
            "--entry" => options.entry_point = Some(arguments.value()?),
            "--local" => options.workgroup_size = Some(arguments.value_as("one to three sizes, such as `8,8`", sizes)?),
            "--spec" => {
                let pair = |text: &str| text.split_once('=').map(|(name, value)| (name.into(), value.into()));
                options.constants.push(arguments.value_as("`NAME=VALUE`", pair)?);
            }
            "--image-format" => {
                let format = |name: &str| Some(Kind::ImageFormat.table().by_name(name)?.value());
                options.image_format = Some(arguments.value_as("a format of SPIR-V, such as `Rgba8`", format)?);
            }
            _ => return Err(arguments.unknown()),
        }
    }
    Ok((language.ok_or_else(|| UsageError("this program is run by `tephrite translate`".into()))?, options))
}

fn sizes(text: &str) -> Option<[u32; 3]> {
    let mut sizes = [1; 3];
    for (index, size) in text.split(',').enumerate() {
        *sizes.get_mut(index)? = size.parse().ok()?;
    }
    Some(sizes)
}

fn translate(language: Language, options: &Options) -> Result<(), Box<dyn Error>> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let text = tephrite_translate::translate(&spirv::from_bytes(&bytes)?, language, options)?;
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

fn main() -> ExitCode {
    // The library turns naga's panics into errors.
    std::panic::set_hook(Box::new(|_| {}));
    let (message, status) = match parse(Arguments::new(std::env::args().skip(1))) {
        Err(UsageError(message)) => (message, 2),
        Ok((language, options)) => match translate(language, &options) {
            Ok(()) => return ExitCode::SUCCESS,
            Err(error) => (error.to_string(), 1),
        },
    };
    _ = writeln!(std::io::stderr(), "{message}");
    status.into()
}
