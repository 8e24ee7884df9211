//! Each file in `diagnostics/` must give exactly the messages that its comments state.
//!
//! `// error: TEXT` and `// warning: TEXT` stand on the line of the message, and quote a part of it. A first line of
//! `// options: ...` sets options.

use std::path::Path;

use expect_test::expect;
use tephrite_opencl::{Options, Version};
use tephrite_source::Severity;

use crate::{compile, rendered};

fn options(text: &str) -> Options {
    let mut options = Options::default();
    for word in text.lines().next().and_then(|line| line.strip_prefix("// options:")).unwrap_or("").split_whitespace() {
        match word {
            "CL2.0" => options.version = Version::V2_0,
            "no-fp16" => options.features.fp16 = false,
            "no-fp64" => options.features.fp64 = false,
            "no-images" => options.features.images = false,
            _ => panic!("unknown option {word}"),
        }
    }
    options
}

fn differences(text: &str) -> Vec<String> {
    let mut expected = Vec::new();
    for (line, source) in (1..).zip(text.lines()) {
        for comment in source.split("// ").skip(1) {
            let error = comment.strip_prefix("error: ").map(|part| (Severity::Error, part));
            let stated = error.or(comment.strip_prefix("warning: ").map(|part| (Severity::Warning, part)));
            expected.extend(stated.map(|(severity, part)| (line, severity, part.trim())));
        }
    }
    let (module, context) = compile(&[text], &options(text));
    assert_eq!(module.is_none(), context.diagnostics.has_errors());
    let mut differences = Vec::new();
    for given in context.diagnostics.list() {
        let line = context.sources.place(given.span.first).map_or(0, |place| place.line);
        match expected.iter().position(|it| (it.0, it.1) == (line, given.severity) && given.message.contains(it.2)) {
            Some(index) => _ = expected.remove(index),
            None => differences.push(format!("{line}: unexpected {:?}: {}", given.severity, given.message)),
        }
    }
    differences.extend(expected.iter().map(|(line, severity, part)| format!("{line}: missing {severity:?}: {part}")));
    differences
}

#[test]
fn files_give_the_messages_that_they_state() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/opencl/diagnostics");
    let (mut count, mut failures) = (0, Vec::new());
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let found = differences(&std::fs::read_to_string(&path).unwrap());
        failures.extend(found.iter().map(|difference| format!("{}:{difference}", path.file_name().unwrap().display())));
        count += 1;
    }
    assert!(count > 0 && failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn several_errors_show_their_causes_and_fixes() {
    let text = "\
typedef struct { float4 position; } Particle;
float length_of(float4 v);
kernel void step(global Particle *particles, float *scratch) {
    int index = get_global_id(0)
    particles[indx].position = 0;
    particles->positon.x = length_of((int4)(1));
}
";
    expect![[r#"
        error: this pointer parameter of a kernel has no address space
         --> a.cl:3:53
          |
        3 | kernel void step(global Particle *particles, float *scratch) {
          |                                                     ^^^^^^^
          |
          = help: make it `global`, `constant` or `local`, or give it an `aclspv_storage_class`
        error: expected `;` after this, found `particles`
         --> a.cl:4:32
          |
        4 |     int index = get_global_id(0)
          |                                ^
        error: undeclared identifier `indx`
         --> a.cl:5:15
          |
        5 |     particles[indx].position = 0;
          |               ^^^^
          |
          = help: did you mean `index`?
        error: `Particle` has no member `positon`
         --> a.cl:6:16
          |
        6 |     particles->positon.x = length_of((int4)(1));
          |                ^^^^^^^
          |
          = help: did you mean `position`?
        error: argument 1 of `length_of` needs `float4`, and gets `int4`
         --> a.cl:6:38
          |
        6 |     particles->positon.x = length_of((int4)(1));
          |                                      ^
          |
          = help: use `convert_float4`
    "#]]
    .assert_eq(&rendered(&compile(&[text], &Options::default()).1));
}

#[test]
fn habits_of_other_languages_get_advice() {
    for (text, advice) in [
        ("uint32_t f(void);", "OpenCL C has `uint`"),
        ("void f(void) { __syncthreads(); }", "OpenCL C has `barrier`"),
        ("struct S { int a; }; void f(S *s);", "write `struct S`"),
        ("float2 f(void) { return float2(1, 2); }", "`(float2)(...)`"),
        ("void f(global float *p) { atomic_add(p, 1.0f); }", "there is no `atomic_add(global float *, float)`"),
        ("#version 450", "`-fshader-stage`"),
    ] {
        let messages = rendered(&compile(&[text], &Options::default()).1);
        assert!(messages.contains(advice), "{messages}");
    }
}

#[test]
fn recursion_shows_the_cycle() {
    let text = "\
int odd(int n);
int even(int n) { return n == 0 || odd(n - 1); }
int odd(int n) { return n != 0 && even(n - 1); }
kernel void parity(global int *p) { *p = even(*p); }
";
    expect![[r#"
        error: `even` calls itself, and OpenCL C has no recursion
         --> a.cl:2:36
          |
        2 | int even(int n) { return n == 0 || odd(n - 1); }
          |                                    ^^^ `even` calls `odd`
          |
        note: `odd` calls `even`
         --> a.cl:3:35
          |
        3 | int odd(int n) { return n != 0 && even(n - 1); }
          |                                   ^^^^
    "#]]
    .assert_eq(&rendered(&compile(&[text], &Options::default()).1));
}
