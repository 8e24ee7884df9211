//! The libFuzzer target. `FUZZ_READER` chooses what reads the input, and nothing may panic or hang.
//!
//! With `FUZZ_VALIDATE` set, each module that compiles must also pass `spirv-val`.
#![no_main]

mod arguments;

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use tephrite::{Compiler, Error, Options, Output, Source, spirv};

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_READER").unwrap_or_default());

const OBJECT_MAGIC: &[u8] = b"BC\xc0\xde";

/// The length of an input chooses among these.
const FLAGS: [&str; 5] = [
    "-cl-std=CL1.2",
    "-cl-std=CL2.0",
    "-cl-std=CL3.0 -g",
    "-cl-std=CL3.0 -cl-fast-relaxed-math --target minimal",
    "-cl-std=CL3.0 --physical-addressing --target vulkan1.3",
];

fuzz_target!(|input: &[u8]| match READER.as_str() {
    "opencl" | "glsl" => check(Compiler::new(&options(input)).compile(&[source(input)])),
    "preprocessor" => _ = Compiler::new(&Options::default()).preprocess(source(input)),
    "assembly" => tephrite::read_module(Source::new("input", input)).iter().for_each(|words| read_binary(words)),
    "binary" => spirv::from_bytes(input).iter().for_each(|words| read_binary(words)),
    "object" => object(input),
    "arguments" => arguments::read(input),
    other => panic!("there is no reader `{other}`"),
});

/// The first line is a comment that holds the file's name, and so its language and stage.
fn source(text: &[u8]) -> Source<'_> {
    let line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    Source::new(str::from_utf8(line).unwrap_or_default().trim_start_matches("// "), text)
}

fn options(input: &[u8]) -> Options {
    Options::parse(FLAGS[input.len() % FLAGS.len()]).expect("the flags exist")
}

/// Links an object as it is, and with the checksum that lets a changed one reach the rest of the reader.
fn object(input: &[u8]) {
    let contents = &input[..input.len().saturating_sub(4)];
    let sum = contents.iter().fold(0x811c_9dc5_u32, |sum, &byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    for bytes in [input, &[contents, &sum.to_le_bytes()].concat()] {
        if bytes.starts_with(OBJECT_MAGIC) {
            check(Compiler::new(&Options::default()).compile(&[Source::new("input.o", bytes)]));
        }
    }
}

fn check(result: Result<Output<Vec<u32>>, Error>) {
    match result {
        Ok(output) if std::env::var_os("FUZZ_VALIDATE").is_some() => validate(&output.code),
        Ok(_) => {}
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

fn validate(words: &[u32]) {
    // A program with no entry point gives a module that only other environments than Vulkan allow.
    let has_entry = !spirv::reflect(words).expect("the module can be read").entry_points.is_empty();
    let mut validator = Command::new("spirv-val");
    validator.args(["--scalar-block-layout", "--target-env", if has_entry { "vulkan1.3" } else { "spv1.6" }, "-"]);
    let mut validator = validator.stdin(Stdio::piped()).spawn().expect("spirv-val is on the path");
    validator.stdin.take().expect("it is piped").write_all(&spirv::to_bytes(words)).expect("spirv-val reads");
    assert!(validator.wait().expect("spirv-val runs").success(), "the module is invalid");
}

fn read_binary(words: &[u32]) {
    let _ = spirv::disassemble(words, &Default::default());
    let _ = spirv::reflect(words);
}

// Half of the changes to a text put one of its words or lines in place of another, which keeps it nearly valid.
fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    // The seeds are sources, so they are first made into objects.
    if *READER == "object"
        && !input.starts_with(OBJECT_MAGIC)
        && let Ok(object) = Compiler::new(&options(&input[..size])).object(&[source(&input[..size])])
        && object.code.len() <= max_size
    {
        input[..object.code.len()].copy_from_slice(&object.code);
        return object.code.len();
    }
    if *READER == "binary" || size == 0 || random.bool() {
        return fuzzer_mutate(input, size, max_size);
    }
    let by_lines = random.u8(..4) == 0;
    let is_inside = |byte: &u8| if by_lines { *byte != b'\n' } else { byte.is_ascii_alphanumeric() || *byte == b'_' };
    let mut piece = || {
        let at = random.usize(..size);
        let at = at + input[at..size].iter().take_while(|byte| !is_inside(byte)).count();
        let before = input[..at].iter().rev().take_while(|byte| is_inside(byte)).count();
        at - before..at + input[at..size].iter().take_while(|byte| is_inside(byte)).count()
    };
    let (old, new) = (piece(), piece());
    let changed = [&input[..old.start], &input[new], &input[old.end..size]].concat();
    let size = changed.len().min(max_size);
    input[..size].copy_from_slice(&changed[..size]);
    size
});
