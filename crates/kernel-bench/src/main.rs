//! `cargo xtask kernels`: how fast the generated code runs, and how fast a driver compiles it, beside clspv's.
//! With `--check`, what bounds checks cost.

mod cases;
mod compilers;
mod oclgrind;
mod radv;
mod timing;

use std::process::ExitCode;
use std::time::Duration;

use cases::Case;
use tephrite_run::{Device, Settings, Vulkan};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn run(mut arguments: impl Iterator<Item = String>) -> Result {
    let mut cases = match arguments.next().as_deref() {
        Some("math") => cases::functions(),
        Some("suite") => cases::suite(),
        Some("corpus") => cases::corpus(arguments.next().ok_or("`corpus` needs its folder")?.as_ref()),
        Some("radv") => return radv::compare(arguments.next().ok_or("name the folder of modules")?.as_ref()),
        Some("pipelines") => return radv::compile_kernels(arguments.next().ok_or("name a module")?.as_ref()),
        _ => return Err("name the set of kernels: `math`, `suite` or `corpus`".into()),
    };
    let (mut wanted_device, mut flags, mut tolerance, mut names) = (None, Vec::new(), 1e-5, Vec::new());
    let mut checks = false;
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--device" => wanted_device = Some(arguments.next().ok_or("--device needs a name or a number")?),
            "--relaxed" => (flags, tolerance) = (vec!["-cl-fast-relaxed-math"], 1e-3),
            "--check" => checks = true,
            name if cases.iter().any(|case| case.name == name) => names.push(argument),
            _ => return Err(format!("`{argument}` is neither an option nor a kernel of the set").into()),
        }
    }
    cases.retain(|case| names.is_empty() || names.iter().any(|name| name == case.name));

    let vulkan = Vulkan::load(Settings { robust_access: false, ..Settings::default() })?;
    let device = vulkan.pick(wanted_device.as_deref())?.open()?;
    println!("{}\n", device.adapter());
    if checks { cost_of_checks(&device, &cases, &flags) } else { beside_clspv(&device, &cases, &flags, tolerance) }
}

fn beside_clspv(device: &Device, cases: &[Case], flags: &[&str], tolerance: f64) -> Result {
    let columns = ["Run (ms)", "clspv's", "Ratio", "Pipeline (ms)", "clspv's", "Ratio"];
    table(cases, columns, |case| {
        let (ours, theirs) = (compilers::tephrite(case, flags)?, compilers::clspv(case, flags)?);
        let times = timing::compare(device, case, [&ours, &theirs], tolerance)?;
        Ok([times.map(|it| it.run), times.map(|it| it.pipeline)].map(Some))
    })
}

fn cost_of_checks(device: &Device, cases: &[Case], flags: &[&str]) -> Result {
    let columns =
        ["Checked (ms)", "Normal", "Ratio", "With pipeline", "Normal", "Ratio", "Oclgrind", "Checked", "Ratio"];
    table(cases, columns, |case| {
        let checked = compilers::tephrite(case, &[flags, &["--check"]].concat())?;
        let times = timing::compare(device, case, [&checked, &compilers::tephrite(case, flags)?], 0.0)?;
        let beside_oclgrind = oclgrind::run_time(case)?.map(|time| [time, times[0].run]);
        Ok([Some(times.map(|it| it.run)), Some(times.map(|it| it.run + it.pipeline)), beside_oclgrind])
    })
}

/// Prints pairs of times, each with its ratio, and the geometric means of the ratios.
fn table<const COLUMNS: usize, const PAIRS: usize>(
    cases: &[Case],
    columns: [&str; COLUMNS],
    measure: impl Fn(&Case) -> Result<[Option<[Duration; 2]>; PAIRS]>,
) -> Result {
    println!("| Kernel | {} |\n|{}", columns.join(" | "), " --- |".repeat(COLUMNS + 1));
    let mut ratios = [const { Vec::new() }; PAIRS];
    for case in cases {
        let pairs = measure(case).map_err(|error| format!("{}: {error}", case.name))?;
        print!("| `{}` |", case.name);
        for (pair, ratios) in pairs.iter().zip(&mut ratios) {
            match pair.map(|pair| pair.map(|time| time.as_secs_f64() * 1e3)) {
                Some([first, second]) => print!(" {first:.2} | {second:.2} | {:.2} |", ratios.push_mut(first / second)),
                None => print!(" | | |"),
            }
        }
        println!();
    }
    let mean = |ratios: Vec<f64>| ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    println!("| Geometric mean |{}", ratios.map(|ratios| format!(" | | {:.2} |", mean(ratios))).concat());
    Ok(())
}

fn main() -> ExitCode {
    match run(std::env::args().skip(2)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
