//! What OpenCL C defines before a program's first line: macros, type names, enumerators and headers.

use std::borrow::Cow;

use tephrite_source::{Dialect, GlslVersion, Language, Predefined, Query, WordTable, word_table};

use crate::types::{Access, ImageShape, Scalar, Type, Types};
use crate::{Options, Version, builtins, keywords, parser};

/// Macros that do not depend on the options.
static MACROS: WordTable = word_table!(lines include_str!("macros.txt"));

static ENUMERATORS: WordTable = word_table!(lines "
    memory_order_relaxed 0
    memory_order_acquire 2
    memory_order_release 3
    memory_order_acq_rel 4
    memory_order_seq_cst 5
    memory_scope_work_item 0
    memory_scope_work_group 1
    memory_scope_device 2
    memory_scope_all_svm_devices 3
    memory_scope_all_devices 3
    memory_scope_sub_group 4
");

/// OpenCL C as the preprocessor sees it.
pub(crate) struct OpenCl<'a>(pub &'a Options);

impl Language for OpenCl<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::C
    }

    fn vocabulary(&self) -> &'static WordTable {
        &keywords::VOCABULARY
    }

    fn predefined(&self, name: &str, _: Option<GlslVersion>) -> Option<Predefined> {
        if let Some(index) = MACROS.find(name) {
            return Some(Predefined::Object(MACROS.rest_of_line(index).into()));
        }
        let function = match name {
            "ATOMIC_VAR_INIT" => "(value) (value)",
            "kernel_exec" | "__kernel_exec" => {
                "(size, type) __kernel __attribute__((work_group_size_hint(size, 1, 1), vec_type_hint(type)))"
            }
            _ => return conditional_macro(name, self.0).map(Predefined::Object),
        };
        Some(Predefined::Function(function.into()))
    }

    fn has(&self, query: Query, name: &str) -> bool {
        match query {
            Query::Attribute => parser::is_known_attribute(name),
            Query::Builtin => {
                parser::is_gnu_builtin(name)
                    || name.starts_with("__builtin_") && builtins::lookup(name, false).is_some()
            }
            Query::Feature => matches!(
                name,
                "attribute_overloadable"
                    | "attribute_ext_vector_type"
                    | "c_alignas"
                    | "c_alignof"
                    | "c_generic_selections"
                    | "c_static_assert"
            ),
        }
    }

    fn header(&self, name: &str) -> Option<&'static str> {
        (name == "tephrite.h").then_some(include_str!("../include/tephrite.h"))
    }
}

fn conditional_macro(name: &str, options: &Options) -> Option<Cow<'static, str>> {
    let version = options.version as u32;
    let is_defined = match name {
        "__OPENCL_C_VERSION__" | "__OPENCL_VERSION__" => return Some(version.to_string().into()),
        "__SIZEOF_POINTER__" | "__SIZEOF_SIZE_T__" => {
            return Some(if options.wide_pointers { "8" } else { "4" }.into());
        }
        "__FAST_RELAXED_MATH__" => options.fast_relaxed_math || options.native_math,
        "__IMAGE_SUPPORT__" => options.features.images,
        "FP_FAST_FMAF" => options.features.fused_fma,
        _ => match name.strip_prefix("__opencl_c_") {
            Some(feature) => has_feature(feature, options),
            None => name.starts_with("cl_") && has_extension(name, options),
        },
    };
    is_defined.then_some("1".into())
}

pub(crate) fn has_extension(name: &str, options: &Options) -> bool {
    let features = &options.features;
    match name.strip_prefix("cl_khr_").unwrap_or(name) {
        "fp16" => features.fp16,
        "fp64" => features.fp64,
        "int64_base_atomics" | "int64_extended_atomics" => features.int64_atomics,
        "3d_image_writes" | "depth_images" => features.images,
        "subgroups"
        | "subgroup_extended_types"
        | "subgroup_non_uniform_vote"
        | "subgroup_ballot"
        | "subgroup_non_uniform_arithmetic"
        | "subgroup_shuffle"
        | "subgroup_shuffle_relative"
        | "subgroup_clustered_reduce"
        | "subgroup_rotate" => features.subgroups,
        "byte_addressable_store"
        | "global_int32_base_atomics"
        | "global_int32_extended_atomics"
        | "local_int32_base_atomics"
        | "local_int32_extended_atomics"
        | "extended_bit_ops"
        | "integer_dot_product" => true,
        "cl_ext_float_atomics" => features.float_atomics,
        _ => false,
    }
}

