//! Compares the GLSL front end with glslc. `glslc` and `spirv-val` must be on the path.
//!
//! glslc is slow to start, so what it makes of each shader is kept in `target/glslc`.

mod interface;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;

use crate::Result;
use crate::manifest::{self, Program};
use crate::measure::geometric_mean;
use crate::outcome::{Outcome, compile};

pub const STAGES: &str = "vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall";

/// Where glslc's module for a program is kept.
fn cached(program: &Program, extra: &[&str]) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (&program.path, std::fs::read(&program.path)?, &program.flags, extra).hash(&mut hasher);
    let folder = crate::workspace().join("target/glslc");
    std::fs::create_dir_all(&folder)?;
    Ok(folder.join(format!("{:016x}.spv", hasher.finish())))
}

fn glslc(program: &Program, extra: &[&str]) -> Result<Outcome> {
    let module = cached(program, extra)?;
    let [refused, broken] = ["refused", "broken"].map(|kind| module.with_extension(kind));
    let outcome = match (std::fs::read_to_string(&refused), std::fs::read_to_string(&broken), std::fs::read(&module)) {
        (Ok(message), ..) => Outcome::Refused(message),
        (_, Ok(message), _) => Outcome::Broken(message),
        (.., Ok(bytes)) => Outcome::Valid(tephrite_spirv::from_bytes(&bytes)?),
        _ => compile(&["glslc"], program, extra, &module)?,
    };
    match &outcome {
        Outcome::Refused(message) => std::fs::write(refused, message)?,
        Outcome::Broken(message) => std::fs::write(broken, message)?,
        Outcome::Valid(_) => {}
    }
    Ok(outcome)
}

/// Prints how two interfaces differ, and says whether they are equal.
fn same_interface(id: &str, ours: &[u32], theirs: &[u32]) -> Result<bool> {
    let (ours, theirs) =
        (interface::lines(&tephrite_spirv::reflect(ours)?), interface::lines(&tephrite_spirv::reflect(theirs)?));
    ours.difference(&theirs).take(2).for_each(|line| println!("{id}: only ours has {line}"));
    theirs.difference(&ours).take(2).for_each(|line| println!("{id}: only glslc's has {line}"));
    Ok(ours == theirs)
}

/// The instructions of a module, without names and other debug information.
fn instruction_count(module: &[u32]) -> Result<f64> {
    use tephrite_spirv::op;
    let is_debug = |opcode| matches!(opcode, op::SourceContinued..=op::Line | op::ModuleProcessed);
    let instructions = tephrite_spirv::instructions(module)?.collect::<std::result::Result<Vec<_>, _>>()?;
    Ok(instructions.iter().filter(|instruction| !is_debug(instruction.opcode)).count() as f64)
}

fn programs(arguments: &[String]) -> Result<Vec<Program>> {
    let [manifest, sources, filter @ ..] = arguments else { return Err("expected MANIFEST SOURCES".into()) };
    let mut programs = manifest::read(manifest.as_ref(), sources.as_ref())?;
    programs.retain(|program| filter.is_empty() || filter.iter().any(|part| program.id.contains(part)));
    Ok(programs)
}

pub fn compare(arguments: &[String]) -> Result {
    let (tephrite, rest) = arguments.split_first().ok_or("expected TEPHRITE")?;
    let (tephrite, programs, scratch) = (tephrite.as_str(), programs(rest)?, tempfile::tempdir()?);
    let (ours, output) = ([tephrite, "glslc"], scratch.path().join("ours.spv"));
    let (mut valid, mut equal, mut sizes) = (0, 0, Vec::new());
    for program in &programs {
        let modules = match [compile(&ours, program, &[], &output)?, compile(&ours, program, &["-O"], &output)?] {
            [Outcome::Valid(plain), Outcome::Valid(optimized)] => [plain, optimized],
            [Outcome::Refused(message) | Outcome::Broken(message), _]
            | [_, Outcome::Refused(message) | Outcome::Broken(message)] => {
                println!("{}: {message}", program.id);
                continue;
            }
        };
        valid += 1;
        if let Outcome::Valid(theirs) = glslc(program, &[])? {
            equal += usize::from(same_interface(&program.id, &modules[0], &theirs)?);
        }
        if let Outcome::Valid(theirs) = glslc(program, &["-O"])? {
            sizes.push((instruction_count(&modules[1])?, instruction_count(&theirs)?, &program.id));
        }
    }
    sizes.sort_by(|a, b| (b.0 / b.1).total_cmp(&(a.0 / a.1)));
    let larger: Vec<_> = sizes.iter().filter(|size| size.0 > 1.1 * size.1).collect();
    larger.iter().take(20).for_each(|(ours, theirs, id)| println!("{id}: {ours} instructions against {theirs}"));
    let mean = geometric_mean(sizes.iter().map(|size| size.0 / size.1));
    println!("{} shaders: {valid} valid with and without -O, {equal} with glslc's interface", programs.len());
    println!(
        "instructions with -O: {mean:.3} of glslc's (geometric mean of {}); {} over 1.1",
        sizes.len(),
        larger.len()
    );
    if equal == programs.len() { Ok(()) } else { Err("some shaders differ".into()) }
}

