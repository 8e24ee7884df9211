//! What the conditions of the library can ask about the options and the target.

use crate::Options;

/// The library spells these in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flag {
    RelaxedMath,
    NativeMath,
    FiniteMath,
    NoSignedZeros,
    CorrectlyRoundedDivideSqrt,
    SwapBgraBuffers,
    GenericAddressSpace,
    FusedFma,
    FmaInstruction,
    Float16,
    Float64,
    Int64,
    Int64Atomics,
    FloatAtomics,
    Images,
    NativeSamplers,
    Subgroups,
    DotProduct,
}

impl Flag {
    pub fn is_set(self, options: &Options) -> bool {
        let features = &options.features;
        match self {
            Flag::RelaxedMath => options.relaxed_accuracy(),
            Flag::NativeMath => options.native_math,
            Flag::FiniteMath => options.assumes_finite(),
            Flag::NoSignedZeros => options.no_signed_zeros || options.relaxed_accuracy(),
            Flag::CorrectlyRoundedDivideSqrt => options.correctly_rounded_divide_sqrt,
            Flag::SwapBgraBuffers => options.swap_bgra_buffers,
            Flag::GenericAddressSpace => options.has_generic_address_space(),
            Flag::FusedFma => features.fused_fma || features.fma_instruction,
            Flag::FmaInstruction => features.fma_instruction,
            Flag::Float16 => features.fp16,
            Flag::Float64 => features.fp64,
            Flag::Int64 => features.native_int64,
            Flag::Int64Atomics => features.int64_atomics,
            Flag::FloatAtomics => features.float_atomics,
            Flag::Images => features.images,
            Flag::NativeSamplers => features.native_samplers,
            Flag::Subgroups => features.subgroups,
            Flag::DotProduct => features.native_dot_product,
        }
    }

    /// The optional part of the language that this stands for, as a message names it.
    pub fn feature(self) -> Option<&'static str> {
        Some(match self {
            Flag::Float16 => "`half` arithmetic (cl_khr_fp16)",
            Flag::Float64 => "`double` (cl_khr_fp64)",
            Flag::Int64Atomics => "64-bit atomics (cl_khr_int64_base_atomics)",
            Flag::FloatAtomics => "floating-point atomics (cl_ext_float_atomics)",
            Flag::Images => "images",
            Flag::Subgroups => "subgroups (cl_khr_subgroups)",
            _ => return None,
        })
    }
}