/// OpenCL C 6.2.1, by the name after `__opencl_c_`.
fn has_feature(name: &str, options: &Options) -> bool {
    let features = &options.features;
    if let Some(atomic) = name.strip_prefix("ext_fp") {
        let (width, operation) = atomic.split_once("_global_atomic_").or(atomic.split_once("_local_atomic_")).unzip();
        let has_width = match width {
            Some("16") => features.fp16,
            Some("64") => features.fp64 && features.int64_atomics,
            _ => width == Some("32"),
        };
        let has_operation =
            matches!((width, operation), (_, Some("add" | "min_max")) | (Some("16"), Some("load_store")));
        return features.float_atomics && has_width && has_operation;
    }
    match name {
        "int64" | "integer_dot_product_input_4x8bit" | "integer_dot_product_input_4x8bit_packed" => true,
        _ if options.version < Version::V2_0 => false,
        "atomic_order_acq_rel"
        | "atomic_order_seq_cst"
        | "atomic_scope_device"
        | "atomic_scope_all_devices"
        | "work_group_collective_functions" => true,
        "fp64" => features.fp64,
        "images" | "3d_image_writes" | "read_write_images" => features.images,
        "subgroups" => features.subgroups,
        "generic_address_space" => options.has_generic_address_space(),
        "program_scope_global_variables" => options.has_program_scope_variables(),
        _ => false,
    }
}

/// The types whose names are not keywords.
pub(crate) fn type_named(name: &str, version: Version, types: &Types) -> Option<Type> {
    let scalar_named = |name: &str| Scalar::ALL[1..].iter().copied().find(|scalar| scalar.name() == name);
    let integer_named = |name: &str| match name {
        "size_t" | "uintptr_t" => types.size_t().as_scalar(),
        "ptrdiff_t" | "intptr_t" => types.ptrdiff_t().as_scalar(),
        _ => None,
    };
    if let Some(base) = name.strip_prefix("atomic_").filter(|_| version >= Version::V2_0) {
        let scalar = if base == "flag" { Some(Scalar::Int) } else { scalar_named(base).or(integer_named(base)) };
        return scalar.filter(|scalar| scalar.can_be_atomic()).map(Type::atomic);
    }
    match name {
        "sampler_t" => Some(Type::SAMPLER),
        "event_t" => Some(Type::EVENT),
        "__fp16" => Some(Type::HALF),
        "cl_mem_fence_flags" => Some(Type::UINT),
        "memory_order" | "memory_scope" => (version >= Version::V2_0).then_some(Type::UINT),
        _ if name.ends_with("_t") => {
            let shape = ImageShape::ALL.iter().find(|shape| shape.name() == name);
            shape.map(|&shape| Type::image(shape, Access::ReadOnly)).or(integer_named(name).map(Type::scalar))
        }
        _ => {
            let base = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let scalar = scalar_named(base)?;
            let lanes =
                ["", "2", "3", "4", "8", "16"].contains(&&name[base.len()..]).then(|| name[base.len()..].parse());
            Some(Type::vector(scalar, lanes?.unwrap_or(1)))
        }
    }
}

pub(crate) fn enumerator_named(name: &str) -> Option<u64> {
    ENUMERATORS.rest_of_line(ENUMERATORS.find(name)?).parse().ok()
}

/// Why a name that OpenCL has is not declared.
pub(crate) fn why_unavailable(name: &str, types: &Types) -> Option<String> {
    let is_pipe = matches!(name, "pipe" | "reserve_id_t") || name.ends_with("_pipe") || name.starts_with("get_pipe_");
    let is_enqueue = matches!(name, "queue_t" | "ndrange_t" | "clk_event_t" | "get_default_queue")
        || ["enqueue_", "ndrange_"].iter().any(|prefix| name.starts_with(prefix));
    Some(if is_pipe {
        format!("`{name}` belongs to pipes, which are not supported")
    } else if is_enqueue {
        format!("`{name}` belongs to device-side enqueue, which is not supported")
    } else if matches!(name, "template" | "namespace" | "class" | "using" | "constexpr") {
        format!("`{name}` belongs to C++ for OpenCL, which is not supported")
    } else if name == "asm" {
        "inline assembly cannot be compiled for Vulkan".into()
    } else {
        type_named(name, Version::V3_0, types)?;
        format!("`{name}` needs OpenCL C 2.0 or 3.0: pass -cl-std=CL3.0")
    })
}

/// What stands in OpenCL C for a name of C's library, CUDA or GLSL.
pub(crate) fn counterpart(name: &str) -> Option<String> {
    const PAIRS: &str = "int8_t:char uint8_t:uchar int16_t:short uint16_t:ushort int32_t:int uint32_t:uint \
        int64_t:long uint64_t:ulong vec2:float2 vec3:float3 vec4:float4 ivec2:int2 ivec3:int3 ivec4:int4 \
        __global__:kernel __shared__:local __constant__:constant __syncthreads:barrier threadIdx:get_local_id \
        blockIdx:get_group_id blockDim:get_local_size gridDim:get_num_groups";
    PAIRS.split(' ').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix(':')?.into()))
}
