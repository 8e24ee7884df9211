//! Metal, HLSL and GLSL, through SPIRV-Cross.

use crate::module::{Item, Module};
use crate::{Error, Language, Options, Result, chosen, entry_names};
use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::compile::glsl::GlslVersion;
use spirv_cross2::compile::hlsl::HlslShaderModel;
use spirv_cross2::compile::msl::MslVersion;
use spirv_cross2::targets::{Glsl, Hlsl, Msl};
use spirv_cross2::{Compiler, SpirvCrossError};
use tephrite_spirv::reflect::EntryPoint;
use tephrite_spirv::{Reflection, built_in, decoration, execution_mode, op};

pub fn translate(mut module: Module, reflection: &Reflection, language: Language, options: &Options) -> Result<String> {
    let [entry] = chosen(reflection, options)?[..] else {
        return Err(Error(format!("this language holds one entry point; choose among {}", entry_names(reflection))));
    };
    module.keep_entry_point(Some(&entry.name));
    if language == Language::Glsl {
        separate_size_constants(&mut module);
    }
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
        })
        .map(|text| state_default_size(text, entry)),
    };
    text.map_err(|error| match error {
        SpirvCrossError::InvalidSpirv(cause) | SpirvCrossError::UnsupportedSpirv(cause) => {
            Error(format!("SPIRV-Cross: {cause}"))
        }
        other => Error(format!("SPIRV-Cross: {other}")),
    })
}

/// In GLSL, SPIRV-Cross declares no constant that is part of the work-group size, although code may use it. So the
/// size gets constants of its own, with the same numbers.
fn separate_size_constants(module: &mut Module) {
    let sizes = module.decorated(&[decoration::BuiltIn, built_in::WorkgroupSize]);
    let (definitions, mut copies) = (module.definitions(), Vec::new());
    let [mut preamble, mut globals] = [&mut module.preamble, &mut module.globals].map(std::mem::take);
    let modes = preamble
        .iter_mut()
        .filter(|it| it.opcode == op::ExecutionModeId && it.operands[1] == execution_mode::LocalSizeId);
    let composites = globals.iter_mut().filter(|it| it.result().is_some_and(|id| sizes.contains(&id)));
    for axis in modes.chain(composites).flat_map(|item| item.operands.iter_mut().skip(2)) {
        let is_number = |it: &&Item| it.opcode == op::Decorate && it.operands[..2] == [*axis, decoration::SpecId];
        if let (Some(number), Some(constant)) = (module.annotations.iter().find(is_number), definitions.get(axis)) {
            let (mut number, mut constant, original) = (number.clone(), constant.clone(), *axis);
            *axis = module.id();
            (number.operands[0], constant.operands[1]) = (*axis, *axis);
            module.annotations.push(number);
            copies.push((original, constant));
        }
    }
    for (original, copy) in copies {
        globals.insert(globals.iter().position(|it| it.result() == Some(original)).unwrap_or(0), copy);
    }
    (module.preamble, module.globals) = (preamble, globals);
}

/// SPIRV-Cross gives only the numbers of the work-group size's constants, which then all default to 1.
fn state_default_size(mut text: String, entry: &EntryPoint) -> String {
    for (axis, size) in ['x', 'y', 'z'].into_iter().zip(entry.workgroup_size.into_iter().flatten()) {
        if let Some(default @ 2..) = size.default {
            let number = format!("local_size_{axis}_id = ");
            text = text.replacen(&number, &format!("local_size_{axis} = {default}, {number}"), 1);
        }
    }
    text
}

fn compile<T: CompilableTarget>(
    words: &[u32],
    configure: fn(&mut Compiler<T>, &mut T::Options),
) -> std::result::Result<String, SpirvCrossError> {
    let (mut compiler, mut options) = (Compiler::new(spirv_cross2::Module::from_words(words))?, T::options());
    configure(&mut compiler, &mut options);
    Ok(compiler.compile(&options)?.to_string())
}
