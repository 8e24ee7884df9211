use tephrite::spirv::{Version, capability};

use crate::{Folder, KERNEL, SHADER};

#[test]
fn outputs_are_named_after_inputs() {
    let folder =
        Folder::with(&[("in/k.cl", KERNEL), ("in/s.FRAG", SHADER), ("in/t.frag.glsl", SHADER), ("out/.keep", "")]);
    folder.ok("compile in/k.cl in/s.FRAG in/t.frag.glsl");
    folder.ok("compile -S in/k.cl --out-dir out");
    assert_eq!(folder.names(), "in k.spv out s.FRAG.spv t.frag.spv");
    assert_eq!(folder.module("k.spv").kernels[0].name, "k");
    assert!(folder.text("out/k.spvasm").contains("OpEntryPoint GLCompute"));
}

#[test]
fn standard_streams() {
    let folder = Folder::with(&[("k.cl", KERNEL), ("s.frag", SHADER)]);
    folder.shell_ok("tephrite compile - <k.cl >k.spv && tephrite compile -fshader-stage=frag - <s.frag >s.spv");
    assert_eq!((folder.module("k.spv").kernels.len(), folder.module("s.spv").entry_points.len()), (1, 1));
    folder.write("long.cl", "word\n".repeat(100_000));
    assert_eq!(folder.shell_ok("tephrite compile -E long.cl 2>&1 | head -n 2"), "#line 1 \"long.cl\"\nword\n");
}

#[test]
fn preprocessor_flags() {
    let folder = Folder::with(&[
        ("a.cl", "#include <b.h>\nA B C D"),
        ("my lib/b.h", "#define B b"),
        ("c.h", "#define C c"),
        ("flags", "-I 'my lib'\r\n-DD\r\n"),
    ]);
    assert_eq!(folder.ok("compile -E a.cl @flags -D A=a=1 -include c.h -UD"), "#line 2 \"a.cl\"\na=1 b c D\n");
}

#[test]
fn targets_and_switches() {
    let source = "kernel void k(global long *v) { *v *= v[1];\n#ifdef cl_khr_fp64\n*v += (double)v[2] / 3;\n#endif\n}";
    let folder = Folder::with(&[("k.cl", source)]);
    let built = |flags: &str| {
        folder.ok(&format!("compile k.cl {flags}"));
        let module = folder.module("k.spv");
        (
            module.version,
            module.capabilities.contains(&capability::Int64),
            module.capabilities.contains(&capability::Float64),
        )
    };
    assert_eq!(built(""), (Version::V1_5, true, true));
    assert_eq!(built("--target minimal"), (Version::V1_3, false, false));
    assert_eq!(built("--enable int64 --target-spv 1.4 --target minimal"), (Version::V1_4, true, false));
    assert_eq!(built("--target=vulkan1.0 -cl-ext=-cl_khr_fp64"), (Version::V1_0, true, false));
}

#[test]
fn bad_usage_is_status_2() {
    let folder = Folder::with(&[("k.cl", KERNEL), ("a/k.cl", KERNEL)]);
    folder.fails("compile", 2, "no file to compile");
    folder.fails("compile k.cl --nonsense", 2, "unknown option `--nonsense`");
    folder.fails("compile k.cl --target", 2, "`--target` needs a value");
    folder.fails("compile k.cl --target dx12", 2, "expected one of vulkan1.0");
    folder.fails("compile k.cl -g=2", 2, "takes no value");
    folder.fails("compile k.cl -cl-std=CLC++", 2, "C++ for OpenCL is not supported");
    folder.fails("compile k.cl -o k.cl", 2, "would overwrite an input");
    folder.fails("compile k.cl -o ./a/../k.cl", 2, "would overwrite an input");
    folder.fails("compile k.cl a/k.cl", 2, "both named `k.spv`");
    folder.fails("transmogrify", 2, "unknown command");
    assert_eq!(folder.names(), "a k.cl");
}

