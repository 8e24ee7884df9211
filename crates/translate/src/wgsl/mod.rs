//! WGSL, through naga. The module is first rewritten into the part of SPIR-V that naga reads and WebGPU has.

mod accesses;
mod chains;
mod constants;
mod editor;
mod layout;
mod operations;
mod resources;
mod signedness;
mod stages;
mod switches;

use crate::module::{Item, Module};
use crate::{Error, Options, Result, chosen};
use editor::Editor;
use naga::back::wgsl::WriterFlags;
use naga::front::spv::Error as ReadError;
use naga::valid::{Capabilities, SubgroupOperationSet, ValidationFlags, Validator};
use tephrite_spirv::grammar::Kind;
use tephrite_spirv::reflect::{EntryPoint, Resource};
use tephrite_spirv::{Reflection, capability, dim, execution_mode, execution_model, op, storage_class};

fn lacks<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(Error(format!("WebGPU has no {what}")))
}

pub fn translate(mut module: Module, reflection: &Reflection, options: &Options) -> Result<String> {
    resources::merge_query_views(&mut module, reflection);
    let (resources, reflection) = (&reflection.resources, &tephrite_spirv::reflect(&module.to_words()?)?);
    let entries = chosen(reflection, options)?;
    module.keep_entry_point(options.entry_point.as_deref());
    check(&module, reflection, resources, &entries)?;
    simplify_preamble(&mut module, &entries)?;
    let mut editor = Editor::new(module);
    let specialized = constants::freeze(&mut editor, reflection)?;
    accesses::check(&editor, &specialized)?;
    constants::compute_non_finite(&mut editor)?;
    chains::repeat_in_each_block(&mut editor);
    stages::flatten(&mut editor)?;
    resources::adapt(&mut editor, options)?;
    switches::simplify(&mut editor);
    operations::lower(&mut editor);
    signedness::match_types(&mut editor);
    let words = editor.module.to_words()?;
    std::panic::catch_unwind(|| through_naga(words))
        .unwrap_or_else(|_| Err(Error("naga cannot read this module".into())))
}

/// Names what WebGPU lacks, where naga's message would not.
fn check(module: &Module, reflection: &Reflection, resources: &[Resource], entries: &[&EntryPoint]) -> Result {
    for entry in entries {
        let stage = entry.execution_model;
        if ![execution_model::Vertex, execution_model::Fragment, execution_model::GLCompute].contains(&stage) {
            return lacks(format_args!("{} stage", Kind::ExecutionModel.name_of(stage)));
        }
        let mut views = reflection.variables_of(entry).filter_map(|variable| reflection.binding(variable));
        let mut slots = std::collections::BTreeSet::new();
        if let Some(second) = views.find(|view| !slots.insert(view.slot)) {
            return lacks(format_args!("way to access a binding as several types, as `{}` does", second.variable.name));
        }
    }
    for item in module.preamble.iter().chain(&module.globals) {
        match (item.opcode, &item.operands[..]) {
            (op::TypeFloat, [_, 64]) => return lacks("64-bit floats"),
            (op::TypeInt, &[_, bits, _]) if bits != 32 => return lacks(format_args!("{bits}-bit integers")),
            (op::TypeImage, [_, _, dim::Dim1D, _, 1, ..]) => return lacks("arrays of 1D images"),
            (op::TypePointer, [_, storage_class::Image, _]) => return lacks("atomic operations on images"),
            (op::Capability, &[declared]) => match declared {
                capability::PhysicalStorageBufferAddresses => return lacks("buffer addresses"),
                capability::VariablePointers | capability::VariablePointersStorageBuffer => {
                    return lacks("variable pointers");
                }
                capability::CooperativeMatrixKHR | capability::CooperativeMatrixNV => {
                    return lacks("cooperative matrices");
                }
                capability::RayQueryKHR => return lacks("ray queries"),
                capability::InputAttachment => return lacks("input attachments"),
                capability::Linkage => return lacks("linking"),
                _ => {}
            },
            _ => {}
        }
    }
    let is_unnormalized =
        |resource: &Resource| matches!(resource, Resource::LiteralSampler { mask, .. } if mask & 1 == 0);
    if resources.iter().any(is_unnormalized) && module.globals.iter().any(|item| item.opcode == op::TypeSampler) {
        return lacks("samplers with unnormalized coordinates");
    }
    Ok(())
}

