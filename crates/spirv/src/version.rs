//! Versions of SPIR-V.

use std::fmt;

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u8,
    pub minor: u8,
}

impl Version {
    pub const V1_0: Self = Self::new(1, 0);
    pub const V1_1: Self = Self::new(1, 1);
    pub const V1_2: Self = Self::new(1, 2);
    pub const V1_3: Self = Self::new(1, 3);
    pub const V1_4: Self = Self::new(1, 4);
    pub const V1_5: Self = Self::new(1, 5);
    pub const V1_6: Self = Self::new(1, 6);
    pub const LATEST: Self = Self::V1_6;

    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }

    /// The newest version that an environment accepts, by SPIRV-Tools' name for it, such as `vulkan1.2` or `spv1.4`.
    pub fn of_environment(name: &str) -> Option<Self> {
        let minor = match name {
            "vulkan1.0" | "opengl4.0" | "opengl4.1" | "opengl4.2" | "opengl4.3" | "opengl4.5" => 0,
            "opencl1.2" | "opencl2.0" | "opencl2.1" | "opencl1.2embedded" | "opencl2.0embedded"
            | "opencl2.1embedded" => 0,
            "opencl2.2" | "opencl2.2embedded" => 2,
            "vulkan1.1" => 3,
            "vulkan1.1spv1.4" => 4,
            "vulkan1.2" => 5,
            "vulkan1.3" | "vulkan1.4" => 6,
            _ => name.strip_prefix("spv1.")?.parse().ok()?,
        };
        Some(Self::new(1, minor)).filter(|&version| version <= Self::LATEST)
    }

    /// Reads the second word of a module.
    pub const fn from_word(word: u32) -> Self {
        Self::new((word >> 16) as u8, (word >> 8) as u8)
    }

    /// The second word of a module of this version.
    pub const fn word(self) -> u32 {
        (self.major as u32) << 16 | (self.minor as u32) << 8
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}
