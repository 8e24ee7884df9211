//! Developer commands, run as `cargo xtask COMMAND`. Each is one module and one row of [`COMMANDS`].

mod assembly;
mod bench;
mod fuzz;
mod glsl;
mod grammar;
mod hot_functions;
mod install_c;
mod manifest;
mod measure;
mod mutants;
mod outcome;

use std::path::Path;
use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Command {
    name: &'static str,
    arguments: &'static str,
    purpose: &'static str,
    run: fn(&[String]) -> Result,
}

const COMMANDS: &[Command] = &[
    Command {
        name: "bench",
        arguments: "TEPHRITE MANIFEST SOURCES [--only=TEXT] [--every=N] [--runs=N] [--batch]",
        purpose: "Time the compiler beside clspv or glslc on a manifest's programs, or with --batch on one core and two",
        run: bench::run,
    },
    Command {
        name: "hot-functions",
        arguments: "TEPHRITE SOURCES MANIFEST...",
        purpose: "Rewrite the list of functions that the linker places together, from a release build under Valgrind",
        run: hot_functions::run,
    },
    Command {
        name: "assembly-bench",
        arguments: "TEPHRITE MODULE",
        purpose: "Time asm and dis beside SPIRV-Tools, on 1 MB and 50 MB of text made from a module's functions",
        run: assembly::bench,
    },
    Command {
        name: "assembly-compare",
        arguments: "TEPHRITE MODULE...",
        purpose: "Check that asm and dis give the output of SPIRV-Tools for .spv and .spvasm files",
        run: assembly::compare,
    },
    Command {
        name: "compare",
        arguments: "generated|csmith FIRST_SEED COUNT [--every-build] [--jobs=N]",
        purpose: "Run random programs on both drivers and compare their results with clang's",
        run: |arguments| delegate("tephrite-testing", "compare", arguments),
    },
    Command {
        name: "reduce",
        arguments: "generated|csmith SEED",
        purpose: "Shrink a random program that fails to a small test",
        run: |arguments| delegate("tephrite-testing", "reduce", arguments),
    },
    Command {
        name: "mutants",
        arguments: "TEPHRITE MANIFEST SOURCES COUNT [SEED]",
        purpose: "Change single tokens of real programs, and compare our verdicts with clang's or glslc's",
        run: mutants::run,
    },
    Command {
        name: "fuzz",
        arguments: "opencl|glsl|preprocessor|assembly|binary|object|arguments SECONDS [LIBFUZZER_FLAG...]",
        purpose: "Fuzz a reader, guided by coverage, and validate the modules of the inputs that are kept",
        run: fuzz::run,
    },
    Command {
        name: "glsl-compare",
        arguments: "TEPHRITE MANIFEST SOURCES [NAME...]",
        purpose: "Check that shaders give valid modules with glslc's interface, and count their instructions",
        run: glsl::compare,
    },
    Command {
        name: "glsl-verdicts",
        arguments: "TEPHRITE FOLDER [FLAG...]",
        purpose: "Check that we refuse the shaders of a folder that glslc refuses, and compile the rest",
        run: glsl::verdicts,
    },
    Command {
        name: "glsl-naga",
        arguments: "TEPHRITE MANIFEST SOURCES [NAME...]",
        purpose: "Time GLSL compiles beside naga's, as library calls",
        run: glsl::naga,
    },
    Command {
        name: "glsl-run",
        arguments: "MANIFEST SOURCES [NAME...] | generated FIRST_SEED COUNT",
        purpose: "Run compute and fragment shaders on lavapipe, and compare the results with those of glslc's modules",
        run: glsl::run,
    },
    Command {
        name: "glsl-time",
        arguments: "MANIFEST SOURCES [NAME...]",
        purpose: "Time compute and fragment shaders on lavapipe, beside the modules of glslc -O",
        run: glsl::time,
    },
    Command {
        name: "install-c",
        arguments: "PREFIX [--profile PROFILE]",
        purpose: "Build and install the C libraries, their header, and their pkg-config and CMake files",
        run: install_c::run,
    },
    Command {
        name: "grammar",
        arguments: "DIRECTORY [--check]",
        purpose: "Generate the SPIR-V tables from the JSON grammars of SPIRV-Headers (include/spirv/unified1)",
        run: grammar::run,
    },
    Command {
        name: "accuracy",
        arguments: "[--samples COUNT] [--device NAME] [--flags TEXT] [TYPE...] [relaxed] [FUNCTION...]",
        purpose: "Measure the math functions on every Vulkan device; with no arguments, rewrite docs/accuracy.md",
        run: |arguments| delegate("tephrite-numerics", "accuracy", arguments),
    },
    Command {
        name: "kernels",
        arguments: "math|suite|corpus SOURCES [--relaxed] [--check] [--device NAME] [KERNEL...]",
        purpose: "Time the generated code, and the driver's compilation of it, beside clspv's; or its bounds checks",
        run: |arguments| delegate("tephrite-kernel-bench", "kernels", arguments),
    },
    Command {
        name: "radv",
        arguments: "TEPHRITE MANIFEST SOURCES FOLDER [EVERY]",
        purpose: "Count the AMD instructions, registers and spills of a manifest's kernels, beside clspv's",
        run: bench::radv,
    },
    Command {
        name: "coefficients",
        arguments: "",
        purpose: "Derive the constants and polynomials of the math library",
        run: |arguments| delegate("tephrite-numerics", "coefficients", arguments),
    },
];

/// Runs a command of another package, so that only those who use it build its dependencies.
fn delegate(package: &str, command: &str, arguments: &[String]) -> Result {
    delegate_with(&mut std::process::Command::new(env!("CARGO")), package, command, arguments)
}

fn delegate_with(cargo: &mut std::process::Command, package: &str, command: &str, arguments: &[String]) -> Result {
    cargo.args(["run", "--quiet", "--package", package, "--manifest-path"]).arg(workspace().join("Cargo.toml"));
    if cargo.args(["--", command]).args(arguments).status()?.success() {
        Ok(())
    } else {
        Err(format!("`{command}` failed").into())
    }
}

/// The root of the workspace.
fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask lies two levels below the root")
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some(command) = COMMANDS.iter().find(|command| arguments.first().is_some_and(|name| name == command.name))
    else {
        eprintln!("Usage: cargo xtask COMMAND\n");
        for command in COMMANDS {
            eprintln!("  {} {}\n      {}", command.name, command.arguments, command.purpose);
        }
        return ExitCode::from(2);
    };
    match (command.run)(&arguments[1..]) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
