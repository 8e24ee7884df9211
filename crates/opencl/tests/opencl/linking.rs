//! Several units in one module, and libraries.

use expect_test::{Expect, expect};
use tephrite_ir::Linkage;
use tephrite_opencl::Options;

use crate::{compile, module};

fn refused(texts: &[&str], expected: Expect) {
    let (module, context) = compile(texts, &Options::default());
    assert!(module.is_none());
    expected.assert_eq(&context.reports().iter().map(|report| report.to_line() + "\n").collect::<String>());
}

fn functions(texts: &[&str], options: &Options) -> Vec<(String, Linkage)> {
    module(texts, options).functions.into_iter().map(|function| (function.name, function.linkage)).collect()
}

#[test]
fn units_share_external_names_and_keep_static_ones() {
    let shared = "struct Pair { int a, b; }; inline int twice(int x) { return 2 * x; }";
    let first = format!(
        "{shared} extern constant int table[]; int sum(struct Pair); static int own(void) {{ return 1; }}
         kernel void k(global int *p) {{ *p = sum((struct Pair){{own(), table[*p]}}); }}"
    );
    let second = format!(
        "{shared} constant int table[] = {{3, 4}}; static int own(void) {{ return 2; }}
         int sum(struct Pair p) {{ return twice(p.a) + p.b + own(); }}"
    );
    let module = module(&[&first, &second], &Options::default());
    let names: Vec<&str> = module.functions.iter().map(|function| function.name.as_str()).collect();
    assert_eq!(names, ["k", "own", "sum", "twice", "own"]);
    assert_eq!(module.pool.globals.len(), 1);
}

#[test]
fn an_extern_variable_may_have_an_incomplete_type() {
    let first = "extern constant struct Hidden it; int peek(constant struct Hidden *);
                 kernel void k(global int *p) { *p = peek(&it); }";
    let second = "constant struct Hidden { int a; } it = {5}; int peek(constant struct Hidden *p) { return p->a; }";
    assert_eq!(module(&[first, second], &Options::default()).pool.globals.len(), 1);
}

#[test]
fn missing_definitions_matter_only_where_they_are_reached() {
    let text = "int f(void); int g(void); extern constant int c;\nint unused(void) { return g(); }\n\
                kernel void k(global int *p) { *p = f() + c; }";
    refused(
        &[text],
        expect![[r#"
        a.cl:3:37: error: `f` is called but never defined
        a.cl:3:43: error: `c` is used but never defined
    "#]],
    );
}

#[test]
fn repeated_definitions_are_refused() {
    let text = "constant int c = 1; int f(void) { return 1; } kernel void k(void) {}";
    refused(
        &[text, text],
        expect![[r#"
        b.cl:1:25: error: `f` is defined twice
        b.cl:1:59: error: `k` is defined twice
        b.cl:1:14: error: `c` is defined twice
    "#]],
    );
}

#[test]
fn declarations_must_fit_their_definitions() {
    let first = "struct S { int a; }; extern constant float c; int f(int); void g(struct S);";
    let second = "struct S { float a; }; constant int c = 1; int f(float x) { return x; } void g(struct S s) {}";
    refused(
        &[first, second],
        expect![[r#"
        a.cl:1:51: error: `f` is defined as `int f(float)`
        a.cl:1:64: error: `g` is defined as `void g(struct S)`
        a.cl:1:44: error: `c` is defined with the type `constant int`
    "#]],
    );
}

#[test]
fn a_library_exports_and_imports() {
    let text = r#"
        int outside(int);
        __attribute__((visibility("default"))) int shown(int x) { return outside(x); }
        __declspec(dllexport) __attribute__((visibility("hidden"))) void insisted(void) {}
        __attribute__((visibility("hidden"))) void hidden(void) {}
        static void own(void) {}
        void plain(void) {}
    "#;
    let named = |name: &str, linkage| (name.to_owned(), linkage);
    let options = Options { library: true, ..Options::default() };
    let mut expected =
        vec![named("shown", Linkage::Export), named("insisted", Linkage::Export), named("outside", Linkage::Import)];
    assert_eq!(functions(&[text], &options), expected);
    expected.insert(2, named("plain", Linkage::Export));
    assert_eq!(functions(&[text], &Options { export_all: true, ..options }), expected);
}
