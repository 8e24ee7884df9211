//! `tephrite run`. What arguments mean, and what kernels compute, is left to the execution tests.

use crate::{Folder, KERNEL};

/// The standard output of a run that must succeed under the validation layer.
#[track_caller]
fn run(folder: &Folder, line: &str) -> String {
    let outcome = folder.tephrite(&format!("run --validate {line}"));
    assert!(outcome.status == 0 && outcome.errors.starts_with("ran "), "{line}: {outcome:#?}");
    outcome.output
}

#[test]
fn runs_source_assembly_and_binaries_on_each_device() {
    let folder = Folder::with(&[("my k.cl", KERNEL)]);
    folder.ok("compile 'my k.cl' -o k.spv --target minimal");
    folder.ok("compile 'my k.cl' -o k.spvasm --target minimal");
    let devices = folder.ok("run --devices");
    assert!(devices.contains("lavapipe") && devices.contains("SwiftShader"), "{devices}");
    for (file, device) in [("'my k.cl'", "lavapipe"), ("'my k.cl' k", "SwiftShader"), ("k.spv", "0"), ("k.spvasm", "1")]
    {
        assert_eq!(run(&folder, &format!("{file} v=1,2,3 by=-2 --device {device}")), "v = -2, -4, -6\n");
    }
    folder.fails("run k.spv --device voodoo", 1, "no Vulkan device matches `voodoo`");
}

#[test]
fn results_are_saved_and_read_again() {
    let folder = Folder::with(&[("k.cl", KERNEL)]);
    assert_eq!(run(&folder, "k.cl v=3x2:0..6 by=7 --global 6 --save v=v.npy -o v.png"), "");
    assert_eq!(run(&folder, "k.cl v=v.npy by=1 --global 6 --print v"), "v (int:3x2) =\n  0, 7, 14\n  21, 28, 35\n");
    assert_eq!(run(&folder, "k.cl v=v.png by=2 --global 1"), "v (int:3x2) =\n  0, 7, 14\n  21, 28, 35\n");
}

#[test]
fn a_result_that_cannot_be_saved_leaves_all_files_alone() {
    let folder = Folder::with(&[("k.cl", KERNEL), ("v.npy", "old"), ("v.png", "old")]);
    folder.fails("run k.cl v=1x1:300 by=1 -o v.npy -o v.png", 1, "300 does not fit");
    folder.fails("run k.cl v=1 by=1 -o v.npy --save w=w.npy", 1, "there is no buffer or image `w`");
    assert_eq!([folder.text("v.npy"), folder.text("v.png"), folder.names()], ["old", "old", "k.cl v.npy v.png"]);
}

#[test]
fn typedefs_and_structs_take_plain_numbers() {
    let source = "typedef float real;\ntypedef struct { char n; real3 at[1]; } Body;\n\
                  kernel void k(global Body *bodies, real step) { bodies->at[0].z += step * bodies->n; }";
    let folder = Folder::with(&[("k.cl", source)]);
    assert_eq!(run(&folder, "k.cl -Dreal3=float3 bodies=2,0,0,1 step=0.25"), "bodies = (2, 0.0, 0.0, 1.5)\n");
    folder.fails("run k.cl -Dreal3=float3 step=1", 1, "kernel void k(global Body *bodies, real step)");
}

#[test]
fn mistakes_have_their_exit_status() {
    let folder = Folder::with(&[("k.cl", KERNEL), ("bad.cl", "kernel void k(void) { x; }")]);
    folder.fails("run", 2, "there is no file to run");
    folder.fails("run k.cl --global many", 2, "--global takes one to three numbers");
    folder.fails("run k.cl v=1", 1, "missing argument `by`");
    folder.fails("run k.cl other v=1 by=1", 1, "there is no entry point `other`");
    folder.fails("run bad.cl", 1, "bad.cl:1:23");
    folder.fails("run k.cl v=1 by=1 -o ./k.cl", 2, "would overwrite an input");
    folder.fails("run k.cl --globl 1", 2, "did you mean `--global`?");
    folder.fails("rnu k.cl", 2, "did you mean `run`?");
}

#[test]
fn a_range_of_more_groups_than_one_dispatch_takes_is_launched_in_parts() {
    let source = "kernel void k(global uint *last) {
        if (get_global_id(0) == 100002) vstore3((uint3)(get_group_id(0), get_num_groups(0), get_global_offset(0)), 0, last);
    }";
    let folder = Folder::with(&[("k.cl", source)]);
    // The size is a prime, so each work-item is a group.
    assert_eq!(run(&folder, "k.cl last=zeros:3 --global 100003"), "last = 100002, 100003, 0\n");
    folder.fails("run k.cl last=zeros:3 --global 200001 --local 2", 1, "do not divide");
    folder.ok("compile k.cl");
    folder.fails("run k.spv last=zeros:3 --global 100003", 1, "100003 is more than the 65535");
}

