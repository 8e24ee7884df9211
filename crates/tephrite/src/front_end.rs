//! Hands sources to their front end, with the options that the target and the file's name imply.

#![cfg_attr(not(any(feature = "glsl", feature = "opencl")), allow(dead_code, unused_variables))]

use tephrite_ir::Module;
use tephrite_source::{Context, Pos, Unit};

use crate::{Language, Options};

/// Compiles and links `units`, of which there is at least one. If there is no module, the diagnostics say why.
pub(crate) fn compile(language: Language, context: &mut Context, units: &[Unit], options: &Options) -> Option<Module> {
    match (language, units) {
        #[cfg(feature = "opencl")]
        (Language::OpenCl, _) => crate::link::link(context, units, options),
        (Language::Glsl, [_, _, ..]) => {
            context.diagnostics.error(Pos::NONE, "GLSL shaders cannot be linked").help("compile each on its own");
            None
        }
        #[cfg(feature = "glsl")]
        (Language::Glsl, &[unit]) => tephrite_glsl::compile(context, unit, &glsl_options(options, unit.name)),
        _ => absent(language, context),
    }
}

/// The unit's preprocessed text.
pub(crate) fn preprocess(language: Language, context: &mut Context, unit: Unit, options: &Options) -> Option<Vec<u8>> {
    match language {
        #[cfg(feature = "opencl")]
        Language::OpenCl => Some(print(context, unit, &tephrite_opencl::language(&opencl_options(options)))),
        #[cfg(feature = "glsl")]
        Language::Glsl => Some(print(context, unit, &tephrite_glsl::language(&glsl_options(options, unit.name)))),
        #[allow(unreachable_patterns)]
        _ => absent(language, context),
    }
}

/// GLSL gets no line markers, since a file name in `#line` needs an extension.
fn print(context: &mut Context, unit: Unit, language: &dyn tephrite_source::Language) -> Vec<u8> {
    tephrite_source::Preprocessor::new(context, unit, language).print(language.dialect() == tephrite_source::Dialect::C)
}

fn absent<T>(language: Language, context: &mut Context) -> Option<T> {
    let feature = if language == Language::Glsl { "glsl" } else { "opencl" };
    context.diagnostics.error(Pos::NONE, format!("this build of tephrite lacks the cargo feature `{feature}`"));
    None
}

#[cfg(feature = "opencl")]
pub(crate) fn opencl_options(options: &Options) -> tephrite_opencl::Options {
    use tephrite_vulkan::Feature;
    let (target, mut opencl) = (options.target(), options.opencl.clone());
    opencl.wide_pointers |= options.vulkan.physical_addressing;
    opencl.unrounded_constants |= options.lenient;
    opencl.debug_info = options.vulkan.debug_info;
    opencl.describe_variables = options.vulkan.debug_info || options.vulkan.check_bounds;
    if !target.has(Feature::PushConstants) {
        // The regions of a non-uniform range are told to the kernel through push constants.
        opencl.non_uniform_ranges.get_or_insert(false);
    }
    let features = &mut opencl.features;
    features.fp64 &= target.has(Feature::Float64);
    features.int64_atomics &= target.has(Feature::Int64Atomics) && target.has(Feature::Int64);
    features.images &= target.has(Feature::Images);
    features.subgroups &= target.has(Feature::Subgroups);
    features.fused_fma = target.has(Feature::FusedFma);
    features.fma_instruction = target.has(Feature::KhrFma);
    features.native_int64 = target.has(Feature::Int64);
    features.native_samplers = target.has(Feature::FullSamplers);
    features.native_dot_product = target.has(Feature::DotProduct);
    opencl
}

#[cfg(feature = "glsl")]
fn glsl_options(options: &Options, name: &str) -> tephrite_glsl::Options {
    let named_stage = || crate::options::stage_extension(name).and_then(tephrite_glsl::Stage::from_name);
    tephrite_glsl::Options {
        stage: options.glsl.stage.or_else(named_stage),
        spirv_version: options.target().version,
        optimize: options.vulkan.optimize && !options.vulkan.debug_info,
        describe_variables: options.vulkan.debug_info,
        ..options.glsl.clone()
    }
}
