use crate::{Case, c, words};

fn among<'a>(files: &'a [(&'a str, &'a str)], directories: &[&str]) -> Case<'a> {
    let mut case = Case { files, ..c() };
    case.options.include_directories = directories.iter().map(|&directory| directory.into()).collect();
    case
}

#[test]
fn quotes_look_beside_the_includer_first() {
    let files = [("a.h", "top"), ("lib/a.h", "lib"), ("lib/b.h", "#include \"a.h\"\n__FILE__"), ("x/a.h", "x")];
    among(&files, &["x", "lib/"]).gives("#include \"a.h\"\n#include <a.h>\n#include <b.h>", "top x lib \"lib/b.h\"");
}

#[test]
fn include_next_goes_on_searching() {
    among(&[("x/a.h", "x\n#include_next <a.h>"), ("y/a.h", "y")], &["x", "y"]).gives("#include <a.h>", "x y");
}

#[test]
fn computed_names() {
    let prelude = "#define S(x) #x\n#define X(x) S(x)\n#define DIR lib\n#define ANGLED <lib/a.h>\n";
    among(&[("lib/a.h", "a")], &[""]).gives(format!("{prelude}#include X(DIR/a.h)\n#include ANGLED"), "a a");
}

#[test]
fn has_include() {
    let source =
        "#if __has_include(<a.h>) && __has_include(\"toy.h\") && !__has_include(\"b.h\")\n#include <a.h>\n#endif";
    among(&[("x/a.h", "__LINE__")], &["x"]).gives(source, "1");
}

#[test]
fn guards_and_once() {
    let files = [
        ("guarded.h", "// note\n#ifndef G\n#define G\ng\n#endif\n"),
        ("tail.h", "#ifndef T\n#define T\n#endif\nt"),
        ("else.h", "#ifndef E\n#define E\n#else\ne\n#endif"),
        ("once.h", "#pragma once\no"),
        ("x/../once.h", "#pragma once\no"),
    ];
    let twice = |name| format!("#include \"{name}\"\n#include \"{name}\"\n");
    let source = ["guarded.h", "tail.h", "else.h", "once.h", "x/../once.h", "toy.h"].map(twice).concat();
    among(&files, &[]).gives(source + "#undef G\n#include \"guarded.h\"", "g t t e o from_toy g");
}

#[test]
fn forced_includes_come_first_and_count_as_dependencies() {
    let mut case = among(&[("first.h", "#define A 1"), ("b.h", "b")], &[]);
    case.options.forced_includes.push("first.h".into());
    let (result, _) = case.with("A\n#include \"b.h\"\n#include \"b.h\"\n#include <toy.h>", |preprocessor| {
        (words(preprocessor), preprocessor.context.sources.included_files().collect::<Vec<_>>().join(" "))
    });
    assert_eq!(result, ("1 b b from_toy".into(), "first.h b.h".into()));
}

#[test]
fn faults() {
    c().reports("#include <no.h>\n#error unreached", "main.c:1:10: error: cannot find the file `no.h`");
    c().reports("#include no", "main.c:1:10: error: expected `\"file\"` or `<file>`");
    let lines = "a.h:1:2: error: this conditional has no `#endif`\nmain.c:2:2: error: this `#endif` has no `#if`";
    among(&[("a.h", "#if 1")], &[]).reports("#include \"a.h\"\n#endif", lines);
    among(&[("a.h", "/* open")], &[]).reports("#include \"a.h\"\n*/", "a.h:1:1: error: this comment is never closed");
}
