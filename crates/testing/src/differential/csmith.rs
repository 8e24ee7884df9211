//! csmith's programs as kernels. In OpenCL C 2.0 their globals are program-scope variables and their pointers generic.

use std::path::Path;
use std::process::Command;

use super::{Parameter, Passing, Sample};
use crate::tools::output_of;

const PRELUDE: &str = include_str!("csmith_prelude.h");

/// OpenCL C has no bit-fields, and a comma would hide from `translate` that two addresses are compared. The limits
/// keep a program small enough for a driver to compile quickly.
const OPTIONS: &str = "--no-bitfields --no-comma-operators --no-argc --concise --max-funcs 3 --max-block-depth 3 \
                       --max-block-size 3 --max-expr-complexity 5 --max-array-dim 2 --max-array-len-per-dim 4";

/// `folder` receives a file that csmith keeps its settings in.
pub(super) fn generate(seed: u64, folder: &Path) -> Result<Sample, String> {
    let mut csmith = Command::new("csmith");
    csmith.current_dir(folder).args(OPTIONS.split_whitespace()).args(["--seed", &seed.to_string()]);
    let text = String::from_utf8_lossy(&output_of(&mut csmith, &[])?).into_owned();

    let kernel = format!("test_{seed}");
    let mut source = PRELUDE.to_owned();
    let unwanted =
        ["#include", "static long __undefined", "platform_main_begin", "crc32_gentab", "int print_hash_value"];
    for line in text.lines() {
        let code = line.trim_start();
        source += &match code {
            "" | "return 0;" if !line.starts_with("     ") && source.contains(&kernel) => continue,
            _ if code.starts_with("if (print_hash_value)") || unwanted.iter().any(|it| code.starts_with(it)) => {
                continue;
            }
            _ if code.starts_with("int main") => format!("kernel void {kernel}(global uint *result)"),
            "{" if source.ends_with("*result)\n") => "{\n    uint hash = 0;".to_owned(),
            _ if code.starts_with("platform_main_end") => "    *result = hash;".to_owned(),
            _ => translate(line, seed),
        };
        source.push('\n');
    }
    let (name, type_name) = ("result".to_owned(), "global uint *".to_owned());
    let result = Parameter { name, type_name, passing: Passing::Global, bytes: vec![0; 4], significant: vec![true; 4] };
    Ok(Sample {
        source,
        flags: "-cl-std=CL2.0".to_owned(),
        needs_features: false,
        kernel,
        work_items: 1,
        parameters: vec![result],
    })
}

/// Makes the names outside functions unique to the seed, and drops the second `L` of literals: `long` has 64 bits.
fn translate(line: &str, seed: u64) -> String {
    let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let is_global = |word: &str| {
        let numbered = |prefix| word.strip_prefix(prefix).is_some_and(|number: &str| number.parse::<u32>().is_ok());
        ["g_", "func_", "S", "U"].into_iter().any(numbered)
    };
    let rewrite = |piece: &str| match piece.split_at(piece.trim_end_matches(|it| !is_word(it)).len()) {
        (word, rest) if is_global(word) => format!("{word}_{seed}{rest}"),
        (word, rest) if word.starts_with(|it: char| it.is_ascii_digit()) => word.replace("LL", "L") + rest,
        _ => piece.to_owned(),
    };
    let line: String = line.split_inclusive(|it| !is_word(it)).map(rewrite).collect();
    // Addresses in different spaces can be compared only if one of them is generic.
    line.replace(" == &", " == (const volatile void *)&").replace(" != &", " != (const volatile void *)&")
}
