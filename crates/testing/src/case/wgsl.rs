//! Runs an execution test through WGSL: compiled for `webgpu`, translated, and brought back to SPIR-V by naga as
//! wgpu does for Vulkan.

use std::path::Path;

use tephrite::spirv::Reflection;
use tephrite::spirv::reflect::DescriptorType::{StorageImage, StorageTexelBuffer, UniformTexelBuffer};
use tephrite_run::{Error, Program, Specialization};
use tephrite_translate::{Language, Options, translate};

use super::header::Header;
use super::run_launch;
use crate::{Build, Driver, Rig};

const BUILD: Build = Build { driver: Driver::Lavapipe, optimize: true };

fn through_wgsl(
    words: &[u32],
    reflection: &Reflection,
    kernel: &str,
    constants: &Specialization,
) -> Result<Vec<u32>, String> {
    let setting = |(id, bytes): (&u32, &Vec<u8>)| {
        let bits = u32::from_le_bytes(bytes[..4].try_into().expect("WebGPU's scalars have four bytes"));
        let constant = reflection.spec_constants.iter().find(|constant| constant.id == *id)?;
        let changed = tephrite::spirv::reflect::SpecConstant { default: bits.into(), ..constant.clone() };
        Some((id.to_string(), reflection.default_text(&changed)))
    };
    let constants = constants.iter().filter_map(setting).collect();
    let options = Options { entry_point: Some(kernel.into()), constants, ..Options::default() };
    let text = translate(words, Language::Wgsl, &options).map_err(|error| error.0)?;

    let module = naga::front::wgsl::parse_str(&text).map_err(|error| error.to_string())?;
    let mut validator = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all());
    let info = validator.validate(&module).map_err(|error| error.to_string())?;
    let (module, info) = naga::back::pipeline_constants::process_overrides(&module, &info, None, &Default::default())
        .map_err(|error| error.to_string())?;
    // naga renames an entry point whose name ends in a digit or is a word of WGSL.
    let mut module = module.into_owned();
    module.entry_points[0].name = kernel.into();
    let options = naga::back::spv::Options { lang_version: (1, 3), fake_missing_bindings: true, ..Default::default() };
    naga::back::spv::write_vec(&module, &info, &options, None).map_err(|error| error.to_string())
}

/// Runs the test in a file. `Ok(false)` means that it does not fit WebGPU, or has nothing to run.
pub fn run(rig: &Rig, path: &Path) -> Result<bool, String> {
    let header = Header::parse(&String::from_utf8_lossy(&std::fs::read(path).map_err(|error| error.to_string())?))?;
    let flags = [&header.flags[0][..], &["--target".into(), "webgpu".into()]].concat();
    if header.launches.is_empty() || !header.with.is_empty() {
        return Ok(false);
    }
    let words = match rig.compile_file(path, &flags, BUILD) {
        Err(cause) if cause.contains("lacks") || cause.contains("needs") => return Ok(false),
        other => other?,
    };
    let reflection = tephrite::spirv::reflect(&words).map_err(|error| error.to_string())?;
    // WGSL fixes the format of a storage image, and the tests use many. A texel buffer becomes another descriptor.
    let mut bindings = reflection.variables.iter().filter_map(|variable| reflection.binding(variable));
    let needs_other_images = bindings
        .any(|binding| matches!(binding.descriptor_type, StorageImage | UniformTexelBuffer | StorageTexelBuffer));
    match translate(&words, Language::Wgsl, &Options::default()) {
        Err(error) if !error.0.starts_with("WebGPU has no") => return Err(error.0),
        Ok(_) if !needs_other_images && reflection.kernels.len() == reflection.entry_points.len() => {}
        _ => return Ok(false),
    }
    // The validation layer is not heeded: it objects to the layouts that naga gives to workgroup arrays.
    let program = Program::new(rig.device(BUILD.driver), &words).map_err(|error| error.to_string())?;
    let recode =
        move |kernel: &str, constants: &_| through_wgsl(&words, &reflection, kernel, constants).map_err(Error::Module);
    let (programs, folder) = ([program.with_code(Box::new(recode))], path.parent().expect("a test lies in a folder"));
    let launch = |it| run_launch(it, &programs, folder).map_err(|cause| format!("line {}: {cause}", it.line));
    match header.launches.iter().try_for_each(launch) {
        // Ranges that must be split into regions need push constants.
        Err(cause) if cause.contains("do not divide a range") || cause.contains("work-groups in one dimension") => {
            Ok(false)
        }
        other => other.map(|()| true),
    }
}
