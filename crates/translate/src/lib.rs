//! Translates SPIR-V to other shading languages: to WGSL through naga, and to Metal, HLSL and GLSL through
//! SPIRV-Cross. This crate writes none of them itself. It only puts a module into a form that those libraries take.
//!
//! ```
//! use tephrite_translate::{Language, Options, translate};
//!
//! let text = "OpCapability Shader  OpMemoryModel Logical GLSL450
//!     OpEntryPoint GLCompute %main \"main\"  OpExecutionMode %main LocalSize 64 1 1
//!     %void = OpTypeVoid  %type = OpTypeFunction %void
//!     %main = OpFunction %void None %type  %entry = OpLabel  OpReturn  OpFunctionEnd";
//! let module = tephrite_spirv::assemble(text, &Default::default())?;
//! assert!(translate(&module, Language::Wgsl, &Options::default())?.contains("@workgroup_size(64, 1, 1)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "spirv-cross")]
mod cross;
mod module;
mod wgsl;

use module::Module;
use std::fmt;
use tephrite_spirv::reflect::{EntryPoint, Reflection, Type};
use tephrite_spirv::{BinaryError, decoration, op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Wgsl,
    #[cfg(feature = "spirv-cross")]
    Metal,
    #[cfg(feature = "spirv-cross")]
    Hlsl,
    /// GLSL 4.60 for Vulkan.
    #[cfg(feature = "spirv-cross")]
    Glsl,
}

impl Language {
    /// The language of files with this extension.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension {
            "wgsl" => Some(Self::Wgsl),
            #[cfg(feature = "spirv-cross")]
            "metal" => Some(Self::Metal),
            #[cfg(feature = "spirv-cross")]
            "hlsl" => Some(Self::Hlsl),
            #[cfg(feature = "spirv-cross")]
            "glsl" => Some(Self::Glsl),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The one entry point to translate. WGSL can hold all of a module's; the other languages hold one.
    pub entry_point: Option<String>,
    /// The work-group size, for entry points that leave it to specialization constants.
    pub workgroup_size: Option<[u32; 3]>,
    /// New defaults for specialization constants: each a name or number, and a value such as `16`, `0.5` or `true`.
    pub constants: Vec<(String, String)>,
    /// For WGSL, the `ImageFormat` of storage images that declare none, in place of four 32-bit channels.
    pub image_format: Option<u32>,
}

/// Why a module cannot be translated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub String);

type Result<T = ()> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<BinaryError> for Error {
    fn from(error: BinaryError) -> Self {
        Self(error.to_string())
    }
}

/// Translates a module, which should be valid.
pub fn translate(words: &[u32], language: Language, options: &Options) -> Result<String> {
    let mut module = Module::read(words)?;
    specialize(&mut module, &tephrite_spirv::reflect(words)?, options)?;
    let reflection = tephrite_spirv::reflect(&module.to_words()?)?;
    module.strip_non_semantic();
    match language {
        Language::Wgsl => wgsl::translate(module, &reflection, options),
        #[cfg(feature = "spirv-cross")]
        _ => cross::translate(module, &reflection, language, options),
    }
}

/// The entry points that the options ask for.
fn chosen<'a>(reflection: &'a Reflection, options: &Options) -> Result<Vec<&'a EntryPoint>> {
    let is_chosen = |entry: &&EntryPoint| options.entry_point.as_ref().is_none_or(|name| *name == entry.name);
    let chosen: Vec<_> = reflection.entry_points.iter().filter(is_chosen).collect();
    match &options.entry_point {
        _ if !chosen.is_empty() => Ok(chosen),
        Some(name) => {
            Err(Error(format!("no entry point is named `{name}`; the module has {}", entry_names(reflection))))
        }
        None => Err(Error("the module has no entry point".into())),
    }
}

fn entry_names(reflection: &Reflection) -> String {
    reflection.entry_points.iter().map(|entry| format!("`{}`", entry.name)).collect::<Vec<_>>().join(", ")
}

/// Gives specialization constants the defaults that the options ask for.
fn specialize(module: &mut Module, reflection: &Reflection, options: &Options) -> Result {
    let mut settings = options.constants.clone();
    for entry in chosen(reflection, options)? {
        for (size, wanted) in
            entry.workgroup_size.into_iter().flatten().zip(options.workgroup_size.into_iter().flatten())
        {
            match size.spec_id {
                _ if wanted == 0 => return Err(Error("a work-group size cannot be 0".into())),
                Some(id) => settings.push((id.to_string(), wanted.to_string())),
                None if size.default == Some(wanted.into()) => {}
                None => return Err(Error(format!("`{}` requires another work-group size", entry.name))),
            }
        }
    }
    for (key, value) in settings {
        let constant =
            reflection.spec_constants.iter().find(|constant| constant.name == key || key.parse() == Ok(constant.id));
        let constant = constant.ok_or_else(|| Error(format!("the module has no specialization constant `{key}`")))?;
        let bad_value =
            || Error(format!("`{value}` is not a value of `{key}`, a {}", reflection.type_name(constant.ty)));
        let (opcode, literal) = match (&reflection[constant.ty], value.as_str()) {
            (Type::Bool, "true" | "1") => (op::SpecConstantTrue, Vec::new()),
            (Type::Bool, "false" | "0") => (op::SpecConstantFalse, Vec::new()),
            _ => (op::SpecConstant, reflection.parse_literal(constant.ty, &value).ok_or_else(bad_value)?),
        };
        let ids = module.decorated(&[decoration::SpecId, constant.id]);
        for item in module.globals.iter_mut().filter(|item| item.result().is_some_and(|id| ids.contains(&id))) {
            item.opcode = opcode;
            item.operands.splice(2.., literal.iter().copied());
        }
    }
    Ok(())
}
