//! Metal, HLSL and GLSL, through SPIRV-Cross.

use crate::module::Module;
use crate::{Error, Language, Options, Result, chosen, entry_names};
use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::compile::glsl::GlslVersion;
use spirv_cross2::compile::hlsl::HlslShaderModel;
use spirv_cross2::compile::msl::MslVersion;
use spirv_cross2::targets::{Glsl, Hlsl, Msl};
use spirv_cross2::{Compiler, SpirvCrossError};
use tephrite_spirv::Reflection;

pub fn translate(mut module: Module, reflection: &Reflection, language: Language, options: &Options) -> Result<String> {
    let [entry] = chosen(reflection, options)?[..] else {
        return Err(Error(format!("this language holds one entry point; choose among {}", entry_names(reflection))));
    };
    module.keep_entry_point(Some(&entry.name));
    let words = module.to_words()?;
    let text = match language {
        Language::Metal => compile::<Msl>(&words, |_, options| {
            options.version = MslVersion::new(3, 1, 0);
            options.texture_buffer_native = true;
        }),
        Language::Hlsl => compile::<Hlsl>(&words, |compiler, options| {
            // HLSL has no built-in for the number of work-groups, so it becomes a constant buffer.
            compiler.remap_num_workgroups_builtin();
            options.shader_model = HlslShaderModel::ShaderModel6_6;
            options.enable_16bit_types = true;
            options.point_size_compat = true;
            options.point_coord_compat = true;
        }),
        _ => compile::<Glsl>(&words, |_, options| {
            options.version = GlslVersion::Glsl460;
            options.vulkan_semantics = true;
        }),
    };
    text.map_err(|error| match error {
        SpirvCrossError::InvalidSpirv(cause) | SpirvCrossError::UnsupportedSpirv(cause) => {
            Error(format!("SPIRV-Cross: {cause}"))
        }
        other => Error(format!("SPIRV-Cross: {other}")),
    })
}

fn compile<T: CompilableTarget>(
    words: &[u32],
    configure: fn(&mut Compiler<T>, &mut T::Options),
) -> std::result::Result<String, SpirvCrossError> {
    let (mut compiler, mut options) = (Compiler::new(spirv_cross2::Module::from_words(words))?, T::options());
    configure(&mut compiler, &mut options);
    Ok(compiler.compile(&options)?.to_string())
}