#[test]
fn bad_input_is_status_1_and_spares_the_old_output() {
    let folder =
        Folder::with(&[("bad.cl", "kernel void k() { oops; }"), ("k.cl", KERNEL), ("x.hlsl", ""), ("out.spv", "old")]);
    folder.fails("compile bad.cl -o out.spv", 1, "bad.cl:1:19");
    folder.fails("compile absent.cl -o out.spv", 1, "cannot read `absent.cl`");
    folder.fails("compile x.hlsl -o out.spv", 1, "HLSL is not supported");
    folder.fails("compile k.cl -o absent/out.spv", 1, "cannot write `absent/out.spv`");
    let outcome = folder.shell("trap '' XFSZ; ulimit -f 1; tephrite compile -S k.cl -o out.spv");
    assert!(outcome.status == 1 && outcome.errors.contains("cannot write `out.spv`"), "{outcome:?}");
    assert_eq!((&*folder.text("out.spv"), &*folder.names()), ("old", "bad.cl k.cl out.spv x.hlsl"));
}

#[test]
fn a_link_as_output_is_kept() {
    let folder = Folder::with(&[("k.cl", KERNEL), ("real.spv", "old")]);
    folder.shell_ok("ln -s real.spv link.spv && tephrite compile k.cl -o link.spv && test -L link.spv");
    assert_eq!(folder.module("real.spv").kernels.len(), 1);
}

#[test]
fn warnings_and_their_formats() {
    let folder = Folder::with(&[("a\"b.cl", &format!("#warning mind \\ this\n{KERNEL}"))]);
    let run = |flags: &str| folder.tephrite(&format!("compile 'a\"b.cl' {flags}"));
    assert_eq!(run("--diagnostics short").errors, "a\"b.cl:1:1: warning: #warning mind \\ this [-W#warnings]\n");
    assert_eq!((run("-Werror").status, run("-Werror -w").status, &*run("'-Wno-#warnings'").errors), (1, 0, ""));
    assert!(run("--color always").errors.contains('\x1b') && !run("").errors.contains('\x1b'));
    let json: serde_json::Value = serde_json::from_str(&run("--diagnostics=json").errors).unwrap();
    assert_eq!((&json["location"]["file"], &json["message"]), (&"a\"b.cl".into(), &"#warning mind \\ this".into()));
}

#[test]
fn views_of_the_work() {
    let folder = Folder::with(&[("k.cl", KERNEL)]);
    assert!(folder.ok("compile k.cl --source-comments -o -").contains("*= by;"));
    let errors = folder.tephrite("compile k.cl --time --dump-ir optimize").errors;
    assert!(
        errors.contains("; after optimize") && errors.contains("emit") && !errors.contains("; after emit"),
        "{errors}"
    );
}

/// The completions list the flags of `--help`, so this also keeps the help true.
#[test]
fn every_completed_flag_exists() {
    let folder = Folder::with(&[]);
    let complete = |words: &str| {
        let set_up = format!("source <(tephrite completions bash); COMP_WORDS=(tephrite {words})");
        folder.shell_ok(&format!(
            "{set_up}; COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _tephrite; echo \"${{COMPREPLY[@]}}\""
        ))
    };
    assert_eq!((&*complete("gl"), &*complete("compile --target-")), ("glslc\n", "--target-spv --target-env\n"));
    for command in ["compile", "clspv", "glslc"] {
        let flags = complete(&format!("{command} -"));
        assert!(flags.split(' ').count() > 20, "{flags}");
        for flag in flags.split_whitespace() {
            let errors = folder.tephrite(&format!("{command} absent {flag}")).errors;
            assert!(!errors.contains("unknown option"), "{command}: {errors}");
        }
    }
}

#[test]
fn odd_file_names_stay_text_in_debug_information() {
    let folder = Folder::with(&[("k.cl", &format!("#line 1 \"a\\0b\\\"\\n.cl\"\n{KERNEL}"))]);
    folder.ok("compile -g k.cl");
    assert_eq!(folder.module("k.spv").kernels.len(), 1);
}
