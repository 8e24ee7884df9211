//! Compares tephrite with glslc by running both modules of a shader on lavapipe, with the same seeded inputs.
//!
//! Nothing promises that a real shader is well defined on such inputs. So where the results differ, glslc's optimized
//! module runs too: if that does not agree with its plain one either, the shader says nothing about us.

mod generator;
mod inputs;
mod timing;

use std::cell::OnceCell;
use std::path::Path;
use std::process::Command;

use tephrite::Options;
use tephrite_run::{Device, Program, Settings};

use self::inputs::Inputs;
use crate::differential::Scratch;
use crate::workers::{Verdict, doing};
use crate::{Driver, glslc, output_of, rig, validate};

/// Starts the name of a task that compares generated shaders: `glsl-generated/0..20`.
pub const GENERATED: &str = "glsl-generated/";
/// Starts a task that compares one file. Its path and flags follow, after tabs.
pub const FILE: &str = "glsl-file\t";
/// Starts a task like [`FILE`] that times the shader. It answers with [`TIMED`], then our seconds and glslc's.
pub const TIMING: &str = "glsl-timing\t";
pub const TIMED: &str = "timed: ";
/// What a task answers if the results are equal, and the shader wrote something.
pub const EQUAL: &str = "equal";

const NO_ORACLE: &str = "gives an invalid module with glslc";
const REFUSED: &str = "cannot be run as glslc compiles it";

/// Lavapipe with bounds checks, as seeded indices and sizes may be out of range.
#[derive(Default)]
pub struct Bench(OnceCell<Device>);

impl Bench {
    fn device(&self) -> &Device {
        let settings = Settings { validation: false, robust_access: true, always_stage: false };
        self.0.get_or_init(|| Driver::Lavapipe.open(settings))
    }

    /// Does a task, if it is one of these. Generated shaders that fail are left in `folder`.
    pub fn perform(&self, task: &str, folder: &Path) -> Option<Verdict> {
        if let Some(words) = task.strip_prefix(FILE) {
            let words: Vec<String> = words.split('\t').map(String::from).collect();
            return Some(self.compare(words[0].as_ref(), &words[1..], &[&["-O"]], inputs::SIZES, folder));
        }
        if let Some(words) = task.strip_prefix(TIMING) {
            let words: Vec<String> = words.split('\t').map(String::from).collect();
            return Some(timing::compare(self.device(), words[0].as_ref(), &words[1..], folder));
        }
        let (start, end) = task.strip_prefix(GENERATED)?.split_once("..")?;
        let verdicts = (start.parse().ok()?..end.parse().ok()?).map(|seed| self.generated(seed, folder));
        Some(verdicts.collect::<Result<Vec<_>, _>>().and_then(|verdicts| {
            match verdicts.iter().filter(|it| *it == EQUAL).count() {
                _ if verdicts.len() == 1 => Ok(verdicts.concat()),
                equal if 2 * equal > verdicts.len() => Ok(EQUAL.into()),
                _ => Err("glslc gives too few valid modules to compare with".into()),
            }
        }))
    }

    fn generated(&self, seed: u64, folder: &Path) -> Verdict {
        let path = folder.join(format!("generated-{seed}.comp"));
        let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, generator::generate(seed)));
        written.map_err(|error| format!("{}: {error}", path.display()))?;
        let target = format!("--target-env=vulkan1.{}", seed % 4);
        let against = |version: &str| {
            self.compare(&path, &[version.into()], &[&["-O", &target], &["-O0", &target]], inputs::TRUTHS, folder)
        };
        // glslc gets some copies between layouts wrong before SPIR-V 1.4, and others after.
        let verdict = against("--target-env=vulkan1.2");
        match if verdict.as_deref() == Ok(NO_ORACLE) { against("--target-env=vulkan1.1") } else { verdict } {
            Ok(verdict) if verdict == EQUAL || verdict == NO_ORACLE || verdict.starts_with(REFUSED) => {
                std::fs::remove_file(&path).map(|()| verdict).map_err(|error| error.to_string())
            }
            Ok(cause) | Err(cause) => Err(format!("{}: {cause}", path.display())),
        }
    }

    /// Compares a shader as we compile it with each further set of flags. The answer is [`EQUAL`], or why there is none.
    fn compare(
        &self,
        path: &Path,
        flags: &[String],
        builds: &[&[&str]],
        integers: &[&[u64]],
        folder: &Path,
    ) -> Verdict {
        let scratch = Scratch::new(folder)?;
        let theirs = glslc(path, flags, &["-O0"])?;
        if validate(&theirs).is_err() {
            return Ok(NO_ORACLE.into());
        }
        let inputs = match Inputs::of(&theirs, integers, &scratch.0) {
            Ok(inputs) => inputs,
            Err(lack) => return Ok(lack),
        };
        let run = |what: &str, words: &[u32]| {
            doing(what);
            let program = Program::new(self.device(), words).map_err(|error| error.to_string())?;
            inputs.run(&program, words)
        };
        let expected = match run("glslc's module", &theirs) {
            Ok(expected) => expected,
            Err(cause) => return Ok(format!("{REFUSED}: {}", cause.lines().next().unwrap_or(""))),
        };
        for build in builds {
            let Some(difference) = expected.difference(&run("our module", &compile(path, flags, build)?)?) else {
                continue;
            };
            // These passes leave every variable, so the same arguments fit.
            let passes =
                ["--merge-return", "--inline-entry-points-exhaustive", "--ssa-rewrite", "--ccp", "-", "-o", "-"];
            let optimized = output_of(Command::new("spirv-opt").args(passes), &tephrite::spirv::to_bytes(&theirs))?;
            let again = run(
                "glslc's optimized module",
                &tephrite::spirv::from_bytes(&optimized).map_err(|error| error.to_string())?,
            )?;
            return match expected.difference(&again) {
                Some(_) => Ok("is not defined on these inputs".into()),
                None => Err(format!("with {}, {difference}", build.join(" "))),
            };
        }
        Ok(if expected.has_news { EQUAL } else { "writes nothing on these inputs" }.into())
    }
}

fn compile(path: &Path, flags: &[String], more: &[&str]) -> Result<Vec<u32>, String> {
    let flags: Vec<String> = flags.iter().cloned().chain(more.iter().map(|&flag| flag.into())).collect();
    let text = std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let words = rig::compile(Options::default(), &path.to_string_lossy(), &text, &flags)?;
    validate(&words).map(|()| words)
}