#[test]
fn a_kernel_without_ids_is_launched_over_any_range() {
    let source = "kernel void k(global uint *n) { atomic_inc(n); }
        kernel void sizes(global uint *n) { n[0] = get_num_groups(0); n[1] = get_global_size(0); }";
    let folder = Folder::with(&[("k.cl", source), ("count.cl", source.lines().next().unwrap())]);
    assert_eq!(run(&folder, "count.cl n=0 --global 140000 --local 2"), "n = 140000\n");
    assert_eq!(run(&folder, "k.cl sizes n=0,0 --global 140000 --local 2"), "n = 70000, 140000\n");
}

#[test]
fn a_constant_argument_that_is_too_large_names_the_remedy() {
    let folder = Folder::with(&[("k.cl", "kernel void k(constant int *t, global int *v) { *v = t[99999]; }")]);
    folder.fails("run k.cl t=0..100000 v=0", 1, "compile with `--constant-arguments storage`");
    assert_eq!(run(&folder, "k.cl t=0..100000 v=0 --constant-arguments storage"), "v = 99999\n");
}

#[test]
fn without_a_driver_it_says_what_to_install() {
    let folder = Folder::with(&[("k.cl", KERNEL)]);
    let outcome = folder.shell("VK_DRIVER_FILES=/none tephrite run k.cl v=1 by=1");
    assert!(outcome.status == 1 && outcome.errors.contains("mesa-vulkan-drivers"), "{outcome:#?}");
    folder.shell_ok("VK_DRIVER_FILES=/none tephrite compile k.cl");
}

#[test]
fn a_kernel_too_large_for_the_device_is_refused() {
    let source = "int pick(global int *v) { int a[40000]; a[v[0]] = 1; return a[v[1]]; }
        kernel void own(global int *v) { *v = pick(v); }
        kernel void shared(global int *v, local int *l) { local int a[6000]; a[*v] = l[*v]; *v = a[v[1]]; }";
    let shader = "#version 450\nlayout(constant_id = 0) const int N = 1; shared int a[N];
        layout(binding = 0) buffer B { int v[]; }; void main() { a[v[0]] = 1; v[0] = a[v[1]]; }";
    let folder = Folder::with(&[("k.cl", source), ("s.comp", shader)]);
    for device in ["lavapipe", "swiftshader"] {
        let fails = |line, cause| folder.fails(&format!("run {line} v=0,0 --device {device}"), 1, cause);
        fails("k.cl own -O0", "bytes in a private variable: 160000 is more than the 131072");
        fails("k.cl shared l=6000", "bytes of local memory: 48000 is more than the 32768");
        fails("k.cl shared l=1 --global 4096 --local 4096", "work-items in a work-group: 4096 is more");
        fails("s.comp --spec N=10000", "bytes of local memory: 40000 is more");
        run(&folder, &format!("k.cl shared v=0,0 l=1 --device {device}"));
    }
}

#[test]
fn a_module_that_needs_more_than_the_device_has_is_refused() {
    let folder = Folder::with(&[("k.cl", "kernel void k(global double *v) { *v += 1; }")]);
    folder.ok("compile k.cl -o k.spv");
    folder.fails("run k.spv v=1 --device swiftshader", 1, "Float64, which SwiftShader");
    assert_eq!(run(&folder, "k.spv v=1 --device lavapipe"), "v = 2.0\n");
}

