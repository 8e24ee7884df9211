//! Builds `calls.c` against the shared library, and runs it.
#![cfg(unix)]

use std::process::Command;

#[test]
fn every_function_works_from_c() {
    let (test, program) = (std::env::current_exe().unwrap(), concat!(env!("CARGO_TARGET_TMPDIR"), "/calls"));
    let libraries = test.parent().unwrap().display();
    let mut cc = Command::new("cc");
    cc.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-Iinclude", "tests/calls.c", "-o", program, "-pthread"]);
    cc.args([&format!("-L{libraries}"), &format!("-Wl,-rpath,{libraries}"), "-ltephrite_c"]);
    assert!(cc.status().unwrap().success());
    assert!(Command::new(program).env_remove("LD_LIBRARY_PATH").status().unwrap().success());
}