pub fn verdicts(arguments: &[String]) -> Result {
    let [tephrite, folder, flags @ ..] = arguments else { return Err("expected TEPHRITE FOLDER".into()) };
    let scratch = tempfile::tempdir()?;
    let [mut refusals, mut also_refused, mut modules, mut also_compiled, mut equal, mut broken] = [0; 6];
    for path in manifest::files_below(folder.as_ref(), STAGES)? {
        let id = path.strip_prefix(folder)?.to_string_lossy().into_owned();
        let program = Program::of_file(id, path, flags.to_vec());
        if program.id.contains("hlsl") {
            continue;
        }
        let (id, theirs) = (&program.id, glslc(&program, &[])?);
        refusals += usize::from(matches!(theirs, Outcome::Refused(_)));
        modules += usize::from(matches!(theirs, Outcome::Valid(_)));
        match (compile(&[tephrite, "glslc"], &program, &["-O0"], &scratch.path().join("ours.spv"))?, theirs) {
            (Outcome::Broken(message), _) => {
                broken += 1;
                println!("{id}: broken: {message}");
            }
            (Outcome::Valid(ours), Outcome::Valid(theirs)) => {
                also_compiled += 1;
                equal += usize::from(same_interface(id, &ours, &theirs)?);
            }
            (Outcome::Valid(_), Outcome::Refused(message)) => println!("{id}: only glslc refuses: {message}"),
            (Outcome::Refused(message), Outcome::Valid(_)) => println!("{id}: only we refuse: {message}"),
            (Outcome::Refused(_), Outcome::Refused(_)) => also_refused += 1,
            (_, Outcome::Broken(_)) => {}
        }
    }
    println!("glslc refuses {refusals}, and we refuse {also_refused} of them");
    println!("glslc makes {modules} valid modules; we make {also_compiled} of them, {equal} with the same interface");
    if broken == 0 { Ok(()) } else { Err(format!("{broken} crashes or invalid modules").into()) }
}

/// Runs shaders as both compilers make them, and compares the results.
pub fn run(arguments: &[String]) -> Result {
    let tasks: Vec<String> = match arguments {
        [generated, first, count] if generated == "generated" => {
            let first: u64 = first.parse()?;
            (first..first + count.parse::<u64>()?).map(|seed| format!("glsl-generated/{seed}..{}", seed + 1)).collect()
        }
        _ => tasks("glsl-file", arguments)?,
    };
    perform(&tasks, &mut Command::new(env!("CARGO")))
}

/// Times shaders on lavapipe as both compilers optimize them.
pub fn time(arguments: &[String]) -> Result {
    // lavapipe compiles a fragment shader within its first draw, unless its cache has the code.
    let cache = tempfile::tempdir()?;
    let mut cargo = Command::new(env!("CARGO"));
    perform(
        &tasks("glsl-timing", arguments)?,
        cargo.env("MESA_SHADER_CACHE_DIR", cache.path()).env("LP_NUM_THREADS", "0"),
    )
}

/// A task of `tephrite-testing` for each compute and fragment shader.
fn tasks(kind: &str, arguments: &[String]) -> Result<Vec<String>> {
    let runs = |program: &Program| program.path.extension().is_some_and(|stage| stage == "comp" || stage == "frag");
    let task = |program: Program| format!("{kind}\t{}\t{}", program.path.display(), program.flags.join("\t"));
    Ok(programs(arguments)?.into_iter().filter(runs).map(task).collect())
}

fn perform(tasks: &[String], cargo: &mut Command) -> Result {
    let list = tempfile::NamedTempFile::new()?;
    std::fs::write(&list, tasks.join("\n"))?;
    crate::delegate_with(cargo, "tephrite-testing", "shaders", &[list.path().to_string_lossy().into_owned()])
}

/// Times the library beside naga, on those shaders that naga takes once they are preprocessed.
pub fn naga(arguments: &[String]) -> Result {
    let (tephrite, rest) = arguments.split_first().ok_or("expected TEPHRITE")?;
    let folder = tempfile::tempdir()?;
    for program in programs(rest)? {
        let output = Command::new(tephrite).args(["glslc", "-E"]).args(&program.flags).arg(&program.path).output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let lines = text.lines().filter(|line| !line.starts_with("#line") && !line.contains("GL_GOOGLE_"));
        let name =
            format!("{}.{}", program.id.replace('/', "-"), program.path.extension().unwrap_or_default().display());
        std::fs::write(folder.path().join(name), lines.flat_map(|line| [line, "\n"]).collect::<String>())?;
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(crate::workspace()).args([
        "run",
        "--quiet",
        "--release",
        "--package",
        "tephrite-translate",
        "--no-default-features",
    ]);
    cargo.args(["--example", "glsl-speed", "--features", "benchmark", "--"]).arg(folder.path());
    if cargo.status()?.success() { Ok(()) } else { Err("the benchmark failed".into()) }
}
