//! The flags for GLSL, spelled as glslc spells them.

use tephrite_glsl::Stage;

use super::{Arguments, UsageError};
use crate::{Language, Options};

pub(super) fn apply(options: &mut Options, flag: &str, arguments: &mut Arguments) -> Result<bool, UsageError> {
    let glsl = &mut options.glsl;
    match flag {
        "-fshader-stage" => {
            glsl.stage = Some(arguments.value_as("a stage, such as `vertex` or `frag`", Stage::from_name)?);
            options.language.get_or_insert(Language::Glsl);
        }
        "-std" => glsl.forced_version = Some(arguments.value_as("a version, such as `450core` or `310es`", version)?),
        "-fentry-point" => glsl.entry_point = arguments.value()?,
        "-fauto-bind-uniforms" => glsl.auto_bind_uniforms = true,
        "-fauto-map-locations" => glsl.auto_map_locations = true,
        "-fauto-combined-image-sampler" => glsl.auto_combined_image_sampler = true,
        "-fimage-binding-base" => glsl.binding_bases.image = arguments.number()?,
        "-fsampler-binding-base" => glsl.binding_bases.sampler = arguments.number()?,
        "-ftexture-binding-base" => glsl.binding_bases.texture = arguments.number()?,
        "-fubo-binding-base" | "-fcbuffer-binding-base" => glsl.binding_bases.uniform_buffer = arguments.number()?,
        "-fssbo-binding-base" => glsl.binding_bases.storage_buffer = arguments.number()?,
        "-fpreserve-bindings" => glsl.preserve_bindings = true,
        "-fhlsl-offsets" => glsl.hlsl_offsets = true,
        "-finvert-y" => glsl.invert_y = true,
        "-fnan-clamp" => glsl.nan_clamp = true,
        "-flimit" => glsl
            .limits
            .extend(arguments.value_as("names that `--show-limits` lists, each followed by an integer", limits)?),
        _ => return Ok(false),
    }
    Ok(true)
}

/// The number, and whether it is a version of ESSL.
fn version(text: &str) -> Option<(u32, bool)> {
    let (digits, profile) = text.split_at_checked(3)?;
    matches!(profile, "" | "core" | "compatibility" | "es").then_some((digits.parse().ok()?, profile == "es"))
}

fn limits(text: &str) -> Option<Vec<(String, i32)>> {
    let words: Vec<_> = text.split_whitespace().collect();
    let known: Vec<_> = tephrite_glsl::default_limits().map(|limit| limit.0).collect();
    let limit = |pair: &[&str]| Some((known.iter().find(|&name| name == pair[0])?.clone(), pair.get(1)?.parse().ok()?));
    words.chunks(2).map(limit).collect()
}
