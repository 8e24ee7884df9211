//! Keywords, and what a word is in the shader's version.

use tephrite_source::Name;

use crate::dialect::Dialect;
use crate::qualifiers::{Flags, Precision, Storage, flag};
use crate::type_names;
use crate::types::Type;

tephrite_source::vocabulary! {
    pub static VOCABULARY;
    BREAK = "break", CASE = "case", CONTINUE = "continue", DEFAULT = "default", DISCARD = "discard", DO = "do",
    ELSE = "else", FALSE = "false", FOR = "for", IF = "if", PRECISION = "precision", RETURN = "return",
    STRUCT = "struct", SWITCH = "switch", TRUE = "true", WHILE = "while", LAYOUT = "layout",
    DEMOTE = "demote", TERMINATE_INVOCATION = "terminateInvocation", TERMINATE_RAY = "terminateRayEXT",
    IGNORE_INTERSECTION = "ignoreIntersectionEXT",
    COOPMAT = "coopmat", FCOOPMAT = "fcoopmatNV", ICOOPMAT = "icoopmatNV", UCOOPMAT = "ucoopmatNV",
    COOPVEC = "coopvecNV", VECTOR = "vector", TENSOR_LAYOUT = "tensorLayoutNV", TENSOR_VIEW = "tensorViewNV",
    TENSOR = "tensorARM",
    SPIRV_TYPE = "spirv_type", SPIRV_INSTRUCTION = "spirv_instruction", SPIRV_MODE = "spirv_execution_mode",
    SPIRV_MODE_ID = "spirv_execution_mode_id", SPIRV_DECORATE = "spirv_decorate", SPIRV_DECORATE_ID = "spirv_decorate_id",
    SPIRV_DECORATE_STRING = "spirv_decorate_string", SPIRV_STORAGE = "spirv_storage_class",
    // The rest are identifiers that mean something in one place.
    MAIN = "main", LENGTH = "length", LENGTH64 = "length64",
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Word {
    #[default]
    Identifier,
    Keyword,
    Reserved,
    Type(Type),
    /// Starts a type that has parameters or members.
    TypeStart,
    Storage(Storage),
    Precision(Precision),
    /// The position of a qualifier's bit.
    Flag(u8),
    /// Starts a qualifier that has parameters.
    QualifierStart,
}

impl Word {
    pub fn is_qualifier(self) -> bool {
        matches!(self, Self::Storage(_) | Self::Precision(_) | Self::Flag(_) | Self::QualifierStart)
    }
}

/// What a word is where it is available, and that availability. Elsewhere it is an identifier.
pub(crate) fn describe(name: Name, text: &str, dialect: &Dialect) -> (Word, &'static str) {
    let bit = |flag: Flags| Word::Flag(flag.trailing_zeros() as u8);
    const MEMORY: &str = "420 310es ARB_shader_image_load_store ARB_shader_storage_buffer_object";
    const SCOPES: &str = "KHR_memory_scope_semantics";
    const INTRINSICS: &str = "EXT_spirv_intrinsics";
    match name {
        STRUCT => return (Word::TypeStart, ""),
        LAYOUT => return (Word::QualifierStart, ""),
        _ if name.0 < LAYOUT.0 => return (Word::Keyword, ""),
        DEMOTE => return (Word::Keyword, "EXT_demote_to_helper_invocation frag"),
        TERMINATE_INVOCATION => return (Word::Keyword, "EXT_terminate_invocation frag"),
        TERMINATE_RAY | IGNORE_INTERSECTION => return (Word::Keyword, "EXT_ray_tracing rahit"),
        COOPMAT => return (Word::TypeStart, "KHR_cooperative_matrix"),
        FCOOPMAT => return (Word::TypeStart, "NV_cooperative_matrix"),
        ICOOPMAT | UCOOPMAT => return (Word::TypeStart, "NV_integer_cooperative_matrix"),
        COOPVEC => return (Word::TypeStart, "NV_cooperative_vector"),
        VECTOR => return (Word::TypeStart, "EXT_long_vector"),
        TENSOR_LAYOUT | TENSOR_VIEW => return (Word::TypeStart, "NV_cooperative_matrix2"),
        TENSOR => return (Word::TypeStart, "ARM_tensors"),
        SPIRV_TYPE => return (Word::TypeStart, INTRINSICS),
        SPIRV_INSTRUCTION | SPIRV_MODE | SPIRV_MODE_ID => return (Word::Keyword, INTRINSICS),
        SPIRV_DECORATE | SPIRV_DECORATE_ID | SPIRV_DECORATE_STRING | SPIRV_STORAGE => {
            return (Word::QualifierStart, INTRINSICS);
        }
        _ => {}
    }
    if let Some(ty) = type_names::parse(text) {
        return (Word::Type(ty), type_availability(ty, text, dialect));
    }
    match text {
        "const" => (bit(flag::CONST), ""),
        "in" => (Word::Storage(Storage::In), ""),
        "out" => (Word::Storage(Storage::Out), ""),
        "inout" => (Word::Storage(Storage::InOut), ""),
        "uniform" => (Word::Storage(Storage::Uniform), ""),
        "buffer" => (Word::Storage(Storage::Buffer), "430 310es ARB_shader_storage_buffer_object"),
        "shared" => (Word::Storage(Storage::Shared), "comp task mesh"),
        "attribute" if !dialect.es && dialect.version < 420 => (Word::Storage(Storage::In), "vert"),
        "varying" if !dialect.es && dialect.version < 420 => {
            (Word::Storage(if dialect.in_stage("frag") { Storage::In } else { Storage::Out }), "vert frag")
        }
        "taskPayloadSharedEXT" => (Word::Storage(Storage::TaskPayload), "EXT_mesh_shader task mesh"),
        "rayPayloadEXT" | "rayPayloadNV" => {
            (Word::Storage(Storage::Payload), "EXT_ray_tracing NV_ray_tracing rgen rchit rahit rmiss")
        }
        "rayPayloadInEXT" | "rayPayloadInNV" => {
            (Word::Storage(Storage::PayloadIn), "EXT_ray_tracing NV_ray_tracing rchit rahit rmiss")
        }
        "hitAttributeEXT" | "hitAttributeNV" => {
            (Word::Storage(Storage::HitAttribute), "EXT_ray_tracing NV_ray_tracing rint rchit rahit")
        }
        "callableDataEXT" | "callableDataNV" => {
            (Word::Storage(Storage::CallableData), "EXT_ray_tracing NV_ray_tracing rgen rchit rmiss rcall")
        }
        "callableDataInEXT" | "callableDataInNV" => {
            (Word::Storage(Storage::CallableDataIn), "EXT_ray_tracing NV_ray_tracing rcall")
        }
        "hitObjectAttributeEXT" => {
            (Word::Storage(Storage::HitObjectAttribute), "EXT_shader_invocation_reorder rgen rchit rmiss")
        }
        "hitObjectAttributeNV" => {
            (Word::Storage(Storage::HitObjectAttributeNv), "NV_shader_invocation_reorder rgen rchit rmiss")
        }
        "tileImageEXT" => (Word::Storage(Storage::TileImage), "EXT_shader_tile_image frag"),
        "resourceheap" => (Word::Storage(Storage::ResourceHeap), "EXT_structured_descriptor_heap"),
        "samplerheap" => (Word::Storage(Storage::SamplerHeap), "EXT_structured_descriptor_heap"),
        "lowp" => (Word::Precision(Precision::Low), ""),
        "mediump" => (Word::Precision(Precision::Medium), ""),
        "highp" => (Word::Precision(Precision::High), ""),
        "invariant" => (bit(flag::INVARIANT), ""),
        "precise" => (bit(flag::PRECISE), "400 320es ARB_gpu_shader5 EXT_gpu_shader5 NV_gpu_shader5"),
        "nonuniformEXT" => (bit(flag::NONUNIFORM), "EXT_nonuniform_qualifier"),
        "smooth" => (bit(flag::SMOOTH), ""),
        "flat" => (bit(flag::FLAT), ""),
        "noperspective" => (bit(flag::NOPERSPECTIVE), "140 NV_shader_noperspective_interpolation"),
        "__explicitInterpAMD" => (bit(flag::EXPLICIT_INTERPOLATION), "AMD_shader_explicit_vertex_parameter"),
        "pervertexEXT" => (bit(flag::PER_VERTEX), "EXT_fragment_shader_barycentric frag"),
        "pervertexNV" => (bit(flag::PER_VERTEX), "NV_fragment_shader_barycentric frag"),
        "centroid" => (bit(flag::CENTROID), ""),
        "sample" => {
            (bit(flag::SAMPLE), "400 320es ARB_gpu_shader5 NV_gpu_shader5 OES_shader_multisample_interpolation")
        }
        "patch" => (bit(flag::PATCH), "400 320es ARB_tessellation_shader EXT_tessellation_shader tesc tese"),
        "perprimitiveEXT" => (bit(flag::PER_PRIMITIVE), "EXT_mesh_shader mesh frag"),
        "perprimitiveNV" => (bit(flag::PER_PRIMITIVE), "NV_mesh_shader mesh frag"),
        "perviewNV" => (bit(flag::PER_VIEW), "NV_mesh_shader mesh"),
        "taskNV" => (bit(flag::PER_TASK), "NV_mesh_shader task mesh"),
        "coherent" => (bit(flag::COHERENT), MEMORY),
        "volatile" => (bit(flag::VOLATILE), MEMORY),
        "restrict" => (bit(flag::RESTRICT), MEMORY),
        "readonly" => (bit(flag::READONLY), MEMORY),
        "writeonly" => (bit(flag::WRITEONLY), MEMORY),
        "devicecoherent" => (bit(flag::DEVICE_COHERENT), SCOPES),
        "queuefamilycoherent" => (bit(flag::QUEUE_FAMILY_COHERENT), SCOPES),
        "workgroupcoherent" => (bit(flag::WORKGROUP_COHERENT), SCOPES),
        "subgroupcoherent" => (bit(flag::SUBGROUP_COHERENT), SCOPES),
        "nonprivate" => (bit(flag::NONPRIVATE), SCOPES),
        "shadercallcoherent" => (bit(flag::SHADER_CALL_COHERENT), "EXT_ray_tracing"),
        "nontemporal" => (bit(flag::NONTEMPORAL), "EXT_nontemporal_keyword"),
        "spirv_by_reference" => (bit(flag::BY_REFERENCE), INTRINSICS),
        "spirv_literal" => (bit(flag::LITERAL), INTRINSICS),
        "subroutine" => (Word::Reserved, "400 310es"),
        "resource" => (Word::Reserved, "420 310es"),
        "atomic_uint" => (Word::Reserved, "420 310es ARB_shader_atomic_counters"),
        "active" | "asm" | "attribute" | "cast" | "class" | "common" | "enum" | "extern" | "external" | "filter"
        | "fixed" | "fvec2" | "fvec3" | "fvec4" | "goto" | "half" | "hvec2" | "hvec3" | "hvec4" | "inline"
        | "input" | "interface" | "long" | "namespace" | "noinline" | "output" | "partition" | "public"
        | "sampler3DRect" | "short" | "sizeof" | "static" | "superp" | "template" | "this" | "typedef" | "union"
        | "unsigned" | "using" | "varying" => (Word::Reserved, ""),
        _ => (Word::Identifier, ""),
    }
}

fn type_availability(ty: Type, text: &str, dialect: &Dialect) -> &'static str {
    match (ty, ty.numeric(), ty.image()) {
        (_, Some(numeric), _) if text.contains("32") && numeric.scalar.is_float() => {
            "EXT_shader_explicit_arithmetic_types_float32 NV_gpu_shader5"
        }
        (_, Some(_), _) if text.contains("32") => "EXT_shader_explicit_arithmetic_types_int32 NV_gpu_shader5",
        (_, Some(numeric), _) if text.contains("64") && numeric.scalar.is_float() => {
            "EXT_shader_explicit_arithmetic_types_float64 EXT_shader_explicit_arithmetic_types_int64 NV_gpu_shader5"
        }
        (_, Some(numeric), _) if numeric.columns == 1 && dialect.can_name(numeric.scalar) => "",
        (_, Some(numeric), _) => Dialect::arithmetic_availability(numeric.scalar),
        (_, _, Some(image)) => type_names::image_availability(image),
        (Type::ACCELERATION_STRUCTURE, ..) => "EXT_ray_tracing EXT_ray_query NV_ray_tracing NV_displacement_micromap",
        (Type::RAY_QUERY, ..) => "EXT_ray_query",
        (Type::HIT_OBJECT, ..) => "EXT_shader_invocation_reorder",
        (Type::HIT_OBJECT_NV, ..) => "NV_shader_invocation_reorder",
        _ => "",
    }
}
