use crate::{Folder, KERNEL, SHADER, TEPHRITE};

#[test]
fn dependency_rules() {
    let folder =
        Folder::with(&[("k.cl", &format!("#include \"a $#.h\"\n#include <tephrite.h>\n{KERNEL}")), ("a $#.h", "")]);
    assert_eq!(folder.ok("compile -M k.cl"), "k.spv: k.cl a\\ $$\\#.h\n");
    assert_eq!(folder.ok("compile k.cl -MD -MP -MT '$(OUT)' -MF -"), "$(OUT): k.cl a\\ $$\\#.h\na\\ $$\\#.h:\n");
    assert_eq!(folder.names(), "a $#.h k.cl k.spv");
}

#[test]
fn make_and_ninja_rebuild_when_a_header_changes() {
    let header = "my lib/a $#.h";
    let folder = Folder::with(&[
        ("k.cl", &format!("#include \"{header}\"\n{KERNEL}")),
        (header, ""),
        ("Makefile", "k.spv: k.cl\n\ttephrite compile -MD k.cl\n-include k.spv.d\n"),
        (
            "build.ninja",
            "rule cl\n  command = tephrite compile -MD $in -o $out\n  depfile = $out.d\nbuild n.spv: cl k.cl\n",
        ),
    ]);
    for tool in ["make", "ninja"] {
        let builds = || folder.shell_ok(tool).contains("tephrite compile");
        assert!(builds() && !builds(), "{tool}");
        folder.shell_ok(&format!("sleep 0.05; touch '{header}'"));
        assert!(builds() && !builds(), "{tool}");
    }
}

#[test]
fn the_cmake_example_builds_and_follows_its_headers() {
    let folder = Folder::with(&[]);
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    folder.shell_ok(&format!("mkdir examples && cp -r '{root}/cmake' . && cp -r '{root}/examples/cmake' examples"));
    folder.shell_ok(&format!("cmake -G Ninja -S examples/cmake -B build '-DTEPHRITE_EXECUTABLE={TEPHRITE}'"));
    let builds = || folder.shell_ok("cmake --build build").contains("Compiling brighten.cl");
    assert!(builds() && !builds());
    let description = folder.shell_ok("build/describe");
    let rest = "entry point brighten, in groups of 64\npixels: set 0, binding 0\nvkCmdPushConstants: 32 bytes, with gain at 16\n";
    assert!(description.ends_with(&format!("starting with 0x7230203\n{rest}")), "{description}");
    folder.shell_ok("sleep 0.05; touch examples/cmake/curve.h");
    assert!(builds());
}

#[test]
fn outputs_and_messages_do_not_depend_on_threads_or_folders() {
    let build = |threads: usize| {
        let folder =
            Folder::with(&[("k.cl", &format!("#if N % 5 == 0\n#error\n#endif\n{KERNEL}")), ("s.frag", SHADER)]);
        let line = |n| format!("{} -DN={n} -Dby=by{n} -o {n}.spv\r\n", if n % 3 == 1 { "s.frag" } else { "k.cl" });
        folder.write("batch", format!("\u{feff}# comment\n\n{}", (0..24).map(line).collect::<String>()));
        let outcome = folder.tephrite(&format!("compile --batch batch -g -j {threads}"));
        assert_eq!((outcome.status, outcome.errors.matches("error: #error").count()), (1, 4));
        (outcome.errors, folder.shell_ok("cksum *.spv"))
    };
    let alone = build(1);
    assert_eq!(alone.1.lines().count(), 20);
    assert_eq!(alone, build(4));
}

#[test]
fn the_examples_of_the_manual_work() {
    let blocks = |language| crate::manual("commands", language);
    let folder = Folder::with(&[
        ("main.cl", "int helper(void);\nkernel void k(global int *v) { *v = helper(); }"),
        ("helpers.cl", "extern constant int table[];\nint helper(void) { return table[1]; }"),
        ("tables.cl", "constant int table[] = {1, 2};"),
        ("examples/saxpy.cl", include_str!("../../../../examples/saxpy.cl")),
        ("examples/julia.frag", include_str!("../../../../examples/julia.frag")),
        ("k.cl", KERNEL),
        ("Makefile", &blocks("make")),
        ("build.ninja", &(blocks("ninja") + "build n.spv: tephrite k.cl\n")),
    ]);
    folder.shell_ok(&format!("set -e\n{}make k.spv\nninja", blocks("sh")));
    for name in ["saxpy.spv", "julia.frag.spv", "program.spv", "k.spv", "n.spv"] {
        assert_eq!(folder.module(name).entry_points.len(), 1, "{name}");
    }
    let example = include_str!("../../../../examples/cmake/CMakeLists.txt");
    assert!(blocks("cmake").lines().all(|line| example.contains(line)));
}
