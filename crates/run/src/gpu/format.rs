//! OpenCL's image formats, and the Vulkan formats that hold them.

use std::fmt;

use ash::vk;

use crate::data::Scalar;
use crate::error::{Result, fail};

/// Declares an enumeration of OpenCL constants, each with the word that names it in an argument.
macro_rules! named_constants {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $value:literal $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`")] $variant = $value,)*
        }

        impl $name {
            /// The value that this word names.
            pub fn from_name(word: &str) -> Option<$name> {
                match word {
                    $($word => Some($name::$variant),)*
                    _ => None,
                }
            }

            /// The word that names the value.
            pub fn name(self) -> &'static str {
                match self {
                    $($name::$variant => $word,)*
                }
            }
        }
    };
}

named_constants! {
    /// The channels of a pixel, in memory order. The values are OpenCL's `CL_R` and so on.
    ChannelOrder {
        R = 0x10B0 "r",
        A = 0x10B1 "a",
        Rg = 0x10B2 "rg",
        Ra = 0x10B3 "ra",
        Rgb = 0x10B4 "rgb",
        Rgba = 0x10B5 "rgba",
        Bgra = 0x10B6 "bgra",
        Argb = 0x10B7 "argb",
        Intensity = 0x10B8 "intensity",
        Luminance = 0x10B9 "luminance",
        Depth = 0x10BD "depth",
        Srgba = 0x10C1 "srgba",
        Sbgra = 0x10C2 "sbgra",
        Abgr = 0x10C3 "abgr",
    }
}

named_constants! {
    /// How a channel is stored. The values are OpenCL's `CL_SNORM_INT8` and so on.
    ChannelType {
        Snorm8 = 0x10D0 "snorm8",
        Snorm16 = 0x10D1 "snorm16",
        Unorm8 = 0x10D2 "unorm8",
        Unorm16 = 0x10D3 "unorm16",
        Unorm565 = 0x10D4 "unorm565",
        Unorm555 = 0x10D5 "unorm555",
        Unorm101010 = 0x10D6 "unorm101010",
        Char = 0x10D7 "char",
        Short = 0x10D8 "short",
        Int = 0x10D9 "int",
        Uchar = 0x10DA "uchar",
        Ushort = 0x10DB "ushort",
        Uint = 0x10DC "uint",
        Half = 0x10DD "half",
        Float = 0x10DE "float",
    }
}

impl ChannelOrder {
    /// The number of channels in memory.
    pub fn channels(self) -> usize {
        use ChannelOrder::*;
        match self {
            R | A | Intensity | Luminance | Depth => 1,
            Rg | Ra => 2,
            Rgb => 3,
            Rgba | Bgra | Argb | Abgr | Srgba | Sbgra => 4,
        }
    }
}

impl ChannelType {
    /// The type of the numbers in memory.
    pub fn scalar(self) -> Scalar {
        use ChannelType::*;
        match self {
            Snorm8 | Char => Scalar::Char,
            Snorm16 | Short => Scalar::Short,
            Unorm8 | Uchar => Scalar::Uchar,
            Unorm16 | Unorm565 | Unorm555 | Ushort => Scalar::Ushort,
            Int => Scalar::Int,
            Unorm101010 | Uint => Scalar::Uint,
            Half => Scalar::Half,
            Float => Scalar::Float,
        }
    }

    /// The type that a shader gets when it reads a channel: `float`, `int` or `uint`.
    pub fn reads_as(self) -> Scalar {
        match self {
            ChannelType::Char | ChannelType::Short | ChannelType::Int => Scalar::Int,
            ChannelType::Uchar | ChannelType::Ushort | ChannelType::Uint => Scalar::Uint,
            _ => Scalar::Float,
        }
    }

    fn is_packed(self) -> bool {
        matches!(self, ChannelType::Unorm565 | ChannelType::Unorm555 | ChannelType::Unorm101010)
    }
}

/// The layout of a pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ImageFormat {
    /// Which channels there are.
    pub order: ChannelOrder,
    /// How each is stored.
    pub channel: ChannelType,
}

impl ImageFormat {
    /// How many numbers of type [`ChannelType::scalar`] make a pixel.
    pub fn lanes(self) -> usize {
        if self.channel.is_packed() { 1 } else { self.order.channels() }
    }

    /// The size of a pixel in bytes.
    pub fn pixel_size(self) -> usize {
        self.lanes() * self.channel.scalar().size()
    }

    /// The Vulkan format with the same bytes, and the swizzle that puts its channels where OpenCL has them.
    pub(super) fn to_vulkan(self) -> Result<(vk::Format, Option<vk::ComponentMapping>)> {
        use vk::{ComponentSwizzle as S, Format as F};
        use {ChannelOrder as O, ChannelType as T};
        let swizzle = |r, g, b, a| Some(vk::ComponentMapping { r, g, b, a });
        let opaque = swizzle(S::R, S::G, S::B, S::ONE);
        match (self.order, self.channel) {
            (O::Rgb, T::Unorm565) => return Ok((F::R5G6B5_UNORM_PACK16, None)),
            (O::Rgb, T::Unorm555) => return Ok((F::A1R5G5B5_UNORM_PACK16, opaque)),
            (O::Rgb, T::Unorm101010) => return Ok((F::A2B10G10R10_UNORM_PACK32, swizzle(S::B, S::G, S::R, S::ONE))),
            (O::Bgra, T::Unorm8) => return Ok((F::B8G8R8A8_UNORM, None)),
            (O::Srgba, T::Unorm8) => return Ok((F::R8G8B8A8_SRGB, None)),
            (O::Sbgra, T::Unorm8) => return Ok((F::B8G8R8A8_SRGB, None)),
            (O::Rgb | O::Srgba | O::Sbgra, _) => fail!(Argument, "{self} is not an image format"),
            _ => {}
        }
        let by_channels = match self.channel {
            T::Snorm8 => [F::R8_SNORM, F::R8G8_SNORM, F::R8G8B8A8_SNORM],
            T::Snorm16 => [F::R16_SNORM, F::R16G16_SNORM, F::R16G16B16A16_SNORM],
            T::Unorm8 => [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8A8_UNORM],
            T::Unorm16 => [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16A16_UNORM],
            T::Char => [F::R8_SINT, F::R8G8_SINT, F::R8G8B8A8_SINT],
            T::Short => [F::R16_SINT, F::R16G16_SINT, F::R16G16B16A16_SINT],
            T::Int => [F::R32_SINT, F::R32G32_SINT, F::R32G32B32A32_SINT],
            T::Uchar => [F::R8_UINT, F::R8G8_UINT, F::R8G8B8A8_UINT],
            T::Ushort => [F::R16_UINT, F::R16G16_UINT, F::R16G16B16A16_UINT],
            T::Uint => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32A32_UINT],
            T::Half => [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16A16_SFLOAT],
            T::Float => [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32A32_SFLOAT],
            T::Unorm565 | T::Unorm555 | T::Unorm101010 => fail!(Argument, "{self} is not an image format"),
        };
        let mapping = match self.order {
            O::A => swizzle(S::ZERO, S::ZERO, S::ZERO, S::R),
            O::Ra => swizzle(S::R, S::ZERO, S::ZERO, S::G),
            O::Intensity => swizzle(S::R, S::R, S::R, S::R),
            O::Luminance => swizzle(S::R, S::R, S::R, S::ONE),
            O::Bgra => swizzle(S::B, S::G, S::R, S::A),
            O::Argb => swizzle(S::G, S::B, S::A, S::R),
            O::Abgr => swizzle(S::A, S::B, S::G, S::R),
            _ => None,
        };
        Ok((by_channels[self.order.channels() / 2], mapping))
    }
}

impl fmt::Display for ImageFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.order.name(), self.channel.name())
    }
}
