//! Constants that WGSL, or naga's reader, cannot hold as they are.

use super::editor::Editor;
use super::lacks;
use crate::module::Item;
use crate::{Error, Result};
use std::collections::{BTreeMap, BTreeSet};
use tephrite_spirv::{Id, Reflection, decoration, op, storage_class};

/// Fixes the specialization constants that other declarations depend on. The rest become WGSL's overrides.
/// Gives the ids of the scalars that are now plain constants.
pub fn freeze(editor: &mut Editor, reflection: &Reflection) -> Result<BTreeSet<Id>> {
    let mut replaced = BTreeSet::new();
    let mut frozen: BTreeSet<Id> = editor.module.globals.iter().flat_map(Item::used_ids).collect();
    let sizes = reflection.entry_points.iter().filter_map(|entry| entry.workgroup_size).flatten();
    let ids: BTreeSet<u32> = sizes.filter_map(|size| size.spec_id).collect();
    frozen.extend(ids.into_iter().flat_map(|id| editor.module.decorated(&[decoration::SpecId, id])));
    for index in 0..editor.module.globals.len() {
        let item = &editor.module.globals[index];
        let replacement = match (item.opcode, &item.operands[..]) {
            (op::SpecConstantComposite, _) => Item { opcode: op::ConstantComposite, ..item.clone() },
            (op::SpecConstantTrue..=op::SpecConstantOp, &[ty, id, ..])
                if item.opcode == op::SpecConstantOp || frozen.contains(&id) =>
            {
                replaced.insert(id);
                let value = reflection.constant(id).and_then(|constant| constant.default);
                match (editor.definition(ty).0, value) {
                    (_, None) => {
                        return Err(Error(format!(
                            "%{id} is a specialization constant that only a driver can compute"
                        )));
                    }
                    (op::TypeBool, Some(0)) => Item::new(op::ConstantFalse, &[ty, id]),
                    (op::TypeBool, _) => Item::new(op::ConstantTrue, &[ty, id]),
                    (_, Some(value)) => Item::new(op::Constant, &[ty, id, value as u32]),
                }
            }
            _ => continue,
        };
        editor.redeclare(index, replacement);
    }
    editor.module.annotations.retain(|item| {
        item.operands.get(1) != Some(&decoration::SpecId)
            || item.opcode != op::Decorate
            || !frozen.contains(&item.operands[0])
    });
    Ok(replaced)
}

/// WGSL refuses an infinity or NaN that is known when the shader is created. So each function makes those that it
/// needs from bits that it reads from a variable, and the composites that hold them.
pub fn compute_non_finite(editor: &mut Editor) -> Result {
    let mut computed = BTreeMap::new();
    let mut kept = Vec::new();
    for item in std::mem::take(&mut editor.module.globals) {
        let is_computed = match (item.opcode, &item.operands[..]) {
            (op::Constant, &[ty, _, bits]) => match editor.definition(ty) {
                (op::TypeFloat, [_, 16]) => bits & 0x7c00 == 0x7c00,
                (op::TypeFloat, _) => !f32::from_bits(bits).is_finite(),
                _ => false,
            },
            _ => item.used_ids().any(|id| computed.contains_key(&id)),
        };
        match item.opcode {
            _ if !is_computed => kept.push(item),
            op::Constant | op::ConstantComposite => drop(computed.insert(item.operands[1], (computed.len(), item))),
            _ => return lacks("infinities or NaNs in the initial value of a variable"),
        }
    }
    editor.module.globals = kept;
    let mut variables = BTreeMap::new();
    for mut function in std::mem::take(&mut editor.module.functions) {
        let mut pending: Vec<Id> = function.iter().flat_map(Item::used_ids).collect();
        // In the order of their declarations, so that parts come before wholes.
        let mut needed = BTreeMap::new();
        while let Some(id) = pending.pop() {
            if let Some((order, item)) = computed.get(&id)
                && needed.insert(order, item).is_none()
            {
                pending.extend(item.used_ids());
            }
        }
        let mut local: BTreeMap<Id, Id> = BTreeMap::new();
        for item in needed.into_values() {
            let (ty, id, operands) = (item.operands[0], item.operands[1], &item.operands[2..]);
            let value = if item.opcode == op::Constant {
                let variable = *variables.entry(id).or_insert_with(|| variable_with_bits(editor, ty, operands[0]));
                read_float(editor, ty, variable)
            } else {
                let parts: Vec<Id> = operands.iter().map(|part| *local.get(part).unwrap_or(part)).collect();
                editor.emit(op::CompositeConstruct, ty, &parts)
            };
            local.insert(id, value);
        }
        for item in &mut function {
            for &index in &item.uses {
                item.operands[index] = *local.get(&item.operands[index]).unwrap_or(&item.operands[index]);
            }
            if item.opcode == op::Variable
                && item.operands.get(3).is_some_and(|initial| local.values().any(|id| id == initial))
            {
                editor.body.push(Item::new(op::Store, &[item.operands[1], item.operands[3]]));
                item.operands.truncate(3);
            }
        }
        let start = function.iter().position(|item| !item.is_prologue()).unwrap_or(0);
        function.splice(start..start, editor.body.drain(..));
        editor.module.functions.push(function);
    }
    Ok(())
}

/// A private variable that holds a non-finite value's bits as a 32-bit float would.
fn variable_with_bits(editor: &mut Editor, ty: Id, bits: u32) -> Id {
    let is_half = matches!(editor.definition(ty).1, [_, 16]);
    let bits = if is_half { (bits & 0x8000) << 16 | 0x7f80_0000 | (bits & 0x3ff) << 13 } else { bits };
    let word = editor.unsigned(ty);
    let (pointer, initial) =
        (editor.intern(op::TypePointer, &[], &[storage_class::Private, word]), editor.splat(word, bits));
    editor.declare(op::Variable, &[pointer], &[storage_class::Private, initial])
}

fn read_float(editor: &mut Editor, ty: Id, variable: Id) -> Id {
    let (word, single) = (editor.unsigned(ty), editor.shaped(op::TypeFloat, &[32], ty));
    let bits = editor.emit(op::Load, word, &[variable]);
    let value = editor.bitcast(single, bits);
    if ty == single { value } else { editor.emit(op::FConvert, ty, &[value]) }
}
