use crate::Folder;

const KERNELS: &str = "
    typedef struct { int a; float b; } Pair;
    kernel void mod(global float *v, char class, float3 type, local int *l, Pair pair, double padding, ushort2 größe) {
        l[0] = class; v[l[1]] = type.x + pair.b + padding + größe.y;
    }
    typedef struct {
        char tag; Pair pairs[2]; float3 at; half h; union { int i; float f; } either;
        struct __attribute__((packed)) { char c; int odd; } tight;
    } Scene;
    kernel void draw(global float *v, Scene scene) { *v = scene.tag + scene.pairs[1].b + scene.at.z + scene.either.i; }
    kernel void Mod(global int *v) { *v = 1; }";

const SHADER: &str = "#version 450
    struct Light { vec3 at; float power; vec2 cone; };
    layout(push_constant) uniform Values { layout(offset = 4) uint mode; mat3 turn; Light lights[2]; } values;
    layout(constant_id = 7) const int steps = 1;
    layout(set = 1, binding = 2) uniform sampler2D maps[3];
    layout(location = 0) out vec3 colour;
    void main() { colour = values.turn * values.lights[values.mode].at * texture(maps[steps], vec2(0)).rgb; }";

#[test]
fn headers_compile_as_c_and_as_cpp() {
    let checks = r#"
        #include <stddef.h>
        #include "1 */ k.h"
        #include "shader.h"
        #define AT(record, field) offsetof(struct record, field)
        #define CHECK(fact) if (!(fact)) return __LINE__;
        int main(void) {
            struct n1____k_mod__push_constants values = {0};
            CHECK(sizeof values.type_ == 12 && AT(n1____k_mod__push_constants, type_) == 16)
            CHECK(AT(n1____k_mod__push_constants, pair) == 32 && N1____K_MOD__PUSH_CONSTANT_SIZE == 52)
            struct n1____k_draw_arg_scene scene = {0};
            CHECK(AT(n1____k_mod__push_constants, pair.b) == 36 && AT(n1____k_draw_arg_scene, pairs[1].b) == 16)
            CHECK(sizeof scene == 64 && sizeof scene.at == 16 && sizeof scene.h == 2 && sizeof scene.either == 4)
            CHECK(AT(n1____k_draw_push_constants, scene.tight.odd) == 57)
            CHECK(N1____K_MOD__L_LENGTH_SPEC_ID == 3 && N1____K_MOD_V_BINDING == 0 && n1____k_words[0] == 0x07230203)
            CHECK(AT(s_main_push_constants, mode) == 4 && AT(s_main_push_constants, turn[1]) == 32)
            CHECK(AT(s_main_push_constants, lights[1].cone) == 112 && S_MAIN_PUSH_CONSTANT_SIZE == 128)
            CHECK(S_MAIN_MAPS_SET == 1 && s_main_bindings[0].count == 3 && S_MAIN_STEPS_SPEC_ID == 7)
        }
"#;
    let folder = Folder::with(&[("k.cl", KERNELS), ("s.frag", SHADER), ("main.c", checks), ("1 */.keep", "")]);
    folder.ok("compile k.cl -o '1 */ k.h' --name '1 */ k'");
    folder.ok("compile s.frag --emit header --name s -o shader.h");
    for language in ["-x c -std=c99", "-x c++"] {
        folder.shell_ok(&format!("clang {language} -Wall -Werror -pedantic main.c -o main && ./main"));
    }
}

#[test]
fn kernels_whose_names_run_together_keep_their_own_macros() {
    let kernels = "kernel void scan(global int *add_in) {} kernel void scan_add(global int *out, global int *in) {}";
    let folder =
        Folder::with(&[("k.cl", kernels), ("main.c", "#include \"k.h\"\nint a[K_SCAN_ADD_IN_BINDING ? -1 : 1];")]);
    folder.shell_ok("tephrite compile k.cl -o k.h && clang -Werror -fsyntax-only main.c");
}

#[test]
fn rust_files_compile_and_give_the_bytes_to_push() {
    let checks = r#"
        mod kernels;
        mod shader { include!("shader.rs"); }
        fn main() {
            let bytes = kernels::mod_::PushConstants { class_: -1, type_: [0.0, 1.0, 0.0], ..Default::default() }.to_le_bytes();
            assert_eq!((bytes.len(), bytes[0], &bytes[20..24]), (52, 255, &1_f32.to_le_bytes()[..]));
            assert_eq!((kernels::mod_::NAME, kernels::Mod::BINDINGS[0].descriptor_type), (c"mod", 7));
            let mut values = shader::main::PushConstants::default();
            values.lights[1].power = 2.0;
            assert_eq!(values.to_le_bytes()[108..112], 2_f32.to_le_bytes());
            let mut scene = kernels::draw::ArgScene { tag: 1, at: [0.0, 0.0, 20.0, 0.0], ..Default::default() };
            scene.pairs[1] = kernels::draw::ArgScene_pairs { a: 0, b: 300.0 };
            scene.either = 4000_i32.to_le_bytes();
            std::fs::write("scene.bin", kernels::draw::PushConstants { scene }.to_le_bytes()).unwrap();
            let words = [kernels::WORDS, shader::WORDS].concat();
            std::fs::write("words", words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
        }"#;
    let folder = Folder::with(&[("k.cl", KERNELS), ("s.frag", SHADER), ("main.rs", checks)]);
    folder.ok("compile k.cl s.frag");
    folder.ok("compile k.cl -o kernels.rs");
    folder.ok("compile s.frag.spv -o shader.rs");
    folder.shell_ok("rustc --edition 2024 -D warnings main.rs && ./main && cat k.spv s.frag.spv | cmp - words");
    assert_eq!(folder.shell_ok("tephrite run k.cl draw v=0 scene=scene.bin"), "v = 4321.0\n");
}
