//! The start without the C library, and the start over with it.

#![allow(unsafe_code)]

#[path = "../../src/startup/bare/memory.rs"]
mod memory;

use crate::{Folder, KERNEL, SHADER};

fn folder() -> Folder {
    let warned =
        "#include \"once.h\"\n#include \"./once.h\"\n#warning mind\nkernel void k(global T *v) { v->x = sin(v->x); }\n";
    let header = "#pragma once\ntypedef struct { float x; } T;\n";
    Folder::with(&[
        ("k.cl", KERNEL),
        ("a.frag", SHADER),
        ("w.cl", warned),
        ("in/once.h", header),
        ("bad.cl", "int x = ;"),
    ])
}

/// The loader, if it runs, says what it loads.
fn loads_the_c_library(folder: &Folder, line: &str, status: i32) -> bool {
    let outcome = folder.shell(&format!("LD_DEBUG=libs tephrite {line}"));
    assert_eq!(outcome.status, status, "{line}: {outcome:#?}");
    outcome.errors.contains("libc.so")
}

#[test]
fn one_job_needs_no_loader() {
    let (folder, is_ordinary) = (folder(), option_env!("TEPHRITE_ORDINARY_START").is_some());
    let lines = [
        "compile k.cl -o k.spv",
        "compile k.cl -o k.spv -g -MD --time",
        "compile k.cl -o /dev/null",
        "compile k.cl -c -o k.o",
        "compile k.o -o k.h",
        "compile w.cl -I nowhere -I in",
        "compile w.cl -I in -E --diagnostics json",
        "compile a.frag -S",
        "clspv k.cl -o k.spv -cl-std=CL3.0",
        "glslc a.frag -O -o a.spv",
        "dis k.spv -o k.spvasm",
        "dis k.spv",
        "asm k.spvasm -o k.spv",
        "reflect k.spv --json",
        "--help",
    ];
    for line in lines {
        assert_eq!(loads_the_c_library(&folder, line, 0), is_ordinary, "{line}");
    }
    assert_eq!(loads_the_c_library(&folder, "compile bad.cl", 1), is_ordinary);
}

#[test]
fn pipes_are_read_once() {
    let folder = folder();
    folder.ok("compile k.cl -o k.spv");
    let lines = [
        "compile -x cl - -o piped.spv < <(cat k.cl)",
        "compile -x cl <(cat k.cl) -o piped.spv",
        "compile -x cl fifo -o piped.spv & cat k.cl > fifo; wait $!",
    ];
    folder.shell_ok("mkfifo fifo");
    for line in lines {
        folder.write("piped.spv", "");
        assert!(loads_the_c_library(&folder, line, 0), "{line}");
        assert_eq!(folder.read("piped.spv"), folder.read("k.spv"), "{line}");
    }
}

#[test]
fn a_start_over_repeats_nothing() {
    let folder = folder();
    // The second job's message needs the C library, after the first job has printed.
    let outcome = folder.shell("tephrite compile -E -I in w.cl missing.cl");
    assert_eq!((outcome.status, outcome.output.matches("typedef").count()), (1, 1));
    assert_eq!(outcome.errors.matches("warning: ").count(), 1, "{}", outcome.errors);
    assert!(outcome.errors.contains("cannot read `missing.cl`: No such file"), "{}", outcome.errors);
}

#[test]
fn a_start_over_keeps_the_name_and_finds_the_binary() {
    let folder = folder();
    folder.shell_ok("ln -s \"$(command -v tephrite)\" ./-odd; ln -s -- -odd glslc");
    for start in ["./glslc", "PATH= glslc", "exec -a glslc ./-odd", "PATH=; exec -a glslc -- -odd"] {
        let assembly = folder.shell_ok(&format!("exec < a.frag; {start} -fshader-stage=frag - -S -o -"));
        assert!(assembly.contains("OpEntryPoint Fragment"), "{start}: {assembly}");
    }
}

#[test]
fn closed_streams_lose_no_file() {
    let folder = folder();
    folder.ok("compile k.cl -o k.spv");
    let expected = folder.read("k.spv");
    for closing in ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"] {
        folder.shell_ok(&format!("rm k.spv; tephrite compile k.cl -o k.spv {closing}"));
        assert_eq!(folder.read("k.spv"), expected, "{closing}");
    }
    assert_eq!(folder.names(), "a.frag bad.cl in k.cl k.spv w.cl");
}

#[test]
fn a_small_address_space_is_enough() {
    let folder = folder();
    folder.shell_ok("ulimit -v 100000; tephrite compile k.cl -o k.spv && tephrite compile -x cl - -o piped.spv < k.cl");
    assert_eq!(folder.read("piped.spv"), folder.read("k.spv"));
}

#[test]
fn a_full_standard_output_is_an_error() {
    let outcome = folder().shell("tephrite compile k.cl -o - > /dev/full");
    assert!(outcome.status == 1 && outcome.errors.contains("cannot write `<stdout>`"), "{outcome:#?}");
}

#[test]
fn byte_functions_agree_with_the_c_library() {
    let original: Vec<u8> = (0..2200).map(|index| (index % 251 + 1) as u8).collect();
    for size in (0..100).chain([255, 511, 512, 513, 700]) {
        for to in (720..760).chain([0, 740 - size, 740 + size, 1450]) {
            let (mut ours, mut theirs) = (original.clone(), original.clone());
            let base = ours.as_mut_ptr();
            unsafe { memory::memmove(base.add(to), base.add(740), size) };
            theirs.copy_within(740..740 + size, to);
            assert_eq!(ours, theirs, "{size} bytes to {to}");

            let order = unsafe { memory::memcmp(ours.as_ptr().add(700), original.as_ptr().add(700), size) };
            assert_eq!(order.cmp(&0), ours[700..][..size].cmp(&original[700..][..size]));

            unsafe { memory::memset(ours.as_mut_ptr().add(to), 0x1f0, size) };
            theirs[to..][..size].fill(0xf0);
            assert_eq!(ours, theirs, "{size} bytes at {to}");

            ours[to + size] = 0;
            assert_eq!(unsafe { memory::strlen(ours.as_ptr().add(to)) }, size);
        }
    }
}
