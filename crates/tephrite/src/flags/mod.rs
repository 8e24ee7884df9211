//! Options from flags, for the command and for bindings that take a string of options.

mod arguments;
#[cfg(feature = "opencl")]
mod clspv;
#[cfg(feature = "glsl")]
mod glsl;
#[cfg(feature = "opencl")]
pub(crate) mod opencl;

pub use arguments::{Argument, Arguments, UsageError};
#[cfg(feature = "opencl")]
pub use clspv::{Clspv, ClspvFormat};
pub use tephrite_source::suggestion;
use tephrite_spirv::Version;
use tephrite_vulkan::{ByValue, Feature, GlobalOffset, Target};

use crate::{Language, MacroOption, Options};

/// Describes the flags of [`Options::apply_flag`].
pub const HELP: &str = include_str!("help.txt");

impl Options {
    /// Options from flags, such as `-DN=4 -cl-std=CL3.0 --target vulkan1.3`. [`HELP`] lists them.
    pub fn parse(flags: &str) -> Result<Self, UsageError> {
        let mut options = Self::default();
        options.apply(Arguments::split(flags)?)?;
        Ok(options)
    }

    /// Applies words that are all flags and their values.
    pub fn apply(&mut self, mut arguments: Arguments) -> Result<(), UsageError> {
        while let Some(argument) = arguments.next_argument()? {
            match argument {
                Argument::Flag(flag) => self.apply_flag(&flag, &mut arguments)?,
                Argument::Operand(word) => return Err(format!("expected an option, found `{word}`").into()),
            }
        }
        Ok(())
    }

    /// Applies the flag that `arguments` has just given, and takes its value.
    pub fn apply_flag(&mut self, flag: &str, arguments: &mut Arguments) -> Result<(), UsageError> {
        let is_known = self.apply_source_flag(flag, arguments)? || self.apply_vulkan_flag(flag, arguments)?;
        #[cfg(feature = "opencl")]
        let is_known = is_known || opencl::apply(self, flag, arguments)?;
        #[cfg(feature = "glsl")]
        let is_known = is_known || glsl::apply(self, flag, arguments)?;
        if is_known { Ok(()) } else { Err(arguments.unknown()) }
    }

    fn apply_source_flag(&mut self, flag: &str, arguments: &mut Arguments) -> Result<bool, UsageError> {
        let preprocessor = &mut self.preprocessor;
        match flag {
            "-x" => self.language = Some(Language::named(&arguments.value()?)?),
            "-D" => preprocessor.macros.push(MacroOption::Define(arguments.value()?)),
            "-U" => preprocessor.macros.push(MacroOption::Undefine(arguments.value()?)),
            "-I" => preprocessor.include_directories.push(arguments.value()?),
            "-include" => preprocessor.forced_includes.push(arguments.value()?),
            "-w" => self.warnings.silent = true,
            "-W" => self.warnings.flags.push(arguments.attached_value().unwrap_or_else(|| "all".into())),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn apply_vulkan_flag(&mut self, flag: &str, arguments: &mut Arguments) -> Result<bool, UsageError> {
        let vulkan = &mut self.vulkan;
        match flag {
            "--target" => {
                let name = arguments.choice(&Target::NAMES.map(|name| (name, name)))?;
                vulkan.target = Target::named(name).unwrap_or_default();
            }
            "--target-env" => vulkan.target = permissive_target(arguments)?,
            "--target-spv" => self.spirv_version = Some(spirv_version(arguments)?),
            "--enable" | "--disable" => {
                let names: Vec<_> = Feature::ALL.iter().map(|&feature| (feature.name(), feature)).collect();
                let features = arguments.choices(&names)?;
                self.feature_switches.extend(features.into_iter().map(|feature| (feature, flag == "--enable")));
            }
            "-O0" => vulkan.optimize = false,
            "-O" | "-O1" | "-O2" | "-O3" | "-Os" | "-Oz" => vulkan.optimize = true,
            "-g" => vulkan.debug_info = true,
            "--strip-names" => vulkan.names = false,
            "--strip-reflection" => vulkan.reflection = false,
            "--by-value" => {
                vulkan.by_value = arguments.choice(&[
                    ("auto", ByValue::Automatic),
                    ("push", ByValue::PushConstants),
                    ("uniform", ByValue::UniformBuffer),
                    ("storage", ByValue::StorageBuffer),
                ])?;
            }
            "--pack-values" => vulkan.packed_values = true,
            "--max-push-constant-size" => vulkan.max_push_constant_size = arguments.number()?,
            "--max-uniform-size" => vulkan.max_uniform_size = arguments.number()?,
            "--constant-arguments" => {
                vulkan.uniform_constant_arguments = arguments.choice(&[("uniform", true), ("storage", false)])?;
            }
            "--constant-buffer-from" => vulkan.constant_buffer_threshold = Some(arguments.number()?),
            "--set-per-kernel" => vulkan.set_per_kernel = true,
            "--distinct-arguments" => vulkan.distinct_arguments = true,
            "--physical-addressing" => vulkan.physical_addressing = true,
            "--global-offset" => {
                vulkan.global_offset = arguments.choice(&[
                    ("zero", GlobalOffset::Zero),
                    ("spec", GlobalOffset::SpecConstants),
                    ("push", GlobalOffset::PushConstant),
                ])?;
            }
            "--printf-buffer-size" => vulkan.printf_buffer_size = arguments.number()?,
            "--check" => vulkan.check_bounds = true,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn spirv_version(arguments: &mut Arguments) -> Result<Version, UsageError> {
    arguments.value_as("a version of SPIR-V from 1.0 to 1.6", |name| {
        Version::of_environment(&format!("spv{}", name.trim_start_matches("spv")))
    })
}

/// A target as glslc means it: the environment sets the version, and a shader may ask for any feature.
fn permissive_target(arguments: &mut Arguments) -> Result<Target, UsageError> {
    use Feature::*;
    let name = arguments.value()?;
    let target = match name.as_str() {
        "vulkan" => Some(Target::vulkan(0)),
        _ if name.starts_with("opengl") => return Err("OpenGL is not supported: modules are for Vulkan".into()),
        _ => Target::named(&name).filter(|_| name.starts_with("vulkan")),
    };
    let on_demand = [Int8, Float16, Storage8, Storage16, Int64Atomics, FloatAtomicAdd];
    Ok(target.ok_or_else(|| arguments.invalid(&name, "vulkan1.0 to vulkan1.4"))?.with(&on_demand))
}
