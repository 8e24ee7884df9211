//! The examples of the README, and of the pages that have no tests of their own.

use crate::{Folder, manual};

const SAXPY: &str = include_str!("../../../../examples/saxpy.cl");

/// Runs those lines of a page's shell examples that use the installed command, and counts them.
fn run_commands(folder: &Folder, page: &str) -> usize {
    let examples = manual(page, "sh");
    let commands: Vec<_> = examples.lines().filter(|line| line.starts_with("tephrite ")).collect();
    folder.shell_ok(&format!("set -e\n{}", commands.join("\n")));
    commands.len()
}

#[test]
#[cfg(feature = "translate")]
fn readme() {
    let folder = Folder::with(&[("k.cl", SAXPY)]);
    assert_eq!(run_commands(&folder, "../README"), 5);
    assert_eq!(folder.module("k.spv").kernels[0].name, "saxpy");
    assert!(folder.text("k.metal").contains("kernel void saxpy"));
}

#[test]
fn debugging() {
    let folder = Folder::with(&[("k.cl", SAXPY)]);
    assert_eq!(run_commands(&folder, "debugging"), 1);
    let modes = |line: &str| folder.shell_ok(line).matches("OpExecutionMode %saxpy RoundingModeRTE").count();
    assert_eq!(modes("tephrite dis k.spv"), 0);
    assert_eq!(modes("tephrite compile -g --enable round-to-nearest32 k.cl -S -o -"), 1);
}

#[test]
fn assembly_and_ir() {
    let folder = Folder::with(&[("k.cl", SAXPY)]);
    folder.ok("compile k.cl -o module.spvasm");
    assert_eq!(run_commands(&folder, "assembly") + run_commands(&folder, "ir"), 5);
    folder.module("module.spv");
    folder.write("module.spvasm", "\n OpCapabilty Shader\n");
    assert_eq!(folder.tephrite("asm module.spvasm").errors.trim_end(), manual("assembly", "text").trim_end());
}

#[test]
fn annotations() {
    let folder = Folder::with(&[("stages.cl", &manual("annotations", "c"))]);
    folder.ok("compile stages.cl");
    assert_eq!(folder.module("stages.spv").entry_points.len(), 2);
}
