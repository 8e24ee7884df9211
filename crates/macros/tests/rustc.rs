//! What rustc, and through it Cargo, is told.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::Path;
use std::process::Command;

/// Checks a crate that holds one call. Returns whether that succeeded, its messages and the files that it depends on.
fn check(name: &str, arguments: &str) -> (bool, String, String) {
    let libraries = fs::read_dir(std::env::current_exe().unwrap().parent().unwrap()).unwrap().flatten();
    let is_ours = |name: &str| name.starts_with(&format!("{DLL_PREFIX}tephrite_macros-")) && name.ends_with(DLL_SUFFIX);
    let libraries = libraries.filter(|entry| is_ours(&entry.file_name().to_string_lossy()));
    let newest = libraries.max_by_key(|entry| entry.metadata().unwrap().modified().unwrap()).unwrap().path();
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("rs");
    fs::write(&source, format!("tephrite_macros::include_module!({arguments});")).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args([
        "--edition=2021",
        "--crate-type=lib",
        "--emit=metadata,dep-info",
        "--out-dir",
        env!("CARGO_TARGET_TMPDIR"),
    ]);
    let output = rustc.arg(format!("--extern=tephrite_macros={}", newest.display())).arg(&source).output().unwrap();
    let dependencies = fs::read_to_string(source.with_extension("d")).unwrap_or_default();
    (output.status.success(), String::from_utf8(output.stderr).unwrap(), dependencies)
}

#[test]
fn the_source_and_its_headers_are_dependencies() {
    let (succeeded, messages, dependencies) = check("good", r#""tests/kernels/scale.cl", "-DLANES=2","#);
    assert!(succeeded && messages.is_empty(), "{messages}");
    assert!(dependencies.contains("kernels/scale.cl") && dependencies.contains("kernels/lanes.h"), "{dependencies}");
}

#[test]
fn errors_and_warnings_are_rustcs() {
    for (arguments, should_succeed, expected) in [
        (r#""tests/kernels/scale.cl""#, false, "--> tests/kernels/lanes.h:1:"),
        (r#""tests/kernels/scale.cl", "-DLANES=4 -DLANES=2""#, true, "LANES"),
        (r#""tests/kernels/scale.cl", "--nonsense""#, false, "`--nonsense`"),
        (r#""absent.cl""#, false, "cannot read"),
        ("scale", false, "expected a path"),
    ] {
        let (succeeded, messages, _) = check("bad", arguments);
        assert!(succeeded == should_succeed && messages.contains(expected), "{arguments}: {messages}");
    }
}
