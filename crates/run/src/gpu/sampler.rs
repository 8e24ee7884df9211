//! OpenCL's samplers.

use std::str::FromStr;

use ash::vk;

use super::Device;
use super::device::Owned;
use crate::error::{Doing, Error, Result, fail};

/// What a read outside an image gives. The values are those of `CLK_ADDRESS_NONE` and so on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Addressing {
    /// The kernel promises to make no such read.
    None = 0,
    /// The nearest pixel.
    #[default]
    ClampToEdge = 2,
    /// The border colour, which is transparent black.
    Clamp = 4,
    /// The image repeats.
    Repeat = 6,
    /// The image repeats, mirrored every other time.
    MirroredRepeat = 8,
}

/// How an image is read. The default takes the nearest pixel, counts coordinates in pixels, and clamps them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Sampler {
    /// Coordinates run from 0 to 1.
    pub normalized: bool,
    /// What a read outside the image gives.
    pub addressing: Addressing,
    /// Neighbouring pixels are interpolated.
    pub linear: bool,
}

const NORMALIZED: u32 = 1;
const ADDRESSING: u32 = 0xE;
const NEAREST: u32 = 0x10;
const LINEAR: u32 = 0x20;

impl Sampler {
    /// The sampler that an OpenCL C literal describes.
    pub fn from_mask(mask: u32) -> Sampler {
        let addressing = match mask & ADDRESSING {
            2 => Addressing::ClampToEdge,
            4 => Addressing::Clamp,
            6 => Addressing::Repeat,
            8 => Addressing::MirroredRepeat,
            _ => Addressing::None,
        };
        Sampler { normalized: mask & NORMALIZED != 0, addressing, linear: mask & LINEAR != 0 }
    }

    /// The value of the OpenCL C literal.
    pub fn mask(self) -> u32 {
        u32::from(self.normalized) | self.addressing as u32 | if self.linear { LINEAR } else { NEAREST }
    }

    /// Applies a list of words such as `linear,repeat,normalized`.
    pub fn with_words(mut self, words: &str) -> Result<Sampler> {
        for word in words.split(',') {
            match word {
                "normalized" | "unnormalized" => self.normalized = word == "normalized",
                "linear" | "nearest" => self.linear = word == "linear",
                "none" => self.addressing = Addressing::None,
                "edge" => self.addressing = Addressing::ClampToEdge,
                "clamp" => self.addressing = Addressing::Clamp,
                "repeat" => self.addressing = Addressing::Repeat,
                "mirror" => self.addressing = Addressing::MirroredRepeat,
                _ => fail!(
                    Argument,
                    "`{word}` does not describe a sampler; the words are nearest, linear, \
                     none, edge, clamp, repeat, mirror, normalized and unnormalized"
                ),
            }
        }
        Ok(self)
    }

    /// Refuses what neither OpenCL nor Vulkan defines.
    pub(crate) fn check(self) -> Result<()> {
        if matches!(self.addressing, Addressing::Repeat | Addressing::MirroredRepeat) && !self.normalized {
            fail!(Argument, "a sampler that repeats needs normalized coordinates");
        }
        Ok(())
    }

    pub(super) fn create(self, device: &Device) -> Result<Owned<vk::Sampler>> {
        self.check()?;
        let address = match self.addressing {
            Addressing::None | Addressing::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Addressing::Clamp => vk::SamplerAddressMode::CLAMP_TO_BORDER,
            Addressing::Repeat => vk::SamplerAddressMode::REPEAT,
            Addressing::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
        };
        let filter = if self.linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let info = vk::SamplerCreateInfo::default()
            .min_filter(filter)
            .mag_filter(filter)
            .address_mode_u(address)
            .address_mode_v(address)
            .address_mode_w(address)
            .unnormalized_coordinates(!self.normalized);
        Ok(device.own(unsafe { device.raw().create_sampler(&info, None) }.doing("create a sampler")?))
    }
}

impl FromStr for Sampler {
    type Err = Error;

    fn from_str(words: &str) -> Result<Sampler> {
        Sampler::default().with_words(words)
    }
}
