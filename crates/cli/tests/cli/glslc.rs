use tephrite::spirv::{Version, decoration, execution_model};

use crate::{Folder, SHADER};

const VERTEX: &str = "#version 450\n#include \"common.glsl\"\nvoid main() { gl_Position = vec4(N); }";

fn shaders() -> Folder {
    Folder::with(&[
        ("s.frag", SHADER),
        ("in/v.vert", VERTEX),
        ("in/common.glsl", "#define N 1"),
        ("plain.glsl", SHADER),
    ])
}

#[test]
fn the_same_files_and_rules_as_glslc() {
    for flags in [
        "s.frag",
        "-c s.frag in/v.vert -fshader-stage=fragment plain.glsl",
        "-S -MD in/v.vert",
        "-c -mfmt=num s.frag -oother",
        "-M in/v.vert s.frag",
        "-MM in/v.vert -o rules",
        "-MD -MF rules -MT goal in/v.vert -o v.spv",
    ] {
        let effects = |program: &str| {
            let folder = shaders();
            let output =
                folder.shell_ok(&format!("{program} {flags}; for f in rules *.d; do test ! -f $f || cat $f; done"));
            (output, folder.names())
        };
        assert_eq!(effects("tephrite glslc"), effects("glslc"), "{flags}");
    }
}

#[test]
fn versions_and_stages() {
    let folder = shaders();
    folder.ok("glslc -c in/v.vert -fshader-stage=frag plain.glsl");
    let stage = |name| folder.module(name).entry_points[0].execution_model;
    assert_eq!((stage("v.vert.spv"), stage("plain.spv")), (execution_model::Vertex, execution_model::Fragment));
    for (flags, version) in [
        ("", Version::V1_0),
        ("--target-env=vulkan1.3", Version::V1_6),
        ("--target-spv=spv1.4 --target-env=vulkan1.1", Version::V1_4),
    ] {
        folder.ok(&format!("glslc s.frag {flags}"));
        assert_eq!(folder.module("a.spv").version, version);
    }
}

#[test]
fn lists_of_numbers() {
    let folder = shaders();
    let numbers = folder.ok("glslc -mfmt=num s.frag -o -");
    assert!(numbers.starts_with("0x07230203,0x00010000,0x") && numbers.ends_with("0x00010038\n"), "{numbers}");
    assert_eq!(folder.ok("glslc -mfmt=c s.frag -o -"), format!("{{{}}}\n", numbers.trim_end()));
}

#[test]
fn binding_bases_for_one_stage() {
    let source = "#version 450\nuniform Block { vec4 v; };\nlayout(location = 0) out vec4 o;\nvoid main() { o = v; }";
    let folder = Folder::with(&[("a.vert", source), ("a.frag", source)]);
    folder.ok("glslc -c -fauto-bind-uniforms -fubo-binding-base 3 -fubo-binding-base frag 9 a.vert a.frag");
    let binding =
        |name| folder.module(name).variables.iter().find_map(|variable| variable.decorations.get(decoration::Binding));
    assert_eq!((binding("a.vert.spv"), binding("a.frag.spv")), (Some(3), Some(9)));
}

#[test]
fn limits_are_listed_as_a_file_would_set_them() {
    let folder = shaders();
    let limits = folder.ok("glslc --show-limits");
    assert!(
        limits.contains("\nMaxDrawBuffers 8\n") && limits.contains("\nMaxMeshWorkGroupSizeY_EXT 128\n"),
        "{limits}"
    );
    folder.write("limits.conf", limits.replace("MaxDrawBuffers 8", "MaxDrawBuffers 0"));
    folder.fails("glslc -flimit-file limits.conf s.frag", 1, "gl_MaxDrawBuffers");
    folder.write("limits.conf", "MaxDrawBuffer 4");
    folder.fails("glslc -flimit-file limits.conf s.frag", 2, "--show-limits");
}

#[test]
fn the_examples_of_the_manual_work() {
    let folder = Folder::with(&[("examples/julia.frag", include_str!("../../../../examples/julia.frag"))]);
    folder.shell_ok(&format!("set -e\n{}", crate::manual("glsl", "sh")));
    assert_eq!(folder.module("julia.spv").entry_points.len(), 1);
    let (rows, table) = (crate::manual("glsl", "text"), include_str!("../../../glsl/src/builtins/functions.txt"));
    assert!(!rows.is_empty() && table.contains(&rows), "{rows}");
}

#[test]
fn registers_mean_nothing_to_glsl() {
    let registers = "-fresource-set-binding frag t0 1 2 t1 1 3 -fresource-set-binding b0 0 0";
    shaders().shell_ok(&format!("cmp <(tephrite glslc {registers} s.frag -o -) <(tephrite glslc s.frag -o -)"));
}

#[test]
fn preprocessed_text_compiles_to_the_same_module() {
    let folder = shaders();
    folder.write("v.vert", folder.ok("glslc -E in/v.vert"));
    folder.shell_ok("cmp <(tephrite glslc v.vert -o -) <(tephrite glslc in/v.vert -o -)");
}

#[test]
fn mistakes() {
    let folder = shaders();
    folder.write("bad.frag", "#version 450\nvoid main() { oops; }");
    folder.write("x.hlsl", "");
    folder.fails("glslc bad.frag", 1, "bad.frag:2:15: error: ");
    folder.fails("glslc x.hlsl", 1, "HLSL is not supported");
    folder.fails("glslc -x hlsl s.frag", 2, "HLSL is not supported");
    folder.fails("glslc --target-env=opengl s.frag", 2, "OpenGL is not supported");
    folder.fails("glslc s.frag in/v.vert", 2, "`-c`");
    folder.fails("glslc -c s.frag in/v.vert -o x", 2, "several outputs");
}
