//! Resources that WebGPU has in another form. Those that are added take the next free bindings of their set.

use super::editor::Editor;
use super::lacks;
use crate::module::{Item, Module};
use crate::{Options, Result};
use std::collections::{BTreeMap, BTreeSet};
use tephrite_spirv::reflect::{Reflection, Type};
use tephrite_spirv::{Id, decoration, dim, image_format, image_operands, op, storage_class};

pub fn adapt(editor: &mut Editor, options: &Options) -> Result {
    split_combined_samplers(editor)?;
    bind_push_constants(&mut editor.module);
    choose_image_formats(editor, options.image_format);
    fold_texel_buffers(editor);
    adjust_decorations(editor);
    Ok(())
}

/// WGSL has no write-only buffers, and wants integers marked flat on both sides of the rasterizer.
fn adjust_decorations(editor: &mut Editor) {
    let mut annotations = std::mem::take(&mut editor.module.annotations);
    let contents = |variable: Id| match editor.definition(editor.type_of(variable)) {
        (op::TypePointer, &[_, _, pointee]) => match editor.definition(pointee) {
            (op::TypeVector, &[_, component, _]) => editor.definition(component).0,
            (opcode, _) => opcode,
        },
        _ => op::Nop,
    };
    let mut added = Vec::new();
    annotations.retain(|item| match (item.opcode, &item.operands[..]) {
        (op::Decorate, &[id, decoration::NonReadable]) => contents(id) == op::TypeImage,
        (op::Decorate, &[id, decoration::Location, _]) if contents(id) == op::TypeInt => {
            added.push(Item::new(op::Decorate, &[id, decoration::Flat]));
            true
        }
        (op::Decorate, [_, decoration::Coherent | decoration::Volatile])
        | (op::MemberDecorate, [_, _, decoration::Coherent | decoration::Volatile | decoration::NonReadable]) => false,
        (opcode, _) => matches!(opcode, op::Decorate | op::MemberDecorate),
    });
    editor.module.annotations = [annotations, added].concat();
}

fn decorations(module: &Module, wanted: u32) -> impl Iterator<Item = (Id, u32)> {
    module.annotations.iter().filter_map(move |item| match (item.opcode, &item.operands[..]) {
        (op::Decorate, &[id, decoration, value]) if decoration == wanted => Some((id, value)),
        _ => None,
    })
}

fn bind_last(module: &mut Module, variable: Id, set: u32) {
    let in_set = module.decorated(&[decoration::DescriptorSet, set]);
    let taken = decorations(module, decoration::Binding).filter(|(id, _)| in_set.contains(id));
    let binding = taken.map(|(_, binding)| binding.saturating_add(1)).max().unwrap_or(0);
    for (decoration, value) in [(decoration::DescriptorSet, set), (decoration::Binding, binding)] {
        module.annotations.push(Item::new(op::Decorate, &[variable, decoration, value]));
    }
}

/// Push constants become a uniform buffer in set 0.
fn bind_push_constants(module: &mut Module) {
    let mut variables = Vec::new();
    for item in &mut module.globals {
        match (item.opcode, &mut item.operands[..]) {
            (op::TypePointer, [_, class @ storage_class::PushConstant, _]) => *class = storage_class::Uniform,
            (op::Variable, [_, id, class @ storage_class::PushConstant]) => {
                *class = storage_class::Uniform;
                variables.push(*id);
            }
            _ => {}
        }
    }
    variables.into_iter().for_each(|variable| bind_last(module, variable, 0));
}

/// A combined image and sampler keeps its binding as a texture, and gains a sampler named `NAME_sampler`.
fn split_combined_samplers(editor: &mut Editor) -> Result {
    // For each variable: the types of its image and of a sampler, and the sampler's variable.
    let mut parts = BTreeMap::new();
    let variables =
        editor.module.globals.iter().filter(|item| item.opcode == op::Variable).map(|item| item.operands[1]);
    let bindings: BTreeMap<Id, u32> = decorations(&editor.module, decoration::Binding).collect();
    let mut variables: Vec<Id> = variables.collect();
    variables.sort_by_key(|variable| bindings.get(variable));
    for variable in variables {
        let (op::TypePointer, &[_, storage_class::UniformConstant, pointee]) =
            editor.definition(editor.type_of(variable))
        else {
            continue;
        };
        let image = match editor.definition(pointee) {
            (op::TypeSampledImage, &[_, image]) => image,
            (op::TypeArray | op::TypeRuntimeArray, _) => return lacks("arrays of textures or samplers"),
            _ => continue,
        };
        let sampler_type = editor.intern(op::TypeSampler, &[], &[]);
        let [image_pointer, sampler_pointer] =
            [image, sampler_type].map(|ty| editor.intern(op::TypePointer, &[], &[storage_class::UniformConstant, ty]));
        let sampler = editor.declare(op::Variable, &[sampler_pointer], &[storage_class::UniformConstant]);
        let module = &mut editor.module;
        module.globals.retain(|item| item.result() != Some(variable));
        module.globals.push(Item::new(op::Variable, &[image_pointer, variable, storage_class::UniformConstant]));
        let set =
            decorations(module, decoration::DescriptorSet).find(|&(id, _)| id == variable).map_or(0, |(_, set)| set);
        bind_last(module, sampler, set);
        let name = module.names.iter().find(|item| item.opcode == op::Name && item.operands[0] == variable);
        module
            .names
            .extend(name.map(|name| Item::with_string(op::Name, &[sampler], &format!("{}_sampler", name.string(1)))));
        parts.insert(variable, (image, sampler_type, sampler));
    }
    let mut is_passed = false;
    editor.rewrite(|editor, item| match (item.opcode, &item.operands[..]) {
        (op::Load, &[ty, id, variable, ..])
            if let Some(&(image_type, sampler_type, sampler)) = parts.get(&variable) =>
        {
            let loaded =
                [editor.emit(op::Load, image_type, &[variable]), editor.emit(op::Load, sampler_type, &[sampler])];
            editor.define(id, op::SampledImage, ty, &loaded);
        }
        _ => {
            is_passed |= item.used_ids().any(|id| parts.contains_key(&id));
            editor.body.push(item);
        }
    });
    if is_passed { lacks("combined image samplers, and one is passed to a function; inline it first") } else { Ok(()) }
}

