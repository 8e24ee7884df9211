//! `cargo xtask kernels`: how fast the generated code runs, and how fast a driver compiles it, beside clspv's.

mod cases;
mod compilers;
mod radv;
mod timing;

use std::process::ExitCode;

use tephrite_run::{Settings, Vulkan};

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
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--device" => wanted_device = Some(arguments.next().ok_or("--device needs a name or a number")?),
            "--relaxed" => (flags, tolerance) = (vec!["-cl-fast-relaxed-math"], 1e-3),
            name if cases.iter().any(|case| case.name == name) => names.push(argument),
            _ => return Err(format!("`{argument}` is neither an option nor a kernel of the set").into()),
        }
    }
    cases.retain(|case| names.is_empty() || names.iter().any(|name| name == case.name));

    let vulkan = Vulkan::load(Settings { robust_access: false, ..Settings::default() })?;
    let device = vulkan.pick(wanted_device.as_deref())?.open()?;
    println!("{}\n", device.adapter());
    println!("| Kernel | Run (ms) | clspv's | Ratio | Pipeline (ms) | clspv's | Ratio |\n|{}", " --- |".repeat(7));
    let mut products = [1.0; 2];
    for case in &cases {
        let measure = || {
            let (ours, theirs) = (compilers::tephrite(case, &flags)?, compilers::clspv(case, &flags)?);
            timing::compare(&device, case, [&ours, &theirs], tolerance)
        };
        let times = measure().map_err(|error| format!("{}: {error}", case.name))?;
        print!("| `{}` |", case.name);
        for (pair, product) in [times.map(|it| it.run), times.map(|it| it.pipeline)].iter().zip(&mut products) {
            let [ours, theirs] = pair.map(|time| time.as_secs_f64() * 1e3);
            print!(" {ours:.2} | {theirs:.2} | {:.2} |", ours / theirs);
            *product *= ours / theirs;
        }
        println!();
    }
    let [run, pipeline] = products.map(|product: f64| product.powf(1.0 / cases.len() as f64));
    println!("| Geometric mean | | | {run:.2} | | | {pipeline:.2} |");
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
