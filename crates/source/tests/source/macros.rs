use tephrite_source::MacroOption::{Define, Undefine};

use crate::{c, words};

#[test]
fn a_macro_is_inert_within_itself() {
    c().gives("#define a a b\n#define b a\na b", "a a a b");
    c().gives("#define f(x) x\n#define a f(a) + 1\nf(f(a))", "a + 1");
    c().gives("#define f(x) x * g\n#define g(x) f(x)\nf(2)(9)", "2 * 9 * g");
    c().gives("#define f(x) x\n#define open f(open\nopen)", "open");
}

#[test]
fn a_call_needs_its_parenthesis() {
    c().gives("#define f(x) [x]\nf + f /* gap */\n(1) f", "f + [ 1 ] f");
    c().gives("#define f (x) x\nf", "( x ) x");
    c().gives("#define f(x) [x]\n#define g f\n#define call(m) m(3)\ng(1) call(g)", "[ 1 ] [ 3 ]");
    c().gives("#define f() 1\n#define nothing\n#define id(x) x\nf nothing () id(f nothing ())", "f ( ) 1");
}

#[test]
fn arguments_nest_and_may_be_empty() {
    c().gives("#define f(a, b) b|a\nf((1, 2), [3]) f(,) f(f(1, 2),\n3)", "[ 3 ] | ( 1 , 2 ) | 3 | 2 | 1");
    c().gives("#define f(a) <a>\nf(\n#ifdef NO\n1\n#else\n2\n#endif\n)", "< 2 >");
    c().gives("#define drop(a)\n#define two(a, b)\ndrop(two(1)) end", "end");
}

#[test]
fn hash_makes_strings() {
    let prelude = "#define s(x) #x\n#define xs(x) s(x)\n#define N 4\n#define E\n";
    c().gives(format!("{prelude}s(N) xs(N) s() s(  a   +\nb/**/c )"), r#""N" "4" "" "a + b c""#);
    c().gives(format!(r#"{prelude}s("a\n" '\\' \n)"#), r#""\"a\\n\" '\\\\' \n""#);
    c().gives(format!("{prelude}xs(a E+b) xs(N/x.h) xs(( N))"), r#""a +b" "4/x.h" "( 4)""#);
    c().gives("#define hash # x\nhash", "# x");
}

#[test]
fn double_hash_pastes() {
    let prelude = "#define p(a, b) a ## b\n#define p3(a, b, c) a ## b ## c\n#define N 4\n#define xN done\n";
    c().gives(
        format!("{prelude}p(x, N) p(N, ) p(, ) p(<, <=) p(1, e) p(L, 'a') p(a b, c d)"),
        "done 4 <<= 1e L'a' a bc d",
    );
    c().gives(format!("{prelude}p3(1,,3) p3(,,3) p3(1,,) p3(,2,3) p3(,,)"), "13 3 1 23");
    c().gives("#define w(x) L ## #x\n#define o a ## b\nw(1) o", "L\"1\" ab");
    c().reports(format!("{prelude}p(+, /)"), "main.c:5:1: error: pasting `+` and `/` does not make one token");
}

#[test]
fn variadic_macros() {
    c().gives("#define f(a, ...) a(__VA_ARGS__) #__VA_ARGS__\nf(g) f(g, 1,  2)", r#"g ( ) "" g ( 1 , 2 ) "1, 2""#);
    c().gives("#define f(rest...) [rest]\nf(1, 2)", "[ 1 , 2 ]");
    c().gives("#define f(a, ...) (a, ## __VA_ARGS__)\nf(1) f(1,) f(1, 2)", "( 1 ) ( 1 , ) ( 1 , 2 )");
    c().gives("#define f(...) (0, ## __VA_ARGS__)\nf() f(1)", "( 0 ) ( 0 , 1 )");
}

#[test]
fn va_opt() {
    c().gives("#define E\n#define f(...) (0 __VA_OPT__(,) __VA_ARGS__)\nf() f(E) f(1)", "( 0 ) ( 0 ) ( 0 , 1 )");
    c().gives("#define f(a, ...) a ## __VA_OPT__(x (a) y) ## z\nf(1) f(2, 3)", "1z 2x ( 2 ) yz");
    c().gives("#define f(a, ...) #__VA_OPT__(a##a b)\nf(1) f(1, 2)", r#""" "11 b""#);
}

#[test]
fn faulty_definitions_are_errors_even_when_unused() {
    c().reports("#define f(a, a)", "main.c:1:14: error: two parameters are named `a`");
    c().reports("#define f(a", "main.c:1:12: error: expected `,` or `)`, found the end of the line");
    c().reports("#define f(1)", "main.c:1:11: error: expected a parameter's name, found `1`");
    c().reports("#define f(a) #b", "main.c:1:14: error: `#` must be followed by a parameter of the macro");
    c().reports("#define f a ##", "main.c:1:13: error: `##` needs a token on each side");
    c().reports("#define 1", "main.c:1:9: error: expected a macro's name, found `1`");
}

#[test]
fn faulty_calls() {
    c().reports("#define f(a, b)\nf(1)", "main.c:2:1: error: the macro `f` takes 2 arguments, but is given 1");
    c().reports("#define f()\nf(1)", "main.c:2:1: error: the macro `f` takes 0 arguments, but is given 1");
    c().reports("#define f(a)\nf(1", "main.c:2:1: error: the arguments of the macro `f` have no closing `)`");
}

#[test]
fn redefinition_warns_only_when_it_differs() {
    c().gives("#define a(x) x + 1\n#define a(x)   x /* same */ + 1\na(2)", "2 + 1");
    let warning = "main.c:2:9: warning: the macro `a` is defined again, differently [-Wmacro-redefined]";
    assert_eq!(c().run("#define a 1\n#define a 2\na"), ("2".into(), warning.into()));
}

#[test]
fn predefined_macros_can_be_used_changed_and_removed() {
    c().gives("TWICE(CHAR_BIT)\n#undef TWICE\n#define CHAR_BIT 9\nTWICE(CHAR_BIT)", "( 8 ) ( 8 ) TWICE ( 9 )");
    c().gives("#define L __LINE__\n__FILE__\nL __COUNTER__ __COUNTER__", "\"main.c\" 3 0 1");
}

#[test]
fn options_define_in_order() {
    let mut case = c();
    let definitions = ["A", "B=", "F(x)=#x", "C=1\\", "GONE"].map(|text| Define(text.into()));
    case.options.macros = [&definitions[..], &[Undefine("GONE".into()), Undefine("CHAR_BIT".into())]].concat();
    case.gives("A B F(a=b) C GONE CHAR_BIT", "1 \"a=b\" 1 GONE CHAR_BIT");
}

#[test]
fn library_text_has_macros_of_its_own() {
    let ((library, rest), reports) = c().with("#define x 1 2\nx own", |preprocessor| {
        preprocessor.next_token();
        let mut tokens = Vec::new();
        preprocessor.library_tokens("first", "#define own CHAR_BIT\nx", &mut tokens);
        preprocessor.library_tokens("second", "own", &mut tokens);
        assert!(tokens.iter().all(|token| preprocessor.context.sources.is_built_in(token.pos)));
        let text: Vec<u8> = tokens.iter().flat_map(|&token| preprocessor.context.spelling(token).to_vec()).collect();
        (text, words(preprocessor))
    });
    assert_eq!((&library[..], &rest[..], reports.len()), (&b"x(8)"[..], "2 own", 0));
}
