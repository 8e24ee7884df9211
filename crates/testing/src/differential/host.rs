//! The independent answer: clang compiles the programs for this machine, with traps on undefined behaviour.

use std::path::Path;
use std::process::Command;

use super::{Passing, Sample, write};
use crate::tools::output_of;

const PRELUDE: &str = include_str!("host_prelude.h");
const MAIN: &str = include_str!("host_main.c");

/// For each sample, the bytes of its arguments afterwards, or `None` if it ran too long or is csmith's and trapped.
pub(super) fn run(samples: &[Sample], folder: &Path) -> Result<Vec<Option<Vec<Vec<u8>>>>, String> {
    let mut programs = PRELUDE.to_owned() + &conversions();
    let (mut cases, mut input) = (String::new(), Vec::new());
    for (index, sample) in samples.iter().enumerate() {
        programs += &sample.source;
        let arguments: Vec<_> = (sample.parameters.iter().enumerate())
            .map(|(position, parameter)| match parameter.passing {
                Passing::Value => format!("*(global {} *)arguments[{position}]", parameter.type_name),
                Passing::Same(other) => format!("({})arguments[{other}]", parameter.type_name),
                _ => format!("({})(uintptr_t)arguments[{position}]", parameter.type_name),
            })
            .collect();
        cases += &format!("    case {index}: {}({}); break;\n", sample.kernel, arguments.join(", "));
        input.extend([sample.work_items, sample.parameters.len()].map(|it| (it as u32).to_ne_bytes()).as_flattened());
        for parameter in &sample.parameters {
            input.extend((parameter.bytes.len() as u32).to_ne_bytes());
            input.extend(&parameter.bytes);
        }
    }
    programs +=
        &format!("void run_program(int program, global void **arguments) {{\n  switch (program) {{\n{cases}  }}\n}}\n");
    write(&folder.join("programs.cl"), &programs)?;
    write(&folder.join("main.c"), MAIN)?;

    let clang =
        |arguments: &str| output_of(Command::new("clang").current_dir(folder).args(arguments.split_whitespace()), &[]);
    clang(
        "-c programs.cl -cl-std=CL2.0 -cl-no-stdinc -O0 -fPIC -Wno-everything -Werror=return-type -fno-strict-aliasing \
         -fsanitize=undefined -fsanitize-trap=undefined",
    )?;
    clang("main.c programs.o -pthread -o programs")?;
    let output = output_of(&mut Command::new(folder.join("programs")), &input)?;

    let mut rest = &output[..];
    let mut take =
        |len: usize| rest.split_off(..len).map(<[u8]>::to_vec).ok_or("the host program's output is too short");
    let mut results_of = |sample: &Sample| {
        let ended = take(1)? == [1];
        let results = sample.parameters.iter().map(|it| take(it.bytes.len())).collect::<Result<_, _>>()?;
        Ok(ended.then_some(results))
    };
    samples.iter().map(&mut results_of).collect()
}

/// Defines `as_` and `convert_` for each type. The preprocessor cannot make macros in a loop.
fn conversions() -> String {
    let scalars = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
    let types =
        scalars.into_iter().flat_map(|scalar| ["", "2", "3", "4", "8", "16"].map(|lanes| format!("{scalar}{lanes}")));
    let define = |ty| {
        format!(
            "#define as_{ty}(v) __builtin_astype(v, {ty})\n#define convert_{ty}(v) __builtin_convertvector(v, {ty})\n"
        )
    };
    types.map(define).collect()
}
