use crate::c;

#[test]
fn one_group_of_a_conditional_is_read() {
    c().gives("#if 0\na\n#elif 1\nb\n#elif 1/0\nc\n#else\nd\n#endif", "b");
    c().gives("#define A\n#ifndef A\n#if 1\na\n#else\nb\n#endif\n#elifdef A\nc\n#endif", "c");
    c().gives("#if 0\n#nonsense '\n#error no\n#else\nyes\n#endif\n#\n", "yes");
}

#[test]
fn a_skipped_group_ends_only_at_a_real_directive() {
    for disguise in
        ["/*\n#endif\n*/", "a \\\n#endif", "// \\\n#endif", "a #endif", "a /*\n*/ #endif", "'\"' /*\n#endif */"]
    {
        c().gives(format!("#if 0\n{disguise}\n#endif\nend"), "end");
    }
    for closing in
        ["\"/*\"\n#endif", "/* a\n */ # /**/ endif", "%:endif", "#end\\\nif", "don't /*\n#endif", "\\\n#endif"]
    {
        c().gives(format!("#if 0\n{closing}\nend"), "end");
    }
}

#[test]
fn expressions() {
    let truths = [
        "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9 && 7 - 2 - 1 == 4",
        "-1 < 0 && -1 > 0u && (1 ? -1 : 0u) > 0 && 0xffffffffffffffff > 0",
        "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && 1 << 40 == 0x10000000000",
        "(-9223372036854775807 - 1) / -1 < 0",
        "1 || 1 / 0",
        "!(0 && 1 % 0) && (0 ? 1 / 0 : 2) == 2 && (0 ? 1 : 0 ? 2 : 3) == 3",
        "'a' == 97 && '\\377' < 0 && 010 == 8 && 0b11 == 3 && ~0 == -1 && (6 ^ 3 | 8 & 12) == 13",
        "defined CHAR_BIT && defined(TWICE) && !defined nothing && nothing == 0 && CHAR_BIT == 8",
        "true && !false",
        "__has_attribute(__packed__) && !__has_attribute(other) && __has_builtin(__builtin_expect)",
        "defined __has_include && !__has_feature(modules) && !__has_c_attribute(gnu::cold)",
    ];
    for truth in truths {
        c().gives(format!("#if {truth}\nyes\n#endif"), "yes");
    }
    c().gives("#define A\n#define HAS_A defined(A)\n#if HAS_A\nyes\n#endif", "yes");
}

#[test]
fn faulty_conditionals() {
    c().reports("#if\n#endif", "main.c:1:4: error: expected an expression, found the end of the line");
    c().reports("#if 1 2\n#endif", "main.c:1:7: error: expected an operator, found `2`");
    c().reports("#if (1\n#endif", "main.c:1:7: error: expected `)`, found the end of the line");
    c().reports("#if 1 / 0\n#endif", "main.c:1:7: error: division by zero in a preprocessor expression");
    c().reports("#if 0\n", "main.c:1:2: error: this conditional has no `#endif`");
    c().reports("#endif", "main.c:1:2: error: this `#endif` has no `#if`");
    c().reports("#if 1\n#else\n#else\n#endif", "main.c:3:2: error: only `#endif` can follow `#else`");
    c().reports("#if 1\n#endif A", "main.c:2:8: warning: extra tokens after `#endif` [-Wextra-tokens]");
}

#[test]
fn line_renumbers() {
    c().gives("#define N 10\n#line N \"a\\\\b.c\"\n__LINE__\n__LINE__ __FILE__", r#"10 11 "a\\b.c""#);
    c().reports("# 7 \"other.c\" 1 3\n\n#error stop  here", "other.c:8:1: error: #error stop here");
    c().reports("#line x", "main.c:1:7: error: expected a line number, found `x`");
    c().reports("#defin x", "main.c:1:2: error: unknown directive `#defin`");
}

#[test]
fn pragmas_reach_the_parser_in_order() {
    c().gives("#define N 4\na\n#pragma unroll N\nb\n#pragma OPENCL N", "a <Pragma unroll 4> b <Pragma OPENCL N>");
    c().gives(
        "#define P(x) _Pragma(#x)\n#define twice(x) x x\ntwice(P(say \"a\") b)",
        "<Pragma say \"a\"> b <Pragma say \"a\"> b",
    );
}

#[test]
fn pragmas_that_the_preprocessor_carries_out() {
    c().gives("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1");
    c().reports("#pragma message(\"a\" \"b\")", "main.c:1:2: warning: ab [-W#pragma-messages]");
    let quiet = "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-W#warnings\"\n#warning a";
    c().reports(
        format!("{quiet}\n#pragma clang diagnostic pop\n#warning b"),
        "main.c:5:1: warning: #warning b [-W#warnings]",
    );
}

#[test]
fn printed_text_keeps_lines_and_tokens_apart() {
    let source = "#define M -\n#define id(x) x\n  a -M id(b)id(c) id(/)/\n\nid(1) _Pragma(\"x\") 2\n#line 40\nend";
    let (text, _) = c().with(source, |preprocessor| preprocessor.print(true));
    expect_test::expect![[r##"
        #line 3 "main.c"
          a - - b c / /

           1
        #line 5 "main.c"
        #pragma x
        #line 5 "main.c"
                           2
        #line 40 "main.c"
        end
    "##]]
    .assert_eq(str::from_utf8(&text).unwrap());
    let mut again = c();
    again.options.already_preprocessed = true;
    again.gives([&text[..], b"CHAR_BIT"].concat(), &(c().run(source).0 + " CHAR_BIT"));
}
