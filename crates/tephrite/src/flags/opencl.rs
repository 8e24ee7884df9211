//! The flags for OpenCL C: `clBuildProgram`'s, and a few of our own.

use tephrite_opencl::{Features, Version};

use super::{Arguments, UsageError};
use crate::{Language, Options};

const VERSIONS: [(&str, Version); 5] = [
    ("CL1.0", Version::V1_0),
    ("CL1.1", Version::V1_1),
    ("CL1.2", Version::V1_2),
    ("CL2.0", Version::V2_0),
    ("CL3.0", Version::V3_0),
];

/// Each build option that is a switch, by its name after `-cl-`.
pub(crate) fn build_switches(options: &mut tephrite_opencl::Options) -> [(&'static str, &mut bool); 9] {
    [
        ("single-precision-constant", &mut options.single_precision_constant),
        ("fp32-correctly-rounded-divide-sqrt", &mut options.correctly_rounded_divide_sqrt),
        ("denorms-are-zero", &mut options.denorms_are_zero),
        ("mad-enable", &mut options.mad_enable),
        ("no-signed-zeros", &mut options.no_signed_zeros),
        ("unsafe-math-optimizations", &mut options.unsafe_math_optimizations),
        ("finite-math-only", &mut options.finite_math_only),
        ("fast-relaxed-math", &mut options.fast_relaxed_math),
        ("native-math", &mut options.native_math),
    ]
}

/// The switch that a flag such as `-cl-mad-enable` sets. OpenCL's link options spell "zeros" with an e.
pub(super) fn build_switch<'a>(options: &'a mut tephrite_opencl::Options, flag: &str) -> Option<&'a mut bool> {
    let name = flag.strip_prefix("-cl-")?.replace("zeroes", "zeros");
    build_switches(options).into_iter().find(|switch| switch.0 == name).map(|switch| switch.1)
}

/// Each feature that `-cl-ext` can withdraw, with the names that it goes by.
fn feature_switches(features: &mut Features) -> [(&'static str, &mut bool); 8] {
    [
        ("cl_khr_fp16", &mut features.fp16),
        ("cl_khr_fp64 __opencl_c_fp64", &mut features.fp64),
        ("cl_khr_int64_base_atomics cl_khr_int64_extended_atomics", &mut features.int64_atomics),
        ("cl_ext_float_atomics", &mut features.float_atomics),
        ("__opencl_c_images", &mut features.images),
        ("cl_khr_subgroups __opencl_c_subgroups", &mut features.subgroups),
        ("__opencl_c_generic_address_space", &mut features.generic_address_space),
        ("__opencl_c_program_scope_global_variables", &mut features.program_scope_variables),
    ]
}

fn feature_switch<'a>(features: &'a mut Features, name: &str) -> Option<&'a mut bool> {
    let is_named = |switch: &(&str, _)| switch.0.split(' ').any(|known| known == name);
    feature_switches(features).into_iter().find(is_named).map(|switch| switch.1)
}

/// The flags that give a unit its meaning.
pub(crate) fn language_flags(mut options: tephrite_opencl::Options) -> String {
    let version = VERSIONS.iter().find(|version| version.1 == options.version).map_or("", |version| version.0);
    let mut flags = format!("-cl-std={version} --pointer-bits={}", if options.wide_pointers { 64 } else { 32 });
    flags += match options.non_uniform_ranges {
        Some(true) => " -cl-arm-non-uniform-work-group-size",
        Some(false) => " -cl-uniform-work-group-size",
        None => "",
    };
    for (name, _) in build_switches(&mut options).into_iter().filter(|switch| *switch.1) {
        flags += &format!(" -cl-{name}");
    }
    for (names, _) in feature_switches(&mut options.features).into_iter().filter(|switch| !*switch.1) {
        flags += &format!(" -cl-ext=-{}", names.split(' ').next().unwrap_or(names));
    }
    flags
}

pub(super) fn apply(options: &mut Options, flag: &str, arguments: &mut Arguments) -> Result<bool, UsageError> {
    let opencl = &mut options.opencl;
    match flag {
        "-cl-std" => {
            let name = arguments.value()?.to_ascii_uppercase();
            if name.starts_with("CLC++") {
                Language::named("clcpp")?;
            }
            let version = VERSIONS.iter().find(|version| version.0 == name).map(|version| version.1);
            opencl.version = version.ok_or_else(|| arguments.invalid(&name, "CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0"))?;
        }
        "-cl-ext" => {
            for item in arguments.value()?.split(',') {
                let switch = feature_switch(&mut opencl.features, item.trim_start_matches(['+', '-']));
                *switch.ok_or_else(|| arguments.invalid(item, "a feature that `--help` lists"))? =
                    !item.starts_with('-');
            }
        }
        "-cl-opt-disable" => options.vulkan.optimize = false,
        "-cl-kernel-arg-info" => options.vulkan.argument_info = true,
        "-cl-uniform-work-group-size" => opencl.non_uniform_ranges = Some(false),
        "-cl-arm-non-uniform-work-group-size" => opencl.non_uniform_ranges = Some(true),
        // These grant freedoms that the compiler has no use for.
        "-cl-strict-aliasing" | "-cl-no-subgroup-ifp" | "-enable-link-options" => {}
        "--pointer-bits" => opencl.wide_pointers = arguments.choice(&[("32", false), ("64", true)])?,
        "--argument-layouts" => opencl.argument_layouts = true,
        "--library" => opencl.library = true,
        "--export-all" => (opencl.library, opencl.export_all) = (true, true),
        _ => return Ok(build_switch(opencl, flag).map(|switch| *switch = true).is_some()),
    }
    Ok(true)
}
