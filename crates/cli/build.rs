//! Links the binary to start quickly. A typical compilation takes about as long as the dynamic loader does.

use std::env::var;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// Where the x86-64 ABI puts it.
const LOADER: &str = "/lib64/ld-linux-x86-64.so.2";

fn main() {
    println!("cargo::rerun-if-env-changed=TEPHRITE_ORDINARY_START");
    println!("cargo::rustc-check-cfg=cfg(bare_start)");
    let is = |name, value| var(name).is_ok_and(|found| found == value);
    if !is("CARGO_CFG_TARGET_OS", "linux") || !is("CARGO_CFG_TARGET_ENV", "gnu") {
        return;
    }
    // Two libraries fewer to load, and no relocations to apply.
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    link_with("-Wl,--wrap=pow");
    if !var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static")) {
        link_with("-no-pie");
        if is("TARGET", "x86_64-unknown-linux-gnu") && var("TEPHRITE_ORDINARY_START").is_err() {
            leave_out_the_loader();
        }
    }
    if is("OPT_LEVEL", "3") {
        gather_hot_functions();
    }
}

fn link_with(argument: &str) {
    println!("cargo::rustc-link-arg-bin=tephrite={argument}");
}

fn scratch_file(name: &str, text: &str) -> PathBuf {
    let path = PathBuf::from(var("OUT_DIR").expect("cargo sets it")).join(name);
    fs::write(&path, text).expect("OUT_DIR can be written");
    path
}

/// An empty program, if the linker takes these arguments.
fn probe(arguments: &[&str]) -> Option<PathBuf> {
    let source = scratch_file("probe.rs", "fn main() {}");
    let program = source.with_extension("");
    let mut rustc = Command::new(var("RUSTC").ok()?);
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split_terminator('\x1f'));
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    rustc.args(["--target", &var("TARGET").ok()?, "-o"]).args([&program, &source]);
    rustc.output().ok()?.status.success().then_some(program)
}

/// See `src/startup/bare`. It needs a loader that can be run by hand with `--argv0`, as glibc's can from 2.33.
fn leave_out_the_loader() {
    let argument = "-Wl,--no-dynamic-linker";
    let runs = |program| Command::new(LOADER).args(["--argv0", "probe"]).arg(program).output();
    if probe(&["-no-pie", argument]).is_some_and(|program| runs(program).is_ok_and(|run| run.status.success())) {
        link_with(argument);
        link_with("-Wl,--entry=tephrite_entry");
        println!("cargo::rustc-cfg=bare_start");
        println!("cargo::rustc-env=TEPHRITE_LOADER={LOADER}");
    }
}

/// Puts the functions that most compilations run side by side, so that fewer pages are mapped. A name that matches
/// nothing does no harm. `cargo xtask hot-functions` writes the list.
fn gather_hot_functions() {
    let pattern = |name| format!("*(.text.{name}* .text.unlikely.{name}*)\n");
    // A name ends in a hash that depends on the toolchain and the features. Where it differs, the rest of the name still
    // finds the function, along with the other instances of a generic one.
    let names = include_str!("hot-functions.txt").lines();
    let stems = names.clone().filter_map(|name| Some(&name[..name.rfind("17h")? + 3]));
    let patterns: String = names.chain(stems).map(pattern).collect();
    let script = scratch_file("hot.ld", &format!("SECTIONS {{ .text.hot : {{\n{patterns}}} }} INSERT AFTER .text;\n"));
    let argument = format!("-T{}", script.display());
    // mold and gold cannot read such a script.
    if probe(&[&argument]).is_some() {
        link_with(&argument);
    }
}
