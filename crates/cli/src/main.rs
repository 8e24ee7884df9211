//! The `tephrite` command. Each subcommand is one module and one row of [`COMMANDS`].

#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

mod clspv;
mod compile;
mod completions;
mod failure;
mod glslc;
mod io;
mod module;
mod reports;
mod run;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod startup;

use std::path::Path;

use failure::{Failure, Result};
use tephrite::flags::Arguments;

struct Command {
    name: &'static str,
    /// The program that this command stands in for, when the binary has its name.
    stands_in_for: Option<&'static str>,
    summary: &'static str,
    /// The parts of its `--help`. Shell completions take their flags from the lines that start with one.
    help: &'static [&'static str],
    run: fn(Arguments) -> Result,
}

const COMMANDS: &[Command] = &[
    Command {
        name: "compile",
        stands_in_for: None,
        summary: "Compile OpenCL C or GLSL to SPIR-V",
        help: &[compile::HELP, module::translate::FLAGS_HELP, tephrite::flags::HELP],
        run: compile::run,
    },
    Command {
        name: "run",
        stands_in_for: None,
        summary: "Compile, and launch on a Vulkan device",
        help: &[run::HELP, tephrite::flags::HELP],
        run: run::run,
    },
    Command {
        name: "asm",
        stands_in_for: Some("spirv-as"),
        summary: "Assemble SPIR-V text",
        help: &[module::asm::HELP],
        run: module::asm::run,
    },
    Command {
        name: "dis",
        stands_in_for: Some("spirv-dis"),
        summary: "Disassemble a SPIR-V module",
        help: &[module::dis::HELP],
        run: module::dis::run,
    },
    Command {
        name: "reflect",
        stands_in_for: None,
        summary: "Print the interface of a SPIR-V module",
        help: &[module::reflect::HELP],
        run: module::reflect::run,
    },
    Command {
        name: "translate",
        stands_in_for: None,
        summary: "Translate SPIR-V to WGSL, Metal, HLSL or GLSL",
        help: &[module::translate::HELP, module::translate::FLAGS_HELP],
        run: module::translate::run,
    },
    Command {
        name: "glslc",
        stands_in_for: Some("glslc"),
        summary: "Compile GLSL with glslc's flags",
        help: &[glslc::HELP],
        run: glslc::run,
    },
    Command {
        name: "clspv",
        stands_in_for: Some("clspv"),
        summary: "Compile OpenCL C with clspv's flags and host interface",
        help: &[clspv::HELP],
        run: clspv::run,
    },
    Command {
        name: "clspv-reflection",
        stands_in_for: Some("clspv-reflection"),
        summary: "Print a descriptor map, as clspv-reflection does",
        help: &[module::reflect::DESCRIPTOR_MAP_HELP],
        run: module::reflect::run_descriptor_map,
    },
    Command {
        name: "completions",
        stands_in_for: None,
        summary: "Print completions for a shell",
        help: &[completions::HELP],
        run: completions::run,
    },
];

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() -> std::process::ExitCode {
    exit_status().into()
}

/// Does what the command line says.
fn exit_status() -> u8 {
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    let words = words.map(|word| word.into_string().map_err(|word| Failure::Usage(format!("{word:?} is not UTF-8"))));
    match words.collect::<Result<_>>() {
        Ok(words) => dispatch(Path::new(&program).file_stem().and_then(|name| name.to_str()), words),
        Err(failure) => failure.report(None),
    }
}

fn dispatch(program: Option<&str>, mut words: Vec<String>) -> u8 {
    let mut command = COMMANDS.iter().find(|command| program.is_some() && command.stands_in_for == program);
    if command.is_none() {
        if matches!(&words[..], [help, _] if help == "help") {
            words = vec![words.remove(1), "--help".into()];
        }
        command = COMMANDS.iter().find(|command| words.first().is_some_and(|name| name == command.name));
        words.drain(..usize::from(command.is_some()));
    }
    let has = |flags: &[&str]| words.iter().take_while(|word| *word != "--").any(|word| flags.contains(&word.as_str()));
    let result = match command {
        _ if has(&["--version", "-version", "-V"]) => io::print(concat!("tephrite ", env!("CARGO_PKG_VERSION"), "\n")),
        Some(command) if has(&["--help", "-help", "-h"]) => io::print(command.help.join("\n")),
        Some(command) => io::expand_response_files(words).and_then(|words| (command.run)(Arguments::new(words))),
        None => match words.first().map(String::as_str) {
            Some("--help" | "-h" | "help") => io::print(overview()),
            Some(word) => Err(Failure::Usage(format!("unknown command `{word}`"))),
            None => {
                io::print_error(&overview());
                Err(Failure::Reported(2))
            }
        },
    };
    result.map_or_else(|failure| failure.report(command), |()| 0)
}

fn overview() -> String {
    let rows: String = COMMANDS.iter().map(|command| format!("  {:<18}{}\n", command.name, command.summary)).collect();
    format!(
        "tephrite compiles OpenCL C and GLSL to SPIR-V for Vulkan.\n\nUsage: tephrite COMMAND [ARGUMENTS]\n\n{rows}\n\
         `tephrite COMMAND --help` describes one. `@FILE` stands for the words in a file.\n\
         Exit status: 0 done, 1 bad input, 2 bad usage.\n"
    )
}
