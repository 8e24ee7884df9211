//! `cargo xtask radv`: the machine code that Mesa's RADV makes of each compiler's kernels. It needs no GPU, only
//! `VK_DRIVER_FILES` naming RADV.
//!
//! The driver prints its counts, and may crash, so each module is compiled in a process of its own.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use tephrite_run::{Settings, Vulkan};

use crate::Result;

const COUNTS: [&str; 4] = ["Instructions", "VGPRs", "Spilled VGPRs", "Scratch size"];
/// The counts that are never zero, and so have a geometric mean.
const RATIOS: usize = 2;
const WORK_GROUP_SIZE: [u32; 3] = [64, 1, 1];

type Counts = [u32; COUNTS.len()];

/// Names each kernel on standard output, where the driver's report follows.
pub fn compile_kernels(module: &Path) -> Result {
    let words = tephrite::spirv::from_bytes(&std::fs::read(module)?)?;
    let reflection = tephrite::spirv::reflect(&words)?;
    let device = Vulkan::load(Settings { robust_access: false, ..Settings::default() })?.pick(None)?.open()?;
    for kernel in &reflection.kernels {
        let constants = reflection.entry_point(&kernel.name).and_then(|entry_point| entry_point.workgroup_size);
        let sizes = constants.iter().flatten().zip(kernel.required_workgroup_size.unwrap_or(WORK_GROUP_SIZE));
        let constants = sizes.filter_map(|(constant, size)| Some((constant.spec_id?, size.to_le_bytes().into())));
        eprintln!("Kernel: {}", kernel.name);
        device.compile_only(&words, &kernel.name, &constants.collect())?;
    }
    Ok(())
}

/// For the kernels that the driver compiles.
fn counts_of(module: &Path) -> Result<BTreeMap<String, Counts>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["kernels", "pipelines"]).arg(module);
    let output = command.env("RADV_FORCE_FAMILY", "navi21").env("RADV_DEBUG", "shaderstats,nocache").output()?;
    let report = String::from_utf8_lossy(&output.stderr);
    let kernel = |section: &str| {
        let count = |name| section.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")?.parse().ok());
        Some((
            section.lines().next()?.into(),
            COUNTS.map(count).into_iter().collect::<Option<Vec<_>>>()?.try_into().ok()?,
        ))
    };
    Ok(report.split("Kernel: ").skip(1).filter_map(kernel).collect())
}

/// For a folder of `NAME.tephrite.spv` and `NAME.clspv.spv`. A row for each kernel goes to standard output.
pub fn compare(folder: &Path) -> Result {
    let mut names: Vec<_> = folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<Result<_>>()?;
    names.sort();
    let mut rows: Vec<[Counts; 2]> = Vec::new();
    println!("program\tkernel\t{}", COUNTS.map(|count| format!("{count}\tclspv")).join("\t"));
    for name in names.iter().filter_map(|name| name.to_str()?.strip_suffix(".tephrite.spv")) {
        let [ours, theirs] = ["tephrite", "clspv"].map(|it| counts_of(&folder.join(format!("{name}.{it}.spv"))));
        let ours = ours?;
        for (kernel, theirs) in theirs? {
            let Some(&ours) = ours.get(&kernel) else {
                return Err(format!("{name}: RADV fails on our `{kernel}`").into());
            };
            let columns: Vec<String> =
                ours.iter().zip(theirs).map(|(ours, theirs)| format!("{ours}\t{theirs}")).collect();
            println!("{name}\t{kernel}\t{}", columns.join("\t"));
            rows.push([ours, theirs]);
        }
    }
    if rows.is_empty() {
        return Err("the driver reported on no kernel: is it RADV?".into());
    }
    eprintln!("\n{} kernels", rows.len());
    for (index, name) in COUNTS.iter().enumerate() {
        if index < RATIOS {
            let logarithms = rows.iter().map(|[ours, theirs]| (f64::from(ours[index]) / f64::from(theirs[index])).ln());
            eprintln!("{name}: {:.3} of clspv's (geometric mean)", (logarithms.sum::<f64>() / rows.len() as f64).exp());
        } else {
            let [ours, theirs] = [0, 1].map(|side| rows.iter().filter(|row| row[side][index] > 0).count());
            eprintln!("{name}: above 0 in {ours} kernels, and in {theirs} of clspv's");
        }
    }
    Ok(())
}
