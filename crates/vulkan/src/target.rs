//! What a module may ask of a device.

use tephrite_spirv::Version;

macro_rules! features {
    ($($(#[$doc:meta])* $feature:ident $name:literal,)*) => {
        /// Something that not every device has. A module asks for one only if it uses it.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Feature { $($(#[$doc])* $feature,)* }

        impl Feature {
            pub const ALL: &[Feature] = &[$(Feature::$feature,)*];

            /// The name on the command line.
            pub const fn name(self) -> &'static str {
                match self { $(Feature::$feature => $name,)* }
            }
        }
    };
}

features! {
    /// `shaderInt8`. Emulated if absent, as are the next three.
    Int8 "int8",
    Int16 "int16",
    Int64 "int64",
    Float16 "float16",
    Float64 "float64",
    /// `storageBuffer8BitAccess`. Without it, bytes are read as words and written by atomics.
    Storage8 "storage8",
    Storage16 "storage16",
    /// `uniformBufferStandardLayout`.
    UniformStandardLayout "uniform-standard-layout",
    /// `shaderBufferInt64Atomics` and `shaderSharedInt64Atomics`.
    Int64Atomics "int64-atomics",
    /// Atomic addition of 32-bit floats. Without it, a compare-exchange loop.
    FloatAtomicAdd "float-atomic-add",
    /// Subgroup operations beyond the basic ones.
    Subgroups "subgroups",
    /// `shaderIntegerDotProduct`.
    DotProduct "dot-product",
    Images "images",
    /// `Fma` of `GLSL.std.450` is known to round once.
    FusedFma "fused-fma",
    /// `SPV_KHR_fma`.
    KhrFma "khr-fma",
    /// `LocalSizeId`, so that each kernel of a module has its own work-group size.
    Maintenance4 "maintenance4",
    /// `SignedZeroInfNanPreserve`, for each width.
    PreserveSpecials16 "preserve-specials16",
    PreserveSpecials32 "preserve-specials32",
    PreserveSpecials64 "preserve-specials64",
    /// `RoundingModeRTE`.
    RoundToNearest16 "round-to-nearest16",
    RoundToNearest32 "round-to-nearest32",
    RoundToNearest64 "round-to-nearest64",
    /// `DenormPreserve`.
    PreserveDenormals16 "preserve-denormals16",
    PreserveDenormals32 "preserve-denormals32",
    PreserveDenormals64 "preserve-denormals64",
    /// `DenormFlushToZero`.
    FlushDenormals16 "flush-denormals16",
    FlushDenormals32 "flush-denormals32",
    FlushDenormals64 "flush-denormals64",
    /// Several variables on one binding. Every Vulkan device has this and the next two; WebGPU has none.
    AliasedViews "aliased-views",
    PushConstants "push-constants",
    /// Samplers with unnormalized coordinates and borders, for any image. Without them, kernels filter texels themselves.
    FullSamplers "full-samplers",
}

impl Feature {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|feature| feature.name() == name)
    }

    /// For the first of three features that differ in width: the one for floats of 16, 32 or 64 bits.
    pub const fn for_width(self, bits: u32) -> Self {
        Self::ALL[self as usize + bits.ilog2() as usize - 4]
    }
}

/// A version of SPIR-V and a set of features.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Target {
    pub version: Version,
    features: u64,
}

impl Default for Target {
    fn default() -> Self {
        Self::vulkan(2)
    }
}

impl Target {
    /// What [`Target::named`] knows.
    pub const NAMES: [&str; 7] = ["vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3", "vulkan1.4", "minimal", "webgpu"];

    pub fn named(name: &str) -> Option<Self> {
        Some(match Self::NAMES.iter().position(|known| *known == name)? {
            5 => Self::minimal(Version::V1_3),
            6 => Self { version: Version::V1_3, features: 0 }.with(&[Feature::Images, Feature::Subgroups]),
            minor => Self::vulkan(minor as u32),
        })
    }

    /// A device with no optional feature.
    pub fn minimal(version: Version) -> Self {
        Self { version, features: 0 }.with(&[
            Feature::Images,
            Feature::AliasedViews,
            Feature::PushConstants,
            Feature::FullSamplers,
        ])
    }

    /// Vulkan 1.`minor`, with the features of that version that a program's own types and calls can need.
    pub fn vulkan(minor: u32) -> Self {
        use Feature::*;
        let additions: [(Version, &[Feature]); 4] = [
            (Version::V1_0, &[Int16, Int64, Float64]),
            (Version::V1_3, &[Storage16, Subgroups]),
            // Many devices tie the rounding of doubles to that of halves, which some truncate unless asked.
            (
                Version::V1_5,
                &[
                    Int8,
                    Float16,
                    Storage8,
                    Int64Atomics,
                    PreserveSpecials16,
                    PreserveSpecials32,
                    PreserveSpecials64,
                    RoundToNearest16,
                    RoundToNearest64,
                ],
            ),
            (Version::V1_6, &[DotProduct, Maintenance4]),
        ];
        let reached = additions.into_iter().take(minor as usize + 1);
        reached.fold(Self::minimal(Version::V1_0), |target, (version, new)| Self { version, ..target }.with(new))
    }

    pub const fn has(&self, feature: Feature) -> bool {
        self.features >> feature as u32 & 1 != 0
    }

    pub const fn set(&mut self, feature: Feature, on: bool) {
        self.features = self.features & !(1 << feature as u32) | (on as u64) << feature as u32;
    }

    pub fn with(mut self, features: &[Feature]) -> Self {
        features.iter().for_each(|&feature| self.set(feature, true));
        self
    }
}