/// A stand-in for Vulkan's loader passes on every call but a submission.
#[test]
fn a_lost_device_is_a_clear_error() {
    let loader = r#"#include <dlfcn.h>
        #include <string.h>
        typedef void *Find(void *, const char *);
        static Find *find_for_device;
        static int lost(void) { return -4; }
        static void *of_device(void *device, const char *name) {
            return strcmp(name, "vkQueueSubmit") ? find_for_device(device, name) : (void *)lost;
        }
        void *vkGetInstanceProcAddr(void *instance, const char *name) {
            void *found = ((Find *)dlsym(dlopen(REAL, RTLD_NOW), "vkGetInstanceProcAddr"))(instance, name);
            return strcmp(name, "vkGetDeviceProcAddr") ? found : (find_for_device = found, (void *)of_device);
        }"#;
    let folder = Folder::with(&[("k.cl", KERNEL), ("loader.c", loader), ("v.npy", "old")]);
    let outcome = folder.shell(
        r#"real=$(LD_DEBUG=libs tephrite run --devices 2>&1 | sed -n 's/.*calling init: \(.*libvulkan.so.1\)$/\1/p')
        clang -shared -fPIC -DREAL="\"$real\"" loader.c -o libvulkan.so.1 &&
        LD_LIBRARY_PATH=.:$LD_LIBRARY_PATH tephrite run k.cl v=1 by=1 -o v.npy"#,
    );
    assert!(outcome.status == 1 && outcome.errors.contains("the device was lost"), "{outcome:#?}");
    assert_eq!(folder.text("v.npy"), "old");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with(&[("k.cl", KERNEL)]);
    assert_eq!(folder.shell_ok("tephrite run k.cl v=0..100000 by=1 --print v | head -c 8"), "v = 0, 1");
    folder.write("loud.cl", r#"kernel void k(global int *v) { printf("line %d\n", v[get_global_id(0)]++); }"#);
    assert_eq!(folder.shell_ok("tephrite run loud.cl v=7*50000 -o v.bin | head -n 1"), "line 7\n");
    assert_eq!(folder.read("v.bin"), [8, 0, 0, 0].repeat(50000));
    assert_eq!(folder.shell("tephrite run loud.cl v=7*50000 --global 50001 --check | head -n 1").status, 1);
}

#[test]
fn check_reports_bad_accesses() {
    let folder = Folder::with(&[("k.cl", KERNEL)]);
    folder.fails("run k.cl --check v=1,2 by=1 --global 3", 1, "index 2, length 2, work-item (2, 0, 0)");
    assert_eq!(run(&folder, "k.cl --check v=1,2 by=3"), "v = 3, 6\n");
    folder.write("s.comp", "#version 450\nvoid main() {}");
    folder.fails("run s.comp --check -Werror --global 1", 1, "`--check` finds nothing in GLSL");
}

/// Only clspv's layout passes constants and the `printf` buffer by address, and puts by-value arguments after its constants.
#[test]
fn runs_modules_with_the_interface_of_clspv() {
    let source = "constant int table[] = {10, 20};\nglobal int calls = 5;\n\
                  kernel void k(global int *out, short by) {\n\
                      local int seen[2];\n\
                      size_t i = get_global_id(0);\n\
                      seen[i] = table[i] * by;\n\
                      barrier(CLK_LOCAL_MEM_FENCE);\n\
                      out[i] = seen[1 - i];\n\
                      if (i == 0) printf(\"%d\\n\", ++calls);\n\
                  }";
    let folder = Folder::with(&[("k.cl", source)]);
    let common =
        "-cl-std=CL2.0 -spv-version=1.5 -cl-kernel-arg-info -enable-printf -module-constants-in-storage-buffer";
    for (flags, instructions) in [
        ("", &["ArgumentPodPushConstant", "WorkgroupVariableSize"][..]),
        ("-cluster-pod-kernel-args=0 -pod-ubo", &["ArgumentPodUniform"]),
        (
            "-arch=spir64 -physical-storage-buffers",
            &["ConstantDataPointerPushConstant", "PrintfBufferPointerPushConstant"],
        ),
    ] {
        folder.ok(&format!("clspv k.cl -o k.spv {common} {flags}"));
        let assembly = folder.ok("dis k.spv");
        assert!(instructions.iter().all(|name| assembly.contains(name)), "{flags}: {assembly}");
        assert_eq!(run(&folder, "k.spv out=zeros:2 by=3"), "6\nout = 60, 30\n", "{flags}");
    }
}

/// Runs the command in the comment at the top of each example, and those of the manual's page, at a small size.
#[test]
fn the_examples_run_as_they_say() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    let folder = Folder::with(&[]);
    folder.shell_ok(&format!("ln -s '{root}/examples' '{root}/docs' ."));
    let commands = folder.shell_ok("grep -hos 'tephrite run examples/.*' examples/*.* docs/run.md | sort -u");
    assert!(commands.lines().count() >= 6, "{commands}");
    for command in commands.lines() {
        let printed = run(&folder, &command["tephrite run ".len()..].replace("960x540", "32x18"));
        match command.rsplit_once('=').filter(|_| command.contains("--save")) {
            Some((_, picture)) => assert!(folder.read(picture).len() > 500, "{command} draws next to nothing"),
            None => assert!(printed.contains(" = "), "{command}"),
        }
    }
    assert_eq!(
        run(&folder, "examples/histogram.cl bytes=0..256 counts=zeros:16 --global 256").matches("16").count(),
        16
    );
}
