//! Runs SPIRV-Tools, and compares our results with its own.

use std::io::Write;
use std::process::{Command, Stdio};
use tephrite_spirv::{AssemblyOptions, Disassembly, DisassemblyOptions, assemble, from_bytes, to_bytes};

/// A tool's output for an input, or its complaint.
pub fn run(tool: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let mut command = Command::new(tool);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {tool}: {error}"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    if output.status.success() { Ok(output.stdout) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

pub fn glslc(stage: &str, source: &str, flags: &[&str]) -> Vec<u32> {
    let stage = format!("-fshader-stage={stage}");
    from_bytes(&run("glslc", &[&[&stage, "-", "-o", "-"], flags].concat(), source.as_bytes()).unwrap()).unwrap()
}

pub fn ours(text: &str) -> Vec<u32> {
    assemble(text, &AssemblyOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// The start of an input, for a message.
fn excerpt(text: &[u8]) -> String {
    String::from_utf8_lossy(&text[..text.len().min(2500)]).into()
}

/// Asserts that both assemblers give the same words or both refuse, and returns the words.
pub fn assemble_alike(text: impl AsRef<[u8]>, options: &AssemblyOptions) -> Option<Vec<u32>> {
    let text = text.as_ref();
    let environment = options.version.map(|version| format!("--target-env=spv{version}"));
    let mut arguments = vec!["-", "-o", "-"];
    arguments.extend(environment.as_deref());
    arguments.extend(options.preserve_numeric_ids.then_some("--preserve-numeric-ids"));
    match (assemble(text, options), run("spirv-as", &arguments, text)) {
        (Ok(ours), Ok(theirs)) => {
            let mut theirs = from_bytes(&theirs).unwrap();
            theirs[2] = tephrite_spirv::GENERATOR;
            if let Some(word) = (0..ours.len().max(theirs.len())).find(|&word| ours.get(word) != theirs.get(word)) {
                let around =
                    |words: &[u32]| format!("{:x?}", &words[word.saturating_sub(4)..words.len().min(word + 2)]);
                panic!(
                    "word {word} differs: ours {}, theirs {}, in\n{}",
                    around(&ours),
                    around(&theirs),
                    excerpt(text)
                );
            }
            Some(ours)
        }
        (Err(_), Err(_)) => None,
        (Ok(_), Err(complaint)) => panic!("only spirv-as refuses ({complaint}):\n{}", excerpt(text)),
        (Err(error), Ok(_)) => panic!("only we refuse ({error}):\n{}", excerpt(text)),
    }
}

/// Asserts that both disassemblers give the same text or both refuse, and returns the text.
pub fn disassemble_alike(module: &[u32], options: &DisassemblyOptions) -> Option<Vec<u8>> {
    let flags = [
        (!options.header, "--no-header"),
        (!options.indent, "--no-indent"),
        (!options.friendly_names, "--raw-id"),
        (options.nested_indent, "--nested-indent"),
        (options.reorder_blocks, "--reorder-blocks"),
        (options.offsets, "--offsets"),
        (options.comments, "--comment"),
        (options.color, "--color"),
        (options.unknown_opcodes, "--handle-unknown-opcodes"),
    ];
    let flags: Vec<&str> = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect();
    match (Disassembly::new(module, options).map(Disassembly::into_bytes), run("spirv-dis", &flags, &to_bytes(module)))
    {
        (Ok(ours), Ok(theirs)) => {
            for (ours, theirs) in ours.split(|&byte| byte == b'\n').zip(theirs.split(|&byte| byte == b'\n')) {
                assert_eq!(ours.escape_ascii().to_string(), theirs.escape_ascii().to_string(), "with {flags:?}");
            }
            assert_eq!(ours.len(), theirs.len(), "with {flags:?}");
            Some(ours)
        }
        (Err(_), Err(_)) => None,
        (Ok(_), Err(complaint)) => panic!("only spirv-dis {flags:?} refuses: {complaint}"),
        (Err(error), Ok(_)) => panic!("only we refuse, with {flags:?}: {error}"),
    }
}

/// Each bit of `choice` sets one option.
pub fn disassembly_options(choice: u32) -> DisassemblyOptions {
    // The first three are on by default.
    DisassemblyOptions::from_bits(choice ^ 0b111)
}

pub const PRESERVE_IDS: AssemblyOptions = AssemblyOptions { version: None, preserve_numeric_ids: true };

/// Asserts that a module's text assembles to the same words.
pub fn round_trip(module: &[u32]) {
    let options = DisassemblyOptions { friendly_names: false, ..Default::default() };
    let again = assemble(Disassembly::new(module, &options).unwrap().into_bytes(), &PRESERVE_IDS).unwrap();
    assert_eq!(again[1], module[1]);
    for (before, after) in
        tephrite_spirv::instructions(module).unwrap().zip(tephrite_spirv::instructions(&again).unwrap())
    {
        assert_eq!(before, after);
    }
    assert_eq!(again.len(), module.len());
}

/// How many cases a seeded test runs: `count`, times `TEPHRITE_TEST_SCALE` if that is set.
pub fn cases(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("TEPHRITE_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap())
}