/// Every storage texture of WGSL has a format.
fn choose_image_formats(editor: &mut Editor, chosen: Option<u32>) {
    for index in 0..editor.module.globals.len() {
        let item = &editor.module.globals[index];
        if let (op::TypeImage, &[_, channel, _, _, _, _, 2, image_format::Unknown, ..]) =
            (item.opcode, &item.operands[..])
        {
            editor.module.globals[index].operands[7] = chosen.unwrap_or(match editor.definition(channel) {
                (op::TypeInt, [_, _, 0]) => image_format::Rgba32ui,
                (op::TypeInt, _) => image_format::Rgba32i,
                _ => image_format::Rgba32f,
            });
        }
    }
}

/// A texel buffer becomes a 2D texture of any width, which holds its texels row after row.
fn fold_texel_buffers(editor: &mut Editor) {
    for item in &mut editor.module.globals {
        if let (op::TypeImage, [_, _, shape @ dim::Buffer, ..]) = (item.opcode, &mut item.operands[..]) {
            *shape = dim::Dim2D;
        }
    }
    editor.rewrite(|editor, mut item| {
        let position = match item.opcode {
            op::ImageFetch | op::ImageRead | op::ImageQuerySize => 2,
            op::ImageWrite => 0,
            _ => return editor.body.push(item),
        };
        let image = item.operands[position];
        let (op::TypeImage, &[_, _, dim::Buffer, _, _, _, sampled, ..]) = editor.definition(editor.type_of(image))
        else {
            return editor.body.push(item);
        };
        let word = editor.unsigned(0);
        let (pair, level) = (editor.intern(op::TypeVector, &[], &[word, 2]), editor.splat(word, 0));
        let size = match sampled {
            1 => editor.emit(op::ImageQuerySizeLod, pair, &[image, level]),
            _ => editor.emit(op::ImageQuerySize, pair, &[image]),
        };
        let [width, height] = [0, 1].map(|axis| editor.emit(op::CompositeExtract, word, &[size, axis]));
        if item.opcode == op::ImageQuerySize {
            let count = editor.emit(op::IMul, word, &[width, height]);
            let count = editor.bitcast(item.operands[0], count);
            return editor.define(item.operands[1], op::CopyObject, item.operands[0], &[count]);
        }
        let index = editor.bitcast(word, item.operands[position + 1]);
        let place = [op::UMod, op::UDiv].map(|opcode| editor.emit(opcode, word, &[index, width]));
        item.operands[position + 1] = editor.emit(op::CompositeConstruct, pair, &place);
        if item.opcode == op::ImageFetch {
            item.operands.splice(4.., [image_operands::Lod, level]);
        }
        editor.body.push(item);
    });
}

/// An image whose size is asked for through one variable, and which is read through another of another texel type,
/// is left with the second alone.
pub fn merge_query_views(module: &mut Module, reflection: &Reflection) {
    let declared =
        module.globals.iter().filter(|item| item.opcode == op::Variable && item.operands[2] != storage_class::Private);
    let ids: Vec<Id> = declared.map(|item| item.operands[1]).collect();
    let instructions = || module.functions.iter().flatten();
    let loads = || instructions().filter(|item| item.opcode == op::Load).map(|item| &item.operands);
    let sources: BTreeMap<Id, Id> = loads().map(|load| (load[1], load[2])).collect();
    let loaded_types: BTreeMap<Id, Id> = loads().map(|load| (load[2], load[0])).collect();
    let accesses =
        instructions().filter(|item| !matches!(item.opcode, op::Load | op::ImageQuerySizeLod..=op::ImageQuerySamples));
    let accessed: BTreeSet<Id> = accesses.flat_map(Item::used_ids).map(|id| *sources.get(&id).unwrap_or(&id)).collect();

    let mut replacements = BTreeMap::new();
    for entry in reflection.entry_points.iter().filter(|_| ids.len() == reflection.variables.len()) {
        let image = |&index: &usize| {
            let binding = reflection.binding(&reflection.variables[index])?;
            let Type::Image(image) = reflection[binding.element] else { return None };
            Some(((binding.slot, image.dim, image.arrayed, image.storage), ids[index]))
        };
        let (read, queried): (Vec<_>, Vec<_>) =
            entry.variables.iter().filter_map(image).partition(|view| accessed.contains(&view.1));
        let read = BTreeMap::from_iter(read);
        replacements.extend(queried.into_iter().filter_map(|(shape, id)| Some((id, *read.get(&shape)?))));
    }
    for item in module.functions.iter_mut().flatten().filter(|item| item.opcode == op::Load) {
        if let Some((&other, &ty)) =
            replacements.get(&item.operands[2]).and_then(|other| loaded_types.get_key_value(other))
        {
            (item.operands[0], item.operands[2]) = (ty, other);
        }
    }
    // An entry point may list a variable that it no longer uses.
    for item in module.preamble.iter_mut().filter(|item| item.opcode == op::EntryPoint) {
        for &index in &item.uses {
            item.operands[index] = *replacements.get(&item.operands[index]).unwrap_or(&item.operands[index]);
        }
    }
}
