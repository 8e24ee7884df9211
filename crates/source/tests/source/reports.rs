use expect_test::expect;
use tephrite_source::{Diagnostics, Pos, Report, Severity, TokenKind, Warning};

use crate::{Case, c};

/// Reports an error at each `bad`.
fn complain(case: Case, source: impl AsRef<[u8]>) -> Report {
    let ((), mut reports) = case.with(source, |preprocessor| {
        let bad = preprocessor.context.names.intern("bad");
        loop {
            match preprocessor.next_token() {
                token if token.kind == TokenKind::End => break,
                token if token.is(bad) => {
                    _ = preprocessor.context.diagnostics.error(token.pos, "bad \"word\"").label("here").help("drop it")
                }
                _ => {}
            }
        }
    });
    reports.remove(0)
}

#[test]
fn chains_of_macros_and_includes() {
    let files =
        [("a.h", "\n#include \"b.h\""), ("b.h", "#define INNER(x) x + bad\n#define OUTER INNER(1)\nint y = OUTER;")];
    expect![[r#"
        error: bad "word"
         --> b.h:3:9
          |
        3 | int y = OUTER;
          |         ^^^^^ here
          |
        note: in the expansion of `OUTER`
         --> b.h:2:15
          |
        2 | #define OUTER INNER(1)
          |               ^^^^^
        note: in the expansion of `INNER`
         --> b.h:1:22
          |
        1 | #define INNER(x) x + bad
          |                      ^^^
          = note: in a file included from a.h:2
          = note: in a file included from main.c:1
          = help: drop it"#]]
    .assert_eq(&complain(Case { files: &files, ..c() }, "#include \"a.h\"").to_string());
}

#[test]
fn an_argument_is_shown_where_it_was_written() {
    assert_eq!(complain(c(), "#define f(x) x\nf(1 +\n  bad)").to_line(), "main.c:3:3: error: bad \"word\"");
}

#[test]
fn json() {
    expect![[r#"{"severity":"error","warning":null,"message":"bad \"word\"","location":{"file":"main.c","line":1,"column":9,"end_column":12,"text":"/* � */\u0009bad"},"label":"here","notes":[],"help":"drop it","rendered":"error: bad \"word\"\n --> main.c:1:9\n  |\n1 | /* � */    bad\n  |            ^^^ here\n  |\n  = help: drop it"}"#]].assert_eq(&complain(c(), b"/* \xe9 */\tbad\r\n").to_json());
}

#[test]
fn a_long_line_is_cut() {
    let text = complain(c(), format!("{0}bad{0}", "(".repeat(100_000))).to_string();
    assert!(text.len() < 1000 && text.contains("main.c:1:100001"), "{text}");
}

#[test]
fn warning_flags() {
    let severity = |flags: &[&str], warning| {
        let mut diagnostics = Diagnostics::default();
        diagnostics.options.flags = flags.iter().map(|&flag| flag.into()).collect();
        diagnostics.warn(warning, Pos::NONE, "");
        diagnostics.list().first().map(|diagnostic| diagnostic.severity)
    };
    let (on, off) = (Warning::on("a"), Warning::off("a"));
    assert_eq!(severity(&[], on), Some(Severity::Warning));
    assert_eq!(severity(&["error", "b"], off), None);
    assert_eq!(severity(&["no-a", "all"], on), None);
    assert_eq!(severity(&["all", "error"], off), Some(Severity::Error));
    assert_eq!(severity(&["error=a"], off), Some(Severity::Error));
    assert_eq!(severity(&["no-error=a", "error"], on), Some(Severity::Warning));
}
