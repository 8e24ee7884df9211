//! WGSL's matrices are column-major. naga transposes a row-major one as it is loaded, but would store it as it is.

use super::editor::Editor;
use super::lacks;
use crate::Result;
use std::collections::BTreeSet;
use tephrite_spirv::{Id, decoration, op, storage_class};

pub fn refuse_row_major_stores(editor: &Editor) -> Result {
    let members = editor.module.annotations.iter().filter_map(|item| match (item.opcode, &item.operands[..]) {
        (op::MemberDecorate, &[record, index, decoration::RowMajor]) => Some((record, index)),
        _ => None,
    });
    let members: BTreeSet<(Id, u32)> = members.collect();
    // The types that hold such a member, and the pointers that lead into one.
    let (mut holders, mut inside) = (BTreeSet::from_iter(members.iter().map(|member| member.0)), BTreeSet::new());
    for item in &editor.module.globals {
        if matches!(item.opcode, op::TypeStruct | op::TypeArray) && item.used_ids().any(|id| holders.contains(&id)) {
            holders.insert(item.operands[0]);
        }
    }
    let pointee = |pointer| match editor.definition(editor.type_of(pointer)) {
        (op::TypePointer, &[_, storage_class::StorageBuffer | storage_class::Uniform, pointee]) => pointee,
        _ => 0,
    };
    for item in editor.module.functions.iter().flatten().filter(|_| !members.is_empty()) {
        match (item.opcode, &item.operands[..]) {
            (op::AccessChain | op::InBoundsAccessChain, &[_, id, base, ref indices @ ..]) => {
                let (mut ty, mut is_inside) = (pointee(base), inside.contains(&base));
                for &index in indices {
                    let (opcode, parts) = editor.definition(ty);
                    let constant = editor.definition(index).1.get(2).filter(|_| opcode == op::TypeStruct);
                    is_inside |= constant.is_some_and(|&member| members.contains(&(ty, member)));
                    ty = parts.get(1 + constant.map_or(0, |&member| member as usize)).copied().unwrap_or(0);
                }
                inside.extend(is_inside.then_some(id));
            }
            (op::Store | op::CopyMemory, &[to, ..]) if inside.contains(&to) || holders.contains(&pointee(to)) => {
                return lacks("row-major matrices, and the shader writes one");
            }
            _ => {}
        }
    }
    Ok(())
}
