//! What the caller chooses: the language version, the relaxations, and what the target can do.

/// A version of OpenCL C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    V1_0 = 100,
    V1_1 = 110,
    #[default]
    V1_2 = 120,
    V2_0 = 200,
    V3_0 = 300,
}

/// The optional parts of the language and its library. Feature macros follow from these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    /// Arithmetic on `half`.
    pub fp16: bool,
    pub fp64: bool,
    pub int64_atomics: bool,
    /// `cl_ext_float_atomics`.
    pub float_atomics: bool,
    pub images: bool,
    pub subgroups: bool,
    /// Optional in OpenCL C 3.0; 2.0 always has it, and earlier versions never.
    pub generic_address_space: bool,
    /// Optional in OpenCL C 3.0; 2.0 always has them, and earlier versions never.
    pub program_scope_variables: bool,
    /// The device's fused multiply-add rounds once.
    pub fused_fma: bool,
    /// The device has `SPV_KHR_fma`.
    pub fma_instruction: bool,
    /// The device has 64-bit integers, which are otherwise emulated.
    pub native_int64: bool,
    /// The device's samplers do all that OpenCL's do. Otherwise texels are fetched and filtered.
    pub native_samplers: bool,
    /// The device has `SPV_KHR_integer_dot_product`.
    pub native_dot_product: bool,
}

impl Default for Features {
    fn default() -> Self {
        Features {
            fp16: true,
            fp64: true,
            int64_atomics: true,
            float_atomics: true,
            images: true,
            subgroups: true,
            generic_address_space: true,
            program_scope_variables: true,
            fused_fma: false,
            fma_instruction: false,
            native_int64: true,
            native_samplers: true,
            native_dot_product: false,
        }
    }
}

/// How to compile. The relaxations are OpenCL's build options of the same names; each implies nothing by itself, so
/// ask the methods.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub version: Version,
    /// Pointers and `size_t` have 64 bits instead of 32.
    pub wide_pointers: bool,
    pub features: Features,
    pub single_precision_constant: bool,
    /// As in Clang, a constant that the flag above makes a `float` keeps all its digits where it is at once converted
    /// to `double` again, with no cast or parentheses.
    pub unrounded_constants: bool,
    pub denorms_are_zero: bool,
    pub correctly_rounded_divide_sqrt: bool,
    pub mad_enable: bool,
    pub no_signed_zeros: bool,
    pub unsafe_math_optimizations: bool,
    pub finite_math_only: bool,
    pub fast_relaxed_math: bool,
    /// The device's own instructions serve for all math, however loose they are.
    pub native_math: bool,
    /// The driver reads `CL_BGRA` buffer images as RGBA, so that the kernel must swap red and blue.
    pub swap_bgra_buffers: bool,
    /// Private variables that have no initializer start as zero.
    pub zero_variables: bool,
    /// Whether the last work-groups may be smaller than the others. By default, from OpenCL C 2.0 on.
    pub non_uniform_ranges: Option<bool>,
    /// Builds a library: functions may be exported, and those without a body are imported.
    pub library: bool,
    /// In a library, exports every definition that is not `static` or hidden.
    pub export_all: bool,
    /// Names variables in the IR, for debuggers and for the reports of bounds checks.
    pub describe_variables: bool,
    /// Also gives their types, and marks scopes and jumps, for debuggers.
    pub debug_info: bool,
    /// Adds its layout to the name of each argument's type, as in `Item* {8: 0 int, 4 float}`.
    pub argument_layouts: bool,
}

impl Options {
    /// Whether the relaxed accuracy bounds apply.
    pub fn relaxed_accuracy(&self) -> bool {
        self.unsafe_math_optimizations || self.fast_relaxed_math || self.native_math
    }

    /// Whether NaNs and infinities may be assumed away.
    pub fn assumes_finite(&self) -> bool {
        self.finite_math_only || self.fast_relaxed_math || self.native_math
    }

    pub fn has_generic_address_space(&self) -> bool {
        self.version == Version::V2_0 || self.version == Version::V3_0 && self.features.generic_address_space
    }

    pub fn has_program_scope_variables(&self) -> bool {
        self.version == Version::V2_0 || self.version == Version::V3_0 && self.features.program_scope_variables
    }
}
