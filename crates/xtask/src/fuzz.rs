//! Fuzzes one reader with libFuzzer, guided by coverage. The target is in `fuzz/`, and needs a C++ compiler.
//!
//! The project's own tests are the seeds. The corpus and the findings are kept in `target/fuzz/READER`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, manifest, workspace};

const MAX_LENGTH: usize = 6000;

/// What cargo-fuzz passes, less the sanitizers that need a nightly compiler.
const INSTRUMENTATION: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table";

pub fn run(arguments: &[String]) -> Result {
    let [reader, seconds, flags @ ..] = arguments else { return Err("expected READER SECONDS".into()) };
    let extensions = match reader.as_str() {
        "opencl" | "preprocessor" | "object" | "arguments" => "cl",
        "glsl" => crate::glsl::STAGES,
        "assembly" | "binary" => "spvasm",
        _ => return Err(format!("there is no reader `{reader}`").into()),
    };
    let (fuzzer, folder) = (build()?, workspace().join("target/fuzz").join(reader));
    let corpus = folder.join("corpus");
    fs::create_dir_all(&corpus)?;
    let mut paths = Vec::new();
    for tests in ["crates", "examples", "tests"] {
        paths.extend(manifest::files_below(&workspace().join(tests), extensions)?);
    }
    paths.retain(|path| !path.starts_with(workspace().join("crates/opencl/library")));
    for path in paths {
        if let Some(seed) = seed(reader, &path)?.filter(|seed| seed.len() <= MAX_LENGTH) {
            fs::write(corpus.join(path.strip_prefix(workspace())?.to_string_lossy().replace(['/', '\\'], "-")), seed)?;
        }
    }
    let command = || {
        let mut command = Command::new(&fuzzer);
        command.current_dir(&folder).env("FUZZ_READER", reader).arg(&corpus);
        command.args([&format!("-max_len={MAX_LENGTH}"), "-timeout=10", "-rss_limit_mb=2048"]);
        command
    };
    // spirv-val is too slow for every input, so it sees those that reached new code.
    let is_clean = command().arg(format!("-max_total_time={seconds}")).args(flags).status()?.success()
        && command().arg("-runs=0").env("FUZZ_VALIDATE", "1").status()?.success();
    if is_clean { Ok(()) } else { Err(format!("the input that failed is in {}", folder.display()).into()) }
}

fn build() -> Result<PathBuf> {
    // Naming a target keeps the flags from build scripts.
    let host = Command::new("rustc").args(["--print", "host-tuple"]).output()?.stdout;
    let (host, folder) = (String::from_utf8(host)?.trim().to_owned(), workspace().join("target/fuzz"));
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace().join("fuzz")).env("RUSTFLAGS", INSTRUMENTATION);
    if !cargo.args(["build", "--target", &host, "--target-dir"]).arg(&folder).status()?.success() {
        return Err("the fuzzer did not build".into());
    }
    Ok(folder.join(host).join("debug/tephrite-fuzz"))
}

/// A test as an input of the fuzzer, which can include no files.
fn seed(reader: &str, path: &Path) -> Result<Option<Vec<u8>>> {
    let text = fs::read(path)?;
    Ok(match reader {
        "assembly" => Some(text),
        "binary" => tephrite_spirv::assemble(&text, &Default::default()).ok().map(|it| tephrite_spirv::to_bytes(&it)),
        "arguments" => {
            String::from_utf8_lossy(&text).lines().find_map(|line| line.strip_prefix("// run: ")).map(|words| {
                let header = "{'descr': '<u2', 'fortran_order': True, 'shape': (2, 2), }";
                [
                    words.as_bytes(),
                    b" float2=a.npy\n\x93NUMPY\x01\0",
                    &[header.len() as u8, 0],
                    header.as_bytes(),
                    &[1; 8],
                ]
                .concat()
            })
        }
        _ => {
            let mut seed = format!("// input.{}\n", path.extension().unwrap_or_default().display());
            for line in String::from_utf8_lossy(&text).lines() {
                let header =
                    line.strip_prefix("#include \"").map(|name| path.with_file_name(name.trim_end_matches('"')));
                let code = line.split("// ").next().unwrap_or_default().trim();
                seed += &header.and_then(|header| fs::read_to_string(header).ok()).unwrap_or_else(|| code.to_owned());
                seed.push('\n');
            }
            Some(seed.into_bytes())
        }
    })
}
