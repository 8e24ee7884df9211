//! The commands that `cargo xtask` hands on to this package, whose dependencies the others do not need.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use tephrite_numerics::accuracy::{FUNCTIONS, Format, Function, Subject, Sweep};
use tephrite_numerics::{Result, coefficients};
use tephrite_run::{Settings, Vulkan};

const PAGE: &str = "docs/accuracy.md";
/// The sweep replaces the rest of the page.
const MARK: &str = "<!-- Written by `cargo xtask accuracy`. -->\n";

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn accuracy(mut arguments: impl Iterator<Item = String>) -> Result {
    let (mut samples, mut wanted_device, mut flags, mut formats) = (None, None, String::new(), Vec::new());
    let (mut functions, mut relaxed): (Vec<&Function>, _) = (Vec::new(), false);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or_else(|| format!("{argument} needs a value"));
        match argument.as_str() {
            "--samples" => samples = Some(value()?.parse::<usize>()?),
            "--device" => wanted_device = Some(value()?),
            "--flags" => flags = value()?,
            "relaxed" => relaxed = true,
            word => {
                let known = formats.len() + functions.len();
                formats.extend(Format::ALL.into_iter().filter(|format| format.name() == word));
                functions.extend(FUNCTIONS.iter().filter(|function| function.name() == word));
                if formats.len() + functions.len() == known {
                    return Err(format!("`{word}` is not an option, a type or a function").into());
                }
            }
        }
    }
    let has_every_table = formats.is_empty() && !relaxed;
    let is_full =
        samples.is_none() && wanted_device.is_none() && flags.is_empty() && has_every_table && functions.is_empty();
    if has_every_table {
        (formats, relaxed) = (vec![Format::Float, Format::Double, Format::Half], true);
    }
    if functions.is_empty() {
        functions = FUNCTIONS.iter().collect();
    }

    let vulkan = Vulkan::load(Settings { robust_access: false, ..Settings::default() })?;
    let adapters =
        if wanted_device.is_some() { vec![vulkan.pick(wanted_device.as_deref())?] } else { vulkan.adapters()? };
    let mut subjects = adapters
        .iter()
        .map(|adapter| Ok(Subject { flags: flags.clone(), ..Subject::new(&adapter.open()?) }))
        .collect::<Result<Vec<_>>>()?;
    let drivers: String = adapters.iter().map(|adapter| format!("- {adapter}\n")).collect();
    // Loosening assumes results that are rounded correctly, which lavapipe's are.
    subjects.extend(subjects.iter().find(|subject| subject.name == "llvmpipe").map(Subject::loosened));

    let mut sweep = Sweep::default();
    for format in formats {
        let samples = samples.unwrap_or(if format == Format::Float { 1 << 24 } else { 1 << 20 });
        println!("{}", format.name());
        sweep.add(format, &functions, &subjects, samples, |row| println!("{row}"))?;
    }
    if relaxed {
        println!("relaxed");
        sweep.add_relaxed(&functions, &subjects, samples.unwrap_or(1 << 24), |row| println!("{row}"))?;
    }
    if is_full {
        let page = fs::read_to_string(in_workspace(PAGE))?;
        let (prose, _) = page.split_once(MARK).ok_or_else(|| format!("{PAGE} lacks the line {MARK}"))?;
        fs::write(in_workspace(PAGE), format!("{prose}{MARK}\n{drivers}\n{}\n", sweep.tables.trim_end()))?;
    }
    if sweep.faults.is_empty() { Ok(()) } else { Err(format!("over the bound:\n{}", sweep.faults.join("\n")).into()) }
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let result = match arguments.next().as_deref() {
        Some("accuracy") => accuracy(arguments),
        Some("coefficients") => {
            fs::write(in_workspace(coefficients::PATH), coefficients::generate()).map_err(Into::into)
        }
        _ => Err("`cargo xtask` lists the commands".into()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
