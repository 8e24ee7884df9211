//! Drops, swaps and replaces tokens of real programs, and compares our verdicts with those of clang and glslc.
//!
//! `clang`, `glslc` and `spirv-val` must be on the path. Mutants on which we differ are kept in `target/mutants`.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use crate::manifest::{self, Program};
use crate::outcome::{self, Outcome};
use crate::{Result, workspace};

const MUTANTS_PER_PROGRAM: usize = 10;
const MAX_PROGRAM_SIZE: usize = 40_000;

/// Tokens that a mutant may gain, besides its program's own.
const STRANGERS: &str = "int float const global local struct void unsigned bool static typedef return break else case \
                         * & ( ) [ ] { } ; , . -> ? : = ++ ! ~ % << && 0 1.5f x";

/// The errors of today's clang that older ones only warn of are made errors.
const CLANG: &str = "-x cl -target spir -fsyntax-only -Werror=int-conversion -Werror=implicit-int";

pub fn run(arguments: &[String]) -> Result {
    let [tephrite, manifest, sources, count, seed @ ..] = arguments else {
        return Err("expected TEPHRITE MANIFEST SOURCES COUNT".into());
    };
    let programs = manifest::read(manifest.as_ref(), sources.as_ref())?;
    let (count, scratch, kept) = (count.parse::<usize>()?, tempfile::tempdir()?, workspace().join("target/mutants"));
    let mut random = fastrand::Rng::with_seed(seed.first().map_or(Ok(0), |seed| seed.parse())?);
    let mut tally = BTreeMap::<&str, usize>::new();
    fs::create_dir_all(&kept)?;
    for _ in 0..count {
        let program = random.choice(&programs).ok_or("the manifest is empty")?;
        let Some((mutant, text)) = preprocessed(tephrite, program, scratch.path())? else { continue };
        let tokens = tokens(&text);
        for _ in 0..if tokens.len() > 1 { MUTANTS_PER_PROGRAM } else { 0 } {
            fs::write(&mutant.path, mutate(&text, &tokens, &mut random))?;
            let (verdict, detail) = compare(tephrite, &mutant, scratch.path())?;
            if let Some(detail) = detail {
                let name = format!("{}-{}", tally.values().sum::<usize>(), program.id.replace('/', "-"));
                let copy = kept.join(name).with_extension(mutant.path.extension().unwrap_or_default());
                fs::copy(&mutant.path, &copy)?;
                println!("{}: {verdict}: {detail}", copy.display());
            }
            *tally.entry(verdict).or_default() += 1;
        }
        if tally.values().sum::<usize>() >= count {
            break;
        }
    }
    tally.iter().for_each(|(verdict, count)| println!("{count:6} {verdict}"));
    if tally.is_empty() || tally.contains_key("broken") { Err("no mutants, or broken ones".into()) } else { Ok(()) }
}

/// The program as one file without macros, unless it is large or the peer refuses it as it stands.
fn preprocessed(tephrite: &str, program: &Program, scratch: &Path) -> Result<Option<(Program, String)>> {
    let (file, mode) = (program.file(scratch)?, if program.is_opencl() { "compile" } else { "glslc" });
    let output = Command::new(tephrite).args([mode, "-E"]).args(&program.flags).arg(&file).output()?;
    let is_line_mark = |line: &str| line.starts_with("#line") || line.starts_with("# ");
    let text = String::from_utf8_lossy(&output.stdout);
    let text: String = text.lines().filter(|line| !is_line_mark(line)).flat_map(|line| [line, "\n"]).collect();
    let flags = program.flags.iter().filter(|flag| !flag.starts_with("-D") && !flag.starts_with("-I")).cloned();
    let path = scratch.join("mutant").with_extension(file.extension().unwrap_or_default());
    let mutant = Program::of_file(program.id.clone(), path, flags.collect());
    fs::write(&mutant.path, &text)?;
    Ok((text.len() <= MAX_PROGRAM_SIZE && peer_error(&mutant, scratch)?.is_none()).then_some((mutant, text)))
}

/// Words, numbers and operators, outside directives.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let (bytes, mut tokens, mut at) = (text.as_bytes(), Vec::new(), 0);
    while let Some(first) = bytes.get(at) {
        let run = |belongs: &dyn Fn(&u8) -> bool| bytes[at..].iter().take_while(|byte| belongs(byte)).count();
        let length = match first {
            b'#' => run(&|&byte| byte != b'\n'),
            b'0'..=b'9' => run(&|byte| is_word(byte) || *byte == b'.'),
            _ if is_word(first) => run(&is_word),
            _ => run(&|byte| b"+-<>=!&|".contains(byte)).max(1),
        };
        if *first != b'#' && !first.is_ascii_whitespace() {
            tokens.push(at..at + length);
        }
        at += length;
    }
    tokens
}

fn mutate(text: &str, tokens: &[Range<usize>], random: &mut fastrand::Rng) -> String {
    let index = random.usize(..tokens.len() - 1);
    let (this, next) = (tokens[index].clone(), tokens[index + 1].clone());
    let nearby = tokens[random.usize(index.saturating_sub(100)..tokens.len().min(index + 30))].clone();
    let (this_text, between, next_text) = (&text[this.clone()], &text[this.end..next.start], &text[next.clone()]);
    let (first, second) = match random.u8(..4) {
        0 => ("", next_text),
        1 => (next_text, this_text),
        2 => (&text[nearby], next_text),
        _ => (random.choice(STRANGERS.split_whitespace().collect::<Vec<_>>()).unwrap_or_default(), next_text),
    };
    format!("{} {first} {between} {second} {}", &text[..this.start], &text[next.end..])
}

/// The peer's first error, if it refuses the program.
fn peer_error(program: &Program, scratch: &Path) -> Result<Option<String>> {
    let mut peer = Command::new(if program.is_opencl() { "clang" } else { "glslc" });
    peer.args(CLANG.split(' ').filter(|_| program.is_opencl())).args(&program.flags).arg(&program.path);
    let output = peer.arg("-o").arg(scratch.join("peer")).output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    let error = messages.lines().find(|line| line.contains("error: ")).unwrap_or_default();
    Ok((!output.status.success()).then(|| error.to_owned()))
}

/// What came of a mutant, with the messages if that deserves a look.
fn compare(tephrite: &str, mutant: &Program, scratch: &Path) -> Result<(&'static str, Option<String>)> {
    let ours = [tephrite, if mutant.is_opencl() { "compile" } else { "glslc" }];
    let path = format!("{}:", mutant.path.display());
    let line = |message: &str| Some(message.split_once(&path)?.1.split(':').next()?.to_owned());
    let (verdict, detail) =
        match (outcome::compile(&ours, mutant, &["-w"], &scratch.join("ours"))?, peer_error(mutant, scratch)?) {
            (Outcome::Valid(_), None) => ("both accept", None),
            (Outcome::Refused(ours), Some(theirs)) if line(&ours) == line(&theirs) => {
                ("both refuse, at one line", None)
            }
            (Outcome::Refused(ours), Some(theirs)) => {
                ("both refuse, at different lines", Some(format!("{ours} / {theirs}")))
            }
            (Outcome::Refused(ours), None) => ("only we refuse", Some(ours)),
            (Outcome::Valid(_), Some(theirs)) => ("only the peer refuses", Some(theirs)),
            (Outcome::Broken(message), _) => ("broken", Some(message)),
        };
    Ok((verdict, detail.map(|detail| detail.replace(&path, "line "))))
}
