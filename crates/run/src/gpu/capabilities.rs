//! Whether a device may be given a module. Drivers do not check, and some crash or compute garbage.

use ash::vk;
use tephrite_spirv::grammar::Kind;
use tephrite_spirv::{Reflection, Version};

use super::Adapter;
use super::features::Features;
use crate::error::{Result, fail};

impl Adapter {
    /// The newest version of SPIR-V that the device takes.
    pub(crate) fn spirv_version(&self) -> Version {
        if self.version() >= (1, 3) { Version::V1_6 } else { Version::V1_5 }
    }

    pub(crate) fn check_supports(&self, module: &Reflection) -> Result<()> {
        if module.version > self.spirv_version() {
            fail!(Device, "the module is SPIR-V {}, which is too new for {}", module.version, self.name());
        }
        let lacking = module.capabilities.iter().filter(|&&capability| !self.features.allow(capability));
        let names: Vec<_> = lacking.map(|&capability| Kind::Capability.name_of(capability).to_string()).collect();
        if !names.is_empty() {
            fail!(Device, "the module needs {}, which {} does not have", names.join(", "), self.name());
        }
        Ok(())
    }
}

impl Features {
    /// From the table in Vulkan's "SPIR-V Environment". A capability that is not here is left to the driver.
    #[expect(non_upper_case_globals)]
    fn allow(&self, capability: u32) -> bool {
        use tephrite_spirv::capability::*;
        use vk::SubgroupFeatureFlags as Subgroup;
        let (core, v11, v12, v13) = (&self.core, &self.core_1_1, &self.core_1_2, &self.core_1_3);
        let subgroup = |flag| self.properties_1_1.subgroup_supported_operations.contains(flag).into();
        let any = |name, positions: &[usize]| positions.iter().any(|&it| self.extension_flag(name, it)).into();
        let (atomics, atomics2) = (c"VK_EXT_shader_atomic_float", c"VK_EXT_shader_atomic_float2");
        let image_atomics: vk::Bool32 = any(c"VK_EXT_shader_image_atomic_int64", &[0]);
        let flag = match capability {
            Int8 => v12.shader_int8,
            Int16 => core.shader_int16,
            Int64 => core.shader_int64,
            Float16 => v12.shader_float16,
            Float64 => core.shader_float64,
            BFloat16TypeKHR => any(c"VK_KHR_shader_bfloat16", &[0]),
            StorageBuffer8BitAccess => v12.storage_buffer8_bit_access,
            UniformAndStorageBuffer8BitAccess => v12.uniform_and_storage_buffer8_bit_access,
            StoragePushConstant8 => v12.storage_push_constant8,
            StorageBuffer16BitAccess => v11.storage_buffer16_bit_access,
            UniformAndStorageBuffer16BitAccess => v11.uniform_and_storage_buffer16_bit_access,
            StoragePushConstant16 => v11.storage_push_constant16,
            StorageInputOutput16 => v11.storage_input_output16,
            VariablePointers => v11.variable_pointers,
            VariablePointersStorageBuffer => v11.variable_pointers_storage_buffer,
            PhysicalStorageBufferAddresses => v12.buffer_device_address,
            VulkanMemoryModel => v12.vulkan_memory_model,
            WorkgroupMemoryExplicitLayoutKHR => any(c"VK_KHR_workgroup_memory_explicit_layout", &[0]),
            Int64Atomics => v12.shader_buffer_int64_atomics | v12.shader_shared_int64_atomics | image_atomics,
            Int64ImageEXT => image_atomics,
            AtomicFloat16AddEXT => any(atomics2, &[1, 6]),
            AtomicFloat32AddEXT => any(atomics, &[1, 5, 9]),
            AtomicFloat64AddEXT => any(atomics, &[3, 7]),
            AtomicFloat16MinMaxEXT => any(atomics2, &[2, 7]),
            AtomicFloat32MinMaxEXT => any(atomics2, &[3, 8, 10]),
            AtomicFloat64MinMaxEXT => any(atomics2, &[4, 9]),
            GroupNonUniformVote => subgroup(Subgroup::VOTE),
            GroupNonUniformArithmetic => subgroup(Subgroup::ARITHMETIC),
            GroupNonUniformBallot => subgroup(Subgroup::BALLOT),
            GroupNonUniformShuffle => subgroup(Subgroup::SHUFFLE),
            GroupNonUniformShuffleRelative => subgroup(Subgroup::SHUFFLE_RELATIVE),
            GroupNonUniformClustered => subgroup(Subgroup::CLUSTERED),
            GroupNonUniformQuad => subgroup(Subgroup::QUAD),
            GroupNonUniformRotateKHR => any(c"VK_KHR_shader_subgroup_rotate", &[0]),
            DotProduct => v13.shader_integer_dot_product,
            CooperativeMatrixKHR => any(c"VK_KHR_cooperative_matrix", &[0]),
            FMAKHR => any(c"VK_KHR_shader_fma", &[0, 1, 2]),
            ShaderClockKHR => any(c"VK_KHR_shader_clock", &[0, 1]),
            DemoteToHelperInvocation => v13.shader_demote_to_helper_invocation,
            _ => vk::TRUE,
        };
        flag == vk::TRUE
    }
}
