//! Compares `tephrite asm` and `tephrite dis` with SPIRV-Tools, as whole processes: their results, and their cost.

use crate::{Result, measure};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

const DISASSEMBLER_FLAGS: &[&[&str]] =
    &[&[], &["--raw-id", "--no-indent", "--offsets"], &["--nested-indent", "--reorder-blocks", "--comment", "--color"]];
const ASSEMBLER_FLAGS: &[&[&str]] = &[&[], &["--preserve-numeric-ids"]];
const GENERATOR_BYTES: std::ops::Range<usize> = 8..12;

/// Our command and the peer's for `asm` or `dis`.
fn commands(tephrite: &str, direction: &str, flags: &[&str], input: &Path, output: &Path) -> [Command; 2] {
    let mut commands = [tephrite, if direction == "asm" { "spirv-as" } else { "spirv-dis" }].map(Command::new);
    commands[0].arg(direction);
    for command in &mut commands {
        command.args(flags).arg(input).arg("-o").arg(output);
    }
    commands
}

/// The output that both tools give, or an error if they differ or fail.
fn agreed_output(tephrite: &str, direction: &str, flags: &[&str], input: &Path) -> Result<Vec<u8>> {
    let [ours, theirs] = commands(tephrite, direction, flags, input, "-".as_ref()).map(|mut command| command.output());
    let (mut ours, theirs) = (ours?, theirs?);
    if !ours.status.success() || !theirs.status.success() {
        return Err(
            format!("{direction} {flags:?}: ours ended with {}, theirs with {}", ours.status, theirs.status).into()
        );
    }
    if direction == "asm" {
        ours.stdout[GENERATOR_BYTES].copy_from_slice(&theirs.stdout[GENERATOR_BYTES]);
    }
    if ours.stdout == theirs.stdout { Ok(ours.stdout) } else { Err(format!("{direction} {flags:?} differs").into()) }
}

fn compare_file(tephrite: &str, file: &Path, scratch: &Path) -> Result {
    let (mut binary, text) = (file.to_owned(), scratch.join("module.spvasm"));
    if file.extension().is_some_and(|extension| extension == "spvasm") {
        binary = scratch.join("module.spv");
        fs::write(&binary, agreed_output(tephrite, "asm", &[], file)?)?;
    }
    for flags in DISASSEMBLER_FLAGS {
        let output = agreed_output(tephrite, "dis", flags, &binary)?;
        if flags.is_empty() {
            fs::write(&text, output)?;
        }
    }
    ASSEMBLER_FLAGS.iter().try_for_each(|flags| agreed_output(tephrite, "asm", flags, &text).map(drop))
}

pub fn compare(arguments: &[String]) -> Result {
    let [tephrite, files @ ..] = arguments else { return Err("expected the tephrite binary, then modules".into()) };
    let scratch = tempfile::tempdir()?;
    let failures =
        files.iter().filter_map(|file| Some((file, compare_file(tephrite, file.as_ref(), scratch.path()).err()?)));
    let failures = failures.inspect(|(file, error)| println!("{file}: {error}")).count();
    println!("{} of {} modules are identical", files.len() - failures, files.len());
    if failures == 0 && !files.is_empty() { Ok(()) } else { Err("the comparison failed".into()) }
}

/// Writes a module's declarations, then copies of its functions with fresh ids until there are `bytes` of text.
fn write_enlarged(text: &str, bytes: usize, path: &Path) -> Result {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (declarations, functions) =
        lines.split_at(lines.iter().position(|line| line.contains(" = OpFunction ")).ok_or("no function")?);
    let local_ids: HashSet<&str> = functions.iter().filter_map(|line| Some(line.split_once(" = ")?.0.trim())).collect();
    let mut file = BufWriter::new(File::create(path)?);
    file.write_all(declarations.concat().as_bytes())?;
    for copy in 0..bytes.saturating_sub(declarations.concat().len()).div_ceil(functions.concat().len()) {
        for word in functions.iter().flat_map(|line| line.split_inclusive(' ')) {
            let (id, space) = word.split_at(word.trim_end().len());
            if copy > 0 && local_ids.contains(id) {
                write!(file, "{id}_c{copy}{space}")?
            } else {
                write!(file, "{word}")?
            }
        }
    }
    Ok(file.flush()?)
}

pub fn bench(arguments: &[String]) -> Result {
    let [tephrite, seed] = arguments else { return Err("expected the tephrite binary and a module".into()) };
    let seed = String::from_utf8(agreed_output(tephrite, "dis", &[], seed.as_ref())?)?;
    let scratch = tempfile::tempdir()?;
    let [text, binary, output]: [PathBuf; 3] =
        ["module.spvasm", "module.spv", "output"].map(|name| scratch.path().join(name));
    println!("| Text | Command | Time, ms | Peer's | Times faster | Memory, MB | Peer's |\n|{}", " --- |".repeat(7));
    for (bytes, runs) in [(0, 201), (1_000_000, 21), (50_000_000, 3)] {
        match bytes {
            0 => fs::write(&text, "OpCapability Shader\nOpMemoryModel Logical GLSL450\n")?,
            _ => write_enlarged(&seed, bytes, &text)?,
        }
        // The peer's own text has the usual names and indentation.
        for (direction, input, output) in [("asm", &text, &binary), ("dis", &binary, &text)] {
            measure::once(&mut commands(tephrite, direction, &[], input, output)[1])?;
        }
        let size = match fs::metadata(&text)?.len() {
            size @ ..1000 => format!("{size} bytes"),
            size => format!("{:.1} MB", size as f64 / 1e6),
        };
        for (direction, input) in [("asm", &text), ("dis", &binary)] {
            let [ours, theirs] = measure::side_by_side(commands(tephrite, direction, &[], input, &output), runs)?;
            let ratio = theirs.milliseconds / ours.milliseconds;
            print!("| {size} | `{direction}` | {:.1} | {:.1} | {ratio:.1} ", ours.milliseconds, theirs.milliseconds);
            println!("| {:.1} | {:.1} |", ours.megabytes, theirs.megabytes);
        }
    }
    Ok(())
}
