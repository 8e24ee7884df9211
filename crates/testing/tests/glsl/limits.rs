//! Very long and very deep shaders.

use crate::compile;

fn in_main(declarations: &str, body: &str) -> String {
    format!(
        "#version 460\nlayout(binding = 0) buffer B {{ int x; bool b; }};\n{declarations}\nvoid main() {{ {body} }}"
    )
}

#[test]
fn long_chains_need_no_deep_recursion() {
    let ladder: String = (0..2000).map(|case| format!("if (x == {case}) x = {}; else ", case * 3)).collect();
    let constants: String = (1..5000).map(|n| format!("const int c{n} = c{} + 1;", n - 1)).collect();
    let calls: String = (1..3000).map(|n| format!("int f{n}(int a) {{ return f{}(a) + 1; }}", n - 1)).collect();
    let shaders = [
        in_main("", &format!("x = x{};", " * x - 1".repeat(20_000))),
        in_main("", &format!("b = b{};", " && x++ > 0".repeat(2000))),
        in_main("", &format!("{ladder} x = 0;")),
        in_main(&format!("layout(constant_id = 0) const int c0 = 1; {constants}"), "x = c4999;"),
        in_main(&format!("int f0(int a) {{ return a; }} {calls}"), "x = f2999(x);"),
    ];
    for shader in shaders {
        compile("long.comp", &shader, "").unwrap_or_else(|report| panic!("{}", &report[..200]));
    }
}

#[test]
fn many_cases_that_set_many_variables_stay_linear() {
    let each = |line: fn(u32) -> String| (0..2000).map(line).collect::<String>();
    let (declared, cases, sum) = (
        each(|n| format!("int v{n} = 0;")),
        each(|n| format!("case {n}: v{n} = x; break;")),
        each(|n| format!("x += v{n};")),
    );
    let words = compile("wide.comp", &in_main("", &format!("{declared} switch (x) {{ {cases} }} {sum}")), "").unwrap();
    assert!(words.len() < 200_000, "{} words", words.len());
}

#[test]
fn deep_nesting_meets_a_limit() {
    let nested =
        |open: &str, inner: &str, close: &str| format!("{}{inner}{}", open.repeat(50_000), close.repeat(50_000));
    let structs: String = (1..1000).map(|n| format!("struct S{n} {{ S{} s; }};", n - 1)).collect();
    let shaders = [
        in_main("", &format!("x = {};", nested("(", "x", ")"))),
        in_main("", &format!("x = {};", nested("- ", "x", ""))),
        in_main("", &format!("x = {};", nested("", "x", ".x"))),
        in_main("", &format!("x = {};", nested("b ? 1 : ", "x", ""))),
        in_main("", &format!("int a[] = {};", nested("{", "1", "}"))),
        in_main("", &format!("int a{};", "[1]".repeat(50_000))),
        in_main("", &nested("{", "", "}")),
        in_main("", &nested("if (b) ", ";", "")),
        in_main(&format!("struct S0 {{ int a; }}; {structs}"), ""),
    ];
    for shader in shaders {
        let report = compile("deep.comp", &shader, "").expect_err("it is too deep");
        assert!(report.contains("limit of 256 levels"), "{}", &report[..200]);
    }
}

#[test]
fn calls_that_double_stay_small_or_meet_a_limit() {
    let doubling = |parameter: &str, argument: &str| {
        let level = |n: u32| format!("void f{n}({parameter}) {{ f{0}(s); f{0}(s); }}", n - 1);
        let functions: String = (1..50).map(level).collect();
        in_main(
            &format!("layout(binding = 1) uniform sampler2D t; void f0({parameter}) {{ x++; }} {functions}"),
            &format!("f49({argument});"),
        )
    };
    assert!(compile("doubling.comp", &doubling("int s", "1"), "").expect("calls can stay").len() < 1 << 20);
    assert!(
        compile("doubling.comp", &doubling("sampler2D s", "t"), "").expect_err("all are inlined").contains("limit")
    );
}
