//! Calls with arguments of mixed types are accepted, and get their overload, where clang says so.

use std::process::Command;

use tephrite_testing::{Build, Driver, Rig};

const VALUES: &[&str] = &[
    "bool", "char", "uchar", "short", "int", "uint", "long", "half", "float", "double", "int4", "uint4", "float4",
    "double4",
];
const SCALARS: &[&str] = &["char", "int", "uint", "long", "float", "double"];
const POINTERS: &[&str] = &[
    "global int *",
    "global uint *",
    "local volatile int *",
    "global float *",
    "global const float *",
    "constant float *",
    "private float *",
    "private int *",
    "private float4 *",
    "global half *",
];

/// Some functions, and the types to try for each of their parameters.
const CALLS: &[(&str, &[&[&str]])] = &[
    ("abs clz sqrt native_sin isnan length any convert_float convert_int4_sat get_local_id nan", &[VALUES]),
    ("min pow fmax ldexp pown step dot mul24 rotate upsample isless", &[VALUES, VALUES]),
    ("clamp mad mix select smoothstep mad_sat", &[VALUES, SCALARS, VALUES]),
    ("atomic_add atomic_xchg atom_max", &[POINTERS, SCALARS]),
    ("vload4 vload_half", &[SCALARS, POINTERS]),
    ("fract frexp", &[VALUES, POINTERS]),
    ("vstore4 vstore_half", &[VALUES, SCALARS, POINTERS]),
];
const TRIES: usize = 40;
const PRELUDE: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef struct { int member; } Other;\n";

fn calls() -> Vec<String> {
    let (mut random, mut calls) = (fastrand::Rng::with_seed(0x5eed), Vec::new());
    for &(names, parameters) in CALLS {
        for name in names.split(' ').flat_map(|name| [name; TRIES]) {
            let argument = |types: &&[&str]| format!("*({} global *)in", types[random.usize(..types.len())]);
            calls.push(format!("{name}({})", Vec::from_iter(parameters.iter().map(argument)).join(", ")));
        }
    }
    calls.sort();
    calls.dedup();
    calls
}

/// The type of each call, which clang names when the result is given to a struct, or nothing where it refuses the call.
fn types_by_clang(calls: &[String]) -> Vec<Option<String>> {
    let lines: String = calls.iter().map(|call| format!("{{ Other other = {call}; }}\n")).collect();
    let path = format!("{}/choice.cl", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, format!("{PRELUDE}void f(global void *in) {{\n#line 1\n{lines}}}\n")).unwrap();
    let flags =
        "-cl-std=CL1.2 -target spir -fsyntax-only -w -ferror-limit=0 -fno-caret-diagnostics -fshow-overloads=best";
    let output = Command::new("clang").args(flags.split(' ')).arg(&path).output().expect("clang is installed");
    let (messages, mut errors) = (String::from_utf8_lossy(&output.stderr), vec![Vec::new(); calls.len()]);
    for message in messages.lines().filter_map(|line| line.strip_prefix(&path)).filter(|it| it.contains(" error: ")) {
        let line: usize = message.split(':').nth(1).and_then(|line| line.parse().ok()).expect("it has a line");
        errors[line - 1].push(message);
    }
    let named_type = |errors: &Vec<&str>| match errors[..] {
        [only] => only.split_once("expression of incompatible type '")?.1.split('\'').next().map(str::to_owned),
        _ => None,
    };
    errors.iter().map(named_type).collect()
}

#[test]
fn overloads_are_chosen_as_by_clang() {
    let (rig, calls) = (Rig::new(), calls());
    let types = types_by_clang(&calls);
    let accepted = types.iter().flatten().count();
    assert!(accepted > 200 && accepted < calls.len() - 200, "clang accepts {accepted} of {} calls", calls.len());
    let differences = calls.iter().zip(&types).filter_map(|(call, ty)| {
        let check = match ty {
            Some(ty) => format!("_Static_assert(__builtin_types_compatible_p(__typeof__({call}), {ty}), \"\")"),
            None => call.clone(),
        };
        let source = format!("{PRELUDE}void f(global void *in) {{ {check}; }}\nkernel void k(void) {{}}");
        let build = Build { driver: Driver::Lavapipe, optimize: false };
        match (ty, rig.compile_source("call.cl", source.as_bytes(), &[], build)) {
            (Some(ty), Err(error)) => {
                Some(format!("{call} is {ty}, but: {}", error.lines().next().unwrap_or_default()))
            }
            (None, Ok(_)) => Some(format!("{call} should be refused")),
            _ => None,
        }
    });
    let differences: Vec<_> = differences.collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
