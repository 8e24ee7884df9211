//! Declares capabilities and the extensions that bring them.

use tephrite_ir::{ImageType, Type};
use tephrite_spirv::grammar::Kind;
use tephrite_spirv::{Section, capability, dim, op, storage_class};

use super::Emitter;
use crate::Feature;

/// A set of the narrow scalar types. A device may be able to store them and not to compute with them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Narrow(pub u8);

impl Narrow {
    const INT8: u8 = 1;
    const INT16: u8 = 2;
    const FLOAT16: u8 = 4;

    pub(super) fn of(scalar: Type) -> Self {
        Self(match scalar {
            Type::U8 | Type::I8 => Self::INT8,
            Type::U16 | Type::I16 => Self::INT16,
            Type::F16 => Self::FLOAT16,
            _ => 0,
        })
    }
}

#[derive(Default)]
pub(super) struct Needs {
    capabilities: Vec<u32>,
    extensions: Vec<String>,
    pub declared: Narrow,
    /// Those that a storage capability covers.
    stored: Narrow,
    pub computed: Narrow,
}

impl Emitter<'_> {
    pub(super) fn has_capability(&self, capability: u32) -> bool {
        self.needs.capabilities.contains(&capability)
    }

    pub(super) fn capability(&mut self, capability: u32) {
        if self.has_capability(capability) {
            return;
        }
        self.needs.capabilities.push(capability);
        self.out[Section::Capabilities].instruction(op::Capability, &[capability]);
        // The first capabilities are all in SPIR-V 1.0, and sparing the look-up spares its tables' page faults.
        if capability < capability::GroupNonUniform {
            return;
        }
        let Some(entry) = Kind::Capability.table().by_value(capability) else { return };
        let version = self.options.target.version;
        if entry.core_since().is_some_and(|since| since <= version) {
            return;
        }
        let preference = |name: &&str| ["SPV_KHR", "SPV_EXT", ""].iter().position(|prefix| name.starts_with(prefix));
        let stated = |name: &&str| self.module.extensions.iter().any(|stated| stated == name);
        match (entry.extensions().find(stated).or(entry.extensions().min_by_key(preference)), entry.core_since()) {
            (Some(extension), _) => self.extension(extension),
            (None, Some(since)) => {
                self.fail(format!("this needs `{}` of SPIR-V {since}, but the target has {version}", entry.name()));
            }
            (None, None) => {}
        }
    }

    pub(super) fn extension(&mut self, name: &str) {
        if !self.needs.extensions.iter().any(|known| known == name) {
            self.needs.extensions.push(name.into());
            self.out[Section::Extensions].begin(op::Extension).string(name);
        }
    }

    /// Declares an extension that became part of SPIR-V 1.`minor`.
    pub(super) fn extension_before(&mut self, minor: u8, name: &str) {
        if self.options.target.version.minor < minor {
            self.extension(name);
        }
    }

    /// Declares a capability for a feature that cannot be emulated.
    pub(super) fn require(&mut self, feature: Feature, capability: u32, what: &str) {
        if !self.options.target.has(feature) {
            self.fail(format!("{what} needs the feature `{}`, which the target lacks", feature.name()));
        }
        self.capability(capability);
    }

    /// Declares what it takes to keep narrow types in a storage class.
    pub(super) fn storage_capabilities(&mut self, class: u32, narrow: Narrow) {
        let [bytes, halves] = match class {
            _ if self.options.clspv_layout => [None, None],
            storage_class::StorageBuffer | storage_class::PhysicalStorageBuffer => {
                [capability::StorageBuffer8BitAccess, capability::StorageBuffer16BitAccess].map(Some)
            }
            storage_class::Uniform => {
                [capability::UniformAndStorageBuffer8BitAccess, capability::UniformAndStorageBuffer16BitAccess]
                    .map(Some)
            }
            storage_class::PushConstant => {
                [capability::StoragePushConstant8, capability::StoragePushConstant16].map(Some)
            }
            storage_class::Input | storage_class::Output => [None, Some(capability::StorageInputOutput16)],
            _ => [None, None],
        };
        for (kinds, capability) in [(Narrow::INT8, bytes), (Narrow::INT16 | Narrow::FLOAT16, halves)] {
            match capability {
                Some(capability) if narrow.0 & kinds != 0 => {
                    self.capability(capability);
                    self.needs.stored.0 |= kinds;
                }
                _ => self.needs.computed.0 |= narrow.0 & kinds,
            }
        }
    }

    /// Declares arithmetic on each narrow type that is more than loaded, converted and stored.
    pub(super) fn narrow_capabilities(&mut self) {
        let needed = self.needs.computed.0 | self.needs.declared.0 & !self.needs.stored.0;
        let kinds = [Narrow::INT8, Narrow::INT16, Narrow::FLOAT16];
        for (kind, capability) in kinds.into_iter().zip([capability::Int8, capability::Int16, capability::Float16]) {
            if needed & kind != 0 {
                self.capability(capability);
            }
        }
    }

    pub(super) fn image_capabilities(&mut self, image: ImageType) {
        let by_shape = match image.dim {
            dim::Dim1D => Some([capability::Sampled1D, capability::Image1D]),
            dim::Buffer => Some([capability::SampledBuffer, capability::ImageBuffer]),
            dim::Rect => Some([capability::SampledRect, capability::ImageRect]),
            dim::Cube if image.arrayed => Some([capability::SampledCubeArray, capability::ImageCubeArray]),
            dim::SubpassData => Some([capability::InputAttachment; 2]),
            _ => None,
        };
        if let Some(sampled_or_storage) = by_shape {
            self.capability(sampled_or_storage[usize::from(image.storage)]);
        }
        if image.multisampled && image.storage && image.dim != dim::SubpassData {
            self.capability(capability::StorageImageMultisample);
            if image.arrayed {
                self.capability(capability::ImageMSArray);
            }
        }
        if image.texel.bits() == 64 {
            self.capability(capability::Int64ImageEXT);
        }
        if image.format != 0 {
            self.enumerant_capability(Kind::ImageFormat, image.format);
        }
    }

    /// Declares a capability that enables an enumerant, unless one is declared.
    pub(super) fn enumerant_capability(&mut self, kind: Kind, value: u32) {
        let enabling = kind.table().by_value(value).map(|entry| entry.capabilities()).unwrap_or_default();
        if let Some(&first) = enabling.first()
            && !enabling.iter().any(|&capability| self.has_capability(capability))
        {
            self.capability(first);
        }
    }
}
