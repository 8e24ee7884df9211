use std::thread;

use tephrite_source::TokenKind;

use crate::{Case, c};

/// The input is refused, on a small stack, with one error that holds `words`.
#[track_caller]
fn refused(case: Case, source: &str, words: &str) {
    let drain = || case.with(source, |preprocessor| while preprocessor.next_token().kind != TokenKind::End {}).1;
    let reports =
        thread::scope(|scope| thread::Builder::new().stack_size(512 << 10).spawn_scoped(scope, drain).unwrap().join())
            .unwrap();
    assert!(matches!(&reports[..], [report] if report.message.contains(words)), "{reports:?}");
}

#[test]
fn deep_nesting() {
    let nest = |open: &str, depth| format!("{}1{}", open.repeat(depth), ")".repeat(depth));
    refused(c(), &format!("#if {}\n#endif", nest("(", 200_000)), "limit of 256 levels");
    refused(c(), &format!("#if {}1\n#endif", "-!".repeat(100_000)), "limit of 256 levels");
    refused(c(), &format!("#define f(x) x\n{}", nest("f(", 300)), "limit of 256 levels");
    c().gives(format!("#define f(x) x\n{}", nest("f(", 256)), "1");
}

#[test]
fn long_inputs_that_are_flat() {
    c().gives(format!("#if {}1 == 200000\nyes\n#endif", "1+".repeat(199_999)), "yes");
    c().gives(format!("{}yes\n{}", "#if 1\n".repeat(20_000), "#endif\n".repeat(20_000)), "yes");
    let chain: String = (0..20_000).map(|index| format!("#define m{index} m{}\n", index + 1)).collect();
    c().gives(chain + "m0", "m20000");
}

#[test]
fn doubling() {
    let nest = format!("{}a{}", "d(".repeat(50), ")".repeat(50));
    refused(c(), &format!("#define d(x) {}\n{nest}", "x ".repeat(6000)), "macro expansion is over the limit");
    refused(c(), &format!("#define p(x) x ## x\n#define d(x) p(x)\n{nest}"), "limit of 65535 bytes");
    let headers: Vec<_> =
        (0..50).map(|level| (format!("{level}"), format!("#include \"{}\"\n", level + 1).repeat(2))).collect();
    let files: Vec<_> = headers.iter().map(|(name, text)| (&**name, &**text)).chain([("50", "")]).collect();
    refused(Case { files: &files, ..c() }, "#include \"0\"", "limit of 100000 includes");
    refused(Case { files: &[("a", "#include \"a\"")], ..c() }, "#include \"a\"", "limit of 200 levels");
}

#[test]
fn errors_stop_at_fifty() {
    let (_, reports) = c().with("#error\n".repeat(1000), |preprocessor| preprocessor.next_token());
    assert_eq!((reports.len(), &*reports[50].message), (51, "stopping after 50 errors"));
}

/// Any mix of fragments ends without a panic, and if it is valid, its printed text gives the same tokens.
#[test]
fn seeded_soup() {
    let fragments: Vec<_> = "\n#define a |\n#define f(x,...) |\n#define g(x) |\n#if |\n#ifdef |\n#else|\n#endif|\n#elif |\n#line |\
        \n#include |\n#pragma |\n#undef |\n#version |\n#|\n|\n| | |a|a|f(|g(|x|x|(|)|)|)|,|#|##|\"h\"|\"|'|/*|*/|//|\\\n|\\|1|.|+|<|>|%:|\
        é|__VA_ARGS__|__VA_OPT__(|_Pragma(|defined|__has_include(|__has_attribute(|__LINE__|TWICE(|once|unroll |?|:".split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..20_000 {
        let source: String = (0..random.u32(..24)).map(|_| fragments[random.usize(..fragments.len())]).collect();
        let case = Case { is_glsl: round % 4 == 0, files: &[("h", "#ifndef a\nf(\n#endif")], ..c() };
        let (text, reports) = case.with(&source, |preprocessor| preprocessor.print(false));
        reports.iter().for_each(|report| assert!(report.to_string().starts_with(report.severity.name())));
        if reports.is_empty() && !text.iter().any(|byte| b"#%\\'\"".contains(byte)) {
            assert_eq!(case.run(&text).0, case.run(&source).0, "{source:?}");
        }
    }
}
