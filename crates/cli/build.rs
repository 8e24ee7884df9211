//! Links the binary to start quickly. A typical compilation takes about as long as the dynamic loader does.

use std::env::var;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name, value| var(name).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        // Two libraries fewer to load, and no relocations to apply.
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
        println!("cargo::rustc-link-arg-bin=tephrite=-Wl,--wrap=pow");
        if !var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static")) {
            println!("cargo::rustc-link-arg-bin=tephrite=-no-pie");
        }
        if is("OPT_LEVEL", "3") {
            gather_hot_functions(Path::new(&var("OUT_DIR").expect("cargo sets it"))).expect("OUT_DIR can be written");
        }
    }
}

/// Puts the functions that most compilations run side by side, so that fewer pages are mapped. A name that matches
/// nothing does no harm. `cargo xtask hot-functions` writes the list.
fn gather_hot_functions(folder: &Path) -> std::io::Result<()> {
    let pattern = |name| format!("*(.text.{name}* .text.unlikely.{name}*)\n");
    let patterns: String = include_str!("hot-functions.txt").lines().map(pattern).collect();
    let (script, probe) = (folder.join("hot.ld"), folder.join("probe.rs"));
    std::fs::write(&script, format!("SECTIONS {{ .text.hot : {{\n{patterns}}} }} INSERT AFTER .text;\n"))?;
    let argument = format!("-T{}", script.display());

    // mold and gold cannot read such a script.
    std::fs::write(&probe, "fn main() {}")?;
    let mut rustc = Command::new(var("RUSTC").expect("cargo sets it"));
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split_terminator('\x1f'));
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(["--target", &var("TARGET").expect("cargo sets it"), &format!("-Clink-arg={argument}")]);
    if rustc.arg(&probe).arg("--out-dir").arg(folder).output()?.status.success() {
        println!("cargo::rustc-link-arg-bin=tephrite={argument}");
    }
    Ok(())
}
