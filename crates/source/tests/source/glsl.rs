use crate::{Case, c};

fn glsl() -> Case<'static> {
    Case { is_glsl: true, ..c() }
}

#[test]
fn directives_reach_the_parser() {
    let source = "// note\n#version 310 es\n#define all 1\n#extension all : warn\n#pragma debug(on)\n__VERSION__";
    glsl().gives(source, "<Version 310 es> <Extension all : warn> <Pragma debug ( on )> 310");
}

#[test]
fn tokens_differ_from_c() {
    glsl().gives("a^^b 0xe+1 1.5e-3lf 0.5.xx a<:b c-->d", "a ^^ b 0xe + 1 1.5e-3lf 0.5 . xx a < : b c -- > d");
}

#[test]
fn line_takes_expressions() {
    glsl().gives("#version 450\n#line 2 * 5 3\n__LINE__ __FILE__", "<Version 450> 10 3");
    glsl().gives("#version 150\n#line 10\n__LINE__", "<Version 150> 11");
    glsl().reports("#line 5 \"a.glsl\"\n#error", "a.glsl:5:1: error: #error");
}

#[test]
fn arithmetic_has_32_bits() {
    glsl().gives("#if 0xffffffff == -1 && 0x7fffffff + 1 < 0\nyes\n#endif", "yes");
}

#[test]
fn stricter_rules() {
    glsl().reports("#define A\n#version 450", "main.c:2:1: error: `#version` must come first in the shader");
    glsl().reports("#define A 1\n#define A 2", "main.c:2:9: error: the macro `A` is defined again, differently");
    glsl()
        .reports("#undef GL_x", "main.c:1:8: error: the name `GL_x` is reserved, so it cannot be defined or undefined");
    glsl().reports(
        "#version 310 es\n#if A\n#endif",
        "main.c:2:5: error: `A` is not a macro, which GLSL ES requires here",
    );
    glsl().reports("#if 1\n#endif x", "main.c:2:8: error: extra tokens after `#endif`");
}

#[test]
fn a_doubled_hash_ends_a_skipped_group() {
    glsl().gives("#ifdef A\nno\n##else\nyes\n#endif", "yes");
    c().gives("#ifdef A\nno\n##else\nno\n#endif\nend", "end");
}
