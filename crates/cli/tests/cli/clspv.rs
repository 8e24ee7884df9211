use tephrite::spirv::reflect::{ArgumentKind, DescriptorType, Place, Resource};
use tephrite::spirv::{Reflection, Version, capability, from_bytes};

use crate::{Folder, KERNEL};

/// What clvk passes for a device with few features.
const CLVK: &str = "-cl-single-precision-constant -cl-kernel-arg-info -no-8bit-storage=pushconstant,ubo \
    -no-16bit-storage=pushconstant -rounding-mode-rte=16,32 -fp16=0 -rewrite-packed-structs -std430-ubo-layout \
    -decorate-nonuniform -hack-convert-to-float -arch=spir -cl-arm-integer-dot-product \
    --use-native-builtins=fabs,fma, -spv-version=1.5 -max-pushconstant-size=128 -max-ubo-size=65536 -global-offset \
    -long-vector -module-constants-in-storage-buffer -enable-printf -printf-buffer-size=1024 \
    -cl-arm-non-uniform-work-group-size";

fn built(source: &str, flags: &str) -> Reflection {
    let folder = Folder::with(&[("k.cl", source)]);
    folder.ok(&format!("clspv k.cl {flags}"));
    folder.shell_ok("spirv-val --uniform-buffer-standard-layout --target-env vulkan1.3 a.spv");
    tephrite::spirv::reflect(&from_bytes(&folder.read("a.spv")).unwrap()).unwrap()
}

fn resources(module: &Reflection) -> String {
    let mut names: Vec<_> = module.resources.iter().map(Resource::name).collect();
    names.sort();
    names.join(" ")
}

#[test]
fn defaults() {
    let module = built("kernel void k(global int *v, constant int *c) { v[get_global_id(0)] = *c; }", "");
    assert_eq!((module.version, &*resources(&module)), (Version::V1_0, "workgroup_size"));
    let constant = &module.kernels[0].arguments[1];
    assert!(matches!(constant.kind, ArgumentKind::Descriptor(DescriptorType::StorageBuffer, _)));
    assert_eq!((&*constant.info.name, &constant.info.type_name), ("c", &None));
}

#[test]
fn each_place_for_by_value_arguments() {
    let source = "kernel void k(global int *v, int a, int b) { v[get_global_id(0)] = a + b; }";
    let place = |flags| match built(source, flags).kernels[0].arguments[2].kind {
        ArgumentKind::Value(Place { buffer, offset, .. }) => (buffer.map(|(kind, slot)| (kind, slot.binding)), offset),
        kind => panic!("{kind:?}"),
    };
    assert_eq!(place(""), (None, 4));
    assert_eq!(place("-pod-ubo --pod-ubo=false -pod-pushconstant"), (None, 4));
    assert_eq!(place("-global-offset-push-constant"), (None, 20));
    assert_eq!(place("--pod-ubo"), (Some((DescriptorType::UniformBuffer, 1)), 4));
    assert_eq!(place("-max-pushconstant-size 4"), (Some((DescriptorType::UniformBuffer, 1)), 4));
    assert_eq!(place("-max-pushconstant-size=4 -max-ubo-size=4"), (Some((DescriptorType::StorageBuffer, 1)), 4));
    assert_eq!(place("-cluster-pod-kernel-args=0").0.map(|buffer| buffer.1), Some(2));
}

