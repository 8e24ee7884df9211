//! All that a caller can choose.

use std::path::Path;

use tephrite_source::{PreprocessorOptions, WarningOptions};
use tephrite_spirv::Version;
use tephrite_vulkan::{Feature, Target};

/// A source language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// OpenCL C 1.0 to 3.0.
    OpenCl,
    /// GLSL or ESSL.
    Glsl,
}

/// The extensions that name a GLSL stage.
const STAGE_EXTENSIONS: &str = "vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall";

impl Language {
    /// The language that `-x` calls `name`, or why there is none.
    pub fn named(name: &str) -> Result<Self, String> {
        match name {
            "cl" | "opencl" | "c" => Ok(Self::OpenCl),
            "glsl" => Ok(Self::Glsl),
            "hlsl" => Err("HLSL is not supported: the languages are OpenCL C and GLSL".into()),
            "clcpp" | "clc++" => Err("C++ for OpenCL is not supported: the languages are OpenCL C and GLSL".into()),
            _ => Err(format!("unknown language `{name}`: expected `cl` or `glsl`")),
        }
    }

    /// The language of a file, by its extension. One that says nothing means OpenCL C.
    pub fn of_file(name: &str) -> Result<Self, String> {
        match Path::new(&name.to_ascii_lowercase()).extension().and_then(|extension| extension.to_str()) {
            Some(extension @ ("glsl" | "hlsl" | "clcpp")) => Self::named(extension),
            _ if stage_extension(name).is_some() => Ok(Self::Glsl),
            _ => Ok(Self::OpenCl),
        }
    }
}

/// The `frag` of `x.frag` or `x.frag.glsl`.
pub(crate) fn stage_extension(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase();
    let (_, extension) = name.strip_suffix(".glsl").unwrap_or(&name).rsplit_once('.')?;
    STAGE_EXTENSIONS.split(' ').find(|&stage| stage == extension)
}

/// How to compile. Set the fields, or [`parse`](Self::parse) them from the flags of `tephrite compile`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// By default, each source's name tells.
    pub language: Option<Language>,
    /// Macros and include directories.
    pub preprocessor: PreprocessorOptions,
    /// Which warnings are shown, and which are errors.
    pub warnings: WarningOptions,
    /// OpenCL C's version and build options. Features that the target lacks are withdrawn from these.
    #[cfg(feature = "opencl")]
    pub opencl: tephrite_opencl::Options,
    /// GLSL's stage and automatic bindings. Its SPIR-V version and optimization follow [`vulkan`](Self::vulkan).
    #[cfg(feature = "glsl")]
    pub glsl: tephrite_glsl::Options,
    /// The target, and the host interface.
    pub vulkan: tephrite_vulkan::Options,
    /// Features that are switched on or off, whatever the target says.
    pub feature_switches: Vec<(Feature, bool)>,
    /// A version of SPIR-V in place of the target's.
    pub spirv_version: Option<Version>,
    /// Accepts, with a warning, OpenCL C that is wrong only under the restrictions that clvk puts on every program, and rounds
    /// constants under `-cl-single-precision-constant` only where Clang does.
    pub lenient: bool,
}

impl Options {
    /// The target, with [`feature_switches`](Self::feature_switches) and [`spirv_version`](Self::spirv_version) applied.
    pub fn target(&self) -> Target {
        let mut target = self.vulkan.target;
        target.version = self.spirv_version.unwrap_or(target.version);
        if self.vulkan.debug_info {
            // RenderDoc does not step through a module that sets these modes.
            for bits in [16, 32, 64] {
                target.set(Feature::RoundToNearest16.for_width(bits), false);
                target.set(Feature::PreserveDenormals16.for_width(bits), false);
            }
        }
        self.feature_switches.iter().for_each(|&(feature, on)| target.set(feature, on));
        target
    }

    /// The language of the source called `name`, or why it cannot be compiled.
    pub fn language_of(&self, name: &str) -> Result<Language, String> {
        self.language.map_or_else(|| Language::of_file(name), Ok)
    }
}
