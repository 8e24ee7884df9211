//! Long programs compile and deep ones are refused, on a small stack.

use tephrite_opencl::Options;

use crate::compile;

/// Frames are several times larger without optimization.
const STACK: usize = if cfg!(debug_assertions) { 4 << 20 } else { 1536 << 10 };
const LONG: usize = 20_000;

/// The first error.
fn outcome(text: String) -> Option<String> {
    let work = move || compile(&[&text], &Options::default()).1.diagnostics.list().first().map(|it| it.message.clone());
    std::thread::Builder::new().stack_size(STACK).spawn(work).unwrap().join().unwrap()
}

fn kernel(body: &str) -> String {
    format!(
        "struct N {{ global struct N *next; }}; int f(int x) {{ return x; }}
         kernel void k(global int *p, global struct N *n, int x) {{ {body} }}"
    )
}

fn numbered(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

#[test]
fn length_costs_no_stack() {
    for body in [
        format!("*p = x{};", " + x - 1.0f".repeat(LONG)),
        format!("*p = x{};", numbered(LONG, |i| format!(" && p[{i}]"))),
        format!("*p = (x{});", ", x++".repeat(LONG)),
        format!("*p = {} 0;", numbered(LONG, |i| format!("x == {i} ? p[{i}] : "))),
        numbered(LONG, |i| format!("if (x == {i}) p[{i}] = 1; else ")) + "return;",
        format!("switch (x) {{ {} }}", numbered(LONG, |i| format!("case {i}: p[{i}] = 1; break;"))),
        format!("switch (x) {{ {} *p = 1; }}", numbered(LONG, |i| format!("case {i}: "))),
        numbered(2000, |i| format!("l{i}: if (p[{i}]) goto l{};", i * 7 % 2000)),
        format!("const int table[] = {{ {} }}; *p = table[x];", numbered(LONG, |i| format!("{i},"))),
    ] {
        assert_eq!(outcome(kernel(&body)), None, "{body:.60}");
    }
}

fn nests(depth: usize) -> Vec<String> {
    let nest = |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
    vec![
        format!("*p = {};", nest("(", "x", ")")),
        format!("*p = {};", nest("x + (", "x", ")")),
        format!("*p = {};", nest("~", "x", "")),
        format!("*p = {};", nest("(int)", "x", "")),
        format!("*p = {};", nest("f(", "x", ")")),
        format!("*p = {};", nest("p[", "x", "]")),
        format!("*p = {};", nest("x ? ", "1", " : 2")),
        format!("*p = {};", nest("sizeof ", "x", "")),
        format!("*p = {} != 0;", nest("", "n", "->next")),
        nest("x = ", "1;", ""),
        nest("{", "", "}"),
        nest("if (x) ", "*p = 1;", ""),
        nest("while (x--) {", "*p = 1;", "}"),
        nest("switch (x) { case 1: ", "*p = 1;", "}"),
        format!("int {};", nest("(", "y", ")")),
        format!("int {};", nest("*", "y", "")),
        format!("int y = {};", nest("{", "1", "}")),
        nest("struct {", "int y;", "} s;"),
        nest("typeof(", "int", ")") + " y;",
    ]
}

#[test]
fn nesting_up_to_the_limit_compiles() {
    for body in nests(490) {
        assert_eq!(outcome(kernel(&body)), None, "{body:.60}");
    }
}

#[test]
fn deeper_nesting_names_the_limit() {
    for body in nests(LONG) {
        let message = outcome(kernel(&body));
        assert!(message.as_ref().is_some_and(|it| it.contains("more than 500 levels")), "{body:.60}: {message:?}");
    }
}

#[test]
fn sizes_have_limits() {
    for text in [
        kernel("char a[1 << 16][1 << 15];"),
        "struct S { char a[1 << 30], b[1 << 30]; };".into(),
        "constant char table[] = { [2000000000] = 1 };".into(),
        "constant char table[] = { [0 ... 5000000] = 1 };".into(),
    ] {
        assert!(outcome(text.clone()).is_some_and(|it| it.contains("which is the limit")), "{text}");
    }
}

#[test]
fn lowering_stops_after_too_many_errors() {
    let calls = numbered(60, |index| format!("void missing{index}(void); missing{index}();"));
    let message = outcome(kernel(&format!("p[0] = sin((float)x); {calls}")));
    assert!(message.is_some_and(|message| message.contains("never defined")));
}

#[test]
fn many_variables_and_many_branches_do_not_multiply() {
    let count = 2000;
    let body = numbered(count, |index| format!("int v{index} = 0;"))
        + "switch (x) {"
        + &numbered(count, |index| format!("case {index}: v{index} = *p; break;"))
        + "}";
    let module = compile(&[&kernel(&body)], &Options::default()).0.unwrap();
    let operands = |body: &tephrite_ir::Body| body.instructions.iter().map(|it| body.args(it).len()).sum::<usize>();
    assert!(module.functions.iter().map(|function| operands(&function.body)).sum::<usize>() < 20 * count);
}