#[test]
fn what_belongs_to_the_whole_module() {
    let source = "
        constant int table[] = {3, 1, 4, 1, 5};
        constant sampler_t nearest = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
        kernel void k(global uchar *v, read_only image2d_t image) {
            v[get_global_id(0)] = table[get_group_id(0)] + get_global_size(0) + get_num_groups(0) + get_work_dim()
                + get_global_offset(0) + read_imagei(image, nearest, (int2)0).x + get_image_channel_order(image);
            printf(\"%d\", 1);
        }";
    let module = built(source, CLVK);
    let expected = "constant_data global_offset global_size literal_sampler num_workgroups printf_buffer printf_info \
                    region_group_offset region_offset work_dim workgroup_size";
    assert_eq!(resources(&module), expected);
    assert_eq!(module.kernels[0].properties.len(), 1);
    assert_eq!(module.kernels[0].arguments[0].info.type_name.as_deref(), Some("uchar*"));
    assert!(!module.capabilities.contains(&capability::StorageBuffer8BitAccess));
}

#[test]
fn private_variables_start_as_zero() {
    let source = "kernel void k(global int *v, int n) { int sum, a[64]; a[n] = 5; sum += a[n + 1] + 7; *v = sum; }";
    let folder = Folder::with(&[("k.cl", source)]);
    folder.ok("clspv -w k.cl -cl-kernel-arg-info");
    assert_eq!(folder.shell_ok("tephrite run a.spv --global 1 v=0 n=3"), "v = 7\n");
    let assembly = |flags| folder.shell_ok(&format!("tephrite clspv -w k.cl {flags} -o - | tephrite dis -")).len();
    assert!(assembly("-no-zero-allocas") < assembly(""));
}

#[test]
fn a_program_without_kernels_is_a_valid_module() {
    let folder = Folder::with(&[("f.cl", "int f(void) { return 1; }")]);
    folder.ok("clspv f.cl");
    assert!(folder.module("a.spv").kernels.is_empty());
    folder.fails("compile f.cl -Werror", 1, "there is no kernel");
}

#[test]
fn physical_addresses() {
    let module = built(KERNEL, "-arch=spir64 -physical-storage-buffers -spv-version=1.5");
    assert!(matches!(module.kernels[0].arguments[0].kind, ArgumentKind::Pointer(Place { size: 8, .. })));
}

#[test]
fn features_follow_the_flags() {
    let source = "
        #if defined cl_khr_fp64 || defined __opencl_c_subgroups || !defined __opencl_c_generic_address_space
        #error
        #endif
        kernel void k(global char *v) { *v += 1; }";
    let flags =
        "-cl-std CL3.0 -spv-version=1.3 -fp64=0 -int8=0 -enable-feature-macros=__opencl_c_generic_address_space,";
    assert_eq!(built(source, flags).capabilities, [capability::Shader]);
}

#[test]
fn the_steps_of_clvk() {
    let folder = Folder::with(&[
        ("T/source.cl", "#include <twice.h>\nkernel void k(global int *v) { *v = twice(*v); }"),
        ("T/twice.h", "int twice(int);"),
        ("T/twice.cl", "int twice(int x) { return 2 * x; }"),
    ]);
    folder.ok(&format!("clspv T/source.cl -cl-std=CL2.0 -inline-entry-points {CLVK} --output-format=bc -IT -o 0.bc"));
    folder.ok(&format!("clspv T/twice.cl {CLVK} --output-format=bc"));
    folder.ok(&format!("clspv a.bc {CLVK} -enable-link-options -x ir --output-format=bc -o 1.bc"));
    folder.ok(&format!("clspv 0.bc 1.bc {CLVK} -x ir -o compiled.spv"));
    assert!(folder.read("1.bc").starts_with(b"BC\xc0\xde"));
    assert_eq!(folder.module("compiled.spv").kernels[0].name, "k");
}

#[test]
fn under_its_own_name_with_standard_input() {
    let folder = Folder::with(&[("k.cl", KERNEL)]);
    let set_up = format!("set -e; HOME=$PWD; mkdir bin\n{}", crate::manual("switching", "sh"));
    folder.shell_ok(&format!(r#"{set_up} "$CLVK_CLSPV_PATH" <k.cl; bin/clspv --output-format c k.cl"#));
    let words: Vec<_> = from_bytes(&folder.read("a.spv")).unwrap().iter().map(u32::to_string).collect();
    assert_eq!(folder.text("a.spvinc"), format!("{{{}}}\n", words.join(",\n")));
}

#[test]
fn mistakes() {
    let folder = Folder::with(&[("k.cl", KERNEL)]);
    folder.fails("clspv k.cl -descriptormap=x", 2, "unknown option `-descriptormap`");
    folder.fails("clspv k.cl -fp64=maybe", 2, "invalid value `maybe`");
    folder.fails("clspv k.cl -pod-ubo -pod-pushconstant", 2, "exclude each other");
    folder.fails("clspv k.cl -physical-storage-buffers", 2, "needs `-arch=spir64`");
}

#[test]
fn llvms_tuning_changes_nothing_and_g_adds_lines() {
    let folder = Folder::with(&[("k.cl", KERNEL)]);
    let assembly = |flags| folder.shell_ok(&format!("tephrite clspv k.cl {flags} -o - | tephrite dis -"));
    let tuning =
        "-inline-threshold=9 --unroll-count=0 -enable-gvn-hoist -scalar-block-layout -max-pushconstant-size=0x80";
    assert_eq!(assembly(tuning), assembly(""));
    assert!(assembly("-g").contains("OpLine") && !assembly("").contains("OpLine"));
}

#[test]
fn single_precision_constants_that_become_doubles_keep_their_digits() {
    let source = "kernel void k(global double *v) {
        v[0] += 0.1; v[1] = (0.1); v[2] = (double)0.1; v[3] = 0.1 * 2; v[4] = 0.1f; v[5] = sizeof 0.1; v[6] = -0.1;
    }";
    let folder = Folder::with(&[("k.cl", source)]);
    folder.ok(&format!("clspv k.cl {CLVK}"));
    let rounded = f64::from(0.1f32);
    let expected = format!("v = 0.1, {rounded}, {rounded}, {}, {rounded}, 4.0, -{rounded}\n", 2.0 * rounded);
    assert_eq!(folder.shell_ok("tephrite run a.spv --global 1 v=zeros:7"), expected);
}

#[test]
fn swapping_bgra_needs_the_channel_order() {
    let source = "kernel void k(global float4 *v, image1d_buffer_t image) { *v = read_imagef(image, 0); }";
    let asks_for_order = |flags| {
        let folder = Folder::with(&[("k.cl", source)]);
        folder.ok(&format!("clspv k.cl {flags}"));
        folder.ok("dis a.spv -o a.spvasm");
        String::from_utf8_lossy(&folder.read("a.spvasm")).contains("ImageArgumentInfoChannelOrder")
    };
    assert!(asks_for_order("-hack-image1d-buffer-bgra") && !asks_for_order(""));
}

#[test]
fn programs_that_only_clvks_restrictions_break_get_a_warning() {
    let generic = "int get(int *p) { return *p; }\nkernel void k(global int *v) { *v = get(v) + 1; }";
    let variable = "int calls = 3;\nkernel void k(global int *v) { *v = ++calls; }";
    let double = "kernel void k(global int *v) { *v = 3 + (pow((double)*v, 0.1) == pow((double)*v, (double)1 / 10)); }";
    let both = "int calls = 4;\nkernel void k(global int *v) { int *p = v; *p = calls; }";
    for (source, outcome) in [
        (generic, "with `__opencl_c_generic_address_space`, or else"),
        (variable, "compiled with `__opencl_c_program_scope_global_variables`, or else"),
        (double, "compiled without `-cl-single-precision-constant`, or else"),
        (both, "space` and with"),
    ] {
        let (folder, line) = (Folder::with(&[("k.cl", source)]), format!("clspv k.cl -cl-std=CL3.0 {CLVK}"));
        folder.fails(&format!("{line} -Werror"), 1, "k.cl:");
        assert!(folder.tephrite(&line).errors.contains(outcome), "{:#?}", folder.tephrite(&line));
        assert_eq!(folder.shell_ok("tephrite run a.spv v=3"), "v = 4\n");
        folder.ok(&format!("{line} -w -output-format=bc"));
        folder.ok(&format!("clspv a.bc {CLVK} -x ir"));
    }
    // A program that is valid as it stands keeps its meaning.
    let valid = "_Static_assert(sizeof 1.0 == 4, \"\");\nkernel void k(int v) { int *p = &v; private int *q = p; }";
    Folder::with(&[("k.cl", valid)]).ok(&format!("clspv k.cl -cl-std=CL3.0 {CLVK}"));
}
