//! What a device can do, and the chain of structures that turns all of it on.

use std::ffi::{CStr, c_char, c_void};

use ash::vk;

use crate::error::{Doing, Result};

/// Extensions that shaders can need, each with the `VkStructureType` of its features if it has any. The types are
/// numbers because some are newer than ash. Last comes, for recent ones, the patch version of Vulkan that brought them.
const EXTENSIONS: &[(&CStr, Option<i32>, u32)] = &[
    (c"VK_EXT_fragment_shader_interlock", Some(1000251000), 0),
    (c"VK_EXT_shader_atomic_float", Some(1000260000), 0),
    (c"VK_EXT_shader_atomic_float2", Some(1000273000), 0),
    (c"VK_EXT_shader_image_atomic_int64", Some(1000234000), 0),
    (c"VK_EXT_shader_replicated_composites", Some(1000564000), 286),
    (c"VK_EXT_shader_stencil_export", None, 0),
    (c"VK_EXT_shader_subgroup_ballot", None, 0),
    (c"VK_EXT_shader_subgroup_vote", None, 0),
    (c"VK_EXT_shader_viewport_index_layer", None, 0),
    (c"VK_KHR_compute_shader_derivatives", Some(1000201000), 295),
    (c"VK_KHR_cooperative_matrix", Some(1000506000), 255),
    (c"VK_KHR_fragment_shader_barycentric", Some(1000203000), 0),
    (c"VK_KHR_portability_subset", Some(1000163000), 0),
    (c"VK_KHR_shader_bfloat16", Some(1000141000), 311),
    (c"VK_KHR_shader_clock", Some(1000181000), 0),
    (c"VK_KHR_shader_expect_assume", Some(1000544000), 276),
    (c"VK_KHR_shader_float_controls2", Some(1000528000), 276),
    (c"VK_KHR_shader_fma", Some(1000579000), 327),
    (c"VK_KHR_shader_maximal_reconvergence", Some(1000434000), 276),
    (c"VK_KHR_shader_non_semantic_info", None, 0),
    (c"VK_KHR_shader_quad_control", Some(1000235000), 276),
    (c"VK_KHR_shader_relaxed_extended_instruction", Some(1000558000), 288),
    (c"VK_KHR_shader_subgroup_rotate", Some(1000416000), 276),
    (c"VK_KHR_shader_subgroup_uniform_control_flow", Some(1000323000), 0),
    (c"VK_KHR_workgroup_memory_explicit_layout", Some(1000336000), 0),
];

/// Any extension's feature structure: they are all a header and a run of flags.
#[repr(C)]
#[derive(Clone, Copy)]
struct ExtensionFeatures {
    structure_type: vk::StructureType,
    next: *mut c_void,
    flags: [vk::Bool32; 32],
}

/// A device's features, properties and extensions. The `p_next` pointers in it are never followed.
#[derive(Clone, Default)]
pub(crate) struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub core_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    pub core_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    pub core_1_3: vk::PhysicalDeviceVulkan13Features<'static>,
    pub properties: vk::PhysicalDeviceProperties,
    pub properties_1_1: vk::PhysicalDeviceVulkan11Properties<'static>,
    pub properties_1_2: vk::PhysicalDeviceVulkan12Properties<'static>,
    extensions: Vec<(&'static CStr, Option<ExtensionFeatures>)>,
}

// SAFETY: its only pointers are the stale links of a chain, which `with_chain` rewrites in a copy before any use.
unsafe impl Send for Features {}
unsafe impl Sync for Features {}

impl Features {
    /// Extensions that came after the patch version `newest` are left out.
    pub(super) fn query(instance: &ash::Instance, physical: vk::PhysicalDevice, newest: u32) -> Result<Features> {
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        let mut features = Features { properties, ..Features::default() };
        if properties.api_version < vk::API_VERSION_1_2 {
            return Ok(features);
        }
        let mut chain = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut features.properties_1_1)
            .push_next(&mut features.properties_1_2);
        unsafe { instance.get_physical_device_properties2(physical, &mut chain) };

        let offered = unsafe { instance.enumerate_device_extension_properties(physical) }.doing("list extensions")?;
        for &(name, structure_type, _) in EXTENSIONS.iter().filter(|(.., since)| *since <= newest) {
            if offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name)) {
                let blank = structure_type.map(|number| ExtensionFeatures {
                    structure_type: vk::StructureType::from_raw(number),
                    next: std::ptr::null_mut(),
                    flags: [vk::FALSE; 32],
                });
                features.extensions.push((name, blank));
            }
        }
        features.core = features.with_chain(|chain| {
            unsafe { instance.get_physical_device_features2(physical, chain) };
            chain.features
        });
        Ok(features)
    }

    /// Links the feature structures and passes the head of the chain to `call`.
    pub(super) fn with_chain<R>(&mut self, call: impl FnOnce(&mut vk::PhysicalDeviceFeatures2<'_>) -> R) -> R {
        let mut next: *mut c_void = std::ptr::null_mut();
        for extension in self.extensions.iter_mut().filter_map(|(_, features)| features.as_mut()) {
            extension.next = next;
            next = std::ptr::from_mut(extension).cast();
        }
        if self.properties.api_version >= vk::API_VERSION_1_3 {
            self.core_1_3.p_next = next;
            next = (&raw mut self.core_1_3).cast();
        }
        self.core_1_2.p_next = next;
        self.core_1_1.p_next = (&raw mut self.core_1_2).cast();
        let p_next = (&raw mut self.core_1_1).cast();
        call(&mut vk::PhysicalDeviceFeatures2 { p_next, features: self.core, ..Default::default() })
    }

    /// The features to open the device with: all but those that cost time and that no shader can ask for.
    pub(super) fn to_enable(&self, robust_access: bool) -> Features {
        let mut features = self.clone();
        features.core_1_1.protected_memory = vk::FALSE;
        features.core_1_2.buffer_device_address_capture_replay = vk::FALSE;
        // Some devices cannot have these together with robust access.
        features.core_1_2.descriptor_binding_uniform_buffer_update_after_bind = vk::FALSE;
        features.core_1_2.descriptor_binding_storage_buffer_update_after_bind = vk::FALSE;
        features.core_1_2.descriptor_binding_uniform_texel_buffer_update_after_bind = vk::FALSE;
        features.core_1_2.descriptor_binding_storage_texel_buffer_update_after_bind = vk::FALSE;
        if !robust_access {
            features.core.robust_buffer_access = vk::FALSE;
            features.core_1_3.robust_image_access = vk::FALSE;
        }
        features
    }

    pub(super) fn extension_names(&self) -> Vec<*const c_char> {
        self.extensions.iter().map(|(name, _)| name.as_ptr()).collect()
    }

    /// Whether the device has an extension, and the feature at this position in the extension's structure.
    pub fn extension_flag(&self, extension: &CStr, position: usize) -> bool {
        let found = self.extensions.iter().find(|(name, _)| *name == extension);
        found.is_some_and(|(_, features)| features.is_none_or(|features| features.flags[position] == vk::TRUE))
    }
}
