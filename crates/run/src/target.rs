//! A device's features in the compiler's terms.

use ash::vk;
use tephrite_vulkan::{Feature, Options, Target};

use crate::gpu::Adapter;

/// Constant tables from this size on are read faster from a buffer than from a private variable.
const LARGE_TABLE: u32 = 1024;

impl Adapter {
    /// The target that has all that this device has.
    pub fn target(&self) -> Target {
        use vk::SubgroupFeatureFlags as Subgroup;
        let all = &*self.features;
        let (core, v11, v12, v13, floats) =
            (&all.core, &all.core_1_1, &all.core_1_2, &all.core_1_3, &all.properties_1_2);
        let on = |flags: &[vk::Bool32]| flags.iter().all(|&flag| flag == vk::TRUE);
        let extension =
            |name, positions: &[usize]| positions.iter().all(|&position| all.extension_flag(name, position));
        let subgroups = Subgroup::VOTE | Subgroup::ARITHMETIC | Subgroup::BALLOT | Subgroup::SHUFFLE;
        let round = independent(
            floats.rounding_mode_independence,
            [
                floats.shader_rounding_mode_rte_float16,
                floats.shader_rounding_mode_rte_float32,
                floats.shader_rounding_mode_rte_float64,
            ],
        );
        // OpenCL lets single precision flush, and keeping its denormals slows some devices.
        let denormals = independent(
            floats.denorm_behavior_independence,
            [floats.shader_denorm_preserve_float16, vk::FALSE, floats.shader_denorm_preserve_float64],
        );
        let features = [
            (Feature::Int8, on(&[v12.shader_int8])),
            (Feature::Int16, on(&[core.shader_int16])),
            (Feature::Int64, on(&[core.shader_int64])),
            (Feature::Float16, on(&[v12.shader_float16])),
            (Feature::Float64, on(&[core.shader_float64])),
            (Feature::Storage8, on(&[v12.storage_buffer8_bit_access])),
            (Feature::Storage16, on(&[v11.storage_buffer16_bit_access])),
            (Feature::UniformStandardLayout, on(&[v12.uniform_buffer_standard_layout])),
            (Feature::Int64Atomics, on(&[v12.shader_buffer_int64_atomics, v12.shader_shared_int64_atomics])),
            // Addition of 32-bit floats, in buffers and in work-group memory.
            (Feature::FloatAtomicAdd, extension(c"VK_EXT_shader_atomic_float", &[1, 5])),
            (Feature::Subgroups, all.properties_1_1.subgroup_supported_operations.contains(subgroups)),
            (Feature::DotProduct, on(&[v13.shader_integer_dot_product])),
            (Feature::KhrFma, extension(c"VK_KHR_shader_fma", &[0, 1, 2])),
            (Feature::Maintenance4, on(&[v13.maintenance4])),
            (Feature::PreserveSpecials16, on(&[floats.shader_signed_zero_inf_nan_preserve_float16])),
            (Feature::PreserveSpecials32, on(&[floats.shader_signed_zero_inf_nan_preserve_float32])),
            (Feature::PreserveSpecials64, on(&[floats.shader_signed_zero_inf_nan_preserve_float64])),
            (Feature::RoundToNearest16, round[0]),
            (Feature::RoundToNearest32, round[1]),
            (Feature::RoundToNearest64, round[2]),
            (Feature::PreserveDenormals16, denormals[0]),
            (Feature::PreserveDenormals64, denormals[2]),
        ];
        let mut target = Target::minimal(self.spirv_version());
        features.into_iter().for_each(|(feature, present)| target.set(feature, present));
        target
    }

    /// The back end's options for a module that a [`Program`](crate::Program) will run on this device.
    pub fn options(&self) -> Options {
        let limits = &self.features.properties.limits;
        Options {
            target: self.target(),
            max_push_constant_size: limits.max_push_constants_size,
            max_uniform_size: limits.max_uniform_buffer_range.min(Options::default().max_uniform_size),
            constant_buffer_threshold: Some(LARGE_TABLE),
            ..Options::default()
        }
    }
}

/// Which of the widths 16, 32 and 64 can have a floating-point mode, on a device that may tie them together.
fn independent(independence: vk::ShaderFloatControlsIndependence, supported: [vk::Bool32; 3]) -> [bool; 3] {
    let [half, single, double] = supported.map(|flag| flag == vk::TRUE);
    match independence {
        vk::ShaderFloatControlsIndependence::ALL => [half, single, double],
        vk::ShaderFloatControlsIndependence::TYPE_32_ONLY => [half && double, single, half && double],
        _ => [half && single && double; 3],
    }
}
