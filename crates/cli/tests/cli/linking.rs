use crate::{Folder, SHADER};

const MAIN: &str = "#include \"api.h\"\nkernel void k(global int *v) { *v = twice(*v) + base * GAIN; }";

fn project() -> Folder {
    Folder::with(&[
        ("api.h", "int twice(int);\nextern constant int base;"),
        ("main.cl", MAIN),
        ("twice.cl", "static int inner(int *x) { return *x * 2; }\nint twice(int x) { return inner(&x); }"),
        ("base.cl", "#undef INT_MAX\nconstant int INT_MAX = 1, base = 7;\nstatic int inner(void) { return 0; }"),
    ])
}

#[test]
fn objects_give_the_same_module_as_their_sources() {
    let folder = project();
    folder.ok("compile -DGAIN=3 main.cl twice.cl base.cl -o sources.spv");
    folder.ok("compile -DGAIN=3 -c main.cl twice.cl base.cl");
    folder.ok("compile twice.o base.cl -o library.o");
    folder.shell_ok("rm api.h main.cl");
    folder.ok("compile main.o library.o -Dtwice=ignored -o objects.spv");
    folder.module("objects.spv");
    assert!(folder.read("sources.spv") == folder.read("objects.spv"));
}

#[test]
fn an_object_keeps_its_language_options() {
    let folder = Folder::with(&[
        (
            "new.cl",
            "int first(generic int *p) { return *p; }\nfloat third(void);\nkernel void k(global int *v) { *v = first(v) * third(); }",
        ),
        ("old.cl", "_Static_assert(sizeof(1.0) == 4, \"float\");\nfloat third(void) { return 1 / 3.0; }"),
    ]);
    folder.ok("compile -c new.cl -cl-std=CL2.0");
    folder.ok("compile -c old.cl -cl-single-precision-constant");
    folder.ok("compile new.o old.o -o k.spv");
    folder.module("k.spv");
    folder.fails("compile new.o old.o --physical-addressing -o k.spv", 1, "`new.cl` is compiled for 32-bit pointers");
}

#[test]
fn link_errors_point_into_the_sources() {
    let folder = project();
    folder.write("other.cl", "\nfloat twice(float x) { return x; }");
    folder.write("s.frag", SHADER);
    folder.ok("compile -DGAIN=3 -c main.cl twice.cl base.cl other.cl");
    folder.fails("compile main.o base.o -o k.spv", 1, "main.cl:2:");
    folder.fails("compile main.o base.o twice.o twice.o -o k.spv", 1, "twice.cl:2:5");
    folder.fails("compile main.o base.o other.o -o k.spv", 1, "other.cl:2:7");
    folder.fails("compile -c main.cl", 1, "GAIN");
    folder.fails("compile main.o s.frag -o k.spv", 1, "their languages differ");
}

#[test]
fn damaged_objects_are_refused() {
    let folder = project();
    folder.ok("compile -c twice.cl");
    let object = folder.read("twice.o");
    let refused = |bytes: &[u8], message| {
        folder.write("bad.o", bytes);
        folder.fails("compile bad.o -o k.spv", 1, message);
    };
    refused(b"BC\xc0\xde\x35\x14\0\0", "LLVM bitcode");
    refused(&[&object[..12], &[9], &object[13..]].concat(), "has format 9");
    for at in (16..object.len()).step_by(13) {
        refused(&object[..at], "is damaged");
        refused(&[&object[..at], &[object[at] ^ 1], &object[at + 1..]].concat(), "is damaged");
    }
}

#[test]
fn spirv_link_joins_a_library_with_its_user() {
    let api = "typedef struct { char tag; float2 at; } Dot;\ntypedef struct { uchar c[3]; } Rgb;
        __attribute__((visibility(\"default\"))) float2 turn(float2 v, int by);
        __declspec(dllexport) Dot move(Dot dot, int by, Rgb colour);";
    let library = "float2 turn(float2 v, int by) { return by * v.yx; }
        Dot move(Dot dot, int by, Rgb colour) { return (Dot){dot.tag + colour.c[by], dot.at + (float)by}; }";
    let user = "kernel void k(global Dot *dots) {
        dots[1] = move(dots[0], 2, (Rgb){{10, 20, 30}});
        dots[0].at = turn(dots[0].at, 3);
    }";
    let folder = Folder::with(&[("api.h", api), ("library.cl", library), ("user.cl", user)]);
    for flags in ["", "-O0", "--target minimal --target-spv 1.5"] {
        folder.ok(&format!("compile --library -include api.h library.cl user.cl {flags}"));
        folder.shell_ok("spirv-link --target-env vulkan1.2 user.spv library.spv -o linked.spv");
        folder.module("linked.spv");
        let printed = folder.shell_ok("tephrite run linked.spv --global 1 dots=char+float2:5,1,2,0,0,0");
        assert_eq!(printed, "dots = (5, 6.0, 3.0), (35, 3.0, 4.0)\n");
    }
}