/// Removes requests that WGSL cannot make and can do without, and states each work-group size as literals.
fn simplify_preamble(module: &mut Module, entries: &[&EntryPoint]) -> Result {
    module.preamble.retain(|item| match item.opcode {
        op::ExecutionMode | op::ExecutionModeId => !matches!(
            item.operands[1],
            execution_mode::LocalSize | execution_mode::LocalSizeId | execution_mode::DenormPreserve
                ..=execution_mode::RoundingModeRTZ
                    | execution_mode::DepthGreater..=execution_mode::DepthUnchanged
                | execution_mode::FPFastMathDefault
                    | execution_mode::MaximallyReconvergesKHR
                    | execution_mode::SubgroupUniformControlFlowKHR
        ),
        opcode => matches!(opcode, op::ExtInstImport | op::MemoryModel | op::EntryPoint),
    });
    let mut sizes = Vec::new();
    for (item, entry) in module.preamble.iter().filter(|item| item.opcode == op::EntryPoint).zip(entries) {
        match entry.workgroup_size.map(|size| size.map(|dimension| dimension.default)) {
            Some([Some(x), Some(y), Some(z)]) => {
                let operands = [item.operands[1], execution_mode::LocalSize, x as u32, y as u32, z as u32];
                sizes.push(Item::new(op::ExecutionMode, &operands));
            }
            Some(_) => return lacks("work-group size that is computed from floats or vectors"),
            None => {}
        }
    }
    module.preamble.extend(sizes);
    Ok(())
}

/// An error with its causes.
fn explain(error: &dyn std::error::Error) -> Error {
    let causes = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string);
    Error(format!("naga: {}", causes.collect::<Vec<_>>().join(": ")))
}

/// naga's reader does not declare the structs that `modf` and `frexp` return.
fn declare_result_structs(module: &mut naga::Module) {
    use naga::MathFunction::{Frexp, Modf};
    use naga::PredeclaredType::{FrexpResult, ModfResult};
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    let functions = module.functions.iter().map(|(_, it)| it).chain(entries);
    if !functions
        .flat_map(|it| it.expressions.iter())
        .any(|(_, it)| matches!(it, naga::Expression::Math { fun: Frexp | Modf, .. }))
    {
        return;
    }
    let floats = module.types.iter().filter_map(|(_, ty)| ty.inner.vector_size_and_scalar());
    for (size, scalar) in floats.filter(|(_, scalar)| scalar.kind == naga::ScalarKind::Float).collect::<Vec<_>>() {
        module.generate_predeclared_type(FrexpResult { size, scalar });
        module.generate_predeclared_type(ModfResult { size, scalar });
    }
}

fn through_naga(words: Vec<u32>) -> Result<String> {
    // The shader's own coordinates are kept, as for the other languages.
    let options =
        naga::front::spv::Options { adjust_coordinate_space: false, strict_capabilities: false, ..Default::default() };
    let mut module = match naga::front::spv::Frontend::new(words.into_iter(), &options).parse() {
        Err(ReadError::UnsupportedBuiltIn(value)) => {
            return lacks(format_args!("built-in {}", Kind::BuiltIn.name_of(value)));
        }
        Err(ReadError::UnsupportedExecutionMode(mode)) => {
            return lacks(format_args!("mode {}", Kind::ExecutionMode.name_of(mode)));
        }
        Err(ReadError::UnsupportedInstruction(_, opcode)) => return lacks(format_args!("instruction Op{opcode:?}")),
        Err(ReadError::UnsupportedMatrixStride { stride, columns, rows, .. }) => {
            return lacks(format_args!("matrices of {columns}x{rows} with a stride of {stride}"));
        }
        other => other.map_err(|error| explain(&error))?,
    };
    declare_result_structs(&mut module);
    module.functions.iter_mut().for_each(|(_, function)| switches::end_cases(&mut function.body));
    // WebGPU's core, with the optional features that a shader asks for by `enable`.
    let capabilities = Capabilities::MULTISAMPLED_SHADING
        | Capabilities::CUBE_ARRAY_TEXTURES
        | Capabilities::LINEAR_INTERPOLATION
        | Capabilities::SHADER_FLOAT16
        | Capabilities::SUBGROUP
        | Capabilities::CLIP_DISTANCES
        | Capabilities::DUAL_SOURCE_BLENDING
        | Capabilities::PRIMITIVE_INDEX;
    let mut validator = Validator::new(ValidationFlags::all(), capabilities);
    validator.subgroup_operations(SubgroupOperationSet::all());
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let info = validator.validate(&module).map_err(|error| explain(error.as_inner()))?;
    let text = naga::back::wgsl::write_string(&module, &info, WriterFlags::empty()).map_err(|error| explain(&error))?;
    let text = layout::restore(&module, &text)?;
    // Some rules, such as those for uniform layouts and constant expressions, show only in the text.
    let module = naga::front::wgsl::parse_str(&text).map_err(|error| explain(&error))?;
    validator.validate(&module).map_err(|error| explain(error.as_inner()))?;
    Ok(text)
}
